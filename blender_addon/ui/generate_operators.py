"""The operators that generate, and going to a problem."""

from typing import Any

from bpy.types import Context, Object

from ...generator import Diagnostic, GenerationError
from ...generator.schema.shared_keys import MAX_SEED
from ..common.fields import setting, with_properties
from ..levels.generation import Edits, Generation, rerolled
from ..levels.properties import level_settings_of
from ..levels.source import level_source_of
from ..work.errands import Work
from . import state
from .checking import generated, refresh
from .operator import LevelOperator, Result, widen_undo_step
from .sliced import WorkingOperator
from .wording import for_artists

_SECONDS_PER_SHOWN_STEP = 0.04
_STEPS = [
    ("SAME", "Generate", "Lay out and build the level for this seed"),
    ("REROLL", "Reroll", "Generate with a new random seed. Locked rooms stay"),
    ("PREVIOUS", "Previous Seed", "Generate with the seed before this one"),
    ("NEXT", "Next Seed", "Generate with the seed after this one"),
    ("DRESSING", "Reroll Dressing", "Dress the rooms anew, and leave the layout alone"),
    ("KEEP", "Update", "Bring the level up to date, and change it as little as possible"),
]


class GeneratingOperator(WorkingOperator, LevelOperator):
    """Runs a generation: at once from a script, and in slices in a window."""

    when_canceled = "Canceled. The level is as it was"
    # Otherwise Next Seed could never get past a seed that fails.
    keeps_failed_seed = True

    def begin(self, context: Any, obj: Object) -> Work[Generation]:
        """Starts the generation. Raises `GenerationError`."""
        raise NotImplementedError

    def ask(self, context: Any, problem: Diagnostic) -> None:
        """Asks the artist what to do about hand edits."""
        raise NotImplementedError

    @classmethod
    def why_not(cls, context: Context, obj: Object) -> str:
        return "Leave Edit Mode on the level first" if level_source_of(obj).has_object_in_edit_mode() else ""

    def invoke(self, context: Any, event: Any) -> Result:
        return self.execute(context)

    def seconds_between_slices(self) -> float:
        return _SECONDS_PER_SHOWN_STEP if self._is_shown else super().seconds_between_slices()

    def work(self, context: Any) -> Work[Result]:
        obj = self.subject(context)
        assert obj
        status, settings = state.status_of(obj), level_settings_of(obj)
        self._is_shown, generation = settings.show_search and self.is_watched(), None
        try:
            generation = yield from self.begin(context, obj)
            warnings = yield from generated(generation, self._is_shown)
        except GenerationError as error:
            if generation and self.keeps_failed_seed and error.outcome != "invalid":
                settings.seed = generation.seed
            yield from refresh.steps(obj)
            if error.diagnostics[0].code == "hand-edits" and self.is_watched():
                self.ask(context, error.diagnostics[0])
                return {"CANCELLED"}
            status.met = [it for it in error.diagnostics if it not in status.found]
            state.redraw()
            raise
        widen_undo_step(context)
        for warning in warnings:
            self.report({"WARNING"}, for_artists(warning.message))
        state.forget_drawn()
        state.redraw()
        return {"FINISHED"}


@with_properties
class UNDERCROFT_OT_generate(GeneratingOperator):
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

    def begin(self, context: Any, obj: Object) -> Work[Generation]:
        seed = level_settings_of(obj).seed
        if self.step == "REROLL":
            seed = rerolled(seed)
        elif self.step in ("NEXT", "PREVIOUS"):
            seed = (seed + (1 if self.step == "NEXT" else -1)) % (MAX_SEED + 1)
        return level_source_of(obj).start(
            seed, self.edits, redress=self.step == "DRESSING", keeps=self.step == "KEEP"
        )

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
class UNDERCROFT_OT_show_problem(LevelOperator):
    bl_idname = "undercroft.show_problem"
    bl_label = "Show Problem"
    bl_description = "Go to the rooms, template, module or cell that this is about"

    index: int = setting("Int", "Problem", "Place of the problem in the list", min=0)

    def act(self, context: Context, obj: Object) -> None:
        for problem in state.status_of(obj).problems[self.index : self.index + 1]:
            level_source_of(obj).show_problem(context, problem)


CLASSES = (UNDERCROFT_OT_generate, UNDERCROFT_OT_show_problem)
