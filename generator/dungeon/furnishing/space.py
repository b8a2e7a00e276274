"""The space in a room, and what has been put into it."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...common.arrays import Floats
from ...common.seeds import Stream
from .decks import Deck
from .items import Item, Part
from .site import Obstacle, RoomSite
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
        self._cells = defaultdict[Item, list[Floats]](list)
        self._taken: list[tuple[tuple[float, ...], Obstacle]] = []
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
            Deck(self.floors, it, [own.area for own in self._obstacles if self._blocks(own, it.z)])
            for it in grounds
        ]

    @cached_property
    def _core(self) -> BaseGeometry:
        """Where no wall reaches."""
        core = self.floors.outline.buffer(-self.floors.wall - _RELIEF, join_style="mitre")
        shapely.prepare(core)
        return core

    def has_space_for(self, item: Item) -> bool:
        """Whether the room may hold another of an item."""
        return self.counts[item] < (item.entry.max_count or math.inf)

    def fit(self, item: Item, pose: Pose, stream: Stream, minds_lanes: bool = True) -> list[Placed]:
        """The pieces of an item in a pose, or none if it does not fit. Optional ones give way singly."""
        if not self.has_space_for(item) or self._is_too_near(item, pose):
            return []
        if (frame := self._frame(item, pose)) is None:
            return []
        odds = [(it.member.chance, it.member.one_of) for it in item.parts]
        found = []
        for part, is_there in zip(item.parts, stream.present(odds), strict=True):
            if is_there and (space := self._space_of(item, part, pose, frame, minds_lanes)):
                found.append(Placed(item, part, pose, frame, space))
            elif is_there and not part.is_optional:
                return []
        return found

    def still_fits(self, pieces: Sequence[Placed]) -> bool:
        """Whether the pieces of an item that once fitted keep off the lanes and all that has come since."""
        item, _, pose, *_ = pieces[0]
        is_in_a_lane = (
            pose.deck and item.is_solid and any(pose.deck.lanes.intersects(it.space.area) for it in pieces)
        )
        is_allowed = self.has_space_for(item) and not self._is_too_near(item, pose)
        return is_allowed and not is_in_a_lane and all(self.is_free(*it.space) for it in pieces)

    def put(self, pieces: Sequence[Placed]) -> bool:
        """Adds the pieces of one item, and says whether there were any."""
        for piece in pieces:
            self._take(piece.space)
            if piece.pose.deck and self._blocks(piece.space, piece.pose.deck.z):
                piece.pose.deck.block(piece.space.area)
        for item, _, pose, *_ in pieces[:1]:
            self.counts[item] += 1
            self._cells[item].append(self._cell_of(pose))
        self.placed += pieces
        return bool(pieces)

    def taken_near(self, z: float) -> list[BaseGeometry]:
        """All that stands or lies on a floor at this height."""
        return [it.area for _, it in self._taken if it.top > z + 0.1 and it.bottom < z + self.player.height]

    def is_free(self, area: BaseGeometry, bottom: float, top: float, besides: Obstacle | None = None) -> bool:
        """Whether nothing takes any of this space."""
        west, south, east, north = area.bounds
        return not any(
            x0 < east and west < x1 and y0 < north and south < y1
            and it.bottom < top + _AIR and bottom < it.top + _AIR
            and it is not besides
            and area.intersects(it.area)
            for (x0, y0, x1, y1), it in self._taken
        )  # fmt: skip

    def _take(self, obstacle: Obstacle) -> None:
        self._taken.append((obstacle.area.bounds, obstacle))

    def _blocks(self, obstacle: Obstacle, z: float) -> bool:
        return obstacle.top > z + 0.8 * self.player.step and obstacle.bottom < z + self.player.clear_height

    def _cell_of(self, pose: Pose) -> Floats:
        column, row = self.plan.in_cells(np.array((pose.x, pose.y)))
        return np.asarray(np.floor(np.add((column, row, pose.z / self.plan.cell + 0.5), 1e-4)))

    def _is_too_near(self, item: Item, pose: Pose) -> bool:
        if item.entry.spacing == 1 or not self._cells[item]:
            return False
        return bool(np.abs(self._cells[item] - self._cell_of(pose)).sum(axis=1).min() < item.entry.spacing)

    def _frame(self, item: Item, pose: Pose) -> Floats | None:
        """What stands is set on the real floor, and made lower if it would come up through the ceiling."""
        (cos, sin), (dx, dy, _) = (math.cos(pose.angle), math.sin(pose.angle)), item.entry.offset
        x, y, z, squash = pose.x + cos * dx - sin * dy, pose.y + sin * dx + cos * dy, pose.z, 1.0
        if pose.deck and not item.is_hung:
            if not shapely.contains_xy(pose.deck.area, x, y):
                return None
            z = self.site.surface(x, y, z, pose.above, min(item.width, item.depth) / 2)
            if item.top > self.player.height and (footing := self.floors.footing_near(x, y, z)):
                squash = min((footing.ceiling - 1.5 * _AIR - z) / item.top, 1)
        if squash < _LOWEST:
            return None
        return np.asarray(
            np.round(((cos, -sin, 0, x), (sin, cos, 0, y), (0, 0, squash, z), (0, 0, 0, 1)), 6) + 0
        )

    def _space_of(
        self, item: Item, part: Part, pose: Pose, frame: Floats, minds_lanes: bool
    ) -> Obstacle | None:
        outline = part.body.outline @ frame[:2, :2].T + frame[:2, 3]
        bottom, top = (float(frame[2, 3] + frame[2, 2] * it) for it in (part.body.bottom, part.body.top))
        space, deck = Obstacle(area := shapely.polygons(outline), bottom, top), pose.deck
        if deck and bottom < deck.z + self.player.clear_height:
            if deck.fronts.intersects(area) or not (item.is_hung or deck.area.contains(area)):
                return None
            if minds_lanes and self._blocks(space, deck.z) and deck.lanes.intersects(area):
                return None
        if not self.is_free(area, bottom, top, pose.host.space if pose.host else None):
            return None
        if self.floors.cave is None and not pose.host and not self._core.contains(area):
            # A footing lies among the foundations.
            lowest = max(bottom, pose.z) if deck else bottom
            if any(it is not pose.wall and it.touches(outline, lowest, top) for it in self.site.walls):
                return None
        return space
