"""Wishes that follow a field: where some modules gather, and how high the ground is."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ....common.noise import white_noise
from ....common.seeds import Stream
from ...constraint_spec import GroundRule, ZoneRule
from ...fields.sampling import field_at
from ..constraint import Cells, Constraint


@dataclass
class Zone(Constraint):
    """Wishes for its modules in each cell, with the chance that its field gives."""

    rule: ZoneRule

    def _wishes(self, cells: Cells) -> Iterator[tuple[int, int]]:
        rule, spec, positions = self.rule, cells._spec, cells._topology.positions
        chances, wanted = (
            field_at(spec, rule.field, cells._seed, positions) * rule.chance,
            cells.variants(*rule.modules),
        )
        columns = positions * (1, 1, 0) + np.array((*spec.grid.origin, 0))
        is_inside = white_noise(columns, Stream(cells._seed, f"zone/{rule.field}/{rule.modules}")) < chances
        for cell in np.flatnonzero(is_inside).tolist():
            yield cell, wanted
        for cell in np.flatnonzero(~is_inside).tolist() if rule.only else ():
            yield cell, ~wanted


@dataclass
class Ground(Constraint):
    """Wishes for its modules up to the height of its field, and for none of them above that."""

    rule: GroundRule

    def _wishes(self, cells: Cells) -> Iterator[tuple[int, int]]:
        rule, positions, layers = self.rule, cells._topology.positions, cells._topology.size[2]
        low, high = rule.min % layers, rule.max % layers
        tops = np.floor(low + (high - low) * field_at(cells._spec, rule.field, cells._seed, positions) + 0.5)
        ground, over = (
            cells.variants(*rule.modules) if rule.modules else cells._solids(),
            positions[:, 2] - tops,
        )
        # From the surface down, and then from the sky down, so that a slope gives way upward.
        for cell in np.lexsort((-over, over > 0)).tolist():
            yield cell, ground if over[cell] <= 0 else ~ground
