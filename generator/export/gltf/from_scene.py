"""Turns the description of a level into glTF nodes, with no Blender."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, reduce
from operator import attrgetter
from typing import Any

import numpy as np

from ...common.arrays import Floats, Indices, distinct_floats, moved, runs, unit
from ...common.palette import linear
from ...scene import texture
from ...scene.mesh import ROUGHNESS, Material, Mesh
from ...scene.meshing.cutting import cut_off, sliced
from ...scene.nodes import KIND, Instance, Joined, Lamp, Node, Plane
from .tree import Entry, GltfMesh, GltfNode, Primitive, joined, steady

# LINEAR and LINEAR_MIPMAP_LINEAR (glTF 2.0, section 5.26).
_SMOOTH = {"magFilter": 9729, "minFilter": 9987}
# As the objects of a scene are read, so that both give the same file.
_BY_NAME = attrgetter("name")


def gltf_tree(title: str, nodes: Sequence[Node], pieces: Mapping[str, Mesh]) -> GltfNode:
    """The root of the level that these nodes describe. `pieces` has the mesh of each piece that they name."""
    root = GltfNode(title, np.eye(4), {KIND: "level"})
    _Converter(pieces).add(nodes, root)
    return root


class _Converter:
    """Converts nodes, so that copies share their mesh and meshes their materials."""

    def __init__(self, pieces: Mapping[str, Mesh]) -> None:
        image = Entry(
            "images", {"name": texture.NAME, "mimeType": "image/png", "bufferView": texture.grid_png()}
        )
        self._grid = Entry("textures", {"sampler": Entry("samplers", _SMOOTH), "source": image})
        self._pieces = pieces
        self._materials: dict[str, Entry] = {}
        self._shared: dict[tuple[str, tuple[Plane, ...]], GltfMesh | None] = {}
        self._sliced = cache(lambda piece, seams: reduce(sliced, seams, pieces[piece]))

    def add(self, nodes: Sequence[Node], parent: GltfNode) -> None:
        """Adds these nodes and all below them."""
        if not (nodes := sorted(nodes, key=_BY_NAME)):
            return
        for node, matrix in zip(nodes, parent.matrix @ steady([it.matrix for it in nodes]), strict=True):
            made, content = parent.add(node.name, node.kind, **node.extras), node.content
            made.matrix = matrix
            if isinstance(content, Instance):
                made.extras[KIND] = content.exported_as or node.kind
                made.mesh = self._piece(content, node.matrix)
            elif isinstance(content, Joined):
                made.mesh = self._joined(node.name, content)
            elif isinstance(content, Lamp):
                watts, color, reach = content
                made.light = {"type": "point", "color": list(color), "intensity": watts, "range": reach}
            elif content:
                made.mesh = self._converted(node.name, content)
            self.add(node.children, made)

    def _piece(self, instance: Instance, matrix: Floats) -> GltfMesh | None:
        name, cuts = instance.asset.name, tuple(tuple((cut @ matrix).round(4) + 0) for cut in instance.cuts)
        if (name, cuts) not in self._shared:
            mesh = reduce(cut_off, cuts, self._pieces[name])
            self._shared[name, cuts] = self._converted(f"{name} cut" if cuts else name, mesh)
        return self._shared[name, cuts]

    def _joined(self, name: str, content: Joined) -> GltfMesh | None:
        parts = []
        for member in content.members:
            seams = member.bend.seams if member.bend else ()
            mesh = self._sliced(member.piece, tuple(tuple((it @ member.matrix).round(4) + 0) for it in seams))
            vertices = content.warp(moved(mesh.vertices, member.matrix), member).astype(np.float32)
            is_mirrored = bool(np.linalg.det(member.matrix) < 0)
            if part := self._converted(name, replace(mesh, vertices=vertices), is_mirrored):
                parts.append(part)
        if len(parts) > 1:
            return GltfMesh(name, list(joined(primitive for part in parts for primitive in part.primitives)))
        return parts[0] if parts else None

    def _converted(self, name: str, mesh: Mesh, is_inside_out: bool = False) -> GltfMesh | None:
        for material in mesh.materials:
            if material.name not in self._materials:
                self._materials[material.name] = _material(material, self._grid)
        triangles = _fans(mesh)[:, :: -1 if is_inside_out else 1]
        return flat_mesh(name, mesh, triangles, [self._materials[it.name] for it in mesh.materials])


def flat_mesh(
    name: str, mesh: Mesh, triangles: Indices, materials: Sequence[Entry | None]
) -> GltfMesh | None:
    """Converts a mesh, shaded flat.

    `triangles` are rows of corner numbers, and `materials` stand in for the mesh's.
    """
    starts, points = mesh.face_starts, mesh.vertices[mesh.corners].astype(float)
    faces = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(points)))[triangles[:, 0]]
    a, b, c = points[triangles].transpose(1, 0, 2)
    sums = np.zeros((len(starts), 3))
    np.add.at(sums, faces, np.cross(b - a, c - a))
    normals = unit(sums).round(6)[faces]
    slots = np.where(np.linalg.norm(normals, axis=1) > 0.99, mesh.face_materials[faces], -1)
    primitives, joints = [], []
    for slot in np.unique(slots[slots >= 0]).tolist():
        corners = triangles[slots == slot].ravel()
        columns = (
            points[corners],
            normals[slots == slot].repeat(3, axis=0),
            mesh.uvs[corners] * (1, -1) + (0, 1),
        )
        rows, numbers = distinct_floats(np.hstack(columns))
        attributes = dict(zip(("POSITION", "NORMAL", "TEXCOORD_0"), np.hsplit(rows, (3, 6)), strict=True))
        primitives.append(
            Primitive(attributes, numbers.reshape(-1, 3), materials[min(slot, len(materials) - 1)])
        )
        joints.append(mesh.corners[corners].reshape(-1, 3))
    return GltfMesh(name, primitives, joints=np.concatenate(joints, dtype=np.intp)) if primitives else None


def _fans(mesh: Mesh) -> Indices:
    faces, steps = runs(mesh.face_sizes.astype(np.intp) - 2)
    firsts = mesh.face_starts[faces]
    return np.column_stack((firsts, firsts + steps + 1, firsts + steps + 2))


def _material(material: Material, grid: Entry) -> Entry:
    color = [round(it, 6) for it in np.array(linear(material.color), np.float32).tolist()]
    surface: dict[str, Any] = {
        "baseColorFactor": [*color, 1],
        "metallicFactor": 0,
        "roughnessFactor": ROUGHNESS,
    }
    if not material.is_plain:
        surface["baseColorTexture"] = {"index": grid}
    glow = {"emissiveFactor": color} if material.surface == "glow" else {}
    return Entry("materials", {"name": material.name, "pbrMetallicRoughness": surface, **glow})
