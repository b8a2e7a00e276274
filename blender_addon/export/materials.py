"""Names what a level's materials have that glTF cannot hold."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Material

from ...generator import Diagnostic
from ...generator.common.diagnostics import listed, quote

# Every other texture node computes its pattern.
_NOT_PROCEDURAL = ("TEX_IMAGE", "TEX_COORD", "TEX_ENVIRONMENT")


def material_warnings(materials: Iterable[Material]) -> Iterator[Diagnostic]:
    """A warning for each material with a procedural texture, and for each image that cannot be read."""
    for material in sorted(materials, key=lambda it: it.name):
        nodes = list(_nodes_in_use(material.node_tree)) if material.node_tree else []
        name = quote(material.name)
        if kinds := sorted(
            {it.bl_label for it in nodes if it.type.startswith("TEX_") and it.type not in _NOT_PROCEDURAL}
        ):
            message = (
                f"The material {name} loses its {listed(kinds)}, since glTF holds no procedural texture."
            )
            yield _warning(message, "Bake it to an image, and use that in the material.")
        for image in dict.fromkeys(it.image for it in nodes if it.type == "TEX_IMAGE" and it.image):
            # Asking for its size makes Blender read it.
            if not image.size[0]:
                state = "cannot be read" if image.packed_file or _path_of(image).is_file() else "is missing"
                file = quote(bpy.path.basename(image.filepath) or image.name)
                message = f"The material {name} loses its image {file}, which {state}."
                yield _warning(
                    message, "Use File > External Data > Find Missing Files, or replace the image."
                )


def _nodes_in_use(tree: Any) -> Iterator[Any]:
    """The nodes that reach a tree's output, and those in the groups among them."""
    found = [
        it for it in tree.nodes if it.type in ("OUTPUT_MATERIAL", "GROUP_OUTPUT") and it.is_active_output
    ]
    for node in found:
        feeding = (link.from_node for socket in node.inputs for link in socket.links if not link.is_muted)
        found += dict.fromkeys(it for it in feeding if it not in found)
        if not node.mute:
            yield node
            if group := getattr(node, "node_tree", None):
                yield from _nodes_in_use(group)


def _path_of(image: Any) -> Path:
    return Path(bpy.path.abspath(image.filepath, library=image.library))


def _warning(message: str, fix: str) -> Diagnostic:
    return Diagnostic("lost-material", (), message, fix, severity="warning")
