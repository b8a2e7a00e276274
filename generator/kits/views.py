"""What is seen of a piece from one side: how near each spot is, and its color."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import Floats, Indices
from ..scene.collision.triangles import hits_from_above

# Each turns a piece so that this side of it is on top. Up stays along y.
FROM_ABOVE = np.eye(3)
FROM_BELOW = np.diag((1.0, -1, -1))
FROM_THE_FRONT = np.array(((1.0, 0, 0), (0, 0, 1), (0, -1, 0)))
FROM_BEHIND = np.array(((-1.0, 0, 0), (0, 0, 1), (0, 1, 0)))

_PAIRS_AT_ONCE = 2_000_000


@dataclass(frozen=True, eq=False)
class Coat:
    """The colors of triangles, in sRGB: a tint and a UV at each corner, and the number of an image or -1."""

    tints: Floats
    uvs: Floats
    textures: Indices
    images: Sequence[Floats]

    def colors(self, triangles: Indices, weights: Floats) -> Floats:
        """The color at a spot of each of these triangles. `weights` are those of its three corners."""
        colors, uvs = ((it[triangles] * weights[:, :, None]).sum(axis=1) for it in (self.tints, self.uvs))
        textures = self.textures[triangles]
        for number in np.unique(textures[textures >= 0]).tolist():
            image, own = self.images[number], textures == number
            size = np.array(image.shape[1::-1])
            columns, rows = (np.floor(uvs[own] * size).astype(np.intp) % size).T
            colors[own] *= image[rows, columns]
        return np.asarray(colors)


class View(NamedTuple):
    """Samples by x and y, `grain` apart from `corner` on. Where nothing is seen, a height is -inf."""

    corner: Floats
    grain: float
    heights: Floats
    triangles: Indices

    @property
    def is_seen(self) -> NDArray[np.bool_]:
        """Whether each sample meets the piece."""
        return self.triangles >= 0

    def points(self) -> Floats:
        """The x and y of each sample."""
        return np.asarray(
            (np.moveaxis(np.indices(self.heights.shape), 0, 2) + 0.5) * self.grain + self.corner
        )


def view_of(triangles: Floats, samples: int) -> View:
    """The triangles from above, with so many samples along the longer side of their bounds."""
    low, size = triangles.min(axis=(0, 1))[:2], np.ptp(triangles, axis=(0, 1))[:2]
    grain = max(float(size.max()), 1e-6) / samples
    shape = np.maximum(np.rint(size / grain).astype(int), 1)
    corner = low + (size - shape * grain) / 2
    x, y, z, numbers = hits_from_above(triangles - (*corner, 0), grain)
    inside = np.flatnonzero((x >= 0) & (y >= 0) & (x < shape[0]) & (y < shape[1]))
    columns = x[inside] * shape[1] + y[inside]
    order = np.lexsort((-z[inside], columns))
    tops = inside[order[np.diff(columns[order], prepend=-1) != 0]]
    view = View(corner, grain, np.full(shape, -np.inf), np.full(shape, -1))
    view.heights[x[tops], y[tops]], view.triangles[x[tops], y[tops]] = z[tops], numbers[tops]
    return view


def corner_weights(triangles: Floats, points: Floats) -> Floats:
    """The weights of each triangle's corners that give a point's x and y. The two are broadcast."""
    corners = triangles[..., :2] - points[..., None, :]
    a, b = np.roll(corners, -1, axis=-2), np.roll(corners, -2, axis=-2)
    areas = a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]
    total = areas.sum(axis=-1, keepdims=True)
    return np.asarray(areas / np.where(np.abs(total) > 1e-14, total, np.nan))


def hits_at(triangles: Floats, points: Floats) -> tuple[Indices, Indices, Floats]:
    """Where upright lines through some points meet triangles: the point, the triangle and the height."""
    low, high = triangles[:, :, :2].min(axis=1), triangles[:, :, :2].max(axis=1)
    found = [np.empty((2, 0), np.intp)]
    for own in np.array_split(np.arange(len(points)), 1 + len(points) * len(low) // _PAIRS_AT_ONCE):
        x, y = points[own].T[:, :, None]
        rows, columns = np.nonzero(
            (low[:, 0] <= x) & (x <= high[:, 0]) & (low[:, 1] <= y) & (y <= high[:, 1])
        )
        found.append(np.array((own[rows], columns)))
    ones, others = np.hstack(found)
    weights = corner_weights(triangles[others], points[ones])
    is_hit = (weights >= 0).all(axis=1)
    return ones[is_hit], others[is_hit], (weights * triangles[others, :, 2]).sum(axis=1)[is_hit]
