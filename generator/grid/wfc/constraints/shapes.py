"""The shape of a network, and the borders that it leaves by."""

from collections import deque
from collections.abc import Sequence

from ....schema.grid_values import WALLS
from ...constraint_spec import ConnectedRule
from .paths import Paths


class Shape:
    """Keeps a network a tree, a loop or free of dead ends. In the last two, each exit meets another."""

    def __init__(self, paths: Paths, shape: str) -> None:
        self._paths, self._cells, self._shape = paths, paths.cells, shape
        # Links that have become sure, and are not yet known to close no ring.
        self.unproven: dict[tuple[int, int, int], None] = {}
        if shape == "tree":
            return
        fitting = paths.with_exit_count(2) & ~(paths.with_exit_count(3) if shape == "loop" else 0)
        if not fitting:
            self._cells.fail(0, "no module has the two exits that such a way needs")
        for cell in range(len(self._cells)):
            self._cells.keep(cell, fitting | ~paths.with_exits)
        for side, border in enumerate(self._cells._topology.borders) if shape == "loop" else ():
            for cell in border:
                self._cells.keep(cell, ~paths.by_side[side])

    def update(self, changed: Sequence[int]) -> None:
        """Rules out what would spoil the shape."""
        if self._shape == "tree":
            for cell, other, side in list(self.unproven):
                if self._closes_a_ring(cell, other, side):
                    self._cells.fail(cell, "the ways there form a ring")
                del self.unproven[cell, other, side]
            return
        cells, exits, by_side = self._cells, self._paths.exits, self._paths.by_side
        for cell in changed:
            for link, other in cells._topology.around(cell):
                for here, side, there, facing in (
                    (cell, link.side, other, link.facing),
                    (other, link.facing, cell, link.side),
                ):
                    if exits[here].must >> side & 1:
                        cells.keep(there, by_side[facing])
                    elif not exits[here].may >> side & 1:
                        cells.keep(there, ~by_side[facing])

    def _closes_a_ring(self, cell: int, other: int, side: int) -> bool:
        """Whether two cells are surely joined besides by one link. The smaller part bounds the search."""
        exits = self._paths.exits
        if not any(
            own == side and exits[cell].must & own and exits[to[cell]].must & facing and to[cell] == other
            for own, facing, to in self._paths.links
        ):
            return False
        if cell == other or self._paths.surely_joined(cell).count(other) > 1:
            return True
        owners, fronts = {cell: 0, other: 1}, (deque([cell]), deque([other]))
        while all(fronts):
            for owner, front in enumerate(fronts):
                for met in self._paths.surely_joined(here := front.popleft()):
                    if met not in owners:
                        owners[met] = owner
                        front.append(met)
                    elif owners[met] != owner and {here, met} != {cell, other}:
                        return True
        return False


class Outlets:
    """Makes a network leave the grid by some sides. "sides" stands for any one wall."""

    def __init__(self, paths: Paths, rule: ConnectedRule) -> None:
        self._paths, topology = paths, paths.cells._topology
        walls, names = range(topology.lattice.walls), topology.lattice.sides
        groups = [walls if it == WALLS else [names.index(it)] for it in rule.borders]
        self._spots = [
            [(cell, side) for side in group for cell in topology.borders[side]] for group in groups
        ]

    def update(self) -> None:
        """Fails if a side can no longer be reached."""
        exits = self._paths.exits
        for spots in self._spots:
            found = next((n for n, (cell, side) in enumerate(spots) if exits[cell].may >> side & 1), None)
            if found is None:
                self._paths.cells.fail(spots[0][0] if spots else 0, "no way can leave the grid by that side")
            # It is likely to serve next time too.
            spots[0], spots[found] = spots[found], spots[0]

    def suggestion(self) -> tuple[int, int] | None:
        """A cell at which to leave by a side that has no way out yet."""
        paths, exits = self._paths, self._paths.exits
        for spots in (it for it in self._spots if not exits[it[0][0]].must >> it[0][1] & 1):
            sure = [n for n, (cell, side) in enumerate(spots) if exits[cell].must >> side & 1]
            found = paths.cells._stream.pick(
                sure or [n for n, (cell, side) in enumerate(spots) if exits[cell].may >> side & 1]
            )
            spots[0], spots[found] = spots[found], spots[0]
            if not sure:
                return spots[0][0], paths.by_side[spots[0][1]]
        return None
