"""The description of a level: a tree of nodes as plain data, in meters with z up.

Blender's objects and the glTF are both made from it.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from ..common.arrays import Floats
from ..common.diagnostics import Diagnostic
from .mesh import Mesh, digest_of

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
    "prop",
    "blocker",
    "piece",
    "chunk",
    "frame",
    "support",
    "light",
    "spawner",
]
Extras = dict[str, str | float | tuple[int, ...]]
# (a, b, c, d) cuts off what lies where ax + by + cz + d > 0.
Plane = tuple[float, ...]

# The extra, and in Blender the custom property, that says what a node is.
KIND = "uc_kind"
# On a piece of a room's walls: which of a theme's slots it stands in.
SLOT = "uc_slot"
# The kinds of a kit's objects that are not seen as they stand in a level.
HELPER_KINDS = ("collider", "occluder", "lod")
LOD_NAME = r"(?:^|[-_ .])LOD_?(\d+)"
# On an object, asks for another kind of collider.
COLLISION = "uc_collision"
# On a prop or a group's member: how likely it is to be there, and the word that it shares with its rivals.
CHANCE, ONE_OF = "uc_chance", "uc_one_of"
# The extras of a module in a filled grid.
MODULE, CELL, TRANSFORM = "uc_module", "uc_cell", "uc_transform"
ROOM_KINDS = ("room", "corridor")

# As a share of a cell: how far a bent piece may stray from its face.
_MOST_SAG, _MOST_SLICES = 0.005, 8


class Key(NamedTuple):
    """What a node is for. It is unique in a level, and the same for every seed."""

    kind: NodeKind
    # The room that it belongs to, or the two rooms that its corridor joins.
    rooms: tuple[str, ...] = ()
    # The room that a door leads to.
    toward: str = ""
    # A theme's slot, or the name of a key or a module.
    label: str = ""
    # A cell, a corner or the two ends of a wall, in the coordinates of its template or grid.
    at: tuple[int, ...] = ()
    # Counted from its room's own floor.
    floor: int = 0


class Asset(NamedTuple):
    """Names art that the description does not hold: a kit's piece, a template's props, or a fixture."""

    kind: Literal["piece", "props", "fixture"]
    name: str


class Instance(NamedTuple):
    """A copy of an asset, which may consist of several objects."""

    asset: Asset
    # What stands before and after the name of each of those objects.
    prefix: str = ""
    suffix: str = ""
    # What all of them are exported as, whatever they say themselves.
    exported_as: str = ""
    # In the frame of the node's parent.
    cuts: tuple[Plane, ...] = ()
    # Then an object that closes its opening is exported as a door's leaf, or if it is open, left out.
    is_doorway: bool = False
    is_open: bool = False
    # Only those objects are copied.
    is_leaves: bool = False
    # Decides on those of its objects that have only a chance to be there.
    draw: str = ""


class Lamp(NamedTuple):
    """A point light, with its power as Blender counts it, its linear color, and its range in meters."""

    watts: float
    color: tuple[float, float, float]
    reach: float


class Bend(NamedTuple):
    """Carries a box-shaped cell of this size into a cell with these corners, bottom ring first."""

    size: tuple[float, float, float]
    corners: Floats

    @property
    def seams(self) -> tuple[Plane, ...]:
        """The planes at which a piece is cut, so that its straight edges follow the cell's twist."""
        twist = np.linalg.norm(np.array((1, -1, 1, -1)) @ self.corners, axis=1).max()
        # A chord across a twisted patch misses it by a quarter of the twist, and by less with each cut.
        count = min(math.ceil(round(math.sqrt(twist / (4 * _MOST_SAG * self.size[0])), 4)), _MOST_SLICES)
        shares = [it / count - 0.5 for it in range(1, count)]
        return (
            *((1, 0, 0, -it * self.size[0]) for it in shares),
            *((0, 1, 0, -it * self.size[1]) for it in shares),
        )

    def of(self, points: Floats) -> Floats:
        """Where these points end up. They are measured from the middle of the box's bottom."""
        x, y, z = (points / self.size + (0.5, 0.5, 0)).T
        flat = np.column_stack((x * (1 - y), x * y, (1 - x) * y, (1 - x) * (1 - y)))
        return np.asarray(
            np.hstack((flat * (1 - z[:, None]), flat * z[:, None])) @ self.corners.reshape(8, 3)
        )


class PlacedPiece(NamedTuple):
    """A kit's piece in a cell of a grid. `matrix` places it, and `bend` is applied after that."""

    piece: str
    cell: tuple[int, ...]
    matrix: Floats
    bend: Bend | None = None


@dataclass(frozen=True, eq=False)
class Joined:
    """Pieces that are joined into one mesh, whose own origin lies at `origin` in the grid."""

    members: tuple[PlacedPiece, ...]
    origin: Floats

    def warp(self, points: Floats, member: PlacedPiece) -> Floats:
        """Takes points from where a member's matrix puts them to where they lie in the mesh."""
        return (member.bend.of(points) if member.bend else points) - self.origin

    @cached_property
    def digest(self) -> str:
        """A hash of which pieces it joins, and how."""
        parts = [self.origin.tobytes()]
        for piece, _, matrix, bend in self.members:
            parts += (
                piece.encode(),
                matrix.tobytes(),
                np.append(bend.corners, bend.size).tobytes() if bend else b"",
            )
        return digest_of(*parts)


@dataclass(eq=False)
class Node:
    """One thing in a level. `matrix` leads to its parent's frame. A marker has no content."""

    key: Key
    name: str
    matrix: Floats = field(default_factory=lambda: np.eye(4))
    content: Mesh | Instance | Joined | Lamp | None = None
    extras: Extras = field(default_factory=dict)
    children: list["Node"] = field(default_factory=list)
    # What a room lacks of all that it was to hold.
    warnings: Sequence[Diagnostic] = ()

    @property
    def kind(self) -> NodeKind:
        """What it is."""
        return self.key.kind

    @property
    def mesh(self) -> Mesh | None:
        """Its content, if that is a mesh of its own."""
        return self.content if isinstance(self.content, Mesh) else None


def warnings_of(nodes: Iterable[Node]) -> list[Diagnostic]:
    """The warnings of a level's rooms."""
    return [warning for node in nodes for warning in node.warnings]


def make_names_unique(nodes: list[Node]) -> None:
    """Appends a plus to each name that is taken. Rooms and modules come first, and so keep theirs."""
    taken: set[str] = set()
    for node in (*nodes, *(child for parent in nodes for child in parent.children)):
        while node.name in taken:
            node.name += "+"
        taken.add(node.name)
