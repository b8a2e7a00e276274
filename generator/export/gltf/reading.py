"""Nodes from a GLB file of Blender's exporter, written with z up."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...common.arrays import Floats
from .container import COMPONENTS, unpack
from .tree import Entry, GltfMesh, GltfNode, Primitive

_TRIANGLES = 4


def read_nodes(glb: bytes) -> list[GltfNode]:
    """The nodes of a .glb file that have no parent, each with all below it."""
    reader = _Reader(glb)
    return [reader.node(it, np.eye(4)) for it in reader.document["scenes"][0].get("nodes", ())]


class _Reader:
    """Reads the nodes, meshes and materials of one file."""

    def __init__(self, glb: bytes) -> None:
        self.document, self._binary = unpack(glb)
        self._entries: dict[tuple[str, int], Entry] = {}
        self._meshes = [self._model(it) for it in self.document.get("meshes", ())]

    def node(self, number: int, parent: Floats) -> GltfNode:
        """The node with this index, under a parent with this matrix."""
        entry = self.document["nodes"][number]
        matrix, mesh = parent @ _matrix(entry), self._meshes[entry["mesh"]] if "mesh" in entry else None
        children = [self.node(it, matrix) for it in entry.get("children", ())]
        return GltfNode(entry.get("name", ""), matrix, entry.get("extras", {}), mesh, children)

    def _model(self, mesh: dict[str, Any]) -> GltfMesh | None:
        primitives = [
            Primitive(
                {name: self._floats(number) for name, number in it["attributes"].items()},
                self._values(it["indices"]).astype(np.intp).reshape(-1, 3),
                self._entry("materials", it["material"]) if "material" in it else None,
            )
            for it in mesh["primitives"]
            if it.get("mode", _TRIANGLES) == _TRIANGLES
        ]
        return GltfMesh(mesh.get("name", ""), primitives, mesh.get("extras", {})) if primitives else None

    def _floats(self, number: int) -> NDArray[np.float32]:
        values = self._values(number)
        whole = np.iinfo(values.dtype).max if self.document["accessors"][number].get("normalized") else 1
        return values.astype(np.float32) / np.float32(whole)

    def _values(self, number: int) -> NDArray[Any]:
        accessor = self.document["accessors"][number]
        values = np.frombuffer(self._bytes(accessor["bufferView"]), COMPONENTS[accessor["componentType"]])
        return values.reshape(accessor["count"], -1)

    def _bytes(self, number: int) -> bytes:
        view = self.document["bufferViews"][number]
        start = view.get("byteOffset", 0)
        return self._binary[start : start + view["byteLength"]]

    def _entry(self, table: str, number: int) -> Entry:
        # Blender repeats a texture for each material that uses it.
        number = self.document[table].index(self.document[table][number])
        if (table, number) not in self._entries:
            self._entries[table, number] = Entry(table, self._linked(self.document[table][number], ""))
        return self._entries[table, number]

    def _linked(self, value: Any, key: str, holder: str = "") -> Any:
        if key == "extras":
            return value
        if isinstance(value, dict):
            if "source" in value and "EXT_texture_webp" in value.get("extensions", ()):
                # Unity cannot read WebP, so only the PNG that Blender wrote to fall back on is kept.
                value = {name: it for name, it in value.items() if name != "extensions"}
            return {name: self._linked(it, name, key) for name, it in value.items()}
        if isinstance(value, list):
            return [self._linked(it, "") for it in value]
        if key == "index" and holder.endswith("Texture"):
            return self._entry("textures", value)
        if key in ("source", "sampler"):
            return self._entry("images" if key == "source" else "samplers", value)
        if key == "bufferView":
            return self._bytes(value)
        return round(value, 6) if isinstance(value, float) else value


def _matrix(entry: dict[str, Any]) -> Floats:
    x, y, z, w = entry.get("rotation", (0, 0, 0, 1))
    cross = np.array(((0, -z, y), (z, 0, -x), (-y, x, 0)))
    matrix = np.eye(4)
    matrix[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) * entry.get("scale", 1)
    matrix[:3, 3] = entry.get("translation", 0)
    return matrix
