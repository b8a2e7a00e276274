"""Lays the steps inside a room: to its platforms, into its pits, and to doors at other heights.

All is in its template's cells, so a room keeps its steps when it is moved or turned.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, product
from typing import NamedTuple

import numpy as np
import shapely

from ...common.plane import NORMALS, Box, Point, beyond, bounds, boxes_of, cells_of
from ..level import Slope, Terrace
from ..spec import Spec, Template
from .corridors import Grade, run_from_door
from .pitch import run_for
from .platforms import cell_shares, heights_by_cell

# For one door or one platform.
_MOST_TRIED = 40
# In places for the player. A smaller part of the room's own floor may be cut off by steps.
_LEAST_PART = 3
_MOST_PLANS = 300


class Entry(NamedTuple):
    """A door as its room's steps see it: its span as a box, the side that it faces, and its sill's height.

    Without a sill it needs only the floor before it. A `hole` is a trapdoor in that floor.
    """

    span: Box
    side: int
    sill: float | None = None
    climb: str = ""
    is_hole: bool = False


@dataclass(frozen=True)
class _Floor:
    """A room's floor with the flights so far. `heights` has the level cells, and the `kept` stay as they are.

    A place is where the player can stand: the low corner of a level square as wide as a `lane`.
    """

    heights: dict[Point, float]
    kept: frozenset[Point]
    lane: int
    slopes: tuple[Slope, ...] = ()
    # Where the player must get to: some of the cells of each.
    stops: tuple[tuple[Point, ...], ...] = ()

    @cached_property
    def parts(self) -> dict[Point, Point]:
        """For each place, one that stands for all the places that can be walked to from it."""
        square, heights = cells_of((0, 0, self.lane, self.lane)), self.heights
        places = {
            (x, y): height
            for (x, y), height in heights.items()
            if all(heights.get((x + dx, y + dy)) == height for dx, dy in square)
        }
        links, parts = defaultdict(list), dict[Point, Point]()
        for slope in self.slopes:
            foot, head = (beyond(slope.box, side, self.lane)[:2] for side in (slope.side ^ 2, slope.side))
            links[foot].append(head)
            links[head].append(foot)
        for start in sorted(places):
            queue = [start]
            for x, y in (it for it in queue if it in places and it not in parts):
                parts[x, y] = start
                queue += (it for dx, dy in NORMALS if places.get(it := (x + dx, y + dy)) == places[x, y])
                queue += links[x, y]
        return parts

    def parts_at(self, cells: Sequence[Point]) -> set[Point]:
        """The parts whose places cover any of these cells."""
        shifts = cells_of((0, 0, self.lane, self.lane))
        return {it for (x, y), (dx, dy) in product(cells, shifts) if (it := self.parts.get((x - dx, y - dy)))}

    @cached_property
    def count(self) -> int:
        """How many parts matter: the large ones, the raised or sunken ones, and those with a stop."""
        found = {part for part, size in Counter(self.parts.values()).items() if size >= _LEAST_PART}
        found.update(part for place, part in self.parts.items() if self.heights[place])
        stops = [self.parts_at(it) for it in self.stops]
        return len(found.union(min(it) for it in stops if it and found.isdisjoint(it))) + stops.count(set())

    @cached_property
    def main(self) -> Point | None:
        """The part with the most of the room's own floor."""
        sizes = Counter(part for place, part in self.parts.items() if not self.heights[place])
        return max(sizes, key=sizes.__getitem__, default=None)

    def is_level(self, box: Box, height: float, is_free: bool = False) -> bool:
        """Whether a box is all at this height, and perhaps free to be changed too."""
        return all(
            self.heights.get(it) == height and not (is_free and it in self.kept) for it in cells_of(box)
        )

    def with_flight(self, slope: Slope, ends: Sequence[Box]) -> "_Floor":
        """The floor with a flight, and with these boxes at its ends kept level."""
        covered = set(cells_of(slope.box))
        heights = {cell: it for cell, it in self.heights.items() if cell not in covered}
        return replace(
            self, heights=heights, kept=self.kept.union(*map(cells_of, ends)), slopes=(*self.slopes, slope)
        )


