"""Small meshes made of six-sided blocks, or of prisms."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...common.arrays import Floats
from ..mesh import Material, Mesh
from .faces import faced_mesh, world_uvs

# Corners of a block are numbered by bits: 1 is east, 2 is north and 4 is up.
_FACES = np.array(((0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)))


class Prism(NamedTuple):
    """An upright solid over a convex ring that runs counterclockwise. Its bottom and top may slope."""

    ring: Floats
    bottoms: Floats | float
    tops: Floats | float


def block(low: Sequence[float], high: Sequence[float]) -> Floats:
    """The eight corners of a box, in the order that `block_mesh` expects."""
    xs, ys, zs = zip(low, high, strict=True)
    return np.array([(x, y, z) for z in zs for y in ys for x in xs])


def block_mesh(blocks: Sequence[Floats], material: Material, top: Material | None = None) -> Mesh:
    """Join blocks into one mesh. `top` is another material for their tops."""
    vertices = np.concatenate(blocks)
    faces = (_FACES + 8 * np.arange(len(blocks))[:, None, None]).reshape(-1, 4).astype(np.int32)
    return Mesh(
        vertices.astype(np.float32),
        faces.ravel(),
        np.arange(0, faces.size, 4, dtype=np.int32),
        world_uvs(vertices[faces]).reshape(-1, 2).astype(np.float32),
        ((np.arange(len(faces)) % len(_FACES) == 1) & bool(top)).astype(np.int32),
        (material, top) if top else (material,),
    )


def prism_mesh(prisms: Sequence[Prism], material: Material, top: Material | None = None) -> Mesh:
    """Join prisms into one mesh, in which each is a closed part. `top` is another material for their tops."""
    points, faces, are_tops = list[Floats](), list[Sequence[int]](), list[bool]()
    for ring, bottoms, tops in prisms:
        first, count = faces[-1][-1] + 1 if faces else 0, len(ring)
        low, high = range(first, first + count), range(first + count, first + 2 * count)
        points += (np.column_stack((ring, np.broadcast_to(it, count))) for it in (bottoms, tops))
        faces += (*((low[n - 1], low[n], high[n], high[n - 1]) for n in range(count)), low[::-1], high)
        are_tops += [False] * (count + 1) + [bool(top)]
    return faced_mesh(np.concatenate(points), faces, are_tops, (material, top) if top else (material,))
