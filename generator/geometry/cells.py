"""Where the cells of a grid stand, in meters."""

import math

import numpy as np

from ..arrays import Floats, Indices, unit
from ..lattice import Lattice
from ..spec.grid_model import GridSpec, Module, QuadMesh
from ..spec.kit_model import KitSource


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


def translation(x: float, y: float, z: float) -> Floats:
    matrix = np.eye(4)
    matrix[:3, 3] = x, y, z
    return matrix


def transform_matrix(lattice: Lattice, transform: int) -> Floats:
    angle, matrix = math.tau * transform / lattice.walls, np.eye(4)
    cosine, sine = round(math.cos(angle), 15), round(math.sin(angle), 15)
    matrix[:2, :2] = (cosine, -sine), (sine, cosine)
    matrix[:2, 0] *= -1 if transform >= lattice.walls else 1
    return matrix


def kit_frame(spec: GridSpec) -> Floats:
    """From a piece's origin to the middle of the bottom of its cell [0, 0, 0]."""
    x, y, z = (spec.kit or KitSource()).origin
    return translation(
        (x - 0.5) * spec.build.cell_size, (y - 0.5) * spec.build.cell_size, z * spec.build.layer_height
    )


def part_centers(spec: GridSpec, module: Module) -> Floats:
    """From the module's cell [0, 0, 0] to each of its cells."""
    centers = centers_of(spec, np.array([(0, 0, 0), *(part.at for part in module.parts)]))
    return np.asarray(centers[1:] - centers[0])


def bent(points: Floats, corners: Floats, spec: GridSpec) -> Floats:
    """Points from the middle of a square cell's bottom, carried into each cell that has these corners."""
    x, y = (points[:, :2] / spec.build.cell_size + 0.5).T
    z = points[:, 2] / spec.build.layer_height
    flat = np.column_stack((x * (1 - y), x * y, (1 - x) * y, (1 - x) * (1 - y)))
    return np.asarray(np.hstack((flat * (1 - z[:, None]), flat * z[:, None])) @ corners.reshape(-1, 8, 3))
