"""The Shape Rooms tool in the toolbar, with its keys and its settings."""

from typing import Any

import bpy
from bpy.types import Context, Object, WorkSpaceTool

from ....generator.dungeon.editing.actions import REROLLS
from ...ui import view
from ...ui.operator import why_no_level
from ..active import DungeonOperator, active_dungeon
from ..properties import dungeon_of


def _key(
    operator: str, key: str, value: str, arguments: dict[str, Any], **modifiers: bool
) -> tuple[Any, ...]:
    event = {"type": key, "value": value, **modifiers}
    return f"undercroft.{operator}", event, {"properties": list(arguments.items())}


class ShapeRooms(WorkSpaceTool):
    """Selects and drags whole rooms, and draws new ones."""

    bl_space_type = "VIEW_3D"
    bl_context_mode = "OBJECT"
    bl_idname = view.SHAPING_TOOL
    bl_label = "Shape Rooms"
    bl_description = (
        "Drag a dungeon's rooms, walls and doors, and the rest stays put.\n"
        "Drag on empty ground to draw a room, and Ctrl-drag from room to room to connect them"
    )
    bl_icon = "ops.transform.resize.cage"
    bl_widget = "UNDERCROFT_GGT_rooms"
    bl_keymap = (
        _key("pick_room", "LEFTMOUSE", "CLICK", {}),
        _key("pick_room", "LEFTMOUSE", "CLICK", {"toggles": True}, shift=True),
        _key("drag_rooms", "LEFTMOUSE", "CLICK_DRAG", {"action": "MOVE", "picks": True}),
        _key("drag_rooms", "LEFTMOUSE", "CLICK_DRAG", {"action": "CONNECT", "picks": True}, ctrl=True),
        _key("drag_rooms", "G", "PRESS", {"action": "MOVE"}),
        _key("edit_rooms", "R", "PRESS", {"action": "TURN", "amount": 1}),
        _key("edit_rooms", "X", "PRESS", {"action": "DELETE"}),
        _key("edit_rooms", "DEL", "PRESS", {"action": "DELETE"}),
    )

    @staticmethod
    def draw_settings(context: Any, layout: Any, tool: Any) -> None:
        if not (graph := active_dungeon(context)):
            layout.label(text="Add a dungeon first")
            return
        layout.label(text="Reroll")
        row = layout.row(align=True)
        for action in REROLLS[: 2 + bool(dungeon_of(graph).themes)]:
            row.operator("undercroft.edit_rooms", text=action.capitalize()).action = action
        row = layout.row(align=True)
        row.operator("undercroft.lock_rooms", icon="LOCKED")
        row.operator("undercroft.unlock_rooms", icon="UNLOCKED")
        layout.operator("undercroft.edit_rooms", text="Delete", icon="TRASH").action = "DELETE"


class UNDERCROFT_OT_shape_rooms(DungeonOperator):
    bl_idname = "undercroft.shape_rooms"
    bl_label = "Shape Rooms"
    bl_description = "Take up or put down the tool that drags rooms, walls and doors, and draws new rooms"
    bl_options = set()

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        return why_no_level(graph) or view.why_no_viewport(context)

    def act(self, context: Any, graph: Object) -> None:
        name = "builtin.select_box" if view.is_shaping(context) else view.SHAPING_TOOL
        view.leave_edit_mode(context)
        bpy.ops.wm.tool_set_by_id(name=name)
        context.space_data.show_region_tool_header = True


CLASSES = (UNDERCROFT_OT_shape_rooms,)


def register() -> None:
    # Without a window there is no toolbar.
    if not bpy.app.background:
        bpy.utils.register_tool(ShapeRooms, separator=True)


def unregister() -> None:
    if not bpy.app.background:
        bpy.utils.unregister_tool(ShapeRooms)
