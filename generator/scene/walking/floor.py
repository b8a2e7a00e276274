"""Finds the floor on which a player can stand, and which parts of it are joined."""

import math
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ...common.arrays import Floats, Indices, runs, unit
from ...common.steps import Steps
from ...schema.player import Player
from ..collision.triangles import areas_along_normals
from .runs import (
    ROW,
    Runs,
    concatenated,
    islands_of,
    merged,
    off_the_floor,
    overlaps,
    stacks,
    within_step,
    without,
)
from .solids import Solids, bounds_of
from .strips import Rows, floors_blocked_by, in_the_way, strips_of, terraces

# The rows across a way that is just wide enough, at the usual fineness.
_ROWS_ACROSS = 10
# The player's footprint is an octagon. Its slanted sides would meet the axes at this many half widths.
_DIAMOND = 1.4
# Work is done in bands of about this many triangles or runs, which fit in a processor's cache.
_BAND_TRIANGLES, _BAND_RUNS, _LEAST_BAND_ROWS = 5000, 20_000, 24
_COARSE_ROWS = 16


class Gauge:
    """A player's measures in millimeters and rows. `fineness`, an odd number, multiplies the rows."""

    def __init__(self, player: Player, fineness: int = 1) -> None:
        self.rows = Rows(player.clear_width / _ROWS_ACROSS / fineness)
        self.half_rows = _ROWS_ACROSS * fineness // 2
        # Less what rounding takes, so that a way of just the clear width passes.
        self.half_width = round(player.clear_width * 500) - 2
        self.step, self.headroom = round(player.step * 1000) + 1, round(player.clear_height * 1000) - 1
        self.flattest_wall = math.cos(math.radians(player.steepest)) - 1e-6
        # Floors are widened by these before they are joined, which closes the cracks between tiles.
        self.overhang, self.overhang_rows = round(player.radius * 100), fineness // 2
        # How far above or below the player's feet the floor may be at the rim of the footprint.
        climb = self.step + 1.1 * self.half_width * math.tan(math.radians(player.steepest))
        self.rim_climb = round(min(climb, self.headroom / 2))

    def rows_of(self, box: Floats) -> tuple[int, int]:
        """The first row that a box touches, and the one after its last."""
        first, last = np.floor(self.rows.at(box[:, 1])).astype(int).tolist()
        return first, last + 1


class WalkableFloor:
    """Where the middle of the player can be. Each run lies on the south border of its row."""

    def __init__(self, floor: Runs, gauge: Gauge) -> None:
        self.runs, self._gauge = floor, gauge
        self.islands = islands_of(floor, gauge.step)

    def lines(self, chosen: Indices) -> Floats:
        """The west and the east end of some runs, in meters."""
        some = self.runs.only(chosen)
        x = (np.array(some[:2]) - some.rows * ROW) / 1000
        y, z = self._gauge.rows.south_of(some.rows), (some.lows + some.highs) / 2000
        return _corners(x, y, z)

    def in_boxes(self, boxes: Floats) -> tuple[Indices, Indices]:
        """The indices of each box and run that meet. A box is its lowest and its highest corner."""
        firsts, lasts = np.ceil(self._gauge.rows.at(boxes[:, :, 1])).astype(np.intp).T
        owners, steps = runs(lasts - firsts)
        (west, _, low), (east, _, high) = np.rint(boxes * 1000).astype(np.intp)[owners].transpose(1, 2, 0)
        origins = (firsts[owners] + steps) * ROW
        ones, found = overlaps(Runs(origins + west, origins + east + 1, low, high), self.runs)
        return owners[ones], found

    def quads(self, chosen: Indices) -> Floats:
        """The corners of rectangles that cover some runs, in meters."""
        firsts, depths = stacks(self.runs.only(chosen))
        x = (np.array(firsts[:2]) - firsts.rows * ROW)[[0, 1, 1, 0]] / 1000
        y = self._gauge.rows.south_of(firsts.rows - 0.5 + depths * np.array((0, 0, 1, 1))[:, None])
        return _corners(x, y, firsts.highs / 1000)


