"""The handles on the selected room: to move, turn and raise it, on its walls and doors, and to connect it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from bpy.types import GizmoGroup
from mathutils import Matrix, Vector

from ....generator.common.palette import Color
from ....generator.common.plane import (
    NORMALS,
    Segment,
    bounds,
    is_slanted,
    length,
    lies_on,
    outward_side,
    walls,
)
from ....generator.dungeon.editing.pinning import doors_toward
from ....generator.dungeon.level import PlacedRoom
from ...common.marks import DARK, DOOR, TEXT, WARNING
from ...ui import state
from ..active import active_dungeon
from .pointing import LevelView, view_of


class _Look(NamedTuple):
    """One of Blender's gizmos, with its settings."""

    kind: str
    color: Color
    settings: dict[str, Any]


def _button(icon: str) -> _Look:
    settings = {
        "scale_basis": 0.17,
        "icon": icon,
        "draw_options": {"BACKDROP", "OUTLINE"},
        "backdrop_fill_alpha": 1,
    }
    return _Look("GIZMO_GT_button_2d", DARK, settings | {"color_highlight": _LIT})


_LIT: Color = (0.3, 0.45, 0.75)
_LOOKS = {
    "MOVE": _button("VIEW_PAN"),
    "TURN": _button("FILE_REFRESH"),
    "CONNECT": _button("LINKED"),
    "RAISE": _button("EMPTY_SINGLE_ARROW"),
    "CEILING": _button("TRIA_UP_BAR"),
    "WALL": _Look("GIZMO_GT_arrow_3d", WARNING, {"scale_basis": 1.1, "length": 0.05, "line_width": 2}),
    "DOOR": _Look("GIZMO_GT_move_3d", DOOR, {"scale_basis": 0.1, "draw_options": {"FILL", "ALIGN_VIEW"}}),
}
# In cells: how far the buttons lie outside the corners, which leaves the floor free to be dragged.
_OUTSIDE = 0.9


class Handle(NamedTuple):
    """Where a gizmo stands, where its z points, and the wall or the room beyond the door that it is for."""

    action: str
    at: Vector
    toward: Vector
    wall: int = 0
    other: str = ""


class UNDERCROFT_GGT_rooms(GizmoGroup):
    """The gizmos of the shaping tool."""

    bl_label = "Room Handles"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D"}

    def setup(self, context: Any) -> None:
        # By action, each with the arguments of its operator. They are reused from room to room.
        self._pools: dict[str, list[tuple[Any, Any]]] = {it: [] for it in _LOOKS}

    def draw_prepare(self, context: Any) -> None:
        view = view_of(active_dungeon(context))
        if any(gizmo.is_modal for pool in self._pools.values() for gizmo, _ in pool):
            return
        rooms = [it for it in view.selected_rooms(context) if not it.connects] if view else []
        is_idle = view and rooms and not state.status_of(view.obj).is_dragged
        handles = list(handles_of(view, rooms)) if view and is_idle else []
        for action, pool in self._pools.items():
            own = [it for it in handles if it.action == action]
            pool += (self._new(action) for _ in own[len(pool) :])
            for index, (gizmo, _) in enumerate(pool):
                gizmo.hide = index >= len(own)
            for (gizmo, arguments), handle in zip(pool, own, strict=False):
                gizmo.matrix_basis = Matrix.LocRotScale(
                    handle.at, handle.toward.to_track_quat("Z", "Y"), None
                )
                arguments.wall, arguments.other = handle.wall, handle.other

    def _new(self, action: str) -> tuple[Any, Any]:
        kind, color, settings = _LOOKS[action]
        gizmo: Any = self.gizmos.new(kind)
        gizmo.color, gizmo.alpha, gizmo.color_highlight, gizmo.alpha_highlight = color, 0.85, TEXT, 1
        for name, value in settings.items():
            setattr(gizmo, name, value)
        arguments = gizmo.target_set_operator("undercroft.drag_rooms")
        arguments.action = action
        return gizmo, arguments


def handles_of(view: LevelView, rooms: list[PlacedRoom]) -> Iterator[Handle]:
    """The handles for the selected rooms. Several rooms can only be moved, turned and raised."""
    up, floor = view.at(0, 0, 1) - view.at(0, 0, 0), view.level_of(rooms[0])
    west, south, east, north = bounds([corner for it in rooms for corner in it.outline])
    yield Handle("MOVE", view.at(west - _OUTSIDE, south - _OUTSIDE, floor), up)
    yield Handle("TURN", view.at(east + _OUTSIDE, south - _OUTSIDE, floor), up)
    yield Handle("RAISE", view.at(west - _OUTSIDE, north + _OUTSIDE, floor), up)
    story = view.built.level.floor_height
    top = rooms[0].extent(story, view.built.build["wall_height"])[1] / story
    yield Handle("CEILING", view.at(west + (east - west) / 4, north + _OUTSIDE, top), up)
    if len(rooms) > 1:
        return
    room, level = rooms[0], view.built.level
    yield Handle("CONNECT", view.at(east + _OUTSIDE, north + _OUTSIDE, floor), up)
    doors = doors_toward(level)[room.id]
    floors = {(it.start, it.end): view.level_of(it) for it in level.doors if room.id in it.between}
    for other, ((x0, y0), (x1, y1)) in doors.items():
        yield Handle("DOOR", view.at((x0 + x1) / 2, (y0 + y1) / 2, floors[doors[other]]), up, other=other)
    for index, wall in enumerate(walls(room.outline)):
        if not is_slanted(wall):
            at = view.at(*_clear_spot(wall, [it for it in doors.values() if lies_on(it, wall)]), floor)
            yield Handle("WALL", at, view.at(*NORMALS[outward_side(wall)], 0) - view.at(0, 0, 0), index)


def _clear_spot(wall: Segment, doors: list[Segment]) -> tuple[float, float]:
    """The middle of the longest part of a wall that has no door."""
    ends = sorted((*wall, *(end for door in doors for end in door)))
    (x0, y0), (x1, y1) = max(zip(ends[::2], ends[1::2], strict=True), key=length)
    return (x0 + x1) / 2, (y0 + y1) / 2


CLASSES = (UNDERCROFT_GGT_rooms,)
