"""Nodes as the content of a glTF file."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...common.arrays import Floats
from ...common.release import VERSION
from .container import COMPONENTS, Document
from .tree import Entry, GltfMesh, GltfNode, Motion, Primitive

_LIGHTS = "KHR_lights_punctual"
# Targets of buffer views (glTF 2.0, section 5.11.5).
_VERTICES, _INDICES = 34962, 34963
_COMPONENT_NUMBERS = {np.dtype(kind): number for number, kind in COMPONENTS.items()}
_TO_Y_UP = np.array(((1.0, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)))
_Y_UP_AXES = np.array((0, 2, 1))

_Place = dict[str, list[float]]
_ImageLinker = Callable[[Entry], dict[str, str]]


def document_of(root: GltfNode, link_image: _ImageLinker | None = None) -> tuple[Document, bytes]:
    """The JSON document and the binary buffer for a tree of nodes. `link_image` keeps images outside."""
    writer = _Writer(_places(root), link_image)
    document = writer.document
    # Godot numbers a node that has the scene's name.
    document["scene"] = writer.add("scenes", {"nodes": [writer.add_node(root)]})
    if writer.length:
        writer.add("buffers", {"byteLength": writer.length})
    if lights := document.pop("lights", None):
        document["extensions"] = {_LIGHTS: {"lights": lights}}
    if writer.extensions:
        document["extensionsUsed"] = sorted(writer.extensions)
    return document, b"".join(writer.chunks)


class _Writer:
    """Collects the tables and the buffer of one glTF file."""

    def __init__(self, places: dict[GltfNode, _Place], link_image: _ImageLinker | None) -> None:
        self._places, self._link_image = places, link_image
        self._animations: dict[str, dict[str, Any]] = {}
        self.document: Document = {"asset": {"version": "2.0", "generator": f"Undercroft {VERSION}"}}
        self.chunks: list[bytes] = []
        self.length = 0
        self.extensions: set[str] = set()
        self._numbers: dict[Entry | GltfMesh, int] = {}

    def add(self, table: str, entry: dict[str, Any]) -> int:
        """Appends an entry to a table, and returns its index."""
        self.document.setdefault(table, []).append(entry)
        return len(self.document[table]) - 1

    def add_node(self, node: GltfNode, parent: GltfNode | None = None) -> int:
        """Adds a node and all below it, and returns its index."""
        entry: dict[str, Any] = {"name": node.name, **self._places[node]}
        number = self.add("nodes", entry)
        if node.scale != (1, 1, 1):
            entry["scale"] = [node.scale[it] for it in _Y_UP_AXES]
        if node.extras:
            entry["extras"] = dict(sorted(node.extras.items()))
        if node.mesh:
            entry["mesh"] = self._mesh(node.mesh)
        if node.light:
            entry |= self._unlinked({"extensions": {_LIGHTS: {"light": self.add("lights", node.light)}}})
        for motion in node.motions if parent else ():
            assert parent
            self._add_motion(number, motion, _poses(node, parent, motion))
        if node.children:
            entry["children"] = [self.add_node(it, node) for it in node.children]
        return number

    def _add_motion(self, node: int, motion: Motion, poses: dict[str, Floats]) -> None:
        if motion.clip not in self._animations:
            self._animations[motion.clip] = {"name": motion.clip, "channels": [], "samplers": []}
            self.add("animations", self._animations[motion.clip])
        animation, times = self._animations[motion.clip], motion.times.astype(np.float32)
        clock = self._accessor(times, "SCALAR")
        self.document["accessors"][clock] |= {"min": times[:1].tolist(), "max": times[-1:].tolist()}
        for path, values in poses.items():
            target = {"node": node, "path": path}
            animation["channels"].append({"sampler": len(animation["samplers"]), "target": target})
            output = self._accessor(values.astype(np.float32), f"VEC{values.shape[1]}")
            animation["samplers"].append({"input": clock, "output": output})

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

    def _accessor(self, values: NDArray[Any], kind: str, target: int = 0) -> int:
        view = self._view(values.tobytes(), **({"target": target} if target else {}))
        component = _COMPONENT_NUMBERS[values.dtype]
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
                link = self._link_image if value.table == "images" else None
                self._numbers[value] = self.add(
                    value.table, link(value) if link else self._unlinked(value.data)
                )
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


def _places(root: GltfNode) -> dict[GltfNode, _Place]:
    """Each node's translation and rotation within its parent, where it has any."""
    nodes, parents = [root], [0]
    for number, node in enumerate(nodes):
        nodes += node.children
        parents += [number] * len(node.children)
    matrices, (holders, holder_of) = _y_up(nodes), np.unique(parents, return_inverse=True)
    from_level = np.linalg.inv(matrices[holders])[holder_of]
    from_level[0] = np.eye(4)
    local, places = (from_level @ matrices).round(6) + 0, {}
    for node, position, turn in zip(nodes, local[:, :3, 3].round(5).tolist(), local[:, :3, :3], strict=True):
        place, rotation = {"translation": position} if any(position) else {}, _quaternion(turn.tobytes())
        places[node] = place if rotation[3] == 1 else place | {"rotation": rotation}
    return places


def _poses(node: GltfNode, parent: GltfNode, motion: Motion) -> dict[str, Floats]:
    """A node's translation, rotation and scale within its parent, at each time of a motion."""
    moving = _y_up([replace(node, matrix=node.matrix @ it) for it in motion.matrices])
    local = np.linalg.inv(_y_up([parent])) @ moving
    # The nearest rotation, since a stretched piece would shear as it turns.
    left, _, right = np.linalg.svd(local[:, :3, :3])
    turns = np.array([_quaternion((it.round(6) + 0).tobytes()) for it in left @ right])
    # Of the two quaternions for a rotation, each is the one nearer to the last.
    turns[1:] *= np.cumprod(np.where((turns[1:] * turns[:-1]).sum(axis=1) < 0, -1, 1))[:, None]
    sizes = np.cbrt(np.abs(np.linalg.det(local[:, :3, :3])))[:, None]
    scales = sizes * [node.scale[it] for it in _Y_UP_AXES]
    return {"translation": local[:, :3, 3], "rotation": turns, "scale": scales}


@lru_cache(1024)
def _quaternion(rotation: bytes) -> list[float]:
    """As x, y, z and w. Each row of `products` is the quaternion times four times one of its parts."""
    xx, xy, xz, yx, yy, yz, zx, zy, zz = np.frombuffer(rotation).tolist()
    trace = xx + yy + zz
    products = (
        (2 * xx + 1 - trace, xy + yx, xz + zx, zy - yz),
        (xy + yx, 2 * yy + 1 - trace, yz + zy, xz - zx),
        (xz + zx, yz + zy, 2 * zz + 1 - trace, yx - xy),
        (zy - yz, xz - zx, yx - xy, 1 + trace),
    )
    row = products[max(range(4), key=lambda it: round(products[it][it], 4))]
    size = math.hypot(*row)
    return [round(it / size, 8) + 0.0 for it in row]
