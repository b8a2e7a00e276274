"""A placed room in the frame of its node, where its dressing stays the same when the room is moved."""

import math
from collections.abc import Container, Iterable, Sequence
from functools import cache, cached_property
from itertools import count, product
from typing import NamedTuple

import numpy as np
import shapely

from ...common.arrays import Floats
from ...common.lattice import SQUARE
from ...common.matrices import transform_matrix
from ...common.plane import (
    ROTATIONS,
    Box,
    Point,
    Segment,
    bounds,
    is_mirrored,
    is_slanted,
    placed_box,
    quarter_turns,
    untransformed,
    walls,
)
from ...common.seeds import Stream
from ...kits.shape import Kit
from ...scene.nodes import Plane
from ..anchor import anchor_of, origin_of
from ..heights.relief import Relief
from ..level import Level, PlacedRoom
from ..spec import Spec
from ..theme_spec import STRUCTURE, Theme
from .draws import local_doors, stream_for
from .fitting import FittedPiece, fitted
from .themes import theme_of

# In meters, between a piece and the floor above it.
_GAP = 0.01
# In meters: the deepest joint in a floor that walls reach down into.
_DEEPEST_GROOVE = 0.12
_MOST_COURSES = 16
_QUARTER_TURNS = [transform_matrix(SQUARE, it) + 0 for it in range(4)]


class Spot(NamedTuple):
    """Tells a piece from the others of its room, whatever the seed.

    `above` counts from the room's own floor.
    """

    slot: str
    at: tuple[int, ...]
    above: int


class Placement(NamedTuple):
    """A piece of dressing. Its matrix and its cuts are in the frame of its room's node."""

    piece: str
    matrix: Floats
    spot: Spot
    cuts: tuple[Plane, ...] = ()
    # A doorway does without its leaves.
    is_open: bool = False
    # It stands for a doorway's leaves alone.
    is_leaves: bool = False


class Course(NamedTuple):
    """One row of a wall's pieces, in meters. With no height, a piece is stretched only to a floor above."""

    bottom: float = 0
    height: float = 0


class Site:
    """What the plans of some rooms look up. `edited` has the room and the spot of each hand-edited piece."""

    def __init__(
        self,
        spec: Spec,
        level: Level,
        rooms: Sequence[PlacedRoom],
        kit: Kit,
        edited: Container[tuple[str, Spot]],
    ) -> None:
        self.edited, self.rooms = edited, rooms
        self.spec, self.kit, self.floors, self.has_stories = spec, kit, level.floors, level.has_stories
        self.doors = level.doors_by_room()
        self.uneven_rooms = {it.id: it for it in level.rooms if not it.is_plain}
        self.footprint = cache(self._footprint)
        self._structures: dict[object, dict[str, list[FittedPiece]]] = {}
        floors = (fitted(it, "floor", kit, True) for theme in spec.themes.values() for it in theme.floor)
        # How far aligned walls begin and end below a floor's top, so that none is seen through its joints.
        aligns = any(it.align for it in spec.themes.values())
        self.sink = _GAP + (
            min(max((it.groove for it in floors), default=0), _DEEPEST_GROOVE) if aligns else 0
        )

    def structure_of(self, theme: Theme) -> dict[str, list[FittedPiece]]:
        """A theme's pieces of structure, by slot. They are fitted once for all rooms."""
        # Each room has a copy of its theme, which shares these lists.
        key = (theme.align, *(id(getattr(theme, slot)) for slot in STRUCTURE))
        if key not in self._structures:
            self._structures[key] = {
                slot: [fitted(it, slot, self.kit, theme.align) for it in getattr(theme, slot)]
                for slot in STRUCTURE
            }
        return self._structures[key]

    def _footprint(self, floor: int, are_plain: bool = False) -> shapely.Geometry:
        rooms = (it for it in self.rooms if floor in it.floors and (it.is_plain or not are_plain))
        return shapely.union_all([shapely.Polygon(it.outline) for it in rooms])

    def lies_under_relief(self, room: PlacedRoom, floor: int) -> bool:
        """Whether a room that is not plain lies over one floor of this one."""
        story, area = self.spec.build.floor_height, shapely.Polygon(room.outline)
        others = (it for it in self.rooms if not it.is_plain and it.extent(story, 0)[1] > (floor + 1) * story)
        return self.has_stories and any(area.intersection(shapely.Polygon(it.outline)).area for it in others)


