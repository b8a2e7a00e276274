"""Plain objects from nodes. They need no add-on to open or export."""

import math
from collections.abc import Iterable

import bpy

from ...generator.scene import Mesh, Node
from .materials import Materials

KIND = "uc_kind"
# The name to export, which Blender may have had to shorten or number.
NAME = "uc_name"


def new_mesh(name: str, description: Mesh, materials: Materials) -> bpy.types.Mesh:
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(len(description.vertices))
    mesh.loops.add(len(description.corners))
    mesh.polygons.add(len(description.face_starts))
    mesh.attributes["position"].data.foreach_set("vector", description.vertices.ravel())
    mesh.attributes[".corner_vert"].data.foreach_set("value", description.corners)
    mesh.polygons.foreach_set("loop_start", description.face_starts)
    mesh.attributes.new("material_index", "INT", "FACE").data.foreach_set("value", description.face_materials)
    mesh.uv_layers.new(name="UVMap", do_init=False).uv.foreach_set("vector", description.uvs.ravel())
    for material in description.materials:
        mesh.materials.append(materials.get(material))
    mesh.shade_flat()
    mesh.update(calc_edges=True)
    return mesh


def apply_node(obj: bpy.types.Object, node: Node) -> None:
    """Give an object the node's place and extras."""
    obj.rotation_mode = "XYZ"
    obj.location, obj.rotation_euler, obj.scale = node.position, (0, 0, node.turns * math.pi / 2), (1, 1, 1)
    label(obj, node)
    if obj.type == "EMPTY":
        obj.empty_display_type = "ARROWS" if node.kind == "door" else "PLAIN_AXES"
        obj.empty_display_size = 0.5


def label(obj: bpy.types.Object, node: Node) -> None:
    for stale in ("uc_role", "uc_socket"):
        if stale in obj and stale not in node.extras:
            del obj[stale]
    obj[KIND], obj[NAME] = node.kind, node.name
    for key, value in node.extras.items():
        obj[key] = value


def new_root(name: str, collection: bpy.types.Collection) -> bpy.types.Object:
    """The empty that a level's objects hang from."""
    root = bpy.data.objects.new(name, None)
    root[KIND], root[NAME] = "level", name
    collection.objects.link(root)
    return root


def add_objects(nodes: Iterable[Node], parent: bpy.types.Object, materials: Materials) -> None:
    for node in nodes:
        obj = bpy.data.objects.new(node.name, node.mesh and new_mesh(node.name, node.mesh, materials))
        obj.parent = parent
        apply_node(obj, node)
        for collection in parent.users_collection[:1]:
            collection.objects.link(obj)
        add_objects(node.children, obj, materials)


def descendants(root: bpy.types.Object) -> list[bpy.types.Object]:
    """Those that are in a scene: a deleted object lingers while something points to it."""
    return [obj for obj in root.children_recursive if obj.users_collection]
