"""Dresses what joins heights inside a room: the faces of its platforms, its ramps, and spiral stairs."""

import math
from collections.abc import Iterator

import numpy as np

from ...common.arrays import Floats
from ...common.matrices import scaling, translation
from ...common.plane import Point, box_ring, cells_of, walls
from ...scene.nodes import Plane
from ..blockout.spirals import newel_of, treads_of
from ..blockout.stairs import flight_size, riser_of
from ..heights.relief import edge_of, height_on
from ..level import Slope
from .fitting import drawn
from .rooms import Placement, RoomPlan
from .walls import band_placements, in_room, place_along

# In meters: how thick a face is, how far it stands out, and how far it reaches into the floor below.
_THICKEST_FACE, _PROUD, _SUNK = 0.3, 0.07, 0.12
_NEWEL_SIDES = 8


def faces(plan: RoomPlan) -> Iterator[Placement]:
    """Wall pieces for each step in a room's floor and ceiling, and for the sides of its ramps."""
    # A face ends within the tile on it, under its joints.
    relief, under = plan.relief, min(0.6 * float(plan.pieces["floor"][0].size[2]), 0.05) + 0.002
    for cell, side, other in relief.neighbors():
        low, high = relief.floor_of(other), relief.floor_of(cell)
        if high > low:
            yield from _face(plan, cell, side, (low - _SUNK, high - under), "riser")
        low, high = plan.ceiling_of(cell), plan.ceiling_of(other)
        if high > low and plan.spec.build.ceilings:
            yield from _face(plan, cell, side, (low - under, high + under), "downstand")
        slope = relief.slope_of(cell)
        if slope and slope.is_ramp and side % 2 != slope.side % 2 and relief.slope_of(other) != slope:
            first, last = (height_on(slope, *it) - under for it in _facing(cell, side))
            if max(first, last) > relief.floor_of(other):
                # A piece's x runs against its line.
                cut = ((last - first) / plan.cell, 0, 1, -(first + last) / 2)
                yield from _face(plan, cell, side, (slope.bottom - _SUNK, max(first, last)), "cheek", cut)


def ramp(plan: RoomPlan, slope: Slope) -> Iterator[Placement]:
    """Floor tiles that are tilted to lie on a ramp."""
    angle = math.atan2(slope.top - slope.bottom, flight_size(slope, plan.cell)[1])
    tilt, (cos, sin) = np.eye(4), (math.cos(angle), math.sin(angle))
    tilt[1:3, 1:3] = (1, -sin), (sin / cos, cos)
    for cell in cells_of(slope.box):
        ((x, y),) = plan.cells_in([(*cell, cell[0] + 1, cell[1] + 1)])
        piece = drawn(plan.pieces["floor"], plan.stream("ramp", x, y))
        place = plan.place(
            x + 0.5, y + 0.5, slope.side - 1 - plan.turns, height_on(slope, cell[0] + 0.5, cell[1] + 0.5)
        )
        repeats = piece.repeats(plan.cell)
        for at in np.ndindex(repeats):
            shift = translation(*np.append((np.add(at, 0.5) / repeats - 0.5) * plan.cell, 0))
            own = place @ tilt @ shift @ scaling(*piece.filling(plan.cell), 1)
            yield Placement(piece.entry.piece, piece.at(own), plan.spot("ramp", x, y, *at))


def spiral(plan: RoomPlan) -> Iterator[Placement]:
    """One floor of spiral stairs, with a floor tile for each tread and walls around the newel."""
    spec, room, piece = plan.spec, plan.room, plan.pieces["floor"][0]
    base = room.base(spec.build.floor_height) + plan.rise
    inside = [
        it
        for wall in walls(plan.local(box_ring(room.box)))
        for it in in_room(place_along(plan, *wall), [(0, 1, 0, 0)])
    ]
    flights = (it for it in room.flights if math.floor(it.bottom) == plan.floor)
    for number, (front, back, bottom, top) in enumerate(
        it for own in flights for it in treads_of(spec, room, own, riser_of(spec))
    ):
        inner, outer, far = (np.array(plan.local([it / plan.cell])[0]) for it in (*front, back[1]))
        along = (outer - inner) / math.dist(inner, outer)
        size = max(math.dist(inner, outer), (far - inner) @ along)
        depth = along[0] * (far - inner)[1] - along[1] * (far - inner)[0]
        start = inner + along[::-1] * (-1, 1) * depth / 2
        place = translation(0, 0, (bottom + top) / 2 - base) @ place_along(plan, start, start + along * size)
        scale = scaling(size * plan.cell / piece.size[0], abs(depth) * plan.cell / piece.size[1], 1)
        yield Placement(
            piece.entry.piece, piece.at(place @ scale), plan.spot("stairs", number), tuple(inside)
        )
    middle, radius = newel_of(spec, room)
    thickness = min(float(plan.pieces["wall"][0].size[1]), _THICKEST_FACE)
    angles = -np.arange(_NEWEL_SIDES) * math.tau / _NEWEL_SIDES
    ring = plan.local([tuple(middle / plan.cell)])[0] + (
        radius - thickness / 2
    ) / plan.cell * np.column_stack((np.cos(angles), np.sin(angles)))
    top = (
        (room.story or spec.build.floor_height)
        if plan.floor < room.floors[-1]
        else plan.ceiling_of(room.outline[0])
        if not room.is_plain
        else plan.wall_top
    )
    for number, (start, end) in enumerate(walls(ring.round(6).tolist())):
        place, cells = (
            place_along(plan, start, end) @ _thinning(plan),
            math.dist(start, end) + 0.4 * thickness / plan.cell,
        )
        yield from band_placements(
            plan, place, cells, (0, top - 0.003 * (number % 2)), plan.spot("newel", number), (), True
        )


def _facing(cell: Point, side: int) -> tuple[Point, Point]:
    """One side of a cell, with what lies beyond it on the left."""
    start, end = edge_of(cell, side)
    return (end, start) if side in (0, 3) else (start, end)


def _thinning(plan: RoomPlan) -> Floats:
    return scaling(1, min(_THICKEST_FACE / max(float(plan.pieces["wall"][0].size[1]), 1e-3), 1), 1)


def _face(
    plan: RoomPlan, cell: Point, side: int, band: tuple[float, float], slot: str, *cuts: Plane
) -> Iterator[Placement]:
    start, end = plan.local(_facing(cell, side))
    thickness = min(float(plan.pieces["wall"][0].size[1]), _THICKEST_FACE)
    place = (
        place_along(plan, start, end)
        @ translation(0, thickness / 2 - min(_PROUD, thickness / 2), 0)
        @ _thinning(plan)
    )
    # Two faces overlap at a corner, and tops of one height would flicker.
    band = band[0], band[1] - 0.003 * (side % 2)
    return band_placements(plan, place, 1, band, plan.spot(slot, *start, *end), cuts, True)
