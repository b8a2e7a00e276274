"""Keeps modules some steps apart."""

from collections.abc import Sequence
from itertools import islice

from ...constraint_spec import SeparationRule
from ..constraint import Cells, Constraint


class Separation(Constraint):
    """Rules some modules out near each cell that is sure to hold certain others."""

    def __init__(self, rule: SeparationRule) -> None:
        self._rule = rule

    def start(self, cells: Cells) -> None:
        heads, rule = cells._rules.heads, self._rule
        own, others = (cells.variants(*it) & heads for it in (rule.modules, rule.others or rule.modules))
        self._pairs = list(dict.fromkeys([(own, others), (others, own)]))

    def update(self, cells: Cells, changed: Sequence[int]) -> None:
        for own, others in self._pairs:
            for cell in changed:
                if not cells._options[cell] & ~own:
                    for ring in islice(cells._topology.rings(cell), 1, self._rule.distance):
                        for near in ring:
                            cells.keep(near, ~others)
