"""A small kit of roads, built in the scene, and reading a fill's level."""

import bpy
import bmesh
import numpy as np

from support.scenes import activate, box_mesh, new_object, of_kind, ops
from undercroft.blender_addon.fill.building.stored_level import load_fill

STEPS = {"e": (1, 0), "n": (0, 1), "w": (-1, 0), "s": (0, -1)}
ROADS = {"grass": "", "straight": "ew", "bend": "en", "fork": "enw", "end": "e"}


def road_mesh(name, sides):
    """A closed slab of 2 m, with a ridge from its middle to each of these sides."""
    boxes = [((0, 0, 0.1), (2, 2, 0.2))]
    for x, y in map(STEPS.get, sides):
        boxes.append(((x / 2, y / 2, 0.35), (1 if x else 0.5, 1 if y else 0.5, 0.3)))
    shape, mesh = bmesh.new(), bpy.data.meshes.new(name)
    for middle, size in boxes:
        for vertex in bmesh.ops.create_cube(shape, size=1)["verts"]:
            vertex.co = np.multiply(vertex.co, size) + middle
    shape.to_mesh(mesh)
    shape.free()
    return mesh


def new_collection(name):
    collection = bpy.data.collections.new(name)
    bpy.context.scene.collection.children.link(collection)
    return collection


def road_kit():
    kit = new_collection("Roads")
    for row, (name, sides) in enumerate(ROADS.items()):
        new_object(name, road_mesh(name, sides), location=(-10.3, 3.7 * row, 0.4), collection=kit)
    return kit


def road_fill(size=(6, 5, 1), generate=True):
    ops.add_fill(preset="EMPTY")
    fill = bpy.context.active_object
    fill.undercroft_fill.kit, fill.undercroft_fill.size = road_kit(), size
    if generate:
        ops.generate()
    return fill


def tiles(fill):
    return {cell: (tile.module, tile.transform) for cell, tile in load_fill(fill).level.placed()}


def instances():
    return {tuple(obj["uc_cell"]): obj for obj in of_kind("piece") if "uc_cell" in obj}


def ridge_ends(fill):
    """Where ridges reach the middle of a cell's edge, in meters, and how many do there. From the meshes."""
    bpy.context.view_layer.update()
    found = {}
    for obj in (it for it in fill.children_recursive if it.type == "MESH"):
        for face in obj.data.polygons:
            x, y, z = (round(it, 3) for it in obj.matrix_world @ face.center)
            if z == 0.35 and (x % 2, y % 2) in ((0, 1), (1, 0)):
                found[x, y] = found.get((x, y), 0) + 1
    return found


def loose_ridges(fill):
    width, depth, _ = fill.undercroft_fill.size
    ends = ridge_ends(fill)
    assert ends
    return [
        (x, y) for (x, y), count in ends.items() if count != 2 and 0 < x < 2 * width and 0 < y < 2 * depth
    ]


def show(name):
    """Select a module, and return the properties that the panel has for it."""
    activate(bpy.data.objects[name])
    return next(it for it in bpy.data.objects if it.get("uc_kind") == "level").undercroft_shown


def add_chest(piece):
    """Gives a piece a simpler level of detail, an occluder, and a lid that swings up by 90° in a second."""
    (collection,) = piece.users_collection
    for name in ("chest_LOD1", "chest-occonly"):
        new_object(name, box_mesh((0.2, 0.2, 0.2)), piece, collection=collection)
    lid = new_object("lid", box_mesh((0.4, 0.1, 0.1)), piece, (0.2, 0, 0.5), collection)
    for frame, angle in ((25, np.pi / 2), (1, 0)):
        lid.rotation_euler.y = angle
        lid.keyframe_insert("rotation_euler", frame=frame)
    lid.animation_data.action.name = "open"
    return lid


def add_posts(obj):
    """Adds Geometry Nodes that instance a row of posts. Returns the name of the input that says how many."""
    tree = bpy.data.node_groups.new("posts", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="INPUT", socket_type="NodeSocketGeometry")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    count = tree.interface.new_socket("Count", in_out="INPUT", socket_type="NodeSocketInt")
    count.default_value = 2
    kinds = ("NodeGroupInput", "GeometryNodeMeshLine", "GeometryNodeMeshCube", "GeometryNodeInstanceOnPoints")
    given, row, post, spread = map(tree.nodes.new, kinds)
    both, result = map(tree.nodes.new, ("GeometryNodeJoinGeometry", "NodeGroupOutput"))
    row.inputs["Offset"].default_value, post.inputs["Size"].default_value = (0.1, 0, 0), (0.05, 0.05, 0.3)
    for output, socket in (
        (given.outputs["Count"], row.inputs["Count"]),
        (row.outputs[0], spread.inputs["Points"]),
        (post.outputs[0], spread.inputs["Instance"]),
        (spread.outputs[0], both.inputs[0]),
        (given.outputs["Geometry"], both.inputs[0]),
        (both.outputs[0], result.inputs[0]),
    ):
        tree.links.new(output, socket)
    obj.modifiers.new("posts", "NODES").node_group = tree
    return count.identifier
