"""Convex pieces with few corners, as triangles that face outward."""

from functools import cache
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from ...common.arrays import Floats, Indices, cross, distinct_rows

Wholes = NDArray[np.int64]

# In millimeters, in which the tests for sides are exact.
_TOLERANCE = 30
# In meters.
_SLAB = 0.02
_MOST_CORNERS = 22
_DIAGONALS = np.array(list(product((-1, 1), repeat=3)))


def prism(ring: Floats, bottom: float, top: float) -> Floats:
    """The triangles of an upright prism over a convex ring that runs counterclockwise."""
    count = len(ring)
    points = np.column_stack((np.tile(ring, (2, 1)), np.repeat((bottom, top), count)))
    return np.asarray(points[_prism_faces(count)])


@cache
def _prism_faces(count: int) -> Indices:
    caps = [face for n in range(1, count - 1) for face in ((0, n + 1, n), (count, count + n, count + n + 1))]
    edges = [(n, (n + 1) % count) for n in range(count)]
    return np.array(
        caps + [face for a, b in edges for face in ((a, b, b + count), (a, b + count, a + count))]
    )


def box(low: Floats, high: Floats) -> Floats:
    """The triangles of a box between two corners."""
    (x0, y0, z0), (x1, y1, z1) = low, high
    return prism(np.array(((x0, y0), (x1, y0), (x1, y1), (x0, y1))), z0, z1)


def hull(points: Floats) -> Floats:
    """The convex hull of the corners that matter most. Points in one plane get a thin slab."""
    whole = np.rint(points * 1000).astype(np.int64)
    # In order, so that the first of several farthest points is a corner.
    whole = whole[distinct_rows(whole)[0]]
    chosen = _first_corners(whole)
    while True:
        normals, members = _faces(corners := whole[chosen])
        if not len(normals):
            across = np.linalg.eigh(np.cov(points.T))[1][:, 0]
            return hull(np.concatenate((points, points + across * np.sign(across.sum() or 1) * _SLAB)))
        levels = (normals * corners[members.argmax(axis=1)]).sum(axis=1)
        beyond = (whole @ normals.T - levels) / np.linalg.norm(normals, axis=1)
        gains = beyond.max(axis=0)
        order = np.argsort(-gains, kind="stable")[: (gains > _TOLERANCE).sum()]
        more = list(dict.fromkeys(beyond.argmax(axis=0)[order].tolist()))[: _MOST_CORNERS - len(chosen)]
        if not more:
            return _tiled(corners, normals, members) / 1000
        chosen += more


def _first_corners(points: Wholes) -> list[int]:
    """The farthest toward each corner of their box, and enough besides to span a volume."""
    chosen = (points / np.ptp(points, axis=0).clip(1) @ _DIAGONALS.T).round(9).argmax(axis=0).tolist()
    offsets = (points - points[chosen[0]]).astype(float)
    for _ in range(3):
        chosen.append(farthest := int((offsets * offsets).sum(axis=1).round(3).argmax()))
        along = offsets[farthest] / max(float(np.linalg.norm(offsets[farthest])), 1e-9)
        offsets -= np.outer(offsets @ along, along)
    return list(dict.fromkeys(chosen))


@cache
def _triples(count: int) -> Indices:
    return np.array(list(combinations(range(count), 3))).T


def _faces(corners: Wholes) -> tuple[Wholes, NDArray[np.bool_]]:
    """Each face's normal and which corners it has. They are so few that every plane can be tried."""
    a, b, c = corners[_triples(len(corners))]
    normals = cross(b - a, c - a)
    sides = np.sign(normals @ corners.T - (normals * a).sum(axis=1)[:, None])
    least, most = sides.min(axis=1), sides.max(axis=1)
    is_face = most - least == 1
    normals, members = (normals * -(least + most)[:, None])[is_face], sides[is_face] == 0
    firsts = np.unique(members @ (1 << np.arange(len(corners))), return_index=True)[1]
    return normals[firsts], members[firsts]


def _tiled(corners: Wholes, normals: Wholes, members: NDArray[np.bool_]) -> Floats:
    counts, faces = members.sum(axis=1), np.arange(len(members))
    spokes = corners - (members @ corners / counts[:, None])[:, None]
    ahead = spokes[faces, members.argmax(axis=1)]
    aside = cross(normals / np.linalg.norm(normals, axis=1)[:, None], ahead)
    angles = np.arctan2((spokes * aside[:, None]).sum(axis=2).round(3), (spokes * ahead[:, None]).sum(axis=2))
    rings = np.where(members, angles, np.inf).argsort(axis=1, kind="stable").tolist()
    fans = [
        (ring[0], ring[n - 1], ring[n])
        for ring, count in zip(rings, counts, strict=True)
        for n in range(2, count)
    ]
    return np.asarray(corners[fans], float)
