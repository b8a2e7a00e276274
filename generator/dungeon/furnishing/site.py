"""What a room has before it is furnished: the pieces of its walls and floors, its rock and its props."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...common.arrays import Floats, moved
from ...kits.measures import usual_height
from ...kits.shape import Kit, Shape
from ...kits.views import hits_at, view_of
from ..anchor import frame_of
from ..caves.meshes import Cave
from ..dressing.rooms import Placement, RoomPlan
from ..level import PlacedRoom
from ..spec import Spec
from .bodies import outline_of
from .floors import Floors
from .regions import Footprint, Obstacle
from .walls import Wall, WallPieces, settle_faces

_WALL_SLOTS = ("wall", "wall band", "corner", "doorway", "secret")
# As a share of a cell: the furthest that a wall's own relief stands into a room.
_DEEPEST = 0.45
# In meters: what counts as a bump on a floor tile, what a door's frame takes, and a cave's shortest wall.
_BUMP, _FRAME, _SHORTEST_ROCK = 0.06, 0.2, 0.8
# In meters: the most by which a cave's floor may rise under a piece. It is sampled at these spots around one.
_UNEVEN, _AROUND = 0.09, np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)])
# In meters: a prop that is wider is taken in boxes of this grain.
_LARGE_PROP, _PROP_GRAIN = 3.0, 0.2


def spaces_of(triangles: Floats) -> Iterator[tuple[BaseGeometry, float, float]]:
    """The floor under a prop, its bottom and its top. A large one, such as four pillars, goes by parts."""
    points = triangles.reshape(-1, 3)
    if np.ptp(points[:, :2], axis=0).max() < _LARGE_PROP:
        yield shapely.Polygon(outline_of(points)), points[:, 2].min(), points[:, 2].max()
        return
    low, high = (
        np.floor(triangles.min(axis=1) / _PROP_GRAIN),
        np.ceil(triangles.max(axis=1) / _PROP_GRAIN + 1e-6),
    )
    x0, y0, bottoms, x1, y1, tops = np.unique(np.hstack((low, high)), axis=0).T * _PROP_GRAIN
    boxes = shapely.box(x0, y0, x1, y1)
    for area in shapely.get_parts(shapely.union_all(boxes)):
        own = shapely.intersects(area, boxes)
        yield area, bottoms[own].min(), tops[own].max()


def wall_pieces(
    spec: Spec, kit: Kit, rooms: Sequence[PlacedRoom], placements: Mapping[str, Sequence[Placement]]
) -> WallPieces:
    """The pieces of the walls of some rooms, in the level's frame."""
    shapes, matrices, bands = list[Shape](), [np.empty((0, 4, 4))], list[tuple[float, float]]()
    for room in rooms:
        if own := [it for it in placements.get(room.id, ()) if it.spot.slot in _WALL_SLOTS]:
            shapes += (kit[it.piece] for it in own)
            matrices.append((frame := frame_of(spec, room)) @ np.array([it.matrix for it in own]))
            bands += (_band(it, frame[2, 3]) if it.cuts else (-math.inf, math.inf) for it in own)
    middles = {it: np.append(it.bounds.mean(axis=0), 1) for it in set(shapes)}
    joined, own_middles = np.concatenate(matrices), np.reshape([middles[it] for it in shapes], (-1, 4, 1))
    return WallPieces(shapes, joined, (joined @ own_middles)[:, :2, 0], np.reshape(bands, (-1, 2)))


def _band(placement: Placement, base: float) -> tuple[float, float]:
    level = [(up, base - offset / up) for _, _, up, offset in placement.cuts if abs(up) > 0.99]
    return (
        max((z for up, z in level if up < 0), default=-math.inf),
        min((z for up, z in level if up > 0), default=math.inf),
    )


