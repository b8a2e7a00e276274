"""A solved level, in cells. It is stored as it is, because a seed need not survive a release."""

import json
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any, Literal, NamedTuple

import numpy as np

from ..common.level_format import FORMAT, refuse_newer
from ..common.palette import CORRIDOR
from ..common.plane import SIDE_NAMES, Box, Point, bounds


class Flight(NamedTuple):
    """Steps that fill `box` and climb toward `side`, between heights counted in floors.

    One that does not climb is a landing, and one in a shaft is a ladder at that side of its box.
    """

    box: Box
    side: int
    bottom: float
    top: float


@dataclass(frozen=True)
class PlacedRoom:
    """A room or a corridor of a level.

    A template's point p lies at transform(p) + offset. The outline and the holes run counterclockwise.

    `form` names a corridor that has no template: a routed one, with its `path`, or a kind of stairs.
    `openings` has, for each floor above the first, the boxes in which there is nothing to stand on.
    """

    id: str
    template: str
    transform: str
    offset: Point
    outline: tuple[Point, ...]
    role: str = ""
    connects: tuple[str, str] | None = None
    floor: int = 0
    holes: tuple[tuple[Point, ...], ...] = ()
    form: str = ""
    path: tuple[Point, ...] = ()
    flights: tuple[Flight, ...] = ()
    openings: tuple[tuple[Box, ...], ...] = ()
    keys: tuple[str, ...] = ()
    depth: int | None = None
    main_path: bool = False

    @property
    def floors(self) -> range:
        """The floors that the room takes up."""
        return range(self.floor, self.floor + 1 + len(self.openings))

    @property
    def path_width(self) -> int:
        """The width of a routed corridor, in cells."""
        return bounds(self.outline)[2] - bounds(self.path)[2]

    def openings_on(self, floor: int) -> tuple[Box, ...]:
        """The boxes in which the room has nothing to stand on, on one floor."""
        return self.openings[floor - self.floor - 1] if floor in self.floors[1:] else ()

    @cached_property
    def box(self) -> Box:
        """The bounds of its outline."""
        return bounds(self.outline)

    @cached_property
    def as_json(self) -> str:
        """Its entry in a level's data."""
        return json.dumps(_room_data(self))

    def without_flow(self) -> "PlacedRoom":
        """The room without what depends on the rest of the graph."""
        return replace(self, depth=None, main_path=False)

    @property
    def kind(self) -> Literal["room", "corridor"]:
        """Whether this is a room or a corridor, as the level's data says it."""
        return "corridor" if self.connects else "room"

    @property
    def shown_role(self) -> str:
        """The role that picks the room's color and theme."""
        return CORRIDOR if self.connects else self.role


@dataclass(frozen=True)
class Door:
    """An opening from `start` to `end` in the wall that two rooms share.

    A one-way door leads from the first of them to the second.
    """

    between: tuple[str, str]
    start: Point
    end: Point
    socket: str = ""
    floor: int = 0
    lock: str = ""
    one_way: bool = False
    secret: bool = False

    @cached_property
    def as_json(self) -> str:
        """Its entry in a level's data."""
        return json.dumps(_door_data(self))


