"""The part of a level floor that things take from a player."""

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...common.arrays import Floats
from ...schema.player import Player
from .floor import Gauge
from .runs import ROW, Runs, merged, stacks
from .strips import in_the_way, strips_of


def footprint_of(triangles: Floats, player: Player) -> BaseGeometry:
    """Where some triangles are in the way of a player who stands at the height 0, in meters."""
    gauge, heights = Gauge(player), triangles[:, :, 2]
    triangles = triangles[(heights.max(axis=1) > player.step) & (heights.min(axis=1) < player.clear_height)]
    if not len(triangles):
        return shapely.Polygon()
    first, last = gauge.rows_of(np.array((triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1)))))
    origins, level = np.arange(first, last) * ROW, np.zeros(last - first, np.intp)
    floor = Runs(origins - ROW // 4, origins + ROW // 4, level, level)
    taken = in_the_way(strips_of(triangles, gauge.rows, first, last), floor, gauge.step, gauge.headroom)[2]
    boxes, depths = stacks(merged(taken._replace(lows=taken.lows * 0, highs=taken.highs * 0)))
    west, east = (np.array(boxes[:2]) - boxes.rows * ROW) / 1000
    return shapely.union_all(
        shapely.box(west, gauge.rows.south_of(boxes.rows), east, gauge.rows.south_of(boxes.rows + depths))
    )
