"""Operators that work in slices, between which the artist can look around or cancel."""

from typing import Any

from . import state
from .operator import LevelOperator, Result

LOOKING_AROUND = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF", "MOUSEMOVE")


class SlicedOperator(LevelOperator):
    """An operator that works in slices on a timer, and stops on Esc."""

    when_canceled = "Canceled"

    def take_slice(self, context: Any) -> str:
        """Does one slice. Returns how far the work is, or nothing once only `conclude` is left."""
        raise NotImplementedError

    def conclude(self) -> Result:
        """Finishes the work after its last slice."""
        raise NotImplementedError

    def go_on_in_slices(self, context: Any, interval: float = 0.001) -> Result:
        """Starts the timer, and makes the operator modal."""
        self._timer = context.window_manager.event_timer_add(interval, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Result:
        if event.type == "ESC":
            self.cancel(context)
            self.report({"INFO"}, self.when_canceled)
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"} if event.type.startswith(LOOKING_AROUND) else {"RUNNING_MODAL"}
        if progress := self.take_slice(context):
            context.workspace.status_text_set(f"{progress}.    Esc: Cancel")
            return {"RUNNING_MODAL"}
        self.cancel(context)
        return self.conclude()

    def cancel(self, context: Any) -> None:
        context.window_manager.event_timer_remove(self._timer)
        context.workspace.status_text_set(None)
        state.redraw()
