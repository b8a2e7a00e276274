"""A spec or a .blend file, and the levels and files that come of it. Blender is loaded only if need be."""

import re
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...generator import Diagnostic, GenerationError, GridLevel, GridSpec, Level, Search, Spec, check
from ...generator.api import load_with
from ...generator.common.diagnostics import errors_in
from ...generator.export.gltf.container import SUFFIXES
from ...generator.export.options import ExportOptions
from ..export.data import write_data, write_plain_level

if TYPE_CHECKING:
    from bpy.types import Object

    from .headless import Blender


class Made(NamedTuple):
    """`maker` is its dungeon or fill, if it has been built in Blender."""

    spec: Spec | GridSpec
    level: Level | GridLevel
    warnings: Sequence[Diagnostic]
    maker: "Object | None" = None


class InputFile:
    """Its methods raise `GenerationError`."""

    def __init__(self, path: Path, level: str | None, overrides: Sequence[str], stack: ExitStack) -> None:
        self.path, self._is_blend = path, path.suffix.lower() == ".blend"
        self.title = (self._is_blend and level) or path.stem
        # What its levels' files are named after.
        self.stem = path.stem + re.sub(r"[^\w-]", "_", f"_{level}") if self._is_blend and level else path.stem
        self._level, self._overrides, self._stack = level, overrides, stack

    @cached_property
    def stated(self) -> Spec | GridSpec | None:
        """None for a .blend file."""
        return None if self._is_blend else load_with(self.path, self._overrides)

    @property
    def needs_blender(self) -> bool:
        return not self.stated or bool(self.stated.kit and self.stated.kit.path)

    def checked(self) -> tuple[Spec | GridSpec, list[Diagnostic]]:
        """With its warnings."""
        spec, warnings = self.stated, list[Diagnostic]()
        try:
            if not spec or self.needs_blender:
                spec, warnings = self._blender.checked_spec(self._maker())
            if errors_in(problems := [*warnings, *check(spec)]):
                raise GenerationError(problems)
        except GenerationError as error:
            raise GenerationError(self._named(error.diagnostics)) from error
        return spec, self._named(problems)

    def make(self, seed: int | None, outputs: Iterable[Path]) -> Made:
        spec, suffixes = self.stated, {it.suffix.lower() for it in outputs}
        has_pieces = spec and (spec.themes if isinstance(spec, Spec) else spec.kit)
        is_built = ".blend" in suffixes or (has_pieces and not suffixes <= {".json", ".svg"})
        if not spec or (isinstance(spec, GridSpec) and (is_built or self.needs_blender)):
            maker = self._maker()
            spec, level, warnings = self._blender.bring_up_to_date(maker, seed)
            return Made(spec, level, warnings, maker)
        search = Search(spec, seed)
        level = search.run()
        built = self._blender.new_maker(spec, level, self.title) if is_built else None
        return Made(spec, level, search.warnings, built)

    def write(self, made: Made, path: Path, options: ExportOptions) -> list[str]:
        """Returns warnings. Raises `OSError` or `RuntimeError`."""
        spec, level, _, maker = made
        if path.suffix.lower() in (".json", ".svg"):
            write_data(spec, level, self.title, path)
        elif maker:
            return self._blender.write_output(maker, options, path)
        elif path.suffix.lower() in SUFFIXES:
            return write_plain_level(spec, level, self.title, options, path)
        else:
            self._blender.render_plain_level(spec, level, self.title, path)
        return []

    def files(self) -> list[Path]:
        """What its levels depend on, besides a text spec's own keys. Call it right after `checked`."""
        used = self._blender.used_files() if self.needs_blender else []
        return [*self.named_files(), *used] if self.stated else [self.path, *used]

    def named_files(self) -> list[Path]:
        """The kit and the images that a text spec names."""
        if not (spec := self.stated):
            return []
        named = [spec.kit and spec.kit.path]
        if isinstance(spec, GridSpec):
            named += *(it.image for it in spec.modules.values()), *(spec.sample.image if spec.sample else ())
        return [spec.path(it) for it in named if it]

    def _named(self, problems: Iterable[Diagnostic]) -> list[Diagnostic]:
        return [replace(it, file=it.file or str(self.path)) for it in problems]

    def _maker(self) -> "Object":
        """In a fresh file, so that no level depends on the one before."""
        if self.stated:
            return self._blender.new_maker(self.stated, None, self.title)
        return self._blender.open_maker(self.path, self._level, self._overrides)

    @cached_property
    def _blender(self) -> "Blender":
        from .headless import Blender

        return Blender(self._stack)
