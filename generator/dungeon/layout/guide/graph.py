"""The graph as the arrays that the drawing methods share. Lengths are sixteenths of a cell."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...heights.pitch import run_for
from ..problem import Edge, Problem
from .segments import Spots, crossing_lines, meeting_boxes

# Two rows, x and y, of whole numbers. Rounding after each round hides how a machine orders its sums.
Points = NDArray[np.float64]
Indices = NDArray[np.intp]

UNIT = 16
# Up to this many rooms, the solver gets past a poor drawing sooner than a better one could be made.
FEW_ROOMS = 48
# Rooms that meet off center lie a little farther apart than their spans.
SLACK = 1.08


class Graph:
    """The rooms and connections as arrays.

    `lengths` run from center to center along an axis. `held` rooms lie at their `places`.
    """

    def __init__(self, problem: Problem, spans: Sequence[float], route: float) -> None:
        """`route` is how many cells long to draw a routed corridor."""
        self.problem, self.count = problem, len(spans)
        self.spans, self.route = np.array(spans) * UNIT, route * UNIT
        self.ends = np.array([(edge.a, edge.b) for edge in problem.edges], np.intp).reshape(-1, 2)
        lengths = {edge: _length(edge, spans, _route_for(problem, edge, route)) for edge in problem.edges}
        self.lengths = np.rint(np.array(list(lengths.values())) * UNIT)
        self.typical = float(np.sort(self.lengths)[len(lengths) // 2]) if lengths else 1.0
        self.is_routed = np.array([edge.is_routed for edge in problem.edges], bool)
        self.lowest, self.highest = np.array([(room.floor, room.top) for room in problem.rooms]).T
        self.has_floors = bool(self.lowest.max() > self.highest.min())
        if problem.spec.states_heights:
            # A room may reach into a floor that it has no door on.
            stories = (
                np.array([problem.heights.spans[it] for it in problem.names])
                / problem.spec.build.floor_height
            )
            self.lowest = np.minimum(self.lowest, np.floor(stories[:, 0] + 1e-6).astype(int))
            self.highest = np.maximum(self.highest, np.ceil(stories[:, 1] - 1e-6).astype(int) - 1)
        # Of a connection that lies on one floor. Stairs get a number of their own, and so cross nothing.
        self.edge_floors = np.array(
            [1000 + it.index if it.passage.stacked else it.floors[it.a] for it in problem.edges]
        )
        self.is_flat = self.edge_floors < 1000
        places = _held(problem, lengths, spans)
        self.held = np.array(list(places), np.intp)
        self.places = np.rint(np.array(list(places.values())).reshape(-1, 2).T * UNIT)

    def share_floor(self, rooms: Indices, others: Indices) -> NDArray[np.bool_]:
        """Whether each room has a floor in common with its counterpart among the `others`."""
        is_low_enough = self.lowest[rooms] <= self.highest[others]
        return np.asarray(is_low_enough & (self.lowest[others] <= self.highest[rooms]))

    def lies_by(self, rooms: Indices, edges: Indices) -> NDArray[np.bool_]:
        """Whether each room is on the floor of its edge, and not an end of it."""
        floors = self.edge_floors[edges]
        is_level = (self.lowest[rooms] <= floors) & (floors <= self.highest[rooms])
        return np.asarray(is_level & (self.ends[edges, 0] != rooms) & (self.ends[edges, 1] != rooms))

    def lines(self, points: Points) -> Spots:
        """The two ends of each edge of the drawing."""
        return np.asarray((points[0] + 1j * points[1])[self.ends])

    def crossings(self, points: Points) -> list[tuple[int, int]]:
        """The pairs of edges that cross on one floor, except those whose rooms are all held."""
        one, other = crossing_lines(lines := self.lines(points), lines)
        kept = (one < other) & (self.edge_floors[one] == self.edge_floors[other])
        if len(self.held):
            is_held = np.isin(self.ends, self.held).all(axis=1)
            kept &= ~(is_held[one] & is_held[other])
        return sorted(zip(one[kept].tolist(), other[kept].tolist(), strict=True))

    def close_pairs(self, points: Points, reach: float) -> tuple[Indices, Indices]:
        """The pairs of rooms on one floor that lie within `reach` in x and y, and need not touch."""
        if self.count <= 64:
            one, other = np.nonzero(np.abs(points[:, :, None] - points[:, None]).max(axis=0) <= reach)
        else:
            one, other = meeting_boxes(points - reach, points + reach, points, points)
        connected = self.ends[~self.is_routed] @ (self.count, 1)
        kept = (one < other) & self.share_floor(one, other) if self.has_floors else one < other
        return np.divmod(
            np.setdiff1d(one[kept] * self.count + other[kept], connected, assume_unique=True), self.count
        )

    def summed(self, rooms: Indices, pushes: Points) -> Points:
        """Add up the pushes on each room."""
        return np.array([np.bincount(rooms, row, self.count) for row in pushes])


def _route_for(problem: Problem, edge: Edge, usual: float) -> float:
    """How long to draw one routed corridor, which may have to climb."""
    if not (edge.is_routed and edge.rise):
        return usual
    connection = problem.spec.connections[edge.index]
    needed = run_for(problem.spec, edge.rise, connection.climb) + 2 * (connection.width or 1)
    return max(usual, min(needed + 1, problem.spec.layout.route_length[1]))


def _length(edge: Edge, spans: Sequence[float], route: float) -> float:
    corridors = edge.passage.corridors
    corridor = math.fsum(template.span for template in corridors) / len(corridors) if corridors else 0
    between = route if edge.is_routed else corridor / 2 if edge.passage.stacked else corridor
    return (spans[edge.a] + spans[edge.b]) / 2 + between


def _held(
    problem: Problem, lengths: dict[Edge, float], spans: Sequence[float]
) -> dict[int, tuple[float, float]]:
    """Where the pinned rooms are, and the rooms that lie beyond their pinned doors."""
    cells = {}
    for edge in problem.edges:
        for room, shape in edge.pinned_doors.items():
            other, pin = edge.a + edge.b - room, problem.pins[room]
            for (side, *_), ((x, y, _, _), *_) in shape.doors.items():
                out = (lengths[edge] * SLACK - spans[room] / 2) * (1 if side < 2 else -1)
                cells[other] = (pin.x + x + out * (1 - side % 2), pin.y + y + out * (side % 2))
    for room, (shape, x, y) in problem.pins.items():
        cells[room] = (x + shape.width / 2, y + shape.height / 2)
    return cells
