"""A framed, lit picture of a level, without its ceilings."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Euler
from numpy.typing import NDArray

from ....generator.common.arrays import moved
from ....generator.common.atomic import replacing
from ....generator.scene.nodes import HELPER_KINDS, KIND
from ...common.hierarchy import descendants
from ...common.stage import staged
from ...sync.art.materials import node_tree_of

_WIDTH, _HEIGHT = 1600, 1100
_TILT = math.radians(35)
# Headings of the camera to choose from: all show two sides of each wall and keep north roughly up.
_HEADINGS = [math.radians(degrees) for degrees in (20, -20, 32, -32, 58, -58, 70, -70)]
# The last chunk of every PNG file, with its checksum.
_END_OF_PNG = b"IEND\xae\x42\x60\x82"
_MARGIN = 1.06
_KEY, _FILL = (1.0, 0.93, 0.8), (0.82, 0.9, 1.0)
_BACKDROP = (0.018, 0.02, 0.026, 1)


def render_level(root: bpy.types.Object, path: Path) -> None:
    """Renders all that hangs from a root into a PNG file."""
    # With so few samples, a theme's many lamps would only add noise to the sunlight.
    shown = [obj for obj in descendants(root) if obj.get(KIND) not in ("ceiling", "light", *HELPER_KINDS)]
    with staged([root, *shown]) as scene:
        depsgraph = bpy.context.evaluated_depsgraph_get()
        camera = _framing_camera(_corners([obj.evaluated_get(depsgraph) for obj in shown or [root]]))
        heading = camera.rotation_euler.z
        # The fill light shines along the view, so it lights all that is seen, and without noise.
        suns = (math.radians(34), 0, heading - math.radians(70)), (_TILT, 0, heading)
        render(scene, camera, suns, (_WIDTH, _HEIGHT), path)


def render(
    scene: Any,
    camera: bpy.types.Object,
    suns: Sequence[tuple[float, float, float]],
    size: tuple[int, int],
    path: Path,
) -> None:
    """Renders a scene into a PNG file, and removes the camera. `suns` turn the key and the fill light."""
    with rigged(scene, camera, list(map(_sun, suns, (_KEY, _FILL))), size):
        save_render(scene, path)


@contextmanager
def rigged(
    scene: Any, camera: bpy.types.Object, others: Sequence[bpy.types.Object], size: tuple[int, int]
) -> Iterator[None]:
    """Sets a scene up to be rendered through a camera. That and the `others` are removed after the block."""
    rig = [camera, *others]
    scene.camera, scene.world = camera, _world()
    for obj in rig:
        scene.collection.objects.link(obj)
    try:
        _configure(scene)
        scene.render.resolution_x, scene.render.resolution_y = size
        yield
    finally:
        bpy.data.batch_remove([*rig, *(obj.data for obj in rig), scene.world])


def save_render(scene: Any, path: Path) -> None:
    """Renders a scene into a PNG file."""
    bpy.ops.render.render(scene=scene.name)
    save_image(next(it for it in bpy.data.images if it.type == "RENDER_RESULT"), scene, path)


def save_image(image: bpy.types.Image, scene: Any, path: Path) -> None:
    """Writes a PNG file whole, or not at all."""
    with replacing(path) as draft:
        image.save_render(str(draft), scene=scene)
        # Blender says nothing if the disk is full.
        if not draft.read_bytes().endswith(_END_OF_PNG):
            raise RuntimeError("Blender could not write all of it")


def _corners(objects: list[bpy.types.Object]) -> NDArray[np.float64]:
    boxes = [(np.array(obj.bound_box), np.array(obj.matrix_world)) for obj in objects]
    return np.concatenate([moved(box, matrix) for box, matrix in boxes])


def _framing_camera(corners: NDArray[np.float64]) -> bpy.types.Object:
    def view_from(heading: float) -> tuple[float, Euler, NDArray[np.float64], NDArray[np.float64]]:
        rotation = Euler((_TILT, 0, heading))
        seen = corners @ np.array(rotation.to_matrix())
        low, high = seen.min(axis=0), seen.max(axis=0)
        return max(high[0] - low[0], (high[1] - low[1]) * _WIDTH / _HEIGHT, 1), rotation, low, high

    span, rotation, low, high = min(map(view_from, _HEADINGS), key=lambda view: view[0])
    lens = bpy.data.cameras.new("Undercroft Camera")
    lens.type, lens.ortho_scale, lens.clip_end = "ORTHO", span * _MARGIN, high[2] - low[2] + 20
    camera = bpy.data.objects.new(lens.name, lens)
    camera.location = np.array(rotation.to_matrix()) @ (*(low[:2] + high[:2]) / 2, high[2] + 10)
    camera.rotation_euler = rotation
    return camera


def _sun(rotation: tuple[float, float, float], color: tuple[float, float, float]) -> bpy.types.Object:
    light: Any = bpy.data.lights.new("Undercroft Sun", "SUN")
    light.energy, light.color, light.angle = 2.25, color, 0
    sun = bpy.data.objects.new(light.name, light)
    sun.rotation_euler = rotation
    return sun


def _world() -> bpy.types.World:
    world = bpy.data.worlds.new("Undercroft Backdrop")
    background: Any = next(node for node in node_tree_of(world).nodes if node.type == "BACKGROUND")
    background.inputs["Color"].default_value = _BACKDROP
    return world


def _configure(scene: Any) -> None:
    # Cycles is the only engine that renders quickly with no graphics driver.
    scene.render.engine = "CYCLES"
    scene.render.image_settings.file_format, scene.render.image_settings.color_mode = "PNG", "RGB"
    scene.render.dither_intensity = 0
    scene.view_settings.view_transform = "Standard"
    # The stamp would put the time and the file's path into the picture's metadata.
    for setting in dir(scene.render):
        if setting.startswith("use_stamp"):
            setattr(scene.render, setting, False)
    # No denoising: some builds of Blender lack it, and it would blur the grid.
    scene.cycles.use_denoising, scene.cycles.use_adaptive_sampling = False, False
    scene.cycles.samples, scene.cycles.max_bounces, scene.cycles.use_light_tree = 8, 0, False
    # Leaves every light sample for the suns and lamps.
    scene.world.cycles.sampling_method = "NONE"
