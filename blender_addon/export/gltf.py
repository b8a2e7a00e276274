"""Exports the level of a dungeon or fill as it stands in the scene."""

import json
from pathlib import Path

from bpy.types import Object

from ...generator.dungeon.spec import Build
from ...generator.export.gltf.tree import steady
from ...generator.export.options import ExportOptions
from ...generator.export.steps import Layout, export, without_garbage_collection
from ..dungeon.stored_level import load_dungeon
from ..fill.stored_level import load_fill
from ..levels.finding import is_fill, root_of
from ..levels.properties import level_settings_of
from ..sync.parts import room_key
from .nodes import read_level


@without_garbage_collection()
def export_level(maker: Object, options: ExportOptions, path: Path) -> list[str]:
    """Returns warnings."""
    root = root_of(maker)
    assert root
    return export(read_level(root), _layout_of(maker), options, path)


def _layout_of(maker: Object) -> Layout:
    if is_fill(maker):
        filled = load_fill(maker)
        assert filled
        return Layout(filled.level)
    built = load_dungeon(maker)
    assert built
    rooms = {room_key(numbers): room.id for numbers, room in built.by_numbers().items()}
    places = {
        rooms[it.key]: steady(json.loads(it.record)["placed"])
        for it in level_settings_of(maker).parts
        if it.key in rooms
    }
    return Layout(built.level, Build(**built.build), places)
