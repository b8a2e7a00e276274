"""Finds one route by A*, with a price on bends.

A route that climbs is searched in tiers, as a circuit board's is in layers, with a flight as the via.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from heapq import heappop, heappush
from itertools import pairwise

from ....common.plane import NORMALS, Point, length
from ...level import Climbs
from .route import Doorstep, Route
from .tiers import MOST_TIERS, Tier

# Prices, where a step costs STEP. The last two are of a flight to or from a bridge, and of each step on one.
STEP, _BEND, _OFF_CENTER, _BRIDGE, _ALOFT = 10, 35, 2, 70, 3
# The distance left is overrated a little, which saves most of the search.
_EAGERNESS = 12
_VISITS_PER_STEP = 300
# A cell is x * ROW + y, and a state holds a cell, a heading and a tier.
ROW = 1 << 20
_PER_CELL = 4 * MOST_TIERS
MOVES = [dx * ROW + dy for dx, dy in NORMALS]
# For each heading, the ways on: their side, their price, and what they add to a cell.
_WAYS_ON = [
    [
        (side, _BEND * (side != heading), MOVES[side])
        for side in (heading, (heading + 1) & 3, (heading - 1) & 3)
    ]
    for heading in range(4)
]

# Of standing on a cell, and the steps that are left from there at the least. None if it is blocked.
Price = tuple[int, int] | None
# For a route that takes up the first mask, and needs the second to be free of rooms.
Pricer = Callable[[int, int], Callable[[int], Price]]
# Estimate, cost, length, whether it has left by a door, state, and the state before it.
_Entry = tuple[int, int, int, bool, int, int | None]


def cell_at(x: int, y: int) -> int:
    """A cell as one number."""
    return x * ROW + y


def point_of(cell: int) -> Point:
    """Undoes `cell_at`."""
    x, y = divmod(cell + ROW // 2, ROW)
    return x, y - ROW // 2


class Search:
    """The search for a route of one width and socket, from its first tier to its `last`, within `limits`."""

    def __init__(
        self, kind: tuple[int, str], tiers: Sequence[Tier], last: int, limits: tuple[int, int], pricer: Pricer
    ) -> None:
        self._kind, self._tiers, self._last, self._limits, self._pricer = kind, tiers, last, limits, pricer
        self._known: dict[tuple[int, int], tuple[dict[int, Price], Callable[[int], Price]]] = {}
        # From each tier, the steps and the price of the flight to the last.
        self._lefts = [
            (it.flights[last] + kind[0], _BRIDGE * it.is_bridge) if last in it.flights else (0, 0)
            for it in tiers
        ]
        self._before: dict[int, int | None] = {}

    def between(self, starts: list[Doorstep], goals: list[Doorstep]) -> Generator[None, None, Route | None]:
        """The cheapest route from any of some doorsteps to any of the others."""
        width, tiers, (least, most), before = self._kind[0], self._tiers, self._limits, self._before
        ends, queue = {cell_at(*it.at): it for it in goals}, list[_Entry]()
        firsts = {cell_at(*it.at) * _PER_CELL + it.side * MOST_TIERS: it for it in starts}
        by_tier = [
            (*self._prices(it.mask, it.clear), *left, _ALOFT * it.is_bridge, bool(it.flights))
            for it, left in zip(tiers, self._lefts, strict=True)
        ]
        for state, step in firsts.items():
            if here := by_tier[0][1](state // _PER_CELL):
                cost = here[0] + round(_OFF_CENTER * step.off_center)
                heappush(
                    queue,
                    (cost + _EAGERNESS * max(here[1], self._lefts[0][0]), cost, width, False, state, None),
                )
        while queue:
            _, cost, steps, is_done, state, previous = heappop(queue)
            if is_done:
                trail = _trail(before, state)
                doors = firsts[trail[0]].door, ends[state // _PER_CELL].door
                if (
                    route := Route(_bends(trail), *self._kind, doors, _climbs(trail, tiers, width))
                ).outline():
                    return route
            if state in before:
                continue
            cell, heading, tier = state // _PER_CELL, state // MOST_TIERS & 3, state % MOST_TIERS
            goal = ends[cell] if cell in ends and tier == self._last else None
            if goal and steps < least and heading == goal.side ^ 2:
                continue  # Left open for a longer way.
            before[state] = previous
            if len(before) % _VISITS_PER_STEP == 0:
                yield
            if goal and steps >= least:
                total = cost + _BEND * (heading != goal.side ^ 2) + round(_OFF_CENTER * goal.off_center)
                heappush(queue, (total, total, steps, True, state, previous))
            prices, price, climb, toll, aloft, has_flights = by_tier[tier]
            for side, bend, move in _WAYS_ON[heading]:
                if has_flights:
                    if bend and _doubles_back(before, state, side, width):
                        continue
                    for entry in self._flights(state, side, cost + bend, steps):
                        heappush(queue, entry)
                if (ahead := (beyond := cell + move) * _PER_CELL + side * MOST_TIERS + tier) in before:
                    continue
                if beyond not in prices:
                    prices[beyond] = price(beyond)
                if (there := prices[beyond]) and steps + (
                    left := there[1] if there[1] > climb else climb
                ) < most:
                    total = cost + bend + there[0] + aloft
                    heappush(queue, (total + _EAGERNESS * left + toll, total, steps + 1, False, ahead, state))
        return None

    def _prices(self, mask: int, clear: int) -> tuple[dict[int, Price], Callable[[int], Price]]:
        """The prices that are known, and what works out another."""
        if (mask, clear) not in self._known:
            self._known[mask, clear] = {}, self._pricer(mask, clear)
        return self._known[mask, clear]

    def _flights(self, state: int, side: int, cost: int, steps: int) -> Iterator[_Entry]:
        """The ways straight on to each other tier: a flight, and then a level square."""
        cell, own, width = state // _PER_CELL, self._tiers[state % MOST_TIERS], self._kind[0]
        for number, run in own.flights.items():
            other, count = self._tiers[number], run + width
            if (
                ahead := (cell + MOVES[side] * count) * _PER_CELL + side * MOST_TIERS + number
            ) in self._before:
                continue
            sloped, level = (
                self._prices(own.clear | other.clear, own.clear | other.clear),
                self._prices(other.mask, other.clear),
            )
            total = cost + _BRIDGE * (own.is_bridge or other.is_bridge)
            for at in range(1, count + 1):
                prices, price = sloped if at <= run else level
                if (beyond := cell + MOVES[side] * at) not in prices:
                    prices[beyond] = price(beyond)
                if not (there := prices[beyond]):
                    break
                total += there[0]
            climb, toll = self._lefts[number]
            if there and steps + count + (left := max(there[1], climb)) <= self._limits[1]:
                yield total + _EAGERNESS * left + toll, total, steps + count, False, ahead, state


def _doubles_back(before: dict[int, int | None], state: int, side: int, width: int) -> bool:
    """Whether a turn would lead back along the corridor itself, as a detour to gain height is apt to."""
    here = point_of(state // _PER_CELL)
    previous = before[state]
    while previous is not None and length((here, point_of(previous // _PER_CELL))) <= width:
        if previous // MOST_TIERS & 3 == side ^ 2:
            return before[previous] is not None
        previous = before[previous]
    return False


def _trail(before: dict[int, int | None], state: int) -> list[int]:
    trail = [state]
    while (previous := before[trail[-1]]) is not None:
        trail.append(previous)
    return trail[::-1]


def _bends(trail: Sequence[int]) -> tuple[Point, ...]:
    turns = (one for one, other in pairwise(trail[1:]) if (one ^ other) // MOST_TIERS & 3)
    return tuple(point_of(it // _PER_CELL) for it in dict.fromkeys((trail[0], *turns, trail[-1])))


def _climbs(trail: Sequence[int], tiers: Sequence[Tier], width: int) -> Climbs:
    """The flights of a trail that has a bridge. Those of any other are laid anew, once it is finished."""
    climbs, cells = [], width
    for one, other in pairwise(trail if any(tiers[it % MOST_TIERS].is_bridge for it in trail) else ()):
        low, high = tiers[one % MOST_TIERS], other % MOST_TIERS
        run = low.flights.get(high, 0)
        climbs += [(cells, cells + run, round(tiers[high].height - low.height, 3))] * bool(run)
        cells += run + width if run else 1
    return tuple(climbs)
