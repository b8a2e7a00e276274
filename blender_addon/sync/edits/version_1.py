"""Reads the records of version 1. Its checksums are frozen here, and must never change."""

import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...common.evaluation import array_of
from ...common.names import NAME, is_bookkeeping
from ...levels.properties import StoredRecord
from ..records import EDITED, VERSION_1, Record, RecordKey
from . import fingerprints
from .fingerprints import SettingsReader, checksum_of
from .pivots import landmarks_of

_COPY_KINDS = ("prop", "door_leaf", "blocker", "piece")
_GIVEN_EXTRAS = (
    "uc_name",
    "uc_kind",
    "uc_room",
    "uc_template",
    "uc_transform",
    "uc_floor",
    "uc_floors",
    "uc_role",
    "uc_form",
    "uc_depth",
    "uc_main_path",
    "uc_key",
    "uc_from",
    "uc_to",
    "uc_width",
    "uc_height",
    "uc_socket",
    "uc_lock",
    "uc_one_way",
    "uc_secret",
    "uc_module",
    "uc_cell",
    "undercroft_flipped",
    "undercroft_bent",
)
_OPTIONAL_ATTRIBUTES = ("material_index", "sharp_face")
_PLAIN_PROPERTIES = ("BOOLEAN", "INT", "FLOAT", "ENUM", "STRING")
_INCIDENTAL = ("show_expanded", "is_active", "execution_time")


def read_record(stored: StoredRecord, data: dict[str, Any], reader: SettingsReader) -> Record:
    """The record in today's form. An object that was not edited gets today's checksums of itself."""
    kind, obj = data["kind"], stored.object
    key, is_copy = _key_of(*json.loads(stored.key))
    record = Record(key, obj, obj and obj.parent, Matrix(data["placed"]), {NAME: ""}, stored.shared_data)
    record.recipe, record.surroundings, record.is_doubtful = VERSION_1 * is_copy, data["setting"], is_copy
    record.slots = [] if is_copy else data["slots"]
    if not obj:
        return record
    record.extras |= {name: fingerprints.plain(it) for name, it in obj.items() if name in _GIVEN_EXTRAS}
    has_mesh = not record.shared_data and isinstance(obj.data, bpy.types.Mesh)
    checksum = settings_fingerprint(obj) if kind in _COPY_KINDS else 0
    checksum += mesh_fingerprint(obj.data) if has_mesh else obj.data != record.shared_data
    is_edited, custom = checksum != data["fingerprint"], fingerprints.custom_properties(obj, record.extras)
    if has_mesh:
        # No generated mesh has any of these, and version 1 did not look for them.
        mesh: Any = obj.data
        has_more = not is_copy and (
            obj.vertex_groups or mesh.has_custom_normals or fingerprints.custom_properties(mesh)
        )
        has_more = has_more or (not is_copy and any(array_of(mesh.edges, "use_seam", np.bool_)))
        record.mesh = EDITED if is_edited or has_more else fingerprints.mesh_fingerprint(obj)
        if kind in _COPY_KINDS and not is_copy:
            # The one material of a plain leaf or blocker was not noted.
            record.slots = obj.material_slots.keys()[:1]
        record.landmarks = [] if is_copy or is_edited else landmarks_of(mesh)
    is_customized = is_edited if is_copy else custom or obj.modifiers or obj.constraints
    record.settings = EDITED if is_customized else reader.fingerprint(obj, custom)
    return record


def mark_odd_ones_out(records: Iterable[Record]) -> None:
    """Marks as edited each copy whose settings differ from those of its like, or else from its source's.

    Version 1 did not notice such edits.
    """
    groups, reader = defaultdict(list), SettingsReader()
    for record in (it for it in records if it.is_doubtful and it.obj):
        first = record.obj if record.key.rooms or not record.key.member else record.holder
        groups[
            record.key.kind, record.key.member, record.extras.get("uc_kind"), first and first.get("uc_module")
        ].append(record)
    for group in groups.values():
        usual, count = Counter(it.settings for it in group).most_common(1)[0]
        for record in group:
            expected = usual if count > 1 and 2 * count > len(group) else _settings_of_source(record, reader)
            if expected not in (None, record.settings):
                record.settings = EDITED


