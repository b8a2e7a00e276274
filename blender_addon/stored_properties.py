"""Registers what a .blend file stores, and the kinds of level source that read it."""

from typing import Any

import bpy
from bpy.types import Object

from .common.fields import props
from .dungeon import properties
from .dungeon.dressing import properties as theme_properties
from .dungeon.recipes import properties as recipe_properties
from .dungeon.source import DungeonSource
from .dungeon.spawns import properties as spawn_properties
from .fill import properties as fill_properties
from .fill.source import FillSource
from .levels import properties as level_properties
from .levels.source import KINDS

_CLASSES = (
    *level_properties.CLASSES,
    *theme_properties.CLASSES,
    *recipe_properties.CLASSES,
    *spawn_properties.CLASSES,
    *properties.CLASSES,
    *fill_properties.CLASSES,
)
_OBJECT: Any = Object


def is_registered() -> bool:
    """Whether Blender can read dungeons and fills."""
    return hasattr(Object, "undercroft")


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    _OBJECT.undercroft = props.PointerProperty(type=properties.Dungeon)
    _OBJECT.undercroft_fill = props.PointerProperty(type=fill_properties.Fill)
    KINDS[:] = DungeonSource, FillSource


def unregister() -> None:
    KINDS.clear()
    del _OBJECT.undercroft, _OBJECT.undercroft_fill
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
