"""No module twice in a group of cells."""

from collections.abc import Sequence
from itertools import product

from ....common.diagnostics import quote
from ...constraint_spec import AllDifferentRule
from ..constraint import Cells, Constraint


class AllDifferent(Constraint):
    """Lets no module repeat within a group of cells."""

    def __init__(self, rule: AllDifferentRule) -> None:
        self._rule = rule

    def start(self, cells: Cells) -> None:
        topology, block = cells._topology, self._rule.block
        if block:
            spans = [
                [range(at, at + n) for at in range(0, size, n)]
                for n, size in zip(block, topology.size, strict=True)
            ]
            self._groups = [topology.cells_in(box) for box in product(*spans)]
        else:
            self._groups = [sorted({it for it in map(topology.cell_at, self._rule.cells) if it is not None})]
        self._group_of = {cell: number for number, group in enumerate(self._groups) for cell in group}

    def update(self, cells: Cells, changed: Sequence[int]) -> None:
        for number in dict.fromkeys(self._group_of[cell] for cell in changed if cell in self._group_of):
            self._narrow(cells, self._groups[number])

    def _narrow(self, cells: Cells, group: list[int]) -> None:
        options = cells._options
        places = {
            name: (own, homes)
            for name, own in cells._rules.by_module.items()
            if (homes := [cell for cell in group if options[cell] & own])
        }
        if len(places) < len(group):
            cells.fail(group[0], f"{len(group):,} cells have {len(places):,} modules to choose from")
        for name, (own, homes) in places.items():
            if len(homes) == 1 and len(places) == len(group):
                # Every module is needed, and this one has no other place.
                cells.keep(homes[0], own)
            elif certain := [cell for cell in homes if not options[cell] & ~own]:
                if len(certain) > 1:
                    cells.fail(certain[1], f"{quote(name)} is also at {list(cells.position(certain[0]))}")
                for cell in homes:
                    if cell != certain[0]:
                        cells.keep(cell, ~own)
