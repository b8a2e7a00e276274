"""Makes one surface of solids that touch, since a body catches on any face that lies buried in a seam."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...common.arrays import Floats, Indices, coarse, distinct_rows, runs
from .triangles import normals_of, with_area

# In meters: the widest gap between two tiles that is closed, and the grid on which tiles are joined.
GAP, _GRID = 0.02, 0.001
# In meters: how far an apron reaches under the next floor, and how far it falls.
_APRON, _DIP = 0.5, 0.02
# The spots of a triangle that tell whether it is covered: its middle, and just within each corner and edge.
_PROBES = np.vstack((np.full(3, 1 / 3), np.eye(3) * 0.97 + 0.01, 0.495 - np.eye(3) * 0.485))


def paved(outlines: Sequence[BaseGeometry]) -> BaseGeometry:
    """The area that some tiles cover, without the gaps between them."""
    grown = shapely.union_all(shapely.buffer(np.array(outlines), GAP / 2, join_style="mitre"))
    return shapely.set_precision(grown.buffer(-GAP / 2, join_style="mitre"), _GRID).simplify(_GRID)


def slab_over(area: BaseGeometry, bottom: float, top: float, neighbors: BaseGeometry) -> Floats:
    """A slab with no side where the floor goes on at the same height, among its `neighbors`."""
    flat = _triangles_in(area)
    faces = [np.insert(flat, 2, top, axis=2), np.insert(flat[:, ::-1], 2, bottom, axis=2)]
    rim = shapely.orient_polygons(area).boundary.difference(neighbors.buffer(GAP, join_style="mitre"))
    for line in shapely.get_parts(rim):
        points = shapely.get_coordinates(line)
        (a, b), (c, d) = (
            [np.insert(it, 2, z, axis=1) for it in (points[:-1], points[1:])] for z in (bottom, top)
        )
        faces += np.stack((a, b, d), axis=1), np.stack((a, d, c), axis=1)
    return np.concatenate([*faces, *_aprons(area, top, neighbors)])


def _aprons(area: BaseGeometry, top: float, neighbors: BaseGeometry) -> Iterator[Floats]:
    """Faces that lead gently down under each neighbor, so that no edge of a floor lies across a way."""
    shared = shapely.orient_polygons(area).boundary.intersection(
        neighbors.buffer(GAP / 2, join_style="mitre")
    )
    for line in shapely.get_parts(shared):
        for start, end in pairwise(shapely.get_coordinates(line)):
            if (length := math.dist(start, end)) > 2 * GAP:
                out = (end - start)[::-1] * (1, -1) * _APRON / length
                a, b = (*start, top), (*end, top)
                c, d = (*start + out, top - _DIP), (*end + out, top - _DIP)
                yield np.array(((a, c, d), (a, d, b)))


def without_seams(triangles: Floats) -> Floats:
    """The faces of some solids, less those that lie wholly against other faces."""
    triangles = with_area(triangles)
    normals = normals_of(triangles)
    ones, others = _facing_pairs(triangles, normals)
    probes, covers = _PROBES @ triangles[ones], triangles[others]
    inward = np.cross(normals[others, None], np.roll(covers, -1, axis=1) - covers)
    depths = np.einsum("npx,nex->npe", probes, inward) - (inward * covers).sum(axis=2)[:, None]
    pairs, numbers = np.nonzero((depths > -1e-6).all(axis=2))
    is_covered = np.zeros((len(triangles), len(_PROBES)), bool)
    is_covered[ones[pairs], numbers] = True
    return np.asarray(triangles[~is_covered.all(axis=1)])


def _facing_pairs(triangles: Floats, normals: Floats) -> tuple[Indices, Indices]:
    """The pairs of triangles that are near each other in one plane, and look opposite ways."""
    planes = np.column_stack((normals, (normals * triangles.mean(axis=1)).sum(axis=1)))
    numbers = distinct_rows(coarse(np.vstack((planes, -planes)), 500))[1].reshape(2, -1)
    order = np.argsort(numbers[1], kind="stable")
    first, last = (np.searchsorted(numbers[1, order], numbers[0], side) for side in ("left", "right"))
    ones, steps = runs(last - first)
    others, low, high = order[first[ones] + steps], triangles.min(axis=1) - GAP, triangles.max(axis=1)
    is_near = ((low[ones] < high[others]) & (low[others] < high[ones])).all(axis=1)
    return ones[is_near], others[is_near]


def _triangles_in(area: BaseGeometry) -> Floats:
    """They run counterclockwise."""
    polygons = [it for it in shapely.get_parts(area) if it.area]
    tiles = shapely.get_parts(shapely.constrained_delaunay_triangles(np.array(polygons, object)))
    return shapely.get_coordinates(shapely.orient_polygons(tiles)).reshape(-1, 4, 2)[:, :3]
