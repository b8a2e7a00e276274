"""Finding the dungeons of a scene. A dungeon is known by its graph object."""

from collections.abc import Iterator

from bpy.types import Object, Scene

from .properties import VERSION, settings_of


def is_dungeon(obj: Object) -> bool:
    # Asking first keeps Blender from adding empty settings to the artist's objects.
    return obj.type == "MESH" and obj.is_property_set("undercroft") and settings_of(obj).version > 0


def dungeons_in(scene: Scene) -> list[Object]:
    return [obj for obj in scene.objects if is_dungeon(obj)]


def root_of(graph: Object) -> Object | None:
    """The empty that its level hangs from. A duplicated graph has none until it is generated."""
    root = settings_of(graph).root
    return root if root and settings_of(root).built_by == graph else None


def title_of(graph: Object) -> str:
    return graph.name.replace(" Graph", "", 1)


def lineage(obj: Object | None) -> Iterator[Object]:
    """The object, its parent, and so on."""
    while obj:
        yield obj
        obj = obj.parent


def owns(graph: Object, obj: Object) -> bool:
    """Whether the object is the graph, or is part of its level or of one of its templates."""
    dungeon = settings_of(graph)
    own = {graph, root_of(graph), dungeon.shelf, *(it.floor for it in dungeon.templates)}
    return not own.isdisjoint(lineage(obj))


def why_unusable(graph: Object) -> str:
    """Empty if the dungeon can be read and changed."""
    if settings_of(graph).version > VERSION:
        return "This dungeon was saved by a newer Undercroft. Update the add-on to change it"
    if graph.library or (graph.data and graph.data.library):
        return "This dungeon is linked from another file. Open that file, or make it local"
    return ""
