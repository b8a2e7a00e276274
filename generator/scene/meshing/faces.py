"""Numbered faces in the level's frame, and the meshes that nodes get from them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...common.arrays import Floats, Indices, cross, unit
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
    corners, owners = faces.corners[order], faces.owners[order]
    is_corner = np.ones(corners.shape, bool)
    is_corner[:, 3] = corners[:, 3] != corners[:, 2]
    sizes, uvs = is_corner.sum(axis=1), world_uvs(vertices[corners]).astype(np.float32)[is_corner]
    starts = np.append(0, sizes.cumsum()).astype(np.int32)
    used, numbers = _numbered_by_owner(corners[is_corner], owners.repeat(sizes), len(nodes))
    slots, face_materials = _numbered_by_owner(faces.surfaces[order], owners, len(nodes))
    limits = np.searchsorted(owners, np.arange(len(nodes) + 1)).tolist()
    for index, (by_surface, node) in enumerate(zip(materials, nodes, strict=True)):
        first, last = limits[index : index + 2]
        if not node or first == last:
            continue
        own_corners = slice(starts[first], starts[last])
        mesh = Mesh(
            ((vertices[used[index]] - node.matrix[:3, 3]) @ node.matrix[:3, :3]).astype(np.float32),
            numbers[own_corners],
            starts[first:last] - starts[first],
            uvs[own_corners],
            face_materials[first:last],
            tuple(by_surface[slot] for slot in slots[index].tolist()),
        )
        yield index, node, mesh


def _numbered_by_owner(
    values: Indices, owners: Indices, count: int
) -> tuple[list[Indices], NDArray[np.int32]]:
    """The different values of each owner in order, and each value's place among those of its owner."""
    span = values.max(initial=0) + 1
    keys, places = np.unique(owners.astype(np.int64) * span + values, return_inverse=True)
    firsts = np.searchsorted(keys, np.arange(count + 1) * span)
    different = keys % span
    by_owner = [different[first:last] for first, last in pairwise(firsts.tolist())]
    return by_owner, (places - firsts[owners]).astype(np.int32)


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
    nx, ny, nz = unit(cross(faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 1])).T[:, :, None]
    x, y, z = faces.transpose(2, 0, 1)
    is_flat = np.abs(nz) > 0.5
    return np.stack((np.where(is_flat, x * nz, y * nx - x * ny), np.where(is_flat, y, z)), axis=2)
