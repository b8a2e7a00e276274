"""Pictures of rooms from the player's eye, by the level's own lights."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector

from ....generator.common.diagnostics import refusal
from ....generator.dungeon.level import room_called
from ....generator.scene.nodes import HELPER_KINDS, KIND
from ....generator.scene.summary import LevelSummary
from ...common.evaluation import remove_blocks
from ...common.hierarchy import descendants
from ...common.stage import staged
from .preview import rigged, save_image, save_render
from .sheet import ink_of, label_of

_ALONE, _ON_A_SHEET = (1280, 720), (480, 270)
MOST_ON_A_SHEET = 400
# The field of view across, and the steepest that the eye looks up or down.
_FIELD, _STEEPEST = math.radians(90), math.radians(20)
# As a share of the player's height, and in meters from a door's threshold.
_EYE, _INSIDE = 0.92, 0.7
_HEADLAMP_WATTS = 300


def render_views(root: Object, path: Path, summary: LevelSummary, unit: float, room: str | None) -> None:
    """Renders what a player sees on entering a room into a PNG file. Raises `GenerationError`.

    With no room, it is a contact sheet of each room that is no corridor.
    `unit` is the meters in one of Blender's.
    """
    if room is None:
        _render_sheet(root, path, summary, unit)
        return
    with _studio(root, summary, unit, _ALONE) as (scene, eyes):
        scene.camera.matrix_world = eyes[room_called(room, list(eyes))]
        save_render(scene, path)


def _render_sheet(root: Object, path: Path, summary: LevelSummary, unit: float) -> None:
    rooms = [it["id"] for it in summary.graph.get("rooms", ()) if not it.get("connects")]
    if len(rooms) > MOST_ON_A_SHEET:
        message = f"A contact sheet holds at most {MOST_ON_A_SHEET} rooms."
        raise refusal(message, "Render single rooms.", "over-limit")
    with (
        _studio(root, summary, unit, _ON_A_SHEET, has_caption=True) as (scene, eyes),
        TemporaryDirectory() as folder,
    ):
        scene.render.use_persistent_data, scene.cycles.samples = True, scene.cycles.samples // 3
        scene.cycles.denoising_prefilter, scene.cycles.denoising_quality = "NONE", "FAST"
        pictures, caption = [], next(it for it in scene.camera.children if it.type == "FONT")
        for name in (it for it in rooms if it in eyes):
            scene.camera.matrix_world, caption.data.body = eyes[name], name
            save_render(scene, draft := Path(folder, "view.png"))
            image = bpy.data.images.load(str(draft))
            pictures.append(np.array(image.pixels, np.float32).reshape(*_ON_A_SHEET[::-1], 4))
            bpy.data.images.remove(image)
        _save_sheet(pictures, scene, path)


@contextmanager
def _studio(
    root: Object, summary: LevelSummary, unit: float, size: tuple[int, int], has_caption: bool = False
) -> Iterator[tuple[Any, dict[str, Matrix]]]:
    """A scene with the level and a camera, and the camera's place for each room."""
    shown = [it for it in descendants(root) if it.get(KIND) not in HELPER_KINDS]
    with staged([root, *shown]) as scene:
        eyes = _eyes(summary, unit, shown)
        lens: Any = bpy.data.cameras.new("Undercroft Camera")
        lens.angle, lens.clip_start, lens.clip_end = _FIELD, 0.01 / unit, 1000 / unit
        camera = bpy.data.objects.new(lens.name, lens)
        carried = [_caption(unit)] if has_caption else []
        carried += [] if any(it.type == "LIGHT" for it in shown) else [_headlamp(unit)]
        for obj in carried:
            obj.parent = camera
        inks = [slot.material for it in carried for slot in it.material_slots if slot.material]
        try:
            with rigged(scene, camera, carried, size):
                _let_light_bounce(scene, unit)
                yield scene, eyes
        finally:
            remove_blocks(inks)


