"""The part of the command line that needs Blender."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy

from ..generator import Level, Spec
from ..generator.geometry.blockout import describe
from .building.materials import Materials
from .building.objects import add_objects, new_root
from .export.gltf import export_level
from .export.preview import render_level


def write_outputs(
    spec: Spec, level: Level, source: Path, dungeon: str | None, paths: list[Path]
) -> Iterator[None]:
    with _quietly():
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        root = new_root(source.stem, bpy.context.scene.collection)
        add_objects(describe(spec, level), root, Materials())
    for path in paths:
        with _quietly():
            (render_level if path.suffix.lower() == ".png" else export_level)(root, path)
        yield


@contextmanager
def _quietly() -> Iterator[None]:
    """Blender and its exporter print their progress to standard output, partly from C."""
    sys.stdout.flush()
    saved = os.dup(1)
    try:
        with Path(os.devnull).open("w") as sink:
            os.dup2(sink.fileno(), 1)
            yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)
