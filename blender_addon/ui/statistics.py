"""Tries many seeds without building them, and shows how the search fares."""

import time
from collections.abc import Iterator
from typing import Any

from bpy.types import Context, Object

from ...generator import GenerationError, check
from ...generator.common.diagnostics import errors_in
from ...generator.schema.shared_keys import MAX_SEED
from ...generator.seed_statistics import Tally
from ..levels.properties import level_settings_of
from . import state, watch
from .checking import refresh
from .operator import Result, refuse
from .panel import LevelPanel, draw_aside
from .sliced import SlicedOperator


class UNDERCROFT_OT_try_seeds(SlicedOperator):
    bl_idname = "undercroft.try_seeds"
    bl_label = "Try Seeds"
    bl_description = "Search with many seeds from the present one on, and tell how it goes. The level stays"
    bl_options = set()
    when_canceled = "Canceled. The figures are of the seeds that were finished"

    def act(self, context: Context, obj: Object) -> None:
        for _ in self._trials(obj):
            pass

    def invoke(self, context: Any, event: Any) -> Result:
        obj = self.subject(context)
        assert obj
        self._steps = self._trials(obj)
        try:
            next(self._steps)
        except GenerationError as error:
            return refuse(self, error.diagnostics)
        return self.go_on_in_slices(context)

    def take_slice(self, context: Any) -> str:
        deadline = time.perf_counter() + 2 * watch.SLICE
        return next((it for it in self._steps if time.perf_counter() > deadline), "")

    def conclude(self) -> Result:
        return {"FINISHED"}

    def _trials(self, obj: Object) -> Iterator[str]:
        """Raises `GenerationError`, if at all, before its first step."""
        spec, problems, *_ = refresh(obj)
        if not spec:
            raise GenerationError(problems)
        if errors := errors_in(check(spec)):
            raise GenerationError(errors)
        settings, status, tally = level_settings_of(obj), state.status_of(obj), Tally(spec)
        first, count = settings.seed, settings.seeds_to_try
        for number in range(count):
            yield (progress := f"Trying seed {number + 1} of {count}")
            yield from (progress for _ in tally.trial((first + number) % (MAX_SEED + 1)))
            status.figures = tally.tables()


class UNDERCROFT_PT_statistics(LevelPanel):
    bl_label = "Statistics"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, layout: Any, context: Any, obj: Object) -> None:
        row = layout.row(align=True)
        row.use_property_split = False
        row.operator("undercroft.try_seeds", icon="SORTTIME")
        row.prop(level_settings_of(obj), "seeds_to_try", text="")
        for heading, rows in state.status_of(obj).figures.items():
            column = layout.box().column(align=True)
            column.scale_y = 0.8
            column.label(text=heading, icon="DOT")
            for label, figure in rows:
                row = column.row()
                row.label(text=label, translate=False)
                draw_aside(row, figure)


CLASSES = (UNDERCROFT_OT_try_seeds, UNDERCROFT_PT_statistics)
