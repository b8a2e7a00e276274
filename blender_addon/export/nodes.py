"""Reads a level's objects as nodes. Nothing in the scene is changed."""

import math
from collections.abc import Container, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...generator.common.arrays import Floats
from ...generator.common.matrices import translation
from ...generator.common.steps import Steps
from ...generator.export.gltf.tree import GltfNode, steady
from ...generator.scene.nodes import KIND
from ..common.evaluation import INSTANCING_CHILDREN
from ..common.hierarchy import children_by_parent, collections_by_object, local_matrix, world_matrix
from ..common.names import meant_name
from ..common.source_objects import helper_kind
from ..sync.art.joining import members_of
from .extras import extras_of
from .meshes import give_meshes
from .motions import MotionReader

_WITH_GEOMETRY = ("MESH", "CURVE", "SURFACE", "FONT", "META")
# A camera looks along its -z, and a marker along its y.
_FROM_CAMERA = np.array(((1.0, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)))
_OWN_MARKERS = ("anchor", "door", "key")


class LevelReader:
    """Reads all that hangs from a root, which is put at the origin, as glTF nodes.

    Afterward `objects` has the level's object behind each node, and `shown` the nodes that have a mesh.
    """

    def __init__(self, root: Object, unit: float) -> None:
        self._root, self._unit, self._children = root, unit, children_by_parent()
        # A deleted object lingers while something points to it.
        self._present = collections_by_object()
        self._motions = MotionReader()
        self.shown: list[tuple[GltfNode, Object]] = []
        self.objects: dict[GltfNode, Object] = {}

    def read(self, with_looks: bool = True, bakes: bool = False) -> Steps[GltfNode]:
        """The root's node. Without looks it is quicker."""
        top = GltfNode(meant_name(self._root), np.eye(4), extras_of(self._root))
        yield from self._add_children(self._root, top, top.matrix, self._present)
        yield from give_meshes(self.shown, with_looks, bakes)
        return top

    def _add_children(
        self, parent: Object, holder: GltfNode, frame: Floats, among: Container[Object]
    ) -> Steps[None]:
        """Adds the nodes for those of an object's children that are `among` the given ones."""
        for obj in sorted((it for it in self._children.get(parent, ()) if it in among), key=meant_name):
            if obj.constraints or obj.parent_type != "OBJECT":
                place = steady(self._root.matrix_world.inverted_safe() @ obj.matrix_world)
            else:
                # numpy reads tuples four times as fast as it reads a Matrix.
                rows: Any = local_matrix(obj)
                place = frame @ steady([it[:] for it in rows])
            yield from self._add(obj, holder, place, among)

    def _add(self, obj: Object, holder: GltfNode, place: Floats, among: Container[Object]) -> Steps[None]:
        node = GltfNode(meant_name(obj), place, extras_of(obj))
        if kind := helper_kind(obj):
            node.extras[KIND] = kind
        if self._is_helper(obj, node.kind, among):
            yield from self._add_children(obj, holder, place, among)
            return
        holder.children.append(node)
        if self._unit != 1 and obj.type in ("EMPTY", "CAMERA") and node.kind not in _OWN_MARKERS:
            # Its scale is a number for the game, and no length.
            node.matrix = place @ np.diag((*[1 / self._unit] * 3, 1))
        if obj.type == "CAMERA":
            node.matrix = node.matrix @ _FROM_CAMERA
        else:
            node.motions = self._motions.motions_of(obj)
        self.shown += _content(obj, node, self._unit)
        # What an instance or a chunk shows cannot be selected, so it goes by that.
        self.objects |= dict.fromkeys(node.family(), obj if among is self._present else self.objects[holder])
        yield
        if obj.instance_type == "COLLECTION" and (collection := obj.instance_collection):
            members = set(collection.all_objects)
            frame = place @ translation(*-np.array(collection.instance_offset))
            for top in sorted((it for it in members if it.parent not in members), key=lambda it: it.name):
                yield from self._add(top, node, frame @ steady(world_matrix(top)), members)
        if obj.instance_type not in INSTANCING_CHILDREN:
            yield from self._add_children(obj, node, place, among)

    def _is_helper(self, obj: Object, kind: str, among: Container[Object]) -> bool:
        """Such as a Boolean's cutter. A collection that is instanced is often disabled itself."""
        if kind or among is not self._present:
            return obj.hide_render and kind in ("", "prop", "piece", "floor")
        own = self._present[self._root]
        return obj.hide_render or all(it.hide_render and it not in own for it in self._present[obj])


def _content(obj: Object, node: GltfNode, unit: float) -> Sequence[tuple[GltfNode, Object]]:
    """The nodes that are to get a mesh, each with the object that has it."""
    if members := members_of(obj):
        node.is_merged, made = True, list[tuple[GltfNode, Object]]()
        for source, matrix, parent in members:
            holder = node if parent < 0 else made[parent][0]
            made.append((holder.add(source.name, helper_kind(source) or "piece"), source))
            made[-1][0].matrix = node.matrix @ matrix
        return [it for it in made if it[1].type in _WITH_GEOMETRY]
    if isinstance(obj.data, bpy.types.Light):
        node.light = _light(obj.data, unit)
    return [(node, obj)] if obj.type in _WITH_GEOMETRY or obj.instance_type in INSTANCING_CHILDREN else []


def _light(light: Any, unit: float) -> dict[str, Any]:
    """glTF has no area light."""
    kind = {"SUN": "directional", "SPOT": "spot"}.get(light.type, "point")
    watts = max(light.energy, 0) * 2 ** getattr(light, "exposure", 0)
    color = np.array(light.color[:])
    if getattr(light, "use_temperature", False):
        color *= np.divide(light.temperature_color, max(light.temperature_color))
    found = {"type": kind, "color": color.clip(0, 1).round(4).tolist(), "intensity": watts}
    found["shadows"] = light.use_shadow
    if kind == "spot":
        outer = min(light.spot_size / 2, math.pi / 2 - 1e-4)
        inner = outer * min(1 - light.spot_blend, 0.99)
        found["spot"] = {"innerConeAngle": round(inner, 5), "outerConeAngle": round(outer, 5)}
    return found | (
        {"range": light.cutoff_distance * unit} if light.use_custom_distance and kind != "directional" else {}
    )
