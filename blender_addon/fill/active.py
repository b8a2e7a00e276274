"""The fill that the interface works on, and the bases of its operators and panels."""

from dataclasses import dataclass

from bpy.types import Context, Object
from mathutils import Matrix

from ...generator import GridSpec
from ...generator.common.lattice import Position
from ...generator.grid.modules.deriving import ShownFace
from ..levels.properties import level_settings_of
from ..levels.status import Status
from ..ui import state
from ..ui.operator import LevelOperator
from ..ui.panel import LevelPanel


@dataclass(frozen=True)
class FillView:
    """What the panels and the overlay show of a fill.

    `spec` has the grid and the kit's keys. `names` gives each module's name by that of its object.
    """

    spec: GridSpec | None
    corner: Matrix
    names: dict[str, str]
    faces: dict[str, list[ShownFace]]
    pins: list[Position]


def is_fill(obj: Object) -> bool:
    """Whether the object is a fill's empty."""
    # Asking first keeps Blender from adding empty settings to the artist's objects.
    return (
        obj.type == "EMPTY" and obj.is_property_set("undercroft_fill") and level_settings_of(obj).version > 0
    )


def active_fill(context: Context) -> Object | None:
    """The object of the active level source, if that is a fill."""
    obj = state.active_object(context)
    return obj if obj and is_fill(obj) else None


def view_of(status: Status) -> FillView | None:
    """The fill as it was when it was last checked."""
    view: FillView | None = status.details
    return view


class FillOperator(LevelOperator):
    """Acts on the active fill."""

    subject = staticmethod(active_fill)
    without_subject = "No fill is active. Select one, or use Add > Fill"


class FillPanel(LevelPanel):
    """A panel that is shown while a fill is active."""

    subject = staticmethod(active_fill)
