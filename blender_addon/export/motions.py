"""Samples an object's clips for the glTF. The scene's frame is not changed."""

import math
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Euler, Matrix, Quaternion

from ...generator.export.gltf.tree import Motion
from ..common.clips import ANIMATED_SOURCE, MOVING_PATHS, curves_by_action
from ..common.hierarchy import MIRROR
from ..common.names import without_number
from ..sync.wanted import FLIPPED

# A longer clip is sampled less often than once a frame.
_MOST_SAMPLES = 2000


class MotionReader:
    """Reads how a level's objects move. Copies of one source share what was read."""

    def __init__(self) -> None:
        self._read: dict[Object, list[Motion]] = {}

    def motions_of(self, obj: Object) -> list[Motion]:
        """An object's own clips, or else those of the object that it is a copy of."""
        source = obj if obj.animation_data else bpy.data.objects.get(obj.get(ANIMATED_SOURCE, ""))
        if not source:
            return []
        if source not in self._read:
            clips = (_sampled(source, *it) for it in _moving_curves(source))
            self._read[source] = [it for it in clips if not np.allclose(it.matrices, np.eye(4), atol=1e-5)]
        mirror = np.array(MIRROR if source != obj and obj.get(FLIPPED) else Matrix())
        return [it._replace(matrices=mirror @ it.matrices @ mirror) for it in self._read[source]]


def _moving_curves(obj: Object) -> list[tuple[str, list[Any]]]:
    """By clip. An importer names the track after the clip, and the action after the object too."""
    data: Any = obj.animation_data
    tracks = {it.strips[0].action: it.name for it in data.nla_tracks if len(it.strips) == 1} if data else {}
    found = {}
    for action, curves in curves_by_action(obj).items():
        name = tracks.get(action, "NlaTrack")
        name = without_number(action.name) if name.startswith(("NlaTrack", "[Action Stash]")) else name
        if moving := [it for it in curves if it.data_path in MOVING_PATHS and not it.mute]:
            found[action.name if name in found else name] = moving
    return list(found.items())


def _sampled(obj: Object, clip: str, curves: list[Any]) -> Motion:
    render: Any = bpy.context.scene and bpy.context.scene.render
    first, last = min(it.range()[0] for it in curves), max(it.range()[1] for it in curves)
    frames = np.linspace(first, last, min(math.ceil(last - first) + 1, _MOST_SAMPLES))
    values = {path: list(getattr(obj, path)) for path in MOVING_PATHS}
    from_rest, matrices = _matrix(values, obj.rotation_mode).inverted_safe(), []
    for frame in frames.tolist():
        for curve in curves:
            values[curve.data_path][curve.array_index] = curve.evaluate(frame)
        matrices.append(from_rest @ _matrix(values, obj.rotation_mode))
    return Motion(clip, (frames - first) * render.fps_base / render.fps, np.array(matrices, float))


def _matrix(values: dict[str, Any], mode: Any) -> Matrix:
    turn: Any
    if mode == "QUATERNION":
        turn = Quaternion(values["rotation_quaternion"]).normalized()
    elif mode == "AXIS_ANGLE":
        turn = Quaternion(values["rotation_axis_angle"][1:], values["rotation_axis_angle"][0])
    else:
        turn = Euler(values["rotation_euler"], mode)
    return Matrix.LocRotScale(values["location"], turn, values["scale"])
