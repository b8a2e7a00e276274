"""Checks that the graph of rooms is connected, and that each floor can be drawn without a crossing."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from ...common.diagnostics import Diagnostic, listed
from ...common.messages import Message, Phrase, joined
from ..layout.chains import NotPlanar, loops_of
from ..layout.failure import ROUTE_FIX
from ..spec import Connection, Spec

# Shrinking a crossing down to its rooms takes one planarity test for each connection.
_MOST_CONNECTIONS_TO_SHRINK = 120


def unreachable_rooms(spec: Spec) -> Iterator[Diagnostic]:
    """Report each group of rooms that nothing connects to the largest group."""
    main, *others = sorted(_parts(spec), key=len, reverse=True) or [[]]
    for part in others:
        message = f"Nothing connects {listed(part)} to the rest of the dungeon."
        fix = f"Add a connection to a room such as {listed(main[:1])}, or remove what is not needed."
        yield Diagnostic("unreachable", ("rooms", part[0]), message, fix, tuple(part))


def idle_stairs(spec: Spec) -> Iterator[Diagnostic]:
    """Warn of connections that ask for stairs between rooms on one floor."""
    for index, connection in enumerate(spec.connections):
        if connection.stairs and not spec.stairs_of(connection):
            message = f"Rooms {listed(connection.between)} share a floor, so they get no stairs."
            fix, subject = (
                "Move one to another floor, or remove the stairs.",
                ("connections", index, "stairs"),
            )
            yield Diagnostic("idle-stairs", subject, message, fix, connection.between, severity="warning")


def loops_and_crossings(spec: Spec) -> tuple[list[tuple[int, ...]], list[Diagnostic]]:
    """Find the graph's loops, and report each floor whose connections must cross.

    Only the connections of one floor can cross, and with bridges routed ones may.
    Loops through stairs need not be faces.
    """
    number = {name: index for index, name in enumerate(spec.rooms)}

    def neighbors(connections: Sequence[Connection]) -> list[list[int]]:
        rows: list[list[int]] = [[] for _ in number]
        for a, b in sorted(sorted(number[end] for end in connection.between) for connection in connections):
            rows[a].append(b)
            rows[b].append(a)
        return rows

    with suppress(NotPlanar):
        return loops_of(neighbors(spec.connections)), []
    by_floors = defaultdict(list)
    for connection in spec.connections:
        by_floors[spec.door_floors(connection)].append(connection)
    loops, problems = [], []
    for connections in (by_floors[a, b] for a, b in sorted(by_floors) if a == b):
        try:
            loops += loops_of(neighbors(connections))
        except NotPlanar:
            fixed = [it for it in connections if not (spec.layout.bridges and spec.is_routed(it))]
            try:
                loops += loops_of(neighbors(fixed))
            except NotPlanar:
                problems.append(_crossing(replace(spec, connections=tuple(fixed))))
    return loops, problems


def _crossing(spec: Spec) -> Diagnostic:
    """Names the rooms at which the connections of a graph that is not planar must cross."""
    import networkx as nx

    edges = [connection.between for connection in spec.connections]
    # Breadth first, so that the least prefix that is not planar is one neighborhood.
    depth = {name: index for index, name in enumerate(name for part in _parts(spec) for name in part)}
    edges.sort(key=lambda edge: max(depth[edge[0]], depth[edge[1]]))
    high = bisect_left(range(len(edges)), True, key=lambda it: not nx.is_planar(nx.Graph(edges[:it])))
    culprit, rooms = edges[high - 1], list(edges[high - 1])
    graph = nx.k_core(nx.Graph(edges[:high]), 2)
    if graph.number_of_edges() <= _MOST_CONNECTIONS_TO_SHRINK:
        knot = nx.check_planarity(graph, counterexample=True)[1]
        rooms = [name for name in spec.rooms if name in knot and len(knot[name]) > 2]
    message = f"The connections around {listed(rooms)} cannot lie on one floor without crossing."
    steps = [Message(Phrase.ALLOW_BRIDGES)] * (not spec.layout.bridges)
    steps += [ROUTE_FIX] * (not all(map(spec.is_routed, spec.connections)))
    fix = Message(
        "To let them pass over each other, ",
        joined(" and ", steps),
        f". Or remove one, such as the one between {listed(culprit)}, or move a room to another floor.",
    )
    return Diagnostic("not-planar", ("connections",), message, fix, tuple(rooms))


def _parts(spec: Spec) -> Iterator[list[str]]:
    """The connected parts, each in breadth-first order."""
    neighbors: dict[str, list[str]] = {name: [] for name in spec.rooms}
    for a, b in (connection.between for connection in spec.connections):
        neighbors[a].append(b)
        neighbors[b].append(a)
    seen: set[str] = set()
    for start in (name for name in neighbors if name not in seen):
        part = [start]
        seen.add(start)
        for room in part:
            fresh = [other for other in neighbors[room] if other not in seen]
            seen.update(fresh)
            part += fresh
        yield part
