"""Grows a graph of rooms from a recipe. It grows on a lattice, so no two connections ever cross.

Locks cut the main path into zones. Loops stay within a zone, each key lies before its lock, and shortcuts
lead only back, so the level can always be finished. Each small key lies behind no other small locks than its
own lock does, so whatever a player has opened, a key is left for the next.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import networkx as nx

from ...common.palette import KEY_COLORS
from ...common.plane import NORMALS
from ...common.seeds import Stream
from ..spec import Connection, Room
from .spec import SMALL_KEY

Spot = tuple[int, int, int]

_MOST_DOORS = 4
_LONGEST_DETOUR = 7


class NoSpace(Exception):
    """The graph has no space for one more of something. The message is that key of the recipe."""


class Numbers(NamedTuple):
    """What one seed has drawn from a recipe. Each `special` room has its role and its place."""

    main_path: int
    branches: int
    branch_length: int
    loops: int
    shortcuts: int
    locks: int
    small_keys: int
    floors: int
    special: Sequence[tuple[str, str]]

    def roles_at(self, place: str) -> list[str]:
        """The role of each special room that has this place."""
        return [role for role, own in self.special if own == place]

    @property
    def least_path(self) -> int:
        """The fewest rooms that the main path can do with."""
        return max(
            self.locks + 1, 2 * self.floors, 2 + len(self.roles_at("main") + self.roles_at("before_goal"))
        )


def _key_name(zone: int) -> str:
    return KEY_COLORS[zone] if zone < len(KEY_COLORS) else str(zone + 1)


class Growth:
    """One attempt to grow a graph from a recipe. Raises `NoSpace`."""

    def __init__(self, recipe: Numbers, stream: Stream) -> None:
        self._stream = stream
        self._names: dict[Spot, str] = {}
        self._zones: dict[Spot, int] = {}
        self._doors: dict[Spot, int] = {}
        self._roles: dict[Spot, str] = {}
        self._keys: dict[Spot, tuple[str, ...]] = {}
        self._connections: dict[tuple[Spot, Spot], Connection] = {}
        # The number on the main path of the room that each room hangs from.
        self._stops: dict[Spot, int] = {}
        self._secrets: set[Spot] = set()
        self._special: set[Spot] = set()
        self._path = self._main_path(recipe)
        self._cast_main_path(recipe)
        for number in range(1, recipe.shortcuts + 1):
            self._add_shortcut(f"shortcut {number}")
        for number in range(1, recipe.loops + 1):
            self._add_loop(f"loop {number}")
        for number in range(recipe.branches):
            zone = number if number < recipe.locks else None
            self._add_branch(f"branch {number + 1}", 1 + stream.below(recipe.branch_length), zone)
        for role, place in (it for it in recipe.special if it[1] in ("branch", "secret")):
            self._add_side_room(role, place == "secret")
        for zone in range(recipe.locks):
            self._hide_key(zone)
        if recipe.small_keys:
            self._add_small_locks(recipe.small_keys)

    def rooms(self, tags: set[str]) -> dict[str, Room]:
        """The rooms, with the floors sketched side by side. Each takes the templates tagged with its role."""
        ys = [y for _, y, _ in self._names]
        pitch = max(ys) - min(ys) + 2
        return {
            name: Room(
                role=(role := self._roles.get(spot, "")),
                tags=(role,) if role in tags else (),
                sketch=(float(spot[0]), float(spot[1] + spot[2] * pitch)),
                floor=spot[2],
                keys=self._keys.get(spot, ()),
            )
            for spot, name in self._names.items()
        }

    def connections(self) -> list[Connection]:
        """The connections, in the order in which they grew."""
        return [
            replace(it, between=(self._names[a], self._names[b])) for (a, b), it in self._connections.items()
        ]

    def stages(self, number: int) -> dict[str, int]:
        """For each room, the one of so many equal parts of the main path that it hangs from."""
        return {self._names[spot]: it * number // len(self._path) for spot, it in self._stops.items()}

    def _main_path(self, recipe: Numbers) -> list[Spot]:
        """Grow the main path with its locks.

        It never turns back on one floor, so it cannot trap itself, and it turns around on the next.
        """
        count, stream = recipe.main_path, self._stream
        # A lock in each equal share of the connections.
        shares = [(count - 1) * it // max(recipe.locks, 1) for it in range(recipe.locks + 1)]
        locked = [high - stream.below((high - low + 1) // 2) for low, high in pairwise(shares)]
        path: list[Spot] = [(0, 0, 0)]
        self._add(path[0], "start", 0)
        for index in range(1, count):
            x, y, floor = path[-1]
            ahead = (x + (-1) ** floor, y, floor)
            spots = [
                it for it in (ahead, ahead, (x, y + 1, floor), (x, y - 1, floor)) if it not in self._names
            ]
            path.append((x, y, floor + 1) if index * recipe.floors // count > floor else stream.pick(spots))
            zone = self._zones[path[-2]] + (index in locked)
            self._add(path[-1], "goal" if index == count - 1 else f"room {index}", zone)
            self._join(path[-2], path[-1], lock=_key_name(zone - 1) if index in locked else "")
        self._roles |= {path[0]: "start", path[-1]: "goal"}
        self._stops |= {spot: index for index, spot in enumerate(path)}
        return path

    def _cast_main_path(self, recipe: Numbers) -> None:
        last, others = recipe.roles_at("before_goal"), recipe.roles_at("main")
        end = len(self._path) - 1 - len(last)
        for role, spot in zip(last, self._path[end:], strict=False):
            self._cast(spot, role)
        for role, spot in zip(
            others, self._stream.shuffled(self._path[1:end]) if others else (), strict=False
        ):
            self._cast(spot, role)

    def _cast(self, spot: Spot, role: str) -> None:
        """Makes a room a special one, which is named after its role."""
        taken = set(self._names.values())
        # The other rooms' names begin with these words, also those that are yet to grow.
        stem = f"special {role}" if role.split()[0] in ("room", "loop", "branch", "shortcut") else role
        names = (stem if it == 1 else f"{stem} {it}" for it in range(1, len(taken) + 2))
        self._names[spot], self._roles[spot] = next(it for it in names if it not in taken), role
        self._special.add(spot)

    def _add(self, spot: Spot, name: str, zone: int) -> None:
        self._names[spot], self._zones[spot], self._doors[spot] = name, zone, 0

    def _join(self, a: Spot, b: Spot, lock: str = "", one_way: bool = False) -> None:
        self._doors[a] += 1
        self._doors[b] += 1
        self._connections[a, b] = Connection(between=("", ""), lock=lock, one_way=one_way)

    def _hosts(self, spots: list[Spot]) -> list[Spot]:
        return [it for it in spots if self._doors[it] < _MOST_DOORS and it not in self._roles]

    def _around(self, spot: Spot) -> list[Spot]:
        return list(self._stream.shuffled([(spot[0] + dx, spot[1] + dy, spot[2]) for dx, dy in NORMALS]))

    def _detour(self, start: Spot, ends: set[Spot], least: int) -> list[Spot] | None:
        """A short way through `least` or more free spots to one of the ends. It includes both."""
        seen, ways = {start}, [[start]]
        for way in ways:
            for spot in self._around(way[-1]):
                if spot in ends and len(way) > least:
                    return [*way, spot]
                if spot not in self._names and spot not in seen and len(way) <= _LONGEST_DETOUR:
                    seen.add(spot)
                    ways.append([*way, spot])
        return None

    def _lay(self, way: list[Spot], name: str, zone: int, one_way: bool = False) -> None:
        for letter, spot in zip("abcdefgh", (it for it in way if it not in self._names), strict=False):
            self._add(spot, f"{name}{letter}", zone)
            self._stops[spot] = self._stops[way[-1] if one_way else way[0]]
        for a, b in pairwise(way):
            self._join(a, b, one_way=one_way and a == way[0])

    def _add_shortcut(self, name: str) -> None:
        for start in self._stream.shuffled(self._hosts(self._path[2:])):
            earlier = self._path[: self._path.index(start) - 1]
            ends = {it for it in earlier if self._doors[it] < _MOST_DOORS} - self._special
            if way := self._detour(start, ends, 1):
                self._lay(way, name, self._zones[way[-1]], one_way=True)
                return
        raise NoSpace("shortcuts")

    def _add_loop(self, name: str) -> None:
        """Add a loop that is longer than the way that it leaves, so that the main path stays the shortest."""
        closed = {self._path[-1], *self._special}
        hosts = [it for it in self._names if self._doors[it] < _MOST_DOORS and it not in closed]
        joined = {ends for ends, it in self._connections.items() if not it.one_way}
        is_host = set(hosts)
        for start in self._stream.shuffled(hosts):
            ends = {
                it
                for it in self._around(start)
                if it in is_host and self._zones[it] == self._zones[start]
                if not joined.isdisjoint({(start, it), (it, start)})
            }
            if way := self._detour(start, ends, 2):
                self._lay(way, name, self._zones[start])
                return
        raise NoSpace("loops")

    def _add_branch(self, name: str, length: int, zone: int | None) -> None:
        hosts = list(self._stream.shuffled(self._hosts(list(self._names)) or self._path[:1]))
        for start in sorted(hosts, key=lambda it: zone not in (None, self._zones[it])):
            way = [start]
            while len(way) <= length and (
                free := [it for it in self._around(way[-1]) if it not in self._names and it not in way]
            ):
                way.append(free[0])
            if len(way) > 1:
                self._lay(way, name, self._zones[start])
                self._roles[way[-1]] = "treasure"
                return
        raise NoSpace("branches")

    def _add_side_room(self, role: str, is_secret: bool) -> None:
        for host in self._stream.shuffled(self._hosts(list(self._names)) or self._path[:1]):
            for spot in (it for it in self._around(host) if it not in self._names):
                self._lay([host, spot], "", self._zones[host])
                self._cast(spot, role)
                self._connections[host, spot] = replace(self._connections[host, spot], secret=is_secret)
                self._secrets |= {spot} if is_secret else set()
                return
        raise NoSpace("rooms")

    def _hiding_place(self, spots: list[Spot]) -> Spot:
        """The end of a branch, or else a room off the main path. No key that is needed lies in a secret."""
        return min(
            self._stream.shuffled([it for it in spots if it not in self._secrets]),
            key=lambda it: (
                it in self._keys,
                self._roles.get(it) != "treasure",
                it in self._path or it in self._special,
            ),
        )

    def _hide_key(self, zone: int) -> None:
        self._keys[self._hiding_place([it for it, own in self._zones.items() if own == zone])] = (
            _key_name(zone),
        )

    def _add_small_locks(self, number: int) -> None:
        """Locks connections that no loop leads around, and hides a key for each."""
        graph, start = nx.Graph(list(self._connections)), self._path[0]
        bridges = {frozenset[object](it) for it in nx.bridges(graph)}
        free = [
            ends
            for ends, it in self._connections.items()
            if frozenset(ends) in bridges and not (it.lock or it.secret)
        ]
        locked = list(self._stream.shuffled([it for it in free if it[0] != start]))[:number]
        if len(locked) < number:
            raise NoSpace("small_keys")
        ways = nx.single_source_shortest_path(graph, start)
        behind = {spot: set(pairwise(way)).intersection(locked) for spot, way in ways.items()}
        for near, far in sorted(locked, key=lambda it: len(ways[it[0]])):
            self._connections[near, far] = replace(self._connections[near, far], lock=SMALL_KEY)
            spots = [
                it
                for it, zone in self._zones.items()
                if zone <= self._zones[near] and behind[it] <= behind[near]
                if SMALL_KEY not in self._keys.get(it, ()) and it not in self._secrets
            ]
            if not spots:
                raise NoSpace("small_keys")
            spot = self._hiding_place(spots)
            self._keys[spot] = (*self._keys.get(spot, ()), SMALL_KEY)
