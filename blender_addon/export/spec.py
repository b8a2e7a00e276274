"""The spec of a dungeon or fill, with a kit that the command line can find."""

from dataclasses import replace
from pathlib import Path

import bpy
from bpy.types import Collection

from ...generator import GridSpec, Spec
from ...generator.common.diagnostics import refusal
from ...generator.schema import files
from ..common.names import meant_name
from ..kits.loading import origin_of
from ..kits.pieces import pieces_in
from ..levels.source import LevelSource


def write_spec(source: LevelSource, path: Path, pins_level: bool = False) -> list[str]:
    """Writes the spec of a dungeon or a fill. Returns warnings. Raises `GenerationError`."""
    spec, warnings = source.stated_spec()
    if pins_level and not source.has_level():
        raise refusal("There is no level to pin.", "Generate it first.")
    if pins_level:
        spec = source.pinned_spec(spec)
    elif source.is_patched():
        warnings.append(
            "The seed alone no longer gives this level. Tick Pin the Level to keep it in the spec"
        )
    if spec.kit and (kit := source.settings.kit):
        if holder := bpy.path.abspath(kit.library.filepath) if kit.library else bpy.data.filepath:
            spec = replace(
                spec,
                kit=replace(
                    spec.kit,
                    paths=(files.path_from(path.parent, Path(holder)),),
                    collection=kit.name,
                    scale=source.unit,
                ),
            )
            if bpy.data.is_dirty and not kit.library:
                warnings.append("The spec reads its kit from this .blend file, so save that too")
        else:
            spec = source.with_piece_settings(_with_origin(spec, kit, path))
            warnings.append("The spec names the kit as it was loaded. Save the file first to keep mesh edits")
    files.write_file(spec, path)
    return warnings


def _with_origin(spec: Spec | GridSpec, kit: Collection, path: Path) -> Spec | GridSpec:
    # Pieces that were added from other files may have a scale of their own, which a spec cannot say.
    if not (origin := origin_of(kit)) or any(map(origin_of, kit.children)):
        raise refusal("The spec would name a kit that is in no file.", "Save the .blend file first.")
    assert spec.kit
    used = set(pieces_in(kit).values())
    skip = sorted(meant_name(it) for it in kit.all_objects if not it.parent and it not in used)
    paths = tuple(files.path_from(path.parent, Path(it)) for it in origin.paths)
    loaded = {key: getattr(origin, key) for key in ("collection", "scale", "turn", "only")}
    if isinstance(spec, GridSpec) and origin.only:
        # Not all that its files hold may have been loaded.
        loaded["only"] = tuple(pieces_in(kit))
    return replace(spec, kit=replace(spec.kit, **loaded, paths=paths, skip=tuple(skip)))
