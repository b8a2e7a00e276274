"""Finds every problem that shows without a search, and compiles the spec on the way."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from ...common.diagnostics import Diagnostic, errors_in, nearest, quote
from ...common.messages import Message
from ..heights.drawing import with_heights
from ..layout.problem import Problem
from ..layout.quotas import with_quotas
from ..level import Level
from ..spec import Connection, Spec
from .fit import fit_problems
from .flow import flow_problems
from .graph import idle_stairs, loops_and_crossings, unreachable_rooms
from .heights import height_problems
from .idle_rules import idle_rules
from .loops import straight_loops
from .names import NameCheck, unused_tags
from .pins import pin_problems
from .player import player_problems
from .templates import stretch_fault, template_problems

_MOST_MISSPELLINGS_MENDED = 25


@dataclass(frozen=True)
class Checked:
    """What was found wrong with a spec, and the spec as compiled for the solvers.

    `problem` covers the whole spec only if there are no errors.
    """

    diagnostics: list[Diagnostic]
    problem: Problem
    loops: list[tuple[int, ...]]


def examine(
    spec: Spec, earlier: Sequence[Diagnostic] = (), seed: int = 0, keep: Level | None = None
) -> Checked:
    """Check a dungeon spec and compile it, with the heights that a seed or a level to `keep` gives it.

    `earlier` are the problems met while reading. What merely follows from a problem is not reported.
    """
    checked = _examined(spec, earlier, seed, keep, minds_player=True)
    if errors_in(checked.diagnostics) and checked.problem.is_narrowed:
        # The player is no reason to refuse a spec. The walk will name any way that is too tight.
        checked = _examined(spec, earlier, seed, keep, minds_player=False)
    if errors_in(checked.diagnostics):
        return checked
    tight = [replace(it, file=spec.file) for it in player_problems(checked.problem)]
    return replace(checked, diagnostics=checked.diagnostics + tight)


def _examined(
    spec: Spec, earlier: Sequence[Diagnostic], seed: int, keep: Level | None, minds_player: bool
) -> Checked:
    misread = _entries(earlier)
    found = [
        problem
        for name, template in spec.templates.items()
        for problem in template_problems(name, template)
        if not _follows_from(problem, earlier)
    ]
    found += [it for it in NameCheck(spec).problems() if not _follows_from(it, earlier)]
    found += misshapen_rooms(spec, misread | _entries(found))
    faulty = misread | _entries(found)
    graph = _mended_graph(spec) if faulty else spec
    if not any(entry[0] == "connections" or entry == ("rooms",) for entry in misread):
        found += unreachable_rooms(graph)
    sound, unmet = (_sound_part(graph, faulty), []) if faulty else with_quotas(spec, seed, keep)
    found += unmet
    problem = Problem(with_heights(sound, seed, keep), minds_player)
    loops, crossings = loops_and_crossings(graph)
    found += crossings
    unfit = list(fit_problems(problem))
    unfit += height_problems(problem) if all(problem.choices) else ()
    if len(problem.spec.connections) != len(spec.connections):
        # Positions in the sound part are not those in the file.
        unfit = [
            replace(it, subject=it.subject[:1]) if it.subject[0] == "connections" else it for it in unfit
        ]
    found += unfit
    if not errors_in(found) and not earlier:
        found += (
            *straight_loops(problem, loops),
            *pin_problems(problem),
            *flow_problems(spec),
            *idle_stairs(spec),
            *unused_tags(spec),
            *idle_rules(spec, problem.flow),
        )
    return Checked([*earlier, *(replace(it, file=spec.file) for it in found)], problem, loops)


def misshapen_rooms(spec: Spec, faulty: set[tuple[str | int, ...]]) -> Iterator[Diagnostic]:
    """The rooms whose own outlines none of their templates can take."""
    for name, room in spec.rooms.items():
        if room.outline is None or ("rooms", name) in faulty:
            continue
        names = (room.pin.template,) if room.pin else spec.templates_of(room)
        templates = [spec.templates[it] for it in names if ("templates", it) not in faulty]
        if templates and (fault := stretch_fault(templates, room.outline)):
            message = Message(f"Room {quote(name)} cannot have this size. ", fault.message)
            yield Diagnostic(fault.code, ("rooms", name, "outline"), message, fault.fix, (name,))


def _entries(problems: Iterable[Diagnostic]) -> set[tuple[str | int, ...]]:
    return {problem.subject[:2] or ("",) for problem in problems}


def _follows_from(problem: Diagnostic, earlier: Sequence[Diagnostic]) -> bool:
    """Whether this only notices the hole that an unreadable value left."""
    for cause in (it.subject for it in earlier):
        if problem.subject[:2] == cause[:2] and problem.subject[0] in ("templates", "rooms"):
            if problem.code in ("no-outline", "no-template", "no-sketch") or "outline" in cause[2:3]:
                return True
            if problem.code == "bad-door" and "doors" in cause[2:3]:
                return True
        if problem.code in ("no-rooms", "unknown-room") and cause == ("rooms",):
            return True
        if problem.code in ("no-template", "unknown-template") and cause == ("templates",):
            return True
    return False


def _mended_graph(spec: Spec) -> Spec:
    """The spec with misspelled ends read as what they likely mean, and other bad connections left out."""
    kept: dict[frozenset[str], Connection] = {}
    unknown = dict.fromkeys(
        end for connection in spec.connections for end in connection.between if end not in spec.rooms
    )
    meant = {end: nearest(end, spec.rooms) or end for end in list(unknown)[:_MOST_MISSPELLINGS_MENDED]}
    for connection in spec.connections:
        a, b = (meant.get(end, end) for end in connection.between)
        if a != b and a in spec.rooms and b in spec.rooms:
            kept.setdefault(frozenset((a, b)), replace(connection, between=(a, b)))
    return replace(spec, connections=tuple(kept.values()))


def _sound_part(spec: Spec, faulty: set[tuple[str | int, ...]]) -> Spec:
    """The rooms and connections that rest on no faulty template, so that their fit can still be checked."""
    sound = {name: it for name, it in spec.templates.items() if ("templates", name) not in faulty}
    rooms = {
        name: replace(room, templates=templates, tags=(), pin=None)
        for name, room in spec.rooms.items()
        if ("rooms", name) not in faulty
        and (templates := spec.templates_of(room))
        and sound.keys() >= set(templates)
    }
    connections = tuple(
        replace(connection, pin=None)
        for connection in spec.connections
        if rooms.keys() >= set(connection.between) and sound.keys() >= set(spec.corridors_of(connection))
    )
    return replace(spec, rooms=rooms, connections=connections, templates=sound)
