"""What is exported, in meters with z up. Nodes share meshes, and meshes share materials."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...common.arrays import Floats, Indices, distinct_floats, unit
from ...scene.nodes import KIND


@dataclass(eq=False)
class Entry:
    """A material, texture, image or sampler. Its data has entries for indices, and bytes for buffer views."""

    table: str
    data: dict[str, Any]


UNSEEN = Entry(
    "materials",
    {"name": "Unseen", "alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0]}},
)


class Primitive(NamedTuple):
    """The triangles of a mesh that have one material, with their vertex attributes."""

    attributes: dict[str, NDArray[np.float32]]
    triangles: Indices
    material: Entry | None


@dataclass(eq=False)
class GltfMesh:
    """A mesh.

    `joints` numbers the corners of all triangles by the vertex that they are in the artist's mesh.
    """

    name: str
    primitives: list[Primitive]
    extras: dict[str, Any] = field(default_factory=dict)
    joints: Indices | None = None

    def triangles(self) -> Floats:
        """The corners of all its triangles."""
        return np.concatenate(
            [it.attributes["POSITION"][it.triangles] for it in self.primitives], dtype=float
        )


class Motion(NamedTuple):
    """How a node moves in one clip: for each time in seconds, a matrix from its rest, in its own frame."""

    clip: str
    times: Floats
    matrices: Floats


@dataclass(eq=False)
class GltfNode:
    """A node. `matrix` leads to the level's frame, not to the parent's.

    `solid` is what collides. `light` is an entry of KHR_lights_punctual, with Blender's watts as intensity.
    """

    name: str
    matrix: Floats
    extras: dict[str, Any]
    mesh: GltfMesh | None = None
    children: list["GltfNode"] = field(default_factory=list)
    solid: GltfMesh | None = None
    light: dict[str, Any] | None = None
    scale: tuple[float, ...] = (1, 1, 1)
    # Its children stand for one mesh in Blender, and are to be one in the file.
    is_merged: bool = False
    motions: Sequence[Motion] = ()

    @property
    def kind(self) -> str:
        """What its extras say that it is."""
        return str(self.extras.get(KIND, ""))

    @property
    def has_own_properties(self) -> bool:
        """Whether it has an extra that is not Undercroft's."""
        return not all(key.startswith("uc_") for key in self.extras)

    def family(self) -> list["GltfNode"]:
        """Itself and all below it, parents first."""
        found = [self]
        for node in found:
            found += node.children
        return found

    def add(self, name: str, kind: str, mesh: GltfMesh | None = None, /, **extras: Any) -> "GltfNode":
        """Adds a child at the same place, and returns it."""
        self.children.append(child := GltfNode(name, self.matrix, {KIND: kind, **extras}, mesh))
        return child


def steady(local: Any) -> Floats:
    """Matrices as exact as Blender keeps them, so that a level gives the same file with and without it."""
    matrix = np.array(local, np.float32).astype(float)
    matrix[..., :3, :3] = matrix[..., :3, :3].round(6)
    return matrix


def welded(triangles: Floats, material: Entry | None) -> Primitive:
    """A primitive of these triangles that has positions alone."""
    points, numbers = distinct_floats(triangles.reshape(-1, 3))
    return Primitive({"POSITION": points}, numbers.reshape(-1, 3), material)


def reshaped(mesh: GltfMesh, stretch: Floats) -> GltfMesh:
    """The mesh with a scale, shear or mirror image baked in."""
    order = slice(None, None, -1 if np.linalg.det(stretch) < 0 else 1)
    primitives = []
    for attributes, triangles, material in mesh.primitives:
        changed = {"POSITION": (attributes["POSITION"] @ stretch.T).astype(np.float32)}
        if "NORMAL" in attributes:
            normals = unit(attributes["NORMAL"] @ np.linalg.pinv(stretch))
            changed["NORMAL"] = np.where(normals.any(axis=1)[:, None], normals, (0, 0, 1)).astype(np.float32)
        primitives.append(Primitive(attributes | changed, triangles[:, order], material))
    return replace(mesh, primitives=primitives, joints=None if mesh.joints is None else mesh.joints[:, order])


def placed(primitive: Primitive, matrices: Floats) -> Primitive:
    """A copy for each matrix, which must be rigid."""
    attributes, turns = {}, matrices[:, :3, :3].transpose(0, 2, 1).astype(np.float32)
    for name, values in primitive.attributes.items():
        if name in ("POSITION", "NORMAL"):
            moved = values @ turns + matrices[:, None, :3, 3].astype(np.float32) * (name == "POSITION")
            attributes[name] = moved.reshape(-1, 3)
        else:
            attributes[name] = np.tile(values, (len(matrices), 1))
    firsts = np.arange(len(matrices))[:, None, None] * len(primitive.attributes["POSITION"])
    return Primitive(attributes, (primitive.triangles + firsts).reshape(-1, 3), primitive.material)


def joined(primitives: Iterable[Primitive]) -> Iterator[Primitive]:
    """The primitives joined into one for each material and set of attributes."""
    groups: defaultdict[object, list[Primitive]] = defaultdict(list)
    for it in primitives:
        groups[it.material, *((name, values.shape[1]) for name, values in it.attributes.items())].append(it)
    return map(_concatenated, groups.values())


def _concatenated(group: Sequence[Primitive]) -> Primitive:
    firsts = np.cumsum([0, *(len(it.attributes["POSITION"]) for it in group)])
    return Primitive(
        {name: np.concatenate([it.attributes[name] for it in group]) for name in group[0].attributes},
        np.concatenate([it.triangles + first for it, first in zip(group, firsts, strict=False)]),
        group[0].material,
    )
