"""What is measured on a piece of furniture: its outline, its back, its flame and its level tops."""

import math
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...common.arrays import Floats, moved
from ...kits.shape import Shape
from ...scene.collision.triangles import edge_points, hits_from_above, normals_of

# In meters: the side of a sample on a wall, and on a top.
GRAIN, _TOP_GRAIN = 0.1, 0.05
# In meters and square meters: the least that counts as a top, and how uneven one may be.
# They are odd, so that no round measure lies on the edge.
_LEAST_CLEARANCE, _LEAST_TOP, _UNEVENNESS = 0.103, 0.15, 0.0207
_MOST_SAMPLES_ACROSS = 200
# As a share of a light's height.
_FLAME = 0.15

_ANGLES = np.arange(16) * math.tau / 16
_NORMALS = np.column_stack((np.cos(_ANGLES), np.sin(_ANGLES)))
# Each takes how far two neighboring sides of an outline lie out to the corner between them.
_CORNERS = np.linalg.inv(np.stack((_NORMALS, np.roll(_NORMALS, -1, axis=0)), axis=1))


class Top(NamedTuple):
    """A level surface. `clearances` has the free height over each sample, from `corner` on, or 0 off it."""

    height: float
    corner: Floats
    clearances: Floats

    @property
    def area(self) -> float:
        """In square meters."""
        return np.count_nonzero(self.clearances) * _TOP_GRAIN**2

    def spots_for(self, radius: float, height: float) -> Floats:
        """Where a thing of this size stands wholly on it."""
        side = 2 * math.ceil(radius / _TOP_GRAIN) + 1
        if side > min(self.clearances.shape):
            return np.empty((0, 2))
        fits = self.clearances > height
        for axis in (0, 1):
            fits = np.asarray(sliding_window_view(fits, side, axis).all(axis=2))
        return np.asarray((np.argwhere(fits) + side / 2) * _TOP_GRAIN + self.corner)


def outline_of(points: Floats) -> Floats:
    """The corners of a convex ring that holds these points closely, seen from above."""
    reaches = (points[:, :2] @ _NORMALS.T).max(axis=0) + 1e-4
    corners = (_CORNERS @ np.column_stack((reaches, np.roll(reaches, -1)))[:, :, None])[:, :, 0]
    # A box would have each of its corners four times.
    is_new = np.abs(corners - np.roll(corners, 1, axis=0)).max(axis=1) > 2e-3
    return np.asarray(corners[is_new] if is_new.sum() > 2 else corners[::4])


class Body:
    """A piece as it stands in an item. One with no mesh is a point."""

    def __init__(self, shape: Shape, matrix: Floats) -> None:
        self.shape, self.matrix = shape, matrix
        # Rounded, so that Blender's single precision gives the same measures.
        self.triangles = moved(
            shape.triangles if len(shape.triangles) else np.zeros((1, 3, 3)), matrix
        ).round(4)
        points = self.triangles.reshape(-1, 3)
        self.outline, self.low, self.high = outline_of(points), points.min(axis=0), points.max(axis=0)
        self.bottom, self.top = float(self.low[2]), float(self.high[2])
        self.corners: list[tuple[float, float]] = self.outline.tolist()
        self.spots_on = lru_cache(64)(self._spots_on)

    @cached_property
    def back(self) -> Floats:
        """How far it reaches along y, in rows of a `GRAIN` from its bottom up."""
        points = edge_points(self.triangles, GRAIN)
        rows = np.full(math.floor((self.top - self.bottom) / GRAIN) + 1, -np.inf)
        numbers = np.clip((points[:, 2] - self.bottom) // GRAIN, 0, len(rows) - 1).astype(np.intp)
        np.maximum.at(rows, numbers, points[:, 1])
        return rows

    @cached_property
    def flame(self) -> Floats:
        """The middle of its tip, where a torch, a candle or a brazier burns."""
        points = self.triangles.reshape(-1, 3)
        tip = points[points[:, 2] >= self.top - _FLAME * (self.top - self.bottom)]
        return np.append((tip.min(axis=0) + tip.max(axis=0))[:2] / 2, self.top)

    @cached_property
    def tops(self) -> list[Top]:
        """Its level surfaces that have free space over them."""
        shape = np.ceil((self.high - self.low)[:2] / _TOP_GRAIN - 0.01).astype(int) + 2
        if shape.max() > _MOST_SAMPLES_ACROSS:
            return []
        x, y, z, numbers = hits_from_above(self.triangles - (*self.low[:2], 0), _TOP_GRAIN)
        ups = normals_of(self.triangles)[numbers, 2]
        order = np.lexsort((-ups, z.round(3), y, x))
        x, y, z, ups = x[order], y[order], z[order], ups[order]
        is_covered = np.append((np.diff(x) == 0) & (np.diff(y) == 0), False)[: len(x)]
        clearances = np.where(is_covered, np.roll(z, -1) - z, np.inf)
        # A face lies inside the piece if more of those over it look up than down.
        starts = np.flatnonzero(np.append(True, ~is_covered[:-1]))[: len(x)]
        sums = np.sign(ups).cumsum()
        over = np.repeat(sums[~is_covered], np.diff(np.append(starts, len(x)))) - sums
        is_top = (ups > 0.98) & (clearances > _LEAST_CLEARANCE) & (over <= 0)
        found = []
        while np.count_nonzero(is_top) * _TOP_GRAIN**2 >= _LEAST_TOP:
            heights, counts = np.unique(z[is_top].round(2), return_counts=True)
            own = is_top & (np.abs(z - heights[counts.argmax()]) <= _UNEVENNESS)
            found.append(Top(float(z[own].max()), self.low[:2], np.zeros(shape)))
            found[-1].clearances[x[own], y[own]] = clearances[own]
            is_top &= ~own
        return [it for it in found if it.area >= _LEAST_TOP]

    def _spots_on(self, number: int, radius: float, height: float) -> Floats:
        return self.tops[number].spots_for(radius, height)


def body_of(shape: Shape, matrix: Floats) -> Body:
    """The body of a piece under a matrix. It is measured once."""
    return _body(shape, matrix.tobytes())


@lru_cache(1024)
def _body(shape: Shape, matrix: bytes) -> Body:
    return Body(shape, np.frombuffer(matrix).reshape(4, 4))
