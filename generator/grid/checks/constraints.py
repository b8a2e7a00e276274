"""Whether each constraint of a grid spec names modules and cells that exist, and asks for something."""

from collections.abc import Iterable, Iterator

from ...common.diagnostics import Diagnostic, KeyPath, bad
from ...common.lattice import Position
from ...common.messages import Message, Phrase
from .. import constraint_spec as rules
from ..spec import Grid, GridSpec, size_of
from .spec import Vocabulary, unknown_sockets


def constraint_problems(spec: GridSpec, words: Vocabulary) -> Iterator[Diagnostic]:
    """Find what is wrong with each of a spec's constraints, taken alone."""
    for index, rule in enumerate(spec.constraints):
        subject = ("constraints", index)
        for key in ("modules", "others", "outside"):
            yield from words.unknown(getattr(rule, key, ()), (*subject, key))
        if isinstance(rule, rules.RegionRule):
            outside = list(_outside(spec.grid, [rule.at] if rule.at else [rule.start, rule.end], subject))
            yield from outside or _region_problems(spec, rule, subject, words)
        else:
            yield from _other_problems(spec, rule, subject, words)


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
        yield from words.unknown((spec.legend_entry(it).module for it in symbols), (*subject, "drawing"))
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
            yield from unknown_sockets(spec, rule.sockets, (*subject, "sockets"))
            if not any(
                module.exits or module.floor or any(part.exits for part in module.cells)
                for module in spec.modules.values()
            ):
                yield bad(
                    subject, "No module has exits, so there is no path.", Message(Phrase.ADD_EXITS, ".")
                )
        case rules.AllDifferentRule():
            yield from _absent(grid, rule.cells, (*subject, "cells"))
            if bool(rule.block) == bool(rule.cells):
                yield bad(subject, "The constraint needs either a block or cells.", "Give one of the two.")
