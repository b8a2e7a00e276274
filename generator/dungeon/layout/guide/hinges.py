"""Finds the parts of a graph that hang from one or two rooms, and so can be turned or flipped."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..chains import core_of
from .graph import Indices

# Hinges are sought among this many rooms around each room in question.
_NEARBY = 7
_MOST_SUBGRAPHS = 10
# What hangs from two rooms is sought within so many, which keeps that quick in a large graph.
_VICINITY = 64


class Subgraph(NamedTuple):
    """Rooms that hang from the rest of the graph by one or two rooms, which are their hinges."""

    rooms: list[int]
    hinge: int
    second_hinge: int | None


class _Walk(NamedTuple):
    """A depth-first order, each room's place in it, and each cut room with the slices that hang from it."""

    order: list[int]
    places: list[int]
    hanging: dict[int, list[tuple[int, int]]]


class Hinges:
    """Finds the subgraphs that can be moved. `nearest` has a column for each room: all rooms, by distance."""

    def __init__(self, neighbors: Sequence[Sequence[int]], nearest: Indices) -> None:
        self._neighbors, self._nearest, self._core = neighbors, nearest, core_of(neighbors)
        self._walks: dict[int, _Walk] = {}
        self._on_two_hinges: dict[tuple[int, ...], list[Subgraph]] = {}

    def parting(self, ends: list[int]) -> Iterator[Subgraph]:
        """The subgraphs that hold some of these rooms but not all, the smallest first.

        Those on one hinge come before those on two, which take longer to find.
        """
        for find in (self._on_one, self._on_two):
            found = (it for it in find(ends) if 0 < sum(map(it.rooms.__contains__, ends)) < len(ends))
            yield from sorted(found, key=lambda it: len(it.rooms))[:_MOST_SUBGRAPHS]

    def around(self, room: int) -> Iterator[Subgraph]:
        """The smallest subgraphs that hang from rooms near one."""
        for find in (self._on_two, self._on_one):
            yield from sorted(find([room]), key=lambda it: len(it.rooms))[:_MOST_SUBGRAPHS]

    def _near(self, rooms: list[int]) -> list[int]:
        return sorted(set(self._nearest[:_NEARBY, rooms].ravel().tolist()))

    def _on_one(self, rooms: list[int]) -> list[Subgraph]:
        if (root := int(self._nearest[-1, rooms[0]])) not in self._walks:
            self._walks[root] = _walk_of(self._neighbors, root, None)
        order, _, hanging = self._walks[root]
        return [
            Subgraph(order[start:stop], hinge, None)
            for hinge in self._near(rooms)
            if hinge != root
            for start, stop in hanging.get(hinge, ())
        ]

    def _on_two(self, rooms: list[int]) -> list[Subgraph]:
        if (key := tuple(rooms)) in self._on_two_hinges:
            return self._on_two_hinges[key]
        # The vicinity is numbered anew. All other rooms count as one, from which the walks start.
        vicinity: list[int] = self._nearest[:-1, rooms[0]][:_VICINITY].tolist()
        numbers, rest = {room: number for number, room in enumerate(vicinity)}, len(vicinity)
        neighbors = [[numbers.get(it, rest) for it in self._neighbors[room]] for room in vicinity]
        neighbors.append([number for number, own in enumerate(neighbors) if rest in own])
        hinges = sorted(numbers[it] for it in self._near(rooms) if it in numbers and it in self._core)
        found = self._on_two_hinges[key] = []
        for index, second in enumerate(hinges[:-1]):
            order, places, hanging = _walk_of(neighbors, rest, second)
            found += (
                Subgraph([vicinity[it] for it in order[start:stop]], vicinity[hinge], vicinity[second])
                for hinge in hinges[index + 1 :]
                for start, stop in hanging.get(hinge, ())
                if any(start <= places[it] < stop for it in neighbors[second])
            )
        return found


def _walk_of(neighbors: Sequence[Sequence[int]], root: int, without: int | None) -> _Walk:
    places, lows = [-1] * len(neighbors), [0] * len(neighbors)
    places[root], order, stack = 0, [root], [(root, iter(neighbors[root]))]
    hanging: dict[int, list[tuple[int, int]]] = {}
    while stack:
        room, ahead = stack[-1]
        for other in ahead:
            if other == without:
                continue
            if places[other] < 0:
                places[other] = lows[other] = len(order)
                order.append(other)
                stack.append((other, iter(neighbors[other])))
                break
            if places[other] < lows[room]:
                lows[room] = places[other]
        else:
            stack.pop()
            parent = stack[-1][0] if stack else root
            if lows[room] >= places[parent]:
                hanging.setdefault(parent, []).append((places[room], len(order)))
            elif lows[room] < lows[parent]:
                lows[parent] = lows[room]
    return _Walk(order, places, hanging)
