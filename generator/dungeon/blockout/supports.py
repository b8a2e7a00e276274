"""The columns that hold up a room where nothing lies under it."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from ...common.plane import Point, walls
from ..level import Level, PlacedRoom
from ..spec import Spec

# In meters.
_WIDEST_SPAN, _SHORTEST = 8.0, 0.4


class Support(NamedTuple):
    """A column under a corner of a cell, between two heights of the level, in meters."""

    at: Point
    bottom: float
    top: float


def supports_of(
    spec: Spec, level: Level, room: PlacedRoom, around: Sequence[PlacedRoom]
) -> Iterator[Support]:
    """Columns along a room's walls, down to the level's lowest floor or to a roof. None enters a room."""
    if room.id not in spec.rooms or not spec.rooms[room.id].supports:
        return
    sizes, slab = (spec.build.floor_height, spec.build.wall_height), spec.build.floor_thickness
    top = room.extent(*sizes)[0] - slab / 2
    below = [it for it in around if it is not room and it.extent(*sizes)[0] < top]
    ground = min(it.extent(*sizes)[0] for it in level.rooms) - slab
    for at in _spots(room, spec.build.cell):
        under = [it for it in below if shapely.Polygon(it.outline).distance(shapely.Point(at)) < 0.5]
        bottom = max((it.extent(*sizes)[1] for it in under), default=ground)
        if top - bottom >= _SHORTEST and (
            not under or (spec.build.ceilings and not any(it.slopes for it in under))
        ):
            yield Support(at, bottom, top)


def support_width(spec: Spec) -> float:
    """How thick a column is, in meters."""
    return min(2 * spec.build.wall_thickness, spec.build.cell / 2)


def _spots(room: PlacedRoom, cell: float) -> Iterator[Point]:
    for start, end in walls(room.outline):
        steps = math.gcd(*np.subtract(end, start).tolist())
        count = min(math.ceil(math.dist(start, end) * cell / _WIDEST_SPAN), steps)
        for share in (round(it * steps / count) for it in range(count)):
            x, y = (a + (b - a) // steps * share for a, b in zip(start, end, strict=True))
            yield x, y
