"""Exports the level of a dungeon or fill as it stands in the scene."""

from pathlib import Path

from ...generator import Diagnostic
from ...generator.common.garbage import without_garbage_collection
from ...generator.export.options import ExportOptions
from ...generator.export.steps import write_gltf
from ..levels.source import LevelSource
from .nodes import read_level


@without_garbage_collection()
def export_objects(source: LevelSource, options: ExportOptions, path: Path) -> list[Diagnostic]:
    """Writes all that hangs from the level's root as glTF. Returns warnings."""
    assert source.root
    summary, built_at = source.summary()
    root, warnings = read_level(source.root)
    return warnings + write_gltf(root, summary, options, path, built_at)
