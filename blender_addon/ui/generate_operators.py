"""The operators that generate, and going to a problem."""

import random
from functools import partial
from typing import Any

from bpy.types import Context, Object

from ...generator import Diagnostic, GenerationError
from ...generator.schema.shared_keys import MAX_SEED
from ..common.fields import setting, with_properties
from ..common.hierarchy import descendants
from ..dungeon.generation import DungeonGeneration, Edits
from ..dungeon.graph.selection import choose_rooms
from ..dungeon.properties import dungeon_of
from ..fill.constraints import enabled_constraints
from ..fill.generation import FillGeneration
from ..fill.modules.shown import choose_module
from ..fill.pins.locating import modules_in
from ..fill.properties import fill_of
from ..fill.region import selected_cells
from ..levels.finding import is_fill
from ..levels.generation import Generation
from ..levels.properties import level_settings_of
from ..sync.parts import has_part_in_edit_mode
from . import state, view, watch
from .checking import note_dungeon, refresh
from .operator import FillOperator, LevelOperator, Result, refuse
from .sliced import SlicedOperator
from .wording import for_artists

_STEPS = [
    ("SAME", "Generate", "Lay out and build the level for this seed"),
    ("REROLL", "Reroll", "Generate with a new random seed. Locked rooms stay"),
    ("PREVIOUS", "Previous Seed", "Generate with the seed before this one"),
    ("NEXT", "Next Seed", "Generate with the seed after this one"),
    ("DRESSING", "Reroll Dressing", "Dress the rooms anew, and leave the layout alone"),
]
# Short enough to read out and type.
_REROLL_RANGE = 100_000


