"""Names what a level's materials have that glTF cannot hold."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Material

from ...generator import Diagnostic
from ...generator.common.diagnostics import listed, quote
from ..common.shaders import feeding, output_of, principled_of

# The inputs of a Principled BSDF that baking turns into images.
BAKED_INPUTS = ("Base Color", "Metallic", "Roughness", "Alpha", "Normal", "Emission Color")

# The nodes in the arrangements that Blender's glTF exporter reads, which its importer also makes.
_KEPT_NODES = {
    *("OUTPUT_MATERIAL", "GROUP", "GROUP_INPUT", "GROUP_OUTPUT", "REROUTE", "RGB", "VALUE"),
    *("BSDF_PRINCIPLED", "BSDF_TRANSPARENT", "EMISSION", "BACKGROUND", "VOLUME_ABSORPTION"),
    *("ADD_SHADER", "MIX_SHADER", "LIGHT_PATH", "NORMAL_MAP", "TANGENT", "VERTEX_COLOR", "ATTRIBUTE"),
    *("TEX_IMAGE", "TEX_COORD", "UVMAP", "MAPPING", "SEPARATE_COLOR", "SEPXYZ", "COMBXYZ"),
    *("MIX", "MIX_RGB", "MATH", "VECT_MATH"),
}


def material_warnings(materials: Iterable[Material], is_baked: bool) -> Iterator[Diagnostic]:
    """A warning for each material that loses something, and for each image that cannot be read."""
    for material in sorted(materials, key=lambda it: it.name):
        name, output = quote(material.name), output_of(material)
        if lost := _lost_in(_unbaked_inputs(material) if is_baked else output.inputs if output else ()):
            message = f"The material {name} loses its {listed(lost)}, which glTF cannot hold."
            can_bake = not is_baked and needs_baking(material)
            fix = (
                "Turn on Bake Materials, or use --bake." if can_bake else "Rebuild that effect in the engine."
            )
            yield _warning(message, fix)
        nodes = feeding(output.inputs if output else ())
        for image in dict.fromkeys(it.image for it in nodes if it.type == "TEX_IMAGE" and it.image):
            # Asking for its size makes Blender read it.
            if not image.size[0]:
                state = "cannot be read" if image.packed_file or _path_of(image).is_file() else "is missing"
                file = quote(bpy.path.basename(image.filepath) or image.name)
                message = f"The material {name} loses its image {file}, which {state}."
                yield _warning(
                    message, "Use File > External Data > Find Missing Files, or replace the image."
                )


def needs_baking(material: Material | None) -> bool:
    """Whether a material has something that glTF cannot hold, and that an image can."""
    if not (output := material and output_of(material)):
        return False
    principled = principled_of(material)
    return bool(_lost_in([principled.inputs[it] for it in BAKED_INPUTS] if principled else output.inputs[:1]))


def _unbaked_inputs(material: Material) -> list[Any]:
    if not (output := output_of(material)):
        return []
    own = principled.inputs if (principled := principled_of(material)) else ()
    return [*output.inputs[1:], *(it for it in own if it.name not in BAKED_INPUTS)]


def _lost_in(sockets: Iterable[Any]) -> list[str]:
    """The names of what the exporter would leave out, among the nodes that feed some sockets."""
    sockets = list(sockets)
    lost = {"Displacement" for it in sockets if it.name == "Displacement" and it.is_linked}
    nodes = list(feeding(sockets))
    if sum(it.type == "BSDF_PRINCIPLED" for it in nodes) > 1:
        lost.add("Mix Shader")
    return sorted(lost.union(filter(None, map(_loss_of, nodes))))


def _loss_of(node: Any) -> str:
    if node.type not in _KEPT_NODES:
        return str(node.bl_label)
    if node.type == "TEX_COORD":
        return next((f"{it.name} coordinates" for it in node.outputs if it.is_linked and it.name != "UV"), "")
    if node.type == "TEX_IMAGE" and node.projection != "FLAT":
        return f"{node.projection.title()} projection"
    if node.type == "TEX_IMAGE" and node.image and node.image.source in ("MOVIE", "SEQUENCE"):
        return "moving image"
    is_color_mix = node.type in ("MIX", "MIX_RGB") and getattr(node, "data_type", "RGBA") == "RGBA"
    return "Mix Color" if is_color_mix and node.blend_type != "MULTIPLY" else ""


def _path_of(image: Any) -> Path:
    return Path(bpy.path.abspath(image.filepath, library=image.library))


def _warning(message: str, fix: str) -> Diagnostic:
    return Diagnostic("lost-material", (), message, fix, severity="warning")
