"""Fits a doorway piece into its wall, without letting its opening get too small."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ...common.arrays import Floats, moved
from ...common.matrices import scaling, translation
from ...common.plane import length
from ...common.seeds import Stream
from ...kits.views import FROM_THE_FRONT, view_of
from ...scene.collision.openings import ROUGHNESS, Opening
from ...scene.nodes import Plane
from ...schema.player import Player
from ..heights.relief import front_in
from ..level import Door
from .fitting import FittedPiece, drawn
from .rooms import Placement, RoomPlan, Spot
from .themes import slot_for
from .walls import in_room, wall_placements

# In meters: the least wall over an opening, and how much of a cut doorway a wall piece stands in for.
_LEAST_LINTEL, _CAP = 0.1, 0.25
# In meters: how far within a frame the wall around it begins.
_IN_THE_FRAME = 0.12
# A door that is this share of the height asked for is better than a cut piece.
_HIGH_ENOUGH = 0.95
# As shares of a doorway's width: the most that it is stretched to, and a slice of its middle.
_MOST_STRETCH, _SLICE = 1.15, 0.25
# In meters.
_BEHIND_THE_FRAME = 0.03


def doorway_placements(
    plan: RoomPlan, door: Door, place: Floats, cells: float, stream: Stream, spot: Spot
) -> Iterator[Placement]:
    """A door's pieces. An opening that would show what is over a neighbor's ceiling is made lower."""
    headroom = _headroom_at(plan, door)
    if math.isinf(headroom) or (crown := _highest_opening(plan, door)) <= headroom:
        yield from _framed(plan, door, place, cells, stream, spot)
        return
    squash = headroom / crown
    yield from _framed(plan, door, place @ scaling(1, 1, squash), cells, stream, spot)
    above = spot._replace(slot="lintel", at=(*spot.at, -1))
    yield from wall_placements(plan, place, cells, stream, above, [(0, 0, -1, squash * plan.wall_top)])


def _headroom_at(plan: RoomPlan, door: Door) -> float:
    """The height from a door's sill to the lower ceiling of its two rooms.

    A plain room sets no limit, since it is as high as the kit's walls.
    """
    story, ceilings = plan.spec.build.floor_height, [math.inf]
    for room in filter(None, map(plan.site.uneven_rooms.get, door.between)):
        cell = front_in(room, door)[:2]
        own = plan if room is plan.room else RoomPlan(plan.site, room, door.floor)
        height = own.relief.ceiling_of(cell) if room.style == "cave" else own.rise + own.ceiling_of(cell)
        ceilings.append(room.base(story) + height)
    return min(ceilings) - door.sill(story)


def _framed(
    plan: RoomPlan, door: Door, place: Floats, cells: float, stream: Stream, spot: Spot
) -> Iterator[Placement]:
    """One of the doorways nearest to a door's width, in a span of so many cells, with the wall around it.

    It is scaled to fit, unless its opening would get too small. It is then scaled less, and what stands out
    is cut off. The top of a wall closes a cut top. For a wider door it is pulled apart, and slices of its
    middle fill the gap.
    """
    player, lintel = plan.spec.player, spot._replace(slot="lintel")
    own = plan.pieces.get(slot_for(plan.theme, door), [])
    frames = _frames_among(own, plan)
    leaves = [it for it in own if not any(it is frame for frame in frames)]
    choices = frames or plan.pieces["doorway"]
    if not choices:
        for course in [it for it in plan.courses if it.bottom >= player.clear_height][:1]:
            yield from wall_placements(plan, place, cells, stream, lintel, [(0, 0, -1, course.bottom)])
        half = cells * plan.cell / 2
        yield from _leaves(leaves, place, (-half, half, plan.spec.build.door_height), stream, spot)
        return
    widths = [max(round(it.size[0] / plan.cell), 1) for it in choices]
    width = min(widths, key=lambda it: abs(it - length((door.start, door.end))))
    piece = drawn([it for it, own in zip(choices, widths, strict=True) if own == width], stream)
    filled = width if length((door.start, door.end)) > width and cells > _MOST_STRETCH * width else cells
    gap = (cells - filled) * plan.cell
    opening, cuts, (bottom, _) = piece.opening(plan.kit, player), list[Plane](), plan.courses[0]
    fitting = _height_scale(plan, piece)
    half, top = filled / width * float(piece.size[0]) / 2, bottom + fitting * piece.top
    wide = max(filled / width, _least_width_scale(opening, player))
    if wide > filled / width:
        cuts += [(1, 0, 0, -half), (-1, 0, 0, -half)]
    crown = float(opening.heights.max())
    high = _least_height_scale(opening, player, plan.spec.build.door_height, wide)
    high = max(
        fitting,
        high and min(high, (plan.wall_top if plan.is_stacked else top) / crown - _LEAST_LINTEL / crown),
    )
    pose = translation(0, 0, bottom) @ scaling(wide, 1, high)
    if high > fitting:
        seam = max(bottom + high * crown + _LEAST_LINTEL / 2, top - _CAP)
        cuts.append((0, 0, 1, -seam))
        yield from wall_placements(plan, place, cells, stream, lintel, [(0, 0, -1, seam)])
    elif plan.is_stacked:
        for number, around in enumerate(_surround(plan, piece, opening, pose, gap)):
            yield from wall_placements(
                plan, place, cells, stream, lintel._replace(at=(*spot.at, number)), around
            )
    is_shut = (
        (frames or door.kind != "gate") and door.has_leaf
        if door.kind
        else door.lock or not plan.theme.open_doors
    )
    has_leaves = bool(is_shut and not leaves)
    (west, east), matrix = np.multiply(opening.reach(), wide).tolist(), piece.at(place @ pose)
    crown = bottom + high * min(crown, piece.top)
    yield from _leaves(leaves, place, (west - gap / 2, east + gap / 2, crown), stream, spot)
    if not gap:
        yield Placement(piece.entry.piece, matrix, spot, in_room(place, cuts), not has_leaves)
        return
    count, middle = math.ceil(gap / (_SLICE * wide * piece.size[0])), (west + east) / 2
    parts: list[tuple[float, list[Plane]]] = [
        (way * gap / 2, [(-way, 0, 0, way * middle)]) for way in (-1, 1)
    ]
    sides: list[Plane] = [(way, 0, 0, -way * middle - gap / count / 2) for way in (-1, 1)]
    parts += (((it + 0.5) * gap / count - gap / 2, sides) for it in range(count))
    for number, (x, planes) in enumerate(parts):
        at, own_spot = place @ translation(x, 0, 0), spot._replace(at=(*spot.at, number))
        yield Placement(piece.entry.piece, piece.at(at @ pose), own_spot, in_room(at, [*cuts, *planes]), True)
    shape = plan.kit[piece.entry.piece]
    if has_leaves and east > west and len(shape.without_leaves()) < len(shape.triangles):
        for number, at in enumerate(_side_by_side(west - gap / 2, east + gap / 2, east - west)):
            matrix = piece.at(place @ at @ translation(-middle, 0, 0) @ pose)
            yield Placement(
                piece.entry.piece, matrix, spot._replace(at=(*spot.at, number, 0)), is_leaves=True
            )


def _highest_opening(plan: RoomPlan, door: Door) -> float:
    """How far above its sill the opening of a door's piece may reach, in meters."""
    choices = _frames_among(plan.pieces.get(slot_for(plan.theme, door), []), plan) or plan.pieces["doorway"]
    crowns = (
        _height_scale(plan, it) * min(float(it.opening(plan.kit, plan.spec.player).heights.max()), it.top)
        for it in choices
    )
    return plan.courses[0].bottom + max(crowns, default=0)


