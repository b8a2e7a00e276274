"""The most open spot of a floor, where a room's origin, anchor and label go."""

from collections.abc import Sequence

import numpy as np
import shapely

from ..plane import Point, bounds

_MOST_SAMPLES_ACROSS = 64


def open_spot(ring: Sequence[Point]) -> tuple[float, float]:
    """The point on the half-cell grid that is farthest from the walls; of several, the most central."""
    west, south, east, north = bounds(ring)
    if len(ring) == 4:
        return (west + east) / 2, (south + north) / 2
    floor = shapely.Polygon(ring)
    xs, ys = (_samples(sorted(set(coordinates))) for coordinates in zip(*ring, strict=True))
    x, y = (grid.ravel() for grid in np.meshgrid(xs, ys))
    inside = shapely.contains_xy(floor, x, y)
    x, y = x[inside], y[inside]
    clearance = shapely.distance(floor.exterior, shapely.points(x, y)).round(6)
    off_center = np.hypot(x - floor.centroid.x, y - floor.centroid.y).round(6)
    best = np.lexsort((off_center, -clearance))[0]
    return float(x[best]), float(y[best])


def _samples(walls: list[int]) -> list[float]:
    """Even steps across the floor, and the middle between each two walls so that no narrow part is missed."""
    step = 1 + 2 * (walls[-1] - walls[0]) // _MOST_SAMPLES_ACROSS
    middles = {(walls[index] + walls[index + 1]) / 2 for index in range(len(walls) - 1)}
    return sorted(middles.union(half / 2 for half in range(2 * walls[0], 2 * walls[-1], step)))
