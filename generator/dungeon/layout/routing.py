"""Routes corridors between placed rooms by A*, with a price on bends.

A route may push an earlier one out of its way, at a price that rises wherever routes keep meeting. The one
pushed out is routed again. This is the negotiation of McMurchie and Ebeling (1995).
"""

from collections import Counter, defaultdict, deque
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, field
from heapq import heappop, heappush

from ...common.plane import NORMALS, Box, Point, bounds, length
from .arrangement import Arrangement, PlacedShape
from .problem import Edge
from .route import Doorstep, Route, doorsteps
from .shapes import door_kinds

# Prices, where a step costs _STEP. Hugging a wall takes the place of other doors.
_STEP, _BEND, _HUG, _OFF_CENTER, _PUSH = 10, 35, 6, 2, 250
# The distance left is overrated a little, which saves most of the search.
_EAGERNESS = 12
_PUSHES_PER_ROUTE = 5
_PAIRINGS = 6
_VISITS_PER_STEP = 300
# A cell is x * _ROW + y, and a state is four times that plus the heading.
_ROW = 1 << 20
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
    """The cells of one floor: which are blocked, which cost extra, and which route holds each."""

    solid: set[int] = field(default_factory=set)
    tolls: dict[int, int] = field(default_factory=dict)
    owners: dict[int, Edge] = field(default_factory=dict)


class Router:
    """Finds a path for each routed connection that lacks one. `failed` is the one that it gave up on."""

    def __init__(self, arrangement: Arrangement, dead_ends: Counter[int]) -> None:
        self._arrangement, self._problem, self._dead_ends = arrangement, arrangement.problem, dead_ends
        self._floors: defaultdict[int, _Floor] = defaultdict(_Floor)
        self._pushes: Counter[Edge] = Counter()
        self.failed: Edge | None = None

    def run(self) -> Generator[None, None, bool]:
        """Add the routes to the arrangement, the shortest first. Returns whether all were found."""
        arrangement, routed = self._arrangement, self._problem.routed
        for mask in dict.fromkeys(edge.mask for edge in routed):
            for placed in (*arrangement.rooms.values(), *arrangement.corridors.values()):
                if placed.mask & mask:
                    self._block(self._floors[mask], placed)
            yield
        for edge, route in arrangement.routes.items():
            if edge.pinned_path:
                self._floors[edge.mask].solid.update(_cells(route))
            else:
                self._floors[edge.mask].owners.update(dict.fromkeys(_cells(route), edge))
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
            floor.solid.update(_rim((x0, y0, x1, y1)))
            floor.tolls.update(dict.fromkeys(_rim((x0 - 1, y0 - 1, x1 + 1, y1 + 1)), _HUG))

    def _distance(self, edge: Edge) -> int:
        a, b = self._arrangement.rooms[edge.a], self._arrangement.rooms[edge.b]
        return abs(a.x - b.x) + abs(a.y - b.y)

    def _lay(self, edge: Edge, route: Route) -> list[Edge]:
        """Add a route. Returns the connections whose routes it pushed out."""
        floor, routes, pushed = self._floors[edge.mask], self._arrangement.routes, []
        for cell in (cells := _cells(route)):
            if other := floor.owners.get(cell):
                for own in _cells(routes.pop(other)):
                    del floor.owners[own]
                for near in (cell, *(cell + it for it in _MOVES)):
                    floor.tolls[near] = floor.tolls.get(near, 0) + _PUSH // 4
                pushed.append(other)
        floor.owners.update(dict.fromkeys(cells, edge))
        self._pushes.update(pushed)
        routes[edge] = route
        return pushed

    def _route(self, edge: Edge) -> Generator[None, None, Route | None]:
        neighbors = [self._arrangement.neighbor(end, edge) for end in (edge.a, edge.b)]
        for kind in sorted(door_kinds([neighbors[0].shape]) & door_kinds([neighbors[1].shape])):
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

    def _search(
        self, edge: Edge, kind: tuple[int, str], starts: list[Doorstep], goals: list[Doorstep]
    ) -> Generator[None, None, Route | None]:
        floor, width = self._floors[edge.mask], kind[0]
        least, most = self._problem.spec.layout.route_length
        square, (west, south, east, north) = _square(width), self._window(edge, width)
        gx0, gy0, gx1, gy1 = bounds([it.at for it in goals])
        push = _PUSH * (1 + self._pushes[edge])
        ends, prices = {_cell(*it.at): it for it in goals}, dict[int, tuple[int, int] | None]()

        def price(cell: int) -> tuple[int, int] | None:
            """Of standing there, and the steps that are left at the least."""
            x, y = _point(cell)
            covered = [cell + it for it in square]
            if not (west <= x <= east and south <= y <= north and floor.solid.isdisjoint(covered)):
                return None
            toll = sum(floor.tolls.get(it, 0) + push * (it in floor.owners) for it in covered) // len(covered)
            return _STEP + toll, max(gx0 - x, x - gx1, 0) + max(gy0 - y, y - gy1, 0)

        # Entries: estimate, cost, length, whether it has left by a door, state, the state before it.
        queue: list[tuple[int, int, int, bool, int, int | None]] = []
        firsts = {_cell(*it.at) * 4 + it.side: it for it in starts}
        for state, step in firsts.items():
            if here := price(state >> 2):
                cost = here[0] + round(_OFF_CENTER * step.off_center)
                heappush(queue, (cost + _EAGERNESS * here[1], cost, width, False, state, None))
        before: dict[int, int | None] = {}
        while queue:
            _, cost, steps, is_done, state, previous = heappop(queue)
            cell, heading = state >> 2, state & 3
            if is_done:
                trail = _trail(before, state)
                route = Route(
                    _bends(it >> 2 for it in trail), *kind, (firsts[trail[0]].door, ends[cell].door)
                )
                if route.outline():
                    return route
            if state in before:
                continue
            if cell in ends and steps < least and heading == ends[cell].side ^ 2:
                continue  # Left open for a longer way.
            before[state] = previous
            if len(before) % _VISITS_PER_STEP == 0:
                yield
            if steps >= least and (goal := ends.get(cell)):
                total = cost + _BEND * (heading != goal.side ^ 2) + round(_OFF_CENTER * goal.off_center)
                heappush(queue, (total, total, steps, True, state, previous))
            for side in (heading, (heading + 1) & 3, (heading - 1) & 3):
                if (beyond := cell + _MOVES[side]) * 4 + side in before:
                    continue
                if beyond not in prices:
                    prices[beyond] = price(beyond)
                if (there := prices[beyond]) and steps + there[1] < most:
                    total = cost + there[0] + _BEND * (side != heading)
                    heappush(
                        queue,
                        (total + _EAGERNESS * there[1], total, steps + 1, False, beyond * 4 + side, state),
                    )
        return None


def _cells(route: Route) -> list[int]:
    square = _square(route.width)
    return list(dict.fromkeys(_cell(x, y) + offset for x, y in route.steps() for offset in square))


def _trail(before: dict[int, int | None], state: int) -> list[int]:
    trail = [state]
    while (previous := before[trail[-1]]) is not None:
        trail.append(previous)
    return trail[::-1]


def _bends(trail: Iterable[int]) -> tuple[Point, ...]:
    cells = list(trail)
    last = len(cells) - 1
    return tuple(
        _point(it)
        for at, it in enumerate(cells)
        if at in (0, last) or cells[at - 1] + cells[at + 1] != 2 * it
    )
