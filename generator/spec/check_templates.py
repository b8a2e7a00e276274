"""Whether a template's outline and doors make sense."""

from collections.abc import Iterator

import shapely

from ..diagnostics import Diagnostic, KeyPath, quote
from ..plane import Point, bounds, length, lies_on, walls
from .doors import rule_stretches
from .model import MAX_CORNERS, MAX_TEMPLATE_SIDE, DoorRule, Template

Fault = tuple[str, str, str]  # code, message, fix


def template_problems(name: str, template: Template) -> Iterator[Diagnostic]:
    def problem(fault: Fault, *keys: str | int) -> Diagnostic:
        subject: KeyPath = ("templates", name, *keys)
        return Diagnostic(fault[0], subject, fault[1], fault[2], templates=(name,))

    if fault := _outline_fault(template):
        yield problem(fault, "outline")
        return
    for index, rule in enumerate(template.doors):
        if fault := _door_fault(rule, template.ring):
            yield problem(fault, "doors", index)


def _outline_fault(template: Template) -> Fault | None:
    if template.size and template.outline is not None:
        return "bad-outline", "The template has both a size and an outline.", "Remove one of them."
    if template.size:
        return None
    if template.outline is None:
        return "no-outline", "The template has no shape.", "Give it size = [8, 6], or an outline."
    ring = template.ring
    for start, end in walls(ring):
        if start[0] != end[0] and start[1] != end[1]:
            message = f"The outline's wall from {quote(start)} to {quote(end)} is slanted."
            return "bad-outline", message, "Make every wall run along x or y."
    if len(ring) < 4:
        return "bad-outline", "The outline encloses no floor.", "List at least four corners."
    if len(ring) > MAX_CORNERS:
        return "over-limit", f"The outline has {len(ring)} corners.", f"Use at most {MAX_CORNERS}."
    west, south, east, north = bounds(ring)
    if max(east - west, north - south) > MAX_TEMPLATE_SIDE:
        message = f"The outline is {east - west:,} by {north - south:,} cells."
        return (
            "over-limit",
            message,
            f"Keep it within {MAX_TEMPLATE_SIDE} cells each way, or use larger cells.",
        )
    if len(ring) > 4 and not (polygon := shapely.Polygon(ring)).is_valid:
        spot = shapely.is_valid_reason(polygon).partition("[")[2].rstrip("]").replace(" ", ", ")
        message = f"The outline crosses or touches itself at [{spot}]."
        return "bad-outline", message, "List the corners in order around the floor, passing each point once."
    if len(ring) == 4 and (east == west or north == south or len(set(ring)) < 4):
        return "bad-outline", "The outline encloses no floor.", "List the corners in order around the floor."
    return None


def _door_fault(rule: DoorRule, ring: tuple[Point, ...]) -> Fault | None:
    if rule.start is None and rule.end is None:
        if any(rule_stretches(rule, ring)):
            return None
        message = f"No wall is long enough for a door {rule.width or 1} wide "
        message += f"that stays {rule.corner_distance} from the corners."
        return "bad-door", message, "Lower the door's width or corner_distance, or enlarge the template."
    if rule.start is None or rule.end is None:
        return "bad-door", "The door has only one end.", 'Give both "from" and "to", or neither.'
    span = (rule.start, rule.end)
    door = f"The door from {quote(rule.start)} to {quote(rule.end)}"
    if rule.start == rule.end:
        return "bad-door", f"{door} has no width.", "Move one end along the wall."
    if not any(lies_on(span, wall) for wall in walls(ring)):
        wall = min(walls(ring), key=lambda wall: shapely.LineString(wall).distance(shapely.LineString(span)))
        fix = f"Put both ends on one wall. The nearest runs from {quote(wall[0])} to {quote(wall[1])}."
        return "bad-door", f"{door} lies on no wall.", fix
    if (rule.width or 0) > length(span):
        return "bad-door", f"{door} has no room for a width of {rule.width}.", "Lower the width."
    if rule.corner_distance != DoorRule().corner_distance:
        message = f"{door} has a corner_distance, which is for doors that may be on any wall."
        return "bad-door", message, "Remove corner_distance, and move the ends instead."
    return None
