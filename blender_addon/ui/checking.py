"""Brings what the interface knows about a dungeon or a fill up to date."""

from bpy.types import Object

from ...generator import Diagnostic, check
from ...generator.common.steps import Stepwise
from ..levels.generation import Generation
from ..levels.source import level_source_of
from ..levels.status import Inspection
from ..work.errands import Work, errand
from . import state


@Stepwise
def refresh(obj: Object, may_rebuild: bool = False) -> Work[Inspection]:
    """Checks a dungeon or a fill, and returns what was read.

    With `may_rebuild`, its level may take over edits to the kit.
    """
    inspection = yield from level_source_of(obj).inspect(may_rebuild)
    found = (yield from errand("Checking", check, inspection.spec)) if inspection.spec else []
    status = state.status_of(obj)
    status.note(inspection)
    status.found += found
    status.needs_check = False
    return inspection


def generated(generation: Generation, is_shown: bool) -> Work[list[Diagnostic]]:
    """Solves and builds a level, notes that in its status, and returns warnings. Raises `GenerationError`."""
    status = state.status_of(generation.obj)

    def show(level: object) -> None:
        status.searching = level
        state.redraw()

    try:
        yield from generation.solve_in_view(show) if is_shown else generation.solve()
    finally:
        status.searching = None
    warnings = yield from generation.build()
    yield None
    status.note(generation.inspect())
    status.met, status.needs_check = warnings, True
    return warnings
