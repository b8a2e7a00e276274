"""What was made of a kit: a spec with comments, and a verdict on each piece."""

import json
import textwrap
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import tomlkit

from ..common.diagnostics import Diagnostic
from ..schema.shared_keys import FORMAT

Data = dict[str, Any]

_LINE = 110


class Section(NamedTuple):
    """One table of a spec. `notes` are comments, by the key that each stands over or by "" for the table."""

    path: tuple[str, ...]
    keys: Data
    notes: Mapping[str, str] = {}


@dataclass
class Guess:
    """A guess at a kit. `kit` has the keys of that table, but for the path.

    A verdict is a use such as "wall", and may go on after a colon. The first section is the top level.
    """

    summary: str
    kit: Data
    sections: list[Section]
    verdicts: dict[str, str]
    warnings: list[Diagnostic] = field(default_factory=list)

    def source(self, paths: Sequence[str], only: Sequence[str] = (), skip: Sequence[str] = ()) -> Data:
        """The keys that say where the kit is. A spec that names its pieces needs no patterns."""
        source: Data = {"path": paths[0] if len(paths) == 1 else list(paths)}
        return (
            source | {"only": list(only) or "*", "skip": [*skip, *self.kit["skip"]]}
            if "skip" in self.kit
            else source
        )

    def toml(self, source: Data) -> str:
        """The spec's text. `source` has the keys that say where the kit is."""
        top, *rest = self.sections
        sections = [
            Section((), {"format": FORMAT, "seed": 1, **top.keys}, {"": self.summary, **top.notes}),
            Section(("kit",), source | {key: it for key, it in self.kit.items() if key not in source}),
            *rest,
        ]
        return "\n\n".join("\n".join(_lines(it)) for it in sections if it.keys) + "\n"

    def data(self, source: Data) -> Data:
        """The same as data."""
        return tomllib.loads(self.toml(source))


def _lines(section: Section) -> Iterator[str]:
    yield from _comment(section.notes.get("", ""))
    if section.path:
        yield f"[{'.'.join(map(_key, section.path))}]"
    for key, value in section.keys.items():
        yield from _comment(section.notes.get(key, ""))
        line = f"{_key(key)} = {_value(value)}"
        yield f"{_key(key)} = {_in_rows(value)}" if len(line) > _LINE and isinstance(value, list) else line


def _comment(text: str) -> list[str]:
    printable = "".join(it if it.isprintable() else " " for it in text)
    return textwrap.wrap(printable, _LINE, initial_indent="# ", subsequent_indent="# ")


def _key(key: str) -> str:
    return tomlkit.key(key).as_string()


def _value(value: Any) -> str:
    if isinstance(value, Mapping):
        pairs = ", ".join(f"{_key(key)} = {_value(it)}" for key, it in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, float):
        return f"{value + 0.0:.6g}"
    return tomlkit.item(value).as_string() if isinstance(value, str) else json.dumps(value)


def _in_rows(items: Sequence[Any]) -> str:
    """A long list, with a row for each table and as many names in a row as fit."""
    rows = [" "]
    for item in items:
        text = f" {_value(item)},"
        if rows[-1].strip() and (
            isinstance(item, Mapping) or len(rows[-1] + text) > _LINE or "{" in rows[-1]
        ):
            rows.append(" ")
        rows[-1] += text
    return "\n".join(("[", *rows, "]"))


def lean(table: Data, **defaults: Any) -> Data:
    """A table without the keys that are empty, or at these defaults."""
    return {key: it for key, it in table.items() if it not in (None, [], {}, defaults.get(key))}
