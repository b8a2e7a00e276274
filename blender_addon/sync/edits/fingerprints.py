"""Checksums that change when an artist edits something, and not when the file is saved or a mode entered.

They leave out whatever is at its default, so that a later Blender with more settings gives the same ones.
"""

import json
import zlib
from collections.abc import Container
from functools import cache
from operator import attrgetter
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Object

from ....generator.common.arrays import coarse
from ...common.evaluation import array_of
from ...common.names import NAME, is_bookkeeping, without_number

_PLAIN_TYPES = ("BOOLEAN", "INT", "FLOAT", "ENUM", "STRING")
# How a struct is shown in an editor, and what Blender notes on it while it runs.
_INCIDENTAL = (
    "rna_type",
    "show_expanded",
    "is_active",
    "active",
    "select",
    "open_",
    "panels",
    "bake",
    "node_warn",
)
# An object's name, place and hierarchy are followed apart from its settings, and the rest is no setting.
_NOT_SETTINGS = (
    "name",
    "location",
    "rotation_euler",
    "rotation_quaternion",
    "rotation_axis_angle",
    "scale",
    "dimensions",
    "matrix_",
    "delta_",
    "parent",
    "active_",
    "tag",
    "use_extra_user",
    "use_mesh_mirror",
    "is_runtime_",
)
_NESTED_SETTINGS = (
    "display.show_shadows",
    "lineart.usage",
    "lineart.use_crease_override",
    "lineart.crease_threshold",
    "light_linking.receiver_collection",
    "light_linking.blocker_collection",
    "instance_collection",
    "field",
    "rigid_body",
    "rigid_body_constraint",
    "asset_data",
)
_read_light_links = attrgetter("light_linking.receiver_collection", "light_linking.blocker_collection")
_DEEPEST_STRUCT = 4

# By an attribute's data type: the field that holds its values, their type, and how many make up one.
_ATTRIBUTE_FIELDS: dict[str, tuple[str, Any, int]] = {
    "FLOAT": ("value", np.float32, 1),
    "INT": ("value", np.int32, 1),
    "INT8": ("value", np.int32, 1),
    "BOOLEAN": ("value", np.bool_, 1),
    "FLOAT2": ("vector", np.float32, 2),
    "INT32_2D": ("value", np.int32, 2),
    "FLOAT_VECTOR": ("vector", np.float32, 3),
    "FLOAT_COLOR": ("color", np.float32, 4),
    "BYTE_COLOR": ("color_srgb", np.float32, 4),
    "QUATERNION": ("value", np.float32, 4),
    "FLOAT4X4": ("value", np.float32, 16),
}
# Blender adds and drops these as it likes, so one that holds only zeros is as good as none.
_OPTIONAL_ATTRIBUTES = (
    "material_index",
    "sharp_face",
    "sharp_edge",
    "uv_seam",
    "sculpt_mask",
    "freestyle_edge",
    "freestyle_face",
)
# Any other attribute whose name starts with a dot holds the selection or what follows from the faces.
_HIDDEN_ATTRIBUTES = (".corner_vert", ".uv_seam", ".sculpt_mask", ".sculpt_face_set")
# Entering Vertex Paint adds a white layer by one of these names.
_DEFAULT_PAINT = ("Attribute", "Color")
_GIVEN_POINTERS = "undercroft_pointers"


def checksum_of(data: object) -> int:
    """A checksum of JSON data."""
    return zlib.crc32(json.dumps(data).encode())


def mesh_fingerprint(obj: Object, mesh: Any = None) -> int:
    """A checksum of all that the object's mesh holds but its name and materials.

    `mesh` may stand in for it.
    """
    mesh = mesh or obj.data
    columns: dict[str, Any] = {}
    for attribute in mesh.attributes:
        name = attribute.name
        if (name[0] != "." or name in _HIDDEN_ATTRIBUTES) and name != "custom_normal":
            values = _attribute_values(attribute)
            is_blank = name.lstrip(".") in _OPTIONAL_ATTRIBUTES and not values.any()
            if not is_blank and not (name in _DEFAULT_PAINT and (values > 0.999).all()):
                columns[name.lstrip(".")] = values
    if mesh.has_custom_normals:
        # Coarsely, since each Blender stores them in its own way.
        normals = array_of(mesh.corner_normals, "vector", np.float32, 3)
        columns["custom_normal"] = coarse(normals, 16).astype(np.int8)
    if obj.vertex_groups:
        weights = [(vertex.index, it.group, it.weight) for vertex in mesh.vertices for it in vertex.groups]
        columns["vertex groups"] = np.array(weights, np.float32)
    for block in mesh.shape_keys.key_blocks if mesh.shape_keys else ():
        columns[f"shape key {block.name} {block.value}"] = array_of(block.data, "co", np.float32, 3)
    names = sorted(name for name, values in columns.items() if len(values))
    sizes = len(mesh.edges), len(mesh.polygons)
    for_renders = [it.name for it in mesh.uv_layers if it.active_render]
    for_renders += [it for it in names if it == mesh.color_attributes.default_color_name]
    checksum = checksum_of(
        [names, sizes, for_renders, obj.vertex_groups.keys(), custom_properties(mesh, (NAME,))]
    )
    for name in names:
        checksum = zlib.crc32(columns[name], checksum)
    return checksum