def walkable_floor(
    solids: Solids, box: Floats, gauge: Gauge, stories: Floats | None = None
) -> Steps[WalkableFloor]:
    """Finds the walkable floor within a box, which is given by its lowest and highest corner.

    Given the heights of some `stories`, it takes only their floors and the ramps between them. That leaves
    out the tops of walls and of furniture, which are most of the work.
    """
    first, last = gauge.rows_of(box)
    triangles, parts = solids.triangle_counts[solids.touching(box)].sum(), []
    # A ceiling above the box counts too.
    around = box + np.array(((0, 0, 0), (0, 0, gauge.headroom / 1000)))
    for band in _bands(first, last, triangles * gauge.half_rows / 5 / _BAND_TRIANGLES):
        around[:, 1] = gauge.rows.south_of(np.add(band, np.array((-2, 2)) * (gauge.overhang_rows + 1)))
        parts.append(_inside(clear_floor(solids.triangles_in(around)[0], gauge, *band, stories), box))
        yield
    clear, parts = concatenated(parts), []
    for south, north in _bands(first, last, len(clear.starts) / _BAND_RUNS):
        parts.append(_eroded(clear, gauge, south, north))
        yield
    return WalkableFloor(concatenated(parts), gauge)


def clear_floor(
    triangles: Floats, gauge: Gauge, first: int, last: int, stories: Floats | None = None
) -> Runs:
    """The floor in some rows that has nothing on it, and enough headroom. The runs are in order."""
    areas, bounds, reach = areas_along_normals(triangles), bounds_of(triangles), gauge.overhang_rows + 1
    is_floor = (normals := unit(areas))[:, 2] > gauge.flattest_wall
    if stories is not None:
        is_floor[is_floor] = _are_main_floors(bounds[:, 2, is_floor], areas[is_floor, 2], stories, gauge)
    strips = strips_of(triangles[is_floor], gauge.rows, first - reach, last + reach, gauge.overhang_rows)
    cut = terraces(strips, normals[is_floor], gauge.half_width / 5)
    wide = merged(cut._replace(starts=cut.starts - gauge.overhang, stops=cut.stops + gauge.overhang))
    floor = wide.in_rows(first, last)
    strips = strips_of(triangles[_over(floor, bounds, gauge)], gauge.rows, first, last)
    _, stood_on, obstacles = in_the_way(strips, floor, gauge.step, gauge.headroom)
    cuts = [(stood_on, *obstacles[:2]), _buried(floor, gauge.step), _overhangs(floor, wide, gauge)]
    return without(floor, *map(np.concatenate, zip(*cuts, strict=True))).in_order()


def _are_main_floors(heights: Floats, areas: Floats, stories: Floats, gauge: Gauge) -> NDArray[np.bool_]:
    """Whether each is a ramp, or lies at a story's height or at that of a ramp's end."""
    (lows, highs), width = heights, gauge.half_width / 500
    is_ramp = (highs - lows > gauge.step / 1000) & (areas > width**2 / 4)
    levels = np.sort(np.concatenate((stories, lows[is_ramp], highs[is_ramp], [np.inf])))
    near = gauge.step / 2000
    return np.asarray(is_ramp | (levels[np.searchsorted(levels, lows - near)] <= highs + near))


