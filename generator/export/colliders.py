"""Writes collision geometry as the nodes that each engine looks for."""

from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import count

import numpy as np

from ..common.arrays import Floats
from ..scene.collision.hulls import box
from .gltf.tree import UNSEEN, Item, Model, welded
from .names import unused

# In meters.
_TOKEN = 0.01


def add_collider_nodes(root: Item, engine: str) -> None:
    """After the other nodes and meshes have their names."""
    items = root.family()
    nodes, meshes = (
        {it.name.casefold() for it in items},
        {it.model.name.casefold() for it in items if it.model},
    )
    if engine == "unreal":
        _add_hulls(items, nodes, meshes)
        return
    named: dict[Model, Model] = {}
    for item in items:
        if engine == "godot" and item.kind == "navmesh" and item.model:
            item.name += "-navmesh"
        if solid := item.solid:
            if solid not in named:
                named[solid] = replace(solid, name=unused(f"{(item.model or item).name}_solid", meshes))
            node = (
                item if item.kind == "collider" else item.add(unused(f"{item.name}_solid", nodes), "collider")
            )
            node.model, node.name = named[solid], node.name + "-colonly" * (engine == "godot")


def _add_hulls(items: list[Item], nodes: set[str], meshes: set[str]) -> None:
    """Unreal binds `UCX_NAME_01` to the mesh of that name, or to the node if it bakes the scene."""
    made: dict[tuple[Model | None, Model | None], tuple[Model, list[Model]]] = {}
    hosts: set[Model] = set()
    for item in (it for it in items if it.model or it.solid):
        if (pair := (item.model, item.solid)) not in made:
            # A collider that stands alone needs a mesh to belong to.
            host = item.model or Model(unused(item.name, meshes), item.solid.primitives if item.solid else [])
            host = replace(host, name=unused(host.name, meshes)) if host in hosts else host
            hosts.add(host)
            pieces = item.solid.primitives if item.solid else [welded(_token(host), UNSEEN)]
            names = _hull_names(host.name, meshes)
            made[pair] = host, [Model(name, [it]) for it, name in zip(pieces, names, strict=False)]
        item.model, hulls = made[pair]
        for hull, name in zip(hulls, _hull_names(item.name, nodes), strict=False):
            item.add(name, "collider", hull)


def _hull_names(host: str, taken: Container[str]) -> Iterator[str]:
    """A mesh that is itself called `NAME_01` would get `UCX_NAME_01`."""
    names = (f"{host}_{number:02}" for number in count(1))
    return (f"UCX_{it}" for it in names if it.casefold() not in taken)


def _token(model: Model) -> Floats:
    """Unreal would wrap a mesh that has no collider in a hull, which would close doors and stairwells."""
    points = model.triangles().reshape(-1, 3)
    lowest = points[np.lexsort(points.T)[0]]
    return box(lowest - _TOKEN, lowest)
