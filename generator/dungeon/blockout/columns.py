"""Builds a room that is not plain, on its own: each region of its plan is solid over heights of its own.

Lengths are whole millimeters, and heights count from the room's own floor.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from ...scene.meshing.regions import Regions, grown
from ...scene.meshing.skin import Columns, Skin, skins_of_columns
from ..heights.relief import Relief
from ..level import Door, PlacedRoom
from ..spec import Spec
from .floor_plan import Outline, doorway_box, is_pillar, outline_polygons
from .trapdoors import hatch_of


def room_skins(
    spec: Spec, room: PlacedRoom, doors: Sequence[Door], others: Sequence[Outline], slab: float
) -> list[Skin]:
    """A skin for each floor of a room, whose walls keep out of the `others`. A `slab` is in meters."""
    plan = _RoomPlan(spec, room, doors, others)
    columns, stories = plan.columns(_mm(slab))
    # Regions that are solid alike are of one kind, and the first kind is air.
    rows = np.hstack((columns.body, columns.roof, columns.is_walked, columns.is_doorway[:, None]))
    rows = np.vstack((np.zeros_like(rows[0]), rows * (columns.body | columns.roof).any(axis=1)[:, None]))
    kinds, numbers = np.unique(rows, axis=0, return_inverse=True)
    body, roof, is_walked, is_doorway = np.hsplit(kinds, np.cumsum([it.shape[1] for it in columns[1:4]]))
    nobody = np.zeros(len(plan.polygons), np.intp)
    regions = Regions(plan.polygons, numbers.ravel()[1:], nobody, nobody.astype(bool), shapely.Polygon())
    return skins_of_columns(
        regions, Columns(columns.heights, body, roof, is_walked, is_doorway[:, 0]), stories
    )


def _mm(meters: float) -> int:
    return round(meters * 1000)


class _RoomPlan:
    """One room's plan, cut into regions along every line at which something solid begins or ends."""

    def __init__(
        self, spec: Spec, room: PlacedRoom, doors: Sequence[Door], others: Sequence[Outline]
    ) -> None:
        self._spec, self._room = spec, room
        cell, half = _mm(spec.build.cell), _mm(spec.build.wall_thickness / 2)

        def scaled(area: BaseGeometry, by: int = cell) -> BaseGeometry:
            return shapely.transform(area, lambda it: np.rint(it * by))

        floor = scaled(shapely.Polygon(room.outline, [it for it in room.holes if not is_pillar(it)]))
        self._inner = grown(np.array([scaled(shapely.Polygon(room.outline, room.holes))]), -half)[0]
        self._outer = grown(np.array([floor]), half)[0]
        if others:
            self._outer = self._outer.difference(
                shapely.union_all(outline_polygons(others, cell)).difference(floor)
            )
        self._sections = [(scaled(it.area), it) for it in Relief(room).sections]
        # A corridor's slabs follow its floor, so that it can pass close over another. Where they step, each
        # part reaches a little into the next, which closes the step.
        self._follows = bool(room.connects and room.slopes)
        self._shells = [
            grown(np.array([area]), half // 2)[0].union(grown(np.array([area]), half)[0].difference(floor))
            for area, _ in self._sections * self._follows
        ]
        self._doorways = [(doorway_box(it, cell, half), it) for it in doors if not it.is_trapdoor]
        self._hatches = [
            (scaled(shapely.box(*hatch_of(spec, room, it)), 1000), it) for it in doors if it.is_trapdoor
        ]
        self._openings = [
            scaled(shapely.union_all([shapely.box(*box) for box in it]).simplify(0)) for it in room.openings
        ]
        inside = [*(it for it, _ in self._sections * (len(self._sections) > 1)), *self._openings]
        lines = [
            *shapely.boundary(
                [
                    self._inner,
                    self._outer,
                    *self._shells,
                    *(it for it, _ in (*self._doorways, *self._hatches)),
                ]
            ),
            *shapely.intersection(shapely.boundary(np.array(inside, object)), self._inner),
        ]
        self.polygons = shapely.orient_polygons(
            shapely.get_parts(shapely.polygonize([shapely.union_all(lines, grid_size=1)]))
        )
        self._spots = shapely.get_coordinates(shapely.point_on_surface(self.polygons)).T

    def columns(self, slab: int) -> tuple[Columns, list[slice]]:
        """What is solid over each region, and the layers of each of the room's floors."""
        build, room = self._spec.build, self._room
        base, thickness = room.base(build.floor_height), _mm(build.floor_thickness)
        spans = [(_mm(it.floor), _mm(it.ceiling)) for _, it in self._sections]
        lowest, highest = min(spans)[0], max(it for _, it in spans)
        shells = (
            [*zip(self._shells, spans, strict=True)] if self._follows else [(self._outer, (lowest, highest))]
        )
        cuts = [
            (
                area,
                sill := _mm(it.sill(build.floor_height) - base),
                sill + _mm(it.height or build.door_height),
            )
            for area, it in self._doorways
        ]
        decks = [_mm(room.rise_to(it, build.floor_height)) for it in room.floors[1:]]
        levels = {it for span in spans for it in span} | {it for _, *span in cuts for it in span}
        levels |= {it for _, (low, high) in shells for it in (low - slab, high + slab)}
        heights = np.array(sorted(levels.union(decks, (max(it - thickness, 1) for it in decks))))

        def layers(low: float, high: float) -> NDArray[np.bool_]:
            return np.asarray((heights[:-1] >= low) & (heights[1:] <= high))

        is_own, is_inner = self._within(self._outer), self._within(self._inner)
        body, solid = np.zeros((2, len(is_own), len(heights) - 1), bool)
        for area, (low, high) in shells:
            body[is_near := is_own & self._within(area)] |= layers(low - slab, high)
            solid[is_near] |= layers(low - slab, high + slab)
        for (area, _), (low, high) in zip(self._sections, spans, strict=True):
            body[is_air := is_inner & self._within(area)] &= ~layers(low, np.inf)
            solid[is_air] &= ~layers(low, high)
        for area, height in zip(self._openings, decks, strict=True):
            body[is_inner & ~self._within(area)] |= layers(max(height - thickness, 1), height)
        is_walked, is_doorway = is_inner[:, None] & (heights < np.inf), np.zeros_like(is_own)
        for area, sill, top in cuts:
            is_doorway |= (is_cut := self._within(area))
            body[is_cut] &= ~layers(sill, top)
            solid[is_cut] &= ~layers(sill, top)
            is_walked[is_cut] |= heights == sill
        for area, door in self._hatches:
            cut = layers(-np.inf, highest) if door.floor == room.floor else layers(highest, np.inf)
            body[is_cut := self._within(area)] &= ~(
                cut & layers(-np.inf, decks[0] - thickness if decks else np.inf)
            )
            solid[is_cut] &= ~cut
        starts = np.searchsorted(heights, [lowest - slab, *(max(it - thickness, 1) for it in decks), np.inf])
        stories = [slice(start, stop) for start, stop in pairwise(starts.tolist())]
        return Columns(heights / 1000, body, solid & ~body & build.ceilings, is_walked, is_doorway), stories

    def _within(self, area: BaseGeometry) -> NDArray[np.bool_]:
        return np.asarray(shapely.contains_xy(area, *self._spots))
