"""Floors and ceilings on cells, and stairs on flights."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import compress, product

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...common.arrays import Floats, unit
from ...common.matrices import scaling, translation, turn_about_z
from ...common.plane import ROTATIONS, Point, bounds, box_ring, transformed
from ...common.seeds import Stream
from ...scene.collision.prisms import convex_parts
from ...scene.nodes import Plane
from ..blockout.floor_plan import is_pillar
from ..blockout.stairs import flight_size
from ..blockout.trapdoors import hatch_of
from ..level import Door, Flight, Slope
from .fitting import UPSIDE_DOWN, FittedPiece, drawn
from .relief import faces, ramp, spiral
from .rooms import Placement, RoomPlan
from .themes import has_steps
from .walls import in_room

# In meters. On an upper floor, a tile that is this much deeper than the rest would hang into the room below.
_TOO_DEEP = 0.15
_THINNEST_BACKED = 0.05
# As a share of a piece's height.
_LOWEST_FLIGHT = 0.7
_BACKING = turn_about_z(math.pi / 2) @ scaling(1.02, 1.02, 0.3)
_ON_LANDINGS = {"floor": "landing", "backing": "landing backing", "underside": "soffit"}


def cover(plan: RoomPlan, pits: Collection[Point]) -> Iterator[Placement]:
    """The floor tiles, ceiling tiles and stairs of one floor of a room. Cells in `pits` get no floor."""
    room, hatches = plan.room, [it for it in plan.site.doors[plan.room.id] if it.is_trapdoor]
    above, below = ([it for it in hatches if (it.floor == room.floor) == own] for own in (False, True))
    without = {*pits, *plan.cells_in(room.openings_on(plan.floor))}
    yield from _tiles(plan, "floor", 0, without, plan.floor_heights, _hatches(plan, below * (not plan.rise)))
    is_top = plan.floor == room.floors[-1]
    top = (
        plan.wall_top
        if room.is_plain or not is_top
        else plan.ceiling_of(room.holes[0][0] if room.holes else room.outline[0])
    )
    # Walls alone would leave a pillar hollow.
    for x, y in sorted(
        plan.cells_in(
            bounds(it) for it in plan.room.holes if is_pillar(it) and set(it) == set(box_ring(bounds(it)))
        )
    ):
        piece = plan.pieces["floor"][0]
        place = plan.place(x + 0.5, y + 0.5, 0, top - 0.1) @ scaling(*piece.repeats(plan.cell), 1)
        yield Placement(piece.entry.piece, piece.at(place), plan.spot("cap", x, y))
    if plan.spec.build.ceilings and room.is_plain:
        # Under another room, its floor is the ceiling.
        middles = [(x + 0.5, y + 0.5) for x, y in plan.shares]
        spots = np.transpose(transformed(middles, ROTATIONS[plan.turns], room.offset))
        is_covered = shapely.contains_xy(plan.site.footprint(plan.floor + 1, True), *spots)
        top -= _ceiling_depth(plan) * plan.site.lies_under_relief(room, plan.floor)
        yield from _tiles(plan, "ceiling", top, set(compress(plan.shares, is_covered)))
    elif plan.spec.build.ceilings and is_top:
        heights = {it: plan.ceiling_of(plan.level_cell(it)) for it in plan.shares}
        yield from _tiles(plan, "ceiling", 0, (), heights, _hatches(plan, above))
    story = room.story or plan.spec.build.floor_height
    for flight in (it for it in room.flights if plan.floor <= it.bottom < plan.floor + 1):
        height = (flight.bottom - plan.floor) * story
        if flight.top == flight.bottom:
            landing = _tiles(plan, "floor", height, plan.shares.keys() - plan.cells_in([flight.box]))
            yield from (it._replace(spot=it.spot._replace(slot=_ON_LANDINGS[it.spot.slot])) for it in landing)
        elif has_steps(plan.spec) and room.form not in ("shaft", "spiral"):
            yield from _stairs(plan, flight, height, (flight.top - flight.bottom) * story)
    yield from spiral(plan) if room.form == "spiral" else ()
    if plan.floor_heights:
        yield from faces(plan)
        for slope in room.slopes:
            if slope.is_ramp:
                yield from ramp(plan, slope)
            elif has_steps(plan.spec):
                yield from _stairs(plan, slope, slope.bottom, slope.top - slope.bottom)


def _ceiling_depth(plan: RoomPlan) -> float:
    return max((it.top for it in plan.pieces["ceiling"]), default=0)


def _hatches(plan: RoomPlan, doors: Sequence[Door]) -> BaseGeometry | None:
    """The holes of some trapdoors, in local coordinates."""
    boxes = (np.reshape(hatch_of(plan.spec, plan.room, it), (2, 2)) / plan.cell for it in doors)
    return shapely.union_all([shapely.box(*bounds(plan.local(it))) for it in boxes]) if doors else None


def _tiles(
    plan: RoomPlan,
    slot: str,
    height: float,
    without: Collection[Point],
    heights: Mapping[Point, float] = {},
    holes: BaseGeometry | None = None,
) -> Iterator[Placement]:
    """Tiles at a height, and on some cells so much higher. Some `holes` are cut out of them."""
    if not (choices := plan.pieces[slot]):
        return
    stream, is_overhead = (
        plan.stream(slot),
        slot == "floor" and bool(height or plan.is_overhead),
    )
    if is_overhead:
        bottoms = [it.bounds[0, 2] + it.entry.offset[2] for it in choices]
        choices = [it for it, own in zip(choices, bottoms, strict=True) if own > max(bottoms) - _TOO_DEEP]
    flattening = 1.0
    if slot == "ceiling" and plan.site.has_stories and not plan.room.is_plain:
        # A thick piece would come up through a floor above.
        flattening = min(0.95 * plan.spec.build.floor_thickness / _ceiling_depth(plan), 1)
    for (x, y), share in plan.shares.items():
        tiles = list(_in_cell(plan.cell, choices, stream))
        is_whole = share == 1 and not (holes and holes.intersects(shapely.box(x, y, x + 1, y + 1)))
        parts = [] if (x, y) in without else [()] if is_whole else list(_convex_parts(plan, x, y, holes))
        own = height + heights.get((x, y), 0)
        for number, ((piece, shift), cuts) in enumerate(product(tiles, parts)):
            # Turned back, so that boards and tiles run one way through the whole level.
            place = plan.place(x + 0.5, y + 0.5, -plan.turns, own).dot(shift)
            if plan.theme.align or flattening != 1:
                wider, deeper = piece.filling(plan.cell) if plan.theme.align else (1, 1)
                place = place.dot(scaling(wider, deeper, flattening))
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
                place = plan.place(x + 0.5, y + 0.5, -plan.turns, own - depth) @ shift @ UPSIDE_DOWN
                yield Placement(
                    piece.entry.piece, piece.at(place), plan.spot("underside", x, y, number), cuts
                )


def _in_cell(
    cell: float, choices: Sequence[FittedPiece], stream: Stream
) -> Iterator[tuple[FittedPiece, Floats]]:
    """One tile, or several of a smaller size, each with its offset from the cell's middle."""
    first = drawn(choices, stream)
    repeats = columns, rows = first.repeats(cell)
    for column, row in product(range(columns), range(rows)):
        piece = (
            drawn([it for it in choices if it.repeats(cell) == repeats], stream) if column or row else first
        )
        x, y = (column + 0.5) / columns - 0.5, (row + 0.5) / rows - 0.5
        yield piece, translation(x * cell, y * cell, 0)


