"""Small pictures of pieces, drawn without a renderer."""

import math

import numpy as np

from ..common.arrays import Floats
from ..common.matrices import turn_about_z
from ..scene.collision.triangles import normals_of
from .shape import Shape
from .views import corner_weights, view_of

_TILT = math.radians(60)
# Turns a piece to be seen from its front, from the right and from above.
POSE = np.array(((1, 0, 0), (0, math.cos(_TILT), math.sin(_TILT)), (0, -math.sin(_TILT), math.cos(_TILT))))
POSE = POSE @ turn_about_z(math.radians(-30))[:3, :3]
_LIGHT, _UNPAINTED = np.array((-0.4, 0.6, 0.69)), 0.7


def thumbnail_of(shape: Shape, side: int) -> Floats:
    """A square picture as rows of sRGB and alpha, from the bottom up."""
    # Drawn at twice the size, which smooths its edges.
    picture = np.zeros((2 * side, 2 * side, 4))
    if len(triangles := shape.triangles @ POSE.T):
        view = view_of(triangles, 2 * side - 4)
        seen, (x, y) = view.triangles[view.is_seen], np.nonzero(view.is_seen)
        weights = np.nan_to_num(corner_weights(triangles[seen], view.points()[view.is_seen]), nan=1 / 3)
        colors = shape.coat.colors(seen, weights) if shape.coat else np.full((len(seen), 3), _UNPAINTED)
        shades = 0.6 + 0.55 * np.abs(normals_of(triangles) @ _LIGHT)[seen, None]
        west, south = (2 * side - np.array(view.heights.shape)) // 2
        picture[y + south, x + west] = np.column_stack(((colors * shades).clip(0, 1), np.ones(len(seen))))
    return np.asarray(picture.reshape(side, 2, side, 2, 4).mean(axis=(1, 3)))
