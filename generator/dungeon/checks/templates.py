"""Whether a template's outline and doors make sense."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import shapely

from ...common.diagnostics import Diagnostic, KeyPath, nearest, quote
from ...common.messages import KeyName, Message, Phrase
from ...common.plane import Point, bounds, box_ring, is_slanted, length, lies_on, tidy_ring, walls
from ..door_rules import level_stretches, rule_stretches
from ..heights.platforms import corners_of, platforms_by_cell
from ..spec import MAX_CORNERS, MAX_TEMPLATE_SIDE, ROUTED, DoorRule, Template
from ..stretching import size_of, stretched


class Fault(NamedTuple):
    """What is wrong with a part of a template, before it is known which key holds that part."""

    code: str
    message: str
    fix: str


def template_problems(name: str, template: Template) -> Iterator[Diagnostic]:
    """Find what is wrong with a template's name, outline, holes and doors."""

    def problem(fault: Fault, *keys: str | int) -> Diagnostic:
        subject: KeyPath = ("templates", name, *keys)
        return Diagnostic(fault.code, subject, fault.message, fault.fix, templates=(name,))

    if fault := _outline_fault(template):
        yield problem(fault, "outline")
        return
    if fault := holes_fault(template):
        yield problem(fault, "holes")
    if fault := _range_fault(template):
        yield problem(fault, "max_size")
    if name.strip().casefold() == ROUTED:
        yield problem(
            Fault("bad-name", f"The name {quote(name)} stands for routed corridors.", "Rename the template.")
        )
    faults = {own: fault for own in template.platforms if (fault := _platform_fault(template, own))}
    yield from (problem(fault, "platforms", own) for own, fault in faults.items())
    for index, rule in enumerate(template.doors):
        if fault := _door_fault(rule, template.ring) or (None if faults else _sill_fault(rule, template)):
            yield problem(fault, "doors", index)


def _platform_fault(template: Template, name: str) -> Fault | None:
    what = f"The platform {quote(name)}"
    for ring in map(corners_of, template.platforms[name].outline):
        if fault := _ring_fault(tidy_ring(ring), what):
            return fault
        if any(map(is_slanted, walls(ring))):
            return Fault("bad-outline", f"{what} has a slanted edge.", "Let its edges follow the cells.")
    if name not in platforms_by_cell(template).values():
        message = f"{what} lies outside the floor, or wholly under later ones."
        return Fault("bad-outline", message, "Move it onto the floor.")
    return None


def _sill_fault(rule: DoorRule, template: Template) -> Fault | None:
    if rule.platform and rule.platform not in template.platforms:
        close = nearest(rule.platform, template.platforms)
        fix = f"Did you mean {quote(close)}?" if close else "Add that platform, or correct the name."
        return Fault("bad-door", f"The template has no platform {quote(rule.platform)}.", fix)
    if rule.platform and rule.floor:
        return Fault("bad-door", "The door has both a platform and an upper floor.", "Remove one of them.")
    if template.platforms and not any(level_stretches(rule, template)):
        where = f"the platform {quote(rule.platform)}" if rule.platform else "a level part of the floor"
        return Fault("bad-door", f"The door has no place where {where} meets a wall.", "Move one of them.")
    return None


def _outline_fault(template: Template) -> Fault | None:
    if template.size and template.outline is not None:
        return Fault("bad-outline", "The template has both a size and an outline.", "Remove one of them.")
    if template.size:
        return None
    if template.outline is None:
        return Fault("no-outline", "The template has no shape.", "Give it size = [8, 6], or an outline.")
    return _ring_fault(template.ring, "The outline")


def _range_fault(template: Template) -> Fault | None:
    if not template.max_size or template.max_size == size_of(template.ring):
        return None
    width, depth = size_of(template.ring)
    if template.max_size[0] < width or template.max_size[1] < depth:
        message = Message(
            "The template's ", KeyName("max_size"), f" is less than its size of {width} by {depth}."
        )
        return Fault("bad-size", message, "Draw the template at the least size that it may have.")
    if not template.blockout:
        fix = Message("Remove its ", KeyName("max_size"), ", or let it have a blockout.")
        return Fault("bad-size", "A template with meshes of its own cannot be stretched.", fix)
    return None


