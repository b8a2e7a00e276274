"""Finding what makes levels in a scene: dungeons, known by their graph objects, and fills."""

from bpy.types import Object, Scene

from ..common.hierarchy import lineage
from ..dungeon.properties import dungeon_of
from .properties import VERSION, level_settings_of


def is_dungeon(obj: Object) -> bool:
    # Asking first keeps Blender from adding empty settings to the artist's objects.
    return obj.type == "MESH" and obj.is_property_set("undercroft") and dungeon_of(obj).version > 0


def is_fill(obj: Object) -> bool:
    return (
        obj.type == "EMPTY" and obj.is_property_set("undercroft_fill") and level_settings_of(obj).version > 0
    )


def makers_in(scene: Scene) -> list[Object]:
    return [obj for obj in scene.objects if is_dungeon(obj) or is_fill(obj)]


def root_of(graph: Object) -> Object | None:
    """The empty that its level hangs from, which a fill is itself. A duplicated graph has none at first."""
    if is_fill(graph):
        return graph
    root = dungeon_of(graph).root
    return root if root and dungeon_of(root).built_by == graph else None


def title_of(graph: Object) -> str:
    return graph.name.replace(" Graph", "", 1)


def owns(graph: Object, obj: Object) -> bool:
    """Whether the object is the graph, or is part of its level or of one of its templates."""
    if is_fill(graph):
        return graph in lineage(obj)
    dungeon = dungeon_of(graph)
    own = {graph, root_of(graph), dungeon.shelf, *(it.floor for it in dungeon.templates)}
    return not own.isdisjoint(lineage(obj))


def why_unusable(graph: Object) -> str:
    """Empty if the dungeon or fill can be read and changed."""
    what = "fill" if is_fill(graph) else "dungeon"
    if level_settings_of(graph).version > VERSION:
        return f"This {what} was saved by a newer Undercroft. Update the add-on to change it"
    if graph.library or (graph.data and graph.data.library):
        return f"This {what} is linked from another file. Open that file, or make it local"
    return ""
