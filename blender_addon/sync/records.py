"""The record of each generated object: what it is for, and how it was left.

An object is generated while a record points to it and it hangs from the level's root. So a duplicate of
one, or one that is taken out of the level, is the artist's own.
"""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bpy.types import ID, Object
from mathutils import Matrix

from ...generator.scene.nodes import ROOM_KINDS
from ..common.fields import set_if_changed
from ..levels.properties import VERSION, LevelSettings, StoredRecord

Numbers = tuple[int, ...]

# Stands for a checksum that no object has, so that one which was edited stays so.
EDITED = -1
# A recipe is the same for copies that can serve for each other. Most are checksums of a source's settings.
# These are the recipes of joined meshes, of modules that were unpinned, and of copies that version 1 made.
JOINED, UNPINNED, VERSION_1 = "joined", "unpinned", "version 1"


class RecordKey(NamedTuple):
    """A node's key with numbers for its rooms, which may be renamed. `member` names one object of a copy."""

    kind: str
    rooms: Numbers = ()
    toward: int | None = None
    label: str = ""
    at: Numbers = ()
    floor: int = 0
    member: tuple[str, ...] = ()


def room_key(numbers: Numbers) -> RecordKey:
    """The key of a room, or of the corridor between two."""
    return RecordKey(ROOM_KINDS[len(numbers) - 1], numbers)


class _Stored(NamedTuple):
    """Where a record stands in the file's list, and what that says."""

    position: int
    key: RecordKey
    pointers: tuple[ID | None, ...]
    text: str


@dataclass(slots=True, eq=False)
class Record:
    """What was given to one generated object, and what a survey has found of it since.

    A copy of an artist's object may be replaced by another. Any other object lasts from level to level, with
    whatever the artist has set on it.
    """

    key: RecordKey
    obj: Object | None
    # What it was hung from, where it was put relative to that, and its custom properties.
    holder: Object | None
    placed: Matrix
    extras: dict[str, Any]
    # As in `Wanted`.
    shared_data: ID | None = None
    content: str = ""
    recipe: str = ""
    # Checksums of its settings and of a mesh of its own.
    settings: int = 0
    mesh: int = 0
    # The names of the blockout materials in its slots.
    slots: list[str] = field(default_factory=list)
    # The place that was asked for, if it has a shear, which an object cannot hold.
    asked: Matrix | None = None
    # From its node's frame to its own, once its transform is applied or its origin moved. See `pivots`.
    pivot: Matrix | None = None
    landmarks: list[list[float]] = field(default_factory=list)
    # What surrounded a room when its mesh was built, noted once that mesh is kept.
    surroundings: dict[str, Any] | None = None
    # It comes from version 1, which did not notice every edit.
    is_doubtful: bool = False

    # The rest is not stored. `place` is where it stands now, relative to its holder.
    place: Matrix | None = None
    is_deleted: bool = False
    is_moved: bool = False
    # Its data was edited or swapped.
    is_reshaped: bool = False
    # A copy has any other change, or something points to it. Any other object is animated.
    is_altered: bool = False
    is_reparented: bool = False
    stored: _Stored | None = None

    @property
    def is_copy(self) -> bool:
        """Whether it was made from the artist's objects, and not from the description alone."""
        return bool(self.recipe)

    @property
    def is_version_1(self) -> bool:
        """Whether it is a copy that version 1 made, which has none of today's notes on it."""
        return self.recipe == VERSION_1

    @property
    def is_edited(self) -> bool:
        """Whether it has a hand edit that a new level would undo."""
        return self.is_deleted or self.is_moved or self.is_reshaped or self.is_altered or self.is_reparented


_PLAIN_FIELDS = (
    "extras",
    "content",
    "recipe",
    "settings",
    "mesh",
    "slots",
    "landmarks",
    "surroundings",
    "is_doubtful",
)


_MATRIX_FIELDS = ("placed", "asked", "pivot")
_encode = json.JSONEncoder(check_circular=False, separators=(",", ":")).encode


def read_record(stored: StoredRecord, index: int, data: dict[str, Any]) -> Record:
    """The record that a .blend file holds at this index. `data` is what its JSON text says."""
    kind, rooms, toward, label, at, floor, member = json.loads(stored.key)
    key = RecordKey(kind, tuple(rooms), toward, label, tuple(at), floor, tuple(member))
    for name in _MATRIX_FIELDS:
        if rows := data.get(name):
            data[name] = Matrix((*rows, (0, 0, 0, 1)))
    obj, holder, shared_data = pointers = stored.object, stored.holder, stored.shared_data
    return Record(
        key, obj, holder, shared_data=shared_data, stored=_Stored(index, key, pointers, stored.record), **data
    )


