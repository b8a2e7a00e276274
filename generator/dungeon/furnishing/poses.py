"""The poses in which an item may be tried: at walls, in corners, in the open, on tops and overhead."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...common.arrays import Floats
from ...common.seeds import Stream
from .bodies import GRAIN
from .decks import Deck
from .items import Item
from .space import Placed, Pose, Space
from .walls import Wall

# In meters: between a hanging and the ceiling, and before a wall to where its floor is looked up.
_UNDER_THE_CEILING, _BEFORE_A_WALL = 0.12, 0.9
# In meters: from the edge of a cave's floor, and from a corner to the furthest piece that is still in it.
_OFF_THE_SCREE, _IN_A_CORNER = 0.85, 1.5
# In radians, at full play.
_ASKEW_AT_A_WALL, _ASKEW_IN_THE_OPEN = 0.16, 0.3
_MOST_SPOTS_ACROSS = 40


class Corner(NamedTuple):
    """Where a wall begins at a right angle or a blunt one, on one deck."""

    wall: Wall
    deck: Deck


def wall_pose(space: Space, item: Item, wall: Wall, u: float, deck: Deck, askew: float = 0) -> Pose | None:
    """An item with its back to a wall. One that stands is turned by `askew`, and stands off as much."""
    if item.is_hung:
        return hung_pose(space, item, wall, u, deck.z, deck)
    is_built = space.floors.cave is None
    v = wall.rest_of(item, u, deck.z) if is_built else _OFF_THE_SCREE + item.depth / 2
    v += abs(math.sin(askew)) * item.width / 2
    return (
        Pose(*wall.at(u, v), deck.z, wall.angle + askew, deck, wall, above=deck.ground.above)
        if v > 0
        else None
    )


def hung_pose(
    space: Space, item: Item, wall: Wall, u: float, near: float, deck: Deck | None = None, higher: float = 0
) -> Pose | None:
    """An item hung over the floor nearest to a height, or so much `higher`, but under the ceiling."""
    reach = item.width / 2 + GRAIN
    ends = [space.floors.footing_near(*wall.at(u + it, _BEFORE_A_WALL), near) for it in (-reach, reach)]
    if not (ends[0] and ends[1]) or abs(ends[0].z - ends[1].z) > 2 * reach or (deck and ends[0].z != deck.z):
        return None
    floor, ceiling = max(ends[0].z, ends[1].z), min(ends[0].ceiling, ends[1].ceiling)
    z = min(floor + higher, ceiling - _UNDER_THE_CEILING - item.top)
    if z + item.bottom < floor + item.bottom / 3 + higher * 0.6 or not len(
        spots := wall.plain_spots(item, z)
    ):
        return None
    if bisect_left(spots, u - 0.6 * GRAIN) == bisect_right(spots, u + 0.6 * GRAIN):
        return None
    return Pose(*wall.at(u, wall.rest_of(item, u, z)), z, wall.angle, deck, wall, above=ends[0].above)


def spots_near(space: Space, item: Item, wall: Wall, u: float, z: float, reach: float) -> list[float]:
    """A few places on a wall for an item over a floor at z, the nearest to u first."""
    footing = space.floors.footing_near(*wall.at(min(max(u, 1), wall.length - 1), _BEFORE_A_WALL), z)
    if footing and item.is_hung:
        z = min(footing.z, footing.ceiling - _UNDER_THE_CEILING - item.top)
    elif not item.is_hung and space.floors.cave is not None:
        return [u]
    spots = wall.plain_spots(item, z)
    near = spots[bisect_left(spots, u - reach - 1e-3) : bisect_right(spots, u + reach + 1e-3)]
    # Of two that are as near, the one toward the middle, so that both halves of a wall look alike.
    aim = u + math.copysign(1e-3, wall.length / 2 - u)
    return sorted(near, key=lambda it: abs(it - aim))[:18:6]


def wall_poses(space: Space, item: Item, stream: Stream, play: float) -> Iterator[Pose]:
    """Poses all along the walls, in random order."""
    stretches = [
        (wall, deck, first)
        for deck in space.decks
        for wall in space.site.walls
        for first in np.arange(0.5, wall.length, 1.0).tolist()
    ]
    for wall, deck, first in stream.shuffled(stretches):
        if deck.region.has(*wall.at(first, _BEFORE_A_WALL)):
            for u in spots_near(space, item, wall, first + stream.between(-0.5, 0.5), deck.z, 0.7)[:1]:
                if pose := wall_pose(space, item, wall, u, deck, askew_at_a_wall(item, stream, play)):
                    yield pose


def askew_at_a_wall(item: Item, stream: Stream, play: float) -> float:
    """A small angle. What is long or tall is pushed straighter against its wall."""
    return play * _ASKEW_AT_A_WALL * stream.between(-1, 1) / max(item.width, item.top, 1) ** 2


def corners_of(space: Space) -> list[Corner]:
    """The corners of a room, on each of its decks."""
    walls = space.site.walls
    ends = {it.at(it.length, 0): it for it in walls}
    found: list[Corner] = []
    for wall in walls:
        before = next((it for end, it in ends.items() if math.dist(end, wall.start) < 0.01), None)
        if before and wall.along @ before.inward > 0.5:
            spot = wall.at(_BEFORE_A_WALL, _BEFORE_A_WALL)
            found += (Corner(wall, it) for it in space.decks if it.region.has(*spot))
    return found


def corner_poses(space: Space, item: Item, corner: Corner, askew: float) -> Iterator[Pose]:
    """Poses ever further from a corner."""
    wall, deck = corner
    if space.floors.cave is not None:
        spots = [item.width / 2 + _OFF_THE_SCREE]
    else:
        spots = wall.plain_spots(item, deck.z)
    for u in spots[: bisect_left(spots, item.width / 2 + _IN_A_CORNER) : 2]:
        if pose := wall_pose(space, item, wall, u, deck, askew):
            yield pose


def grid_in(area: BaseGeometry, step: float) -> Floats:
    """Points in an area, on a grid through its middle."""
    if area.is_empty:
        return np.empty((0, 2))
    west, south, east, north = shapely.bounds(area).round(3).tolist()
    step = max(step, max(east - west, north - south) / _MOST_SPOTS_ACROSS)
    columns, rows = (east - west) / 2 // step, (north - south) / 2 // step
    points = np.empty((2 * int(columns) + 1, 2 * int(rows) + 1, 2))
    points[:, :, 0] = np.arange(-columns, columns + 1)[:, None] * step + (west + east) / 2
    points[:, :, 1] = np.arange(-rows, rows + 1) * step + (south + north) / 2
    return np.asarray(points[shapely.intersects_xy(area, points[:, :, 0], points[:, :, 1])])


def open_poses(
    space: Space, item: Item, stream: Stream, play: float, minds_lanes: bool = True
) -> Iterator[Pose]:
    """Poses on the floor in random order. An item for the open keeps off the walls and follows their axes."""
    reach, is_loose = min(item.width, item.depth) / 2, item.place == "anywhere"
    middle_x, middle_y = space.floors.anchor.tolist()
    for deck in stream.by_weight(space.decks, [math.ceil(it.area.area) for it in space.decks]):
        margin = reach + (0 if is_loose else space.player.radius * (1 + minds_lanes))
        spots = grid_in(deck.inside.buffer(-margin, join_style="mitre"), 0.5)
        points = np.asarray(shapely.points(spots))
        if minds_lanes and item.is_solid:
            is_clear = ~shapely.dwithin(deck.lanes.area, points, reach)
            spots, points = spots[is_clear], points[is_clear]
        order: Iterable[int] = stream.shuffled(range(len(spots)))
        if is_loose and len(spots):
            # What is left about gathers along the walls.
            gaps = shapely.distance(deck.inside.boundary, points).round(2)
            order = stream.indices_by_weight(np.ceil(1000 / (0.5 + gaps) ** 3).astype(np.intp))
        for number in order:
            x, y = (it + 0.25 * play * stream.between(-1, 1) for it in spots[number].tolist())
            askew = play * stream.between(-1, 1) * (math.tau if is_loose else _ASKEW_IN_THE_OPEN)
            # Its front is toward the middle of the room, unless it fits only across.
            toward = facing((middle_x - x, middle_y - y))
            for turn in (0, math.pi / 2)[: 1 + (abs(item.width - item.depth) > 0.2)]:
                yield Pose(x, y, deck.z, toward + turn + askew, deck, above=deck.ground.above)


def facing(way: Floats | tuple[float, float]) -> float:
    """The angle that turns an item's front to the axis that is nearest to a direction."""
    return round(math.atan2(way[0], -way[1]) / (math.pi / 2) + 1e-6) * math.pi / 2