@dataclass(frozen=True)
class Level:
    """A dungeon that is laid out. Read it with `to_dict`; its attributes are private."""

    seed: int
    rooms: tuple[PlacedRoom, ...]
    doors: tuple[Door, ...]
    # In meters.
    cell_size: float = 1
    floor_height: float = 1

    @property
    def floors(self) -> list[int]:
        """The floors that any room takes up, from the lowest."""
        return sorted({floor for room in self.rooms for floor in room.floors})

    def touching(self, others: Sequence[PlacedRoom]) -> list[PlacedRoom]:
        """Its rooms whose bounds touch those of any of these, on any floor."""
        own, boxes = (np.array([it.box for it in rooms]).reshape(-1, 4) for rooms in (self.rooms, others))
        touches = (own[:, None, :2] <= boxes[:, 2:]) & (boxes[:, :2] <= own[:, None, 2:])
        return list(compress(self.rooms, touches.all(axis=2).any(axis=1)))

    def around(self, names: Container[str] | None) -> Sequence[PlacedRoom]:
        """These rooms with all that they touch, or for None all its rooms."""
        return self.rooms if names is None else self.touching([it for it in self.rooms if it.id in names])

    def doors_by_room(self) -> dict[str, list[Door]]:
        """The doors of each room and corridor, by its name."""
        doors: dict[str, list[Door]] = {room.id: [] for room in self.rooms}
        for door in self.doors:
            for name in door.between:
                doors.setdefault(name, []).append(door)
        return doors

    def to_dict(self) -> dict[str, Any]:
        """The level as JSON data."""
        rooms, doors = list(map(_room_data, self.rooms)), list(map(_door_data, self.doors))
        scale = {"cell_size": self.cell_size, "floor_height": self.floor_height}
        return {"format": FORMAT, "seed": self.seed, **scale, "rooms": rooms, "doors": doors}

    def to_json(self) -> str:
        """The same as text. Rooms and doors that an earlier level had too are not written again."""
        head = json.dumps(replace(self, rooms=(), doors=()).to_dict()).partition('"rooms"')[0]
        rooms, doors = ", ".join(it.as_json for it in self.rooms), ", ".join(it.as_json for it in self.doors)
        return f'{head}"rooms": [{rooms}], "doors": [{doors}]}}'

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Level":
        """The level that `to_dict` wrote. Raises `GenerationError` if a later release wrote it."""
        refuse_newer(data)
        rooms, doors = tuple(map(_room_from, data["rooms"])), tuple(map(_door_from, data["doors"]))
        return cls(data["seed"], rooms, doors, data.get("cell_size", 1), data.get("floor_height", 1))


# Written only where they are set.
_ROOM_EXTRAS = ("role", "connects", "holes", "form", "path", "openings", "keys")
_DOOR_EXTRAS = ("socket", "lock", "one_way", "secret")


def _nested(value: Any, kind: type) -> Any:
    """Convert nested sequences to lists throughout, or to tuples."""
    return kind(_nested(it, kind) for it in value) if isinstance(value, list | tuple) else value


def _room_data(room: PlacedRoom) -> dict[str, Any]:
    names = ("id", "kind", "template", "transform", "offset", "floor", "outline")
    data = {name: _nested(getattr(room, name), list) for name in names}
    data |= {name: _nested(value, list) for name in _ROOM_EXTRAS if (value := getattr(room, name))}
    if room.openings:
        data["floors"] = len(room.floors)
    if room.flights:
        data["flights"] = [
            {"box": list(box), "toward": SIDE_NAMES[side], "bottom": bottom, "top": top}
            for box, side, bottom, top in room.flights
        ]
    return data if room.depth is None else data | {"depth": room.depth, "main_path": room.main_path}


def _room_from(data: Mapping[str, Any]) -> PlacedRoom:
    names = ("id", "template", "transform", "offset", "floor", "outline", "depth", "main_path", *_ROOM_EXTRAS)
    flights = tuple(
        Flight(tuple(it["box"]), SIDE_NAMES.index(it["toward"]), it["bottom"], it["top"])
        for it in data.get("flights", ())
    )
    return PlacedRoom(**{name: _nested(data[name], tuple) for name in names if name in data}, flights=flights)


def _door_data(door: Door) -> dict[str, Any]:
    data = {
        "between": list(door.between),
        "from": list(door.start),
        "to": list(door.end),
        "floor": door.floor,
    }
    return data | {name: value for name in _DOOR_EXTRAS if (value := getattr(door, name))}


def _door_from(data: Mapping[str, Any]) -> Door:
    more = {name: data[name] for name in ("floor", *_DOOR_EXTRAS) if name in data}
    return Door(tuple(data["between"]), tuple(data["from"]), tuple(data["to"]), **more)
