"""The one-meter grid that every blockout material tints."""

import io
from functools import cache

import numpy as np
import png
from numpy.typing import NDArray

NAME, SIZE = "Meter Grid", 128


@cache
def grid_png() -> bytes:
    """One tile as a PNG file, with a strong line at each meter and a faint one at each quarter."""
    centers = np.arange(SIZE) + 0.5

    def lines(spacing: int, half_width: int) -> NDArray[np.bool_]:
        near = np.abs((centers + spacing / 2) % spacing - spacing / 2) < half_width
        return np.logical_or.outer(near, near)

    pixels = np.full((SIZE, SIZE, 3), 255, np.uint8)
    pixels[lines(SIZE // 4, 1)] = 242
    pixels[lines(SIZE, 2)] = 184
    png.from_array(pixels.reshape(SIZE, -1), "RGB").write(content := io.BytesIO())
    return content.getvalue()
