"""Puts a grid's troubles into words."""

from collections.abc import Iterator, Sequence

from ...common.diagnostics import Diagnostic, KeyPath, listed, no_effect, quote
from ...common.messages import ConstraintName, Message
from ..constraint_spec import KIND_OF, ZoneRule
from ..fields.sampling import field_at
from ..modules.cells import cells_of
from ..spec import GridSpec
from ..topology import Topology
from .bits import mask_of, numbers_in
from .constraint import Constraint
from .constraints.fixed import Keep
from .wave import ConflictSite, Wave

_MOST_WARNINGS = 25
_MOST_OPTIONS_NAMED = 3


def name_of(
    spec: GridSpec, constraints: Sequence[Constraint], index: int, starts_sentence: bool = False
) -> str:
    """What a message calls the constraint at this index."""
    if index < len(spec.constraints):
        return Message(ConstraintName(index, KIND_OF[type(spec.constraints[index])], starts_sentence))
    article = "The" if starts_sentence else "the"
    if isinstance(constraints[index], Keep):
        return f"{article} part of the level that is kept"
    return f"{article} constraint {type(constraints[index]).__name__}"


def subject_of(spec: GridSpec, index: int | None) -> KeyPath:
    """The spec key to blame for the constraint at this index, or with None for the modules' rules."""
    if index is None:
        return ("sample",) if spec.sample else ("modules",)
    return ("constraints", index) if index < len(spec.constraints) else ()


def index_of(constraints: Sequence[Constraint], site: ConflictSite) -> int | None:
    """The index of the constraint that caused a conflict, or None if the cell's neighbors did."""
    return next((index for index, it in enumerate(constraints) if it is site.conflict.constraint), None)


def describe(spec: GridSpec, wave: Wave, constraints: Sequence[Constraint], site: ConflictSite) -> str:
    """Describe a conflict: its cell, what ruled out the last option, and the narrowed-down neighbors."""
    topology, conflict = wave.topology, site.conflict
    at, index = list(topology.position(conflict.cell)), index_of(constraints, site)
    if index is None:
        text = f"no module at {at} fits its neighbors"
    else:
        deed = f"fails: {conflict.reason}" if conflict.reason else f"rules out {_options(wave, site.held)}"
        text = Message(f"at {at} ", name_of(spec, constraints, index), f" {deed}")
    around = [
        f"{topology.lattice.sides[link.side]} {_options(wave, held)}"
        for link, held in zip(topology.links, site.around, strict=True)
        if held and (held.bit_count() == 1 or held != wave.rules.everything)
    ]
    return Message(text, f". Beside it: {'; '.join(around)}." if around else ".")


def _options(wave: Wave, held: int) -> str:
    names = wave.rules.modules_in(held)
    if len(names) > _MOST_OPTIONS_NAMED:
        return f"any of {len(names)} modules"
    transforms = {wave.rules.tiles[it].transform for it in numbers_in(held)}
    turn = f" as {transforms.pop()}" if len(transforms) == 1 and "identity" not in transforms else ""
    return " or ".join(map(quote, names)) + turn


def lone_faces(spec: GridSpec, wave: Wave) -> list[Diagnostic]:
    """Warn of faces that nothing fits, unless the constraints already keep them to the border."""
    if spec.sample and spec.sample.model == "overlapping":
        return []
    topology, rules, lattice = wave.topology, wave.rules, wave.topology.lattice
    lone: dict[int, int] = {}
    for (side, _), table in zip(topology.joints, rules.allowed, strict=True):
        lone[side] = lone.get(side, -1) & mask_of(it for it, row in enumerate(table) if not row)
    faces: dict[str, dict[str, None]] = {}
    for side, variants in lone.items():
        inland = variants and variants & wave.possible(but=set(topology.borders[side]))
        for name, transform, part in (rules.tiles[it] for it in numbers_in(inland)):
            turn = lattice.transforms.index(transform)
            own = next(it for it in range(len(lattice.sides)) if lattice.turned_side(it, turn) == side)
            cell = next(it for it in cells_of(spec.module(name), lattice) if part in (None, it.at))
            # A solid bottom with no partner simply stands on the lowest layer.
            is_ground = lattice.sides[own] == "-z" and str(cell.sockets[own]) == "solid"
            if own not in cell.inner and not is_ground:
                socket = f" (socket {quote(str(cell.sockets[own]))})" if cell.sockets[own] else ""
                faces.setdefault(name, {})[lattice.sides[own] + socket] = None
    fix = (
        "Show it there in the sample." if spec.sample else "Give another module a matching socket or list it."
    )
    return _capped(
        _warning("no-partner", name, f"Nothing fits {quote(name)} on {', '.join(sorted(sides))}.", fix)
        for name, sides in faces.items()
    )


def never_placed(spec: GridSpec, wave: Wave, banned: int) -> list[Diagnostic]:
    """Warn of modules that no cell can hold.

    `banned` are the variants that the constraints rule out on purpose.
    """
    possible = set(wave.rules.modules_in(wave.possible() | banned))
    fix = "Put it into the sample." if spec.sample else "Check its size, its rules and its neighbors' rules."
    return _capped(
        _warning("never-placed", name, f"{quote(name)} can never be placed in this grid.", fix)
        for name in dict.fromkeys((*spec.modules, *wave.rules.by_module))
        if name not in possible
    )


def empty_zones(spec: GridSpec, topology: Topology, seed: int) -> Iterator[Diagnostic]:
    """Warn of zones around points that lie too far from every cell."""
    for index, rule in enumerate(spec.constraints):
        if not isinstance(rule, ZoneRule) or spec.fields[rule.field].kind != "distance":
            continue
        if not field_at(spec, rule.field, seed, topology.positions).any():
            message = f"The field {quote(rule.field)} is 0 in every cell, so its zone is empty."
            yield no_effect(("constraints", index), message, "Move it onto the grid, or make it wider.")


def _warning(code: str, module: str, message: str, fix: str) -> Diagnostic:
    return Diagnostic(code, ("modules", module), message, fix, severity="warning")


def _capped(warnings: Iterator[Diagnostic]) -> list[Diagnostic]:
    found = list(warnings)
    if rest := found[_MOST_WARNINGS:]:
        message = f"The same goes for {listed([str(it.subject[1]) for it in rest])}."
        return [
            *found[:_MOST_WARNINGS],
            Diagnostic(rest[0].code, ("modules",), message, rest[0].fix, severity="warning"),
        ]
    return found
