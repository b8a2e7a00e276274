"""One generation of a fill, of all its cells or of a region."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from bpy.types import Object
from numpy.typing import NDArray

from ...generator import Diagnostic, GridLevel, Search
from ...generator.grid.level import NO_TILE
from ...generator.grid.wfc.constraints.fixed import Keep
from ..levels.generation import Generation
from .rebuild import FillRebuild
from .snapshot import FillSnapshot, take_fill_snapshot
from .stored_level import StoredFill, digests_of, level_of_volume, load_fill

# Says for each cell of the stored level, by z, y and x, whether it is to be solved again.
Region = Callable[[FillSnapshot, GridLevel], NDArray[np.bool_]]


class FillGeneration(Generation):
    """Raises `GenerationError`. If only the kit's looks have changed, the stored level is built again."""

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
            and (filled.is_patched or not filled.looks_right(self.digests))
        ):
            self._level, self._is_patched = filled.level, filled.is_patched
        cells = sum(len(row) - row.count(".") for it in spec.grid.mask or () for row in it) or int(
            np.prod(spec.grid.extent)
        )
        super().__init__(
            obj, spec.seed, None if self._level else Search(spec, constraints=kept), f"{cells} cells"
        )

    def finish(self) -> list[Diagnostic]:
        level = self.search.run() if self.search else self._level
        assert level
        # The artist may have touched a module meanwhile.
        snapshot = take_fill_snapshot(self.obj, self.seed) if self.was_paused else self.snapshot
        return FillRebuild(self.obj, snapshot, level, self.digests).run(self._is_patched)


def freshen(obj: Object, snapshot: FillSnapshot, filled: StoredFill) -> list[Diagnostic]:
    """Show the kit's edits in a level whose meshes are merged, bent or baked, if it still has that level."""
    now, old = digests_of(obj, snapshot), filled.digests
    held = {filled.level.tiles[it].module for it in np.unique(filled.level.cells).tolist() if it != NO_TILE}
    is_same_grid = (
        now.cells == old.cells
        and filled.level.seed == snapshot.valid_spec().seed
        and filled.holds(snapshot.pins)
    )
    is_unedited = not any(it.is_edited for it in snapshot.parts.values())
    if filled.looks_right(now) or not (
        is_same_grid and is_unedited and held <= set(snapshot.valid_spec().modules)
    ):
        return []
    return FillRebuild(obj, snapshot, filled.level, now._replace(rules=old.rules)).run(filled.is_patched)
