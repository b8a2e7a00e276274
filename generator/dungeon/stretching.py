"""Templates at other sizes. A stretched template keeps its walls' directions, and its doors follow them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, product

from ..common.plane import (
    NORMALS,
    Point,
    Segment,
    bounds,
    is_slanted,
    length,
    lies_on,
    outward_side,
    placed_ring,
    tidy_ring,
    transformed,
    untransformed,
    walls,
)
from .level import PlacedRoom
from .spec import DoorRule, Spec, Template

Ring = tuple[Point, ...]

# Along each axis. More would slow the search, and add little variety.
_MOST_SIZES = 5


def size_of(ring: Sequence[Point]) -> Point:
    """The width and depth of an outline."""
    west, south, east, north = bounds(ring)
    return east - west, north - south


def sizes_of(template: Template) -> list[Point]:
    """The sizes that a search draws from: its own, and others that are spread evenly up to `max_size`."""
    own = size_of(template.ring)
    if not template.max_size:
        return [own]
    widths, depths = (
        sorted({least + (most - least) * step // (_MOST_SIZES - 1) for step in range(_MOST_SIZES)})
        for least, most in zip(own, template.max_size, strict=True)
    )
    return list(product(widths, depths))


def is_in_range(template: Template, size: Point) -> bool:
    """Whether a template may take this size."""
    own = size_of(template.ring)
    return all(a <= it <= b for a, it, b in zip(own, size, template.max_size or own, strict=True))


def outline_at(template: Template, size: Point) -> Ring:
    """A template's outline, grown in proportion to the east and north. Slanted walls keep their slope."""
    xs, ys = (_grown_lines(template.ring, axis, size[axis]) for axis in (0, 1))
    return tuple((xs[x], ys[y]) for x, y in template.ring)


def _grown_lines(ring: Ring, axis: int, extent: int) -> dict[int, int]:
    """Where each line of corners comes to lie. The gaps between them share the extra cells."""
    lines = sorted({it[axis] for it in ring})
    slants = [sorted((a[axis], b[axis])) for a, b in filter(is_slanted, walls(ring))]
    gaps = [(b - a) * (not any(low <= a and b <= high for low, high in slants)) for a, b in pairwise(lines)]
    gaps = gaps if any(gaps) else [b - a for a, b in pairwise(lines)]
    extra, total = extent - (lines[-1] - lines[0]), sum(gaps)
    return {it: it + (extra * sum(gaps[:index]) + total // 2) // total for index, it in enumerate(lines)}


def with_wall_moved(ring: Ring, wall: int, cells: int) -> Ring:
    """An outline with a wall along x or y moved outward. Slanted walls at its ends go along."""
    count, moving = len(ring), {wall, (wall + 1) % len(ring)}
    for corner, step in ((wall, -1), (wall + 1, 1)):
        while len(moving) < count and is_slanted((ring[corner % count], ring[(corner + step) % count])):
            moving.add((corner := corner + step) % count)
    dx, dy = NORMALS[outward_side((ring[wall], ring[(wall + 1) % count]))]
    return tuple((x + dx * cells, y + dy * cells) if n in moving else (x, y) for n, (x, y) in enumerate(ring))


def matched(ring: Ring, outline: Sequence[Point]) -> Ring | None:
    """The outline's corners in the order of the ring's, if its walls run the same ways."""
    other = tidy_ring(outline)
    own, others = _headings(ring), _headings(other)
    starts = (it for it in range(len(other)) if others[it:] + others[:it] == own)
    return next((other[it:] + other[:it] for it in starts), None)


def _headings(ring: Ring) -> list[Point]:
    return [((x1 > x0) - (x1 < x0), (y1 > y0) - (y1 < y0)) for (x0, y0), (x1, y1) in walls(ring)]


def stretched(template: Template, outline: Sequence[Point]) -> Template | None:
    """The template with this outline, if that has its walls. A door that no longer fits is left out."""
    if not (ring := matched(template.ring, outline)):
        return None
    if ring == template.ring:
        return template
    doors = tuple(filter(None, (_moved_rule(it, template.ring, ring) for it in template.doors)))
    holes = tuple(_moved_hole(it, template.ring, ring) for it in template.hole_rings)
    platforms = {
        name: replace(it, outline=tuple(_moved_platform(own, template.ring, ring) for own in it.outline))
        for name, it in template.platforms.items()
    }
    return replace(
        template, outline=ring, size=None, max_size=None, holes=holes, doors=doors, platforms=platforms
    )


def template_of(spec: Spec, room: PlacedRoom) -> Template:
    """A room's template, at the size that the room has."""
    template = spec.templates[room.template]
    if placed_ring(template.ring, room.transform, room.offset) == room.outline:
        return template
    return stretched(template, untransformed(room.outline, room.transform, room.offset)) or template


def moved_span(span: Segment, width: int, ring: Ring, to: Ring) -> Segment | None:
    """Where a stretch for doors of a width lies once its wall has moved. `to` is matched to the ring.

    A long one keeps its distance from both corners. A single door keeps that to the nearer, or the middle.
    """
    for wall, new in zip(walls(ring), walls(to), strict=True):
        if not lies_on(span, wall):
            continue
        (start, end), (low, high), (first, last) = sorted(wall), sorted(span), sorted(new)
        before, after = length((start, low)), length((high, end))
        if length(span) == width:
            slack = length(new) - width
            before = slack // 2 if abs(before - after) <= 1 else before if before < after else slack - after
            after = slack - before
        if min(before, after) >= 0 and length(new) - before - after >= width:
            dx, dy = (0, 1) if first[0] == last[0] else (1, 0)
            return (first[0] + dx * before, first[1] + dy * before), (
                last[0] - dx * after,
                last[1] - dy * after,
            )
    return None


def _moved_rule(rule: DoorRule, ring: Ring, to: Ring) -> DoorRule | None:
    if rule.start is None or rule.end is None:
        return rule
    span = rule.start, rule.end
    moved = moved_span(span, rule.width or length(span), ring, to)
    return moved and replace(rule, start=moved[0], end=moved[1])


def _moved_hole(hole: Ring, ring: Ring, to: Ring) -> Ring:
    """A hole keeps its size, and its share of the floor on either side."""
    own, old, new = bounds(hole), bounds(ring), bounds(to)
    shift = []
    for axis in (0, 1):
        before, slack = own[axis] - old[axis], size_of(ring)[axis] - size_of(hole)[axis]
        now = (before * (size_of(to)[axis] - size_of(hole)[axis]) + slack // 2) // slack
        shift.append(new[axis] + now - own[axis])
    return tuple(transformed(hole, "identity", (shift[0], shift[1])))


def _moved_platform(corners: Ring, ring: Ring, to: Ring) -> Ring:
    """Each corner keeps its distance from the nearer side, so a balcony stays as deep and a pit grows."""
    old, new = bounds(ring), bounds(to)

    def moved(at: int, axis: int) -> int:
        before, after, middle = at - old[axis], old[axis + 2] - at, (new[axis] + new[axis + 2]) // 2
        return min(new[axis] + before, middle) if before <= after else max(new[axis + 2] - after, middle)

    return tuple((moved(x, 0), moved(y, 1)) for x, y in corners)
