"""Whether each constraint of a grid spec names modules and cells that exist, and asks for something."""

from collections.abc import Iterable, Iterator, Sequence

from ...common.diagnostics import Diagnostic, KeyPath, bad, listed, no_effect, quote
from ...common.lattice import Position
from ...common.messages import KeyName, Message, Phrase
from .. import constraint_spec as rules
from ..spec import Grid, GridSpec, size_of
from .spec import Vocabulary, unknown_field, unknown_sockets


def constraint_problems(spec: GridSpec, words: Vocabulary) -> Iterator[Diagnostic]:
    """Find what is wrong with each of a spec's constraints, taken alone."""
    for index, rule in enumerate(spec.constraints):
        subject = ("constraints", index)
        for key in ("modules", "others", "outside", "on"):
            yield from words.unknown(getattr(rule, key, ()), (*subject, key))
        yield from unknown_field(spec, getattr(rule, "field", ""), (*subject, "field"))
        if isinstance(rule, rules.ConnectedRule | rules.RouteRule | rules.StraightRule):
            yield from _exit_problems(spec, rule.sockets, subject)
        yield from _idle_rule(spec, rule, subject)
        if isinstance(rule, rules.RegionRule):
            outside = list(_outside(spec.grid, [rule.at] if rule.at else [rule.start, rule.end], subject))
            yield from outside or _region_problems(spec, rule, subject, words)
        else:
            yield from _other_problems(spec, rule, subject, words)
    yield from _share_problems(spec)


def _exit_problems(spec: GridSpec, sockets: Sequence[str], subject: KeyPath) -> Iterator[Diagnostic]:
    known = {it for it in sockets if it in spec.socket_names or spec.named([it])[0] in spec.modules}
    yield from unknown_sockets(spec, set(sockets) - known, (*subject, "sockets"))
    if not any(it.exits or it.floor or any(part.exits for part in it.cells) for it in spec.modules.values()):
        yield bad(subject, "No module has exits, so there is no path.", Message(Phrase.ADD_EXITS, "."))
    elif known:
        of_exits = spec.exit_sockets(spec.modules)
        for word in sorted(it for it in known if of_exits.isdisjoint(spec.sockets_named([it]))):
            fix = f"The sockets of exits are {listed(sorted(of_exits))}." if of_exits else "Leave it out."
            yield bad((*subject, "sockets"), f"No exit has a socket that {quote(word)} stands for.", fix)


def _idle_rule(spec: GridSpec, rule: rules.Rule, subject: KeyPath) -> Iterator[Diagnostic]:
    """Warns of a rule that tells ground from air, where all is ground."""
    needs_air = isinstance(rule, rules.GroundRule | rules.SupportRule) and not rule.modules
    if (
        needs_air
        and not getattr(rule, "on", ())
        and spec.modules
        and not spec.sample
        and not any(map(spec.is_empty, spec.modules))
    ):
        fix = Message("Set ", KeyName("empty"), " on the module that stands for air, or name the modules.")
        yield no_effect(subject, "No module is empty, so the constraint changes nothing.", fix)


def _share_problems(spec: GridSpec) -> Iterator[Diagnostic]:
    """Shares that no cell counts toward twice cannot add up to more than all cells."""
    taken, total, subjects = set[str](), 0.0, []
    for subject, rule in sorted(spec.shares, key=lambda it: -it[1].share):
        if taken.isdisjoint(names := spec.named(rule.modules)):
            taken.update(names)
            total += rule.share
            subjects.append((subject, rule))
    if total > 1 + 1e-6:
        words = listed([word for _, it in subjects for word in it.modules])
        message = f"The shares of {words} add up to {total:.3g}."
        yield bad(subjects[0][0], message, "Lower them to 1 in all.")


def _outside(grid: Grid, cells: Iterable[Position], subject: KeyPath) -> Iterator[Diagnostic]:
    for cell in cells:
        if not all(-length <= it < length for it, length in zip(cell, grid.extent, strict=True)):
            last = [length - 1 for length in grid.extent]
            yield bad(subject, f"{list(cell)} is outside the grid.", f"Cells run from [0, 0, 0] to {last}.")


def _absent(grid: Grid, cells: Iterable[Position], subject: KeyPath) -> Iterator[Diagnostic]:
    for x, y, z in cells:
        if outside := list(_outside(grid, [(x, y, z)], subject)):
            yield from outside
        elif grid.mask and grid.mask[z % len(grid.mask)][y][x] == ".":
            yield bad(subject, f"The mask leaves out {[x, y, z]}.", "Name a cell that the grid has.")


