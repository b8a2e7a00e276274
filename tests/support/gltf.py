"""Reads an exported GLB file with none of the product's code, in the level's frame with z up."""

import json
import struct
from dataclasses import dataclass

import numpy as np

TO_Y_UP = np.array(((1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)))


@dataclass
class Node:
    name: str
    extras: dict
    matrix: np.ndarray
    pieces: list
    mesh: int | None
    parent: "Node | None"
    is_lamp: bool = False

    @property
    def kind(self):
        return self.extras.get("uc_kind", "")

    @property
    def position(self):
        return self.matrix[[0, 2, 1], 3] * (1, -1, 1)


class Glb:
    def __init__(self, path):
        content = path.read_bytes()
        (length,) = struct.unpack_from("<I", content, 12)
        self.document, self._binary = json.loads(content[20 : 20 + length]), content[28 + length :]
        self.nodes = []
        self._read(self.document["scenes"][0]["nodes"][0], None)
        self._share_hulls()

    def _share_hulls(self):
        """Unreal gives a mesh's hulls to every node that shows that mesh."""
        hulls = [it for it in self.nodes if it.name.startswith("UCX_")]
        for node in [it for it in self.nodes if it.pieces]:
            for hull in (it for it in hulls if it.parent.mesh == node.mesh and it.parent is not node):
                shift = TO_Y_UP.T @ node.matrix @ np.linalg.inv(hull.parent.matrix) @ TO_Y_UP
                pieces = [it @ shift[:3, :3].T + shift[:3, 3] for it in hull.pieces]
                name = hull.name.replace(hull.parent.name, node.name, 1)
                self.nodes.append(Node(name, hull.extras, node.matrix, pieces, hull.mesh, node))

    def __getitem__(self, name):
        (node,) = (it for it in self.nodes if it.name == name)
        return node

    def of_kind(self, *kinds):
        return [it for it in self.nodes if it.kind in kinds]

    def triangles(self, *kinds):
        """With no kind, those that are seen."""
        unseen = self.of_kind("collider", "trigger", "navmesh", "occluder", "lod")
        nodes = (
            self.of_kind(*kinds) if kinds else [it for it in self.nodes if not any(it is x for x in unseen)]
        )
        return np.concatenate([np.empty((0, 3, 3)), *(piece for it in nodes for piece in it.pieces)])

    def godot_occluder(self):
        """The triangles that Godot 4 bakes. It takes only opaque ones, and heeds no parent's transform."""
        (data,) = (it for it in self.document["nodes"] if it["name"].endswith("-occonly"))
        (primitive,) = self.document["meshes"][data["mesh"]]["primitives"]
        assert data.keys() <= {"name", "mesh", "extras"} and "material" not in primitive
        return self.arrays(self[data["name"]], "POSITION")[:, :, [0, 2, 1]] * (1, -1, 1)

    def arrays(self, node, attribute):
        """An attribute's value at each corner of each of a node's triangles."""
        primitives = self.document["meshes"][node.mesh]["primitives"]
        return np.concatenate(
            [
                self.values(it["attributes"][attribute])[self.values(it["indices"]).reshape(-1, 3)]
                for it in primitives
            ]
        )

    def _read(self, number, parent):
        data, local = self.document["nodes"][number], np.eye(4)
        *axis, w = data.get("rotation", (0, 0, 0, 1))
        twice = 2 * np.cross(axis, np.eye(3))
        local[:3, :3] = (np.eye(3) + w * twice + np.cross(axis, twice)).T * data.get("scale", 1)
        local[:3, 3] = data.get("translation", 0)
        matrix, pieces = parent.matrix @ local if parent else local, []
        for it in self.document["meshes"][data["mesh"]]["primitives"] if "mesh" in data else ():
            points = self.values(it["attributes"]["POSITION"]) @ matrix[:3, :3].T + matrix[:3, 3]
            pieces.append((points[:, [0, 2, 1]] * (1, -1, 1))[self.values(it["indices"]).reshape(-1, 3)])
        node = Node(data["name"], data.get("extras", {}), matrix, pieces, data.get("mesh"), parent)
        node.is_lamp = "KHR_lights_punctual" in data.get("extensions", {})
        self.nodes.append(node)
        for child in data.get("children", ()):
            self._read(child, node)

    def values(self, number):
        accessor = self.document["accessors"][number]
        view = self.document["bufferViews"][accessor["bufferView"]]
        kind = {5123: "u2", 5125: "u4", 5126: "f4"}[accessor["componentType"]]
        content = self._binary[view["byteOffset"] :][: view["byteLength"]]
        return np.frombuffer(content, kind).reshape(accessor["count"], -1)
