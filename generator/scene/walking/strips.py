"""Cuts triangles into strips, one for each row that they touch."""

from typing import NamedTuple

import numpy as np

from ...common.arrays import Floats, Indices, runs
from .runs import ROW, Runs, overlaps

# As a share of a row. It keeps the rows' borders off the edges of meshes, which like round numbers.
_ASKEW = 0.0137
# In millimeters. A strip that is no wider blocks all of its width, at whatever height.
_THIN = 10


class Rows(NamedTuple):
    """Rows along x of one depth, in meters."""

    depth: float

    def at(self, y: Floats | float) -> Floats:
        """Where among the rows these lie. Row n reaches from n to n + 1."""
        return np.asarray(y / self.depth - _ASKEW)

    def south_of(self, rows: Indices) -> Floats:
        """The y at which each row begins."""
        return np.asarray((rows + _ASKEW) * self.depth)


class Strips(NamedTuple):
    """The parts of triangles that lie in rows.

    Seen along y, each is a polygon. `x` and `z` hold its five corners, and `boxes` its bounds.
    """

    boxes: Runs
    triangles: Indices
    x: Floats
    z: Floats


def strips_of(triangles: Floats, rows: Rows, first: int, last: int, overhang: int = 0) -> Strips:
    """The strips from one row up to but not including another.

    With an `overhang`, each also takes in that many rows on both sides.
    """
    corners = np.take_along_axis(triangles, triangles[:, :, 1:2].argsort(axis=1), axis=1).T
    # A level edge gets a slight slant, so that it needs no case of its own.
    south, middle, north = rows.at(corners[1]) + np.array((0, 1e-6, 2e-6))[:, None]
    begins = np.maximum(np.floor(south).astype(np.intp) - overhang, first)
    counts = np.minimum(np.floor(north).astype(np.intp) + overhang + 1, last) - begins
    owners, steps = runs(np.maximum(counts, 0))
    row = begins[owners] + steps
    bend, origin, depth = (middle - south)[owners], row - south[owners], (north - south)[owners]
    near, far = np.maximum(origin - overhang, 0), np.minimum(origin + (overhang + 1), depth)
    along = np.array((near, np.clip(bend, near, far), far))
    before = np.minimum(along, bend)
    after, polygons = along - before, []
    for a, b, c in corners[::2] * 1000:
        start, long = a[owners], ((c - a) / (north - south))[owners]
        polygon = np.empty((5, len(owners)))
        polygon[:3] = (
            before * ((b - a) / (middle - south))[owners] + after * ((c - b) / (north - middle))[owners]
        )
        polygon[3], polygon[4] = far * long, near * long
        polygons.append(polygon + start)
    x, z = polygons
    boxes = Runs(*_positions(row, x.min(axis=0), x.max(axis=0)), _whole(z.min(axis=0)), _whole(z.max(axis=0)))
    return Strips(boxes, owners, x, z)


def terraces(strips: Strips, normals: Floats, rise: float) -> Runs:
    """Strips of floor as runs. One that slopes along x is cut into terraces of at most this rise, in mm."""
    boxes = strips.boxes
    nx, _, nz = normals[strips.triangles].T
    slopes, lengths = -nx / nz, boxes.stops - boxes.starts
    counts = np.ceil(np.abs(slopes) * lengths / rise).astype(np.intp)
    if (counts <= 1).all():
        return boxes
    counts = counts.clip(1, lengths)
    owners, steps = runs(counts)
    cut = boxes.only(owners)
    ends = (steps + np.arange(2)[:, None]) * lengths[owners] // counts[owners]
    # The heights of each strip's plane over the line x = 0 of its own.
    x = strips.x - (boxes.starts - boxes.rows * ROW)
    bases, climbs = strips.z - slopes * x, ends * slopes[owners]
    lows = _whole(bases.min(axis=0)[owners] + climbs.min(axis=0)).clip(cut.lows, cut.highs)
    highs = _whole(bases.max(axis=0)[owners] + climbs.max(axis=0)).clip(cut.lows, cut.highs)
    return Runs(cut.starts + ends[0], cut.starts + ends[1], lows, highs)


def in_the_way(strips: Strips, floor: Runs, step: int, headroom: int) -> tuple[Indices, Indices, Runs]:
    """Finds what stands on a floor, which is in order, or hangs too low over it.

    For each such thing, returns its strip, the run of the floor, and the stretch that it takes up.
    """
    ones, others = overlaps(floors_blocked_by(strips.boxes, step, headroom), floor)
    taken, ground = strips.boxes.only(ones), floor.highs[others]
    is_partly = (taken.lows < ground + step) | (taken.highs > ground + headroom)
    wide = np.flatnonzero(is_partly & (taken.stops - taken.starts > _THIN))
    west, east = _between(
        strips.x[:, ones[wide]], strips.z[:, ones[wide]] - ground[wide], step + 0.4, headroom - 0.4
    )
    taken.starts[wide], taken.stops[wide] = _positions(taken.rows[wide], west, east)
    is_met = (taken.starts < floor.stops[others]) & (taken.stops > floor.starts[others])
    return ones[is_met], others[is_met], taken.only(is_met)


def floors_blocked_by(boxes: Runs, step: int, headroom: int) -> Runs:
    """Where the top of a floor must lie for each box to be in the way of a player on it."""
    return boxes._replace(lows=boxes.lows - headroom + 1, highs=boxes.highs - step - 1)


def _between(x: Floats, z: Floats, bottom: float, top: float) -> tuple[Floats, Floats]:
    """The least and the greatest x of each polygon between two heights, which it must reach."""
    dx, dz = np.roll(x, -1, axis=0) - x, np.roll(z, -1, axis=0) - z
    dz[dz == 0] = 1e-9
    one, other = (bottom - z) / dz, (top - z) / dz
    enters, leaves = np.maximum(np.minimum(one, other), 0), np.minimum(np.maximum(one, other), 1)
    ends, misses = (x + dx * enters, x + dx * leaves), enters > leaves
    west = np.where(misses, x.max(axis=0), np.minimum(*ends)).min(axis=0)
    return west, np.maximum(np.where(misses, west, np.maximum(*ends)).max(axis=0), west)


def _positions(rows: Indices, west: Floats, east: Floats) -> tuple[Indices, Indices]:
    return rows * ROW + _whole(west), rows * ROW + _whole(east) + 1


def _whole(values: Floats) -> Indices:
    return np.rint(values).astype(np.intp)
