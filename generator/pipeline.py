"""The entry points: read a spec, check it, search for a level, verify it."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from .checking import examine
from .diagnostics import Diagnostic, GenerationError, errors_in
from .layout.anneal import AnnealSolver
from .layout.chains import chains_of
from .layout.direct import DirectSolver
from .layout.failure import explain
from .layout.finish import level_of, partial_level
from .layout.solver import Solver
from .level import Level
from .seeds import Stream
from .spec.files import read_data, read_file
from .spec.kinds import Place, keys_of
from .spec.model import Spec
from .verify import faults

# Default budgets as (steps, further steps for each room). An annealing step is the cheaper one.
_BUDGETS = {"auto": (30_000, 300), "anneal": (150_000, 5_000)}
_DIRECT_SHARE = 0.6


def load(path: str | os.PathLike[str]) -> Spec:
    """Read a TOML or JSON spec. If a value cannot be read, raises `GenerationError` with all problems."""
    return _parsed(read_file(Path(path)), str(path))


def parse(data: Mapping[str, Any]) -> Spec:
    """As `load`, from the data that a spec file would hold."""
    return _parsed(data, "")


def check(spec: Spec) -> list[Diagnostic]:
    """Every problem that can be found without searching."""
    return examine(spec).diagnostics


def generate(spec: Spec, seed: int | None = None) -> Level:
    """The level for this seed, or for the spec's own. Raises `GenerationError`."""
    return Search(spec, seed).run()


def _parsed(raw: object, file: str) -> Spec:
    spec, problems = read_data(raw, file)
    if problems:
        raise GenerationError(examine(spec, problems).diagnostics)
    return spec


class Search:
    """A search for a level that can be watched. Each iteration is one short step; to cancel, stop iterating.

    Raises `GenerationError`: here for an invalid spec, and from `run` when the budget is spent.
    """

    def __init__(self, spec: Spec, seed: int | None = None) -> None:
        place = Place(("seed",), [])
        self._seed: int = spec.seed if seed is None else place.read(keys_of(Spec)["seed"].kind, seed)
        self._checked = examine(spec, place.problems)
        if errors_in(self._checked.diagnostics):
            raise GenerationError(self._checked.diagnostics)
        self._spec, problem = spec, self._checked.problem
        base, per_room = _BUDGETS[spec.layout.solver]
        self.budget: int = spec.layout.budget or base + per_room * len(spec.rooms)
        self.steps = 0
        self._chains = chains_of(problem.neighbors, self._checked.loops, problem.pins)
        self._solver = self._started(AnnealSolver if spec.layout.solver == "anneal" else DirectSolver)
        self._dead_ends: Counter[int] = Counter()
        self._solved = False
        self._remaining = self._search()

    def __iter__(self) -> Iterator[int]:
        """Yields the number of rooms placed, and goes on from where an earlier loop stopped."""
        return self

    def __next__(self) -> int:
        return next(self._remaining)

    def partial(self) -> Level:
        """The layout being tried, with no doors. Looking does not change the result."""
        return partial_level(self._solver.arrangement, self._seed)

    def run(self) -> Level:
        """Take the remaining steps and return the verified level."""
        for _ in self._remaining:
            pass
        spec, checked = self._spec, self._checked
        if not self._solved:
            reason = explain(checked.problem, checked.loops, self._dead_ends, self.steps)
            raise GenerationError([replace(reason, file=spec.file)], "exhausted")
        level = level_of(self._solver.arrangement, self._seed)
        if fault := next(faults(spec, level), None):
            message = f"The level for seed {self._seed} failed its final check: {fault}."
            fix = "Try another seed, and report this fault in Undercroft with the spec."
            raise GenerationError([Diagnostic("internal", (), message, fix, file=spec.file)], "exhausted")
        return level

    def _started(self, solver: type[Solver]) -> Solver:
        return solver(self._checked.problem, self._chains, Stream(self._seed, solver.stream_name))

    def _search(self) -> Iterator[int]:
        if isinstance(self._solver, DirectSolver):
            yield from self._until(max(round(self.budget * _DIRECT_SHARE), min(self.budget, 1000)))
            if self._solved or self.steps == self.budget:
                return
            self._solver = self._started(AnnealSolver)
        yield from self._until(self.budget)

    def _until(self, last_step: int) -> Iterator[int]:
        solver = self._solver
        for _ in solver.steps():
            if self.steps == last_step:
                self._dead_ends += solver.dead_ends
                return
            self.steps += 1
            yield len(solver.arrangement.rooms)
        self._solved = True
