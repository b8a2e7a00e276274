"""Random edits such as an artist makes with the viewport's tools, for the benchmark and the tests."""

import random
from collections.abc import Iterator
from typing import Any

import shapely

from undercroft.generator.common.plane import NORMALS, bounds, is_slanted, length, walls
from undercroft.generator.dungeon.editing.edit import Draft
from undercroft.generator.dungeon.editing.pinning import doors_toward
from undercroft.generator.dungeon.editing.shaping import door_spots

KINDS = ("move", "turn", "wall", "door", "draw", "connect", "delete", "disconnect", "shape", "place")
# In cells.
_FARTHEST_MOVE, _FARTHEST_CONNECTION = 3, 12


def random_edit(draft: Draft, kind: str, rng: random.Random) -> dict[str, Any] | None:
    """The arguments of the operator `edit_rooms`, or None if the level offers no edit of this kind."""
    names = list(draft.spec.rooms)
    rng.shuffle(names)
    edits = (edit for name in names for edit in _edits(draft, kind, name, rng))
    return next(({"action": kind.upper(), **it} for it in edits), None)


def _edits(draft: Draft, kind: str, name: str, rng: random.Random) -> Iterator[dict[str, Any]]:
    room, cells = draft.rooms[name], rng.choice((-1, 1)) * rng.randint(1, _FARTHEST_MOVE)
    doors = doors_toward(draft.level)[name]
    if kind == "move":
        yield {"room": name, "shift": rng.choice(((cells, 0), (0, cells), (cells, cells), (cells, -cells)))}
    elif kind == "turn":
        yield {"room": name, "amount": rng.choice((1, 2, 3))}
    elif kind == "wall":
        wall = rng.choice([n for n, it in enumerate(walls(room.outline)) if not is_slanted(it)])
        yield {"room": name, "wall": wall, "amount": max(cells, -1)}
    elif kind == "door" and doors:
        other, door = rng.choice(sorted(doors.items()))
        spots = sorted(set(door_spots(draft.spec, room, other, length(door))) - set(doors.values()))
        # Mostly along its own wall.
        spots = sorted(spots, key=lambda it: length((it[0], door[0])))[: rng.choice((3, 3, 3, 99))]
        if spots:
            start, end = rng.choice(spots)
            yield {"room": name, "other": other, "box": (*start, *end)}
    elif kind == "draw":
        yield from _free_boxes(draft, name, rng)
    elif kind == "connect":
        own = shapely.Polygon(room.outline)
        for other in (it for it in draft.spec.rooms if it != name and it not in doors):
            if (
                own.distance(shapely.Polygon(draft.rooms[other].outline))
                <= _FARTHEST_CONNECTION * rng.random()
            ):
                yield {"room": name, "other": other}
    elif kind == "disconnect":
        yield from ({"room": name, "other": it} for it in doors if _is_on_loop(draft, name, it))
    elif kind in ("delete", "shape", "place"):
        yield {"room": name}


def _free_boxes(draft: Draft, name: str, rng: random.Random) -> Iterator[dict[str, Any]]:
    room = draft.rooms[name]
    west, south, east, north = bounds(room.outline)
    (dx, dy), width, depth = rng.choice(NORMALS), rng.randint(4, 8), rng.randint(4, 8)
    gap = rng.choice((0, 0, 2))
    x = east + gap if dx > 0 else west - gap - width if dx < 0 else west
    y = north + gap if dy > 0 else south - gap - depth if dy < 0 else south
    box = x, y, x + width, y + depth
    floors = [shapely.Polygon(it.outline) for it in draft.level.rooms if room.floor in it.floors]
    if not shapely.area(shapely.intersection(floors, shapely.box(*box))).any():
        yield {"box": box, "floor": room.floor}


def _is_on_loop(draft: Draft, first: str, second: str) -> bool:
    import networkx as nx

    graph = nx.Graph(it.between for it in draft.spec.connections)
    graph.remove_edge(first, second)
    return bool(nx.has_path(graph, first, second))
