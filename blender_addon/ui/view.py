"""Selecting objects, entering Edit Mode and framing the viewport."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Context, Object
from mathutils import Quaternion, Vector

from ...generator.common.arrays import Floats, moved
from ..common.units import scene_unit

SHAPING_TOOL = "undercroft.shaping"
# Enough to show the walls.
TILT = math.radians(35)
_MARGIN = 1.14
# Blender's viewport takes its lens to be for a sensor this wide, in millimeters.
_SENSOR = 72


def leave_edit_mode(context: Context) -> None:
    """Goes to Object Mode."""
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")


def is_shaping(context: Any) -> bool:
    """Whether the viewport's tool is the one that shapes rooms."""
    tool = context.workspace and context.workspace.tools.from_space_view3d_mode(context.mode)
    return bool(tool and tool.idname == SHAPING_TOOL)


def why_no_viewport(context: Context) -> str:
    """The reason for an operator that needs a 3D viewport, if it is called from none."""
    return "" if context.area and context.area.type == "VIEW_3D" else "It needs a 3D viewport"


def select_only(context: Context, objects: Sequence[Object]) -> None:
    """Selects those of these objects that are visible, and no others."""
    leave_edit_mode(context)
    layer = context.view_layer
    assert layer
    layer.update()
    for obj in list(layer.objects.selected):
        obj.select_set(False)
    for obj in (it for it in objects if it.visible_get()):
        obj.select_set(True)
        layer.objects.active = obj


def enter_edit_mode(context: Context, obj: Object, element: Any) -> None:
    """Edits one mesh, selecting by this kind of element."""
    select_only(context, [obj])
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_mode(type=element)


def frame(context: Any, objects: Iterable[Object], least_size: float = 0, tilt: float = 0) -> None:
    """Look down on the objects, `tilt` radians off vertical, in the part that the sidebar leaves free."""
    context.view_layer.update()
    boxes = [(np.array(it.bound_box), np.array(it.matrix_world)) for it in objects]
    if boxes:
        corners = np.concatenate([moved(box, matrix) for box, matrix in boxes])
        _frame(context, corners, least_size / scene_unit(), tilt)


def frame_spot(context: Any, spot: Vector, size: float, tilt: float) -> None:
    """Looks down on a spot, and on so many of Blender's units around it."""
    _frame(context, np.array([spot]), size, tilt)


def _frame(context: Any, corners: Floats, least_size: float, tilt: float) -> None:
    if not context.area or context.area.type != "VIEW_3D":
        return
    low, high = corners.min(axis=0), corners.max(axis=0)
    space, regions = context.space_data, {region.type: region for region in context.area.regions}
    window = regions["WINDOW"]
    left, right = (
        regions[it].width * context.preferences.system.use_region_overlap for it in ("TOOLS", "UI")
    )
    free = np.array([max(window.width - left - right, 100), max(window.height * 0.9, 100)])
    meters_per_pixel = (np.maximum((high - low)[:2], least_size) / free).max() * _MARGIN
    view = space.region_3d
    view.view_perspective, view.view_rotation = "ORTHO", Quaternion((1, 0, 0), tilt)
    view.view_location = (low + high) / 2 + ((right - left) / 2 * meters_per_pixel, 0, 0)
    view.view_distance = meters_per_pixel * max(window.width, window.height) * space.lens / _SENSOR
    space.clip_end = max(space.clip_end, 4 * view.view_distance)
