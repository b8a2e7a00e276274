"""Operators that add a fill, edit its constraints and pins, and solve a region again."""

from functools import partial
from typing import Any

from bpy.types import Context, Object, Operator

from ...generator.common.diagnostics import refusal
from ..common.fields import setting, with_properties
from ..levels.generation import Generation, rerolled
from ..ui import view
from ..ui.framing import free_center, show_level_source
from ..ui.generate_operators import GeneratingOperator
from ..ui.operator import Result
from ..work.errands import Work
from .active import FillOperator, active_fill
from .building.generation import begin_fill
from .building.region import selected_cells
from .from_spec import new_fill
from .pins.pinning import pin, unpin
from .presets import add_preset_fill
from .properties import KINDS, fill_of

PRESETS = [
    ("RUINS", "Ruins", "Towers, stairs and bridges from the starter kit, all connected", "MOD_BUILD", 0),
    ("MEADOW", "Meadow", "Lanes, rivers and cottages from the starter kit", "MESH_GRID", 1),
    ("HEX", "Hex Meadow", "The meadow on hexagons", "SEQ_CHROMA_SCOPE", 2),
    ("PLANET", "Planet", "The meadow, bent over a ball of quads", "MESH_UVSPHERE", 3),
    (
        "EMPTY",
        "Your Own Kit",
        "A box to fill with a collection of your own modules",
        "OUTLINER_COLLECTION",
        4,
    ),
]


@with_properties
class UNDERCROFT_OT_add_fill(Operator):
    bl_idname = "undercroft.add_fill"
    bl_label = "Add Fill"
    bl_description = "Add a volume that Wave Function Collapse fills with a kit's modules"
    bl_options = {"REGISTER", "UNDO"}

    preset: str = setting("Enum", "Preset", "The kit and volume to start from", items=PRESETS)

    def execute(self, context: Any) -> Result:
        view.leave_edit_mode(context)
        place = context.scene.collection, free_center(context)
        if self.preset == "EMPTY":
            fill = new_fill("Fill", *place)
        else:
            fill = add_preset_fill(self.preset, *place)
            begin_fill(fill).finish()
        show_level_source(context, fill)
        return {"FINISHED"}


@with_properties
class UNDERCROFT_OT_add_constraint(FillOperator):
    bl_idname = "undercroft.add_constraint"
    bl_label = "Add Constraint"
    bl_description = "Add something that must hold in every level of this fill"

    kind: str = setting("Enum", "Kind", "What must hold", items=KINDS)

    def act(self, context: Context, obj: Object) -> None:
        fill = fill_of(obj)
        fill.constraints.add().kind = self.kind
        fill.active_constraint = len(fill.constraints) - 1


class UNDERCROFT_OT_remove_constraint(FillOperator):
    bl_idname = "undercroft.remove_constraint"
    bl_label = "Remove Constraint"
    bl_description = "Remove the constraint that is chosen in the list"

    @classmethod
    def why_not(cls, context: Context, obj: Object) -> str:
        return "" if fill_of(obj).shown_constraint() else "The fill has no constraint"

    def act(self, context: Context, obj: Object) -> None:
        fill = fill_of(obj)
        fill.constraints.remove(fill.active_constraint)
        fill.active_constraint = max(fill.active_constraint - 1, 0)


class UNDERCROFT_OT_pin_modules(FillOperator):
    bl_idname = "undercroft.pin_modules"
    bl_label = "Pin"
    bl_description = "Keep the selected modules in every new level. Moving or editing a module also pins it"

    def act(self, context: Any, obj: Object) -> None:
        if not pin(obj, context.selected_objects):
            raise refusal("No generated module is selected.", "Select some, with Merge Chunks at 0.")


class UNDERCROFT_OT_unpin_modules(FillOperator):
    bl_idname = "undercroft.unpin_modules"
    bl_label = "Unpin"
    bl_description = "Let the next level replace the selected modules"

    def act(self, context: Any, obj: Object) -> None:
        if not unpin(obj, context.selected_objects):
            raise refusal("No pin is selected.", "Pins have a yellow dot.")


@with_properties
class UNDERCROFT_OT_solve_region(GeneratingOperator):
    bl_idname = "undercroft.solve_region"
    bl_label = "Solve Selection Again"
    bl_description = (
        "Fill the cells of the selected modules anew, or those in the box of another selected object"
    )
    subject = staticmethod(active_fill)
    without_subject = FillOperator.without_subject
    keeps_failed_seed = False

    margin: int = setting("Int", "Margin", "Rings of cells to add around the selection", min=0, max=64)

    def begin(self, context: Any, obj: Object) -> Work[Generation]:
        region = partial(selected_cells, obj, context.selected_objects, self.margin)
        return begin_fill.steps(obj, rerolled(fill_of(obj).seed), region)


CLASSES = (
    UNDERCROFT_OT_solve_region,
    UNDERCROFT_OT_add_fill,
    UNDERCROFT_OT_add_constraint,
    UNDERCROFT_OT_remove_constraint,
    UNDERCROFT_OT_pin_modules,
    UNDERCROFT_OT_unpin_modules,
)