def _attribute_values(attribute: Any) -> Any:
    if attribute.data_type in _ATTRIBUTE_FIELDS:
        return array_of(attribute.data, *_ATTRIBUTE_FIELDS[attribute.data_type])
    return np.frombuffer(repr([plain(it.value) for it in attribute.data]).encode(), np.uint8)


class SettingsReader:
    """Reads what objects carry besides their name, place and data.

    It is quick on thousands that are alike.
    """

    def __init__(self) -> None:
        self._known: dict[tuple[Any, ...], int] = {}
        properties = Object.bl_rna.properties
        self._of_addons = [
            it.identifier for it in properties if it.is_runtime and not it.identifier.startswith("undercroft")
        ]
        self._readers = _object_readers()

    def fingerprint(self, obj: Any, custom: dict[str, Any], with_stacks: bool = True) -> int:
        """A checksum of its settings and these custom properties, and of its modifiers and animation too."""
        names, defaults, read_values, read_arrays = self._readers
        values = (*read_values(obj), *[it[:] for it in read_arrays(obj)])
        if (checksum := self._known.get(values)) is None:
            changed = {
                name: "pointer" if isinstance(it, ID) else _settled(it)
                for name, it, usual in zip(names, values, defaults, strict=True)
                if it != usual
            }
            checksum = self._known[values] = checksum_of(sorted(it for it in changed.items() if it[1] != {}))
        rare: dict[str, Any] = {"custom": custom} if custom else {}
        for name in self._of_addons:
            if obj.is_property_set(name) and (value := _settled(getattr(obj, name))) != {}:
                rare[name] = value
        if linked := [index for index, slot in enumerate(obj.material_slots) if slot.link == "OBJECT"]:
            rare["slots"] = linked
        if with_stacks and (obj.modifiers or obj.constraints or obj.animation_data):
            stacks = [modifier_states(obj), [changed_values(it) for it in obj.constraints], is_animated(obj)]
            rare |= {"stacks": stacks} if any(stacks) else {}
        return checksum_of([checksum, rare]) if rare else checksum


@cache
def _object_readers() -> tuple[list[str], list[Any], Any, Any]:
    """The names of an object's settings, their usual values, and the readers of single ones and arrays."""
    singles, arrays = list(_NESTED_SETTINGS), list[str]()
    for it in Object.bl_rna.properties:
        if it.type in _PLAIN_TYPES and not (
            it.is_readonly or it.is_runtime or it.identifier.startswith(_NOT_SETTINGS)
        ):
            (arrays if getattr(it, "array_length", 0) else singles).append(it.identifier)
    read_singles, read_arrays = attrgetter(*singles), attrgetter(*arrays)
    # The defaults that Blender states change from version to version. What a new object has does not.
    blank = bpy.data.objects.new("Undercroft", None)
    usual = [*read_singles(blank), *(it[:] for it in read_arrays(blank))]
    bpy.data.objects.remove(blank)
    return singles + arrays, usual, read_singles, read_arrays


def _default(setting: Any) -> Any:
    if setting.type not in _PLAIN_TYPES:
        return None
    if getattr(setting, "array_length", 0):
        return setting.default_array[:]
    return setting.default_flag if setting.is_enum_flag else setting.default


def _settled(value: Any, depth: int = 0) -> Any:
    is_struct = isinstance(value, bpy.types.bpy_struct) and not isinstance(value, ID)
    return changed_values(value, depth + 1) if is_struct else plain(value)


