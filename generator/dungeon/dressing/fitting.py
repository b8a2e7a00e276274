"""How a theme's piece is turned, centered and leveled for its slot."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from ...common.arrays import Floats, moved
from ...common.matrices import translation, turn_about_z
from ...common.seeds import Stream
from ...kits.measures import (
    block_to_slab,
    closed_height,
    floor_top,
    foot_of,
    groove_depth,
    has_cracks,
    is_block,
    shows_side,
    treads_of,
    wall_faces,
)
from ...kits.shape import Kit, Shape
from ...kits.views import FROM_BEHIND
from ...scene.collision.openings import Opening, opening_in
from ...schema.player import Player
from ..theme_spec import ALONG_EDGES, ThemePiece

UPSIDE_DOWN = np.diag((1.0, -1, -1, 1))
_MOST_IN_A_CELL = 4


@dataclass(eq=False)
class FittedPiece:
    """A theme's piece, turned and centered for its slot.

    `matrix` turns and centers the piece, and `bounds` are its box after that. The offset is in neither.
    The box of stairs is that of their treads.
    """

    entry: ThemePiece
    matrix: Floats
    bounds: Floats
    # Measured only if it is aligned. A one-sided wall lacks its back, and such a floor its underside.
    is_one_sided: bool = False
    has_cracks: bool = False
    groove: float = 0
    # The box of a block's wall ends below its battlements, which are cut off.
    has_battlements: bool = False

    @cached_property
    def size(self) -> Floats:
        """The extent of the piece along x, y and z."""
        return np.asarray(self.bounds[1] - self.bounds[0])

    @cached_property
    def top(self) -> float:
        """How high it reaches, with its offset."""
        return max(float(self.bounds[1, 2] + self.entry.offset[2]), 0.01)

    def repeats(self, cell: float) -> tuple[int, int]:
        """How many of it span a cell, along x and y."""
        width, depth, _ = self.size.tolist()
        return _repeats(cell, width), _repeats(cell, depth)

    def filling(self, cell: float) -> tuple[float, float]:
        """What to scale it by along x and y, so that a piece that is a little short leaves no gap."""
        (width, depth, _), (columns, rows) = self.size.tolist(), self.repeats(cell)
        return max(cell / max(width * columns, 1e-6), 1), max(cell / max(depth * rows, 1e-6), 1)

    def at(self, place: Floats) -> Floats:
        """The matrix that sets the piece at a place, with its offset."""
        return np.asarray(place.dot(self._with_offset))

    @cached_property
    def _with_offset(self) -> Floats:
        return translation(*self.entry.offset) @ self.matrix

    def opening(self, kit: Kit, player: Player) -> Opening:
        """Its opening, if it is a doorway. Its leaves and what the player steps over do not count."""
        return _opening(kit[self.entry.piece], self.at(np.eye(4)).tobytes(), player.step)


@lru_cache(1024)
def _repeats(cell: float, length: float) -> int:
    return min(max(round(cell / max(length, 1e-6)), 1), _MOST_IN_A_CELL)


@lru_cache(64)
def _opening(shape: Shape, matrix: bytes, step: float) -> Opening:
    return opening_in(moved(shape.without_leaves(), np.frombuffer(matrix).reshape(4, 4)), step)


def fitted(entry: ThemePiece, slot: str, kit: Kit, aligns: bool) -> FittedPiece:
    """Turn and center a piece for its slot.

    A wall runs along x. Unless the theme `aligns`, a piece's origin says where the floor is, a wall's where
    its middle plane is, and a corner's where the walls meet.
    """
    return FittedPiece(entry, *_fit(kit[entry.piece], entry.turn, slot, aligns))


@lru_cache(1024)
def _fit(shape: Shape, turns: int, slot: str, aligns: bool) -> tuple[Floats, Floats, bool, bool, float, bool]:
    width, depth, _ = shape.bounds[1] - shape.bounds[0]
    is_wall = slot in ALONG_EDGES
    turn = turn_about_z((turns + (is_wall and depth > width and turns % 2 == 0)) % 4 * math.pi / 2)
    aligns = aligns and bool(len(shape.triangles))
    if is_pressed := aligns and is_wall and is_block(shape.bounds):
        turn = block_to_slab(turns)
    is_one_sided = aligns and slot in ("floor", "ceiling") and not shows_side(shape.triangles)
    turn = UPSIDE_DOWN @ turn if is_one_sided and slot == "ceiling" else turn
    bounds, triangles = np.sort(shape.bounds @ turn[:3, :3].T, axis=0), moved(shape.triangles, turn)
    if slot == "stairs" and len(triangles) and (treads := treads_of(triangles)):
        bounds[:, 1:] = (treads.foot, treads.bottom), (treads.head, treads.top)
    top = closed_height(triangles) if is_pressed and slot in ("wall", "upper_wall") else math.inf
    if has_battlements := bool(bounds[:, 2].mean() < top < bounds[1, 2]):
        bounds[1, 2] = top
    shift, groove = -bounds.mean(axis=0) * (slot != "corner", slot != "corner" and not is_wall, 0), 0.0
    if aligns:
        shift[2] = -(
            floor_top(triangles)
            if slot == "floor"
            else bounds[0, 2]
            if slot == "ceiling"
            else foot_of(bounds)
        )
        groove = groove_depth(triangles) if slot == "floor" else 0
    if aligns and is_wall:
        is_one_sided = slot != "railing" and not shows_side(triangles, FROM_BEHIND)
        # Two such walls stand back to back.
        shift[1] = -(bounds[1, 1] + 1e-3 if is_one_sided else sum(wall_faces(triangles)) / 2)
    face = triangles @ FROM_BEHIND.T if is_wall else triangles
    is_cracked = (
        aligns and not has_battlements and slot in ("floor", "wall", "upper_wall") and has_cracks(face)
    )
    return translation(*shift) @ turn, bounds + shift, is_one_sided, is_cracked, groove, has_battlements


def drawn(choices: Sequence[FittedPiece], stream: Stream) -> FittedPiece:
    """Draw one of the pieces by weight."""
    return stream.pick_by_weight(choices, [round(it.entry.weight * 1000) for it in choices])
