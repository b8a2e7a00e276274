"""Checks a dungeon or fill shortly after each edit, and generates it again if Live Update is on."""

from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Object

from ...generator import GenerationError
from ...generator.common.diagnostics import errors_in
from ...generator.scene.nodes import KIND
from ..common.hierarchy import lineage
from ..levels.source import level_sources_in
from ..work import tasks
from ..work.errands import Signal, Work
from ..work.tasks import Task
from . import state
from .checking import generated, refresh

_QUIET_TIME = 0.2

_task: Task[None] | None = None


def ask_for_check() -> None:
    """Has the scene checked shortly. It is safe to call while drawing."""
    if not bpy.app.timers.is_registered(tick):
        bpy.app.timers.register(tick, first_interval=_QUIET_TIME)


def tick() -> float | None:
    """The timer's step: one slice of checking what has changed, or of a live generation."""
    global _task
    # Changing a mesh under a running tool, such as Move, can crash Blender.
    if any(map(_is_editing, bpy.data.window_managers[0].windows)):
        return _QUIET_TIME
    tasks.take_in_edits()
    if _task and _task.is_disturbed:
        _task.stop()
    if not (_task and _task.is_running):
        _task = Task(_check_all(), is_modal=False, uses_helper=not bpy.app.background)
    if is_over := _task.advance():
        state.forget_drawn()
        state.redraw()
    return None if is_over else 0.01


def _is_editing(window: Any) -> bool:
    """Other add-ons keep modal operators running for good, so only Blender's own tools and ours count."""
    families = ("TRANSFORM_OT", "MESH_OT", "OBJECT_OT", "VIEW3D_OT", "UNDERCROFT_OT")
    return any(operator.bl_idname.startswith(families) for operator in window.modal_operators)


def _check_all() -> Work[None]:
    for source in level_sources_in(bpy.context.scene) if bpy.context.scene else ():
        status = state.status_of(source.obj)
        if not status.needs_check or source.why_unusable():
            continue
        yield from refresh.steps(source.obj, may_rebuild=True)
        yield Signal.CHECKPOINT
        gave_up = any(it.code in ("exhausted", "impossible") for it in status.met)
        is_ready = not errors_in(status.found) and not gave_up and not source.has_object_in_edit_mode()
        if source.settings.live_update and status.is_out_of_date and is_ready:
            # In case this is stopped.
            status.needs_check = True
            try:
                yield from generated((yield from source.start(keeps=True)), source.settings.show_search)
            except GenerationError as error:
                status.met, status.needs_check = list(error.diagnostics), False
            yield Signal.CHECKPOINT


def _postpone_check() -> None:
    if bpy.app.timers.is_registered(tick):
        bpy.app.timers.unregister(tick)
    ask_for_check()


def _after_update(_: Any, depsgraph: Any) -> None:
    is_own = any(it.is_in_slice for it in tasks.running)
    # Reading a large level for the panels after every slice would take longer than the slices do.
    if not is_own or depsgraph.id_type_updated("COLLECTION"):
        state.forget_drawn()
    if (_task and _task.is_in_slice) or not state.statuses:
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
    if not is_own:
        # What a task has read no longer holds. An operator's can be disturbed only from another window.
        for task in tasks.running:
            task.is_disturbed |= task is _task or bool(touched or _is_in_a_level(blocks))
    if touched:
        _postpone_check()


def _is_in_a_level(blocks: list[Any]) -> bool:
    return any(isinstance(it, Object) and any(own.get(KIND) for own in lineage(it)) for it in blocks)


def _before_undo(*_: Any) -> None:
    tasks.stop_all()


def _after_undo(*_: Any) -> None:
    state.forget_drawn()
    for status in state.statuses.values():
        status.needs_check, status.met, status.preview, status.is_dragged = True, [], None, False
    _postpone_check()


def _forget_all(*_: Any) -> None:
    tasks.stop_all()
    state.forget_drawn()
    state.statuses.clear()


def _handlers() -> list[tuple[list[Any], Any]]:
    handlers: Any = bpy.app.handlers
    return [
        (handlers.depsgraph_update_post, _after_update),
        (handlers.undo_pre, _before_undo),
        (handlers.redo_pre, _before_undo),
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
    tasks.close()
