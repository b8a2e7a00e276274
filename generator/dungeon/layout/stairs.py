"""Designs what leads from floor to floor: stairwells, shafts, and the galleries of tall rooms."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...common.plane import NORMALS, Box, Point, bounds, boxes_of, placed_box, transformed
from ..clearance import clearance_of
from ..heights.platforms import heights_by_cell
from ..level import Flight
from ..spec import RAILING_THICKNESS, STEP_DEPTH, STEP_HEIGHT, DoorRule, Spec, Template

_EAST, _NORTH, _WEST, _SOUTH = range(4)
# As a share of the steepest that the player climbs: how steep a spiral is along its newel.
_AT_THE_NEWEL = 0.8


class Climb(NamedTuple):
    """The flights and openings of stairs or a tall room, in a template's coordinates and from floor 0."""

    flights: tuple[Flight, ...] = ()
    openings: tuple[tuple[Box, ...], ...] = ()

    def placed(self, transform: str, offset: Point, floor: int) -> "Climb":
        """The same climb in the level's coordinates, starting on this floor."""
        normals = transformed(NORMALS, transform)
        return Climb(
            tuple(
                Flight(
                    placed_box(box, transform, offset),
                    NORMALS.index(normals[side]),
                    floor + low,
                    floor + high,
                )
                for box, side, low, high in self.flights
            ),
            tuple(
                tuple(placed_box(opening, transform, offset) for opening in boxes) for boxes in self.openings
            ),
        )


def flight_cells(spec: Spec, rise: float) -> int:
    """How many cells long a flight must be to climb so many meters."""
    treads = math.ceil(round(rise / STEP_HEIGHT, 6)) * STEP_DEPTH
    run = max(treads, rise / math.tan(math.radians(spec.player.steepest)))
    return math.ceil(round(run / spec.build.cell_size, 6))


def newel_radius(spec: Spec, story: float) -> float:
    """The radius of the column in a spiral that climbs so many meters in three quarters of a turn."""
    return round(
        story / (1.5 * math.pi * _AT_THE_NEWEL * math.tan(math.radians(min(spec.player.steepest, 44)))), 3
    )


def lane_cells(spec: Spec, is_ample: bool) -> int:
    """The width of a gallery and of its stairs: ample between its wall and its railing, or the least."""
    wall, half_way, _ = clearance_of(spec)
    ample = wall + 2 * half_way + RAILING_THICKNESS / 2 / spec.build.cell
    return math.ceil(round(ample if is_ample else 3 * spec.player.radius / spec.build.cell, 6))


def stairwell(
    form: str, width: int, socket: str, rise: int, story: float, leads_up: bool, spec: Spec
) -> tuple[Template, Climb]:
    """Design the template and the flights of a stairwell that climbs `rise` floors of `story` meters.

    Its lower landing is at the origin. It is entered there if it `leads_up`, and else left there.
    """
    w, flights, openings = width, list[Flight](), list[tuple[Box, ...]]()
    lower = upper = [((0, 0), (w, 0)), ((0, 0), (0, w)), ((w, 0), (w, w))]
    if form == "straight":
        pitch = w + flight_cells(spec, story)
        size = (w, end := rise * pitch + w)
        for floor in range(rise):
            top = (floor + 1) * pitch
            flights.append(Flight((0, floor * pitch + w, w, top), _NORTH, floor, floor + 1))
            openings.append(((0, 0, w, top), *[(0, top + w, w, end)] * (top + w < end)))
        upper = [((0, end), (w, end)), ((0, end - w), (0, end)), ((w, end - w), (w, end))]
    elif form == "switchback":
        turn = w + flight_cells(spec, story / 2)
        size = (2 * w, turn + w)
        for floor in range(rise):
            flights += [
                Flight((0, w, w, turn), _NORTH, floor, floor + 0.5),
                Flight((0, turn, *size), _EAST, floor + 0.5, floor + 0.5),
                Flight((w, w, 2 * w, turn), _SOUTH, floor + 0.5, floor + 1),
            ]
        openings = [((0, w, *size),)] * rise
        lower = upper = [((0, 0), (2 * w, 0)), ((0, 0), (0, w)), ((2 * w, 0), (2 * w, w))]
    elif form == "spiral":
        # It winds through three quarters of a square, and the fourth is its landing.
        around = newel_radius(spec, story) + spec.player.ample_winding_width
        half = max(
            math.ceil(around / spec.build.cell + clearance_of(spec).wall), w, flight_cells(spec, story / 3)
        )
        size = (2 * half, 2 * half)
        quarters = {
            _NORTH: (half, 0, 2 * half, half),
            _WEST: (half, half, *size),
            _SOUTH: (0, half, half, 2 * half),
        }
        for third in range(3 * rise):
            side, box = list(quarters.items())[third % 3]
            flights.append(Flight(box, side, third / 3, (third + 1) / 3))
        openings = [tuple(quarters.values())] * rise
        lower = upper = [((0, 0), (half, 0)), ((0, 0), (0, half))]
    else:
        size = (w, 2 * w)
        flights, openings = [Flight((0, w, *size), _SOUTH, 0, rise)], [((0, w, *size),)] * rise
    uses = ("entrance", "exit") if leads_up else ("exit", "entrance")
    doors = tuple(
        DoorRule(start=start, end=end, width=w, socket=socket, use=use)
        for spans, use in zip((lower, upper), uses, strict=True)
        for start, end in spans
    )
    transforms = ("mirror", "mirror_rot90", "mirror_rot180", "mirror_rot270") * (
        form in ("switchback", "spiral")
    )
    template = Template(size=size, doors=doors, transforms=Template().transforms + transforms)
    return template, Climb(tuple(flights), tuple(openings))


