"""A routed corridor: the trail of a square as wide as its doors."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import shapely

from ...common.plane import NORMALS, Box, Point, Segment, bounds, is_slanted, length, tidy_ring
from .problem import Edge, Problem
from .shapes import Shape, facing


class Doorstep(NamedTuple):
    """Where the square's low corner is when it stands outside a door that faces `side`."""

    at: Point
    side: int
    door: Segment
    off_center: float


class Route(NamedTuple):
    """The course of a routed corridor, with its two doors.

    `path` has the square's low corner at both ends and at each bend. It runs from room a to room b.
    """

    path: tuple[Point, ...]
    width: int
    socket: str
    doors: tuple[Segment, Segment]

    @property
    def length(self) -> int:
        """Its length in cells."""
        return sum(map(length, pairwise(self.path))) + self.width

    def boxes(self) -> list[Box]:
        """The floor of each of its legs."""
        legs = list(pairwise(self.path)) or [(self.path[0], self.path[0])]
        return [(x0, y0, x1 + self.width, y1 + self.width) for x0, y0, x1, y1 in map(bounds, legs)]

    def steps(self) -> list[Point]:
        """Every position of the square's low corner along the path."""
        steps = [self.path[0]]
        for (x0, y0), (x1, y1) in pairwise(self.path):
            count = length(((x0, y0), (x1, y1)))
            steps += [
                (x0 + (x1 - x0) * it // count, y0 + (y1 - y0) * it // count) for it in range(1, count + 1)
            ]
        return steps

    def outline(self) -> tuple[Point, ...] | None:
        """The corridor's outline, or None if it runs into itself or along itself."""
        floor = shapely.union_all([shapely.box(*it) for it in self.boxes()])
        if not isinstance(floor, shapely.Polygon) or floor.exterior.length != 2 * (self.length + self.width):
            return None
        return tidy_ring([(round(x), round(y)) for x, y in floor.exterior.coords])


def doorsteps(shape: Shape, origin: Point, kind: tuple[int, str], way: int) -> Iterator[Doorstep]:
    """The doorsteps of a shape's doors of this width and socket through which the way can lead."""
    width = kind[0]
    for door, boxes in shape.doors.items():
        if door[1:3] != kind or not facing(door, way):
            continue
        side, (dx, dy) = door[0], NORMALS[door[0]]
        for x0, y0, x1, y1 in boxes:
            count = x1 - x0 + y1 - y0
            for step in range(count + 1):
                x, y = origin[0] + x0 + step * abs(dy), origin[1] + y0 + step * abs(dx)
                span = ((x, y), (x + width * abs(dy), y + width * abs(dx)))
                yield Doorstep(
                    (x + min(dx, 0) * width, y + min(dy, 0) * width), side, span, abs(step - count / 2)
                )


def pinned_route(edge: Edge, problem: Problem) -> Route | None:
    """The route of a pinned corridor.

    It is None unless the pinned path leads from a door of one pinned room to a door of the other.
    """
    legs, (least, most) = list(pairwise(edge.pinned_path)), problem.spec.layout.route_length
    if not edge.pinned_path or any(is_slanted(it) or it[0] == it[1] for it in legs):
        return None
    if not all(end in problem.pins for end in (edge.a, edge.b)):
        return None
    shapes = {end: edge.pinned_doors.get(end, problem.pins[end].shape) for end in (edge.a, edge.b)}
    for kind in sorted({door[1:3] for door in shapes[edge.a].doors}):
        first, last = (
            {
                step.at: step.door
                for step in doorsteps(shape, problem.pins[end][1:], kind, edge.passages[end].way)
            }
            for end, shape in shapes.items()
        )
        for path in (edge.pinned_path, edge.pinned_path[::-1]):
            if path[0] in first and path[-1] in last and least <= sum(map(length, legs)) + kind[0] <= most:
                route = Route(path, *kind, (first[path[0]], last[path[-1]]))
                return route if route.outline() else None
    return None
