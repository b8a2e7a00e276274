"""What the overlay shows for a fill: its volume, sockets, pins, search and contradictions."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector

from ...generator import GridLevel, GridSpec
from ...generator.common.arrays import Floats
from ...generator.common.lattice import Position
from ...generator.common.palette import Color, module_color, socket_colors
from ...generator.grid.cells import corners_of, kit_frame
from ...generator.grid.modules.deriving import ShownFace
from ...generator.kits.sockets import AIR
from ..common.marks import DARK, DOOR, ERROR, MAIN_PATH, NEUTRAL, TEXT, WARNING, Dot, Label, Line, Marks
from ..levels.properties import unit_of
from ..levels.status import Status
from .active import FillView, view_of

_MOST_DOTS = 4000
_MOST_CELLS_OUTLINED = 50


def fill_marks(fill: Object, shown: str | None, status: Status) -> Marks:
    """The marks for a fill. `shown` names the module whose profiles are drawn."""
    marks, seen = Marks(), view_of(status)
    if not seen or not seen.spec:
        return marks
    spec, grid = seen.spec, fill.matrix_world @ seen.corner
    if status.searching:
        _mark_search(marks, spec, status.searching, grid)
    else:
        _mark_kit(marks, seen, spec, shown, unit_of(fill))
    if fill.visible_get():
        _mark_volume(marks, spec, grid)
        for middle in _corners(spec, seen.pins, grid).mean(axis=(1, 2)).tolist() if seen.pins else ():
            marks.dots += [Dot(Vector(middle), DARK, 7), Dot(Vector(middle), MAIN_PATH, 5.5)]
        for problem in status.problems:
            _mark_trouble(marks, spec, problem.cells, grid, ERROR if problem.severity == "error" else WARNING)
    return marks


def _corners(spec: GridSpec, cells: Sequence[Position] | Floats, grid: Matrix) -> Floats:
    return np.asarray(corners_of(spec, np.array(cells)) @ np.array(grid.to_3x3()).T + grid.translation)


def _prism(marks: Marks, corners: Floats, color: Color, width: float) -> None:
    bottom, top = ([Vector(it) for it in ring] for ring in corners.tolist())
    marks.outline(bottom, color, width)
    marks.outline(top, color, width)
    marks.lines += [Line(*ends, color, width) for ends in zip(bottom, top, strict=True)]


def _mark_volume(marks: Marks, spec: GridSpec, grid: Matrix) -> None:
    if spec.grid.mesh:
        return
    x, y, z = (it - 1 for it in spec.grid.extent)
    points = corners_of(spec, np.array([(0, 0, 0), (x, min(y, 1), 0), (x, y, z)])).reshape(-1, 3)
    (west, south, low), (east, north, high) = points.min(axis=0), points.max(axis=0)
    ring = [(west, south), (east, south), (east, north), (west, north)]
    _prism(marks, np.array([[grid @ Vector((*it, z)) for it in ring] for z in (low, high)]), NEUTRAL, 1)


def _mark_trouble(
    marks: Marks, spec: GridSpec, cells: Sequence[Position], grid: Matrix, color: Color
) -> None:
    inside = [it for it in cells if all(0 <= a < b for a, b in zip(it, spec.grid.extent, strict=True))]
    for cell in inside[:_MOST_CELLS_OUTLINED]:
        (corners,) = _corners(spec, [cell], grid)
        _prism(marks, corners, DARK, 7)
        _prism(marks, corners, color, 4)
        marks.labels.insert(0, Label(Vector(corners.mean(axis=(0, 1))), " ".join(map(str, cell)), color))


def _mark_search(marks: Marks, spec: GridSpec, level: GridLevel, grid: Matrix) -> None:
    names = [it for it in dict.fromkeys(tile.module for tile in level.tiles) if not spec.is_empty(it)]
    cells, held = level.cells_of(names)
    if len(cells):
        colors = [module_color(it, spec.module(it).color) for it in names]
        stride = 1 + len(cells) // _MOST_DOTS
        middles = _corners(spec, cells[::stride].tolist(), grid).mean(axis=(1, 2)).tolist()
        marks.dots += [Dot(Vector(at), colors[it], 5) for at, it in zip(middles, held[::stride], strict=True)]


def _mark_kit(marks: Marks, seen: FillView, spec: GridSpec, shown: str | None, unit: float) -> None:
    colors = socket_colors(face.socket.name for faces in seen.faces.values() for face in faces)
    unframe = Matrix.Translation((-kit_frame(spec)[:3, 3]).tolist())
    for object_name, name in seen.names.items():
        piece = bpy.data.objects.get(object_name)
        if not piece or not piece.visible_get():
            continue
        place = Matrix.Translation(piece.matrix_world.translation) @ Matrix.Scale(1 / unit, 4) @ unframe
        for face in seen.faces.get(name, ()):
            color, middle = colors[face.socket.name], place @ _middle(face)
            if face.is_exit:
                beyond = place @ (_middle(face) + Vector(face.normal * spec.build.cell_size / 5))
                marks.lines.append(Line(middle, beyond, DOOR, 3))
            if face.socket != AIR:
                marks.dots += [Dot(middle, DARK, 4.5), Dot(middle, color, 3.5)]
            if name == shown:
                ends = face.lines.tolist()
                marks.lines += [Line(place @ Vector(a), place @ Vector(b), color, 3) for a, b in ends]
                marks.labels.append(Label(middle, face.side.upper(), TEXT, 14))


def _middle(face: ShownFace) -> Vector:
    """Of its profile, which on a flat tile lies far below that of the face."""
    points = face.lines.reshape(-1, 3) if len(face.lines) else face.center[None]
    return Vector(((points.min(axis=0) + points.max(axis=0)) / 2).tolist())
