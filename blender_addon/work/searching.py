"""The search for a level, as an errand."""

import math
from collections.abc import Generator, Sequence
from typing import Any, NamedTuple

from ...generator import Diagnostic, GridSpec, Search, Spec
from ...generator.grid.wfc.constraint import Constraint

# A brief search takes at most so many steps, and some more for each room or cell that it has placed.
_BRIEF_STEPS, _BRIEF_STEPS_PER_PLACED = 3000, 10


class Question(NamedTuple):
    """What is to be searched for. `whole` is all that is to be placed, such as "12 rooms"."""

    spec: Spec | GridSpec
    whole: str
    keep: Any = None
    constraints: Sequence[Constraint] = ()

    def search(self) -> "Search[Any]":
        """Sets the search up. Raises `GenerationError`."""
        return Search(self.spec, self.spec.seed, constraints=self.constraints, keep=self.keep)

    def progress(self, search: "Search[Any]", placed: int) -> str:
        """How far a search is, for the status bar."""
        spent = search.steps / search.budget
        return f"Generating: {placed} of {self.whole} placed, {spent:.0%} of the search budget used"


def answer(question: Question, is_brief: bool) -> Generator[str, None, tuple[Any, list[Diagnostic]]]:
    """The verified level and the warnings. A brief search may give no level. Raises `GenerationError`."""
    search, most_placed = question.search(), 0
    for placed in search:
        most_placed = max(most_placed, placed)
        if search.steps > (_BRIEF_STEPS + _BRIEF_STEPS_PER_PLACED * most_placed if is_brief else math.inf):
            return None, search.warnings
        yield question.progress(search, placed)
    return search.run(), search.warnings
