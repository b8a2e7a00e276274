"""Operators that work in slices, between which the artist can look around or cancel."""

from functools import partial
from typing import Any

import bpy
from bpy.types import Operator

from ...generator import GenerationError
from ...generator.common.garbage import without_garbage_collection
from ...generator.common.steps import finished
from ..work.errands import Work
from ..work.tasks import Task, take_in_edits
from . import state
from .operator import Result, refuse

LOOKING_AROUND = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF", "MOUSEMOVE")


class SlicedOperator(Operator):
    """An operator that works in slices on a timer, and stops on Esc."""

    when_canceled = "Canceled"

    def take_slice(self, context: Any) -> str:
        """Does one slice. Returns how far the work is, or nothing once only `conclude` is left."""
        raise NotImplementedError

    def conclude(self) -> Result:
        """Finishes the work after its last slice."""
        raise NotImplementedError

    def can_stop(self) -> bool:
        """Whether Esc is heeded now."""
        return True

    def go_on_in_slices(self, context: Any, interval: float = 0.001) -> Result:
        """Starts the timer, and makes the operator modal."""
        self._timer = context.window_manager.event_timer_add(interval, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Result:
        if event.type == "ESC" and self.can_stop():
            self.cancel(context)
            self.report({"INFO"}, self.when_canceled)
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"} if event.type.startswith(LOOKING_AROUND) else {"RUNNING_MODAL"}
        if progress := self.take_slice(context):
            context.workspace.status_text_set(progress + ".    Esc: Cancel" * self.can_stop())
            return {"RUNNING_MODAL"}
        self.cancel(context)
        return self.conclude()

    def cancel(self, context: Any) -> None:
        context.window_manager.event_timer_remove(self._timer)
        context.workspace.status_text_set(None)
        state.forget_drawn()
        state.redraw()


class WorkingOperator(SlicedOperator):
    """Does its `work` at once for a script, and as a task if the artist started it.

    Work that has committed cannot stop halfway. After Esc it runs to its end, and is then undone.
    """

    _is_to_be_undone = False

    def work(self, context: Any) -> Work[Result]:
        """All that the operator does. It may raise `GenerationError`."""
        raise NotImplementedError

    def seconds_between_slices(self) -> float:
        """How long the window rests after each slice."""
        return 0.001

    def is_watched(self) -> bool:
        """Whether there is a window to keep free. After a file browser, too, Blender calls `execute`."""
        return bool(self.options.is_invoke and not self.options.is_repeat and not bpy.app.background)

    def execute(self, context: Any) -> Result:
        if not self.is_watched():
            with without_garbage_collection():
                return finished(self._refusing(context))
        self._task = Task(self._refusing(context), is_modal=True, uses_helper=True)
        if self._task.advance():
            return self.conclude()
        return self.go_on_in_slices(context, self.seconds_between_slices())

    def modal(self, context: Any, event: Any) -> Result:
        if event.type == "ESC" and self._task.is_committed and self.can_stop():
            self._is_to_be_undone = True
            return {"RUNNING_MODAL"}
        return super().modal(context, event)

    def can_stop(self) -> bool:
        editing: Any = bpy.context.preferences and bpy.context.preferences.edit
        can_undo = "UNDO" in self.bl_options and editing.use_global_undo and editing.undo_steps > 0
        return not self._task.is_committed or (can_undo and not self._is_to_be_undone)

    def take_slice(self, context: Any) -> str:
        try:
            take_in_edits()
            is_over = not self._task.is_running or self._task.advance()
        except Exception:
            self.cancel(context)
            raise
        progress = "Canceling" if self._is_to_be_undone else self._task.progress or self.bl_label
        return "" if is_over else progress

    def conclude(self) -> Result:
        if self._task.result is None:
            self.report({"WARNING"}, f"The scene was changed meanwhile. {self.when_canceled}")
        elif self._is_to_be_undone and "FINISHED" in self._task.result:
            # Blender makes the undo step only once the operator has returned.
            bpy.app.timers.register(partial(_undo, bpy.context.window))
            self.report({"INFO"}, self.when_canceled)
        return self._task.result or {"CANCELLED"}

    def cancel(self, context: Any) -> None:
        # Blender also calls this when a file browser is closed, before there is any task.
        if hasattr(self, "_task"):
            self._task.stop()
            super().cancel(context)

    def _refusing(self, context: Any) -> Work[Result]:
        try:
            return (yield from self.work(context))
        except GenerationError as error:
            return refuse(self, error.diagnostics)


def _undo(window: Any) -> None:
    with bpy.context.temp_override(window=window):
        bpy.ops.ed.undo()
