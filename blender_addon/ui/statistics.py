"""Tries many seeds without building them, and shows how the search fares."""

from typing import Any

from bpy.types import Object

from ...generator import GenerationError
from ...generator.common.diagnostics import errors_in
from ...generator.schema.shared_keys import MAX_SEED
from ...generator.seed_statistics import Tally, with_trial
from ..levels.properties import level_settings_of
from ..work.errands import Work, errand
from . import state
from .checking import refresh
from .operator import LevelOperator, Result
from .panel import LevelPanel, draw_aside
from .sliced import WorkingOperator


class UNDERCROFT_OT_try_seeds(WorkingOperator, LevelOperator):
    bl_idname = "undercroft.try_seeds"
    bl_label = "Try Seeds"
    bl_description = "Search with many seeds from the present one on, and tell how it goes. The level stays"
    bl_options = set()
    when_canceled = "Canceled. The figures are of the seeds that were finished"

    def invoke(self, context: Any, event: Any) -> Result:
        return self.execute(context)

    def work(self, context: Any) -> Work[Result]:
        obj = self.subject(context)
        assert obj
        spec, problems, *_ = yield from refresh.steps(obj)
        settings, status = level_settings_of(obj), state.status_of(obj)
        if not spec or errors_in(status.found):
            raise GenerationError(errors_in(status.found) if spec else problems)
        first, count, tally = settings.seed, settings.seeds_to_try, Tally(spec)
        for number in range(count):
            seed = (first + number) % (MAX_SEED + 1)
            tally = yield from errand(f"Trying seed {number + 1} of {count}", with_trial, tally, seed)
            status.figures = tally.tables()
        state.redraw()
        return {"FINISHED"}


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
