"""Makes floor meshes for templates, and lays them out in rows below the graph."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

import bpy
import shapely
from bpy.types import Object

from ....generator.common.plane import Point, bounds
from ...levels.properties import unit_of
from ...levels.source import title_of
from ..properties import dungeon_of

Corner = tuple[float, ...]

# In cells.
_ROW_WIDTH = 90
_GAP = 4
# A larger floor is cut only where it must be, not at every cell.
_MOST_CELLS_ACROSS = 48


def templates_parent(graph: Object) -> Object:
    """The empty that a dungeon's generated floor meshes hang from. It is made if there is none."""
    dungeon = dungeon_of(graph)
    if not dungeon.shelf or not dungeon.shelf.users_collection:
        collection = bpy.data.collections.new(f"{title_of(graph)} Templates")
        collection.hide_render = True
        graph.users_collection[0].children.link(collection)
        dungeon.shelf = dungeon.shelf or bpy.data.objects.new(collection.name, None)
        dungeon.shelf.scale = (round(dungeon.cell_size, 3) / unit_of(graph),) * 3
        collection.objects.link(dungeon.shelf)
    return dungeon.shelf


def new_floor_mesh(
    graph: Object,
    name: str,
    ring: Sequence[Point],
    holes: Sequence[Sequence[Point]],
    cuts: Iterable[Point],
    heights: Mapping[Point, float] = {},
) -> Object:
    """Make a floor object with this outline, beside the dungeon's other floors.

    It is a grid of faces, so that cells can be selected, extruded and deleted. Edges end at the `cuts`.
    Some cells lie at other `heights`, in meters.
    """
    corners = (*ring, *(corner for hole in holes for corner in hole), *cuts)
    corners += tuple((x + it, y + it) for x, y in heights for it in (0, 1))
    xs, ys = (_lines(set(coordinates)) for coordinates in zip(*corners, strict=True))
    cells = [shapely.box(x0, y0, x1, y1) for y0, y1 in pairwise(ys) for x0, x1 in pairwise(xs)]
    parts = shapely.orient_polygons(
        shapely.get_parts(shapely.intersection(shapely.Polygon(ring, holes), cells))
    )
    loops, edges = list[list[Corner]](), dict[tuple[Corner, Corner], float]()
    for part in (it for it in parts if it.area):
        x, y = part.point_on_surface().coords[0]
        z = heights.get((math.floor(x), math.floor(y)), 0) / round(dungeon_of(graph).cell_size, 3)
        flat: list[Corner] = [(round(x, 6), round(y, 6)) for x, y in part.exterior.coords]
        loops.append([(*it, z) for it in flat[:-1]])
        edges |= dict.fromkeys(pairwise(flat), z)
    for (a, b), high in edges.items():
        if (low := edges.get((b, a), high)) < high:
            loops.append([(*a, low), (*b, low), (*b, high), (*a, high)])
    numbers: dict[Corner, int] = {}
    faces = [[numbers.setdefault(it, len(numbers)) for it in loop] for loop in loops]
    mesh = bpy.data.meshes.new(f"{name} floor")
    mesh.from_pydata(list(numbers), [], faces)
    floor, parent = bpy.data.objects.new(mesh.name, mesh), templates_parent(graph)
    west, _, east, north = bounds(ring)
    left, top = _free_corner(parent, east - west)
    floor.parent, floor.location, floor.show_wire = parent, (left - west, top - north, 0), True
    parent.users_collection[0].objects.link(floor)
    return floor


def _lines(needed: set[int]) -> list[int]:
    low, high = min(needed), max(needed)
    return list(range(low, high + 1)) if high - low <= _MOST_CELLS_ACROSS else sorted(needed)


def _free_corner(parent: Object, width: int) -> Point:
    """Where the next floor goes: right of the last one, or at the start of a new row."""
    boxes = []
    for floor in parent.children:
        if isinstance(floor.data, bpy.types.Mesh) and floor.data.vertices:
            corners = (floor.matrix_basis @ vertex.co for vertex in floor.data.vertices)
            boxes.append(bounds([(round(corner.x), round(corner.y)) for corner in corners]))
    if not boxes:
        return 0, 0
    top = min(box[3] for box in boxes)
    left = max(box[2] for box in boxes if box[1] < top) + _GAP if any(box[1] < top for box in boxes) else 0
    return (left, top) if left + width <= _ROW_WIDTH else (0, min(box[1] for box in boxes) - _GAP)
