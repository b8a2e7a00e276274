"""Where a cave may be dug, what must stay open in it, and how high its floor is."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...common.arrays import Floats
from ...common.plane import NORMALS, Point, Segment, box_ring, side_of, transformed, walls
from ...common.seeds import Stream
from ..anchor import anchor_of, in_level
from ..clearance import clearance_of
from ..heights.relief import Relief, Section, front_of
from ..level import Door, PlacedRoom
from ..spec import Spec
from ..stretching import template_of

# As a share of a cell: how far a tunnel may wind out of its corridor. Two of them then stay apart.
MARGIN = 0.45


class Mouth(NamedTuple):
    """A doorway through the rock: its line in the outline, and the way inward. A ledge's `drops` inside."""

    line: shapely.LineString
    inward: Floats
    sill: float
    drops: bool

    def throat(self, depth: float) -> shapely.Polygon:
        """Its floor, to this depth."""
        ends = shapely.get_coordinates(self.line)
        return shapely.Polygon(np.vstack((ends, ends[::-1] + self.inward * depth)))

    def front(self, depth: float) -> Floats:
        """The spot that lies so far before its middle."""
        return np.asarray(shapely.get_coordinates(self.line).mean(axis=0) + self.inward * depth)


class Site:
    """A cave's place in a level. It keeps a `skin` of rock toward the `others`, and all that is outside."""

    def __init__(
        self,
        spec: Spec,
        room: PlacedRoom,
        doors: Sequence[Door],
        others: Sequence[Sequence[Point]],
        origin: Floats,
    ) -> None:
        self.spec, self.room, self.relief, self._origin = spec, room, Relief(room), origin
        self.cell, self.is_tunnel = spec.build.cell, bool(room.connects)
        self.skin = round(clearance_of(spec).wall * self.cell, 3)
        self.own = self.placed(shapely.Polygon(room.outline, room.holes))
        self.mouths = [self._mouth(it) for it in doors]
        self.anchor = np.multiply(in_level(anchor_of(spec, room), room), self.cell) - origin
        self.claim = self._with_margin(others) if self.is_tunnel else self.own

    def placed(self, area: Any) -> BaseGeometry:
        """Something in the level's cells, in meters from the room's node."""
        moved: BaseGeometry = shapely.transform(area, lambda it: (it * self.cell - self._origin).round(3))
        return moved

    def inside(self, area: BaseGeometry) -> BaseGeometry:
        """An area without its skin of rock. Sharp spurs are blunted, so that two do not close a neck."""
        return area.buffer(-self.skin, join_style="mitre", mitre_limit=1.5)

    def in_cells(self, points: Floats) -> Floats:
        """Undoes `placed`."""
        return np.asarray((points + self._origin) / self.cell)

    def stream(self, purpose: str) -> Stream:
        """Random numbers that ignore the level's seed, so that a room which is kept stays as it is."""
        stated = self.spec.rooms.get(self.room.id)
        return Stream(stated.dressing_variant if stated else 0, f"cave/{self.room.id}/{purpose}")

    @cached_property
    def obstacles(self) -> BaseGeometry:
        """The floor that its template's props stand on."""
        room = self.room
        if room.form or not (own := template_of(self.spec, room).obstacles):
            return shapely.Polygon()
        in_level_cells = shapely.transform(
            own, lambda it: np.array(transformed(it.tolist(), room.transform, room.offset))
        )
        return self.placed(in_level_cells)

    @cached_property
    def brinks(self) -> BaseGeometry:
        """The lines at which its floor drops."""
        edges: list[Segment] = [it.edge for it in self.relief.brinks()]
        lines = self.placed(shapely.line_merge(shapely.MultiLineString(edges)))
        return shapely.union_all([lines, *(it.throat(self.skin).boundary for it in self.mouths if it.drops)])

    def sections(self) -> list[tuple[BaseGeometry, Section]]:
        """The part of its claim that goes with each section. A tunnel's slopes reach across its margins."""
        left, found, reach = self.claim, [], MARGIN * self.is_tunnel
        for section in self.relief.sections:
            if slope := section.slope:
                across = np.array(NORMALS[1 - slope.side % 2]) * reach
                area: BaseGeometry = shapely.box(*(slope.box[:2] - across), *(slope.box[2:] + across))
            else:
                area = section.area.buffer(reach, join_style="mitre")
            found.append((left.intersection(own := self.placed(area)), section))
            left = left.difference(own)
        return found

    def floor_heights(self, points: Floats) -> Floats:
        """The height at which the player walks at each point. A margin has that of the corridor."""
        heights = np.zeros(len(points))
        if not self.relief.is_level:
            ways = shapely.shortest_line(shapely.points(points), self.own.buffer(-2e-3, join_style="mitre"))
            heights[:] = [
                self.relief.height_at(*it)
                for it in self.in_cells(shapely.get_coordinates(ways)[1::2]).tolist()
            ]
        for mouth in (it for it in self.mouths if it.drops):
            heights[shapely.intersects_xy(mouth.throat(self.skin).buffer(2e-3), *points.T)] = mouth.sill
        return heights

    def _mouth(self, door: Door) -> Mouth:
        story, span = self.spec.build.floor_height, (door.start, door.end)
        side = side_of(self.room.outline, span)
        ends = shapely.get_coordinates(self.placed(shapely.LineString([min(span), max(span)])))
        along = np.abs(NORMALS[side])[::-1] * round(self.spec.build.wall_thickness / 2, 3)
        sill = door.sill(story) - self.room.base(story)
        drops = (
            bool(door.drop)
            and sill > self.relief.floor_of(front_of(door, side)[:2]) + 1e-3
            and not self.is_tunnel
        )
        return Mouth(
            shapely.LineString((ends[0] + along, ends[1] - along)),
            -np.array(NORMALS[side], float),
            sill,
            drops,
        )

    def _with_margin(self, others: Sequence[Sequence[Point]]) -> BaseGeometry:
        """A tunnel's corridor, with what lies free beside it."""
        own = shapely.Polygon(self.room.outline)
        taken = [shapely.Polygon(it).buffer(0.5, join_style="mitre") for it in others]
        # Inside a bend, the margins of a slope and of the next leg lie at different heights.
        corners = {corner for it in self.room.slopes for corner in box_ring(it.box)}
        taken += (
            shapely.Point(it).buffer(0.5, cap_style="square")
            for it, _ in walls(self.room.outline)
            if it in corners
        )
        grown = own.buffer(MARGIN, join_style="mitre").difference(shapely.union_all(taken)).union(own)
        return self.placed(max(shapely.get_parts(grown.simplify(1e-6)), key=lambda it: it.area))
