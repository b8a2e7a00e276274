"""The real surface of a room's walls, as maps of how far it stands into the room."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...common.arrays import Floats, moved
from ...common.matrices import turn_about_z
from ...kits.shape import Shape
from ...kits.views import FROM_BEHIND, View, hits_at, view_of
from ...scene.collision.triangles import edge_points, hits_from_above
from .bodies import GRAIN
from .items import Item
from .regions import Footprint

# In samples: how far a map runs on past the ends of its wall.
_MARGIN = 10
_PIECE_SAMPLES = 64
# In meters: what lies this far behind a wall's face is a recess, and this far before it a pilaster.
_RECESS, _PROUD = 0.1, 0.12
# In meters: the map of a surface that varies by less is true enough.
_EVEN = 0.04
# In meters: how far a hung piece may be pushed back from where the map has put it.
_FURTHEST_PUSH = 0.25
# Of a piece's height. What stands out over less is a trim, on which the piece may rest.
_PILASTER = 0.45
# In meters: kept between a piece and its wall, and the band of rock around a cave's edge that is its wall.
_HAIR, _ROCK = 0.005, 1.2


class WallPieces(NamedTuple):
    """Pieces of structure: the shape, the matrix, the middle, and the heights between which each is left."""

    shapes: Sequence[Shape]
    matrices: Floats
    middles: Floats
    bands: Floats


class Wall:
    """One straight wall, with the room on its left. A spot on it lies u meters along it and v before it."""

    def __init__(self, start: Floats, end: Floats, heights: tuple[float, float], face: float) -> None:
        self.start, self.length, self.face = start, math.dist(start, end), face
        self.along = (end - start) / self.length
        self.inward = self.along[::-1] * (-1, 1)
        # That of a piece with its back to it.
        self.angle = math.atan2(-self.along[1], -self.along[0])
        self.axes = np.column_stack((self.along, self.inward))
        self._first_row = math.floor(heights[0] / GRAIN + 0.37) - 3
        self._shape = (
            math.ceil(self.length / GRAIN - 0.01) + 2 * _MARGIN,
            math.ceil(heights[1] / GRAIN) + 4 - self._first_row,
        )
        self._line: list[float] = [*start.tolist(), *self.along.tolist()]
        # In its own frame: the triangles of rock, or each piece with its matrix and the u of its middle.
        self._rock, self._pieces = np.empty((0, 3, 3)), list[tuple[Shape, Floats, float]]()
        self._source: Callable[[Floats], None] | None = None
        self._is_rock = False
        self.openings: list[tuple[float, float, float, float]] = []
        self._plain: dict[tuple[int, int, int], list[float]] = {}

    def build_of(self, pieces: WallPieces, deepest: float) -> None:
        """Makes these pieces its surface. What stands out further than `deepest` is another wall."""
        self._source = lambda depths: self._stamp(depths, pieces, deepest)

    def carve_of(self, triangles: Floats) -> None:
        """Makes a cave's rock its surface."""
        self._source, self._is_rock = lambda depths: self._sample(depths, triangles), True

    @cached_property
    def depths(self) -> Floats:
        """The v of its surface by column and row, or -inf where one sees through it."""
        depths = np.full(self._shape, -np.inf)
        if self._source:
            self._source(depths)
        else:
            depths[_MARGIN - 1 : 1 - _MARGIN] = self.face
        return depths

    @cached_property
    def _deepest(self) -> float:
        return max(float(self.depths.max()), self.face)

    def samples(self) -> Floats:
        """Some depths from all over it."""
        some = self.depths[_MARGIN:-_MARGIN:3, 5:-5:3]
        return np.asarray(some[some > -self.face])

    def at(self, u: float, v: float) -> tuple[float, float]:
        """A spot in the room's frame."""
        x, y, dx, dy = self._line
        return x + dx * u - dy * v, y + dy * u + dx * v

    def plain_spots(self, item: Item, z: float) -> list[float]:
        """Each u at which an item over a floor at z has no door, window or pilaster behind it."""
        first, half = self._row(z + item.bottom), math.ceil(item.width / 2 / GRAIN)
        if (key := (max(first, 0), first + len(item.back) - 1, half)) not in self._plain:
            taken = np.append(0, self._is_taken(*key[:2]).cumsum())
            free = np.flatnonzero(taken[2 * half :] == taken[: -2 * half or None]) + half - _MARGIN
            self._plain[key] = (free[(free >= half) & (free <= self.length / GRAIN - half)] * GRAIN).tolist()
        return self._plain[key]

    def rest_of(self, item: Item, u: float, z: float) -> float:
        """The v of an item's middle when its back touches the wall."""
        first = self._row(z + item.bottom)
        rows = self.depths[
            self._columns(u - item.width / 2, u + item.width / 2), max(first, 0) : first + len(item.back)
        ]
        reaches = rows.max(axis=0, initial=-np.inf) + item.back[max(-first, 0) :][: rows.shape[1]]
        return float(reaches.max(initial=-np.inf)) + _HAIR

    def gap_behind(self, points: Floats, grain: float) -> float:
        """How far a thing can go back to all but touch its very surface. Its points are a `grain` apart."""
        own = moved(points, self._frame())
        low, high = own.min(axis=0), own.max(axis=0)
        rows = slice(max(self._row(low[2]) - 1, 0), self._row(high[2]) + 2)
        behind = self.depths[self._columns(low[0] - GRAIN, high[0] + GRAIN), rows]
        if not behind.size or behind.min() > max(behind.max() - _EVEN, low[1] - 1.5 * _EVEN):
            return 0
        near = [_within(self._rock, low, high)] if self._is_rock else []
        for shape, matrix, middle in self._pieces:
            if abs(middle - own[0, 0]) < _reach_of(shape) * np.abs(matrix[0, :3]).max() + high[0] - low[0]:
                near.append(_within(moved(shape.triangles, matrix), low, high))
        triangles = np.concatenate([np.empty((0, 3, 3)), *near])[:, :, (0, 2, 1)]
        numbers, _, depths = hits_at(triangles, own[:, ::2])
        gap = float((own[numbers, 1] - depths).min(initial=np.inf))
        # A stone's corner may stand out between the points.
        corners = triangles.reshape(-1, 3)
        corners = corners[corners[:, 2] > low[1] - gap]
        apart = np.abs(corners[:, None, 0] - own[:, 0]), np.abs(corners[:, None, 1] - own[:, 2])
        stones, numbers = np.nonzero(np.maximum(*apart) < grain / 2)
        gap = float((own[numbers, 1] - corners[stones, 2]).min(initial=gap))
        return round(gap - grain / 3, 3) if abs(gap) < _FURTHEST_PUSH else 0

    def touches(self, thing: Footprint, bottom: float, top: float) -> bool:
        """Whether an upright body with this footprint runs into it."""
        x, y, dx, dy = self._line
        vs = [dx * (b - y) - dy * (a - x) for a, b in thing.corners]
        if max(vs) < 0 or (nearest := min(vs)) > self._deepest:
            return False
        us = [dx * (a - x) + dy * (b - y) for a, b in thing.corners]
        first, last = min(us), max(us)
        behind = self.depths[self._columns(first, last), max(self._row(bottom), 0) : self._row(top) + 1]
        is_before = last > 0 and first < self.length
        return bool(nearest < behind.max(initial=self.face if is_before else -np.inf))

    def _is_taken(self, first: int, last: int) -> NDArray[np.bool_]:
        # What lies at the very foot and head of a piece does not show.
        rows = self.depths[:, first + (last - first > 3) : last]
        if not rows.size:
            return np.ones(len(rows), bool)
        if self._is_rock:
            taken = np.asarray(np.isinf(rows).any(axis=1))
        else:
            is_recess = (rows < self.face - _RECESS).any(axis=1)
            taken = is_recess | ((rows > self.face + _PROUD).mean(axis=1) > _PILASTER)
        for start, end, bottom, top in self.openings:
            if self._row(bottom) <= last and first <= self._row(top):
                taken[self._columns(start, end)] = True
        return taken

    def _row(self, z: float) -> int:
        return math.floor(z / GRAIN + 1e-4) - self._first_row

    def _columns(self, first: float, last: float) -> slice:
        return slice(
            max(math.floor(first / GRAIN + 1e-4) + _MARGIN, 0),
            max(math.ceil(last / GRAIN - 1e-4) + _MARGIN, 0),
        )

    def _frame(self) -> Floats:
        """From the room's frame to u, v and z."""
        frame = np.eye(4)
        frame[:2, :2], frame[:2, 3] = self.axes.T, -self.start @ self.axes
        return frame

    def _stamp(self, depths: Floats, pieces: WallPieces, deepest: float) -> None:
        u, v = ((pieces.middles - self.start) @ self.axes).T
        near = np.flatnonzero(
            (np.abs(v) < 1.2 * deepest) & (np.abs(u - self.length / 2) < self.length / 2 + deepest)
        )
        matrices = self._frame() @ pieces.matrices[near]
        self._pieces = [
            (pieces.shapes[it], own, u[it]) for it, own in zip(near, matrices.copy(), strict=True)
        ]
        # With its place along the wall left out, one patch serves for all pieces that stand alike.
        shifts = np.floor(matrices[:, 0, 3] / GRAIN + 0.501).astype(int) + _MARGIN
        matrices[:, 0, 3] = 0
        keys = np.hstack((matrices.reshape(-1, 16), pieces.bands[near])).round(3) + 0
        for number, shift, key in zip(near.tolist(), shifts.tolist(), keys, strict=True):
            column, row, patch = _patch(pieces.shapes[number], key.tobytes(), deepest)
            column, row = column + shift, row - self._first_row
            own = depths[
                max(column, 0) : max(column + len(patch), 0), max(row, 0) : max(row + patch.shape[1], 0)
            ]
            np.maximum(own, patch[max(-column, 0) :, max(-row, 0) :][: len(own), : own.shape[1]], out=own)

    def _sample(self, depths: Floats, triangles: Floats) -> None:
        u, v = ((triangles[:, 0, :2] - self.start) @ self.axes).T
        own = moved(
            triangles[(np.abs(v) < 2 * _ROCK) & (u > -_ROCK) & (u < self.length + _ROCK)], self._frame()
        )
        self._rock = own[own[:, :, 1].min(axis=1) < _ROCK / 2]
        x, y, v, _ = hits_from_above(own[:, :, (0, 2, 1)], GRAIN)
        x, y = x + _MARGIN, y - self._first_row
        is_kept = (x >= 0) & (x < len(depths)) & (y >= 0) & (y < depths.shape[1]) & (v < _ROCK / 2)
        np.maximum.at(depths, (x[is_kept], y[is_kept]), v[is_kept])