def _eyes(summary: LevelSummary, unit: float, objects: Sequence[Object]) -> dict[str, Matrix]:
    """For each room: just inside the door by which a player first comes in, and looking at its middle."""
    rooms = {it["id"]: it for it in summary.graph.get("rooms", ())}
    anchors = {it["uc_room"]: it.matrix_world.translation for it in objects if it.get(KIND) == "anchor"}
    ways: dict[str, list[tuple[tuple[Any, ...], Vector]]] = {it: [] for it in anchors if it in rooms}
    for door in (it for it in objects if it.get(KIND) == "door" and not it.get("uc_trapdoor")):
        ends, step = (door["uc_from"], door["uc_to"]), door.matrix_world.col[1].xyz.normalized()
        for (name, beyond), inward in zip((ends, ends[::-1]), (-step, step), strict=True):
            if name in ways and beyond in rooms:
                rank = bool(door.get("uc_secret")), _depth_beyond(name, rooms[beyond], rooms), beyond
                ways[name].append((rank, door.matrix_world.translation + inward * _INSIDE / unit))
    up, found = Vector((0, 0, _EYE * summary.player.height / unit)), {}
    for name, own in ways.items():
        spot = min(own, key=lambda it: it[0])[1] if own else anchors[name]
        ahead = anchors[name] - spot
        pitch = max(min(math.atan2(ahead.z, ahead.xy.length), _STEEPEST), -_STEEPEST) - math.radians(3)
        turn = Matrix.Rotation(math.atan2(-ahead.x, ahead.y), 4, "Z")
        found[name] = Matrix.Translation(spot + up) @ turn @ Matrix.Rotation(math.pi / 2 + pitch, 4, "X")
    return found


def _depth_beyond(name: str, beyond: Mapping[str, Any], rooms: Mapping[str, Any]) -> int:
    ends = (rooms[it] for it in beyond.get("connects") or (beyond["id"],) if it != name)
    return min(it.get("depth") or 0 for it in ends)


def _caption(unit: float) -> Object:
    near = 0.02 / unit
    caption = label_of("", (0, 0), 0.085 * near, ink_of((4, 4, 4)), "LEFT")
    caption.location, caption.visible_diffuse = Vector((-0.96, -0.52, -1)) * near, False
    return caption


def _headlamp(unit: float) -> Object:
    light: Any = bpy.data.lights.new("Undercroft Headlamp", "POINT")
    light.energy = _HEADLAMP_WATTS
    lamp = bpy.data.objects.new(light.name, light)
    lamp.location = Vector((0.2, 0.1, -0.5)) / unit
    return lamp


def _let_light_bounce(scene: Any, unit: float) -> None:
    import _cycles  # type: ignore[import-not-found]

    cycles = scene.cycles
    # Some builds of Blender have no denoiser, and need more samples.
    cycles.use_denoising = _cycles.with_openimagedenoise
    cycles.samples, cycles.max_bounces, cycles.use_light_tree = 6 if cycles.use_denoising else 48, 3, True
    cycles.caustics_reflective = cycles.caustics_refractive = False
    # A lamp's light falls off by Blender's units, whatever their length.
    cycles.sample_clamp_indirect, scene.view_settings.exposure = 4 * unit**2, 0.2 - 2 * math.log2(unit)
    scene.view_settings.view_transform = "Khronos PBR Neutral"


def _save_sheet(pictures: Sequence[np.typing.NDArray[np.float32]], scene: Any, path: Path) -> None:
    (width, height), columns = _ON_A_SHEET, math.ceil(math.sqrt(len(pictures)))
    rows = math.ceil(len(pictures) / columns)
    pixels = np.zeros((rows * height, columns * width, 4), np.float32)
    for number, picture in enumerate(pictures):
        # An image's rows run from its bottom up.
        y, x = (rows - 1 - number // columns) * height, number % columns * width
        pixels[y + 2 : y + height - 2, x + 2 : x + width - 2] = picture[2:-2, 2:-2]
    pixels[..., 3] = 1
    sheet: Any = bpy.data.images.new("Undercroft Sheet", columns * width, rows * height)
    try:
        sheet.pixels.foreach_set(pixels.ravel())
        scene.view_settings.view_transform, scene.view_settings.exposure = "Standard", 0
        save_image(sheet, scene, path)
    finally:
        bpy.data.images.remove(sheet)
