"""What the cells' present options say about paths."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, reduce
from itertools import pairwise
from operator import or_

from ..constraint import Cells
from ..memos import Memo


@dataclass(frozen=True, slots=True)
class Exits:
    """The sides, as bits, by which a path `may` and `must` leave a cell.

    `is_path` says that the cell is sure to have an exit, and `is_loose` that it needs more than it must have.
    """

    may: int
    must: int
    is_path: bool
    is_loose: bool


def exits_by_side(cells: Cells, sockets: Collection[str]) -> list[int]:
    """The variants that a path leaves by each side. Given some `sockets`, only exits with those count."""
    rules, names = cells._rules, cells._spec.sockets_named(sockets)
    return [it & rules.with_sockets(side, names) if sockets else it for side, it in enumerate(rules.exits)]


class Paths:
    """The exits that each cell may and must have. Given some `sockets`, only exits with those count.

    `exits` is by cell, with a last entry for no cell. The constraint keeps it up to date.
    """

    def __init__(self, cells: Cells, sockets: Collection[str]) -> None:
        self.cells = cells
        self.by_side = by_side = exits_by_side(cells, sockets)
        self.with_exits = with_exits = reduce(or_, by_side)
        # Equal exits are one object, which is quick to compare.
        exits_with = cache(Exits)
        self.exits = [exits_with(0, 0, False, False)] * (len(cells) + 1)
        self.links = [(1 << link.side, 1 << link.facing, link.beyond) for link in cells._topology.links]

        def work_out(held: int) -> Exits:
            may = sum(1 << side for side, own in enumerate(by_side) if held & own)
            must = sum(1 << side for side, own in enumerate(by_side) if not held & ~own)
            is_path = not held & ~with_exits
            return exits_with(may, must, is_path, is_path and not held & self.leaving_only_by(must))

        self.exits_of = Memo(work_out, 200 + len(cells._rules.tiles) // 8)

    def leaving_only_by(self, sides: int) -> int:
        """The variants that have no exit but on these sides."""
        return ~reduce(or_, (it for side, it in enumerate(self.by_side) if not sides >> side & 1), 0)

    def with_exit_count(self, least: int) -> int:
        """The variants that have at least so many exits."""
        counts = [-1, *[0] * least]
        for own in self.by_side:
            counts = [-1, *(it | fewer & own for fewer, it in pairwise(counts))]
        return counts[least]

    def surely_joined(self, cell: int) -> list[int]:
        """The neighbors to which a path from this cell is certain to lead."""
        exits, must = self.exits, self.exits[cell].must
        return [to[cell] for side, facing, to in self.links if must & side and exits[to[cell]].must & facing]
