"""Small meshes made of six-sided blocks."""

from collections.abc import Sequence

import numpy as np

from ...common.arrays import Floats
from ..mesh import Material, Mesh
from .faces import world_uvs

# Corners of a block are numbered by bits: 1 is east, 2 is north and 4 is up.
_FACES = np.array(((0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)))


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
