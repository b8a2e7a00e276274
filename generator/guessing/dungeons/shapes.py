"""Tells floors, walls, doorways, corners, pillars, stairs and railings by their shapes."""

import math
from typing import NamedTuple

import numpy as np

from ...common.arrays import Floats, moved
from ...common.matrices import turn_about_z
from ...kits.measures import Treads, treads_of, wall_faces
from ...kits.views import FROM_BEHIND, FROM_THE_FRONT, View, view_of
from ...scene.collision.openings import opening_in
from ..pieces import Piece, is_near

# Openings are measured on a copy of this height, since a kit's units are not yet known.
_MEASURED_HEIGHT = 4


class Passage(NamedTuple):
    """The opening of a doorway. The player's head needs it to be this wide up to this height."""

    width: float
    height: float
    crown: float
    has_leaf: bool


def length_of(piece: Piece) -> float:
    """Its longer side, seen from above."""
    return float(piece.size[:2].max())


def thickness_of(piece: Piece) -> float:
    """That of most of a wall."""
    front, back = wall_faces(piece.along_x)
    return back - front


def is_floor(piece: Piece) -> bool:
    """Whether it is a thin rectangle with a level top, and no hole."""
    view, side = piece.above, float(piece.size[:2].min())
    if not side or piece.top - piece.low[2] > 0.32 * side or piece.size[2] > 0.4 * side:
        return False
    is_level = np.abs(view.heights - piece.top) < 0.04 * side
    return bool(
        view.is_seen.mean() > 0.985 and is_level.mean() > 0.8 and piece.high[2] - piece.top < 0.08 * side
    )


def is_slab(piece: Piece) -> bool:
    """Whether it stands upright, and is longer than it is thick."""
    return bool(piece.size[:2].min() <= 0.68 * length_of(piece) and piece.size[2] >= 0.4 * length_of(piece))


def is_wall(piece: Piece) -> bool:
    """Whether it is a slab that nothing can be seen through, with square ends."""
    if not is_slab(piece) or min(piece.front.heights.shape) < 8:
        return False
    is_seen, across = piece.front.is_seen, piece.above.is_seen.sum(axis=int(piece.size[0] >= piece.size[1]))
    has_square_ends = min(across[:3].max(), across[-3:].max()) >= 0.75 * np.median(across)
    return bool(is_seen[1:-1, 1:-2].mean() > 0.997 and is_seen[:, -2].mean() > 0.85 and has_square_ends)


def passage_of(piece: Piece) -> Passage | None:
    """The opening of a slab that has one under a lintel, once any leaf is taken out."""
    if not is_slab(piece):
        return None
    factor, middle = _MEASURED_HEIGHT / piece.size[2], piece.along_x[:, :, 0].min() + length_of(piece) / 2
    triangles = (piece.along_x - (middle, 0, piece.low[2])) * factor
    leaves = [it for it in piece.shape.objects if _is_leaf(triangles[it], length_of(piece) * factor)]
    frame = np.delete(triangles, [number for it in leaves for number in it], axis=0)
    if not len(frame):
        return None
    opening = opening_in(frame, _MEASURED_HEIGHT / 16)
    start, stop = opening.span_at(_MEASURED_HEIGHT * 0.4)
    crown = float(opening.heights[start:stop].max(initial=0))
    width = opening.width_at(0.75 * crown) / factor
    if start == 0 or stop == len(opening.heights) or math.isinf(crown) or width < 0.2 * length_of(piece):
        return None
    return Passage(width, opening.height_at(width * factor * 0.9) / factor, crown / factor, bool(leaves))


def _is_leaf(triangles: Floats, width: float) -> bool:
    (west, _, bottom), (east, _, top) = triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))
    is_in_the_way = west < 0.05 * width and east > -0.05 * width and bottom < _MEASURED_HEIGHT / 8
    return bool(is_in_the_way and east - west < 0.85 * width and top > 0.3 * _MEASURED_HEIGHT)


