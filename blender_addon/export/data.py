"""The outputs that need no Blender."""

import json
from pathlib import Path

from ...generator import GridLevel, GridSpec, Level, Spec
from ...generator.common.atomic import write_text
from ...generator.dungeon.blockout.nodes import describe
from ...generator.export.gltf.from_scene import level_item
from ...generator.export.options import ExportOptions
from ...generator.export.steps import Layout, export
from ...generator.grid.description import describe_grid
from ...generator.plans import plan_svg
from ...generator.scene.nodes import Node


def plain_nodes(spec: Spec | GridSpec, level: Level | GridLevel) -> list[Node]:
    """All of a level that has no pieces of a kit."""
    if isinstance(spec, Spec) and isinstance(level, Level):
        return describe(spec, level)
    assert isinstance(spec, GridSpec) and isinstance(level, GridLevel)
    return describe_grid(spec, level)


def write_plain_level(
    spec: Spec | GridSpec, level: Level | GridLevel, title: str, options: ExportOptions, path: Path
) -> list[str]:
    """As glTF. Returns warnings."""
    layout = Layout(level, spec.build) if isinstance(spec, Spec) else Layout(level)
    return export(level_item(title, plain_nodes(spec, level)), layout, options, path)


def write_data(spec: Spec | GridSpec, level: Level | GridLevel, title: str, path: Path) -> None:
    """The level's data or its plan, by the suffix."""
    if path.suffix.lower() == ".svg":
        write_text(path, plan_svg(spec, level, title))
    else:
        write_text(path, json.dumps(level.to_dict(), ensure_ascii=False) + "\n")
