"""Keeps track of the generated objects, and of what the artist has done to them since.

An object is a part while the dungeon points to it and it hangs from the level's root. So a duplicate of a
part, or one that is taken out of the level, is the artist's own.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.types import Object
from mathutils import Matrix

from ...generator.scene.nodes import KIND, ROOM_KINDS
from ..common.hierarchy import lineage, local_matrix
from ..common.names import meant_name
from ..common.source_objects import SourceObject, is_collider
from ..levels.finding import root_of
from ..levels.properties import level_settings_of
from .copies import Copier, Copy
from .fingerprints import mesh_fingerprint, settings_fingerprint

Numbers = tuple[int, ...]

# Made anew for each level. Other parts keep their object, with whatever the artist has set on it.
COPY_KINDS = ("prop", "door_leaf", "blocker", "piece")


@dataclass(eq=False)
class Part:
    """`owner` is the number of its room, or the two of its corridor. `key` names it across levels.

    `placed` and `fingerprint` say how it was left; `slots` names the materials it was given. `setting`
    is what surrounded a room when its mesh was built, noted once that mesh is kept.
    """

    key: str
    kind: str
    owner: Numbers
    obj: Object | None
    placed: Matrix
    shared_data: bpy.types.ID | None = None
    fingerprint: int | None = None
    slots: list[str] = field(default_factory=list)
    setting: dict[str, Any] | None = None
    is_deleted: bool = False
    is_moved: bool = False
    is_changed: bool = False

    @property
    def is_edited(self) -> bool:
        return self.is_deleted or self.is_moved or self.is_changed

    def current_fingerprint(self, known: dict[bpy.types.ID, int]) -> int:
        """`known` collects the checksums of meshes, which many copies may share."""
        assert self.obj
        checksum = settings_fingerprint(self.obj) if self.kind in COPY_KINDS else 0
        if self.shared_data or self.obj.data is None:
            return checksum + (self.obj.data != self.shared_data)
        if self.obj.mode == "EDIT":
            self.obj.update_from_editmode()
        if self.obj.data not in known:
            known[self.obj.data] = mesh_fingerprint(self.obj.data)
        return checksum + known[self.obj.data]


def copied_part(key: str, kind: str, owner: Numbers, copier: Copier, copy: Copy, name: str) -> Part:
    obj = copier.make(copy, name)
    if own_kind := "collider" if is_collider(copy.source.obj) else copy.kind:
        obj[KIND] = own_kind
    if own_kind in ("ceiling", "collider"):
        obj.display_type = "WIRE"
    return Part(key, kind, owner, obj, copy.matrix, obj.data if obj.data == copy.source.obj.data else None)


def hang(part: Part, parent: Object, collection: bpy.types.Collection) -> None:
    """Put a new part into the scene, where it says it is placed."""
    obj = part.obj
    assert obj
    obj.parent = parent
    obj.matrix_parent_inverse.identity()
    obj.matrix_basis = part.placed
    part.placed = local_matrix(obj)
    obj[KIND] = obj.get(KIND, part.kind)
    collection.objects.link(obj)


def hang_piece(
    copier: Copier, family: Sequence[SourceObject], place: Matrix, holder: Object, prefix: str = ""
) -> Object:
    """A copy of a piece that no level keeps track of. Returns the copy of its first object."""
    made: dict[SourceObject | None, Object] = {}
    for copy in copier.piece(family, place):
        part = copied_part("", "piece", (), copier, copy, prefix + meant_name(copy.source.obj))
        assert part.obj
        hang(part, made.get(copy.parent, holder), holder.users_collection[0])
        made[copy.source] = part.obj
    return made[family[0]]


def key_of(kind: str, numbers: Numbers, *more: object) -> str:
    return json.dumps([kind, numbers, *more])


def room_key(numbers: Numbers) -> str:
    return key_of(ROOM_KINDS[len(numbers) - 1], numbers)


def survey(graph: Object) -> dict[str, Part]:
    """The dungeon's parts, by key. The parts of a room that was deleted or taken out count as not edited."""
    root, parts, known = root_of(graph), {}, dict[bpy.types.ID, int]()
    present = {obj for scene in graph.users_scene for obj in scene.objects}
    for stored in level_settings_of(graph).parts if root else ():
        record, obj = json.loads(stored.record), stored.object
        record |= {"owner": tuple(record["owner"]), "placed": Matrix(record["placed"])}
        part = parts[stored.key] = Part(stored.key, obj=obj, shared_data=stored.shared_data, **record)
        if obj and root not in set(lineage(obj)):
            part.obj = None
        if part.obj and obj in present:
            part.is_moved = _differ(local_matrix(part.obj), part.placed)
            part.is_changed = part.current_fingerprint(known) != part.fingerprint
        else:
            part.is_deleted = True
    gone = {part.owner for part in parts.values() if part.kind in ROOM_KINDS and part.is_deleted}
    for part in parts.values():
        part.is_deleted &= part.owner not in gone
    return parts


def store_parts(graph: Object, parts: Iterable[Part]) -> None:
    stored_parts, known = level_settings_of(graph).parts, dict[bpy.types.ID, int]()
    stored_parts.clear()
    parts = list(parts)
    # A copy of a selected object is selected too.
    new = {it.obj for it in parts if it.obj and it.fingerprint is None and it.kind in COPY_KINDS}
    for obj in new.intersection(bpy.context.selected_objects or ()):
        obj.select_set(False)
    for part in parts:
        if part.fingerprint is None:
            part.fingerprint = part.current_fingerprint(known)
        record = {name: getattr(part, name) for name in ("kind", "owner", "fingerprint", "slots", "setting")}
        stored = stored_parts.add()
        stored.key, stored.object, stored.shared_data = part.key, part.obj, part.shared_data
        stored.record = json.dumps(record | {"placed": [row[:] for row in part.placed.row]})


def owners_by_object(graph: Object) -> dict[Object, Numbers]:
    """Quicker than a survey, for finding the room that was clicked."""
    parts = level_settings_of(graph).parts if root_of(graph) else ()
    return {part.object: tuple(json.loads(part.record)["owner"]) for part in parts if part.object}


def edited_owners(parts: dict[str, Part]) -> list[Numbers]:
    return list(dict.fromkeys(part.owner for part in parts.values() if part.is_edited))


def _differ(one: Matrix, other: Matrix) -> bool:
    return one != other and any(row.length > 1e-4 for row in (one - other).row)


def has_part_in_edit_mode(graph: Object) -> bool:
    """Blender cannot swap or remove a mesh that is being edited."""
    return any(part.object and part.object.mode == "EDIT" for part in level_settings_of(graph).parts)
