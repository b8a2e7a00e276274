"""The outputs that need no Blender."""

import json
from pathlib import Path

from ...generator import Level
from ...generator.atomic import write_text
from ...generator.plan import plan_svg


def write_data(level: Level, title: str, cell_size: float, path: Path) -> None:
    """The level's data or its plan, by the suffix."""
    if path.suffix.lower() == ".svg":
        write_text(path, plan_svg(level, title, cell_size))
    else:
        write_text(path, json.dumps(level.to_dict(), ensure_ascii=False) + "\n")
