"""A level as plain meshes, materials and markers, in meters with z up. Blender turns it into objects."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.palette import Color, mixed, role_color

Surface = Literal["floor", "wall", "trim", "ceiling", "module", "paint", "glow", "unseen"]
NodeKind = Literal[
    "room",
    "corridor",
    "anchor",
    "ceiling",
    "infill",
    "door",
    "module",
    "upper_floor",
    "stairs",
    "ladder",
    "railing",
    "collider",
    "key",
    "door_leaf",
]

# The extra, and in Blender the custom property, that says what a node is.
KIND = "uc_kind"
# On an object, asks for another kind of collider.
COLLISION = "uc_collision"
ROOM_KINDS = ("room", "corridor")
ROUGHNESS = 0.9

_PLASTER: Color = (0.86, 0.85, 0.82)
_TRIM: Color = (0.27, 0.27, 0.30)


class Material(NamedTuple):
    """`tint` takes the place of the role's color."""

    surface: Surface
    role: str = ""
    tint: Color | None = None

    @property
    def name(self) -> str:
        return self.role if self.is_plain else f"{self.surface.title()} {self.role}".strip()

    @property
    def is_plain(self) -> bool:
        """Without the grid texture."""
        return self.surface in ("paint", "glow", "unseen")

    @property
    def color(self) -> Color:
        """In sRGB."""
        if self.surface == "trim":
            return _TRIM
        return mixed(
            self.tint or role_color(self.role), _PLASTER, 0.55 if self.surface in ("wall", "ceiling") else 0
        )


@dataclass(frozen=True, eq=False)
class Mesh:
    """Faces are runs of `corners`, counterclockwise from outside. One unit of UV is one meter."""

    vertices: NDArray[np.float32]
    corners: NDArray[np.int32]
    face_starts: NDArray[np.int32]
    uvs: NDArray[np.float32]
    face_materials: NDArray[np.int32]
    materials: tuple[Material, ...]


@dataclass(eq=False)
class Node:
    """`kind`, `rooms` and `detail` say what the node is for, whatever the seed.

    `turns` are quarter turns about z.
    """

    name: str
    kind: NodeKind
    rooms: tuple[str, ...]
    position: tuple[float, float, float] = (0, 0, 0)
    turns: int = 0
    mesh: Mesh | None = None
    extras: dict[str, str | float] = field(default_factory=dict)
    children: list["Node"] = field(default_factory=list)
    detail: tuple[str | int, ...] = ()


class Placement(NamedTuple):
    """A piece of a kit. `spot` tells it from the others of its room or grid, whatever the seed.

    `cuts` are planes (a, b, c, d) in the holder's frame. The piece is cut off where ax + by + cz + d > 0.
    """

    piece: str
    matrix: NDArray[np.float64]
    spot: tuple[str | int, ...]
    cuts: tuple[tuple[float, ...], ...] = ()


def make_names_unique(nodes: list[Node]) -> None:
    """Rooms and modules come first and keep their names; a part or door that would repeat one gives way."""
    taken: set[str] = set()
    for node in (*nodes, *(child for parent in nodes for child in parent.children)):
        while node.name in taken:
            node.name += "+"
        taken.add(node.name)
