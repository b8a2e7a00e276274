"""Adds the add-on to Blender, and takes all of it out again."""

from typing import Any

import bpy

from . import cli
from .authoring import stored
from .ui import (
    dressing_panels,
    export_panels,
    file_operators,
    fill_operators,
    fill_panels,
    generate_operators,
    generate_panels,
    graph_operators,
    graph_panels,
    kit_operators,
    kit_panels,
    menus,
    module_operators,
    overlay,
    selected_properties,
    selection,
    shown_module,
    statistics,
    template_operators,
    template_panels,
    watch,
)

_CLASSES = (
    *graph_operators.CLASSES,
    *template_operators.CLASSES,
    *generate_operators.CLASSES,
    *file_operators.CLASSES,
    *fill_operators.CLASSES,
    *kit_operators.CLASSES,
    *module_operators.CLASSES,
    # Panels stand in this order.
    *graph_panels.CLASSES,
    *template_panels.CLASSES,
    *dressing_panels.CLASSES,
    *fill_panels.CLASSES,
    *kit_panels.CLASSES,
    *fill_panels.CONSTRAINT_CLASSES,
    *generate_panels.CLASSES,
    *fill_panels.UNDER_GENERATE,
    *export_panels.CLASSES,
    *statistics.CLASSES,
)
_MODULES = (stored, selection, selected_properties, shown_module, menus, watch, overlay)
_commands: list[Any] = []


def register_all() -> None:
    for module in _MODULES:
        module.register()
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    # As a Python module Blender has no command line, and crashes at exit if it has a command.
    if bpy.app.binary_path:
        utils: Any = bpy.utils
        _commands.append(utils.register_cli_command("undercroft", cli.run))


def unregister_all() -> None:
    while _commands:
        bpy.utils.unregister_cli_command(_commands.pop())
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
    for module in reversed(_MODULES):
        module.unregister()