def _over(floor: Runs, bounds: Floats, gauge: Gauge) -> Indices:
    """The triangles whose bounds lie over a floor at the height of a player, judged in coarse rows."""
    shifts = (floor.rows // _COARSE_ROWS - floor.rows) * ROW
    coarse = merged(floor._replace(starts=floor.starts + shifts, stops=floor.stops + shifts))
    (west, _, low), (east, _, high) = np.rint(bounds * 1000).astype(np.intp)
    firsts, lasts = np.floor(gauge.rows.at(bounds[:, 1]) / _COARSE_ROWS).astype(np.intp)
    lowest, highest = coarse.highs.min(initial=ROW), coarse.highs.max(initial=-ROW)
    owners, steps = runs(
        (lasts - firsts + 1) * ((high > lowest + gauge.step) & (low < highest + gauge.headroom))
    )
    origins = (firsts[owners] + steps) * ROW
    boxes = Runs(origins + west[owners], origins + east[owners] + 1, low[owners], high[owners])
    is_over = np.zeros(len(low), bool)
    is_over[owners[overlaps(floors_blocked_by(boxes, gauge.step, gauge.headroom), coarse)[0]]] = True
    return np.flatnonzero(is_over)


def _buried(floor: Runs, step: int) -> tuple[Indices, Indices, Indices]:
    """The stretches at which a player stands on a floor just above."""
    ones, others = within_step(floor, floor, step)
    is_under = floor.highs[ones] < floor.highs[others]
    return ones[is_under], floor.starts[others[is_under]], floor.stops[others[is_under]]


def _overhangs(floor: Runs, wide: Runs, gauge: Gauge) -> tuple[Indices, Indices, Indices]:
    """The stretches by which floors were widened beyond their edges, with the rows that they fill in part."""
    reach, count = gauge.overhang_rows + 1, len(floor.starts)
    beyond = concatenated((*floor.ends(), floor.shifted(-reach), floor.shifted(reach)))
    ones, others = within_step(beyond, wide, gauge.step)
    # The heights have done their work, so they can carry each run's number through the cut.
    bare = without(beyond._replace(lows=np.arange(4 * count)), ones, wide.starts[others], wide.stops[others])
    sides, owners = np.divmod(bare.lows, max(count, 1))
    back = np.array((0, 0, reach, -reach))[sides] * ROW
    margins = np.where(sides < 2, gauge.overhang, 0)
    return owners, bare.starts + back - margins, bare.stops + back + margins


def _eroded(clear: Runs, gauge: Gauge, first: int, last: int) -> Runs:
    """In some rows, the clear floor less what is too near its rim for the player's footprint."""
    half = gauge.half_rows
    near = clear.in_rows(first - half - 1, last + half + 1)
    beyond = concatenated((*near.ends(), near.shifted(-1), near.shifted(1)))
    rim = off_the_floor(beyond, clear.in_rows(first - half - 2, last + half + 2), gauge.step)
    # Its heights need not be exact, and with fewer of them more of the rim stacks.
    grain = gauge.rim_climb // 3 + 1
    lows, highs = rim.lows // grain * grain, (rim.highs // grain + 1) * grain
    rim, depths = stacks(merged(Runs(*rim[:2], lows - gauge.rim_climb, highs + gauge.rim_climb)))
    owners, steps = runs(depths + 2 * half - 1)
    steps -= half - 1
    rows_away = np.maximum(np.maximum(-steps, steps - depths[owners]), 0)
    reach = (gauge.half_width * np.minimum(_DIAMOND - rows_away / half, 1)).astype(np.intp)
    rim = rim.only(owners)
    rim = rim._replace(starts=rim.starts + steps * ROW - reach, stops=rim.stops + steps * ROW + reach)
    floor = clear.in_rows(first, last)
    ones, others = overlaps(rim, floor)
    return without(floor, others, rim.starts[ones], rim.stops[ones]).in_order()


def _corners(x: Floats, y: Floats, z: Floats) -> Floats:
    """The corners of each run, from coordinates that have a row for each corner, or one for all."""
    return np.asarray(np.stack(np.broadcast_arrays(x, y, z), axis=2).swapaxes(0, 1))


def _inside(floor: Runs, box: Floats) -> Runs:
    (west, _, low), (east, _, high) = np.rint(box * 1000).astype(np.intp)
    origins = floor.rows * ROW
    starts, stops = np.maximum(floor.starts, origins + west), np.minimum(floor.stops, origins + east)
    is_inside = (starts < stops) & (floor.highs >= low) & (floor.lows <= high)
    return floor._replace(starts=starts, stops=stops).only(is_inside)


def _bands(first: int, last: int, wanted: float) -> list[tuple[int, int]]:
    count = max(min(math.ceil(wanted), (last - first) // _LEAST_BAND_ROWS), 1)
    return list(pairwise(np.linspace(first, last, count + 1).round().astype(int).tolist()))
