"""The skin of the regions, each extruded through the layers in which it is solid.

A face is made only where solid meets air, and every wall is cut at every layer. So the skin of the whole
level is closed, and has no doubled face and no T-junction.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from ...common.arrays import Indices
from ...common.palette import Color
from ...schema.shared_keys import Slabs
from ..mesh import Material, Surface
from .faces import Faces, joined
from .regions import DOORWAY, FLOOR, KINDS, OPEN, UNROOFED, WALL, WELL, Regions

_SURFACES: tuple[Surface, ...] = ("floor", "wall", "trim", "ceiling")
_FLOOR, _WALL, _TRIM, _CEILING = range(4)
_IS_DOORWAY = np.array(KINDS) == DOORWAY


@dataclass(frozen=True)
class Skin:
    """The faces of a plan's floors, walls and ceilings.

    `vertices` are in meters. The ceilings rest on the walls, whose tops are in `body`.
    """

    vertices: NDArray[np.float64]
    body: Faces
    ceilings: Faces | None


class Columns(NamedTuple):
    """What is solid over each kind of region, in the layers between some `heights`. Kind 0 is air.

    `body` and `roof` have a row for each kind and a column for each layer. In `is_walked` each is a height.
    """

    heights: NDArray[np.float64]
    body: NDArray[np.bool_]
    roof: NDArray[np.bool_]
    is_walked: NDArray[np.bool_]
    is_doorway: NDArray[np.bool_]


def surface_materials(role: str, tint: Color | None = None) -> list[Material]:
    """The materials of a role, by the numbers in a skin's `surfaces`."""
    return [Material(it) if it == "trim" else Material(it, role, tint) for it in _SURFACES]


def skin_of(regions: Regions, build: Slabs, door_height: float) -> Skin:
    """Extrude the regions into floors, walls, lintels and ceilings."""
    has_lintel = door_height < build.wall_height
    heights = [-build.floor_thickness, 0, *[door_height] * has_lintel, build.wall_height]
    top = len(heights) - 1
    heights.append(build.wall_height + build.floor_thickness)
    # Whether each kind of region is solid in each layer: slab, opening, and lintel if there is one.
    solid = np.zeros((len(KINDS), top), bool)
    solid[[FLOOR, UNROOFED, WALL, DOORWAY], 0] = True
    solid[WALL] = True
    solid[DOORWAY, 2:] = True
    plan = _Plan(regions, len(heights))
    ceilings = joined(_ceiling_faces(plan, solid[:, -1], top)) if build.ceilings else None
    is_walked = np.arange(len(heights)) == np.ones((len(KINDS), 1))
    return Skin(plan.vertices(heights), joined(_body_faces(plan, solid, is_walked)), ceilings)


def skins_of_columns(regions: Regions, columns: Columns, stories: Sequence[slice]) -> list[Skin]:
    """Extrude regions that have heights of their own, into a closed skin for each range of layers.

    The last has the ceilings.
    """
    plan = _Plan(regions, len(columns.heights), columns.is_doorway)
    vertices, skins = plan.vertices(columns.heights.tolist()), []
    for layers in stories:
        body = np.zeros_like(columns.body)
        body[:, layers] = columns.body[:, layers]
        has_roof = layers == stories[-1] and columns.roof.any()
        roof = joined(_roof_faces(plan, columns.roof)) if has_roof else None
        skins.append(Skin(vertices, joined(_body_faces(plan, body, columns.is_walked)), roof))
    return skins


def _body_faces(plan: "_Plan", solid: NDArray[np.bool_], is_walked: NDArray[np.bool_]) -> Iterator[Faces]:
    padded = np.pad(solid, ((0, 0), (1, 1)))
    for level in range(solid.shape[1] + 1):
        below, above = padded[:, level], padded[:, level + 1]
        for surface, kinds in ((_FLOOR, is_walked[:, level]), (_TRIM, ~is_walked[:, level])):
            if (kinds & below & ~above).any():
                yield plan.flats(kinds & below & ~above, level, surface, facing_up=True)
        yield plan.flats(above & ~below, level, _TRIM, facing_up=False)
        yield plan.sides(above, level, _WALL if level else _TRIM)


def _roof_faces(plan: "_Plan", solid: NDArray[np.bool_]) -> Iterator[Faces]:
    padded = np.pad(solid, ((0, 0), (1, 1)))
    for level in np.flatnonzero(padded[:, :-1].any(axis=0) | padded[:, 1:].any(axis=0)).tolist():
        below, above = padded[:, level], padded[:, level + 1]
        yield plan.flats(below & ~above, level, _TRIM, facing_up=True)
        yield plan.flats(above & ~below, level, _CEILING, facing_up=False)
        yield plan.sides(above, level, _CEILING)


def _ceiling_faces(plan: "_Plan", solid_below: NDArray[np.bool_], level: int) -> Iterator[Faces]:
    covered = ~np.isin(KINDS, (OPEN, UNROOFED, WELL))
    yield plan.flats(covered & ~solid_below, level, _CEILING, facing_up=False)
    yield plan.flats(covered, level + 1, _TRIM, facing_up=True)
    yield plan.sides(covered, level, _TRIM)


