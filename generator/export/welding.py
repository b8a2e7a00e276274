"""Gives each dressed room one collider for its floor and walls, in place of one for each piece."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ..common.arrays import Floats, moved
from ..scene.collision.hulls import prism
from ..scene.collision.prisms import convex_parts
from ..scene.collision.welding import GAP, paved, slab_over, without_seams
from ..scene.nodes import COLLISION, ROOM_KINDS, SLOT
from .gltf.tree import UNSEEN, GltfMesh, GltfNode, welded
from .solids import by_solid


class _Slab(NamedTuple):
    """A room's floor tiles at one height, in the level's frame."""

    room: GltfNode
    area: BaseGeometry
    bottom: float
    top: float


def weld_rooms(root: GltfNode, is_convex: bool) -> None:
    """Moves the solids of floor tiles to their rooms, and those of walls too unless they must be convex."""
    rooms = [it for it in root.children if it.kind in ROOM_KINDS]
    triangles_of, corners_of = cache(GltfMesh.triangles), cache(_corners)
    slabs = [slab for room in rooms for slab in _taken_tiles(room, corners_of)]
    index, floors = shapely.STRtree([it.area for it in slabs]), defaultdict[GltfNode, list[Floats]](list)
    for slab in slabs:
        if is_convex:
            floors[slab.room] += (prism(it, slab.bottom, slab.top) for it in convex_parts(slab.area))
            continue
        near = (slabs[it] for it in index.query(slab.area, "dwithin", GAP))
        beside = shapely.union_all([it.area for it in near if it is not slab and it.top == slab.top])
        floors[slab.room].append(slab_over(slab.area, slab.bottom, slab.top, beside))
    for room in rooms:
        pieces = floors[room] if is_convex else [*floors[room], *_taken_walls(room, triangles_of)]
        if not pieces:
            continue
        own = [moved(it, np.linalg.inv(room.matrix)).round(4) for it in pieces]
        if is_convex:
            primitives = [*(room.solid.primitives if room.solid else ()), *(welded(it, UNSEEN) for it in own)]
        else:
            primitives = [
                welded(np.concatenate([*own, *([room.solid.triangles()] if room.solid else ())]), UNSEEN)
            ]
        room.solid = GltfMesh(room.name, primitives)


def _is_fixed(node: GltfNode) -> bool:
    return bool(node.solid) and not (node.motions or node.has_own_properties)


def _taken_tiles(room: GltfNode, corners_of: Callable[[GltfMesh], Floats]) -> list[_Slab]:
    """Takes the solids off those of a room's tiles that are level slabs."""
    tiles = (
        it for it in room.family() if it.kind == "floor" and _is_fixed(it) and COLLISION not in it.extras
    )
    by_top = defaultdict[float, list[Floats]](list)
    for solid, nodes in by_solid(tiles).items():
        corners = _copies(corners_of(solid), nodes)
        columns = (corners.round(3) + 0).transpose(0, 2, 1).tolist()
        for node, own, (xs, ys, heights) in zip(nodes, corners, columns, strict=True):
            if len(set(heights)) == 2 and _is_prism(solid, len(set(zip(xs, ys, strict=True)))):
                by_top[max(heights)].append(own)
                node.solid = None
    return [
        _Slab(room, paved(_outlines(tiles)), float(np.concatenate(tiles)[:, 2].min()), top)
        for top, tiles in by_top.items()
    ]


def _copies(points: Floats, nodes: Sequence[GltfNode]) -> Floats:
    """The points under each node's matrix."""
    matrices = np.array([it.matrix for it in nodes])
    return np.asarray(points @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3])


def _corners(solid: GltfMesh) -> Floats:
    return np.asarray(np.unique(solid.triangles().reshape(-1, 3), axis=0))


def _is_prism(solid: GltfMesh, corners_in_plan: int) -> bool:
    """Whether it has the 4n - 4 triangles of a prism over n corners. A kit's collider may be any shape."""
    return sum(len(it.triangles) for it in solid.primitives) == 4 * corners_in_plan - 4


def _outlines(tiles: Sequence[Floats]) -> list[BaseGeometry]:
    owners = np.repeat(np.arange(len(tiles)), list(map(len, tiles)))
    # Lines, since a set of points would take an object for each.
    lines = shapely.linestrings(np.concatenate(tiles)[:, :2], indices=owners)
    return list(np.asarray(shapely.convex_hull(lines)))


def _taken_walls(room: GltfNode, triangles_of: Callable[[GltfMesh], Floats]) -> list[Floats]:
    """Takes the solids off a room's wall pieces, and makes one surface of them."""
    pieces = (
        top for top in room.children if SLOT in top.extras and not any(it.motions for it in top.family())
    )
    solids = []
    for solid, nodes in by_solid(it for top in pieces for it in top.family() if _is_fixed(it)).items():
        solids.append(_copies(triangles_of(solid).reshape(-1, 3), nodes).reshape(-1, 3, 3))
        for node in nodes:
            node.solid = None
    return [without_seams(np.concatenate(solids))] if solids else []
