"""The floor and the ceiling of a placed room, cell by cell. Heights are meters above the room's own floor."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import shapely
from shapely.geometry.base import BaseGeometry

from ...common.plane import NORMALS, Box, Point, Segment, beyond, boxes_of, cells_of, side_of
from ..level import Door, PlacedRoom, Slope
from ..spec import Spec
from .platforms import cell_shares

# In meters. A lesser drop gets no railing.
_LEAST_FALL = 0.75


class Section(NamedTuple):
    """A part of a room, in cells, with one floor and one ceiling. Under a slope the floor is at its foot."""

    area: BaseGeometry
    floor: float
    ceiling: float
    slope: Slope | None = None


class Brink(NamedTuple):
    """The edge of a cell beyond whose `side` the floor is lower. Each pair has the heights at its ends."""

    edge: Segment
    side: int
    tops: tuple[float, float]
    bottoms: tuple[float, float]


class Relief:
    """The heights within a room that is not plain."""

    def __init__(self, room: PlacedRoom) -> None:
        self.room = room
        self._heights = {cell: it.height for it in room.terraces for cell in cells_of(it.box)}
        self._slopes = {cell: it for it in room.slopes for cell in cells_of(it.box)}

    @property
    def is_level(self) -> bool:
        """Whether all of its floor lies at one height."""
        return not (self._heights or self._slopes)

    @property
    def uneven_cells(self) -> set[Point]:
        """The cells that do not lie level at the room's own height."""
        return {*self._heights, *self._slopes}

    def slope_of(self, cell: Point) -> Slope | None:
        """The steps or the ramp on a cell."""
        return self._slopes.get(cell)

    def floor_of(self, cell: Point) -> float:
        """The height of a cell's floor, or of the foot of its slope."""
        return self._slopes[cell].bottom if cell in self._slopes else self._heights.get(cell, 0)

    def ceiling_of(self, cell: Point) -> float:
        """The height of a cell's ceiling. In a corridor it follows the floor."""
        highest = self._slopes[cell].top if cell in self._slopes else self._heights.get(cell, 0)
        return round(self.room.ceiling_height + (highest if self.room.connects else 0), 3)

    def height_at(self, x: float, y: float, cell: Point | None = None) -> float:
        """The height at which the player walks at a spot, in the cell that is given or that holds it."""
        cell = cell or (math.floor(x), math.floor(y))
        return height_on(slope, x, y) if (slope := self._slopes.get(cell)) else self._heights.get(cell, 0)

    @cached_property
    def sections(self) -> list[Section]:
        """Its slopes, and then its level parts. They reach past any slanted wall."""
        found = [
            Section(shapely.box(*it.box), it.bottom, self.ceiling_of(it.box[:2]), it)
            for it in self.room.slopes
        ]
        if self.is_level:
            return [Section(shapely.box(*self.room.box), 0, self.room.ceiling_height)]
        by_height = defaultdict[float, set[Point]](set)
        for cell in cell_shares(self.room.outline).keys() - self._slopes.keys():
            by_height[self._heights.get(cell, 0)].add(cell)
        for height, cells in sorted(by_height.items()):
            area = shapely.union_all([shapely.box(*it) for it in boxes_of(cells)]).simplify(0)
            found.append(Section(area, height, self.ceiling_of(min(cells))))
        return found

    def neighbors(self) -> Iterator[tuple[Point, int, Point]]:
        """Each pair of cells that adjoin and may differ, both ways, with the side from first to second."""
        cells, uneven = (
            cell_shares(self.room.outline, self.room.holes) if not self.is_level else {},
            self.uneven_cells,
        )
        for x, y in cells:
            for side, (dx, dy) in enumerate(NORMALS):
                if (other := (x + dx, y + dy)) in cells and ((x, y) in uneven or other in uneven):
                    yield (x, y), side, other

    def brinks(self) -> Iterator[Brink]:
        """The edges at which the floor drops."""
        for cell, side, other in self.neighbors():
            start, end = edge = edge_of(cell, side)
            tops, bottoms = ((self.height_at(*start, it), self.height_at(*end, it)) for it in (cell, other))
            if sum(tops) > sum(bottoms) + 2e-3:
                yield Brink(edge, side, tops, bottoms)

    def railings(self) -> list[tuple[Segment, float]]:
        """The edges of its level floors at which one could fall, each with its height."""
        lines = defaultdict[float, list[Segment]](list)
        for edge, side, (top, other), bottoms in self.brinks():
            own = beyond((*edge[0], *edge[1]), side ^ 2, 1)[:2]
            if own not in self._slopes and top - min(bottoms) >= _LEAST_FALL:
                lines[other].append(edge)
        floor, found = shapely.Polygon(self.room.outline, self.room.holes), list[tuple[Segment, float]]()
        for height, edges in sorted(lines.items()):
            # An edge that a slanted wall cuts short has no railing, which would come out of that wall.
            inside = shapely.MultiLineString([it for it in edges if floor.covers(shapely.LineString(it))])
            for line in shapely.get_parts(shapely.line_merge(inside).simplify(0)):
                corners = [(round(x), round(y)) for x, y in line.coords]
                found += ((pair, height) for pair in pairwise(corners))
        return found


def height_on(slope: Slope, x: float, y: float) -> float:
    """The height of a slope at a spot. Beyond its ends it is level."""
    axis = slope.side % 2
    share = min(max(((x, y)[axis] - slope.box[axis]) / (slope.box[axis + 2] - slope.box[axis]), 0), 1)
    return slope.bottom + (slope.top - slope.bottom) * (share if slope.side < 2 else 1 - share)


def edge_of(cell: Point, side: int) -> Segment:
    """One side of a cell, with the lesser end first."""
    x0, y0, x1, y1 = beyond((*cell, cell[0] + 1, cell[1] + 1), side, 0)
    return (x0, y0), (x1, y1)


def has_railings(spec: Spec, room: PlacedRoom) -> bool:
    """Whether a room gets railings at its platforms and pits."""
    return bool(room.terraces or room.slopes) and not room.connects and spec.templates[room.template].railings


def front_of(door: Door, side: int) -> Box:
    """The row of cells behind a door, in the room whose wall faces this side."""
    (x0, y0), (x1, y1) = sorted((door.start, door.end))
    return beyond((x0, y0, x1, y1), side ^ 2, 1)


def front_in(room: PlacedRoom, door: Door) -> Box:
    """The row of a room's cells that lies along one of its doors."""
    return front_of(door, side_of(room.outline, (door.start, door.end)))
