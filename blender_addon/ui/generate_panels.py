"""The Generate panel, and those under it."""

from typing import Any

from bpy.types import Object

from ...generator.common.diagnostics import errors_in
from ..levels.properties import level_settings_of
from ..levels.source import level_source_of
from . import state, view
from .panel import LevelPanel, draw_problems

_MOST_PROBLEMS_SHOWN = 8


class UNDERCROFT_PT_generate(LevelPanel):
    bl_label = "Generate"

    def draw_for(self, layout: Any, context: Any, obj: Object) -> None:
        settings, status = level_settings_of(obj), state.status_of(obj)
        layout.use_property_split = False
        column = layout.column(align=True)
        row = column.row(align=True)
        row.operator("undercroft.generate", text="", icon="TRIA_LEFT").step = "PREVIOUS"
        row.prop(settings, "seed")
        row.operator("undercroft.generate", text="", icon="TRIA_RIGHT").step = "NEXT"
        row = column.row(align=True)
        row.scale_y = 1.4
        row.operator("undercroft.generate", icon="PLAY").step = "KEEP"
        row.operator("undercroft.generate", text="Reroll", icon="FILE_REFRESH").step = "REROLL"
        row = layout.row()
        row.prop(settings, "live_update")
        row.prop(settings, "show_search")
        if level_source_of(obj).has_rooms:
            _draw_tools(layout.row(align=True), context, settings)
        problems = status.problems
        if status.is_out_of_date and not errors_in(problems):
            layout.label(
                text="The level is out of date"
                if level_source_of(obj).has_level()
                else "There is no level yet",
                icon="INFO",
            )
        # What is only a doubt about a fill's kit stands in the kit's report.
        shown = [
            (index, it)
            for index, it in enumerate(problems)
            if it.severity == "error" or not state.is_about_kit(it)
        ]
        draw_problems(layout, context, shown, _MOST_PROBLEMS_SHOWN)


def _draw_tools(row: Any, context: Any, dungeon: Any) -> None:
    row.operator("undercroft.shape_rooms", icon="ORIENTATION_LOCAL", depress=view.is_shaping(context))
    row.operator("undercroft.walk_in", icon="ARMATURE_DATA")
    if dungeon.ceilings_home and dungeon.ceilings_home.objects:
        row.prop(dungeon, "show_ceilings", text="", icon="HIDE_OFF" if dungeon.show_ceilings else "HIDE_ON")


CLASSES = (UNDERCROFT_PT_generate,)
