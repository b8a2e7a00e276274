"""Writes collision geometry as the nodes that each engine looks for."""

from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import count

import numpy as np

from ..common.arrays import Floats
from ..scene.collision.hulls import box
from .gltf.tree import UNSEEN, GltfMesh, GltfNode, welded
from .profiles import Profile
from .safe_names import unused

# In meters.
_TOKEN = 0.01


def add_collider_nodes(root: GltfNode, profile: Profile) -> None:
    """Turns each node's solid into collider nodes.

    Call it after the other nodes and meshes have their names.
    """
    nodes = root.family()
    node_names, mesh_names = (
        {it.name.casefold() for it in nodes},
        {it.mesh.name.casefold() for it in nodes if it.mesh},
    )
    if profile.uses_hulls:
        _add_hulls(nodes, node_names, mesh_names)
        return
    named: dict[GltfMesh, GltfMesh] = {}
    for node in nodes:
        if node.kind == "navmesh" and node.mesh:
            node.name += profile.suffixes.get(node.kind, "")
        if solid := node.solid:
            if solid not in named:
                named[solid] = replace(solid, name=unused(f"{(node.mesh or node).name}_solid", mesh_names))
            collider = (
                node
                if node.kind == "collider"
                else node.add(unused(f"{node.name}_solid", node_names), "collider")
            )
            collider.mesh, collider.name = named[solid], collider.name + profile.suffixes.get("collider", "")


def _add_hulls(nodes: list[GltfNode], node_names: set[str], mesh_names: set[str]) -> None:
    """Unreal binds `UCX_NAME_01` to the mesh of that name, or to the node if it bakes the scene."""
    made: dict[object, tuple[GltfMesh, list[GltfMesh]]] = {}
    hosts: set[GltfMesh] = set()
    footings = _footings_of_keys(nodes)
    for node in (it for it in nodes if it.mesh or it.solid):
        footing = footings.get(node)
        if (variant := (node.mesh, node.solid, footing)) not in made:
            # A collider that stands alone needs a mesh to belong to.
            host = node.mesh or GltfMesh(
                unused(node.name, mesh_names), node.solid.primitives if node.solid else []
            )
            host = replace(host, name=unused(host.name, mesh_names)) if host in hosts else host
            hosts.add(host)
            pieces = node.solid.primitives if node.solid else [welded(_token(host, footing), UNSEEN)]
            names = _hull_names(host.name, mesh_names)
            made[variant] = host, [GltfMesh(name, [it]) for it, name in zip(pieces, names, strict=False)]
        node.mesh, hulls = made[variant]
        for hull, name in zip(hulls, _hull_names(node.name, node_names), strict=False):
            node.add(name, "collider", hull)


def drop_repeated_hulls(root: GltfNode) -> None:
    """Leaves each hull once in a file. Unreal gives it to the mesh, and makes an actor of each node."""
    seen: set[GltfMesh | None] = set()
    for node in root.family():
        hulls = {it for it in node.children if it.kind == "collider" and it.name.startswith("UCX_")}
        if hulls and node.mesh in seen:
            node.children = [it for it in node.children if it not in hulls]
        seen.add(node.mesh)


def _hull_names(host: str, taken: Container[str]) -> Iterator[str]:
    """A mesh that is itself called `NAME_01` would get `UCX_NAME_01`."""
    names = (f"{host}_{number:02}" for number in count(1))
    return (f"UCX_{it}" for it in names if it.casefold() not in taken)


def _footings_of_keys(nodes: list[GltfNode]) -> dict[GltfNode, tuple[float, ...]]:
    """The spot on the floor under each part of a key, in that part's frame.

    A key floats over its room's anchor, where even a token hull would be in the player's way.
    """
    anchors = {it.extras.get("uc_room"): it.matrix[:, 3] for it in nodes if it.kind == "anchor"}
    return {
        part: tuple((np.linalg.pinv(part.matrix) @ anchors[room])[:3].round(4).tolist())
        for key in nodes
        if key.kind == "key" and (room := key.extras.get("uc_room")) in anchors
        for part in key.family()
    }


def _token(mesh: GltfMesh, footing: tuple[float, ...] | None) -> Floats:
    """A tiny hull at the footing, or else at the mesh's lowest corner.

    Unreal would wrap a mesh that has no collider in a hull, which would close doors and stairwells.
    """
    points = np.array([footing]) if footing else mesh.triangles().reshape(-1, 3)
    lowest = points[np.lexsort(points.T)[0]]
    return box(lowest - _TOKEN, lowest)
