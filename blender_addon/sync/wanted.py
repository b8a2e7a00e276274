"""Expands the description of a level into the objects that Blender should have."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from bpy.types import ID, Object
from mathutils import Matrix, Vector

from ...generator.common.arrays import Floats, coarse
from ...generator.common.steps import Steps, Stepwise
from ...generator.grid.description import cell_suffix
from ...generator.scene.mesh import Mesh, digest_of
from ...generator.scene.nodes import (
    COLLISION,
    HELPER_KINDS,
    KIND,
    ROOM_KINDS,
    Asset,
    Instance,
    Joined,
    Lamp,
    Node,
    PlacedPiece,
    Plane,
)
from ..common.clips import ANIMATED_SOURCE
from ..common.hierarchy import lineage
from ..common.names import NAME
from ..common.source_objects import SourceObject, helper_kind
from ..common.units import scene_unit
from .art.chances import drawn_members
from .art.lamps import light_for
from .art.library import Library, Member
from .records import JOINED, RecordKey

# Marks a copy that stands for its mirror image.
FLIPPED = "undercroft_flipped"
# On a mesh that was bent to its cell, a hash of that cell. Its origin is the middle of the cell's bottom.
BENT = "undercroft_bent"

# An object cannot change its type, so a room with no blockout has a mesh too.
_NO_POINTS, _NO_INDICES = np.empty((0, 3), np.float32), np.empty(0, np.int32)
_EMPTY_MESH = Mesh(_NO_POINTS, _NO_INDICES, _NO_INDICES, _NO_POINTS[:, :2], _NO_INDICES, ())


class Derived(NamedTuple):
    """A mesh that is made from a source object's: with its modifiers applied, mirrored, or cut off."""

    source: Object
    is_flipped: bool = False
    cuts: tuple[Plane, ...] = ()


@dataclass(slots=True, eq=False)
class Wanted:
    """An object that a level should have. `matrix` is relative to `parent`, or to the level's root.

    `extras` are its custom properties, and hold its name.
    """

    key: RecordKey
    parent: RecordKey | None
    matrix: Matrix
    extras: dict[str, Any]
    # The mesh to make for it, with a hash of that. Or else the data that it shares with its source.
    mesh: Mesh | Derived | Joined | None = None
    content: str = ""
    shared_data: ID | None = None
    # For a copy: the object that it is a copy of, and a word that is the same for copies with equal settings.
    source: Object | None = None
    recipe: str = ""

    @property
    def is_room_ceiling(self) -> bool:
        """Whether it is a ceiling of a dungeon, which is hidden with the others."""
        return self.extras[KIND] == "ceiling" and bool(self.key.rooms)

    @property
    def is_wire(self) -> bool:
        """Whether it would hide the level if it were drawn solid."""
        return self.extras[KIND] in ("ceiling", *HELPER_KINDS) and not self.is_room_ceiling


@Stepwise
def wanted_objects(
    nodes: Iterable[Node], library: Library, numbers: Mapping[str, int] = {}, frame: Matrix | None = None
) -> Steps[list[Wanted]]:
    """The objects for these nodes, parents first. `numbers` has each room's, and `frame` moves them all."""
    expansion = _Expansion(library, numbers)
    frame = None if frame == Matrix() else frame
    for node in nodes:
        expansion.add_nodes([node], None, frame)
        yield
    return expansion.wanted


