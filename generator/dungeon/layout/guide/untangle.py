"""Takes crossings out of a drawing, by turning or flipping a part that hangs from one or two rooms."""

from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ....common.seeds import Stream
from .graph import Graph, Indices, Points
from .hinges import Hinges, Subgraph
from .segments import Spots, crossing_lines, do_cross, spots_near_lines

# As many crowded rooms as are worth one crossing.
_CROSSING = 6
# How near a room lies to a connection, as a share of a typical one, if it is in its way or has little space.
_CROWDED, _CLOSE = 0.6, 1.2
_TURNS = np.array([1, 0.5 + 0.866j, -0.5 + 0.866j, -1, -0.5 - 0.866j, 0.5 - 0.866j])[:, None]
# A part is mirrored along the line through its two hinges, or more or less across it.
_ALONG, _ACROSS = (1,), (-1, -0.8 + 0.6j, -0.8 - 0.6j, -0.28 + 0.96j, -0.28 - 0.96j)


class _Move(NamedTuple):
    """New places for some rooms, and how much better they are."""

    gain: float
    rooms: Indices
    places: Spots


def untangle(
    graph: Graph, points: Points, crossings: Sequence[tuple[int, int]], hinges: Hinges
) -> Generator[None, None, int]:
    """Move subgraphs of the drawing to take out these crossings. Returns the number moved."""
    moved, remaining = 0, set(crossings)
    for crossing in (it for it in crossings if it in remaining):
        spots, best = points[0] + 1j * points[1], None
        for subgraph in hinges.parting(graph.ends[list(crossing)].ravel().tolist()):
            found = _best_move(graph, spots, subgraph, is_crossed=True)
            best = found if found and (not best or found.gain > best.gain) else best
            if best and best.gain >= _CROSSING:
                break
            yield
        if best:
            points[:, best.rooms] = best.places.real, best.places.imag
            remaining, moved = set(graph.crossings(points)), moved + 1
    return moved


def untwist(graph: Graph, points: Points, hinges: Hinges) -> Generator[None, None, int]:
    """Takes out crossings that no small flip undoes, by mirroring more. Returns the number of moves.

    What is mirrored may come to lie across other branches, which a later round must take out.
    """
    moves = 0
    for crossing in (remaining := graph.crossings(points)):
        if crossing not in remaining:
            continue
        best, ends = None, graph.ends[list(crossing)].ravel().tolist()
        near = np.flatnonzero(np.isin(graph.ends, hinges.near(ends)).any(axis=1))
        tangles = _tangles(graph, points, near)
        for drawing in _mirrorings(graph, points, hinges, ends):
            yield
            if _tangles(graph, drawing, near) < tangles:
                after = graph.crossings(drawing)
                best = best if best and len(best[1]) <= len(after) else (drawing, after)
                if len(after) < len(remaining):
                    break
        if best:
            (points[:], remaining), moves = best, moves + 1
    return moves


def _tangles(graph: Graph, points: Points, edges: Indices) -> int:
    """How often a few edges cross one another."""
    x, y = points[:, graph.ends[edges]]
    return int(do_cross((lines := x + 1j * y)[:, None], lines).sum())


def _mirrorings(graph: Graph, points: Points, hinges: Hinges, ends: list[int]) -> Iterator[Points]:
    """Drawings with all mirrored that lies beyond a twist, and then with a stretch of its loop flipped."""
    spots = points[0] + 1j * points[1]
    for find, turns in ((hinges.beyond, _ACROSS), (hinges.on_loop, _ALONG)):
        for subgraph in (it for it in find(ends) if not np.isin(graph.held, it.rooms).any()):
            rooms, (first, second) = np.array(subgraph.rooms), spots[list(subgraph[1:])]
            middle, axis = (first + second) / 2, (second - first) / (abs(second - first) + 1e-9)
            for turn in turns:
                places = np.rint(middle + (spots[rooms] - middle).conj() * axis * axis * turn)
                (drawing := points.copy())[:, rooms] = places.real, places.imag
                yield drawing


