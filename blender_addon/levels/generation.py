"""A search that the window can run in slices, for a dungeon or a fill."""

import time
from abc import ABC, abstractmethod
from typing import Any

from bpy.types import Object

from ...generator import Diagnostic, GridLevel, Level, Search


class Generation(ABC):
    """Nothing in the scene changes before `finish`. It holds data-blocks, so drop it on undo.

    There is no `search` if the stored level only needs building again.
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
        return self.search.partial() if self.search else None

    def progress(self) -> str:
        spent = self.search.steps / self.search.budget if self.search else 0
        return f"{self._placed} of {self._whole} placed, {spent:.0%} of the search budget used"

    @abstractmethod
    def finish(self) -> list[Diagnostic]:
        """Build the level, and return warnings. Raises `GenerationError`."""
