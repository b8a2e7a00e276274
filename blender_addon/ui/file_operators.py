"""Operators that read a spec, and write a spec or a level."""

import math
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Context, Object, Operator

from ...generator import GenerationError, GridSpec, Level, Search, Spec, load
from ...generator.common.diagnostics import refusal
from ...generator.schema import files
from ..authoring.dungeons import root_of, title_of
from ..authoring.fields import setting, with_properties
from ..authoring.level_properties import level_settings_of
from ..building.built import has_level
from ..building.generation import add_built_dungeon
from ..export.data import write_data
from ..export.engine_scripts import ENGINES_WITH_SCRIPTS, copy_scripts
from ..export.failures import writing
from ..export.gltf import export_level
from ..export.preview import render_level
from ..export.spec import write_spec
from ..filling.generation import FillGeneration
from ..filling.importing import add_fill
from ..makers import stored_level
from . import state, view
from .export_panels import draw_gltf_options
from .graph_operators import free_center, show_dungeon
from .operator import LevelOperator, Result, refuse

# A longer search is left to Generate, which can be canceled.
_STEPS_ON_IMPORT = 3000


def _file_path() -> Any:
    return setting("String", "File Path", "Path of the file", subtype="FILE_PATH", options={"SKIP_SAVE"})


def _filter(pattern: str) -> Any:
    return setting("String", "Filter", "Files to show", default=pattern, options={"HIDDEN"})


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

    filepath: str = _file_path()
    filter_glob: str = _filter("*.toml;*.json")

    def read(self, path: Path) -> Spec | GridSpec:
        return load(path)


@with_properties
class UNDERCROFT_OT_import_edgar(_Importer):
    bl_idname = "undercroft.import_edgar"
    bl_label = "Import Edgar Map"
    bl_description = "Add a dungeon from a YAML map of the Edgar generator, with the room sets that it names"

    filepath: str = _file_path()
    filter_glob: str = _filter("*.yml;*.yaml")

    def read(self, path: Path) -> Spec | GridSpec:
        # Only here, to keep YAML out of Blender's start-up time.
        from ...generator.importers.edgar_yaml import read_edgar_map

        return read_edgar_map(path)


class _Exporter(LevelOperator):
    """A suffix that is typed wins over the format that is picked."""

    bl_options = set()
    suffixes: tuple[str, ...]
    filepath: str
    file_format: str

    def invoke(self, context: Any, event: Any) -> Result:
        graph = self.subject(context)
        assert graph
        if not self.filepath:
            last = Path(
                bpy.path.abspath(
                    level_settings_of(graph).export_path or f"//{bpy.path.clean_name(title_of(graph))}.glb"
                )
            )
            self.filepath = str(last.with_suffix(f".{self.file_format.lower()}"))
        self._picked = self.file_format
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, context: Any) -> bool:
        """Keeps the name in the file browser true, so that Blender warns before replacing a file."""
        before, path = (self.filepath, self.file_format), self._path()
        if self.file_format != self._picked:
            path = path.with_suffix(f".{self.file_format.lower()}")
        if Path(self.filepath).name and not Path(self.filepath).is_dir():
            self.filepath, self.file_format = str(path), path.suffix[1:].upper()
        self._picked = self.file_format
        return before != (self.filepath, self.file_format)

    def _path(self) -> Path:
        path = Path(bpy.path.abspath(self.filepath))
        return path if path.suffix.lower() in self.suffixes else Path(f"{path}.{self.file_format.lower()}")

    def write(self, graph: Object, path: Path) -> list[str]:
        raise NotImplementedError

    def act(self, context: Context, graph: Object) -> None:
        if not self.filepath or Path(bpy.path.abspath(self.filepath)).is_dir():
            raise refusal("No file is named.", "Type a file name.")
        with writing(path := self._path()):
            warnings = self.write(graph, path)
        self.report({"INFO"}, f"Wrote {path}")
        # Last, since the status bar shows only the last report.
        for warning in warnings:
            self.report({"WARNING"}, warning)


def _kept_with_file(path: Path) -> str:
    """Relative, so that a copy of the project does not export over the original's level."""
    return (
        f"//{files.path_from(Path(bpy.data.filepath).parent, path)}"
        if bpy.data.filepath and path.anchor == Path(bpy.data.filepath).anchor
        else str(path)
    )


