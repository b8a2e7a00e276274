"""The operators that walk a level, and go to what blocks it."""

import math
from typing import Any

from bpy.types import Context, Object
from mathutils import Vector

from ..common.fields import setting, with_properties
from ..levels.source import level_source_of
from ..ui import state, view
from ..ui.operator import LevelOperator, Result, why_no_level
from ..ui.sliced import WorkingOperator
from ..work.errands import Work
from .walking import walk_objects

# In the player's heights: how much is shown around a blocked spot.
_SURROUNDINGS = 7
# Nearly from above, or walls would hide the floor of a corridor.
_TILT = math.radians(12)


class UNDERCROFT_OT_walk(WorkingOperator, LevelOperator):
    bl_idname = "undercroft.walk"
    bl_label = "Walk the Level"
    bl_description = (
        "Check that the player gets from the spawn to every room, door and key, past all your edits"
    )
    bl_options = set()

    @classmethod
    def why_not(cls, context: Context, obj: Object) -> str:
        return why_no_level(obj)

    def invoke(self, context: Any, event: Any) -> Result:
        return self.execute(context)

    def work(self, context: Any) -> Work[Result]:
        obj = self.subject(context)
        assert obj
        source = level_source_of(obj)
        walked = state.status_of(obj).walked = yield from walk_objects(
            source, source.settings.export.engine, True
        )
        for blocked in walked.blocked[::-1]:
            self.report({"WARNING"}, blocked.warning.message)
        if not walked.blocked:
            self.report({"INFO"}, walked.verdict)
        state.redraw()
        return {"FINISHED"}


@with_properties
class UNDERCROFT_OT_show_blocked_way(LevelOperator):
    bl_idname = "undercroft.show_blocked_way"
    bl_label = "Show Blocked Way"
    bl_description = "Go to this spot, and select what is in the way"

    index: int = setting("Int", "Way", "Place of the blocked way in the list", min=0)

    def execute(self, context: Any) -> Result:
        obj = self.subject(context)
        assert obj
        source, walked = level_source_of(obj), state.status_of(obj).walked
        for _, spot, culprits in walked.blocked[self.index : self.index + 1] if walked else ():
            present = {it.session_uid: it for it in context.view_layer.objects}
            # The likeliest comes last, and so becomes the active one.
            view.select_only(context, [present[it] for it in culprits[::-1] if it in present])
            if spot is not None and source.root:
                size = _SURROUNDINGS * source.settings.player.height / source.unit
                view.frame_spot(context, source.root.matrix_world @ Vector(spot.tolist()), size, _TILT)
        return {"FINISHED"}


CLASSES = (UNDERCROFT_OT_walk, UNDERCROFT_OT_show_blocked_way)
