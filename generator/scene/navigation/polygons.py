"""Joins a navigation mesh's triangles into few convex polygons, as Hertel and Mehlhorn (1983) do."""

from itertools import pairwise

import numpy as np
import shapely

from ...common.arrays import Floats, Indices
from ..collision.prisms import starting_at
from ..collision.triangles import normals_of

# Of the angle between two triangles that count as one plane.
_LEAST_COSINE = 0.9995
# In square meters, and in meters.
_LARGEST_NOOK, _NEAR_A_SPOT = 1.0, 0.5


def convex_polygons(points: Floats, triangles: Indices) -> list[list[int]]:
    """Rings of the points' numbers that run clockwise from above. Neighbors still share whole edges."""
    flat, rings = points[:, :2].tolist(), triangles.tolist()
    normals = normals_of(points[triangles]).tolist()
    left_of = {edge: number for number, ring in enumerate(rings) for edge in pairwise((*ring, ring[0]))}

    def turns_left(*corners: int) -> bool:
        (ax, ay), (bx, by), (cx, cy) = map(flat.__getitem__, corners)
        return bool((bx - ax) * (cy - by) - (by - ay) * (cx - bx) > -1e-6)

    inner = np.array([(a, b) for a, b in left_of if a < b and (b, a) in left_of], np.intp).reshape(-1, 2)
    lengths = np.linalg.norm(points[inner[:, 0]] - points[inner[:, 1]], axis=1).round(4)
    for a, b in inner[np.argsort(-lengths, kind="stable")].tolist():
        one, other = left_of[a, b], left_of[b, a]
        if one == other or sum(map(float.__mul__, normals[one], normals[other])) < _LEAST_COSINE:
            continue
        first, second = starting_at(rings[one], b), starting_at(rings[other], a)
        joined = first + second[1:-1]
        is_convex = turns_left(first[-2], a, second[1]) and turns_left(second[-2], b, first[1])
        if is_convex and len(set(joined)) == len(joined):
            rings[one], rings[other] = joined, []
            left_of |= dict.fromkeys(pairwise(second), one)
    return [ring[::-1] for ring in rings if ring]


def without_nooks(points: Floats, rings: list[list[int]], spots: Floats) -> list[list[int]]:
    """The polygons less the small ones that lead nowhere, and are near none of these spots."""
    edges = {edge for ring in rings for edge in pairwise((*ring, ring[0]))}
    marked = shapely.STRtree(np.asarray(shapely.points(spots)))

    def is_nook(ring: list[int]) -> bool:
        if sum((b, a) in edges for a, b in pairwise((*ring, ring[0]))) != 1:
            return False
        area = shapely.Polygon(points[ring, :2])
        return area.area < _LARGEST_NOOK and not len(marked.query(area, "dwithin", _NEAR_A_SPOT))

    return [ring for ring in rings if not is_nook(ring)]
