"""One search for a dungeon's layout, from its compiled spec to its level."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from ...common.diagnostics import Diagnostic
from ...common.seeds import Stream
from ..heights.grading import Cramped, graded
from ..level import Level
from .anneal import AnnealSolver
from .arrangement import Arrangement
from .direct import DirectSolver
from .failure import explain, no_space_for_steps
from .finish import level_of, partial_level
from .mending.mender import Mender
from .mending.past import Past
from .problem import Problem
from .solver import Solver

# Default budgets as (steps, further steps for each room). An annealing step is the cheaper one.
_BUDGETS = {"auto": (30_000, 300), "anneal": (150_000, 5_000)}
_PER_ROUTE = 500
_MENDING = 3000, 10
# Among pins: the steps for mending the first failed attempt, and the least share of the rest that is left.
_FIRST_MENDING, _SHARES_FOR_MENDING = 150, 6
_DIRECT_SHARE = 0.6
# How often rooms with no space for their steps are placed anew, and the steps for each such room.
_MOST_REGRADINGS, _STEPS_TO_REGRADE = 40, 200


class LayoutJob:
    """A search for one layout, which runs the solvers in turn within a budget of steps.

    Mending has steps of its own, so a level to `keep` never makes a search fail that would succeed without.
    """

    def __init__(
        self, problem: Problem, loops: list[tuple[int, ...]], seed: int, keep: Level | None = None
    ) -> None:
        self._problem, self._loops, self._seed, self._keep = problem, loops, seed, keep
        layout = problem.spec.layout
        # Annealing knows nothing of routes.
        self._anneals = layout.solver == "anneal" and not problem.routed
        base, per_room = _BUDGETS["anneal" if self._anneals else "auto"]
        usual = base + per_room * len(problem.spec.rooms) + _PER_ROUTE * len(problem.routed)
        self._fresh_steps = layout.budget or usual
        self._mending_steps = _MENDING[0] + _MENDING[1] * len(problem.names) if keep else 0
        self.budget: int = self._fresh_steps + self._mending_steps
        self.steps = 0
        self._solver: Solver | Mender | None = None
        self._past: Past | None = None
        self._dead_ends: Counter[int] = Counter()
        self._solved = False
        self._level: Level | None = None
        self._cramped: Counter[str] = Counter()

    def search(self) -> Iterator[int]:
        """Take steps until the layout is found or the budget spent. Yields the number of rooms placed."""
        yield from self._attempt()
        if not self._solved and self._problem.is_narrowed:
            # A level with a way that is too tight is better than none, and the walk will name that way.
            self._problem, self.budget = Problem(self._problem.spec, minds_player=False), 2 * self.budget
            yield from self._attempt()
        if self._solved:
            yield from self._grade()

    def _grade(self) -> Iterator[int]:
        """Gives the layout its heights. Rooms that have no space for their steps are placed anew."""
        assert self._solver
        problem = self._problem
        for attempt in range(_MOST_REGRADINGS):
            if self._solved:
                level = level_of(self._solver.arrangement, self._seed, self._past, attempt)
                try:
                    self._level = graded(problem.spec, level, problem.heights, problem.lane)
                    return
                except Cramped as cramped:
                    self._cramped.update(loose := cramped.rooms)
            if not self._solved or max(self._cramped[it] for it in loose) % 4 == 0:
                ways = problem.flow.ways
                loose = [*dict.fromkeys((*loose, *(other for it in loose for other, _ in ways[it])))]
            rest = (it for it in level.rooms if set(it.connects or (it.id,)).isdisjoint(loose))
            doors = (it for it in level.doors if set(it.between).isdisjoint(loose))
            self._solved, past = False, Past(problem, replace(level, rooms=tuple(rest), doors=tuple(doors)))
            self.budget += (steps := _STEPS_TO_REGRADE * len(loose))
            yield from self._mend(past, steps, attempt + 1)
        self._solved = False

    def _attempt(self) -> Iterator[int]:
        problem, left = self._problem, self._fresh_steps
        if self._keep and (past := Past(problem, self._keep)).rooms:
            yield from self._mend(past, self._mending_steps)
        if not (self._solved or self._anneals):
            start = self.steps
            yield from self._place(
                left if problem.routed else max(round(left * _DIRECT_SHARE), min(left, 1000))
            )
            left -= self.steps - start
        if not self._solved and left:
            annealer = AnnealSolver(problem, self._loops, Stream(self._seed, AnnealSolver.stream_name))
            yield from self._until(annealer, None, annealer.steps(), self.steps + left)

    def _mend(self, past: Past, steps: int, attempt: int = 0) -> Iterator[int]:
        mender = Mender(self._problem, past, Stream(self._seed, "mend" + "+" * attempt))
        yield from self._until(mender, past, mender.steps(), self.steps + steps)

    def _place(self, steps: int) -> Iterator[int]:
        """Places rooms directly. Among pins a new guide seldom helps, so a failed attempt is mended."""
        solver = DirectSolver(self._problem, self._loops, Stream(self._seed, DirectSolver.stream_name))
        last_step, remaining, mended = self.steps + steps, solver.steps(), 0
        while not self._solved and self.steps < last_step:
            for placed in self._until(solver, None, remaining, last_step):
                yield placed
                if self._problem.pins and len(solver.setbacks) > mended:
                    stuck, mended = partial_level(solver.setbacks[mended], self._seed, None), mended + 1
                    share = (last_step - self.steps) // _SHARES_FOR_MENDING
                    yield from self._mend(Past(self._problem, stuck), min(share, _FIRST_MENDING << mended))
                    break

    def level(self) -> Level:
        """The level as it stands. It has no doors until it is solved."""
        arrangement = self._solver.arrangement if self._solver else Arrangement(self._problem)
        level = self._level or partial_level(arrangement, self._seed, self._past)
        build = self._problem.spec.build
        return replace(level, cell_size=build.cell, floor_height=round(build.floor_height, 6))

    def failure(self) -> Diagnostic | None:
        """Why no layout was found, or None if one was."""
        if self._cramped and not self._solved:
            return no_space_for_steps(self._cramped)
        return None if self._solved else explain(self._problem, self._loops, self._dead_ends, self.steps)

    def dead_ends(self) -> Counter[str]:
        """How often each room could not be placed, by its name."""
        found = Counter[str]()
        for room, count in self._dead_ends.items():
            found[self._problem.names[room]] += count
        return found

    def _until(
        self, solver: Solver | Mender, past: Past | None, steps: Iterator[None], last_step: int
    ) -> Iterator[int]:
        self._solver, self._past = solver, past
        solver.dead_ends = self._dead_ends
        for _ in steps:
            if self.steps == last_step:
                return
            self.steps += 1
            yield len(solver.arrangement.rooms)
        self._solved = True
