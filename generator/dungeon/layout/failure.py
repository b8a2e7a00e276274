"""Explains a search that spent its budget."""

from collections import Counter
from collections.abc import Sequence

from ...common.diagnostics import Diagnostic, listed, quote
from ...common.messages import KeyName, Message, Phrase, joined
from .problem import Problem

ROUTE_FIX = Message(Phrase.ROUTE_CORRIDORS)


def explain(
    problem: Problem, loops: Sequence[tuple[int, ...]], dead_ends: Counter[int], steps: int
) -> Diagnostic:
    """Name the rooms at which the search kept failing, and what might help."""
    gave_up = f"No layout was found in {steps:,} steps."
    if not +dead_ends:
        message = f"{gave_up} That is too few to place all {len(problem.names)} rooms."
        fix = Message("Raise ", KeyName("layout.budget"), ".")
        return Diagnostic("exhausted", ("layout", "budget"), message, fix)
    ranked = dead_ends.most_common(3)
    rooms = [room for room, count in ranked if 3 * count >= ranked[0][1]]
    loop = max(
        (loop for loop in loops if rooms[0] in loop),
        key=lambda loop: sum(dead_ends[room] for room in loop) / len(loop),
        default=None,
    )
    if loop:
        rooms = list(loop)
        message = f"{gave_up} It kept failing to close the loop through {_listed(problem, rooms)}."
        remedies = ["add a room to the loop or remove one of its connections"]
    else:
        hub = max(problem.neighbors[rooms[0]] or rooms, key=lambda room: len(problem.neighbors[room]))
        rooms = [room for room in rooms if room != hub] or rooms
        message = (
            f"{gave_up} It kept failing to fit {_listed(problem, rooms)} beside {_listed(problem, [hub])}."
        )
        remedies = [f"give {quote(problem.names[hub])} a larger template or fewer connections"]
        rooms.append(hub)
    # With routed corridors, the graph itself is seldom at fault.
    others = _remedies(problem, rooms)
    remedies = others + remedies if problem.routed else remedies + others
    names = tuple(dict.fromkeys(problem.names[room] for room in rooms))
    fix = Message(
        "Relax one of these: ",
        joined("; ", remedies),
        ". Or try another seed or a larger ",
        KeyName("layout.budget"),
        ".",
    )
    return Diagnostic("exhausted", ("rooms", names[0]), message, fix, names)


def no_space_for_steps(cramped: Counter[str]) -> Diagnostic:
    """Name the rooms whose steps did not fit, in any of the layouts that were tried."""
    ranked = cramped.most_common(4)
    rooms = tuple(name for name, count in ranked if 2 * count >= ranked[0][1])
    message = f"There is no space for the steps in or between {listed(rooms)}."
    fix = Message("Bring their heights closer, give them larger templates, or ", ROUTE_FIX, ".")
    return Diagnostic("no-space", ("rooms", rooms[0]), message, fix, rooms)


def _listed(problem: Problem, rooms: Sequence[int]) -> str:
    return listed([problem.names[room] for room in rooms])


def _remedies(problem: Problem, rooms: list[int]) -> list[str]:
    """The changes to the spec that could help these rooms."""
    templates = list(dict.fromkeys(template for room in rooms for template in problem.choices[room]))
    edges = [edge for room in rooms for other, edge in problem.all_links[room] if other in rooms]
    templates_by_remedy = {
        "allow doors in more places on": [
            template for template in templates if all(door.is_exact for door in template.stretches)
        ],
        "allow turning": [it for it in templates if len(it.stated.transforms) == 1],
        Message("raise ", KeyName("max_count"), " of"): [it for it in templates if it.max_count],
        Message(Phrase.ALLOW_BESIDE_ITSELF, " on"): [it for it in templates if not it.beside_itself],
    }
    remedies: list[str] = [
        Message(remedy, " ", listed(list(dict.fromkeys(template.name for template in concerned))))
        for remedy, concerned in templates_by_remedy.items()
        if concerned
    ]
    if held := [room for room in problem.pins if room in rooms or set(problem.neighbors[room]) & set(rooms)]:
        remedies.insert(0, Message(Phrase.UNPIN, f" {_listed(problem, held)}"))
    if problem.spaces.gap:
        remedies.append(Message("lower ", KeyName("layout.min_room_distance")))
    if problem.box:
        remedies.insert(0, Message("enlarge ", KeyName("layout.bounds")))
    if problem.spec.layout.compactness:
        remedies.append(Message("lower ", KeyName("layout.compactness")))
    if any(edge.is_routed for edge in edges):
        remedies.insert(0, Message("widen ", KeyName("layout.route_length")))
    if any(edge.passage.stacked for edge in edges):
        remedies.append("allow other kinds of stairs")
    if rigid := [edge for edge in edges if not edge.is_routed and not edge.passage.stacked]:
        has_corridors = any(edge.passage.corridors for edge in rigid)
        remedies += (
            ROUTE_FIX,
            "add corridors of other lengths, and one with a bend"
            if has_corridors
            else "connect these rooms with corridors",
        )
    return [*remedies, "let these rooms use more templates"]
