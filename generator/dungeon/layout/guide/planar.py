"""Drawings for routed corridors: one with no crossing, and a way to spread it that never makes one.

The spreading follows Bertault (2000): no room or connection moves far enough to meet another.
"""

from collections.abc import Generator
from typing import Any

import numpy as np

from ....common.seeds import Stream
from .graph import UNIT, Graph, Indices, Points
from .segments import spots_near_lines
from .settle import confining
from .stress import Stress

_ROUNDS_PER_SEARCH = 4
# In one round, as a share of a typical connection.
_MOST_MOVE = 0.2


def uncrossed(graph: Graph, stream: Stream) -> Points:
    """Draw each floor on its own, with no crossing.

    A tall room lies where it is drawn on the highest floor on which it has a door.
    """
    import networkx as nx

    points = np.array([[stream.around_zero(UNIT) for _ in range(graph.count)] for _ in "xy"], float)
    for floor in np.unique(graph.edge_floors[graph.is_flat]):
        edges = list(stream.shuffled(graph.ends[graph.edge_floors == floor].tolist()))
        places: dict[int, Any] = nx.combinatorial_embedding_to_pos(_roomy_embedding(edges))
        drawn = np.array(list(places.values()), float).T * [[1], [2]]
        points[:, list(places)] = (drawn - np.rint(drawn.mean(axis=1, keepdims=True))) * round(
            graph.typical / 3
        )
    return points


def _roomy_embedding(edges: list[Any]) -> Any:
    """A planar embedding in which whatever hangs from a single room lies in the largest face there."""
    import networkx as nx

    around: dict[int, list[int]] = {}
    for block in nx.biconnected_component_edges(nx.Graph(edges)):
        own: Any = nx.check_planarity(nx.Graph(block))[1]
        sizes: dict[tuple[int, int], int] = {}
        for half in (it for it in own.edges if it not in sizes):
            seen: set[tuple[int, int]] = set()
            size = len(own.traverse_face(*half, seen))
            sizes |= dict.fromkeys(seen, size)
        for room in own:
            ring = list(own.neighbors_cw_order(room))
            # A face lies clockwise after the half edge that names it.
            last = max(range(len(ring)), key=lambda it: sizes[room, ring[it]]) + 1
            around.setdefault(room, []).extend(ring[last:] + ring[:last])
    embedding: Any = nx.PlanarEmbedding()
    embedding.set_data(around)
    return embedding


def spread(
    graph: Graph,
    points: Points,
    stress: Stress | None,
    rounds: int,
    gravity: float,
    stream: Stream,
    tows: bool = True,
) -> Generator[None]:
    """Move the points so that rooms keep clear of one another and of the corridors that pass them.

    If it `tows`, the held rooms make for their places, and push ahead what is in their way.
    """
    most, speed = _MOST_MOVE * graph.typical, np.zeros_like(points)
    lanes = graph.spans / 2 + graph.route * 0.75
    for index in range(rounds):
        if index % _ROUNDS_PER_SEARCH == 0:
            reach = 2 * _ROUNDS_PER_SEARCH * most
            rooms, edges = spots_near_lines(points[0] + 1j * points[1], graph.lines(points), reach)
            kept = graph.lies_by(rooms, edges)
            rooms, (a, b) = rooms[kept], graph.ends[edges[kept]].T
            one, other = graph.close_pairs(points, reach)
            wanted = (graph.spans[one] + graph.spans[other]) / 2 + graph.route
        along, to_room = points[:, b] - points[:, a], points[:, rooms] - points[:, a]
        share = np.clip((along * to_room).sum(axis=0) / ((along * along).sum(axis=0) + 1), 0, 1)
        away = to_room - along * share
        clearance = np.sqrt((away * away).sum(axis=0)) + 1e-9
        away /= clearance
        push = away * np.maximum(lanes[rooms] - clearance, 0)
        apart = points[:, one] - points[:, other]
        shove = apart * np.maximum(wanted / (np.abs(apart).max(axis=0) + 1) - 1, 0)
        pushes = np.hstack((push, push * (share - 1), push * -share, shove, -shove))
        pushed = np.concatenate((rooms, a, b, one, other))
        crowd = np.bincount(pushed, pushes.any(axis=0), graph.count)
        move = graph.summed(pushed, np.rint(pushes)) * (0.5 / np.sqrt(crowd + 1))
        if stress:
            move += stress.pull(points, graph.typical, stream) * (0.5 * min(1, 2.3 - 2 * index / rounds))
        speed = 0.7 * speed + move + 4 * confining(graph, points, gravity)
        if tows:
            speed[:, graph.held] = graph.places - points[:, graph.held]
        speed *= most / np.maximum(np.sqrt((speed * speed).sum(axis=0)), most)
        speed = _braked(speed, (rooms, a, b), away, clearance)
        points += np.trunc(speed)
        yield


def _braked(
    speed: Points, trios: tuple[Indices, Indices, Indices], away: Points, clearance: Points
) -> Points:
    """Limit speeds, so that a room and the ends of a connection near it use a third of their gap each."""
    movers, toward = np.concatenate(trios), np.hstack((-away, away, away))
    closing, gaps = (speed[:, movers] * toward).sum(axis=0), np.tile(np.maximum(clearance - 3, 0) / 3, 3)
    too_fast, brakes = closing > gaps, np.ones(speed.shape[1])
    np.minimum.at(brakes, movers[too_fast], gaps[too_fast] / closing[too_fast])
    return np.asarray(speed * brakes)