class _Plan:
    """The regions as numbered points, directed edges with the region on their left, and flat faces."""

    def __init__(self, regions: Regions, levels: int, is_doorway: NDArray[np.bool_] = _IS_DOORWAY) -> None:
        self._regions, self._levels, self._is_doorway = regions, levels, is_doorway
        rings, ring_regions = shapely.get_rings(regions.polygons, return_index=True)
        coordinates, ring_of = shapely.get_coordinates(rings, return_index=True)
        self._keys, first, numbers = np.unique(_keys(coordinates), return_index=True, return_inverse=True)
        self.points = coordinates[first]
        within = ring_of[:-1] == ring_of[1:]
        self._starts, self._ends = numbers[:-1][within], numbers[1:][within]
        self._left = ring_regions[ring_of[:-1][within]]
        twins = _twins(self._starts, self._ends)
        self._right_kinds = np.where(twins >= 0, regions.kinds[self._left[twins]], OPEN)
        self._side_built = self._built_sides()
        self._flats, self._flat_regions = self._tiled()

    def vertices(self, heights: Sequence[float]) -> NDArray[np.float64]:
        """Each point at each height, in meters."""
        across = np.repeat(self.points / 1000, len(heights), axis=0)
        return np.column_stack((across, np.tile(heights, len(self.points))))

    def flats(self, kinds: NDArray[np.bool_], level: int, surface: int, facing_up: bool) -> Faces:
        """The level faces at one height, over the regions of these kinds."""
        chosen = kinds[self._regions.kinds[self._flat_regions]]
        corners, regions = self._flats[chosen], self._flat_regions[chosen]
        if not facing_up:
            is_triangle = corners[:, 2:3] == corners[:, 3:]
            corners = np.where(is_triangle, corners[:, [2, 1, 0, 0]], corners[:, ::-1])
        owners, built = self._regions.owners[regions], self._regions.built[regions]
        return Faces(corners * self._levels + level, np.full(len(corners), surface), owners, built)

    def sides(self, solid: NDArray[np.bool_], level: int, surface: int) -> Faces:
        """The upright faces of one layer, wherever a region of a solid kind meets one that is not."""
        chosen = solid[self._regions.kinds[self._left]] & ~solid[self._right_kinds]
        starts, ends = (points[chosen] * self._levels + level for points in (self._starts, self._ends))
        surfaces = np.where(self._is_doorway[self._right_kinds[chosen]], _TRIM, surface)
        corners = np.column_stack((starts, ends, ends + 1, starts + 1))
        return Faces(corners, surfaces, self._regions.owners[self._left[chosen]], self._side_built[chosen])

    def _built_sides(self) -> NDArray[np.bool_]:
        """Whether a kept mesh already has the face at each edge.

        A kept mesh has its inner faces, but outer ones only where no other wall stood against it.
        """
        regions = self._regions
        built: NDArray[np.bool_] = regions.built[self._left]
        if built.any():
            twins = _twins(self._starts, self._ends)
            outer = built & ((twins < 0) | ~built[twins])
            middles = (self.points[self._starts[outer]] + self.points[self._ends[outer]]) / 2
            built[outer] = shapely.intersects_xy(regions.skin, *middles.T)
        return built

    def _tiled(self) -> tuple[Indices, Indices]:
        used = np.flatnonzero(self._regions.kinds != OPEN)
        tilings = shapely.constrained_delaunay_triangles(self._regions.polygons[used])
        coordinates, owners = shapely.get_coordinates(tilings, return_index=True)
        triangles = np.searchsorted(self._keys, _keys(coordinates)).reshape(-1, 4)[:, :3]
        clockwise = _turns(self.points, *triangles.T) < 0
        triangles[clockwise] = triangles[clockwise, ::-1]
        return _paired(self.points, triangles, used[owners[::4]])


def _keys(coordinates: NDArray[np.float64]) -> NDArray[np.complex128]:
    """Points as single numbers that sort."""
    return np.asarray(coordinates[:, 0] + 1j * coordinates[:, 1], np.complex128)


def _turns(points: NDArray[np.float64], a: Indices, b: Indices, c: Indices) -> NDArray[np.float64]:
    """Positive where a, b, c turn left."""
    (x0, y0), (x1, y1) = (points[b] - points[a]).T, (points[c] - points[b]).T
    return np.asarray(x0 * y1 - y0 * x1)


def _twins(starts: Indices, ends: Indices) -> Indices:
    """For each directed edge, the one that runs the other way, or -1."""
    forward, backward = starts.astype(np.int64) << 32 | ends, ends.astype(np.int64) << 32 | starts
    order = np.argsort(forward)
    found = order[np.searchsorted(forward, backward, sorter=order) % max(len(order), 1)]
    return np.where(forward[found] == backward, found, -1)


def _paired(points: NDArray[np.float64], triangles: Indices, regions: Indices) -> tuple[Indices, Indices]:
    """Joins two triangles of a region into a quad where they share their longest edge and stay convex."""
    sides = points[triangles] - points[np.roll(triangles, -1, axis=1)]
    longest = (sides * sides).sum(axis=2).argmax(axis=1)
    a, b, tip = np.take_along_axis(triangles, (longest[:, None] + np.arange(3)) % 3, axis=1).T
    mates = _twins(a, b)
    joins = (mates >= 0) & (regions == regions[mates])
    joins &= (_turns(points, tip, a, tip[mates]) > 0) & (_turns(points, tip[mates], b, tip) > 0)
    faces = np.where(
        joins[:, None], np.column_stack((a, tip[mates], b, tip)), np.column_stack((a, b, tip, tip))
    )
    kept = ~joins | (np.arange(len(mates)) < mates)
    return faces[kept], regions[kept]
