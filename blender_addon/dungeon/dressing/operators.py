"""Operators that edit a dungeon's themes."""

from contextlib import suppress
from typing import Any

import bpy
from bpy.types import Context, Object

from ....generator.common.diagnostics import refusal
from ....generator.dungeon import theme_spec
from ....generator.dungeon.dressing.guessing import guessed_cell_size, guessed_theme, slot_of
from ....generator.kits.shape import Kit
from ....generator.kits.starter.themes import THEMES
from ....generator.schema.shared_keys import KitSource
from ....generator.schema.values import Place, Table
from ...common.fields import with_properties
from ...kits.operators import NO_KIT, give_kit
from ...kits.pieces import pieces_in, read_pieces
from ...levels.properties import unit_of
from ...ui.operator import Result
from ..active import DungeonOperator
from ..properties import dungeon_of
from .themes import add_themes

# The side of a cell of the starter kit's Dungeon set, in meters.
_STARTER_CELL = 2


def _first_theme(kit: Kit, cell: float) -> theme_spec.Theme:
    theme, own = guessed_theme(kit, cell), guessed_cell_size(kit)
    if own and not theme.floor and guessed_theme(kit, own).floor:
        fix = f"Click the ruler beside Cell Size, or load the kit with a Scale of {cell / own:.3g}."
        raise refusal(f"The kit is made for cells of {own:g} m, and these are {cell:.3g} m.", fix)
    return theme


class UNDERCROFT_OT_add_starter_kit(DungeonOperator):
    """Gives a dungeon the starter kit and its themes."""

    bl_idname = "undercroft.add_starter_kit"
    bl_label = "Dress with the Starter Kit"
    bl_description = (
        "Add the starter kit's walls, floors and furniture, with three themes, and dress the level"
    )

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        has_pieces = any(entry.piece for theme in dungeon_of(graph).themes for entry in theme.pieces)
        return "The dungeon has themes. Remove them first" if has_pieces else ""

    def act(self, context: Context, graph: Object) -> None:
        dungeon = dungeon_of(graph)
        give_kit(context, graph, KitSource(scale=round(dungeon.cell_size, 3) / _STARTER_CELL))
        themes = {name: Table(theme_spec.Theme).read(data, Place((), [])) for name, data in THEMES.items()}
        dungeon.themes.clear()
        add_themes(dungeon, dungeon.kit, themes)
        dungeon.active_theme = 0

    def invoke(self, context: Any, event: Any) -> Result:
        if "FINISHED" in (result := self.execute(context)):
            operators: Any = bpy.ops
            with suppress(RuntimeError):  # Its panel shows why it could not.
                operators.undercroft.generate("INVOKE_DEFAULT")
        return result


@with_properties
class UNDERCROFT_OT_add_theme(DungeonOperator):
    """Adds a theme. The first is guessed from the kit."""

    bl_idname = "undercroft.add_theme"
    bl_label = "Add Theme"
    bl_description = "Add a theme. The first one is filled in from the names and sizes of the kit's pieces"

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        return "" if pieces_in(dungeon_of(graph).kit) else NO_KIT

    def act(self, context: Context, graph: Object) -> None:
        dungeon, theme = dungeon_of(graph), theme_spec.Theme()
        if not dungeon.themes:
            theme = _first_theme(
                read_pieces(pieces_in(dungeon.kit), unit_of(graph)).shapes, dungeon.cell_size
            )
        add_themes(dungeon, dungeon.kit, {"Theme": theme})
        dungeon.active_theme = len(dungeon.themes) - 1


class _ThemeOperator(DungeonOperator):
    """An operator that acts on the theme that the panel shows."""

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        return "" if dungeon_of(graph).shown_theme() else "The dungeon has no theme"


class UNDERCROFT_OT_remove_theme(_ThemeOperator):
    """Removes the shown theme."""

    bl_idname = "undercroft.remove_theme"
    bl_label = "Remove Theme"
    bl_description = "Remove the theme that is chosen in the list. The kit stays"

    def act(self, context: Context, graph: Object) -> None:
        dungeon = dungeon_of(graph)
        dungeon.themes.remove(dungeon.active_theme)
        dungeon.active_theme = max(dungeon.active_theme - 1, 0)


class UNDERCROFT_OT_add_theme_pieces(_ThemeOperator):
    """Adds the selected pieces to the shown theme."""

    bl_idname = "undercroft.add_theme_pieces"
    bl_label = "Add Pieces"
    bl_description = "Add the selected pieces of the kit to the theme, or else an empty entry"

    def act(self, context: Any, graph: Object) -> None:
        dungeon = dungeon_of(graph)
        theme = dungeon.shown_theme()
        assert theme
        chosen = {name: it for name, it in pieces_in(dungeon.kit).items() if it in context.selected_objects}
        for name, piece in chosen.items() or [("", None)]:
            entry = theme.pieces.add()
            entry.piece, entry.slot = piece, slot_of(name)
        theme.active_piece = len(theme.pieces) - 1


class UNDERCROFT_OT_remove_theme_piece(_ThemeOperator):
    """Removes the shown piece from its theme."""

    bl_idname = "undercroft.remove_theme_piece"
    bl_label = "Remove Piece"
    bl_description = "Take the piece that is chosen in the list out of the theme"

    def act(self, context: Context, graph: Object) -> None:
        theme = dungeon_of(graph).shown_theme()
        if theme and theme.shown_piece():
            theme.pieces.remove(theme.active_piece)
            theme.active_piece = max(theme.active_piece - 1, 0)


CLASSES = (
    UNDERCROFT_OT_add_starter_kit,
    UNDERCROFT_OT_add_theme,
    UNDERCROFT_OT_remove_theme,
    UNDERCROFT_OT_add_theme_pieces,
    UNDERCROFT_OT_remove_theme_piece,
)
