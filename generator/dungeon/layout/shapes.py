"""Templates as the solvers see them: one integer shape for each distinct way to turn one."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from math import ceil, floor
from typing import NamedTuple

from ...common.plane import NORMALS, Box, Point, bounds, box_ring, is_slanted, placed_box, transformed, walls
from ..door_rules import Stretch, door_capacity, stretches_of
from ..spec import Template
from .stairs import Climb

DoorKey = tuple[int, int, str, str, str]  # side, width, socket, use, sort

_WEIGHT_UNITS = 1_000_000


def sort_of(floor: int, height: float, is_widened: bool) -> str:
    """A word for the doors that only some connections may use. It is empty for those that any may."""
    return f"{floor} {height + 0.0} {is_widened}" if floor >= 0 or height or is_widened else ""


@lru_cache(256)
def sorts_for(floor: int, height: float, width: int) -> tuple[str, ...]:
    """The sorts of door for a connection on this floor of a room or on any, at this height and this wide."""
    return tuple(
        sort_of(it, height, wide) for it in sorted({-1, floor}) for wide in (False, True)[: 1 + bool(width)]
    )


class Way(NamedTuple):
    """What a connection asks of the doors of one room, and of those of the room beyond.

    `direction` is 1 if the player goes from here to there, -1 if the other way, and 0 where no door cares.
    A `width` of 0 is any. The doors of a trapdoor lie over one another, and so face one way.
    """

    direction: int = 0
    width: int = 0
    here: tuple[str, ...] = ("",)
    there: tuple[str, ...] = ("",)
    is_trapdoor: bool = False

    @property
    def back(self) -> "Way":
        """The same way, seen from the room beyond."""
        return Way(-self.direction, self.width, self.there, self.here, self.is_trapdoor)

    @property
    def into_corridor(self) -> "Way":
        """Its part from this room to its corridor."""
        return self._replace(there=sorts_for(-1, 0, self.width))

    @property
    def out_of_corridor(self) -> "Way":
        """Its part from its corridor to the room beyond."""
        return self._replace(here=sorts_for(-1, 0, self.width))

    def takes(self, door: DoorKey) -> bool:
        """Whether a door of this room has the width and the sort that it asks for."""
        return door[4] in self.here and self.width in (0, door[1])


@lru_cache(4096)
def facing(door: DoorKey, way: Way) -> tuple[DoorKey, ...]:
    """The kinds of door that can meet this one, on a way that leads from its room."""
    side, width, socket, use, _ = door
    beyond = "entrance" if way.direction > 0 else "exit"
    if not way.takes(door) or (way.direction and use == beyond):
        return ()
    side, uses = side if way.is_trapdoor else side ^ 2, ("any", beyond) if way.direction else ("any",)
    return tuple((side, width, socket, it, sort) for it in uses for sort in way.there)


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
    # The same for the widths that connections ask for.
    widened: list[Stretch] = field(default_factory=list)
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
        self._bounds, self.boxes = bounds(template.ring), _cover(template.ring)
        self.area = sum((x1 - x0) * (y1 - y0) for x0, y0, x1, y1 in self.boxes)
        distinct: dict[object, Shape] = {}
        for transform in template.transforms:
            shape = self.posed(transform, (*self.stretches, *self.widened))
            rings = frozenset(
                [frozenset(_corners(it, shape)) for it in (template.ring, *template.hole_rings)]
            )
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
        west, south, east, north = placed_box(self._bounds, transform, (0, 0))
        origin = (-west, -south)
        normals = transformed(NORMALS, transform)
        doors: dict[DoorKey, list[Box]] = {}
        for side, width, socket, low, high, use, own_floor, height, is_widened in stretches:
            x0, y0, x1, y1 = placed_box((*low, *high), transform, origin)
            ends = (x0, y0, x1, y1 - width) if x0 == x1 else (x0, y0, x1 - width, y1)
            door = NORMALS.index(normals[side]), width, socket, use, sort_of(own_floor, height, is_widened)
            doors.setdefault(door, []).append(ends)
        boxes = [placed_box(box, transform, origin) for box in self.boxes]
        return Shape(self, east - west, north - south, boxes, doors, [(transform, origin)])


def shapes_of(templates: Iterable[TemplateShapes]) -> list[Shape]:
    """All the shapes of these templates."""
    return [shape for template in templates for shape in template.shapes]


def door_kinds(shapes: Iterable[Shape], way: Way) -> set[tuple[int, str]]:
    """The width and socket of each kind of door that these shapes have for a way."""
    return {door[1:3] for shape in shapes for door in shape.doors if way.takes(door)}


def _corners(ring: Sequence[Point], shape: Shape) -> list[Point]:
    return transformed(ring, *shape.poses[0])


def _door_set(shape: Shape) -> frozenset[tuple[DoorKey, Box]]:
    return frozenset((door, box) for door, boxes in shape.doors.items() for box in boxes)


def _cover(ring: Sequence[Point]) -> list[Box]:
    """Boxes that tile the cells which an outline reaches into: its rows, joined where they line up."""
    if ring == box_ring(box := bounds(ring)):
        return [box]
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
