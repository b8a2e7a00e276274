"""Moves scale, shear and mirroring from nodes into meshes, since physics and lighting go wrong on them."""

from functools import cache

import numpy as np

from ..common.arrays import Floats
from .gltf.tree import GltfMesh, GltfNode, Motion, reshaped


def bake_scales(root: GltfNode) -> None:
    """Moves each node's scale into its mesh, which copies that are scaled alike still share.

    A marker keeps its size, which may mean something.
    """
    parts, baked = cache(_parts), cache(_baked)
    nodes = root.family()
    shapes = np.array([it.matrix for it in nodes])[:, :3, :3].round(5) + 0
    for node, rounded in zip(nodes, shapes, strict=True):
        if split := parts(rounded.tobytes()):
            turn, stretch = split
            node.matrix = node.matrix.copy()
            node.matrix[:3, :3] = turn
            node.motions = [_restretched(it, stretch) for it in node.motions]
            if node.mesh:
                node.mesh = baked(node.mesh, stretch.tobytes())
            elif not node.children and not node.light:
                node.scale = tuple(np.linalg.norm(stretch, axis=0).round(4).clip(1e-4).tolist())


def _parts(content: bytes) -> tuple[Floats, Floats] | None:
    """A rotation and what comes before it, unless that is nothing. A mirror image is taken in x."""
    matrix = np.frombuffer(content).reshape(3, 3)
    # Most pieces are only turned, each by an angle of its own, and that is quick to see.
    (xx, xy, xz), (yx, yy, yz), upward = matrix.tolist()
    is_upright = upward == [0, 0, 1] and xz == yz == 0
    if is_upright and (xx, xy) == (yy, -yx) and abs(xx * xx + xy * xy - 1) < 1e-4:
        return None
    turn, stretch = np.linalg.qr(matrix[:, ::-1])
    turn, stretch = turn[:, ::-1], stretch[::-1, ::-1]
    signs = np.where(stretch.diagonal() < 0, -1, 1)
    signs[0] *= round(np.linalg.det(turn * signs))
    stretch = (stretch * signs[:, None]).round(5) + 0
    return None if np.allclose(stretch, np.eye(3), atol=1e-4) else (turn * signs, stretch)


def _restretched(motion: Motion, stretch: Floats) -> Motion:
    """The same movement, for a node whose scale has been taken out."""
    (whole := np.eye(4))[:3, :3] = stretch
    return motion._replace(matrices=whole @ motion.matrices @ np.linalg.pinv(whole))


def _baked(mesh: GltfMesh, stretch: bytes) -> GltfMesh:
    return reshaped(mesh, np.frombuffer(stretch).reshape(3, 3))
