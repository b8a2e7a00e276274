"""Gives each visible mesh its collision geometry."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ..common.arrays import Floats, moved
from ..scene.collision import exact_pieces, ramps, simple_pieces, slab
from ..scene.collision.triangles import with_area
from ..scene.nodes import COLLISION, ROOM_KINDS
from .gltf.tree import UNSEEN, Item, Model, welded

# These block nobody, or have a ramp in their place.
_INTANGIBLE = ("stairs", "door_leaf", "trigger", "navmesh")
# Their meshes are simple as they are.
_BLOCKOUT = (*ROOM_KINDS, "upper_floor", "infill", "module", "railing", "ladder", "ceiling")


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
    if item.kind == "floor":
        return "slab"
    is_blockout = item.kind in _BLOCKOUT and ("uc_room" in item.extras or item.kind == "module")
    return "none" if item.kind in _INTANGIBLE else "blockout" if is_blockout else "simple"


def _solid(model: Model, way: str, up: int, is_convex: bool) -> Model | None:
    """`up` is the model's axis that stands upright, counted from 1, and negative if it points down."""
    upright = np.roll(np.eye(3), 3 - abs(up), axis=0) * np.array((1, np.sign(up), np.sign(up)))[:, None]
    triangles = model.triangles() @ upright.T
    if way == "slab":
        pieces = slab(triangles)
    elif way == "simple":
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
            pieces.append(moved(piece, matrix))
    return _as_model(parts[0][0].name, pieces, is_convex)


def _as_model(name: str, pieces: list[Floats], is_convex: bool) -> Model | None:
    groups = pieces if is_convex or not pieces else [np.concatenate(pieces)]
    primitives = [welded(it, UNSEEN) for it in map(with_area, groups) if len(it)]
    return Model(name, primitives) if primitives else None
