"""Grows a graph of rooms from a recipe. It grows on a lattice, so no two connections ever cross.

Locks cut the main path into zones. Loops stay within a zone, each key lies before its lock, and shortcuts
lead only back, so the level can always be finished.
"""

from dataclasses import replace
from itertools import pairwise

from ..common.diagnostics import GenerationError, refusal
from ..common.palette import KEY_COLORS
from ..common.plane import NORMALS
from ..common.seeds import Stream
from .spec import Connection, Recipe, Room, Spec

Spot = tuple[int, int, int]

# A small recipe may be tight, and is cheap to try again.
_ROOMS_TRIED = 800
_MOST_DOORS = 4
_LONGEST_DETOUR = 7


class _NoSpace(Exception):
    """The graph has no space for one more of something. The message is that key of the recipe."""


def with_graph(spec: Spec, seed: int) -> Spec:
    """The spec with the rooms that its recipe gives for this seed. Raises `GenerationError`."""
    if not (recipe := spec.recipe):
        return spec
    if spec.rooms or spec.connections:
        raise _refusal(spec, (), "The spec has both a recipe and rooms.", "Remove one or the other.")
    if (needed := max(recipe.locks + 1, 2 * recipe.floors)) > recipe.main_path:
        message = f"These locks and floors need a main path of {needed} rooms."
        raise _refusal(spec, ("main_path",), message, "Lengthen it, or ask for fewer.")
    stream, crowded = Stream(seed, "recipe"), ""
    for _ in range(max(_ROOMS_TRIED // (recipe.main_path + recipe.branches + recipe.loops), 10)):
        try:
            growth = _Growth(recipe, stream)
        except _NoSpace as error:
            crowded = str(error)
            continue
        tags = {tag for template in spec.templates.values() for tag in template.tags}
        return replace(spec, recipe=None, rooms=growth.rooms(tags), connections=growth.connections())
    message = f"A main path of {recipe.main_path} rooms, with its locks and floors, "
    message += f"has no space for so many {crowded}."
    raise _refusal(spec, (crowded,), message, f"Lengthen it, or ask for fewer {crowded}, locks or floors.")


def _refusal(spec: Spec, keys: tuple[str, ...], message: str, fix: str) -> GenerationError:
    return refusal(message, fix, "bad-recipe", ("recipe", *keys), spec.file)


def _key_name(zone: int) -> str:
    return KEY_COLORS[zone] if zone < len(KEY_COLORS) else str(zone + 1)


class _Growth:
    """One attempt to grow a graph from a recipe. Raises `_NoSpace`."""

    def __init__(self, recipe: Recipe, stream: Stream) -> None:
        self._stream = stream
        self._names: dict[Spot, str] = {}
        self._zones: dict[Spot, int] = {}
        self._doors: dict[Spot, int] = {}
        self._roles: dict[Spot, str] = {}
        self._keys: dict[Spot, tuple[str, ...]] = {}
        self._connections: list[Connection] = []
        self._path = self._main_path(recipe)
        for number in range(1, recipe.shortcuts + 1):
            self._add_shortcut(f"shortcut {number}")
        for number in range(1, recipe.loops + 1):
            self._add_loop(f"loop {number}")
        for number in range(recipe.branches):
            zone = number if number < recipe.locks else None
            self._add_branch(f"branch {number + 1}", 1 + stream.below(recipe.branch_length), zone)
        for zone in range(recipe.locks):
            self._hide_key(zone)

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

    def connections(self) -> tuple[Connection, ...]:
        """The connections, in the order in which they grew."""
        return tuple(self._connections)

    def _main_path(self, recipe: Recipe) -> list[Spot]:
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
        return path

    def _add(self, spot: Spot, name: str, zone: int) -> None:
        self._names[spot], self._zones[spot], self._doors[spot] = name, zone, 0

    def _join(self, a: Spot, b: Spot, lock: str = "", one_way: bool = False) -> None:
        self._doors[a] += 1
        self._doors[b] += 1
        self._connections.append(
            Connection(between=(self._names[a], self._names[b]), lock=lock, one_way=one_way)
        )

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
        for a, b in pairwise(way):
            self._join(a, b, one_way=one_way and a == way[0])

    def _add_shortcut(self, name: str) -> None:
        for start in self._stream.shuffled(self._hosts(self._path[2:])):
            earlier = self._path[: self._path.index(start) - 1]
            ends = {it for it in earlier if self._doors[it] < _MOST_DOORS}
            if way := self._detour(start, ends, 1):
                self._lay(way, name, self._zones[way[-1]], one_way=True)
                return
        raise _NoSpace("shortcuts")

    def _add_loop(self, name: str) -> None:
        """Add a loop that is longer than the way that it leaves, so that the main path stays the shortest."""
        hosts = [it for it in self._names if self._doors[it] < _MOST_DOORS and it != self._path[-1]]
        joined = {it.between for it in self._connections if not it.one_way}
        is_host = set(hosts)
        for start in self._stream.shuffled(hosts):
            ends = {
                it
                for it in self._around(start)
                if it in is_host and self._zones[it] == self._zones[start]
                if not joined.isdisjoint(
                    {(self._names[start], self._names[it]), (self._names[it], self._names[start])}
                )
            }
            if way := self._detour(start, ends, 2):
                self._lay(way, name, self._zones[start])
                return
        raise _NoSpace("loops")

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
        raise _NoSpace("branches")

    def _hide_key(self, zone: int) -> None:
        """Put a zone's key at the end of a branch, or else off the main path, if the zone has such a room."""
        spots = self._stream.shuffled([it for it, own in self._zones.items() if own == zone])
        spot = min(spots, key=lambda it: (self._roles.get(it) != "treasure", it in self._path))
        self._keys[spot] = (_key_name(zone),)
