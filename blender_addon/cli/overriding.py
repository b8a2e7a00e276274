"""Applies --set to a dungeon or fill of a .blend file."""

from collections.abc import Sequence
from typing import Any

from bpy.types import Object

from ...generator import GridSpec, parse
from ...generator.common.diagnostics import refusal
from ...generator.schema.overrides import apply_overrides, read_override
from ..dungeon.from_spec import copy_settings
from ..dungeon.properties import dungeon_of
from ..fill.from_spec import copy_grid_settings
from ..fill.properties import fill_of
from ..levels.makers import stated_spec


def override_settings(maker: Object, overrides: Sequence[str]) -> None:
    """Raises `GenerationError`, also for a key that the scene holds as a mesh or a list."""
    apply_overrides(data := stated_spec(maker).to_dict(), overrides)
    wanted = parse(data)
    if isinstance(wanted, GridSpec):
        copy_grid_settings(wanted, fill_of(maker))
    else:
        copy_settings(wanted, maker)
        for template in (it for it in dungeon_of(maker).templates if it.name in wanted.templates):
            source = wanted.templates[template.name]
            template.weight, template.max_count = source.weight, source.max_count or 0
    got = stated_spec(maker).to_dict()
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
