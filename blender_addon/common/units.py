"""The scene's unit scale, which says how many meters one of Blender's units is."""

import bpy


def scene_unit() -> float:
    """The meters in one unit of the active scene."""
    scene = bpy.context.scene
    if not scene or not scene.unit_settings or scene.unit_settings.system == "NONE":
        return 1.0
    return float(f"{scene.unit_settings.scale_length:.6g}")
