"""What the operators share: why they are disabled, and how they report."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Context, Object, Operator

from ...generator import Diagnostic, GenerationError
from ..levels.source import level_source_of
from . import state
from .wording import for_artists, told

# Blender's stubs want sets of literals.
Result = set[Any]

_MOST_REPORTED = 5


class LevelOperator(Operator):
    """Acts on the active dungeon or fill. `act` may raise `GenerationError`, before it changes anything."""

    bl_options = {"UNDO"}
    subject = staticmethod(state.active_object)
    without_subject = "There is no dungeon or fill in this scene. Use Add > Dungeon or Add > Fill"

    @classmethod
    def why_not(cls, context: Context, obj: Object) -> str:
        """Why it cannot act on this dungeon or fill now, or nothing if it can."""
        return ""

    @classmethod
    def poll(cls, context: Any) -> bool:
        obj = cls.subject(context)
        if (
            reason := (level_source_of(obj).why_unusable() or cls.why_not(context, obj))
            if obj
            else cls.without_subject
        ):
            cls.poll_message_set(reason)
        return not reason

    def act(self, context: Context, obj: Object) -> None:
        """Does its work."""
        raise NotImplementedError

    def execute(self, context: Any) -> Result:
        obj = self.subject(context)
        assert obj
        try:
            self.act(context, obj)
        except GenerationError as error:
            return refuse(self, error.diagnostics)
        return self.finish_on(context, obj)

    def finish_on(self, context: Context, obj: Object) -> Result:
        """Has the dungeon or fill checked and drawn anew, after the operator has acted on it."""
        if "UNDO" in self.bl_options:
            widen_undo_step(context)
        state.forget_drawn()
        obj.update_tag()
        state.redraw()
        return {"FINISHED"}


def browse_for_input(operator: Any, context: Any) -> Result:
    """Opens the file browser with no name in it. Blender would offer that of the open .blend file."""
    if not operator.filepath:
        operator.filepath = bpy.path.abspath("//") or f"{Path.home()}/"
    context.window_manager.fileselect_add(operator)
    return {"RUNNING_MODAL"}


def widen_undo_step(context: Context) -> None:
    """Makes the next undo step cover everything. In Edit Mode that takes a data-block that came or went."""
    if context.mode != "OBJECT":
        bpy.data.texts.remove(bpy.data.texts.new("Undercroft"))


def why_no_level(obj: Object) -> str:
    """The reason for an operator that needs a level in the scene, if the dungeon or fill has none."""
    source = level_source_of(obj)
    return (
        ""
        if source.root and source.root.users_collection and source.has_level()
        else "Generate a level first"
    )


def refuse(operator: Operator, problems: Sequence[Diagnostic], severity: Any = "ERROR") -> Result:
    """Reports the problems as one error, and cancels the operator."""
    problems = sorted(problems, key=lambda it: it.severity != "error")
    lines = [str(it) if it.file else f"{told(it)} {for_artists(it.fix)}" for it in problems[:_MOST_REPORTED]]
    more = [f"And {len(problems) - len(lines)} more."] if len(problems) > len(lines) else []
    operator.report({severity}, "\n".join(lines + more))
    return {"CANCELLED"}
