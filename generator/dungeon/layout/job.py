"""One search for a dungeon's layout, from its compiled spec to its level."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from ...common.diagnostics import Diagnostic
from ...common.seeds import Stream
from ..level import Level
from .anneal import AnnealSolver
from .direct import DirectSolver
from .failure import explain
from .finish import level_of, partial_level
from .problem import Problem
from .solver import Solver

# Default budgets as (steps, further steps for each room). An annealing step is the cheaper one.
_BUDGETS = {"auto": (30_000, 300), "anneal": (150_000, 5_000)}
_PER_ROUTE = 500
_DIRECT_SHARE = 0.6


class LayoutJob:
    """A search for one layout, which runs the solvers in turn within a budget of steps."""

    def __init__(self, problem: Problem, loops: list[tuple[int, ...]], seed: int) -> None:
        self._problem, self._loops, self._seed = problem, loops, seed
        layout = problem.spec.layout
        # Annealing knows nothing of routes.
        anneals = layout.solver == "anneal" and not problem.routed
        base, per_room = _BUDGETS["anneal" if anneals else "auto"]
        usual = base + per_room * len(problem.spec.rooms) + _PER_ROUTE * len(problem.routed)
        self.budget: int = layout.budget or usual
        self.steps = 0
        self._first_solver = AnnealSolver if anneals else DirectSolver
        self._solver = self._started(self._first_solver)
        self._dead_ends: Counter[int] = Counter()
        self._solved = False

    def search(self) -> Iterator[int]:
        """Take steps until the layout is found or the budget spent. Yields the number of rooms placed."""
        yield from self._attempt(self.budget)
        if not self._solved and self._problem.is_narrowed:
            # A level with a way that is too tight is better than none, and the walk will name that way.
            self._problem = Problem(self._problem.spec, minds_player=False)
            self._solver, self.budget = self._started(self._first_solver), 2 * self.budget
            yield from self._attempt(self.budget - self.steps)

    def _attempt(self, steps: int) -> Iterator[int]:
        if isinstance(self._solver, DirectSolver) and not self._problem.routed:
            yield from self._until(self.steps + max(round(steps * _DIRECT_SHARE), min(steps, 1000)))
            if self._solved or self.steps == self.budget:
                return
            self._solver = self._started(AnnealSolver)
        yield from self._until(self.budget)

    def level(self) -> Level:
        """The level as it stands. It has no doors until it is solved."""
        level = (level_of if self._solved else partial_level)(self._solver.arrangement, self._seed)
        build = self._problem.spec.build
        return replace(level, cell_size=build.cell, floor_height=round(build.floor_height, 6))

    def failure(self) -> Diagnostic | None:
        """Why no layout was found, or None if one was."""
        return None if self._solved else explain(self._problem, self._loops, self._dead_ends, self.steps)

    def dead_ends(self) -> Counter[str]:
        """How often each room could not be placed, by its name."""
        found = Counter[str]()
        for room, count in self._dead_ends.items():
            found[self._problem.names[room]] += count
        return found

    def _started(self, solver: type[Solver]) -> Solver:
        return solver(self._problem, self._loops, Stream(self._seed, solver.stream_name))

    def _until(self, last_step: int) -> Iterator[int]:
        solver = self._solver
        for _ in solver.steps():
            if self.steps == last_step:
                self._dead_ends += solver.dead_ends
                return
            self.steps += 1
            yield len(solver.arrangement.rooms)
        self._dead_ends += solver.dead_ends
        self._solved = True
