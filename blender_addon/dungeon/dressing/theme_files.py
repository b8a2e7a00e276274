"""Saves a dungeon's themes beside its kit, and brings them into another file."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Collection, Context, Object

from ....generator import GenerationError
from ....generator.common.atomic import write_text
from ....generator.common.diagnostics import listed, refusal
from ....generator.dungeon.spec import Spec
from ....generator.schema.files import read_file
from ....generator.schema.shared_keys import FORMAT
from ....generator.schema.values import keys_of
from ...common.fields import file_filter_setting, file_path_setting, setting, with_properties
from ...kits.loading import origin_of
from ...kits.operators import NO_KIT
from ...kits.pieces import pieces_in
from ...ui.operator import Result
from ..active import DungeonOperator
from ..properties import dungeon_of
from .themes import add_themes, stated_themes, themes_in, with_free_role

FILE_NAME = "undercroft-themes.toml"


def beside_kit(kit: Collection | None) -> Path | None:
    """Where the themes of a kit are saved, if it came from files."""
    paths = origin.paths if kit and (origin := origin_of(kit)) else ()
    if not (path := paths and Path(paths[0])):
        return None
    return path / FILE_NAME if path.is_dir() else path.with_name(f"{path.stem}.{FILE_NAME}")


def read_themes(path: Path) -> Spec:
    """The themes and groups of a saved file, or of any spec. Raises `GenerationError`."""
    data = read_file(path)
    try:
        found = themes_in(data if isinstance(data, dict) else {})
    except GenerationError as error:
        raise GenerationError(replace(it, file=str(path)) for it in error.diagnostics) from error
    if not found.themes:
        raise refusal("The file holds no theme.", "Pick one that Save Themes wrote, or a spec.", file=path)
    return found


def take_themes(graph: Object, source: Spec) -> str:
    """Adds themes to a dungeon, each with roles of its own. Returns a warning, if the kit lacks any piece."""
    dungeon = dungeon_of(graph)
    for name, theme in source.themes.items():
        add_themes(dungeon, {name: with_free_role(theme, graph)}, source.groups)
    lost = sorted(source.pieces - pieces_in(dungeon.kit).keys())
    return f"The kit has no {listed(lost)}, so those entries are empty" if lost else ""


class _ThemeFileOperator(DungeonOperator):
    """Opens the file browser beside the kit."""

    filepath: str

    def invoke(self, context: Any, event: Any) -> Result:
        graph = self.subject(context)
        assert graph
        self.filepath = str(beside_kit(dungeon_of(graph).kit) or FILE_NAME)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def path(self, graph: Object) -> Path:
        """The file that was picked, or else the one beside the kit."""
        path = Path(bpy.path.abspath(self.filepath)) if self.filepath else beside_kit(dungeon_of(graph).kit)
        if not path:
            raise refusal("No file is named, and the kit came from none.", "Pick a .toml file.")
        return path


@with_properties
class UNDERCROFT_OT_save_themes(_ThemeFileOperator):
    bl_idname = "undercroft.save_themes"
    bl_label = "Save Themes"
    bl_description = "Save the themes beside the kit. Add Theme then starts from them in any other file"
    bl_options = set()

    filepath: str = file_path_setting()
    filter_glob: str = file_filter_setting("*.toml")
    check_existing: bool = setting(
        "Bool", "Check Existing", "Warn before replacing a file", default=True, options={"HIDDEN"}
    )

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        return "" if dungeon_of(graph).themes else "The dungeon has no theme"

    def act(self, context: Context, graph: Object) -> None:
        import tomlkit  # Only here, to keep it out of Blender's start-up time.

        path = self.path(graph)
        path = path if path.suffix.lower() == ".toml" else path.with_name(f"{path.name}.toml")
        stated = stated_themes(dungeon_of(graph))
        data = {
            key: keys_of(Spec)[key].kind.write(it)
            for key in ("themes", "groups")
            if (it := getattr(stated, key))
        }
        try:
            write_text(path, tomlkit.dumps({"format": FORMAT, **data}))
        except OSError as error:
            raise refusal(
                f"Cannot write {path}: {error.strerror}.", "Pick another folder.", "unwritable"
            ) from error
        self.report({"INFO"}, f"Wrote {path}")


@with_properties
class UNDERCROFT_OT_load_themes(_ThemeFileOperator):
    bl_idname = "undercroft.load_themes"
    bl_label = "Load Themes"
    bl_description = "Add the themes that were saved for this kit, or those of a spec"

    filepath: str = file_path_setting()
    filter_glob: str = file_filter_setting("*.toml;*.json")

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        return "" if pieces_in(dungeon_of(graph).kit) else NO_KIT

    def act(self, context: Context, graph: Object) -> None:
        if warning := take_themes(graph, read_themes(self.path(graph))):
            self.report({"WARNING"}, warning)


CLASSES = (UNDERCROFT_OT_save_themes, UNDERCROFT_OT_load_themes)