def _within(triangles: Floats, low: Floats, high: Floats) -> Floats:
    """Those that lie behind a box, as seen from the room, and near enough to be touched."""
    us, vs, zs = triangles.T
    ends = us < low[0], us > high[0], zs < low[2], zs > high[2], vs < low[1] - _FURTHEST_PUSH
    return np.asarray(triangles[~np.array(ends).all(axis=1).any(axis=0)])


@lru_cache(256)
def _reach_of(shape: Shape) -> float:
    """How far a piece reaches from its middle, seen from above."""
    return float(np.linalg.norm(np.ptp(shape.bounds, axis=0)[:2])) / 2


def settle_faces(walls: Iterable[Wall]) -> None:
    """Gives a room's walls the depth that most of their surface has."""
    walls = list(walls)
    if len(samples := np.concatenate([it.samples() for it in walls])):
        face = float(np.partition(samples, len(samples) // 2)[len(samples) // 2])
        for wall in walls:
            wall.face = face


@lru_cache(4096)
def _patch(shape: Shape, key: bytes, deepest: float) -> tuple[int, int, Floats]:
    """The first column, the first row and the depths of a piece. `key` has its matrix and its band."""
    numbers = np.frombuffer(key)
    matrix, (bottom, top) = numbers[:16].reshape(4, 4), numbers[16:]
    heading = math.atan2(matrix[1, 0], matrix[1, 1])
    view = _side_view(shape, round(heading, 2))
    # From the view's x, y and height to u, v and z. Only a pillar stands askew, and it is not stretched.
    scales = matrix[:3, :3] @ (FROM_BEHIND @ turn_about_z(heading)[:3, :3]).T
    samples, firsts = [], []
    for axis, own in enumerate((0, 2)):
        scale, shift, count = scales[own, axis], matrix[own, 3], view.heights.shape[axis]
        low, high = sorted(shift + scale * (view.corner[axis] + it * view.grain) for it in (0, count))
        low, high = (max(low, bottom), min(high, top)) if axis else (low, high)
        steps = np.arange(first := math.floor(low / GRAIN + 0.1), math.ceil(high / GRAIN - 0.1))
        spots = ((steps + 0.5) * GRAIN - shift) / scale
        samples.append(((spots - view.corner[axis]) // view.grain).astype(int).clip(0, count - 1))
        firsts.append(first)
    depths = view.heights[np.ix_(*samples)] * scales[1, 2] + matrix[1, 3]
    return firsts[0], firsts[1], np.where(depths > deepest, -np.inf, depths)


@lru_cache(256)
def _side_view(shape: Shape, heading: float) -> View:
    """A piece from one side. Each sample has the most of those around it, so that no edge is missed."""
    view = view_of(
        triangles := shape.triangles @ (FROM_BEHIND @ turn_about_z(heading)[:3, :3]).T, _PIECE_SAMPLES
    )
    padded = np.pad(view.heights, 1, constant_values=-np.inf)
    # A blade of grass lies between the samples.
    points = edge_points(triangles, view.grain)
    samples = (
        ((points[:, :2] - view.corner) // view.grain).astype(int).clip(0, np.subtract(view.heights.shape, 1))
    )
    np.maximum.at(padded, (samples[:, 0] + 1, samples[:, 1] + 1), points[:, 2])
    across = np.maximum.reduce((padded[:-2], padded[1:-1], padded[2:]))
    return view._replace(heights=np.maximum.reduce((across[:, :-2], across[:, 1:-1], across[:, 2:])))
