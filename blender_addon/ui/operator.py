"""What the operators share: why they are disabled, and how they report."""

from collections.abc import Sequence
from typing import Any

import bpy
from bpy.types import Context, Object, Operator

from ...generator import Diagnostic, GenerationError
from ..levels.finding import why_unusable
from . import state
from .wording import for_artists, told

# Blender's stubs want sets of literals.
Result = set[Any]

_MOST_REPORTED = 5


class LevelOperator(Operator):
    """Acts on the active dungeon or fill. `act` may raise `GenerationError`, before it changes anything."""

    bl_options = {"UNDO"}
    subject = staticmethod(state.active_maker)
    without_subject = "There is no dungeon or fill in this scene. Use Add > Dungeon or Add > Fill"

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        return ""

    @classmethod
    def poll(cls, context: Any) -> bool:
        graph = cls.subject(context)
        if reason := (why_unusable(graph) or cls.why_not(context, graph)) if graph else cls.without_subject:
            cls.poll_message_set(reason)
        return not reason

    def act(self, context: Context, graph: Object) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> Result:
        graph = self.subject(context)
        assert graph
        try:
            self.act(context, graph)
        except GenerationError as error:
            return refuse(self, error.diagnostics)
        if "UNDO" in self.bl_options and context.mode != "OBJECT":
            # In Edit Mode an undo step covers more than the mesh only if a data-block came or went.
            bpy.data.texts.remove(bpy.data.texts.new("Undercroft"))
        state.forget_graphs()
        graph.update_tag()
        state.redraw()
        return {"FINISHED"}


class DungeonOperator(LevelOperator):
    subject = staticmethod(state.active_dungeon)
    without_subject = "No dungeon is active. Select one, or use Add > Dungeon"


class FillOperator(LevelOperator):
    subject = staticmethod(state.active_fill)
    without_subject = "No fill is active. Select one, or use Add > Fill"


def refuse(operator: Operator, problems: Sequence[Diagnostic]) -> Result:
    problems = sorted(problems, key=lambda it: it.severity != "error")
    lines = [str(it) if it.file else f"{told(it)} {for_artists(it.fix)}" for it in problems[:_MOST_REPORTED]]
    more = [f"And {len(problems) - len(lines)} more."] if len(problems) > len(lines) else []
    operator.report({"ERROR"}, "\n".join(lines + more))
    return {"CANCELLED"}
