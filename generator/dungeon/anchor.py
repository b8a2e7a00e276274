"""The most open spot of a floor, where a room's origin, anchor and label go."""

from functools import lru_cache

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ..common.arrays import Floats
from ..common.lattice import SQUARE
from ..common.matrices import transform_matrix, translation
from ..common.plane import bounds, box_ring, quarter_turns, transformed, untransformed
from .clearance import Clearance, OpenFloor, clearance_of, is_open_throughout
from .level import PlacedRoom
from .spec import MAX_TEMPLATES, Spec, Template
from .stretching import Ring, template_of

Spot = tuple[float, float]

_MOST_SAMPLES_ACROSS = 64


def origin_of(spec: Spec, room: PlacedRoom) -> Spot:
    """Where a room's origin lies, in its template's coordinates.

    That of a routed corridor is on a bend, and that of stairs is on the lowest landing. Stretching a room
    leaves its origin, so that what hangs from the room stays put.
    """
    if room.path:
        half = room.path_width / 2
        x, y = room.path[(len(room.path) - 1) // 2]
        return x + half, y + half
    if room.form == "spiral":
        return ((room.box[2] - room.box[0]) / 4,) * 2
    if room.form:
        box, side, _, _ = room.flights[0]
        half = (box[3 - side % 2] - box[1 - side % 2]) / 2
        return half, half
    template = spec.templates[room.template]
    return open_spot(template.ring, template.hole_rings)


def anchor_of(spec: Spec, room: PlacedRoom) -> Spot:
    """Where a room's anchor lies, in its template's coordinates.

    That is its most open spot at the room's own height, clear of stairs and props, that the doors lead to.
    """
    if room.form:
        return origin_of(spec, room)
    template, clearance = template_of(spec, room), clearance_of(spec)
    spot, holes = open_spot(template.ring, template.hole_rings), template.hole_rings
    uneven = [] if room.connects else [it.box for it in room.terraces] + [it.box for it in room.slopes]
    if boxes := [it.box for it in room.flights[:1]] + uneven:
        holes = (*holes, *(tuple(untransformed(box_ring(it), room.transform, room.offset)) for it in boxes))
        spot = open_spot(template.ring, holes)
    if is_open_throughout(template, clearance) and not uneven:
        return spot
    return _on_open_floor(
        spot, template.ring, template.hole_rings, holes[len(template.holes) :], template.obstacles, clearance
    )


@lru_cache(2 * MAX_TEMPLATES)
def _on_open_floor(
    spot: Spot,
    ring: Ring,
    holes: tuple[Ring, ...],
    steps: tuple[Ring, ...],
    obstacles: BaseGeometry | None,
    clearance: Clearance,
) -> Spot:
    """The spot itself if the player gets there, and else the most open one that the player does get to."""
    floor = OpenFloor(Template(outline=ring, holes=holes, obstacles=obstacles), clearance).main
    if steps:
        # Steps may make another part the largest, but the doors lead to this one.
        obstacles = shapely.union_all([obstacles, *map(shapely.Polygon, steps)])
        parts = OpenFloor(Template(outline=ring, holes=holes, obstacles=obstacles), clearance).parts
        floor = max(filter(floor.intersects, parts), key=lambda it: round(it.area, 6), default=floor)
    if floor.is_empty or shapely.intersects_xy(floor, *spot):
        return spot
    x, y = shapely.maximum_inscribed_circle(floor, 0.01).coords[0]
    return round(x, 2), round(y, 2)


def in_level(spot: Spot, room: PlacedRoom) -> Spot:
    """Convert a spot from a room's template coordinates to the level's."""
    return transformed([spot], room.transform, room.offset)[0]


def frame_of(spec: Spec, room: PlacedRoom) -> Floats:
    """The matrix from a room's node to the level."""
    (x, y), cell = in_level(origin_of(spec, room), room), spec.build.cell
    place = translation(x * cell, y * cell, room.base(spec.build.floor_height))
    return place @ transform_matrix(SQUARE, quarter_turns(room.transform))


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
