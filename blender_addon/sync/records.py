"""The record of each generated object: what it is for, and how it was left.

An object is generated while a record points to it and it hangs from the level's root. So a duplicate of
one, or one that is taken out of the level, is the artist's own.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bpy.types import ID, Object
from mathutils import Matrix

from ...generator.scene.nodes import ROOM_KINDS
from ..levels.properties import VERSION, LevelSettings, StoredRecord

Numbers = tuple[int, ...]

# Stands for a checksum that no object has, so that one which was edited stays so.
EDITED = -1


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
    is_reshaped: bool = False
    is_altered: bool = False
    stored: tuple[Any, ...] = ()

    @property
    def is_copy(self) -> bool:
        """Whether it was made from the artist's objects, and not from the description alone."""
        return bool(self.recipe)

    @property
    def is_edited(self) -> bool:
        """Whether it has a hand edit that a new level would undo."""
        return self.is_deleted or self.is_moved or self.is_reshaped or self.is_altered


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


def read_record(stored: StoredRecord, data: dict[str, Any]) -> Record:
    """The record that a .blend file holds. `data` is what its JSON text says."""
    kind, rooms, toward, label, at, floor, member = json.loads(text := stored.key)
    key = RecordKey(kind, tuple(rooms), toward, label, tuple(at), floor, tuple(member))
    for name in ("placed", "asked", "pivot"):
        if name in data:
            data[name] = Matrix((*data[name], (0, 0, 0, 1)))
    record = Record(key, stored.object, stored.holder, shared_data=stored.shared_data, **data)
    record.stored = text, record.obj, record.holder, record.shared_data, stored.record
    return record


def store_records(settings: LevelSettings, records: Iterable[Record]) -> None:
    """Makes these the level's records. If they are as they were, nothing is written."""
    records, stored_records = list(records), settings.parts
    rows = [(json.dumps(it.key), it.obj, it.holder, it.shared_data, _text_of(it)) for it in records]
    if len(rows) == len(stored_records) and all(
        row == it.stored for row, it in zip(rows, records, strict=True)
    ):
        return
    stored_records.clear()
    for row in rows:
        stored = stored_records.add()
        stored.key, stored.object, stored.holder, stored.shared_data, stored.record = row
    settings.version = VERSION


def _text_of(record: Record) -> str:
    data = {name: value for name in _PLAIN_FIELDS if (value := getattr(record, name))}
    for name in ("placed", "asked", "pivot"):
        if matrix := getattr(record, name):
            data[name] = matrix[0][:], matrix[1][:], matrix[2][:]
    return json.dumps(data)


def rooms_by_object(settings: LevelSettings, kind: str = "") -> dict[Object, Numbers]:
    """The rooms that each generated object belongs to, or each of one kind. It is quicker than a survey."""
    found, start = {}, f'["{kind}"' if kind else ""
    for stored in settings.parts:
        if stored.key.startswith(start) and stored.object:
            own_kind, rooms, *_ = json.loads(stored.key)
            # Version 1 names both rooms of a door.
            found[stored.object] = tuple(rooms[:1] if own_kind == "door" else rooms)
    return found
