"""Checksums that change when an artist edits something, and not when the file is saved or a mode entered."""

import json
import zlib
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..common.evaluation import array_of
from ..common.names import is_bookkeeping, without_number

# Blender drops these attributes or adds them as it likes, so they are read by value.
_OPTIONAL_ATTRIBUTES = ("material_index", "sharp_face")
_PLAIN_PROPERTIES = ("BOOLEAN", "INT", "FLOAT", "ENUM", "STRING")
# A modifier's state in the properties editor, and its running time.
_INCIDENTAL = ("show_expanded", "is_active", "execution_time")


def mesh_fingerprint(mesh: Any) -> int:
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
    """What an object carries besides its place and its data."""
    stack = [_values(it) for it in (*obj.modifiers, *obj.constraints)]
    slots = [
        (it.link, it.material.name if it.material and it.link == "OBJECT" else "")
        for it in obj.material_slots
    ]
    custom = {key: _plain(value) for key, value in obj.items() if not is_bookkeeping(key)}
    return checksum_of([stack, slots, custom, bool(obj.animation_data), obj.hide_render])


def material_state(material: Any) -> int:
    """The same for two materials that differ only in their names."""
    nodes = [
        [
            _values(node),
            _plain(getattr(node, "image", None)),
            [_plain(getattr(it, "default_value", None)) for it in node.inputs],
        ]
        for node in material.node_tree.nodes
    ]
    links = [
        (it.from_node.name, it.from_socket.identifier, it.to_node.name, it.to_socket.identifier)
        for it in material.node_tree.links
    ]
    return checksum_of([without_number(material.name), material.use_backface_culling, nodes, links])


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


def checksum_of(data: object) -> int:
    return zlib.crc32(json.dumps(data).encode())
