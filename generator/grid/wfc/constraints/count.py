"""How often some modules appear."""

from collections.abc import Sequence
from itertools import islice, repeat

from ...constraint_spec import CountRule
from ..constraint import Cells, Constraint
from ..memos import choices_memo

_SPOTS = 24


class Count(Constraint):
    """Keeps the number of some modules in a region within limits."""

    def __init__(self, rule: CountRule) -> None:
        self._rule = rule

    def start(self, cells: Cells) -> None:
        self._counted = cells.variants(*self._rule.modules) & cells._rules.heads
        self._region = cells._topology.cells_in(self._rule.box(cells._topology.size))
        self._inside, self._choices = set(self._region), choices_memo(cells._rules)
        self._certain: set[int] = set()
        self._open: set[int] = set()
        if len(self._region) < self._rule.min:
            cells.fail(self._region[0] if self._region else 0, f"the region has {len(self._region):,} cells")

    def update(self, cells: Cells, changed: Sequence[int]) -> None:
        counted, certain, undecided, rule = self._counted, self._certain, self._open, self._rule
        gained = lost = None
        for cell in changed:
            if cell in self._inside:
                held = cells._options[cell]
                certain.discard(cell)
                undecided.discard(cell)
                if not held & counted:
                    lost = cell
                elif held & ~counted:
                    undecided.add(cell)
                else:
                    certain.add(gained := cell)
        if len(certain) > rule.max:
            cells.fail(changed[0] if gained is None else gained, f"there are {len(certain):,} of the modules")
        if (most := len(certain) + len(undecided)) < rule.min:
            cells.fail(changed[0] if lost is None else lost, f"only {most:,} cells can hold the modules")
        if len(certain) == rule.max or most == rule.min:
            for cell in sorted(undecided):
                cells.keep(cell, counted if most == rule.min else ~counted)

    def _suggest(self, cells: Cells, cell: int) -> tuple[int, int] | None:
        """Spread the counted modules over the region.

        Left alone, a scan would use up the maximum in its first rows and meet the minimum in its last.
        """
        stream, placed = cells._stream, len(self._certain)
        if placed < self._rule.min:
            # Of some open cells, those where they are likeliest: a river's mouth belongs where the coast is.
            spots = list(
                islice((it for it in map(stream.pick, repeat(self._region)) if it in self._open), _SPOTS)
            )
            odds = (
                self._choices[cells._options[it] & self._counted][2] / self._choices[cells._options[it]][2]
                for it in spots
            )
            return stream.pick_by_weight(spots, [1 + round(it * 1e6) for it in odds]), self._counted
        if cell in self._open and (fair_chance := (self._rule.max - placed) / len(self._open)) < 1:
            held = cells._options[cell]
            if self._choices[held & self._counted][2] > fair_chance * self._choices[held][2]:
                return cell, self._counted if stream.fraction() < fair_chance else ~self._counted
        return None
