"""A rough drawing of the graph, at which the direct solver aims each room."""

from collections.abc import Generator, Sequence
from functools import cached_property

import numpy as np

from ....common.seeds import Stream
from ...heights.pitch import run_for
from ..problem import Problem
from .graph import FEW_ROOMS, UNIT, Graph, Indices
from .hinges import Hinges
from .planar import spread, uncrossed
from .settle import settle, shrink
from .start import from_sketch, near_held, shaken
from .stress import Stress, distances_of, projected
from .untangle import relieve, stir, untangle, untwist

_FEWEST_ROUNDS, _MOST_ROUNDS, _SETTLING_ROUNDS = 12, 100, 30
_UNTANGLINGS = 10
_MOST_STIRRED, _KNOTS_AT_ONCE = 30, 3
_DRAWINGS = 3
# Around each room that is moved for space.
_SETTLED_ANEW = 16
# Around each end of two connections that cross.
_TANGLED = 48


class Guide:
    """A position for each room that roughly suits the graph.

    `spans` are the rooms' likely extents. Its methods yield between slices of work.
    """

    def __init__(self, problem: Problem, spans: Sequence[float], stream: Stream, attempt: int) -> None:
        self._problem, self._stream, self._attempt = problem, stream, attempt
        self._graph = Graph(problem, spans, _route_length(problem, attempt))
        self._points = np.zeros((2, len(spans)))
        self._stress: Stress | None = None

    def centers(self) -> list[list[float]]:
        """The center of each room, in cells."""
        centers: list[list[float]] = (self._points.T / UNIT).tolist()
        return centers

    def draw(self, loops: Sequence[tuple[int, ...]], follow_sketch: bool) -> Generator[None]:
        """Work out the positions, from the sketch or from the graph alone."""
        problem, graph = self._problem, self._graph
        if graph.count == 1:
            return
        if not follow_sketch:
            distances = yield from distances_of(graph)
            self._stress = Stress(graph, distances, loops)
        yield from self._draw_once()
        # Another drawing costs less than rooms that get stuck at a crossing. Pins and bounds may force one.
        is_free = self._stress and not (problem.routed or problem.pins or problem.box or self._attempt)
        for _ in range(_DRAWINGS - 1 if is_free and graph.count > FEW_ROOMS else 0):
            if graph.crossings(self._points):
                yield from self._draw_once()

    def _draw_once(self) -> Generator[None]:
        problem, graph, stream, attempt = self._problem, self._graph, self._stream, self._attempt
        # Later attempts give up some compactness, since a level matters more.
        gravity = problem.spec.layout.compactness * 8 / (8 + attempt)
        is_confined, is_large, points = bool(gravity or problem.box), graph.count > FEW_ROOMS, self._points
        if not self._stress:
            points[:] = from_sketch(graph)
        else:
            points[:] = shaken(graph, projected(self._stress.distances, stream), stream)
            rounds = min(20 + graph.count // 4, _MOST_ROUNDS) if is_large else _FEWEST_ROUNDS
            yield from self._stress.relax(points, self._stress.radii(rounds), stream)
            if problem.routed or (is_large and is_confined):
                yield from self._untangle(self._stress)
        if problem.routed:
            is_free = 2 * len(problem.pins) <= graph.count and (not problem.pins or attempt % 2 == 0)
            is_redrawn = bool(self._stress and attempt % 4 < 3 and is_free and graph.crossings(points))
            is_redrawn = is_redrawn and not problem.must_cross
            points[:] = uncrossed(graph, stream) if is_redrawn else points
            rounds = (150 + 2 * min(graph.count, 200)) if is_redrawn or is_confined else 40
            if is_redrawn and problem.pins:
                yield from spread(graph, points, self._stress, rounds // 2, 0, stream, tows=False)
                points[:] = near_held(graph, points)
            yield from spread(graph, points, self._stress, rounds, gravity, stream)
        if is_confined and not problem.routed:
            yield from settle(graph, points, 100 + 2 * min(graph.count, 300), gravity)
        elif self._stress and not graph.is_routed.all() and (is_large or attempt % 2):
            if not problem.pins:
                shrink(graph, points)
            yield from settle(graph, points, min(15 + graph.count // 4, _MOST_ROUNDS), 0)
        if is_large and self._stress and not problem.routed:
            yield from self._unknot(self._stress)

    def tangled_rooms(self) -> set[int]:
        """The rooms that are near a crossing which a new drawing might not have."""
        if not self._stress or self._problem.routed:
            return set()
        ends = self._graph.ends[np.array(self._graph.crossings(self._points), np.intp)].ravel()
        return set(self._stress.nearest[:_TANGLED, ends].ravel().tolist())

    def relieve(self, crowded: Sequence[int]) -> Generator[None, None, list[int]]:
        """Makes space around rooms that do not fit, unless a sketch is followed. Returns the rooms moved."""
        if not self._stress or not (
            moved := (yield from relieve(self._graph, self._points, crowded, self._hinges))
        ):
            return []
        yield from settle(
            self._graph, self._points, _SETTLING_ROUNDS, 0, loose=self._stress.nearest[:_SETTLED_ANEW, moved]
        )
        return moved

    @cached_property
    def _hinges(self) -> Hinges:
        assert self._stress
        return Hinges(self._problem.neighbors, self._stress.nearest)

    def _untangle(self, stress: Stress) -> Generator[None]:
        """Take out crossings, and end with the drawing that had the fewest."""
        graph, points, stream = self._graph, self._points, self._stream
        best, fewest, tried = points.copy(), len(graph.ends) ** 2, set[tuple[int, int]]()
        for left in reversed(range(_UNTANGLINGS)):
            crossings = graph.crossings(points)
            if len(crossings) < fewest:
                best, fewest = points.copy(), len(crossings)
            # Very many are no slips, and would take long to try.
            if not (left and 0 < len(crossings) <= 8 + graph.count // 25):
                break
            yield from untangle(graph, points, [it for it in crossings if it not in tried], self._hinges)
            tried.update(crossings)
            for knot, _ in sorted(tried.intersection(graph.crossings(points))):
                stir(graph, points, self._around(knot, stress), stream)
            yield from stress.relax(points, [graph.typical] * _FEWEST_ROUNDS, stream)
        points[:] = best

    def _unknot(self, stress: Stress) -> Generator[None]:
        """The same for a drawing that has settled. A round that makes it worse gets one more to recover."""
        graph, points = self._graph, self._points
        best, crossings = points.copy(), graph.crossings(points)
        fewest, tried, was_worse = crossings, set[tuple[int, int]](), False
        for _ in range(_UNTANGLINGS):
            if not 0 < len(crossings) <= 8 + graph.count // 10:
                break
            yield from untangle(graph, points, crossings, self._hinges)
            if graph.crossings(points):
                yield from untwist(graph, points, self._hinges)
            for knot, _ in sorted(tried.intersection(graph.crossings(points)))[:_KNOTS_AT_ONCE]:
                yield from self._loosen(knot, stress)
            tried.update(crossings)
            yield from settle(graph, points, _SETTLING_ROUNDS, 0)
            if len(crossings := graph.crossings(points)) <= len(fewest):
                best, fewest, was_worse = points.copy(), crossings, False
            elif not (was_worse := not was_worse):
                points[:], crossings, tried = best, fewest, set(fewest)
        points[:] = best

    def _loosen(self, knot: int, stress: Stress) -> Generator[None]:
        """Stirs the rooms at a connection, and relaxes only what lies around them."""
        graph, points, rooms = self._graph, self._points, self._around(knot, stress)
        stir(graph, points, rooms, self._stream)
        far = stress.nearest[2 * len(rooms) + 10 :, rooms[0]]
        places = points[:, far]
        for _ in range(2):
            yield from stress.relax(points, [graph.typical] * (_FEWEST_ROUNDS // 2), self._stream)
            points[:, far] = places

    def _around(self, knot: int, stress: Stress) -> Indices:
        return np.asarray(stress.nearest[: 4 + self._stream.below(_MOST_STIRRED), self._graph.ends[knot, 0]])


def _route_length(problem: Problem, attempt: int) -> float:
    """How long to draw a routed corridor: longer in each attempt, within what the limits allow."""
    if not problem.routed:
        return 0
    layout = problem.spec.layout
    width = max(min(stretch.width for stretch in templates[0].stretches) for templates in problem.choices)
    # A corridor comes out longer than it is drawn, so a tight limit calls for ever shorter ones.
    least = max(problem.clearance, 0.7 * layout.route_length[0])
    most = least + max(layout.route_length[1] - least, 0) / (3 + 2 * (attempt % 4))
    lane = max(least + 1, (4 - 2 * layout.compactness) * width)
    if problem.must_cross:
        # Space for a flight on each side of a crossing.
        lane += run_for(problem.spec, problem.spec.build.floor_height) + width
    return min(lane * (1 + attempt % 12 / 3), most)
