"""Builds one stretch of wall from a theme's pieces: side by side, and in courses."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ...common.arrays import Floats
from ...common.matrices import scaling, translation, turn_about_z
from ...common.seeds import Stream
from ...scene.nodes import Plane
from .fitting import FittedPiece, drawn
from .rooms import Course, Placement, RoomPlan, Spot

# A piece is passed over if another needs this much less stretching.
_MORE_STRETCH = 0.1
# In meters. A thicker railing would take the way from the player.
_THICKEST_RAILING = 0.36
# A course of loose stones reaches this share into the next, which closes the joint between them.
_OVERLAP = 0.02
# As a share of a piece's height. It is cut, and not squashed, for a lower band.
_LOWEST_COURSE = 0.7


def wall_placements(
    plan: RoomPlan,
    place: Floats,
    cells: float,
    stream: Stream,
    spot: Spot,
    cuts: Sequence[Plane] = (),
    lowered: float = 1,
    courses: Sequence[Course] = (),
    is_upper: bool = False,
) -> Iterator[Placement]:
    """A wall that is so many cells long, along the x of a place and centered on it.

    `cuts` are in the frame of that place. What they cut off whole is left out. Without `courses` it is
    as high as a story. The first course of one that `is_upper` does not stand on a floor.
    """
    walls = plan.pieces["wall"]
    # What stands out of a wall, such as a shelf, belongs near the floor. Beside a frame it would show.
    plain = [it for it in walls if it.size[1] <= 1.05 * walls[0].size[1]]
    # Nor does a niche belong high on a wall, or in the face of a step.
    plain = walls[:1] if courses else plain
    for number, course in enumerate(courses := courses or plan.courses):
        is_high = number or is_upper
        choices = (plan.pieces["upper_wall"] if is_high else []) or (plain if is_high or cuts else walls)
        for index, (piece, shift) in enumerate(_side_by_side(plan, choices, cells, stream)):
            scale = course.height / piece.top if course.height else plan.stretch(piece)
            if piece.has_cracks and number + 1 < len(courses):
                scale *= 1 + _OVERLAP
            own = translation(0, 0, course.bottom).dot(shift).dot(scaling(1, 1, scale * lowered))
            part = spot._replace(at=(*spot.at, number, index)) if number or index else spot
            yield from _cut(piece, place, own, part, cuts)
            if piece.is_one_sided:
                back = part._replace(at=(*spot.at, number, index, 1))
                yield from _cut(piece, place, own @ turn_about_z(math.pi), back, cuts)


def band_placements(
    plan: RoomPlan,
    place: Floats,
    cells: float,
    band: tuple[float, float],
    spot: Spot,
    cuts: Sequence[Plane] = (),
    is_upper: bool = False,
) -> Iterator[Placement]:
    """The same between any two heights. A low band is the top of a piece, which keeps its stones' size."""
    (bottom, top), usual = band, plan.pieces["wall"][0].top
    upper = (plan.pieces["upper_wall"] or plan.pieces["wall"])[0].top
    first = upper if is_upper else usual
    if top - bottom < _LOWEST_COURSE * first:
        courses, cuts = [Course(top - first, first)], (*cuts, (0, 0, -1, bottom))
    else:
        heights = [first, *[upper] * max(round((top - bottom - first) / upper), 0)]
        scale = (top - bottom) / sum(heights)
        courses = [Course(bottom + sum(heights[:n]) * scale, it * scale) for n, it in enumerate(heights)]
    return wall_placements(plan, place, cells, plan.stream(spot), spot, cuts, 1, courses, is_upper)


def place_along(plan: RoomPlan, start: Sequence[float], end: Sequence[float], share: float = 0.5) -> Floats:
    """The place so far along a line in local coordinates, for a piece whose front faces the line's left."""
    (dx, dy), turn = np.subtract(start, end) / math.dist(start, end), np.eye(4)
    turn[:2, :2] = (dx, -dy), (dy, dx)
    return plan.place(start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share) @ turn


def railing_placements(
    plan: RoomPlan, place: Floats, cells: float, stream: Stream, spot: Spot
) -> Iterator[Placement]:
    """The same for a railing, which keeps its height."""
    for index, (piece, shift) in enumerate(_side_by_side(plan, plan.pieces["railing"], cells, stream)):
        thin = scaling(1, _THICKEST_RAILING / max(float(piece.size[1]), _THICKEST_RAILING), 1)
        yield Placement(
            piece.entry.piece, piece.at(place @ shift @ thin), spot._replace(at=(*spot.at, index))
        )


def in_room(place: Floats, planes: Sequence[Plane]) -> tuple[Plane, ...]:
    """Planes that are given in the frame of a place, in that of its room."""
    return tuple(tuple((np.array(it) @ np.linalg.inv(place)).tolist()) for it in planes)


def _side_by_side(
    plan: RoomPlan, choices: Sequence[FittedPiece], cells: float, stream: Stream
) -> Iterator[tuple[FittedPiece, Floats]]:
    """Pieces of one width that fill a length with the least stretching, each with its matrix."""
    repeats = [it.repeats(plan.cell)[0] for it in choices]
    strains = [abs(math.log(cells * it / max(round(cells * it), 1))) for it in repeats]
    most = min(strains) + _MORE_STRETCH
    first = drawn([it for it, own in zip(choices, strains, strict=True) if own <= most], stream)
    each = first.repeats(plan.cell)[0]
    count = max(round(cells * each), 1)
    alike = [it for it, own in zip(choices, repeats, strict=True) if own == each]
    for index in range(count):
        middle = translation(((index + 0.5) / count - 0.5) * cells * plan.cell, 0, 0)
        piece = drawn(alike, stream) if index else first
        stretch = cells * each / count * (piece.filling(plan.cell)[0] if plan.theme.align else 1)
        yield piece, middle.dot(scaling(stretch, 1, 1))


def _cut(
    piece: FittedPiece, place: Floats, own: Floats, spot: Spot, cuts: Sequence[Plane]
) -> Iterator[Placement]:
    if not (cuts or piece.has_battlements):
        yield Placement(piece.entry.piece, piece.at(place.dot(own)), spot)
        return
    corners = np.column_stack((piece.bounds + piece.entry.offset, (1, 1))) @ own.T
    reaches = [corners @ it for it in cuts]
    if not any(it.min() > -1e-3 for it in reaches):
        needed = [cut for cut, it in zip(cuts, reaches, strict=True) if it.max() > 1e-3]
        needed += [(0, 0, 1, -float(corners[1, 2]))] if piece.has_battlements else []
        yield Placement(piece.entry.piece, piece.at(place @ own), spot, in_room(place, needed))
