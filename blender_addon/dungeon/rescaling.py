"""Keeps a dungeon's templates, graph and kit in step with its cell size."""

import math
from typing import Any

from bpy.types import Object
from mathutils import Matrix, Vector

from ..common.hierarchy import lineage
from ..kits.loading import ORIGIN_KEY
from ..levels.properties import unit_of
from .dressing.groups import move_groups
from .properties import Dungeon, dungeon_of
from .root import root_of

# On the templates' parent: the largest cell that way has been made for. Nothing moves back in.
_WIDEST_KEY = "undercroft_widest_cell"


def follow_cell_size(graph: Object) -> None:
    """Templates keep their cells. Their platforms keep their meters, as elevations and ceilings do."""
    if not (shelf := (dungeon := dungeon_of(graph)).shelf):
        return
    before, size = shelf.scale.z, round(dungeon.cell_size, 3) / unit_of(graph)
    shelf.scale = (size,) * 3
    if not before or math.isclose(before, size, rel_tol=1e-6):
        return
    floors: Any = (
        it.floor for it in dungeon.templates if it.blockout and it.floor and shelf in lineage(it.floor)
    )
    for mesh in {it.data for it in floors if it.type == "MESH" and not it.data.library and it.mode != "EDIT"}:
        if any(it.co.z for it in mesh.vertices):
            mesh.transform(Matrix.Diagonal((1, 1, before / size, 1)))
    widest = shelf.get(_WIDEST_KEY, before)
    shelf[_WIDEST_KEY] = max(widest, size)
    if size > widest and (root := root_of(graph)) and not (root.parent or graph.parent or shelf.parent):
        _make_way(graph, shelf, root.location, size / widest)


def _make_way(graph: Object, shelf: Object, center: Vector, growth: float) -> None:
    """The level grows around its center, so what lies beside it moves out as far."""
    outward = Vector((growth - 1, growth - 1, 0))
    graph.location += (graph.location - center) * outward
    shelf.location += (shift := (shelf.location - center) * outward)
    move_groups(dungeon := dungeon_of(graph), shift)
    for piece in _loaded_pieces(dungeon):
        piece.location += shift


def _loaded_pieces(dungeon: Dungeon) -> list[Object]:
    """Those that were laid out beside the templates. A kit that the artist has arranged stays."""
    kit = dungeon.kit
    parts = (kit, *kit.children) if kit and not kit.library else ()
    return [obj for it in parts if it.get(ORIGIN_KEY) for obj in it.objects if not obj.parent]
