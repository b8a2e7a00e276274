"""What the cells' present options say about paths."""

from collections.abc import Collection, Iterator
from functools import reduce
from operator import or_
from typing import NamedTuple

from ..constraint import Cells
from ..memos import Memo


class Exits(NamedTuple):
    """The sides, as bits, by which a path `may` and `must` leave a cell.

    `is_path` says that the cell is sure to have an exit.
    """

    may: int = 0
    must: int = 0
    is_path: bool = False


class Paths:
    """The exits that each cell may and must have. Given some `sockets`, only exits with those count.

    `exits` is by cell, with a last entry for no cell. The constraint keeps it up to date.
    """

    def __init__(self, cells: Cells, sockets: Collection[str]) -> None:
        self.cells, rules = cells, cells._rules
        # The variants that a path leaves by each side.
        self.by_side = by_side = [
            it & rules.with_sockets(side, sockets) if sockets else it for side, it in enumerate(rules.exits)
        ]
        self.with_exits = with_exits = reduce(or_, by_side)
        self.exits = [Exits()] * (len(cells) + 1)
        self.links = [(1 << link.side, 1 << link.facing, link.beyond) for link in cells._topology.links]

        def work_out(held: int) -> Exits:
            may = sum(1 << side for side, own in enumerate(by_side) if held & own)
            must = sum(1 << side for side, own in enumerate(by_side) if not held & ~own)
            return Exits(may, must, not held & ~with_exits)

        self.exits_of = Memo(work_out, 200 + len(cells._rules.tiles) // 8)

    def maybe_joined(self, cell: int) -> Iterator[int]:
        """The neighbors to which a path from this cell may still lead."""
        exits, may = self.exits, self.exits[cell].may
        return (to[cell] for side, facing, to in self.links if may & side and exits[to[cell]].may & facing)

    def surely_joined(self, cell: int) -> list[int]:
        """The neighbors to which a path from this cell is certain to lead."""
        exits, must = self.exits, self.exits[cell].must
        return [to[cell] for side, facing, to in self.links if must & side and exits[to[cell]].must & facing]
