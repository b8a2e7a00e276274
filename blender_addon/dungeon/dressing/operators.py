"""Operators that edit a dungeon's themes."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import bpy
from bpy.types import Context, Object

from ....generator import Spec
from ....generator.common.diagnostics import quote, refusal
from ....generator.dungeon import theme_spec
from ....generator.guessing.dungeons.entries import entry_for, slot_of
from ....generator.guessing.dungeons.spec import themes_for
from ....generator.guessing.kits import guessed_cell_size
from ....generator.guessing.pieces import Piece, is_near, pieces_of
from ....generator.kits.starter.themes import THEMES
from ....generator.schema.shared_keys import KitSource
from ....generator.schema.values import Place, Table
from ...common.fields import setting, with_properties
from ...common.names import meant_name
from ...kits.operators import NO_KIT, give_kit
from ...kits.pieces import pieces_in, read_pieces
from ...levels.properties import unit_of
from ...ui.operator import Result
from ..active import DungeonOperator
from ..properties import Dungeon, dungeon_of
from .groups import group_of
from .properties import SLOTS, ThemeEntry
from .theme_files import beside_kit, read_themes, take_themes
from .themes import add_themes, set_entry, stated_themes, themes_in

# The side of a cell of the starter kit's Dungeon set, in meters.
_STARTER_CELL = 2


_UNUSED = ("unused", "Not Used", "Takes it out of the theme", "X", 99)


def _story(dungeon: Dungeon) -> float:
    return dungeon.wall_height + dungeon.floor_thickness


def _first_theme(graph: Object) -> Spec:
    dungeon = dungeon_of(graph)
    kit, cell = read_pieces(pieces_in(dungeon.kit), unit_of(graph), with_coats=True).shapes, dungeon.cell_size
    pieces, player = pieces_of(kit)[0], dungeon.player.stated()
    guess, own = themes_for(pieces, cell, _story(dungeon), player), guessed_cell_size("dungeon", kit)
    has_own = (
        own
        and not is_near(cell, own)
        and "floor" in themes_for(pieces, own, _story(dungeon), player).themes["main"]
    )
    if own and has_own:
        fix = f"Click the ruler beside Cell Size, or load the kit with a Scale of {cell / own:.3g}."
        raise refusal(f"The kit is made for cells of {own:g} m, and these are {cell:.3g} m.", fix)
    return themes_in({"themes": {"Theme": guess.themes["main"]}, "groups": guess.groups})


def _put(entry: ThemeEntry, graph: Object, obj: Object, slot: str = "") -> None:
    """Gives an entry a piece, in this slot or else in the one that its shape suggests."""
    dungeon, name = dungeon_of(graph), meant_name(obj)
    shape, data = read_pieces({name: obj}, unit_of(graph)).shapes[name], {"piece": name}
    if len(shape.triangles):
        slot = slot or slot_of(Piece(name, shape), dungeon.cell_size)
        data = entry_for(Piece(name, shape), slot, _story(dungeon), dungeon.player.stated())
    set_entry(entry, slot or "interior", obj, Table(theme_spec.InteriorPiece).read(data, Place((), [])))


class UNDERCROFT_OT_add_starter_kit(DungeonOperator):
    """Gives a dungeon the starter kit and its themes."""

    bl_idname = "undercroft.add_starter_kit"
    bl_label = "Dress with the Starter Kit"
    bl_description = (
        "Add the starter kit's walls, floors and furniture, with their themes, and dress the level"
    )

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        has_pieces = any(entry.piece for theme in dungeon_of(graph).themes for entry in theme.pieces)
        return "The dungeon has themes. Remove them first" if has_pieces else ""

    def act(self, context: Context, graph: Object) -> None:
        dungeon = dungeon_of(graph)
        give_kit(context, graph, KitSource(scale=round(dungeon.cell_size, 3) / _STARTER_CELL))
        starter = themes_in({"themes": THEMES})
        dungeon.themes.clear()
        add_themes(dungeon, starter.themes, starter.groups)
        dungeon.active_theme = 0

    def invoke(self, context: Any, event: Any) -> Result:
        if "FINISHED" in (result := self.execute(context)):
            operators: Any = bpy.ops
            with suppress(RuntimeError):  # Its panel shows why it could not.
                operators.undercroft.generate("INVOKE_DEFAULT", step="KEEP")
        return result


@with_properties
class UNDERCROFT_OT_add_theme(DungeonOperator):
    """Adds a theme. The first is guessed from the kit."""

    bl_idname = "undercroft.add_theme"
    bl_label = "Add Theme"
    bl_description = (
        "Add a theme. The first is the one saved beside the kit, or else is guessed from its shapes"
    )

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        return "" if pieces_in(dungeon_of(graph).kit) else NO_KIT

    def act(self, context: Context, graph: Object) -> None:
        dungeon, themes = dungeon_of(graph), Spec(themes={"Theme": theme_spec.Theme()})
        if not (count := len(dungeon.themes)):
            saved = beside_kit(dungeon.kit)
            themes = read_themes(saved) if saved and saved.is_file() else _first_theme(graph)
        if warning := take_themes(graph, themes):
            self.report({"WARNING"}, warning)
        elif not count and not any(it.floor and it.wall for it in themes.themes.values()):
            self.report(
                {"WARNING"}, "No floor and wall of the kit fit these cells, so it only furnishes the blockout"
            )
        dungeon.active_theme = count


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


class UNDERCROFT_OT_duplicate_theme(_ThemeOperator):
    """Adds a copy of the shown theme."""

    bl_idname = "undercroft.duplicate_theme"
    bl_label = "Duplicate Theme"
    bl_description = "Add a copy of the theme that is chosen in the list, for the rooms of another role"

    def act(self, context: Context, graph: Object) -> None:
        dungeon = dungeon_of(graph)
        name = dungeon.themes[dungeon.active_theme].name
        stated = stated_themes(dungeon)
        take_themes(graph, replace(stated, themes={name: stated.themes[name]}))
        dungeon.active_theme = len(dungeon.themes) - 1


@with_properties
class UNDERCROFT_OT_use_piece(_ThemeOperator):
    """Moves a piece to a slot of the shown theme, or out of it."""

    bl_idname = "undercroft.use_piece"
    bl_label = "Use Piece As"
    bl_description = "Say what this piece is for"

    slot: str = setting("Enum", "Use", "What the piece is for", items=[*SLOTS, _UNUSED])
    piece: str = setting("String", "Piece", "Name of its object", options={"SKIP_SAVE"})
    index: int = setting(
        "Int", "Entry", "Its place in the theme, or -1 for its first", default=-1, options={"SKIP_SAVE"}
    )

    def act(self, context: Context, graph: Object) -> None:
        dungeon = dungeon_of(graph)
        theme, obj = (
            dungeon.shown_theme(),
            {it.name: it for it in pieces_in(dungeon.kit).values()}.get(self.piece),
        )
        assert theme
        own = [
            index
            for index, it in enumerate(theme.pieces)
            if index == self.index or (self.index < 0 and obj and it.piece == obj)
        ]
        if self.slot == _UNUSED[0]:
            for index in own[::-1]:
                theme.pieces.remove(index)
        elif not obj:
            raise refusal(
                f"The kit has no piece {quote(self.piece)}.", "Pick one of its objects.", "unknown-piece"
            )
        elif not own or theme.pieces[own[0]].slot != self.slot:
            _put(theme.pieces[own[0]] if own else theme.pieces.add(), graph, obj, self.slot)
            theme.active_piece = own[0] if own else len(theme.pieces) - 1


@with_properties
class UNDERCROFT_OT_show_theme_piece(_ThemeOperator):
    """Shows the settings of an entry, or hides them."""

    bl_idname = "undercroft.show_theme_piece"
    bl_label = "Settings of the Piece"
    bl_description = "Show its weight, its turn and where it may stand"

    index: int = setting("Int", "Entry", "Its place in the theme", min=0)

    def act(self, context: Context, graph: Object) -> None:
        if theme := dungeon_of(graph).shown_theme():
            theme.active_piece = len(theme.pieces) if theme.active_piece == self.index else self.index


class UNDERCROFT_OT_add_theme_pieces(_ThemeOperator):
    """Adds the selected pieces to the shown theme."""

    bl_idname = "undercroft.add_theme_pieces"
    bl_label = "Add Pieces"
    bl_description = "Add the selected pieces of the kit to the theme, or else an empty entry"

    def act(self, context: Any, graph: Object) -> None:
        dungeon = dungeon_of(graph)
        theme = dungeon.shown_theme()
        assert theme
        chosen = [it for it in pieces_in(dungeon.kit).values() if it in context.selected_objects]
        for piece in chosen:
            _put(theme.pieces.add(), graph, piece)
        if not chosen:
            theme.pieces.add()
        theme.active_piece = len(theme.pieces) - 1


class UNDERCROFT_OT_add_group(_ThemeOperator):
    """Makes a group of the selected objects, and adds it to the shown theme."""

    bl_idname = "undercroft.add_group"
    bl_label = "Group Selected Pieces"
    bl_description = (
        "Make a collection of the selected pieces of the kit, or copies of them, as they are arranged. "
        "The theme places them together, such as a table with its chairs"
    )

    def act(self, context: Any, graph: Object) -> None:
        dungeon = dungeon_of(graph)
        theme, group = dungeon.shown_theme(), group_of(dungeon, context.selected_objects)
        assert theme
        entry = theme.pieces.add()
        entry.group, entry.place, theme.active_piece = group, "open", len(theme.pieces) - 1
        theme.by_cells = False


class UNDERCROFT_OT_remove_theme_piece(_ThemeOperator):
    """Removes the shown piece from its theme."""

    bl_idname = "undercroft.remove_theme_piece"
    bl_label = "Remove Piece"
    bl_description = "Take this piece out of the theme"

    def act(self, context: Context, graph: Object) -> None:
        theme = dungeon_of(graph).shown_theme()
        if theme and theme.shown_piece():
            theme.pieces.remove(theme.active_piece)
            theme.active_piece = max(theme.active_piece - 1, 0)


CLASSES = (
    UNDERCROFT_OT_add_starter_kit,
    UNDERCROFT_OT_add_theme,
    UNDERCROFT_OT_remove_theme,
    UNDERCROFT_OT_duplicate_theme,
    UNDERCROFT_OT_use_piece,
    UNDERCROFT_OT_show_theme_piece,
    UNDERCROFT_OT_add_theme_pieces,
    UNDERCROFT_OT_add_group,
    UNDERCROFT_OT_remove_theme_piece,
)
