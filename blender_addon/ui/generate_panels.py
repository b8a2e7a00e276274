"""The Generate panel, and those under it."""

from typing import Any

from bpy.types import Object

from ...generator.common.diagnostics import errors_in
from ..authoring.level_properties import level_settings_of
from ..authoring.properties import settings_of
from ..building.built import has_level
from . import state
from .panel import DungeonPanel, LevelPanel, draw_problems

_MOST_PROBLEMS_SHOWN = 8


class UNDERCROFT_PT_generate(LevelPanel):
    bl_label = "Generate"

    def draw_for(self, layout: Any, context: Any, graph: Object) -> None:
        settings, status = level_settings_of(graph), state.status_of(graph)
        layout.use_property_split = False
        column = layout.column(align=True)
        row = column.row(align=True)
        row.operator("undercroft.generate", text="", icon="TRIA_LEFT").step = "PREVIOUS"
        row.prop(settings, "seed")
        row.operator("undercroft.generate", text="", icon="TRIA_RIGHT").step = "NEXT"
        row = column.row(align=True)
        row.scale_y = 1.4
        row.operator("undercroft.generate", icon="PLAY")
        row.operator("undercroft.generate", text="Reroll", icon="FILE_REFRESH").step = "REROLL"
        row = layout.row()
        row.prop(settings, "live_update")
        row.prop(settings, "show_search")
        problems = status.problems
        if status.is_out_of_date and not errors_in(problems):
            layout.label(
                text="The level is out of date" if has_level(graph) else "There is no level yet", icon="INFO"
            )
        # What is only a doubt about a fill's kit stands in the kit's report.
        shown = [
            (index, it)
            for index, it in enumerate(problems)
            if it.severity == "error" or not state.is_about_kit(it)
        ]
        draw_problems(layout, context, shown, _MOST_PROBLEMS_SHOWN)


class _SettingsPanel(DungeonPanel):
    bl_parent_id = "UNDERCROFT_PT_generate"
    bl_options = {"DEFAULT_CLOSED"}
    settings: tuple[str, ...]

    def draw_for(self, layout: Any, context: Any, graph: Object) -> None:
        column = layout.column()
        for key in self.settings:
            column.prop(settings_of(graph), key)


class UNDERCROFT_PT_layout(_SettingsPanel):
    bl_label = "Layout"

    def draw_for(self, layout: Any, context: Any, graph: Object) -> None:
        dungeon, column = settings_of(graph), layout.column()
        column.prop(dungeon, "follow_sketch")
        column.prop(dungeon, "use_corridors")
        if dungeon.use_corridors:
            column.prop(dungeon, "route_corridors")
        if (dungeon.use_corridors and dungeon.route_corridors) or any(
            it.is_routed for it in state.graph_of(graph).links
        ):
            limits = column.column(align=True)
            limits.prop(dungeon, "shortest_route")
            limits.prop(dungeon, "longest_route")
        column.prop(dungeon, "stairs")
        column.prop(dungeon, "use_bounds")
        if dungeon.use_bounds:
            column.prop(dungeon, "bounds")
        for key in ("compactness", "min_room_distance", "solver", "budget"):
            column.prop(dungeon, key)


class UNDERCROFT_PT_blockout(_SettingsPanel):
    bl_label = "Blockout"
    settings = (
        "cell_size",
        "wall_height",
        "wall_thickness",
        "door_height",
        "floor_thickness",
        "ceilings",
        "door",
        "blocker",
    )


class UNDERCROFT_PT_materials(_SettingsPanel):
    bl_label = "Materials"

    def draw_for(self, layout: Any, context: Any, graph: Object) -> None:
        column = layout.column(align=True)
        for slot in sorted(settings_of(graph).materials, key=lambda slot: slot.name):
            column.prop(slot, "material", text=slot.name, translate=False)


CLASSES = (
    UNDERCROFT_PT_generate,
    UNDERCROFT_PT_layout,
    UNDERCROFT_PT_blockout,
    UNDERCROFT_PT_materials,
)
