"""The space in a room, and what has been put into it."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from shapely.geometry.base import BaseGeometry

from ...common.arrays import Floats, moved
from ...common.seeds import Stream
from .bodies import outline_of
from .decks import Deck
from .items import Item, Part
from .regions import Bounds, Footprint, Obstacle, Region
from .site import RoomSite
from .walls import Wall

# In meters: between two pieces over one another, and the most that a wall's relief may reach past its face.
_AIR, _RELIEF = 0.02, 1.0
# A piece that would be squashed to less than this share of its height is left out.
_LOWEST = 0.4


class Pose(NamedTuple):
    """Where an item goes. It stands on a `deck`, or on a `host`, or hangs. Its back may be to a `wall`."""

    x: float
    y: float
    z: float
    angle: float
    deck: Deck | None = None
    wall: Wall | None = None
    host: "Placed | None" = None
    above: int = 0


class _Frame(NamedTuple):
    """An item's place, the cosine and the sine of its angle, and the share of its height that it keeps."""

    x: float
    y: float
    z: float
    cos: float
    sin: float
    squash: float

    def matrix(self) -> Floats:
        """The same as a matrix."""
        x, y, z, cos, sin, squash = self
        return np.array(((cos, 0 - sin, 0, x), (sin, cos, 0, y), (0, 0, squash, z), (0, 0, 0, 1)), float)


class Placed(NamedTuple):
    """One piece in a room. `frame` is that of its item."""

    item: Item
    part: Part
    pose: Pose
    frame: Floats
    space: Obstacle


