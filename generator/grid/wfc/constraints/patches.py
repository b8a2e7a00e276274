"""Gathers some modules in patches: lakes on a map, or hills in a grid of layers."""

import numpy as np

from ....common.noise import patch_ranks
from ...cells import corners_of
from ...constraint_spec import PatchesRule
from ..constraint import Cells, Constraint


class Patches(Constraint):
    """Suggests its modules for the cells of some patches, first of all. Any rule may overrule it."""

    def __init__(self, rule: PatchesRule) -> None:
        self._rule = rule

    def start(self, cells: Cells) -> None:
        spec, rule = cells._spec, self._rule
        positions = np.array([cells.position(it) for it in range(len(cells))])
        middles = corners_of(spec, positions * (1, 1, 0))[:, 0].mean(axis=1)
        ranks = patch_ranks(middles / spec.build.cell_size, rule.size, cells._stream)
        # A patch narrows from layer to layer.
        shares = 2 * rule.share * (1 - (positions[:, 2] + 0.5) / spec.grid.extent[2])
        inside = np.flatnonzero(ranks < shares)
        self._wanted = cells.variants(*rule.modules)
        self._left: list[int] = inside[np.argsort(-ranks[inside], kind="stable")].tolist()

    def _suggest(self, cells: Cells, cell: int) -> tuple[int, int] | None:
        while self._left:
            held = cells.options(chosen := self._left.pop())
            if held & self._wanted and held & ~self._wanted:
                return chosen, self._wanted
        return None
