"""Floors and ceilings on cells, and stairs on flights."""

from collections.abc import Collection, Iterator
from itertools import compress

import numpy as np
import shapely

from ...common.matrices import translation
from ...common.plane import ROTATIONS, Point, bounds, box_ring, transformed
from ..blockout.floor_plan import is_pillar
from ..blockout.stairs import flight_size
from ..level import Flight
from .rooms import Placement, RoomPlan
from .themes import drawn, has_steps


def cover(plan: RoomPlan, pits: Collection[Point]) -> Iterator[Placement]:
    """The floor tiles, ceiling tiles and stairs of one floor of a room. Cells in `pits` get no floor."""
    yield from _tiles(plan, "floor", 0, {*pits, *plan.cells_in(plan.room.openings_on(plan.floor))})
    top = float(min((it.bounds[1, 2] + it.entry.offset[2]) * plan.stretch(it) for it in plan.pieces["wall"]))
    # Walls alone would leave a pillar hollow.
    for x, y in sorted(
        plan.cells_in(
            bounds(it) for it in plan.room.holes if is_pillar(it) and set(it) == set(box_ring(bounds(it)))
        )
    ):
        piece = plan.pieces["floor"][0]
        yield Placement(
            piece.entry.piece, piece.at(plan.place(x + 0.5, y + 0.5, 0, top - 0.1)), plan.spot("cap", x, y)
        )
    if plan.spec.build.ceilings:
        # Under another room, its floor is the ceiling.
        middles = [(x + 0.5, y + 0.5) for x, y in plan.shares]
        spots = np.transpose(transformed(middles, ROTATIONS[plan.turns], plan.room.offset))
        is_covered = shapely.contains_xy(plan.site.footprint(plan.floor + 1), *spots)
        yield from _tiles(plan, "ceiling", top, set(compress(plan.shares, is_covered)))
    for flight in (it for it in plan.room.flights if plan.floor <= it.bottom < plan.floor + 1):
        height = (flight.bottom - plan.floor) * plan.spec.build.floor_height
        if flight.top == flight.bottom:
            landing = _tiles(plan, "floor", height, plan.shares.keys() - plan.cells_in([flight.box]))
            yield from (it._replace(spot=it.spot._replace(slot="landing")) for it in landing)
        elif has_steps(plan.spec) and plan.room.form != "shaft":
            yield from _stairs(plan, flight, height)


def _tiles(plan: RoomPlan, slot: str, height: float, without: Collection[Point]) -> Iterator[Placement]:
    if not plan.pieces[slot]:
        return
    stream = plan.stream(slot)
    for (x, y), share in plan.shares.items():
        piece = drawn(plan.pieces[slot], stream)
        if (x, y) not in without:
            # Turned back, so that boards and tiles run one way through the whole level.
            place = plan.place(x + 0.5, y + 0.5, -plan.turns, height)
            cuts = tuple(_cuts(plan, x, y)) if share < 1 else ()
            yield Placement(piece.entry.piece, piece.at(place), plan.spot(slot, x, y), cuts)


def _cuts(plan: RoomPlan, x: int, y: int) -> Iterator[tuple[float, ...]]:
    """The slanted walls through the cell, but for those that would cut away floor around a corner."""
    cell = shapely.box(x, y, x + 1, y + 1)
    floor = shapely.get_coordinates(plan.area.intersection(cell).buffer(0))
    for start, end in plan.slanted_walls:
        out = np.array((end[1] - start[1], start[0] - end[0]))
        if (
            shapely.LineString((start, end)).intersection(cell).length
            and ((floor - start) @ out).max() < 1e-6
        ):
            yield (*out.tolist(), 0, -float(out @ plan.place(*start)[:2, 3]))


def _stairs(plan: RoomPlan, flight: Flight, height: float) -> Iterator[Placement]:
    """A piece climbs along y. It is stretched to the flight, or to an equal share of it if it is short."""
    width, run, rise = flight_size(flight, plan.cell, plan.spec.build)
    x0, y0, x1, y1 = bounds(plan.local((flight.box[:2], flight.box[2:])))
    piece = drawn(plan.pieces["stairs"], plan.stream("stairs", x0, y0))
    size = np.maximum(piece.size, 0.01)
    count = min(max(round(rise / size[2]), 1), 8)
    place = plan.place((x0 + x1) / 2, (y0 + y1) / 2, flight.side - 1 - plan.turns, height)
    fit = np.diag((*np.divide((width, run / count, rise / count), size), 1)) @ translation(
        0, 0, -piece.bounds[0, 2]
    )
    for index in range(count):
        along = translation(0, ((index + 0.5) / count - 0.5) * run, rise * index / count)
        yield Placement(piece.entry.piece, piece.at(place @ along @ fit), plan.spot("stairs", x0, y0, index))
