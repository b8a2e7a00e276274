"""The Dressing panel: a dungeon's kit and themes."""

from typing import Any

from bpy.types import Object, UIList

from ...ui.panel import draw_aside, draw_kit, draw_list, draw_triple, paragraph
from ..active import DungeonPanel
from ..properties import dungeon_of
from .properties import SLOTS
from .themes import SETTINGS

_ICONS = {slot: icon for slot, _, _, icon, _ in SLOTS}


class UNDERCROFT_UL_themes(UIList):
    """The list of a dungeon's themes, with their roles."""

    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, item: Any, icon: Any, active: Any, key: Any
    ) -> None:
        layout.prop(item, "name", text="", emboss=False, icon="BRUSH_DATA")
        draw_aside(layout, item.roles or "other rooms", is_dim=True)


class UNDERCROFT_UL_theme_pieces(UIList):
    """The list of a theme's pieces, with their weights."""

    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, item: Any, icon: Any, active: Any, key: Any
    ) -> None:
        layout.label(
            text=item.piece.name if item.piece else "(none)", translate=False, icon=_ICONS[item.slot]
        )
        draw_aside(layout, f"{item.weight:.3g}")


class UNDERCROFT_PT_dressing(DungeonPanel):
    """The panel of a dungeon's kit and themes."""

    bl_label = "Dressing"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, layout: Any, context: Any, graph: Object) -> None:
        dungeon = dungeon_of(graph)
        if not dungeon.themes:
            layout.operator("undercroft.add_starter_kit", icon="BRUSH_DATA")
        draw_kit(layout, dungeon)
        if not dungeon.kit:
            paragraph(layout, context, "Or pick a kit of your own, and add a theme.")
            return
        draw_list(layout, "themes", dungeon, "themes", "active_theme", "add_theme", "remove_theme", rows=3)
        if theme := dungeon.shown_theme():
            column = layout.column()
            column.prop(theme, "roles", placeholder="Other rooms")
            for key in SETTINGS:
                column.prop(theme, key)
            row = layout.row(align=True)
            row.use_property_split = False
            row.prop(dungeon, "dressing_seed", text="Seed")
            row.operator("undercroft.generate", text="Reroll", icon="FILE_REFRESH").step = "DRESSING"


class UNDERCROFT_PT_theme_pieces(DungeonPanel):
    """The panel of the shown theme's pieces."""

    bl_label = "Pieces of the Theme"
    bl_parent_id = "UNDERCROFT_PT_dressing"

    def draw_for(self, layout: Any, context: Any, graph: Object) -> None:
        if not (theme := dungeon_of(graph).shown_theme()):
            return
        draw_list(
            layout, "theme_pieces", theme, "pieces", "active_piece", "add_theme_pieces", "remove_theme_piece"
        )
        if entry := theme.shown_piece():
            column = layout.column()
            for key in ("piece", "slot", "weight", "turn"):
                column.prop(entry, key)
            draw_triple(column, entry, "offset")
            for key in ("place", "spacing", "max_count", "sockets") if entry.slot == "interior" else ():
                column.prop(entry, key)


CLASSES = (
    UNDERCROFT_UL_themes,
    UNDERCROFT_UL_theme_pieces,
    UNDERCROFT_PT_dressing,
    UNDERCROFT_PT_theme_pieces,
)
