"""What the interface knows and the file does not store. What holds a data-block is forgotten on undo."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

import bpy
from bpy.types import Context, Object

from ...generator import Diagnostic
from ..levels.source import LevelSource, level_sources_in
from ..levels.status import Status

Read = TypeVar("Read")

# By session_uid, which outlasts renaming and undo.
statuses: defaultdict[int, Status] = defaultdict(Status)
_read_for_drawing: dict[tuple[int, object], Any] = {}
_last_active = 0


def status_of(obj: Object) -> Status:
    """The status of a dungeon or a fill."""
    return statuses[obj.session_uid]


def for_drawing(obj: Object, read: Callable[[Object], Read]) -> Read:
    """What `read` gives for the object. It is read once, and remembered until the scene changes."""
    if (key := (obj.session_uid, read)) not in _read_for_drawing:
        _read_for_drawing[key] = read(obj)
    found: Read = _read_for_drawing[key]
    return found


def forget_drawn() -> None:
    """Forgets what was read for drawing."""
    _read_for_drawing.clear()


def active_object(context: Context) -> Object | None:
    """The object of the dungeon or fill that the active object belongs to, or else of the last active one."""
    global _last_active
    active = context.view_layer.objects.active if context.view_layer else None

    def claim(source: LevelSource) -> tuple[bool, ...]:
        kit = source.settings.kit
        is_piece = bool(active and kit and active.name in kit.all_objects)
        return (
            source.obj == active,
            bool(active and source.owns(active)),
            is_piece,
            source.obj.session_uid == _last_active,
        )

    chosen = max(level_sources_in(context.scene) if context.scene else [], key=claim, default=None)
    if not chosen:
        return None
    _last_active = chosen.obj.session_uid
    return chosen.obj


def is_about_kit(problem: Diagnostic) -> bool:
    """Whether a problem concerns a fill's modules."""
    return problem.subject[:1] == ("modules",)


def redraw() -> None:
    """Has every 3D viewport drawn again."""
    for window in bpy.data.window_managers[0].windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()
