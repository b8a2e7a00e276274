"""Smooth random fields, for patches of land, clumps of props and rock."""

import math

import numpy as np

from .arrays import Floats, Indices
from .seeds import Stream

_WAVES = 12
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xD1B54A32D192ED03, 0x8CB92BA72F3D8DD7], np.uint64)


def patch_ranks(points: Floats, size: float, stream: Stream) -> Floats:
    """A number from 0 to 1 for each point, evenly spread, and alike within patches of about this size."""
    heights = _waves(points, size, stream)
    return np.asarray((np.unique(heights, return_inverse=True)[1] + 0.5) / max(len(np.unique(heights)), 1))


def swell(points: Floats, size: float, stream: Stream) -> Floats:
    """A smooth number from -1 to 1 for each point of a plane or of space, with hills of about this size."""
    spatial = np.pad(points, ((0, 0), (0, 3 - points.shape[1])))
    return np.asarray(np.tanh(_waves(spatial, size, stream) / math.sqrt(_WAVES / 2)).round(6))


def even_noise(points: Floats, size: float, stream: Stream) -> Floats:
    """A number from 0 to 1 for each point, about evenly spread, which depends on none of the other points."""
    # The sum of the waves is near to normal, and this curve is near to its distribution.
    return np.asarray(
        (0.5 + np.tanh(0.85 * _waves(points, size, stream) / math.sqrt(_WAVES / 2)) / 2).round(6)
    )


def white_noise(cells: Indices, stream: Stream) -> Floats:
    """A number from 0 to 1 for each x, y and z, which depends on none of the others."""
    mixed = (np.ascontiguousarray(cells, np.int64).view(np.uint64) * _MIXERS).sum(axis=1) + np.uint64(
        stream.below(2**52)
    )
    for mixer in _MIXERS:
        mixed = (mixed ^ mixed >> np.uint64(31)) * mixer
    return np.asarray((mixed >> np.uint64(11)) / 2**53)


def _waves(points: Floats, size: float, stream: Stream) -> Floats:
    draws = np.array([[stream.fraction() for _ in range(4)] for _ in range(_WAVES)])
    heading, phase, tilt = (draws[:, :3] * math.tau).T
    ways = np.array((np.cos(heading), np.sin(heading), np.sin(tilt))) * (0.4 + draws[:, 3]) * math.pi / size
    # Rounded, so that no machine's last digit decides anything.
    return np.asarray(np.cos(points @ ways + phase).sum(axis=1).round(6))
