"""What is asked of single roads and rivers: that one follows a line, and that none runs straight for long."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ...constraint_spec import RouteRule, StraightRule
from ...routes import route_columns
from ..constraint import Cells, Constraint
from .paths import exits_by_side


@dataclass
class Route(Constraint):
    """Links each column along a line to the next."""

    rule: RouteRule

    def start(self, cells: Cells) -> None:
        topology, by_side = cells._topology, exits_by_side(cells, self.rule.sockets)
        if not (runs := route_columns(cells._spec, topology, self.rule)):
            cells.fail(0, "the line does not cross the grid")
        layer = self.rule.layer % topology.size[2]
        for before, after in (pair for run in runs for pair in pairwise(run)):
            link = next(link for link, it in topology.around(before) if it == after)
            for foot, side in ((before, link.side), (after, link.facing)):
                if (cell := cells.at(*cells.position(foot)[:2], layer)) is None:
                    cells.fail(foot, "the mask leaves out a cell of the route")
                cells.keep(cell, by_side[side])


class Straight(Constraint):
    """Keeps the rows of cells that a way passes straight through within a length."""

    def __init__(self, rule: StraightRule) -> None:
        self._rule = rule

    def start(self, cells: Cells) -> None:
        self._half, by_side = cells._topology.lattice.walls // 2, exits_by_side(cells, self._rule.sockets)
        # By side: the variants that have exits there and across from there.
        self._through = [
            by_side[it] & by_side[(it + self._half) % (2 * self._half)] for it in range(2 * self._half)
        ]
        self._links = [
            [it for it in cells._topology.links if it.side == side] for side in range(2 * self._half)
        ]

    def update(self, cells: Cells, changed: Sequence[int]) -> None:
        options, through = cells._options, self._through
        for cell in changed:
            for side in (it for it in range(self._half) if options[cell] & through[it]):
                is_sure = not options[cell] & ~through[side]
                ends = (
                    [list(self._row(cells, cell, it))[-1] for it in (side, side + self._half)]
                    if is_sure
                    else []
                )
                for here, own in ((cell, side), *ends):
                    self._limit(cells, here, own)

    def _limit(self, cells: Cells, cell: int, side: int) -> None:
        """Keeps a way from passing straight through a cell, if that would make its row too long."""
        if cells._options[cell] & self._through[side]:
            rows = (self._row(cells, cell, it) for it in (side, (side + self._half) % (2 * self._half)))
            if 1 + sum(len(list(it)) - 1 for it in rows) > self._rule.longest:
                cells.keep(cell, ~self._through[side])

    def _row(self, cells: Cells, cell: int, side: int) -> Iterator[tuple[int, int]]:
        """The cells beyond one, with their sides, up to the first that may not be passed straight."""
        count = len(cells)
        for _ in range(self._rule.longest + 1):
            link = next((it for it in self._links[side] if it.beyond[cell] != count), None)
            cell, side = (
                (link.beyond[cell], (link.facing + self._half) % (2 * self._half)) if link else (count, 0)
            )
            yield cell, side
            if not link or cells._options[cell] & ~self._through[side]:
                return
