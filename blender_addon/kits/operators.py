"""Operators that give a dungeon or a fill a kit."""

from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import bpy
from bpy.types import Collection, Context, Object, Operator

from ...generator import GridSpec, Spec, parse
from ...generator.common.diagnostics import refusal
from ...generator.common.steps import Stepwise
from ...generator.kits.files import SUFFIXES
from ...generator.schema.shared_keys import KitSource
from ..common.fields import file_filter_setting, file_path_setting, setting, with_properties
from ..common.units import scene_unit
from ..levels.properties import level_settings_of
from ..levels.source import level_source_of
from ..ui import view
from ..ui.import_operators import Importer
from ..ui.operator import LevelOperator, Result, browse_for_input
from ..ui.sliced import WorkingOperator
from ..work.additions import undone
from ..work.errands import Work
from .loading import is_new, kit_warnings, lay_out_kit, load_kit
from .pieces import MODULE_KEY, pieces_in
from .survey import whole_kit

NO_KIT = "Pick a kit that holds pieces"
_MODELS = ";".join(f"*{it}" for it in SUFFIXES)


@Stepwise
def give_kit(context: Any, obj: Object, origin: KitSource) -> Work[Collection]:
    """Loads a kit, and makes it that of a dungeon or a fill."""
    view.leave_edit_mode(context)
    source = level_source_of(obj)
    kit = yield from load_kit.steps(Spec(kit=origin), context.scene.collection, source.unit)
    yield from lay_out_kit(kit, obj, source.kit_corner())
    old, new = pieces_in(source.settings.kit), pieces_in(kit)
    source.settings.kit = kit
    # Loading a kit again is how it is updated, so what was said about a piece goes to its namesake.
    heirs = {piece: new[name] for name, piece in old.items() if name in new}
    for piece, heir in heirs.items():
        if heir.get(MODULE_KEY, "{}") == "{}":
            heir[MODULE_KEY] = piece.get(MODULE_KEY, "{}")
    source.replace_pieces(heirs)
    return kit


def _add_to_kit(context: Any, obj: Object, kit: Collection, origin: KitSource) -> Work[Collection]:
    """Loads more pieces, as a collection within the kit that a dungeon or a fill has."""
    view.leave_edit_mode(context)
    source = level_source_of(obj)
    if kit.library:
        raise refusal("The kit is linked from another file.", "Add the pieces in that file.")
    more = yield from load_kit.steps(Spec(kit=origin), context.scene.collection, source.unit)
    if not is_new(more):
        raise refusal("These pieces are in the open file already.", "Move them into the kit's collection.")
    corner = source.kit_corner()
    corner.x = min([corner.x, *(it.matrix_world.translation.x for it in pieces_in(kit).values())])
    yield from lay_out_kit(more, obj, corner)
    obj.users_collection[0].children.unlink(more)
    kit.children.link(more)
    return more


def _kit_at(path: Path, is_one_file: bool) -> Path:
    """A model that is picked stands for its folder, unless it is said to hold the whole kit."""
    return path.parent if path.suffix.lower() in SUFFIXES and not path.is_dir() and not is_one_file else path


def _one_file_setting() -> Any:
    return setting(
        "Bool", "This File Alone", "The file holds all the pieces, and the rest of its folder is left out"
    )


def _report_cell(operator: Operator, size: float) -> None:
    operator.report({"INFO"}, f"The cell size is {size:g} m")


