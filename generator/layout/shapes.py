"""Templates as the solvers see them: one integer shape for each distinct way to turn one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from ..plane import NORMALS, Point, bounds, transformed, walls
from ..spec.doors import Stretch, door_capacity, stretches_of
from ..spec.model import Template

Box = tuple[int, int, int, int]  # least x, least y, greatest x, greatest y
DoorKey = tuple[int, int, str]  # side, width, socket

_WEIGHT_UNITS = 1_000_000


def facing(door: DoorKey) -> DoorKey:
    """The kind of door that can meet this one."""
    return door[0] ^ 2, door[1], door[2]


@dataclass(eq=False, slots=True)
class Shape:
    """A turned template, moved so that its bounds start at (0, 0).

    `boxes` cover the floor. `doors` holds, per kind of door, the boxes (all lines) in which a door's lesser
    end may lie. `poses` are the transforms that give this shape, each with where the template's origin lands.
    """

    mold: "Mold"
    width: int
    height: int
    boxes: list[Box]
    doors: dict[DoorKey, list[Box]]
    poses: list[tuple[str, Point]]


@dataclass(eq=False)
class Mold:
    """A template with its shapes. `span` is its typical extent, for estimating distances."""

    name: str
    template: Template
    shapes: list[Shape] = field(init=False)

    def __post_init__(self) -> None:
        template = self.template
        self.weight = max(1, round(template.weight * _WEIGHT_UNITS))
        self.max_count = template.max_count
        self.beside_itself = template.beside_itself
        self.stretches = stretches_of(template)
        self.capacity = door_capacity(self.stretches)
        self._boxes = _cover(template.ring)
        self.area = sum((x1 - x0) * (y1 - y0) for x0, y0, x1, y1 in self._boxes)
        distinct: dict[object, Shape] = {}
        for transform in template.transforms:
            shape = self.posed(transform, self.stretches)
            likeness = (frozenset(_corners(template.ring, shape)), _door_set(shape))
            if (first := distinct.setdefault(likeness, shape)) is not shape:
                first.poses += shape.poses
        self.shapes = list(distinct.values())
        self.span = (self.shapes[0].width + self.shapes[0].height) / 2

    def posed(self, transform: str, stretches: Iterable[Stretch]) -> Shape:
        """The shape under one transform, with doors in these stretches only."""
        west, south, east, north = bounds(transformed(self.template.ring, transform))
        origin = (-west, -south)
        normals = transformed(NORMALS, transform)
        doors: dict[DoorKey, list[Box]] = {}
        for side, width, socket, low, high in stretches:
            x0, y0, x1, y1 = _box_between(*transformed((low, high), transform, origin))
            ends = (x0, y0, x1, y1 - width) if x0 == x1 else (x0, y0, x1 - width, y1)
            doors.setdefault((NORMALS.index(normals[side]), width, socket), []).append(ends)
        boxes = [_box_between(*transformed((box[:2], box[2:]), transform, origin)) for box in self._boxes]
        return Shape(self, east - west, north - south, boxes, doors, [(transform, origin)])


def _corners(ring: Sequence[Point], shape: Shape) -> list[Point]:
    return transformed(ring, *shape.poses[0])


def _door_set(shape: Shape) -> frozenset[tuple[DoorKey, Box]]:
    return frozenset((door, box) for door, boxes in shape.doors.items() for box in boxes)


def _box_between(a: Point, b: Point) -> Box:
    (x0, y0), (x1, y1) = a, b
    if x0 > x1:
        x0, x1 = x1, x0
    return (x0, y0, x1, y1) if y0 <= y1 else (x0, y1, x1, y0)


def _cover(ring: Sequence[Point]) -> list[Box]:
    """Boxes that tile an outline: its rows, joined where they line up."""
    uprights = sorted((x0, min(y0, y1), max(y0, y1)) for (x0, y0), (x1, y1) in walls(ring) if x0 == x1)
    tops: dict[tuple[int, int, int], int] = {}
    for bottom, top in pairwise(sorted({y for _, y in ring})):
        crossings = [x for x, low, high in uprights if low <= bottom < high]
        for west, east in zip(crossings[::2], crossings[1::2], strict=True):
            tops[west, east, top] = tops.pop((west, east, bottom), bottom)
    return [(west, bottom, east, top) for (west, east, top), bottom in tops.items()]
