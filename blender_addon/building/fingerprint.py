"""Checksums that change when an artist edits something, and not when the file is saved or a mode entered."""

import json
import zlib
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...generator import Spec
from ..authoring.evaluation import array_of
from ..authoring.names import is_bookkeeping, without_number
from ..authoring.pieces import families
from ..authoring.properties import settings_of
from ..authoring.sources import Source, sources_in
from ..authoring.templates import props_of
from ..authoring.themes import used_pieces
from .objects import local_matrix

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


def scene_sources(graph: Object) -> list[Source]:
    """The objects that are copied into the level."""
    kit = families(used_pieces(settings_of(graph)))
    return fitting_sources(graph) + [source for family in kit.values() for source in family]


def fitting_sources(graph: Object) -> list[Source]:
    """Doors, blockers, and the props and meshes of templates."""
    dungeon = settings_of(graph)
    fittings = [obj for obj in dungeon.fittings() if obj]
    sources = sources_in([obj for fitting in fittings for obj in (fitting, *fitting.children_recursive)])
    # Listing an object's children searches the whole file, so bare floors are ruled out first.
    parents = {obj.parent for obj in bpy.data.objects}
    furnished = [it for it in dungeon.templates if it.floor in parents or it.collection or not it.blockout]
    return sources + [source for template in furnished for source in props_of(template)]


def digest_of(graph: Object, spec: Spec) -> str:
    """Changes when the level is out of date, but not with a lock. Its first word is the layout's."""
    data = spec.to_dict()
    dressing = [data.pop(key, None) for key in ("kit", "themes", "dressing_seed")]
    for entry in (*data.get("rooms", {}).values(), *data.get("connections", ())):
        entry.pop("pin", None)
        if not spec.layout.follow_sketch:
            entry.pop("sketch", None)
    for entry in data.get("connections", ()):
        entry["between"] = entry["between"] if entry.get("one_way") else sorted(entry["between"])
    fittings = [obj.name if obj else "" for obj in settings_of(graph).fittings()]
    sources = [source_state(source.obj) for source in scene_sources(graph)]
    return f"{checksum_of(data):08x} {checksum_of([dressing, fittings, sources]):08x}"


def source_state(obj: Object) -> list[object]:
    shape = mesh_fingerprint(obj.data) if isinstance(obj.data, bpy.types.Mesh) else 0
    return [obj.name, np.array(local_matrix(obj)).round(4).tolist(), settings_fingerprint(obj), shape]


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
