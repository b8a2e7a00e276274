"""Brings a dungeon or a fill into view, and finds a place for a new one."""

from typing import Any

from bpy.types import Object

from ..common.hierarchy import descendants
from ..common.units import scene_unit
from ..levels.source import LevelSource, level_source_of, level_sources_in
from . import view

# Of a level's objects. So many tell its extent well enough.
_MOST_MEASURED = 1500


def show_level_source(context: Any, obj: Object) -> None:
    """Select a dungeon's graph or a fill, and frame it with its floors, kit and level."""
    view.select_only(context, [obj])
    view.frame(context, _belongings(level_source_of(obj)), least_size=20, tilt=view.TILT)
    if context.area and context.area.type == "VIEW_3D":
        context.space_data.show_region_ui = True
        # They would run from the level's root to every room and door.
        context.space_data.overlay.show_relationship_lines = False


def _belongings(source: LevelSource) -> list[Object]:
    root, kit = source.root, source.settings.kit
    pieces = [it for it in kit.all_objects if it.visible_get() and not it.hide_render] if kit else []
    built = [root, *descendants(root)] if root else []
    return [source.obj, *source.inputs(), *pieces, *built[:: 1 + len(built) // _MOST_MEASURED]]


def free_center(context: Any, reach: float = 0) -> Any:
    """The 3D cursor or, if a level stands there already, clear ground south of the others.

    `reach` is how many meters north of that place the new level goes, where that is known.
    """
    center, sources = context.scene.cursor.location.copy(), level_sources_in(context.scene)
    context.view_layer.update()
    if any(it.root and (it.root.location - center).length < 1 for it in sources):
        center.y = (
            round(min(obj.matrix_world.translation.y for it in sources for obj in _belongings(it)))
            - max(100, reach + 50) / scene_unit()
        )
    return center
