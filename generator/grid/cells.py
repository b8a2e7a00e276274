"""Where the cells of a grid stand, in meters."""

import math

import numpy as np

from ..common.arrays import Floats, Indices, unit
from ..common.lattice import ring_of
from ..common.matrices import translation
from ..kits.module_spec import Module
from ..schema.shared_keys import KitSource
from .spec import GridSpec, QuadMesh


def centers_of(spec: GridSpec, positions: Indices) -> Floats:
    """The middle of each cell's bottom, on a square or hexagonal grid."""
    return _centers(spec, positions + np.array((*spec.grid.origin, 0)))


def spots_of(spec: GridSpec, positions: Indices) -> Floats:
    """The middle of the foot of each cell's column, in cell widths."""
    feet = positions * (1, 1, 0)
    middles = corners_of(spec, feet)[:, 0].mean(axis=1) if spec.grid.mesh else centers_of(spec, feet)
    return np.asarray(middles / spec.build.cell_size)


def step_to(spec: GridSpec, positions: Indices) -> Floats:
    """The offset in meters from the cell [0, 0, 0] of a module to some cells beside it."""
    return np.asarray(_centers(spec, positions) - _centers(spec, np.zeros((1, 3), np.intp)))


def _centers(spec: GridSpec, positions: Indices) -> Floats:
    x, y, z = positions.T
    if spec.grid.shape == "hex":
        plan = x + 0.5 + y % 2 / 2, (1.5 * y + 1) / math.sqrt(3)
    else:
        plan = x + 0.5, y + 0.5
    return np.asarray(np.column_stack((*plan, z)) * spec.build.cell_box)


def corners_of(spec: GridSpec, positions: Indices) -> Floats:
    """The corners of cells, indexed by cell, by bottom or top, and by corner as in `ring_of`."""
    height = spec.build.layer_height
    if mesh := spec.grid.mesh:
        points, faces = np.array(mesh.vertices), np.roll(mesh.faces, -1, axis=1)[positions[:, 0]]
        lifts = (positions[:, 2:] + (0, 1)) * height
        return np.asarray(points[faces][:, None] + lifts[:, :, None, None] * _normals(mesh)[faces][:, None])
    ring = np.pad(ring_of(spec.grid.lattice.walls, spec.build.cell_size) * _oblong(spec), ((0, 0), (0, 1)))
    return np.asarray(centers_of(spec, positions)[:, None, None] + (ring, np.add(ring, (0, 0, height))))


def _oblong(spec: GridSpec) -> tuple[float, float]:
    return 1, spec.build.cell_box[1] / spec.build.cell_size


def _normals(mesh: QuadMesh) -> Floats:
    points, faces = np.array(mesh.vertices), np.array(mesh.faces)
    a, b, c, d = points[faces.T]
    sums = np.zeros_like(points)
    np.add.at(sums, faces, unit(np.cross(c - a, d - b))[:, None])
    return unit(sums)


def kit_frame(spec: GridSpec) -> Floats:
    """The matrix from a piece's origin to the middle of the bottom of its cell [0, 0, 0]."""
    return translation(*np.subtract((spec.kit or KitSource()).origin, (0.5, 0.5, 0)) * spec.build.cell_box)


def part_centers(spec: GridSpec, module: Module) -> Floats:
    """The offset in meters from a module's cell [0, 0, 0] to each of its cells."""
    return step_to(spec, np.array([part.at for part in module.parts]))