class Space:
    """Knows what fits where in a room, and holds what has been placed."""

    def __init__(self, site: RoomSite) -> None:
        self.site, self.floors, self.plan, self.player = site, site.floors, site.plan, site.plan.spec.player
        self.placed: list[Placed] = []
        self.counts = Counter[Item]()
        self._cells = defaultdict[Item, list[tuple[int, ...]]](list)
        self._taken: list[tuple[Bounds, Obstacle]] = []
        self._obstacles = list(site.obstacles())
        for obstacle in self._obstacles:
            self._take(obstacle)

    @cached_property
    def decks(self) -> list[Deck]:
        """The level floors, the largest first. Stairs have none to furnish."""
        if self.plan.room.form and self.plan.room.flights:
            return []
        grounds = sorted(
            (it for it in self.floors.grounds if it.is_level), key=lambda it: -round(it.area.area, 3)
        )
        return [
            Deck(self.floors, it, [own.footprint for own in self._obstacles if self._blocks(own, it.z)])
            for it in grounds
        ]

    @cached_property
    def _core(self) -> Region:
        """Where no wall reaches."""
        return Region(self.floors.outline.buffer(-self.floors.wall - _RELIEF, join_style="mitre"))

    def has_space_for(self, item: Item) -> bool:
        """Whether the room may hold another of an item."""
        return self.counts[item] < (item.entry.max_count or math.inf)

    def fit(self, item: Item, pose: Pose, stream: Stream, minds_lanes: bool = True) -> list[Placed]:
        """The pieces of an item in a pose, or none if it does not fit. Optional ones give way singly."""
        if not self.has_space_for(item) or self._is_too_near(item, pose):
            return []
        if (frame := self._frame(item, pose)) is None:
            return []
        spaces = []
        for part, is_there in zip(item.parts, stream.present(item.odds), strict=True):
            if is_there and (space := self._space_of(item, part, pose, frame, minds_lanes)):
                spaces.append((part, space))
            elif is_there and not part.is_optional:
                return []
        return [Placed(item, part, pose, frame.matrix(), space) for part, space in spaces]

    def still_fits(self, pieces: Sequence[Placed]) -> bool:
        """Whether the pieces of an item that once fitted keep off the lanes and all that has come since."""
        item, _, pose, *_ = pieces[0]
        is_in_a_lane = (
            pose.deck and item.is_solid and any(pose.deck.lanes.meets(it.space.footprint) for it in pieces)
        )
        is_allowed = self.has_space_for(item) and not self._is_too_near(item, pose)
        return is_allowed and not is_in_a_lane and all(self._is_free(it.space) for it in pieces)

    def put(self, pieces: Sequence[Placed]) -> bool:
        """Adds the pieces of one item, and says whether there were any."""
        pieces = self._against_the_wall(pieces)
        for piece in pieces:
            self._take(piece.space)
            if piece.pose.deck and self._blocks(piece.space, piece.pose.deck.z):
                piece.pose.deck.block(piece.space.footprint)
        for item, _, pose, *_ in pieces[:1]:
            self.counts[item] += 1
            self._cells[item].append(self._cell_of(pose))
        self.placed += pieces
        return bool(pieces)

    def taken_near(self, z: float) -> list[BaseGeometry]:
        """All that stands or lies on a floor at this height."""
        return [it.area for _, it in self._taken if it.top > z + 0.1 and it.bottom < z + self.player.height]

    def _against_the_wall(self, pieces: Sequence[Placed]) -> Sequence[Placed]:
        """Pushes a hung item back until it touches, since a wall's map is too coarse for that."""
        if not (pieces and (wall := pieces[0].pose.wall) and len(rear := pieces[0].item.rear)):
            return pieces
        frame, grain = pieces[0].frame.copy(), pieces[0].item.rear_grain
        if not (gap := wall.gap_behind(moved(rear, frame), grain)):
            return pieces
        # It runs into something that the map has missed.
        if gap < -grain:
            return ()
        frame[:2, 3] -= (shift := wall.inward * gap)
        found = []
        for piece in pieces:
            corners = np.array(piece.space.footprint.corners)
            swept = piece.space._replace(
                footprint=Footprint(outline_of(np.vstack((corners, corners - shift))).tolist())
            )
            found.append(piece._replace(frame=frame, space=swept))
        # Otherwise it hangs before something else.
        return found if all(self._is_free(it.space) for it in found) else ()

    def _is_free(self, space: Obstacle, besides: Obstacle | None = None) -> bool:
        """Whether nothing takes any of this space."""
        west, south, east, north = space.footprint.bounds
        bottom, top = space.bottom - _AIR, space.top + _AIR
        near = [
            it
            for (x0, y0, x1, y1), it in self._taken
            if x0 < east and west < x1 and y0 < north and south < y1
        ]
        return not any(
            it.bottom < top and bottom < it.top and it is not besides and space.area.intersects(it.area)
            for it in near
        )

    def _take(self, obstacle: Obstacle) -> None:
        self._taken.append((obstacle.footprint.bounds, obstacle))

    def _blocks(self, obstacle: Obstacle, z: float) -> bool:
        return obstacle.top > z + 0.8 * self.player.step and obstacle.bottom < z + self.player.clear_height

    def _cell_of(self, pose: Pose) -> tuple[int, ...]:
        return *self.site.cell_at(pose.x, pose.y), math.floor(pose.z / self.plan.cell + 0.5001)

    def _is_too_near(self, item: Item, pose: Pose) -> bool:
        if item.entry.spacing == 1:
            return False
        x, y, z = self._cell_of(pose)
        return any(abs(x - a) + abs(y - b) + abs(z - c) < item.entry.spacing for a, b, c in self._cells[item])

    def _frame(self, item: Item, pose: Pose) -> _Frame | None:
        """What stands is set on the real floor, and made lower if it would come up through the ceiling."""
        (cos, sin), (dx, dy, _) = (math.cos(pose.angle), math.sin(pose.angle)), item.entry.offset
        x, y, z, squash = pose.x + cos * dx - sin * dy, pose.y + sin * dx + cos * dy, pose.z, 1.0
        if pose.deck and not item.is_hung:
            reach = max(item.width, item.depth) / 2
            if (
                not pose.deck.region.has(x, y)
                or (real := self.site.surface(x, y, z, pose.above, reach)) is None
            ):
                return None
            z = real
            if item.top > self.player.height and (footing := self.floors.footing_near(x, y, z)):
                squash = min((footing.ceiling - 1.5 * _AIR - z) / item.top, 1)
        # Rounded, so that a room is furnished alike wherever it lies.
        return (
            _Frame(*[round(it, 6) + 0.0 for it in (x, y, z, cos, sin, squash)]) if squash >= _LOWEST else None
        )

    def _space_of(
        self, item: Item, part: Part, pose: Pose, frame: _Frame, minds_lanes: bool
    ) -> Obstacle | None:
        (x, y, z, cos, sin, squash), body, deck = frame, part.body, pose.deck
        under = Footprint([(x + cos * a - sin * b, y + sin * a + cos * b) for a, b in body.corners])
        space = Obstacle(under, z + squash * body.bottom, z + squash * body.top)
        if deck and space.bottom < deck.z + self.player.clear_height:
            if not (item.is_hung or deck.region.holds(under)) or deck.fronts.meets(under):
                return None
            if minds_lanes and self._blocks(space, deck.z) and deck.lanes.meets(under):
                return None
        if not self._is_free(space, pose.host.space if pose.host else None):
            return None
        if self.floors.cave is None and not pose.host and not self._core.holds(under):
            # A footing lies among the foundations.
            lowest = max(space.bottom, pose.z) if deck else space.bottom
            if any(it is not pose.wall and it.touches(under, lowest, space.top) for it in self.site.walls):
                return None
        return space
