"""Custom properties as JSON data."""

import math
from typing import Any

from bpy.types import ID

from ..common.names import NAME, is_bookkeeping, meant_name


def extras_of(block: ID) -> dict[str, Any]:
    """The custom properties of a data-block that belong in the glTF."""
    return {key: _as_json(it) for key, it in block.items() if key != NAME and not _is_setting(block, key)}


def _is_setting(block: ID, key: str) -> bool:
    """Before Blender 5, the settings of add-ons lie among the custom properties."""
    if key.startswith("uc_"):
        return False
    setting = block.bl_rna.properties.get(key)
    return is_bookkeeping(key) or bool(setting and setting.is_runtime)


def _as_json(value: Any) -> Any:
    if isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, ID):
        return meant_name(value)
    if hasattr(value, "keys"):
        return {key: _as_json(it) for key, it in value.items()}
    return None if value is None else [_as_json(it) for it in value]
