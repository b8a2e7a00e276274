"""Grids, as a kind of level."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any

from ..common.diagnostics import Diagnostic, GenerationError, refusal
from ..level_kind import LevelKind, Run
from ..scene.nodes import Node
from ..scene.summary import LevelSummary
from .cells import kit_frame
from .description import describe_grid
from .level import GridLevel
from .measures import grid_measures
from .modules.deriving import Derived, derive_modules
from .plan import grid_svg
from .scattering import scatter_nodes
from .spec import GridSpec
from .verify.cells import grid_faults
from .wfc.endless import WindowJob
from .wfc.job import GridJob
from .wfc.problem import GridProblem


class GridKind(LevelKind[GridSpec, GridLevel]):
    """A grid of cells, which Wave Function Collapse fills with modules."""

    placed_noun, chosen_noun = "cells", "modules"
    searches_with_kit, level_type = True, GridLevel

    def problems(self, earlier: Sequence[Diagnostic] = ()) -> list[Diagnostic]:
        if self.spec.kit and earlier:
            return list(earlier)
        try:
            derived = self._derived
            if derived.spec.grid.endless:
                return WindowJob(derived.spec, self.spec.seed, [*earlier, *derived.problems]).warnings
            return GridProblem(derived.spec, self.spec.seed, (), [*earlier, *derived.problems]).warnings
        except GenerationError as error:
            return list(error.diagnostics)

    def _start(
        self, seed: int, constraints: Iterable[Any], keep: GridLevel | None, earlier: Sequence[Diagnostic]
    ) -> Run[GridLevel]:
        spec = self.resolved()
        if spec.grid.endless:
            if list(constraints):
                raise refusal(
                    "An endless grid takes no constraints from a program.",
                    "Give it a border.",
                    file=spec.file,
                )
            window = WindowJob(spec, seed, [*earlier, *self._derived.problems])
            return Run(window, window.warnings, partial(grid_faults, spec), spec.file)
        job = GridJob(spec, seed, constraints, keep, [*earlier, *self._derived.problems])

        def faults(level: GridLevel) -> Iterator[str]:
            yield from grid_faults(spec, level)
            yield from job.own_faults()

        return Run(job, job.warnings, faults, spec.file)

    def describe(self, level: GridLevel) -> list[Node]:
        spec, frame = self.resolved(), kit_frame(self.spec)
        kit = self.starter_shapes() if self.spec.kit else {}
        return describe_grid(spec, level, kit, frame) + scatter_nodes(spec, level, kit, frame)

    def summary(self, level: GridLevel) -> LevelSummary:
        return LevelSummary(level.seed, self.spec.player)

    def plan_svg(self, level: GridLevel, title: str) -> str:
        return grid_svg(self.resolved(), level, title)

    def measures(self, level: GridLevel) -> tuple[float, float, int]:
        return grid_measures(self.resolved(), level)

    def choices(self) -> Iterable[str]:
        return self.resolved().modules

    def uses(self, level: GridLevel) -> Iterable[str]:
        return (tile.module for _, tile in level.placed())

    def is_own(self, level: object) -> bool:
        spec = self.resolved()
        if not isinstance(level, GridLevel) or level.cells.shape[::-1] != tuple(spec.grid.extent):
            return False
        if level.origin != spec.grid.origin:
            return False
        # A sample may bring modules that the spec does not list.
        return bool(spec.sample) or set(self.uses(level)) <= set(spec.modules)

    def contents(self) -> str:
        return f"the grid of {' x '.join(map(str, self.spec.grid.extent))} cells"

    def wanted_pieces(self) -> set[str] | None:
        spec = self.spec
        if spec.kit and spec.kit.listed:
            return {*spec.modules, *(it for rule in spec.scatter.values() for it in rule.pieces)}
        return None if spec.kit else set()

    def usual_starter_set(self) -> str:
        return "Hex Meadow" if self.spec.grid.shape == "hex" else "Ruins"

    def images(self) -> list[str]:
        of_modules = [module.image for module in self.spec.modules.values() if module.image]
        of_fields = [it.image for it in self.spec.fields.values() if it.image]
        return [*of_modules, *of_fields, *(self.spec.sample.image if self.spec.sample else ())]

    def resolved(self) -> GridSpec:
        return self._derived.spec

    @cached_property
    def _derived(self) -> Derived:
        """The spec with the modules of its kit, and the warnings about those."""
        spec = self.spec
        if not spec.kit:
            return Derived(spec)
        self.refuse_kit_in_files()
        derived = derive_modules(spec, self.starter_shapes())
        derived.valid_spec()
        return derived
