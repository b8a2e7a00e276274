"""Where in a template the player fits, and which of its doors lead there."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ..common.plane import NORMALS, length, lies_on, untransformed
from .door_rules import Stretch, stretches_of
from .level import Level
from .spec import Spec, Template
from .stretching import template_of

# As a share of a cell. A kit's walls and pillars stand out about this far, whatever the blockout's do.
_KIT_WALL = 0.13
# In cells, for rounding errors.
_SLACK = 1e-5


class Clearance(NamedTuple):
    """What the player needs on a floor, in cells.

    `wall` is how far a wall stands into a room. The rest are half of a way's width: between walls along x
    or y, and between any others.
    """

    wall: float
    square: float
    slanted: float


def clearance_of(spec: Spec) -> Clearance:
    """What the spec's player needs."""
    cell, player = spec.build.cell, spec.player
    is_dressed = any(theme.wall for theme in spec.themes.values())
    wall = max(spec.build.wall_thickness / 2 / cell, _KIT_WALL * is_dressed)
    return Clearance(wall, player.ample_width / 2 / cell, player.ample_slanted_width / 2 / cell)


def opening_of(spec: Spec, cells: int) -> float:
    """The width of the blockout's opening for a door of so many cells, in meters."""
    return round(cells * spec.build.cell - spec.build.wall_thickness, 6)


class OpenFloor:
    """The parts of a template's floor in which the middle of the player can be, in cells."""

    def __init__(self, template: Template, clearance: Clearance) -> None:
        self._half = clearance.slanted if template.is_irregular else clearance.square
        self._depth = clearance.wall + self._half
        floor: BaseGeometry = shapely.Polygon(template.ring, template.hole_rings).buffer(
            -clearance.wall, join_style="mitre"
        )
        if template.obstacles:
            floor = floor.difference(template.obstacles)
        self.parts = [it for it in shapely.get_parts(floor.buffer(_SLACK - self._half, 4)) if it.area]

    @property
    def main(self) -> shapely.Polygon:
        """Its largest part, which holds the room's anchor."""
        return max(self.parts, key=lambda it: round(it.area, 6), default=shapely.Polygon())

    def passable(self, stretch: Stretch) -> Iterator[Stretch]:
        """The parts of a stretch in which every door leads to the main part."""
        along = np.array((0, 1) if stretch.low[0] == stretch.high[0] else (1, 0))
        lows = (
            stretch.low + along * np.arange(length((stretch.low, stretch.high)) - stretch.width + 1)[:, None]
        )
        # The line before each door on which the player stands to go through it.
        inset = min(max(self._depth, 0.5), stretch.width / 2) - _SLACK
        ends = lows[:, None] + along * np.array(((inset,), (stretch.width - inset,)))
        fronts = shapely.linestrings(ends - np.array(NORMALS[stretch.side]) * self._depth)
        is_passable = shapely.dwithin(self.main, fronts, _SLACK).tolist()
        for is_kept, doors in groupby(zip(lows.tolist(), is_passable, strict=True), lambda it: it[1]):
            if is_kept:
                (first, _), *_ = run = list(doors)
                yield stretch._replace(
                    low=tuple(first), high=tuple((run[-1][0] + along * stretch.width).tolist())
                )


def is_open_throughout(template: Template, clearance: Clearance) -> bool:
    """Whether the player fits every cell of a template, which is then known without measuring."""
    return clearance.wall + clearance.square <= 0.5 + _SLACK and not template.is_irregular


def passable_stretches(spec: Spec, template: Template, width: int = 0) -> list[Stretch]:
    """The stretches of a template in which any door lets the player through and into the room."""
    clearance, least = clearance_of(spec), spec.player.ample_width
    stretches = stretches_of(template, width)
    wide_enough = {cells for cells in {it.width for it in stretches} if opening_of(spec, cells) >= least}
    wide = [it for it in stretches if it.width in wide_enough]
    if is_open_throughout(template, clearance):
        return wide
    floor = OpenFloor(template, clearance)
    return sorted({part for stretch in wide for part in floor.passable(stretch)})


def has_door_behind_props(spec: Spec, level: Level) -> bool:
    """Whether a level has a door that its template's props block, where that template has others."""
    doors = level.doors_by_room()
    for room in (it for it in level.rooms if not it.form and spec.templates[it.template].obstacles):
        free = passable_stretches(spec, template_of(spec, room))
        for door in doors[room.id] if free else ():
            start, end = untransformed((door.start, door.end), room.transform, room.offset)
            if not any(lies_on((start, end), (it.low, it.high)) for it in free):
                return True
    return False
