"""Heights that cannot be built or played, as far as that shows without a search."""

from collections.abc import Iterator

from ...common.diagnostics import Diagnostic, KeyPath, listed, quote
from ...common.messages import KeyName, Message
from ...schema.player import meters, too_tight
from ..heights.corridors import most_routed_rise
from ..heights.grading import needs_grading
from ..heights.pitch import least_ceiling, rise_per_cell
from ..heights.platforms import heights_by_cell, platforms_by_cell
from ..heights.rooms import RoomSteps, longest_flight
from ..heights.sills import stated_ceiling
from ..layout.failure import ROUTE_FIX
from ..layout.problem import Edge, Problem
from ..spec import CAVE, STEP_HEIGHT, Connection, Spec

_CLOSER = "Bring their heights closer"


def height_problems(problem: Problem) -> Iterator[Diagnostic]:
    """Find ceilings that are too low, rises that nothing can climb, and ledges that lead nowhere."""
    spec = problem.spec
    if not needs_grading(spec):
        return
    for room in range(len(problem.names)):
        yield from _room_problems(problem, room)
    for edge in problem.edges:
        yield from _connection_problems(problem, edge, spec.connections[edge.index])
    corridors = {it.name for edge in problem.edges for it in edge.passage.corridors if not it.climb}
    for name, template in problem.templates.items():
        subject: KeyPath = ("templates", name)
        if name in corridors and (template.stated.platforms or template.stated.elevation):
            message = f"The corridor {quote(name)} has heights of its own, but a corridor takes its rooms'."
            yield Diagnostic(
                "bad-value", subject, message, "Remove its platforms and elevation.", (), (name,)
            )
        elif name in corridors and (fault := _too_low(spec, template.stated.ceiling_height, 0)):
            message = f"The ceiling of {quote(name)} {fault}."
            yield Diagnostic(
                "low-ceiling", (*subject, "ceiling_height"), message, _raise_to(spec, 0), (), (name,)
            )
        elif template.stated.platforms and template.stated.blockout:
            yield from _platform_problems(problem, name)


def _too_low(spec: Spec, ceiling: float | None, floor: float) -> str:
    """The end of a sentence about a ceiling that is too low over a floor of this height, if it is."""
    if ceiling is None or round(ceiling - floor, 3) >= round(least_ceiling(spec), 3):
        return ""
    over = f" over its floor at {meters(floor)}" * bool(floor)
    if ceiling - floor < spec.player.clear_height:
        height, _, need = spec.player.too_low(max(ceiling - floor, 0)).partition(";")
        return f"is {height}{over};{need}"
    return f"is {meters(ceiling - floor)} high{over}, and doors are {meters(spec.build.door_height)}"


def _raise_to(spec: Spec, floor: float) -> Message:
    return Message("Raise ", KeyName("ceiling_height"), f" to {meters(floor + least_ceiling(spec))}.")


def _room_problems(problem: Problem, number: int) -> Iterator[Diagnostic]:
    spec, name, room = problem.spec, problem.names[number], problem.rooms[number]
    base, story = (
        room.floor * spec.build.floor_height + problem.heights.elevations[name],
        spec.build.floor_height,
    )
    sills = [0.0]
    for _, edge in problem.all_links[number]:
        way = spec.connections[edge.index]
        is_ledge = way.ledge and way.between[1] == name and not edge.passage.stacked
        sills.append(
            problem.heights.sills(way)[1] - base if is_ledge else (edge.floors[number] - room.floor) * story
        )
        sills[-1] *= not edge.passage.way.is_trapdoor
    for template in {it.family.name: it for it in problem.choices[number]}.values():
        highest = round(max(*sills, 0, *heights_by_cell(template.stated).values()), 3)
        if fault := _too_low(spec, stated_ceiling(room, template.stated), highest):
            place = ("rooms", name) if room.ceiling_height else ("templates", template.name)
            message = f"The ceiling of {quote(name)} {fault}."
            yield Diagnostic(
                "low-ceiling", (*place, "ceiling_height"), message, _raise_to(spec, highest), (name,)
            )
            return
        if (room.style or template.stated.style) != CAVE:
            continue
        if not template.stated.blockout:
            message = (
                f"{quote(name)} is no cave where it uses {quote(template.name)}, which has its own meshes."
            )
            fix = "Give it a template with a blockout."
            yield Diagnostic("no-cave", ("rooms", name), message, fix, (name,), (template.name,), "warning")
        elif room.floors > 1 and (climb := problem.climb(number, template)) and climb.flights:
            message = f"The cave {quote(name)} has doors on an upper floor, and a cave has no galleries."
            fix = Message("Give it one floor, and a higher ", KeyName("ceiling_height"), ".")
            yield Diagnostic("no-cave", ("rooms", name), message, fix, (name,))
            return


