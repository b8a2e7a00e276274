"""Operators that give a dungeon or a fill a kit, and a dungeon its themes."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Context, Object, Operator

from ...generator import Spec
from ...generator.common.diagnostics import refusal
from ...generator.dungeon import theme_spec
from ...generator.dungeon.dressing.guessing import guessed_cell_size, guessed_theme, slot_of
from ...generator.kits.shape import Kit
from ...generator.kits.starter.themes import THEMES
from ...generator.schema.shared_keys import KitSource
from ...generator.schema.values import Place, Table
from ..authoring.dungeons import is_fill
from ..authoring.fields import setting, with_properties
from ..authoring.fill_properties import fill_of
from ..authoring.level_properties import level_settings_of
from ..authoring.pieces import MODULE_KEY, pieces_in, read_pieces
from ..authoring.properties import settings_of
from ..authoring.themes import add_themes
from ..building.kit_files import loaded_kit, shelve_kit
from . import view
from .operator import DungeonOperator, LevelOperator, Result

# The side of a cell of the starter kit's Dungeon set, in meters.
_STARTER_CELL = 2
_NO_KIT = "Pick a kit that holds pieces"


def _give_kit(context: Any, maker: Object, source: KitSource) -> None:
    view.leave_edit_mode(context)
    with loaded_kit(Spec(kit=source), context.scene.collection) as kit:
        shelve_kit(kit, maker)
    old, new = pieces_in(level_settings_of(maker).kit), pieces_in(kit)
    level_settings_of(maker).kit = kit
    # Loading a kit again is how it is updated, so what was said about a piece goes to its namesake.
    heirs = {piece: new[name] for name, piece in old.items() if name in new}
    for piece, heir in heirs.items():
        if heir.get(MODULE_KEY, "{}") == "{}":
            heir[MODULE_KEY] = piece.get(MODULE_KEY, "{}")
    meshes = {piece.data: heir.data for piece, heir in heirs.items() if piece.type == heir.type == "MESH"}
    for pin in (it for it in maker.children if it.data in meshes) if is_fill(maker) else ():
        pin.data = meshes[pin.data]
    for entry in () if is_fill(maker) else (it for theme in settings_of(maker).themes for it in theme.pieces):
        entry.piece = heirs.get(entry.piece, entry.piece) if entry.piece else None


def _measure(operator: Operator, maker: Object) -> bool:
    settings = fill_of(maker) if is_fill(maker) else settings_of(maker)
    is_hex = is_fill(maker) and fill_of(maker).volume == "hex"
    if size := guessed_cell_size(read_pieces(pieces_in(settings.kit)).shapes, is_hex):
        settings.cell_size = size
        operator.report({"INFO"}, f"The cell size is {size:g} m")
    return bool(size)


def _first_theme(kit: Kit, cell: float) -> theme_spec.Theme:
    theme, own = guessed_theme(kit, cell), guessed_cell_size(kit)
    if own and not theme.floor and guessed_theme(kit, own).floor:
        fix = f"Click the ruler beside Cell Size, or load the kit with a Scale of {cell / own:.3g}."
        raise refusal(f"The kit is made for cells of {own:g} m, and these are {cell:.3g} m.", fix)
    return theme


@with_properties
class UNDERCROFT_OT_load_kit(LevelOperator):
    bl_idname = "undercroft.load_kit"
    bl_label = "Load Kit"
    bl_description = "Use a folder of glTF files, or a collection of another .blend file, as the kit"

    filepath: str = setting(
        "String", "File Path", "A folder, any glTF file in it, or a .blend file", subtype="FILE_PATH"
    )
    filter_glob: str = setting(
        "String", "Filter", "Files to show", default="*.glb;*.gltf;*.blend", options={"HIDDEN"}
    )
    collection: str = setting("String", "Collection", "Which collection, if the .blend file has several")
    scale: float = setting(
        "Float", "Scale", "What to multiply the pieces' sizes by", default=1, min=0.001, max=1000
    )

    def invoke(self, context: Any, event: Any) -> Result:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def act(self, context: Context, graph: Object) -> None:
        if not self.filepath:
            raise refusal("No file is named.", "Pick a folder of glTF files or a .blend file.")
        path = Path(bpy.path.abspath(self.filepath))
        path = path.parent if path.suffix.lower() in (".glb", ".gltf") else path
        source = KitSource(path=str(path), collection=self.collection or None, scale=self.scale)
        is_first = not level_settings_of(graph).kit
        _give_kit(context, graph, source)
        # A dungeon's own floors were drawn for its present cell, so there it is left to the ruler.
        if is_first and is_fill(graph):
            _measure(self, graph)


class UNDERCROFT_OT_measure_cell(LevelOperator):
    bl_idname = "undercroft.measure_cell"
    bl_label = "Cell Size from Kit"
    bl_description = "Set the cell size to the width of the kit's floors, or of most of its pieces"

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        return "" if pieces_in(level_settings_of(graph).kit) else _NO_KIT

    def act(self, context: Context, graph: Object) -> None:
        if not _measure(self, graph):
            raise refusal("The kit's pieces have no faces.", "Type the cell size.")


class UNDERCROFT_OT_add_starter_kit(DungeonOperator):
    bl_idname = "undercroft.add_starter_kit"
    bl_label = "Dress with the Starter Kit"
    bl_description = (
        "Add the starter kit's walls, floors and furniture, with three themes, and dress the level"
    )

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        has_pieces = any(entry.piece for theme in settings_of(graph).themes for entry in theme.pieces)
        return "The dungeon has themes. Remove them first" if has_pieces else ""

    def act(self, context: Context, graph: Object) -> None:
        dungeon = settings_of(graph)
        _give_kit(context, graph, KitSource(scale=round(dungeon.cell_size, 3) / _STARTER_CELL))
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
    bl_idname = "undercroft.add_theme"
    bl_label = "Add Theme"
    bl_description = "Add a theme. The first one is filled in from the names and sizes of the kit's pieces"

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        return "" if pieces_in(settings_of(graph).kit) else _NO_KIT

    def act(self, context: Context, graph: Object) -> None:
        dungeon, theme = settings_of(graph), theme_spec.Theme()
        if not dungeon.themes:
            theme = _first_theme(read_pieces(pieces_in(dungeon.kit)).shapes, dungeon.cell_size)
        add_themes(dungeon, dungeon.kit, {"Theme": theme})
        dungeon.active_theme = len(dungeon.themes) - 1


class _ThemeOperator(DungeonOperator):
    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        return "" if settings_of(graph).shown_theme() else "The dungeon has no theme"


class UNDERCROFT_OT_remove_theme(_ThemeOperator):
    bl_idname = "undercroft.remove_theme"
    bl_label = "Remove Theme"
    bl_description = "Remove the theme that is chosen in the list. The kit stays"

    def act(self, context: Context, graph: Object) -> None:
        dungeon = settings_of(graph)
        dungeon.themes.remove(dungeon.active_theme)
        dungeon.active_theme = max(dungeon.active_theme - 1, 0)


class UNDERCROFT_OT_add_theme_pieces(_ThemeOperator):
    bl_idname = "undercroft.add_theme_pieces"
    bl_label = "Add Pieces"
    bl_description = "Add the selected pieces of the kit to the theme, or else an empty entry"

    def act(self, context: Any, graph: Object) -> None:
        dungeon = settings_of(graph)
        theme = dungeon.shown_theme()
        assert theme
        chosen = {name: it for name, it in pieces_in(dungeon.kit).items() if it in context.selected_objects}
        for name, piece in chosen.items() or [("", None)]:
            entry = theme.pieces.add()
            entry.piece, entry.slot = piece, slot_of(name)
        theme.active_piece = len(theme.pieces) - 1


class UNDERCROFT_OT_remove_theme_piece(_ThemeOperator):
    bl_idname = "undercroft.remove_theme_piece"
    bl_label = "Remove Piece"
    bl_description = "Take the piece that is chosen in the list out of the theme"

    def act(self, context: Context, graph: Object) -> None:
        theme = settings_of(graph).shown_theme()
        if theme and theme.shown_piece():
            theme.pieces.remove(theme.active_piece)
            theme.active_piece = max(theme.active_piece - 1, 0)


CLASSES = (
    UNDERCROFT_OT_load_kit,
    UNDERCROFT_OT_measure_cell,
    UNDERCROFT_OT_add_starter_kit,
    UNDERCROFT_OT_add_theme,
    UNDERCROFT_OT_remove_theme,
    UNDERCROFT_OT_add_theme_pieces,
    UNDERCROFT_OT_remove_theme_piece,
)
