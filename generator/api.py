"""The entry points: read a spec, check it, search for a level, verify it."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, Generic, TypeVar, cast, overload

from .common.diagnostics import Diagnostic, GenerationError, Outcome, errors_in, refusal
from .dungeon.checks.examine import examine
from .dungeon.dressing.themes import theme_problems
from .dungeon.layout.job import LayoutJob
from .dungeon.level import Level
from .dungeon.recipe import with_graph
from .dungeon.spec import Spec
from .dungeon.verify.rooms import faults
from .grid.level import GridLevel
from .grid.modules.deriving import Derived, derive_modules
from .grid.spec import GridSpec
from .grid.verify.cells import grid_faults
from .grid.wfc.constraint import Constraint
from .grid.wfc.job import GridJob
from .grid.wfc.problem import GridProblem
from .kits.shape import Kit
from .schema.files import read_file
from .schema.overrides import apply_overrides
from .schema.values import Place, keys_of
from .spec_reading import read_data

AnyLevel = TypeVar("AnyLevel", Level, GridLevel, Level | GridLevel)


def load(path: str | os.PathLike[str]) -> Spec | GridSpec:
    """Read a TOML or JSON spec. If a value cannot be read, raises `GenerationError` with all problems."""
    return _parsed(read_file(Path(path)), str(path))


def load_with(path: Path, overrides: Sequence[str]) -> Spec | GridSpec:
    apply_overrides(raw := read_file(path), overrides)
    return _parsed(raw, str(path))


def parse(data: Mapping[str, Any]) -> Spec | GridSpec:
    """As `load`, from the data that a spec file would hold."""
    return _parsed(data, "")


def parse_dungeon(data: Mapping[str, Any]) -> Spec:
    """For data that is known to hold no grid."""
    return cast(Spec, parse(data))


def check(spec: Spec | GridSpec) -> list[Diagnostic]:
    """Every problem that can be found without searching."""
    return _problems(spec, ())


@overload
def generate(spec: Spec, seed: int | None = None) -> Level: ...
@overload
def generate(
    spec: GridSpec, seed: int | None = None, *, constraints: Iterable[Constraint] = ()
) -> GridLevel: ...
def generate(
    spec: Spec | GridSpec, seed: int | None = None, *, constraints: Iterable[Constraint] = ()
) -> Level | GridLevel:
    """The level for this seed, or for the spec's own. Raises `GenerationError`."""
    return Search(spec, seed, constraints=constraints).run()


def _parsed(raw: object, file: str) -> Spec | GridSpec:
    spec, problems = read_data(raw, file)
    if problems:
        raise GenerationError(_problems(spec, problems))
    return spec


def _problems(spec: Spec | GridSpec, earlier: Sequence[Diagnostic]) -> list[Diagnostic]:
    if isinstance(spec, Spec):
        try:
            found = examine(with_graph(spec, spec.seed), earlier).diagnostics
        except GenerationError as error:
            found = [*earlier, *error.diagnostics]
        return found if earlier else found + _starter_theme_problems(spec)
    if spec.kit and earlier:
        return list(earlier)
    try:
        derived = with_modules(spec)
        return GridProblem(derived.spec, spec.seed, (), [*earlier, *derived.problems]).warnings
    except GenerationError as error:
        return list(error.diagnostics)


def _starter_kit(spec: Spec | GridSpec) -> Kit:
    """Only here, to keep it out of every command's start-up time."""
    from .kits.starter import starter_shapes

    return starter_shapes(spec)


def _starter_theme_problems(spec: Spec) -> list[Diagnostic]:
    """Any other kit is checked by the add-on, which can read it."""
    if not spec.themes or (spec.kit and spec.kit.path):
        return []
    try:
        return [replace(it, file=spec.file) for it in theme_problems(spec, _starter_kit(spec))]
    except GenerationError as error:
        return list(error.diagnostics)


def with_modules(spec: GridSpec) -> Derived:
    """With the modules of its kit, and the warnings about those."""
    if not spec.kit:
        return Derived(spec)
    if spec.kit.path:
        message, fix = "Reading a kit's files needs Blender.", "Use the command line, or Import Spec."
        raise refusal(message, fix, "needs-blender", ("kit", "path"), spec.file)
    derived = derive_modules(spec, _starter_kit(spec))
    derived.valid_spec()
    return derived


class Search(Generic[AnyLevel]):
    """A search for a level that can be watched. Each iteration is short; to cancel, stop iterating.

    Raises `GenerationError`: here for an invalid spec, and from `run` if no level was found.
    """

    @overload
    def __init__(self: "Search[Level]", spec: Spec, seed: int | None = None) -> None: ...
    @overload
    def __init__(
        self: "Search[Level | GridLevel]",
        spec: Spec | GridSpec,
        seed: int | None = None,
        *,
        constraints: Iterable[Constraint] = (),
    ) -> None: ...
    def __init__(
        self, spec: Spec | GridSpec, seed: int | None = None, *, constraints: Iterable[Constraint] = ()
    ) -> None:
        place: Place = Place(("seed",), [])
        seed = spec.seed if seed is None else place.read(keys_of(Spec)["seed"].kind, seed) or 0
        self._job: LayoutJob | GridJob
        self.warnings: list[Diagnostic]
        if isinstance(spec, GridSpec):
            derived: Derived = with_modules(spec)
            spec = derived.spec
            self._job = GridJob(spec, seed, constraints, [*place.problems, *derived.problems])
            self.warnings = self._job.warnings
        elif list(constraints):
            raise TypeError("Constraints are for grids, and this spec is a dungeon's.")
        else:
            spec = with_graph(spec, seed)
            checked = examine(spec, place.problems)
            if errors_in(found := checked.diagnostics + _starter_theme_problems(spec)):
                raise GenerationError(found)
            self._job, self.warnings = LayoutJob(checked.problem, checked.loops, seed), found
        self._spec = spec
        self.budget: int = self._job.budget
        self._remaining = self._job.search()

    @property
    def steps(self) -> int:
        return self._job.steps

    def __iter__(self) -> Iterator[int]:
        """Yields the number of rooms or cells placed, and goes on from where an earlier loop stopped."""
        return self

    def __next__(self) -> int:
        return next(self._remaining)

    def partial(self) -> AnyLevel:
        """What is being tried. Looking does not change the result."""
        level: Any = self._job.level()
        return cast(AnyLevel, level)

    def run(self) -> AnyLevel:
        """Take the remaining steps and return the verified level."""
        for _ in self._remaining:
            pass
        spec, job = self._spec, self._job
        if reason := job.failure():
            outcome: Outcome = "impossible" if reason.code == "impossible" else "exhausted"
            raise GenerationError([*self.warnings, replace(reason, file=spec.file)], outcome)
        level: Any = job.level()
        if isinstance(job, GridJob):
            found = chain(grid_faults(cast(GridSpec, spec), level), job.own_faults())
        else:
            found = chain(faults(cast(Spec, spec), level))
        if fault := next(found, None):
            message = f"The level for seed {level.seed} failed its final check: {fault}."
            fix = "Try another seed, and report this fault in Undercroft with the spec."
            raise GenerationError([Diagnostic("internal", (), message, fix, file=spec.file)], "exhausted")
        return cast(AnyLevel, level)


def dead_ends_of(search: "Search[Any]") -> Counter[str]:
    """How often each room or cell could not be placed."""
    return search._job.dead_ends()
