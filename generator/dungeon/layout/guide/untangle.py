"""Takes crossings out of a drawing, by turning or flipping a part that hangs from one or two rooms."""

from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from ....common.seeds import Stream
from ..chains import core_of
from .graph import Graph, Indices, Points

Spots = NDArray[np.complex128]

# Hinges are sought among this many rooms around each end of the two connections.
_NEARBY = 7
_MOST_SUBGRAPHS = 10
# As many crowded rooms as are worth one crossing.
_CROSSING = 6
_TURNS = np.array([1, 0.5 + 0.866j, -0.5 + 0.866j, -1, -0.5 - 0.866j, 0.5 - 0.866j])[:, None]


class _Subgraph(NamedTuple):
    """Rooms that hang from the rest of the graph by one or two rooms, which are their hinges."""

    rooms: list[int]
    hinge: int
    second_hinge: int | None


def untangle(
    graph: Graph, points: Points, crossings: Sequence[tuple[int, int]], nearest: Indices
) -> Generator[None, None, int]:
    """Move subgraphs of the drawing to take out these crossings. Returns the number moved."""
    tree, moved = shapely.STRtree(graph.lines(points)), 0
    core = core_of(graph.problem.neighbors) if crossings else set()
    for one, other in crossings:
        if not tree.geometries[one].crosses(tree.geometries[other]):
            continue
        spots, ends = points[0] + 1j * points[1], graph.ends[[one, other]].ravel().tolist()
        best: tuple[float, Indices, Spots] | None = None
        for subgraph in _subgraphs(graph, ends, nearest, core):
            found = _best_move(graph, spots, tree, subgraph)
            best = found if found and (not best or found[0] > best[0]) else best
            if best and best[0] >= _CROSSING:
                break
            yield
        if best:
            points[:, best[1]] = best[2].real, best[2].imag
            tree, moved = shapely.STRtree(graph.lines(points)), moved + 1
    return moved


def stir(graph: Graph, points: Points, rooms: Indices, stream: Stream) -> None:
    """Mirror the rooms of a knot that no flip undoes across a random line, so that they settle anew."""
    rooms = np.setdiff1d(rooms, graph.held)
    if len(rooms):
        spots, turn = points[0, rooms] + 1j * points[1, rooms], stream.pick(_TURNS.ravel().tolist())
        spots = np.rint((spots - spots.mean()).conj() * turn + spots.mean())
        points[:, rooms] = spots.real, spots.imag


def _subgraphs(graph: Graph, ends: list[int], nearest: Indices, core: set[int]) -> Iterator[_Subgraph]:
    """The subgraphs worth moving, the smallest first.

    Those on one hinge come before those on two, which take longer to find.
    """
    root = int(nearest[-1, ends[0]])
    hinges = set(nearest[:_NEARBY, ends].ravel().tolist()) - {root}
    for seconds in ([None], sorted(hinges & core)):
        found = (
            subgraph
            for second in seconds
            for subgraph in _hinged(graph.problem.neighbors, ends, root, hinges, second)
        )
        yield from sorted(found, key=lambda it: len(it.rooms))[:_MOST_SUBGRAPHS]


def _hinged(
    neighbors: Sequence[Sequence[int]], ends: list[int], root: int, hinges: set[int], second: int | None
) -> Iterator[_Subgraph]:
    """The subgraphs on these hinges that hold some of the four ends, but not all."""
    order, places, hanging = _hanging(neighbors, root, second)
    for hinge, start, stop in (it for it in hanging if it[0] in hinges):
        is_held = second is None or (
            second < hinge and any(start <= places[it] < stop for it in neighbors[second])
        )
        if is_held and 0 < sum(start <= places[it] < stop for it in ends) < 4:
            yield _Subgraph(order[start:stop], hinge, second)


def _hanging(
    neighbors: Sequence[Sequence[int]], root: int, without: int | None
) -> tuple[list[int], list[int], list[tuple[int, int, int]]]:
    """A depth-first order, each room's place in it, and each cut room with the slice that hangs from it."""
    places, lows = [-1] * len(neighbors), [0] * len(neighbors)
    places[root], order, stack, found = 0, [root], [(root, iter(neighbors[root]))], []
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
                found.append((parent, places[room], len(order)))
            elif lows[room] < lows[parent]:
                lows[parent] = lows[room]
    return order, places, found


def _best_move(
    graph: Graph, spots: Spots, tree: shapely.STRtree, subgraph: _Subgraph
) -> tuple[float, Indices, Spots] | None:
    """The best turn or flip of a subgraph: its gain, the rooms that move, and where to.

    It is None if no move leaves fewer crossings.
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

    is_moved = moves[graph.ends].any(axis=1)
    edges, drawings = np.flatnonzero(is_moved), np.tile(spots, (len(poses), 1))
    drawings[:, rooms] = poses
    ends = drawings[:, graph.ends[edges]].reshape(-1, 2)
    lines = shapely.linestrings(ends.real, ends.imag)
    line, met = tree.query(lines, "crosses")
    counts = ~is_moved[met] & (graph.edge_floors[met] == graph.edge_floors[edges[line % len(edges)]])
    crossings = np.bincount(line[counts] // len(edges), minlength=len(poses))
    if crossings.min() == crossings[0]:
        return None
    spot, met = tree.query(
        shapely.points(poses.real.ravel(), poses.imag.ravel()), "dwithin", 0.6 * graph.typical
    )
    counts = ~is_moved[met] & graph.lies_by(rooms[spot % len(rooms)], met)
    costs = _CROSSING * crossings + np.bincount(spot[counts] // len(rooms), minlength=len(poses))
    best = int(np.where(crossings < crossings[0], costs, np.inf).argmin())
    return (gain, rooms, poses[best]) if (gain := float(costs[0] - costs[best])) > -_CROSSING / 2 else None
