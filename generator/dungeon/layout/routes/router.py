"""Routes all the corridors between placed rooms.

A route may push an earlier one out of its way, at a price that rises wherever routes keep meeting. The one
pushed out is routed again. This is the negotiation of McMurchie and Ebeling (1995).
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field
from functools import partial

from ....common.plane import Box, bounds, cells_of, length
from ..arrangement import Arrangement, PlacedShape
from ..problem import Edge
from ..shapes import door_kinds
from .route import Doorstep, Route, doorsteps
from .search import MOVES, ROW, STEP, Price, Search, cell_at, point_of
from .tiers import Tier, tiers_of

# Prices, where a step costs STEP. Hugging a wall takes the place of other doors.
_HUG, _PUSH = 6, 250
_PUSHES_PER_ROUTE = 5
_PAIRINGS = 6


def _rim(box: Box) -> Iterator[int]:
    """The outermost cells of a box. No path gets past them, so only those are marked."""
    x0, y0, x1, y1 = box
    for x in (x0, x1 - 1):
        yield from range(cell_at(x, y0), cell_at(x, y1))
    for y in (y0, y1 - 1):
        yield from range(cell_at(x0, y), cell_at(x1, y), ROW)


def _square(width: int) -> list[int]:
    return [cell_at(x, y) for x in range(width) for y in range(width)]


@dataclass
class _Floor:
    """The cells of one floor: the heights at which each is blocked, as a mask, and which cost extra."""

    solid: dict[int, int] = field(default_factory=dict)
    tolls: dict[int, int] = field(default_factory=dict)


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
                for near in (cell, *(cell + it for it in MOVES)):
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
            return {cell_at(*it): mask for box, mask in parts for it in cells_of(box)}
        square = _square(route.width)
        return dict.fromkeys((cell_at(x, y) + it for x, y in route.steps() for it in square), edge.mask)

    def _route(self, edge: Edge) -> Generator[None, None, Route | None]:
        neighbors = [self._arrangement.neighbor(end, edge) for end in (edge.a, edge.b)]
        for kind in sorted(set.intersection(*(door_kinds([it.shape], it.passage.way) for it in neighbors))):
            starts, goals = (
                list(doorsteps(shape, (placed.x, placed.y), kind, way.way))
                for placed, shape, way in neighbors
            )
            for some_starts, some_goals in self._pairings(starts, goals, kind[0]):
                pricer = partial(self._prices, edge, kind[0], some_goals)
                search = Search(kind, *self._tiers[edge], self._problem.spec.layout.route_length, pricer)
                if route := (yield from search.between(some_starts, some_goals)):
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
        west, south, east, north = self._problem.box or (-ROW, -ROW, ROW, ROW)
        return (
            max(x0 - margin, west),
            max(y0 - margin, south),
            min(x1 + margin, east - width),
            min(y1 + margin, north - width),
        )

    def _prices(
        self, edge: Edge, width: int, goals: list[Doorstep], mask: int, clear: int
    ) -> Callable[[int], Price]:
        """The prices for a route that takes up `mask`, and needs `clear` to be free of rooms."""
        floor, owners, square = self._floors[edge.floors[edge.a]], self._owners, _square(width)
        west, south, east, north = self._window(edge, width)
        gx0, gy0, gx1, gy1 = bounds([it.at for it in goals])
        push, solid, tolls, area = _PUSH * (1 + self._pushes[edge]), floor.solid, floor.tolls, len(square)

        def price(cell: int) -> Price:
            (x, y), toll = point_of(cell), 0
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
            dx, dy = gx0 - x if x < gx0 else x - gx1, gy0 - y if y < gy0 else y - gy1
            return STEP + toll // area, dx * (dx > 0) + dy * (dy > 0)

        return price
