"""Keeps the ways between a room's doors and its anchor wide enough for the player."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import shapely

from ...common.arrays import Floats, moved
from ...common.plane import box_ring
from ...kits.shape import Shape
from ...scene.collision.triangles import split
from ..clearance import clearance_of
from .rooms import RoomPlan


def footprint_of(plan: RoomPlan, piece: str, matrix: Floats) -> shapely.Geometry:
    """The floor that a piece takes from the player, in local coordinates. `matrix` sets it in its room."""
    player, story = plan.spec.player, plan.rise
    upright = (*matrix[2, :3].round(6).tolist(), round(matrix[2, 3] - story, 6))
    corners = moved(_corners_in_the_way(plan.kit[piece], upright, player.step, player.clear_height), matrix)
    return shapely.MultiPoint(plan.in_cells(corners[:, :2])).convex_hull


@lru_cache(512)
def _corners_in_the_way(shape: Shape, upright: tuple[float, ...], step: float, headroom: float) -> Floats:
    """The corners, seen from above, of the part of an upright piece that a player would walk into."""
    bottom, top = ((it - upright[3]) / upright[2] for it in (step, headroom))
    points = split(split(shape.triangles, 2, bottom)[1], 2, top)[0].reshape(-1, 3)
    outline = shapely.get_coordinates(shapely.convex_hull(shapely.multipoints(points[:, :2])))
    return np.column_stack((outline, np.zeros(len(outline))))


def leaving_lanes(plan: RoomPlan, footprints: Sequence[shapely.Geometry]) -> list[bool]:
    """Whether each piece may stay.

    One that would part doors and the anchor, after those before it, may not.
    """
    wall, square, slanted = clearance_of(plan.spec)
    half = slanted if plan.slanted_walls else square
    flights = (
        shapely.Polygon(plan.local(box_ring(it.box))) for it in plan.room.flights if it.bottom == plan.floor
    )
    uneven = (shapely.box(x, y, x + 1, y + 1) for x, y in plan.floor_heights)
    inside = plan.area.buffer(-wall, join_style="mitre").difference(shapely.union_all([*flights, *uneven]))
    free, taken = inside.buffer(-half + 1e-5, 4), shapely.buffer(footprints, slanted, quad_segs=4)
    stops = [shapely.Point(plan.anchor), *_door_fronts(plan, wall + half), *_stair_feet(plan, half)]
    joined = _joined(free, stops)
    if _joined(free.difference(shapely.union_all(taken)), stops) == joined:
        return [True] * len(footprints)
    stays = []
    for area in taken:
        stays.append(_joined(left := free.difference(area), stops) == joined)
        free = left if stays[-1] else free
    return stays


def _joined(free: shapely.Geometry, stops: Sequence[shapely.Geometry]) -> list[list[bool]]:
    """Which stops each part of a floor has, for the parts that have any."""
    touches = shapely.dwithin(shapely.get_parts(free)[:, None], stops, 1e-3)
    return sorted(touches[touches.any(axis=1)].tolist())


def _door_fronts(plan: RoomPlan, depth: float) -> list[shapely.Geometry]:
    """Where the player stands before each door. Of the two spots beside it, one lies outside."""
    middles = (
        (np.add(start, end) / 2, np.sign(np.subtract(end, start))[::-1] * depth) for start, end in plan.doors
    )
    return [shapely.MultiPoint((middle - across, middle + across)) for middle, across in middles]


def _stair_feet(plan: RoomPlan, half: float) -> list[shapely.Point]:
    feet = []
    flights = [it[:2] for it in plan.room.flights if it.bottom == plan.floor]
    flights += ((it.box, it.side ^ way) for it in plan.room.slopes for way in (0, 2))
    for box, side in flights:
        # The walls of a box run south, east, north and west.
        ring = plan.local(box_ring(box))
        foot, head = (np.add(ring[(side + it) % 4], ring[(side + it + 1) % 4]) / 2 for it in (3, 1))
        feet.append(shapely.Point(foot + np.sign(foot - head) * half))
    return feet