class _Generator(SlicedOperator):
    when_canceled = "Canceled. The level is as it was"
    # Otherwise Next Seed could never get past a seed that fails.
    keeps_failed_seed = True

    def begin(self, context: Any, maker: Object) -> Generation:
        raise NotImplementedError

    def ask(self, context: Any, problem: Diagnostic) -> None:
        raise NotImplementedError

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        return "Leave Edit Mode on the level first" if has_part_in_edit_mode(graph) else ""

    def execute(self, context: Any) -> Result:
        try:
            self._start(context)
        except GenerationError as error:
            return self._fail(error)
        return self.conclude()

    def invoke(self, context: Any, event: Any) -> Result:
        try:
            self._start(context)
        except GenerationError as error:
            if error.diagnostics[0].code != "hand-edits":
                return self._fail(error)
            self.ask(context, error.diagnostics[0])
            return {"CANCELLED"}
        self._is_shown = level_settings_of(self._generation.obj).show_search
        if not self._is_shown and self._generation.advance(watch.SLICE):
            return self.conclude()
        self._ticks = 0
        return self.go_on_in_slices(context, 0.04 if self._is_shown else 0.001)

    def take_slice(self, context: Any) -> str:
        generation = self._generation
        self._ticks += 1
        # A shown search starts a step at a time and speeds up, so that a long one still ends.
        if generation.advance(watch.SLICE, 1 + (self._ticks // 25) ** 3 if self._is_shown else None):
            return ""
        if self._is_shown:
            self._status.searching = generation.partial()
            state.redraw()
        return f"Generating: {generation.progress()}"

    def cancel(self, context: Any) -> None:
        self._status.searching = None
        super().cancel(context)

    def _start(self, context: Context) -> None:
        maker = self.subject(context)
        assert maker
        self._status = state.status_of(maker)
        try:
            self._generation = self.begin(context, maker)
        except GenerationError:
            refresh(maker)
            raise

    def conclude(self) -> Result:
        generation = self._generation
        try:
            warnings = generation.finish()
        except GenerationError as error:
            if self.keeps_failed_seed:
                level_settings_of(generation.obj).seed = generation.seed
            refresh(generation.obj)
            return self._fail(error)
        if isinstance(generation, DungeonGeneration):
            note_dungeon(generation.obj, generation.snapshot)
        else:
            self._status.needs_check, self._status.is_out_of_date = True, False
        self._status.met = warnings
        for warning in warnings:
            self.report({"WARNING"}, for_artists(warning.message))
        state.forget_graphs()
        state.redraw()
        return {"FINISHED"}

    def _fail(self, error: GenerationError) -> Result:
        self._status.met = [it for it in error.diagnostics if it not in self._status.found]
        state.redraw()
        return refuse(self, error.diagnostics)


@with_properties
class UNDERCROFT_OT_generate(_Generator):
    bl_idname = "undercroft.generate"
    bl_label = "Generate"
    bl_description = "Lay out and build the level"

    step: str = setting("Enum", "Seed", "Which seed to use", items=_STEPS, options={"SKIP_SAVE"})
    edits: Edits = setting(
        "Enum",
        "Hand Edits",
        "What to do if rooms that are not locked have been edited by hand",
        items=[
            ("REFUSE", "Ask", "Generate nothing until you have chosen"),
            ("LOCK", "Lock Those Rooms", "Lock the edited rooms, and lay out the rest around them"),
            ("DISCARD", "Discard the Edits", "Build the edited rooms anew. Undo brings the edits back"),
        ],
        options={"SKIP_SAVE"},
    )

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        if properties.edits != "REFUSE":
            return str(properties.bl_rna.properties["edits"].enum_items[properties.edits].description)
        return next(about for step, _, about in _STEPS if step == properties.step)

    def begin(self, context: Any, maker: Object) -> Generation:
        seed = level_settings_of(maker).seed
        if self.step == "REROLL":
            seed = _rerolled(seed)
        elif self.step in ("NEXT", "PREVIOUS"):
            seed = (seed + (1 if self.step == "NEXT" else -1)) % (MAX_SEED + 1)
        if is_fill(maker):
            return FillGeneration(maker, seed)
        dressing_seed = _rerolled(dungeon_of(maker).dressing_seed) if self.step == "DRESSING" else None
        return DungeonGeneration(maker, seed, self.edits, dressing_seed)

    def ask(self, context: Any, problem: Diagnostic) -> None:
        step = self.step

        def draw(menu: Any, _: Context) -> None:
            menu.layout.operator_context = "INVOKE_DEFAULT"
            menu.layout.label(text=problem.message, translate=False)
            menu.layout.separator()
            for edits, text, icon in (
                ("LOCK", "Lock Those Rooms", "LOCKED"),
                ("DISCARD", "Discard the Edits", "TRASH"),
            ):
                choice = menu.layout.operator("undercroft.generate", text=text, icon=icon)
                choice.step, choice.edits = step, edits

        context.window_manager.popup_menu(draw, title="Keep Hand Edits?", icon="QUESTION")


@with_properties
class UNDERCROFT_OT_solve_region(_Generator):
    bl_idname = "undercroft.solve_region"
    bl_label = "Solve Selection Again"
    bl_description = (
        "Fill the cells of the selected modules anew, or those in the box of another selected object"
    )
    subject = staticmethod(state.active_fill)
    without_subject = FillOperator.without_subject
    keeps_failed_seed = False

    margin: int = setting("Int", "Margin", "Rings of cells to add around the selection", min=0, max=64)

    def begin(self, context: Any, maker: Object) -> Generation:
        region = partial(selected_cells, maker, context.selected_objects, self.margin)
        return FillGeneration(maker, _rerolled(level_settings_of(maker).seed), region)


def _rerolled(seed: int) -> int:
    return (seed + random.randrange(1, _REROLL_RANGE)) % _REROLL_RANGE


@with_properties
class UNDERCROFT_OT_show_problem(LevelOperator):
    bl_idname = "undercroft.show_problem"
    bl_label = "Show Problem"
    bl_description = "Go to the rooms, template, module or cell that this is about"

    index: int = setting("Int", "Problem", "Place of the problem in the list", min=0)

    def act(self, context: Context, graph: Object) -> None:
        for problem in state.status_of(graph).problems[self.index : self.index + 1]:
            (_show_in_fill if is_fill(graph) else _show_in_dungeon)(context, graph, problem)


def _show_in_dungeon(context: Context, graph: Object, problem: Diagnostic) -> None:
    dungeon = dungeon_of(graph)
    indices = [index for index, it in enumerate(dungeon.templates) if it.name in problem.templates]
    if indices:
        dungeon.active_template = indices[0]
    floor = dungeon.templates[indices[0]].floor if indices else None
    if problem.rooms:
        choose_rooms(context, graph, problem.rooms)
    elif floor and floor.visible_get():
        view.select_only(context, [floor])
        view.frame(context, [floor], least_size=16 * dungeon.cell_size)


def _show_in_fill(context: Context, obj: Object, problem: Diagnostic) -> None:
    fill, (table, entry, *_) = fill_of(obj), (*problem.subject, "", "")
    enabled = enabled_constraints(fill)
    if table == "constraints" and isinstance(entry, int) and entry < len(enabled):
        fill.active_constraint = list(fill.constraints).index(enabled[entry])
    if table == "modules" and (piece := modules_in(fill.kit).get(str(entry))):
        choose_module(context, obj, piece)
        view.frame(context, [piece], least_size=4 * fill.cell_size, tilt=view.TILT)
    elif problem.cells:
        view.frame(context, [obj, *descendants(obj)], least_size=16 * fill.cell_size, tilt=view.TILT)


CLASSES = (UNDERCROFT_OT_generate, UNDERCROFT_OT_solve_region, UNDERCROFT_OT_show_problem)
