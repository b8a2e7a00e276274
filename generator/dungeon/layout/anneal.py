"""Simulated annealing over chains, after Ma et al. (2014) and Nepozitek and Gemrot (2018).

Each chain is annealed against the chains before it and offers several results. When a chain will not fit,
the search goes back to the next result of the chain before.
"""

import math
from collections.abc import Iterator, Sequence

from ...common.seeds import Stream
from .arrangement import Neighbor, PlacedShape
from .chains import Chain
from .problem import Problem
from .shapes import Shape, TemplateShapes
from .solver import Solver

_CYCLES = 50
_TRIALS_PER_CYCLE = 100
_RESULTS_PER_CHAIN = 5
_CYCLES_WITHOUT_PROGRESS = 3
# The chance of accepting a typical worsening, in the first cycle and in the last.
_FIRST_CHANCE, _LAST_CHANCE = 0.2, 0.01
_RESHAPE_CHANCE = 0.4
_AREAS_PER_ENERGY_UNIT = 10
_GREEDY_SAMPLES = 8
# Backtracking can stay forever under one bad early chain, so start over after this many failed chains.
_FAILED_CHAINS_PER_RUN = 12


class AnnealSolver(Solver):
    """Lays out the rooms chain by chain with simulated annealing."""

    stream_name = "anneal"

    def __init__(self, problem: Problem, loops: Sequence[tuple[int, ...]], stream: Stream) -> None:
        super().__init__(problem, loops, stream)
        areas = [template.area for templates in problem.choices for template in templates]
        self._mean_area = sum(areas) / len(areas)

    def steps(self) -> Iterator[None]:
        while True:
            stack = [self._results(self.chains[0])] if self._start_over() and self.chains else []
            if not self.chains and len(self.arrangement.corridors) == self._corridor_count():
                return
            failures = 0
            while stack and failures < _FAILED_CHAINS_PER_RUN:
                match next(stack[-1], False):
                    case None:
                        yield
                    case True if len(stack) == len(self.chains):
                        return
                    case True:
                        stack.append(self._results(self.chains[len(stack)]))
                    case False:
                        stack.pop()
                        failures += 1
            yield

    def _corridor_count(self) -> int:
        return sum(bool(edge.passage.corridors) for edge in self.problem.edges)

    def _results(self, chain: Chain) -> Iterator[bool | None]:
        """Yields None after a trial, and True whenever the arrangement holds a new way to add the chain."""
        arrangement = self.arrangement
        for room in chain.rooms:
            if not self._add_greedily(room):
                break
            yield None
        else:
            yield from self._anneal(chain.rooms)
        for room in chain.rooms:
            if room in arrangement.rooms:
                self.dead_ends[room] += self._cost(arrangement.rooms[room]) > 0
                arrangement.take(room)
            else:
                self.dead_ends[room] += 1

    def _anneal(self, rooms: list[int]) -> Iterator[bool | None]:
        arrangement, stream = self.arrangement, self.stream
        results: list[list[PlacedShape]] = []
        # Each pair within the chain is counted from both of its rooms, and so is halved.
        cost = sum(self._cost(arrangement.rooms[room], halved=rooms) for room in rooms)
        least, idle_cycles = cost, 0
        typical_change, changes = 0.0, 0
        first, last = -1 / math.log(_FIRST_CHANCE), -1 / math.log(_LAST_CHANCE)
        for cycle in range(_CYCLES):
            temperature = first * (last / first) ** (cycle / (_CYCLES - 1))
            idle_cycles += 1
            for _ in range(_TRIALS_PER_CYCLE):
                if cost == 0 and self._is_new(rooms, results):
                    fitted = all(arrangement.fit_corridors(room, stream) for room in rooms)
                    if fitted:
                        results.append([arrangement.rooms[room] for room in rooms])
                        yield True
                        if len(results) == _RESULTS_PER_CHAIN:
                            return
                        idle_cycles = 0
                    for _, edge in (link for room in rooms for link in self.problem.links[room]):
                        arrangement.take_corridor(edge)
                old = arrangement.take(stream.pick(rooms))
                new = self._perturbed(old)
                new_cost = cost + self._cost(new) - self._cost(old)
                change = self._energy(new_cost) - self._energy(cost)
                scale = temperature * (typical_change or change)
                if change <= 0 or stream.fraction() < round(math.exp(-change / scale), 9):
                    old, cost = new, new_cost
                    if change:
                        changes += 1
                        typical_change += (abs(change) - typical_change) / changes
                    if cost < least:
                        least, idle_cycles = cost, 0
                arrangement.put(old)
                yield None
            if idle_cycles >= _CYCLES_WITHOUT_PROGRESS:
                return

    def _energy(self, cost: float) -> float:
        """The published exp(A/w) * exp(D/w) - 1, where `cost` is A + D."""
        return math.expm1(min(cost / (_AREAS_PER_ENERGY_UNIT * self._mean_area), 200))

    def _cost(self, placed: PlacedShape, halved: Sequence[int] = ()) -> float:
        """How badly a room lies.

        That is its area on others or out of bounds, plus its squared distance to each neighbor that it
        misses.
        """
        assert placed.room is not None
        arrangement, spaces, shape = self.arrangement, self.problem.spaces, placed.shape
        cost, joined = 0.0, []
        for other, edge in self.problem.links[placed.room]:
            if other in arrangement.rooms:
                near, near_shape, passage = arrangement.neighbor(other, edge)
                if not passage.corridors:
                    joined.append(near)
                dx, dy = placed.x - near.x, placed.y - near.y
                if not spaces.contact(near_shape, shape, passage) & spaces.bit(shape, dx, dy):
                    apart_x = dx + (shape.width - near_shape.width) / 2
                    apart_y = dy + (shape.height - near_shape.height) / 2
                    cost += (apart_x * apart_x + apart_y * apart_y + 1) / (1 + (other in halved))
        for near in arrangement.near(placed, spaces.gap, self.problem.masks[placed.room]):
            gap = 0 if near.room is None or near in joined else spaces.gap
            cost += _shared_area(placed, near, gap) / (1 + (near.room in halved))
        if box := self.problem.box:
            cost += max(box[0] - placed.x, placed.x + shape.width - box[2], 0) * shape.height
            cost += max(box[1] - placed.y, placed.y + shape.height - box[3], 0) * shape.width
        return cost

    def _templates(self, room: int) -> Iterator[TemplateShapes]:
        templates = self.stream.by_weight(self.problem.choices[room], self.problem.weights[room])
        return (template for template in templates if self.arrangement.allows(room, template))

    def _best_board(self, shape: Shape, neighbors: list[Neighbor]) -> tuple[PlacedShape, int] | None:
        """The largest non-empty intersection of the neighbors' spaces, and whose frame it is in."""
        neighbors = list(self.stream.shuffled(neighbors))
        for start in range(len(neighbors)):
            kept: list[Neighbor] = []
            best = 0
            for neighbor in neighbors[start:]:
                if board := self.arrangement.connecting(shape, [*kept, neighbor]):
                    kept.append(neighbor)
                    best = board
            if best:
                return kept[0].placed, best
        return None

    def _add_greedily(self, room: int) -> bool:
        """Put a room, with a template drawn by weight, at the position of least energy that turns up."""
        arrangement, spaces, stream = self.arrangement, self.problem.spaces, self.stream
        neighbors = arrangement.neighbors(room)
        for template in self._templates(room):
            candidates = [] if neighbors else [PlacedShape(stream.pick(template.shapes), 0, 0, room)]
            for shape in stream.shuffled(template.shapes):
                if found := self._best_board(shape, neighbors):
                    frame, board = found
                    margin = self.problem.longest_side + 2 * spaces.reach
                    obstacles = [
                        placed
                        for placed in arrangement.near(frame, margin, self.problem.masks[room])
                        if all(placed is not neighbor.placed for neighbor in neighbors)
                    ]
                    board = arrangement.clear_of(board, shape, frame, obstacles, spaces.gap) or board
                    for _ in range(_GREEDY_SAMPLES):
                        dx, dy = spaces.sample(board, shape, stream.fraction())
                        candidates.append(PlacedShape(shape, frame.x + dx, frame.y + dy, room))
            if candidates:
                arrangement.put(min(candidates, key=self._cost))
                return True
        return False

    def _perturbed(self, placed: PlacedShape) -> PlacedShape:
        """The lifted room with another shape, or at another position."""
        assert placed.room is not None
        shape, stream = placed.shape, self.stream
        if stream.fraction() < _RESHAPE_CHANCE:
            shape = stream.pick(next(self._templates(placed.room), shape.template).shapes)
            if stream.fraction() < 0.5:
                x = placed.x + (placed.shape.width - shape.width) // 2
                return PlacedShape(
                    shape, x, placed.y + (placed.shape.height - shape.height) // 2, placed.room
                )
        if found := self._best_board(shape, self.arrangement.neighbors(placed.room)):
            frame, board = found
            dx, dy = self.problem.spaces.sample(board, shape, stream.fraction())
            return PlacedShape(shape, frame.x + dx, frame.y + dy, placed.room)
        return PlacedShape(shape, placed.x, placed.y, placed.room)

    def _is_new(self, rooms: list[int], results: list[list[PlacedShape]]) -> bool:
        """Whether the chain lies far enough from each of its earlier results to be worth trying."""
        placed_shapes = [self.arrangement.rooms[room] for room in rooms]
        enough = self._mean_area * len(rooms) / 4
        return all(
            sum(
                (now.x - then.x) ** 2
                + (now.y - then.y) ** 2
                + (now.shape is not then.shape) * self._mean_area / 4
                for now, then in zip(placed_shapes, result, strict=True)
            )
            >= enough
            for result in results
        )


def _shared_area(a: PlacedShape, b: PlacedShape, gap: int) -> int:
    """The area that `a`, grown by `gap`, shares with `b`. It is the same with the two swapped."""
    dx, dy, area = b.x - a.x, b.y - a.y, 0
    for ax0, ay0, ax1, ay1 in a.shape.boxes:
        for bx0, by0, bx1, by1 in b.shape.boxes:
            across = min(ax1, bx1 + dx) - max(ax0, bx0 + dx) + gap
            if across > 0 and (up := min(ay1, by1 + dy) - max(ay0, by0 + dy) + gap) > 0:
                area += across * up
    return area
