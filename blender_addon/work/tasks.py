"""Drives work in slices, between which the window draws and hears the artist."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Generic

import bpy

from ...generator.common.garbage import without_garbage_collection
from .additions import remove_added_since, spare_added_since, watermark
from .errands import Errand, Result, Signal, Work
from .helper import Helper

# In seconds. A slice and a redraw must fit well within a tenth.
SLICE = 0.02
# If Blender takes long to evaluate the scene after every slice, short slices gain nothing.
_SLICE_PER_EVALUATION = 2
_IDLE_SECONDS = 300

helper = Helper()
# The tasks that have begun and not ended.
running: list["Task[Any]"] = []


class Task(Generic[Result]):
    """One piece of work on its way. It holds data-blocks, so it must be stopped before an undo.

    Unless it `is_modal`, the artist works on between its slices. It then does in one slice all that it has
    committed to, and when it is stopped it leaves whatever has come into use.
    """

    def __init__(self, work: Work[Result], is_modal: bool, uses_helper: bool) -> None:
        # The helper has one errand at a time, and this task may change what another has read.
        stop_all()
        self.progress = ""
        self.result: Result | None = None
        self.is_committed = self.is_in_slice = False
        # Someone else has changed what it works on, so its next slice stops it.
        self.is_disturbed = False
        self._is_modal, self._uses_helper = is_modal, uses_helper
        self._work, self._steps = work, self._with_errands_done(work)
        self._first_mark = self._last_mark = watermark()
        self._evaluations = 0.0, 0.0
        self._while_running = ExitStack()
        self._while_running.enter_context(without_garbage_collection())
        running.append(self)

    @property
    def is_running(self) -> bool:
        """Whether it has neither ended nor been stopped."""
        return self in running

    def advance(self) -> bool:
        """Works for one slice. True if it is over. Raises what the work raises."""
        if self.is_disturbed and not self.is_committed:
            self.stop()
            return True
        deadline = time.perf_counter() + max(SLICE, _SLICE_PER_EVALUATION * min(self._evaluations))
        with self._slice():
            try:
                while (step := next(self._steps)) is not Signal.REDRAW:
                    self._note(step)
                    if time.perf_counter() > deadline and (self._is_modal or not self.is_committed):
                        break
            except StopIteration as end:
                self.result = end.value
                self._end()
            except BaseException:
                self._give_up()
                raise
            self._take_in_own_changes()
        return not self.is_running

    def stop(self) -> None:
        """Leaves the file as it was. If the work is committed, finishes it instead."""
        while self.is_running and self.is_committed:
            self.advance()
        if self.is_running:
            with self._slice():
                self._give_up()

    @contextmanager
    def _slice(self) -> Iterator[None]:
        spare_added_since(self._last_mark)
        self.is_in_slice = True
        try:
            yield
        finally:
            self.is_in_slice = False

    def _note(self, step: object) -> None:
        if isinstance(step, str):
            self.progress = step
        elif step is Signal.COMMIT:
            self.is_committed = True
        elif step is Signal.CHECKPOINT:
            self.is_committed, self._first_mark = False, watermark()

    def _give_up(self) -> None:
        self._end()
        self._steps.close()
        self._work.close()
        if not self.is_committed:
            remove_added_since(self._first_mark, only_unused=not self._is_modal)

    def _take_in_own_changes(self) -> None:
        """Has Blender evaluate the scene now, so that any update between two slices is someone else's."""
        start = time.perf_counter()
        bpy.context.evaluated_depsgraph_get()
        self._evaluations, self._last_mark = (self._evaluations[1], time.perf_counter() - start), watermark()

    def _with_errands_done(self, work: Work[Result]) -> Work[Result]:
        try:
            while True:
                step = next(work)
                if isinstance(step, Errand) and self._uses_helper:
                    yield from helper.carry_out(step)
                else:
                    yield step
        except StopIteration as end:
            result: Result = end.value
            return result

    def _end(self) -> None:
        running.remove(self)
        self._while_running.close()
        if self._uses_helper:
            _forget_idle_timer()
            bpy.app.timers.register(_close_idle_helper, first_interval=_IDLE_SECONDS, persistent=True)


def take_in_edits() -> None:
    """Has Blender tell of the artist's latest edits. It must come before a slice that a timer starts.

    Timers run before Blender evaluates an edit, which the slice would then take for its own.
    """
    bpy.context.evaluated_depsgraph_get()


def stop_all() -> None:
    """Stops every task."""
    for task in running[::-1]:
        task.stop()


def _close_idle_helper() -> None:
    if not running:
        helper.close()


def _forget_idle_timer() -> None:
    if bpy.app.timers.is_registered(_close_idle_helper):
        bpy.app.timers.unregister(_close_idle_helper)


def close() -> None:
    """Stops every task and the helper."""
    stop_all()
    _forget_idle_timer()
    helper.close()
