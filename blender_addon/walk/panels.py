"""The Walk panel."""

from typing import Any

from bpy.types import Object

from ..levels.properties import level_settings_of
from ..ui import state
from ..ui.panel import LevelPanel, draw_problem, draw_setting, paragraph


class UNDERCROFT_PT_walk(LevelPanel):
    bl_label = "Walk"

    def draw_for(self, layout: Any, context: Any, obj: Object) -> None:
        layout.operator("undercroft.walk", icon="ARMATURE_DATA")
        if not (walked := state.status_of(obj).walked):
            return
        if walked.is_stale:
            layout.label(text="The level has changed since", icon="INFO")
        elif not walked.blocked:
            paragraph(layout, context, f"{walked.verdict}.")
        for index, blocked in enumerate(walked.blocked):
            draw_problem(layout, context, blocked.warning, "undercroft.show_blocked_way", index)


class UNDERCROFT_PT_player(LevelPanel):
    bl_label = "Player"
    bl_parent_id = "UNDERCROFT_PT_walk"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, layout: Any, context: Any, obj: Object) -> None:
        player, column = level_settings_of(obj).player, layout.column()
        for key in player.data():
            draw_setting(column, player, key)


CLASSES = (UNDERCROFT_PT_walk, UNDERCROFT_PT_player)
