"""Gives a template's props and a group's members a chance, or makes them one of several."""

from typing import Any

from bpy.types import Context, Object

from ....generator.dungeon.theme_spec import Member
from ....generator.scene.nodes import CHANCE, ONE_OF
from ...common.fields import spec_setting, with_properties
from ...sync.art.chances import odds_of
from ...ui.operator import Result
from ..active import DungeonOperator


@with_properties
class UNDERCROFT_OT_set_chance(DungeonOperator):
    bl_idname = "undercroft.set_chance"
    bl_label = "Set Chance"
    bl_description = "Say how likely the selected props or members of a group are to be in a room"

    chance: float = spec_setting(Member, "chance", "Chance", subtype="FACTOR")
    one_of: str = spec_setting(
        Member, "one_of", "One Of", about="Of the objects that have the same word, one is there"
    )

    @classmethod
    def why_not(cls, context: Any, graph: Object) -> str:
        return "" if set(context.selected_objects) - {graph} else "Select props, or members of a group"

    def invoke(self, context: Any, event: Any) -> Result:
        self.chance, self.one_of = odds_of(context.active_object or context.selected_objects[0])
        result: Result = context.window_manager.invoke_props_dialog(self)
        return result

    def act(self, context: Any, graph: Object) -> None:
        for obj in (it for it in context.selected_objects if it != graph and not it.library):
            for key, value, usual in ((CHANCE, round(self.chance, 4), 1), (ONE_OF, self.one_of.strip(), "")):
                obj.pop(key, None)
                if value != usual:
                    obj[key] = value
            obj.update_tag()


def draw_odds(layout: Any, context: Context) -> None:
    """Draws the button that sets a chance, with that of the active object."""
    chance, word = odds_of(context.active_object) if context.active_object else (1, "")
    stated = ", ".join([f"{chance:.0%}"] * (chance < 1) + [f"one of {word}"] * bool(word))
    layout.operator(
        "undercroft.set_chance", text=f"Chance: {stated}..." if stated else "Set Chance...", translate=False
    )


CLASSES = (UNDERCROFT_OT_set_chance,)
