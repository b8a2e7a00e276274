"""Finds the parts of a graph that hang from one or two rooms, and so can be turned or flipped."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ..chains import core_of
from .graph import Indices

# Hinges are sought among this many rooms around each room in question.
_NEARBY = 7
_MOST_SUBGRAPHS = 10
# What hangs from two rooms is sought within so many, which keeps that quick in a large graph.
_VICINITY = 64
_FAR_HINGES, _LONG_BRANCH = 16, 24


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
        self._walks: dict[tuple[int, int | None], _Walk] = {}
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

    def beyond(self, ends: list[int]) -> Iterator[Subgraph]:
        """The subgraphs of any size that hang from two rooms at or next to these, and hold some of them."""
        if not all(it in self._core for it in ends):
            return
        root, neighbors = int(self._nearest[-1, ends[0]]), self._neighbors
        near = list(
            dict.fromkeys((*ends, *(it for end in ends for it in neighbors[end] if it in self._core)))
        )
        for index, second in enumerate(near[: len(ends)]):
            order, places, hanging = self._walk(root, second)
            for hinge in near[index + 1 :]:
                for start, stop in hanging.get(hinge, ()) if hinge != root else ():
                    if all(
                        any(start <= places[it] < stop for it in own) for own in (neighbors[second], ends)
                    ):
                        yield Subgraph(order[start:stop], hinge, second)

    def on_loop(self, ends: list[int]) -> list[Subgraph]:
        """The stretches of a loop that hold some of these rooms, without their long branches."""
        neighbors = self._without_long_branches
        vicinity = [max(ends, key=lambda it: sum(other in self._core for other in neighbors[it]))]
        for room in vicinity:
            if len(vicinity) <= _VICINITY:
                vicinity += [it for it in neighbors[room] if it not in vicinity]
        hinges = [it for it in vicinity if it in self._core]
        # The farthest room on a loop stands for the rest of the graph.
        found = _between_two(neighbors, [it for it in vicinity if [it] != hinges[-1:]], hinges[:_FAR_HINGES])
        holding = (it for it in found if not set(ends).isdisjoint(it.rooms))
        return sorted(holding, key=lambda it: len(it.rooms))[: 3 * _MOST_SUBGRAPHS]

    def near(self, rooms: list[int]) -> list[int]:
        """These rooms, and the few that are nearest to each."""
        return sorted(set(self._nearest[:_NEARBY, rooms].ravel().tolist()))

    def _walk(self, root: int, without: int | None) -> _Walk:
        if (root, without) not in self._walks:
            self._walks[root, without] = _walk_of(self._neighbors, root, without)
        return self._walks[root, without]

    def _on_one(self, rooms: list[int]) -> list[Subgraph]:
        order, _, hanging = self._walk(root := int(self._nearest[-1, rooms[0]]), None)
        return [
            Subgraph(order[start:stop], hinge, None)
            for hinge in self.near(rooms)
            if hinge != root
            for start, stop in hanging.get(hinge, ())
        ]

    def _on_two(self, rooms: list[int]) -> list[Subgraph]:
        if (key := tuple(rooms)) not in self._on_two_hinges:
            vicinity: list[int] = self._nearest[:-1, rooms[0]][:_VICINITY].tolist()
            hinges = [it for it in self.near(rooms) if it in self._core]
            self._on_two_hinges[key] = _between_two(self._neighbors, vicinity, hinges)
        return self._on_two_hinges[key]

    @cached_property
    def _without_long_branches(self) -> list[list[int]]:
        """Each room's neighbors, but for those that are its only way to many rooms."""
        neighbors = [list(it) for it in self._neighbors]
        order, places, hanging = self._walk(0, None)
        for hinge, slices in hanging.items():
            for start, stop in slices:
                is_bridge = sum(start <= places[it] < stop for it in self._neighbors[hinge]) == 1
                if is_bridge and _LONG_BRANCH < stop - start < len(order) - _LONG_BRANCH:
                    neighbors[hinge].remove(order[start])
                    neighbors[order[start]].remove(hinge)
        return neighbors


def _between_two(
    neighbors: Sequence[Sequence[int]], vicinity: list[int], hinges: list[int]
) -> list[Subgraph]:
    """The parts of a vicinity that hang from two of these hinges."""
    # The vicinity is numbered anew. All other rooms count as one, from which the walks start.
    numbers, rest = {room: number for number, room in enumerate(vicinity)}, len(vicinity)
    own = [[numbers.get(it, rest) for it in neighbors[room]] for room in vicinity]
    own.append([number for number, around in enumerate(own) if rest in around])
    near, found = sorted(numbers[it] for it in hinges if it in numbers), list[Subgraph]()
    for index, second in enumerate(near[:-1]):
        order, places, hanging = _walk_of(own, rest, second)
        found += (
            Subgraph([vicinity[it] for it in order[start:stop]], vicinity[hinge], vicinity[second])
            for hinge in near[index + 1 :]
            for start, stop in hanging.get(hinge, ())
            if any(start <= places[it] < stop for it in own[second])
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
