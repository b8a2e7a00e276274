"""Shows a dungeon's recipe, and edits its special rooms."""

from typing import Any

from bpy.types import Context, Object, UIList

from ....generator.dungeon.recipes.spec import NUMBERS
from ...common.fields import item_at
from ...common.names import unused
from ...ui.panel import draw_list, draw_range, paragraph
from ..active import DungeonOperator
from ..properties import dungeon_of

# What is offered first, with its place.
_USUAL_ROOMS = {"boss": "before_goal", "shop": "branch", "secret": "secret"}


class UNDERCROFT_OT_add_special_room(DungeonOperator):
    bl_idname = "undercroft.add_special_room"
    bl_label = "Add Special Room"
    bl_description = "Require rooms of a role in each graph, such as a boss, a shop or a secret"

    def act(self, context: Context, graph: Object) -> None:
        recipe = dungeon_of(graph).recipe
        taken = {it.name for it in recipe.rooms}
        role = next((it for it in _USUAL_ROOMS if it not in taken), unused("special", taken))
        room = recipe.rooms.add()
        room.name, room.place, recipe.active_room = (
            role,
            _USUAL_ROOMS.get(role, "branch"),
            len(recipe.rooms) - 1,
        )


class UNDERCROFT_OT_remove_special_room(DungeonOperator):
    bl_idname = "undercroft.remove_special_room"
    bl_label = "Remove Special Room"
    bl_description = "Remove the special room that is chosen in the list"

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        recipe = dungeon_of(graph).recipe
        return "" if item_at(recipe.rooms, recipe.active_room) else "The recipe has no special room"

    def act(self, context: Context, graph: Object) -> None:
        recipe = dungeon_of(graph).recipe
        recipe.rooms.remove(recipe.active_room)
        recipe.active_room = max(recipe.active_room - 1, 0)


class UNDERCROFT_UL_special_rooms(UIList):
    """The list of a recipe's special rooms, with their places."""

    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, item: Any, icon: Any, active: Any, key: Any
    ) -> None:
        layout.prop(item, "name", text="", emboss=False)
        layout.prop(item, "place", text="")


def draw_recipe(layout: Any, context: Any, graph: Object) -> None:
    """Draws the settings of a dungeon's recipe."""
    recipe, column = dungeon_of(graph).recipe, layout.column(align=True)
    for name in NUMBERS:
        draw_range(column, recipe, name, f"most_{name}")
    if len(dungeon_of(graph).themes) > 1 or recipe.themes:
        layout.prop(recipe, "themes", placeholder="The same at any depth")
    if recipe.rooms:
        buttons = "add_special_room", "remove_special_room"
        draw_list(layout, "special_rooms", recipe, "rooms", "active_room", *buttons, rows=2)
    else:
        layout.operator("undercroft.add_special_room", icon="ADD")
    if room := item_at(recipe.rooms, recipe.active_room):
        draw_range(layout, room, "count", "most_count")
    layout.operator("undercroft.keep_graph", icon="EDITMODE_HLT")
    paragraph(layout, context, "Each seed draws a new graph, until you edit one.")


CLASSES = (UNDERCROFT_OT_add_special_room, UNDERCROFT_OT_remove_special_room, UNDERCROFT_UL_special_rooms)
