"""One generation of a fill, of all its cells or of a region."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from bpy.types import Object
from numpy.typing import NDArray

from ....generator import Diagnostic, GridLevel, Search
from ....generator.grid.level import NO_TILE
from ....generator.grid.wfc.constraints.fixed import Keep
from ...levels.generation import Generation
from ...levels.status import Inspection
from ...sync.art.sources import blocks_behind
from ..active import FillView
from ..properties import fill_of
from ..snapshot import FillSnapshot, take_fill_snapshot
from .rebuild import rebuild
from .stored_level import StoredFill, digests_of, level_of_volume, load_fill, looks_right

# Says for each cell of the stored level, by z, y and x, whether it is to be solved again.
Region = Callable[[FillSnapshot, GridLevel], NDArray[np.bool_]]


class FillGeneration(Generation):
    """The making of a fill's level. If only the kit's looks have changed, the stored level is built again.

    Raises `GenerationError`.
    """

    def __init__(self, obj: Object, seed: int | None = None, region: Region | None = None) -> None:
        self.snapshot = snapshot = take_fill_snapshot(obj, seed)
        spec, filled, kept = snapshot.valid_spec(), load_fill(obj), []
        self.digests, self._level = digests_of(obj, snapshot), None
        self._is_patched = bool(region)
        if region:
            level = level_of_volume(filled, self.digests)
            is_free = region(snapshot, level)
            for pin in snapshot.pins:
                is_free[pin.cell[::-1]] = True
            kept = [Keep(replace(level, cells=np.where(is_free, NO_TILE, level.cells)))]
        elif (
            filled
            and filled.is_solution(self.digests, snapshot.pins)
            and (filled.is_patched or not looks_right(obj, snapshot, self.digests))
        ):
            self._level, self._is_patched = filled.level, filled.is_patched
        cells = sum(len(row) - row.count(".") for it in spec.grid.mask or () for row in it) or int(
            np.prod(spec.grid.extent)
        )
        super().__init__(
            obj, spec.seed, None if self._level else Search(spec, constraints=kept), f"{cells} cells"
        )

    def inspect(self) -> Inspection:
        return inspection_of(self.obj, self.snapshot)

    def finish(self) -> list[Diagnostic]:
        level = self.search.run() if self.search else self._level
        assert level
        # The artist may have touched a module meanwhile.
        if self.was_paused:
            self.snapshot = take_fill_snapshot(self.obj, self.seed)
        return rebuild(self.obj, self.snapshot, StoredFill(level, self.digests, self._is_patched))


def inspection_of(obj: Object, snapshot: FillSnapshot) -> Inspection:
    """What a snapshot says about a fill and its stored level."""
    fill, filled, pins = fill_of(obj), load_fill(obj), snapshot.pins
    digests = digests_of(obj, snapshot) if snapshot.spec else None
    is_current = (
        filled and digests and filled.is_solution(digests, pins) and looks_right(obj, snapshot, digests)
    )
    members = [it for holder in (fill.kit, fill.example) if holder for it in holder.all_objects]
    objects = [obj, fill.target, *members, *snapshot.pieces.states, *(it.obj for it in pins)]
    names = {family[0].obj.name: name for name, family in snapshot.pieces.families.items()}
    return Inspection(
        snapshot.spec,
        snapshot.problems,
        repr((digests, [it[1:] for it in pins])),
        not is_current,
        [*(block for it in objects if it for block in blocks_behind(it)), fill.kit, fill.example],
        FillView(snapshot.stated, snapshot.corner, names, snapshot.faces, [it.cell for it in pins]),
    )


def freshen(obj: Object, snapshot: FillSnapshot) -> None:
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
        rebuild(obj, snapshot, replace(filled, digests=now._replace(rules=filled.digests.rules)))
