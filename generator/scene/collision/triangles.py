"""Cutting and sampling triangles, which are arrays of three corners each."""

from typing import NamedTuple

import numpy as np

from ...common.arrays import Floats, Indices, cross, runs, unit

# Keeps samples off the edges of meshes, which like round numbers.
_ASKEW = np.array((0.5 + 1.37e-4, 0.5 + 2.91e-4))
_FLAT = 1e-5


class Hits(NamedTuple):
    """Where upright lines through the middles of cells meet triangles."""

    x: Indices
    y: Indices
    z: Floats
    triangle: Indices


def areas_along_normals(triangles: Floats) -> Floats:
    """Each triangle's normal, with its area for a length."""
    return np.asarray(cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) / 2)


def normals_of(triangles: Floats) -> Floats:
    """Each triangle's unit normal."""
    return unit(areas_along_normals(triangles))


def with_area(triangles: Floats) -> Floats:
    """The triangles that are not degenerate."""
    return np.asarray(triangles[np.abs(areas_along_normals(triangles)).max(axis=1) > 1e-9])


def hits_from_above(triangles: Floats, cell: float) -> Hits:
    """Find where upright lines through the middles of cells meet the triangles.

    Cell (0, 0) has its corner at the origin. A line through a shared edge meets one triangle.
    """
    numbers = np.flatnonzero(np.abs(normals_of(triangles)[:, 2]) > 1e-4)
    corners = triangles[numbers]
    corners[:, :, :2] = corners[:, :, :2] / cell - _ASKEW
    south, middle, north = np.take_along_axis(corners, corners[:, :, 1:2].argsort(axis=1), axis=1).swapaxes(
        0, 1
    )
    first = np.ceil(south[:, 1]).astype(np.intp)
    owners, rows = runs(np.ceil(north[:, 1]).astype(np.intp) - first)
    y, south, middle, north = rows + first[owners], south[owners], middle[owners], north[owners]
    is_low = (y < middle[:, 1])[:, None]
    one = _at(south, north, y)
    other = _at(np.where(is_low, south, middle), np.where(is_low, middle, north), y)
    west, east = np.ceil(np.sort((one[:, 0], other[:, 0]), axis=0)).astype(np.intp)
    row, columns = runs(east - west)
    slopes = (other[:, 2] - one[:, 2]) / np.where(east > west, other[:, 0] - one[:, 0], 1)
    x = columns + west[row]
    return Hits(x, y[row], one[row, 2] + slopes[row] * (x - one[row, 0]), numbers[owners[row]])


def _at(start: Floats, end: Floats, y: Indices) -> Floats:
    return np.asarray(start + (end - start) * ((y - start[:, 1]) / (end[:, 1] - start[:, 1]))[:, None])


def edge_points(triangles: Floats, spacing: float) -> Floats:
    """Points along the triangles' edges, at most `spacing` apart on each axis."""
    starts = triangles.reshape(-1, 3)
    spans = np.roll(triangles, -1, axis=1).reshape(-1, 3) - starts
    counts = np.abs(spans).max(axis=1) // spacing + 1
    owners, steps = runs(counts.astype(np.intp))
    return np.asarray(starts[owners] + spans[owners] * (steps / counts[owners])[:, None])


def split(triangles: Floats, axis: int, at: float) -> tuple[Floats, Floats]:
    """Cut triangles into those below and above a plane. A face in it goes with the solid behind it."""
    offsets = triangles[:, :, axis] - at
    reaches_down, reaches_up = offsets.min(axis=1) < -_FLAT, offsets.max(axis=1) > _FLAT
    crosses, flat = reaches_down & reaches_up, triangles[~reaches_down & ~reaches_up]
    faces_up = areas_along_normals(flat)[:, axis] > 0
    is_above = offsets[crosses] > 0
    is_tip_above = is_above.sum(axis=1) == 1
    tips = (is_above == is_tip_above[:, None]).argmax(axis=1)
    order = ((tips[:, None] + np.arange(3)) % 3)[:, :, None]
    tip, b, c = np.take_along_axis(triangles[crosses], order, axis=1).swapaxes(0, 1)
    p, q = (tip + (it - tip) * ((at - tip[:, axis]) / (it - tip)[:, axis])[:, None] for it in (b, c))
    parts = np.concatenate([np.stack(it, axis=1) for it in ((tip, p, q), (p, b, c), (p, c, q))])
    is_up = np.concatenate((is_tip_above, ~is_tip_above, ~is_tip_above))
    return (
        np.concatenate((triangles[reaches_down & ~crosses], flat[faces_up], with_area(parts[~is_up]))),
        np.concatenate((triangles[reaches_up & ~crosses], flat[~faces_up], with_area(parts[is_up]))),
    )
