"""Specs from and to TOML and JSON."""

import json
import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..atomic import write_text
from ..diagnostics import Diagnostic, GenerationError, KeyPath, quote, refusal
from .grid_model import GridSpec
from .kinds import MAX_PROBLEMS, Place, Schema, Table, TooManyProblems, either
from .model import FORMAT, Spec, SpecFile

SUFFIXES = (".toml", ".json")
MAX_FILE_BYTES = 4 * 2**20
# By which a JSON file tells an editor of its schema.
_SCHEMA_KEY = "$schema"
_MANY_DOTS = re.compile(r"""(?:\.[ \t]*(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*){64,}+[=\]]?""")


def read_bytes(path: Path) -> bytes:
    """Raises `GenerationError`."""
    try:
        with path.open("rb") as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise _refusal(path, "unreadable", f"{error.strerror}.", "Check the path.") from error
    if len(content) > MAX_FILE_BYTES:
        limit = f"{MAX_FILE_BYTES >> 20} MB"
        raise _refusal(path, "over-limit", f"The file is over {limit}.", f"Keep it under {limit}.")
    return content


def read_file(path: Path) -> object:
    """The raw data of a spec file. Raises `GenerationError`."""
    suffix, content = _suffix_of(path), read_bytes(path)
    try:
        text = content.decode("utf-8-sig")
        return _toml(text) if suffix == ".toml" else json.loads(text, object_pairs_hook=_once_each)
    except UnicodeDecodeError as error:
        raise _refusal(path, "syntax", "The file is not UTF-8 text.", "Save it as UTF-8.") from error
    except RecursionError as error:
        raise _refusal(
            path, "over-limit", "Keys or brackets are nested too deeply.", "Flatten them."
        ) from error
    except ValueError as error:
        raise _refusal(path, "syntax", f"{error}.", f"Correct the {suffix[1:].upper()} there.") from error


def read_data(raw: object, file: str) -> tuple[Spec | GridSpec, list[Diagnostic]]:
    """As much of the spec as can be read, and what is wrong with the rest. Raises if nothing can be."""
    if isinstance(raw, Mapping):
        raw = {name: it for name, it in raw.items() if name != _SCHEMA_KEY}
    keys = {str(name).casefold(): it for name, it in raw.items()} if isinstance(raw, Mapping) else {}
    version = keys.get("format")
    if isinstance(version, int | float) and version > FORMAT:
        message = f"The spec has format {version}, and this release reads up to format {FORMAT}."
        raise _refusal(file, "newer-format", message, "Update Undercroft.", ("format",))
    place = Place((), [])
    try:
        spec = place.read(Table(GridSpec if _is_grid(keys) else Spec), raw)
    except TooManyProblems:
        message = f"Reading stopped after {MAX_PROBLEMS} problems."
        place.problems.append(Diagnostic("over-limit", (), message, "Fix those, then check again."))
        spec = None
    problems = [replace(problem, file=file) for problem in place.problems]
    if spec is None:
        raise GenerationError(problems)
    return replace(spec, file=file), problems


def write_file(spec: SpecFile, path: Path) -> None:
    if _suffix_of(path) == ".toml":
        import tomlkit  # Only here, to keep it out of every command's start-up time.

        write_text(path, tomlkit.dumps(spec.to_dict()))
    else:
        write_text(path, json.dumps(spec.to_dict(), ensure_ascii=False, indent=1) + "\n")


def path_from(folder: Path, file: Path) -> str:
    """Relative, unless they are on different drives."""
    folder, file = folder.resolve(), file.resolve()
    return Path(os.path.relpath(file, folder) if folder.anchor == file.anchor else file).as_posix()


def json_schema() -> Schema:
    dungeon, grid = Table(Spec).schema(), Table(GridSpec).schema()
    for table in (dungeon, grid):
        table["properties"][_SCHEMA_KEY] = {"type": "string"}
    head = {_SCHEMA_KEY: "http://json-schema.org/draft-07/schema#", "title": "Undercroft spec"}
    return head | either(dungeon, grid)


def _is_grid(keys: Mapping[str, object]) -> bool:
    """Also if `grid` itself is forgotten, so that the message says so."""
    return "grid" in keys or (("modules" in keys or "sample" in keys) and "rooms" not in keys)


def _suffix_of(path: Path) -> str:
    if path.suffix.lower() not in SUFFIXES:
        message = f"The suffix {quote(path.suffix)} is not that of a spec."
        raise _refusal(path, "bad-suffix", message, "Use a .toml or .json file.")
    return path.suffix.lower()


def _toml(text: str) -> object:
    """The time that a dotted key takes grows with its square. A drawing's row may look like part of one."""
    if any(it[-1] in "=]" or it.count(".") > 4000 for it in _MANY_DOTS.findall(text)):
        raise RecursionError
    return tomllib.loads(text)


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for name, value in pairs:
        if name in table:
            raise ValueError(f"The key {quote(name)} stands twice in one table")
        table[name] = value
    return table


def _refusal(file: Path | str, code: str, message: str, fix: str, subject: KeyPath = ()) -> GenerationError:
    return refusal(message, fix, code, subject, file)
