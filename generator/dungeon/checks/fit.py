"""Reasons, found without searching, why the templates cannot serve the graph."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, product

from ...common.diagnostics import Diagnostic, listed, quote
from ...common.messages import KeyName, Message, Phrase
from ..layout.failure import ROUTE_FIX
from ..layout.problem import Edge, Problem
from ..layout.shapes import DoorKey, TemplateShapes, Way, door_kinds, shapes_of
from ..layout.spaces import Passage
from ..layout.stairs import flight_cells

# Past this many pairs of shapes, the search is left to find out whether two rooms can meet.
_MOST_PAIRS_TRIED = 2000


def fit_problems(problem: Problem) -> Iterator[Diagnostic]:
    """Find the rooms and connections that their templates cannot serve."""
    yield from _too_few_doors(problem)
    verdicts: dict[object, tuple[str, str] | None] = {}
    for edge in problem.edges:
        ends = problem.choices[edge.a], problem.choices[edge.b]
        if all(ends):
            case = (*ends[0], None, *ends[1], edge.passage, edge.is_routed)
            if case not in verdicts:
                verdicts[case] = _why_apart(problem, *ends, edge)
            if verdict := verdicts[case]:
                yield _cannot_connect(problem, edge, *verdict)
    if any(template.max_count for template in problem.templates.values()):
        yield from _too_few_uses(problem)
    if problem.box and all(problem.choices):
        yield from _too_large(problem)


def _names(templates: Sequence[TemplateShapes]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(template.name for template in templates))


def _too_few_doors(problem: Problem) -> Iterator[Diagnostic]:
    for room, (name, wanted) in enumerate(zip(problem.names, problem.wanted, strict=True)):
        if problem.choices[room]:
            continue
        lacks, names = {problem.lacks(room, template) for template in wanted}, _names(wanted)
        if "stairs" in lacks:
            lane = problem.lane
            message = f"Room {quote(name)} has doors above its floor, and no space for the stairs up to them."
            length = flight_cells(problem.spec, problem.spec.build.floor_height) + 2 * lane
            fix = f"Give it a template with {length} by {3 * lane} cells of clear floor."
            yield Diagnostic("no-space", ("rooms", name), message, fix, (name,), names)
            continue
        if "sort" in lacks:
            yield _no_such_door(problem, room)
            continue
        use = max(lacks)
        count, most = problem.door_needs(room)[use], max(template.capacity_for(use) for template in wanted)
        has = f"has {count} connection" if use == "any" else f"needs {count} {use}"
        message = f"Room {quote(name)} {has}{'s' * (count > 1)}, "
        message += f"but the most {'door' if use == 'any' else use}s that fit in {listed(names)} is {most}."
        fix = "Add doors to a template, let the room use another template, or remove a connection."
        yield Diagnostic("too-few-doors", ("rooms", name), message, fix, (name,), names)
    for template in dict.fromkeys(template for edge in problem.edges for template in edge.passage.corridors):
        if template.capacity < 2:
            message = f"Corridor {quote(template.name)} has no space for two doors."
            subject = ("templates", template.name, "doors")
            yield Diagnostic(
                "too-few-doors", subject, message, "Give it a door at each end.", (), (template.name,)
            )


def _no_such_door(problem: Problem, room: int) -> Diagnostic:
    name, shapes = problem.names[room], shapes_of(problem.wanted[room])
    links = problem.all_links[room]
    other, edge = min(links, key=lambda it: len(door_kinds(shapes, it[1].passages[room].way)))
    width, names = edge.passages[room].way.width, _names(problem.wanted[room])
    what = f"{width} cells wide" if width else f"on floor {edge.floors[room]}"
    message = f"Room {quote(name)} needs a door {what} to {quote(problem.names[other])}, "
    message += f"and there is no place for one in {listed(names)}."
    fix = "Allow a door there, or let the room use another template."
    return Diagnostic("too-few-doors", ("connections", edge.index), message, fix, (name,), names)


def _doors(templates: Sequence[TemplateShapes]) -> set[DoorKey]:
    return {door for template in templates for shape in template.shapes for door in shape.doors}


def _kinds(templates: Sequence[TemplateShapes], way: Way) -> set[tuple[int, str]]:
    return door_kinds(shapes_of(templates), way)


def _described(templates: Sequence[TemplateShapes], way: Way) -> str:
    kinds = [
        f"{width} wide" + (f" with socket {quote(socket)}" if socket else "")
        for width, socket in sorted(_kinds(templates, way) or _kinds(templates, Way()))
    ]
    return f"the doors of {listed(_names(templates))} are {' or '.join(kinds)}"


def _why_apart(
    problem: Problem, a: list[TemplateShapes], b: list[TemplateShapes], edge: Edge
) -> tuple[str, str] | None:
    """The reason and the fix, if no template of `a` can connect to one of `b`."""
    passage, corridors = edge.passage, edge.passage.corridors
    if any(template.capacity < 2 for template in corridors):
        return None  # Reported once, on the corridor.
    if len(a) == 1 and a == b and not a[0].beside_itself:
        reason = f"both must use {quote(a[0].name)}, which may not be beside itself"
        return reason, Message("Let one of them use another template, or ", Phrase.ALLOW_BESIDE_ITSELF, ".")
    # Nearly always the first templates settle it, and the others need not be turned for this.
    if not edge.is_routed and _can_meet(problem, a[:1], b[:1], passage):
        return None
    way = passage.way
    meetings = [(a, corridors, way.into_corridor), (corridors, b, way.out_of_corridor)]
    for one, other, own in meetings if corridors and not passage.stacked else [(a, b, way)]:
        if _kinds(one, own).isdisjoint(_kinds(other, own.back)):
            fix = "Give both a door of one width and socket"
            reason = f"{_described(one, own)}, and {_described(other, own.back)}"
            return reason, Message(fix, ", or ", ROUTE_FIX, ".") if way.width and corridors else f"{fix}."
    if edge.is_routed:
        gap, most = problem.spaces.gap, problem.spec.layout.route_length[1]
        if gap <= most:
            return None
        reason = f"a corridor of at most {most} cells cannot hold them {gap} cells apart"
        return reason, Message(
            "Widen ", KeyName("layout.route_length"), ", or lower ", KeyName("layout.min_room_distance"), "."
        )
    wanted = {met for door in _doors(a) for met, _ in passage.ways_from(door)}
    if wanted.isdisjoint(_doors(b)):
        reason = f"the doors of {listed(_names([*a, *corridors, *b]))} never face each other"
        turn = Message("Let a template turn (", Phrase.ALLOW_ROTATION, ")")
        return reason, Message(turn, ", add a door on the opposite wall, or ", ROUTE_FIX, ".")
    if _can_meet(problem, a, b, passage) or len(shapes_of(a)) * len(shapes_of(b)) > _MOST_PAIRS_TRIED:
        return None
    if corridors and problem.spaces.gap:
        reason = f"{listed(_names(corridors))} cannot hold them {problem.spaces.gap} cells apart"
        return reason, Message(
            "Use a longer corridor, lower ", KeyName("layout.min_room_distance"), ", or ", ROUTE_FIX, "."
        )
    return (
        "they overlap wherever their doors meet",
        Message("Add a door on an outer wall, use a longer corridor, or ", ROUTE_FIX, "."),
    )


def _can_meet(problem: Problem, a: list[TemplateShapes], b: list[TemplateShapes], passage: Passage) -> bool:
    pairs = islice(product(shapes_of(a), shapes_of(b)), _MOST_PAIRS_TRIED)
    return any(problem.spaces.contact(*pair, passage) for pair in pairs)


def _cannot_connect(problem: Problem, edge: Edge, reason: str, fix: str) -> Diagnostic:
    rooms = (problem.names[edge.a], problem.names[edge.b])
    templates = _names([*problem.choices[edge.a], *edge.passage.corridors, *problem.choices[edge.b]])
    message = f"Rooms {listed(rooms)} cannot connect: {reason}."
    return Diagnostic("cannot-connect", ("connections", edge.index), message, fix, rooms, templates)


def _too_large(problem: Problem) -> Iterator[Diagnostic]:
    width, depth = problem.spec.layout.bounds or (0, 0)
    subject, areas = ("layout", "bounds"), Counter[int]()
    for name, room, templates in zip(problem.names, problem.rooms, problem.choices, strict=True):
        if not any(it.width <= width and it.height <= depth for it in shapes_of(templates)):
            message = f"No template of {quote(name)} fits in bounds of {width} by {depth} cells."
            yield Diagnostic("no-space", subject, message, "Enlarge the bounds.", (name,), _names(templates))
            return
        areas.update(
            dict.fromkeys(range(room.floor, room.top + 1), min(template.area for template in templates))
        )
    for floor, area in areas.most_common(1):
        if area > width * depth:
            message = (
                f"The rooms of floor {floor} need {area:,} cells, and the bounds hold {width * depth:,}."
            )
            yield Diagnostic(
                "no-space", subject, message, "Enlarge the bounds, or move rooms to another floor."
            )


def _too_few_uses(problem: Problem) -> Iterator[Diagnostic]:
    """Finds templates whose max_count values cannot cover all who depend on them, by a minimum cut."""
    lists = [*problem.choices, *(edge.passage.corridors for edge in problem.edges)]
    demands = Counter(
        _names(templates)
        for templates in lists
        if templates and all(template.max_count for template in templates)
    )
    if not demands:
        return
    import networkx as nx

    network: nx.DiGraph[object] = nx.DiGraph()
    source, sink = 0, 1
    for names, demand in demands.items():
        network.add_edge(source, names, capacity=demand)
        for name in names:
            network.add_edge(names, name)
            network.add_edge(name, sink, capacity=problem.templates[name].max_count)
    if nx.maximum_flow_value(network, source, sink) == demands.total():
        return
    _, (_, starved) = nx.minimum_cut(network.reverse(), sink, source)
    short = tuple(name for name in problem.templates if name in starved)
    needed = sum(demand for names, demand in demands.items() if names in starved)
    allowed = sum(problem.templates[name].max_count or 0 for name in short)
    rooms = tuple(
        name for name, templates in zip(problem.names, lists, strict=False) if _names(templates) in starved
    )
    message = Message(
        f"{needed} rooms or corridors can only use {listed(short)}, but ",
        KeyName("max_count"),
        f" allows {allowed}.",
    )
    fix = Message(
        "Raise ", KeyName("max_count"), f", or let {listed(rooms) or 'the connections'} use other templates."
    )
    yield Diagnostic("too-few-uses", ("templates", short[0], "max_count"), message, fix, rooms, short)
