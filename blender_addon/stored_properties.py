"""Registers what a .blend file stores."""

from typing import Any

import bpy
from bpy.types import Object

from .common.fields import props
from .dungeon import properties
from .dungeon.dressing import properties as theme_properties
from .fill import properties as fill_properties
from .levels import properties as level_properties

_CLASSES = (
    *level_properties.CLASSES,
    *theme_properties.CLASSES,
    *properties.CLASSES,
    *fill_properties.CLASSES,
)
_OBJECT: Any = Object


def is_registered() -> bool:
    return hasattr(Object, "undercroft")


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    _OBJECT.undercroft = props.PointerProperty(type=properties.Dungeon)
    _OBJECT.undercroft_fill = props.PointerProperty(type=fill_properties.Fill)


def unregister() -> None:
    del _OBJECT.undercroft, _OBJECT.undercroft_fill
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
