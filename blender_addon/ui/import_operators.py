"""Operators that add a dungeon or a fill from a file."""

import math
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Operator

from ...generator import GenerationError, GridLevel, GridSpec, Level, Search, Spec, load
from ...generator.api import kind_of
from ..common.fields import file_filter_setting, file_path_setting, with_properties
from ..levels.source import LevelSource, add_level_source
from . import view
from .framing import free_center, show_level_source
from .operator import Result, refuse

# A longer search is left to Generate, which can be canceled.
_STEPS_ON_IMPORT = 3000


def _quick_level(spec: Spec | GridSpec) -> Level | GridLevel | None:
    try:
        search = Search(spec)
        return search.run() if sum(1 for _ in islice(search, _STEPS_ON_IMPORT)) < _STEPS_ON_IMPORT else None
    except GenerationError:
        return None


def _generate_if_quick(source: LevelSource) -> None:
    with suppress(GenerationError):
        if (generation := source.start()).advance(math.inf, _STEPS_ON_IMPORT):
            generation.finish()


class Importer(Operator):
    """Adds a dungeon or a fill from the file that the artist picks."""

    bl_options = {"UNDO"}
    filepath: str

    def read(self, path: Path) -> Spec | GridSpec:
        """The file's spec. Raises `GenerationError`."""
        raise NotImplementedError

    def title(self, path: Path) -> str:
        """The name of what is added."""
        return path.stem

    def invoke(self, context: Any, event: Any) -> Result:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Any) -> Result:
        path = Path(bpy.path.abspath(self.filepath))
        try:
            spec = self.read(path)
            view.leave_edit_mode(context)
            reach = spec.grid.extent[1] * spec.build.cell_box[1] if isinstance(spec, GridSpec) else 0
            place = self.title(path), context.scene.collection, free_center(context, float(reach))
            if kind_of(spec).searches_with_kit:
                _generate_if_quick(source := add_level_source(spec, None, *place))
            else:
                source = add_level_source(spec, _quick_level(spec), *place)
        except GenerationError as error:
            return refuse(self, error.diagnostics)
        show_level_source(context, source.obj)
        if not source.has_level():
            self.report({"WARNING"}, "There is no level yet. See the Generate panel")
        return {"FINISHED"}


@with_properties
class UNDERCROFT_OT_import_spec(Importer):
    bl_idname = "undercroft.import_spec"
    bl_label = "Import Spec"
    bl_description = "Add a dungeon or a fill from a .toml or .json spec"

    filepath: str = file_path_setting()
    filter_glob: str = file_filter_setting("*.toml;*.json")

    def read(self, path: Path) -> Spec | GridSpec:
        return load(path)


@with_properties
class UNDERCROFT_OT_import_edgar(Importer):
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
