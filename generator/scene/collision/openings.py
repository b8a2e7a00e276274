"""The opening of a doorway or an arch, seen from the front, and keeping colliders out of it."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely
from numpy.lib.stride_tricks import sliding_window_view

from ...common.arrays import Floats, Indices
from .hulls import hull
from .triangles import hits_from_above, split

# In meters: how far a collider may stand into an opening.
ROUGHNESS = 0.08
# In meters: the grid on which a mesh is sampled, the highest sill, and the smallest opening to keep clear.
_GRAIN, _SILL, _LEAST_WIDTH, _LEAST_HEIGHT = 0.02, 0.25, 0.5, 1.2


class Opening(NamedTuple):
    """A mesh seen along y: for each narrow column from the `first` on, how high it is open, in meters."""

    first: int
    heights: Floats

    def span_at(self, height: float) -> tuple[int, int]:
        """The first column of the widest part that is open up to a height, and the one after its last."""
        shut = np.flatnonzero(np.concatenate(([True], self.heights < height, [True])))
        widest = int(np.diff(shut).argmax())
        return int(shut[widest]), int(shut[widest + 1]) - 1

    def width_at(self, height: float) -> float:
        """How wide it is open up to a height."""
        start, stop = self.span_at(height)
        return (stop - start) * _GRAIN

    def reach(self) -> tuple[float, float]:
        """The least and the greatest x of its widest part that is open to half of its height."""
        start, stop = self.span_at(float(self.heights[np.isfinite(self.heights)].max(initial=0)) / 2)
        return (self.first + start) * _GRAIN, (self.first + stop) * _GRAIN

    def height_at(self, width: float) -> float:
        """How high it is open over a width. An opening with no lintel is infinitely high."""
        columns = max(round(width / _GRAIN), 1)
        if columns > len(self.heights):
            return 0
        return float(sliding_window_view(self.heights, columns).min(axis=1).max())


def opening_in(triangles: Floats, sill: float) -> Opening:
    """The opening of a mesh that stands along x, over a sill of up to this height."""
    x, z = _silhouette(triangles)
    if not len(x):
        return Opening(0, np.zeros(1))
    heights, is_over = np.full(np.ptp(x) + 1, np.inf), z > sill
    np.minimum.at(heights, x[is_over] - x.min(), z[is_over])
    return Opening(int(x.min()), heights)


def clear_of_opening(pieces: list[Floats], triangles: Floats) -> list[Floats]:
    """The convex pieces of a mesh. If that is a wall with an opening, none stands in it."""
    width, depth, height = np.ptp(triangles, axis=(0, 1))
    if min(width, depth) > max(width, depth) * 0.6 or height < _LEAST_HEIGHT:
        return pieces
    # A quarter turn, if need be, sets it along x.
    turn = np.eye(3) if width > depth else np.array(((0.0, -1, 0), (1, 0, 0), (0, 0, 1)))
    opening = opening_in(triangles @ turn, _SILL)
    start, stop = opening.span_at(_LEAST_HEIGHT)
    if (
        (stop - start) * _GRAIN < _LEAST_WIDTH
        or not start
        or not np.isfinite(opening.heights[start:stop]).all()
    ):
        return pieces
    middles = (opening.first + np.arange(start, stop) + 0.5) * _GRAIN
    arch = shapely.LineString(np.column_stack((middles, opening.heights[start:stop]))).simplify(ROUGHNESS / 2)
    lintel = shapely.get_coordinates(arch)
    return [part @ turn.T for piece in pieces for part in _outside(piece @ turn, lintel)]


def _silhouette(triangles: Floats) -> tuple[Indices, Floats]:
    """The column and the height of each sample that a mesh covers, seen along y."""
    x, z, _, _ = hits_from_above(triangles[:, :, (0, 2, 1)], _GRAIN)
    return x, z * _GRAIN


def _outside(piece: Floats, lintel: Floats) -> Iterator[Floats]:
    """The parts of a convex piece that lie around an opening. `lintel` is the line along its top."""
    columns, z = _silhouette(piece)
    x = (columns + 0.5) * _GRAIN
    is_between = (x > lintel[0, 0] + ROUGHNESS / 2) & (x < lintel[-1, 0] - ROUGHNESS / 2)
    if not (is_between & (z > _SILL) & (z < np.interp(x, *lintel.T) - ROUGHNESS / 2)).any():
        yield piece
        return
    west, rest = split(piece, 0, lintel[0, 0] - _GRAIN / 2)
    rest, east = split(rest, 0, lintel[-1, 0] + _GRAIN / 2)
    sill, rest = split(rest, 2, 0)
    parts = [west, east, sill]
    for _, bend in pairwise((*lintel[:-1, 0], lintel[-1, 0] + 1)):
        over, rest = split(rest, 0, bend)
        over = split(over, 2, _LEAST_HEIGHT)[1]
        over[:, :, 2] = np.maximum(over[:, :, 2], np.interp(over[:, :, 0], *lintel.T))
        parts.append(
            over[:0] if np.isclose(over[:, :, 2], np.interp(over[:, :, 0], *lintel.T)).all() else over
        )
    for points in (it.reshape(-1, 3) for it in parts if len(it)):
        if np.ptp(points, axis=0).min() > _GRAIN:
            yield hull(points)
