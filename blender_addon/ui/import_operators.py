"""Operators that add a dungeon or a fill from a file."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy

from ...generator import GenerationError, GridSpec, Spec, load
from ...generator.api import kind_of
from ..common.fields import file_filter_setting, file_path_setting, with_properties
from ..levels.source import add_level_source
from ..work.errands import Work, errand, revocable
from ..work.searching import Question, answer
from . import view
from .framing import free_center, show_level_source
from .operator import Result, browse_for_input
from .sliced import WorkingOperator


class Importer(WorkingOperator):
    """Adds a dungeon or a fill from the file that the artist picks."""

    bl_options = {"UNDO"}
    when_canceled = "Canceled. Nothing was added"
    filepath: str

    def read(self, path: Path) -> Work[Spec | GridSpec]:
        """The file's spec. Raises `GenerationError`."""
        raise NotImplementedError

    def title(self, path: Path) -> str:
        """The name of what is added."""
        return path.stem

    def invoke(self, context: Any, event: Any) -> Result:
        return browse_for_input(self, context)

    def work(self, context: Any) -> Work[Result]:
        path = Path(bpy.path.abspath(self.filepath))
        spec = yield from self.read(path)
        view.leave_edit_mode(context)
        reach = spec.grid.extent[1] * spec.build.cell_box[1] if isinstance(spec, GridSpec) else 0
        place = self.title(path), context.scene.collection, free_center(context, float(reach))
        # A script has no Esc to end a hopeless search with.
        is_brief, level = not self.is_watched(), None
        if not kind_of(spec).searches_with_kit:
            with suppress(GenerationError):
                level, _ = yield from errand("Generating", answer, Question(spec, "the rooms"), is_brief)
        source = yield from add_level_source.steps(spec, level, *place)
        if kind_of(spec).searches_with_kit:
            with suppress(GenerationError):
                generation = yield from source.start()
                yield from generation.solve(is_brief)
                if generation.level:
                    yield from revocable(generation.build())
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

    def read(self, path: Path) -> Work[Spec | GridSpec]:
        return errand("Reading the spec", load, path)


@with_properties
class UNDERCROFT_OT_import_edgar(Importer):
    bl_idname = "undercroft.import_edgar"
    bl_label = "Import Edgar Map"
    bl_description = "Add a dungeon from a YAML map of the Edgar generator, with the room sets that it names"

    filepath: str = file_path_setting()
    filter_glob: str = file_filter_setting("*.yml;*.yaml")

    def read(self, path: Path) -> Work[Spec | GridSpec]:
        # Only here, to keep YAML out of Blender's start-up time.
        from ...generator.importers.edgar_yaml import read_edgar_map

        return errand("Reading the map", read_edgar_map, path)


CLASSES = (UNDERCROFT_OT_import_spec, UNDERCROFT_OT_import_edgar)
