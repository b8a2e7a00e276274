"""What a .blend file stores for anything that makes a level: a dungeon or a fill.

Stored files must keep opening: rename nothing, change no default, and only append to an enum.
"""

import json
from typing import Any

import bpy
from bpy.types import Collection, Context, Object, PropertyGroup

from ...generator.spec.model import SpecFile
from .fields import Items, props, setting, spec_setting, with_properties

VERSION = 1


@with_properties
class Part(PropertyGroup):
    """A generated object, and enough about how it was left to tell a hand edit. See `building.parts`."""

    key: str = props.StringProperty()
    object: Object | None = props.PointerProperty(type=Object)
    shared_data: bpy.types.ID | None = props.PointerProperty(type=bpy.types.ID)
    record: str = props.StringProperty()


def _material_swapped(slot: "MaterialSlot", _: Context) -> None:
    if not slot.material or slot.material == slot.applied:
        return
    for part in level_settings_of(slot.id_data).parts:
        if part.object and part.object.type == "MESH" and not part.shared_data:
            for own, name in zip(part.object.material_slots, json.loads(part.record)["slots"], strict=False):
                if name == slot.name and own.material == slot.applied:
                    own.material = slot.material
    slot.applied = slot.material


@with_properties
class MaterialSlot(PropertyGroup):
    material: bpy.types.Material | None = props.PointerProperty(
        type=bpy.types.Material,
        name="Material",
        description="Material of this surface in every room with this role",
        update=_material_swapped,
    )
    applied: bpy.types.Material | None = props.PointerProperty(type=bpy.types.Material)


@with_properties
class LevelSettings:
    # 0 on an object that makes no level.
    version: int = props.IntProperty()
    seed: int = spec_setting(SpecFile, "seed", "Seed")
    live_update: bool = setting(
        "Bool", "Live Update", "Generate again after each change to what the level is made from"
    )
    show_search: bool = setting("Bool", "Show Search", "Slow the search down and draw what it tries")
    kit: Collection | None = props.PointerProperty(
        type=Collection,
        name="Kit",
        description="The collection of pieces. Each object with no parent is one, together with its children",
    )
    materials: Items[MaterialSlot] = props.CollectionProperty(type=MaterialSlot)
    parts: Items[Part] = props.CollectionProperty(type=Part)
    built: str = props.StringProperty()
    export_path: str = props.StringProperty()


def level_settings_of(maker: Any) -> LevelSettings:
    """A dungeon's graph is a mesh, and a fill is an empty."""
    settings: LevelSettings = maker.undercroft if maker.type == "MESH" else maker.undercroft_fill
    return settings


CLASSES = (Part, MaterialSlot)
