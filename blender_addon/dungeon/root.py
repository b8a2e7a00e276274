"""The empty that a dungeon's level hangs from, and the collection that holds it."""

import bpy
from bpy.types import Object
from mathutils import Matrix

from ..levels.finding import root_of, title_of
from ..sync.objects import new_root
from .properties import dungeon_of


def place_of_level(graph: Object) -> Matrix:
    """Where the level stands, or will."""
    if root := root_of(graph):
        return root.matrix_world.copy()
    earlier = dungeon_of(graph).root
    if earlier and (model := dungeon_of(earlier).built_by):
        # A duplicated graph gets its level where the original has it, relative to each.
        return Matrix.Translation(earlier.location + graph.location - model.location)
    return Matrix()


def ready_root(graph: Object) -> Object:
    """The root, made or put back into the scene if need be."""
    root, title = root_of(graph), title_of(graph)
    if root and root.users_collection:
        return root
    collection = dungeon_of(graph).collection if root else None
    if not collection or not any(collection in it.collection.children_recursive for it in graph.users_scene):
        collection = dungeon_of(graph).collection = bpy.data.collections.new(f"{title} Level")
        graph.users_collection[0].children.link(collection)
    if root:
        collection.objects.link(root)
        return root
    root = new_root(title, collection)
    root.location = place_of_level(graph).translation
    dungeon_of(graph).root, dungeon_of(root).built_by = root, graph
    return root
