"""The part of the command line that needs Blender."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr
from pathlib import Path

import bpy
from mathutils import Vector

from ...generator import Diagnostic, GridLevel, GridSpec, Level, Spec
from ...generator.common.diagnostics import listed, quote, refusal
from ...generator.common.steps import finished
from ...generator.export.options import ExportOptions
from ...generator.scene.nodes import Node
from .. import stored_properties
from ..export.gltf import export_objects
from ..export.pictures.preview import render_level
from ..export.pictures.sheet import render_sheet
from ..export.pictures.views import render_views
from ..kits.pieces import pieces_in
from ..kits.survey import WholeKit, whole_kit
from ..levels.source import LevelSource, add_level_source, level_sources_in
from ..sync.art.library import Library
from ..sync.objects import add_untracked, new_root
from ..sync.wanted import wanted_objects
from ..walk.walking import walk_objects
from .overriding import override_settings


class Blender:
    """Lets Blender read dungeons until the stack closes. `bpy` hangs at exit while a class is registered."""

    def __init__(self, stack: ExitStack) -> None:
        if not stored_properties.is_registered():
            stored_properties.register()
            stack.callback(stored_properties.unregister)

    def open_source(self, path: Path, name: str | None, overrides: Sequence[str]) -> LevelSource:
        """A dungeon or fill of a .blend file, which is opened without running its scripts."""
        try:
            with _quietly():
                bpy.ops.wm.open_mainfile(filepath=str(path.resolve()), load_ui=False, use_scripts=False)
        except RuntimeError as error:
            reason = str(error).strip().removeprefix("Error: ")
            raise refusal(
                f"{reason}.", "Check the path, and that this version of Blender opens it."
            ) from error
        scenes = {it.obj: (it, scene) for scene in bpy.data.scenes for it in level_sources_in(scene)}
        if not scenes:
            raise refusal("The file holds no dungeon or fill.", "Open it in Blender and use Add > Dungeon.")
        chosen = [(it, scene) for it, scene in scenes.values() if name in (None, it.obj.name, it.title)]
        if len(chosen) != 1:
            message = (
                f"The file holds no dungeon or fill {quote(name)}."
                if name
                else "The file holds several dungeons or fills."
            )
            raise refusal(
                message, f"Pick one with --level: {listed([it.title for it, _ in scenes.values()])}."
            )
        ((source, scene),) = chosen
        if reason := source.why_unusable():
            message, _, fix = reason.partition(". ")
            raise refusal(f"{message}.", f"{fix}.")
        bpy.data.window_managers[0].windows[0].scene = scene
        if overrides:
            override_settings(source, overrides)
        return source

    def new_source(self, spec: Spec | GridSpec, level: Level | GridLevel | None, title: str) -> LevelSource:
        """A dungeon or fill with its kit, in an empty file. Raises `GenerationError`."""
        with _quietly():
            return add_level_source(spec, level, title, _empty_file(), Vector())

    def whole_kit(self, paths: Sequence[Path], only: Sequence[str], skip: Sequence[str]) -> WholeKit:
        """A kit as it ships, in an empty file. Raises `GenerationError`."""
        with _quietly():
            return whole_kit(paths, only, skip, _empty_file(), 1)

    def write_sheet(self, kit: WholeKit, verdicts: Mapping[str, str], path: Path) -> None:
        """Renders each piece of such a kit with its verdict."""
        with _quietly():
            render_sheet(pieces_in(kit.collection), kit.pieces.shapes, verdicts, path)

    def render_nodes(self, nodes: Sequence[Node], title: str, path: Path) -> None:
        """Renders a level that has no pieces. Bare objects are quicker to make than a dungeon or a fill."""
        # No record is kept, so the rooms need no numbers of their own.
        numbers = {name: 0 for node in nodes for name in (*node.key.rooms, node.key.toward)}
        with _quietly():
            root, library = new_root(title, _empty_file()), Library({}, {})
            add_untracked(wanted_objects(nodes, library, numbers), library, root)
            render_level(root, path)

    def write_output(self, source: LevelSource, options: ExportOptions, path: Path) -> list[Diagnostic]:
        """Writes the level in the scene as a .blend file, a picture or glTF. Returns warnings."""
        assert source.root
        with _quietly():
            if path.suffix.lower() == ".blend":
                _save(path)
            elif path.suffix.lower() == ".png":
                render_level(source.root, path)
            else:
                return export_objects(source, options, path)
        return []

    def write_view(self, source: LevelSource, room: str | None, path: Path) -> None:
        """Renders a room from the player's eye, or with None a sheet of them all."""
        assert source.root
        with _quietly():
            render_views(source.root, path, finished(source.summary())[0], source.unit, room)

    def walk(self, source: LevelSource, engine: str) -> list[Diagnostic]:
        """Walks the level in the scene, and returns warnings."""
        with _quietly():
            return [it.warning for it in finished(walk_objects(source, engine)).blocked]

    def used_files(self) -> list[Path]:
        """The libraries, images and so on of the open file."""
        return sorted(map(Path, set(bpy.utils.blend_paths(absolute=True, packed=True))))


def _empty_file() -> bpy.types.Collection:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.data.scenes[0].collection


def _save(path: Path) -> None:
    """Blender itself writes to a temporary name and renames."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        bpy.ops.wm.save_as_mainfile(filepath=str(path.resolve()), copy=True)
    except RuntimeError as error:
        if "Cannot open file" in str(error):
            raise
        # Once it has begun to write, Blender may give the reason of an earlier, unrelated call.
        raise RuntimeError("Blender could not write all of it") from error


@contextmanager
def _quietly() -> Iterator[None]:
    """Blender and its exporter print their progress, partly from C, and the tracebacks of what they raise."""
    sys.stdout.flush()
    saved = os.dup(1)
    try:
        with Path(os.devnull).open("w") as sink, redirect_stderr(sink):
            os.dup2(sink.fileno(), 1)
            yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)
