"""A rough drawing of the graph, at which the direct solver aims each room."""

from collections.abc import Generator, Sequence
from functools import cached_property

import numpy as np

from ....common.seeds import Stream
from ...heights.pitch import run_for
from ..problem import Problem
from .graph import FEW_ROOMS, UNIT, Graph
from .hinges import Hinges
from .planar import spread, uncrossed
from .settle import settle, shrink
from .start import from_sketch, near_held, shaken
from .stress import Stress, distances_of, projected
from .untangle import relieve, stir, untangle

_FEWEST_ROUNDS, _MOST_ROUNDS, _SETTLING_ROUNDS = 12, 100, 30
_UNTANGLINGS = 10
_MOST_STIRRED = 40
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
        problem, graph, stream, attempt = self._problem, self._graph, self._stream, self._attempt
        if graph.count == 1:
            return
        # Later attempts give up some compactness, since a level matters more.
        gravity = problem.spec.layout.compactness * 8 / (8 + attempt)
        is_confined, is_large, points = bool(gravity or problem.box), graph.count > FEW_ROOMS, self._points
        if follow_sketch:
            points[:] = from_sketch(graph)
        else:
            distances = yield from distances_of(graph)
            self._stress, points[:] = (
                Stress(graph, distances, loops),
                shaken(graph, projected(distances, stream), stream),
            )
            rounds = min(20 + graph.count // 4, _MOST_ROUNDS) if is_large else _FEWEST_ROUNDS
            yield from self._stress.relax(points, self._stress.radii(rounds), stream)
            if is_large or problem.routed:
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
        for _ in range(2 if is_large and not problem.routed else 0):
            if self._stress and (yield from untangle(graph, points, graph.crossings(points), self._hinges)):
                yield from settle(graph, points, _SETTLING_ROUNDS, 0)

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
                stir(
                    graph,
                    points,
                    stress.nearest[: 4 + stream.below(_MOST_STIRRED), graph.ends[knot, 0]],
                    stream,
                )
            yield from stress.relax(points, [graph.typical] * _FEWEST_ROUNDS, stream)
        points[:] = best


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
