"""Reads and writes the TOML and JSON files that hold specs."""

import json
import os
import re
import tomllib
from pathlib import Path
from typing import Any

from ..common.atomic import write_text
from ..common.diagnostics import GenerationError, KeyPath, quote, refusal
from .shared_keys import SpecFile

SUFFIXES = (".toml", ".json")
MAX_FILE_BYTES = 4 * 2**20
_MANY_DOTS = re.compile(r"""(?:\.[ \t]*(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*){64,}+[=\]]?""")


def read_bytes(path: Path) -> bytes:
    """Read a file that is within the size limit. Raises `GenerationError`."""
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


def read_extended(path: Path) -> object:
    """The raw data of a spec file, laid over that of the file that it `extends`. Raises `GenerationError`."""
    data = read_file(path)
    if not (isinstance(data, dict) and (name := extended_by(data))):
        return data
    # Its paths start at its own folder.
    if Path(name).name != name or "\0" in name:
        raise _refusal(
            path, "bad-value", "A spec can extend only a file in its own folder.", "Give just its name."
        )
    if not isinstance(base := read_file(path.with_name(name)), dict) or base.get("extends"):
        raise _refusal(
            path, "bad-value", f"{quote(name)} is no spec, or extends another itself.", "Name a plain spec."
        )
    return _laid_over(base, {key: it for key, it in data.items() if key != "extends"}, 3)


def extended_by(data: object) -> str:
    """The name of the file that some raw data extends, if any."""
    return name if isinstance(data, dict) and isinstance(name := data.get("extends"), str) else ""


def _laid_over(base: Any, own: Any, depth: int) -> Any:
    """Tables are merged, such as `modules` and each module. A list, and a module's sockets, are replaced."""
    if not (depth and isinstance(base, dict) and isinstance(own, dict)):
        return own
    return base | {key: _laid_over(base.get(key), it, depth - 1) for key, it in own.items()}


def write_file(spec: SpecFile, path: Path) -> None:
    """Write a spec as TOML or JSON, by the suffix."""
    if _suffix_of(path) == ".toml":
        import tomlkit  # Only here, to keep it out of every command's start-up time.

        write_text(path, tomlkit.dumps(spec.to_dict()))
    else:
        write_text(path, json.dumps(spec.to_dict(), ensure_ascii=False, indent=1) + "\n")


def path_from(folder: Path, file: Path) -> str:
    """The path of a file from a folder. It is absolute only if they are on different drives."""
    folder, file = folder.resolve(), file.resolve()
    return Path(os.path.relpath(file, folder) if folder.anchor == file.anchor else file).as_posix()


def _suffix_of(path: Path) -> str:
    if path.suffix.lower() not in SUFFIXES:
        message = f"The suffix {quote(path.suffix)} is not that of a spec."
        raise _refusal(path, "bad-suffix", message, "Use a .toml or .json file.")
    return path.suffix.lower()


def _toml(text: str) -> object:
    """Parse TOML, but refuse a key with very many dots, whose time grows with its square.

    A drawing's row may look like part of such a key.
    """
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