def junction_of(piece: Piece, cell: float, thickness: float) -> Floats | None:
    """Where the walls of a corner, a T or a cross meet, if it is one whose arms reach half a cell."""
    view, middle = piece.above, (piece.low + piece.high)[:2] / 2
    for axis in (0, 1):
        if is_near(piece.size[axis], (cell + thickness) / 2):
            filled = view.is_seen.mean(axis=1 - axis)
            is_at_start = filled[: len(filled) // 2].mean() > filled[len(filled) // 2 :].mean()
            middle[axis] = (
                piece.low[axis] + thickness / 2 if is_at_start else piece.high[axis] - thickness / 2
            )
        elif not is_near(piece.size[axis], cell):
            return None
    arms = (np.abs(view.points() - middle) < thickness / 2).any(axis=2)
    sides = (piece.front, view_of(piece.along_x[:, :, (1, 2, 0)], 32))
    is_solid = all(not _has_holes(it) and it.is_seen[:, -2].mean() > 0.85 for it in sides)
    return np.asarray(middle) if is_solid and (arms != view.is_seen).mean() < 0.1 and not arms.all() else None


def _has_holes(view: View) -> bool:
    """Whether a gap lies between the two ends of any row."""
    return bool((np.diff(view.is_seen[:, 1:-2], axis=0, prepend=False, append=False).sum(axis=0) > 2).any())


def is_pillar(piece: Piece) -> bool:
    """Whether it is tall, as deep as it is wide, and much the same from foot to head."""
    if not is_near(piece.size[:2].min(), length_of(piece), 0.1) or piece.size[2] < 1.5 * length_of(piece):
        return False
    if piece.above.is_seen.mean() < 0.6:
        return False
    widths = piece.front.is_seen.mean(axis=0)[1:-1]
    return bool(len(widths) and widths.min() > 0.45 and min(widths[:3].max(), widths[-3:].max()) > 0.7)


def flight_of(piece: Piece) -> tuple[int, Treads] | None:
    """The quarter turns that make it climb along y, and its treads, if it is a straight flight."""
    for turn in range(4):
        treads = treads_of(moved(piece.triangles, turn_about_z(turn * math.pi / 2)))
        if (
            treads
            and treads.lane > 0.45
            and 0.3 < (treads.top - treads.bottom) / (treads.head - treads.foot) < 1.3
        ):
            return turn, treads
    return None


def is_railing(piece: Piece) -> bool:
    """Whether it is a thin, low barrier that is about as high all along."""
    length, view = length_of(piece), piece.front
    if piece.size[:2].min() > 0.42 * length or not 0.2 * length < piece.size[2] < 0.8 * length:
        return False
    tops = (view.is_seen * np.arange(1, view.is_seen.shape[1] + 1)).max(axis=1)
    return bool(tops[1:-1].min() > 0.6 * tops.max())


def front_turn(piece: Piece) -> int:
    """The quarter turns that bring the front of a flat piece to -y. Its back is its flatter side."""

    def flatness(turn: int) -> float:
        triangles = moved(piece.triangles, turn_about_z(turn * math.pi / 2))
        back, front = (view_of(triangles @ it.T, 24) for it in (FROM_BEHIND, FROM_THE_FRONT))
        reach = 0.1 * float(np.ptp(triangles[:, :, 1]))
        near_back, near_front = ((it.heights > it.heights.max() - reach).sum() for it in (back, front))
        return float(near_back - near_front) / max(int(back.is_seen.sum()), 1)

    usual = int(piece.size[1] > 1.8 * piece.size[0] and piece.size[2] > piece.size[0])
    triangles = moved(piece.triangles, turn_about_z(usual * math.pi / 2))
    south, north = triangles[:, :, 1].min(), triangles[:, :, 1].max()
    # An origin at or behind one side of a piece marks the wall that it hangs on.
    if min(-south, north) < 0.02 * (north - south):
        return usual + 2 * bool(north > -south)
    return usual + 2 * (flatness(usual) < -0.3)


def wall_turn(piece: Piece) -> int:
    """The quarter turns that bring a wall's relief to -y, if its other side is a blank back."""

    def flat_share(side: Floats) -> float:
        view = view_of(piece.along_x @ side.T, 48)
        depths = view.heights[view.is_seen]
        return (
            float((np.abs(depths - np.median(depths)) < 0.002 * length_of(piece)).mean())
            if len(depths)
            else 1
        )

    return 2 * (flat_share(FROM_THE_FRONT) > 0.6 > 0.25 + flat_share(FROM_BEHIND))


def seat_turn(piece: Piece) -> int:
    """The quarter turns that bring a seat's backrest to +y. One that has none is turned as a flat piece."""
    for turn in range(4):
        points = moved(piece.triangles.reshape(-1, 3), turn_about_z(turn * math.pi / 2))
        shares = (points - points.min(axis=0)) / np.ptp(points, axis=0).clip(1e-6)
        top = shares[shares[:, 2] > 0.8]
        if len(top) and top[:, 1].min() > 0.55 and np.ptp(top[:, 0]) > 0.3:
            return turn
    return front_turn(piece)
