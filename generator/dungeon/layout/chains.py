"""Splits a planar graph into chains: its faces first, because loops are hardest to close, then paths."""

from collections import deque
from collections.abc import Iterable, Sequence
from heapq import heapify, heappop, heappush
from typing import NamedTuple

_LONGEST_PATH = 6


class Chain(NamedTuple):
    """Rooms to add together, each next to an earlier one. `loop` is the face that they close, if any."""

    rooms: list[int]
    loop: tuple[int, ...] = ()


class NotPlanar(Exception):
    """The graph cannot be drawn without a crossing."""


def core_of(neighbors: Sequence[Sequence[int]], kept: Iterable[int] = ()) -> set[int]:
    """The rooms left when dead ends are pruned: the loops, `kept`, and the paths between them."""
    core, degree, kept = set(range(len(neighbors))), [len(row) for row in neighbors], set(kept)
    dead_ends = [room for room in core if degree[room] < 2 and room not in kept]
    while dead_ends:
        core.discard(room := dead_ends.pop())
        for other in neighbors[room]:
            degree[other] -= 1
            if degree[other] == 1 and other not in kept:
                dead_ends.append(other)
    return core


def loops_of(neighbors: Sequence[Sequence[int]]) -> list[tuple[int, ...]]:
    """The inner faces of a planar embedding. Raises `NotPlanar`."""
    if not (core := core_of(neighbors)):
        return []
    import networkx as nx

    graph: nx.Graph[int] = nx.Graph()
    graph.add_edges_from((a, b) for a in sorted(core) for b in neighbors[a] if a < b and b in core)
    loops: list[tuple[int, ...]] = []
    for block in nx.biconnected_component_edges(graph):
        rooms = tuple(a for a, _ in block)
        if len(block) == len({room for edge in block for room in edge}):
            loops.append(rooms)  # A lone ring needs no embedding.
        elif len(block) > 1:
            loops += sorted(_faces(sorted(block)), key=len)[:-1]
    return loops


def _faces(edges: list[tuple[int, int]]) -> list[tuple[int, ...]]:
    import networkx as nx

    _, embedding = nx.check_planarity(nx.Graph(edges))
    if not isinstance(embedding, nx.PlanarEmbedding):
        raise NotPlanar
    seen: set[tuple[int, int]] = set()
    return [
        tuple(embedding.traverse_face(a, b, seen))
        for edge in edges
        for a, b in (edge, edge[::-1])
        if (a, b) not in seen
    ]


def chains_of(
    neighbors: Sequence[Sequence[int]], loops: Sequence[tuple[int, ...]], placed: Iterable[int] = ()
) -> list[Chain]:
    """Split a connected graph into chains that cover all but the rooms already `placed`."""
    covered, chains = set(placed), []
    core = core_of(neighbors, covered)
    loops_at: dict[int, list[tuple[int, ...]]] = {}
    for loop in loops:
        for room in loop:
            loops_at.setdefault(room, []).append(loop)
    adjoining = [(0, len(loop), loop) for room in sorted(covered) for loop in loops_at.get(room, ())]
    heapify(adjoining)
    reached = sorted(covered)

    def add(rooms: list[int], loop: tuple[int, ...] = (), depth: int = 0) -> None:
        chains.append(Chain(rooms, loop))
        covered.update(rooms)
        reached.extend(rooms)
        for near in (near for room in rooms for near in loops_at.get(room, ())):
            heappush(adjoining, (depth + 1, len(near), near))

    def close_loops() -> None:
        while adjoining:
            depth, _, loop = heappop(adjoining)
            if rooms := _outward(neighbors, [room for room in loop if room not in covered], covered):
                add(rooms, loop, depth)

    if not covered and loops:
        first = min(loops, key=len)
        add([first[0], *_outward(neighbors, first[1:], {first[0]})], first)
    elif not covered:
        add([max(range(len(neighbors)), key=lambda room: len(neighbors[room]))])
    for within in (core, set(range(len(neighbors)))):
        close_loops()
        for start in reached:  # Grows as it is walked, which makes this breadth first.
            for step in neighbors[start]:
                if step in within and step not in covered:
                    path = [step]
                    while len(path) < _LONGEST_PATH and path[-1] not in loops_at:
                        ahead = [it for it in neighbors[path[-1]] if it in within and it not in covered]
                        if not (ahead := [room for room in ahead if room not in path]):
                            break
                        path.append(ahead[0])
                    add(path)
                    close_loops()
    return chains


def tight_loops_first(
    neighbors: Sequence[Sequence[int]], start: int, loop_sizes: Sequence[int], core: set[int]
) -> list[int]:
    """Order the rooms outward from `start`, those of the smallest loops first.

    Plain stretches wait for the junctions, so that long loops close along them.
    """
    order, seen, queue = [], {start}, [(0, 0, 0, start)]
    while queue:
        order.append(room := heappop(queue)[-1])
        for other in (it for it in neighbors[room] if it not in seen):
            seen.add(other)
            slack = len(neighbors[other]) == 2 if other in core else 2
            heappush(queue, (loop_sizes[other], slack, len(seen), other))
    return order


def _outward(neighbors: Sequence[Sequence[int]], rooms: Sequence[int], covered: set[int]) -> list[int]:
    """`rooms` in breadth-first order from the covered ones."""
    queue = deque(room for room in rooms if not covered.isdisjoint(neighbors[room]))
    left, order = set(rooms).difference(queue), []
    while queue:
        order.append(room := queue.popleft())
        for other in neighbors[room]:
            if other in left:
                left.remove(other)
                queue.append(other)
    return order
