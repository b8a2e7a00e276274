"""Points, outlines and the eight transforms, in whole cells with x east and y north."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import TypeVar

Point = tuple[int, int]
Segment = tuple[Point, Point]
Box = tuple[int, int, int, int]  # least x, least y, greatest x, greatest y
Coordinate = TypeVar("Coordinate", int, float)

ROTATIONS = ("identity", "rot90", "rot180", "rot270")
TRANSFORMS = (*ROTATIONS, "mirror", "mirror_rot90", "mirror_rot180", "mirror_rot270")
TRANSFORM_SETS = {"none": ROTATIONS[:1], "rotate": ROTATIONS, "all": TRANSFORMS}

# Outward directions of the sides east, north, west and south. A side is an index into this.
NORMALS = ((1, 0), (0, 1), (-1, 0), (0, -1))
SIDE_NAMES = ("east", "north", "west", "south")

_MATRICES = {
    "identity": (1, 0, 0, 1),
    "rot90": (0, -1, 1, 0),
    "rot180": (-1, 0, 0, -1),
    "rot270": (0, 1, -1, 0),
    "mirror": (-1, 0, 0, 1),
    "mirror_rot90": (0, -1, -1, 0),
    "mirror_rot180": (1, 0, 0, -1),
    "mirror_rot270": (0, 1, 1, 0),
}


def transformed(
    points: Sequence[tuple[Coordinate, Coordinate]], transform: str, offset: Point = (0, 0)
) -> list[tuple[Coordinate, Coordinate]]:
    """Turn and mirror points about the origin, and then move them by the offset."""
    xx, xy, yx, yy = _MATRICES[transform]
    dx, dy = offset
    return [(xx * x + xy * y + dx, yx * x + yy * y + dy) for x, y in points]


def untransformed(points: Sequence[Point], transform: str, offset: Point) -> list[Point]:
    """Undoes `transformed`."""
    xx, xy, yx, yy = _MATRICES[transform]
    moved = ((x - offset[0], y - offset[1]) for x, y in points)
    return [(xx * x + yx * y, xy * x + yy * y) for x, y in moved]


def placed_ring(ring: Sequence[Point], transform: str, offset: Point) -> tuple[Point, ...]:
    """Transform and move an outline. A counterclockwise one stays so."""
    return tuple(transformed(ring, transform, offset)[:: -1 if is_mirrored(transform) else 1])


def placed_box(box: Box, transform: str, offset: Point) -> Box:
    """Transform and move a box."""
    (xx, xy, yx, yy), (west, south, east, north), (dx, dy) = _MATRICES[transform], box, offset
    x0, y0 = xx * west + xy * south + dx, yx * west + yy * south + dy
    x1, y1 = xx * east + xy * north + dx, yx * east + yy * north + dy
    if x0 > x1:
        x0, x1 = x1, x0
    return (x0, y0, x1, y1) if y0 <= y1 else (x0, y1, x1, y0)


def box_ring(box: Box) -> tuple[Point, ...]:
    """The corners of a box, counterclockwise from the southwest."""
    west, south, east, north = box
    return (west, south), (east, south), (east, north), (west, north)


def cells_of(box: Box) -> list[Point]:
    """The cells within a box, each named by its low corner."""
    return [(x, y) for x in range(box[0], box[2]) for y in range(box[1], box[3])]


def boxes_of(cells: Collection[Point]) -> list[Box]:
    """Boxes that tile some cells: their rows, joined where they line up."""
    bottoms: dict[tuple[int, int, int], int] = {}
    for y, west in sorted((y, x) for x, y in cells if (x - 1, y) not in cells):
        east = west + 1
        while (east, y) in cells:
            east += 1
        bottoms[west, east, y + 1] = bottoms.pop((west, east, y), y)
    return [(west, bottom, east, top) for (west, east, top), bottom in bottoms.items()]


def beyond(box: Box, side: int, depth: int) -> Box:
    """The box of this depth that adjoins one side of a box, or of a segment."""
    ends = list(box)
    near, far = (side % 2, side % 2 + 2) if side < 2 else (side % 2 + 2, side % 2)
    ends[near], ends[far] = box[far], box[far] + (depth if side < 2 else -depth)
    return ends[0], ends[1], ends[2], ends[3]


@cache
def turned_side(side: int, transform: str) -> int:
    """The side that a transform takes this one to."""
    return NORMALS.index(transformed([NORMALS[side]], transform)[0])


def side_of(ring: Sequence[Point], span: Segment) -> int:
    """The side that a span in a wall of a counterclockwise outline faces."""
    return next(outward_side(wall) for wall in walls(ring) if lies_on(span, wall))


def is_mirrored(transform: str) -> bool:
    """Whether a transform includes a mirror."""
    return transform not in ROTATIONS


def quarter_turns(transform: str) -> int:
    """Counterclockwise turns that follow the mirror, if there is one."""
    return TRANSFORMS.index(transform) % 4


def walls(ring: Sequence[Point]) -> Iterator[Segment]:
    """The segments of a closed outline, in order."""
    return zip(ring, (*ring[1:], *ring[:1]), strict=True)


def outward_side(wall: Segment) -> int:
    """The side that a wall of a counterclockwise outline faces."""
    (x0, y0), (x1, y1) = wall
    if x0 == x1:
        return 0 if y1 > y0 else 2
    return 3 if x1 > x0 else 1


def length(segment: Segment) -> int:
    """The length of a segment along x plus that along y."""
    (x0, y0), (x1, y1) = segment
    return abs(x1 - x0) + abs(y1 - y0)


def is_slanted(wall: Segment) -> bool:
    """Whether a wall runs along neither axis."""
    (x0, y0), (x1, y1) = wall
    return x0 != x1 and y0 != y1


def lies_on(segment: Segment, wall: Segment) -> bool:
    """Whether a segment is part of a wall that runs along an axis."""
    (ax, ay), (bx, by) = segment
    (x0, y0), (x1, y1) = wall
    if x0 == x1 == ax == bx:
        return min(y0, y1) <= min(ay, by) and max(ay, by) <= max(y0, y1)
    return y0 == y1 == ay == by and min(x0, x1) <= min(ax, bx) and max(ax, bx) <= max(x0, x1)


def bounds(points: Sequence[Point]) -> Box:
    """The smallest box that holds the points."""
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def tidy_ring(points: Sequence[Point]) -> tuple[Point, ...]:
    """The same outline, counterclockwise from its least point, with corners only."""
    distinct = [a for a, b in walls(points) if a != b]
    ring = [
        point
        for index, point in enumerate(distinct)
        if not _runs_straight(distinct[index - 1], point, distinct[(index + 1) % len(distinct)])
    ]
    if sum(x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in walls(ring)) < 0:
        ring.reverse()
    first = ring.index(min(ring)) if ring else 0
    return (*ring[first:], *ring[:first])


def _runs_straight(before: Point, point: Point, after: Point) -> bool:
    in_x, in_y = point[0] - before[0], point[1] - before[1]
    out_x, out_y = after[0] - point[0], after[1] - point[1]
    return in_x * out_y == in_y * out_x and in_x * out_x + in_y * out_y > 0
