"""A routed corridor: the trail of a square as wide as its doors."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import shapely

from ....common.plane import NORMALS, Box, Point, Segment, bounds, is_slanted, length, tidy_ring
from ...heights.corridors import holds_climbs, reversed_climbs, route_strips
from ...heights.pitch import run_for
from ...level import Climbs
from ..problem import Edge, Problem
from ..shapes import Shape, Way, facing


class Doorstep(NamedTuple):
    """Where the square's low corner is when it stands outside a door that faces `side`."""

    at: Point
    side: int
    door: Segment
    off_center: float


class Route(NamedTuple):
    """The course of a routed corridor, with its two doors.

    `path` has the square's low corner at both ends and at each bend. It runs from room a to room b. Only one
    that leaves the heights of its doors has `climbs`.
    """

    path: tuple[Point, ...]
    width: int
    socket: str
    doors: tuple[Segment, Segment]
    climbs: Climbs = ()

    @property
    def length(self) -> int:
        """Its length in cells."""
        return sum(map(length, pairwise(self.path))) + self.width

    def boxes(self) -> list[Box]:
        """The floor of each of its legs."""
        legs = list(pairwise(self.path)) or [(self.path[0], self.path[0])]
        return [(x0, y0, x1 + self.width, y1 + self.width) for x0, y0, x1, y1 in map(bounds, legs)]

    def parts(self, edge: Edge, problem: Problem) -> list[tuple[Box, int]]:
        """Boxes that cover its floor, each with the mask of the heights that it takes up there."""
        if not self.climbs:
            return [(it, edge.mask) for it in self.boxes()]
        story, height, spans = problem.spec.build.floor_height, edge.sills[0], list[tuple[float, float]]()
        for start, stop, rise in (*self.climbs, (self.length, self.length, 0)):
            spans += [(height, height + story)] * (start - len(spans))
            spans += [(height + min(rise, 0), height + max(rise, 0) + story)] * (stop - start)
            height += rise
        strips = route_strips(self.path, self.width)
        return [(it.box, problem.heights.mask(span)) for it, span in zip(strips, spans, strict=True)]

    def can_climb(self, edge: Edge, problem: Problem) -> bool:
        """Whether it runs straight for long enough to get from the height of one door to the other's."""
        if not (edge.rise or self.climbs):
            return True
        spec, strips = problem.spec, route_strips(self.path, self.width)
        climb = spec.connections[edge.index].climb
        if self.climbs:
            return spec.layout.bridges and holds_climbs(spec, strips, self.climbs, edge.rise, climb)
        return sum(it.may_slope for it in strips) >= run_for(spec, edge.rise, climb)

    def backward(self) -> "Route":
        """The same route from its other end."""
        climbs = reversed_climbs(self.climbs, self.length)
        return self._replace(path=self.path[::-1], doors=self.doors[::-1], climbs=climbs)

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


def doorsteps(shape: Shape, origin: Point, kind: tuple[int, str], way: Way) -> Iterator[Doorstep]:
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
        ends = edge.pinned_path[0], edge.pinned_path[-1]
        for is_backward, (start, end) in enumerate((ends, ends[::-1])):
            if start in first and end in last and least <= sum(map(length, legs)) + kind[0] <= most:
                route = Route(edge.pinned_path, *kind, (first[start], last[end]), edge.pinned_climbs)
                route = route.backward()._replace(doors=route.doors) if is_backward else route
                return route if route.outline() and route.can_climb(edge, problem) else None
    return None