class RoomPlan:
    """One floor of a room.

    Local coordinates are the template's cells, mirrored if the room is, and named by their low corner.
    """

    def __init__(self, site: Site, room: PlacedRoom, floor: int) -> None:
        spec = site.spec
        self.site, self.spec, self.kit, self.cell = site, spec, site.kit, spec.build.cell
        self.room, self.floor = room, floor
        self.theme, self.turns = theme_of(spec, room), quarter_turns(room.transform)
        self.pieces = site.structure_of(self.theme)
        self._origin, self.anchor = (
            (-x if is_mirrored(room.transform) else x, y)
            for x, y in (origin_of(spec, room), anchor_of(spec, room))
        )
        self.doors = local_doors(room, site.doors[room.id], floor)
        self.relief, self.rise = Relief(room), room.rise_to(floor, spec.build.floor_height)

    def local(self, points: Iterable[Point]) -> list[Point]:
        """These points of the level in local coordinates."""
        return untransformed(list(points), ROTATIONS[self.turns], self.room.offset)

    def cells_in(self, boxes: Iterable[Box]) -> set[Point]:
        """The local cells within these boxes, which are in the level's coordinates."""
        own = (bounds(self.local((box[:2], box[2:]))) for box in boxes)
        return {(x, y) for x0, y0, x1, y1 in own for x in range(x0, x1) for y in range(y0, y1)}

    @property
    def is_overhead(self) -> bool:
        """Whether another room may lie under this floor."""
        return self.floor > self.site.floors[0] or (self.site.has_stories and not self.room.is_plain)

    def level_cell(self, cell: Point) -> Point:
        """A local cell in the level's coordinates."""
        return placed_box((*cell, cell[0] + 1, cell[1] + 1), ROTATIONS[self.turns], self.room.offset)[:2]

    @cached_property
    def floor_heights(self) -> dict[Point, float]:
        """The cells of this floor that are not level at its height, each with the height of its tile."""
        if self.relief.is_level or self.floor > self.room.floor:
            return {}
        uneven = self.relief.uneven_cells
        return {it: self.relief.floor_of(own) for it in self.shares if (own := self.level_cell(it)) in uneven}

    def ceiling_of(self, cell: Point) -> float:
        """How high above this floor the ceiling is, over a cell of the level in a room that is not plain."""
        room, build = self.room, self.spec.build
        # The usual height is that of the kit's walls, wherever nothing depends on it.
        is_usual = room.ceiling_height == build.wall_height and (room.connects or self.relief.is_level)
        shift = self.wall_top - build.wall_height if is_usual and not self.site.has_stories else 0
        return self.relief.ceiling_of(cell) + shift - self.rise

    @cached_property
    def area(self) -> shapely.Polygon:
        """Its floor, in local coordinates."""
        return shapely.Polygon(self.local(self.room.outline), list(map(self.local, self.room.holes)))

    @cached_property
    def shares(self) -> dict[Point, float]:
        """How much of each cell is floor, if any. A slanted wall leaves a part."""
        west, south, east, north = bounds(self.local(self.room.outline))
        x, y = np.mgrid[west:east, south:north].reshape(2, -1)
        shares = shapely.contains_xy(self.area, x + 0.5, y + 0.5).astype(float)
        if self.slanted_walls:
            shares = shapely.area(shapely.intersection(self.area, shapely.box(x, y, x + 1, y + 1))).round(6)
        return {
            (x, y): share
            for x, y, share in zip(x.tolist(), y.tolist(), shares.tolist(), strict=True)
            if share
        }

    @cached_property
    def cells(self) -> list[Point]:
        """The cells that can be furnished."""
        steps = self.cells_in(it.box for it in self.room.flights)
        return [
            cell
            for cell, share in self.shares.items()
            if share == 1 and cell not in steps and cell not in self.floor_heights
        ]

    @cached_property
    def walls(self) -> list[Segment]:
        """Its walls in the level's coordinates, with the room on their left."""
        return [
            wall
            for ring in (self.room.outline, *(it[::-1] for it in self.room.holes))
            for wall in walls(ring)
        ]

    @cached_property
    def slanted_walls(self) -> list[list[Point]]:
        """The walls that follow neither axis, in local coordinates."""
        return [self.local(it) for it in self.walls if is_slanted(it)]

    def spot(self, slot: str, *where: int) -> Spot:
        """The spot for a piece in this slot and at these local coordinates, on this floor."""
        return Spot(slot, where, self.floor - self.room.floor)

    def has_edited_wall(self, edge: Segment) -> bool:
        """Whether an artist has edited this room's wall piece on an edge of the level."""
        if not self.site.edited:
            return False
        start, end = self.local(edge)
        parts = [(), *product(range(len(self.courses)), range(4))]
        return any((self.room.id, self.spot("wall", *start, *end, *it)) in self.site.edited for it in parts)

    @cached_property
    def is_stacked(self) -> bool:
        """Whether its walls are built in courses."""
        return bool(self.pieces["wall"] and (self.theme.align or self.pieces["upper_wall"]))

    @cached_property
    def courses(self) -> list[Course]:
        """The rows of its walls, as many as come nearest to the height of a story."""
        if not self.is_stacked:
            return [Course()]
        first, upper = self.pieces["wall"][0].top, (self.pieces["upper_wall"] or self.pieces["wall"])[0].top
        story = self.spec.build.floor_height
        heights = [first, *[upper] * min(max(round((story - first) / upper), 0), _MOST_COURSES - 1)]
        scale = story / sum(heights) if self.site.has_stories else 1
        return [Course(sum(heights[:n]) * scale - self.site.sink, it * scale) for n, it in enumerate(heights)]

    @property
    def wall_top(self) -> float:
        """The height at which its walls end."""
        return sum(self.courses[-1]) or min(it.top * self.stretch(it) for it in self.pieces["wall"])

    def stretch(self, piece: FittedPiece) -> float:
        """What to scale an upright piece's height by, so that it ends just below the floor above, if any."""
        bottom, top = (piece.bounds[:, 2] + piece.entry.offset[2]).tolist()
        return (
            float((self.spec.build.floor_height - _GAP) / max(top - min(bottom, 0), 0.01))
            if self.site.has_stories
            else 1
        )

    def clear_height(self, points: Floats) -> float:
        """The headroom over all of these points, which are in meters from the room's node."""
        if not self.room.is_plain and not self.room.flights:
            return self.room.ceiling_height - self.site.sink
        if not self.site.has_stories:
            return math.inf
        cells = {(x, y) for x, y in np.floor(self.in_cells(points)).astype(int).tolist()}
        above = count(self.floor + 1)
        closed = next(it for it in above if not cells <= self.cells_in(self.room.openings_on(it)))
        return (closed - self.floor) * self.spec.build.floor_height - self.site.sink

    def in_cells(self, points: Floats) -> Floats:
        """Local coordinates for points that are in meters from the room's node."""
        return np.asarray(points / self.cell + self._origin)

    def cells_at(self, x: float, y: float) -> set[Point]:
        """The cells that touch the point, in the room or not."""
        return {(math.floor(x + dx), math.floor(y + dy)) for dx in (-0.1, 0.1) for dy in (-0.1, 0.1)}

    def place(self, x: float, y: float, turns: int = 0, height: float = 0) -> Floats:
        """The frame at these local coordinates on this floor, relative to the room's node."""
        frame = _QUARTER_TURNS[turns % 4].copy()
        frame[0, 3], frame[1, 3] = (x - self._origin[0]) * self.cell, (y - self._origin[1]) * self.cell
        frame[2, 3] = height + self.rise
        return frame

    def stream(self, *purpose: object) -> Stream:
        """Random numbers for one purpose."""
        return stream_for(self.spec, self.room, self.doors, *purpose)
