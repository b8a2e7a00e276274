"""Reads a level's objects as items. Nothing in the scene is changed."""

import math
from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...generator.geometry.meshes import Floats
from ...generator.gltf.tree import Item, steady
from ...generator.scene import KIND
from ..authoring.names import NAME, meant_name
from ..authoring.sources import children_by_parent, is_collider
from ..building.objects import local_matrix
from ..filling.merging import members_of
from .models import give_models

_INSTANCERS = ("COLLECTION", "VERTS", "FACES")
_WITH_GEOMETRY = ("MESH", "CURVE", "SURFACE", "FONT", "META")


def read_level(root: Object) -> Item:
    """With the root at the origin."""
    children, top = children_by_parent(), Item(meant_name(root), np.eye(4), _extras(root))
    # A deleted object lingers while something points to it.
    present = {obj for scene in root.users_scene for obj in scene.objects}
    shown: list[tuple[Item, Object]] = []
    waiting = [(root, top, top.matrix)]
    for parent, holder, frame in waiting:
        for name, obj in sorted(
            ((meant_name(it), it) for it in children.get(parent, ())), key=lambda it: it[0]
        ):
            if obj not in present:
                continue
            item = Item(name, _place(obj, root, frame), _extras(obj))
            if is_collider(obj):
                item.extras[KIND] = "collider"
            # Such as a Boolean's cutter.
            is_helper = obj.hide_render and item.kind in ("", "prop", "piece")
            waiting.append((obj, holder if is_helper else item, item.matrix))
            if not is_helper:
                holder.children.append(item)
                shown += _content(obj, item)
    give_models(shown)
    return top


def _place(obj: Object, root: Object, parent: Floats) -> Floats:
    if obj.constraints or obj.parent_type != "OBJECT":
        return steady(root.matrix_world.inverted_safe() @ obj.matrix_world)
    return parent @ steady(local_matrix(obj))


def _content(obj: Object, item: Item) -> Sequence[tuple[Item, Object]]:
    """The items that are to get a mesh, each with the object that has it."""
    if members := members_of(obj):
        item.extras["uc_merged"], made = True, list[tuple[Item, Object]]()
        for source, matrix, parent in members:
            holder = item if parent < 0 else made[parent][0]
            made.append((holder.add(source.name, "collider" if is_collider(source) else "piece"), source))
            made[-1][0].matrix = item.matrix @ matrix
        return [it for it in made if it[1].type in _WITH_GEOMETRY]
    if isinstance(obj.data, bpy.types.Light):
        item.light = _light(obj.data)
    return [(item, obj)] if obj.type in _WITH_GEOMETRY or obj.instance_type in _INSTANCERS else []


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


def _extras(obj: Object) -> dict[str, Any]:
    return {key: _as_json(it) for key, it in obj.items() if key != NAME and not _is_setting(key)}


def _is_setting(key: str) -> bool:
    """Before Blender 5, the settings of add-ons lie among the custom properties."""
    if key.startswith("uc_"):
        return False
    setting = Object.bl_rna.properties.get(key)
    return key.startswith(("undercroft", "cycles", "_RNA_UI")) or bool(setting and setting.is_runtime)


def _as_json(value: Any) -> Any:
    if isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, bpy.types.ID):
        return meant_name(value)
    if hasattr(value, "keys"):
        return {key: _as_json(it) for key, it in value.items()}
    return None if value is None else [_as_json(it) for it in value]
