"""Measures floors, walls and stairs by what is seen of them, whatever their origins and trimmings."""

import math
from typing import NamedTuple

import numpy as np

from ..common.arrays import Floats
from ..common.matrices import turn_about_z
from ..scene.collision.triangles import normals_of
from .views import FROM_BEHIND, FROM_BELOW, FROM_THE_FRONT, View, view_of

_SAMPLES = 32
# As a share of a piece's height.
_DEEPEST_FOOTING = 0.15
# As shares of a flight's rise: the most that it may dip, and the most that one step may take.
_DIP, _HIGHEST_STEP = 0.03, 0.4


class Treads(NamedTuple):
    """The part of a flight that is walked on. It climbs along y, from its `foot` to its `head`."""

    foot: float
    head: float
    bottom: float
    top: float
    # The share of the piece's width that is as high as its middle.
    lane: float


def usual_height(view: View) -> float:
    """The height of most of what is seen."""
    return float(np.median(view.heights[view.is_seen])) if view.is_seen.any() else 0.0


def foot_of(bounds: Floats) -> float:
    """The height at which a piece stands on a floor. A little of it below its origin is a footing."""
    bottom, top = bounds[:, 2].tolist()
    return 0.0 if -_DEEPEST_FOOTING * (top - bottom) < bottom < 0 else float(bottom)


def floor_top(triangles: Floats) -> float:
    """The height at which a floor is walked on."""
    return usual_height(view_of(triangles, _SAMPLES))


def groove_depth(triangles: Floats) -> float:
    """How far below its top one can see into a floor's joints."""
    view = view_of(triangles, 2 * _SAMPLES)
    return usual_height(view) - float(view.heights[view.is_seen].min()) if view.is_seen.any() else 0.0


def has_cracks(triangles: Floats) -> bool:
    """Whether one can see through a tile, between its stones or along its rim."""
    return not view_of(triangles, 8 * _SAMPLES).is_seen.all()


def wall_faces(triangles: Floats) -> tuple[float, float]:
    """The y of the front and of the back of a wall that runs along x."""
    front, back = (usual_height(view_of(triangles @ it.T, _SAMPLES)) for it in (FROM_THE_FRONT, FROM_BEHIND))
    return -front, back


def shows_side(triangles: Floats, toward: Floats = FROM_BELOW) -> bool:
    """Whether a piece has faces toward one side. Engines do not draw the back of a face."""
    view = view_of(turned := triangles @ toward.T, _SAMPLES)
    if not view.is_seen.any():
        return False
    # Two faces in one plane, back to back, are seen from both sides.
    facing = view_of(own, _SAMPLES) if len(own := turned[normals_of(turned)[:, 2] > 0.5]) else None
    return bool(facing and facing.is_seen.sum() * facing.grain**2 > 0.7 * view.is_seen.sum() * view.grain**2)


def treads_of(triangles: Floats) -> Treads | None:
    """The treads of a flight or a ramp that climbs along y, if the piece is one."""
    view = view_of(triangles, 2 * _SAMPLES)
    width, bottom = len(view.heights), float(triangles[:, :, 2].min())
    lane = np.median(view.heights[width * 2 // 5 : width * 3 // 5 + 1], axis=0)
    if len(rows := np.flatnonzero(np.isfinite(lane))) < _SAMPLES / 2:
        return None
    heights = lane[rows]
    # Rounded edges fall off at both ends.
    top = float(np.median(np.sort(heights)[-3:]))
    rises, rise = np.diff(heights[1:-2], prepend=bottom), top - bottom
    is_steady = rises.min() >= -_DIP * rise and rises.max() <= _HIGHEST_STEP * rise
    if not (rise > 4 * view.grain and is_steady and heights[len(rows) // 4] < bottom + 0.6 * rise):
        return None
    is_alike = (np.abs(view.heights[:, rows] - heights) < 0.1 * rise).mean(axis=1) > 0.8
    foot, head = view.corner[1] + view.grain * (rows[[0, -1]] + (0, 1))
    return Treads(float(foot), float(head), bottom, top, float(is_alike.mean()))


def is_block(bounds: Floats) -> bool:
    """Whether a piece is about as deep as it is wide, and not flat. Such a wall is meant to fill a cell."""
    *sides, height = (bounds[1] - bounds[0]).tolist()
    return bool(min(sides) > 0.8 * max(sides) and height > 0.5 * max(sides))


def block_to_slab(turns: int) -> Floats:
    """The matrix that turns a block by quarters, and then presses it thin enough for the edge of a cell."""
    return np.asarray(np.diag((1, 0.25, 1, 1)) @ turn_about_z(turns * math.pi / 2))


def closed_height(triangles: Floats) -> float:
    """The height up to which a wall along x hides what is behind it. Above that, it may have battlements."""
    view = view_of(triangles @ FROM_THE_FRONT.T, _SAMPLES)
    open_rows = np.flatnonzero(~view.is_seen[1:-1].all(axis=0))
    return float(view.corner[1] + open_rows[0] * view.grain if len(open_rows) else triangles[:, :, 2].max())
