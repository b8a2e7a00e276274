"""The level that a fill last got, as the .blend file stores it, and whether it is still up to date."""

import base64
import json
import zlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ...generator import GridLevel
from ...generator.common.diagnostics import refusal
from ...generator.grid.level import CellForm, Tile
from ...generator.grid.spec import Grid
from ...generator.schema.values import Table
from ..sync.fingerprints import checksum_of, settings_fingerprint
from .pins.locating import CELL, MODULE, TRANSFORM, PlacedModule
from .properties import fill_of
from .snapshot import FillSnapshot


class Digests(NamedTuple):
    """Of the search's input less the pins; of where the cells are; of what is copied; of its shapes."""

    rules: int
    cells: int
    objects: int
    shapes: int


@dataclass(frozen=True)
class StoredFill:
    """If `is_linked`, every mesh of the level is the kit's own, and shows its edits by itself.

    If `is_patched`, a region was solved again, so that the seed alone does not give this level.
    """

    level: GridLevel
    digests: Digests
    is_linked: bool
    is_patched: bool

    def looks_right(self, now: Digests) -> bool:
        return self.digests.objects == now.objects and (self.is_linked or self.digests.shapes == now.shapes)

    def is_solution(self, now: Digests, pins: list[PlacedModule]) -> bool:
        return self.digests[:2] == now[:2] and self.holds(pins)

    def is_current(self, now: Digests, pins: list[PlacedModule]) -> bool:
        return self.is_solution(now, pins) and self.looks_right(now)

    def holds(self, pins: list[PlacedModule]) -> bool:
        """Whether each of them was there, as it is now, when the level was built."""
        for obj, module, cell, transform in pins:
            was = obj.get(MODULE), tuple(obj.get(CELL, ())), obj.get(TRANSFORM)
            if (
                was != (module, cell, transform)
                or self.level.tiles[self.level.cells[cell[::-1]]].module != module
            ):
                return False
        return True


def level_of_volume(filled: StoredFill | None, now: Digests) -> GridLevel:
    """Raises `GenerationError` unless there is a level and the volume still has its cells."""
    if not filled or filled.digests.cells != now.cells:
        raise refusal("The level is not that of this volume.", "Generate it first.")
    return filled.level


def digests_of(obj: Object, snapshot: FillSnapshot) -> Digests:
    spec, stated, pieces = snapshot.unpinned, snapshot.stated, snapshot.pieces
    assert spec and stated
    data, grid = spec.to_dict(), Table(Grid).write(spec.grid)
    places = (
        [grid.get(it) for it in ("size", "shape", "mask", "mesh")],
        data.get("build"),
        snapshot.corner.translation[:],
    )
    objects = [
        [
            name,
            it.obj.name,
            it.obj.data and it.obj.data.name,
            settings_fingerprint(it.obj),
            (pieces.places[it].round(4) + 0).tolist(),
        ]
        for name, family in pieces.families.items()
        for it in family
    ]
    copied = objects, fill_of(obj).chunk, stated.kit and stated.kit.origin
    return Digests(checksum_of(data), checksum_of(places), checksum_of(copied), pieces.digest)


def load_fill(obj: Object) -> StoredFill | None:
    if not fill_of(obj).built:
        return None
    data = json.loads(fill_of(obj).built)
    cells = np.frombuffer(zlib.decompress(base64.b64decode(data["cells"])), "<i4").reshape(data["size"][::-1])
    tiles = tuple(Tile(module, transform, part and tuple(part)) for module, transform, part in data["tiles"])
    return StoredFill(
        GridLevel(data["seed"], tiles, cells.astype(np.intp), CellForm(**data["form"])),
        Digests(**data["digests"]),
        data["is_linked"],
        data["is_patched"],
    )


def store_fill(obj: Object, filled: StoredFill) -> None:
    """Packed, since each undo step holds a copy."""
    level = filled.level
    cells = base64.b64encode(zlib.compress(level.cells.astype("<i4").tobytes())).decode()
    data = {"seed": level.seed, "size": level.cells.shape[::-1], "tiles": level.tiles, "cells": cells}
    data |= {"form": level.form._asdict(), "digests": filled.digests._asdict()}
    fill_of(obj).built = json.dumps(data | {"is_linked": filled.is_linked, "is_patched": filled.is_patched})
