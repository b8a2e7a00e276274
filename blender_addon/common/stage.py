"""A scene of its own so that importing, exporting or rendering touches nothing else."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import bpy


@contextmanager
def staged(objects: Sequence[bpy.types.Object]) -> Iterator[bpy.types.Scene]:
    """Make a scene with these objects alone the active one, for the length of the block."""
    window = bpy.context.window or bpy.data.window_managers[0].windows[0]
    scene, view_layer = window.scene, window.view_layer
    # Blender does not evaluate these, so they would be shown where they last stood.
    disabled = [obj for obj in objects if obj.hide_viewport and not obj.library]
    stage = bpy.data.scenes.new("Undercroft Stage")
    try:
        stage.frame_current = scene.frame_current
        for obj in disabled:
            obj.hide_viewport = False
        window.scene = stage
        with bpy.context.temp_override(window=window):
            # The exporter reads world matrices, which only an active dependency graph updates.
            # Asking for it makes it active, so that comes before there is anything to evaluate.
            depsgraph = bpy.context.evaluated_depsgraph_get()
            for obj in objects:
                stage.collection.objects.link(obj)
            depsgraph.update()
            yield stage
    finally:
        window.scene, window.view_layer = scene, view_layer
        for obj in disabled:
            obj.hide_viewport = True
        bpy.data.scenes.remove(stage)
