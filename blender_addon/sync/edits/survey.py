"""Finds out what the artist has done to the generated objects."""

import json
from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.types import ID, Object
from mathutils import Matrix

from ....generator.common.steps import Steps, Stepwise
from ....generator.scene.nodes import ROOM_KINDS
from ...common.hierarchy import collections_by_object, differ, home_of, lineage, local_matrix, place_in
from ...common.names import given_name, is_renamed
from ...levels.properties import LevelSettings, StoredRecord
from ..records import UNPINNED, Numbers, Record, RecordKey, read_record, stored_records
from . import version_1
from .fingerprints import (
    SettingsReader,
    custom_properties,
    has_other_pointers,
    is_animated,
    mesh_fingerprint,
    plain,
)
from .pivots import find_pivots, take_out_pivot

_PARSED_AT_ONCE = 500
# They point to objects merely by showing them.
_VIEWS = (
    bpy.types.Collection,
    bpy.types.Scene,
    bpy.types.Screen,
    bpy.types.WindowManager,
    bpy.types.WorkSpace,
)


@dataclass
class Survey:
    """A level's records, by key, with what has happened to their objects."""

    records: dict[RecordKey, Record] = field(default_factory=dict)
    # What applying the root's transform has put into its children. See `pivots`.
    root_pivot: Matrix | None = None
    # The objects that the artist has linked to other collections, or that something of theirs points to.
    claimed: set[Object] = field(default_factory=set)
    # If it covers only some rooms, where their records are stored.
    positions: list[int] | None = None

    def take_out_root_pivot(self, root: Object) -> None:
        """Undoes the applying of the root's transform, which moves nothing.

        Do this before storing records.
        """
        if self.root_pivot:
            take_out_pivot(root, self.root_pivot, self.records.values(), root.children)
            self.root_pivot = None


@Stepwise
def locate(
    settings: LevelSettings, root: Object | None, owners: Collection[Numbers] | None = None
) -> Steps[Survey]:
    """The part of a survey that tells where each object is, and whether it is still there."""
    if not root:
        return Survey()
    records, collections, reader = {}, collections_by_object(), SettingsReader()
    items = stored_records(settings, owners)
    for (index, stored), data in zip(items, _parsed(items), strict=True):
        yield
        # Only version 1 has this key.
        record = (
            version_1.read_record(stored, data, reader)
            if "fingerprint" in data
            else read_record(stored, index, data)
        )
        records[record.key], obj = record, record.obj
        is_in_place = obj and obj.parent == record.holder == root
        if obj and not is_in_place and root not in lineage(obj):
            obj = record.obj = None
        # A deleted object lingers while its record points to it.
        if not obj or obj not in collections:
            record.is_deleted = True
            continue
        record.place = local_matrix(obj) if is_in_place else place_in(obj, record.holder or root, root)
        record.is_moved = differ(record.place, record.placed)
    # A room that was deleted or taken out is built again, with all that belongs to it.
    gone = {it.key.rooms for it in records.values() if it.is_deleted and it.key.kind in ROOM_KINDS}
    for record in [it for it in records.values() if it.is_deleted and it.key.rooms in gone]:
        record.is_deleted, record.content, record.shared_data = False, "", None
    positions = None if owners is None else [index for index, _ in items]
    return Survey(records, find_pivots(records.values(), root), positions=positions)


def _parsed(items: Sequence[tuple[int, StoredRecord]]) -> Iterator[Any]:
    """Reads the records' JSON texts in batches, which is several times as fast as one by one."""
    for start in range(0, len(items), _PARSED_AT_ONCE):
        texts = (it.record for _, it in items[start : start + _PARSED_AT_ONCE])
        yield from json.loads(f"[{','.join(texts)}]")


