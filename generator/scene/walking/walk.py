"""Walks from a start to every stop, and finds what blocks the way to those that cannot be reached."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...common.arrays import Floats, Indices, components
from ...common.steps import Steps
from ...schema.player import Player
from .floor import Gauge, WalkableFloor, walkable_floor
from .hindrances import Hindrance, hindrance_on
from .solids import Solids

MOST_BLOCKAGES = 8
# Where the first, quick walk finds no way, a second looks this many times as closely.
_CLOSER = 3
# Of two floors, so many runs each are compared to find where they come nearest.
_MOST_COMPARED = 500
# The spots, well apart, at which a way between two floors is tried.
_MOST_TRIES = 6


class Stop(NamedTuple):
    """A place that the player must get to. It is reached from any floor in the box `reach`.

    A door is in two rooms, and is passed on the way to the other one.
    """

    spot: Floats
    reach: Floats
    rooms: tuple[str, ...]


class Course(NamedTuple):
    """What is to be walked: from the first stop to all others.

    Each box is its lowest and its highest corner. A ladder joins all the floors in its box. A drop
    leads one way, from the stop of its first number to the floors in the ladder's box of its second.
    """

    solids: Solids
    stops: Sequence[Stop]
    ladders: Sequence[Floats]
    rooms: Mapping[str, Floats]
    bounds: Floats
    drops: Sequence[tuple[int, int]] = ()


class Blockage(NamedTuple):
    """Why the stop of this number is not reached. Without a hindrance, there is no floor near it."""

    stop: int
    hindrance: Hindrance | None


class Walk:
    """One walk of a course. Take its `steps`, and then read the rest.

    Once a blockage is found, the walk goes on as if it were mended, so that each is told once. `untried`
    counts the stops that were not reached when it had found too many.
    """

    def __init__(self, course: Course, player: Player) -> None:
        self._course, self._player = course, player
        self._spots = np.array([it.spot for it in course.stops])
        self._boxes = np.array([*(it.reach for it in course.stops), *course.ladders])
        # Stops and ladders that are joined have the same number, the least of their own.
        self._groups = np.arange(len(self._boxes))
        self._members: dict[str, list[int]] = {}
        for number, stop in enumerate(course.stops):
            for room in stop.rooms:
                self._members.setdefault(room, []).append(number)
        self._closer: dict[str, WalkableFloor] = {}
        self.blockages: list[Blockage] = []
        self.untried = 0

    def steps(self) -> Steps[None]:
        """Walks the course."""
        course, stories = self._course, np.unique(self._spots[:, 2].round(2))
        self._join((yield from walkable_floor(course.solids, course.bounds, Gauge(self._player), stories)))
        while (is_missed := self._groups[: len(course.stops)] != 0).any():
            if len(self.blockages) == MOST_BLOCKAGES:
                self.untried = int(is_missed.sum())
                return
            stop, room = self._next_stop(is_missed)
            if room in self._closer:
                self.blockages.append((yield from self._blockage(stop, self._closer[room])))
            else:
                gauge = Gauge(self._player, _CLOSER)
                self._closer[room] = yield from walkable_floor(course.solids, self._around(room), gauge)
                self._join(self._closer[room])

    def floors(self) -> Steps[tuple[Floats, Floats]]:
        """Rectangles that cover the floor that the start reaches, and that of the other stops."""
        floor = yield from walkable_floor(self._course.solids, self._course.bounds, Gauge(self._player))
        again = Walk(self._course, self._player)
        for each in (floor, *self._closer.values()):
            again._join(each)
        boxes, islands = self._islands_met(floor)
        is_reached = np.isin(floor.islands, islands[again._groups[boxes] == 0])
        is_cut_off = np.isin(floor.islands, islands) & ~is_reached
        return floor.quads(np.flatnonzero(is_reached)), floor.quads(np.flatnonzero(is_cut_off))

    def _islands_met(self, floor: WalkableFloor) -> tuple[Indices, Indices]:
        """Pairs of a stop and the nearest island within its reach, and of a ladder and each at its side."""
        boxes, found = floor.in_boxes(self._boxes)
        is_stop = boxes < len(self._spots)
        spots = self._spots[np.where(is_stop, boxes, 0)]
        order = np.lexsort((np.linalg.norm(_nearest_on(floor.lines(found), spots) - spots, axis=1), boxes))
        kept = order[(np.diff(boxes[order], prepend=-1) != 0) | ~is_stop[order]]
        return boxes[kept], floor.islands[found[kept]]

    def _join(self, floor: WalkableFloor) -> None:
        boxes, islands = self._islands_met(floor)
        _, firsts, numbers = np.unique(islands, return_index=True, return_inverse=True)
        self._link(boxes, boxes[firsts[numbers]])

    def _link(self, ones: Indices, others: Indices) -> None:
        groups = self._groups
        self._groups = components(len(groups), groups[ones], groups[others])[groups]
        for stop, landing in ((top, len(self._spots) + it) for top, it in self._course.drops):
            if not self._groups[stop] and self._groups[landing]:
                self._link(np.array([stop]), np.array([landing]))

    def _next_stop(self, is_missed: NDArray[np.bool_]) -> tuple[int, str]:
        """A missed stop and a room of its that the player gets into. Else the nearest one, and no room."""
        # A ledge is not reached from below, so what blocks the way to it lies elsewhere.
        ledges = [top for top, _ in self._course.drops]
        missed = np.flatnonzero(is_missed)
        missed = others if len(others := np.setdiff1d(missed, ledges)) else missed
        for stop in missed.tolist():
            for room in self._course.stops[stop].rooms:
                if room in self._course.rooms and not is_missed[self._members[room]].all():
                    return stop, room
        reached = _thinned(self._spots[~is_missed])
        return int(
            missed[np.linalg.norm(self._spots[missed, None] - reached, axis=2).min(axis=1).argmin()]
        ), ""

    def _around(self, room: str) -> Floats:
        if not room:
            return self._course.bounds
        corners = np.vstack((self._course.rooms[room], *self._boxes[self._members[room]]))
        margin = 1.5 * self._player.clear_width
        low, high = corners.min(axis=0) - margin, corners.max(axis=0) + margin
        return np.asarray(np.clip((low, high), *self._course.bounds))

    def _blockage(self, stop: int, floor: WalkableFloor) -> Steps[Blockage]:
        """Finds why a stop is missed, and then counts it as reached, with the room behind a door."""
        boxes, islands = self._islands_met(floor)
        is_reached = np.isin(floor.islands, islands[self._groups[boxes] == 0])
        is_missed = np.isin(floor.islands, islands[boxes == stop])
        near, far = floor.lines(np.flatnonzero(is_reached)), floor.lines(np.flatnonzero(is_missed))
        if not is_reached.any() and not len(self.blockages):
            # The start itself has no floor.
            near, far, blocked = floor.lines(np.arange(len(floor.islands))), far[:0], 0
        else:
            blocked = stop
        far = far if len(far) else np.tile(self._spots[blocked], (1, 2, 1))
        hindrance = (yield from self._mildest_hindrance(near, far)) if len(near) else None
        rooms = self._course.stops[blocked].rooms
        behind = [self._members[it][0] for it in rooms] if len(rooms) > 1 else []
        self._link(np.array((stop, *behind)), np.zeros(len(behind) + 1, np.intp))
        return Blockage(blocked, hindrance)

    def _mildest_hindrance(self, near: Floats, far: Floats) -> Steps[Hindrance]:
        """Floors also come close through walls, so a wall counts only if there is no other hindrance."""
        walls, width = list[Hindrance](), self._player.clear_width
        while len(far) and len(walls) < _MOST_TRIES:
            start, end = _nearest_pair(near, far, 2 * width)
            found = hindrance_on(self._course.solids, start, end, self._player)
            if found.kind != "closed":
                return found
            walls.append(found)
            far = far[np.linalg.norm(_nearest_on(far, end) - end, axis=1) > 2 * width]
            yield
        return walls[0]


def _nearest_on(lines: Floats, points: Floats) -> Floats:
    """The point on each line, which runs east, that is nearest to a point."""
    return np.asarray(np.clip(points, lines[..., 0, :], lines[..., 1, :]))


def _thinned(items: Floats) -> Floats:
    return items[:: len(items) // _MOST_COMPARED + 1]


def _nearest_pair(near: Floats, far: Floats, reach: float) -> tuple[Floats, Floats]:
    """A point on each of two sets of lines, where these come nearest. A few lines show where to look."""
    for _ in range(2):
        ones, others = _thinned(near)[:, None], _thinned(far)
        # Where two lines lie side by side, the middle of what they share.
        middles = (np.maximum(ones[:, :, 0], others[:, 0]) + np.minimum(ones[:, :, 1], others[:, 1])) / 2
        starts, ends = _nearest_on(ones, middles).reshape(-1, 3), _nearest_on(others, middles).reshape(-1, 3)
        distances = np.linalg.norm((starts - ends) * (1, 1, 2), axis=1).round(4)
        ties = np.flatnonzero(distances == distances.min())
        start, end = starts[best := ties[len(ties) // 2]], ends[best]
        near, far = (
            lines[np.linalg.norm(_nearest_on(lines, at) - at, axis=1) <= reach]
            for lines, at in ((near, start), (far, end))
        )
    return start, end
