"""Exports the level of a dungeon or fill as it stands in the scene."""

from pathlib import Path

from ...generator import Diagnostic
from ...generator.common.steps import Stepwise
from ...generator.export.files import remove_all_drafts
from ...generator.export.options import ExportOptions
from ...generator.export.steps import write_gltf
from ..levels.source import LevelSource
from ..work.errands import Work, errand
from .losses import losses
from .nodes import LevelReader


@Stepwise
def export_objects(source: LevelSource, options: ExportOptions, path: Path) -> Work[list[Diagnostic]]:
    """Writes all that hangs from the level's root as glTF. Returns warnings."""
    assert source.root
    yield "Reading the level"
    summary, built_at = yield from source.summary()
    reader = LevelReader(source.root, source.unit)
    root = yield from reader.read(bakes=options.bake)
    others = (*reader.objects.values(), *source.copied_objects())
    warnings = list(losses((obj for _, obj in reader.shown), others, options.bake))
    try:
        about = "Adding colliders, walking and writing"
        return warnings + (yield from errand(about, write_gltf, root, summary, options, path, built_at))
    except GeneratorExit:
        remove_all_drafts(path)
        raise
