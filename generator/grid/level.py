"""A solved grid."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.lattice import Position
from ..common.level_format import FORMAT, refuse_newer

NO_TILE = -1


class Tile(NamedTuple):
    """What a cell holds. `part` says which cell of a larger module it is, as the module is drawn."""

    module: str
    transform: str = "identity"
    part: Position | None = None


class CellForm(NamedTuple):
    """The shape of a level's cells, which is "square", "hex" or "mesh", and their size in meters."""

    shape: str = "square"
    cell_size: float = 1
    cell_height: float = 1
    # Of oblong cells only.
    cell_depth: float | None = None

    def stated(self) -> dict[str, Any]:
        """Its keys as a level's data has them."""
        return {name: it for name, it in self._asdict().items() if it is not None}


@dataclass(frozen=True, eq=False)
class GridLevel:
    """A filled grid. Read it with `to_dict`; its attributes are private.

    `cells[z, y, x]` numbers one of `tiles`, or is `NO_TILE`.
    """

    seed: int
    tiles: tuple[Tile, ...]
    cells: NDArray[np.intp]
    form: CellForm = CellForm()
    # Of a window on an endless grid: its first cell's x and y in the world.
    origin: tuple[int, int] = (0, 0)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GridLevel) and self.to_dict() == other.to_dict()

    def placed(self) -> Iterator[tuple[Position, Tile]]:
        """Yield the position and the tile of each filled cell."""
        filled = self.cells != NO_TILE
        for (z, y, x), number in zip(np.argwhere(filled).tolist(), self.cells[filled].tolist(), strict=True):
            yield (x, y, z), self.tiles[number]

    def cells_of(self, modules: Sequence[str]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The x, y and z of each cell that holds one of these modules, and which of them it holds."""
        numbers = {name: number for number, name in enumerate(modules)}
        held = np.array([*(numbers.get(tile.module, -1) for tile in self.tiles), -1])[self.cells]
        return np.argwhere(held >= 0)[:, ::-1], held[held >= 0]

    def to_dict(self) -> dict[str, Any]:
        """The level as JSON data."""
        west, south = self.origin
        cells = [
            {
                "at": [x + west, y + south, z],
                "module": module,
                "transform": transform,
                **({"part": list(part)} if part else {}),
            }
            for (x, y, z), (module, transform, part) in self.placed()
        ]
        size = list(self.cells.shape[::-1])
        window = {"size": size, **({"origin": [west, south]} if west or south else {})}
        return {"format": FORMAT, "seed": self.seed, **self.form.stated(), **window, "cells": cells}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "GridLevel":
        """The level that `to_dict` wrote. Raises `GenerationError` if a later release wrote it."""
        refuse_newer(data)
        numbers: dict[Tile, int] = {}
        cells = np.full(data["size"][::-1], NO_TILE, np.intp)
        west, south = data.get("origin", (0, 0))
        for cell in data["cells"]:
            tile = Tile(cell["module"], cell["transform"], tuple(cell["part"]) if "part" in cell else None)
            x, y, z = cell["at"]
            cells[z, y - south, x - west] = numbers.setdefault(tile, len(numbers))
        return cls(
            data["seed"],
            tuple(numbers),
            cells,
            CellForm(**{it: data[it] for it in CellForm._fields if it in data}),
            (west, south),
        )
