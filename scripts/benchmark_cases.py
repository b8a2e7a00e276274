"""The benchmark's cases, as spec data. Each dungeon's graph is drawn on a lattice, so it has a layout."""

import random
import tomllib
from pathlib import Path
from typing import Any

import networkx as nx
import shapely

Data = dict[str, Any]

EXAMPLES = Path(__file__).parents[1] / "examples"

_ROOMS: Data = {
    "square": {"size": [6, 6]},
    "oblong": {"size": [6, 9]},
    "ell": {"outline": [[0, 0], [9, 0], [9, 5], [5, 5], [5, 9], [0, 9]], "transforms": "all"},
    "tee": {"outline": [[0, 0], [10, 0], [10, 4], [7, 4], [7, 8], [3, 8], [3, 4], [0, 4]]},
}
_CORRIDORS: Data = {
    f"straight {length}": {
        "size": [1, length],
        "doors": [{"from": [0, y], "to": [1, y]} for y in (0, length)],
    }
    for length in (2, 3)
}


def _dungeon(rooms: int, loops: int, corridors: bool = False) -> Data:
    draw = random.Random(f"{rooms} {loops}").random
    spots, pairs = [(0, 0)], set()

    def around(x: int, y: int) -> list[tuple[int, int]]:
        return [(x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)]

    while len(spots) < rooms:
        # Mostly from a recent room, which makes long branches.
        start = len(spots) - 1 - int(draw() ** 4 * len(spots))
        if (spot := around(*spots[start])[int(draw() * 4)]) not in spots:
            pairs.add((start, len(spots)))
            spots.append(spot)
    numbers = {spot: number for number, spot in enumerate(spots)}
    near = {(a, b) for a, spot in enumerate(spots) for it in around(*spot) if a < (b := numbers.get(it, -1))}
    pairs.update(sorted(sorted(near - pairs), key=lambda _: draw())[:loops])
    return {
        "layout": {"corridors": list(_CORRIDORS) if corridors else []},
        "templates": _ROOMS | (_CORRIDORS if corridors else {}),
        "rooms": {str(number): {} for number in range(rooms)},
        "connections": [[str(a), str(b)] for a, b in sorted(pairs)],
    }


def example(name: str, *size: int) -> Data:
    """The data of an example spec, with a grid of another size if one is given."""
    data = tomllib.loads((EXAMPLES / f"{name}.toml").read_text("utf-8"))
    return data | {"grid": data["grid"] | {"size": size}} if size else data


GRID_CASES = {
    "painted_48x34": example("painted"),
    "hex_32x32": example("hex", 32, 32),
    "ruins_20x20x8": example("ruins", 20, 20, 8),
    "meadow_64x64": {"kit": {"collection": "Meadow"}, "grid": {"size": [64, 64]}},
    "dressed": example("dressed"),
}
CASES = {
    "tree_15": _dungeon(15, 0),
    "loops_20": _dungeon(20, 3),
    "loops_41": _dungeon(41, 4),
    "corridors_41": _dungeon(41, 4, corridors=True),
    "loops_100": _dungeon(100, 10),
    "tower_13": example("tower"),
}

LARGE_CASES = {f"loops_{rooms}": _dungeon(rooms, rooms // 10) for rooms in (300, 1000)}
DRESSED_300 = LARGE_CASES["loops_300"] | {"themes": example("dressed")["themes"]}


def planar_graph(seed: int) -> Data:
    """10 to 100 rooms of up to four doors, with routed corridors: a tree, a web or a stack of triangles."""
    rng = random.Random(seed)
    count = rng.randint(10, 100)
    if seed % 2:
        spots = {(rng.random(), rng.random()): number for number in range(count)}
        lines = shapely.delaunay_triangles(shapely.MultiPoint(list(spots)), only_edges=True)
        pairs = [sorted(spots[it] for it in line.coords) for line in shapely.get_parts(lines)]
    else:
        pairs, faces = [[0, 1], [0, 2], [1, 2]], [(0, 1, 2)]
        for room in range(3, count):
            a, b, c = faces.pop(-1 - int(rng.random() ** 6 * len(faces)))
            pairs += [[a, room], [b, room], [c, room]]
            faces += rng.sample([(a, b, room), (b, c, room), (a, c, room)], 3)
    graph: nx.Graph[int] = nx.empty_graph(count)
    parts: Any = nx.utils.UnionFind()
    density = rng.choice((0, 0.3, 0.6, 1))
    rng.shuffle(pairs := sorted(pairs))
    for is_spanning in (True, False):
        for a, b in pairs:
            if len(graph[a]) < 4 > len(graph[b]) and (
                parts[a] != parts[b] if is_spanning else rng.random() < density
            ):
                parts.union(a, b)
                graph.add_edge(a, b)
    graph = graph.subgraph(max(nx.connected_components(graph), key=len))
    if len(graph) < 10:
        return planar_graph(seed + 1_000_000)
    return {
        "layout": {"corridors": "routed"},
        "templates": _ROOMS,
        "rooms": {str(number): {} for number in sorted(graph)},
        "connections": [[str(a), str(b)] for a, b in graph.edges],
    }
