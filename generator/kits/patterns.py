"""Picks pieces by patterns such as "wall_*"."""

from collections.abc import Iterable
from fnmatch import fnmatchcase


def is_pattern(word: str) -> bool:
    """Whether a word has a wildcard."""
    return any(it in word for it in "*?[")


def matches(patterns: Iterable[str], name: str, folder: str = "") -> bool:
    """Whether any pattern fits a piece's name, or that after the folders or groups that it is in.

    A name also stands for itself, whatever signs it holds.
    """
    parts = [*filter(None, folder.split("/")), name]
    ends = ["/".join(parts[it:]).casefold() for it in range(len(parts))]
    return any(
        it == name or ((is_pattern(it) or "/" in it) and any(fnmatchcase(end, it.casefold()) for end in ends))
        for it in patterns
    )


def matching(patterns: Iterable[str], names: Iterable[str]) -> list[str]:
    """The names that any pattern fits. One that is a name itself fits no other."""
    names, patterns = list(names), set(patterns)
    wild = patterns.difference(names)
    return [it for it in names if it in patterns or matches(wild, it)]
