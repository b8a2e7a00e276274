"""Templates as the solvers see them: one integer shape for each distinct way to turn one."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import pairwise
from math import ceil, floor
from typing import NamedTuple

from ...common.plane import (
    Box,
    Point,
    Segment,
    bounds,
    box_ring,
    is_slanted,
    placed_box,
    transformed,
    turned_side,
    walls,
)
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
    family: "TemplateShapes" = field(init=False, repr=False)

    def __post_init__(self) -> None:
        template, self.family = self.stated, self
        self.weight = max(1, round(template.weight * _WEIGHT_UNITS))
        self.max_count = template.max_count
        self.beside_itself = template.beside_itself
        self.stretches = self.stretches or stretches_of(template)
        self.capacity = door_capacity(self.stretches)
        self._capacities = {"any": self.capacity}
        west, south, east, north = self._bounds = bounds(template.ring)
        self.longest_side = max(east - west, north - south)
        self.span = (east - west + north - south) / 2
        self._is_rectangle = template.ring == box_ring(self._bounds)

    @cached_property
    def boxes(self) -> list[Box]:
        """Boxes that cover its floor, before it is turned."""
        return [self._bounds] if self._is_rectangle else _cover(self.stated.ring)

    @cached_property
    def area(self) -> int:
        """How many cells its floor reaches into."""
        return sum((x1 - x0) * (y1 - y0) for x0, y0, x1, y1 in self.boxes)

    @cached_property
    def shapes(self) -> list[Shape]:
        """Its distinct shapes. They are made when first needed, since a search may never try the template."""
        distinct, stretches = list[Shape](), (*self.stretches, *self.widened)
        for transform in self.stated.transforms:
            shape = self.posed(transform, stretches)
            for earlier in () if self.climb else distinct:
                if self._are_alike(earlier, shape):
                    earlier.poses += shape.poses
                    break
            else:
                distinct.append(shape)
        return distinct

    def capacity_for(self, use: str) -> int:
        """The most doors that fit at once, or the most entrances or exits."""
        if use not in self._capacities:
            self._capacities[use] = door_capacity([it for it in self.stretches if it.use in ("any", use)])
        return self._capacities[use]

    def posed(self, transform: str, stretches: Iterable[Stretch]) -> Shape:
        """The shape under one transform, with doors in these stretches only."""
        west, south, east, north = placed_box(self._bounds, transform, (0, 0))
        origin = (-west, -south)
        doors: dict[DoorKey, list[Box]] = {}
        for side, width, socket, low, high, use, own_floor, height, is_widened in stretches:
            x0, y0, x1, y1 = placed_box((*low, *high), transform, origin)
            ends = (x0, y0, x1, y1 - width) if x0 == x1 else (x0, y0, x1 - width, y1)
            door = turned_side(side, transform), width, socket, use, sort_of(own_floor, height, is_widened)
            doors.setdefault(door, []).append(ends)
        boxes = [placed_box(box, transform, origin) for box in self.boxes]
        return Shape(self, east - west, north - south, boxes, doors, [(transform, origin)])

    def _are_alike(self, one: Shape, other: Shape) -> bool:
        if one.width != other.width or one.doors.keys() != other.doors.keys():
            return False
        for door, boxes in one.doors.items():
            if boxes != other.doors[door] and set(boxes) != set(other.doors[door]):
                return False
        return (self._is_rectangle and not self.stated.holes) or _corners(one) == _corners(other)


def shapes_of(templates: Iterable[TemplateShapes]) -> list[Shape]:
    """All the shapes of these templates."""
    return [shape for template in templates for shape in template.shapes]


def door_kinds(shapes: Iterable[Shape], way: Way) -> set[tuple[int, str]]:
    """The width and socket of each kind of door that these shapes have for a way."""
    return {door[1:3] for shape in shapes for door in shape.doors if way.takes(door)}


def _corners(shape: Shape) -> set[frozenset[Point]]:
    """The corners of its outline, and those of each hole."""
    template = shape.template.stated
    return {frozenset(transformed(it, *shape.poses[0])) for it in (template.ring, *template.hole_rings)}


def _cover(ring: Sequence[Point]) -> list[Box]:
    """Boxes that tile the cells which an outline reaches into: its rows, joined where they line up."""
    heights = {y for _, y in ring}
    rising = [(a, b) if a[1] < b[1] else (b, a) for a, b in walls(ring) if a[1] != b[1]]
    for (_, y0), (_, y1) in filter(is_slanted, rising):
        heights.update(range(y0, y1))
    tops: dict[tuple[int, int, int], int] = {}
    for bottom, top in pairwise(sorted(heights)):
        for west, east in _row(rising, bottom, top):
            tops[west, east, top] = tops.pop((west, east, bottom), bottom)
    return [(west, bottom, east, top) for (west, east, top), bottom in tops.items()]


def _row(rising: list[Segment], bottom: int, top: int) -> Iterator[tuple[int, int]]:
    """The runs of cells between two heights, given the walls that are not level, each from its lower end."""
    crossings = [
        (x0 + (x1 - x0) * (bottom - y0) / (y1 - y0), x0 + (x1 - x0) * (top - y0) / (y1 - y0))
        for (x0, y0), (x1, y1) in rising
        if y0 <= bottom < y1
    ]
    crossings.sort(key=sum)
    for west, east in zip(crossings[::2], crossings[1::2], strict=True):
        yield floor(min(west)), ceil(max(east))