def store_records(
    settings: LevelSettings, records: Iterable[Record], replaced: Sequence[int] | None = None
) -> None:
    """Makes these the level's records, in place of all or of those at some positions.

    Those that are as they were are not written again.
    """
    records = list(records)
    if replaced is not None:
        _replace_records(settings, records, replaced)
        return
    # Blender takes time in proportion to the whole list to remove one item, or to look one up.
    if len(records) < len(settings.parts):
        settings.parts.clear()
        for record in records:
            record.stored = None
    for _ in range(len(records) - len(settings.parts)):
        settings.parts.add()
    items = list(settings.parts)
    free = sorted(
        set(range(len(items))).difference(it.stored.position for it in records if it.stored), reverse=True
    )
    for record in records:
        _write(record, items[record.stored.position if record.stored else free.pop()])
    set_if_changed(settings, version=VERSION)


def _replace_records(settings: LevelSettings, records: list[Record], positions: Sequence[int]) -> None:
    parts = settings.parts
    free = sorted(set(positions).difference(it.stored.position for it in records if it.stored), reverse=True)
    count = len(parts)
    free[:0] = reversed(range(count, count + len(records) - len(positions)))
    for _ in range(len(records) - len(positions)):
        parts.add()
    items = list(parts)
    for record in records:
        _write(record, items[record.stored.position if record.stored else free.pop()])
    # The last items fill the gaps, so that no other has to move.
    count = len(items) - len(free)
    movers = set(range(count, len(items))).difference(free)
    for gap, mover in zip((it for it in free if it < count), sorted(movers), strict=True):
        for name in ("key", "record", "object", "holder", "shared_data"):
            setattr(items[gap], name, getattr(items[mover], name))
    for position in reversed(range(count, len(items))):
        parts.remove(position)


def stored_records(
    settings: LevelSettings, owners: Collection[Numbers] | None
) -> list[tuple[int, StoredRecord]]:
    """The stored records of these rooms and corridors, or of all, with their positions."""
    if owners is None:
        return list(enumerate(settings.parts))
    # A key is [kind, [rooms], ...], and this is much quicker than to parse them all.
    wanted = {",".join(map(str, it)) for it in owners}
    return [it for it in enumerate(settings.parts) if it[1].key.split("[", 3)[2].partition("]")[0] in wanted]


def objects_by_key(settings: LevelSettings, kind: str) -> dict[RecordKey, Object]:
    """The generated objects of one kind that belong to rooms as a whole, such as their doors."""
    found = {}
    for stored in (it for it in settings.parts if it.key.startswith(f'["{kind}"')):
        if not stored.object:
            continue
        _, rooms, *rest = json.loads(stored.key)
        # Version 1 names both rooms of a door.
        own, toward = (
            (rooms[:1], rooms[1] if len(rooms) > 1 else rest[0]) if kind == "door" else (rooms, None)
        )
        found[RecordKey(kind, tuple(own), toward)] = stored.object
    return found


def _write(record: Record, stored: StoredRecord) -> None:
    data = {name: value for name in _PLAIN_FIELDS if (value := getattr(record, name))}
    for name in _MATRIX_FIELDS:
        if matrix := getattr(record, name):
            data[name] = matrix[0][:], matrix[1][:], matrix[2][:]
    text, before = _encode(data), record.stored
    if not before or before.key != record.key:
        stored.key = _encode(record.key)
    if not before or before.text != text:
        stored.record = text
    if not before or before.pointers != (record.obj, record.holder, record.shared_data):
        stored.object, stored.holder, stored.shared_data = record.obj, record.holder, record.shared_data


def rooms_by_object(settings: LevelSettings, kind: str = "") -> dict[Object, Numbers]:
    """The rooms that each generated object belongs to, or each of one kind. It is quicker than a survey."""
    found, start = {}, f'["{kind}"' if kind else ""
    for stored in settings.parts:
        if stored.key.startswith(start) and stored.object:
            own_kind, rooms, *_ = json.loads(stored.key)
            # Version 1 names both rooms of a door.
            found[stored.object] = tuple(rooms[:1] if own_kind == "door" else rooms)
    return found
