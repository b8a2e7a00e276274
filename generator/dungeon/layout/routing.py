"""Routes corridors between placed rooms by A*, with a price on bends.

A route may push an earlier one out of its way, at a price that rises wherever routes keep meeting. The one
pushed out is routed again. This is the negotiation of McMurchie and Ebeling (1995).

A route that climbs is searched in tiers, as a circuit board's is in layers, with a flight as the via.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from heapq import heappop, heappush
from itertools import pairwise

from ...common.plane import NORMALS, Box, Point, bounds, cells_of, length
from ..level import Climbs
from .arrangement import Arrangement, PlacedShape
from .problem import Edge
from .route import Doorstep, Route, doorsteps
from .shapes import door_kinds
from .tiers import MOST_TIERS, Tier, tiers_of

# Prices, where a step costs _STEP. Hugging a wall takes the place of other doors.
_STEP, _BEND, _HUG, _OFF_CENTER, _PUSH = 10, 35, 6, 2, 250
# Of a flight to or from a bridge, and of each step on one.
_BRIDGE, _ALOFT = 70, 3
# The distance left is overrated a little, which saves most of the search.
_EAGERNESS = 12
_PUSHES_PER_ROUTE = 5
_PAIRINGS = 6
_VISITS_PER_STEP = 300
# A cell is x * _ROW + y, and a state holds a cell, a heading and a tier.
_ROW = 1 << 20
_PER_CELL = 4 * MOST_TIERS
_MOVES = [dx * _ROW + dy for dx, dy in NORMALS]


def _cell(x: int, y: int) -> int:
    return x * _ROW + y


def _point(cell: int) -> Point:
    x, y = divmod(cell + _ROW // 2, _ROW)
    return x, y - _ROW // 2


def _rim(box: Box) -> Iterator[int]:
    """The outermost cells of a box. No path gets past them, so only those are marked."""
    x0, y0, x1, y1 = box
    for x in (x0, x1 - 1):
        yield from range(_cell(x, y0), _cell(x, y1))
    for y in (y0, y1 - 1):
        yield from range(_cell(x0, y), _cell(x1, y), _ROW)


def _square(width: int) -> list[int]:
    return [_cell(x, y) for x in range(width) for y in range(width)]


@dataclass
class _Floor:
    """The cells of one floor: the heights at which each is blocked, as a mask, and which cost extra."""

    solid: dict[int, int] = field(default_factory=dict)
    tolls: dict[int, int] = field(default_factory=dict)


# Of standing on a cell, and the steps that are left from there at the least. None if it is blocked.
_Price = tuple[int, int] | None


class Router:
    """Finds a path for each routed connection that lacks one. `failed` is the one that it gave up on."""

    def __init__(self, arrangement: Arrangement, dead_ends: Counter[int]) -> None:
        self._arrangement, self._problem, self._dead_ends = arrangement, arrangement.problem, dead_ends
        self._floors: defaultdict[int, _Floor] = defaultdict(_Floor)
        # For each cell, the routes on it, with the mask of each.
        self._owners: dict[int, dict[Edge, int]] = {}
        self._tiers: dict[Edge, tuple[list[Tier], int]] = {}
        self._pushes: Counter[Edge] = Counter()
        self.failed: Edge | None = None

    def run(self) -> Generator[None, None, bool]:
        """Add the routes to the arrangement, the shortest first. Returns whether all were found."""
        arrangement, routed = self._arrangement, self._problem.routed
        reaches = defaultdict[int, int](int)
        for edge in routed:
            self._tiers[edge] = tiers_of(self._problem, edge)
            for tier in self._tiers[edge][0]:
                reaches[edge.floors[edge.a]] |= tier.clear
        for floor, mask in reaches.items():
            for placed in (*arrangement.rooms.values(), *arrangement.corridors.values()):
                if placed.mask & mask:
                    self._block(self._floors[floor], placed)
            yield
        for edge, route in arrangement.routes.items():
            for cell, mask in self._cells(edge, route).items():
                self._owners.setdefault(cell, {})[edge] = mask
        queue = deque(sorted((it for it in routed if it not in arrangement.routes), key=self._distance))
        while queue:
            edge = queue.popleft()
            found = None if self._pushes[edge] > _PUSHES_PER_ROUTE else (yield from self._route(edge))
            if not found:
                self._dead_ends.update((edge.a, edge.b))
                self.failed = edge
                return False
            queue += self._lay(edge, found)
            yield
        return True

    def _block(self, floor: _Floor, placed: PlacedShape) -> None:
        for x0, y0, x1, y1 in placed.shape.boxes:
            x0, y0, x1, y1 = x0 + placed.x, y0 + placed.y, x1 + placed.x, y1 + placed.y
            floor.solid.update({it: floor.solid.get(it, 0) | placed.mask for it in _rim((x0, y0, x1, y1))})
            floor.tolls.update(dict.fromkeys(_rim((x0 - 1, y0 - 1, x1 + 1, y1 + 1)), _HUG))

    def _distance(self, edge: Edge) -> int:
        a, b = self._arrangement.rooms[edge.a], self._arrangement.rooms[edge.b]
        return abs(a.x - b.x) + abs(a.y - b.y)

    def _lay(self, edge: Edge, route: Route) -> list[Edge]:
        """Add a route. Returns the connections whose routes it pushed out."""
        floor, routes, pushed = self._floors[edge.floors[edge.a]], self._arrangement.routes, []
        for cell, mask in self._cells(edge, route).items():
            owners = self._owners.setdefault(cell, {})
            for other in [it for it, own in owners.items() if own & mask]:
                for own in self._cells(other, routes.pop(other)):
                    del self._owners[own][other]
                for near in (cell, *(cell + it for it in _MOVES)):
                    floor.tolls[near] = floor.tolls.get(near, 0) + _PUSH // 4
                pushed.append(other)
            owners[edge] = mask
        self._pushes.update(pushed)
        routes[edge] = route
        return pushed

    def _cells(self, edge: Edge, route: Route) -> dict[int, int]:
        """The mask of each cell of a route, in order along it."""
        if route.climbs:
            parts = route.parts(edge, self._problem)
            return {_cell(*it): mask for box, mask in parts for it in cells_of(box)}
        square = _square(route.width)
        return dict.fromkeys((_cell(x, y) + it for x, y in route.steps() for it in square), edge.mask)

    def _route(self, edge: Edge) -> Generator[None, None, Route | None]:
        neighbors = [self._arrangement.neighbor(end, edge) for end in (edge.a, edge.b)]
        for kind in sorted(set.intersection(*(door_kinds([it.shape], it.passage.way) for it in neighbors))):
            starts, goals = (
                list(doorsteps(shape, (placed.x, placed.y), kind, way.way))
                for placed, shape, way in neighbors
            )
            for some_starts, some_goals in self._pairings(starts, goals, kind[0]):
                if route := (yield from self._search(edge, kind, some_starts, some_goals)):
                    return route
        return None

    def _pairings(
        self, starts: list[Doorstep], goals: list[Doorstep], width: int
    ) -> Iterator[tuple[list[Doorstep], list[Doorstep]]]:
        """The doorsteps to search between: first all at once, and then those far apart.

        The first search finds the shortest way, which may be under the least length.
        """
        least, most = (it - width for it in self._problem.spec.layout.route_length)
        pairs = (
            ([start], [goal for goal in goals if least <= length((start.at, goal.at)) <= most])
            for start in starts
        )
        far_apart = [it for it in pairs if it[1]] if least > 0 else []
        if starts and goals:
            yield starts, goals
        yield from far_apart[:: len(far_apart) // _PAIRINGS + 1]

    def _window(self, edge: Edge, width: int) -> Box:
        """Where the square's low corner may be. It widens for a route that keeps being pushed out."""
        placed_shapes = [self._arrangement.rooms[end] for end in (edge.a, edge.b)]
        corners = [
            (placed.x + placed.shape.width * far, placed.y + placed.shape.height * far)
            for placed in placed_shapes
            for far in (0, 1)
        ]
        margin = (self._problem.longest_side + 4 * width) * (2 + self._pushes[edge])
        x0, y0, x1, y1 = bounds(corners)
        west, south, east, north = self._problem.box or (-_ROW, -_ROW, _ROW, _ROW)
        return (
            max(x0 - margin, west),
            max(y0 - margin, south),
            min(x1 + margin, east - width),
            min(y1 + margin, north - width),
        )

    def _prices(self, edge: Edge, width: int, goals: list[Doorstep], mask: int, clear: int) -> "_Prices":
        """The prices for a route that takes up `mask`, and needs `clear` to be free of rooms."""
        floor, owners, square = self._floors[edge.floors[edge.a]], self._owners, _square(width)
        west, south, east, north = self._window(edge, width)
        gx0, gy0, gx1, gy1 = bounds([it.at for it in goals])
        push, solid, tolls = _PUSH * (1 + self._pushes[edge]), floor.solid, floor.tolls

        def price(cell: int) -> _Price:
            (x, y), toll = _point(cell), 0
            if not (west <= x <= east and south <= y <= north):
                return None
            for offset in square:
                if solid.get(covered := cell + offset, 0) & clear:
                    return None
                toll += tolls.get(covered, 0)
                for other, own in owners[covered].items() if covered in owners else ():
                    if own & mask and other.pinned_path:
                        return None
                    toll += push * bool(own & mask)
            return _STEP + toll // len(square), max(gx0 - x, x - gx1, 0) + max(gy0 - y, y - gy1, 0)

        return _Prices(price)

    def _search(
        self, edge: Edge, kind: tuple[int, str], starts: list[Doorstep], goals: list[Doorstep]
    ) -> Generator[None, None, Route | None]:
        width, (tiers, last), (least, most) = (
            kind[0],
            self._tiers[edge],
            self._problem.spec.layout.route_length,
        )
        by_masks = cache(partial(self._prices, edge, width, goals))
        prices, ends = [by_masks(it.mask, it.clear) for it in tiers], {_cell(*it.at): it for it in goals}
        # From each tier, the steps and the price of the flight to the last door's.
        lefts = [
            (it.flights[last] + width, _BRIDGE * it.is_bridge) if last in it.flights else (0, 0)
            for it in tiers
        ]
        # Entries: estimate, cost, length, whether it has left by a door, state, the state before it.
        queue: list[tuple[int, int, int, bool, int, int | None]] = []
        firsts = {_cell(*it.at) * _PER_CELL + it.side * MOST_TIERS: it for it in starts}
        for state, step in firsts.items():
            if here := prices[0][state // _PER_CELL]:
                cost = here[0] + round(_OFF_CENTER * step.off_center)
                heappush(
                    queue, (cost + _EAGERNESS * max(here[1], lefts[0][0]), cost, width, False, state, None)
                )
        before: dict[int, int | None] = {}
        while queue:
            _, cost, steps, is_done, state, previous = heappop(queue)
            cell, heading, tier = state // _PER_CELL, state // MOST_TIERS & 3, state % MOST_TIERS
            if is_done:
                trail = _trail(before, state)
                doors = firsts[trail[0]].door, ends[cell].door
                if (route := Route(_bends(trail), *kind, doors, _climbs(trail, tiers, width))).outline():
                    return route
            if state in before:
                continue
            goal = ends.get(cell) if tier == last else None
            if goal and steps < least and heading == goal.side ^ 2:
                continue  # Left open for a longer way.
            before[state] = previous
            if len(before) % _VISITS_PER_STEP == 0:
                yield
            if goal and steps >= least:
                total = cost + _BEND * (heading != goal.side ^ 2) + round(_OFF_CENTER * goal.off_center)
                heappush(queue, (total, total, steps, True, state, previous))
            own = tiers[tier]
            for side in (heading, (heading + 1) & 3, (heading - 1) & 3):
                if own.flights and side != heading and _doubles_back(before, state, side, width):
                    continue
                base, move = cost + _BEND * (side != heading), _MOVES[side]
                ahead = (cell + move) * _PER_CELL + side * MOST_TIERS + tier
                there = None if ahead in before else prices[tier][cell + move]
                if there and steps + (left := max(there[1], lefts[tier][0])) < most:
                    total = base + there[0] + _ALOFT * own.is_bridge
                    estimate = total + _EAGERNESS * left + lefts[tier][1]
                    heappush(queue, (estimate, total, steps + 1, False, ahead, state))
                for number, run in own.flights.items():
                    other, count = tiers[number], run + width
                    if (ahead := (cell + move * count) * _PER_CELL + side * MOST_TIERS + number) in before:
                        continue
                    total, on_flight = (
                        base + _BRIDGE * (own.is_bridge or other.is_bridge),
                        by_masks(*[own.clear | other.clear] * 2),
                    )
                    for at in range(1, count + 1):
                        if not (there := (on_flight if at <= run else prices[number])[cell + move * at]):
                            break
                        total += there[0]
                    if there and steps + count + (left := max(there[1], lefts[number][0])) <= most:
                        heappush(
                            queue,
                            (
                                total + _EAGERNESS * left + lefts[number][1],
                                total,
                                steps + count,
                                False,
                                ahead,
                                state,
                            ),
                        )
        return None


class _Prices(dict[int, _Price]):
    """The price of each cell, which is worked out when it is first asked for."""

    def __init__(self, price: Callable[[int], _Price]) -> None:
        self._price = price

    def __missing__(self, cell: int) -> _Price:
        found = self[cell] = self._price(cell)
        return found


def _doubles_back(before: dict[int, int | None], state: int, side: int, width: int) -> bool:
    """Whether a turn would lead back along the corridor itself, as a detour to gain height is apt to."""
    here = _point(state // _PER_CELL)
    previous = before[state]
    while previous is not None and length((here, _point(previous // _PER_CELL))) <= width:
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
    return tuple(_point(it // _PER_CELL) for it in dict.fromkeys((trail[0], *turns, trail[-1])))


def _climbs(trail: Sequence[int], tiers: Sequence[Tier], width: int) -> Climbs:
    """The flights of a trail that has a bridge. Those of any other are laid anew, once it is finished."""
    climbs, cells = [], width
    for one, other in pairwise(trail if any(tiers[it % MOST_TIERS].is_bridge for it in trail) else ()):
        low, high = tiers[one % MOST_TIERS], other % MOST_TIERS
        run = low.flights.get(high, 0)
        climbs += [(cells, cells + run, round(tiers[high].height - low.height, 3))] * bool(run)
        cells += run + width if run else 1
    return tuple(climbs)
