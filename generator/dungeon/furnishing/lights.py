"""Places a room's lights by spacing, and then wherever it is still dark."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from ...common.arrays import Floats, moved
from ...scene.nodes import Lamp
from .items import Item
from .poses import ceiling_pose, grid_in, hung_pose, spots_near, wall_pose
from .space import Placed, Pose, Space
from .walls import Wall

# As shares of the spacing: how far a lamp lights well, and at all, and how near another may be.
_BRIGHT, _DIM, _NEAREST = 0.9, 1.6, 0.6
# Watts for each square meter of the distance to the darkest spot, and the least and the most of a lamp.
_WATTS, _WEAKEST, _STRONGEST = 7, 100, 400
# As a share of a story: a lamp does not light a floor that is further above or below its own.
_SAME_LEVEL = 0.6
# In meters.
_SAMPLE_STEP, _OVER_A_FLAME, _OFF_A_WALL, _UNDER_THE_CEILING = 1.5, 0.06, 0.25, 0.5


class BareLamp(NamedTuple):
    """A lamp with no piece, on one floor of its room."""

    at: Floats
    above: int


class Lighting:
    """The lights of one room. With no `items` they are bare lamps."""

    def __init__(self, space: Space, items: Sequence[Item]) -> None:
        self._space, self._items, self._stream = space, items, space.plan.stream("lights")
        self._spacing, floors = space.plan.theme.light_spacing, space.floors
        self._open = floors.outline.buffer(0.01) if floors.cave is None else floors.cave.buffer(0.9, 2)
        self._is_convex = self._open.convex_hull.area < 1.0001 * self._open.area
        shapely.prepare(self._open)
        samples = []
        for ground in floors.grounds:
            inner = ground.area.buffer(-0.5, join_style="mitre")
            for part in shapely.get_parts(inner)[: 0 if inner.is_empty else None]:
                spots = grid_in(part, _SAMPLE_STEP)
                spots = spots if len(spots) else shapely.get_coordinates(part.point_on_surface())
                samples.append(np.column_stack((spots, ground.height_at(*spots.T))))
        self._samples = np.concatenate([np.empty((0, 3)), *samples])
        # From each sample to the nearest lamp that it sees.
        self._gaps = np.full(len(self._samples), np.inf)
        self._lamps: list[tuple[float, float, float]] = []
        self.bare: list[BareLamp] = []

    def light(self) -> None:
        """Places them all."""
        overhead, on_walls = (
            [it for it in self._items if it.place in own] for own in (("ceiling",), ("wall", "corner"))
        )
        if not self._items or (overhead and not (on_walls and self._space.plan.room.connects)):
            self._light_from_above(overhead)
        if on_walls:
            self._light_walls(on_walls)
        is_open = np.ones(len(self._samples), bool)
        while (dark := is_open & (self._gaps > _BRIGHT * self._spacing)).any():
            x, y, z = self._middle_of(dark)
            is_lit = any(self._light_near(it, x, y, z) for it in self._drawn(self._items))
            if not is_lit and (not self._items or self._gap_at(x, y, z) > _DIM * self._spacing):
                self._hang_bare(x, y, z)
            is_open &= np.linalg.norm(self._samples - (x, y, z), axis=1) > self._spacing / 3

    def lamp_for(self, item: Item | None) -> Lamp:
        """The lamp of an item, or a bare one. Unless its watts are stated, it suits the size of the room."""
        darkest = (
            float(self._gaps[np.isfinite(self._gaps)].max(initial=0)) if item in (None, *self._items) else 0
        )
        watts: float = min(max(round(_WATTS * darkest**2 / 50) * 50, _WEAKEST), _STRONGEST)
        if item and item.entry.watts:
            watts, darkest = item.entry.watts, math.sqrt(item.entry.watts / _WATTS)
        reach = 4 * math.ceil(0.4 * max(darkest, _BRIGHT * self._spacing / 2) + 0.5)
        return Lamp(float(watts), self._space.plan.theme.light_color, float(reach))

    def _drawn(self, items: Sequence[Item]) -> Iterator[Item]:
        return self._stream.by_weight(items, [round(it.entry.weight * 1000) for it in items])

    def _light_from_above(self, items: Sequence[Item]) -> None:
        for deck in self._space.decks:
            low, high = np.reshape(deck.area.bounds, (2, 2))
            counts = np.maximum(np.rint((high - low) / self._spacing / (1.4 if items else 1)), 1)
            steps = ((np.arange(it) + 0.5) / it for it in counts)
            for x, y in (low + (high - low) * it for it in product(*steps)):
                if shapely.contains_xy(deck.inside, x, y) and not self._is_crowded(x, y, deck.z):
                    if not items:
                        self._hang_bare(x, y, deck.z)
                    any(
                        self._put(it, ceiling_pose(self._space, it, x, y, deck.z), deck.z)
                        for it in self._drawn(items)
                    )

    def _light_walls(self, items: Sequence[Item]) -> None:
        space = self._space
        # One kind for a room looks meant.
        items, walls = list(self._drawn(items)), sorted(space.site.walls, key=lambda it: -round(it.length, 2))
        for wall, deck in product(walls, space.decks):
            count = round(wall.length / self._spacing + 0.1)
            for u in ((it + 0.5) * wall.length / count for it in range(count)):
                spot = wall.at(u, 0.9)
                if deck.region.has(*spot) and not self._is_crowded(*spot, deck.z):
                    poses = ((it, own) for it in items for own in self._on_wall(it, wall, u, deck.z))
                    any(self._put(item, pose, deck.z) for item, pose in poses)

    def _on_wall(self, item: Item, wall: Wall, u: float, z: float) -> Iterator[Pose | None]:
        decks = [it for it in self._space.decks if abs(it.z - z) < 0.05]
        for spot in spots_near(self._space, item, wall, u, z, self._spacing / 2.5):
            if item.is_hung:
                yield hung_pose(self._space, item, wall, spot, z)
            else:
                yield from (wall_pose(self._space, item, wall, spot, it) for it in decks)

    def _light_near(self, item: Item, x: float, y: float, z: float) -> bool:
        if item.place == "ceiling":
            return self._put(item, ceiling_pose(self._space, item, x, y, z), z)
        find = self._at_walls_near if item.place in ("wall", "corner") else self._on_floors_near
        return any(self._put(item, it, z) for it in find(item, x, y, z))

    def _at_walls_near(self, item: Item, x: float, y: float, z: float) -> Iterator[Pose]:
        spots = []
        for wall in self._space.site.walls:
            u, v = ((np.array((x, y)) - wall.start) @ wall.axes).tolist()
            u = min(max(u, 0), wall.length)
            if v > 0 and (gap := math.dist(wall.at(u, 0), (x, y))) < 0.7 * _BRIGHT * self._spacing:
                spots.append((round(gap, 3), wall, u))
        for _, wall, u in sorted(spots, key=lambda it: it[0])[:4]:
            poses = filter(None, self._on_wall(item, wall, u, z))
            yield from (it for it in poses if self._sees(it.x, it.y, np.array([(x, y)]))[0])

    def _on_floors_near(self, item: Item, x: float, y: float, z: float) -> Iterator[Pose]:
        half = _BRIGHT * self._spacing / 2
        around = shapely.box(x - half, y - half, x + half, y + half)
        for deck in (it for it in self._space.decks if abs(it.z - z) < 0.05):
            spots = grid_in(deck.inside.intersection(around), 0.75)
            order = np.argsort(np.linalg.norm(spots - (x, y), axis=1).round(3), kind="stable")
            for spot in spots[order[:40]].tolist():
                yield Pose(spot[0], spot[1], z, 0, deck, above=deck.ground.above)

    def _middle_of(self, dark: NDArray[np.bool_]) -> tuple[float, float, float]:
        """The dark sample that has the most others near it."""
        own = self._samples[dark]
        some = own[:: 1 + len(own) // 100]
        nearness = (_BRIGHT * self._spacing - np.linalg.norm(some[:, None] - own, axis=2)).clip(0)
        x, y, z = some[nearness.sum(axis=1).round(2).argmax()].tolist()
        return x, y, z

    def _put(self, item: Item, pose: Pose | None, floor: float) -> bool:
        if not (pose and self._space.put(self._space.fit(item, pose, self._stream))):
            return False
        self._shine(pose.x, pose.y, floor)
        return True

    def _hang_bare(self, x: float, y: float, z: float) -> None:
        if footing := self._space.floors.footing_near(x, y, z):
            height = min(footing.ceiling - _UNDER_THE_CEILING, footing.z + 2 * self._space.player.height)
            self.bare.append(BareLamp(np.array((x, y, height)), footing.above))
            self._shine(x, y, z)

    def _shine(self, x: float, y: float, floor: float) -> None:
        self._lamps.append((x, y, floor))
        gaps = np.linalg.norm(self._samples - (x, y, floor), axis=1)
        nearer = np.flatnonzero((gaps < self._gaps) & self._is_level(self._samples[:, 2] - floor))
        nearer = nearer[self._sees(x, y, self._samples[nearer, :2])]
        self._gaps[nearer] = gaps[nearer]

    def _gap_at(self, x: float, y: float, z: float) -> float:
        """How far a spot is from the nearest lamp on its level that it sees."""
        by_gap = sorted((math.dist(it, (x, y, z)), it) for it in self._lamps if self._is_level(it[2] - z))
        return next((gap for gap, lamp in by_gap if self._sees(x, y, np.array([lamp[:2]]))[0]), math.inf)

    def _is_crowded(self, x: float, y: float, z: float) -> bool:
        least = _NEAREST * self._spacing
        return any(math.dist(it, (x, y, z)) < least for it in self._lamps) and self._gap_at(x, y, z) < least

    def _is_level(self, rises: Any) -> Any:
        """Whether a lamp lights a floor so far above or below its own, for one number or an array."""
        return abs(rises) < _SAME_LEVEL * self._space.plan.spec.build.floor_height

    def _sees(self, x: float, y: float, spots: Floats) -> NDArray[np.bool_]:
        if self._is_convex or not len(spots):
            return np.ones(len(spots), bool)
        lines = shapely.linestrings(np.stack((np.broadcast_to((x, y), spots.shape), spots), axis=1))
        return np.asarray(shapely.covers(self._open, lines))


def lamp_spot(piece: Placed) -> Floats:
    """Where a piece's lamp is in its room: at its flame, but outside its mesh, which would shade it."""
    body = piece.part.body
    if piece.item.place == "ceiling":
        return moved(np.append((body.low + body.high)[:2] / 2, body.bottom - _OVER_A_FLAME), piece.frame)
    return moved(np.add(body.flame, (0, -_OFF_A_WALL * piece.item.is_hung, _OVER_A_FLAME)), piece.frame)
