"""Steers the search toward a connected network: each stray stretch of path gets a route to the rest.

Chance alone seldom joins two floors. This only suggests choices, so it cannot make a result wrong.
"""

import math
from collections.abc import Container
from heapq import heappop, heappush

import numpy as np

from ...cells import spots_of
from ...constraint_spec import ConnectedRule
from ..memos import beside_memo
from .paths import Paths

# Growth stops after this many spots in a row that no route reaches.
_MOST_MISSES = 8
_BUILT_STEP_COST, _BEND_COST = 0.1, 2
# The cells that a loop may lack when it turns for home.
_NEARLY_ENOUGH = 2

# A cell with the variants that it is to hold, and the step before it.
Step = tuple[int, int, "Step | None"]


class Router:
    """Plans routes from stray paths to the network.

    The network is a tree of the cells that are surely joined to its root.
    """

    def __init__(self, paths: Paths, rule: ConnectedRule) -> None:
        self._paths, self._cells, self._rule = paths, paths.cells, rule
        self._ties_ends = rule.shape in ("loop", "no_dead_ends") or rule.minimal
        self._loose: dict[int, None] = {}
        # The cells that a loop is yet to pass, the last one first.
        self._tour: list[int] = []
        # The cells whose sure exits have changed, each with whether it has lost any.
        self.changed: dict[int, bool] = {}
        self._parents: dict[int, int] = {}
        self._strays: dict[int, None] = {}
        self._route: Step | None = None
        self._misses = 0
        # Uneven ground makes routes wind.
        self._costs = [1 + 4 * self._cells._stream.fraction() ** 2 for _ in range(len(self._cells))]
        # By link: its side as a bit, the variants that leave and enter by it, its cells, and what fits there.
        self._ways = [
            (1 << side, paths.by_side[side], paths.by_side[facing], beyond, beside_memo(table))
            for (side, facing, beyond), table in zip(
                self._cells._topology.links, self._cells._rules.allowed, strict=True
            )
        ]

    def next_step(self, lacking: int) -> tuple[int, int] | None:
        """The next cell of a route and the variants to try there, or None if no route is needed.

        While cells are `lacking`, it also routes to random ones, which spreads the network over the grid.
        """
        if self._route and (step := self._follow()):
            return step
        if self.changed:
            self._catch_up()
        for stray in self._strays:
            if not (route := self._find(stray, self._parents)):
                self._cells.fail(stray, "the path there cannot reach the rest")
            self._route = route
            return self._follow()
        if self._rule.shape == "loop":
            return self._step_of_a_loop(lacking)
        while lacking > 0 and self._misses < _MOST_MISSES and (spot := self._free_spot()) is not None:
            self._route = (
                self._find(spot, self._parents) if self._parents else (spot, self._paths.with_exits, None)
            )
            if step := self._follow():
                self._misses = 0
                return step
            self._misses += 1
        return self._tie_an_end() if self._ties_ends and self._rule.shape != "tree" else None

    def _step_of_a_loop(self, lacking: int) -> tuple[int, int] | None:
        """A loop is led from one spot to the next around the grid's middle, and then closed."""
        if not self._parents:
            self._tour = tour_of(self._paths, self._rule.min_cells)
            self._route = (self._tour.pop(), self._paths.with_exits, None) if self._tour else None
            return self._follow()
        for _ in range(len(self._tour) + _MOST_MISSES) if self._loose else ():
            goal = self._tour.pop() if self._tour else self._free_spot() if lacking > _NEARLY_ENOUGH else None
            if goal is None:
                break
            if not self._paths.exits[goal].is_path and self._paths.exits[goal].may:
                self._route = self._find(next(reversed(self._loose)), {goal}, is_new=True)
                if step := self._follow():
                    return step
        return self._tie_an_end()

    def _tie_an_end(self) -> tuple[int, int] | None:
        """Leads a way that cannot end where it is to another part of the network, or off the grid."""
        while self._loose:
            end, _ = self._loose.popitem()
            self._route = self._find(end, self._parents.keys() - {end}, is_new=True)
            if step := self._follow():
                return step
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
        # Only a cell that has lost a sure exit can cut the tree.
        for cell in [it for it, has_lost in self.changed.items() if has_lost and it in parents]:
            joined = paths.surely_joined(cell)
            cut = [it for it in self._children(cell) if it not in joined]
            if not paths.exits[cell].is_path or parents.get(cell, cell) not in (cell, *joined):
                cut.append(cell)
            for loose in cut:
                if parents.pop(loose, None) is not None:
                    cut += self._children(loose)
                    changed.append(loose)
        self.changed.clear()
        for cell in changed:
            self._strays.pop(cell, None)
            self._loose.pop(cell, None)
            if self._ties_ends and paths.exits[cell].is_loose:
                self._loose[cell] = None
            if paths.exits[cell].is_path:
                self._join(cell)
        if not parents and self._strays:
            self._join(next(iter(self._strays)))

    def _children(self, cell: int) -> list[int]:
        parent_of = self._parents.get
        return [it for _, _, beyond in self._paths.links if parent_of(it := beyond[cell]) == cell != it]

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

    def _find(self, start: int, goals: Container[int], is_new: bool = False) -> Step | None:
        """The cheapest route to one of some cells, from that end. It follows which variants can be neighbors.

        One that `is_new` takes no way that is there already, and bends no more than it must.
        """
        options, exits = self._cells._options, self._paths.exits
        costs, ticket, outside, ways = self._costs, 0, len(self._cells), self._ways
        if start in goals:
            return start, -1, None
        # A cell costs the same from every side, so the first way to reach a variant there is the cheapest.
        seen = {start: options[start]}
        heap: list[tuple[float, int, int, int, int, Step | None]] = [(0, 0, start, options[start], -1, None)]
        while heap:
            cost, _, cell, held, entry, before = heappop(heap)
            built = exits[cell].must
            if is_new and before and exits[cell].is_path:
                continue
            for side, leavers, enterers, beyond, supports in ways:
                if (leaving := held & leavers) and not (is_new and built & side):
                    other = beyond[cell]
                    if is_new and other == outside and not self._cells._spec.grid.mesh and leaving != held:
                        return cell, entry & leavers, before
                    arriving, known = options[other] & supports[leaving] & enterers, seen.get(other, 0)
                    if arriving & ~known:
                        step = cell, entry & leavers, before
                        if other in goals:
                            return other, enterers, step
                        seen[other] = known | arriving
                        price = _BUILT_STEP_COST if built & side else costs[other]
                        if is_new and entry not in (-1, enterers):
                            price += _BEND_COST
                        heappush(heap, (cost + price, ticket := ticket + 1, other, arriving, enterers, step))
        return None


def tour_of(paths: Paths, length: int) -> list[int]:
    """Some cells in order around the middle of where a path may be, now nearer to it and now further."""
    cells, stream = paths.cells, paths.cells._stream
    if not (free := [it for it in range(len(cells)) if paths.exits[it].may]):
        return []
    spots = spots_of(cells._spec, cells._topology.positions[free])[:, :2]
    middle, half = (spots.min(axis=0) + spots.max(axis=0)) / 2, np.ptp(spots, axis=0) / 2
    # The longer it must be for the size of the grid, the more often it turns inward.
    stops, first = 6 + 2 * min(round(length / max(2 * half.sum(), 1)), 8), stream.between(0, math.tau)
    found = []
    for number in range(stops):
        angle, out = (
            first + number * math.tau / stops,
            stream.between(*((0.3, 0.9) if number % 2 else (0.85, 1.15))),
        )
        aim = middle + half * out * (math.cos(angle), math.sin(angle))
        found.append(free[int(np.linalg.norm(spots - aim, axis=1).round(4).argmin())])
    return found
