"""Dungeons, as a kind of level."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ..common.diagnostics import Diagnostic, GenerationError, errors_in
from ..level_kind import LevelKind, Run
from ..scene.nodes import Node
from ..scene.summary import LevelSummary
from .checks.examine import examine
from .description import describe_dungeon, summarize_dungeon
from .dressing.themes import theme_problems
from .furnishing.spawns import spawners_by_room
from .layout.job import LayoutJob
from .level import Level
from .measures import dungeon_measures
from .plan import dungeon_svg
from .recipes.graphs import with_graph
from .spec import Spec
from .verify.rooms import faults


class DungeonKind(LevelKind[Spec, Level]):
    """A graph of rooms, which is laid out from templates."""

    placed_noun, chosen_noun = "rooms", "templates"
    searches_with_kit, level_type = False, Level

    def problems(self, earlier: Sequence[Diagnostic] = ()) -> list[Diagnostic]:
        try:
            found = examine(with_graph(self.spec, self.spec.seed), earlier, self.spec.seed).diagnostics
        except GenerationError as error:
            found = [*earlier, *error.diagnostics]
        return found if earlier else found + self._starter_theme_problems()

    def _start(
        self, seed: int, constraints: Iterable[Any], keep: Level | None, earlier: Sequence[Diagnostic]
    ) -> Run[Level]:
        if list(constraints):
            raise TypeError("Constraints are for grids, and this spec is a dungeon's.")
        spec = with_graph(self.spec, seed)
        checked = examine(spec, earlier, seed, keep)
        if errors_in(found := checked.diagnostics + self._starter_theme_problems()):
            raise GenerationError(found)
        if keep and not any(it.id in spec.rooms for it in keep.rooms):
            message, fix = "The level to keep has none of these rooms.", "Rooms are known by their names."
            found.append(Diagnostic("nothing-kept", (), message, fix, severity="warning", file=spec.file))
        job = LayoutJob(checked.problem, checked.loops, seed, keep)
        return Run(job, found, partial(faults, spec), spec.file)

    def describe(self, level: Level) -> list[Node]:
        return describe_dungeon(self.spec, level, self.starter_shapes() if self.has_pieces() else {})

    def summary(self, level: Level) -> LevelSummary:
        return summarize_dungeon(level, self.spec.build, self.spec.player)

    def plan_svg(self, level: Level, title: str) -> str:
        return dungeon_svg(level, title, self.spec.build.cell_size, self.spawners(level))

    def spawners(self, level: Level) -> dict[str, Counter[str]]:
        asked = spawners_by_room(with_graph(self.spec, level.seed), level)
        return {name: Counter(it.rule for it in own) for name, own in asked.items()}

    def measures(self, level: Level) -> tuple[float, float, int]:
        return dungeon_measures(self.spec, level)

    def choices(self) -> Iterable[str]:
        return self.spec.templates

    def uses(self, level: Level) -> Iterable[str]:
        return (room.template for room in level.rooms)

    def is_own(self, level: object) -> bool:
        return isinstance(level, Level) and all(
            room.form or room.template in self.spec.templates for room in level.rooms
        )

    def contents(self) -> str:
        if self.spec.recipe:
            return f"the recipe, as it comes out for seed {self.spec.seed}"
        return f"{len(self.spec.rooms)} rooms and {len(self.spec.connections)} connections"

    def wanted_pieces(self) -> set[str]:
        return self.spec.pieces

    def usual_starter_set(self) -> str:
        return "Dungeon"

    def _starter_theme_problems(self) -> list[Diagnostic]:
        """Checks the themes against the starter kit.

        Any other kit is checked by the add-on, which reads it.
        """
        spec = self.spec
        if not (spec.themes or spec.pieces) or (spec.kit and spec.kit.paths):
            return []
        try:
            return [replace(it, file=spec.file) for it in theme_problems(spec, self.starter_shapes())]
        except GenerationError as error:
            return list(error.diagnostics)