def _connection_problems(problem: Problem, edge: Edge, way: Connection) -> Iterator[Diagnostic]:
    subject, (first, last) = ("connections", edge.index), problem.heights.ends(way)
    is_trapdoor = edge.passage.way.is_trapdoor
    if way.ledge and round(first.z - last.z, 3) <= problem.spec.player.step:
        message = f"The ledge from {quote(way.between[0])} to {quote(way.between[1])} does not lead down."
        yield Diagnostic(
            "bad-ledge", subject, message, "Give the first room a higher elevation.", way.between
        )
    elif way.ledge and first.floor != last.floor and not is_trapdoor:
        message = f"The ledge between {listed(way.between)} would lie on a floor that the lower room lacks."
        fix = "Make that room more floors tall, or allow only a trapdoor."
        yield Diagnostic("bad-ledge", subject, message, fix, way.between)
    elif is_trapdoor:
        for message, fix in _trapdoor_faults(problem, edge, listed(way.between)):
            yield Diagnostic("cannot-connect", subject, message, fix, way.between)
    else:
        for message, fix in _climbing_faults(problem, edge, way):
            yield Diagnostic("too-steep", subject, message, fix, way.between)


def _trapdoor_faults(problem: Problem, edge: Edge, names: str) -> Iterator[tuple[str, str]]:
    low, high = sorted((edge.a, edge.b), key=edge.floors.__getitem__)
    has_own_meshes = any(not it.stated.blockout for it in problem.choices[low] + problem.choices[high])
    if problem.masks[low] & problem.masks[high] or problem.masks[low] > problem.masks[high]:
        message = f"A trapdoor needs one of {names} to lie wholly over the other, and their heights overlap."
        yield message, "Raise the upper room, or lower the other's ceiling."
    elif problem.rooms[low].floors > 1 or has_own_meshes or _has_cave(problem, edge):
        message = f"A trapdoor cannot join {names}: both must be built, and the lower on one floor."
        yield message, "Allow other stairs."


def _climbing_faults(problem: Problem, edge: Edge, way: Connection) -> Iterator[tuple[str, str]]:
    spec, names, (first, last) = problem.spec, listed(way.between), problem.heights.ends(way)
    if first.floor != last.floor:
        story = (last.z - first.z) / (last.floor - first.floor)
        is_winding = abs(last.floor - first.floor) > 1 or "straight" not in spec.stairs_of(way, story)
        if story < (spec.least_story if is_winding else min(STEP_HEIGHT, spec.least_story)):
            message = f"The stairs between {names} would rise only {meters(story)} from floor to floor."
            yield message, "Put the rooms on one floor, where steps join any two heights, or raise the upper."
    elif edge.rise and (most := _most_rise(problem, edge, way)) < abs(edge.rise) - 1e-3:
        message = f"{names} are {meters(abs(edge.rise))} apart in height, and "
        if edge.is_routed:
            message += f"a corridor of {spec.layout.route_length[1]} cells climbs {meters(most)}."
            yield message, Message(f"{_CLOSER}, or widen ", KeyName("layout.route_length"), ".")
        elif edge.passage.corridors:
            corridors = listed(list(dict.fromkeys(it.name for it in edge.passage.corridors)))
            message += f"{corridors} can climb {meters(most)}."
            yield message, Message(f"{_CLOSER}, add a longer corridor, or ", ROUTE_FIX, ".")
        else:
            message += f"they have space for steps of {meters(most)}."
            yield message, Message(f"{_CLOSER}, enlarge one, or ", ROUTE_FIX, ".")


def _has_cave(problem: Problem, edge: Edge) -> bool:
    return any(
        (problem.rooms[end].style or it.stated.style) == CAVE
        for end in (edge.a, edge.b)
        for it in problem.choices[end]
    )


def _most_rise(problem: Problem, edge: Edge, way: Connection) -> float:
    if edge.is_routed:
        return most_routed_rise(problem.spec, way)
    if edge.passage.corridors:
        return max(problem.most_rise(it, way.climb) for it in edge.passage.corridors)
    ends = (it for it in (edge.a, edge.b) if edge.floors[it] == problem.rooms[it].floor)
    cells = sum(
        max((longest_flight(it.stated, problem.lane) for it in problem.choices[end]), default=0)
        for end in ends
    )
    return cells * rise_per_cell(problem.spec, way.climb)


def _platform_problems(problem: Problem, name: str) -> Iterator[Diagnostic]:
    template, subject = problem.spec.templates[name], ("templates", name, "platforms")
    steps, owners = RoomSteps(problem.spec, template, problem.lane), platforms_by_cell(template)
    if not steps.has_main_floor():
        message = f"The platforms and pits of {quote(name)} leave no floor at the room's own height."
        fix = "Leave some of the floor out, and give the template an elevation."
        yield Diagnostic("no-space", subject, message, fix, (), (name,))
    elif cut_off := sorted({owners[it] for it in steps.cut_off()}):
        message = f"{quote(name)} has no space for steps to {listed(cut_off)}."
        fix = "Make the height less, or leave more level floor beside it."
        if any(rule.platform in cut_off for rule in template.doors):
            yield Diagnostic("no-space", subject, message, fix, (), (name,))
        else:
            yield too_tight(subject, message, fix, [name])
