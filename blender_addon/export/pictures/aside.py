"""Renders a level in a second Blender, since a render cannot be done in slices or stopped from Python."""

import shutil
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
from bpy.types import Object

from ....generator.common.atomic import replacing
from ...work.errands import Errand, Work
from ...work.helper import Helper

# It takes a level's root and the path of the picture, and then any further arguments.
Renderer = Callable[..., None]


def render_aside(render: Renderer, root: Object, path: Path, *arguments: Any) -> Work[None]:
    """Has a second Blender call a renderer on a copy of the scene. Stopping this ends that Blender."""
    scene = bpy.context.scene
    assert scene
    yield "Rendering"
    with (
        TemporaryDirectory(prefix="undercroft-", ignore_cleanup_errors=True) as folder,
        closing(Helper(is_blender=True)) as helper,
    ):
        copy, picture = Path(folder, "scene.blend"), Path(folder, "picture.png")
        bpy.data.libraries.write(str(copy), {scene}, path_remap="ABSOLUTE")
        errand = Errand(_render_copy, (copy, scene.name, root.name, render, picture, arguments))
        yield from helper.carry_out(errand)
        errand.result()
        with replacing(path) as draft:
            shutil.copyfile(picture, draft)


def _render_copy(
    copy: Path, scene: str, root: str, render: Renderer, picture: Path, arguments: tuple[Any, ...]
) -> None:
    bpy.ops.wm.open_mainfile(filepath=str(copy), load_ui=False, use_scripts=False)
    bpy.data.window_managers[0].windows[0].scene = bpy.data.scenes[scene]
    render(bpy.data.objects[root], picture, *arguments)
