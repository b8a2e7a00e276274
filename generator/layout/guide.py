"""A rough drawing of the graph, at which the direct solver aims each room.

Every sum here is a sum of whole numbers, so the drawing is the same whatever order numpy adds them in.
"""

import math
from collections.abc import Generator, Sequence

import numpy as np
from numpy.typing import NDArray

from ..seeds import Stream
from .problem import Edge, Problem

Points = NDArray[np.float64]

_UNITS_PER_CELL = 16
# Rooms that meet off center lie a little farther apart than their spans.
_SLACK = 1.08
_ROUNDS = 16
_WEIGHT_SCALE = 2**20
# Rooms handled between two steps, times the size of the graph.
_PAIRS_PER_STEP = 200_000


def draw(
    problem: Problem, spans: Sequence[float], stream: Stream, follow_sketch: bool
) -> Generator[None, None, list[list[float]]]:
    """The center of each room in cells, given each room's likely extent. Yields between slices of work."""
    lengths = {edge: _length(edge, spans) for edge in problem.edges}
    held = _held(problem, spans)
    if follow_sketch:
        points = _from_sketch(problem, lengths, held)
    else:
        distances = yield from _distances(problem, lengths)
        points = _aligned(_projected(distances, stream), held)
        yield from _relax(points, distances, held)
    centers: list[list[float]] = (points / _UNITS_PER_CELL).tolist()
    return centers


def _length(edge: Edge, spans: Sequence[float]) -> int:
    corridors = edge.passage.corridors
    corridor = math.fsum(mold.span for mold in corridors) / len(corridors) if corridors else 0
    return round(((spans[edge.a] + spans[edge.b]) / 2 * _SLACK + corridor) * _UNITS_PER_CELL)


def _held(problem: Problem, spans: Sequence[float]) -> dict[int, tuple[int, int]]:
    """Where the pinned rooms are, and the rooms that lie beyond their pinned doors."""
    cells = {}
    for edge in problem.edges:
        for room, shape in edge.pinned_doors.items():
            other, pin = edge.a + edge.b - room, problem.pins[room]
            for (side, _, _), ((x, y, _, _), *_) in shape.doors.items():
                out = (_length(edge, spans) / _UNITS_PER_CELL - spans[room] / 2) * (1 if side < 2 else -1)
                cells[other] = (pin.x + x + out * (1 - side % 2), pin.y + y + out * (side % 2))
    for room, (shape, x, y) in problem.pins.items():
        cells[room] = (x + shape.width / 2, y + shape.height / 2)
    return {room: (round(x * _UNITS_PER_CELL), round(y * _UNITS_PER_CELL)) for room, (x, y) in cells.items()}


def _distances(problem: Problem, lengths: dict[Edge, int]) -> Generator[None, None, Points]:
    """Shortest paths between all rooms: those of a spanning tree, shortened by each other edge in turn."""
    count = len(problem.names)
    distances = np.zeros((count, count), np.int32)
    order, reached, shortcuts = [0], {0}, dict(lengths)
    for room in order:
        for other, edge in problem.links[room]:
            if other not in reached:
                distances[other] = distances[:, other] = distances[room] + shortcuts.pop(edge)
                distances[other, other] = 0
                reached.add(other)
                order.append(other)
        if count * count > _PAIRS_PER_STEP and room % 64 == 0:
            yield
    for edge, length in shortcuts.items():
        for start, end in ((edge.a, edge.b), (edge.b, edge.a)):
            beyond = distances[end] + length
            rows = np.flatnonzero(distances[start] + length < distances[end])
            distances[rows] = np.minimum(distances[rows], distances[rows, start][:, None] + beyond)
        if count * count > _PAIRS_PER_STEP:
            yield
    return distances.astype(np.float64)


def _projected(distances: Points, stream: Stream) -> Points:
    """A noisy, randomly turned first guess: each axis runs between two rooms that lie far apart."""
    count = len(distances)
    points = np.zeros((count, 2))
    for axis in (0, 1):

        def unexplained(room: int) -> Points:
            squares: Points = distances[room] ** 2 - (points[:, 0] - points[room, 0]) ** 2
            return squares

        a = int(unexplained(stream.below(count)).argmax())
        b = int(unexplained(a).argmax())
        points[:, axis] = np.rint(
            (unexplained(a) - unexplained(b)) / (2 * math.sqrt(max(unexplained(a)[b], 1)))
        )
    noise = int(np.sort(distances[0])[min(1, count - 1)])
    points += [[stream.around_zero(noise), stream.around_zero(noise)] for _ in range(count)]
    points[:, 0] *= stream.pick((1, -1))
    return _turned(points, stream.around_zero(1000), stream.around_zero(1000))


