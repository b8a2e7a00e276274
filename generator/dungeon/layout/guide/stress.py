"""Brings the drawn distances close to those in the graph.

Each room heeds its nearest rooms and a fresh sample of the others, so a round is linear in the rooms. Far
rooms count for less and less, since they would pull branches across one another. Short loops are also
pulled toward regular polygons that all face one way, which undoes twists.
"""

import math
from collections.abc import Generator, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....common.arrays import runs
from ....common.seeds import Stream
from .graph import FEW_ROOMS, SLACK, Graph, Points

_NEAR, _SAMPLES = 16, 20
_MOMENTUM = 0.7
# Loops of up to so many rooms are shaped, with this weight, once only rooms so many doors away count.
_LONGEST_FACE, _FACE_WEIGHT, _FACE_RADIUS = 24, 0.5, 4
_ROOMS_PER_STEP = 256


def distances_of(graph: Graph) -> Generator[None, None, NDArray[np.int32]]:
    """Shortest paths between all rooms: those of a spanning tree, shortened by each other edge in turn."""
    problem = graph.problem
    distances = np.zeros((graph.count, graph.count), np.int32)
    order, reached = [0], {0}
    shortcuts = dict(zip(problem.edges, np.rint(graph.lengths * SLACK).astype(int).tolist(), strict=True))
    for index, room in enumerate(order, 1):
        for other, edge in problem.all_links[room]:
            if other not in reached:
                distances[other] = distances[:, other] = distances[room] + shortcuts.pop(edge)
                distances[other, other] = 0
                reached.add(other)
                order.append(other)
        if index % _ROOMS_PER_STEP == 0:
            yield
    for edge, length in shortcuts.items():
        from_a, from_b = distances[edge.a].copy(), distances[edge.b].copy()
        for near, far in ((from_a, from_b), (from_b, from_a)):
            rows = np.flatnonzero(near + length < far)
            distances[rows] = np.minimum(distances[rows], near[rows, None] + (far + length))
        if graph.count > _ROOMS_PER_STEP:
            yield
    return distances


def projected(distances: NDArray[np.int32], stream: Stream) -> Points:
    """A first drawing, in which each axis runs between two rooms that lie far apart. x is the longer."""
    points = np.zeros((2, len(distances)))
    for axis in (0, 1):

        def unexplained(room: int) -> Points:
            return np.asarray(distances[room].astype(float) ** 2 - (points[0] - points[0, room]) ** 2)

        a = int(unexplained(stream.below(len(distances))).argmax())
        b = int((from_a := unexplained(a)).argmax())
        points[axis] = np.rint((from_a - unexplained(b)) / (2 * math.sqrt(max(from_a[b], 1))))
    return points