def stretch_fault(templates: Sequence[Template], outline: Sequence[Point]) -> Fault | None:
    """Why none of these templates can take a room's own outline, if none can."""
    if fault := _ring_fault(tidy_ring(outline), "Its outline"):
        return fault
    fix = Message(Phrase.DROP_OUTLINE, ".")
    if not (fitting := [(it, own) for it in templates if (own := stretched(it, outline))]):
        return Fault("bad-outline", "Its walls do not run as those of any of its templates.", fix)
    if not (fitting := [(it, own) for it, own in fitting if it.blockout or own is it]):
        return Fault("bad-outline", "Its template has meshes of its own, which cannot be stretched.", fix)
    if all(holes_fault(own) for _, own in fitting):
        return Fault("bad-outline", "Its walls come too near to a courtyard or a pillar.", "Make it larger.")
    return None


def _ring_fault(ring: tuple[Point, ...], what: str) -> Fault | None:
    if len(ring) < 3:
        return Fault("bad-outline", f"{what} encloses no floor.", "List at least three corners.")
    if len(ring) > MAX_CORNERS:
        return Fault("over-limit", f"{what} has {len(ring)} corners.", f"Use at most {MAX_CORNERS}.")
    west, south, east, north = bounds(ring)
    if max(east - west, north - south) > MAX_TEMPLATE_SIDE:
        message = f"{what} is {east - west:,} by {north - south:,} cells."
        fix = f"Keep it within {MAX_TEMPLATE_SIDE} cells each way, or use larger cells."
        return Fault("over-limit", message, fix)
    if east == west or north == south:
        return Fault(
            "bad-outline", f"{what} encloses no floor.", "List the corners in order around the floor."
        )
    if ring != box_ring((west, south, east, north)) and not shapely.is_simple(shapely.linearrings(ring)):
        spot = shapely.is_valid_reason(shapely.Polygon(ring)).partition("[")[2].rstrip("]").replace(" ", ", ")
        message = f"{what} crosses or touches itself at [{spot}]."
        return Fault(
            "bad-outline", message, "List the corners in order around the floor, passing each point once."
        )
    return None


def holes_fault(template: Template) -> Fault | None:
    """The first fault of a template's holes, if there is one."""
    if not template.holes:
        return None
    floor = shapely.Polygon(template.ring)
    for ring in template.hole_rings:
        what = f"The hole at {quote(ring[0])}" if ring else "A hole"
        if fault := _ring_fault(ring, what):
            return fault
        hole = shapely.Polygon(ring)
        if not floor.contains(hole) or floor.boundary.distance(hole) < 1:
            message = f"{what} is not a whole cell clear of the outline and the other holes."
            return Fault("bad-outline", message, "Move it inward, or make it a notch in the outline.")
        floor = shapely.Polygon(floor.exterior, [*floor.interiors, ring])
    return None


def _door_fault(rule: DoorRule, ring: tuple[Point, ...]) -> Fault | None:
    if rule.start is None and rule.end is None:
        if any(rule_stretches(rule, ring)):
            return None
        if all(map(is_slanted, walls(ring))):
            return Fault(
                "bad-door", "Every wall is slanted, and holds no door.", "Make one run along x or y."
            )
        message = f"No wall is long enough for a door {rule.width or 1} wide "
        message += f"that stays {rule.corner_distance} from the corners."
        fix: str = Message(
            "Lower the door's width or ", KeyName("corner_distance"), ", or enlarge the template."
        )
        return Fault("bad-door", message, fix)
    if rule.start is None or rule.end is None:
        return Fault("bad-door", "The door has only one end.", 'Give both "from" and "to", or neither.')
    span = (rule.start, rule.end)
    door = f"The door from {quote(rule.start)} to {quote(rule.end)}"
    if rule.start == rule.end:
        return Fault("bad-door", f"{door} has no width.", "Move one end along the wall.")
    if not any(lies_on(span, wall) for wall in walls(ring)):
        wall = min(walls(ring), key=lambda wall: shapely.LineString(wall).distance(shapely.LineString(span)))
        fix = f"Put both ends on one wall. The nearest runs from {quote(wall[0])} to {quote(wall[1])}."
        if is_slanted(wall):
            return Fault(
                "bad-door", f"{door} lies on no wall that runs along x or y.", "Move it to one that does."
            )
        return Fault("bad-door", f"{door} lies on no wall.", fix)
    if (rule.width or 0) > length(span):
        return Fault("bad-door", f"{door} has no room for a width of {rule.width}.", "Lower the width.")
    if rule.corner_distance != DoorRule().corner_distance:
        message = Message(
            f"{door} has a ", KeyName("corner_distance"), ", which is for doors that may be on any wall."
        )
        fix = Message("Remove ", KeyName("corner_distance"), ", and move the ends instead.")
        return Fault("bad-door", message, fix)
    return None
