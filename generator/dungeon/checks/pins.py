"""Reasons why the pinned rooms cannot stay where they are."""

from collections.abc import Iterator, Mapping
from functools import partial

from ...common.diagnostics import Diagnostic, KeyPath, listed, quote
from ...common.messages import KeyName, Message, Phrase
from ...common.seeds import Stream
from ..layout.arrangement import Arrangement, PlacedShape
from ..layout.problem import Edge, Problem
from ..spec import ROUTED
from ..stretching import is_in_range

_UNPIN = Message("Move or ", Phrase.UNPIN, " one of them.")


def pin_problems(problem: Problem) -> Iterator[Diagnostic]:
    """Find the pins that no layout could keep."""
    if not problem.pins and not any(it.pin for it in problem.spec.connections):
        return
    if unfounded := list(_unfounded(problem)):
        yield from unfounded
        return
    arrangement = Arrangement(problem)
    if clashes := list(_clashes(arrangement)):
        yield from clashes
        return
    for edge in problem.edges:
        if edge.a in problem.pins and edge.b in problem.pins and not _joins(arrangement, edge):
            way = "no corridor of theirs fits between" if edge.passage.corridors else "no door lines up in"
            if edge.is_routed:
                way = Message("no corridor within ", KeyName("layout.route_length"), " joins")
            elif edge.passage.stacked:
                way = "their stairs, of this kind and for floors this high, do not fit between"
            predicate = Message("are connected, but ", way, " the ", Phrase.PINNED, " positions.")
            yield _about(problem, (edge.a, edge.b), predicate, _UNPIN)
    yield from _out_of_reach(problem)


def _about(problem: Problem, rooms: tuple[int, ...], predicate: str, fix: str) -> Diagnostic:
    names = tuple(problem.names[room] for room in rooms)
    subject: KeyPath = ("rooms", names[0], "pin")
    message = Message(f"Room{'s' * (len(names) > 1)} {listed(names)} ", predicate)
    return Diagnostic("bad-pin", subject, message, fix, names)


def _unfounded(problem: Problem) -> Iterator[Diagnostic]:
    """Pins that ask for something that the rest of the spec does not offer."""
    spec = problem.spec
    for room, name in enumerate(problem.names):
        if not (pin := spec.rooms[name].pin):
            continue
        if pin.template not in spec.templates_of(spec.rooms[name]):
            predicate = Message(
                "is ", Phrase.PINNED, f" with {quote(pin.template)}, which is not among its templates."
            )
            fix = Message("Let the room use that template, or ", Phrase.UNPIN, " it.")
            yield _about(problem, (room,), predicate, fix)
        if pin.transform not in spec.templates[pin.template].transforms:
            predicate = Message(
                "is ", Phrase.PINNED, f" as {pin.transform}, which {quote(pin.template)} does not allow."
            )
            fix = Message("Allow that transform, or ", Phrase.UNPIN, " the room.")
            yield _about(problem, (room,), predicate, fix)
        if pin.size and not is_in_range(spec.templates[pin.template], pin.size):
            predicate = Message(
                "is ", Phrase.PINNED, f" at a size that {quote(pin.template)} does not allow."
            )
            fix = Message("Change the template's ", KeyName("max_size"), ", or ", Phrase.UNPIN, " the room.")
            yield _about(problem, (room,), predicate, fix)
        edges = {problem.names[other]: edge for other, edge in problem.all_links[room]}
        for other in pin.doors:
            if other not in edges:
                predicate = Message(
                    "has a ", Phrase.PINNED, f" door to {quote(other)}, to which it is not connected."
                )
                fix = Message("Connect them, or ", Phrase.UNPIN_DOOR, ".")
                yield _about(problem, (room,), predicate, fix)
            elif not edges[other].pinned_doors[room].doors:
                predicate = Message(
                    f"has its door to {quote(other)} ",
                    Phrase.PINNED,
                    f" where {quote(pin.template)} allows none.",
                )
                fix = Message("Allow a door there, or ", Phrase.UNPIN, " the room.")
                yield _about(problem, (room,), predicate, fix)
    for edge in problem.edges:
        connection, ends = spec.connections[edge.index], (edge.a, edge.b)
        if not (corridor := connection.pin):
            continue
        if not all(end in problem.pins for end in ends):
            predicate = Message("have a ", Phrase.PINNED, " corridor.")
            fix = Message(Phrase.PIN_BOTH, " rooms too, or ", Phrase.UNPIN, " the corridor.")
            yield _about(problem, ends, predicate, fix)
        if (
            (corridor.template != ROUTED or not corridor.path)
            if edge.is_routed
            else not edge.pinned_corridor
            or (
                corridor.size
                and not is_in_range(edge.pinned_corridor.shape.template.family.stated, corridor.size)
            )
            or corridor.transform not in edge.pinned_corridor.shape.template.stated.transforms
        ):
            predicate = Message(
                "have a corridor ",
                Phrase.PINNED,
                f" as {quote(corridor.template)}, {corridor.transform}, which is not allowed.",
            )
            fix = Message("Allow it, or ", Phrase.UNPIN, " the corridor.")
            yield _about(problem, ends, predicate, fix)


