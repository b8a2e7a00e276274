"""The panels of a dungeon's settings, under Generate."""

from dataclasses import fields
from typing import Any

from bpy.types import Object

from ...generator.dungeon.spec import CAVE, Caves
from ..ui.panel import draw_setting
from .active import DungeonPanel, active_dungeon, graph_of
from .properties import dungeon_of


class _SettingsPanel(DungeonPanel):
    """A panel under Generate that shows the dungeon's properties named in `settings`."""

    bl_parent_id = "UNDERCROFT_PT_generate"
    bl_options = {"DEFAULT_CLOSED"}
    settings: tuple[str, ...]

    def draw_for(self, layout: Any, context: Any, graph: Object) -> None:
        column = layout.column()
        for key in self.settings:
            draw_setting(column, dungeon_of(graph), key)


class UNDERCROFT_PT_layout(_SettingsPanel):
    """The panel of the settings for laying out the rooms."""

    bl_label = "Layout"

    def draw_for(self, layout: Any, context: Any, graph: Object) -> None:
        dungeon, column = dungeon_of(graph), layout.column()
        column.prop(dungeon, "follow_sketch")
        column.prop(dungeon, "use_corridors")
        if dungeon.use_corridors:
            column.prop(dungeon, "route_corridors")
        if (dungeon.use_corridors and dungeon.route_corridors) or any(
            it.is_routed for it in graph_of(graph).connections
        ):
            limits = column.column(align=True)
            limits.prop(dungeon, "shortest_route")
            limits.prop(dungeon, "longest_route")
        column.prop(dungeon, "bridges")
        column.prop(dungeon, "stairs")
        draw_setting(column, dungeon, "height_variation")
        column.prop(dungeon, "use_bounds")
        if dungeon.use_bounds:
            column.prop(dungeon, "bounds")
        for key in ("compactness", "min_room_distance", "solver", "budget"):
            column.prop(dungeon, key)
        if dungeon.used_up or any(it.lock for it in graph_of(graph).connections):
            column.prop(dungeon, "used_up", text="Keys Used Up", placeholder="None")


class UNDERCROFT_PT_blockout(_SettingsPanel):
    """The panel of the blockout's sizes, doors and blockers."""

    bl_label = "Blockout"
    settings = (
        "cell_size",
        "wall_height",
        "wall_thickness",
        "door_height",
        "floor_thickness",
        "ceilings",
        "lights",
        "door",
        "blocker",
    )


class UNDERCROFT_PT_caves(_SettingsPanel):
    """The panel of the look of caves, which is there only if the dungeon has any."""

    bl_label = "Caves"

    @classmethod
    def poll(cls, context: Any) -> bool:
        if not (super().poll(context) and (obj := active_dungeon(context))):
            return False
        graph = graph_of(obj)
        styles = {it.style for it in graph.rooms} | {it.style for it in graph.connections}
        return CAVE in styles.union(it.style for it in dungeon_of(obj).templates)

    def draw_for(self, layout: Any, context: Any, graph: Object) -> None:
        column = layout.column()
        for key in fields(Caves):
            draw_setting(column, dungeon_of(graph).caves, key.name)


class UNDERCROFT_PT_materials(_SettingsPanel):
    """The panel of the blockout's materials."""

    bl_label = "Materials"

    def draw_for(self, layout: Any, context: Any, graph: Object) -> None:
        column = layout.column(align=True)
        for slot in sorted(dungeon_of(graph).materials, key=lambda slot: slot.name):
            column.prop(slot, "material", text=slot.name, translate=False)


CLASSES = (UNDERCROFT_PT_layout, UNDERCROFT_PT_blockout, UNDERCROFT_PT_caves, UNDERCROFT_PT_materials)