class RoomSteps:
    """Finds the steps for one template. The `blocked` boxes hold stairs to a gallery, and stay level."""

    def __init__(self, spec: Spec, template: Template, lane: int, blocked: Sequence[Box] = ()) -> None:
        self._spec, self._template, self._lane = spec, template, lane
        self._stated, self._shares = (
            heights_by_cell(template),
            cell_shares(template.ring, template.hole_rings),
        )
        cells = [cell for cell, share in self._shares.items() if share == 1]
        if template.obstacles and cells:
            x, y = np.transpose(cells)
            is_taken = shapely.intersects(template.obstacles, shapely.box(x + 0.1, y + 0.1, x + 0.9, y + 0.9))
            cells = [cell for cell, own in zip(cells, is_taken.tolist(), strict=True) if not own]
        taken = {cell for box in blocked for cell in cells_of(box)}
        around = (beyond(box, side, lane) for box in blocked for side in range(4))
        heights = {it: self._stated.get(it, 0.0) for it in cells if it not in taken}
        self._bare = _Floor(heights, frozenset().union(*map(cells_of, around)), lane)
        self._alone = self._joined(self._bare)
        self._plans_left = 0

    def cut_off(self) -> set[Point]:
        """The cells of platforms and pits that no steps can reach, even with no door in the way."""
        floor = self._alone
        return {it for it in self._stated if it in floor.heights and floor.main not in floor.parts_at([it])}

    def has_main_floor(self) -> bool:
        """Whether the player has a place to stand at the room's own height."""
        return self._alone.main is not None

    def grade(self, entries: Sequence[Entry]) -> Grade | None:
        """The terraces and slopes for these doors, or None if they do not all fit."""
        floor, raised = self._bare, []
        for entry in entries:
            front = beyond(entry.span, entry.side ^ 2, self._lane)
            cells, kept = cells_of(front), floor.kept
            # Beside a slanted wall, a door opens onto part of a cell.
            heights = {
                it: self._stated.get(it, 0.0) for it in cells if 0 < self._shares.get(it, 0) < 1
            } | floor.heights
            if entry.is_hole:
                heights = {cell: it for cell, it in heights.items() if cell not in cells}
                cells = cells_of(beyond(front, entry.side ^ 2, 1))
            floor = replace(floor, heights=heights)
            if entry.sill is None:
                floor = replace(floor, kept=kept.union(cells), stops=(*floor.stops, tuple(cells)))
            else:
                raised.append(entry)
        fronts = frozenset(
            cell for it in raised for cell in cells_of(beyond(it.span, it.side ^ 2, self._lane))
        )
        joined = self._joined(replace(floor, kept=floor.kept | fronts))
        # What slanted walls or props cut off is not for steps to mend.
        level = replace(floor, heights=dict.fromkeys(floor.heights, 0.0))
        hopeless = [it for it in floor.stops if level.main not in level.parts_at(it)]
        if joined.count > self._alone.count + len(hopeless):
            return None
        ends = (beyond(it.box, side, self._lane) for it in joined.slopes for side in (it.side, it.side ^ 2))
        self._plans_left = _MOST_PLANS
        found = self._approached(replace(joined, kept=floor.kept.union(*map(cells_of, ends))), raised)
        if not found or any(found.main not in found.parts_at(it) for it in found.stops if it not in hopeless):
            return None
        heights, sloped = (
            self._stated | found.heights,
            {it for own in found.slopes for it in cells_of(own.box)},
        )
        by_height = defaultdict(set)
        for cell in heights.keys() & self._shares.keys() - sloped:
            by_height[heights[cell]].add(cell)
        terraces = (Terrace(box, z) for z, cells in sorted(by_height.items()) if z for box in boxes_of(cells))
        return tuple(terraces), found.slopes

    def _joined(self, floor: _Floor) -> _Floor:
        """The floor with a flight to each platform that can have one."""
        while self._stated and floor.count > 1:
            tried = islice(self._bridging(floor), _MOST_TRIED)
            if not (better := next((it for it in tried if it.count < floor.count), None)):
                break
            floor = better
        return floor

    def _bridging(self, floor: _Floor) -> Iterator[_Floor]:
        """The floor with each flight between two parts: low ones first, in the middle of long edges."""
        edges = defaultdict[tuple[int, float, float], set[Point]](set)
        for ((x, y), low), (side, (dx, dy)) in product(floor.heights.items(), enumerate(NORMALS)):
            if (high := floor.heights.get((x + dx, y + dy), low)) > low:
                edges[side, low, high].add((x, y))
        options = []
        for (side, low, high), cells in edges.items():
            along = 1 - side % 2
            for line in sorted({it[1 - along] for it in cells}):
                for row in boxes_of({it for it in cells if it[1 - along] == line}):
                    size = row[along + 2] - row[along]
                    for width in (self._lane, self._lane + 1):
                        for shift, is_cut_in in product(range(size - width + 1), (False, True)):
                            ends = list(row)
                            ends[along], ends[along + 2] = row[along] + shift, row[along] + shift + width
                            rank = (
                                round(high - low, 3),
                                is_cut_in,
                                abs(2 * shift + width - size),
                                width,
                                -size,
                            )
                            options.append(
                                (rank, beyond((ends[0], ends[1], ends[2], ends[3]), side, 0), side, low, high)
                            )
        for rank, edge, side, low, high in sorted(options):
            run = run_for(self._spec, high - low, self._template.climb)
            box = beyond(edge, side if rank[1] else side ^ 2, run)
            foot, head = (beyond(box, it, self._lane) for it in (side ^ 2, side))
            is_free = floor.is_level(box, high if rank[1] else low, is_free=True)
            if (
                is_free
                and floor.is_level(foot, low)
                and floor.is_level(head, high)
                and floor.parts[foot[:2]] != floor.parts[head[:2]]
            ):
                yield floor.with_flight(
                    Slope(box, side, low, high, self._template.climb == "ramp"), (foot, head)
                )

    def _approached(self, floor: _Floor, entries: Sequence[Entry]) -> _Floor | None:
        """The floor with steps to each of these doors, which cut nothing off."""
        if not entries:
            return floor
        entry, *rest = entries
        fronts = frozenset(cell for it in rest for cell in cells_of(beyond(it.span, it.side ^ 2, self._lane)))
        for found in self._approaches(floor, entry):
            self._plans_left -= 1
            is_clear = all(found.heights.get(it) == floor.heights.get(it) for it in fronts)
            if (
                self._plans_left > 0
                and is_clear
                and found.main
                and found.count <= floor.count
                and (done := self._approached(found, rest))
            ):
                return done
        return None

    def _approaches(self, floor: _Floor, entry: Entry) -> Iterator[_Floor]:
        """A short flight leads straight from the door. A longer has a landing, and best follows the wall."""
        assert entry.sill is not None
        inward, along, climb = entry.side ^ 2, 1 - entry.side % 2, entry.climb or self._template.climb
        ground = self._stated.get(cells_of(beyond(entry.span, inward, 1))[0], 0.0)
        (low, high), spare = (
            sorted((ground, entry.sill)),
            max(self._lane - entry.span[along + 2] + entry.span[along], 0),
        )
        direct = run_from_door(self._spec, high - low, climb)
        shapes = [
            (depth * self._lane, way % 4) for depth in (1, 2) for way in (inward + 1, inward - 1, inward)
        ]
        shapes.insert(0 if direct == 1 else 3, (0, inward))
        for (depth, way), shift in product(shapes, range(spare + 1)):
            ends = list(entry.span)
            ends[along], ends[along + 2] = ends[along] - shift, ends[along + 2] + spare - shift
            landing = beyond((ends[0], ends[1], ends[2], ends[3]), inward, depth)
            last = landing if way == inward else beyond(beyond(landing, inward, 0), entry.side, self._lane)
            box = beyond(last, way, run_for(self._spec, high - low, climb) if depth else direct)
            end = beyond(box, way, self._lane)
            if all(floor.is_level(it, ground, is_free=True) for it in (landing, box)) and floor.is_level(
                end, ground
            ):
                slope = Slope(box, way ^ 2 if entry.sill > ground else way, low, high, climb == "ramp")
                raised = replace(
                    floor,
                    heights=floor.heights | dict.fromkeys(cells_of(landing), entry.sill),
                    stops=(*floor.stops, tuple(cells_of(end))),
                )
                yield raised.with_flight(slope, (landing, end))


def longest_flight(template: Template, lane: int) -> int:
    """The most cells that a flight to a door can take in a template."""
    west, south, east, north = bounds(template.ring)
    return max(max(east - west, north - south) - lane, 0) * template.blockout
