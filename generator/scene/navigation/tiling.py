"""Footholds as few triangles, whose edges meet end to end."""

from dataclasses import replace
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from ...common.arrays import Floats, Indices, components, distinct_rows
from .footholds import Footholds
from .sampling import CELL, keys_of

# In cells. Small patches keep triangles short, which gives straighter paths.
_PATCH = 128
# In cells. It takes out the steps of a slanted rim, and dents of one cell.
_STRAIGHTENING = 1.05
# In cells, and in meters.
_LARGEST_BUMP, _HIGHEST_BUMP = 48, 0.3
# For each way, the ends of a cell's edge there, lesser first.
_ENDS = np.array((((1, 0), (1, 1)), ((0, 1), (1, 1)), ((0, 0), (0, 1)), ((0, 0), (1, 0))))


def tiled(footholds: Footholds) -> Floats:
    """Cover the footholds with triangles that face up."""
    if not len(footholds.x):
        return np.empty((0, 3, 3))
    footholds = _leveled(footholds)
    cells, slopes, patches = (
        np.column_stack((footholds.x, footholds.y)),
        footholds.slopes,
        _patches(footholds),
    )
    ways, owners = np.nonzero(np.append(patches, -1)[footholds.beside] != patches)
    ends = cells[owners, None] + _ENDS[ways]
    heights = footholds.z[owners, None] + ((_ENDS[ways] - 0.5) * slopes[owners, None]).sum(axis=2)

    keys = keys_of(ends[:, :, 0], ends[:, :, 1], heights).ravel()
    order, vertices = np.argsort(keys, kind="stable"), np.empty(len(keys), np.intp)
    is_last = np.diff(keys[order], append=2**62) > 1000
    vertices[order] = is_last.cumsum() - is_last
    points = np.column_stack((ends.reshape(-1, 2) * CELL, heights.ravel()))[order[is_last]]
    vertices = vertices.reshape(-1, 2)
    # Where borders bend or meet. Every patch keeps these, so no edge ends in the middle of another.
    is_corner = np.isin(vertices, np.intersect1d(vertices[ways % 2 == 0], vertices[ways % 2 == 1]))

    along, across = (ends[np.arange(len(ways)), 0, axis] for axis in (1 - ways % 2, ways % 2))
    order = np.lexsort((along, across, ways, patches[owners]))
    # A border may also end at no corner, as a slit in a patch does.
    is_first = is_corner[order, 0] | (vertices[order, 0] != np.roll(vertices[order, 1], 1))
    starts, stops = order[is_first], order[np.roll(is_first, -1)]
    lines = shapely.linestrings(points[np.column_stack((vertices[starts, 0], vertices[stops, 1]))])
    is_rim = footholds.beside[ways, owners] < 0
    areas = _areas_within(lines, patches[owners[starts]], is_rim[starts])
    corners = shapely.get_coordinates(shapely.constrained_delaunay_triangles(areas), include_z=True)
    triangles = corners.reshape(-1, 4, 3)[:, :3]
    (ax, ay), (bx, by) = (triangles[:, 1:, :2] - triangles[:, :1, :2]).transpose(1, 2, 0)
    return np.where((ax * by > ay * bx)[:, None, None], triangles, triangles[:, ::-1])


def _patches(footholds: Footholds) -> Indices:
    """Numbers the footholds by the square and the plane that they lie in."""
    squares, within = np.divmod(np.column_stack((footholds.x, footholds.y)), _PATCH)
    planes = np.column_stack(
        (footholds.slopes * 400, (footholds.z - (footholds.slopes * within).sum(axis=1)) * 20)
    )
    # The odd offset keeps round measures away from the steps.
    return distinct_rows(np.hstack((squares, np.floor(planes + 0.4321).astype(np.int64))))[1]


def _leveled(footholds: Footholds) -> Footholds:
    """The footholds with rubble pressed into the floor around it, since each bump costs polygons."""
    patches, z, slopes = _patches(footholds), footholds.z.copy(), footholds.slopes.copy()
    ways, ones = np.nonzero(np.append(patches, -1)[footholds.beside[:2]] == patches)
    areas = components(len(z), ones, footholds.beside[ways, ones])
    lows, highs = z.copy(), z.copy()
    np.minimum.at(lows, areas, z)
    np.maximum.at(highs, areas, z)
    # The foot of a narrow ramp is no bump.
    is_small = (np.bincount(areas)[areas] < _LARGEST_BUMP) & ((highs - lows)[areas] < _HIGHEST_BUMP)
    is_floor = np.append(~is_small & (np.abs(slopes).max(axis=1) < 1e-3), False)
    for _ in range(_LARGEST_BUMP // 8):
        for beside in footholds.beside:
            bumps = np.flatnonzero(is_small & ~is_floor[:-1] & is_floor[beside])
            bumps = bumps[np.abs(z[bumps] - z[beside[bumps]]) < _HIGHEST_BUMP]
            z[bumps], slopes[bumps], is_floor[bumps] = z[beside[bumps]], 0, True
    return replace(footholds, z=z, slopes=slopes)


def _areas_within(lines: NDArray[Any], patches: Indices, is_rim: NDArray[np.bool_]) -> NDArray[Any]:
    """The area of each patch, with the steps of its rim made straight. Borders between patches stay."""
    rims = np.full(patches.max() + 1, shapely.MultiLineString(), object)
    shapely.multilinestrings(lines[is_rim], indices=patches[is_rim], out=rims)
    chains, owners = shapely.get_parts(shapely.line_merge(rims), return_index=True)
    chains, owners = np.append(chains, lines[~is_rim]), np.append(owners, patches[~is_rim])
    order = np.argsort(owners, kind="stable")
    outlines = shapely.multilinestrings(chains[order], indices=owners[order])
    return np.asarray(shapely.build_area(shapely.simplify(outlines, _STRAIGHTENING * CELL)))
