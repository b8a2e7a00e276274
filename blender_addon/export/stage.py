"""A scene of its own for a level, so that exporting or rendering it touches nothing else."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import bpy


@contextmanager
def staged(root: bpy.types.Object, objects: Iterable[bpy.types.Object]) -> Iterator[bpy.types.Scene]:
    """Make a scene with these objects alone the active one, for the length of the block."""
    window = bpy.context.window or bpy.data.window_managers[0].windows[0]
    scene, view_layer = window.scene, window.view_layer
    # The exporter starts from objects with no parent.
    parent, parent_inverse = root.parent, root.matrix_parent_inverse.copy()
    stage = bpy.data.scenes.new("Undercroft Stage")
    try:
        stage.frame_current = scene.frame_current
        root.parent = None
        for obj in (root, *objects):
            stage.collection.objects.link(obj)
        window.scene = stage
        with bpy.context.temp_override(window=window):
            yield stage
    finally:
        window.scene, window.view_layer = scene, view_layer
        root.parent, root.matrix_parent_inverse = parent, parent_inverse
        bpy.data.scenes.remove(stage)
