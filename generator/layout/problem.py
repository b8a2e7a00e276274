"""A well-formed spec, compiled for the solvers. Rooms and connections are numbered."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from ..plane import Point, Segment, length, lies_on, transformed
from ..spec.doors import Stretch
from ..spec.model import Pin, Spec
from .shapes import Mold, Shape
from .spaces import DIRECT, Passage, Spaces


class Pinned(NamedTuple):
    shape: Shape
    x: int
    y: int


@dataclass(eq=False, slots=True)
class Edge:
    """A connection between rooms `a` and `b`; `index` is its place in the spec.

    `pinned_doors` holds, for an end whose door is pinned, that room's shape with no other door.
    """

    index: int
    a: int
    b: int
    passage: Passage
    pinned_doors: dict[int, Shape]
    pinned_corridor: Pinned | None


class Problem:
    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self.names = list(spec.rooms)
        self.molds: dict[str, Mold] = {}
        self._template_order = {name: index for index, name in enumerate(spec.templates)}
        self._passages: dict[tuple[Mold, ...], Passage] = {(): DIRECT}
        self._lists: dict[tuple[str, ...], tuple[Mold, ...]] = {}
        rooms = list(spec.rooms.values())
        self.pins = {index: self._pinned(room.pin) for index, room in enumerate(rooms) if room.pin}
        self.edges = self._edges()
        self.links: list[list[tuple[int, Edge]]] = [[] for _ in rooms]
        for edge in self.edges:
            self.links[edge.a].append((edge.b, edge))
            self.links[edge.b].append((edge.a, edge))
        self.neighbors = [[other for other, _ in links] for links in self.links]
        # What each room asks for, and of those what has enough doors.
        self.wanted = [
            (self._mold(room.pin.template),) if room.pin else self._molds(spec.templates_of(room))
            for room in rooms
        ]
        self.choices = [
            _with_weight([mold for mold in molds if mold.capacity >= len(links)])
            for molds, links in zip(self.wanted, self.links, strict=True)
        ]
        self.weights = [[mold.weight for mold in molds] for molds in self.choices]
        corridors = [mold for passage in self._passages for mold in passage]
        self.longest_side = _longest_side(self.molds.values())
        self.spaces = Spaces(self.longest_side, _longest_side(corridors), spec.layout.min_room_distance)

    def passage(self, *corridors: Mold) -> Passage:
        if corridors not in self._passages:
            self._passages[corridors] = Passage(corridors)
        return self._passages[corridors]

    def _edges(self) -> list[Edge]:
        """Sorted by room, so that the order in which connections are listed does not change the level."""
        number, edges = {name: index for index, name in enumerate(self.names)}, []
        for index, connection in enumerate(self.spec.connections):
            a, b = sorted(number[name] for name in connection.between)
            corridors = self._molds(self.spec.corridors_of(connection))
            corridor = self._pinned(connection.pin) if connection.pin else None
            usable = _with_weight([mold for mold in corridors if mold.capacity >= 2] or list(corridors))
            passage = self.passage(corridor.shape.mold) if corridor else self.passage(*usable)
            doors = {}
            for end, other in ((a, b), (b, a)):
                pin = self.spec.rooms[self.names[end]].pin
                if pin and (door := pin.doors.get(self.names[other])):
                    doors[end] = self._with_one_door(pin, door)
            edges.append(Edge(index, a, b, passage, doors, corridor))
        return sorted(edges, key=lambda edge: (edge.a, edge.b))

    def _mold(self, name: str) -> Mold:
        if name not in self.molds:
            self.molds[name] = Mold(name, self.spec.templates[name])
        return self.molds[name]

    def _molds(self, names: tuple[str, ...]) -> tuple[Mold, ...]:
        if names not in self._lists:
            self._lists[names] = tuple(
                map(self._mold, sorted(set(names), key=self._template_order.__getitem__))
            )
        return self._lists[names]

    def _pinned(self, pin: Pin) -> Pinned:
        mold = self._mold(pin.template)
        shape = mold.posed(pin.transform, mold.stretches)
        origin: Point = shape.poses[0][1]
        return Pinned(shape, pin.offset[0] - origin[0], pin.offset[1] - origin[1])

    def _with_one_door(self, pin: Pin, door: Segment) -> Shape:
        """The pinned shape with this door alone, or with none if the template allows no door there."""
        mold, stretches = self._mold(pin.template), []
        for stretch in mold.stretches:
            low, high = transformed((stretch.low, stretch.high), pin.transform, pin.offset)
            if stretch.width == length(door) and lies_on(door, (low, high)):
                # A transform keeps distances, so measure along the stretch from its first end.
                steps = sorted(length((low, end)) for end in door)
                (x, y), upright = stretch.low, stretch.side % 2 == 0
                ends = [(x, y + step) if upright else (x + step, y) for step in steps]
                stretches.append(Stretch(stretch.side, stretch.width, stretch.socket, *ends))
        return mold.posed(pin.transform, stretches)


def _with_weight(molds: list[Mold]) -> list[Mold]:
    return [mold for mold in molds if mold.template.weight > 0] or molds


def _longest_side(molds: Iterable[Mold]) -> int:
    return max((max(mold.shapes[0].width, mold.shapes[0].height) for mold in molds), default=0)
