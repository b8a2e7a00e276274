"""Finds flights of steps along a mesh's x and y, and lays a ramp over each."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely

from ...common.arrays import Floats
from .hulls import prism
from .prisms import convex_parts
from .triangles import hits_from_above, normals_of, with_area

# In meters.
_CELL, _NARROWEST, _SUNK = 0.05, 0.7, 0.15
_RISERS, _TREADS, _UNEVEN = (0.08, 0.55), (0.12, 0.9), 0.15
_STEEPEST, _MOST_CELLS, _STOREYS = 1.2, 1_000_000, 3


class _Flight(NamedTuple):
    """A flight of steps along one row of cells. `foot` and `head` are in cells."""

    foot: float
    head: float
    bottom: float
    top: float
    riser: float


def ramps_over(triangles: Floats) -> list[Floats]:
    """Find a mesh's flights of steps, and make a convex ramp for each."""
    low, high = triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))
    size, ups = high - low, normals_of(triangles)[:, 2]
    treads = np.unique(triangles[ups > 0.95, 0, 2].round(2))
    is_stepped = ((gaps := treads[:, None] - treads) > _RISERS[0]) & (gaps < _RISERS[1])
    if size[:2].max() < _NARROWEST or size[:2].prod() / _CELL**2 > _MOST_CELLS or not is_stepped.any():
        return []
    corner, ramps = low - (_CELL, _CELL, 0), []
    for heights in _heights(triangles - corner, ups):
        turn, shift = np.eye(3), np.zeros(3)
        for _ in range(4):
            ramps += [it @ turn.T + shift + corner for it in _ramps_along_y(heights)]
            shift = shift + turn[:, 1] * heights.shape[1] * _CELL
            heights, turn = np.rot90(heights), turn @ np.array(((0, 1, 0), (-1, 0, 0), (0, 0, 1)))
    return ramps


def ramp_normal(ramp: Floats) -> Floats:
    """The normal of a ramp's slope."""
    normals = normals_of(ramp)
    return np.asarray(normals[np.where(normals[:, 2] < 0.9999, normals[:, 2], 0).argmax()])


def smoothed(triangles: Floats, ramps: list[Floats]) -> Floats:
    """The mesh with its steps pressed down under their ramps."""
    points = triangles.reshape(-1, 3).copy()
    for ramp in ramps:
        normal, low, high = ramp_normal(ramp), ramp.min(axis=(0, 1)), ramp.max(axis=(0, 1))
        above = (points @ normal - (ramp @ normal).max()) / normal[2]
        is_over = ((low - _CELL < points) & (points < high + _CELL)).all(axis=1) & (above < _UNEVEN)
        is_step = is_over & (above > -_RISERS[1]) & (points[:, 2] - above < high[2] - _CELL)
        points[is_step, 2] = np.maximum(points[is_step, 2] - above[is_step] - _SUNK, low[2])
    return with_area(points.reshape(-1, 3, 3))


def _heights(triangles: Floats, ups: Floats) -> Iterator[Floats]:
    """Yield height maps: of the topmost surfaces, then of those under one roof, and so on.

    Where there is no surface the height is 0.
    """
    x, y, z, numbers = hits_from_above(triangles, _CELL)
    if not len(x):
        return
    facing, columns = np.sign(ups[numbers]), x * (y.max() + 1) + y
    order = np.lexsort((-facing, -z.round(4), columns))
    x, y, z, facing, columns = (it[order] for it in (x, y, z, facing, columns))
    firsts = np.searchsorted(columns, columns)
    above = facing.cumsum() - facing
    is_open = (facing > 0) & (above <= above[firsts])
    layers = is_open.cumsum() - is_open
    for layer in range(_STOREYS):
        if (own := is_open & (layers - layers[firsts] == layer)).any():
            heights = np.zeros((x.max() + 2, y.max() + 2))
            heights[x[own], y[own]] = z[own]
            yield heights


def _ramps_along_y(heights: Floats) -> Iterator[Floats]:
    rises = np.diff(heights, axis=1)
    is_riser = (rises > _RISERS[0]) & (rises < _RISERS[1])
    bands: list[tuple[_Flight, list[int]]] = []
    for row in np.flatnonzero(is_riser.sum(axis=1) > 1).tolist():
        for flight in _flights(heights[row]):
            like = (rows for it, rows in reversed(bands) if rows[-1] == row - 1 and _are_alike(it, flight))
            if rows := next(like, None):
                rows.append(row)
            else:
                bands.append((flight, [row]))
    for (foot, head, bottom, top, riser), rows in bands:
        if len(rows) * _CELL >= _NARROWEST:
            # The last riser lies within a cell of the head, so the ramp ends level there.
            ends = np.array((foot, head - 0.5, head + 1, head + 1)) * _CELL
            side = shapely.MultiPoint(np.column_stack((ends, (bottom, top, top, top - riser)))).convex_hull
            for ring in convex_parts(side):
                yield prism(ring, rows[0] * _CELL, (rows[-1] + 1) * _CELL)[:, :, (2, 0, 1)]


def _are_alike(one: _Flight, other: _Flight) -> bool:
    return abs(one.foot - other.foot) + abs(one.head - other.head) < 5 and abs(one.top - other.top) < 0.06


def _flights(heights: Floats) -> Iterator[_Flight]:
    is_edge = np.abs(np.diff(heights)) > _RISERS[0] / 2
    # A beveled step rises over several cells.
    starts, ends = np.flatnonzero(np.diff(is_edge, prepend=False, append=False)).reshape(-1, 2).T
    steps = [
        (end, below, above)
        for end, below, above in zip(ends.tolist(), heights[starts], heights[ends], strict=True)
        if abs(above - below) > _RISERS[0]
    ]
    chains: list[list[tuple[int, float, float]]] = [[]]
    for step in steps:
        is_riser = 0 < step[2] - step[1] < _RISERS[1]
        if not (is_riser and chains[-1] and _TREADS[0] < (step[0] - chains[-1][-1][0]) * _CELL < _TREADS[1]):
            chains.append([])
        chains[-1] += [step] * bool(is_riser)
    for chain in (it for it in chains if len(it) > 1):
        (first, bottom, second), (head, _, top) = chain[0], chain[-1]
        slope = (top - second) / (head - first)
        misses = [abs(second + slope * (at - first) - height) for at, _, height in chain]
        is_rising = all(a[2] < b[2] for a, b in pairwise(chain))
        # The side of a module is no step, unless more follow it.
        is_flight = is_rising and len(chain) > (1 if bottom else 2)
        if is_flight and slope < _STEEPEST * _CELL and max(misses) < _UNEVEN:
            yield _Flight(first - (second - bottom) / slope, head, bottom, top, second - bottom)
