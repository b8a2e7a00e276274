"""Where a drawing starts: from the sketch, or from a first guess that is shaken and turned."""

import math
from collections import deque

import numpy as np

from ....common.seeds import Stream
from .graph import SLACK, Graph, Points


def shaken(graph: Graph, points: Points, stream: Stream) -> Points:
    """The drawing with noise added, flipped at random, and turned at random or along the bounds."""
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
    """The drawing as `near_held` has it, but with the held rooms right on their places."""
    points = near_held(graph, points, may_turn)
    points[:, graph.held] = graph.places
    return points


def near_held(graph: Graph, points: Points, may_turn: bool = True) -> Points:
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
    return np.asarray(points + middle)


def from_sketch(graph: Graph) -> Points:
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
