"""Compiles a grid spec, and finds every problem that shows without a search."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce
from operator import or_

from ...common.diagnostics import Diagnostic, GenerationError, errors_in
from ...common.messages import Message
from ..checks.constraints import constraint_problems
from ..checks.spec import Vocabulary, grid_problems, module_problems, sample_problems, size_problems
from ..fields.sampling import field_problems
from ..samples import Example
from ..spec import Grid, GridSpec
from ..topology import Topology
from . import explain
from .constraint import Constraint
from .constraints import constraint_for
from .constraints.shares import Shares
from .kernel.wave import new_wave
from .rules import Rules
from .sampled import sampled_rules
from .tiled import tiled_rules
from .wave import Conflict, ConflictSite, Wave


def rules_alone(spec: GridSpec, grid: Grid) -> Rules:
    """The rules of a valid spec, on another grid."""
    spec, topology = replace(spec, grid=grid), Topology(grid)
    return sampled_rules(spec, Example(spec), topology) if spec.sample else tiled_rules(spec, topology)


class GridProblem:
    """A grid spec, checked and compiled for the solver. Raises `GenerationError` with all that is wrong.

    `wave` holds what is possible before any choice. `earlier` are the problems met while reading.
    """

    def __init__(
        self, spec: GridSpec, seed: int, more: Iterable[Constraint] = (), earlier: Sequence[Diagnostic] = ()
    ) -> None:
        self.spec, self._seed, self._found = spec, seed, list(earlier)
        self.constraints = [*map(constraint_for, spec.constraints), *more]
        self.constraints += [Shares([it for _, it in spec.shares])] if spec.shares else []
        try:
            example = self._check_keys({it.subject[:1] for it in errors_in(earlier)})
            if not errors_in(self._found):
                self.topology = topology = Topology(spec.grid)
                self.rules = (
                    sampled_rules(spec, example, topology) if example else tiled_rules(spec, topology)
                )
                self.wave = self._first_wave()
                self.empty_zones = list(explain.empty_zones(spec, topology, seed))
                self._found += self.empty_zones
        except GenerationError as error:
            self._found += error.diagnostics
        self.warnings = [replace(it, file=spec.file) for it in self._found]
        if errors_in(self.warnings):
            raise GenerationError(self.warnings)

    def _check_keys(self, misread: set[tuple[str | int, ...]]) -> Example | None:
        """Check the spec's sections, and return its sample if it has a sound one.

        A section that was misread has holes, so what rests on it is not checked.
        """
        spec, found = self.spec, self._found
        if ("grid",) not in misread:
            found += grid_problems(spec.grid)
        is_grid_sound = not any(it.subject[:1] == ("grid",) for it in found)
        example = None
        if spec.sample and not misread & {("sample",), ("legend",), ("modules",)}:
            found += (unfit := list(sample_problems(spec.sample, spec.grid)))
            if not unfit and not errors_in(module_problems(spec, Vocabulary(spec))):
                example = Example(spec)
        words = Vocabulary(spec, (name for name, _ in example.looks) if example else ())
        if spec.modules or not misread:
            found += (*module_problems(spec, words), *size_problems(spec))
        found += (
            it
            for name, field in spec.fields.items()
            for it in field_problems(spec, name, field)
            if ("fields",) not in misread
        )
        knows_names = bool(example if spec.sample or ("sample",) in misread else spec.modules)
        if is_grid_sound and knows_names and ("constraints",) not in misread:
            found += constraint_problems(spec, words)
        return example

    def _first_wave(self) -> Wave:
        spec = self.spec
        wave, conflict = self._restricted(self.constraints)
        self._found += explain.lone_faces(spec, wave)
        banned = reduce(or_, set(self.rules.start)) & ~wave.possible() if self.constraints else 0
        if conflict or wave.settle(range(self.topology.count)):
            self._found.append(self._clash())
        else:
            self._found += explain.never_placed(spec, wave, banned)
        return wave

    def _restricted(self, constraints: Sequence[Constraint]) -> tuple[Wave, Conflict | None]:
        wave = new_wave(self.spec, self.topology, self.rules, self._seed)
        if 0 in self.rules.start:
            return wave, Conflict(self.rules.start.index(0))
        return wave, next(filter(None, map(wave.restrict, constraints)), None)

    def _failure(self, constraints: Sequence[Constraint]) -> tuple[Wave, ConflictSite] | None:
        wave, conflict = self._restricted(constraints)
        conflict = conflict or wave.settle(range(self.topology.count))
        return (wave, wave.conflict_site(conflict)) if conflict else None

    def _clash(self) -> Diagnostic:
        """Names the first constraint that cannot be added, and the earlier one that it clashes with."""
        spec, every = self.spec, self.constraints
        count = bisect_left(range(len(every)), True, key=lambda it: bool(self._failure(every[:it])))
        last = every[:count][-1:]
        needed = bisect_left(range(count - 1), True, key=lambda it: bool(self._failure([*every[:it], *last])))
        failure = self._failure([*every[:needed], *last])
        assert failure
        text = explain.describe(spec, failure[0], every, failure[1])
        cells = (self.topology.position(failure[1].conflict.cell),)
        if not count:
            fix = "Add modules or rules, change the grid's size, or do not wrap it."
            if any(link.facing != self.topology.lattice.opposite(link.side) for link in self.topology.links):
                fix = "This mesh's faces are turned against each other, which needs sockets and transforms."
            return Diagnostic(
                "contradiction",
                explain.subject_of(spec, None),
                Message("The grid cannot be filled: ", text),
                fix,
                cells=cells,
            )
        name = explain.name_of(spec, every, count - 1, starts_sentence=True)
        other = explain.name_of(spec, every, needed - 1) if needed else "the modules' rules"
        message = Message(name, " clashes with ", other, ": ", text)
        return Diagnostic(
            "clash",
            explain.subject_of(spec, count - 1),
            message,
            "Change or remove one of them.",
            cells=cells,
        )