def ceiling_pose(space: Space, item: Item, x: float, y: float, near: float) -> Pose | None:
    """An item that hangs from the ceiling over the floor nearest to a height, and leaves headroom."""
    footing = space.floors.footing_near(x, y, near)
    z = footing and space.site.underside(x, y, footing.ceiling)
    if not footing or z is None or z + item.bottom < footing.z + space.player.clear_height:
        return None
    return Pose(x, y, z, 0, above=footing.above)


def ceiling_poses(space: Space, item: Item, stream: Stream) -> Iterator[Pose]:
    """Poses overhead, in random order."""
    for deck in space.decks:
        spots = grid_in(deck.inside.buffer(-max(item.width, item.depth), join_style="mitre"), space.plan.cell)
        for x, y in stream.shuffled(spots.tolist()):
            if pose := ceiling_pose(space, item, x, y, deck.z):
                yield pose


def tops_of(space: Space) -> list[tuple[Placed, int]]:
    """Each piece that may hold small things, with the number of a top that is within reach."""
    low, high = 0.3 * space.player.height, 1.1 * space.player.height
    hosts = (
        it for it in space.placed if it.item.entry.holds and it.pose.deck and it.part not in it.item.flames
    )
    return [
        (host, number)
        for host in hosts
        if host.pose.deck and host.space.top > host.pose.deck.z + low and host.frame[2, 2] == 1
        for number, top in enumerate(host.part.body.tops)
        if low < host.frame[2, 3] + top.height - host.pose.deck.z < high
    ]


def top_poses(item: Item, tops: Sequence[tuple[Placed, int]], stream: Stream, tries: int) -> Iterator[Pose]:
    """Some poses on each of these tops."""
    radius = max(float(np.linalg.norm(it.body.outline, axis=1).max()) for it in item.parts)
    for host, number in tops:
        spots = host.part.body.spots_on(number, radius, item.top)
        for _ in range(min(tries, len(spots))):
            spot = (*spots[stream.below(len(spots))], host.part.body.tops[number].height, 1)
            x, y, z, _ = (host.frame @ spot).tolist()
            angle = host.pose.angle + item.entry.play * stream.between(-math.tau, math.tau)
            yield Pose(x, y, z, angle, host=host, above=host.pose.above)
