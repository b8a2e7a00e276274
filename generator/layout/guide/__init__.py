"""A rough drawing of the graph, at which the direct solver aims each room."""

import math
from collections import deque
from collections.abc import Generator, Sequence

import numpy as np

from ...seeds import Stream
from ..problem import Problem
from .graph import SLACK, UNIT, Graph, Points
from .planar import spread, uncrossed
from .settle import settle, shrink
from .stress import Stress, distances_of, projected
from .untangle import stir, untangle

# Up to this many rooms, the solver mends a poor drawing sooner than a better one could be made.
_FEW_ROOMS = 48
_FEWEST_ROUNDS, _MOST_ROUNDS = 12, 100
_UNTANGLINGS = 10
_MOST_STIRRED = 40


def draw(
    problem: Problem,
    loops: Sequence[tuple[int, ...]],
    spans: Sequence[float],
    stream: Stream,
    follow_sketch: bool,
    attempt: int,
) -> Generator[None, None, list[list[float]]]:
    """The center of each room in cells, given each room's likely extent. Yields between slices of work."""
    graph = Graph(problem, spans, _route_length(problem, attempt))
    if graph.count == 1:
        return [[0, 0]]
    # Later attempts give up some compactness, since a level matters more.
    gravity, stress = problem.spec.layout.compactness * 8 / (8 + attempt), None
    is_confined, is_large = bool(gravity or problem.box), graph.count > _FEW_ROOMS
    if follow_sketch:
        points = _from_sketch(graph)
    else:
        distances = yield from distances_of(graph)
        stress, points = Stress(graph, distances, loops), _shaken(graph, projected(distances, stream), stream)
        yield from stress.relax(
            points,
            stress.radii(min(20 + graph.count // 4, _MOST_ROUNDS) if is_large else _FEWEST_ROUNDS),
            stream,
        )
        if is_large or problem.routed:
            yield from _untangle(graph, points, stress, stream)
    if problem.routed:
        is_redrawn = bool(stress and attempt % 4 < 3 and not problem.pins and graph.crossings(points))
        points = uncrossed(graph, stream) if is_redrawn else points
        rounds = (150 + 2 * min(graph.count, 200)) if is_redrawn or is_confined else 40
        yield from spread(graph, points, stress, rounds, gravity, stream)
    if is_confined and not problem.routed:
        yield from settle(graph, points, 100 + 2 * min(graph.count, 300), gravity)
    elif stress and not graph.is_routed.all() and (is_large or attempt % 2):
        if not problem.pins:
            shrink(graph, points)
        yield from settle(graph, points, min(15 + graph.count // 4, _MOST_ROUNDS), 0)
        for _ in range(2 if is_large else 0):
            if (yield from untangle(graph, points, graph.crossings(points), stress.nearest)):
                yield from settle(graph, points, 30, 0)
    centers: list[list[float]] = (points.T / UNIT).tolist()
    return centers


def _route_length(problem: Problem, attempt: int) -> float:
    """How long to draw a routed corridor: longer in each attempt, within what the limits allow."""
    if not problem.routed:
        return 0
    layout = problem.spec.layout
    width = max(min(it.width for it in molds[0].stretches) for molds in problem.choices)
    lane = max(problem.clearance + 1, (4 - 2 * layout.compactness) * width)
    # A corridor comes out longer than it is drawn, so a tight limit calls for ever shorter ones.
    most = problem.clearance + (layout.route_length[1] - problem.clearance) / (3 + 2 * (attempt % 4))
    return min(lane * (1 + attempt % 12 / 3), max(most, problem.clearance))


def _untangle(graph: Graph, points: Points, stress: Stress, stream: Stream) -> Generator[None]:
    """Ends with the drawing that had the fewest crossings."""
    best, fewest, tried = points.copy(), len(graph.ends) ** 2, set[tuple[int, int]]()
    for left in reversed(range(_UNTANGLINGS)):
        crossings = graph.crossings(points)
        if len(crossings) < fewest:
            best, fewest = points.copy(), len(crossings)
        # Very many are no slips, and would take long to try.
        if not (left and 0 < len(crossings) <= 8 + graph.count // 25):
            break
        yield from untangle(graph, points, [it for it in crossings if it not in tried], stress.nearest)
        tried.update(crossings)
        for knot in sorted(tried.intersection(graph.crossings(points))):
            stir(
                graph,
                points,
                stress.nearest[: 4 + stream.below(_MOST_STIRRED), graph.ends[knot[0], 0]],
                stream,
            )
        yield from stress.relax(points, [graph.typical] * _FEWEST_ROUNDS, stream)
    points[:] = best


def _shaken(graph: Graph, points: Points, stream: Stream) -> Points:
    """With noise, flipped at random, and turned at random or along the bounds."""
    noise = int(graph.typical)
    points += [[stream.around_zero(noise) for _ in range(graph.count)] for _ in "xy"]
    points[0] *= stream.pick((1, -1))
    width, depth = graph.problem.spec.layout.bounds or (1, 1)
    turn = stream.around_zero(1000), stream.around_zero(1000)
    if max(width, depth) > 1.3 * min(width, depth):
        along = stream.pick((5000, -5000))
        turn = (along, turn[1]) if width > depth else (turn[0], along)
    return _aligned(graph, _turned(points, *turn))


def _turned(points: Points, cosine: float, sine: float) -> Points:
    norm, (x, y) = math.sqrt(cosine * cosine + sine * sine), points
    return np.rint(np.array((x * cosine - y * sine, x * sine + y * cosine)) / norm) if norm else points


def _aligned(graph: Graph, points: Points, may_turn: bool = True) -> Points:
    """The drawing moved, and turned or flipped, to lie as close to the held rooms' places as it can."""
    rooms, goals = graph.held, graph.places
    if not len(rooms):
        return np.asarray(
            points - (points.min(axis=1, keepdims=True) + points.max(axis=1, keepdims=True)) // 2
        )
    middle = np.rint(goals.mean(axis=1, keepdims=True))
    points = points - np.rint(points[:, rooms].mean(axis=1, keepdims=True))
    if may_turn and len(rooms) > 1:
        (xx, xy), (yx, yy) = (points[:, rooms] @ (goals - middle).T).tolist()
        if xx * yy < xy * yx:
            points, xx, xy = points * [[-1], [1]], -xx, -xy
        points = _turned(points, xx + yy, xy - yx)
    moved: Points = points + middle
    moved[:, rooms] = goals
    return moved


def _from_sketch(graph: Graph) -> Points:
    """The sketch at the rooms' scale, with each connection keeping its direction and getting its length.

    Stairs keep no direction, so floors may be sketched side by side.
    """
    # Single precision, as in a Blender mesh, so that both give one level.
    sketch = np.array([room.sketch or (0, 0) for room in graph.problem.rooms], np.float32).astype(float).T
    starts, ends = graph.ends.T
    steps, wanted = (
        (sketch[:, ends] - sketch[:, starts]) * graph.is_flat,
        graph.lengths * SLACK * graph.is_flat,
    )
    sizes = np.sqrt(steps[0] * steps[0] + steps[1] * steps[1])
    scale = math.fsum(wanted) / (math.fsum(sizes) or 1)
    # A routed corridor can be as long as it is drawn.
    wanted = np.where(graph.is_routed, np.maximum(wanted, sizes * scale), wanted)
    steps = np.rint(steps / np.where(sizes > 0, sizes, 1) * wanted)
    points = np.rint((sketch - sketch[:, :1]) * scale)
    if graph.has_floors:
        _stack(graph, points)
    points = _aligned(graph, points, may_turn=False)
    shares = 1.5 * np.bincount(graph.ends.ravel())
    shares[graph.held] = np.inf
    for _ in range(32):
        misfit = points[:, ends] - points[:, starts] - steps
        points += np.rint((graph.summed(starts, misfit) - graph.summed(ends, misfit)) / shares)
    return points


def _stack(graph: Graph, points: Points) -> None:
    """Moves what lies beyond each flight of stairs so that its two rooms are over one another."""
    shifts: dict[int, Points] = {}
    queue = deque([(0, np.zeros(2))])
    while queue:
        room, shift = queue.popleft()
        if shifts.setdefault(room, shift) is not shift:
            continue
        for other, edge in (it for it in graph.problem.all_links[room] if it[0] not in shifts):
            if edge.passage.stacked:
                queue.append((other, shift + points[:, room] - points[:, other]))
            else:
                queue.appendleft((other, shift.copy()))
    points += np.array([shifts[room] for room in range(graph.count)]).T
