"""The opening of a doorway piece, and how far the piece may be scaled before that is too small."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...common.arrays import Floats, moved
from ...kits.shape import Shape
from ...scene.collision.triangles import hits_from_above
from ...schema.player import Player

# In meters: the grid on which a piece is sampled, and how far its collider may stand into an arch.
_GRAIN, _ROUGHNESS = 0.02, 0.1


class Opening(NamedTuple):
    """A doorway piece seen from the front: for each narrow column, how high it is open, in meters."""

    heights: Floats

    def width_at(self, height: float) -> float:
        """How wide it is open up to a height."""
        shut = np.flatnonzero(np.concatenate(([True], self.heights < height, [True])))
        return float(np.diff(shut).max() - 1) * _GRAIN

    def height_at(self, width: float) -> float:
        """How high it is open over a width. An opening with no lintel is infinitely high."""
        columns = max(round(width / _GRAIN), 1)
        if columns > len(self.heights):
            return 0
        return float(sliding_window_view(self.heights, columns).min(axis=1).max())

    def least_width_scale(self, player: Player) -> float:
        """The least that the piece's width may be scaled by. It is never asked to grow."""
        width = self.width_at(player.clear_height)
        return min((player.ample_width + _ROUGHNESS) / width, 1) if width else 0

    def least_height_scale(self, player: Player, door_height: float, width_scale: float) -> float:
        """The least that its height may be scaled by, for the player and for doors of this height."""
        passed, top = self.height_at(player.ample_width / width_scale), float(self.heights.max())
        if not 0 < passed < np.inf:
            return 0
        # A door that is a little lower than asked for is better than a cut piece.
        return min(max((player.clear_height + 2 * _ROUGHNESS) / passed, 0.95 * door_height / top), 1)


def opening_in(shape: Shape, matrix: Floats, step: float) -> Opening:
    """The opening of a piece that a matrix sets along x. What is no higher than a step is its sill."""
    return _opening(shape, matrix.tobytes(), step)


@lru_cache(64)
def _opening(shape: Shape, matrix: bytes, step: float) -> Opening:
    triangles = moved(shape.without_leaves(), np.frombuffer(matrix).reshape(4, 4))
    x, z, _, _ = hits_from_above(triangles[:, :, (0, 2, 1)], _GRAIN)
    if not len(x):
        return Opening(np.zeros(1))
    heights, is_over = np.full(np.ptp(x) + 1, np.inf), z * _GRAIN > step
    np.minimum.at(heights, x[is_over] - x.min(), z[is_over] * _GRAIN)
    return Opening(heights)
