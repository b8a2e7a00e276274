"""Gives each visible mesh its collision geometry."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from ..common.arrays import Floats, moved
from ..common.steps import Steps, remembered
from ..scene.collision import exact_pieces, ramps, simple_pieces, slab
from ..scene.collision.triangles import with_area
from ..scene.nodes import COLLISION, ROOM_KINDS
from ..scene.walking.solids import Body
from .gltf.tree import UNSEEN, GltfMesh, GltfNode, welded

# These block nobody, or have a ramp in their place.
_INTANGIBLE = ("stairs", "door_leaf", "trigger", "navmesh")
# Their meshes are simple as they are.
_BLOCKOUT = (
    *ROOM_KINDS,
    "upper_floor",
    "infill",
    "module",
    "railing",
    "ladder",
    "ceiling",
    "frame",
    "support",
)


def give_solids(root: GltfNode, is_convex: bool) -> Steps[None]:
    """Gives each visible mesh the geometry that collides for it, in convex pieces if `is_convex`."""
    made: dict[object, GltfMesh | None] = {}

    def solid_of(mesh: GltfMesh, way: str, up: int) -> Steps[GltfMesh | None]:
        return remembered(made, (mesh, way, up), _solid(mesh, way, up, is_convex))

    nodes, covered = root.family(), set[GltfNode]()
    for node, up in zip(nodes, _upright_axes(nodes), strict=True):
        way, own = _way_of(node), [it for it in node.children if it.kind == "collider" and it.mesh]
        if own and node.kind not in (*ROOM_KINDS, "level", "chunk"):
            covered.update(node.family())
            if node.mesh:
                local = np.linalg.inv(node.matrix)
                parts = tuple(
                    (it.mesh, ((local @ it.matrix).round(4) + 0).tobytes()) for it in own if it.mesh
                )
                node.solid = yield from remembered(made, parts, _own_solid(parts, is_convex))
                node.children = [
                    child for it in node.children for child in (it.children if it in own else [it])
                ]
        if node.mesh and node.kind == "collider":
            node.solid = yield from solid_of(node.mesh, "mesh", 3)
            node.mesh = None
        elif node.mesh and way != "none" and node not in covered:
            node.solid = yield from solid_of(node.mesh, way, up)
            yield


def by_solid(nodes: Iterable[GltfNode]) -> dict[GltfMesh, list[GltfNode]]:
    """The nodes that share each solid."""
    holders = defaultdict[GltfMesh, list[GltfNode]](list)
    for node in nodes:
        if node.solid:
            holders[node.solid].append(node)
    return holders


def bodies_of(nodes: Sequence[GltfNode]) -> tuple[list[Body], list[GltfNode]]:
    """The solids of some nodes as bodies, and the node of each copy of those, in order."""
    holders = by_solid(nodes)
    bodies = [Body(solid.triangles(), np.array([it.matrix for it in own])) for solid, own in holders.items()]
    return bodies, [node for own in holders.values() for node in own]


def _upright_axes(nodes: Sequence[GltfNode]) -> list[int]:
    """For each node its axis that stands most upright, counted from 1, and negative if it points down."""
    upward = np.array([it.matrix for it in nodes])[:, 2, :3].round(4)
    axes = np.abs(upward).argmax(axis=1)
    return list(np.where(upward[range(len(nodes)), axes] > 0, axes + 1, -1 - axes).tolist())


def _way_of(node: GltfNode) -> str:
    if node.kind in ("occluder", "lod"):
        return "none"
    if (wish := str(node.extras.get(COLLISION, "")).strip().casefold()) in ("none", "mesh", "simple"):
        return wish
    if node.kind == "floor":
        return "slab"
    is_blockout = node.kind in _BLOCKOUT and ("uc_room" in node.extras or node.kind == "module")
    return "none" if node.kind in _INTANGIBLE else "blockout" if is_blockout else "simple"


def _solid(mesh: GltfMesh, way: str, up: int, is_convex: bool) -> Steps[GltfMesh | None]:
    upright = np.roll(np.eye(3), 3 - abs(up), axis=0) * np.array((1, np.sign(up), np.sign(up)))[:, None]
    triangles = mesh.triangles() @ upright.T
    if way == "slab":
        pieces = slab(triangles)
    elif way == "simple":
        pieces, is_close = yield from simple_pieces(triangles)
        if not is_convex and not (is_close and sum(map(len, pieces)) <= 2 * len(triangles)):
            pieces = [triangles, *ramps(triangles)]
    else:
        pieces = (yield from exact_pieces(triangles, mesh.joints)) if is_convex else [triangles]
        pieces = pieces + (ramps(triangles) if way == "blockout" else [])
    return _as_mesh(mesh.name, [it @ upright for it in pieces], is_convex)


def _own_solid(parts: Sequence[tuple[GltfMesh, bytes]], is_convex: bool) -> Steps[GltfMesh | None]:
    pieces = []
    for mesh, place in parts:
        matrix, triangles = np.frombuffer(place).reshape(4, 4), mesh.triangles()
        for piece in (yield from exact_pieces(triangles, mesh.joints)) if is_convex else [triangles]:
            pieces.append(moved(piece, matrix))
    return _as_mesh(parts[0][0].name, pieces, is_convex)


def _as_mesh(name: str, pieces: list[Floats], is_convex: bool) -> GltfMesh | None:
    groups = pieces if is_convex or not pieces else [np.concatenate(pieces)]
    primitives = [welded(it, UNSEEN) for it in map(with_area, groups) if len(it)]
    return GltfMesh(name, primitives) if primitives else None