def relieve(
    graph: Graph, points: Points, crowded: Sequence[int], hinges: Hinges
) -> Generator[None, None, list[int]]:
    """Moves subgraphs near these rooms to where they have more space. Returns the rooms that moved."""
    moved: list[int] = []
    for room in crowded:
        spots, best = points[0] + 1j * points[1], None
        for subgraph in (it for it in hinges.around(room) if set(moved).isdisjoint(it.rooms)):
            found = _best_move(graph, spots, subgraph, is_crossed=False)
            best = found if found and (not best or found.gain > best.gain) else best
            yield
        if best:
            points[:, best.rooms] = best.places.real, best.places.imag
            moved += best.rooms.tolist()
    return moved


def stir(graph: Graph, points: Points, rooms: Indices, stream: Stream) -> None:
    """Mirror the rooms of a knot that no flip undoes across a random line, so that they settle anew."""
    rooms = np.setdiff1d(rooms, graph.held)
    if len(rooms):
        spots, turn = points[0, rooms] + 1j * points[1, rooms], stream.pick(_TURNS.ravel().tolist())
        spots = np.rint((spots - spots.mean()).conj() * turn + spots.mean())
        points[:, rooms] = spots.real, spots.imag


def _best_move(graph: Graph, spots: Spots, subgraph: Subgraph, is_crossed: bool) -> _Move | None:
    """The best turn or flip of a subgraph, if any is worth making.

    If the subgraph `is_crossed`, only a move that leaves fewer crossings counts.
    """
    moves = np.zeros(graph.count, bool)
    moves[subgraph.rooms] = True
    if 2 * len(subgraph.rooms) > graph.count:
        moves = ~moves
        moves[[it for it in subgraph[1:] if it is not None]] = False
    rooms, hinge = np.flatnonzero(moves), spots[subgraph.hinge]
    if not len(rooms) or moves[graph.held].any():
        return None
    first = [it for it in graph.problem.neighbors[subgraph.hinge] if moves[it]]
    axis = (
        (spots[first] - hinge).sum()
        if subgraph.second_hinge is None
        else spots[subgraph.second_hinge] - hinge
    )
    arms = spots[rooms] - hinge
    flipped = arms.conj() * (axis / (abs(axis) + 1e-9)) ** 2
    poses = np.vstack((arms * _TURNS, flipped * _TURNS) if subgraph.second_hinge is None else (arms, flipped))
    poses = np.rint(poses[: 6 if len(rooms) == 1 else None] + hinge)

    is_moved = moves[graph.ends[:, 0]] | moves[graph.ends[:, 1]]
    edges, drawings = np.flatnonzero(is_moved), np.tile(spots, (len(poses), 1))
    drawings[:, rooms] = poses
    lines, reach = (
        drawings[:, graph.ends[edges]].reshape(-1, 2),
        (_CROWDED if is_crossed else _CLOSE) * graph.typical,
    )
    unmoved = np.flatnonzero(~is_moved)
    others = spots[graph.ends[unmoved]]
    line, met = crossing_lines(lines, others)
    counts = graph.edge_floors[unmoved[met]] == graph.edge_floors[edges[line % len(edges)]]
    crossings = np.bincount(line[counts] // len(edges), minlength=len(poses))
    is_better = crossings < crossings[0] if is_crossed else crossings <= crossings[0]
    if not is_better[1:].any():
        return None
    spot, met = spots_near_lines(poses.ravel(), others, reach)
    counts = graph.lies_by(rooms[spot % len(rooms)], unmoved[met])
    costs = _CROSSING * crossings + np.bincount(spot[counts] // len(rooms), minlength=len(poses))
    best = int(np.where(is_better, costs, np.inf).argmin())
    gain = float(costs[0] - costs[best])
    return _Move(gain, rooms, poses[best]) if gain > (-_CROSSING / 2 if is_crossed else 0) else None
