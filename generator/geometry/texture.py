"""The one-meter grid that every blockout material tints."""

import numpy as np
from numpy.typing import NDArray

NAME, SIZE = "Meter Grid", 128


def grid_pixels() -> NDArray[np.float32]:
    """RGBA rows of one tile: a strong line at each meter and a faint one at each quarter."""
    centers = np.arange(SIZE) + 0.5

    def lines(spacing: int, half_width: int) -> NDArray[np.bool_]:
        near = np.abs((centers + spacing / 2) % spacing - spacing / 2) < half_width
        return np.logical_or.outer(near, near)

    pixels = np.ones((SIZE, SIZE, 4), np.float32)
    pixels[lines(SIZE // 4, 1), :3] = 0.95
    pixels[lines(SIZE, 2), :3] = 0.72
    return pixels
