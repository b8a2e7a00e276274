"""What the panels share."""

import textwrap
from typing import Any

from bpy.types import Object, Panel

from ..authoring.dungeons import why_unusable
from . import state, watch

# Width of a typical letter and of a panel's margins, in pixels at a scale of 1.
_LETTER, _MARGINS = 6.1, 62


class SidebarPanel(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Undercroft"


class DungeonPanel(SidebarPanel):
    """Shown while there is a dungeon to work on."""

    @classmethod
    def poll(cls, context: Any) -> bool:
        graph = state.active_dungeon(context)
        return graph is not None and not why_unusable(graph)

    def draw_dungeon(self, layout: Any, context: Any, graph: Object) -> None:
        raise NotImplementedError

    def draw(self, context: Any) -> None:
        graph = state.active_dungeon(context)
        assert graph and self.layout
        if state.status_of(graph).needs_check:
            watch.ask_for_check()
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        self.draw_dungeon(self.layout, context, graph)


def wrapped(context: Any, text: str, indent: int = 0) -> list[str]:
    """Labels do not wrap by themselves."""
    width = context.region.width / (context.preferences.system.ui_scale or 1) - _MARGINS - indent
    return textwrap.wrap(text, max(int(width / _LETTER), 12))


def paragraph(layout: Any, context: Any, text: str) -> None:
    column = layout.column(align=True)
    column.scale_y = 0.75
    for line in wrapped(context, text):
        column.label(text=line, translate=False)
