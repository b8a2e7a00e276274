"""Operators that add a dungeon or a fill from a file."""

import math
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object, Operator

from ...generator import GenerationError, GridSpec, Level, Search, Spec, load
from ..common.fields import file_filter_setting, file_path_setting, with_properties
from ..dungeon.generation import add_built_dungeon
from ..dungeon.stored_level import has_level
from ..fill.from_spec import add_fill
from ..fill.generation import FillGeneration
from . import view
from .framing import free_center, show_dungeon
from .operator import Result, refuse

# A longer search is left to Generate, which can be canceled.
_STEPS_ON_IMPORT = 3000


def _quick_level(spec: Spec) -> Level | None:
    try:
        search = Search(spec)
        return search.run() if sum(1 for _ in islice(search, _STEPS_ON_IMPORT)) < _STEPS_ON_IMPORT else None
    except GenerationError:
        return None


def _quick_fill(fill: Object) -> None:
    with suppress(GenerationError):
        if (generation := FillGeneration(fill)).advance(math.inf, _STEPS_ON_IMPORT):
            generation.finish()


class _Importer(Operator):
    bl_options = {"UNDO"}
    filepath: str

    def read(self, path: Path) -> Spec | GridSpec:
        raise NotImplementedError

    def invoke(self, context: Any, event: Any) -> Result:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Any) -> Result:
        path = Path(bpy.path.abspath(self.filepath))
        try:
            spec = self.read(path)
            view.leave_edit_mode(context)
            place = path.stem, context.scene.collection, free_center(context)
            if isinstance(spec, Spec):
                maker = add_built_dungeon(spec, _quick_level(spec), *place)
            else:
                _quick_fill(maker := add_fill(spec, *place))
        except GenerationError as error:
            return refuse(self, error.diagnostics)
        show_dungeon(context, maker)
        if not has_level(maker):
            self.report({"WARNING"}, "There is no level yet. See the Generate panel")
        return {"FINISHED"}


@with_properties
class UNDERCROFT_OT_import_spec(_Importer):
    bl_idname = "undercroft.import_spec"
    bl_label = "Import Spec"
    bl_description = "Add a dungeon or a fill from a .toml or .json spec"

    filepath: str = file_path_setting()
    filter_glob: str = file_filter_setting("*.toml;*.json")

    def read(self, path: Path) -> Spec | GridSpec:
        return load(path)


@with_properties
class UNDERCROFT_OT_import_edgar(_Importer):
    bl_idname = "undercroft.import_edgar"
    bl_label = "Import Edgar Map"
    bl_description = "Add a dungeon from a YAML map of the Edgar generator, with the room sets that it names"

    filepath: str = file_path_setting()
    filter_glob: str = file_filter_setting("*.yml;*.yaml")

    def read(self, path: Path) -> Spec | GridSpec:
        # Only here, to keep YAML out of Blender's start-up time.
        from ...generator.importers.edgar_yaml import read_edgar_map

        return read_edgar_map(path)


CLASSES = (UNDERCROFT_OT_import_spec, UNDERCROFT_OT_import_edgar)
