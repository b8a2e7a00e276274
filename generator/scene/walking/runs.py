"""Floors as runs: stretches along x, in thin rows, each with a range of heights.

A level floor takes one run for each row however wide it is, so the work grows with the length of a level's
walls and not with its area. All measures are whole millimeters.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...common.arrays import Indices, components, runs

# A position is its row times this, plus its x. So positions sort by row and then along the row.
ROW = 2**32
# Positions on one shelf of heights follow all those on the shelf below.
_SHELF = ROW * 2**20


class Runs(NamedTuple):
    """Runs, each from its start up to but not including its stop."""

    starts: Indices
    stops: Indices
    lows: Indices
    highs: Indices

    @property
    def rows(self) -> Indices:
        """The row of each."""
        return (self.starts + ROW // 2) >> 32

    def only(self, chosen: NDArray[Any] | slice) -> "Runs":
        """Those that a mask, some indices or a slice picks."""
        return Runs(*(column[chosen] for column in self))

    def in_order(self) -> "Runs":
        """The same, sorted by their starts."""
        return self.only(np.argsort(self.starts))

    def in_rows(self, first: int, last: int) -> "Runs":
        """Those from one row up to but not including another. They must be in order."""
        return self.only(slice(*np.searchsorted(self.starts, np.array((first, last)) * ROW - ROW // 2)))

    def shifted(self, rows: int) -> "Runs":
        """The same, so many rows further on."""
        return self._replace(starts=self.starts + rows * ROW, stops=self.stops + rows * ROW)

    def ends(self) -> tuple["Runs", "Runs"]:
        """The millimeter before each run, and the one after it."""
        before = self._replace(starts=self.starts - 1, stops=self.starts)
        return before, self._replace(starts=self.stops, stops=self.stops + 1)


NO_RUNS = Runs(*np.zeros((4, 0), np.intp))


def concatenated(parts: Sequence[Runs]) -> Runs:
    """All the runs of these parts."""
    return Runs(*map(np.concatenate, zip(NO_RUNS, *parts, strict=True)))


def overlaps(wanted: Runs, floor: Runs) -> tuple[Indices, Indices]:
    """The indices of each wanted run and each run of a floor whose top lies within it.

    The floor must be in order.
    """
    if not len(floor.starts):
        return floor.starts, floor.starts
    shelves = _shelf(floor.highs)
    lowest, highest = shelves.min(), shelves.max()
    order, owners, starts, stops = np.arange(len(shelves)), np.arange(len(wanted.starts)), *wanted[:2]
    if lowest < highest:
        order = np.argsort((shelves - lowest).astype(np.uint16), kind="stable")
        firsts = np.maximum(_shelf(wanted.lows), lowest)
        owners, steps = runs(np.maximum(np.minimum(_shelf(wanted.highs), highest) - firsts + 1, 0))
        starts, stops = (it[owners] + (firsts[owners] + steps - lowest) * _SHELF for it in wanted[:2])
    # Sorting these takes less time than it saves in the searches.
    by_start = np.argsort(starts)
    owners, starts, stops = owners[by_start], starts[by_start], stops[by_start]
    floor_starts, floor_stops = ((it + (shelves - lowest) * _SHELF)[order] for it in floor[:2])
    firsts = np.searchsorted(np.maximum.accumulate(floor_stops), starts, "right")
    ones, steps = runs(np.maximum(np.searchsorted(floor_starts, stops) - firsts, 0))
    others = firsts[ones] + steps
    is_met = floor_stops[others] > starts[ones]
    ones, others = owners[ones[is_met]], order[others[is_met]]
    tops = floor.highs[others]
    is_met = (wanted.lows[ones] <= tops) & (tops <= wanted.highs[ones])
    return ones[is_met], others[is_met]


def _shelf(heights: Indices) -> Indices:
    """Floors are looked up in shelves of about a meter, so that those above each other are not compared."""
    return (heights + 400) >> 10


def within_step(some: Runs, floor: Runs, step: int) -> tuple[Indices, Indices]:
    """The indices of each run and each run of a floor that overlap, and between which a player can step.

    A slope is a stack of terraces, and one of them may hide the next. So a terrace is a step, too.
    """
    rises = floor.highs - floor.lows
    if not (rise := rises.max(initial=0)):
        return overlaps(some._replace(lows=some.lows - step, highs=some.highs + step), floor)
    most = max(step, rise)
    ones, others = overlaps(some._replace(lows=some.lows - most, highs=some.highs + most + rise), floor)
    gaps = np.maximum(some.lows[ones] - floor.highs[others], floor.lows[others] - some.highs[ones])
    is_near = gaps <= np.maximum(np.maximum((some.highs - some.lows)[ones], rises[others]), step)
    return ones[is_near], others[is_near]


def without(whole: Runs, owners: Indices, starts: Indices, stops: Indices) -> Runs:
    """What is left of some runs when each stretch is cut out of the run that owns it."""
    lengths = whole.stops - whole.starts
    # Laid end to end with a closed millimeter between them, all runs can be cut in one pass.
    origins = (lengths + 1).cumsum() - lengths
    begins, ends = (
        np.clip(it - whole.starts[owners], 0, lengths[owners]) + origins[owners] for it in (starts, stops)
    )
    joints = np.append(0, origins + lengths)
    begins, ends = np.sort(np.append(begins, joints)), np.sort(np.append(ends, joints + 1))
    is_open = begins[1:] > ends[:-1]
    firsts, lasts = ends[:-1][is_open], begins[1:][is_open]
    left = np.searchsorted(origins, firsts, "right") - 1
    shifts = (whole.starts - origins)[left]
    return Runs(firsts + shifts, lasts + shifts, whole.lows[left], whole.highs[left])


def off_the_floor(some: Runs, floor: Runs, step: int) -> Runs:
    """The parts of some runs at which a floor, which is in order, has nothing within a step."""
    ones, others = within_step(some, floor, step)
    return without(some, ones, floor.starts[others], floor.stops[others])


def merged(some: Runs) -> Runs:
    """The runs in order, with those of the same heights joined where they touch."""
    if not len(some.starts):
        return some
    heights = some.highs * ROW + some.lows
    # Starts and stops can be sorted apart, since only how many runs cover each place matters.
    by_start, by_stop = (np.lexsort((it, heights)) for it in some[:2])
    some, stops = some.only(by_start), some.stops[by_stop]
    is_first = np.append(True, (some.starts[1:] > stops[:-1]) | (np.diff(heights[by_start]) != 0))
    return some.only(is_first)._replace(stops=stops[np.roll(is_first, -1)]).in_order()


def islands_of(floor: Runs, step: int) -> Indices:
    """A number for each run of a floor that is in order, which those share that a player can walk between."""
    links = np.hstack([within_step(it, floor, step) for it in (floor.ends()[1], floor.shifted(1))])
    return components(len(floor.starts), *links)


def stacks(some: Runs) -> tuple[Runs, Indices]:
    """Joins equal runs in rows that follow each other. Returns the first of each stack, and its rows."""
    rows = some.rows
    spans = (some.starts - rows * ROW) * ROW + (some.stops - some.starts)
    order = np.lexsort((rows, spans, some.highs, some.lows))
    is_first = np.diff(rows[order], prepend=-ROW) != 1
    for column in (spans, some.highs, some.lows):
        is_first[1:] |= np.diff(column[order]) != 0
    firsts = np.flatnonzero(is_first)
    return some.only(order[firsts]), np.diff(firsts, append=len(order))