def _convex_parts(plan: RoomPlan, x: int, y: int, holes: BaseGeometry | None) -> Iterator[tuple[Plane, ...]]:
    """For each convex part of the floor in a cell that a slanted wall or a hole cuts, its planes."""
    cell = shapely.box(x, y, x + 1, y + 1)
    floor = plan.area.intersection(cell)
    for area in (
        it for it in shapely.get_parts(floor.difference(holes) if holes else floor) if it.area > 1e-6
    ):
        for ring in convex_parts(area):
            ring = ring if shapely.LinearRing(ring).is_ccw else ring[::-1]
            cuts = []
            for start, end in zip(ring, np.roll(ring, -1, axis=0), strict=True):
                if cell.boundary.distance(shapely.Point((start + end) / 2)) > 1e-9:
                    out = unit(np.array((end[1] - start[1], start[0] - end[0]))).round(9)
                    cuts.append((*out.tolist(), 0, -float(out @ plan.place(*start)[:2, 3])))
            yield tuple(cuts)


def _stairs(plan: RoomPlan, flight: Flight | Slope, height: float, rise: float) -> Iterator[Placement]:
    """A piece climbs along y. It is stretched to the flight, or to an equal share of it if it is short.

    A few steps are the top of a piece, which keeps its risers' height.
    """
    width, run = flight_size(flight, plan.cell)
    x0, y0, x1, y1 = bounds(plan.local((flight.box[:2], flight.box[2:])))
    piece = drawn(plan.pieces["stairs"], plan.stream("stairs", x0, y0))
    size = np.maximum(piece.size, 0.01)
    count = min(max(round(rise / size[2]), 1), 8)
    abreast = min(max(round(width / size[0]), 1), 8) if plan.theme.align else 1
    place = plan.place((x0 + x1) / 2, (y0 + y1) / 2, flight.side - 1 - plan.turns, height)
    cuts: tuple[Plane, ...] = ()
    if isinstance(flight, Slope) and rise < _LOWEST_FLIGHT * size[2]:
        cuts, longer = in_room(place, [(0, 0, -1, -0.02)]), run * size[2] / rise
        place, run, rise = place @ translation(0, (run - longer) / 2, rise - size[2]), longer, size[2]
    fit = scaling(*np.divide((width / abreast, run / count, rise / count), size)) @ translation(
        0, 0, -piece.bounds[0, 2]
    )
    for number, (index, lane) in enumerate(np.ndindex(count, abreast)):
        x, y = (np.add((lane, index), 0.5) / (abreast, count) - 0.5) * (width, run)
        along = translation(x, y, rise * index / count)
        yield Placement(
            piece.entry.piece, piece.at(place @ along @ fit), plan.spot("stairs", x0, y0, number), cuts
        )
