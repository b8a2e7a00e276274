"""Operators that give a dungeon or a fill a kit."""

from pathlib import Path
from typing import Any

import bpy
from bpy.types import Context, Object, Operator

from ...generator import Spec
from ...generator.common.diagnostics import refusal
from ...generator.schema.shared_keys import KitSource
from ..common.fields import setting, with_properties
from ..levels.properties import level_settings_of
from ..levels.source import level_source_of
from ..ui import view
from ..ui.operator import LevelOperator, Result
from .loading import lay_out_kit, loaded_kit
from .pieces import MODULE_KEY, pieces_in

NO_KIT = "Pick a kit that holds pieces"


def give_kit(context: Any, obj: Object, origin: KitSource) -> None:
    """Loads a kit, and makes it that of a dungeon or a fill."""
    view.leave_edit_mode(context)
    source = level_source_of(obj)
    with loaded_kit(Spec(kit=origin), context.scene.collection, source.unit) as kit:
        lay_out_kit(kit, obj, source.kit_corner())
    old, new = pieces_in(source.settings.kit), pieces_in(kit)
    source.settings.kit = kit
    # Loading a kit again is how it is updated, so what was said about a piece goes to its namesake.
    heirs = {piece: new[name] for name, piece in old.items() if name in new}
    for piece, heir in heirs.items():
        if heir.get(MODULE_KEY, "{}") == "{}":
            heir[MODULE_KEY] = piece.get(MODULE_KEY, "{}")
    source.replace_pieces(heirs)


def _report_cell(operator: Operator, size: float) -> None:
    operator.report({"INFO"}, f"The cell size is {size:g} m")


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

    def act(self, context: Context, obj: Object) -> None:
        if not self.filepath:
            raise refusal("No file is named.", "Pick a folder of glTF files or a .blend file.")
        path = Path(bpy.path.abspath(self.filepath))
        path = path.parent if path.suffix.lower() in (".glb", ".gltf") else path
        # glTF is in meters. Another .blend file is taken to have the units of this one.
        scale = self.scale * (level_source_of(obj).unit if path.suffix.lower() == ".blend" else 1)
        source = KitSource(paths=(str(path),), collection=self.collection or None, scale=scale)
        is_first = not level_settings_of(obj).kit
        give_kit(context, obj, source)
        if is_first and (size := level_source_of(obj).take_first_kit()):
            _report_cell(self, size)


class UNDERCROFT_OT_measure_cell(LevelOperator):
    bl_idname = "undercroft.measure_cell"
    bl_label = "Cell Size from Kit"
    bl_description = "Set the cell size to the width of the kit's floors, or of most of its pieces"

    @classmethod
    def why_not(cls, context: Context, obj: Object) -> str:
        return "" if pieces_in(level_settings_of(obj).kit) else NO_KIT

    def act(self, context: Context, obj: Object) -> None:
        if not (size := level_source_of(obj).measure_cell()):
            raise refusal("The kit's pieces have no faces.", "Type the cell size.")
        _report_cell(self, size)


CLASSES = (UNDERCROFT_OT_load_kit, UNDERCROFT_OT_measure_cell)
