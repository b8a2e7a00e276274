"""Reads a level's objects as nodes. Nothing in the scene is changed."""

import math
from collections.abc import Container, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...generator import Diagnostic
from ...generator.common.arrays import Floats
from ...generator.common.matrices import translation
from ...generator.export.gltf.tree import GltfNode, steady
from ...generator.scene.nodes import KIND
from ..common.hierarchy import children_by_parent, collections_by_object, local_matrix, world_matrix
from ..common.names import meant_name
from ..common.source_objects import is_collider
from ..sync.art.joining import members_of
from .extras import extras_of
from .materials import material_warnings
from .meshes import INSTANCING_CHILDREN, give_meshes

_WITH_GEOMETRY = ("MESH", "CURVE", "SURFACE", "FONT", "META")


def read_level(root: Object) -> tuple[GltfNode, list[Diagnostic]]:
    """The glTF nodes for all that hangs from a root, which is put at the origin, and warnings."""
    reader, top = _Reader(root), GltfNode(meant_name(root), np.eye(4), extras_of(root))
    reader.add_children(root, top, top.matrix, reader.present)
    give_meshes(reader.shown)
    materials = {slot.material for obj in {it for _, it in reader.shown} for slot in obj.material_slots}
    return top, list(material_warnings(it for it in materials if it))


class _Reader:
    """Walks one level's objects, and notes those that need a mesh."""

    def __init__(self, root: Object) -> None:
        self._root, self._children = root, children_by_parent()
        # A deleted object lingers while something points to it.
        self.present = collections_by_object()
        self.shown: list[tuple[GltfNode, Object]] = []

    def add_children(self, parent: Object, holder: GltfNode, frame: Floats, among: Container[Object]) -> None:
        """Adds the nodes for those of an object's children that are `among` the given ones."""
        for obj in sorted((it for it in self._children.get(parent, ()) if it in among), key=meant_name):
            if obj.constraints or obj.parent_type != "OBJECT":
                place = steady(self._root.matrix_world.inverted_safe() @ obj.matrix_world)
            else:
                # numpy reads tuples four times as fast as it reads a Matrix.
                rows: Any = local_matrix(obj)
                place = frame @ steady([it[:] for it in rows])
            self._add(obj, holder, place, among)

    def _add(self, obj: Object, holder: GltfNode, place: Floats, among: Container[Object]) -> None:
        node = GltfNode(meant_name(obj), place, extras_of(obj))
        if is_collider(obj):
            node.extras[KIND] = "collider"
        if self._is_helper(obj, node.kind, among):
            self.add_children(obj, holder, place, among)
            return
        holder.children.append(node)
        self.shown += _content(obj, node)
        if obj.instance_type == "COLLECTION" and (collection := obj.instance_collection):
            members = set(collection.all_objects)
            frame = place @ translation(*-np.array(collection.instance_offset))
            for top in sorted((it for it in members if it.parent not in members), key=lambda it: it.name):
                self._add(top, node, frame @ steady(world_matrix(top)), members)
        if obj.instance_type not in INSTANCING_CHILDREN:
            self.add_children(obj, node, place, among)

    def _is_helper(self, obj: Object, kind: str, among: Container[Object]) -> bool:
        """Such as a Boolean's cutter. A collection that is instanced is often disabled itself."""
        if kind or among is not self.present:
            return obj.hide_render and kind in ("", "prop", "piece", "floor")
        own = self.present[self._root]
        return obj.hide_render or all(it.hide_render and it not in own for it in self.present[obj])


def _content(obj: Object, node: GltfNode) -> Sequence[tuple[GltfNode, Object]]:
    """The nodes that are to get a mesh, each with the object that has it."""
    if members := members_of(obj):
        node.is_merged, made = True, list[tuple[GltfNode, Object]]()
        for source, matrix, parent in members:
            holder = node if parent < 0 else made[parent][0]
            made.append((holder.add(source.name, "collider" if is_collider(source) else "piece"), source))
            made[-1][0].matrix = node.matrix @ matrix
        return [it for it in made if it[1].type in _WITH_GEOMETRY]
    if isinstance(obj.data, bpy.types.Light):
        node.light = _light(obj.data)
    return [(node, obj)] if obj.type in _WITH_GEOMETRY or obj.instance_type in INSTANCING_CHILDREN else []


def _light(light: Any) -> dict[str, Any]:
    """glTF has no area light."""
    kind = {"SUN": "directional", "SPOT": "spot"}.get(light.type, "point")
    watts = max(light.energy, 0) * 2 ** getattr(light, "exposure", 0)
    found = {"type": kind, "color": [round(min(it, 1), 4) for it in light.color], "intensity": watts}
    if kind == "spot":
        outer = min(light.spot_size / 2, math.pi / 2 - 1e-4)
        inner = outer * min(1 - light.spot_blend, 0.99)
        found["spot"] = {"innerConeAngle": round(inner, 5), "outerConeAngle": round(outer, 5)}
    return found | (
        {"range": light.cutoff_distance} if light.use_custom_distance and kind != "directional" else {}
    )
