"""What a .blend file stores for anything that makes a level: a dungeon or a fill.

Stored files must keep opening: rename nothing, change no default, and only append to an enum.
"""

import json
from typing import Any

import bpy
from bpy.types import Collection, Context, Object, PropertyGroup

from ...generator import Diagnostic
from ...generator.export.options import CHUNK_SIZES, ExportOptions
from ...generator.schema.player import Player
from ...generator.schema.shared_keys import SpecFile
from ...generator.schema.values import Place, Table, keys_of
from ..common.fields import Items, props, setting, spec_setting, with_properties
from ..common.units import scene_unit

VERSION = 2


@with_properties
class StoredRecord(PropertyGroup):
    """A generated object, and enough about how it was left to tell a hand edit. See `sync.records`."""

    key: str = props.StringProperty()
    object: Object | None = props.PointerProperty(type=Object)
    holder: Object | None = props.PointerProperty(type=Object)
    shared_data: bpy.types.ID | None = props.PointerProperty(type=bpy.types.ID)
    record: str = props.StringProperty()


def _material_swapped(slot: "MaterialSlot", _: Context) -> None:
    if not slot.material or slot.material == slot.applied:
        return
    for stored in level_settings_of(slot.id_data).parts:
        if stored.object and stored.object.type == "MESH" and not stored.shared_data:
            for own, name in zip(
                stored.object.material_slots, json.loads(stored.record).get("slots", ()), strict=False
            ):
                if name == slot.name and own.material == slot.applied:
                    own.material = slot.material
    slot.applied = slot.material


@with_properties
class MaterialSlot(PropertyGroup):
    """The material for one blockout surface and role.

    `applied` is the one that the meshes have been given.
    """

    material: bpy.types.Material | None = props.PointerProperty(
        type=bpy.types.Material,
        name="Material",
        description="Material of this surface in every room with this role",
        update=_material_swapped,
    )
    applied: bpy.types.Material | None = props.PointerProperty(type=bpy.types.Material)


@with_properties
class ExportSettings(PropertyGroup):
    """The choices of the Export panel."""

    engine: str = setting(
        "Enum",
        "Engine",
        "Whose conventions the glTF follows",
        items=[
            ("generic", "Generic", "Unseen colliders and markers, told apart by their extras"),
            ("godot", "Godot", "Colliders and a navigation mesh that Godot sets up on import"),
            ("unity", "Unity", "For glTFast, with the editor script that Copy Engine Scripts gives you"),
            ("unreal", "Unreal", "Convex colliders under Unreal's UCX names"),
        ],
    )
    merge: str = setting(
        "Enum",
        "Merge",
        "Which meshes to join in the file",
        items=[
            ("none", "Nothing", "A node for each piece. Copies share their mesh"),
            ("room", "By Room", "One mesh for each room. A fill has no rooms, and is merged by chunk"),
            ("chunk", "By Chunk", "One mesh for each cube of the chunk size"),
        ],
    )
    chunk_size: float = setting(
        "Float",
        "Chunk Size",
        "Side of a chunk, in meters",
        default=ExportOptions().chunk_size,
        min=CHUNK_SIZES[0],
        max=CHUNK_SIZES[1],
    )
    split: bool = setting(
        "Bool",
        "Split into Files",
        "Write a file for each room or chunk too, for a game to load as it needs them",
    )

    bake: bool = setting(
        "Bool", "Bake Materials", "Turn procedural materials into images, which glTF can hold. It takes time"
    )
    lightmap: bool = setting(
        "Bool",
        "Lightmap UVs",
        "Give each mesh that stands still a second UV map, for the engine to bake light",
    )
    textures: str = setting(
        "String",
        "Texture Folder",
        "A folder for images that many files share, such as textures or ../art, from the level's file. "
        "If it is empty, each file holds its own",
    )

    def options(self) -> ExportOptions:
        """The same choices as plain data."""
        choices = ExportOptions(*(getattr(self, name) for name in ExportOptions._fields))
        return choices._replace(
            chunk_size=round(self.chunk_size, 3), textures=bpy.path.abspath(self.textures.strip())
        )


@with_properties
class PlayerSettings(PropertyGroup):
    """The player, as the Walk panel shows it."""

    height: float = spec_setting(Player, "height", "Height", subtype="DISTANCE")
    radius: float = spec_setting(Player, "radius", "Radius", subtype="DISTANCE")
    step: float = spec_setting(Player, "step", "Step", subtype="DISTANCE")
    slope: float = spec_setting(Player, "slope", "Slope", step=100, precision=0)

    def data(self) -> dict[str, float]:
        """Its table in a spec."""
        return {key: getattr(self, key) for key in keys_of(Player)}

    def stated(self) -> Player:
        """The player as a spec has it."""
        player: Player = Table(Player).read(self.data(), Place((), []))
        return player

    def take(self, player: Player) -> None:
        """Takes over a spec's player."""
        for key in keys_of(Player):
            setattr(self, key, getattr(player, key))


@with_properties
class LevelSettings:
    """The settings that a dungeon and a fill both have."""

    id_data: Any
    # 0 on an object that makes no level.
    version: int = props.IntProperty()
    seed: int = spec_setting(SpecFile, "seed", "Seed")
    live_update: bool = setting(
        "Bool", "Live Update", "Generate again after each change to what the level is made from"
    )
    show_search: bool = setting("Bool", "Show Search", "Slow the search down and draw what it tries")
    seeds_to_try: int = setting("Int", "Seeds", "How many seeds to try", default=50, min=1, max=100_000)
    kit: Collection | None = props.PointerProperty(
        type=Collection,
        name="Kit",
        description="The collection of pieces. Each object with no parent is one, together with its children",
    )
    materials: Items[MaterialSlot] = props.CollectionProperty(type=MaterialSlot)
    # The records, and the stored level as JSON. Saved files fix these two names.
    parts: Items[StoredRecord] = props.CollectionProperty(type=StoredRecord)
    # The collection that generated objects are linked to.
    home: Collection | None = props.PointerProperty(type=Collection)
    # The collection within that one for the ceilings, so that they can be hidden.
    ceilings_home: Collection | None = props.PointerProperty(type=Collection)
    built: str = props.StringProperty()
    export_path: str = props.StringProperty()
    export: ExportSettings = props.PointerProperty(type=ExportSettings)
    # The meters in one of Blender's units, as the scene had it when the level source was added.
    unit: float = props.FloatProperty(default=1)
    player: PlayerSettings = props.PointerProperty(type=PlayerSettings)


def level_settings_of(obj: Any) -> LevelSettings:
    """The settings of a dungeon, whose graph is a mesh, or of a fill, which is an empty."""
    settings: LevelSettings = obj.undercroft if obj.type == "MESH" else obj.undercroft_fill
    return settings


def unit_of(obj: Object) -> float:
    """The meters in one of Blender's units, for a dungeon or a fill. Its level is scaled to be in meters."""
    return float(f"{level_settings_of(obj).unit:.6g}")


def unit_warnings(obj: Object) -> list[Diagnostic]:
    """A warning if the scene's unit scale is no longer that which a dungeon or a fill was added with."""
    if (own := unit_of(obj)) == (now := scene_unit()):
        return []
    message = (
        f"The scene's unit scale is {now:g}, but this level was added at {own:g}, and still goes by that."
    )
    fix = f"Set Unit Scale back to {own:g}, or add a new dungeon or fill."
    return [Diagnostic("unit-scale", (), message, fix, severity="warning")]


CLASSES = (StoredRecord, MaterialSlot, ExportSettings, PlayerSettings)
