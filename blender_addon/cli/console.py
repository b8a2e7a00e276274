"""Exit statuses and messages."""

import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ...generator import Diagnostic

DONE, NO_SOLUTION, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130

_BAR = 24


def say(message: str) -> None:
    """Print a line to standard error."""
    print(message, file=sys.stderr)


def report(problems: Iterable["Diagnostic"], source: Path | str) -> None:
    """Print problems. One that names no file is put down to `source`."""
    for problem in problems:
        say(str(replace(problem, file=problem.file or str(source))))


class Progress:
    """A bar that is redrawn in a terminal, and gets a line for each tenth in a log."""

    def __init__(self, total: int) -> None:
        self._total, self._count, self._failed = total, 0, 0
        self._is_live = sys.stderr.isatty()

    def note(self, message: str) -> None:
        """Print a line without garbling the bar."""
        say(f"\r{'':{_BAR + 40}}\r" * self._is_live + message)

    def advance(self, has_failed: bool) -> None:
        """Count one more finished task, and show the bar."""
        self._count, self._failed = self._count + 1, self._failed + has_failed
        count, total = self._count, self._total
        line = f"[{'#' * (_BAR * count // total):{_BAR}}] {count:,}/{total:,}"
        line += f", {self._failed:,} failed" * bool(self._failed)
        if self._is_live:
            print(f"\r{line}", end="\n" * (count == total), file=sys.stderr, flush=True)
        elif 10 * count // total > 10 * (count - 1) // total:
            say(line)