def _check_existing() -> Any:
    return setting("Bool", "Check Existing", "Warn before replacing a file", default=True, options={"HIDDEN"})


@with_properties
class UNDERCROFT_OT_export_level(_Exporter):
    bl_idname = "undercroft.export_level"
    bl_label = "Export Level"
    bl_description = "Write the level as it stands, with your edits and whatever you parented to its rooms"
    suffixes = (".glb", ".gltf", ".png", ".svg", ".json")

    filepath: str = _file_path()
    filter_glob: str = _filter("*.glb;*.gltf;*.png;*.svg;*.json")
    check_existing: bool = _check_existing()
    file_format: str = setting(
        "Enum",
        "Format",
        "Kind of file to write",
        items=[
            ("GLB", "glTF Binary (.glb)", "For Godot, Unity and Unreal"),
            ("GLTF", "glTF Text (.gltf)", "The same as one text file"),
            ("PNG", "3D View (.png)", "A rendered picture, which takes some seconds"),
            ("SVG", "Plan (.svg)", "A floor plan with names and doors"),
            ("JSON", "Level Data (.json)", "Each room's outline and each door, in cells"),
        ],
    )

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        root = root_of(graph)
        return "" if root and root.users_collection and has_level(graph) else "Generate a level first"

    def draw(self: Any, context: Any) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        self.layout.prop(self, "file_format")
        if (maker := self.subject(context)) and self.file_format in ("GLB", "GLTF"):
            self.layout.prop(level_settings_of(maker).export, "engine")
            draw_gltf_options(self.layout, maker)

    def write(self, graph: Object, path: Path) -> list[str]:
        root, suffix, status = root_of(graph), path.suffix.lower(), state.status_of(graph)
        assert root
        is_stale = status.is_out_of_date and not status.needs_check
        warnings = ["The level is out of date. Generate it to export your latest changes"] * is_stale
        if suffix in (".svg", ".json"):
            write_data(*stored_level(graph), title_of(graph), path)
        elif suffix == ".png":
            render_level(root, path)
        else:
            warnings += export_level(graph, level_settings_of(graph).export.options(), path)
            level_settings_of(graph).export_path = _kept_with_file(path)
        return warnings


@with_properties
class UNDERCROFT_OT_export_spec(_Exporter):
    bl_idname = "undercroft.export_spec"
    bl_label = "Export Spec"
    bl_description = "Write all that the level is made from as text, for the command line"
    suffixes = files.SUFFIXES

    filepath: str = _file_path()
    filter_glob: str = _filter("*.toml;*.json")
    check_existing: bool = _check_existing()
    file_format: str = setting(
        "Enum",
        "Format",
        "Kind of file to write",
        items=[
            ("TOML", "TOML (.toml)", "Easier to edit by hand"),
            ("JSON", "JSON (.json)", "Easier for programs"),
        ],
    )

    def write(self, graph: Object, path: Path) -> list[str]:
        return write_spec(graph, path)


@with_properties
class UNDERCROFT_OT_copy_engine_scripts(LevelOperator):
    bl_idname = "undercroft.copy_engine_scripts"
    bl_label = "Copy Engine Scripts"
    bl_description = "Put the scripts that set up markers and triggers into a folder of your game's project"
    bl_options = set()

    directory: str = setting("String", "Folder", "Where to put them", subtype="DIR_PATH")

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        engine = level_settings_of(graph).export.engine
        return "" if engine in ENGINES_WITH_SCRIPTS else "Choose Godot or Unity as the engine first"

    def invoke(self, context: Any, event: Any) -> Result:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def act(self, context: Context, graph: Object) -> None:
        if not self.directory:
            raise refusal("No folder is named.", "Choose one in your game's project.")
        with writing(folder := Path(bpy.path.abspath(self.directory))):
            copies = copy_scripts(level_settings_of(graph).export.engine, folder)
        self.report({"INFO"}, f"Wrote {', '.join(map(str, copies))}")


CLASSES = (
    UNDERCROFT_OT_copy_engine_scripts,
    UNDERCROFT_OT_import_spec,
    UNDERCROFT_OT_import_edgar,
    UNDERCROFT_OT_export_level,
    UNDERCROFT_OT_export_spec,
)
