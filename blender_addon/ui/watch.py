"""Checks a dungeon or fill shortly after each edit, and generates it again if Live Update is on."""

from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Object

from ...generator import GenerationError
from ...generator.common.diagnostics import errors_in
from ..levels.generation import Generation
from ..levels.properties import level_settings_of
from ..levels.source import level_sources_in
from . import state
from .checking import refresh

# In seconds. A slice of search and a redraw must fit well within a tenth.
SLICE = 0.02
_QUIET_TIME = 0.2

_live: list[Generation] = []
_is_working = False


def ask_for_check() -> None:
    """Has the scene checked shortly. It is safe to call while drawing."""
    if not bpy.app.timers.is_registered(tick):
        bpy.app.timers.register(tick, first_interval=_QUIET_TIME)


def tick() -> float | None:
    """The timer's step: checks what has changed, or goes on with a live generation."""
    global _is_working
    # Changing a mesh under a running tool, such as Move, can crash Blender.
    if any(map(_is_editing, bpy.data.window_managers[0].windows)):
        return _QUIET_TIME
    _is_working = True
    try:
        if _live:
            _advance()
        else:
            _check_all()
        # Takes in the updates that this work caused, so that they do not call for more.
        bpy.context.evaluated_depsgraph_get()
    finally:
        _is_working = False
    state.forget_drawn()
    state.redraw()
    return 0.01 if _live else None


def _is_editing(window: Any) -> bool:
    """Other add-ons keep modal operators running for good, so only Blender's own tools and ours count."""
    families = ("TRANSFORM_OT", "MESH_OT", "OBJECT_OT", "VIEW3D_OT", "UNDERCROFT_OT")
    return any(operator.bl_idname.startswith(families) for operator in window.modal_operators)


def _check_all() -> None:
    for source in level_sources_in(bpy.context.scene) if bpy.context.scene else ():
        status = state.status_of(source.obj)
        if not status.needs_check or source.why_unusable():
            continue
        refresh(source.obj, may_rebuild=True)
        gave_up = any(it.code in ("exhausted", "impossible") for it in status.met)
        is_ready = not errors_in(status.found) and not gave_up and not source.has_object_in_edit_mode()
        if source.settings.live_update and status.is_out_of_date and is_ready:
            try:
                _live.append(source.start(keeps=True))
            except GenerationError as error:
                status.met = list(error.diagnostics)


def _advance() -> None:
    generation = _live[0]
    status = state.status_of(generation.obj)
    if not generation.advance(SLICE):
        status.searching = generation.partial() if level_settings_of(generation.obj).show_search else None
        return
    del _live[0]
    status.searching = None
    try:
        warnings = generation.finish()
        status.note(generation.inspect())
        status.met, status.needs_check = warnings, True
    except GenerationError as error:
        status.met = list(error.diagnostics)


def _start_over() -> None:
    for status in state.statuses.values():
        status.needs_check |= bool(_live)
        status.searching = None if _live else status.searching
    _live.clear()
    if bpy.app.timers.is_registered(tick):
        bpy.app.timers.unregister(tick)
    ask_for_check()


def _after_update(_: Any, depsgraph: Any) -> None:
    state.forget_drawn()
    if _is_working or not state.statuses:
        return
    moved = {
        it.id.original.session_uid
        for it in depsgraph.updates
        if it.is_updated_transform or it.is_updated_geometry
    }
    for walked in (it.walked for it in state.statuses.values() if it.walked):
        walked.is_stale |= not walked.objects.isdisjoint(moved)
    blocks = [update.id.original for update in depsgraph.updates if update.id]
    parents = [it.parent for it in blocks if isinstance(it, Object) and it.parent]
    changed = {block.session_uid for block in (*blocks, *parents) if block}
    touched = [status for status in state.statuses.values() if not status.watched.isdisjoint(changed)]
    for status in touched:
        status.needs_check = True
    if touched or _live:
        _start_over()


def _after_undo(*_: Any) -> None:
    state.forget_drawn()
    for status in state.statuses.values():
        status.needs_check, status.met, status.preview, status.is_dragged = True, [], None, False
    _start_over()


def _forget_all(*_: Any) -> None:
    _live.clear()
    state.forget_drawn()
    state.statuses.clear()


def _handlers() -> list[tuple[list[Any], Any]]:
    handlers: Any = bpy.app.handlers
    return [
        (handlers.depsgraph_update_post, _after_update),
        (handlers.undo_post, _after_undo),
        (handlers.redo_post, _after_undo),
        (handlers.load_pre, _forget_all),
    ]


def register() -> None:
    for handlers, handler in _handlers():
        handlers.append(persistent(handler))


def unregister() -> None:
    for handlers, handler in _handlers():
        handlers.remove(handler)
    if bpy.app.timers.is_registered(tick):
        bpy.app.timers.unregister(tick)
    _forget_all()
