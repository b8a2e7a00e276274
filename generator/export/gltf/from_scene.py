"""Items from the nodes, meshes and materials that the generator describes."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import numpy as np

from ...common.arrays import Indices, distinct_floats, runs, unit
from ...common.lattice import SQUARE
from ...common.matrices import transform_matrix, translation
from ...common.palette import linear
from ...scene import texture
from ...scene.nodes import KIND, ROUGHNESS, Material, Mesh, Node
from .tree import Entry, GltfMesh, GltfNode, Primitive, steady

# LINEAR and LINEAR_MIPMAP_LINEAR (glTF 2.0, section 5.26).
_SMOOTH = {"magFilter": 9729, "minFilter": 9987}
# As the objects of a scene are read, so that both give the same file.
_BY_NAME = attrgetter("name")


def level_item(title: str, nodes: Sequence[Node]) -> GltfNode:
    image = Entry("images", {"name": texture.NAME, "mimeType": "image/png", "bufferView": texture.grid_png()})
    grid = Entry("textures", {"sampler": Entry("samplers", _SMOOTH), "source": image})
    materials: dict[str, Entry] = {}

    def add(node: Node, parent: GltfNode) -> None:
        item = parent.add(node.name, node.kind, **node.extras)
        item.matrix = parent.matrix @ steady(
            translation(*node.position) @ transform_matrix(SQUARE, node.turns)
        )
        if node.mesh:
            for it in (it for it in node.mesh.materials if it.name not in materials):
                materials[it.name] = _material(it, grid)
            looks = [materials[it.name] for it in node.mesh.materials]
            item.model = flat_mesh(node.name, node.mesh, _fans(node.mesh), looks)
        for child in sorted(node.children, key=_BY_NAME):
            add(child, item)

    root = GltfNode(title, np.eye(4), {KIND: "level"})
    for node in sorted(nodes, key=_BY_NAME):
        add(node, root)
    return root


def flat_mesh(
    name: str, mesh: Mesh, triangles: Indices, materials: Sequence[Entry | None]
) -> GltfMesh | None:
    """Shaded flat. `triangles` are rows of corner numbers, and `materials` stand in for the mesh's."""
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
    faces, steps = runs(np.diff(mesh.face_starts, append=len(mesh.corners)) - 2)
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
    return Entry("materials", {"name": material.name, "pbrMetallicRoughness": surface})
