"""Brings a dungeon or a fill into view, and finds a place for a new one."""

from typing import Any

from bpy.types import Object

from ..common.hierarchy import descendants
from ..dungeon.properties import dungeon_of
from ..kits.pieces import pieces_in
from ..levels.finding import is_fill, makers_in, root_of
from ..levels.properties import level_settings_of
from . import view


def show_dungeon(context: Any, graph: Object) -> None:
    """Select a dungeon's graph or a fill, and frame it with its floors, kit and level."""
    view.select_only(context, [graph])
    view.frame(context, _belongings(graph), least_size=20, tilt=view.TILT)
    if context.area and context.area.type == "VIEW_3D":
        context.space_data.show_region_ui = True
        # They would run from the level's root to every room and door.
        context.space_data.overlay.show_relationship_lines = False


def _belongings(maker: Object) -> list[Object]:
    root, kit = root_of(maker), level_settings_of(maker).kit
    floors = [] if is_fill(maker) else [it.floor for it in dungeon_of(maker).templates if it.floor]
    pieces = [it for it in pieces_in(kit).values() if it.visible_get()]
    return [maker, *floors, *pieces, *([root, *descendants(root)] if root else ())]


def free_center(context: Any) -> Any:
    """The 3D cursor or, if a level stands there already, clear ground south of the others."""
    center, makers = context.scene.cursor.location.copy(), makers_in(context.scene)
    context.view_layer.update()
    if any(root and (root.location - center).length < 1 for root in map(root_of, makers)):
        center.y = (
            round(min(it.matrix_world.translation.y for maker in makers for it in _belongings(maker))) - 100
        )
    return center
