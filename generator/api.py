"""The entry points: read a spec, check it, search for a level, and export it."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar, cast, overload

from .common.diagnostics import Diagnostic, GenerationError, listed, refusal
from .common.garbage import without_garbage_collection
from .dungeon.kind import DungeonKind
from .dungeon.level import Level
from .dungeon.spec import Spec
from .export.options import ExportOptions
from .grid.kind import GridKind
from .grid.level import GridLevel
from .grid.spec import GridSpec
from .grid.wfc.constraint import Constraint
from .level_kind import LevelKind
from .schema.files import read_extended
from .schema.overrides import apply_overrides
from .spec_reading import read_data

AnyLevel = TypeVar("AnyLevel", Level, GridLevel, Level | GridLevel)


def kind_of(spec: Spec | GridSpec) -> LevelKind[Any, Any]:
    """The spec behind the interface that dungeons and grids share."""
    return GridKind(spec) if isinstance(spec, GridSpec) else DungeonKind(spec)


def load(path: str | os.PathLike[str]) -> Spec | GridSpec:
    """Read a TOML or JSON spec. If a value cannot be read, raises `GenerationError` with all problems."""
    return _parsed(read_extended(Path(path)), str(path))


def load_with(path: Path, overrides: Sequence[str]) -> Spec | GridSpec:
    """Read a spec file, with some of its keys set by texts such as "build.cell_size=4"."""
    apply_overrides(raw := read_extended(path), overrides)
    return _parsed(raw, str(path))


def parse(data: Mapping[str, Any]) -> Spec | GridSpec:
    """Read a spec from the data that a spec file would hold. Raises as `load` does."""
    return _parsed(data, "")


def parse_dungeon(data: Mapping[str, Any]) -> Spec:
    """Read a spec from data that is known to hold no grid."""
    return cast(Spec, parse(data))


def check(spec: Spec | GridSpec) -> list[Diagnostic]:
    """Every problem that can be found without searching."""
    return kind_of(spec).problems()


@overload
def generate(spec: Spec, seed: int | None = None, *, keep: Level | None = None) -> Level: ...
@overload
def generate(
    spec: GridSpec,
    seed: int | None = None,
    *,
    constraints: Iterable[Constraint] = (),
    keep: GridLevel | None = None,
) -> GridLevel: ...
def generate(
    spec: Spec | GridSpec,
    seed: int | None = None,
    *,
    constraints: Iterable[Constraint] = (),
    keep: Level | GridLevel | None = None,
) -> Level | GridLevel:
    """The level for this seed, or for the spec's own. Raises `GenerationError`.

    With a level to `keep`, it is that level, changed as little as the spec allows.
    """
    with without_garbage_collection():
        return Search(spec, seed, constraints=constraints, keep=keep).run()


def export_level(
    spec: Spec | GridSpec,
    level: Level | GridLevel,
    path: str | os.PathLike[str],
    *,
    engine: str = "generic",
    merge: str = "none",
    chunk_size: float = 32.0,
    split: bool = False,
    lightmap: bool = False,
    textures: str | os.PathLike[str] = "",
) -> list[Diagnostic]:
    """Write a level of this spec as .glb, .gltf, .svg or .json, with no Blender, and return warnings.

    Raises `GenerationError` for what cannot be exported, and `OSError` if the file cannot be written.
    """
    # Imported late, since a program that only searches need not wait for the exporter to load.
    from .outputs import DATA_SUFFIXES, SUFFIXES, write_level

    kind, target = kind_of(spec), Path(path)
    options = ExportOptions(engine, merge, chunk_size, split, lightmap=lightmap, textures=os.fspath(textures))
    if problems := list(options.problems()):
        raise GenerationError(problems)
    if target.suffix.lower() not in SUFFIXES:
        message, fix = "This kind of file cannot be written.", f"End its name with one of {listed(SUFFIXES)}."
        raise refusal(message, fix, "bad-suffix", file=target)
    if kind.has_pieces() and target.suffix.lower() not in DATA_SUFFIXES:
        kind.refuse_kit_in_files()
    if not kind.is_own(level):
        message, fix = "The level was not made from this spec.", "Pass the spec that it was generated from."
        raise refusal(message, fix, "bad-value", file=spec.file)
    return write_level(kind, level, Path(spec.file or target).stem, target, options)


def _parsed(raw: object, file: str) -> Spec | GridSpec:
    spec, problems = read_data(raw, file)
    if spec.extends:
        message = (
            "Only a spec that is loaded from a file can extend another, by the key extends in lower case."
        )
        raise refusal(message, "Use `load`, or put both into one.", "bad-value", ("extends",), file)
    if problems:
        raise GenerationError(kind_of(spec).problems(problems))
    return spec


class Search(Generic[AnyLevel]):
    """A search for a level that can be watched. Each iteration is short; to cancel, stop iterating.

    Raises `GenerationError`: here for an invalid spec, and from `run` if no level was found.
    """

    @overload
    def __init__(
        self: "Search[Level]", spec: Spec, seed: int | None = None, *, keep: Level | None = None
    ) -> None: ...
    @overload
    def __init__(
        self: "Search[Level | GridLevel]",
        spec: Spec | GridSpec,
        seed: int | None = None,
        *,
        constraints: Iterable[Constraint] = (),
        keep: Level | GridLevel | None = None,
    ) -> None: ...
    def __init__(
        self,
        spec: Spec | GridSpec,
        seed: int | None = None,
        *,
        constraints: Iterable[Constraint] = (),
        keep: Level | GridLevel | None = None,
    ) -> None:
        self._run = kind_of(spec).start(seed, constraints, keep)
        self.warnings: list[Diagnostic] = self._run.warnings

    @property
    def budget(self) -> int:
        """The most steps that it will take, as far as is known."""
        return self._run.job.budget

    @property
    def steps(self) -> int:
        """The number of steps taken so far."""
        return self._run.job.steps

    def __iter__(self) -> Iterator[int]:
        """Yields the number of rooms or cells placed, and goes on from where an earlier loop stopped."""
        return self

    def __next__(self) -> int:
        return next(self._run.remaining)

    def partial(self) -> AnyLevel:
        """The level that is being tried. Looking does not change the result."""
        return cast(AnyLevel, self._run.job.level())

    def run(self) -> AnyLevel:
        """Take the remaining steps and return the verified level."""
        return cast(AnyLevel, self._run.finish())
