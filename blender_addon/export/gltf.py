"""The one place that calls Blender's glTF exporter."""

from pathlib import Path

import bpy

from ...generator.atomic import replacing
from ...generator.scene import KIND
from ..authoring.names import NAME, stands_for
from ..building.objects import descendants
from . import glb
from .colliders import add_colliders
from .stage import staged


def export_level(root: bpy.types.Object, path: Path) -> None:
    """Write all that hangs from the level's root, with the root at the origin."""
    with replacing(path) as draft:
        exported = draft.with_suffix(".glb")
        with staged(root, descendants(root)):
            bpy.ops.export_scene.gltf(
                filepath=str(exported),
                export_format="GLB",
                use_active_scene=True,
                export_extras=True,
                export_apply=True,
                export_lights=True,
                export_import_convert_lighting_mode="COMPAT",
                export_animations=False,
                # Otherwise the exporter changes the frame, which undoes unkeyed changes to animated objects.
                export_current_frame=True,
            )
        document, binary = glb.unpack(exported.read_bytes())
        _tidy(document)
        add_colliders(document)
        draft.write_bytes(glb.encoded(document, binary, path))


def _tidy(document: glb.Document) -> None:
    """Restore the level's own names, put its root at the origin and drop what only the add-on needs."""
    nodes, scene = document["nodes"], document["scenes"][0]
    for node in nodes:
        extras = node.get("extras", {})
        if NAME in extras and stands_for(node["name"], extras[NAME]):
            node["name"] = extras[NAME]
        if "mesh" in node and extras.get(KIND) in (
            "room",
            "corridor",
            "ceiling",
            "infill",
            "module",
            "storey",
            "ladder",
            "railing",
            "collider",
        ):
            document["meshes"][node["mesh"]]["name"] = node["name"]
    root = nodes[scene["nodes"][0]]
    scene["name"] = root["name"]
    for key in ("translation", "rotation", "scale", "matrix"):
        root.pop(key, None)
    for item in (scene, *nodes, *document.get("meshes", ()), *document.get("materials", ())):
        for key in [it for it in item.get("extras", ()) if it == NAME or it.startswith("undercroft")]:
            del item["extras"][key]
        if not item.get("extras", True):
            del item["extras"]
