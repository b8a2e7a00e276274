"""Which lines of a drawing cross, and which rooms lie near them. On whole numbers, crossings are exact."""

import numpy as np
from numpy.typing import NDArray

from ....common.arrays import Floats, Indices, runs

# Points as x + yj.
Spots = NDArray[np.complex128]


def meeting_boxes(
    low: Floats, high: Floats, other_low: Floats, other_high: Floats
) -> tuple[Indices, Indices]:
    """The pairs of a box and one of the others that touch or overlap. Corners are two rows, x and y."""
    order = np.argsort(other_low[0], kind="stable")
    wests, widest = other_low[0, order], (other_high[0] - other_low[0]).max(initial=0)
    first = np.searchsorted(wests, low[0] - widest)
    one, steps = runs(np.searchsorted(wests, high[0], "right") - first)
    other = order[first[one] + steps]
    kept = (other_low[1].take(other) <= high[1].take(one)) & (low[1].take(one) <= other_high[1].take(other))
    one, other = one[kept], other[kept]
    kept = low[0].take(one) <= other_high[0].take(other)
    return one[kept], other[kept]


def crossing_lines(lines: Spots, others: Spots) -> tuple[Indices, Indices]:
    """The pairs of a line and one of the others that cross. A line is a row of its two ends."""
    one, other = meeting_boxes(*_corners(lines), *_corners(others))
    kept = do_cross(lines[one], others[other])
    return one[kept], other[kept]


def do_cross(lines: Spots, others: Spots) -> NDArray[np.bool_]:
    """Whether each line crosses its counterpart among the others."""
    a, b, c, d = lines[..., 0], lines[..., 1], others[..., 0], others[..., 1]
    return (_side(a, b, c) * _side(a, b, d) < 0) & (_side(c, d, a) * _side(c, d, b) < 0)


def spots_near_lines(spots: Spots, lines: Spots, reach: float) -> tuple[Indices, Indices]:
    """The pairs of a spot and a line that are within reach of each other."""
    points = np.array((spots.real, spots.imag))
    spot, line = meeting_boxes(points - reach, points + reach, *_corners(lines))
    along, away = lines[line, 1] - lines[line, 0], spots[spot] - lines[line, 0]
    share = np.clip(_dot(along, away) / np.maximum(_dot(along, along), 1), 0, 1)
    x, y = away.real - along.real * share, away.imag - along.imag * share
    kept = x * x + y * y <= reach * reach
    return spot[kept], line[kept]


def _corners(lines: Spots) -> tuple[Floats, Floats]:
    starts, ends = (np.array((it.real, it.imag)) for it in lines.T)
    return np.minimum(starts, ends), np.maximum(starts, ends)


def _side(start: Spots, end: Spots, spot: Spots) -> Floats:
    return np.asarray(np.sign(((end - start).conj() * (spot - start)).imag))


def _dot(one: Spots, other: Spots) -> Floats:
    return one.real * other.real + one.imag * other.imag