def _settings_of_source(record: Record, reader: SettingsReader) -> int | None:
    """The checksum that a fresh copy would have, if its source is known and a copy gets all its settings."""
    source = bpy.data.objects.get(record.key.member[-1]) if record.key.rooms and record.key.member else None
    if not (source and record.obj) or source.hide_viewport or source.instance_collection:
        return None
    if (source.type, source.display_type) != (record.obj.type, record.obj.display_type):
        return None
    custom = fingerprints.custom_properties(source, record.extras)
    return reader.fingerprint(source, custom, with_stacks=False)


def _key_of(kind: str, numbers: list[int], *more: Any) -> tuple[RecordKey, bool]:
    """Today's key, and whether its object is a copy."""
    rooms, member = tuple(numbers), tuple(more[1]) if len(more) > 1 else ()
    if kind == "door":
        return RecordKey(kind, rooms[:1], rooms[1]), False
    if kind == "door_leaf":
        return RecordKey(kind, rooms, more[0], member=member), bool(member)
    if kind == "prop":
        return RecordKey(kind, rooms, member=member), True
    if kind == "blocker":
        return RecordKey(kind, rooms, at=tuple(chain(*more[0])), member=member), bool(member)
    if kind == "piece" and member:
        slot, *at = more[0]
        floor = at.pop() if "floor" in at else 0
        return RecordKey(
            kind, rooms, None, slot, tuple(it for it in at if it != "floor"), floor, member
        ), True
    if kind in ("piece", "marker", "chunk"):
        # In a fill the numbers are a cell's, and a module's objects are counted from 0.
        is_first = kind != "marker" and not any(more)
        return RecordKey(kind, at=rooms, member=() if is_first else (str(more[0]),)), True
    if more and isinstance(more[0], str):
        return RecordKey(kind, rooms, label=more[0]), kind == "unpinned"
    return RecordKey(kind, rooms, floor=more[0] if more else 0), False


def mesh_fingerprint(mesh: Any) -> int:
    """The checksum that version 1 took of a mesh."""
    names = sorted(
        it.name for it in mesh.attributes if it.name[0] != "." and it.name not in _OPTIONAL_ATTRIBUTES
    )
    checksum = checksum_of([names, len(mesh.materials), bool(mesh.shape_keys), len(mesh.edges)])
    columns: list[Any] = [
        array_of(mesh.attributes["position"].data, "vector", np.float32, 3) if mesh.vertices else b"",
        array_of(mesh.attributes[".corner_vert"].data, "value", np.int32) if mesh.loops else b"",
        *(array_of(layer.uv, "vector", np.float32, 2) for layer in mesh.uv_layers),
    ]
    for name, kind in zip(_OPTIONAL_ATTRIBUTES, (np.int32, np.bool_), strict=True):
        attribute = mesh.attributes.get(name)
        columns.append(
            array_of(attribute.data, "value", kind) if attribute else np.zeros(len(mesh.polygons), kind)
        )
    for column in columns:
        checksum = zlib.crc32(column, checksum)
    return checksum


def settings_fingerprint(obj: Object) -> int:
    """The checksum that version 1 took of what an object carries besides its place and its data."""
    stack = [_values(it) for it in (*obj.modifiers, *obj.constraints)]
    slots = [
        (it.link, it.material.name if it.material and it.link == "OBJECT" else "")
        for it in obj.material_slots
    ]
    custom = {key: _plain(value) for key, value in obj.items() if not is_bookkeeping(key)}
    return checksum_of([stack, slots, custom, bool(obj.animation_data), obj.hide_render])


def _values(struct: Any) -> list[object]:
    names = [
        it.identifier
        for it in struct.bl_rna.properties
        if it.type in _PLAIN_PROPERTIES and not it.is_readonly
    ]
    return [
        _plain(getattr(struct, name)) for name in names if name not in _INCIDENTAL and "open_" not in name
    ]


def _plain(value: Any) -> object:
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, bpy.types.ID):
        return value.name
    if hasattr(value, "to_dict"):
        return {key: _plain(item) for key, item in value.to_dict().items()}
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return sorted(value) if isinstance(value, set) else [_plain(item) for item in value or ()]