def galleries(
    template: Template, cover: Sequence[Box], count: int, floors: int, w: int, run: int
) -> Climb | None:
    """Design a walkway along a tall room's walls on `count` upper floors, with stairs up to each.

    `cover` tiles its floor, `w` is the width of both and `run` the length of a flight.
    Returns None if the room has no space for the stairs.
    """
    open_floors = (tuple(cover),) * (floors - 1 - count)
    if not count or not template.blockout:
        return Climb((), (tuple(cover),) * (floors - 1))
    west, south, east, north = bounds(template.ring)
    x, y = np.mgrid[west:east, south:north].reshape(2, -1)
    inner = shapely.covers(shapely.Polygon(template.ring), shapely.box(x - w, y - w, x + w + 1, y + w + 1))
    well = set(zip(x[inner].tolist(), y[inner].tolist(), strict=True))
    floor: BaseGeometry = shapely.Polygon(template.ring, template.hole_rings)
    for x0, y0, x1, y1 in boxes_of(heights_by_cell(template)):
        # With space for the foot of the stairs.
        floor = floor.difference(shapely.box(x0 - w, y0 - w, x1 + w, y1 + w))
    lanes = []
    for axis in (0, 1):
        rows = set(_runs(well, axis))
        for row in rows:
            # The stairs cross the well, in rows that lie side by side and end together.
            strip = [placed_box(row, "identity", (it * axis, it * (1 - axis))) for it in range(w)]
            box = (*row[:2], *strip[-1][2:])
            if (
                rows.issuperset(strip)
                and box[2 + axis] - box[axis] >= run
                and floor.covers(shapely.box(*box))
            ):
                lanes.append((box[2 + axis] - box[axis], axis, box, strip))
    if not lanes:
        return None
    _, axis, (x0, y0, x1, y1), strip = min(lanes)
    steps = (x1 - run, y0, x1, y1) if axis == 0 else (x0, y1 - run, x1, y1)
    # Where the stairs go on, the rest of their lane is a bridge to their foot.
    bridged = (steps, *(it for it in _runs(well, axis) if it not in strip))
    flights = tuple(Flight(steps, axis, it, it + 1) for it in range(count))
    return Climb(flights, (*(bridged,) * (count - 1), tuple(_runs(well, axis)), *open_floors))


def _runs(cells: set[Point], axis: int) -> Iterator[Box]:
    """The cells as unbroken rows along x, or columns along y."""
    ordered = sorted(cells, key=lambda it: (it[1 - axis], it[axis]))
    for _, members in groupby(enumerate(ordered), lambda it: (it[1][1 - axis], it[1][axis] - it[0])):
        (_, (x0, y0)), *_ = run = list(members)
        yield x0, y0, run[-1][1][0] + 1, run[-1][1][1] + 1
