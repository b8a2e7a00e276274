"""Turns modules that were placed by hand into a spec's drawing and legend."""

import string
from collections.abc import Sequence
from itertools import chain, count
from typing import Any

import numpy as np

from ...generator.common.diagnostics import listed
from ...generator.common.lattice import Position
from ...generator.grid.spec import MAX_SAMPLE_CELLS
from ...generator.schema.grid_values import Drawing, LegendEntry
from ...generator.schema.values import Rejected
from .pins.locating import PlacedModule

# Where the letters go on when those of the keyboard run out: 20,000 in a row that no tool rewrites.
_IDEOGRAPHS = 0x4E00


class Legend:
    """Gives each module and transform a letter, besides those that are `taken`."""

    def __init__(self, taken: dict[str, LegendEntry]) -> None:
        self.pieces = dict(taken)
        self._letters: dict[LegendEntry, str] = {}
        self._unused = (
            it for it in chain(string.ascii_letters, map(chr, count(_IDEOGRAPHS))) if it not in taken
        )

    def letter(self, piece: LegendEntry) -> str:
        """The letter of an entry, which is chosen when it is first asked for."""
        if piece not in self._letters:
            self._letters[piece] = letter = next(self._unused)
            self.pieces[letter] = piece
        return self._letters[piece]

    def draw(
        self, placed: Sequence[PlacedModule], blank: LegendEntry | None = None
    ) -> tuple[Drawing, Position]:
        """Make a drawing of placed modules. Returns it and the cell at which it starts. Raises `Rejected`."""
        cells = np.array([it.cell for it in placed])
        low, size = cells.min(axis=0), np.ptp(cells, axis=0) + 1
        if blank and size.prod() > MAX_SAMPLE_CELLS:
            message = (
                f"The example spans {' by '.join(map(str, size))} cells, which is over {MAX_SAMPLE_CELLS:,}."
            )
            raise Rejected(message, "Take stray objects out of it.", "over-limit")
        letters: Any = np.full(size[::-1], ".")
        seen: dict[Position, PlacedModule] = {}
        for it in placed:
            if (other := seen.setdefault(it.cell, it)) != it and other[1:] != it[1:]:
                raise Rejected(
                    f"{listed([other.obj.name, it.obj.name])} stand in one cell.",
                    "Move or delete one of them.",
                )
            letters[tuple(it.cell - low)[::-1]] = self.letter(LegendEntry(it.module, it.transform))
        if blank and (letters == ".").any():
            letters[letters == "."] = self.letter(blank)
        return tuple(tuple(map("".join, layer)) for layer in letters.tolist()), tuple(low.tolist())
