"""Operators that give a dungeon or a fill a kit, and a dungeon its themes."""

from pathlib import Path
from typing import Any

import bpy
from bpy.types import Context, Object, Operator

from ...generator import Spec
from ...generator.common.diagnostics import refusal
from ...generator.dungeon.dressing.guessing import guessed_cell_size
from ...generator.schema.shared_keys import KitSource
from ..common.fields import setting, with_properties
from ..dungeon.properties import dungeon_of
from ..fill.properties import fill_of
from ..levels.finding import is_fill
from ..levels.properties import level_settings_of
from ..ui import view
from ..ui.operator import LevelOperator, Result
from .loading import lay_out_kit, loaded_kit
from .pieces import MODULE_KEY, pieces_in, read_pieces

NO_KIT = "Pick a kit that holds pieces"


def give_kit(context: Any, maker: Object, source: KitSource) -> None:
    view.leave_edit_mode(context)
    with loaded_kit(Spec(kit=source), context.scene.collection) as kit:
        lay_out_kit(kit, maker)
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
    for entry in () if is_fill(maker) else (it for theme in dungeon_of(maker).themes for it in theme.pieces):
        entry.piece = heirs.get(entry.piece, entry.piece) if entry.piece else None


def _measure(operator: Operator, maker: Object) -> bool:
    settings = fill_of(maker) if is_fill(maker) else dungeon_of(maker)
    is_hex = is_fill(maker) and fill_of(maker).volume == "hex"
    if size := guessed_cell_size(read_pieces(pieces_in(settings.kit)).shapes, is_hex):
        settings.cell_size = size
        operator.report({"INFO"}, f"The cell size is {size:g} m")
    return bool(size)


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
        give_kit(context, graph, source)
        # A dungeon's own floors were drawn for its present cell, so there it is left to the ruler.
        if is_first and is_fill(graph):
            _measure(self, graph)


class UNDERCROFT_OT_measure_cell(LevelOperator):
    bl_idname = "undercroft.measure_cell"
    bl_label = "Cell Size from Kit"
    bl_description = "Set the cell size to the width of the kit's floors, or of most of its pieces"

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        return "" if pieces_in(level_settings_of(graph).kit) else NO_KIT

    def act(self, context: Context, graph: Object) -> None:
        if not _measure(self, graph):
            raise refusal("The kit's pieces have no faces.", "Type the cell size.")


CLASSES = (UNDERCROFT_OT_load_kit, UNDERCROFT_OT_measure_cell)
