"""The outputs that need no Blender, and the reason when an output cannot be written."""

import json
import re
from pathlib import Path

from ...generator import GridLevel, GridSpec, Level, Spec
from ...generator.atomic import write_text
from ...generator.plan import plan_svg


def write_data(spec: Spec | GridSpec, level: Level | GridLevel, title: str, path: Path) -> None:
    """The level's data or its plan, by the suffix."""
    if path.suffix.lower() == ".svg":
        write_text(path, plan_svg(spec, level, title))
    else:
        write_text(path, json.dumps(level.to_dict(), ensure_ascii=False) + "\n")


def why_unwritten(error: OSError | RuntimeError) -> str:
    """Blender's operators raise RuntimeError, whose text may be a whole traceback."""
    reasons = re.findall(r"^\w*Error: (?:\[Errno \d+\] )?(.+)", str(error), re.MULTILINE)
    return getattr(error, "strerror", None) or (reasons[-1] if reasons else str(error)).strip()
