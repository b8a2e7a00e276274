"""The platforms and pits of a floor that an artist modeled."""

from collections import defaultdict

import numpy as np
import shapely
from numpy.typing import NDArray

from ...common.arrays import Floats
from ...common.plane import Box, Point, boxes_of
from .platforms import Ring, cell_shares

# In meters. A lesser step is detail, and what lies over so much air is a roof.
_LEAST_STEP, _LEAST_HEADROOM = 0.15, 1.0
_SAMPLES = np.array(((0.27, 0.26), (0.73, 0.28), (0.26, 0.72), (0.74, 0.73)))


def modeled_heights(
    triangles: Floats, ring: Ring, holes: tuple[Ring, ...], usual: float
) -> tuple[float, dict[float, list[Box]], bool]:
    """The height of a floor, the boxes at each other height above that, and whether any cell is not level.

    The triangles have x and y in cells. The floor is at 0 if any cell is, and else at `usual`.
    """
    turns = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])[:, 2]
    is_up = turns > 0 if turns.max() > 0 else turns < 0
    if np.ptp(triangles[is_up, :, 2]) < _LEAST_STEP:
        return usual, {}, False
    cells = list(cell_shares(ring, holes))
    samples = _surfaces(triangles, is_up, (np.array(cells)[:, None] + _SAMPLES).reshape(-1, 2)).reshape(
        len(cells), -1
    )
    lows, highs = np.fmin.reduce(samples, axis=1), np.fmax.reduce(samples, axis=1)
    is_level = highs - lows < _LEAST_STEP
    levels = np.unique(lows[is_level].round(3))
    if not (near := [it for it in (0.0, usual) if (np.abs(levels - it) < 1e-3).any()]):
        return usual, {}, False
    # Of heights within a step of each other, the first stands for all.
    kept = [near[0]]
    for level in levels.tolist():
        kept += [level] * all(abs(level - it) >= _LEAST_STEP for it in kept)
    by_height = defaultdict[float, set[Point]](set)
    for cell, low in zip(cells, lows.tolist(), strict=True):
        # The foot of a slope lies on the level below it.
        own = max((it for it in kept if it < low + _LEAST_STEP), default=near[0])
        by_height[round(own - near[0], 3)].add(cell)
    platforms = {height: boxes_of(own) for height, own in sorted(by_height.items()) if height}
    return near[0], platforms, bool((highs - lows >= _LEAST_STEP).any())


def _surfaces(triangles: Floats, is_up: NDArray[np.bool_], spots: Floats) -> Floats:
    """The height of the floor at each spot, or NaN: the highest face that looks up and is no roof."""
    own, at = shapely.STRtree(np.asarray(shapely.points(spots))).query(
        shapely.polygons(triangles[:, :, :2]), "intersects"
    )
    first, normals = triangles[own, 0], np.cross(*(triangles[own, it] - triangles[own, 0] for it in (1, 2)))
    heights = first[:, 2] - ((spots[at] - first[:, :2]) * normals[:, :2]).sum(axis=1) / normals[:, 2]
    found, roofed = np.full(len(spots), np.nan), set[int]()
    for spot, height, looks_up in sorted(
        zip(at.tolist(), heights.round(4).tolist(), is_up[own].tolist(), strict=True)
    ):
        if looks_up and spot not in roofed:
            found[spot] = height
        elif height - found[spot] >= _LEAST_HEADROOM:
            roofed.add(spot)
    return found
