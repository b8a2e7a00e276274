"""Lays the steps or ramps of a corridor whose doors lie at two heights."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, groupby, islice, pairwise
from typing import NamedTuple

from ...common.plane import NORMALS, Box, Point, beyond, bounds, boxes_of, cells_of, length
from ..door_rules import stretches_of
from ..level import Climbs, Slope, Terrace
from ..spec import Connection, Spec, Template
from .pitch import rise_per_cell, run_for
from .platforms import cell_shares

_MOST_DOOR_PAIRS = 60
# In meters. A longer ramp is dull, and steps take its place unless a ramp is asked for.
_HIGHEST_RAMP = 1.5


class Strip(NamedTuple):
    """One cell's length of a corridor, from wall to wall. The way leads on toward `side`."""

    box: Box
    side: int
    may_slope: bool = True


Grade = tuple[tuple[Terrace, ...], tuple[Slope, ...]]


def route_strips(path: Sequence[Point], width: int) -> list[Strip]:
    """The strips along a routed corridor. It stays level at its doors and its bends."""
    (x, y), legs = path[0], list(pairwise(path))
    square = (x, y, x + width, y + width)
    strips = [Strip(square, 0, False)] * width
    for start, end in legs:
        count = length((start, end))
        side = NORMALS.index(((end[0] - start[0]) // count, (end[1] - start[1]) // count))
        box = (*start, start[0] + width, start[1] + width)
        for step in range(count):
            strips.append(Strip(box := beyond(box, side, 1), side, step < count - width))
    return strips


def template_strips(
    shares: dict[Point, float], first: Collection[Point], last: Collection[Point]
) -> list[Strip]:
    """The strips of any corridor that could slope, in order. Its doors open onto `first` and `last`."""
    passable, found = {*shares, *first, *last}, list[tuple[int, Strip]]()
    taken: set[Point] = set()
    for side, (dx, dy) in enumerate(NORMALS[:2]):
        for x, y in (it for it in shares if (it[0] - dy, it[1] - dx) not in passable):
            row = [(x, y)]
            while (ahead := (row[-1][0] + dy, row[-1][1] + dx)) in passable:
                row.append(ahead)
            flanks = [{(x + way * dx, y + way * dy) for x, y in row} for way in (1, -1)]
            if any(shares.get(it) != 1 or it in taken for it in row) or not passable >= flanks[0] | flanks[1]:
                continue
            before = _flooded(first, passable.difference(row))
            if before.isdisjoint(last):
                taken.update(row)
                box = (x, y, row[-1][0] + 1, row[-1][1] + 1)
                found.append((len(before), Strip(box, side if before.isdisjoint(flanks[0]) else side ^ 2)))
    return [it for _, it in sorted(found)]


def most_rise_in(spec: Spec, template: Template, climb: str) -> float:
    """How far a corridor of this template can climb between its best two doors, in meters."""
    if not template.blockout:
        return 0
    fronts = list[tuple[Point, ...]]()
    for it in stretches_of(template):
        cells = cells_of(beyond((*it.low, *it.high), it.side, 1))
        fronts += dict.fromkeys((tuple(cells[: it.width]), tuple(cells[-it.width :])))
    pairs = sorted(combinations(fronts, 2), key=lambda it: -length((it[0][0], it[1][0])))
    shares = cell_shares(template.ring, template.hole_rings)
    count = max((len(template_strips(shares, *it)) for it in islice(pairs, _MOST_DOOR_PAIRS)), default=0)
    return max(count - _threshold(spec), 0) * rise_per_cell(spec, climb)


def most_routed_rise(spec: Spec, connection: Connection) -> float:
    """How far a routed corridor can climb, if it runs straight for as long as it may, in meters."""
    cells = spec.layout.route_length[1] - 2 * (connection.width or 1)
    return max(cells, 0) * rise_per_cell(spec, connection.climb)


def run_from_door(spec: Spec, rise: float, climb: str) -> int:
    """The cells that a flight takes if it may end right at a door, whose threshold is level."""
    return run_for(spec, abs(rise) + _threshold(spec) * rise_per_cell(spec, climb), climb)


def climbs_along(
    spec: Spec, strips: Sequence[Strip], rise: float, climb: str, is_routed: bool
) -> Climbs | None:
    """Where a corridor climbs: as near its middle as can be, in few flights. None if it is too short."""
    runs = [[index for index, _ in run] for may_slope, run in _straight_runs(strips) if may_slope]
    needed_for, space = run_for if is_routed else run_from_door, sum(map(len, runs))
    needed, gentle = needed_for(spec, rise, climb), needed_for(spec, rise, "ramp")
    if needed > space:
        return None
    if climb == "rock" or (not climb and abs(rise) <= _HIGHEST_RAMP and gentle <= space):
        needed = min(gentle, space)
    runs.sort(key=lambda it: (-min(len(it), needed), abs(it[0] + it[-1] + 1 - len(strips))))
    flights, left = [], needed
    for run in runs:
        if count := min(len(run), left):
            start = run[(len(run) - count) // 2]
            flights.append((start, start + count, rise * count / needed))
            left -= count
    return tuple(sorted(flights))


def holds_climbs(spec: Spec, strips: Sequence[Strip], climbs: Climbs, rise: float, climb: str) -> bool:
    """Whether these flights lie in order on straight parts of a corridor, and make up its rise."""
    ends = [0, *(it for start, stop, _ in climbs for it in (start, stop)), len(strips)]
    if ends != sorted(ends) or abs(sum(it[2] for it in climbs) - rise) > 2e-3:
        return False
    return all(
        all(it.may_slope for it in strips[start:stop])
        and 0 < run_for(spec, abs(own) - 2e-3, climb) <= stop - start
        for start, stop, own in climbs
    )


def reversed_climbs(climbs: Climbs, cells: int) -> Climbs:
    """The same flights, for the way back along a corridor of this length."""
    return tuple((cells - stop, cells - start, -rise) for start, stop, rise in climbs[::-1])


def grade_of(
    spec: Spec,
    cells: Collection[Point],
    first: Collection[Point],
    strips: Sequence[Strip],
    climbs: Climbs,
    climb: str,
) -> Grade:
    """The terraces and slopes of a corridor that is entered at the `first` of its cells, at height 0."""
    slopes, entries, height = [], [(first, 0.0)], 0.0
    for start, stop, rise in climbs:
        box, side = (
            bounds([corner for it in strips[start:stop] for corner in (it.box[:2], it.box[2:])]),
            strips[start].side,
        )
        low, high = sorted((round(height, 3), round(height := height + rise, 3)))
        is_ramp = climb != "steps" and run_for(spec, high - low - 2e-3, "ramp") <= stop - start
        slopes.append(Slope(box, side if rise > 0 else side ^ 2, low, high, is_ramp))
        entries.append((cells_of(beyond(box, side, 1)), round(height, 3)))
    level = set(cells).difference(*(cells_of(it.box) for it in slopes))
    terraces = (
        Terrace(box, z) for entry, z in entries if z for box in boxes_of(_flooded(entry, level) & level)
    )
    return tuple(terraces), tuple(slopes)


def _straight_runs(strips: Sequence[Strip]) -> Iterator[tuple[bool, Iterator[tuple[int, Strip]]]]:
    """The strips with their numbers, in runs that each could be one flight or must stay level."""

    def run_of(numbered: tuple[int, Strip]) -> tuple[bool, int, Box]:
        index, (box, side, may_slope) = numbered
        dx, dy = (index * it for it in NORMALS[side])
        return may_slope, side, (box[0] - dx, box[1] - dy, box[2] - dx, box[3] - dy)

    return ((key[0], run) for key, run in groupby(enumerate(strips), run_of))


def _threshold(spec: Spec) -> float:
    """The cells that the thresholds at both ends of a flight take from it."""
    return spec.build.wall_thickness / spec.build.cell


def _flooded(start: Collection[Point], cells: Collection[Point]) -> set[Point]:
    found, queue = set(start), [it for it in start if it in cells]
    for x, y in queue:
        ahead = [it for dx, dy in NORMALS if (it := (x + dx, y + dy)) in cells and it not in found]
        found.update(ahead)
        queue += ahead
    return found