def _turned(points: Points, cosine: float, sine: float) -> Points:
    norm = math.sqrt(cosine * cosine + sine * sine)
    if norm == 0:
        return points
    x, y = points.T
    turned: Points = np.rint(np.stack((x * cosine - y * sine, x * sine + y * cosine), axis=1) / norm)
    return turned


def _aligned(points: Points, held: dict[int, tuple[int, int]], may_turn: bool = True) -> Points:
    """The drawing moved, and turned or flipped, to lie as close to the held points as it can."""
    if not held:
        return points
    rooms, goals = list(held), np.array(list(held.values()), np.float64)
    middle = np.rint(goals.mean(axis=0))
    points = points - np.rint(points[rooms].mean(axis=0))
    if may_turn and len(held) > 1:
        (xx, xy), (yx, yy) = (points[rooms].T @ (goals - middle)).tolist()
        if xx * yy < xy * yx:
            points, xx, xy = points * (-1, 1), -xx, -xy
        points = _turned(points, xx + yy, xy - yx)
    moved: Points = points + middle
    moved[rooms] = goals
    return moved


def _relax(points: Points, distances: Points, held: dict[int, tuple[int, int]]) -> Generator[None]:
    """Stress majorization, in place: brings the drawn distances close to those in the graph."""
    count = len(points)
    if count < 2:
        return
    rows_per_step = max(1, _PAIRS_PER_STEP // count)
    slices = [slice(start, start + rows_per_step) for start in range(0, count, rows_per_step)]
    shortest = float(np.sort(distances[0])[1])
    weights, pulls = np.empty_like(distances), np.empty_like(distances)
    for rows in slices:
        weights[rows] = np.ceil(_WEIGHT_SCALE * (shortest / np.maximum(distances[rows], 1)) ** 2)
        weights[rows][distances[rows] == 0] = 0
        pulls[rows] = weights[rows] * distances[rows]
        yield
    totals = weights.sum(axis=1, keepdims=True)
    totals[list(held)] = np.inf
    for _ in range(_ROUNDS + count // 16):
        for rows in slices:
            here = points[rows]
            dx, dy = here[:, :1] - points[:, 0], here[:, 1:] - points[:, 1]
            strain = np.rint(pulls[rows] / np.sqrt(dx * dx + dy * dy + 1)) - weights[rows]
            here += np.rint((strain.sum(axis=1, keepdims=True) * here - strain @ points) / totals[rows])
            if len(slices) > 1:
                yield


def _from_sketch(problem: Problem, lengths: dict[Edge, int], held: dict[int, tuple[int, int]]) -> Points:
    """The sketch at the rooms' scale, with each connection keeping its direction and getting its length."""
    # Single precision, as in a Blender mesh, so that both give one level.
    drawn = [room.sketch or (0, 0) for room in problem.spec.rooms.values()]
    sketch = np.array(drawn, np.float32).astype(np.float64)
    if not lengths:
        return np.zeros_like(sketch)
    starts, ends = np.array([(edge.a, edge.b) for edge in lengths]).T
    steps, wanted = sketch[ends] - sketch[starts], np.array(list(lengths.values()), np.float64)
    sizes = np.sqrt(steps[:, 0] * steps[:, 0] + steps[:, 1] * steps[:, 1])
    scale = wanted.sum() / (math.fsum(sizes) or 1)
    steps = np.rint(steps / np.where(sizes > 0, sizes, 1)[:, None] * wanted[:, None])
    points = _aligned(np.rint((sketch - sketch[0]) * scale), held, may_turn=False)
    shares = 1.5 * np.bincount(np.concatenate((starts, ends)))[:, None]
    shares[list(held)] = np.inf
    for _ in range(2 * _ROUNDS):
        misfit, push = points[ends] - points[starts] - steps, np.zeros_like(points)
        np.add.at(push, starts, misfit)
        np.subtract.at(push, ends, misfit)
        points += np.rint(push / shares)
    return points
