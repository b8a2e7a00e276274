"""The Dressing panel: a dungeon's kit and themes."""

from collections.abc import Iterable
from typing import Any

from bpy.types import Collection, Object, UIList

from ....generator.dungeon.theme_spec import FURNITURE
from ...common.names import meant_name
from ...kits.pieces import pieces_in
from ...kits.thumbnails import icon_of
from ...ui.panel import draw_aside, draw_kit, draw_list, draw_optional, draw_setting, draw_triple, paragraph
from ..active import DungeonPanel
from ..properties import dungeon_of
from .odds import draw_odds
from .properties import SLOTS
from .themes import SETTINGS

# In pixels at the usual scale, and in rows of the panel.
_TILE_WIDTH, _TILE_HEIGHT = 80, 3


class UNDERCROFT_UL_themes(UIList):
    """The list of a dungeon's themes, with their roles."""

    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, item: Any, icon: Any, active: Any, key: Any
    ) -> None:
        layout.prop(item, "name", text="", emboss=False, icon="BRUSH_DATA")
        draw_aside(layout, item.roles or "other rooms", is_dim=True)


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
        row = layout.row(align=True)
        row.operator("undercroft.duplicate_theme", text="Duplicate", icon="DUPLICATE")
        row.operator("undercroft.save_themes", text="Save...")
        row.operator("undercroft.load_themes", text="Load...")
        if theme := dungeon.shown_theme():
            column = layout.column()
            column.prop(theme, "roles", placeholder="Other rooms")
            for key in SETTINGS:
                draw_setting(column, theme, key)
            column.separator()
            column.prop(dungeon, "ceilings")
            column.prop(dungeon, "lights")
            row = layout.row(align=True)
            row.use_property_split = False
            row.prop(dungeon, "dressing_seed", text="Seed")
            row.operator("undercroft.generate", text="Reroll", icon="FILE_REFRESH").step = "DRESSING"


class UNDERCROFT_PT_theme_pieces(DungeonPanel):
    """The panel of the shown theme's pieces, by slot."""

    bl_label = "Pieces of the Theme"
    bl_parent_id = "UNDERCROFT_PT_dressing"

    def draw_for(self, layout: Any, context: Any, graph: Object) -> None:
        if not (theme := dungeon_of(graph).shown_theme()):
            return
        for slot, label, _, icon, _ in SLOTS:
            own = {
                index: it.used_group() or it.piece for index, it in enumerate(theme.pieces) if it.slot == slot
            }
            if own:
                layout.label(text=label, icon=icon)
                _draw_tiles(layout, context, own.items(), theme.active_piece)
            if theme.active_piece in own:
                _draw_entry(layout.box().column(), context, theme.pieces[theme.active_piece])
        layout.operator("undercroft.add_theme_pieces", text="Add Selected Pieces", icon="ADD")
        layout.operator("undercroft.add_group", icon="OUTLINER_COLLECTION")


class UNDERCROFT_PT_unused_pieces(DungeonPanel):
    """The panel of the kit's pieces that the shown theme does not use."""

    bl_label = "Other Pieces of the Kit"
    bl_parent_id = "UNDERCROFT_PT_dressing"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, layout: Any, context: Any, graph: Object) -> None:
        if theme := dungeon_of(graph).shown_theme():
            used = {it.piece for it in theme.pieces}
            _draw_tiles(
                layout,
                context,
                ((-1, it) for it in pieces_in(dungeon_of(graph).kit).values() if it not in used),
            )


def _draw_tiles(
    layout: Any,
    context: Any,
    pieces: Iterable[tuple[int, Object | Collection | None]],
    shown: int | None = None,
) -> None:
    """A thumbnail for each piece, over a menu of its uses. It comes with its place in the theme, or -1."""
    columns = max(
        round(context.region.width / (context.preferences.system.ui_scale or 1) / _TILE_WIDTH) - 1, 2
    )
    for number, (index, piece) in enumerate(listed := list(pieces)):
        if not number % columns:
            row = layout.grid_flow(row_major=True, columns=columns, even_columns=True, align=True)
        tile = row.column(align=True)
        first = next(iter(piece.all_objects), None) if isinstance(piece, Collection) else piece
        tile.box().template_icon(icon_value=icon_of(first) if first else 0, scale=_TILE_HEIGHT)
        buttons, name = tile.row(align=True), meant_name(piece) if piece else "(none)"
        if isinstance(piece, Collection):
            buttons.label(text=name, translate=False, icon="OUTLINER_COLLECTION")
        else:
            menu = buttons.operator_menu_enum("undercroft.use_piece", "slot", text=name, translate=False)
            menu.piece, menu.index = piece.name if piece else "", index
        if index >= 0:
            buttons.operator(
                "undercroft.show_theme_piece", text="", icon="PREFERENCES", depress=index == shown
            ).index = index
    for _ in range(-len(listed) % columns):
        row.label()


def _draw_entry(column: Any, context: Any, entry: Any) -> None:
    is_furniture = entry.slot in FURNITURE
    for key in ["piece"] * (not entry.used_group()) + ["group"] * is_furniture + ["slot", "weight", "turn"]:
        column.prop(entry, key)
    draw_triple(column, entry, "offset")
    if is_furniture:
        _draw_placing(column, entry)
    if entry.used_group():
        draw_odds(column, context)
    column.operator("undercroft.remove_theme_piece", icon="REMOVE")


def _draw_placing(column: Any, entry: Any) -> None:
    keys = ["place", "pattern", "gap" if entry.pattern != "single" else "play", "min_count", "max_count"]
    for key in (*keys, "spacing", "holds", *["sockets"] * (entry.slot == "interior")):
        draw_setting(column, entry, key)
    draw_optional(column, entry, "use_watts", "watts")


CLASSES = (
    UNDERCROFT_UL_themes,
    UNDERCROFT_PT_dressing,
    UNDERCROFT_PT_theme_pieces,
    UNDERCROFT_PT_unused_pieces,
)
