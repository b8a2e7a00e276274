"""Gives each visible mesh its collision geometry, and writes that as the engine wants it."""

import json
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import count

import numpy as np

from ..collision import exact_pieces, ramps, simple_pieces
from ..collision.hulls import box
from ..collision.triangles import areas_along_normals, with_area
from ..geometry.meshes import Floats
from ..gltf.tree import Item, Model, welded
from ..navigation import navigation_triangles
from ..scene import COLLISION
from .markers import ROOM_KINDS, UNSEEN
from .names import unused

# These block nobody, or have a ramp in their place.
_INTANGIBLE = ("stairs", "door_leaf", "trigger", "navmesh")
# Their meshes are simple as they are.
_BLOCKOUT = (*ROOM_KINDS, "storey", "infill", "module", "railing", "ladder", "ceiling")
# In square meters of faces that look up.
_LARGEST_NAVIGATION = 600_000
# In meters.
_TOKEN = 0.01


def give_solids(root: Item, is_convex: bool) -> None:
    solid_of, own_solid = cache(_solid), cache(_own_solid)
    covered: set[Item] = set()
    for item in root.family():
        way, own = _way_of(item), [it for it in item.children if it.kind == "collider" and it.model]
        if own and item.kind not in (*ROOM_KINDS, "level", "chunk"):
            covered.update(item.family())
            if item.model:
                local = np.linalg.inv(item.matrix)
                parts = tuple((it.model, ((local @ it.matrix).round(4) + 0).tobytes()) for it in own)
                item.solid = own_solid(parts, is_convex)
                item.children = [
                    child for it in item.children for child in (it.children if it in own else [it])
                ]
        if item.model and item.kind == "collider":
            item.model, item.solid = None, solid_of(item.model, "mesh", 3, is_convex)
        elif item.model and way != "none" and item not in covered:
            upward = item.matrix[2, :3].round(4).tolist()
            axis = max(range(3), key=lambda it: abs(upward[it]))
            item.solid = solid_of(item.model, way, (axis + 1) * (1 if upward[axis] > 0 else -1), is_convex)


def _way_of(item: Item) -> str:
    if (wish := str(item.extras.get(COLLISION, "")).strip().casefold()) in ("none", "mesh", "simple"):
        return wish
    is_blockout = item.kind in _BLOCKOUT and ("uc_room" in item.extras or item.kind == "module")
    return "none" if item.kind in _INTANGIBLE else "blockout" if is_blockout else "simple"


def _solid(model: Model, way: str, up: int, is_convex: bool) -> Model | None:
    """`up` is the model's axis that stands upright, counted from 1, and negative if it points down."""
    upright = np.roll(np.eye(3), 3 - abs(up), axis=0) * np.array((1, np.sign(up), np.sign(up)))[:, None]
    triangles = model.triangles() @ upright.T
    if way == "simple":
        pieces, is_close = simple_pieces(triangles)
        if not is_convex and not (is_close and sum(map(len, pieces)) <= 2 * len(triangles)):
            pieces = [triangles, *ramps(triangles)]
    else:
        pieces = exact_pieces(triangles, model.joints) if is_convex else [triangles]
        pieces = pieces + (ramps(triangles) if way == "blockout" else [])
    return _as_model(model.name, [it @ upright for it in pieces], is_convex)


def _own_solid(parts: Sequence[tuple[Model, bytes]], is_convex: bool) -> Model | None:
    pieces = []
    for model, place in parts:
        matrix, triangles = np.frombuffer(place).reshape(4, 4), model.triangles()
        for piece in exact_pieces(triangles, model.joints) if is_convex else [triangles]:
            pieces.append(piece @ matrix[:3, :3].T + matrix[:3, 3])
    return _as_model(parts[0][0].name, pieces, is_convex)


def _as_model(name: str, pieces: list[Floats], is_convex: bool) -> Model | None:
    groups = pieces if is_convex or not pieces else [np.concatenate(pieces)]
    primitives = [welded(it, UNSEEN) for it in map(with_area, groups) if len(it)]
    return Model(name, primitives) if primitives else None


def add_navigation(root: Item) -> list[str]:
    """Returns warnings."""
    items, places = root.family(), defaultdict[Model, list[Floats]](list)
    for item in items:
        if item.solid:
            places[item.solid].append(item.matrix)
    shapes = [(solid.triangles(), np.array(matrices)) for solid, matrices in places.items()]
    area = sum(areas_along_normals(own)[:, 2].clip(0).sum() * len(matrices) for own, matrices in shapes)
    if area > _LARGEST_NAVIGATION:
        return [f"The level has over {_LARGEST_NAVIGATION:,} m² of floor, so it gets no navigation mesh."]
    copies = [own @ it[:3, :3].T + it[:3, 3] for own, matrices in shapes for it in matrices]
    if copies:
        anchors = np.array([it.matrix[:3, 3] for it in items if it.kind in ("anchor", "spawn")]).reshape(
            -1, 3
        )
        bodies = np.repeat(np.arange(len(copies)), list(map(len, copies)))
        if len(triangles := navigation_triangles(np.concatenate(copies), bodies, anchors)):
            root.add("navigation", "navmesh", Model("navigation", [welded(triangles, UNSEEN)]))
    return []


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
        if engine == "unity" and item.extras and item.kind not in ("piece", "collider"):
            # Unity's own JSON reader can only fill fields that it knows.
            item.extras["uc_json"] = json.dumps(item.extras, ensure_ascii=False, sort_keys=True)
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