@Stepwise
def survey(
    settings: LevelSettings, root: Object | None, owners: Collection[Numbers] | None = None
) -> Steps[Survey]:
    """The records of a level, or of some of its rooms, each with the hand edits that its object has."""
    found = yield from locate.steps(settings, root, owners)
    present = {it.obj: it for it in found.records.values() if it.obj and it.place}
    if not (root and present):
        return found
    yield
    found.claimed = _relinked(present, settings, root)
    yield
    found.claimed |= _referred_to(present, settings.id_data)
    version_1.mark_odd_ones_out(present.values())
    inspector = Inspector()
    for obj, record in present.items():
        yield
        record.is_reshaped = inspector.is_reshaped(record)
        if record.is_copy:
            # An unpinned module may stay linked and pointed to as the artist left it.
            record.is_altered = inspector.is_customized(record) or (
                obj in found.claimed and record.key.kind != UNPINNED
            )
        else:
            # Keyframes would hold it where it stood in an earlier level.
            record.is_altered = is_animated(obj)
        record.is_reparented = obj.parent != record.holder or obj.parent_type != "OBJECT"
    return found


class Inspector:
    """Compares objects with their records. Do not keep it: it remembers what it has read."""

    def __init__(self) -> None:
        self._reader, self._meshes = SettingsReader(), dict[ID, int]()

    def settings_of(self, obj: Object, extras: Container[str]) -> int:
        """The checksum of an object's settings and custom properties, but for these."""
        return self._reader.fingerprint(obj, custom_properties(obj, extras))

    def mesh_of(self, obj: Object) -> int:
        """The checksum of an object's mesh."""
        assert obj.data
        if obj.mode == "EDIT":
            obj.update_from_editmode()
        if obj.data not in self._meshes:
            self._meshes[obj.data] = mesh_fingerprint(obj)
        return self._meshes[obj.data]

    def is_reshaped(self, record: Record) -> bool:
        """Whether the object's data was edited, or swapped for other data."""
        assert record.obj
        data: Any = record.obj.data
        if record.shared_data or not isinstance(data, bpy.types.Mesh):
            return bool(data != record.shared_data)
        if record.is_copy:
            has_other_slots = is_renamed(data) or (not record.is_version_1 and has_other_pointers(data))
        else:
            has_other_slots = len(data.materials) != len(record.slots)
        return has_other_slots or self.mesh_of(record.obj) != record.mesh

    def is_customized(self, record: Record) -> bool:
        """Whether the object was renamed, or has other settings or properties than it was given."""
        obj, extras = record.obj, record.extras
        assert obj
        if obj.name != given_name(extras) and is_renamed(obj):
            return True
        properties = {key: it if type(it) is str else plain(it) for key, it in obj.items()}
        if properties == extras:
            return self._reader.fingerprint(obj, {}) != record.settings
        has_extras = all(properties.get(key) == given for key, given in extras.items())
        has_settings = self.settings_of(obj, extras) == record.settings
        return not (has_extras and has_settings) or (
            record.is_copy and not record.is_version_1 and has_other_pointers(obj)
        )


def _relinked(objects: Collection[Object], settings: LevelSettings, root: Object) -> set[Object]:
    """The objects that are neither just where they were linked, nor just where the root is."""
    collections = collections_by_object()
    usual = [
        [settings.home or home_of(objects, collections)],
        collections.get(root),
        [settings.ceilings_home],
    ]
    return {obj for obj in objects if collections[obj] not in usual}


def _referred_to(records: Mapping[Object, Record], level_source: ID) -> set[Object]:
    """The objects that are the artist's target or parent for something."""
    found = set()
    users_by_object: Any = bpy.data.user_map(subset=list(records))
    for obj, users in users_by_object.items():
        for user in users:
            if user != level_source and not isinstance(user, _VIEWS):
                child = records.get(user)
                # Whatever hangs from a lasting object follows it, and is left behind if it goes.
                is_child = getattr(user, "parent", None) == obj and not records[obj].is_copy
                if not is_child and not (child and child.holder == obj) and user.users:
                    found.add(obj)
    return found
