"""The one problem type, and the exception that carries problems."""

import difflib
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

KeyPath = tuple[str | int, ...]
Outcome = Literal["invalid", "exhausted", "impossible"]

_MOST_NAMES_LISTED = 12
_LONGEST_QUOTE = 80


@dataclass(frozen=True)
class Diagnostic:
    """One problem with a spec or a search, and how to fix it.

    `subject` is the path of the spec key at fault. `rooms`, `templates` and `cells` say where to look.
    Where `message` or `fix` refers to the spec, it is a `Message`, which an interface can reword.
    """

    code: str
    subject: KeyPath
    message: str
    fix: str
    rooms: tuple[str, ...] = ()
    templates: tuple[str, ...] = ()
    severity: Literal["error", "warning"] = "error"
    file: str = ""
    cells: tuple[tuple[int, int, int], ...] = ()

    def __str__(self) -> str:
        place = [part for part in (self.file, self.severity, _dotted(self.subject)) if part]
        return f"{': '.join(place)}: {self.message}\n  fix: {self.fix}"


class GenerationError(Exception):
    """No level was made: the input is `invalid`, the budget `exhausted` or a solution `impossible`."""

    def __init__(self, diagnostics: Iterable[Diagnostic], outcome: Outcome = "invalid") -> None:
        self.diagnostics = tuple(diagnostics)
        self.outcome = outcome
        super().__init__(self.diagnostics, outcome)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def refusal(
    message: str, fix: str, code: str = "refused", subject: KeyPath = (), file: Path | str = ""
) -> GenerationError:
    """An error to raise for a single problem."""
    return GenerationError([Diagnostic(code, subject, message, fix, file=str(file))])


def errors_in(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """The problems that are errors, not warnings."""
    return [problem for problem in diagnostics if problem.severity == "error"]


def quote(value: object) -> str:
    """A user's value on one short line, with control characters escaped."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "..."


def listed(names: Sequence[str]) -> str:
    """Quote names and join them as in a sentence. A long list is cut short."""
    shown = [quote(name) for name in names[:_MOST_NAMES_LISTED]]
    if len(names) > len(shown):
        shown.append(f"{len(names) - len(shown)} more")
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


def no_effect(subject: KeyPath, message: str, fix: str) -> Diagnostic:
    """A warning of a setting that is valid, but changes nothing."""
    return Diagnostic("no-effect", subject, message, fix, severity="warning")


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` most likely misspells."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    matches = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    return by_folded[matches[0]] if matches else None


def _dotted(path: KeyPath) -> str:
    text = ""
    for part in path:
        if isinstance(part, int):
            text += f"[{part}]"
        else:
            text += "." + (part if re.fullmatch(r"[\w-]{1,80}", part) else quote(part))
    return text.removeprefix(".")


def bad(subject: KeyPath, message: str, fix: str) -> Diagnostic:
    """A problem with the code `bad-value`."""
    return Diagnostic("bad-value", subject, message, fix)
