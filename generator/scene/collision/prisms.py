"""Exact convex pieces of what is made of level and upright faces, and of what is convex already."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TypeVar

import numpy as np
import shapely

from ...common.arrays import Floats, Indices, components, distinct_rows
from .hulls import prism
from .triangles import normals_of

Item = TypeVar("Item")
Corner = tuple[float, ...]

# In meters.
_GRID, _NEAR = 1e-4, 2e-3
_MOST_LEVELS, _MOST_CONVEX_TRIANGLES = 48, 500


def convex_parts(polygon: shapely.Geometry) -> Iterator[Floats]:
    """Split a polygon into convex rings that run counterclockwise.

    Triangles are joined, longest edge first, while they stay convex.
    """
    tiles = shapely.get_parts(shapely.constrained_delaunay_triangles(shapely.simplify(polygon, _NEAR)))
    corners = shapely.get_coordinates(shapely.orient_polygons(tiles)).reshape(-1, 4, 2)[:, :3].tolist()
    rings: list[list[Corner]] = [list(map(tuple, it)) for it in corners]
    left_of = {edge: ring for ring in rings for edge in pairwise((*ring, ring[0]))}
    inner = [(a, b) for a, b in left_of if a < b and (b, a) in left_of]
    for a, b in sorted(
        inner, key=lambda it: -round((it[0][0] - it[1][0]) ** 2 + (it[0][1] - it[1][1]) ** 2, 6)
    ):
        one, other = left_of[a, b], left_of[b, a]
        first, second = starting_at(one, b), starting_at(other, a)
        if min(_turn(first[-2], a, second[1]), _turn(second[-2], b, first[1])) > -1e-9:
            one[:], other[:] = first + second[1:-1], []
            left_of |= dict.fromkeys(pairwise(second), one)
    for ring in rings:
        bends = [it for n, it in enumerate(ring) if _turn(ring[n - 1], it, ring[(n + 1) % len(ring)]) > 1e-9]
        if len(bends) > 2:
            yield np.array(bends)


def starting_at(ring: list[Item], start: Item) -> list[Item]:
    """The same ring, from one of its corners on."""
    return ring[ring.index(start) :] + ring[: ring.index(start)]


def _turn(a: Corner, b: Corner, c: Corner) -> float:
    return (b[0] - a[0]) * (c[1] - b[1]) - (b[1] - a[1]) * (c[0] - b[0])


def layered(triangles: Floats) -> list[Floats] | None:
    """Cut a mesh of level and upright faces into prisms, or return None for any other mesh.

    It follows the level faces from the top down, so a mesh may be open at its sides, as a room's is.
    """
    ups, heights = normals_of(triangles)[:, 2], triangles[:, :, 2].round(4)
    is_flat, levels = np.abs(ups) > 0.9999, np.unique(heights)[::-1].tolist()
    if not (is_flat | (np.abs(ups) < 1e-3)).all() or not 1 < len(levels) <= _MOST_LEVELS:
        return None
    plans = np.asarray(shapely.polygons(triangles[:, :, :2]))
    walls, section, pieces = triangles[~is_flat].mean(axis=1), shapely.Polygon(), []
    for top, bottom in pairwise(levels):
        roofs, soffits = (plans[(ups * side > 0.9999) & (heights[:, 0] == top)] for side in (1, -1))
        rest = (
            section.difference(shapely.union_all(soffits, grid_size=_GRID), grid_size=_GRID)
            if len(soffits)
            else section
        )
        section = shapely.union_all([rest, *roofs], grid_size=_GRID).buffer(0)
        overlap = rest.area + shapely.area(roofs).sum() - section.area
        own = shapely.points(walls[(bottom < walls[:, 2]) & (walls[:, 2] <= top), :2])
        if overlap > _GRID * section.length + 1e-6 or not shapely.dwithin(section, own, _NEAR).all():
            return None
        pieces += [prism(ring, bottom, top) for ring in convex_parts(section)]
    has_underside = (is_flat & (ups < 0) & (heights[:, 0] == levels[-1])).any()
    return pieces if has_underside else None


def convex_shells(triangles: Floats, joints: Indices | None) -> list[Floats] | None:
    """The loose parts of a mesh if each is closed and convex, and else None."""
    if joints is None:
        joints = distinct_rows(np.rint(triangles.reshape(-1, 3) / _GRID).astype(np.int64))[1].reshape(-1, 3)
    labels = components(int(joints.max()) + 1, joints[:, :2].ravel(), joints[:, 1:].ravel())[joints[:, 0]]
    order = np.argsort(labels, kind="stable")
    shells = np.split(triangles[order], np.flatnonzero(np.diff(labels[order])) + 1)
    edges = np.stack((joints, np.roll(joints, -1, axis=1)))
    forward, backward = (np.sort(a << 32 | b, axis=None) for a, b in (edges, edges[::-1]))
    return shells if np.array_equal(forward, backward) and all(map(_is_convex, shells)) else None


def _is_convex(shell: Floats) -> bool:
    if len(shell) > _MOST_CONVEX_TRIANGLES:
        return False
    normals = normals_of(shell)
    beyond = shell.reshape(-1, 3) @ normals.T - (normals * shell[:, 0]).sum(axis=1)
    return bool(beyond.max() < _NEAR and beyond.min() < -_NEAR)
