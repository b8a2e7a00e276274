"""Driving the add-on as an artist would, and reading what it made."""

import json

import bpy
import numpy as np

from undercroft.blender_addon.dungeon.building.stored_level import load_dungeon
from undercroft.blender_addon.dungeon.graph.mesh import opened, read_graph, select_rooms
from undercroft.blender_addon.ui import checking, state
from undercroft.generator.export.gltf.container import unpack

ops = bpy.ops.undercroft


def add(preset="LINEAR"):
    ops.add_dungeon(preset=preset)
    return bpy.context.active_object


def import_data(data, folder):
    (folder / "spec.json").write_text(json.dumps(data))
    ops.import_spec(filepath=str(folder / "spec.json"))
    return bpy.context.active_object


def rooms(graph):
    return {room.name: room for room in read_graph(graph).in_order()}


def level(graph):
    return load_dungeon(graph).level


def placed(graph, name):
    return next(room for room in level(graph).rooms if room.id == name)


def problems(graph):
    checking.refresh(graph)
    return state.status_of(graph).problems


def activate(*objects):
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    bpy.ops.object.select_all(action="DESELECT")
    for obj in objects:
        obj.select_set(True)
        bpy.context.view_layer.objects.active = obj


def select(graph, *names):
    """Select rooms in the graph, and return the properties that the panel shows for them."""
    if graph.mode != "EDIT":
        activate(graph)
    select_rooms(graph, [room.name in names for room in read_graph(graph).rooms])
    state.forget_drawn()
    return graph.data.undercroft


def select_edges(floor, wanted):
    with opened(floor) as mesh:
        for element in (*mesh.faces, *mesh.edges, *mesh.verts):
            element.select = False
        for edge in mesh.edges:
            if all(wanted(*vertex.co[:2]) for vertex in edge.verts):
                edge.select = True


def new_object(name, data=None, parent=None, location=(0, 0, 0), collection=None):
    obj = bpy.data.objects.new(name, data)
    obj.parent, obj.location = parent, location
    (collection or bpy.context.scene.collection).objects.link(obj)
    return obj


def polygon_mesh(outline):
    mesh = bpy.data.meshes.new("polygon")
    mesh.from_pydata([(x, y, 0) for x, y in outline], [], [range(len(outline))])
    return mesh


def wedge_mesh():
    """A solid with no symmetry."""
    mesh = bpy.data.meshes.new("wedge")
    mesh.from_pydata(
        [(0, 0, 0), (1, 0, 0), (0, 0.5, 0), (0, 0, 0.75)], [], [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]
    )
    return mesh


def box_mesh(size):
    """A box that stands on its origin."""
    corners = (np.array(list(np.ndindex(2, 2, 2))) - (0.5, 0.5, 0)) * size
    faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    mesh = bpy.data.meshes.new("box")
    mesh.from_pydata(corners.tolist(), [], faces)
    return mesh


def world(obj):
    bpy.context.view_layer.update()
    return np.array(obj.matrix_world, np.float64)


def world_faces(obj):
    matrix = world(obj)
    points = (
        np.reshape([vertex.co for vertex in obj.data.vertices], (-1, 3)) @ matrix[:3, :3].T + matrix[:3, 3]
    )
    return [points[list(face.vertices)] for face in obj.data.polygons]


def of_kind(*kinds):
    return [obj for obj in bpy.context.scene.objects if obj.get("uc_kind") in kinds]


def census():
    kinds = (
        "objects",
        "meshes",
        "materials",
        "images",
        "collections",
        "lights",
        "cameras",
        "scenes",
        "texts",
    )
    return {kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds}


def exported(folder):
    ops.export_level(filepath=str(folder / "level.glb"))
    return unpack((folder / "level.glb").read_bytes())[0]


def visible_meshes(document):
    """The number of each node's mesh, but for colliders and triggers."""
    unseen = ("collider", "trigger")
    nodes = (it for it in document["nodes"] if it.get("extras", {}).get("uc_kind") not in unseen)
    return [it["mesh"] for it in nodes if "mesh" in it]
