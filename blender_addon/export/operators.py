"""Operators that write a level, a spec or the engine scripts."""

from functools import partial
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Context, Object

from ...generator.api import kind_of
from ...generator.common.diagnostics import refusal
from ...generator.export.walking import UNWALKABLE
from ...generator.outputs import DATA_SUFFIXES, write_level
from ...generator.schema import files
from ..common.fields import file_filter_setting, file_path_setting, setting, with_properties
from ..levels.properties import level_settings_of, unit_warnings
from ..levels.source import level_source_of, title_of
from ..ui.operator import LevelOperator, Result, why_no_level
from ..ui.sliced import WorkingOperator
from ..work.errands import Work, errand
from .engines.playtest import (
    GODOT_VERSIONS,
    LEVEL_FILE,
    playtest_options,
    refuse_other_project,
    write_project,
)
from .engines.scripts import ENGINES_WITH_SCRIPTS, copy_scripts
from .failures import writing
from .gltf import export_objects
from .panels import draw_gltf_options
from .pictures.aside import Renderer, render_aside
from .pictures.preview import render_level
from .pictures.views import render_views
from .spec import write_spec


class _Exporter(WorkingOperator, LevelOperator):
    """Writes the file that the artist names. A suffix that is typed wins over the format that is picked."""

    bl_options = set()
    when_canceled = "Canceled. No file was changed"
    suffixes: tuple[str, ...]
    filepath: str
    file_format: str

    def invoke(self, context: Any, event: Any) -> Result:
        obj = self.subject(context)
        assert obj
        if not self.filepath:
            last = Path(
                bpy.path.abspath(
                    level_settings_of(obj).export_path or f"//{bpy.path.clean_name(title_of(obj))}.glb"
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

    def write(self, obj: Object, path: Path) -> Work[list[str]]:
        """Writes the file, and returns warnings."""
        raise NotImplementedError

    def work(self, context: Any) -> Work[Result]:
        obj = self.subject(context)
        assert obj
        if not self.filepath or Path(bpy.path.abspath(self.filepath)).is_dir():
            raise refusal("No file is named.", "Type a file name.")
        with writing(path := self._path()):
            warnings = yield from self.write(obj, path)
        self.report({"INFO"}, f"Wrote {path}")
        # Last, since the status bar shows only the last report.
        for warning in warnings:
            self.report({"WARNING"}, warning)
        return self.finish_on(context, obj)


def _kept_with_file(path: Path) -> str:
    """Relative, so that a copy of the project does not export over the original's level."""
    return (
        f"//{files.path_from(Path(bpy.data.filepath).parent, path)}"
        if bpy.data.filepath and path.anchor == Path(bpy.data.filepath).anchor
        else str(path)
    )


def _doubts_about(obj: Object) -> Work[list[str]]:
    """Warnings that a level may not be what the artist takes it for."""
    yield "Reading the level"
    is_stale = (yield from level_source_of(obj).inspect()).is_out_of_date
    warnings = ["The level is out of date. Generate it to export your latest changes"] * is_stale
    return warnings + [it.message for it in unit_warnings(obj)]


def _walk_in(window: Any) -> None:
    operators: Any = bpy.ops
    with bpy.context.temp_override(window=window):
        operators.undercroft.walk("INVOKE_DEFAULT")


def _check_existing() -> Any:
    return setting("Bool", "Check Existing", "Warn before replacing a file", default=True, options={"HIDDEN"})


@with_properties
class UNDERCROFT_OT_export_level(_Exporter):
    bl_idname = "undercroft.export_level"
    bl_label = "Export Level"
    bl_description = "Write the level as it stands, with your edits and whatever you parented to its rooms"
    suffixes = (".glb", ".gltf", ".png", ".svg", ".json")

    filepath: str = file_path_setting()
    filter_glob: str = file_filter_setting("*.glb;*.gltf;*.png;*.svg;*.json")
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

    view: str = setting(
        "Enum",
        "View",
        "What a picture shows",
        items=[
            ("LEVEL", "Whole Level", "The level from above, without its ceilings"),
            ("ROOM", "One Room", "A room from the player's eye, by the level's own lights"),
            ("ROOMS", "Every Room", "A contact sheet of every room from the player's eye"),
        ],
    )
    room: str = setting("String", "Room", "The name of the room to look into")

    @classmethod
    def why_not(cls, context: Context, obj: Object) -> str:
        return why_no_level(obj)

    def draw(self: Any, context: Any) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        self.layout.prop(self, "file_format")
        if (obj := self.subject(context)) and self.file_format in ("GLB", "GLTF"):
            self.layout.prop(level_settings_of(obj).export, "engine")
            draw_gltf_options(self.layout, obj)
        elif obj and self.file_format == "PNG" and level_source_of(obj).has_rooms:
            for key in ("view", "room")[: 1 + (self.view == "ROOM")]:
                self.layout.prop(self, key)

    def write(self, obj: Object, path: Path) -> Work[list[str]]:
        source, suffix = level_source_of(obj), path.suffix.lower()
        assert source.root
        warnings = yield from _doubts_about(obj)
        if suffix in DATA_SUFFIXES:
            spec, level, _ = source.stored_level()
            yield from errand("Writing", write_level, kind_of(spec), level, source.title, path)
        elif suffix == ".png" and self.view != "LEVEL" and source.has_rooms:
            (summary, _), room = (yield from source.summary()), self.room if self.view == "ROOM" else None
            yield from self._render(render_views, source.root, path, summary, source.unit, room)
        elif suffix == ".png":
            yield from self._render(render_level, source.root, path)
        else:
            found = yield from export_objects.steps(source, source.settings.export.options(), path)
            warnings += (it.message for it in found)
            if not bpy.app.background and any(it.code == UNWALKABLE for it in found):
                # This shows the blocked spots in the viewport and the panel.
                bpy.app.timers.register(partial(_walk_in, bpy.context.window))
            level_settings_of(obj).export_path = _kept_with_file(path)
        return warnings

    def _render(self, render: Renderer, root: Object, path: Path, *arguments: Any) -> Work[None]:
        if self.is_watched():
            yield from render_aside(render, root, path, *arguments)
        else:
            render(root, path, *arguments)


@with_properties
class UNDERCROFT_OT_export_spec(_Exporter):
    bl_idname = "undercroft.export_spec"
    bl_label = "Export Spec"
    bl_description = "Write all that the level is made from as text, for the command line"
    suffixes = files.SUFFIXES

    filepath: str = file_path_setting()
    filter_glob: str = file_filter_setting("*.toml;*.json")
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
    pins_level: bool = setting(
        "Bool",
        "Pin the Level",
        "Pin everything as it stands, so that the spec gives this level for every seed",
    )

    def write(self, obj: Object, path: Path) -> Work[list[str]]:
        yield "Writing"
        return write_spec(level_source_of(obj), path, self.pins_level)


@with_properties
class UNDERCROFT_OT_copy_engine_scripts(LevelOperator):
    bl_idname = "undercroft.copy_engine_scripts"
    bl_label = "Copy Engine Scripts"
    bl_description = "Put the scripts that set up markers and triggers into a folder of your game's project"
    bl_options = set()

    directory: str = setting("String", "Folder", "Where to put them", subtype="DIR_PATH")

    @classmethod
    def why_not(cls, context: Context, obj: Object) -> str:
        engine = level_settings_of(obj).export.engine
        return "" if engine in ENGINES_WITH_SCRIPTS else "Choose Godot or Unity as the engine first"

    def invoke(self, context: Any, event: Any) -> Result:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def act(self, context: Context, obj: Object) -> None:
        if not self.directory:
            raise refusal("No folder is named.", "Choose one in your game's project.")
        with writing(folder := Path(bpy.path.abspath(self.directory))):
            copies = copy_scripts(level_settings_of(obj).export.engine, folder)
        self.report({"INFO"}, f"Wrote {', '.join(map(str, copies))}")


@with_properties
class UNDERCROFT_OT_write_playtest(WorkingOperator, LevelOperator):
    bl_idname = "undercroft.write_playtest"
    bl_label = "Play in Godot"
    bl_description = "Write a small Godot project around the level, with a player, doors, keys and the goal"
    bl_options = set()
    when_canceled = "Canceled. No file was changed"

    directory: str = setting("String", "Folder", "A folder of its own for the project", subtype="DIR_PATH")
    godot: str = setting(
        "Enum",
        "Godot",
        "Which Godot will open it",
        items=[(it, f"Godot {it}", f"Scripts for Godot {it}") for it in GODOT_VERSIONS],
    )

    @classmethod
    def why_not(cls, context: Context, obj: Object) -> str:
        return why_no_level(obj)

    def invoke(self, context: Any, event: Any) -> Result:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def work(self, context: Any) -> Work[Result]:
        obj = self.subject(context)
        assert obj
        if not self.directory:
            raise refusal("No folder is named.", "Choose an empty one.")
        source, folder = level_source_of(obj), Path(bpy.path.abspath(self.directory))
        with writing(folder):
            refuse_other_project(folder, self.godot)
            warnings, options = (yield from _doubts_about(obj)), source.settings.export.options()
            found = yield from export_objects.steps(source, playtest_options(options), folder / LEVEL_FILE)
            warnings += (it.message for it in (*found, *write_project(folder, self.godot)))
        self.report({"INFO"}, f"Open {folder / 'project.godot'} in Godot, and press F5")
        for warning in warnings:
            self.report({"WARNING"}, warning)
        return {"FINISHED"}


CLASSES = (
    UNDERCROFT_OT_write_playtest,
    UNDERCROFT_OT_copy_engine_scripts,
    UNDERCROFT_OT_export_level,
    UNDERCROFT_OT_export_spec,
)
