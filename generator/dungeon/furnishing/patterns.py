"""Poses that make an order: a focal piece, rows that face it, runs along walls, and mirror images."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

import numpy as np
import shapely

from ...common.arrays import Floats
from .bodies import GRAIN
from .decks import Deck
from .floors import Stop
from .items import Item
from .poses import facing, grid_in, hung_pose, spots_near, wall_pose
from .space import Placed, Pose, Space
from .walls import Wall

# In meters, between two pieces that are said to touch.
_HAIR = 0.03


def focus_poses(space: Space, item: Item, entrance: Stop | None) -> Iterator[Pose]:
    """Poses that face the entrance: on a dais if there is one, and if possible at the far wall."""
    start, way = (entrance.spot, entrance.inward) if entrance else (space.floors.anchor, np.array((0.0, 1.0)))
    # A balcony has doors, and a dais none.
    decks = sorted(space.decks, key=lambda it: not (0 < it.z < space.player.height and not it.has_doors))
    walls = sorted(space.site.walls, key=lambda it: round(float(it.inward @ way - it.length / 100), 3))
    for deck in decks[:2]:
        for wall in (it for it in walls if it.inward @ way < 0.5):
            shared = deck.area.intersection(
                shapely.linestrings([wall.at(it, 0.9) for it in (0, wall.length)])
            )
            if shared.length > item.width and (wall.inward @ way < -0.5 or deck.z > 0):
                middle = float((np.array(shared.centroid.coords[0]) - wall.start) @ wall.along)
                near = spots_near(space, item, wall, middle, deck.z, 1)
                yield from filter(None, (wall_pose(space, item, wall, it, deck) for it in near))
                # Before a pilaster or a window is better than off the axis.
                for v in () if item.is_hung else (space.floors.wall + 0.5, space.floors.wall + 1):
                    yield Pose(
                        *wall.at(middle, v + item.depth / 2),
                        deck.z,
                        wall.angle,
                        deck,
                        above=deck.ground.above,
                    )
    for deck in decks if not item.is_hung else ():
        spots = grid_in(deck.inside.buffer(-item.depth / 2, join_style="mitre"), 0.5)
        ahead, aside = (spots - start) @ way, np.abs((spots - space.floors.anchor) @ (way[::-1] * (-1, 1)))
        for x, y in spots[np.argsort((2 * aside - ahead).round(3), kind="stable")].tolist():
            yield Pose(x, y, deck.z, facing(start - (x, y)), deck, above=deck.ground.above)


def row_poses(space: Space, item: Item, deck: Deck, way: Floats, focus: Sequence[Placed]) -> Iterator[Pose]:
    """Rows before the focus, on both sides of an aisle through the anchor. The front row comes first."""
    if deck.inside.is_empty:
        return
    angle, player = facing(way), space.player
    axes = np.array(((math.cos(angle), math.sin(angle)), (math.sin(angle), -math.cos(angle)))).round()
    corners = shapely.get_coordinates(deck.inside) @ axes.T
    (left, back), (right, front) = corners.min(axis=0), corners.max(axis=0)
    if faced := [corner for it in focus if it.pose.deck is deck for corner in it.space.footprint.corners]:
        front = min(front, (faced @ axes[1]).min())
    middle, aisle = float(axes[0] @ space.floors.anchor), player.ample_slanted_width / 2 + 0.15
    across = item.width + item.entry.gap + _HAIR
    along = item.depth + max(item.entry.gap, 1.6 * player.radius)
    # One can walk behind them along the side walls, if the room is wide enough.
    columns = max(
        int((max(right - middle, middle - left) - aisle - player.radius + item.entry.gap) // across), 1
    )
    count = max(int((front - back - 2 * player.ample_width + along - item.depth) // along), 1)
    if most := item.entry.max_count:
        # A few stand in a block, and not in one line across the room.
        square = round(math.sqrt(most * along / across) / 2)
        columns = min(columns, max(square, math.ceil(most / (2 * count))))
    for row, column, side in product(range(count), range(columns), (-1, 1)):
        spot = (
            middle + side * (aisle + item.width / 2 + column * across),
            (front + back + (count - 1) * along) / 2 - row * along,
        )
        x, y = (spot @ axes).tolist()
        yield Pose(x, y, deck.z, angle, deck, above=deck.ground.above)


def run_spots(item: Item, wall: Wall, z: float) -> list[float]:
    """Places side by side, centered in each plain stretch of a wall."""
    spots, found = np.array(wall.plain_spots(item, z)), list[float]()
    pitch = math.ceil((item.width + item.entry.gap + _HAIR) / GRAIN * 5) * GRAIN / 5
    for stretch in np.split(spots, np.flatnonzero(np.diff(spots) > 1.5 * GRAIN) + 1) if len(spots) else ():
        count = int((stretch[-1] - stretch[0] + 1e-6) // pitch) + 1
        found += ((stretch[0] + stretch[-1] + (2 * it - count + 1) * pitch) / 2 for it in range(count))
    return found


class Mirror:
    """The axis about which a room's floor is symmetric: if it can be, the one that people look along."""

    def __init__(self, space: Space, way: Floats) -> None:
        self._space, outline = space, space.floors.outline
        self._middle = np.reshape(outline.bounds, (2, 2)).mean(axis=0)
        flips = [np.array(it) for it in ((-1, 1), (1, -1))][:: 1 if abs(way[1]) >= abs(way[0]) else -1]
        images = (shapely.transform(outline, partial(self._image, flip=flip)) for flip in flips)
        self._flip = next((flip for flip, it in zip(flips, images, strict=True) if it.equals(outline)), None)

    def twin(self, item: Item, pose: Pose) -> Pose | None:
        """The mirror image of a pose. It is the pose itself where there is no axis, or for one on it."""
        if self._flip is None or self._space.floors.cave is not None:
            return pose
        x, y = self._image(np.array((pose.x, pose.y)), self._flip).tolist()
        if math.dist((x, y), (pose.x, pose.y)) < 2 * GRAIN:
            return pose
        if not (pose.wall and pose.deck):
            return pose._replace(x=x, y=y, angle=-pose.angle + math.pi * (self._flip[1] < 0))
        start = self._image(np.array(pose.wall.at(pose.wall.length, 0)), self._flip)
        wall = min(self._space.site.walls, key=lambda it: math.dist(it.start, start))
        u = round(float(((x, y) - wall.start) @ wall.along), 3)
        if item.is_hung:
            return hung_pose(self._space, item, wall, u, pose.deck.z, pose.deck, max(pose.z - pose.deck.z, 0))
        return wall_pose(self._space, item, wall, u, pose.deck)

    def _image(self, points: Floats, flip: Floats) -> Floats:
        return np.asarray(((points - self._middle) * flip + self._middle).round(4))
