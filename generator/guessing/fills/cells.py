"""Finds the cell of a kit's tiles: its shape, its size, and where each tile has its middle."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from ...common.arrays import Floats
from ...common.lattice import HEX, SQUARE, Lattice, ring_of
from ...kits.views import hits_at
from ..pieces import Piece, is_near, tidy

_HEX_DEPTH = 2 / math.sqrt(3)
# A base this much smaller than the whole is only beveled.
_BEVEL = 0.07


@dataclass(frozen=True)
class Cell:
    """A cell in the kit's own units. Hexagons that have a corner to the east need a `turn`, in degrees."""

    lattice: Lattice
    width: float
    depth: float
    turn: int = 0

    @cached_property
    def ring(self) -> Floats:
        """Its corners around (0, 0)."""
        return np.asarray(ring_of(self.lattice.walls, 1) * (self.width, self.depth))

    @cached_property
    def box(self) -> Floats:
        """Its extent along x and y."""
        return np.asarray(np.ptp(self.ring, axis=0))

    def middle_of(self, piece: Piece) -> Floats | None:
        """The middle of a piece that is as large as this cell, at its foot or as a whole."""
        for low, high in (base_of(piece), (piece.low[:2], piece.high[:2])):
            if all(map(is_near, high - low, self.box, (_BEVEL, _BEVEL))):
                return np.asarray((low + high) / 2)
        return None

    def cover_of(self, piece: Piece, middle: Floats) -> float:
        """The share of the cell around this middle that a piece covers."""
        points = middle + self._samples
        return len(set(hits_at(piece.triangles, points)[0].tolist())) / len(points)

    @cached_property
    def _samples(self) -> Floats:
        points = (np.indices((9, 9)).reshape(2, -1).T / 8 - 0.5) * 0.94 * self.box + 1.7e-4 * self.box
        return np.asarray(points[shapely.contains_xy(shapely.Polygon(self.ring * 0.96), *points.T)])


def base_of(piece: Piece) -> tuple[Floats, Floats]:
    """The lowest and highest x and y of a piece's foot. What overhangs does not count."""
    points = piece.triangles.reshape(-1, 3)
    foot = points[points[:, 2] <= piece.low[2] + 0.02 * piece.size[:2].max(), :2]
    return foot.min(axis=0), foot.max(axis=0)


def cell_of(pieces: Sequence[Piece]) -> Cell | None:
    """The footprint that the most pieces fill. A large one counts for more, since crates are square too."""
    votes: dict[Cell, float] = {}
    for cell in filter(None, map(_own_cell, pieces)):
        alike = (
            it
            for it in votes
            if (it.lattice, it.turn) == (cell.lattice, cell.turn) and _is_same_size(it, cell)
        )
        # A square half or a pair of squares is no reason to call the cells oblong.
        share = cell.width * (1 if is_near(cell.depth, cell.width) else 0.4)
        kept = next(alike, cell)
        votes[kept] = votes.get(kept, 0) + share
    counts = {it: votes[it] / it.width for it in votes}
    return max(votes, key=lambda it: votes[it] * min(counts[it], 3), default=None)


def _is_same_size(one: Cell, other: Cell) -> bool:
    return is_near(one.width, other.width, 0.03) and is_near(one.depth, other.depth, 0.03)


def _own_cell(piece: Piece) -> Cell | None:
    """The cell that a piece would fill, if its outline is a rectangle or a hexagon."""
    low, high = base_of(piece)
    is_beveled = all(map(is_near, high - low, piece.size[:2], (_BEVEL, _BEVEL)))
    width, depth = (
        piece.size[:2] if is_beveled or (high - low).min() < 0.5 * piece.size[:2].min() else high - low
    ).tolist()
    if min(width, depth) < 0.3 * max(width, depth) or not width:
        return None
    filled = piece.above.is_seen.mean()
    if is_near(max(width, depth), min(width, depth) * _HEX_DEPTH, 0.02) and 0.72 < filled < 0.8:
        return Cell(HEX, tidy(min(width, depth)), tidy(min(width, depth)), 30 * (width > depth))
    cell = Cell(SQUARE, tidy(width), tidy(width if is_near(depth, width, 0.02) else depth))
    middle = cell.middle_of(piece)
    return cell if middle is not None and cell.cover_of(piece, middle) > 0.97 else None


def tiles_of(pieces: Sequence[Piece], cell: Cell) -> dict[Piece, Floats]:
    """The pieces that cover one cell, with the middle of each. Most have theirs at one place."""
    middles = {it: middle for it in pieces if (middle := cell.middle_of(it)) is not None}
    usual = usual_middle(list(middles.values()), cell)
    tiles = {}
    for piece in pieces:
        own = middles.get(piece, usual)
        own = usual if (np.abs(own - usual) < 0.04 * cell.box).all() else own
        # One that overhangs is still one tile, unless it covers the next cell too.
        is_one = (piece.size[:2] < 1.7 * cell.box).all() and (piece.size[:2] > 0.9 * cell.box).all()
        if is_one and cell.cover_of(piece, own) > 0.97:
            tiles[piece] = own
    return tiles


def usual_middle(middles: Sequence[Floats], cell: Cell) -> Floats:
    """The commonest of these middles, to a twentieth of a cell."""
    steps = Counter(tuple(np.rint(it / cell.box * 20).tolist()) for it in middles or [np.zeros(2)])
    return np.asarray(np.array(steps.most_common(1)[0][0]) / 20 * cell.box + 0)
