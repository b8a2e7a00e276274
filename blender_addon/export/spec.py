"""The spec of a dungeon or fill, with a kit that the command line can find."""

import json
from dataclasses import replace
from pathlib import Path

import bpy
from bpy.types import Collection, Object

from ...generator import GridSpec, Spec
from ...generator.common.diagnostics import refusal
from ...generator.grid.modules.deriving import overridden
from ...generator.schema import files
from ..common.names import meant_name
from ..dungeon.digest import fitting_sources
from ..dungeon.snapshot import take_snapshot
from ..fill.pins.locating import modules_in
from ..fill.snapshot import take_fill_snapshot
from ..fill.stored_level import load_fill
from ..kits.loading import ORIGIN_KEY
from ..kits.pieces import module_settings, pieces_in
from ..levels.finding import is_fill
from ..levels.properties import level_settings_of


def write_spec(maker: Object, path: Path) -> list[str]:
    """Returns warnings. Raises `GenerationError`."""
    spec: Spec | GridSpec
    warnings = []
    if is_fill(maker):
        snapshot = take_fill_snapshot(maker)
        snapshot.valid_spec()
        assert snapshot.stated
        spec, filled = snapshot.stated, load_fill(maker)
        if filled and filled.is_patched:
            warnings.append(
                "A spec holds no regions that were solved again. Build from the .blend file for those"
            )
    else:
        spec = take_snapshot(maker).valid_spec()
        if fitting_sources(maker):
            warnings.append("A spec holds no props, doors or meshes. Build from the .blend file for those")
    if spec.kit and (kit := level_settings_of(maker).kit):
        if holder := bpy.path.abspath(kit.library.filepath) if kit.library else bpy.data.filepath:
            spec = replace(
                spec,
                kit=replace(spec.kit, path=files.path_from(path.parent, Path(holder)), collection=kit.name),
            )
            if bpy.data.is_dirty and not kit.library:
                warnings.append("The spec reads its kit from this .blend file, so save that too")
        else:
            spec = _with_origin(spec, kit, path)
            warnings.append("The spec names the kit as it was loaded. Save the file first to keep mesh edits")
    files.write_file(spec, path)
    return warnings


def _with_origin(spec: Spec | GridSpec, kit: Collection, path: Path) -> Spec | GridSpec:
    if not kit.get(ORIGIN_KEY):
        raise refusal("The spec would name a kit that is in no file.", "Save the .blend file first.")
    assert spec.kit
    origin, used = json.loads(kit[ORIGIN_KEY]), set(pieces_in(kit).values())
    origin["path"] = origin["path"] and files.path_from(path.parent, Path(origin["path"]))
    skip = sorted(meant_name(it) for it in kit.all_objects if not it.parent and it not in used)
    spec = replace(spec, kit=replace(spec.kit, **origin, skip=tuple(skip)))
    if isinstance(spec, GridSpec):
        own = {
            name: overridden(module_settings(it), spec.module(name)) for name, it in modules_in(kit).items()
        }
        spec = replace(spec, modules={**spec.modules, **own})
    return spec
