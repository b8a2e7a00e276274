"""The level that a fill last got, as the .blend file stores it, and whether it is still up to date."""

import base64
import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from ....generator import GridLevel, GridSpec
from ....generator.common.diagnostics import refusal
from ....generator.grid.constraint_spec import ConnectedRule, GroundRule, PatchesRule, ZoneRule
from ....generator.grid.level import CellForm, Tile
from ....generator.grid.spec import Grid
from ....generator.schema.values import Table
from ...common.fields import set_if_changed
from ...sync.edits import version_1
from ...sync.edits.fingerprints import checksum_of
from ..pins.locating import PlacedModule
from ..properties import fill_of
from ..snapshot import FillSnapshot


class Digests(NamedTuple):
    """Checksums of the search's input less the pins, of where the cells are, and of what is copied."""

    rules: int
    cells: int
    looks: int


@dataclass(frozen=True)
class StoredFill:
    """A fill's level, and what it was made from.

    If `is_patched`, it was kept through a change or a region was solved again, so that
    the seed alone does not give this level.
    """

    level: GridLevel
    digests: Digests
    is_patched: bool = False
    # The rotation and scale that each of the kit's pieces had, as the rows of a matrix.
    stances: Mapping[str, Sequence[Sequence[float]]] = field(default_factory=dict)
    # Where its first cell's corner was, from the fill.
    corner: Sequence[float] = ()
    # What steered its search without being a rule.
    steering: Mapping[str, Any] = field(default_factory=dict)

    def is_solution(self, now: Digests, pins: list[PlacedModule]) -> bool:
        """Whether the level still solves the fill, though its kit may look different."""
        return (self.digests.rules, self.digests.cells) == (now.rules, now.cells) and self.holds(pins)

    def holds(self, pins: list[PlacedModule]) -> bool:
        """Whether each of the pins was there, as it is now, when the level was built."""
        tiles, cells = self.level.tiles, self.level.cells
        return all(pin.is_as_labeled() and tiles[cells[pin.cell[::-1]]].module == pin.module for pin in pins)


def level_of_volume(filled: StoredFill | None, now: Digests) -> GridLevel:
    """The stored level. Raises `GenerationError` unless there is one and the volume still has its cells."""
    if not filled or filled.digests.cells != now.cells:
        raise refusal("The level is not that of this volume.", "Generate it first.")
    return filled.level


def digests_of(obj: Object, snapshot: FillSnapshot) -> Digests:
    """The checksums of a fill as it is now."""
    spec, stated = snapshot.unpinned, snapshot.stated
    assert spec and stated
    data, grid = spec.to_dict(), Table(Grid).write(spec.grid)
    # Who walks a fill, and what stands on it, has no say in how it is solved.
    data.pop("player", None)
    scatter = data.pop("scatter", None)
    places = (
        [grid.get(it) for it in ("size", "shape", "mask", "mesh")],
        data.get("build"),
        snapshot.corner.translation[:],
        *[spec.grid.origin] * any(spec.grid.origin),
    )
    # An image may change under the same name.
    images = (spec.path(it.image) for it in spec.fields.values() if it.image)
    data |= {str(it): zlib.crc32(it.read_bytes()) for it in images if it.is_file()}
    looks = snapshot.pieces.library.digest(), fill_of(obj).chunk, stated.kit and stated.kit.origin
    return Digests(
        checksum_of(data), checksum_of(places), checksum_of((*looks, scatter) if scatter else looks)
    )


def steering_of(spec: GridSpec) -> dict[str, Any]:
    """The settings that make some levels likelier and forbid none."""
    patches = checksum_of([repr(it) for it in spec.constraints if isinstance(it, PatchesRule)])
    weights = {f"weight of {name}": it.weight for name, it in spec.modules.items()}
    wishes = [it for it in spec.constraints if isinstance(it, ZoneRule | GroundRule)]
    shapes = [(it, spec.fields.get(it.field)) for it in wishes]
    is_minimal = [it.minimal for it in spec.constraints if isinstance(it, ConnectedRule) and it.minimal]
    form = checksum_of(repr((shapes, [it for _, it in spec.shares], is_minimal)))
    return weights | {"order": spec.grid.order, "patches": patches, "form": form}


def looks_right(obj: Object, snapshot: FillSnapshot, now: Digests) -> bool:
    """Whether the stored level was built from the kit as it looks now."""
    data, pieces, stated = json.loads(fill_of(obj).built), snapshot.pieces, snapshot.stated
    if "looks" in (stored := data["digests"]):
        return bool(stored["looks"] == now.looks)
    # Version 1 took two other checksums, and went by the second only if it had copied a mesh.
    objects = [
        [
            name,
            it.obj.name,
            it.obj.data and it.obj.data.name,
            version_1.settings_fingerprint(it.obj),
            (pieces.places[it].round(4) + 0).tolist(),
        ]
        for name, family in pieces.families.items()
        for it in family
    ]
    copied = objects, fill_of(obj).chunk, stated and stated.kit and stated.kit.origin
    return bool(
        stored["objects"] == checksum_of(copied) and (data["is_linked"] or stored["shapes"] == pieces.digest)
    )


def load_fill(obj: Object) -> StoredFill | None:
    """The level that is stored on a fill, if any."""
    if not fill_of(obj).built:
        return None
    data = json.loads(fill_of(obj).built)
    cells = np.frombuffer(zlib.decompress(base64.b64decode(data["cells"])), "<i4").reshape(data["size"][::-1])
    tiles = tuple(Tile(module, transform, part and tuple(part)) for module, transform, part in data["tiles"])
    return StoredFill(
        GridLevel(
            data["seed"],
            tiles,
            cells.astype(np.intp),
            CellForm(**data["form"]),
            tuple(data.get("origin", (0, 0))),
        ),
        Digests(*(data["digests"].get(it, 0) for it in Digests._fields)),
        data["is_patched"],
        data.get("stances", {}),
        data.get("corner", ()),
        data.get("steering", {}),
    )


def store_fill(obj: Object, filled: StoredFill) -> None:
    """Stores the level on the fill, with its seed. It is packed, since each undo step holds a copy."""
    level = filled.level
    cells = base64.b64encode(zlib.compress(level.cells.astype("<i4").tobytes())).decode()
    data = {"seed": level.seed, "size": level.cells.shape[::-1], "tiles": level.tiles, "cells": cells}
    data |= {"form": level.form.stated(), "digests": filled.digests._asdict()}
    data |= {"corner": filled.corner, "steering": filled.steering, "origin": level.origin}
    set_if_changed(
        fill_of(obj),
        built=json.dumps(data | {"is_patched": filled.is_patched, "stances": filled.stances}),
        seed=level.seed,
    )
