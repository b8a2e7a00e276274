"""A level's collision triangles, which can be fetched by place."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...common.arrays import Floats, Indices

_CORNERS = np.array(list(np.ndindex(2, 2, 2)))


class Body(NamedTuple):
    """Collision triangles, and a matrix for each copy of them."""

    triangles: Floats
    places: Floats


class Solids:
    """The copies of some bodies, numbered in order. `bounds` has the lowest and highest corner of each."""

    def __init__(self, bodies: Sequence[Body]) -> None:
        self._bodies = bodies
        self._firsts = np.cumsum([0, *(len(it.places) for it in bodies)])
        self._body_of = np.repeat(np.arange(len(bodies)), np.diff(self._firsts))
        places = np.concatenate([np.empty((0, 4, 4)), *(it.places for it in bodies)])
        own = np.array([_box_around(it.triangles) for it in bodies]).reshape(-1, 2, 3)
        corners = own[:, _CORNERS, range(3)][self._body_of] @ places[:, :3, :3].transpose(0, 2, 1)
        self.bounds = np.stack((corners.min(axis=1), corners.max(axis=1)), axis=1) + places[:, None, :3, 3]
        # By axis, since comparing whole rows is many times faster.
        self._lows, self._highs = np.ascontiguousarray(self.bounds.transpose(1, 2, 0))
        self.triangle_counts = np.array([len(it.triangles) for it in bodies], np.intp)[self._body_of]

    def touching(self, box: Floats) -> Indices:
        """The copies whose bounds touch a box, which is given by its lowest and highest corner."""
        return np.flatnonzero(
            ((self._lows <= box[1, :, None]) & (self._highs >= box[0, :, None])).all(axis=0)
        )

    def triangles_in(self, box: Floats) -> tuple[Floats, Indices]:
        """The triangles whose bounds touch a box, and the copy that each is of."""
        copies, found = self.touching(box), [np.empty((0, 3))]
        bodies, firsts = np.unique(self._body_of[copies], return_index=True)
        for body, own in zip(bodies.tolist(), np.split(copies, firsts[1:]), strict=False):
            places = self._bodies[body].places[own - self._firsts[body]]
            points = self._bodies[body].triangles.reshape(-1, 3) @ places[:, :3, :3].transpose(0, 2, 1)
            found.append((points + places[:, None, :3, 3]).reshape(-1, 3))
        triangles = np.concatenate(found).reshape(-1, 3, 3)
        lows, highs = bounds_of(triangles)
        is_near = ((lows <= box[1, :, None]) & (highs >= box[0, :, None])).all(axis=0)
        return triangles[is_near], copies.repeat(self.triangle_counts[copies])[is_near]


def bounds_of(triangles: Floats) -> Floats:
    """The least and the greatest x, y and z of the triangles, each as a row."""
    a, b, c = np.ascontiguousarray(triangles.transpose(1, 2, 0))
    return np.array((np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)))


def _box_around(triangles: Floats) -> Floats:
    columns = np.ascontiguousarray(triangles.reshape(-1, 3).T)
    return np.array((columns.min(axis=1), columns.max(axis=1)))
