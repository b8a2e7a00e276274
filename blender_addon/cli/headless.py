"""The part of the command line that needs Blender."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr
from pathlib import Path

import bpy
from bpy.types import Object
from mathutils import Vector

from ...generator import Diagnostic, GridLevel, GridSpec, Level, Spec
from ...generator.common.diagnostics import listed, quote, refusal
from ...generator.export.options import ExportOptions
from .. import stored_properties
from ..dungeon.generation import add_built_dungeon
from ..export.data import plain_nodes
from ..export.gltf import export_level
from ..export.preview import render_level
from ..fill.from_spec import add_fill
from ..levels.finding import makers_in, root_of, title_of, why_unusable
from ..levels.makers import brought_up_to_date, snapshot_of
from ..sync.materials import Materials
from ..sync.objects import add_objects, new_root
from .overriding import override_settings


class Blender:
    """Lets Blender read dungeons until the stack closes. `bpy` hangs at exit while a class is registered."""

    def __init__(self, stack: ExitStack) -> None:
        if not stored_properties.is_registered():
            stored_properties.register()
            stack.callback(stored_properties.unregister)

    def open_maker(self, source: Path, name: str | None, overrides: Sequence[str]) -> Object:
        """A dungeon or fill of a .blend file, which is opened without running its scripts."""
        try:
            with _quietly():
                bpy.ops.wm.open_mainfile(filepath=str(source.resolve()), load_ui=False, use_scripts=False)
        except RuntimeError as error:
            reason = str(error).strip().removeprefix("Error: ")
            raise refusal(
                f"{reason}.", "Check the path, and that this version of Blender opens it."
            ) from error
        scenes = {graph: scene for scene in bpy.data.scenes for graph in makers_in(scene)}
        if not scenes:
            raise refusal("The file holds no dungeon or fill.", "Open it in Blender and use Add > Dungeon.")
        chosen = [graph for graph in scenes if name in (None, graph.name, title_of(graph))]
        if len(chosen) != 1:
            message = (
                f"The file holds no dungeon or fill {quote(name)}."
                if name
                else "The file holds several dungeons or fills."
            )
            raise refusal(message, f"Pick one with --level: {listed([title_of(it) for it in scenes])}.")
        if reason := why_unusable(chosen[0]):
            message, _, fix = reason.partition(". ")
            raise refusal(f"{message}.", f"{fix}.")
        bpy.data.window_managers[0].windows[0].scene = scenes[chosen[0]]
        if overrides:
            override_settings(chosen[0], overrides)
        return chosen[0]

    def checked_spec(self, maker: Object) -> tuple[Spec | GridSpec, list[Diagnostic]]:
        """Also the warnings met in reading the scene. Raises `GenerationError`."""
        snapshot = snapshot_of(maker)
        return snapshot.valid_spec(), snapshot.problems

    def bring_up_to_date(
        self, maker: Object, seed: int | None
    ) -> tuple[Spec | GridSpec, Level | GridLevel, list[Diagnostic]]:
        return brought_up_to_date(maker, seed)

    def new_maker(self, spec: Spec | GridSpec, level: Level | GridLevel | None, title: str) -> Object:
        """A dungeon or fill with its kit, in an empty file. Raises `GenerationError`."""
        with _quietly():
            collection = _empty_file()
            if isinstance(spec, GridSpec):
                return add_fill(spec, title, collection, Vector())
            assert not isinstance(level, GridLevel)
            return add_built_dungeon(spec, level, title, collection, Vector())

    def render_plain_level(
        self, spec: Spec | GridSpec, level: Level | GridLevel, title: str, path: Path
    ) -> None:
        """Bare objects are quicker to make than a dungeon or a fill."""
        with _quietly():
            add_objects(plain_nodes(spec, level), root := new_root(title, _empty_file()), Materials())
            render_level(root, path)

    def write_output(self, maker: Object, options: ExportOptions, path: Path) -> list[str]:
        """Returns warnings."""
        root = root_of(maker)
        assert root
        with _quietly():
            if path.suffix.lower() == ".blend":
                _save(path)
            elif path.suffix.lower() == ".png":
                render_level(root, path)
            else:
                return export_level(maker, options, path)
        return []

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
