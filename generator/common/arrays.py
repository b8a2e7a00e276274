"""Array routines that numpy lacks, or does slowly."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]
Floats = NDArray[np.float64]

_NEXT, _LAST = np.array((1, 2, 0)), np.array((2, 0, 1))


def unit(vectors: Floats) -> Floats:
    """Scale vectors to length 1. A zero vector stays zero."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30))


def cross(a: NDArray[Any], b: NDArray[Any]) -> NDArray[Any]:
    """The cross products of rows. On small arrays `np.cross` takes three times as long."""
    return np.asarray(a.take(_NEXT, 1) * b.take(_LAST, 1) - a.take(_LAST, 1) * b.take(_NEXT, 1))


def moved(points: NDArray[Any], matrix: NDArray[Any]) -> Floats:
    """Transform points by a matrix of four by four."""
    return np.asarray(points @ matrix[:3, :3].T + matrix[:3, 3])


def distinct_rows(rows: NDArray[np.int64]) -> tuple[Indices, Indices]:
    """Find where each different row first stands, and each row's number among those.

    This is quicker than `np.unique`.
    """
    order = np.lexsort(rows.T)
    is_new = np.ones(len(rows), bool)
    is_new[1:] = np.diff(rows[order], axis=0).any(axis=1)
    numbers = np.empty(len(rows), np.intp)
    numbers[order] = is_new.cumsum() - 1
    return order[is_new], numbers


def distinct_floats(rows: NDArray[Any]) -> tuple[NDArray[np.float32], Indices]:
    """The different rows in single precision, and each row's number among those."""
    # Adding zero makes the two zeros one.
    singles = rows.astype(np.float32) + 0
    firsts, numbers = distinct_rows(singles.view(np.int32).astype(np.int64))
    return singles[firsts], numbers


def runs(counts: Indices) -> tuple[Indices, Indices]:
    """Lay runs of these lengths end to end. Returns the run of each place, and the place within it."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (counts.cumsum() - counts)[owners]


def components(count: int, ones: Indices, others: Indices) -> Indices:
    """Label each of `count` items with the least item that the links connect it to."""
    labels = np.arange(count)
    while (differ := ones != others).any():
        ones, others = ones[differ], others[differ]
        labels[np.maximum(ones, others)] = np.minimum(ones, others)
        while ((jumped := labels[labels]) != labels).any():
            labels = jumped
        ones, others = labels[ones], labels[others]
    return labels


def coarse(values: NDArray[Any], steps_per_unit: int) -> NDArray[np.int64]:
    """The values in whole steps, so that rounding errors do not tell two of them apart.

    The odd offset keeps round values away from the edges of the steps. Stored checksums depend on it.
    """
    return np.asarray(np.floor(values * steps_per_unit + 0.37), np.int64)
