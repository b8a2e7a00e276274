"""Simple shapes behind which an engine need draw nothing."""

from functools import cache

import numpy as np
import shapely

from ...common.arrays import Floats, moved
from ...scene.collision.triangles import areas_along_normals
from ...scene.nodes import ROOM_KINDS, SLOT
from ..gltf.tree import GltfMesh, GltfNode, welded
from ..safe_names import unused

_BLOCKOUT = (*ROOM_KINDS, "upper_floor", "infill")
# In meters: the widest crack that is ignored, and how closely an outline is followed.
_CRACK, _ROUGHNESS = 0.005, 0.04
# In square meters.
_SMALLEST = 0.5
_SHRUNK = (1e-6,) * 3


def add_occluders(root: GltfNode) -> None:
    """Gives each room an occluder of its walls and floors, with their windows and doorways left open.

    A kit's own occluder takes the place of the one that would be made for its piece.
    """
    plate_of = cache(_plate)
    for room in (it for it in root.children if it.kind in ROOM_KINDS):
        parts = [
            moved(_opaque(it.mesh), it.matrix) for it in room.family() if it.mesh and it.kind in _BLOCKOUT
        ]
        for piece in (it for it in room.children if it.kind == "floor" or SLOT in it.extras):
            family = piece.family()
            if not any(it.kind == "occluder" or it.motions for it in family):
                shown = (it for it in family if it.mesh and it.kind in ("piece", "floor"))
                parts += (moved(plate_of(it.mesh), it.matrix) for it in shown)
        if len(triangles := np.concatenate([np.empty((0, 3, 3)), *parts])):
            name = f"{room.name}_occluder"
            room.add(name, "occluder", GltfMesh(name, [welded(triangles, None)])).matrix = np.eye(4)


def drop_occluders(root: GltfNode) -> None:
    """Leaves out a kit's occluders, for an engine that works out its own."""
    for node in root.family():
        node.children = [it for it in node.children if it.kind != "occluder"]


def join_occluders(top: GltfNode, suffix: str) -> None:
    """Makes one occluder of all in a file. Call it after the other nodes have their names.

    Godot skips an occluder whose material is transparent, and ignores the transforms of its parents. So it
    is opaque and in the level's frame, under a parent that shrinks it out of sight for other readers.
    """
    nodes = top.family()
    parts = [moved(it.mesh.triangles(), it.matrix) for it in nodes if it.kind == "occluder" and it.mesh]
    drop_occluders(top)
    if parts:
        names = {it.name.casefold() for it in nodes}
        holder = top.add(unused("occluders", names), "occluder")
        holder.scale, name = _SHRUNK, unused("occluder", names)
        holder.add(name + suffix, "occluder", GltfMesh(name, [welded(np.concatenate(parts).round(3), None)]))


def _opaque(mesh: GltfMesh) -> Floats:
    solid = [it for it in mesh.primitives if not (it.material and _is_seen_through(it.material.data))]
    return GltfMesh(mesh.name, solid).triangles() if solid else np.empty((0, 3, 3))


def _is_seen_through(material: dict[str, object]) -> bool:
    is_glass = "KHR_materials_transmission" in str(material.get("extensions"))
    return is_glass or material.get("alphaMode", "OPAQUE") != "OPAQUE"


def _plate(mesh: GltfMesh) -> Floats:
    """The shadow that a flat piece casts straight through itself, as triangles halfway through it."""
    triangles = _opaque(mesh)
    areas = np.abs(areas_along_normals(triangles))
    across = int(areas.sum(axis=0).argmax())
    facing = triangles[areas[:, across] > 1e-6]
    shadow = shapely.union_all(shapely.polygons(np.delete(facing, across, axis=2)), grid_size=1e-3)
    shadow = shadow.buffer(_CRACK, join_style="mitre").buffer(-_CRACK, join_style="mitre")
    if not shadow.equals(shadow.envelope):
        shadow = shadow.buffer(-_ROUGHNESS / 2, join_style="mitre").simplify(_ROUGHNESS / 2)
    if shadow.area < _SMALLEST:
        return np.empty((0, 3, 3))
    corners = shapely.get_coordinates(shapely.constrained_delaunay_triangles(shadow)).reshape(-1, 4, 2)[:, :3]
    middle = np.average(facing[:, :, across].mean(axis=1), weights=areas[areas[:, across] > 1e-6, across])
    return np.insert(corners, across, middle, axis=2)
