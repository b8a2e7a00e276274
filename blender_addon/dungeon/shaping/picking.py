"""A click in the level selects a whole room, corridor or door, and not one of its pieces."""

from collections.abc import Iterable
from typing import Any

from bpy.types import Context, Object
from mathutils import Vector

from ....generator.common.diagnostics import refusal
from ...common.fields import setting, with_properties
from ...levels.source import level_sources_in
from ...ui import state
from ...ui.operator import Result
from ..active import DungeonOperator, active_dungeon
from .pointing import view_of


def select(context: Any, objects: Iterable[Object | None], toggles: bool = False) -> None:
    """Selects these objects alone, or toggles them."""
    layer = context.view_layer
    for obj in () if toggles else list(layer.objects.selected):
        obj.select_set(False)
    for obj in (it for it in objects if it and it.name in layer.objects):
        obj.select_set(not obj.select_get())
        layer.objects.active = obj
    state.redraw()


@with_properties
class UNDERCROFT_OT_pick_room(DungeonOperator):
    bl_idname = "undercroft.pick_room"
    bl_label = "Select Room"
    bl_description = "Select the room, corridor or door under the mouse"
    bl_options = {"UNDO", "INTERNAL"}

    toggles: bool = setting("Bool", "Toggle", "Add to the selection, or take from it", options={"SKIP_SAVE"})

    @classmethod
    def why_not(cls, context: Context, obj: Object) -> str:
        return (
            ""
            if context.mode == "OBJECT" and context.region_data
            else "It needs a 3D viewport in Object Mode"
        )

    def act(self, context: Context, obj: Object) -> None:
        raise refusal("A click needs a mouse.", "Select the room's object in a script.")

    def invoke(self, context: Any, event: Any) -> Result:
        pixel = Vector((event.mouse_region_x, event.mouse_region_y))
        dungeons = [
            active_dungeon(context),
            *(it.obj for it in level_sources_in(context.scene) if it.has_rooms),
        ]
        for view in filter(None, map(view_of, dungeons)):
            room, door = view.under(context, pixel)
            if room:
                select(context, [view.object_of(room, door)], self.toggles)
                return {"FINISHED"}
        # Blender's own click then selects whatever else is there.
        return {"PASS_THROUGH"}


CLASSES = (UNDERCROFT_OT_pick_room,)
