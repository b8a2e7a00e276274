"""Draws the floor that a walk reached, and the floor that is cut off from it."""

from typing import Any
from weakref import WeakKeyDictionary

import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ..common.marks import ERROR, WALKABLE
from ..levels.status import Walked
from ..ui import state

# In meters above the floor, so that a kit's paving does not hide it.
_LIFT = 0.06
_OPACITY, _STALE_OPACITY = 0.45, 0.15

_batches: WeakKeyDictionary[Walked, list[Any]] = WeakKeyDictionary()
_handles: list[Any] = []


def _draw() -> None:
    context: Any = bpy.context
    if not (context.space_data.overlay.show_overlays and context.window_manager.undercroft.show_overlay):
        return
    for source in state.drawn_sources(context.scene):
        if (walked := state.status_of(source.obj).walked) and source.root:
            gpu.matrix.push()
            gpu.matrix.multiply_matrix(source.root.matrix_world)
            _draw_floors(walked)
            gpu.matrix.pop()


def _draw_floors(walked: Walked) -> None:
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    if walked not in _batches:
        corners = (
            quads[:, (0, 1, 2, 0, 2, 3)].reshape(-1, 3) + np.array((0, 0, _LIFT)) for quads in walked.floors
        )
        contents: list[Any] = [{"pos": it.astype(np.float32, order="C")} for it in corners]
        _batches[walked] = [len(it["pos"]) and batch_for_shader(shader, "TRIS", it) for it in contents]
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_test_set("LESS_EQUAL")
    for batch, color in zip(_batches[walked], (WALKABLE, ERROR), strict=False):
        if batch:
            shader.uniform_float("color", (*color, _STALE_OPACITY if walked.is_stale else _OPACITY))
            batch.draw(shader)
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")


def register() -> None:
    _handles.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    _batches.clear()
