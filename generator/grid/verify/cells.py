"""Checks a filled grid: no holes, no broken pairs, and every constraint."""

from collections.abc import Iterator, Sequence
from itertools import compress, product

import numpy as np
from numpy.typing import NDArray

from ...common.diagnostics import quote
from ...common.lattice import SQUARE
from ..level import NO_TILE, GridLevel
from ..samples import Example
from ..spec import GridSpec
from .constraints import ConstraintCheck
from .fit import Fit
from .seams import Seam, border_of, seams_of, tile_pairs


def grid_faults(spec: GridSpec, level: GridLevel) -> Iterator[str]:
    """Every way in which the level breaks its spec."""
    wanted = np.ones(spec.grid.extent[::-1], bool)
    for z, layer in enumerate(spec.grid.mask or ()):
        wanted[z :: len(spec.grid.mask or ())] = [[letter != "." for letter in row] for row in layer]
    if not np.array_equal(level.cells != NO_TILE, wanted):
        yield "the cells do not fill the grid"
        return
    fit, seams = Fit(spec), seams_of(spec.grid, level)
    if strangers := list(_tile_faults(spec, level, fit)):
        yield from strangers
        return
    if fit.example:
        yield from _window_faults(spec, level, fit.example)
    else:
        yield from _cut_modules(spec, level, fit, seams)
    if not spec.sample or spec.sample.model == "adjacent":
        for seam in seams:
            for tile, other in tile_pairs(level, seam):
                if not fit.allows(tile, seam.side, other, seam.facing):
                    yield f"{quote(other)} is at {spec.grid.lattice.sides[seam.side]} of {quote(tile)}"
    check = ConstraintCheck(spec, level, fit, seams)
    yield from (
        f"constraints[{n}] does not hold" for n, rule in enumerate(spec.constraints) if not check.holds(rule)
    )


def _tile_faults(spec: GridSpec, level: GridLevel, fit: Fit) -> Iterator[str]:
    for tile in compress(level.tiles, np.bincount(level.cells[level.cells != NO_TILE]).tolist()):
        module = spec.module(tile.module)
        if fit.example:
            is_known = (tile.module, SQUARE.transforms.index(tile.transform)) in fit.example.looks
        else:
            allowed = fit.looks.poses(module.transforms) if module.is_turned else [fit.looks.pose("identity")]
            parts = [it.at for it in module.parts] if len(module.parts) > 1 else [None]
            is_known = (
                tile.module in spec.modules
                and fit.looks.pose(tile.transform) in allowed
                and tile.part in parts
            )
        if not is_known:
            yield f"{quote(tile)} is no variant of the spec's modules"


def _cut_modules(spec: GridSpec, level: GridLevel, fit: Fit, seams: list[Seam]) -> Iterator[str]:
    if not any(tile.part for tile in level.tiles):
        return
    for side in range(spec.grid.lattice.walls * spec.grid.endless, len(spec.grid.lattice.sides)):
        for number in np.unique(level.cells.ravel()[border_of(level, seams, side)]).tolist():
            if fit.looks.sides(level.tiles[number])[side].is_inner:
                yield f"the border cuts {quote(level.tiles[number].module)}"


def _window_faults(spec: GridSpec, level: GridLevel, example: Example) -> Iterator[str]:
    sample, numbers = example.sample, {look: number for number, look in enumerate(example.looks)}
    size = [1, 1, 1] if sample.model == "adjacent" else list(sample.window[::-1])
    size[0] = size[0] if example.up == 0 else 1
    renumbered = [numbers.get((it.module, SQUARE.transforms.index(it.transform)), -1) for it in level.tiles]
    cells = np.array([*renumbered, -1], np.int16)[level.cells]
    shown = {
        window for view in example.views for window in _windows(view.cells, view.wraps, size, example.up)
    }
    found = _windows(cells, [axis in spec.grid.wrap for axis in "zyx"], size, example.up)
    if not sample.ground:
        shown |= {(not is_low, content) for is_low, content in shown}
    if not found <= shown:
        yield "a patch of the grid is not in the sample"


def _windows(
    cells: NDArray[np.int16], wraps: Sequence[bool], size: list[int], up: int
) -> set[tuple[bool, bytes]]:
    """The whole windows, each with whether it starts at the bottom."""
    starts = tuple(
        slice(None if wrap else max(n - it + 1, 0))
        for n, it, wrap in zip(cells.shape, size, wraps, strict=True)
    )
    shifts = product(*(range(0, -it, -1) for it in size))
    windows = np.moveaxis(np.stack([np.roll(cells, it, (0, 1, 2))[starts] for it in shifts], 3), up, 0)
    return {
        (is_low, window.tobytes())
        for is_low, part in ((True, windows[:1]), (False, windows[1:]))
        for window in part[(part >= 0).all(axis=3)]
    }
