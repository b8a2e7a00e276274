"""One generation of a fill, of all its cells or of a region."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from bpy.types import Object
from numpy.typing import NDArray

from ....generator import Diagnostic, GridLevel, GridSpec
from ....generator.common.diagnostics import refusal
from ....generator.common.steps import Stepwise
from ....generator.grid.level import NO_TILE
from ....generator.grid.wfc.constraints.fixed import Keep
from ...levels.generation import Generation
from ...levels.status import Inspection
from ...sync.art.sources import blocks_behind
from ...work.errands import Work
from ...work.searching import Question
from ..active import FillView
from ..properties import fill_of
from ..snapshot import FillSnapshot, take_fill_snapshot
from .rebuild import rebuild
from .stored_level import (
    Digests,
    StoredFill,
    digests_of,
    level_of_volume,
    load_fill,
    looks_right,
    steering_of,
)

# Says for each cell of the stored level, by z, y and x, whether it is to be solved again.
Region = Callable[[FillSnapshot, GridLevel], NDArray[np.bool_]]


class FillGeneration(Generation):
    """The making of a fill's level. Get one from `begin_fill`."""

    def __init__(
        self,
        obj: Object,
        snapshot: FillSnapshot,
        digests: Digests,
        basis: Question | GridLevel,
        is_patched: bool,
    ) -> None:
        question, level = (basis, None) if isinstance(basis, Question) else (None, basis)
        super().__init__(obj, snapshot.valid_spec().seed, question, level)
        self.snapshot, self._digests, self._is_patched = snapshot, digests, is_patched

    def inspect(self) -> Inspection:
        return inspection_of(self.obj, self.snapshot)

    def build(self) -> Work[list[Diagnostic]]:
        steering = steering_of(self.snapshot.valid_spec())
        filled = StoredFill(self.level, self._digests, self._is_patched, steering=steering)
        return rebuild(self.obj, self.snapshot, filled)


@Stepwise
def begin_fill(
    obj: Object,
    seed: int | None = None,
    region: Region | None = None,
    keep: GridLevel | bool = False,
    snapshot: FillSnapshot | None = None,
) -> Work[FillGeneration]:
    """Reads a fill for a generation. If only the kit's looks have changed, the stored level is built again.

    It can `keep` a level, or with True the stored one. Raises `GenerationError`.
    """
    yield "Reading the fill"
    snapshot = snapshot or (yield from take_fill_snapshot.steps(obj, seed))
    spec, filled, digests = snapshot.valid_spec(), load_fill(obj), digests_of(obj, snapshot)
    earlier, kept = keep if isinstance(keep, GridLevel) else None, []
    if region:
        if spec.grid.endless:
            raise refusal("No part of an endless fill can be solved alone.", "Try another seed.")
        level = level_of_volume(filled, digests)
        is_free = region(snapshot, level)
        for pin in snapshot.pins:
            is_free[pin.cell[::-1]] = True
        kept = [Keep(replace(level, cells=np.where(is_free, NO_TILE, level.cells)))]
    elif (
        filled
        and not earlier
        and filled.is_solution(digests, snapshot.pins)
        and (keep or filled.is_patched or not looks_right(obj, snapshot, digests))
    ):
        return FillGeneration(obj, snapshot, digests, filled.level, filled.is_patched)
    elif keep is True and filled and filled.level.seed == spec.seed and _is_steered_alike(filled, spec):
        earlier = _in_new_volume(filled, snapshot)
    masked = sum(len(row) - row.count(".") for it in spec.grid.mask or () for row in it)
    question = Question(spec, f"{masked or np.prod(spec.grid.extent)} cells", earlier, kept)
    return FillGeneration(obj, snapshot, digests, question, bool(region or earlier))


def _is_steered_alike(filled: StoredFill, spec: GridSpec) -> bool:
    """Any level is valid under other weights, so keeping it would leave that change with no effect."""
    return all(filled.steering.get(key, it) == it for key, it in steering_of(spec).items())


def _in_new_volume(filled: StoredFill, snapshot: FillSnapshot) -> GridLevel:
    """The stored level, with its cells numbered from the corner that the volume has now."""
    spec, cells = snapshot.valid_spec(), filled.level.cells
    if filled.corner and not spec.grid.mesh:
        steps = np.rint(np.subtract(filled.corner, snapshot.corner.translation[:]) / spec.build.cell_box)
        shift = np.clip(steps[::-1].astype(int), np.negative(cells.shape), spec.grid.extent[::-1]).tolist()
        cells = np.pad(cells, [(max(it, 0), 0) for it in shift], constant_values=NO_TILE)
        cells = cells[tuple(slice(max(-it, 0), None) for it in shift)]
    return replace(filled.level, cells=cells)


def inspection_of(obj: Object, snapshot: FillSnapshot) -> Inspection:
    """What a snapshot says about a fill and its stored level."""
    fill, filled, pins = fill_of(obj), load_fill(obj), snapshot.pins
    digests = digests_of(obj, snapshot) if snapshot.spec else None
    is_current = (
        filled and digests and filled.is_solution(digests, pins) and looks_right(obj, snapshot, digests)
    )
    members = [it for holder in (fill.kit, fill.example) if holder for it in holder.all_objects]
    guides = [*(it.source for it in fill.fields), *(it.curve for it in fill.constraints)]
    objects = [obj, fill.target, *guides, *members, *snapshot.pieces.states, *(it.obj for it in pins)]
    names = {family[0].obj.name: name for name, family in snapshot.pieces.families.items()}
    return Inspection(
        snapshot.spec,
        snapshot.problems,
        repr((digests, [it[1:] for it in pins])),
        not is_current,
        [*(block for it in objects if it for block in blocks_behind(it)), fill.kit, fill.example],
        FillView(snapshot.stated, snapshot.corner, names, snapshot.faces, [it.cell for it in pins]),
    )


def freshen(obj: Object, snapshot: FillSnapshot) -> Work[None]:
    """Shows the kit's edits in the stored level, if the fill still has that level and no hand edit."""
    filled, now, spec = load_fill(obj), digests_of(obj, snapshot), snapshot.valid_spec()
    if not filled or looks_right(obj, snapshot, now):
        return
    held = {filled.level.tiles[it].module for it in np.unique(filled.level.cells).tolist() if it != NO_TILE}
    is_same_grid = (
        now.cells == filled.digests.cells and filled.level.seed == spec.seed and filled.holds(snapshot.pins)
    )
    is_edited = any(it.is_edited for it in snapshot.survey.records.values())
    if is_same_grid and not is_edited and held <= set(spec.modules):
        yield from rebuild(obj, snapshot, replace(filled, digests=now._replace(rules=filled.digests.rules)))