def _no_module(subject: KeyPath) -> Diagnostic:
    return Diagnostic("missing-key", (*subject, "modules"), "No module is named.", "List one or more.")


def _region_problems(
    spec: GridSpec, rule: rules.RegionRule, subject: KeyPath, words: Vocabulary
) -> Iterator[Diagnostic]:
    if rule.at and (rule.start, rule.end) != ((0, 0, 0), (-1, -1, -1)):
        yield bad(subject, "The constraint names both one cell and a box.", "Give at, or from and to.")
    if isinstance(rule, rules.PinRule) and rule.drawing:
        if rule.modules or rule.transform:
            yield bad(subject, "The pin has both a drawing and modules.", "Make two constraints of it.")
        symbols = {symbol for layer in rule.drawing for row in layer for symbol in row} - {"."}
        yield from words.unknown({spec.legend_entry(it).module for it in symbols}, (*subject, "drawing"))
        x, y, z = (
            it.start + n - 1 for it, n in zip(rule.box(spec.grid.extent), size_of(rule.drawing), strict=True)
        )
        yield from _outside(spec.grid, [(x, y, z)], (*subject, "drawing"))
    elif not rule.modules:
        yield _no_module(subject)
    elif isinstance(rule, rules.PinRule):
        yield from words.transforms([rule.transform], (*subject, "transform"))
        yield from _absent(spec.grid, [rule.at] if rule.at else [], subject)
    elif isinstance(rule, rules.CountRule) and rule.min > rule.max:
        yield bad(subject, f"min is {rule.min}, and max only {rule.max}.", "Lower min or raise max.")


def _other_problems(
    spec: GridSpec, rule: rules.Rule, subject: KeyPath, words: Vocabulary
) -> Iterator[Diagnostic]:
    grid = spec.grid
    match rule:
        case rules.LayersRule(modules=()) | rules.SeparationRule(modules=()) | rules.PatchesRule(modules=()):
            yield _no_module(subject)
        case rules.BorderRule():
            yield from words.sides(rule.sides, (*subject, "sides"))
            if not rule.modules and not rule.outside:
                yield bad(subject, "The border asks for nothing.", Message(Phrase.GIVE_BORDER_MODULES, "."))
            if rule.outside and spec.sample and spec.sample.model == "overlapping":
                yield bad((*subject, "outside"), "Windows of a sample end at the border.", "Give modules.")
        case rules.LayersRule():
            outside = list(_outside(grid, [(0, 0, rule.min), (0, 0, rule.max)], subject))
            yield from outside
            if not outside and rule.min % grid.extent[2] > rule.max % grid.extent[2]:
                yield bad(subject, f"Layer {rule.min} is above layer {rule.max}.", "Swap min and max.")
        case rules.MirrorRule() if grid.mesh:
            yield bad(subject, "The faces of a mesh have no mirror axis.", "Remove the constraint.")
        case rules.MirrorRule(axis="y") if grid.shape == "hex" and grid.extent[1] % 2 == 0:
            yield bad(subject, "Hexagons mirror along y only with an odd number of rows.", "Add a row.")
        case rules.ConnectedRule():
            yield from _absent(grid, rule.ends, (*subject, "ends"))
            yield from words.sides(rule.borders, (*subject, "borders"))
            if rule.borders and rule.shape == "loop":
                yield bad(
                    (*subject, "borders"),
                    "A closed loop cannot leave the grid.",
                    "Name cells that it must pass.",
                )
        case rules.RouteRule() if len(rule.points) < 2:
            yield bad(
                (*subject, "points"), "A route needs two points or more.", "Give its ends and its bends."
            )
        case rules.RouteRule():
            yield from _outside(grid, [(0, 0, rule.layer)], subject)
        case rules.GroundRule():
            yield from _outside(grid, [(0, 0, rule.min), (0, 0, rule.max)], subject)
        case rules.ShareRule(modules=()) | rules.ZoneRule(modules=()):
            yield _no_module(subject)
        case rules.AllDifferentRule():
            yield from _absent(grid, rule.cells, (*subject, "cells"))
            if bool(rule.block) == bool(rule.cells):
                yield bad(subject, "The constraint needs either a block or cells.", "Give one of the two.")
