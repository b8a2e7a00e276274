"""Stands the view at a dungeon's spawn, at the player's eye, and lets the artist walk."""

import math
from typing import Any

import bpy
from bpy.types import Context, Object
from mathutils import Matrix, Vector

from ...common.hierarchy import world_matrix
from ...sync.records import objects_by_key
from ...ui import state, view
from ...ui.operator import why_no_level
from ..active import DungeonOperator
from ..properties import dungeon_of
from .pointing import LevelView, view_of

# As a share of the player's height.
_EYE = 0.85
# In millimeters, on the viewport's sensor of 72: about the 80 degrees of a game.
_LENS = 42
# In seconds.
_POLLING = 0.2


class UNDERCROFT_OT_walk_in(DungeonOperator):
    bl_idname = "undercroft.walk_in"
    bl_label = "Walk In"
    bl_description = (
        "Stand at the spawn, at eye height, and walk with W, A, S, D and the mouse. Esc comes back"
    )
    bl_options = set()

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        return why_no_level(graph) or view.why_no_viewport(context)

    def act(self, context: Any, graph: Object) -> None:
        level, dungeon, space = view_of(graph), dungeon_of(graph), context.space_data
        assert level
        view.leave_edit_mode(context)
        feet, target = _spawn_and_door(level)
        eye_height = _EYE * dungeon.player.height * level.frame.to_scale().x / level.built.cell
        seen, before = space.region_3d, _Before(space, graph)
        heading = math.atan2(target.y - feet.y, target.x - feet.x) - math.pi / 2
        seen.view_perspective, space.lens, seen.view_distance = "PERSP", _LENS, 0.1
        seen.view_rotation = (
            Matrix.Rotation(heading, 3, "Z") @ Matrix.Rotation(math.pi / 2, 3, "X")
        ).to_quaternion()
        seen.view_location = feet + Vector((0, 0, eye_height))
        seen.update()
        dungeon.show_ceilings, space.overlay.show_overlays, space.show_gizmo = True, False, False
        _start_walking(context, eye_height * context.scene.unit_settings.scale_length)
        bpy.app.timers.register(before.restore_after_walk, first_interval=_POLLING)


class _Before:
    """How a viewport showed a dungeon, to be put back once the walk ends."""

    def __init__(self, space: Any, graph: Object) -> None:
        seen, self._space, self._graph = space.region_3d, space.as_pointer(), graph.session_uid
        self._view = {
            "view_perspective": seen.view_perspective,
            "view_rotation": seen.view_rotation.copy(),
            "view_location": seen.view_location.copy(),
            "view_distance": seen.view_distance,
        }
        self._shown = (
            space.lens,
            space.overlay.show_overlays,
            space.show_gizmo,
            dungeon_of(graph).show_ceilings,
        )

    def restore_after_walk(self) -> float | None:
        """The step of a timer, which waits for the walk to end."""
        windows = bpy.data.window_managers[0].windows
        if any(it.bl_idname == "VIEW3D_OT_walk" for window in windows for it in window.modal_operators):
            return _POLLING
        spaces: Any = (area.spaces.active for window in windows for area in window.screen.areas)
        for space in (it for it in spaces if it and it.as_pointer() == self._space):
            space.lens, space.overlay.show_overlays, space.show_gizmo, _ = self._shown
            for name, value in self._view.items():
                setattr(space.region_3d, name, value)
        for graph in (it for it in bpy.data.objects if it.session_uid == self._graph):
            dungeon_of(graph).show_ceilings = self._shown[-1]
        state.redraw()
        return None


def _spawn_and_door(level: LevelView) -> tuple[Vector, Vector]:
    """Where the player starts, in the world, and a door to look at from there."""
    rooms, dungeon = level.built.level.rooms, dungeon_of(level.obj)
    room = next((it for it in rooms if it.role.casefold() == "start"), rooms[0])
    anchors = (
        it
        for key, it in objects_by_key(dungeon, "anchor").items()
        if key.rooms == level.built.numbers_of(room)
    )
    feet = next((world_matrix(it).to_translation() for it in anchors), level.at(*room.outline[0], room.floor))
    doors = (it for it in level.built.level.doors if room.id in it.between)
    middles = (level.at(*it.start, it.floor).lerp(level.at(*it.end, it.floor), 0.5) for it in doors)
    return feet, next(middles, feet + Vector((0, 1, 0)))


def _start_walking(context: Any, eye_height: float) -> None:
    """Blender reads the walk's gravity and height from its preferences, once, as the walk starts."""
    settings = context.preferences.inputs.walk_navigation
    before, was_dirty = (settings.use_gravity, settings.view_height), context.preferences.is_dirty
    settings.use_gravity, settings.view_height = True, eye_height
    try:
        with context.temp_override(region=next(it for it in context.area.regions if it.type == "WINDOW")):
            bpy.ops.view3d.walk("INVOKE_DEFAULT")
    finally:
        settings.use_gravity, settings.view_height = before
        context.preferences.is_dirty = was_dirty


CLASSES = (UNDERCROFT_OT_walk_in,)
