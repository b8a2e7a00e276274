"""Figures by which to compare levels."""

import math
from collections import Counter
from itertools import permutations

import networkx as nx
import numpy as np
import shapely

from .geometry.anchor import anchor_of, in_level
from .geometry.cells import corners_of
from .grid_level import GridLevel
from .level import Level, PlacedRoom
from .spec.grid_model import GridSpec
from .spec.model import Spec
from .verify.seams import Looks, seams_of

Spot = tuple[float, ...]


def measures_of(spec: Spec | GridSpec, level: Level | GridLevel) -> dict[str, float]:
    """In meters and square meters."""
    if isinstance(spec, Spec) and isinstance(level, Level):
        area, length, dead_ends = _of_dungeon(spec, level)
    else:
        assert isinstance(spec, GridSpec) and isinstance(level, GridLevel)
        area, length, dead_ends = _of_grid(spec, level)
    return {"area": round(area, 1), "main_path_length": round(length, 1), "dead_ends": dead_ends}


def _of_dungeon(spec: Spec, level: Level) -> tuple[float, float, int]:
    """The way runs straight from door to door. With no start or goal, it joins the farthest rooms."""
    cell, storey, doors = spec.build.cell_size, spec.build.storey, level.doors_by_room()
    ways: nx.DiGraph[object] = nx.DiGraph()
    for room in level.rooms:
        spots: dict[object, Spot] = {}
        if not room.connects:
            x, y = in_level(anchor_of(spec, room), room)
            spots[room.id] = x * cell, y * cell, room.floor * storey
        spots |= {it: (*np.add(it.start, it.end) * cell / 2, it.floor * storey) for it in doors[room.id]}
        # A one-way door cannot be left into the room that it leads out of.
        barred = {it for it in doors[room.id] if it.one_way and it.between[0] == room.id}
        routed = shapely.LineString(room.path).length * cell if len(room.path) > 1 else 0
        ways.add_nodes_from(spots)
        for a, b in (it for it in permutations(spots, 2) if it[0] not in barred):
            ways.add_edge(a, b, weight=max(math.dist(spots[a], spots[b]), routed))
    rooms = [it for it in level.rooms if not it.connects]
    starts, goals = ([it.id for it in rooms if it.role.casefold() == role] for role in ("start", "goal"))

    def distances(start: str) -> dict[str, float]:
        found = nx.single_source_dijkstra_path_length(ways, start)
        return {it.id: found[it.id] for it in rooms if it.id in found}

    first = distances(rooms[0].id)
    far = distances(starts[0] if starts else max(first, key=first.__getitem__))
    length = min((far[it] for it in goals if it in far), default=max(far.values()))
    ends = [it for it in rooms if len(doors[it.id]) == 1 and it.id not in (*starts, *goals)]
    return sum(map(_cells_in, level.rooms)) * cell**2, length, len(ends)


def _cells_in(room: PlacedRoom) -> float:
    floor = shapely.Polygon(room.outline).area - sum(shapely.Polygon(it).area for it in room.holes)
    openings = sum((x1 - x0) * (y1 - y0) for boxes in room.openings for x0, y0, x1, y1 in boxes)
    return float(floor * len(room.floors) - openings)


def _of_grid(spec: GridSpec, level: GridLevel) -> tuple[float, float, int]:
    """Of the cells that paths or floors take up, or else of all that are not empty."""
    looks, sides = Looks(spec), len(spec.grid.lattice.sides)
    exits = [
        [it.is_exit or spec.module(tile.module).floor for it in looks.sides(tile)] for tile in level.tiles
    ]
    flat = np.array([*exits, [False] * sides])[level.cells.ravel()]
    paths: nx.Graph[int] = nx.Graph()
    for side, facing, cells, others in seams_of(spec.grid, level):
        both = flat[cells, side] & flat[others, facing]
        paths.add_edges_from(zip(cells[both].tolist(), others[both].tolist(), strict=True))
    is_filled = np.array([*(not spec.is_empty(it.module) for it in level.tiles), False])[level.cells.ravel()]
    counted = np.flatnonzero(flat.any(axis=1) if flat.any() else is_filled)
    rings = corners_of(spec, np.column_stack(np.unravel_index(counted, level.cells.shape)[::-1]))[:, 0]
    area = np.linalg.norm(np.cross(rings, np.roll(rings, -1, axis=1)).sum(axis=1), axis=1).sum() / 2
    steps = 0
    if paths:
        largest: set[int] = max(nx.connected_components(paths), key=len)
        near = nx.single_source_shortest_path_length(paths, min(largest))
        steps = max(nx.single_source_shortest_path_length(paths, max(near, key=near.__getitem__)).values())
    return float(area), steps * spec.build.cell_size, Counter(degree for _, degree in paths.degree)[1]
