"""Changes to a spec's keys, each written as a line of TOML."""

import tomllib
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from ..common.diagnostics import quote, refusal


def read_override(text: str) -> tuple[tuple[str, ...], Any]:
    """Parse KEY=VALUE into the key's path and its value. Raises `ValueError`.

    A word needs no quotes, which a shell would drop.
    """
    for at in (at for at, letter in enumerate(text) if letter == "="):
        with suppress(tomllib.TOMLDecodeError, RecursionError):
            table: object = tomllib.loads(f"{text[:at]} = 0")
            path = []
            while isinstance(table, dict) and len(table) == 1:
                ((name, table),) = table.items()
                path.append(name)
            if table == 0:
                return tuple(path), _value(text[at + 1 :].strip())
    raise ValueError(f"{quote(text)} is not of the form KEY=VALUE, such as build.ceilings=true")


def _value(text: str) -> Any:
    try:
        return tomllib.loads(f"value = {text.lower() if text.lower() in ('true', 'false') else text}")[
            "value"
        ]
    except tomllib.TOMLDecodeError:
        is_list = text.startswith("[") and text.endswith("]") and text.count("[") == 1
        return [_value(it.strip()) for it in text[1:-1].split(",")] if is_list else text


def apply_overrides(data: Any, overrides: Iterable[str]) -> None:
    """Change raw spec data in place. Raises `GenerationError`.

    A number in a key's path counts the entries of a list, from 0.
    """
    for path, value in map(read_override, overrides):
        holder = data
        for depth, name in enumerate(path):
            is_entry = isinstance(holder, list) and name.isdecimal() and int(name) < len(holder)
            if not is_entry and not isinstance(holder, dict):
                message = f"It has no {quote(name)} for --set to change."
                raise refusal(message, "Check the key.", "bad-value", path[:depth])
            key = int(name) if is_entry else name
            if depth + 1 == len(path):
                holder[key] = value
            else:
                holder = holder[key] if is_entry else holder.setdefault(key, {})
