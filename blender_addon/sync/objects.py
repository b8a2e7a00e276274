"""Plain objects from nodes. They need no add-on to open or export."""

import math
from collections.abc import Iterable
from typing import Any

import bpy
from mathutils import Matrix

from ...generator.scene.nodes import KIND, Mesh, Node
from ..common.names import NAME, stands_for
from .materials import Materials

_OCCASIONAL = (
    "uc_role",
    "uc_form",
    "uc_floors",
    "uc_depth",
    "uc_main_path",
    "uc_socket",
    "uc_lock",
    "uc_one_way",
    "uc_secret",
)


def new_mesh(name: str, description: Mesh, materials: Materials) -> bpy.types.Mesh:
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(len(description.vertices))
    mesh.loops.add(len(description.corners))
    mesh.polygons.add(len(description.face_starts))
    attributes: Any = mesh.attributes
    attributes["position"].data.foreach_set("vector", description.vertices.ravel())
    attributes[".corner_vert"].data.foreach_set("value", description.corners)
    mesh.polygons.foreach_set("loop_start", description.face_starts)
    attributes.new("material_index", "INT", "FACE").data.foreach_set("value", description.face_materials)
    mesh.uv_layers.new(name="UVMap", do_init=False).uv.foreach_set("vector", description.uvs.ravel())
    for material in description.materials:
        mesh.materials.append(materials.get(material))
    mesh.shade_flat()
    mesh.update(calc_edges=True)
    return mesh


def apply_node(obj: bpy.types.Object, node: Node) -> None:
    """Give an object the node's place and extras."""
    obj.rotation_mode = "XYZ"
    obj.matrix_parent_inverse.identity()
    obj.location, obj.rotation_euler, obj.scale = node.position, (0, 0, node.turns * math.pi / 2), (1, 1, 1)
    _label(obj, node)
    if node.kind in ("ceiling", "collider"):
        obj.display_type = "WIRE"
    elif node.kind == "infill":
        obj.hide_select = True
    elif obj.type == "EMPTY":
        obj.empty_display_type = (
            "ARROWS" if node.kind == "door" else "SPHERE" if node.kind == "key" else "PLAIN_AXES"
        )
        obj.empty_display_size = 0.5


def _label(obj: bpy.types.Object, node: Node) -> None:
    for stale in _OCCASIONAL:
        if stale not in node.extras:
            obj.pop(stale, None)
    obj[KIND] = node.kind
    give_name(obj, node.name)
    for key, value in node.extras.items():
        obj[key] = value


def give_name(obj: bpy.types.Object, name: str) -> None:
    """Unless the artist has renamed the object."""
    if obj.name != name and stands_for(obj.name, obj.get(NAME, obj.name)):
        obj.name = name
    obj[NAME] = name


def node_matrix(node: Node) -> Matrix:
    return Matrix.Translation(node.position) @ Matrix.Rotation(node.turns * math.pi / 2, 4, "Z")


def new_root(name: str, collection: bpy.types.Collection) -> bpy.types.Object:
    """The empty that a level's objects hang from."""
    root = bpy.data.objects.new(name, None)
    root[KIND], root[NAME] = "level", name
    collection.objects.link(root)
    return root


def add_objects(nodes: Iterable[Node], parent: bpy.types.Object, materials: Materials) -> None:
    for node in nodes:
        obj = bpy.data.objects.new(
            node.name, new_mesh(node.name, node.mesh, materials) if node.mesh else None
        )
        obj.parent = parent
        apply_node(obj, node)
        for collection in parent.users_collection[:1]:
            collection.objects.link(obj)
        add_objects(node.children, obj, materials)
