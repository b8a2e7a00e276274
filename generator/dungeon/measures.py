"""Figures by which to compare dungeons."""

import math
from itertools import permutations

import networkx as nx
import numpy as np
import shapely

from .anchor import anchor_of, in_level
from .level import Level, PlacedRoom
from .spec import Spec

Spot = tuple[float, ...]


def dungeon_measures(spec: Spec, level: Level) -> tuple[float, float, int]:
    """Measure a dungeon: its area, the length of its main path and its number of dead ends.

    The path runs straight from door to door. With no start or goal, it joins the farthest rooms.
    """
    cell, floor_height, doors = spec.build.cell_size, spec.build.floor_height, level.doors_by_room()
    ways: nx.DiGraph[object] = nx.DiGraph()
    for room in level.rooms:
        spots: dict[object, Spot] = {}
        if not room.connects:
            x, y = in_level(anchor_of(spec, room), room)
            spots[room.id] = x * cell, y * cell, room.base(floor_height)
        spots |= {it: (*np.add(it.start, it.end) * cell / 2, it.sill(floor_height)) for it in doors[room.id]}
        # A one-way door cannot be left into the room that it leads out of.
        barred = {it for it in doors[room.id] if it.one_way and it.between[0] == room.id}
        routed = shapely.LineString(room.path).length * cell if len(room.path) > 1 else 0
        ways.add_nodes_from(spots)
        for a, b in (it for it in permutations(spots, 2) if it[0] not in barred):
            ways.add_edge(a, b, weight=max(math.dist(spots[a], spots[b]), routed))
    rooms = [it for it in level.rooms if not it.connects]
    starts, goals = (
        [room.id for room in rooms if room.role.casefold() == role] for role in ("start", "goal")
    )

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
