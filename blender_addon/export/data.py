"""The outputs that need no Blender, and the reason when an output cannot be written."""

import json
import re
from pathlib import Path

from ...generator import GridLevel, GridSpec, Level, Spec
from ...generator.atomic import write_text
from ...generator.geometry.blockout import describe
from ...generator.plan import plan_svg
from . import glb
from .blockout_gltf import write_blockout

# Rooms and corridors. Past this, Blender's exporter takes many seconds.
_MOST_FOR_BLENDER = 200


def is_large_blockout(spec: Spec | GridSpec, level: Level | GridLevel) -> bool:
    is_plain = isinstance(spec, Spec) and not spec.themes
    return is_plain and isinstance(level, Level) and len(level.rooms) > _MOST_FOR_BLENDER


def write_data(spec: Spec | GridSpec, level: Level | GridLevel, title: str, path: Path) -> None:
    """The level's data, its plan or a dungeon's blockout, by the suffix."""
    if path.suffix.lower() in glb.SUFFIXES:
        assert isinstance(spec, Spec) and isinstance(level, Level)
        write_blockout(describe(spec, level), title, path)
    elif path.suffix.lower() == ".svg":
        write_text(path, plan_svg(spec, level, title))
    else:
        write_text(path, json.dumps(level.to_dict(), ensure_ascii=False) + "\n")


def why_unwritten(error: OSError | RuntimeError) -> str:
    """Blender's operators raise RuntimeError, whose text may be a whole traceback."""
    reasons = re.findall(r"^\w*Error: (?:\[Errno \d+\] )?(.+)", str(error), re.MULTILINE)
    return getattr(error, "strerror", None) or (reasons[-1] if reasons else str(error)).strip()
