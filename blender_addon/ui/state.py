"""What the interface knows and the file does not store. What holds a data-block is forgotten on undo."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import bpy
from bpy.types import ID, Context, Object, Scene

from ...generator import Diagnostic
from ..levels.source import LevelSource, level_sources_among, level_sources_in
from ..levels.status import Status

Read = TypeVar("Read")
Owner = TypeVar("Owner", bound=ID)

# By session_uid, which outlasts renaming and undo.
statuses: defaultdict[int, Status] = defaultdict(Status)
_read_for_drawing: dict[tuple[int, object], Any] = {}
_last_active = 0


def status_of(obj: Object) -> Status:
    """The status of a dungeon or a fill."""
    return statuses[obj.session_uid]


def for_drawing(obj: Owner, read: Callable[[Owner], Read], key: Hashable = None) -> Read:
    """What `read` gives for a data-block. It is read once, and remembered until the scene changes.

    A `key` stands for the function, together with all else that its result depends on.
    """
    if (full_key := (obj.session_uid, key or read)) not in _read_for_drawing:
        _read_for_drawing[full_key] = read(obj)
    found: Read = _read_for_drawing[full_key]
    return found


def drawn_sources(scene: Scene) -> list[LevelSource]:
    """A scene's dungeons and fills. Every panel and button asks, so the answer is remembered."""
    # A script may have added or removed objects since Blender last told of a change.
    key = drawn_sources, len(bpy.data.objects)
    names = for_drawing(scene, lambda it: [_name_of(source.obj) for source in level_sources_in(it)], key)
    return level_sources_among(filter(None, map(bpy.data.objects.get, names)))


def _name_of(obj: Object) -> Any:
    return obj.name, obj.library and obj.library.filepath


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

    chosen = max(drawn_sources(context.scene) if context.scene else [], key=claim, default=None)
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
