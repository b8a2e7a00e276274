"""Writes a plain blockout as glTF without Blender, whose exporter is quadratic in the number of meshes."""

import io
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import png
from numpy.typing import NDArray

from ...generator.atomic import replacing
from ...generator.geometry import texture
from ...generator.geometry.meshes import distinct_rows, unit
from ...generator.palette import linear
from ...generator.scene import KIND, ROUGHNESS, Material, Mesh, Node
from . import glb
from .colliders import add_colliders

# The numbers of the glTF 2.0 specification, sections 3.6.2.2, 5.11.5 and 5.26.
_SHORT, _INT, _FLOAT = 5123, 5125, 5126
_VERTICES, _INDICES = 34962, 34963
_SMOOTH = {"magFilter": 9729, "minFilter": 9987}
# Takes z up to y up.
_Y_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]], np.float32)


def write_blockout(nodes: Sequence[Node], title: str, path: Path) -> None:
    writer = _Writer()
    children = [writer.add_node(it) for it in nodes]
    root = writer.add("nodes", {"name": title, "extras": {KIND: "level"}, "children": children})
    writer.document["scene"] = writer.add("scenes", {"name": title, "nodes": [root]})
    if writer.binary:
        writer.add("buffers", {"byteLength": len(writer.binary)})
    add_colliders(writer.document)
    with replacing(path) as draft:
        draft.write_bytes(glb.encoded(writer.document, bytes(writer.binary), path))


class _Writer:
    def __init__(self) -> None:
        self.document: glb.Document = {"asset": {"version": "2.0", "generator": "Undercroft"}}
        self.binary = bytearray()
        self._materials: dict[str, int] = {}

    def add(self, table: str, entry: dict[str, Any]) -> int:
        self.document.setdefault(table, []).append(entry)
        return len(self.document[table]) - 1

    def add_node(self, node: Node) -> int:
        (x, y, z), half_turn = node.position, node.turns * math.pi / 4
        entry: dict[str, Any] = {"name": node.name, "extras": {KIND: node.kind, **node.extras}}
        if any(node.position):
            entry["translation"] = [round(it, 6) for it in (x, z, -y)]
        if node.turns:
            entry["rotation"] = [0, round(math.sin(half_turn), 9), 0, round(math.cos(half_turn), 9)]
        if node.mesh:
            entry["mesh"] = self.add(
                "meshes", {"name": node.name, "primitives": list(self._primitives(node.mesh))}
            )
        if node.children:
            entry["children"] = [self.add_node(it) for it in node.children]
        return self.add("nodes", entry)

    def _primitives(self, mesh: Mesh) -> Iterator[dict[str, Any]]:
        """Its faces are triangles and convex quads, and are shaded flat."""
        starts, points = mesh.face_starts, mesh.vertices[mesh.corners] @ _Y_UP
        sizes = np.diff(starts, append=len(points))
        across = points[starts + 2] - points[starts], points[starts + sizes - 1] - points[starts + 1]
        normals = np.repeat(unit(np.cross(*across).astype(np.float64)), sizes, axis=0).round(6)
        # Adding zero makes the two zeros one.
        rows = np.column_stack((points, normals, mesh.uvs[:, 0], 1 - mesh.uvs[:, 1])).astype(np.float32) + 0
        faces = np.append(np.arange(len(starts)), np.flatnonzero(sizes == 4))
        triangles = starts[faces, None] + np.where(
            np.arange(len(faces))[:, None] < len(starts), (0, 1, 2), (0, 2, 3)
        )
        for slot, material in enumerate(mesh.materials):
            corners = rows[triangles[mesh.face_materials[faces] == slot].ravel()]
            firsts, numbers = distinct_rows(corners.view(np.int32).astype(np.int64))
            position, normal, uv = np.split(corners[firsts], (3, 6), axis=1)
            box = {"min": position.min(axis=0).tolist(), "max": position.max(axis=0).tolist()}
            attributes = {
                "POSITION": self._accessor(position, **box),
                "NORMAL": self._accessor(normal),
                "TEXCOORD_0": self._accessor(uv),
            }
            indices = self._accessor(numbers.astype(np.uint16 if len(firsts) < 2**16 - 1 else np.uint32))
            yield {"attributes": attributes, "indices": indices, "material": self._material(material)}

    def _accessor(self, values: NDArray[Any], **more: Any) -> int:
        if values.ndim == 1:
            target, kind, component = _INDICES, "SCALAR", _SHORT if values.itemsize == 2 else _INT
        else:
            target, kind, component = _VERTICES, f"VEC{values.shape[1]}", _FLOAT
        view = self._view(values.tobytes(), target=target)
        return self.add(
            "accessors",
            {"bufferView": view, "componentType": component, "count": len(values), "type": kind, **more},
        )

    def _view(self, content: bytes, **more: Any) -> int:
        entry = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(content), **more}
        self.binary += content + bytes(-len(content) % 4)
        return self.add("bufferViews", entry)

    def _material(self, material: Material) -> int:
        if material.name not in self._materials:
            is_seen = material.surface != "unseen"
            color = [*(round(it, 6) for it in linear(material.color)), int(is_seen)]
            surface: dict[str, Any] = {
                "baseColorFactor": color,
                "metallicFactor": 0,
                "roughnessFactor": ROUGHNESS,
            }
            if not material.is_plain:
                surface["baseColorTexture"] = {"index": self._grid_texture()}
            entry = {"name": material.name, "pbrMetallicRoughness": surface}
            self._materials[material.name] = self.add(
                "materials", entry | ({} if is_seen else {"alphaMode": "MASK"})
            )
        return self._materials[material.name]

    def _grid_texture(self) -> int:
        if "textures" not in self.document:
            rows = np.rint(texture.grid_pixels()[:, :, :3] * 255).astype(np.uint8).reshape(texture.SIZE, -1)
            png.from_array(rows, "RGB").write(content := io.BytesIO())
            image = {
                "name": texture.NAME,
                "mimeType": "image/png",
                "bufferView": self._view(content.getvalue()),
            }
            self.add(
                "textures", {"sampler": self.add("samplers", _SMOOTH), "source": self.add("images", image)}
            )
        return 0
