"""Furnishes a room: first what it must have, then what makes an order, and last the small things."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
import shapely

from .decks import Deck
from .floors import Stop
from .items import Item
from .patterns import Mirror, focus_poses, row_poses, run_spots
from .poses import (
    askew_at_a_wall,
    ceiling_poses,
    corner_poses,
    corners_of,
    hung_pose,
    open_poses,
    spots_near,
    top_poses,
    tops_of,
    wall_pose,
    wall_poses,
)
from .regions import Footprint
from .space import Pose, Space

# Poses to try for a piece that may be left out, for one that may not, and with the lanes led around it.
_TRIES, _TRIES_IF_REQUIRED, _TRIES_WITH_OTHER_LANES = 8, 300, 24
_MOST_FAILURES = 4
# At a clutter of 1: the share of the walls and of the open floor that pieces take.
_OF_THE_WALLS, _OF_THE_FLOOR = 0.6, 0.8
# At a clutter of 1: square meters of floor for a loose piece and a hung one, and of tops for a small one.
_FLOOR_PER_LOOSE, _FLOOR_PER_PENDANT, _TOP_PER_SMALL = 9, 30, 0.4
# In meters: the wall that a hanging has to itself, and the floor around a piece in the open.
_BAY, _AROUND = 3.0, 2.0
_MOST_OF_A_KIND = 2000


class Furnisher:
    """Puts a theme's furniture into a room that has its lights."""

    def __init__(self, space: Space, items: Sequence[Item], entrance: Stop | None) -> None:
        self._space, self._items, self._entrance = space, items, entrance
        theme = space.plan.theme
        self._clutter, self._is_symmetric = theme.clutter, theme.symmetric
        self._area = sum(it.area.area for it in space.decks)
        self._stream = space.plan.stream("furniture")
        # Which way people look: toward the focal piece, once there is one.
        self._way = entrance.inward if entrance else np.array((0.0, 1.0))
        self._mirror: Mirror | None = None

    def place_required(self, lights: Sequence[Item]) -> None:
        """Places the focal piece, what the room must have, and as many of the `lights` as they still lack."""
        if not self._space.decks:
            return
        self._place_focus()
        self._mirror = Mirror(self._space, self._way) if self._is_symmetric else None
        for item in _largest_first(
            it for it in (*lights, *self._items) if it.entry.min_count and it.place != "top"
        ):
            self._place_pattern(item)
            self._place_required(item)

    def fill(self) -> None:
        """Places all the rest. What stands on other things comes last."""
        if not self._space.decks:
            return
        if self._clutter:
            for item in _largest_first(it for it in self._items if not it.entry.min_count):
                self._place_pattern(item)
            self._fill()
        for item in _largest_first(it for it in self._items if it.place == "top"):
            self._place_required(item)
        self._fill_tops()

    def _among(self, place: str, is_hung: bool = False) -> list[Item]:
        return [
            it for it in self._items if (it.place, it.is_hung, it.entry.pattern) == (place, is_hung, "single")
        ]

    def _drawn(self, items: Sequence[Item]) -> Iterator[Item]:
        left = [it for it in items if self._space.has_space_for(it)]
        return self._stream.by_weight(left, [round(it.entry.weight * 1000) for it in left])

    def _play(self, item: Item) -> float:
        return 0 if self._is_symmetric and item.place != "anywhere" else item.entry.play

    def _put(self, item: Item, pose: Pose | None, is_paired: bool = False) -> bool:
        """Places an item. In a symmetric room, one that `is_paired` needs space for its mirror image too."""
        space = self._space
        if not (pose and (pieces := space.fit(item, pose, self._stream))):
            return False
        is_last = space.counts[item] + 1 == item.entry.max_count
        twin = self._mirror.twin(item, pose) if self._mirror and is_paired and not is_last else pose
        if twin is not pose:
            others = space.fit(item, twin, self._stream) if twin else []
            if not others or any(a.space.area.dwithin(b.space.area, 0.05) for a in pieces for b in others):
                return False
            space.put(others)
        return space.put(pieces)

    def _put_any(self, item: Item, poses: Iterable[Pose | None], tries: int, is_paired: bool = False) -> bool:
        return any(self._put(item, it, is_paired) for it in islice(poses, tries))

    def _poses(self, item: Item, minds_lanes: bool = True) -> Iterator[Pose]:
        space, stream, play = self._space, self._stream, self._play(item)
        if item.place == "focus":
            yield from focus_poses(space, item, self._entrance)
        elif item.place == "ceiling":
            yield from ceiling_poses(space, item, stream)
        elif item.place == "top":
            yield from top_poses(item, list(stream.shuffled(tops_of(space))), stream, _TRIES)
        elif item.place == "corner":
            for corner in stream.shuffled(corners_of(space)):
                yield from islice(corner_poses(space, item, corner, 0), 4)
        elif item.place != "wall":
            yield from open_poses(space, item, stream, play, minds_lanes)
        if item.place in ("wall", "corner") or item.is_hung:
            yield from wall_poses(space, item, stream, play)

    def _place_focus(self) -> None:
        items = [it for it in self._items if it.place == "focus"]
        for item in sorted(self._drawn(items), key=lambda it: not it.entry.min_count):
            if (self._clutter or item.entry.min_count) and self._put_any(item, self._poses(item), 60):
                angle = self._space.placed[-1].pose.angle
                self._way = np.array((-math.sin(angle), math.cos(angle)))
                return

    def _place_required(self, item: Item) -> None:
        space, missing = self._space, item.entry.min_count - self._space.counts[item]
        poses = islice(self._poses(item), _TRIES_IF_REQUIRED + _TRIES * max(missing, 0))
        while space.counts[item] < item.entry.min_count and any(self._put(item, it) for it in poses):
            pass
        if space.counts[item] >= item.entry.min_count:
            return
        poses = islice(self._poses(item, minds_lanes=False), 3 * _TRIES_IF_REQUIRED)
        fitting = (pieces for it in poses if (pieces := space.fit(item, it, self._stream, minds_lanes=False)))
        for pieces in islice(fitting, _TRIES_WITH_OTHER_LANES):
            deck = pieces[0].pose.deck
            if not deck or deck.make_way([it.space.footprint for it in pieces]):
                space.put(pieces)
            if space.counts[item] >= item.entry.min_count:
                return

    def _place_pattern(self, item: Item) -> None:
        space = self._space
        if item.entry.pattern == "single":
            return
        if item.place not in ("wall", "corner"):
            if item.place in ("open", "anywhere"):
                self._place_rows(item, space.decks[0])
            return
        # A run takes the wall that holds the most. Rows take the one across from it too.
        runs = [
            (
                wall,
                deck,
                [it for it in run_spots(item, wall, deck.z) if deck.region.has(*wall.at(it, 0.9))],
            )
            for wall in self._stream.shuffled(space.site.walls)
            for deck in space.decks
        ]
        runs.sort(key=lambda it: -len(it[2]))
        taken, most = 0, 2 if item.entry.pattern == "rows" else max(round(4 * self._clutter), 1)
        for wall, deck, spots in runs:
            if taken < most or space.counts[item] < item.entry.min_count:
                poses = (wall_pose(space, item, wall, it, deck) for it in spots)
                taken += sum(self._put(item, it) for it in poses) > 1

    def _place_rows(self, item: Item, deck: Deck) -> None:
        """The lanes are led around the rows, which a lane right across would leave ragged."""
        space = self._space
        poses = islice(
            row_poses(space, item, deck, self._way, [it for it in space.placed if it.item.place == "focus"]),
            _MOST_OF_A_KIND,
        )
        fitting = (pieces for it in poses if (pieces := space.fit(item, it, self._stream, minds_lanes=False)))
        rows = list(islice(fitting, item.entry.max_count))
        if rows and item.is_solid:
            hulls = (
                shapely.MultiPoint([at for it in own for at in it.space.footprint.corners]) for own in rows
            )
            deck.make_way([Footprint(shapely.oriented_envelope(it)) for it in hulls])
        for pieces in rows:
            if space.still_fits(pieces):
                space.put(pieces)

    def _fill(self) -> None:
        length = sum(it.length for it in self._space.site.walls) * len(
            {it.ground.above for it in self._space.decks}
        )
        # A corridor has much wall and little floor.
        length = min(length, self._area / 2)
        self._fill_corners()
        self._spend(
            self._among("open"),
            _OF_THE_FLOOR * self._area,
            lambda it: (it.width + _AROUND) * (it.depth + _AROUND),
        )
        self._fill_hangings()
        self._spend(self._among("wall"), _OF_THE_WALLS * length, lambda it: it.width + 0.3)
        self._spend(self._among("ceiling"), self._area, lambda _: _FLOOR_PER_PENDANT)
        self._spend(self._among("anywhere"), self._area, lambda _: _FLOOR_PER_LOOSE)

    def _spend(self, items: Sequence[Item], budget: float, cost_of: Callable[[Item], float]) -> None:
        """Places items by weight until their cost reaches the share of a budget that the clutter gives."""
        left, failures, poses = budget * self._clutter, 0, {it: self._poses(it) for it in items}
        while failures < _MOST_FAILURES and (item := next(self._drawn(items), None)):
            if left < cost_of(item) * self._stream.fraction():
                return
            before = self._space.counts[item]
            is_placed = self._put_any(item, poses[item], _TRIES, item.place != "anywhere")
            left, failures = (
                left - cost_of(item) * (self._space.counts[item] - before),
                0 if is_placed else failures + 1,
            )

    def _fill_corners(self) -> None:
        space, stream, items = self._space, self._stream, self._among("corner")
        if not items:
            return
        alike, chance = list(self._drawn(items)), 0.35 + 1.2 * self._clutter
        for corner in stream.shuffled(corners_of(space)):
            # In a full room, things pile up from a corner.
            for _ in range(1 if self._is_symmetric else stream.rounded(chance)):
                for item in islice(alike if self._is_symmetric else self._drawn(items), 2):
                    askew = askew_at_a_wall(item, stream, self._play(item))
                    if self._put_any(item, corner_poses(space, item, corner, askew), _TRIES):
                        break

    def _fill_hangings(self) -> None:
        """Each bay of a wall may get one. A tall wall has bays over bays."""
        space, stream, items = self._space, self._stream, self._among("wall", is_hung=True)
        story = space.plan.spec.build.floor_height
        for deck in space.decks if items else ():
            tiers = max(round((deck.ground.ceiling - deck.z) / story + 0.05), 1)
            for wall in space.site.walls:
                count = round(wall.length / _BAY)
                for bay, tier in np.ndindex(count, tiers):
                    u = (bay + 0.5) * wall.length / count
                    if stream.fraction() < self._clutter and deck.region.has(*wall.at(u, 0.9)):
                        for item in islice(self._drawn(items), 1):
                            spots = spots_near(space, item, wall, u, deck.z + tier * story, _BAY / 3)
                            spots = [round(u, 1), *spots] if tier else spots
                            poses = (
                                hung_pose(space, item, wall, it, deck.z, deck, tier * story) for it in spots
                            )
                            self._put_any(item, poses, 3, is_paired=True)

    def _fill_tops(self) -> None:
        items, stream = self._among("top"), self._stream
        for top in tops_of(self._space) if items and self._clutter else ():
            area = top[0].part.body.tops[top[1]].area
            for _ in range(stream.rounded(area * math.sqrt(self._clutter) / _TOP_PER_SMALL)):
                any(
                    self._put_any(it, top_poses(it, [top], stream, 3), 3)
                    for it in islice(self._drawn(items), 2)
                )


def _largest_first(items: Iterable[Item]) -> list[Item]:
    return sorted(items, key=lambda it: -round(it.width * it.depth, 3))
