"""A solved level, in cells. It is stored as it is, because a seed need not survive a release."""

import json
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any, Literal, NamedTuple

import numpy as np
import shapely

from ..common.diagnostics import listed, nearest, quote, refusal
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


class Terrace(NamedTuple):
    """A box of floor that lies so many meters above its room's own, or below."""

    box: Box
    height: float


class Slope(NamedTuple):
    """Steps or a ramp that fill `box` and climb toward `side`, in meters above their room's own floor."""

    box: Box
    side: int
    bottom: float
    top: float
    is_ramp: bool = False


# From which cell along a routed corridor to which, and by how many meters it rises there.
Climbs = tuple[tuple[int, int, float], ...]


@dataclass(frozen=True)
class PlacedRoom:
    """A room or a corridor of a level.

    A template's point p lies at transform(p) + offset. The outline and the holes run counterclockwise.

    `form` names a corridor that has no template: a routed one, with its `path`, or a kind of stairs.
    `openings` has, for each floor above the first, the boxes in which there is nothing to stand on.

    Heights are in meters. Only a room that is not a plain box on its floor has a `ceiling_height`, and only
    stairs that climb more or less than whole floors a `story`. Only a corridor that leaves its rooms'
    heights, to cross another, has `climbs`.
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
    elevation: float = 0
    ceiling_height: float = 0
    story: float = 0
    style: str = ""
    terraces: tuple[Terrace, ...] = ()
    slopes: tuple[Slope, ...] = ()
    climbs: Climbs = ()

    @property
    def is_plain(self) -> bool:
        """Whether it is a box of the usual height that stands on its floor, with doors of the usual size."""
        return not self.ceiling_height

    def base(self, floor_height: float) -> float:
        """The height of its own floor in the level, in meters."""
        return self.floor * floor_height + self.elevation

    def rise_to(self, floor: float, floor_height: float) -> float:
        """How many meters above its own floor one of its upper floors or landings lies."""
        return (floor - self.floor) * (self.story or floor_height)

    def extent(self, floor_height: float, wall_height: float) -> tuple[float, float]:
        """The heights of its lowest floor and its highest ceiling in the level, in meters."""
        heights = [0, *(it.height for it in self.terraces), *(z for it in self.slopes for z in it[2:4])]
        ceiling = self.ceiling_height or self.rise_to(self.floors[-1], floor_height) + wall_height
        base = self.base(floor_height)
        # A corridor's ceiling follows its floor.
        return base + min(heights), base + ceiling + (max(heights) if self.connects else 0)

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

    A one-way door leads from the first of them to the second. Its sill lies `elevation` meters above its
    floor's height, and a ledge's so many meters of `drop` above the floor beyond. `height` is that of an
    opening with no lintel. A trapdoor lies inside the two rooms at that wall, in the floor of the upper.
    """

    between: tuple[str, str]
    start: Point
    end: Point
    socket: str = ""
    floor: int = 0
    lock: str = ""
    one_way: bool = False
    secret: bool = False
    kind: str = ""
    elevation: float = 0
    height: float = 0
    drop: float = 0
    is_trapdoor: bool = False

    @property
    def has_leaf(self) -> bool:
        """Whether something closes it."""
        return bool(self.lock) or self.kind in ("door", "gate")

    def sill(self, floor_height: float) -> float:
        """The height of its threshold in the level, in meters."""
        return self.floor * floor_height + self.elevation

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

    @cached_property
    def has_stories(self) -> bool:
        """Whether it has several floors, or else any room or corridor that lies over another."""
        if len(self.floors) > 1 or all(it.is_plain for it in self.rooms):
            return len(self.floors) > 1
        return bool(self.overlapping())

    def overlapping(self) -> set[str]:
        """The rooms and corridors that lie over or under another."""
        areas = np.array([shapely.Polygon(it.outline) for it in self.rooms])
        ones, others = shapely.STRtree(areas).query(areas, "intersects")
        is_over = (ones != others) & ~shapely.touches(areas[ones], areas[others])
        return {self.rooms[it].id for it in ones[is_over]}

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
_ROOM_EXTRAS: tuple[str, ...] = ("role", "connects", "holes", "form", "path", "openings", "keys")
_ROOM_EXTRAS += ("elevation", "ceiling_height", "story", "style", "climbs")
_DOOR_EXTRAS = ("socket", "lock", "one_way", "secret", "kind", "elevation", "height", "drop")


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
        data["flights"] = list(map(_flight_data, room.flights))
    if room.terraces:
        data["terraces"] = [{"box": list(box), "height": height} for box, height in room.terraces]
    if room.slopes:
        data["slopes"] = [_flight_data(it) | {"ramp": it.is_ramp} for it in room.slopes]
    return data if room.depth is None else data | {"depth": room.depth, "main_path": room.main_path}


def _room_from(data: Mapping[str, Any]) -> PlacedRoom:
    names = ("id", "template", "transform", "offset", "floor", "outline", "depth", "main_path", *_ROOM_EXTRAS)
    return PlacedRoom(
        **{name: _nested(data[name], tuple) for name in names if name in data},
        flights=tuple(map(_flight_from, data.get("flights", ()))),
        terraces=tuple(Terrace(tuple(it["box"]), it["height"]) for it in data.get("terraces", ())),
        slopes=tuple(Slope(*_flight_from(it), it["ramp"]) for it in data.get("slopes", ())),
    )


def _flight_data(flight: Flight | Slope) -> dict[str, Any]:
    box, side, bottom, top = flight[:4]
    return {"box": list(box), "toward": SIDE_NAMES[side], "bottom": bottom, "top": top}


def _flight_from(data: Mapping[str, Any]) -> Flight:
    return Flight(tuple(data["box"]), SIDE_NAMES.index(data["toward"]), data["bottom"], data["top"])


def _door_data(door: Door) -> dict[str, Any]:
    data = {
        "between": list(door.between),
        "from": list(door.start),
        "to": list(door.end),
        "floor": door.floor,
    }
    data |= {"trapdoor": True} if door.is_trapdoor else {}
    return data | {name: value for name in _DOOR_EXTRAS if (value := getattr(door, name))}


def _door_from(data: Mapping[str, Any]) -> Door:
    more = {name: data[name] for name in ("floor", *_DOOR_EXTRAS) if name in data}
    more["is_trapdoor"] = data.get("trapdoor", False)
    return Door(tuple(data["between"]), tuple(data["from"]), tuple(data["to"]), **more)


def room_called(name: str, rooms: Sequence[str]) -> str:
    """The room that a name means, in any case. Raises `GenerationError`."""
    if not rooms:
        raise refusal("Only a dungeon has rooms to look into.", "Render the whole level.", "unknown-room")
    alike = [it for it in rooms if it.casefold() == name.strip().casefold()]
    if name not in rooms and not alike:
        fix = (
            f"Did you mean {quote(close)}?" if (close := nearest(name, rooms)) else f"It has {listed(rooms)}."
        )
        raise refusal(f"The level has no room {quote(name)}.", fix, "unknown-room")
    return name if name in rooms else alike[0]
