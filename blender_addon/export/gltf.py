"""Exports the level of a dungeon or fill as it stands in the scene."""

from pathlib import Path

from ...generator import Diagnostic
from ...generator.common.garbage import without_garbage_collection
from ...generator.common.steps import finished
from ...generator.export.options import ExportOptions
from ...generator.export.steps import write_gltf
from ..levels.source import LevelSource
from .losses import losses
from .nodes import LevelReader


@without_garbage_collection()
def export_objects(source: LevelSource, options: ExportOptions, path: Path) -> list[Diagnostic]:
    """Writes all that hangs from the level's root as glTF. Returns warnings."""
    assert source.root
    summary, built_at = source.summary()
    reader = LevelReader(source.root, source.unit)
    root = finished(reader.read(bakes=options.bake))
    others = (*reader.objects.values(), *source.copied_objects())
    warnings = list(losses((obj for _, obj in reader.shown), others, options.bake))
    return warnings + write_gltf(root, summary, options, path, built_at)
