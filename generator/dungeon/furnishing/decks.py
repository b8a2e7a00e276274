"""A level floor with the lanes that join its doors, its steps and the room's anchor."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...common.arrays import Floats
from .floors import Floors, Ground, Stop
from .regions import Footprint, Region

# In meters: how far a stop may lie from where the player fits, and what a lane has to spare on each side.
_NEAR, _SPARE = 1.2, 0.05
# A lane need not be the very shortest, and is found much sooner for heading toward its end.
_HASTE = 2
# In meters. Scree has been taken off a cave's floor already, and a passing player may come this much nearer.
_CAVE_LEEWAY = 0.3


class Deck:
    """A level floor. Nothing solid may stand on its `lanes`, and nothing at all on its `fronts`.

    If the player cannot get from stop to stop even now, all of it is lanes.
    """

    def __init__(self, floors: Floors, ground: Ground, obstacles: Sequence[Footprint]) -> None:
        self.region = Region(ground.area)
        self.ground, self.area, self.z = ground, ground.area, ground.z
        self._floors, self._player, self._obstacles = floors, floors.plan.spec.player, list(obstacles)
        self._stops = [it for it in floors.stops if self._has(it.spot, it.z)]
        self.has_doors = any(it.door for it in self._stops)
        anchor = floors.footing_near(floors.anchor[0], floors.anchor[1], 0)
        self.has_anchor = bool(
            anchor and not floors.plan.room.connects and self._has(floors.anchor, anchor.z)
        )
        if self.has_anchor:
            self._stops.insert(0, self._stop_at(floors.anchor))
        self.fronts = self._fronts()

    def _stop_at(self, spot: Floats) -> Stop:
        disc = shapely.Point(spot).buffer(self._player.ample_slanted_width / 2 + _SPARE, 2)
        return Stop(spot, self.z, disc, np.zeros(2))

    def _fronts(self) -> Region:
        return Region(shapely.union_all([it.front for it in self._stops]))

    def keep_open(self, spots: Sequence[Floats]) -> None:
        """Leads lanes to some more spots, which the player can reach."""
        self._stops += map(self._stop_at, spots)
        self.fronts = self._fronts()
        self.make_way([])

    @cached_property
    def inside(self) -> BaseGeometry:
        """Its area without what walls take."""
        if self._floors.cave is not None:
            return self.area
        return self.area.intersection(self._floors.outline.buffer(-self._floors.wall, join_style="mitre"))

    @cached_property
    def lanes(self) -> Region:
        """The floor that the ways take."""
        return self._lanes_around(self._obstacles) or self.region

    def block(self, footprint: Footprint) -> None:
        """Notes something solid that stands beside the lanes."""
        self._obstacles.append(footprint)

    def make_way(self, footprints: Sequence[Footprint]) -> bool:
        """Leads the lanes around some more obstacles, if they can be."""
        if lanes := self._lanes_around([*self._obstacles, *footprints]):
            self.lanes = lanes
        return bool(lanes)

    def reachable(self) -> BaseGeometry:
        """Where the middle of the player can get to, and stand well clear of a cave's scree."""
        parts = self._walkable(self._obstacles)
        own = (self._part_at(parts, it) for it in self._stops)
        reached = shapely.union_all(parts[sorted({it for it in own if it is not None})])
        return reached if self._floors.cave is None else reached.buffer(-_CAVE_LEEWAY, 2)

    def _has(self, spot: Floats, z: float) -> bool:
        return abs(z - self.z) < 0.05 and bool(shapely.dwithin(self.area, shapely.points(spot), _NEAR / 2))

    def _walkable(self, obstacles: Sequence[Footprint]) -> np.typing.NDArray[np.object_]:
        half = self._player.ample_width / 2 - 1e-3 - _CAVE_LEEWAY * (self._floors.cave is not None)
        free: BaseGeometry = self.inside.buffer(-half, join_style="mitre", mitre_limit=1.5)
        if obstacles:
            reach = self._player.ample_slanted_width / 2 + _SPARE
            grown = shapely.buffer([it.area for it in obstacles], reach, quad_segs=2)
            free = free.difference(shapely.union_all(grown))
        return np.asarray(shapely.get_parts(free)[: 0 if free.is_empty else None])

    @staticmethod
    def _part_at(parts: np.typing.NDArray[np.object_], stop: Stop) -> int | None:
        gaps = shapely.distance(parts, shapely.points(stop.spot))
        return int(gaps.argmin()) if len(parts) and gaps.min() < _NEAR / 2 else None

    def _lanes_around(self, obstacles: Sequence[Footprint]) -> Region | None:
        parts, islands = self._walkable(obstacles), shapely.get_parts(self.area)
        by_island: dict[int, list[Stop]] = {}
        for stop in self._stops:
            by_island.setdefault(
                int(shapely.distance(islands, shapely.points(stop.spot)).argmin()), []
            ).append(stop)
        lines = []
        for stops in by_island.values():
            (number, *others) = {self._part_at(parts, it) for it in stops}
            if number is None or others:
                return None
            lines += _ways(parts[number], stops)
        reach = self._player.ample_slanted_width / 2 + _SPARE
        return Region(shapely.MultiLineString(lines).buffer(reach, quad_segs=2))


def _ways(walkable: BaseGeometry, stops: Sequence[Stop]) -> list[shapely.LineString]:
    """A line from each stop to the first: straight in and then across if it can be, as people leave them."""
    ends = shapely.shortest_line(shapely.points([it.spot for it in stops]), walkable)
    hub, *spots = shapely.get_coordinates(ends)[1::2]
    shapely.prepare(lenient := walkable.buffer(2e-3, join_style="mitre"))
    found = []
    for stop, spot in zip(stops[1:], spots, strict=True):
        bend = spot + stop.inward * ((hub - spot) @ stop.inward)
        for way in ([spot, bend, hub], [spot, hub]):
            if lenient.covers(shapely.linestrings(way)):
                break
        else:
            way = _shortest_way(walkable, lenient, spot, hub)
        found.append(shapely.LineString([stop.spot, *way]))
    return found


def _shortest_way(walkable: BaseGeometry, lenient: BaseGeometry, start: Floats, end: Floats) -> list[Floats]:
    """The way from one spot to another over the corners that jut into a floor, by A*.

    Only the lines from the corners that it comes by are tested, and of those only the ones that would help.
    """
    spots = [start[None], end[None]]
    for ring in shapely.get_rings(shapely.orient_polygons(walkable)):
        corners = shapely.get_coordinates(ring)[:-1]
        before, after = corners - np.roll(corners, 1, axis=0), np.roll(corners, -1, axis=0) - corners
        spots.append(corners[before[:, 0] * after[:, 1] < before[:, 1] * after[:, 0]])
    points = np.concatenate(spots)
    left, lengths = np.linalg.norm(points - end, axis=1), np.append(0, np.full(len(points) - 1, np.inf))
    parents, is_done = np.zeros(len(points), int), np.zeros(len(points), bool)
    while (
        here := int(np.where(is_done, np.inf, (lengths + _HASTE * left).round(4)).argmin())
    ) != 1 and not is_done[here]:
        is_done[here], through = True, lengths[here] + np.linalg.norm(points - points[here], axis=1)
        better = np.flatnonzero(~is_done & (through < lengths - 1e-4))
        lines = np.stack((np.broadcast_to(points[here], (len(better), 2)), points[better]), axis=1)
        better = better[shapely.covers(lenient, shapely.linestrings(lines))]
        lengths[better], parents[better] = through[better], here
    way = [1]
    while way[-1]:
        way.append(parents[way[-1]])
    return list(points[way[::-1]])
