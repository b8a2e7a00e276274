"""The floors of a room at all their heights, in meters and in the frame of its node."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...common.arrays import Floats, moved
from ...common.plane import NORMALS, Box, beyond, side_of
from ..anchor import frame_of
from ..blockout.trapdoors import hatch_of
from ..clearance import clearance_of
from ..dressing.rooms import RoomPlan
from ..level import Door
from ..props_and_fixtures import from_template
from .regions import Region

# In meters: what a railing or the face of a step takes from a floor, and a cave's scree.
_BRINK, _SCREE = 0.3, 0.45
# In meters: the floor that is kept free before a door and a flight, and how thick a flight is.
_FRONT, _FLIGHT = 1.5, 0.6


class Ground(NamedTuple):
    """Where one can stand. At a spot it lies `z` high, and as much more as its `rise` along x and y gives."""

    area: BaseGeometry
    z: float
    ceiling: float
    # Counted from the room's own floor.
    above: int = 0
    rise: tuple[float, float] = (0, 0)

    @property
    def is_level(self) -> bool:
        """Whether furniture can stand on it."""
        return not any(self.rise)

    def height_at(self, x: Any, y: Any) -> Any:
        """Its height at one spot, or at arrays of them."""
        return self.z + self.rise[0] * x + self.rise[1] * y


class Footing(NamedTuple):
    """The floor and the ceiling at a spot."""

    z: float
    ceiling: float
    above: int


class Stop(NamedTuple):
    """A spot that the player must reach, with the floor that stays free there.

    The player comes `inward` from a door or a flight.
    """

    spot: Floats
    z: float
    front: BaseGeometry
    inward: Floats
    door: Door | None = None


class Floors:
    """The floors of a room. `slab` is how far a floor hangs down, and `beams` how far a ceiling does.

    A `cave` is the open floor of a room that is one.
    """

    def __init__(
        self, plans: Sequence[RoomPlan], slab: float, beams: float, cave: BaseGeometry | None
    ) -> None:
        self.plan, self._plans, self.slab, self._beams, self.cave = plans[0], plans, slab, beams, cave
        spec, room = self.plan.spec, self.plan.room
        self._story, self.wall = spec.build.floor_height, clearance_of(spec).wall * spec.build.cell
        self.from_level = np.linalg.inv(frame_of(spec, room))
        self.outline = self.placed(shapely.Polygon(room.outline, room.holes))
        self.grounds = [it for it in (*self._level_grounds(), *self._slopes()) if it.area.area > 0.01]
        self._regions = [Region(it.area) for it in self.grounds]

    def points(self, cells: Any) -> Floats:
        """Points of the level's cells."""
        flat = np.multiply(cells, self.plan.cell) @ self.from_level[:2, :2].T + self.from_level[:2, 3]
        return np.asarray(flat.round(4) + 0)

    def placed(self, area: BaseGeometry) -> BaseGeometry:
        """An area of the level's cells, the same wherever the room lies."""
        found: BaseGeometry = shapely.normalize(shapely.transform(area, self.points))
        return found

    def footings(self, x: float, y: float) -> list[Footing]:
        """The floors that lie over one another at a spot, from the lowest."""
        under = [it for it, region in zip(self.grounds, self._regions, strict=True) if region.has(x, y)]
        if len(under) == 1:
            return [Footing(under[0].height_at(x, y), under[0].ceiling, under[0].above)]
        own = sorted((it.height_at(x, y), it.ceiling, it.above, it.is_level) for it in under)
        found = []
        for z, ceiling, above, _ in own:
            over = (it - (self.slab if is_level else _FLIGHT) for it, _, _, is_level in own if it > z + 1)
            found.append(Footing(z, min([ceiling, *over]), above))
        return found

    def footing_near(self, x: float, y: float, z: float) -> Footing | None:
        """The floor at a spot that is nearest to a height."""
        return min(self.footings(x, y), key=lambda it: abs(it.z - z), default=None)

    @cached_property
    def anchor(self) -> Floats:
        """Where the room's anchor is."""
        return self.plan.place(*self.plan.anchor)[:2, 3]

    @cached_property
    def stops(self) -> list[Stop]:
        """Before each door, and at both ends of each flight."""
        spec, room, found = self.plan.spec, self.plan.room, []
        for door in self.plan.site.doors[room.id]:
            span, z = sorted((door.start, door.end)), door.sill(self._story) - room.base(self._story)
            side, depth = side_of(room.outline, (door.start, door.end)) ^ 2, self.wall
            if door.is_trapdoor:
                depth += np.ptp(hatch_of(spec, room, door)[::2])
            stop = self._stop((*span[0], *span[1]), side, z, depth)
            # A ledge and a trapdoor lead to the floor under them.
            lower = [it.z for it in self.footings(*stop.spot) if it.z < z + spec.player.step]
            found.append(stop._replace(door=door, z=max(lower, default=z)))
        for box, side, bottom, top in self._flights():
            ends = ((side ^ 2, bottom), (side, top))
            found += (self._stop(beyond(box, it, 0), it, z, 0) for it, z in ends)
        return sorted(found, key=lambda it: (*it.spot.round(3).tolist(), it.z))

    def _stop(self, line: Box, side: int, z: float, depth: float) -> Stop:
        ends, inward = self.points(np.reshape(line, (2, 2))), self.from_level[:2, :2] @ NORMALS[side]
        front = shapely.Polygon(np.vstack((ends, ends[::-1] + inward * (depth + _FRONT))))
        return Stop(
            ends.mean(axis=0) + inward * (depth + self.plan.spec.player.ample_width / 2), z, front, inward
        )

    def _flights(self) -> Iterator[tuple[Box, int, float, float]]:
        room = self.plan.room
        yield from (it[:4] for it in room.slopes)
        for box, side, bottom, top in room.flights:
            yield box, side, room.rise_to(bottom, self._story), room.rise_to(top, self._story)

    def _ceiling(self, cell: tuple[int, int]) -> float:
        """The highest that a piece may reach over a cell of the level."""
        plan, room, build = self._plans[-1], self.plan.room, self.plan.spec.build
        if self.cave is not None:
            return min(
                plan.relief.floor_of(cell) + plan.spec.player.clear_height + 0.1,
                plan.relief.ceiling_of(cell) - 0.15,
            )
        if not room.is_plain:
            top = plan.ceiling_of(cell) if plan.pieces["wall"] else plan.relief.ceiling_of(cell) - plan.rise
            return plan.rise + top - self._beams
        top = (plan.wall_top if plan.pieces["wall"] else build.wall_height) - self._beams
        return plan.rise + (min(top, self._story - self.slab) if plan.site.has_stories else top)

    def _level_grounds(self) -> Iterator[Ground]:
        room, sections = self.plan.room, self.plan.relief.sections
        whole = self.outline if self.cave is None else self.cave.buffer(-_SCREE, 2).simplify(0.05)
        steps = [self.placed(shapely.box(*it.box)) for it in room.flights if it.bottom < room.floor + 1]
        areas = [self.placed(it.area) for it in sections]
        for area, section in zip(areas, sections, strict=True):
            if not section.slope:
                ground = whole
                if others := [*steps, *(it for it in areas if it is not area)]:
                    ground = whole.difference(
                        shapely.union_all(shapely.buffer(others, _BRINK, join_style="mitre"))
                    )
                x, y = section.area.point_on_surface().coords[0]
                yield Ground(ground, section.floor, self._ceiling((math.floor(x), math.floor(y))))
        for plan in self._plans[1:]:
            boxes = [
                *room.openings_on(plan.floor),
                *(it.box for it in room.flights if it.bottom == plan.floor),
            ]
            well = self.placed(shapely.union_all([shapely.box(*it) for it in boxes]))
            ground = whole.difference(well.buffer(_BRINK, join_style="mitre"))
            yield Ground(ground, plan.rise, self._ceiling(room.outline[0]), plan.floor - room.floor)

    def _slopes(self) -> Iterator[Ground]:
        room = self.plan.room
        for box, side, bottom, top in self._flights() if room.form != "shaft" else ():
            foot, head = (
                self.points(np.reshape(beyond(box, it, 0), (2, 2))).mean(axis=0) for it in (side ^ 2, side)
            )
            # A landing between two flights counts as a slope, so that it stays free.
            rise = (head - foot) * max(top - bottom, 1e-6) / math.dist(head, foot) ** 2
            area, ceiling = self.placed(shapely.box(*box)), self._ceiling(box[:2])
            if self.cave is not None:
                ceiling += (top - bottom) / 2
            above = math.floor(bottom / (room.story or self._story) + 1e-6) if room.flights else 0
            yield Ground(area, bottom - float(rise @ foot), ceiling, above, (float(rise[0]), float(rise[1])))

    def from_template(self, area: BaseGeometry) -> BaseGeometry:
        """An area in the cells of the room's template."""
        matrix = from_template(self.plan.spec, self.plan.room)
        found: BaseGeometry = shapely.transform(
            area, lambda it: moved(np.pad(it * self.plan.cell, ((0, 0), (0, 1))), matrix)[:, :2]
        )
        return found
