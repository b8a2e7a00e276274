"""Numbered faces in the level's frame, and the meshes that nodes get from them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...common.arrays import Floats, Indices, unit
from ..mesh import Material, Mesh
from ..nodes import Node


class Faces(NamedTuple):
    """Faces as rows of four vertex numbers, of which a triangle repeats its last.

    Those that are `built` are in a kept mesh already.
    """

    corners: Indices
    surfaces: Indices
    owners: Indices
    built: NDArray[np.bool_]


def joined(groups: Iterable[Faces]) -> Faces:
    """The faces of all these groups."""
    return Faces(*(np.concatenate(column) for column in zip(*groups, strict=True)))


def meshes_by_owner(
    vertices: Floats, faces: Faces, nodes: Sequence[Node | None], materials: Sequence[Sequence[Material]]
) -> Iterator[tuple[int, Node, Mesh]]:
    """Each owner's faces as a mesh in the frame of its node, if it has one.

    `materials` are by owner and surface.
    """
    order = np.flatnonzero(~faces.built)
    order = order[np.argsort(faces.owners[order], kind="stable")]
    corners, surfaces = faces.corners[order], faces.surfaces[order]
    uvs = world_uvs(vertices[corners]).astype(np.float32)
    is_corner = np.ones(corners.shape, bool)
    is_corner[:, 3] = corners[:, 3] != corners[:, 2]
    limits = np.searchsorted(faces.owners[order], np.arange(len(materials) + 1)).tolist()
    for index, (by_surface, node) in enumerate(zip(materials, nodes, strict=True)):
        own = slice(limits[index], limits[index + 1])
        if not node or own.start == own.stop:
            continue
        used, numbers = np.unique(corners[own][is_corner[own]], return_inverse=True)
        sizes = is_corner[own].sum(axis=1)
        slots, face_materials = np.unique(surfaces[own], return_inverse=True)
        mesh = Mesh(
            ((vertices[used] - node.matrix[:3, 3]) @ node.matrix[:3, :3]).astype(np.float32),
            numbers.astype(np.int32),
            (sizes.cumsum() - sizes).astype(np.int32),
            uvs[own][is_corner[own]],
            face_materials.astype(np.int32),
            tuple(by_surface[slot] for slot in slots),
        )
        yield index, node, mesh


def faced_mesh(
    points: Floats, faces: Sequence[Sequence[int]], slots: Sequence[int], materials: tuple[Material, ...]
) -> Mesh:
    """A mesh of faces of any size, with UVs along the axes. `slots` numbers each face's material."""
    sizes, corners = np.array(list(map(len, faces))), np.concatenate(faces)
    planes = np.repeat(points[[list(face[:3]) for face in faces]], sizes, axis=0)
    uvs = world_uvs(np.concatenate((planes, points[corners, None]), axis=1))[:, 3]
    return Mesh(
        points.astype(np.float32),
        corners.astype(np.int32),
        (sizes.cumsum() - sizes).astype(np.int32),
        uvs.astype(np.float32),
        np.array(slots, np.int32),
        materials,
    )


def world_uvs(faces: Floats) -> Floats:
    """UVs in meters along the level's axes, so that the grid runs on from room to room. None is mirrored."""
    nx, ny, nz = unit(np.cross(faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 1])).T[:, :, None]
    x, y, z = faces.transpose(2, 0, 1)
    is_flat = np.abs(nz) > 0.5
    return np.stack((np.where(is_flat, x * nz, y * nx - x * ny), np.where(is_flat, y, z)), axis=2)
