"""Paints a zone over a fill, and solves just the cells under the stroke again."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from bpy.types import Object

from ....generator import Diagnostic, GenerationError, GridSpec
from ....generator.common.arrays import Floats
from ....generator.common.diagnostics import refusal
from ....generator.grid.cells import spots_of
from ....generator.grid.fields.sampling import distances_to, field_at, in_plan
from ....generator.grid.fields.spec import Field
from ...common.names import cleaned, split_tags
from ..building.generation import begin_fill
from ..building.stored_level import digests_of, level_of_volume, load_fill
from ..properties import Fill, fill_of
from ..snapshot import FillSnapshot, take_fill_snapshot, with_steering

_PREFIX = "painted "
# In cells around a stroke, which may have to change to fit it, as a shore does.
_MARGIN = 2.5


def paint(obj: Object, snapshot: FillSnapshot | None, stroke: Floats, erases: bool) -> list[Diagnostic]:
    """Paints along points in cell widths. Returns warnings, or raises `GenerationError`, with no change."""
    fill, snapshot = fill_of(obj), snapshot or take_fill_snapshot(obj)
    spec = snapshot.valid_spec()
    if spec.grid.endless:
        raise refusal("An endless fill cannot be painted.", "Use a zone with a field of distance or noise.")
    if not (erases or split_tags(fill.brush_modules)):
        raise refusal("The brush has nothing to paint.", "Name modules or tags under Paint.")
    level = level_of_volume(load_fill(obj), digests_of(obj, snapshot))
    columns = np.indices((1, *level.cells.shape[1:])).reshape(3, -1).T[:, ::-1]
    gaps = distances_to(spots_of(spec, columns), in_plan(spec, stroke)).reshape(level.cells.shape[1:])
    if not (is_painted := gaps <= fill.brush_radius).any():
        return []
    is_free = np.broadcast_to(gaps <= fill.brush_radius + _MARGIN, level.cells.shape)
    with _undone_on_failure(fill):
        _store(fill, spec, columns, is_painted, erases)
        fresh = with_steering(obj, snapshot)
        return begin_fill(obj, region=lambda *_: is_free.copy(), snapshot=fresh).finish()


def _store(
    fill: Fill,
    spec: GridSpec,
    columns: np.typing.NDArray[np.intp],
    is_painted: np.typing.NDArray[np.bool_],
    erases: bool,
) -> None:
    """One coat covers the others, so the stroke is taken out of every other painted field."""
    name = "" if erases else cleaned(_PREFIX + ", ".join(split_tags(fill.brush_modules)))
    if name and name not in spec.fields:
        field = fill.fields.add()
        field.name, field.kind = name, "values"
    if name and not any(it.kind == "zone" and it.field == name for it in fill.constraints):
        zone = fill.constraints.add()
        zone.kind, zone.modules, zone.field = "zone", fill.brush_modules, name
    for field in (it for it in fill.fields if it.kind == "values" and it.name.startswith(_PREFIX)):
        values = np.zeros(is_painted.shape)
        if field.name in spec.fields:
            plain = replace(spec, fields={"": Field(kind="values", values=spec.fields[field.name].values)})
            values = field_at(plain, "", 0, columns).reshape(is_painted.shape)
        values[is_painted] = fill.brush_chance * (field.name == name)
        field.painted = json.dumps(
            ["".join(map(str, row)) for row in np.rint(values[::-1] * 9).astype(int).tolist()]
        )


@contextmanager
def _undone_on_failure(fill: Fill) -> Iterator[None]:
    painted, count = [it.painted for it in fill.fields], len(fill.constraints)
    try:
        yield
    except GenerationError:
        for items, kept in ((fill.fields, len(painted)), (fill.constraints, count)):
            for index in range(len(items) - 1, kept - 1, -1):
                items.remove(index)
        for field, before in zip(fill.fields, painted, strict=True):
            field.painted = before
        raise
