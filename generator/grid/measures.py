"""Figures by which to compare filled grids."""

from collections import Counter

import networkx as nx
import numpy as np

from ..common.diagnostics import Diagnostic, listed
from .cells import corners_of
from .level import NO_TILE, GridLevel
from .spec import GridSpec
from .verify.seams import Looks, seams_of


def grid_measures(spec: GridSpec, level: GridLevel) -> tuple[float, float, int]:
    """Measure a filled grid: its area, its longest path and its number of dead ends.

    The area is that of the cells that paths or floors take up, or else of all that are not empty.
    """
    looks, sides = Looks(spec), len(spec.grid.lattice.sides)
    exits = [
        [side.is_exit or spec.module(tile.module).floor for side in looks.sides(tile)] for tile in level.tiles
    ]
    flat = np.array([*exits, [False] * sides])[level.cells.ravel()]
    paths: nx.Graph[int] = nx.Graph()
    for side, facing, cells, others in seams_of(spec.grid, level):
        both = flat[cells, side] & flat[others, facing]
        paths.add_edges_from(zip(cells[both].tolist(), others[both].tolist(), strict=True))
    is_filled = np.array([*(not spec.is_empty(it.module) for it in level.tiles), False])[level.cells.ravel()]
    counted = np.flatnonzero(flat.any(axis=1) if flat.any() else is_filled)
    rings = corners_of(spec, np.column_stack(np.unravel_index(counted, level.cells.shape)[::-1]))[:, 0]
    area = np.linalg.norm(np.cross(rings, np.roll(rings, -1, axis=1)).sum(axis=1), axis=1).sum() / 2
    steps = 0
    if paths:
        largest: set[int] = max(nx.connected_components(paths), key=len)
        near = nx.single_source_shortest_path_length(paths, min(largest))
        steps = max(nx.single_source_shortest_path_length(paths, max(near, key=near.__getitem__)).values())
    return float(area), steps * spec.build.cell_size, Counter(degree for _, degree in paths.degree)[1]


def missed_shares(spec: GridSpec, level: GridLevel) -> list[Diagnostic]:
    """A warning for each share that a level misses by more than five points."""
    found, total = [], sum(it.share for _, it in spec.shares)
    fix = "The search could get no nearer under the other rules. Relax them, or change the share."
    if (
        total < 1
        and set(spec.named(word for _, it in spec.shares for word in it.modules)) >= set(spec.modules)
        and not spec.sample
    ):
        fix = f"The shares add up to {total:.3g}, and no other module can fill the rest. Raise them."
    for subject, rule in spec.shares if not spec.grid.endless else ():
        got = len(level.cells_of(list(set(spec.named(rule.modules))))[1]) / np.count_nonzero(
            level.cells != NO_TILE
        )
        if abs(got - rule.share) > 0.05:
            message = f"{listed(rule.modules)} got {got:.0%} of the cells, and not {rule.share:.0%}."
            found.append(
                Diagnostic("share-missed", subject, message, fix, severity="warning", file=spec.file)
            )
    return found
