"""The Generate operator, and going to a problem."""

import random
from typing import Any

from bpy.types import Context, Object

from ...generator import Diagnostic, GenerationError
from ...generator.spec.model import MAX_SEED
from ..authoring.fields import setting, with_properties
from ..authoring.properties import settings_of
from ..building.generation import Edits, Generation
from ..building.parts import has_part_in_edit_mode
from . import state, view, watch
from .operator import DungeonOperator, Result, refuse
from .selection import choose_rooms
from .wording import for_artists

_STEPS = [
    ("SAME", "Generate", "Lay out and build the level for this seed"),
    ("REROLL", "Reroll", "Generate with a new random seed. Locked rooms stay"),
    ("PREVIOUS", "Previous Seed", "Generate with the seed before this one"),
    ("NEXT", "Next Seed", "Generate with the seed after this one"),
]
# Short enough to read out and type.
_REROLL_RANGE = 100_000
_LOOKING_AROUND = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF", "MOUSEMOVE")


@with_properties
class UNDERCROFT_OT_generate(DungeonOperator):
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

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        return "Leave Edit Mode on the generated room first" if has_part_in_edit_mode(graph) else ""

    def execute(self, context: Any) -> Result:
        try:
            self._start(context)
        except GenerationError as error:
            return self._fail(error)
        return self._finish()

    def invoke(self, context: Any, event: Any) -> Result:
        try:
            self._start(context)
        except GenerationError as error:
            if error.diagnostics[0].code != "hand-edits":
                return self._fail(error)
            self._ask(context, error.diagnostics[0])
            return {"CANCELLED"}
        self._is_shown = settings_of(self._generation.obj).show_search
        if not self._is_shown and self._generation.advance(watch.SLICE):
            return self._finish()
        self._ticks = 0
        self._timer = context.window_manager.event_timer_add(
            0.04 if self._is_shown else 0.001, window=context.window
        )
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Result:
        if event.type == "ESC":
            self.cancel(context)
            self.report({"INFO"}, "Canceled. The level is as it was")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"} if event.type.startswith(_LOOKING_AROUND) else {"RUNNING_MODAL"}
        generation, search = self._generation, self._generation.search
        self._ticks += 1
        # A shown search starts a step at a time and speeds up, so that a long one still ends.
        if generation.advance(watch.SLICE, 1 + (self._ticks // 25) ** 3 if self._is_shown else None):
            self.cancel(context)
            return self._finish()
        progress = f"{generation.placed} of {len(generation.snapshot.graph.rooms)} rooms placed"
        spent = f"{search.steps / search.budget:.0%} of the search budget used"
        context.workspace.status_text_set(f"Generating: {progress}, {spent}.    Esc: Cancel")
        if self._is_shown:
            self._status.searching = search.partial()
            state.redraw()
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        context.window_manager.event_timer_remove(self._timer)
        context.workspace.status_text_set(None)
        self._status.searching = None
        state.redraw()

    def _start(self, context: Context) -> None:
        graph = state.active_dungeon(context)
        assert graph
        self._status, seed = state.status_of(graph), settings_of(graph).seed
        if self.step == "REROLL":
            seed = (seed + random.randrange(1, _REROLL_RANGE)) % _REROLL_RANGE
        elif self.step != "SAME":
            seed = (seed + (1 if self.step == "NEXT" else -1)) % (MAX_SEED + 1)
        try:
            self._generation = Generation(graph, seed, self.edits)
        except GenerationError:
            watch.refresh(graph)
            raise

    def _finish(self) -> Result:
        generation = self._generation
        try:
            warnings = generation.finish()
        except GenerationError as error:
            # Otherwise Next Seed could never get past a seed that fails.
            settings_of(generation.obj).seed = generation.snapshot.valid_spec().seed
            watch.refresh(generation.obj)
            return self._fail(error)
        watch.note(generation.obj, generation.snapshot)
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

    def _ask(self, context: Any, problem: Diagnostic) -> None:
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
class UNDERCROFT_OT_show_problem(DungeonOperator):
    bl_idname = "undercroft.show_problem"
    bl_label = "Show Problem"
    bl_description = "Select the rooms or the template that this is about"

    index: int = setting("Int", "Problem", "Place of the problem in the list", min=0)

    def act(self, context: Context, graph: Object) -> None:
        dungeon = settings_of(graph)
        for problem in state.status_of(graph).problems[self.index : self.index + 1]:
            indices = [index for index, it in enumerate(dungeon.templates) if it.name in problem.templates]
            if indices:
                dungeon.active_template = indices[0]
            floor = dungeon.templates[indices[0]].floor if indices else None
            if problem.rooms:
                choose_rooms(context, graph, problem.rooms)
            elif floor and floor.visible_get():
                view.select_only(context, [floor])
                view.frame(context, [floor], least_size=16 * dungeon.cell_size)


CLASSES = (UNDERCROFT_OT_generate, UNDERCROFT_OT_show_problem)
