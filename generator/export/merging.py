"""Joins the meshes of a room or a chunk, for fewer nodes and draw calls."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

import numpy as np

from ..common.arrays import Floats
from ..common.matrices import translation
from ..scene.nodes import KIND, ROOM_KINDS
from .gltf.tree import GltfMesh, GltfNode, Primitive, joined, placed

# A ladder is not among them, since a game must find it.
_MERGED = (
    "piece",
    "floor",
    "prop",
    "blocker",
    "upper_floor",
    "infill",
    "stairs",
    "railing",
    "frame",
    "support",
    "collider",
    "module",
    "",
)


def group_by_chunk(root: GltfNode, size: float) -> None:
    """Moves what could be merged into the cube that holds its origin. A room stays, without its mesh."""
    chunks: dict[tuple[int, ...], GltfNode] = {}
    for room in [it for it in root.children if it.kind in ROOM_KINDS and it.mesh]:
        room.children.append(GltfNode(room.name, room.matrix, {KIND: "piece"}, room.mesh, solid=room.solid))
        room.mesh = room.solid = None
    is_merged = any(it.is_merged for it in root.children if it.kind == "chunk")
    for chunk in (it for it in root.children if it.kind == "chunk"):
        chunk.extras[KIND] = "piece"
    members = _taken_from(root, keeps_families=True)
    spots = np.array([it.matrix[:3, 3] for it in members]).reshape(-1, 3)
    for node, at in zip(members, map(tuple, np.floor(spots / size + 1e-4).astype(int).tolist()), strict=True):
        if at not in chunks:
            chunks[at] = GltfNode(
                "_".join(map(str, ("chunk", *at))), translation(*np.multiply(at, size)), {KIND: "chunk"}
            )
        chunks[at].children.append(node)
        chunks[at].is_merged = is_merged
    root.children += (chunks[at] for at in sorted(chunks))


def merge_meshes(root: GltfNode, everywhere: bool, keeps_pieces: bool) -> None:
    """Joins the meshes of each room and chunk, or only of the chunks that were merged in Blender.

    Ceilings stay apart, so that they can be hidden.
    """
    for holder in root.children:
        if (everywhere and holder.kind in (*ROOM_KINDS, "chunk")) or holder.is_merged:
            members = _taken_from(holder, keeps_families=False)
            if ceilings := [it for it in members if it.kind == "ceiling"]:
                room = {key: it for key, it in holder.extras.items() if key in ("uc_room", "uc_floor")}
                _merge(holder.add(f"{holder.name}_ceiling", "ceiling", **room), ceilings, keeps_pieces)
            _merge(holder, [holder, *(it for it in members if it.kind != "ceiling")], keeps_pieces)


def _taken_from(holder: GltfNode, keeps_families: bool) -> list[GltfNode]:
    """Takes out what has nothing to it but its looks. A marker or light below that moves up."""
    taken, left, waiting = list[GltfNode](), [], holder.children
    for node in waiting:
        is_fixed = not (node.has_own_properties or node.motions)
        is_plain = is_fixed and node.kind in (*_MERGED, "ceiling")
        if not is_plain or not (node.mesh or node.solid or node.children):
            left.append(node)
            taken += _taken_from(node, keeps_families) if node.kind in ROOM_KINDS else ()
        elif keeps_families and not node.is_merged and (node.mesh or node.solid):
            taken.append(node)
        else:
            taken.append(node)
            waiting += node.children
            node.children = []
    holder.children = left
    return [it for it in taken if it.mesh or it.solid]


def _merge(holder: GltfNode, members: Sequence[GltfNode], keeps_pieces: bool) -> None:
    from_level = np.linalg.inv(holder.matrix)
    looks = list(joined(_copies([(it.mesh, it.matrix) for it in members], from_level, False)))
    solids = _copies([(it.solid, it.matrix) for it in members], from_level, keeps_pieces)
    holder.mesh = GltfMesh(holder.name, looks) if looks else None
    holder.solid = GltfMesh(holder.name, solids if keeps_pieces else list(joined(solids))) if solids else None


def _copies(
    places: Sequence[tuple[GltfMesh | None, Floats]], from_level: Floats, apart: bool
) -> list[Primitive]:
    by_mesh = defaultdict(list)
    for mesh, matrix in places:
        if mesh:
            by_mesh[mesh].append(matrix)
    copies = list[Primitive]()
    for mesh, matrices in by_mesh.items():
        local = from_level @ np.array(matrices)
        together = [placed(it, local) for it in mesh.primitives]
        each = zip(*map(_one_by_one, together, mesh.primitives), strict=True) if apart else [together]
        copies += chain.from_iterable(each)
    return copies


def _one_by_one(together: Primitive, original: Primitive) -> list[Primitive]:
    """Cutting the copies apart is several times as quick as placing each alone."""
    size = len(original.attributes["POSITION"])
    return [
        original._replace(attributes={name: it[at : at + size] for name, it in together.attributes.items()})
        for at in range(0, len(together.attributes["POSITION"]), size)
    ]