@with_properties
class UNDERCROFT_OT_load_kit(WorkingOperator, LevelOperator):
    bl_idname = "undercroft.load_kit"
    bl_label = "Load Kit"
    bl_description = "Use a folder of glTF, FBX, OBJ or .blend files as the kit, or one file of many pieces"
    when_canceled = "Canceled. The kit is as it was"

    filepath: str = setting(
        "String", "File Path", "A folder, any model in it, or a .blend file", subtype="FILE_PATH"
    )
    filter_glob: str = file_filter_setting(_MODELS)
    is_one_file: bool = _one_file_setting()
    subfolders: bool = setting(
        "Bool", "Everything", "Take all formats and subfolders, though there are glTF files"
    )
    collection: str = setting("String", "Collection", "Which collection, if the .blend file has several")
    scale: float = setting(
        "Float", "Scale", "What to multiply the pieces' sizes by", default=1, min=0.001, max=1000
    )
    adds: bool = setting(
        "Bool", "Add to the Kit", "Keep the kit that is in use, and give it these pieces too"
    )

    def invoke(self, context: Any, event: Any) -> Result:
        self.subfolders = True
        return browse_for_input(self, context)

    def work(self, context: Any) -> Work[Result]:
        obj = self.subject(context)
        assert obj
        if not self.filepath:
            raise refusal("No file is named.", "Pick a folder of models or a .blend file.")
        path = Path(bpy.path.abspath(self.filepath))
        is_blend = path.suffix.lower() == ".blend"
        path = path if is_blend else _kit_at(path, self.is_one_file)
        # glTF is in meters. Another .blend file is taken to have the units of this one.
        scale = self.scale * (level_source_of(obj).unit if is_blend else 1)
        source = KitSource(paths=(str(path),), collection=self.collection or None, scale=scale)
        source = replace(source, only=("*",)) if self.subfolders and not is_blend else source
        if (earlier := level_settings_of(obj).kit) and self.adds:
            loaded = yield from _add_to_kit(context, obj, earlier, source)
        else:
            loaded = yield from give_kit.steps(context, obj, source)
        for warning in kit_warnings(loaded):
            self.report({"WARNING"}, warning.message)
        if not earlier and (size := level_source_of(obj).take_first_kit()):
            _report_cell(self, size)
        return self.finish_on(context, obj)


@with_properties
class UNDERCROFT_OT_level_from_kit(Importer):
    bl_idname = "undercroft.level_from_kit"
    bl_label = "Level from Kit"
    bl_description = "Read a kit as it was downloaded, and add a level that is made of it"

    use: str = setting(
        "Enum",
        "Make",
        "What to make of the kit",
        items=[
            ("dungeon", "Dungeon", "Rooms, from floors and walls"),
            ("fill", "Fill", "A map, from tiles or blocks"),
        ],
    )
    filepath: str = file_path_setting()
    filter_glob: str = file_filter_setting(_MODELS)
    is_one_file: bool = _one_file_setting()

    def title(self, path: Path) -> str:
        return _kit_at(path, self.is_one_file).stem

    def read(self, path: Path) -> Work[Spec | GridSpec]:
        if not self.filepath:
            raise refusal("No file is named.", "Pick the kit's folder, or any model in it.")
        view.leave_edit_mode(context := cast(Any, bpy.context))
        # This copy is only for the guess, which may scale and turn the one that stays.
        with undone():
            place = context.scene.collection, scene_unit()
            kit = yield from whole_kit.steps([_kit_at(path, self.is_one_file)], (), (), *place)
            guess, paths, warnings = (yield from kit.guess(self.use)), list(map(str, kit.paths)), kit.warnings
        for warning in (*warnings, *guess.warnings):
            self.report({"WARNING"}, warning.message)
        # All pieces are loaded, so that a wrong guess can be corrected.
        return parse(guess.data(guess.source(paths) | {"only": "*"}))


class UNDERCROFT_OT_measure_cell(LevelOperator):
    bl_idname = "undercroft.measure_cell"
    bl_label = "Cell Size from Kit"
    bl_description = "Set the cell size to the one that the kit's walls or tiles fit"

    @classmethod
    def why_not(cls, context: Context, obj: Object) -> str:
        return "" if pieces_in(level_settings_of(obj).kit) else NO_KIT

    def act(self, context: Context, obj: Object) -> None:
        if not (size := level_source_of(obj).measure_cell()):
            raise refusal("The kit's pieces have no faces.", "Type the cell size.")
        _report_cell(self, size)


CLASSES = (UNDERCROFT_OT_load_kit, UNDERCROFT_OT_level_from_kit, UNDERCROFT_OT_measure_cell)
