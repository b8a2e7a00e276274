"""How the search fares over many seeds."""

import statistics
import time
from collections import Counter
from collections.abc import Iterator

from .api import Search, dead_ends_of, with_modules
from .common.diagnostics import GenerationError
from .dungeon.level import Level
from .dungeon.spec import Spec
from .grid.level import GridLevel
from .grid.spec import GridSpec

Rows = list[tuple[str, str]]

_MOST_LISTED = 8


class Tally:
    def __init__(self, spec: Spec | GridSpec) -> None:
        self._spec = with_modules(spec).spec if isinstance(spec, GridSpec) else spec
        self.failed: list[int] = []
        self._seconds: list[float] = []
        names = self._spec.templates if isinstance(self._spec, Spec) else self._spec.modules
        self._uses, self._dead_ends = Counter(dict.fromkeys(names, 0)), Counter[str]()

    def trial(self, seed: int) -> Iterator[None]:
        """Yields after each step. The time between steps does not count."""
        spent, start, search = 0.0, time.perf_counter(), None
        try:
            search = Search(self._spec, seed)
            for _ in search:
                spent += time.perf_counter() - start
                yield
                start = time.perf_counter()
            level = search.run()
        except GenerationError:
            level = None
        self._seconds.append(spent + time.perf_counter() - start)
        self._dead_ends.update(dead_ends_of(search) if search else ())
        if isinstance(level, Level):
            self._uses.update(it.template for it in level.rooms)
        elif isinstance(level, GridLevel):
            self._uses.update(tile.module for _, tile in level.placed())
        else:
            self.failed.append(seed)

    def tables(self) -> dict[str, Rows]:
        """Labels and figures, by heading. There must have been a trial."""
        tried, seconds = len(self._seconds), sorted(self._seconds)
        solved, is_dungeon = tried - len(self.failed), isinstance(self._spec, Spec)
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
            f"{'Templates' if is_dungeon else 'Modules'} per level": [
                (name, f"{count / solved:,.1f} ({count / total:.0%})" if count else "never")
                for name, count in uses
            ],
            f"{'Rooms' if is_dungeon else 'Cells'} that fail most": [
                (name, f"{count / tried:,.2f} per seed") for name, count in stuck if count
            ],
        }
        return {heading: rows for heading, rows in tables.items() if rows}


def _duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"