def changed_values(struct: Any, depth: int = 0, without: Container[str] = ()) -> dict[str, Any]:
    """The settings of a struct, and of those within it, that are not at their defaults."""
    found = {}
    for setting in struct.bl_rna.properties if depth < _DEEPEST_STRUCT else ():
        name = setting.identifier
        if (
            name.startswith(_INCIDENTAL)
            or name in without
            or (setting.is_readonly and setting.type in _PLAIN_TYPES)
        ):
            continue
        value = getattr(struct, name)
        value = (
            [_settled(it, depth) for it in value] if setting.type == "COLLECTION" else _settled(value, depth)
        )
        if value != plain(_default(setting)) and value not in ({}, []):
            found[name] = value
    return found


def modifier_states(obj: Object) -> list[Any]:
    """Each modifier's settings as JSON data, with the inputs and the nodes of Geometry Nodes."""
    states: list[Any] = []
    for modifier in obj.modifiers:
        states += modifier.type, changed_values(modifier)
        if tree := getattr(modifier, "node_group", None):
            # Later, the inputs are among its settings.
            inputs = {} if hasattr(modifier, "properties") else plain(dict(modifier.items()))
            states += inputs, [_tree_state(it) for it in nested_trees(tree)]
    return states


def nested_trees(tree: Any) -> list[Any]:
    """A node tree, and each group that it uses at any depth."""
    trees = [tree]
    for known in trees:
        trees += dict.fromkeys(
            it for node in known.nodes if (it := getattr(node, "node_tree", None)) and it not in trees
        )
    return trees


def _tree_state(tree: Any) -> list[Any]:
    looks = set(bpy.types.Node.bl_rna.properties.keys()) - {"mute"}
    nodes = [
        [
            node.bl_idname,
            changed_values(node, 1, looks),
            [plain(getattr(it, "default_value", None)) for it in (*node.inputs, *node.outputs)],
        ]
        for node in sorted(tree.nodes, key=attrgetter("name"))
    ]
    links = [
        (it.from_node.name, it.from_socket.identifier, it.to_node.name, it.to_socket.identifier, it.is_muted)
        for it in tree.links
    ]
    return [nodes, sorted(links)]


def material_state(material: Any) -> int:
    """A checksum that is the same for two materials that differ only in the number after their names."""
    return checksum_of(
        [without_number(material.name), material.use_backface_culling, _tree_state(material.node_tree)]
    )


def is_animated(obj: Object) -> bool:
    """Whether the object has keyframes or drivers."""
    data = obj.animation_data
    return bool(data and (data.action or data.drivers or data.nla_tracks))


def custom_properties(block: ID, without: Container[str] = ()) -> dict[str, Any]:
    """The artist's custom properties, as JSON data. One that points to a data-block is only noted as such."""
    found = {
        key: "pointer" if isinstance(it, ID) else plain(it)
        for key, it in block.items()
        if key not in without and not is_bookkeeping(key)
    }
    # Before Blender 5, merely drawing another add-on's panel leaves an empty group.
    return {key: it for key, it in found.items() if it != {}}


def pointers_of(block: Any) -> list[ID | None]:
    """The data-blocks in the material slots, light links and custom properties of an object or a mesh."""
    if isinstance(block, Object):
        own: list[Any] = [slot.material for slot in block.material_slots if slot.link == "OBJECT"]
        own += filter(None, _read_light_links(block))
    else:
        own = block.materials[:]
    return [*own, *(it for _, it in sorted(block.items()) if isinstance(it, ID))]


def note_pointers(block: ID) -> None:
    """Remembers what a copy or its mesh points to. A checksum could not, since a name may change."""
    block.pop(_GIVEN_POINTERS, None)
    if pointers := pointers_of(block):
        block[_GIVEN_POINTERS] = {"count": len(pointers)} | {
            str(index): it for index, it in enumerate(pointers) if it
        }


def has_other_pointers(block: ID) -> bool:
    """Whether a copy or its mesh no longer points to what was noted."""
    given: Any = block.get(_GIVEN_POINTERS, {"count": 0})
    return [given.get(str(index)) for index in range(given["count"])] != pointers_of(block)


def copy_settings(source: Object, target: Object) -> None:
    """Gives an object the plain settings of one of another type."""
    for name in (it for it in _object_readers()[0] if it not in _NESTED_SETTINGS):
        if (value := plain(getattr(source, name))) != plain(getattr(target, name)):
            setattr(target, name, value)


def plain(value: Any) -> Any:
    """A value from Blender as JSON data. A data-block stands as its name."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, ID):
        return value.name
    if hasattr(value, "to_dict"):
        value = value.to_dict()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return sorted(value) if isinstance(value, set) else [plain(item) for item in value]
