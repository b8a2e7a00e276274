"""A kit's own levels of detail, of which a game shows one at a time."""

import re

import numpy as np

from ...common.diagnostics import Diagnostic, listed
from ...scene.nodes import LOD_NAME
from ..gltf.tree import GltfNode

# The full mesh is shown up to so many times its size away, and at least so many meters.
_SIZES_AWAY, _NEAREST = 6, 15
# An engine script gives a simpler mesh its size back. Without the script, only the full one is seen.
_SHRUNK = (1e-4,) * 3


def arrange_lods(root: GltfNode, are_kept: bool) -> list[Diagnostic]:
    """Gives each level of detail its distances, or else leaves only the full meshes. Returns warnings."""
    dropped: set[str] = set()
    for parent in root.family():
        simpler = [it for it in parent.children if it.kind == "lod" and it.mesh]
        if simpler and are_kept:
            _give_ranges(parent, simpler)
        elif simpler:
            dropped.update(it.mesh.name for it in simpler if it.mesh)
            parent.children = [it for it in parent.children if it not in simpler]
    message = f"The export leaves out the simpler levels of detail {listed(sorted(dropped))}."
    fix = "They are kept for Godot and Unity, unless meshes are merged."
    return [Diagnostic("lost-feature", (), message, fix, severity="warning")] if dropped else []


def _give_ranges(parent: GltfNode, simpler: list[GltfNode]) -> None:
    full = [it for it in parent.children if it.mesh and _number(it) == 0] or [parent]
    size = max(float(np.ptp(it.mesh.triangles().reshape(-1, 3), axis=0).max()) for it in simpler if it.mesh)
    numbers = [0, *sorted({_number(it) or 1 for it in simpler})]
    ends = [round(max(_SIZES_AWAY * size, _NEAREST) * 2**rank, 1) for rank in range(len(numbers) - 1)]
    for node in (*full, *simpler):
        rank = numbers.index(_number(node) or 1) if node in simpler else 0
        # An end of 0 is none.
        node.extras |= {"uc_lod": rank, "uc_lod_begin": [0, *ends][rank], "uc_lod_end": [*ends, 0][rank]}
        node.scale = _SHRUNK if rank else node.scale


def _number(node: GltfNode) -> int | None:
    numbers = re.findall(LOD_NAME, node.name, re.IGNORECASE)
    return int(numbers[-1]) if numbers else None
