"""The room graph as plain data. Rooms and templates are known by numbers, which outlast renaming."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from ...generator.plane import Point, Segment
from .names import unused

UNIQUE_ROLES = ("start", "goal")


class Placement(NamedTuple):
    template: int
    transform: str
    offset: Point
    dressing_seed: int | None = None


@dataclass(eq=False)
class Room:
    """A vertex. `home` is where it lay when last written, which tells it from a copy made since."""

    position: tuple[float, float, float]
    number: int = 0
    name: str = ""
    role: str = ""
    templates: frozenset[int] | None = None
    tags: tuple[str, ...] = ()
    pin: Placement | None = None
    selected: bool = False
    home: tuple[float, ...] = ()

    @property
    def is_home(self) -> bool:
        return self.home == self.position


@dataclass(eq=False)
class Link:
    """An edge. `doors` holds the pinned door of each locked end, by room number."""

    a: Room
    b: Room
    corridors: frozenset[int] | None = None
    pin: Placement | None = None
    doors: dict[int, Segment] = field(default_factory=dict)
    selected: bool = False

    @property
    def numbers(self) -> tuple[int, ...]:
        return tuple(sorted((self.a.number, self.b.number)))


@dataclass
class Graph:
    """In the order of the mesh's vertices and edges. `is_stored` unless settling had to change something."""

    rooms: list[Room]
    links: list[Link]
    is_stored: bool = True

    def in_order(self) -> list[Room]:
        """Oldest first. Unlike the order of vertices, this does not change as the mesh is edited."""
        return sorted(self.rooms, key=lambda room: room.number)

    @cached_property
    def main_path(self) -> list[Link]:
        """The shortest way from the start to the goal, if there is one."""
        import networkx as nx

        ends = [
            next((it for it in self.in_order() if it.role.casefold() == role), None) for role in UNIQUE_ROLES
        ]
        network: nx.Graph[Room] = nx.Graph()
        network.add_edges_from((link.a, link.b, {"link": link}) for link in self.links)
        start, goal = ends
        if start and goal and start in network and goal in network and nx.has_path(network, start, goal):
            return [network[a][b]["link"] for a, b in pairwise(nx.shortest_path(network, start, goal))]
        return []

    def settle(self, last_number: int) -> None:
        """Give a number and a name of its own to each room that Blender's mesh tools made by copying."""
        twins: defaultdict[int, list[Room]] = defaultdict(list)
        # Blender moves and selects what it makes.
        for room in sorted(self.rooms, key=lambda room: (not room.is_home, room.selected)):
            twins[room.number].append(room)
        originals = {rooms[0] for number, rooms in twins.items() if number}
        # A room that is extruded or subdivided into being is joined to its model; a duplicate is not.
        grown = {end for it in self.links if it.a.number == it.b.number for end in (it.a, it.b)}
        last_number = max((last_number, *twins))
        fresh = [room for room in self.rooms if room not in originals]
        for number, room in enumerate(fresh, last_number + 1):
            if room in grown or room.role.casefold() in UNIQUE_ROLES:
                room.name, room.role, room.templates, room.tags = "", "", None, ()
            room.number, room.pin = number, None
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
        """A door stays pinned only while its room is, and a corridor while both of its rooms are."""
        for link in self.links:
            link.doors = {
                it.number: door for it in (link.a, link.b) if it.pin and (door := link.doors.get(it.number))
            }
            link.pin = link.pin if link.a.pin and link.b.pin else None
