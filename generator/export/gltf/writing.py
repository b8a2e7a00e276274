"""Nodes as the content of a glTF file."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...common.arrays import Floats
from ...common.release import VERSION
from .container import COMPONENTS, Document
from .tree import Entry, GltfMesh, GltfNode, Primitive

_LIGHTS = "KHR_lights_punctual"
# Blender writes a WebP image with nothing to fall back on.
_ESSENTIAL = {"EXT_texture_webp"}
# Targets of buffer views (glTF 2.0, section 5.11.5).
_VERTICES, _INDICES = 34962, 34963
_COMPONENT_NUMBERS = {np.dtype(kind): number for number, kind in COMPONENTS.items()}
_TO_Y_UP = np.array(((1.0, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)))
_Y_UP_AXES = np.array((0, 2, 1))


def document_of(root: GltfNode) -> tuple[Document, bytes]:
    """The JSON document and the binary buffer for a tree of nodes."""
    writer = _Writer()
    document = writer.document
    # Godot numbers a node that has the scene's name.
    document["scene"] = writer.add("scenes", {"nodes": [writer.add_node(root, *_places([root], np.eye(4)))]})
    if writer.length:
        writer.add("buffers", {"byteLength": writer.length})
    if lights := document.pop("lights", None):
        document["extensions"] = {_LIGHTS: {"lights": lights}}
    for key, names in (("Used", writer.extensions), ("Required", writer.extensions & _ESSENTIAL)):
        document |= {f"extensions{key}": sorted(names)} if names else {}
    return document, b"".join(writer.chunks)


class _Writer:
    """Collects the tables and the buffer of one glTF file."""

    def __init__(self) -> None:
        self.document: Document = {"asset": {"version": "2.0", "generator": f"Undercroft {VERSION}"}}
        self.chunks: list[bytes] = []
        self.length = 0
        self.extensions: set[str] = set()
        self._numbers: dict[Entry | GltfMesh, int] = {}

    def add(self, table: str, entry: dict[str, Any]) -> int:
        """Appends an entry to a table, and returns its index."""
        self.document.setdefault(table, []).append(entry)
        return len(self.document[table]) - 1

    def add_node(self, node: GltfNode, place: dict[str, list[float]]) -> int:
        """Adds a node and all below it, and returns its index."""
        entry: dict[str, Any] = {"name": node.name, **place}
        number = self.add("nodes", entry)
        if node.scale != (1, 1, 1):
            entry["scale"] = [node.scale[it] for it in _Y_UP_AXES]
        if node.extras:
            entry["extras"] = dict(sorted(node.extras.items()))
        if node.mesh:
            entry["mesh"] = self._mesh(node.mesh)
        if node.light:
            entry |= self._unlinked({"extensions": {_LIGHTS: {"light": self.add("lights", node.light)}}})
        if node.children:
            places = _places(node.children, np.linalg.inv(_y_up([node])[0]))
            entry["children"] = list(map(self.add_node, node.children, places))
        return number

    def _mesh(self, mesh: GltfMesh) -> int:
        if mesh not in self._numbers:
            entry = {"name": mesh.name, "primitives": list(map(self._primitive, mesh.primitives))}
            self._numbers[mesh] = self.add("meshes", entry | ({"extras": mesh.extras} if mesh.extras else {}))
        return self._numbers[mesh]

    def _primitive(self, primitive: Primitive) -> dict[str, Any]:
        attributes = {}
        for name, values in primitive.attributes.items():
            if name in ("POSITION", "NORMAL"):
                values = values.take(_Y_UP_AXES, axis=1)
                values[:, 2] = 0 - values[:, 2]
            attributes[name] = self._accessor(values, f"VEC{values.shape[1]}", _VERTICES)
            if name == "POSITION":
                axes = values.T.copy()
                box = {"min": axes.min(axis=1).tolist(), "max": axes.max(axis=1).tolist()}
                self.document["accessors"][-1] |= box
        # The largest index of each size is reserved.
        size = np.uint16 if len(primitive.attributes["POSITION"]) < 2**16 else np.uint32
        indices = self._accessor(primitive.triangles.ravel().astype(size), "SCALAR", _INDICES)
        material = {"material": self._unlinked(primitive.material)} if primitive.material else {}
        return {"attributes": attributes, "indices": indices, **material}

    def _accessor(self, values: NDArray[Any], kind: str, target: int) -> int:
        view, component = self._view(values.tobytes(), target=target), _COMPONENT_NUMBERS[values.dtype]
        return self.add(
            "accessors", {"bufferView": view, "componentType": component, "count": len(values), "type": kind}
        )

    def _view(self, content: bytes, **more: Any) -> int:
        entry = {"buffer": 0, "byteOffset": self.length, "byteLength": len(content), **more}
        self.chunks += content, (padding := bytes(-len(content) % 4))
        self.length += len(content) + len(padding)
        return self.add("bufferViews", entry)

    def _unlinked(self, value: Any) -> Any:
        if isinstance(value, Entry):
            if value not in self._numbers:
                self._numbers[value] = self.add(value.table, self._unlinked(value.data))
            return self._numbers[value]
        if isinstance(value, dict):
            self.extensions.update(value.get("extensions", ()))
            return {key: it if key == "extras" else self._unlinked(it) for key, it in sorted(value.items())}
        return self._view(value) if isinstance(value, bytes) else value


def _y_up(nodes: Sequence[GltfNode]) -> Floats:
    """A light shines along its own -z in Blender and in glTF, so its axes stay as they are."""
    matrices = _TO_Y_UP @ np.array([it.matrix for it in nodes])
    is_light = np.array([bool(it.light) for it in nodes])
    return np.where(is_light[:, None, None], matrices, matrices @ _TO_Y_UP.T)


def _places(nodes: Sequence[GltfNode], from_level: Floats) -> Iterator[dict[str, list[float]]]:
    """Each one's translation and rotation, where it has any."""
    local = (from_level @ _y_up(nodes)).round(6) + 0
    for position, turn in zip(local[:, :3, 3].round(5).tolist(), local[:, :3, :3], strict=True):
        place, rotation = {"translation": position} if any(position) else {}, _quaternion(turn.tobytes())
        yield place if rotation[3] == 1 else place | {"rotation": rotation}


@lru_cache(1024)
def _quaternion(rotation: bytes) -> list[float]:
    """As x, y, z and w. Each row of `products` is the quaternion times four times one of its parts."""
    m = np.frombuffer(rotation).reshape(3, 3)
    products = np.empty((4, 4))
    products[:3, :3] = m + m.T + np.eye(3) * (1 - m.trace())
    products[3, :3] = products[:3, 3] = m[2, 1] - m[1, 2], m[0, 2] - m[2, 0], m[1, 0] - m[0, 1]
    products[3, 3] = 1 + m.trace()
    row = products[products.diagonal().round(4).argmax()]
    return list((row / np.linalg.norm(row)).round(8) + 0)
