"""Cuts a mesh at a plane."""

from dataclasses import replace
from itertools import product

import numpy as np

from ..mesh import Mesh
from ..nodes import Plane

# In meters. A corner this near to the plane lies in it.
_TOLERANCE = 1e-4


def cut_off(mesh: Mesh, plane: Plane) -> Mesh:
    """The mesh without what lies beyond the plane. The cut is left open, since it lies inside a wall."""
    return _cut(mesh, plane, (1,))


def sliced(mesh: Mesh, plane: Plane) -> Mesh:
    """The whole mesh, with each face that crosses the plane split in two."""
    return _cut(mesh, plane, (1, -1))


def _cut(mesh: Mesh, plane: Plane, ways: tuple[int, ...]) -> Mesh:
    # A row for each corner: its position, then its UV.
    rows = np.hstack((mesh.vertices[mesh.corners], mesh.uvs), dtype=float)
    heights = (rows[:, :3] @ plane[:3] + plane[3]) / np.linalg.norm(plane[:3])
    heights[np.abs(heights) < _TOLERANCE] = 0
    kept, sizes, materials = [], [], []
    faces = zip(mesh.face_starts, mesh.face_sizes, mesh.face_materials, strict=True)
    for (start, size, material), way in product(faces, ways):
        if way < 0 and heights[start : start + size].max() <= 0:
            continue
        face = []
        for here in range(start, start + size):
            after = start + (here + 1 - start) % size
            if way * heights[here] <= 0:
                face.append(rows[here])
            if heights[here] * heights[after] < 0:
                share = heights[here] / (heights[here] - heights[after])
                face.append(rows[here] + (rows[after] - rows[here]) * share)
        if len(face) >= 3:
            kept += face
            sizes.append(len(face))
            materials.append(material)
    rows = np.reshape(kept, (-1, 5))
    vertices, corners = np.unique(rows[:, :3].astype(np.float32), axis=0, return_inverse=True)
    return replace(
        mesh,
        vertices=vertices,
        corners=corners.ravel().astype(np.int32),
        face_starts=(np.cumsum(sizes) - sizes).astype(np.int32),
        uvs=rows[:, 3:].astype(np.float32),
        face_materials=np.array(materials, np.int32),
    )
