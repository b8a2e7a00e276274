"""Constraints that do all their work before the search."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ...constraint_spec import BanRule, BorderRule, LayersRule, PinRule
from ...level import NO_TILE, GridLevel, Tile
from ...spec import sides_named
from ..bits import numbers_in
from ..constraint import Cells, Constraint


@dataclass
class Pin(Constraint):
    """Allows only some modules in a region, or those of a drawing."""

    rule: PinRule

    def start(self, cells: Cells) -> None:
        rule, topology = self.rule, cells._topology
        box = rule.box(topology.size)
        if not rule.drawing:
            allowed = _turned(cells, rule.modules, rule.transform)
            for cell in topology.cells_in(box):
                cells.keep(cell, allowed)
            return

        @cache
        def drawn(symbol: str) -> int:
            entry = cells._spec.legend_entry(symbol)
            return _turned(cells, (entry.module,), entry.transform)

        for z, layer in enumerate(rule.drawing, box[2].start):
            for y, row in enumerate(layer, box[1].start):
                for x, symbol in enumerate(row, box[0].start):
                    if symbol != "." and (at := cells.at(x, y, z)) is not None:
                        cells.keep(at, drawn(symbol))


def _turned(cells: Cells, modules: tuple[str, ...], transform: str | None) -> int:
    """The variants of these modules. With a transform, one of several cells is pinned by its first."""
    variants, rules = cells.variants(*modules), cells._rules
    if not transform:
        return variants
    number, found = cells._topology.lattice.transforms.index(transform), 0
    for name in rules.modules_in(variants):
        parts = cells._spec.module(name).parts
        tile = rules.turned(Tile(name, part=parts[0].at if len(parts) > 1 else None), number)
        found |= rules.by_tile.get(tile, 0) if tile else 0
    return found & variants


@dataclass
class Keep(Constraint):
    """Holds the cells of an earlier level, as far as they and their modules still exist."""

    level: GridLevel

    def start(self, cells: Cells) -> None:
        level, positions = self.level, cells._topology.positions[:, ::-1]
        masks = [cells._rules.by_tile.get(it) or -1 for it in level.tiles]
        inside = np.flatnonzero((positions < level.cells.shape).all(axis=1))
        for cell, number in zip(
            inside.tolist(), level.cells[tuple(positions[inside].T)].tolist(), strict=True
        ):
            if number != NO_TILE:
                cells.keep(cell, masks[number])


@dataclass
class Ban(Constraint):
    """Keeps some modules out of a region."""

    rule: BanRule

    def start(self, cells: Cells) -> None:
        allowed = ~cells.variants(*self.rule.modules)
        for cell in cells._topology.cells_in(self.rule.box(cells._topology.size)):
            cells.keep(cell, allowed)


@dataclass
class Border(Constraint):
    """Limits the cells at the border to some modules, or to what fits those beyond it."""

    rule: BorderRule

    def start(self, cells: Cells) -> None:
        rule, lattice = self.rule, cells._topology.lattice
        for side in sides_named(rule.sides, lattice):
            fitting = 0 if rule.outside else -1
            for variant in numbers_in(cells.variants(*rule.outside)):
                fitting |= cells._rules.beside(variant, lattice.opposite(side))
            allowed = fitting & (cells.variants(*rule.modules) if rule.modules else -1)
            for cell in cells._topology.borders[side]:
                cells.keep(cell, allowed)


@dataclass
class Layers(Constraint):
    """Keeps some modules to a range of layers."""

    rule: LayersRule

    def start(self, cells: Cells) -> None:
        width, depth, layers = cells._topology.size
        allowed = ~cells.variants(*self.rule.modules)
        for span in (range(self.rule.min % layers), range(self.rule.max % layers + 1, layers)):
            for cell in cells._topology.cells_in((range(width), range(depth), span)):
                cells.keep(cell, allowed)
