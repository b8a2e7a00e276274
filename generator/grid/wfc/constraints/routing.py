"""Steers the search toward a connected network: each stray stretch of path gets a route to the rest.

Chance alone seldom joins two floors. This only suggests choices, so it cannot make a result wrong.
"""

from heapq import heappop, heappush
from itertools import count

from ..memos import beside_memo
from .paths import Paths

# Growth stops after this many spots in a row that no route reaches.
_MOST_MISSES = 8
_BUILT_STEP_COST = 0.1

# A cell with the variants that it is to hold, and the step before it.
Step = tuple[int, int, "Step | None"]


class Router:
    """Plans routes from stray paths to the network.

    The network is a tree of the cells that are surely joined to its root.
    """

    def __init__(self, paths: Paths) -> None:
        self._paths, self._cells = paths, paths.cells
        self.changed: dict[int, None] = {}
        self._parents: dict[int, int] = {}
        self._strays: dict[int, None] = {}
        self._route: Step | None = None
        self._misses = 0
        # Uneven ground makes routes wind.
        self._costs = [1 + 4 * self._cells._stream.fraction() ** 2 for _ in range(len(self._cells))]
        self._supports = [beside_memo(table) for table in self._cells._rules.allowed]

    def next_step(self, grow: bool) -> tuple[int, int] | None:
        """The next cell of a route and the variants to try there, or None if no route is needed.

        With `grow`, it also routes to random cells, which spreads the network over the grid.
        """
        if step := self._follow():
            return step
        self._catch_up()
        for stray in self._strays:
            if not (route := self._find(stray)):
                self._cells.fail(stray, "the path there cannot reach the rest")
            self._route = route
            return self._follow()
        while grow and self._misses < _MOST_MISSES and (spot := self._free_spot()) is not None:
            self._route = self._find(spot) if self._parents else (spot, self._paths.with_exits, None)
            if step := self._follow():
                self._misses = 0
                return step
            self._misses += 1
        return None

    def _follow(self) -> tuple[int, int] | None:
        while self._route:
            cell, variants, rest = self._route
            held = self._cells._options[cell]
            if held & variants and held & ~variants:
                return cell, variants
            self._route = rest if held & variants else None
        return None

    def _free_spot(self) -> int | None:
        exits, cells = self._paths.exits, len(self._cells)
        first = self._cells._stream.below(cells)
        spots = ((first + step) % cells for step in range(cells))
        return next((cell for cell in spots if exits[cell].may and not exits[cell].is_path), None)

    def _catch_up(self) -> None:
        paths, parents, changed = self._paths, self._parents, list(self.changed)
        self.changed.clear()
        for cell in [it for it in changed if it in parents]:
            joined = paths.surely_joined(cell)
            cut = [it for it in self._children(cell) if it not in joined]
            if not paths.exits[cell].is_path or parents.get(cell, cell) not in (cell, *joined):
                cut.append(cell)
            for loose in cut:
                if parents.pop(loose, None) is not None:
                    cut += self._children(loose)
                    changed.append(loose)
        for cell in changed:
            self._strays.pop(cell, None)
            if paths.exits[cell].is_path:
                self._join(cell)
        if not parents and self._strays:
            self._join(next(iter(self._strays)))

    def _children(self, cell: int) -> list[int]:
        around = (beyond[cell] for _, _, beyond in self._paths.links)
        return [it for it in around if it != cell and self._parents.get(it) == cell]

    def _join(self, cell: int) -> None:
        parents, surely_joined = self._parents, self._paths.surely_joined
        if cell not in parents:
            parent = next((it for it in surely_joined(cell) if it in parents), None if parents else cell)
            if parent is None:
                self._strays[cell] = None
                return
            parents[cell] = parent
        front = [cell]
        for reached in front:
            self._strays.pop(reached, None)
            for other in surely_joined(reached):
                if other not in parents:
                    parents[other] = reached
                    front.append(other)

    def _find(self, start: int) -> Step | None:
        """The cheapest route to the network, from that end. It follows which variants can be neighbors."""
        options, by_side, exits = self._cells._options, self._paths.by_side, self._paths.exits
        parents, costs, ticket = self._parents, self._costs, count()
        ways = [
            (side, by_side[side], by_side[facing], beyond, supports)
            for (side, facing, beyond), supports in zip(
                self._cells._topology.links, self._supports, strict=True
            )
        ]
        # A cell costs the same from every side, so the first way to reach a variant there is the cheapest.
        seen = {start: options[start]}
        heap: list[tuple[float, int, int, int, int, Step | None]] = [(0, 0, start, options[start], -1, None)]
        while heap:
            cost, _, cell, held, entry, before = heappop(heap)
            if cell in parents:
                return cell, entry, before
            for side, leavers, enterers, beyond, supports in ways:
                if leaving := held & leavers:
                    other = beyond[cell]
                    arriving, known = options[other] & enterers & supports[leaving], seen.get(other, 0)
                    if arriving & ~known:
                        seen[other] = known | arriving
                        price = _BUILT_STEP_COST if exits[cell].must >> side & 1 else costs[other]
                        step = cell, entry & leavers, before
                        heappush(heap, (cost + price, next(ticket), other, arriving, enterers, step))
        return None
