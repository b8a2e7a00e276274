"""Names what a level's objects have that its glTF will lack."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from bpy.types import Object

from ...generator import Diagnostic
from ...generator.common.diagnostics import listed
from ..common.clips import MOVING_PATHS, curves_by_action
from ..common.names import meant_name
from .materials import material_warnings

# The kinds of object that show something, and that glTF has nothing for.
_LOST_TYPES = {
    "VOLUME": "volume",
    "GPENCIL": "Grease Pencil drawing",
    "GREASEPENCIL": "Grease Pencil drawing",
    "CURVES": "hair",
    "POINTCLOUD": "point cloud",
    "SPEAKER": "sound",
    "LIGHT_PROBE": "light probe",
}
_VARIANTS = "gltf2_variant_mesh_data"
_FIX = "Rebuild it in the engine, where an empty with its name can mark the place."


def losses(shown: Iterable[Object], others: Iterable[Object], is_baked: bool) -> Iterator[Diagnostic]:
    """Warns of each kind of thing that is left out.

    `shown` are the objects whose meshes are exported. `others` are the level's other objects, and the
    artist's objects that it has copies of.
    """
    shown = set(shown)
    yield from material_warnings(
        {it.material for obj in shown for it in obj.material_slots if it.material}, is_baked
    )
    owners = defaultdict[str, set[str]](set)
    for obj in shown.union(others):
        for loss in _losses_of(obj):
            owners[loss].add(meant_name(obj))
    for loss, names in sorted(owners.items()):
        message = f"The export leaves out the {loss} of {listed(sorted(names))}."
        yield Diagnostic("lost-feature", (), message, _FIX, severity="warning")


def _losses_of(obj: Any) -> Iterator[str]:
    if obj.type in _LOST_TYPES:
        yield _LOST_TYPES[obj.type]
    keys = getattr(obj.data, "shape_keys", None)
    curves = (it for own in curves_by_action(obj).values() for it in own)
    has_other_curves = any(it.data_path not in MOVING_PATHS or obj.type == "CAMERA" for it in curves)
    if has_other_curves or _is_animated(obj.data) or _is_animated(keys):
        yield "animation"
    # Blender's glTF importer keeps them here.
    if obj.type == "MESH" and (getattr(obj.data, _VARIANTS, None) or obj.data.get(_VARIANTS)):
        yield "material variants"
    if keys and len(keys.key_blocks) > 1:
        yield "shape keys"
    if obj.type == "LIGHT" and obj.data.type == "AREA":
        yield "area shape"
    if obj.modifiers:
        if any(it.type == "ARMATURE" and it.object for it in obj.modifiers):
            yield "rig"
        if any(it.settings.render_type in ("PATH", "HALO") for it in obj.particle_systems):
            yield "hair and halos"


def _is_animated(block: Any) -> bool:
    animation = block and getattr(block, "animation_data", None)
    return bool(animation and (animation.action or animation.nla_tracks))