class Stress:
    """Pulls each pair of rooms toward its distance in the graph.

    `nearest` has a column for each room: all rooms, by their distance from it.
    """

    def __init__(self, graph: Graph, distances: NDArray[np.int32], loops: Sequence[tuple[int, ...]]) -> None:
        self._graph, self.distances, count = graph, distances, graph.count
        # The room's number in the low bits breaks ties, and saves sorting indices.
        kind: Any = np.int32 if distances.max() < 1 << 19 else np.int64
        keys = np.sort(distances.astype(kind) << 12 | np.arange(count, dtype=kind), axis=1).T.copy()
        self.nearest, self._sorted_distances = (keys & 4095).astype(np.intp), (keys >> 12).astype(np.float32)
        near = count - 1 if count <= FEW_ROOMS else _NEAR
        limits = [near + 1]
        while limits[-1] < count:
            limits.append(min(limits[-1] + max(limits[-1] // 4, 2), count))
        self._firsts = np.array([*range(1, near + 1), *limits[:-1]])
        self._bands = [1] * near + np.diff(limits).tolist()
        self._faces = _Faces(graph, distances, loops) if count > FEW_ROOMS and loops else None

    def radii(self, rounds: int) -> list[float]:
        """For each round, the distance beyond which rooms count for less."""
        least = self._graph.typical
        most = max(float(self._sorted_distances[-1].max()) * 0.3, least)
        return [round(most * (least / most) ** min(it / (0.7 * rounds), 1)) for it in range(rounds)]

    def relax(self, points: Points, radii: Iterable[float], stream: Stream) -> Generator[None]:
        """Move the points for one round with each radius."""
        graph, speed, terms = self._graph, np.zeros_like(points), None
        for radius in radii:
            if not terms or graph.count > FEW_ROOMS:
                terms = self._sample(stream)
            move = self._pull(points, terms, radius)
            if self._faces and radius < _FACE_RADIUS * graph.typical:
                move = self._faces.blended(points, move)
            if graph.has_floors and not len(graph.held):
                move += _stacking(graph, points)
            speed = np.rint(speed * _MOMENTUM + move)
            if len(graph.held):
                speed[:, graph.held] = 0
            points += speed
            if graph.count > FEW_ROOMS:
                yield

    def pull(self, points: Points, radius: float, stream: Stream) -> Points:
        """The move that one round would give each room."""
        return self._pull(points, self._sample(stream), radius)

    def _sample(self, stream: Stream) -> tuple[NDArray[np.int64], NDArray[np.float32], NDArray[np.float32]]:
        ranks = self._firsts + [stream.below(it) if it > 1 else 0 for it in self._bands]
        return self.nearest[ranks], self._sorted_distances[ranks], np.array(self._bands, np.float32)[:, None]

    def _pull(
        self,
        points: Points,
        terms: tuple[NDArray[np.int64], NDArray[np.float32], NDArray[np.float32]],
        radius: float,
    ) -> Points:
        """The move that the sampled terms give each room.

        Single precision is twice as fast, and sums down columns have one order on every machine.
        """
        (others, wanted, stands_for), graph, narrow = terms, self._graph, points.astype(np.float32)
        weights = np.minimum(np.float32(radius) / wanted, 1)
        weights *= weights
        weights *= weights * stands_for if graph.count > FEW_ROOMS else stands_for
        apart = narrow[:, None] - narrow.take(others, axis=1)
        strain = wanted / np.sqrt(apart[0] * apart[0] + apart[1] * apart[1] + 1) - 1
        if graph.has_floors:
            # Rooms on different floors may lie as close as they like.
            strain *= (strain < 0) | graph.share_floor(np.arange(graph.count), others)
        return np.asarray((apart * (weights * strain)).sum(axis=1) / weights.sum(axis=0), np.float64)


def _stacking(graph: Graph, points: Points) -> Points:
    """Draws the floors over one another."""
    floors = graph.lowest - graph.lowest.min()
    centers = np.array([np.bincount(floors, row)[floors] for row in points]) / np.bincount(floors)[floors]
    return np.asarray(0.06 * (points.mean(axis=1, keepdims=True) - centers))


class _Faces:
    """The short loops. Those that share a connection form a cluster, which faces one way as a whole."""

    def __init__(self, graph: Graph, distances: NDArray[np.int32], loops: Sequence[tuple[int, ...]]) -> None:
        from networkx.utils import UnionFind

        def is_round(loop: tuple[int, ...]) -> bool:
            half = len(loop) // 2
            return bool(distances[loop, loop[half:] + loop[:half]].min() >= graph.typical * half / 2)

        faces = [
            it
            for it in loops
            if len(it) <= _LONGEST_FACE and is_round(it) and len(set(graph.lowest[list(it)])) == 1
        ]
        joined: UnionFind[object] = UnionFind()
        numbers: dict[object, int] = {}
        for face in faces:
            joined.union(face, *map(frozenset, zip(face, face[1:] + face[:1], strict=True)))
        self._clusters = np.array([numbers.setdefault(joined[it], len(numbers)) for it in faces], np.intp)
        self._graph, self._rooms = graph, np.array([room for face in faces for room in face], np.intp)
        self._sizes = sizes = np.array(list(map(len, faces)), np.intp)
        (self._owners, steps), self._starts = runs(sizes), sizes.cumsum() - sizes
        turns = steps / sizes[self._owners]
        radii = graph.typical * SLACK / (2 * np.sin(np.pi / sizes))
        self._corners = np.rint(np.exp(2j * np.pi * turns) * radii[self._owners])
        self._weights = 1 + _FACE_WEIGHT * np.bincount(self._rooms, minlength=graph.count)

    def blended(self, points: Points, move: Points) -> Points:
        """Blend a move with the pull of each short loop toward a regular polygon."""
        if not len(self._rooms):
            return move
        owners, starts, corners = self._owners, self._starts, self._corners
        drawn = points[0, self._rooms] + 1j * points[1, self._rooms]
        drawn -= np.rint(np.add.reduceat(drawn, starts) / self._sizes)[owners]
        upright, flipped = (np.add.reduceat(drawn * it, starts) for it in (corners.conj(), corners))
        is_upright = (np.bincount(self._clusters, np.rint(abs(upright) - abs(flipped))) > 0)[self._clusters]
        turn = np.where(is_upright, upright, flipped)
        misfit = (
            np.where(is_upright[owners], corners, corners.conj()) * (turn / (abs(turn) + 1))[owners] - drawn
        )
        pull = self._graph.summed(self._rooms, np.rint([misfit.real, misfit.imag]))
        return np.asarray((move + _FACE_WEIGHT * pull) / self._weights)
