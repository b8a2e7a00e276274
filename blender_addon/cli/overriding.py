"""Applies --set to a dungeon or fill of a .blend file."""

from collections.abc import Sequence
from typing import Any

from ...generator import parse
from ...generator.common.diagnostics import refusal
from ...generator.schema.overrides import apply_overrides, read_override
from ..levels.source import LevelSource


def override_settings(source: LevelSource, overrides: Sequence[str]) -> None:
    """Sets these keys. Raises `GenerationError`, also for a key that the scene holds as a mesh or a list."""
    apply_overrides(data := source.stated_spec()[0].to_dict(), overrides)
    source.copy_settings(wanted := parse(data))
    got = source.stated_spec()[0].to_dict()
    for path, _ in map(read_override, overrides):
        if _at(got, path) != _at(wanted.to_dict(), path):
            message, fix = (
                "In a .blend file, --set cannot change this.",
                "Change it in Blender, or export a spec.",
            )
            raise refusal(message, fix, "bad-value", path)


def _at(data: Any, path: Sequence[str]) -> Any:
    for name in path:
        data = data.get(name) if isinstance(data, dict) else data
    return data
