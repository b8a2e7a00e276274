"""One search for a grid, from its spec to its level."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from ...common.arrays import Indices
from ...common.diagnostics import Diagnostic
from ...common.messages import KeyName, Message
from ..level import NO_TILE, CellForm, GridLevel
from ..measures import missed_shares
from ..spec import GridSpec
from . import explain
from .constraint import Constraint
from .keeping import earlier_options
from .problem import GridProblem
from .rules import Rules
from .solver import Solver
from .wave import Wave

# The default budget, as steps and further steps for each cell.
_BUDGET = 50_000, 20


class GridJob:
    """A search for one filled grid, within a budget of steps. Raises `GenerationError` for a bad spec."""

    def __init__(
        self,
        spec: GridSpec,
        seed: int,
        more: Iterable[Constraint],
        keep: GridLevel | None,
        earlier: Sequence[Diagnostic],
    ) -> None:
        self._spec, self._seed = spec, seed
        self.problem = problem = GridProblem(spec, seed, more, earlier)
        kept = earlier_options(problem.wave, keep) if keep else ()
        self._solver = Solver(problem.wave, problem.constraints, spec.grid.order, seed, kept)
        budget = spec.grid.budget or _BUDGET[0] + _BUDGET[1] * problem.topology.count
        self.budget = sys.maxsize if budget == "unlimited" else budget
        self.warnings: list[Diagnostic] = problem.warnings
        self.steps = 0

    def search(self) -> Iterator[int]:
        """Take steps until the search ends or the budget is spent.

        Yields about how many cells are decided.
        """
        steps, at_once = self._solver.steps(), self._solver.steps_at_once
        # A step is counted before it is taken, so the one past the budget is not.
        while taken := len(list(islice(steps, min(at_once, self.budget + 1 - self.steps)))):
            is_spent = self.steps + taken > self.budget
            self.steps += taken - is_spent
            yield self._solver.progress
            if is_spent:
                break
        if self._solver.is_solved and self._spec.shares:
            self.warnings += missed_shares(self._spec, self.level())

    def level(self) -> GridLevel:
        """The level of the cells that are decided so far."""
        return level_of(self._spec, self._seed, self.problem.rules, self.variants())

    def variants(self) -> Indices:
        """The variant of each cell by z, y and x, or `NO_TILE` where that is not decided."""
        return np.asarray(np.append(self.problem.wave.variants(), NO_TILE)[self.problem.topology.numbers])

    def failure(self) -> Diagnostic | None:
        """Why no solution was found, or None if one was."""
        spec, problem, solver = self._spec, self.problem, self._solver
        if solver.is_solved:
            return None
        if solver.is_impossible:
            code, message, fix = "impossible", "There is no solution, for any seed.", "Relax"
        else:
            code, message = "exhausted", f"No solution was found in {self.steps:,} steps."
            fix = Message("Try another seed, raise ", KeyName("grid.budget"), ", or relax")
        for cell, _ in solver.dead_ends.most_common(1):
            site = solver.conflict_sites[cell]
            message = Message(
                message, " Most often ", explain.describe(spec, problem.wave, problem.constraints, site)
            )
            index = explain.index_of(problem.constraints, site)
            fix = Message(fix, " the rules of these modules." if index is None else " that constraint.")
            return Diagnostic(
                code, explain.subject_of(spec, index), message, fix, cells=(problem.topology.position(cell),)
            )
        return Diagnostic(code, ("grid", "budget"), message, "Raise the budget.")

    def dead_ends(self) -> Counter[str]:
        """How often each cell was left with no option, by its position as text."""
        position = self.problem.topology.position
        return Counter({str(position(cell)): count for cell, count in self._solver.dead_ends.items()})

    def own_faults(self) -> Iterator[str]:
        """Find the caller's own constraints that the finished grid breaks.

        A caller's constraints have no verifier, so they see the finished grid once more, afresh.
        """
        problem = self.problem
        for constraint in problem.constraints[len(self._spec.constraints) :]:
            wave = Wave(self._spec, problem.topology, problem.rules, self._seed)
            for cell in range(problem.topology.count):
                wave.options[cell] = problem.wave.options[cell]
            if wave.restrict(constraint) or wave.settle(()):
                yield f"the constraint {type(constraint).__name__} does not hold"


def level_of(spec: GridSpec, seed: int, rules: Rules, variants: Indices) -> GridLevel:
    """The level whose cells, by z, y and x, hold these variants or `NO_TILE`."""
    numbers, grid, build = {tile: number for number, tile in enumerate(rules.by_tile)}, spec.grid, spec.build
    shown = np.array([*map(numbers.__getitem__, rules.tiles), NO_TILE], np.intp)
    form = CellForm(
        "mesh" if grid.mesh else grid.shape, build.cell_size, build.layer_height, build.cell_depth
    )
    return GridLevel(seed, tuple(numbers), shown[variants], form, grid.origin)
