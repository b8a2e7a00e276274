"""A second set of UVs for baked light, unwrapped by xatlas."""

import time
from collections import deque
from contextlib import closing
from dataclasses import replace

import numpy as np

from ...common.diagnostics import Diagnostic, listed
from ..gltf.tree import UNSEEN, Entry, GltfMesh, GltfNode, Primitive

# As in Godot, whose texels are 0.2 m wide unless they are changed.
_TEXELS_PER_METER = 5
_MOST_TRIANGLES = 200_000
# Between two islands, in texels.
_PADDING = 2
_UVS = "TEXCOORD_1"
_SECONDS_TO_REST = 0.1


class _UsedAtlases:
    """Keeps each atlas alive until its threads have gone to sleep.

    On being freed, an atlas of xatlas 0.0.11 wakes its threads without taking their lock. One that is just
    going to sleep misses that, and is waited for without end.
    """

    def __init__(self) -> None:
        self._resting: deque[tuple[float, object]] = deque()

    def add(self, atlas: object) -> None:
        """Takes over an atlas that has done its work, and frees those that have rested."""
        now = time.monotonic()
        while self._resting and self._resting[0][0] < now:
            self._resting.popleft()
        self._resting.append((now + _SECONDS_TO_REST, atlas))

    def close(self) -> None:
        """Frees them all, once the last has rested."""
        if self._resting:
            time.sleep(max(self._resting[-1][0] - time.monotonic(), 0))
        self._resting.clear()


def add_lightmap_uvs(root: GltfNode) -> list[Diagnostic]:
    """Gives each mesh that stands still UVs with no overlap, and notes their map's size. Returns warnings."""
    made: dict[GltfMesh, tuple[GltfMesh, int]] = {}
    left: dict[str, set[str]] = {}
    moving = {it for top in root.family() if top.motions or top.kind == "door_leaf" for it in top.family()}
    with closing(_UsedAtlases()) as used:
        for node in root.family():
            is_left_out = node in moving or node.kind == "occluder"
            if not (mesh := node.mesh) or is_left_out or mesh.primitives[0].material is UNSEEN:
                continue
            if reason := _why_not(mesh):
                left.setdefault(reason, set()).add(mesh.name)
            else:
                made[mesh] = made.get(mesh) or _unwrapped(mesh, used)
                node.mesh, node.extras["uc_lightmap_size"] = made[mesh]
    return [
        Diagnostic(
            "lost-feature",
            (),
            f"No lightmap UVs were made for {listed(sorted(names))}.",
            fix,
            severity="warning",
        )
        for fix, names in left.items()
    ]


def _why_not(mesh: GltfMesh) -> str:
    if sum(len(it.triangles) for it in mesh.primitives) > _MOST_TRIANGLES:
        return f"A mesh may have {_MOST_TRIANGLES:,} triangles at most, so merge by smaller chunks."
    if any(_reads_second_uvs(it.material) for it in mesh.primitives):
        return "A material reads the second UV map, which a lightmap needs for itself."
    return ""


def _reads_second_uvs(value: object) -> bool:
    value = value.data if isinstance(value, Entry) else value
    return isinstance(value, dict) and (
        value.get("texCoord") == 1 or any(map(_reads_second_uvs, value.values()))
    )


def _unwrapped(mesh: GltfMesh, used_atlases: _UsedAtlases) -> tuple[GltfMesh, int]:
    """The mesh with its vertices split along the islands' seams, and the side of its square map in texels."""
    # Only here, since few exports need it.
    import xatlas

    points = [it.attributes["POSITION"] for it in mesh.primitives]
    firsts = np.cumsum([0, *map(len, points)])
    triangles = [it.triangles + first for it, first in zip(mesh.primitives, firsts, strict=False)]
    atlas, packing = xatlas.Atlas(), xatlas.PackOptions()
    packing.texels_per_unit, packing.padding = _TEXELS_PER_METER, _PADDING
    atlas.add_mesh(np.concatenate(points), np.concatenate(triangles).astype(np.uint32))
    atlas.generate(pack_options=packing)
    used_atlases.add(atlas)
    originals, corners, uvs = atlas[0]
    side = max(atlas.width, atlas.height, 1)
    uvs = (np.nan_to_num(uvs) * (atlas.width, atlas.height) / side).astype(np.float32)
    primitives = []
    ends = np.cumsum(list(map(len, triangles)))[:-1]
    for old, first, own in zip(mesh.primitives, firsts, np.split(corners, ends), strict=False):
        used, numbers = np.unique(own, return_inverse=True)
        kept = {name: it[originals[used] - first] for name, it in old.attributes.items()}
        # Sets of UVs are numbered without a gap.
        attributes = {"TEXCOORD_0": uvs[used]} | kept | {_UVS: uvs[used]}
        primitives.append(Primitive(attributes, numbers.reshape(-1, 3), old.material))
    return replace(mesh, primitives=primitives), side
