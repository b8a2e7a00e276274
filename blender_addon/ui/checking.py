"""Brings what the interface knows about a dungeon or a fill up to date."""

from bpy.types import Object

from ...generator import check
from ..levels.source import level_source_of
from ..levels.status import Inspection
from . import state


def refresh(obj: Object, may_rebuild: bool = False) -> Inspection:
    """Checks a dungeon or a fill, and returns what was read.

    With `may_rebuild`, its level may take over edits to the kit.
    """
    status, inspection = state.status_of(obj), level_source_of(obj).inspect(may_rebuild)
    status.note(inspection)
    status.needs_check = False
    if inspection.spec:
        status.found += check(inspection.spec)
    return inspection
