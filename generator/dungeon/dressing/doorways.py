"""Fits a doorway piece into its wall, without letting its opening get too small."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...common.arrays import Floats
from ...scene.collision.openings import ROUGHNESS, Opening
from ...scene.nodes import Plane
from ...schema.player import Player
from .rooms import Placement, RoomPlan, Spot
from .themes import FittedPiece

# In meters: the least wall over an opening, and how much of a cut doorway a wall piece stands in for.
_LEAST_LINTEL, _CAP = 0.1, 0.25
# A door that is this share of the height asked for is better than a cut piece.
_HIGH_ENOUGH = 0.95


def doorway_placements(
    plan: RoomPlan, piece: FittedPiece, place: Floats, scales: tuple[float, float], spot: Spot
) -> Iterator[Placement]:
    """The piece, scaled in width and height to fit its span, unless its opening would get too small.

    It is then scaled less, and what stands out is cut off. The top of a wall piece closes a cut top.
    """
    player, cuts = plan.spec.player, list[Plane]()
    opening = piece.opening(plan.kit, player)
    half, top = (
        scales[0] * float(piece.size[0]) / 2,
        scales[1] * float(piece.bounds[1, 2] + piece.entry.offset[2]),
    )
    wide = max(scales[0], _least_width_scale(opening, player))
    if wide > scales[0]:
        cuts += [(1, 0, 0, -half), (-1, 0, 0, -half)]
    crown = float(opening.heights.max())
    high = _least_height_scale(opening, player, plan.spec.build.door_height, wide)
    high = max(scales[1], high and min(high, (top - _LEAST_LINTEL) / crown))
    if high > scales[1]:
        seam, wall = max(high * crown + _LEAST_LINTEL / 2, top - _CAP), plan.pieces["wall"][0]
        cuts.append((0, 0, 1, -seam))
        stretch = np.diag((2 * half / float(wall.size[0]), 1, plan.stretch(wall), 1))
        under = _in_room(place, [(0, 0, -1, seam)])
        yield Placement(wall.entry.piece, wall.at(place @ stretch), spot._replace(slot="lintel"), under)
    yield Placement(
        piece.entry.piece, piece.at(place @ np.diag((wide, 1, high, 1))), spot, _in_room(place, cuts)
    )


def _least_width_scale(opening: Opening, player: Player) -> float:
    """A piece is never asked to grow, since that would change how the kit looks."""
    width = opening.width_at(player.clear_height)
    return min((player.ample_width + ROUGHNESS) / width, 1) if width else 0


def _least_height_scale(opening: Opening, player: Player, door_height: float, width_scale: float) -> float:
    passed, crown = opening.height_at(player.ample_width / width_scale), float(opening.heights.max())
    if not passed or np.isinf(crown):
        return 0
    return min(max((player.clear_height + 2 * ROUGHNESS) / passed, _HIGH_ENOUGH * door_height / crown), 1)


def _in_room(place: Floats, planes: Sequence[Plane]) -> tuple[Plane, ...]:
    """Planes that are given in the frame of a place, in that of its room."""
    return tuple(tuple((np.array(it) @ np.linalg.inv(place)).tolist()) for it in planes)
