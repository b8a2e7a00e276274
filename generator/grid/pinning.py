"""Pins a whole level of a grid, as a drawing with its legend."""

from dataclasses import replace
from itertools import chain
from string import ascii_letters

from ..schema.grid_values import LegendEntry
from .constraint_spec import PinRule
from .level import NO_TILE, GridLevel
from .spec import GridSpec

# A block of letters that is longer than any list of variants, and that normalizing leaves alone.
_IDEOGRAPHS = range(0x4E00, 0x9FA6)


def pinned_whole(spec: GridSpec, resolved: GridSpec, level: GridLevel) -> GridSpec:
    """The spec with a constraint that holds every cell of this level. `resolved` has its kit's modules."""
    drawn = "".join(row for layer in (spec.sample and spec.sample.drawing) or () for row in layer)
    taken = {*spec.legend, *resolved.modules, *drawn}
    letters = (it for it in chain(ascii_letters, map(chr, _IDEOGRAPHS)) if it not in taken)
    # To a sample, a transform in the legend says that a module has a direction.
    turned = {it.module for it in level.tiles if it.transform != "identity" or not spec.sample}
    legend, symbols = dict(spec.legend), {NO_TILE: "."}
    for number in sorted(set(level.cells.ravel().tolist()) - {NO_TILE}):
        module, transform, part = level.tiles[number]
        # A module of several cells is pinned by its first.
        if part and part != resolved.module(module).parts[0].at:
            symbols[number] = "."
            continue
        symbols[number] = next(letters)
        legend[symbols[number]] = LegendEntry(module, transform if module in turned else None)
    drawing = tuple(
        tuple("".join(map(symbols.__getitem__, row)) for row in it) for it in level.cells.tolist()
    )
    constraints = (*spec.constraints, PinRule(drawing=drawing))
    return replace(spec, legend=legend, constraints=constraints, seed=level.seed)
