"""The operators that paint a fill: one stroke, and the brush in the viewport."""

import json
import math
from contextlib import suppress
from typing import Any

import bpy
import numpy as np
from bpy.types import Context, Object
from bpy_extras import view3d_utils
from mathutils import Matrix, Vector, geometry

from ....generator.common.diagnostics import refusal
from ....generator.grid.fields.spec import POINTS
from ....generator.schema.values import Place
from ...common.fields import setting, with_properties
from ...common.marks import ERROR, MAIN_PATH, Marks
from ...ui import state
from ...ui.operator import Result, why_no_level
from ..active import FillOperator, view_of
from ..properties import fill_of
from .painting import paint

_RING = [(math.cos(it * math.tau / 32), math.sin(it * math.tau / 32)) for it in range(32)]
_HINT = "Drag to paint. Ctrl: erase. [ and ]: radius. Esc or right click: done"


class _PaintOperator(FillOperator):
    """Needs a level to paint over."""

    @classmethod
    def why_not(cls, context: Context, obj: Object) -> str:
        return why_no_level(obj)


@with_properties
class UNDERCROFT_OT_paint_fill(_PaintOperator):
    bl_idname = "undercroft.paint_fill"
    bl_label = "Paint Stroke"
    bl_description = "Paint the brush's modules along a line, and solve those cells again"
    bl_options = {"UNDO"}

    stroke: str = setting(
        "String", "Stroke", "Its points in cells from the grid's corner, as JSON", options={"SKIP_SAVE"}
    )
    erases: bool = setting("Bool", "Erase", "Take all paint off instead", options={"SKIP_SAVE"})

    def act(self, context: Context, obj: Object) -> None:
        points = None
        with suppress(ValueError):
            points = Place((), []).read(POINTS, json.loads(self.stroke))
        if not points:
            raise refusal("The stroke has no points.", "Give them as [[x, y], [x, y]].")
        for warning in paint(obj, None, np.array(points), self.erases):
            self.report({"WARNING"}, warning.message)


class UNDERCROFT_OT_brush_fill(_PaintOperator):
    bl_idname = "undercroft.brush_fill"
    bl_label = "Paint"
    bl_description = "Paint these modules over the level with the mouse. Each stroke solves its cells again"
    bl_options = set()

    def invoke(self, context: Any, event: Any) -> Result:
        self._stroke: list[Vector] = []
        context.window_manager.modal_handler_add(self)
        context.workspace.status_text_set(_HINT)
        return {"RUNNING_MODAL"}

    def act(self, context: Context, obj: Object) -> None:
        raise refusal("The brush needs a window.", "A script can call paint_fill.")

    def cancel(self, context: Any) -> None:
        context.workspace.status_text_set(None)
        if obj := self.subject(context):
            state.status_of(obj).preview = None
        if context.area:
            context.area.tag_redraw()

    def modal(self, context: Any, event: Any) -> Result:
        obj = self.subject(context)
        if not (obj and context.area) or event.type in ("ESC", "RIGHTMOUSE", "RET"):
            self.cancel(context)
            return {"FINISHED"}
        fill, spot = fill_of(obj), _spot_under(context, event, obj)
        if event.type in ("LEFT_BRACKET", "RIGHT_BRACKET") and event.value == "PRESS":
            fill.brush_radius *= 1.25 if event.type == "RIGHT_BRACKET" else 0.8
        elif event.type == "LEFTMOUSE" and event.value == "RELEASE" and self._stroke:
            self._lay(obj, event.ctrl)
        elif spot and (self._stroke or (event.type, event.value) == ("LEFTMOUSE", "PRESS")):
            is_new = not self._stroke or (spot - self._stroke[-1]).length > fill.cell_size / 2
            self._stroke += [spot] * is_new
        elif event.type != "MOUSEMOVE":
            return {"PASS_THROUGH"}
        self._show(obj, [*self._stroke, *[spot] * bool(spot)], event.ctrl)
        context.area.tag_redraw()
        return {"PASS_THROUGH" if event.type == "MOUSEMOVE" else "RUNNING_MODAL"}

    def _lay(self, obj: Object, erases: bool) -> None:
        points, self._stroke = [(it / fill_of(obj).cell_size)[:] for it in self._stroke], []
        operators: Any = bpy.ops
        try:
            operators.undercroft.paint_fill("EXEC_DEFAULT", True, stroke=json.dumps(points), erases=erases)
        except RuntimeError as error:
            self.report({"WARNING"}, str(error).removeprefix("Error: ").strip())

    def _show(self, obj: Object, spots: list[Any], erases: bool) -> None:
        marks, frame, radius = Marks(), _frame_of(obj), fill_of(obj).brush_radius * fill_of(obj).cell_size
        for spot in spots:
            marks.outline(
                [frame @ (spot + Vector((x, y, 0)) * radius) for x, y in _RING],
                ERROR if erases else MAIN_PATH,
                2,
            )
        state.status_of(obj).preview = marks


def _frame_of(obj: Object) -> Matrix:
    """From the grid's meters to the scene."""
    seen = view_of(state.status_of(obj))
    return obj.matrix_world @ seen.corner if seen else obj.matrix_world


def _spot_under(context: Any, event: Any, obj: Object) -> Vector | None:
    """Where the mouse points in the grid's meters, unless it is over a panel."""
    under = [
        it
        for it in context.area.regions
        if 0 <= event.mouse_x - it.x < it.width and 0 <= event.mouse_y - it.y < it.height
    ]
    if [it.type for it in under if it.type in ("WINDOW", "UI", "TOOLS", "HEADER")] != ["WINDOW"]:
        return None
    region = next(it for it in under if it.type == "WINDOW")
    pointer = region, region.data, (event.mouse_x - region.x, event.mouse_y - region.y)
    start, way = view3d_utils.region_2d_to_origin_3d(*pointer), view3d_utils.region_2d_to_vector_3d(*pointer)
    is_hit, spot, *_ = context.scene.ray_cast(context.evaluated_depsgraph_get(), start, way)
    frame = _frame_of(obj)
    spot = (
        spot
        if is_hit
        else geometry.intersect_line_plane(start, start + way, frame.translation, frame.col[2].xyz)
    )
    return frame.inverted_safe() @ spot if spot else None


CLASSES = (UNDERCROFT_OT_paint_fill, UNDERCROFT_OT_brush_fill)
