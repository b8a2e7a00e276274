"""The add-on's menus, and its entries in Blender's."""

from typing import Any

import bpy
from bpy.types import Menu

from ..levels.source import level_sources_in


class UNDERCROFT_MT_add_dungeon(Menu):
    bl_label = "Dungeon"
    bl_description = "Add a room graph, room templates and a level made from them"

    def draw(self: Any, context: Any) -> None:
        self.layout.operator_enum("undercroft.add_dungeon", "preset")
        _draw_from_kit(self.layout, "dungeon")


class UNDERCROFT_MT_add_fill(Menu):
    bl_label = "Fill"
    bl_description = "Add a volume that Wave Function Collapse fills with a kit's modules"

    def draw(self: Any, context: Any) -> None:
        self.layout.operator_enum("undercroft.add_fill", "preset")
        _draw_from_kit(self.layout, "fill")


class UNDERCROFT_MT_dungeons(Menu):
    bl_label = "Dungeons"
    bl_description = "Go to another dungeon or fill of this scene, or add one"

    def draw(self: Any, context: Any) -> None:
        for source in level_sources_in(context.scene):
            self.layout.operator(
                "undercroft.show_dungeon", text=source.title, translate=False
            ).graph = source.obj.name
        self.layout.separator()
        self.layout.menu("UNDERCROFT_MT_add_dungeon", text="Add Dungeon", icon="ADD")
        self.layout.menu("UNDERCROFT_MT_add_fill", text="Add Fill", icon="ADD")
        self.layout.operator_context = "INVOKE_DEFAULT"
        self.layout.operator("undercroft.import_spec", text="Import Spec...", icon="IMPORT")


def _draw_from_kit(layout: Any, use: str) -> None:
    layout.separator()
    layout.operator_context = "INVOKE_DEFAULT"
    layout.operator("undercroft.level_from_kit", text="From a Kit...", icon="FILEBROWSER").use = use


def _in_add_menu(menu: Any, _: Any) -> None:
    menu.layout.menu("UNDERCROFT_MT_add_dungeon", icon="MOD_BUILD")
    menu.layout.menu("UNDERCROFT_MT_add_fill", icon="MESH_GRID")


def _in_import_menu(menu: Any, _: Any) -> None:
    menu.layout.operator("undercroft.import_spec", text="Undercroft Spec (.toml/.json)")
    menu.layout.operator("undercroft.import_edgar", text="Edgar Map (.yml)")


def _in_export_menu(menu: Any, _: Any) -> None:
    menu.layout.operator("undercroft.export_level", text="Undercroft Level (.glb/.gltf)")
    menu.layout.operator("undercroft.export_spec", text="Undercroft Spec (.toml/.json)")


_CLASSES = (
    UNDERCROFT_MT_add_dungeon,
    UNDERCROFT_MT_add_fill,
    UNDERCROFT_MT_dungeons,
)
_ENTRIES = {
    "VIEW3D_MT_add": _in_add_menu,
    "TOPBAR_MT_file_import": _in_import_menu,
    "TOPBAR_MT_file_export": _in_export_menu,
}


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    for menu, entry in _ENTRIES.items():
        getattr(bpy.types, menu).append(entry)


def unregister() -> None:
    for menu, entry in _ENTRIES.items():
        getattr(bpy.types, menu).remove(entry)
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