def _frames_among(pieces: Sequence[FittedPiece], plan: RoomPlan) -> list[FittedPiece]:
    """The pieces that have a way through them. The others are leaves."""
    player = plan.spec.player
    return [it for it in pieces if it.opening(plan.kit, player).width_at(player.height / 2) > player.radius]


def _leaves(
    choices: Sequence[FittedPiece],
    place: Floats,
    opening: tuple[float, float, float],
    stream: Stream,
    spot: Spot,
) -> Iterator[Placement]:
    """As many leaves as fill an opening from west to east and up to a height, each near its own width."""
    if not choices:
        return
    piece, (west, east, top) = drawn(choices, stream), opening
    size, (_, y, bottom) = np.maximum(piece.size, 0.01), piece.bounds[0] + piece.size * (0, 0.5, 0)
    upright = scaling(1, 1, (top + _BEHIND_THE_FRAME) / size[2]) @ translation(0, -y, -bottom)
    for number, at in enumerate(_side_by_side(west - _BEHIND_THE_FRAME, east + _BEHIND_THE_FRAME, size[0])):
        yield Placement(
            piece.entry.piece, piece.at(place @ at @ upright), Spot("leaf", (*spot.at, number), spot.above)
        )


def _side_by_side(west: float, east: float, width: float) -> Iterator[Floats]:
    """The places of leaves of about this width. Every other one is turned around, so that handles meet."""
    count = max(round((east - west) / width), 1)
    each = (east - west) / count
    for number in range(count):
        turn = -1 if number % 2 else 1
        yield translation(west + (number + 0.5) * each, 0, 0) @ scaling(turn * each / width, turn, 1)


def _height_scale(plan: RoomPlan, piece: FittedPiece) -> float:
    """A doorway is stretched as much as the walls, and ends no higher."""
    if not plan.is_stacked:
        return plan.stretch(piece)
    bottom, height = plan.courses[0]
    return min(height / plan.pieces["wall"][0].top, (plan.wall_top - bottom) / piece.top)


def _surround(
    plan: RoomPlan, piece: FittedPiece, opening: Opening, pose: Floats, gap: float
) -> list[list[Plane]]:
    """The cuts for each part of the wall around a doorway. Behind an arch, the wall begins in its ring."""
    triangles = moved(plan.kit[piece.entry.piece].triangles, piece.at(np.eye(4)))
    is_seen = view_of(triangles @ FROM_THE_FRONT.T, 32).is_seen
    (west, east), crown = opening.reach(), float(opening.heights[np.isfinite(opening.heights)].max(initial=0))
    if is_seen[[0, -1], :-1].all() and is_seen[:, -2].all():
        (west, east), crown, rim = piece.bounds[:, 0], piece.top, 0.0
    else:
        rim = min(_IN_THE_FRAME, (piece.top - crown) / 2)
    (west, _, top), (east, _, _) = moved(
        np.array(((west - rim, 0, crown + rim), (east + rim, 0, 0))), pose
    ).tolist()
    west, east = west - gap / 2, east + gap / 2
    return [[(1, 0, 0, -west)], [(-1, 0, 0, east)], [(-1, 0, 0, west), (1, 0, 0, -east), (0, 0, -1, top)]]


def _least_width_scale(opening: Opening, player: Player) -> float:
    """A piece is never asked to grow, since that would change how the kit looks."""
    width = opening.width_at(player.clear_height)
    return min((player.ample_width + ROUGHNESS) / width, 1) if width else 0


def _least_height_scale(opening: Opening, player: Player, door_height: float, width_scale: float) -> float:
    passed, crown = opening.height_at(player.ample_width / width_scale), float(opening.heights.max())
    if not passed or np.isinf(crown):
        return 0
    return min(max((player.clear_height + 2 * ROUGHNESS) / passed, _HIGH_ENOUGH * door_height / crown), 1)