class _Expansion:
    """Collects the wanted objects of one level."""

    def __init__(self, library: Library, numbers: Mapping[str, int]) -> None:
        self._library, self._numbers = library, numbers
        self.wanted: list[Wanted] = []
        self._light_for = cache(light_for)

    def add_nodes(self, nodes: Iterable[Node], parent: RecordKey | None, frame: Matrix | None = None) -> None:
        """Adds the objects of these nodes, and of all below them."""
        for node in nodes:
            kind, rooms, toward, label, at, floor = node.key
            owner = tuple(map(self._numbers.__getitem__, rooms))
            key = RecordKey(kind, owner, self._numbers[toward] if toward else None, label, at, floor)
            matrix, content = Matrix(node.matrix.tolist()), node.content
            matrix = frame @ matrix if frame else matrix
            extras = {name: list(it) if isinstance(it, tuple) else it for name, it in node.extras.items()}
            if isinstance(content, Instance):
                self._add_copies(key, parent, matrix, content, extras)
                if node.children:
                    # The copy has its source's rotation and scale too.
                    stance = self._library.members(content.asset, matrix.is_negative, None)[0].local
                    self.add_nodes(node.children, key, stance.inverted_safe())
                continue
            self.wanted.append(wanted := Wanted(key, parent, matrix, extras | {KIND: kind, NAME: node.name}))
            if isinstance(content, Joined):
                self._join(wanted, content)
            elif isinstance(content, Lamp):
                wanted.shared_data = self._light_for(content, scene_unit())
            elif mesh := content or (_EMPTY_MESH if kind in ROOM_KINDS else None):
                wanted.mesh, wanted.content = mesh, mesh.digest
            self.add_nodes(node.children, key)

    def _add_copies(
        self,
        key: RecordKey,
        parent: RecordKey | None,
        matrix: Matrix,
        instance: Instance,
        extras: dict[str, Any],
        only: tuple[SourceObject, ...] | None = None,
    ) -> None:
        leaves = self._library.families[instance.asset].leaves if instance.is_doorway else ()

        def is_on_a_leaf(source: SourceObject) -> bool:
            return any(SourceObject(it, source.path) in leaves for it in lineage(source.obj))

        if instance.is_leaves:
            only = tuple(filter(is_on_a_leaf, self._library.families[instance.asset].members))
        members = self._library.members(instance.asset, matrix.is_negative, only)
        for member in drawn_members(members, instance.draw) if instance.draw else members:
            if instance.is_open and is_on_a_leaf(member.source):
                continue
            kind = "door_leaf" if member.source in leaves else instance.exported_as or member.kind or key.kind
            own = {
                KIND: member.kind if member.kind in HELPER_KINDS else kind,
                NAME: instance.prefix + member.name + instance.suffix,
            }
            if member.parent is None:
                own |= extras
                above, local = parent, matrix @ member.local
            else:
                own |= {name: it for name, it in extras.items() if name == COLLISION}
                above, local = key._replace(member=member.parent), member.local
            wanted = Wanted(key._replace(member=member.path) if member.path else key, above, local, own)
            self._give_data(
                wanted, member, _cuts_in(matrix @ member.place, instance.cuts) if instance.cuts else ()
            )
            self.wanted.append(wanted)

    def _give_data(self, wanted: Wanted, member: Member, cuts: tuple[Plane, ...]) -> None:
        source = wanted.source = member.source.obj
        state = self._library.states[source]
        wanted.recipe = f"{state.settings:x}{' wire' * wanted.is_wire}{' ceiling' * wanted.is_room_ceiling}"
        if state.has_clips:
            wanted.extras[ANIMATED_SOURCE] = source.name
        if member.is_flipped:
            wanted.extras[FLIPPED] = True
        if state.is_baked or ((member.is_flipped or cuts) and source.type == "MESH"):
            wanted.mesh = Derived(source, member.is_flipped, cuts)
            wanted.content = f"{source.name} {state.shape:x} {member.is_flipped:d} {cuts}"
        else:
            wanted.shared_data = source.data

    def _join(self, wanted: Wanted, joined: Joined) -> None:
        assets = [Asset("piece", name) for name in sorted({member.piece for member in joined.members})]
        wanted.mesh, wanted.recipe = joined, JOINED
        wanted.content = " ".join((joined.digest, *(f"{self._library.fingerprint(it):x}" for it in assets)))
        if wanted.key.kind == "piece" and (bend := joined.members[0].bend):
            wanted.extras[BENT] = shape_of_cell(bend.corners)
        for member in joined.members:
            self._add_loose(wanted.key, joined, member)

    def _add_loose(self, holder: RecordKey, joined: Joined, member: PlacedPiece) -> None:
        """Adds what cannot be joined, such as lights and markers. It follows the middle of its cell."""
        family = self._library.families[asset := Asset("piece", member.piece)]
        loose = [
            it
            for it in family.members[1:]
            if it not in family.surfaces and (member.bend or not helper_kind(it.obj))
        ]
        if loose:
            points = joined.warp(np.eye(4)[:, :3], member)
            frame = np.vstack((np.column_stack(((points[:3] - points[3]).T, points[3])), (0, 0, 0, 1)))
            key = RecordKey("piece" if holder.kind == "piece" else "marker", at=member.cell)
            matrix, instance = (
                Matrix((frame @ member.matrix).tolist()),
                Instance(asset, "", cell_suffix(member.cell)),
            )
            self._add_copies(key, holder, matrix, instance, {}, tuple(loose))


def shape_of_cell(corners: Floats) -> str:
    """A hash of where a cell's corners are, to the millimeter."""
    return digest_of(coarse(corners, 1000).tobytes())


def _cuts_in(place: Matrix, cuts: Sequence[Plane]) -> tuple[Plane, ...]:
    """The planes in the frame of an object that stands at this place."""
    return tuple(tuple(round(it, 4) + 0.0 for it in (Vector(cut) @ place)[:]) for cut in cuts)
