"""A spec or a .blend file, and the levels and files that come of it. Blender is loaded only if need be."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ...generator import Diagnostic, GenerationError, GridLevel, GridSpec, Level, Spec, check
from ...generator.api import kind_of, load_with
from ...generator.common.diagnostics import errors_in, refusal
from ...generator.common.plane import Box
from ...generator.common.steps import finished
from ...generator.export.gltf.container import SUFFIXES as GLTF_SUFFIXES
from ...generator.export.options import ExportOptions
from ...generator.grid.spec import MAX_WORLD
from ...generator.level_kind import LevelKind
from ...generator.outputs import DATA_SUFFIXES, walk_described, write_level
from ...generator.schema.files import extended_by, read_file
from .sharing import write_shared

if TYPE_CHECKING:
    from ..levels.source import LevelSource
    from .headless import Blender


class Made(NamedTuple):
    """A level with its spec and its warnings. `source` is its dungeon or fill, if it was built in Blender."""

    kind: LevelKind[Any, Any]
    level: Level | GridLevel
    warnings: Sequence[Diagnostic]
    source: "LevelSource | None" = None


class InputFile:
    """The spec or .blend file that a command was given. Its methods raise `GenerationError`."""

    def __init__(self, path: Path, level: str | None, overrides: Sequence[str], stack: ExitStack) -> None:
        self.path, self._is_blend = path, path.suffix.lower() == ".blend"
        self.title = (self._is_blend and level) or path.stem
        # What its levels' files are named after.
        self.stem = path.stem + re.sub(r"[^\w-]", "_", f"_{level}") if self._is_blend and level else path.stem
        self._level, self._overrides, self._stack = level, overrides, stack

    @cached_property
    def stated(self) -> Spec | GridSpec | None:
        """The spec that it holds, or None for a .blend file."""
        return None if self._is_blend else load_with(self.path, self._overrides)

    @cached_property
    def _kind(self) -> LevelKind[Any, Any] | None:
        return kind_of(self.stated) if self.stated else None

    @property
    def needs_blender(self) -> bool:
        """Whether only Blender can read it or its kit."""
        return not self.stated or bool(self.stated.kit and self.stated.kit.paths)

    def windows(self, region: Box | None, side: int | None) -> Iterator[Box]:
        """The first and last cells of a region of its endless grid, or of the chunks that it is cut into.

        Chunks lie on multiples of their side, so that those of any two regions fit together.
        """
        spec = self.stated or self._source().stated_spec()[0]
        if not (isinstance(spec, GridSpec) and spec.grid.endless):
            raise refusal(
                "Only an endless grid has regions and chunks.",
                "Add endless = true to [grid].",
                file=self.path,
            )
        (west, south), (width, depth, _) = spec.grid.origin, spec.grid.extent
        x0, y0, x1, y1 = region or (west, south, west + width - 1, south + depth - 1)
        if max(map(abs, (x0, y0, x1, y1))) > MAX_WORLD:
            raise refusal(
                "The region lies too far out.",
                f"Stay within {MAX_WORLD:,} cells of the origin.",
                "over-limit",
            )
        if not side:
            yield x0, y0, x1, y1
            return
        for y in range(y0 - y0 % side, y1 + 1, side):
            yield from ((x, y, x + side - 1, y + side - 1) for x in range(x0 - x0 % side, x1 + 1, side))

    def within(self, window: Box) -> "InputFile":
        """The same file, for one window of its endless grid."""
        spec, (x0, y0, x1, y1) = self.stated or self._source().stated_spec()[0], window
        assert isinstance(spec, GridSpec)
        size = x1 - x0 + 1, y1 - y0 + 1, spec.grid.extent[2]
        overrides = *self._overrides, f"grid.origin={[x0, y0]}", f"grid.size={list(size)}"
        found = InputFile(self.path, self._level, overrides, self._stack)
        if self.stated:
            found.stated = replace(spec, grid=replace(spec.grid, origin=(x0, y0), size=size))
        return found

    def checked(self) -> tuple[Spec | GridSpec, list[Diagnostic]]:
        """Its spec and the warnings about that, if it has no error."""
        spec, problems = self.stated, list[Diagnostic]()
        try:
            if self.needs_blender:
                inspection = finished(self._source().inspect())
                spec, problems = inspection.spec, list(inspection.problems)
            if not spec or errors_in(problems := problems + check(spec)):
                raise GenerationError(problems)
        except GenerationError as error:
            raise GenerationError(self._named(error.diagnostics)) from error
        return spec, self._named(problems)

    def make(
        self,
        seed: int | None,
        outputs: Iterable[Path],
        keep: Level | GridLevel | None = None,
        has_view: bool = False,
    ) -> Made:
        """The level for a seed. It is built in Blender only if a view or one of these outputs needs that."""
        kind, suffixes = self._kind, {it.suffix.lower() for it in outputs}
        if not kind or (self.needs_blender and kind.searches_with_kit):
            source = self._source()
            if keep:
                kind_of(source.spec_type()).refuse_to_keep(keep)
            spec, level, warnings = source.bring_up_to_date(
                keep.seed if keep and seed is None else seed, keep
            )
            return Made(kind_of(spec), level, warnings, source)
        run = kind.start(seed, keep=keep)
        level, from_scene = run.finish(), {".blend"}
        if kind.has_pieces():
            from_scene |= {".png", *GLTF_SUFFIXES} if self.needs_blender else {".png"}
        is_built = has_view or suffixes & from_scene
        built = self._blender.new_source(kind.spec, level, self.title) if is_built else None
        return Made(kind, level, [*run.warnings, *(built.stored_level().warnings if built else ())], built)

    def write(self, made: Made, path: Path, options: ExportOptions, jobs: int = 1) -> list[Diagnostic]:
        """Writes one output, and returns warnings. Raises `OSError` or `RuntimeError`."""
        kind, level, _, source = made
        suffix = path.suffix.lower()
        if suffix in DATA_SUFFIXES:
            return write_level(kind, level, self.title, path)
        if suffix in GLTF_SUFFIXES and not (source and self.needs_blender):
            return write_shared(kind, level, self.title, path, options, jobs)
        if source:
            return self._blender.write_output(source, options, path)
        self._blender.render_nodes(kind.describe(level), self.title, path)
        return []

    def write_view(self, made: Made, room: str | None, path: Path) -> None:
        """Renders a room from the player's eye, or with None a sheet of them all."""
        assert made.source
        self._blender.write_view(made.source, room, path)

    def walk_unless_exported(self, made: Made, outputs: Iterable[Path], engine: str) -> list[Diagnostic]:
        """Walks a level and returns warnings, unless one of its outputs is glTF, whose export has done so."""
        if any(it.suffix.lower() in GLTF_SUFFIXES for it in outputs):
            return []
        if not self.needs_blender:
            return walk_described(made.kind, made.level, engine)
        return self._blender.walk(
            made.source or self._blender.new_source(made.kind.spec, made.level, self.title), engine
        )

    def files(self) -> list[Path]:
        """What its levels depend on, besides a text spec's own keys. Call it right after `checked`."""
        used = self._blender.used_files() if self.needs_blender else []
        return [*self.named_files(), *used] if self.stated else [self.path, *used]

    def named_files(self) -> list[Path]:
        """The kit, the images and the other spec that a text spec names."""
        if not (kind := self._kind):
            return []
        extended = [name for name in [extended_by(read_file(self.path))] if name]
        return [
            kind.spec.path(it)
            for it in (*(kind.spec.kit.paths if kind.spec.kit else ()), *kind.images(), *extended)
        ]

    def _named(self, problems: Iterable[Diagnostic]) -> list[Diagnostic]:
        return [replace(it, file=it.file or str(self.path)) for it in problems]

    def _source(self) -> "LevelSource":
        """Its dungeon or fill in a fresh file, so that no level depends on the one before."""
        if self.stated:
            return self._blender.new_source(self.stated, None, self.title)
        return self._blender.open_source(self.path, self._level, self._overrides)

    @cached_property
    def _blender(self) -> "Blender":
        from .headless import Blender

        return Blender(self._stack)


def refuse_replacing(inputs: Sequence[Path], outputs: Iterable[Path]) -> None:
    """Refuses, with `GenerationError`, an output that is one of the inputs."""
    for path in (it for it in outputs if it.exists()):
        if any(it.exists() and it.samefile(path) for it in inputs):
            raise refusal(
                "This output would replace a file that it is made from.", "Choose another name.", file=path
            )
