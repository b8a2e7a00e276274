"""Templates as the solvers see them: one integer shape for each distinct way to turn one."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from math import ceil, floor

from ...common.plane import NORMALS, Box, Point, bounds, is_slanted, placed_box, transformed, walls
from ..door_rules import Stretch, door_capacity, stretches_of
from ..spec import Template
from .stairs import Climb

DoorKey = tuple[int, int, str, str]  # side, width, socket, use

_WEIGHT_UNITS = 1_000_000


def facing(door: DoorKey, way: int) -> tuple[DoorKey, ...]:
    """The kinds of door that can meet this one, if the way leads out of it (1), into it (-1) or neither."""
    side, width, socket, use = door
    if not way:
        return ((side ^ 2, width, socket, "any"),)
    beyond = "entrance" if way > 0 else "exit"
    return () if use == beyond else ((side ^ 2, width, socket, "any"), (side ^ 2, width, socket, beyond))


@dataclass(eq=False, slots=True)
class Shape:
    """A turned template, moved so that its bounds start at (0, 0).

    `boxes` cover the floor. `doors` holds, per kind of door, the boxes (all lines) in which a door's lesser
    end may lie. `poses` are the transforms that give this shape, each with where the template's origin lands.
    """

    template: "TemplateShapes"
    width: int
    height: int
    boxes: list[Box]
    doors: dict[DoorKey, list[Box]]
    poses: list[tuple[str, Point]]


@dataclass(eq=False)
class TemplateShapes:
    """A template with its distinct shapes.

    `stated` is the template as the spec has it, and `span` its typical extent, for estimating distances.
    Stairs have a `climb`, and their form for a name. Doors lie in `stretches`, by default all that it has.
    The sizes of one template are a `family`, which is that template at its own size and shares its limits.
    """

    name: str
    stated: Template
    climb: Climb | None = None
    stretches: list[Stretch] = field(default_factory=list)
    shapes: list[Shape] = field(init=False)
    family: "TemplateShapes" = field(init=False, repr=False)

    def __post_init__(self) -> None:
        template, self.family = self.stated, self
        self.weight = max(1, round(template.weight * _WEIGHT_UNITS))
        self.max_count = template.max_count
        self.beside_itself = template.beside_itself
        self.stretches = self.stretches or stretches_of(template)
        self.capacity = door_capacity(self.stretches)
        self._capacities = {"any": self.capacity}
        self.boxes = _cover(template.ring)
        self.area = sum((x1 - x0) * (y1 - y0) for x0, y0, x1, y1 in self.boxes)
        distinct: dict[object, Shape] = {}
        for transform in template.transforms:
            shape = self.posed(transform, self.stretches)
            rings = frozenset(frozenset(_corners(it, shape)) for it in (template.ring, *template.hole_rings))
            likeness = (rings, _door_set(shape), transform if self.climb else None)
            if (first := distinct.setdefault(likeness, shape)) is not shape:
                first.poses += shape.poses
        self.shapes = list(distinct.values())
        self.span = (self.shapes[0].width + self.shapes[0].height) / 2

    def capacity_for(self, use: str) -> int:
        """The most doors that fit at once, or the most entrances or exits."""
        if use not in self._capacities:
            self._capacities[use] = door_capacity([it for it in self.stretches if it.use in ("any", use)])
        return self._capacities[use]

    def posed(self, transform: str, stretches: Iterable[Stretch]) -> Shape:
        """The shape under one transform, with doors in these stretches only."""
        west, south, east, north = bounds(transformed(self.stated.ring, transform))
        origin = (-west, -south)
        normals = transformed(NORMALS, transform)
        doors: dict[DoorKey, list[Box]] = {}
        for side, width, socket, low, high, use in stretches:
            x0, y0, x1, y1 = placed_box((*low, *high), transform, origin)
            ends = (x0, y0, x1, y1 - width) if x0 == x1 else (x0, y0, x1 - width, y1)
            doors.setdefault((NORMALS.index(normals[side]), width, socket, use), []).append(ends)
        boxes = [placed_box(box, transform, origin) for box in self.boxes]
        return Shape(self, east - west, north - south, boxes, doors, [(transform, origin)])


def shapes_of(templates: Iterable[TemplateShapes]) -> list[Shape]:
    """All the shapes of these templates."""
    return [shape for template in templates for shape in template.shapes]


def door_kinds(shapes: Iterable[Shape]) -> set[tuple[int, str]]:
    """The width and socket of each kind of door that these shapes have."""
    return {door[1:3] for shape in shapes for door in shape.doors}


def _corners(ring: Sequence[Point], shape: Shape) -> list[Point]:
    return transformed(ring, *shape.poses[0])


def _door_set(shape: Shape) -> frozenset[tuple[DoorKey, Box]]:
    return frozenset((door, box) for door, boxes in shape.doors.items() for box in boxes)


def _cover(ring: Sequence[Point]) -> list[Box]:
    """Boxes that tile the cells which an outline reaches into: its rows, joined where they line up."""
    heights = {y for _, y in ring}
    for (_, y0), (_, y1) in filter(is_slanted, walls(ring)):
        heights.update(range(min(y0, y1), max(y0, y1)))
    tops: dict[tuple[int, int, int], int] = {}
    for bottom, top in pairwise(sorted(heights)):
        for west, east in _row(ring, bottom, top):
            tops[west, east, top] = tops.pop((west, east, bottom), bottom)
    return [(west, bottom, east, top) for (west, east, top), bottom in tops.items()]


def _row(ring: Sequence[Point], bottom: int, top: int) -> Iterator[tuple[int, int]]:
    crossings = sorted(
        (
            [x0 + (x1 - x0) * (y - y0) / (y1 - y0) for y in (bottom, top)]
            for (x0, y0), (x1, y1) in walls(ring)
            if min(y0, y1) <= bottom < max(y0, y1)
        ),
        key=sum,
    )
    for west, east in zip(crossings[::2], crossings[1::2], strict=True):
        yield floor(min(west)), ceil(max(east))
