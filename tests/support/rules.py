"""A second opinion on a level, by counting cells. It shares nothing with the solvers or the verifier."""

from itertools import combinations

import networkx as nx


def cells_of(outline):
    xs, ys = zip(*outline, strict=True)
    uprights = [
        (a[0], *sorted((a[1], b[1]))) for a, b in zip(outline, [*outline[1:], outline[0]], strict=True)
    ]
    return {
        (x, y)
        for x in range(min(xs), max(xs))
        for y in range(min(ys), max(ys))
        if sum(wall_x <= x and low <= y < high for wall_x, low, high in uprights) % 2
    }


def cells_beside(door):
    (x0, y0), (x1, y1) = sorted((tuple(door["from"]), tuple(door["to"])))
    if x0 == x1:
        return {(x0 - 1, y) for y in range(y0, y1)}, {(x0, y) for y in range(y0, y1)}
    return {(x, y0 - 1) for x in range(x0, x1)}, {(x, y0) for x in range(x0, x1)}


def assert_sound(data, level):
    """Nothing overlaps, rooms keep their distance, and the doors make the graph that was asked for."""
    cells = {room["id"]: cells_of(room["outline"]) for room in level["rooms"]}
    assert len(set().union(*cells.values())) == sum(map(len, cells.values()))
    graph = nx.Graph(door["between"] for door in level["doors"])
    for door in level["doors"]:
        (one, other), (a, b) = cells_beside(door), (cells[name] for name in door["between"])
        assert (one <= a and other <= b) or (one <= b and other <= a)
    gap = data.get("layout", {}).get("min_room_distance", 0)
    around = [(dx, dy) for dx in range(-gap, gap + 1) for dy in range(-gap, gap + 1)]
    grown = {name: {(x + dx, y + dy) for x, y in cells[name] for dx, dy in around} for name in data["rooms"]}
    for a, b in combinations(data["rooms"], 2):
        assert graph.has_edge(a, b) or grown[a].isdisjoint(cells[b])
    for corridor in cells.keys() - data["rooms"].keys():
        graph.add_edge(*graph[corridor])
        graph.remove_node(corridor)
    wanted = {frozenset(it["between"] if isinstance(it, dict) else it) for it in data["connections"]}
    assert set(map(frozenset, graph.edges)) == wanted
