"""Floors and ceilings on cells, and stairs on flights."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import compress, product

import numpy as np
import shapely

from ...common.arrays import Floats, unit
from ...common.matrices import translation, turn_about_z
from ...common.plane import ROTATIONS, Point, bounds, box_ring, transformed
from ...common.seeds import Stream
from ...scene.collision.prisms import convex_parts
from ...scene.nodes import Plane
from ..blockout.floor_plan import is_pillar
from ..blockout.stairs import flight_size
from ..level import Flight
from .fitting import UPSIDE_DOWN, FittedPiece, drawn
from .rooms import Placement, RoomPlan
from .themes import has_steps

# In meters. On an upper floor, a tile that is this much deeper than the rest would hang into the room below.
_TOO_DEEP = 0.15
_THINNEST_BACKED = 0.05
_BACKING = turn_about_z(math.pi / 2) @ np.diag((1.02, 1.02, 0.3, 1))
_ON_LANDINGS = {"floor": "landing", "backing": "landing backing", "underside": "soffit"}


def cover(plan: RoomPlan, pits: Collection[Point]) -> Iterator[Placement]:
    """The floor tiles, ceiling tiles and stairs of one floor of a room. Cells in `pits` get no floor."""
    yield from _tiles(plan, "floor", 0, {*pits, *plan.cells_in(plan.room.openings_on(plan.floor))})
    top = plan.wall_top
    # Walls alone would leave a pillar hollow.
    for x, y in sorted(
        plan.cells_in(
            bounds(it) for it in plan.room.holes if is_pillar(it) and set(it) == set(box_ring(bounds(it)))
        )
    ):
        piece = plan.pieces["floor"][0]
        place = plan.place(x + 0.5, y + 0.5, 0, top - 0.1) @ np.diag((*piece.repeats(plan.cell), 1, 1))
        yield Placement(piece.entry.piece, piece.at(place), plan.spot("cap", x, y))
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
            yield from (it._replace(spot=it.spot._replace(slot=_ON_LANDINGS[it.spot.slot])) for it in landing)
        elif has_steps(plan.spec) and plan.room.form != "shaft":
            yield from _stairs(plan, flight, height)


def _tiles(plan: RoomPlan, slot: str, height: float, without: Collection[Point]) -> Iterator[Placement]:
    if not (choices := plan.pieces[slot]):
        return
    stream, is_overhead = (
        plan.stream(slot),
        slot == "floor" and bool(height or plan.floor > plan.site.floors[0]),
    )
    if is_overhead:
        bottoms = [it.bounds[0, 2] + it.entry.offset[2] for it in choices]
        choices = [it for it, own in zip(choices, bottoms, strict=True) if own > max(bottoms) - _TOO_DEEP]
    for (x, y), share in plan.shares.items():
        tiles = list(_in_cell(plan.cell, choices, stream))
        parts = [] if (x, y) in without else [()] if share == 1 else list(_convex_parts(plan, x, y))
        for number, ((piece, shift), cuts) in enumerate(product(tiles, parts)):
            # Turned back, so that boards and tiles run one way through the whole level.
            place = plan.place(x + 0.5, y + 0.5, -plan.turns, height) @ shift
            place = place @ np.diag((*piece.filling(plan.cell), 1, 1)) if plan.theme.align else place
            at = (x, y, number) if number else (x, y)
            yield Placement(piece.entry.piece, piece.at(place), plan.spot(slot, *at), cuts)
            if (
                piece.has_cracks
                and piece.size[2] > _THINNEST_BACKED
                and len(set(piece.repeats(plan.cell))) == 1
            ):
                # A flatter copy within the tile, turned, is what shows between its stones.
                backing = place @ translation(0, 0, -0.6 * piece.size[2]) @ _BACKING
                yield Placement(piece.entry.piece, piece.at(backing), plan.spot("backing", *at), cuts)
        if is_overhead and any(it.is_one_sided for it, _ in tiles):
            # Engines do not draw the back of a face, so the room below would see through this floor.
            piece, depth = choices[0], 2 * plan.site.sink + choices[0].size[2]
            for number, ((_, shift), cuts) in enumerate(product(_in_cell(plan.cell, [piece], stream), parts)):
                place = plan.place(x + 0.5, y + 0.5, -plan.turns, height - depth) @ shift @ UPSIDE_DOWN
                yield Placement(
                    piece.entry.piece, piece.at(place), plan.spot("underside", x, y, number), cuts
                )


def _in_cell(
    cell: float, choices: Sequence[FittedPiece], stream: Stream
) -> Iterator[tuple[FittedPiece, Floats]]:
    """One tile, or several of a smaller size, each with its offset from the cell's middle."""
    first = drawn(choices, stream)
    repeats = first.repeats(cell)
    for at in np.ndindex(repeats):
        piece = drawn([it for it in choices if it.repeats(cell) == repeats], stream) if any(at) else first
        x, y = (np.add(at, 0.5) / repeats - 0.5) * cell
        yield piece, translation(x, y, 0)


def _convex_parts(plan: RoomPlan, x: int, y: int) -> Iterator[tuple[Plane, ...]]:
    """For each convex part of the floor in a cell that a slanted wall crosses, the planes that cut it out."""
    cell = shapely.box(x, y, x + 1, y + 1)
    for area in (it for it in shapely.get_parts(plan.area.intersection(cell)) if it.area > 1e-6):
        for ring in convex_parts(area):
            ring = ring if shapely.LinearRing(ring).is_ccw else ring[::-1]
            cuts = []
            for start, end in zip(ring, np.roll(ring, -1, axis=0), strict=True):
                if cell.boundary.distance(shapely.Point((start + end) / 2)) > 1e-9:
                    out = unit(np.array((end[1] - start[1], start[0] - end[0]))).round(9)
                    cuts.append((*out.tolist(), 0, -float(out @ plan.place(*start)[:2, 3])))
            yield tuple(cuts)


def _stairs(plan: RoomPlan, flight: Flight, height: float) -> Iterator[Placement]:
    """A piece climbs along y. It is stretched to the flight, or to an equal share of it if it is short."""
    width, run, rise = flight_size(flight, plan.cell, plan.spec.build)
    x0, y0, x1, y1 = bounds(plan.local((flight.box[:2], flight.box[2:])))
    piece = drawn(plan.pieces["stairs"], plan.stream("stairs", x0, y0))
    size = np.maximum(piece.size, 0.01)
    count = min(max(round(rise / size[2]), 1), 8)
    abreast = min(max(round(width / size[0]), 1), 8) if plan.theme.align else 1
    place = plan.place((x0 + x1) / 2, (y0 + y1) / 2, flight.side - 1 - plan.turns, height)
    fit = np.diag((*np.divide((width / abreast, run / count, rise / count), size), 1)) @ translation(
        0, 0, -piece.bounds[0, 2]
    )
    for number, (index, lane) in enumerate(np.ndindex(count, abreast)):
        x, y = (np.add((lane, index), 0.5) / (abreast, count) - 0.5) * (width, run)
        along = translation(x, y, rise * index / count)
        yield Placement(piece.entry.piece, piece.at(place @ along @ fit), plan.spot("stairs", x0, y0, number))
