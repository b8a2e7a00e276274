"""The most open spot of a floor, where a room's origin, anchor and label go."""

from functools import lru_cache

import numpy as np
import shapely

from ..common.plane import Point, bounds, box_ring, transformed, untransformed
from .level import PlacedRoom
from .spec import MAX_TEMPLATES, Spec

Ring = tuple[Point, ...]
Spot = tuple[float, float]

_MOST_SAMPLES_ACROSS = 64


def origin_of(spec: Spec, room: PlacedRoom) -> Spot:
    """Where a room's origin lies, in its template's coordinates.

    That of a routed corridor is on a bend, and that of stairs is on the lowest landing.
    """
    if room.path:
        half = room.path_width / 2
        x, y = room.path[(len(room.path) - 1) // 2]
        return x + half, y + half
    if room.form:
        box, side, _, _ = room.flights[0]
        half = (box[3 - side % 2] - box[1 - side % 2]) / 2
        return half, half
    template = spec.templates[room.template]
    return open_spot(template.ring, template.hole_rings)


def anchor_of(spec: Spec, room: PlacedRoom) -> Spot:
    """Where a room's anchor lies, in its template's coordinates: at its origin, or clear of its stairs."""
    if room.form or not room.flights:
        return origin_of(spec, room)
    template, steps = spec.templates[room.template], box_ring(room.flights[0].box)
    return open_spot(
        template.ring, (*template.hole_rings, tuple(untransformed(steps, room.transform, room.offset)))
    )


def in_level(spot: Spot, room: PlacedRoom) -> Spot:
    """Convert a spot from a room's template coordinates to the level's."""
    return transformed([spot], room.transform, room.offset)[0]


@lru_cache(2 * MAX_TEMPLATES)
def open_spot(ring: Ring, holes: tuple[Ring, ...] = ()) -> Spot:
    """The point on the half-cell grid that is farthest from the walls; of several, the most central."""
    west, south, east, north = box = bounds(ring)
    if set(ring) == set(box_ring(box)) and not holes:
        return (west + east) / 2, (south + north) / 2
    floor = shapely.Polygon(ring).difference(shapely.union_all([shapely.Polygon(it) for it in holes]))
    xs, ys = (
        _samples(sorted(set(coordinates)))
        for coordinates in zip(*ring, *(corner for hole in holes for corner in hole), strict=True)
    )
    x, y = (grid.ravel() for grid in np.meshgrid(xs, ys))
    inside = shapely.contains_xy(floor, x, y)
    if not inside.any():
        return (spot := floor.point_on_surface()).x, spot.y
    x, y = x[inside], y[inside]
    clearance = shapely.distance(floor.boundary, shapely.points(x, y)).round(6)
    off_center = np.hypot(x - floor.centroid.x, y - floor.centroid.y).round(6)
    best = np.lexsort((off_center, -clearance))[0]
    return float(x[best]), float(y[best])


def _samples(walls: list[int]) -> list[float]:
    """Even steps across the floor, and the middle between each two walls so that no narrow part is missed."""
    step = 1 + 2 * (walls[-1] - walls[0]) // _MOST_SAMPLES_ACROSS
    middles = {(walls[index] + walls[index + 1]) / 2 for index in range(len(walls) - 1)}
    return sorted(middles.union(half / 2 for half in range(2 * walls[0], 2 * walls[-1], step)))
