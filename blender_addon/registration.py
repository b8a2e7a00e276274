"""Adds the add-on to Blender, and takes all of it out again."""

from typing import Any

import bpy

from . import cli, stored_properties
from .dungeon import panels as dungeon_panels
from .dungeon.dressing import odds, theme_files
from .dungeon.dressing import operators as dressing_operators
from .dungeon.dressing import panels as dressing_panels
from .dungeon.graph import operators as graph_operators
from .dungeon.graph import panels as graph_panels
from .dungeon.graph import selected_properties, selection
from .dungeon.recipes import panel as recipe_panel
from .dungeon.shaping import gizmos, picking, tool, visiting
from .dungeon.shaping import operators as shaping_operators
from .dungeon.spawns import panel as spawn_panel
from .dungeon.templates import operators as template_operators
from .dungeon.templates import panels as template_panels
from .export import operators as export_operators
from .export import panels as export_panels
from .fill import operators as fill_operators
from .fill import panels as fill_panels
from .fill import scatter
from .fill.fields import brush
from .fill.fields import panel as field_panel
from .fill.modules import operators as module_operators
from .fill.modules import panels as module_panels
from .fill.modules import shown as shown_module
from .kits import operators as kit_operators
from .kits import thumbnails
from .ui import generate_operators, generate_panels, import_operators, menus, overlay, statistics, watch
from .walk import operators as walk_operators
from .walk import overlay as walk_overlay
from .walk import panels as walk_panels

_CLASSES: tuple[Any, ...] = (
    *graph_operators.CLASSES,
    *template_operators.CLASSES,
    *generate_operators.CLASSES,
    *import_operators.CLASSES,
    *export_operators.CLASSES,
    *dressing_operators.CLASSES,
    *theme_files.CLASSES,
    *odds.CLASSES,
    *recipe_panel.CLASSES,
    *fill_operators.CLASSES,
    *brush.CLASSES,
    *kit_operators.CLASSES,
    *module_operators.CLASSES,
    *walk_operators.CLASSES,
    *shaping_operators.CLASSES,
    *picking.CLASSES,
    *visiting.CLASSES,
    *tool.CLASSES,
    *gizmos.CLASSES,
    # Panels stand in this order. What every level needs comes first, where nothing pushes it away.
    *generate_panels.CLASSES,
    *dungeon_panels.CLASSES,
    *fill_panels.UNDER_GENERATE,
    *export_panels.CLASSES,
    *graph_panels.CLASSES,
    *template_panels.CLASSES,
    *dressing_panels.CLASSES,
    *spawn_panel.CLASSES,
    *fill_panels.CLASSES,
    *module_panels.CLASSES,
    *fill_panels.CONSTRAINT_CLASSES,
    *field_panel.CLASSES,
    *scatter.CLASSES,
    *walk_panels.CLASSES,
    *statistics.CLASSES,
)
_MODULES = (
    stored_properties,
    selection,
    selected_properties,
    shown_module,
    thumbnails,
    menus,
    watch,
    overlay,
    walk_overlay,
)
_commands: list[Any] = []


def register_all() -> None:
    """Registers the properties, operators, panels, handlers and the command."""
    for module in _MODULES:
        module.register()
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    tool.register()
    # As a Python module Blender has no command line, and crashes at exit if it has a command.
    if bpy.app.binary_path:
        utils: Any = bpy.utils
        _commands.append(utils.register_cli_command("undercroft", cli.run))


def unregister_all() -> None:
    """Undoes `register_all`."""
    while _commands:
        bpy.utils.unregister_cli_command(_commands.pop())
    tool.unregister()
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
    for module in reversed(_MODULES):
        module.unregister()
