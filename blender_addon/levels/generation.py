"""The making of a level, for a dungeon or a fill, as work that the window can do in slices."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable
from itertools import count, islice
from typing import Any, Literal

from bpy.types import Object

from ...generator import Diagnostic, GenerationError, GridLevel, Level
from ...generator.common.diagnostics import refusal
from ...generator.common.garbage import without_garbage_collection
from ...generator.common.steps import finished
from ..work.errands import Signal, Work, errand
from ..work.searching import Question, answer
from .status import Inspection

# What to do about hand edits to rooms that are not locked.
Edits = Literal["REFUSE", "LOCK", "DISCARD"]

# Short enough to read out and type.
_REROLL_RANGE = 100_000
_FRAMES_PER_GEAR = 25


def rerolled(seed: int) -> int:
    """A random seed other than this one."""
    return (seed + random.randrange(1, _REROLL_RANGE)) % _REROLL_RANGE


def out_of_date() -> GenerationError:
    """The error for what needs the level to be that of its source."""
    return refusal("The level is out of date.", "Generate it first.")


class Generation(ABC):
    """The making of one level. Nothing in the scene changes before `build`.

    It holds data-blocks, so drop it on undo. It has a `question`, or a `level` that only needs building.
    """

    def __init__(self, obj: Object, seed: int, question: Question | None, level: Any) -> None:
        self.obj, self.seed, self.question, self.level = obj, seed, question, level
        # Those of the search's set-up.
        self.warnings: list[Diagnostic] = []

    def solve(self, is_brief: bool = False) -> Work[None]:
        """Finds its `level`, though a brief search may not. Raises `GenerationError`."""
        if self.question and not self.level:
            self.level, self.warnings = yield from errand("Generating", answer, self.question, is_brief)

    def solve_in_view(self, show: Callable[[Level | GridLevel], None]) -> Work[None]:
        """The same, showing each state of the search. It starts slowly and speeds up, so that it ends."""
        if not self.question:
            return
        search = self.question.search()
        for frame in count():
            placed = None
            for placed in islice(search, 1 + (frame // _FRAMES_PER_GEAR) ** 3):
                yield self.question.progress(search, placed)
            if placed is None:
                break
            show(search.partial())
            yield Signal.REDRAW
        self.level, self.warnings = search.run(), search.warnings

    @abstractmethod
    def inspect(self) -> Inspection:
        """Compares the stored level with what was read for this generation."""

    @abstractmethod
    def build(self) -> Work[list[Diagnostic]]:
        """Builds the level that was found, and returns warnings."""

    def finish(self) -> list[Diagnostic]:
        """Solves and builds at once, and returns warnings. Raises `GenerationError`."""
        with without_garbage_collection():
            finished(self.solve())
            return finished(self.build())
