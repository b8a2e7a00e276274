"""The empty that a dungeon's level hangs from, and the collection that holds it."""

import bpy
from bpy.types import Object
from mathutils import Matrix

from ..levels.properties import unit_of
from ..levels.source import title_of
from ..sync.objects import new_root
from .properties import dungeon_of


def is_dungeon(obj: Object) -> bool:
    """Whether the object is a dungeon's graph."""
    # Asking first keeps Blender from adding empty settings to the artist's objects.
    return obj.type == "MESH" and obj.is_property_set("undercroft") and dungeon_of(obj).version > 0


def root_of(graph: Object) -> Object | None:
    """The empty that a dungeon's level hangs from. A duplicated graph has none at first."""
    root = dungeon_of(graph).root
    return root if root and dungeon_of(root).built_by == graph else None


def place_of_level(graph: Object) -> Matrix:
    """Where the level stands, or will."""
    if root := root_of(graph):
        return root.matrix_world.copy()
    earlier = dungeon_of(graph).root
    if earlier and (original := dungeon_of(earlier).built_by):
        # A duplicated graph gets its level where the original has it, relative to each.
        return Matrix.Translation(earlier.location + graph.location - original.location) @ Matrix.Scale(
            1 / unit_of(graph), 4
        )
    return Matrix.Scale(1 / unit_of(graph), 4)


def ready_root(graph: Object) -> Object:
    """The root, made or put back into the scene if need be."""
    root, title = root_of(graph), title_of(graph)
    if root and root.users_collection:
        if not root.users_scene and not _is_instanced(root):
            graph.users_collection[0].children.link(root.users_collection[0])
        return root
    collection = dungeon_of(graph).collection if root else None
    if not collection or not any(collection in it.collection.children_recursive for it in graph.users_scene):
        collection = dungeon_of(graph).collection = bpy.data.collections.new(f"{title} Level")
        graph.users_collection[0].children.link(collection)
    if root:
        collection.objects.link(root)
        return root
    # A duplicated graph still points to its original's.
    root, dungeon_of(graph).ceilings_home = new_root(title, collection), None
    root.location, root.scale = place_of_level(graph).translation, (1 / unit_of(graph),) * 3
    dungeon_of(graph).root, dungeon_of(root).built_by = root, graph
    return root


def _is_instanced(root: Object) -> bool:
    """Whether a collection instance shows the level."""
    return any(
        root.name in it.all_objects for it in {obj.instance_collection for obj in bpy.data.objects} if it
    )