def _clashes(arrangement: Arrangement) -> Iterator[Diagnostic]:
    problem, spaces = arrangement.problem, arrangement.spaces
    owners: dict[PlacedShape, tuple[int, ...]] = {
        placed: (room,) for room, placed in arrangement.rooms.items()
    }
    owners |= {placed: (edge.a, edge.b) for edge, placed in arrangement.corridors.items()}
    direct = {(edge.a, edge.b) for edge in problem.edges if not edge.passage.corridors and not edge.is_routed}
    seen = set()
    for placed, own in owners.items():
        seen.add(placed)
        box, shape = problem.box, placed.shape
        if box and not (
            box[0] <= placed.x <= box[2] - shape.width and box[1] <= placed.y <= box[3] - shape.height
        ):
            predicate = Message("would be ", Phrase.PINNED, " outside ", KeyName("layout.bounds"), ".")
            fix = Message("Enlarge the bounds, or ", Phrase.UNPIN, ".")
            yield _about(problem, own, predicate, fix)
        for other in (
            other for other in arrangement.near(placed, spaces.gap, placed.mask) if other not in seen
        ):
            rooms = tuple(sorted({*own, *owners.get(other, ())}))
            where = spaces.bit(other.shape, other.x - placed.x, other.y - placed.y)
            kept_apart = placed.room is not None and other.room is not None and rooms not in direct
            if spaces.overlap(placed.shape, other.shape, 0) & where:
                predicate = Message(
                    "are ", Phrase.PINNED, " so that they, or their corridors or stairs, overlap."
                )
                yield _about(problem, rooms, predicate, _UNPIN)
            elif kept_apart and spaces.overlap(placed.shape, other.shape, spaces.gap) & where:
                predicate = Message(
                    "are ",
                    Phrase.PINNED,
                    " closer than ",
                    KeyName("layout.min_room_distance"),
                    f", {spaces.gap}.",
                )
                yield _about(problem, rooms, predicate, _UNPIN)


def _joins(arrangement: Arrangement, edge: Edge) -> bool:
    if edge.is_routed:
        a, b = arrangement.rooms[edge.a], arrangement.rooms[edge.b]
        apart = max(a.x - b.x - b.shape.width, b.x - a.x - a.shape.width, 0)
        apart += max(a.y - b.y - b.shape.height, b.y - a.y - a.shape.height, 0)
        return (
            edge in arrangement.routes
            if edge.pinned_path
            else apart <= arrangement.problem.spec.layout.route_length[1]
        )
    if edge.passage.corridors and not edge.pinned_corridor:
        fits = arrangement.fit_corridor(edge, Stream(0, "check"))
        arrangement.take_corridor(edge)
        return fits
    ends = [arrangement.neighbor(room, edge, to_corridor=True) for room in (edge.a, edge.b)]
    free, shape = (
        (corridor, corridor.shape) if (corridor := arrangement.corridors.get(edge)) else ends.pop()[:2]
    )
    where = arrangement.spaces.bit(shape, free.x - ends[0].placed.x, free.y - ends[0].placed.y)
    return bool(arrangement.connecting(shape, ends) & where)


def _out_of_reach(problem: Problem) -> Iterator[Diagnostic]:
    """Pinned rooms farther apart than the rooms between them could span, laid end to end."""
    import networkx as nx

    def extent(shape_sizes: list[tuple[int, int]]) -> int:
        return max(map(max, shape_sizes), default=0)

    rooms = [
        extent([(template.shapes[0].width, template.shapes[0].height) for template in templates])
        for templates in problem.choices
    ]
    graph: nx.DiGraph[int] = nx.DiGraph()
    for edge in problem.edges:
        corridor = extent([(it.shapes[0].width, it.shapes[0].height) for it in edge.passage.corridors])
        corridor = problem.spec.layout.route_length[1] if edge.is_routed else corridor
        for start, end in ((edge.a, edge.b), (edge.b, edge.a)):
            if not {start, end} <= problem.pins.keys():
                graph.add_edge(start, end, weight=corridor + (0 if end in problem.pins else rooms[end]))
    for room, (shape, x, y) in problem.pins.items():
        if room not in graph:
            continue
        # A path ends at the next pinned room, which keeps this fast when most rooms are pinned.
        reach = nx.single_source_dijkstra_path_length(graph, room, weight=partial(_step, problem, room))
        for other in sorted(reach.keys() & problem.pins.keys()):
            far = problem.pins[other]
            apart_x = max(far.x - x - shape.width, x - far.x - far.shape.width)
            apart = max(apart_x, far.y - y - shape.height, y - far.y - far.shape.height)
            if room < other and apart > reach[other]:
                predicate = Message(
                    "are ",
                    Phrase.PINNED,
                    f" {apart} cells apart, and the rooms between span at most {reach[other]}.",
                )
                yield _about(
                    problem, (room, other), predicate, "Move them closer, or add rooms between them."
                )


def _step(problem: Problem, origin: int, start: int, _: int, edge: Mapping[str, int]) -> int | None:
    return None if start != origin and start in problem.pins else edge["weight"]
