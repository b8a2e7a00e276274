"""A picture of every piece of a kit, with its name and the verdict on it."""

import math
import textwrap
from collections.abc import Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector

from ....generator.kits.shape import Shape
from ....generator.kits.thumbnails import POSE
from ...common.stage import staged
from ...sync.art.materials import node_tree_of
from .preview import render

# A piece takes a square of side 1, over its name.
_PIXELS, _MOST_PIXELS, _LEAST_COLUMNS = 170, 8000, 8
_ROW, _HEADING, _LETTERS = 1.3, 0.42, 22
_POSE = Matrix(POSE.tolist()).to_4x4()
_INKS = {"used": (1, 1, 1), "spare": (0.45, 0.45, 0.45), "unused": (0.8, 0.35, 0.25)}


def render_sheet(
    pieces: Mapping[str, Object], shapes: Mapping[str, Shape], verdicts: Mapping[str, str], path: Path
) -> None:
    """Renders the sheet into a PNG file. It moves the pieces and leaves its labels, so use a scratch file."""
    inks = {name: ink_of(color) for name, color in _INKS.items()}
    names = sorted(
        pieces, key=lambda it: (list(_INKS).index(_state(verdicts[it])), _use(verdicts[it]), it.casefold())
    )
    columns, top = max(_LEAST_COLUMNS, round(math.sqrt(1.6 * len(names)))), 0.0
    shown, column = [it for piece in pieces.values() for it in (piece, *piece.children_recursive)], 0
    for use, group in groupby(names, lambda it: _use(verdicts[it])):
        own, ink = list(group), inks[_state(use)]
        # A small group shares its row with the one before.
        if column and column + len(own) > columns:
            top, column = top - _HEADING - _ROW, 0
        shown.append(label_of(use.capitalize(), (column + 0.06, top - 0.3), 0.17, ink, "LEFT"))
        for name in own:
            if column == columns:
                top, column = top - _ROW, 0
            middle = Vector((column + 0.5, top - _HEADING - 0.45, 0))
            _pose(pieces[name], shapes[name], middle)
            lines = [
                *textwrap.wrap(name, _LETTERS)[:2],
                *textwrap.wrap(verdicts[name].partition(": ")[2], _LETTERS + 4),
            ]
            shown.append(label_of("\n".join(lines), (middle.x, middle.y - 0.53), 0.09, ink, "CENTER"))
            column += 1
        if len(own) > columns - 2:
            column = columns
    height = _HEADING + _ROW - top
    lens = bpy.data.cameras.new("Undercroft Camera")
    lens.type, lens.ortho_scale = "ORTHO", max(columns, height)
    camera = bpy.data.objects.new(lens.name, lens)
    camera.location = columns / 2, -height / 2, 5
    pixels = min(_PIXELS, _MOST_PIXELS / lens.ortho_scale)
    with staged(shown) as scene:
        render(
            scene,
            camera,
            [(-0.5, -0.45, 0), (0, 0, 0)],
            (round(columns * pixels), round(height * pixels)),
            path,
        )


def _use(verdict: str) -> str:
    return verdict.partition(":")[0]


def _state(verdict: str) -> str:
    return next((it for it in _INKS if verdict.startswith(it)), "used")


def _pose(piece: Object, shape: Shape, middle: Vector) -> None:
    """Turns a piece to be seen from its front and above, and fits it into its square."""
    points = shape.triangles.reshape(-1, 3) @ POSE.T if len(shape.triangles) else np.eye(3)
    scale = 0.82 / max(float(np.ptp(points[:, :2], axis=0).max()), 1e-6)
    center = Vector(((points.min(axis=0) + points.max(axis=0)) / 2).tolist())
    stance = piece.matrix_world.to_3x3().to_4x4()
    piece.matrix_world = Matrix.Translation(middle - center * scale) @ Matrix.Scale(scale, 4) @ _POSE @ stance


def ink_of(color: tuple[float, ...]) -> bpy.types.Material:
    """A material that shows this color in any light."""
    material = bpy.data.materials.new("Undercroft Ink")
    inputs: Any = next(it for it in node_tree_of(material).nodes if it.type == "BSDF_PRINCIPLED").inputs
    inputs["Base Color"].default_value, inputs["Specular IOR Level"].default_value = (0, 0, 0, 1), 0
    inputs["Emission Color"].default_value, inputs["Emission Strength"].default_value = (*color, 1), 1
    cycles: Any = material.cycles
    cycles.emission_sampling = "NONE"
    return material


def label_of(text: str, at: tuple[float, float], size: float, ink: bpy.types.Material, align: str) -> Object:
    """A text that casts no shadow."""
    curve: Any = bpy.data.curves.new("Undercroft Label", "FONT")
    curve.body, curve.size, curve.align_x, curve.resolution_u = text, size, align, 2
    curve.materials.append(ink)
    label = bpy.data.objects.new(curve.name, curve)
    label.location, label.visible_shadow = (*at, 1), False
    return label
