"""The Export panel."""

from typing import Any

import bpy
from bpy.types import Object

from ..levels.properties import level_settings_of
from ..levels.source import level_source_of
from ..ui.panel import LevelPanel
from .engines.scripts import ENGINES_WITH_SCRIPTS


def draw_gltf_options(layout: Any, obj: Object) -> None:
    """Draws how a level is to be merged and split, and what is done for its looks."""
    export, column = level_settings_of(obj).export, layout.column()
    column.use_property_split = True
    column.prop(export, "merge")
    column.prop(export, "split")
    column.prop(export, "bake")
    column.prop(export, "lightmap")
    column.prop(export, "textures")
    if export.merge == "chunk" or (
        not level_source_of(obj).has_rooms and (export.split or export.merge != "none")
    ):
        column.prop(export, "chunk_size")


class UNDERCROFT_PT_export(LevelPanel):
    bl_label = "Export"

    def draw_for(self, layout: Any, context: Any, obj: Object) -> None:
        layout.use_property_split = False
        settings, column = level_settings_of(obj), layout.column(align=True)
        row = column.split(factor=0.62, align=True)
        row.scale_y = 1.4
        row.operator("undercroft.export_level", text="Export Level...", icon="EXPORT")
        row.prop(settings.export, "engine", text="")
        if path := settings.export_path:
            again = column.row(align=True)
            again.operator_context = "EXEC_DEFAULT"
            text = f"Again to {bpy.path.basename(path)}"
            again.operator(
                "undercroft.export_level", text=text, translate=False, icon="FILE_TICK"
            ).filepath = path
        layout.operator("undercroft.write_playtest", text="Play in Godot...", icon="PLAY")


class UNDERCROFT_PT_export_options(LevelPanel):
    bl_label = "Options"
    bl_parent_id = "UNDERCROFT_PT_export"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, layout: Any, context: Any, obj: Object) -> None:
        draw_gltf_options(layout, obj)
        column = layout.column(align=True)
        if level_settings_of(obj).export.engine in ENGINES_WITH_SCRIPTS:
            column.operator("undercroft.copy_engine_scripts", text="Copy Engine Scripts...", icon="SCRIPT")
        column.operator("undercroft.export_spec", text="Export Spec...", icon="TEXT")


CLASSES = (UNDERCROFT_PT_export, UNDERCROFT_PT_export_options)
