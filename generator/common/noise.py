"""Smooth random fields, for patches of land and clumps of props."""

import math

import numpy as np

from .arrays import Floats
from .seeds import Stream

_WAVES = 12


def patch_ranks(points: Floats, size: float, stream: Stream) -> Floats:
    """A number from 0 to 1 for each point, evenly spread, and alike within patches of about this size."""
    draws = np.array([[stream.fraction() for _ in range(4)] for _ in range(_WAVES)])
    heading, phase, tilt = (draws[:, :3] * math.tau).T
    ways = np.array((np.cos(heading), np.sin(heading), np.sin(tilt))) * (0.4 + draws[:, 3]) * math.pi / size
    # Rounded, so that no machine's last digit decides the order.
    heights = np.cos(points @ ways + phase).sum(axis=1).round(6)
    return np.asarray((np.unique(heights, return_inverse=True)[1] + 0.5) / max(len(np.unique(heights)), 1))