class RoomSite:
    """A bare room. `placements` are its own pieces, and `pieces` those of all walls near it."""

    def __init__(
        self,
        plans: Sequence[RoomPlan],
        placements: Sequence[Placement],
        pieces: WallPieces,
        cave: Cave | None,
    ) -> None:
        self.plan, self._placements, self._pieces, self._cave = plans[0], placements, pieces, cave
        plan, build = self.plan, self.plan.spec.build
        slab = max(
            [build.floor_thickness, *(-it.bounds[0, 2] - it.entry.offset[2] for it in plan.pieces["floor"])]
        )
        beams = max(
            [0, *(-it.bounds[0, 2] - it.entry.offset[2] for it in plan.pieces["ceiling"] * build.ceilings)]
        )
        self.floors = Floors(plans, float(slab), float(beams), cave.floor if cave else None)
        self._origin = plan.in_cells(np.zeros(2)).tolist()
        self._tiles = {(*it.spot.at[:2], it.spot.above): it for it in placements if it.spot.slot == "floor"}

    @cached_property
    def walls(self) -> list[Wall]:
        """Its walls, each ring of them in order."""
        floors, build = self.floors, self.plan.spec.build
        heights = (
            min(0, *(it.floor for it in self.plan.relief.sections)),
            max(it.ceiling for it in floors.grounds),
        )
        outline = shapely.normalize(self._cave.floor.simplify(0.35)) if self._cave else floors.outline
        rings = map(shapely.get_coordinates, shapely.get_rings(shapely.orient_polygons(outline)))
        walls = [Wall(*ends, heights, build.wall_thickness / 2) for ring in rings for ends in pairwise(ring)]
        if self._cave:
            walls = [it for it in walls if it.length > _SHORTEST_ROCK]
            for wall in walls:
                wall.carve_of(self._cave.rock)
        elif self.plan.pieces["wall"]:
            pieces = self._near_pieces()
            for wall in walls:
                wall.build_of(pieces, round(_DEEPEST * build.cell, 3))
            settle_faces(walls)
        self._open_doors(walls)
        return walls

    def _near_pieces(self) -> WallPieces:
        pieces, from_level, cell = self._pieces, self.floors.from_level, self.plan.cell
        (west, south, east, north), (x, y) = np.multiply(self.plan.room.box, cell), pieces.middles.T
        near = np.flatnonzero((west - cell < x) & (x < east + cell) & (south - cell < y) & (y < north + cell))
        return WallPieces(
            [pieces.shapes[it] for it in near.tolist()],
            from_level @ pieces.matrices[near],
            self.floors.points(pieces.middles[near] / cell),
            pieces.bands[near] + from_level[2, 3],
        )

    def _open_doors(self, walls: Sequence[Wall]) -> None:
        room, build = self.plan.room, self.plan.spec.build
        for stop in self.floors.stops:
            if door := stop.door:
                ends = self.floors.points((door.start, door.end))
                sill = door.sill(build.floor_height) - room.base(build.floor_height)
                top = sill + (door.height or build.door_height) + _FRAME
                for wall in walls:
                    u, v = ((ends - wall.start) @ wall.axes).T
                    if np.abs(v).max() < (1 if self._cave else 0.01):
                        wall.openings.append((u.min() - _FRAME, u.max() + _FRAME, stop.z, top))

    def obstacles(self) -> Iterator[Obstacle]:
        """Its props, what stands on its cells, the bumps of its floor, and the floors over other floors."""
        plan, floors = self.plan, self.floors
        if not plan.room.form:
            props = plan.spec.templates[plan.room.template].props
            yield from (
                Obstacle(Footprint(floors.from_template(area)), bottom, top) for area, bottom, top in props
            )
        for piece, matrix, spot, *_ in self._placements:
            if spot.slot == "interior":
                points = moved(plan.kit[piece].triangles.reshape(-1, 3), matrix)
                # One cannot walk over a pit either.
                bottom, top = points[:, 2].min(initial=0), points[:, 2].max(initial=plan.spec.player.height)
                yield from (
                    [Obstacle(Footprint(outline_of(points).tolist()), bottom, top)] if len(points) else ()
                )
            elif spot.slot == "floor" and len(bumps := _relief_of(plan.kit[piece])[1]):
                z = self._top_of(piece, matrix)
                yield Obstacle(
                    Footprint(moved(bumps, matrix)[:, :2].tolist()), z, z + min(_BUMP, plan.spec.player.step)
                )
        for ground in (it for it in floors.grounds if it.above and it.is_level):
            yield Obstacle(
                Footprint(ground.area.buffer(0.5, join_style="mitre")),
                ground.z - floors.slab,
                ground.z - floors.slab / 2,
            )

    def surface(self, x: float, y: float, z: float, above: int, reach: float) -> float | None:
        """The real height of the floor that is said to lie at z, for a piece that reaches so far around.

        There is none where a cave's floor is too uneven for it.
        """
        if self._cave:
            low, high = self._cave_boxes
            near = ((low < np.add((x, y), reach)) & (np.subtract((x, y), reach) < high)).all(axis=1)
            heights = hits_at(self._cave.ground[near], _AROUND * reach + (x, y))[2]
            corners = self._cave.ground[near].reshape(-1, 3)
            heights = np.append(heights, corners[np.abs(corners[:, :2] - (x, y)).max(axis=1) < reach, 2])
            heights = heights[np.abs(heights - z) < 0.3]
            return (
                float(heights.min() + heights.max()) / 2
                if len(heights) and np.ptp(heights) < _UNEVEN
                else None
            )
        tile = self._tiles.get((*self.cell_at(x, y), above))
        return self._top_of(tile.piece, tile.matrix) if tile else z

    def cell_at(self, x: float, y: float) -> tuple[int, int]:
        """The local cell that a spot lies in."""
        (column, row), cell = self._origin, self.plan.cell
        return math.floor(x / cell + column + 1e-4), math.floor(y / cell + row + 1e-4)

    @cached_property
    def _cave_boxes(self) -> tuple[Floats, Floats]:
        assert self._cave
        return self._cave.ground[:, :, :2].min(axis=1), self._cave.ground[:, :, :2].max(axis=1)

    def underside(self, x: float, y: float, ceiling: float) -> float | None:
        """The real height of the ceiling over a spot, if there is one. Nothing hangs lower than `ceiling`."""
        plan = self.plan
        if not plan.spec.build.ceilings:
            return None
        if self._cave:
            triangles = [self._cave.roof_faces]
        else:
            cell = self.cell_at(x, y)
            tiles = (it for it in self._placements if it.spot.slot == "ceiling" and it.spot.at[:2] == cell)
            triangles = [moved(plan.kit[it.piece].triangles, it.matrix) for it in tiles]
        heights = hits_at(
            np.concatenate([np.empty((0, 3, 3)), *triangles]), np.array([(x + 1e-3, y + 2e-3)])
        )[2]
        heights = heights[(heights > ceiling - 0.01) & (heights < ceiling + (math.inf if self._cave else 1))]
        return float(heights.min()) if len(heights) else ceiling

    def _top_of(self, piece: str, matrix: Floats) -> float:
        return float(matrix[2, 2] * _relief_of(self.plan.kit[piece])[0] + matrix[2, 3])


@lru_cache(256)
def _relief_of(tile: Shape) -> tuple[float, Floats]:
    """The height of a floor tile, and the outline of whatever lies on it."""
    view = view_of(tile.triangles, 32)
    top = usual_height(view)
    if not len(bumps := view.points()[view.heights > top + _BUMP]):
        return top, np.empty((0, 3))
    corners = np.concatenate(
        [bumps + np.multiply(it, view.grain) for it in ((1, 1), (1, -1), (-1, 1), (-1, -1))]
    )
    return top, np.pad(outline_of(corners), ((0, 0), (0, 1)))
