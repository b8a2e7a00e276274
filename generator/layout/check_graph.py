"""Whether the graph of rooms can lie on one floor, in one piece."""

from collections.abc import Iterator

import networkx as nx

from ..diagnostics import Diagnostic, listed
from ..spec.model import Spec

# Shrinking a crossing down to its rooms takes one planarity test for each connection.
_MOST_CONNECTIONS_TO_SHRINK = 120


def unreachable_rooms(spec: Spec) -> Iterator[Diagnostic]:
    groups = nx.utils.UnionFind(spec.rooms)
    for connection in spec.connections:
        groups.union(*connection.between)
    parts: dict[str, list[str]] = {}
    for name in spec.rooms:
        parts.setdefault(groups[name], []).append(name)
    main, *others = sorted(parts.values(), key=len, reverse=True) or [[]]
    for part in others:
        message = f"Nothing connects {listed(part)} to the rest of the dungeon."
        fix = f"Add a connection to a room such as {listed(main[:1])}, or remove what is not needed."
        yield Diagnostic("unreachable", ("rooms", part[0]), message, fix, tuple(part))


def crossing(spec: Spec) -> Diagnostic:
    """Names the rooms at which the connections of a graph that is not planar must cross."""
    edges = [connection.between for connection in spec.connections]
    # Breadth first, so that the least prefix that is not planar is one neighborhood.
    depth = {name: index for index, name in enumerate(_breadth_first(nx.Graph(edges)))}
    edges.sort(key=lambda edge: max(depth[edge[0]], depth[edge[1]]))
    low, high = 0, len(edges)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if nx.is_planar(nx.Graph(edges[:middle])) else (low, middle)
    culprit, rooms = edges[high - 1], list(edges[high - 1])
    graph = nx.k_core(nx.Graph(edges[:high]), 2)
    if graph.number_of_edges() <= _MOST_CONNECTIONS_TO_SHRINK:
        knot = nx.check_planarity(graph, counterexample=True)[1]
        rooms = [name for name in spec.rooms if name in knot and len(knot[name]) > 2]
    message = f"The connections around {listed(rooms)} cannot lie on one floor without crossing."
    fix = f"Remove one of them, such as the one between {listed(culprit)}."
    return Diagnostic("not-planar", ("connections",), message, fix, tuple(rooms))


def _breadth_first(graph: "nx.Graph[str]") -> Iterator[str]:
    seen: set[str] = set()
    for start in graph:
        if start not in seen:
            part = list(nx.bfs_tree(graph, start))
            seen.update(part)
            yield from part
