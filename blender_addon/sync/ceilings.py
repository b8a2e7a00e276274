"""The collection that holds a level's ceilings, whose eye in the Outliner hides them all at once."""

from collections.abc import Iterable, Iterator
from typing import Any

import bpy
from bpy.types import Collection, LayerCollection

from ...generator.scene.nodes import KIND
from ..levels.properties import LevelSettings
from .records import Record


def ready_ceilings_home(settings: LevelSettings, home: Collection, title: str) -> Collection:
    """The collection for ceilings. A new one is hidden, since ceilings would hide the level."""
    own = settings.ceilings_home
    if not own or not (own == home or any(own.name in it.children for it in _all_collections())):
        own = settings.ceilings_home = bpy.data.collections.new(f"{title} Ceilings")
        home.children.link(own)
        show_ceilings(settings, False)
    return own


def are_ceilings_moved_out(settings: LevelSettings, records: Iterable[Record]) -> bool:
    """Whether the artist has put a level's ceilings elsewhere, where new ones then belong too."""
    is_empty = settings.ceilings_home and not settings.ceilings_home.objects
    return bool(is_empty) and any(it.place and it.extras.get(KIND) == "ceiling" for it in records)


def are_ceilings_shown(settings: LevelSettings) -> bool:
    """Whether the viewport shows a level's ceilings."""
    return any(not it.hide_viewport for it in _layers_of(settings, [bpy.context.view_layer]))


def show_ceilings(settings: LevelSettings, are_shown: bool) -> None:
    """Shows or hides a level's ceilings in every view layer."""
    for layer in _layers_of(settings, [it for scene in bpy.data.scenes for it in scene.view_layers]):
        layer.hide_viewport = not are_shown


def _layers_of(settings: LevelSettings, view_layers: list[Any]) -> Iterator[LayerCollection]:
    layers = [it.layer_collection for it in view_layers if it and settings.ceilings_home]
    for layer in layers:
        layers += layer.children
        if layer.collection == settings.ceilings_home:
            yield layer


def _all_collections() -> list[Collection]:
    return [*bpy.data.collections, *(it.collection for it in bpy.data.scenes)]
