"""Where the cells of a grid stand, in meters."""

import math

import numpy as np

from ..spec.grid_model import GridSpec, QuadMesh
from .meshes import Floats, Indices, unit


def ring_of(walls: int, across: float) -> Floats:
    """Corners around (0, 0), with opposite walls this far apart. Side n starts at corner n."""
    angles = (np.arange(walls) - 0.5) * math.tau / walls
    radius = across / 2 / math.cos(math.pi / walls)
    return np.column_stack((radius * np.cos(angles), radius * np.sin(angles)))


def centers_of(spec: GridSpec, positions: Indices) -> Floats:
    """The middle of each cell's bottom, on a square or hexagonal grid."""
    x, y, z = positions.T
    if spec.grid.shape == "hex":
        plan = x + 0.5 + y % 2 / 2, (1.5 * y + 1) / math.sqrt(3)
    else:
        plan = x + 0.5, y + 0.5
    return np.column_stack((*(it * spec.build.cell_size for it in plan), z * spec.build.layer_height))


def corners_of(spec: GridSpec, positions: Indices) -> Floats:
    """By cell, bottom or top, and corner as in `ring_of`."""
    height = spec.build.layer_height
    if mesh := spec.grid.mesh:
        points, faces = np.array(mesh.vertices), np.roll(mesh.faces, -1, axis=1)[positions[:, 0]]
        lifts = (positions[:, 2:] + (0, 1)) * height
        return np.asarray(points[faces][:, None] + lifts[:, :, None, None] * _normals(mesh)[faces][:, None])
    ring = np.pad(ring_of(spec.grid.lattice.walls, spec.build.cell_size), ((0, 0), (0, 1)))
    return np.asarray(centers_of(spec, positions)[:, None, None] + (ring, np.add(ring, (0, 0, height))))


def _normals(mesh: QuadMesh) -> Floats:
    points, faces = np.array(mesh.vertices), np.array(mesh.faces)
    a, b, c, d = points[faces.T]
    sums = np.zeros_like(points)
    np.add.at(sums, faces, unit(np.cross(c - a, d - b))[:, None])
    return unit(sums)
