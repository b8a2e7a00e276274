"""The room graph as plain data. Rooms and templates are known by numbers, which outlast renaming."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from ....generator.common.plane import Point, Segment
from ....generator.dungeon import spec as dungeon_spec
from ....generator.dungeon.flow import Flow
from ...common.names import unused

UNIQUE_ROLES = ("start", "goal")
# Attributes that are a spec's keys as they are. A theme's number is stored beside them.
ROOM_HEIGHTS = ("elevation", "ceiling_height", "style", "supports")
CONNECTION_LOOKS = ("door", "width", "style", "climb", "ledge")
# Stored in place of a template's number, for corridors that have none.
FORM_NUMBERS = {"routed": -1, "straight": -2, "switchback": -3, "shaft": -4, "spiral": -5, "trapdoor": -6}


class Pin(NamedTuple):
    """Where a locked room or corridor lies, with its template's number.

    One that `yields` was locked by an edit, and gives way to an edit of its neighbor.
    """

    template: int
    transform: str
    offset: Point
    dressing_seed: int | None = None
    path: tuple[Point, ...] = ()
    size: Point | None = None
    yields: bool = False
    elevation: float | None = None
    ceiling_height: float | None = None
    climbs: tuple[tuple[float, float, float], ...] = ()


@dataclass(eq=False)
class Room:
    """A room, which is a vertex of the mesh.

    `home` is where it lay when last written, which tells it from a copy made since.
    """

    position: tuple[float, float, float]
    number: int = 0
    name: str = ""
    role: str = ""
    templates: frozenset[int] | None = None
    tags: tuple[str, ...] = ()
    pin: Pin | None = None
    selected: bool = False
    home: tuple[float, ...] = ()
    floor: int = 0
    floors: int = 1
    keys: tuple[str, ...] = ()
    outline: tuple[Point, ...] | None = None
    dressing_variant: int = 0
    elevation: float | None = None
    ceiling_height: float | None = None
    style: str = ""
    # The number of a theme, or 0.
    theme: int = 0
    supports: bool = False

    @property
    def is_home(self) -> bool:
        """Whether the vertex lies where it did when it was last written."""
        return self.home == self.position


@dataclass(eq=False)
class Connection:
    """A connection, which is an edge of the mesh.

    `doors` holds the pinned door of each locked end, by room number. A one-way connection leads away from its
    `source`.
    """

    a: Room
    b: Room
    corridors: frozenset[int] | None = None
    pin: Pin | None = None
    doors: dict[int, Segment] = field(default_factory=dict)
    selected: bool = False
    is_routed: bool = False
    stairs: tuple[str, ...] = ()
    lock: str = ""
    source: Room | None = None
    is_secret: bool = False
    door: str = ""
    width: int | None = None
    theme: int = 0
    style: str = ""
    climb: str = ""
    ledge: bool = False

    @property
    def ends(self) -> tuple[Room, Room]:
        """The two rooms, with the source first if the connection is one-way."""
        return (self.b, self.a) if self.source is self.b else (self.a, self.b)

    @property
    def has_stairs(self) -> bool:
        """Whether the rooms share no floor."""
        return max(self.a.floor, self.b.floor) >= min(it.floor + it.floors for it in self.ends)

    @property
    def numbers(self) -> tuple[int, ...]:
        """The numbers of the two rooms, the lesser first."""
        return tuple(sorted((self.a.number, self.b.number)))


@dataclass
class Graph:
    """The rooms and connections, in the order of the mesh's vertices and edges.

    `is_stored` is true unless settling had to change something.
    """

    rooms: list[Room]
    connections: list[Connection]
    is_stored: bool = True

    def in_order(self) -> list[Room]:
        """The rooms, oldest first.

        Unlike the order of vertices, this does not change as the mesh is edited.
        """
        return sorted(self.rooms, key=lambda room: room.number)

    @cached_property
    def main_path(self) -> list[Connection]:
        """The way from the start to the goal, if there is one."""
        rooms = {room.name: dungeon_spec.Room(role=room.role) for room in self.in_order()}
        specs = [
            dungeon_spec.Connection(
                between=(it.ends[0].name, it.ends[1].name), one_way=bool(it.source), secret=it.is_secret
            )
            for it in self.connections
        ]
        steps = set(map(frozenset, pairwise(Flow(rooms, specs).main_path)))
        return [it for it in self.connections if frozenset((it.a.name, it.b.name)) in steps]

    def settle(self, last_number: int) -> None:
        """Give a number and a name of its own to each room that Blender's mesh tools made by copying."""
        twins: defaultdict[int, list[Room]] = defaultdict(list)
        # Blender moves and selects what it makes.
        for room in sorted(self.rooms, key=lambda room: (not room.is_home, room.selected)):
            twins[room.number].append(room)
        originals = {rooms[0] for number, rooms in twins.items() if number}
        # A room that is extruded or subdivided into being is joined to its model; a duplicate is not.
        grown = {end for it in self.connections if it.a.number == it.b.number for end in (it.a, it.b)}
        last_number = max((last_number, *twins))
        fresh = [room for room in self.rooms if room not in originals]
        for number, room in enumerate(fresh, last_number + 1):
            if room in grown or room.role.casefold() in UNIQUE_ROLES:
                room.name, room.role, room.templates, room.tags = "", "", None, ()
                room.floors, room.outline = 1, None
            room.number, room.pin, room.keys = number, None, ()
        taken: set[str] = set()
        names = {room.name for room in originals}
        for room in self.in_order():
            if not room.name or room.name in taken:
                room.name = unused(room.name or f"Room {room.number}", names)
                self.is_stored = False
            taken.add(room.name)
            names.add(room.name)
        self.drop_stale_pins()
        self.is_stored &= not fresh and all(room.is_home for room in self.rooms)

    def drop_stale_pins(self) -> None:
        """Drop the pin of a door whose room is not locked, and of a corridor unless both of its rooms are.

        A room that was only placed is set free if it may no longer use its template.
        """
        for room in self.rooms:
            if room.pin and room.pin.yields and room.templates is not None and not room.tags:
                room.pin = room.pin if room.pin.template in room.templates else None
        for connection in self.connections:
            connection.doors = {
                it.number: door
                for it in (connection.a, connection.b)
                if it.pin and (door := connection.doors.get(it.number))
            }
            connection.pin = connection.pin if connection.a.pin and connection.b.pin else None
