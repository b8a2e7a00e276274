"""How the search fares over many seeds."""

import statistics
import time
from collections import Counter
from collections.abc import Iterator

from .api import kind_of
from .common.diagnostics import GenerationError
from .common.steps import Steps
from .dungeon.spec import Spec
from .grid.spec import GridSpec

Rows = list[tuple[str, str]]

_MOST_LISTED = 8


class Tally:
    """Counts what comes of searching one spec with seed after seed."""

    def __init__(self, spec: Spec | GridSpec) -> None:
        self._kind = kind_of(spec)
        self.failed: list[int] = []
        self._seconds: list[float] = []
        self._uses, self._dead_ends = Counter(dict.fromkeys(self._kind.choices(), 0)), Counter[str]()

    def trial(self, seed: int) -> Iterator[None]:
        """Searches with one seed, and yields after each step. The time between steps does not count."""
        spent, start, run = 0.0, time.perf_counter(), None
        try:
            run = self._kind.start(seed)
            for _ in run.remaining:
                spent += time.perf_counter() - start
                yield
                start = time.perf_counter()
            level = run.finish()
        except GenerationError:
            level = None
        self._seconds.append(spent + time.perf_counter() - start)
        if run:
            self._dead_ends.update(run.job.dead_ends())
        if level:
            self._uses.update(self._kind.uses(level))
        else:
            self.failed.append(seed)

    def tables(self) -> dict[str, Rows]:
        """Labels and figures, by heading. There must have been a trial."""
        tried, seconds = len(self._seconds), sorted(self._seconds)
        solved = tried - len(self.failed)
        search = [("Solved", f"{solved:,} of {tried:,} ({solved * 1000 // tried / 10:g}%)")]
        if self.failed:
            more = ", ..." * (len(self.failed) > _MOST_LISTED)
            search.append(("Failed seeds", ", ".join(map(str, self.failed[:_MOST_LISTED])) + more))
        times = statistics.median(seconds), seconds[-1 - tried // 10], seconds[-1]
        search += zip(("Median time", "9 in 10 within", "Longest"), map(_duration, times), strict=True)
        total, stuck = self._uses.total(), self._dead_ends.most_common(_MOST_LISTED)
        uses = self._uses.most_common() if total else []
        tables = {
            "Search": search,
            f"{self._kind.chosen_noun.title()} per level": [
                (name, f"{count / solved:,.1f} ({count / total:.0%})" if count else "never")
                for name, count in uses
            ],
            f"{self._kind.placed_noun.title()} that fail most": [
                (name, f"{count / tried:,.2f} per seed") for name, count in stuck if count
            ],
        }
        return {heading: rows for heading, rows in tables.items() if rows}


def with_trial(tally: Tally, seed: int) -> Steps[Tally]:
    """The tally after a trial of one more seed."""
    yield from tally.trial(seed)
    return tally


def _duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"
