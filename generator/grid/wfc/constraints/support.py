"""Lets nothing float."""

from collections.abc import Iterator, Sequence

from ...constraint_spec import SupportRule
from ..constraint import Cells, Constraint


class Support(Constraint):
    """Rules some modules out wherever nothing can bear them."""

    def __init__(self, rule: SupportRule) -> None:
        self._rule = rule

    def start(self, cells: Cells) -> None:
        rule, topology, self._solids = self._rule, cells._topology, cells._solids()
        self._borne, self._bearing = (
            cells.variants(*it) if it else self._solids for it in (rule.modules, rule.on)
        )
        walls, nothing = topology.lattice.walls, [topology.count] * topology.count
        self._beside = [it.beyond for it in topology.links if it.side < walls]
        self._above, self._below = (
            next((it.beyond for it in topology.links if it.side == side), nothing)
            for side in (walls, walls + 1)
        )
        self._is_lowest: list[bool] = (topology.positions[:, 2] == 0).tolist()

    def update(self, cells: Cells, changed: Sequence[int]) -> None:
        options = cells._options
        roots = {*changed, *(self._above[it] for it in changed)} - {len(cells)}
        for cell in sorted({it for root in roots for it in self._within_reach(cells, root, -1)}):
            if options[cell] & self._borne and not self._is_lowest[cell]:
                near = self._within_reach(cells, cell, self._solids)
                if not any(options[self._below[it]] & self._bearing for it in near):
                    cells.keep(cell, ~self._borne)
                elif not (self._rule.reach or options[cell] & ~self._borne):
                    cells.keep(self._below[cell], self._bearing)

    def _within_reach(self, cells: Cells, start: int, through: int) -> Iterator[int]:
        """A cell, and those of its layer within reach by way of cells that may hold these variants."""
        yield start
        seen, ring = {start}, [start]
        for _ in range(self._rule.reach):
            around = (beyond[it] for it in ring for beyond in self._beside)
            seen.update(
                ring := [
                    it for it in dict.fromkeys(around) if it not in seen and cells._options[it] & through
                ]
            )
            yield from ring
