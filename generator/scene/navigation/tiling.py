"""Footholds as few triangles, whose edges meet end to end."""

import numpy as np
import shapely

from ...common.arrays import Floats, distinct_rows
from .footholds import Footholds
from .sampling import CELL, keys_of

# In cells. Small patches keep triangles short, which gives straighter paths.
_PATCH = 64
# For each way, the ends of a cell's edge there, lesser first.
_ENDS = np.array((((1, 0), (1, 1)), ((0, 1), (1, 1)), ((0, 0), (0, 1)), ((0, 0), (1, 0))))


def tiled(footholds: Footholds) -> Floats:
    """Cover the footholds with triangles that face up."""
    if not len(footholds.x):
        return np.empty((0, 3, 3))
    cells, slopes = np.column_stack((footholds.x, footholds.y)), footholds.slopes
    squares, within = np.divmod(cells, _PATCH)
    planes = np.column_stack((slopes * 400, (footholds.z - (slopes * within).sum(axis=1)) * 20))
    # The odd offset keeps round measures away from the steps.
    patches = distinct_rows(np.hstack((squares, np.floor(planes + 0.4321).astype(np.int64))))[1]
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
    starts, stops = order[is_corner[order, 0]], order[is_corner[order, 1]]
    lines = shapely.linestrings(points[np.column_stack((vertices[starts, 0], vertices[stops, 1]))])
    areas = shapely.build_area(shapely.multilinestrings(lines, indices=patches[owners[starts]]))
    corners = shapely.get_coordinates(shapely.constrained_delaunay_triangles(areas), include_z=True)
    triangles = corners.reshape(-1, 4, 3)[:, :3]
    (ax, ay), (bx, by) = (triangles[:, 1:, :2] - triangles[:, :1, :2]).transpose(1, 2, 0)
    return np.where((ax * by > ay * bx)[:, None, None], triangles, triangles[:, ::-1])
