"""Steers the search toward the shares of the cells that some modules are to get."""

from collections.abc import Sequence

from ...constraint_spec import ShareRule
from ..constraint import Cells, Constraint

# A lack of so many cells makes the modules a sure choice.
_PATIENCE = 12


class Shares(Constraint):
    """Counts the cells that are sure to hold the modules of each share, and suggests those that lag."""

    def __init__(self, rules: Sequence[ShareRule]) -> None:
        self._shares = [it.share for it in rules]
        self._rules = rules

    def start(self, cells: Cells) -> None:
        self._masks = [cells.variants(*it.modules) for it in self._rules]
        # By share: the cells that are sure to be in it, and those that are sure not to be.
        self._inside, self._outside = ([set[int]() for _ in self._masks] for _ in range(2))

    def update(self, cells: Cells, changed: Sequence[int]) -> None:
        options = cells._options
        for mask, inside, outside in zip(self._masks, self._inside, self._outside, strict=True):
            for cell in changed:
                (inside.discard if options[cell] & ~mask else inside.add)(cell)
                (outside.discard if options[cell] & mask else outside.add)(cell)

    def misses(self, cells: Cells) -> list[float]:
        """For each share, by how much of a solved grid it is off."""
        return [
            abs(len(it) / len(cells) - share) for it, share in zip(self._inside, self._shares, strict=True)
        ]

    def _suggest(self, cells: Cells, cell: int) -> tuple[int, int] | None:
        held, wanted = (
            cells._options[cell],
            [
                (
                    share + (share * (len(inside) + len(outside)) - len(inside)) / _PATIENCE
                    if 0 < share < 1
                    else share,
                    mask,
                )
                for share, mask, inside, outside in zip(
                    self._shares, self._masks, self._inside, self._outside, strict=True
                )
            ],
        )
        undecided = [(chance, mask) for chance, mask in wanted if 0 != held & mask != held]
        if not undecided:
            return None
        chance, mask = max(undecided)
        return cell, mask if cells._stream.fraction() < chance else ~mask
