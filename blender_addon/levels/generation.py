"""A search that the window can run in slices, for a dungeon or a fill."""

import random
import time
from abc import ABC, abstractmethod
from typing import Any, Literal

from bpy.types import Object

from ...generator import Diagnostic, GenerationError, GridLevel, Level, Search
from ...generator.common.diagnostics import refusal
from .status import Inspection

# What to do about hand edits to rooms that are not locked.
Edits = Literal["REFUSE", "LOCK", "DISCARD"]

# Short enough to read out and type.
_REROLL_RANGE = 100_000


def rerolled(seed: int) -> int:
    """A random seed other than this one."""
    return (seed + random.randrange(1, _REROLL_RANGE)) % _REROLL_RANGE


def out_of_date() -> GenerationError:
    """The error for what needs the level to be that of its source."""
    return refusal("The level is out of date.", "Generate it first.")


class Generation(ABC):
    """The making of one level. Nothing in the scene changes before `finish`.

    It holds data-blocks, so drop it on undo. There is no `search` if the stored level only needs
    building again.
    """

    def __init__(self, obj: Object, seed: int, search: "Search[Any] | None", whole: str) -> None:
        self.obj, self.seed, self.search, self._whole = obj, seed, search, whole
        # Then the artist has had a turn, and may have changed the scene.
        self.was_paused = False
        self._placed = 0

    def advance(self, seconds: float, most_steps: int | None = None) -> bool:
        """Search for about this long. True once there is nothing left but to `finish`."""
        deadline = time.perf_counter() + seconds
        for steps, placed in enumerate(self.search or (), 1):
            self._placed = placed
            if steps == most_steps or time.perf_counter() > deadline:
                self.was_paused = True
                return False
        return True

    def partial(self) -> Level | GridLevel | None:
        """The level that the search is trying."""
        return self.search.partial() if self.search else None

    def progress(self) -> str:
        """How far the search is, for the status bar."""
        spent = self.search.steps / self.search.budget if self.search else 0
        return f"{self._placed} of {self._whole} placed, {spent:.0%} of the search budget used"

    @abstractmethod
    def inspect(self) -> Inspection:
        """Compares the stored level with what was read for this generation."""

    @abstractmethod
    def finish(self) -> list[Diagnostic]:
        """Build the level, and return warnings. Raises `GenerationError`."""
