"""Treats the rooms as squares that touch where they connect and nowhere overlap, which is nearly a layout."""

from collections.abc import Generator

import numpy as np

from .graph import UNIT, Graph, Indices, Points

_MOMENTUM, _STIFFNESS = 0.8, 0.2
# Rooms are kept this much farther apart than they need be, as a share of their span.
_ELBOW_ROOM = 0.1
# How far to the side of its neighbor a room may lie and still share a door, as a share of their distance.
_MOST_ASIDE = 0.55
_ROUNDS_PER_SEARCH = 10


def shrink(graph: Graph, points: Points) -> None:
    """Scale the drawing in place so that few connections are too long.

    Stress leaves long loops taut, and rooms cannot stretch.
    """
    rigid = graph.is_flat & ~graph.is_routed
    if rigid.any() and not graph.is_routed.any():
        a, b = graph.ends[rigid].T
        stretches = np.sort(np.abs(points[:, a] - points[:, b]).max(axis=0) / graph.lengths[rigid])
        points[:] = np.rint(points / max(stretches[len(stretches) * 9 // 10], 0.5))


def settle(
    graph: Graph, points: Points, rounds: int, gravity: float, loose: Indices | None = None
) -> Generator[None]:
    """Move the points until connected rooms touch and others keep apart.

    `gravity` draws the rooms toward their middle, and the bounds close in on them. Given some `loose`
    rooms, all others stay.
    """
    edges = np.flatnonzero(~graph.is_routed)
    linked, lengths, is_flat = len(edges), graph.lengths[edges], graph.is_flat[edges]
    speed, gap = np.zeros_like(points), graph.problem.clearance * UNIT
    held = (
        graph.held if loose is None else np.union1d(graph.held, np.setdiff1d(np.arange(graph.count), loose))
    )
    for index in range(rounds):
        if index % _ROUNDS_PER_SEARCH == 0:
            one, other = graph.close_pairs(points, 1.5 * graph.typical + gap)
            wanted = np.append(
                lengths, (graph.spans[one] + graph.spans[other]) * ((1 + _ELBOW_ROOM) / 2) + gap
            )
            one, other = np.append(graph.ends[edges, 0], one), np.append(graph.ends[edges, 1], other)
            # A door pulls and pushes, stairs only pull, and other rooms only push.
            least, most = np.zeros(len(one)), np.full(len(one), np.inf)
            least[:linked], most[:linked] = -np.inf, np.where(is_flat, np.inf, 0)
            both = np.append(one, other)
            shares = _STIFFNESS / np.maximum(np.bincount(both[:linked], minlength=graph.count) / 4, 1)
            if graph.count > 64:
                yield
        apart = points[:, one] - points[:, other]
        sizes = np.abs(apart)
        across = np.maximum(sizes[0], sizes[1]) + 1
        pushes = apart * np.minimum(np.maximum(wanted / across - 1, least), most)
        aside = np.maximum(sizes[:, :linked] - _MOST_ASIDE * lengths, 0) * (
            sizes[:, :linked] + 1 < across[:linked]
        )
        pushes[:, :linked] -= np.copysign(aside / 2, apart[:, :linked])
        move = graph.summed(both, np.rint(np.hstack((pushes, -pushes)))) * shares
        if gravity or graph.problem.box:
            move += confining(graph, points, gravity)
        speed = speed * _MOMENTUM + move
        speed[:, held] = 0
        points += np.rint(speed)


def confining(graph: Graph, points: Points, gravity: float) -> Points:
    """The move that draws rooms together and into the bounds, too gently to drive one through another."""
    inward = np.rint(points.mean(axis=1, keepdims=True)) - points
    radius = np.sqrt(inward[0] * inward[0] + inward[1] * inward[1])
    far = max(radius.max(), graph.typical)
    # The swirl curls up arms that point straight outward, which no pull along them would fold.
    swirl = inward[::-1] * [[1], [-1]] * (radius / far - 0.6)
    move = (inward + swirl) * (0.03 * gravity * graph.typical / far)
    if box := graph.problem.box:
        low, high = np.reshape(box, (2, 2, 1)) * UNIT
        inside = np.minimum(np.maximum(points, low + graph.spans / 2), high - graph.spans / 2)
        move += np.clip(inside - points, -graph.typical / 16, graph.typical / 16) / 4
    return np.asarray(move)
