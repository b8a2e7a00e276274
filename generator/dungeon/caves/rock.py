"""The rock around a cave's open floor, as two closed meshes: its floor and walls, and its roof.

The plan is cut into triangles once. Floor and roof are heights over the open ones, and the walls bulge from
the edge of one to the edge of the other.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from ...common.arrays import Floats, Indices, unit
from ...common.noise import swell
from ...common.plane import beyond
from ...scene.mesh import Material, Mesh
from ...scene.meshing.faces import world_uvs
from ...scene.meshing.regions import Geometries
from .site import Site

GROUND = Material("paint", "Cave Floor", (0.62, 0.55, 0.45))
ROCK = Material("paint", "Cave Rock", (0.58, 0.56, 0.54))
_MATERIALS = (GROUND, ROCK, Material("paint", "Cave Outside", (0.50, 0.48, 0.46)))
_GROUND, _ROCK, _OUTSIDE = range(3)
# The vertices over each point of the plan. Those of the walls' rings follow.
_BOTTOM, _FLOOR, _ROOF, _TOP, _FIRST_RING = range(5)
_MOST_RINGS = 7
# In meters: over which the rock smooths out toward a door, half the depth of a brink, and the most bulge.
_BLEND, _BRINK, _BULGE = 1.2, 0.12, 0.75


class Rock:
    """The rock of one cave, with edges about a `step` long and floors and roofs at least `slab` thick."""

    def __init__(self, site: Site, floor: BaseGeometry, step: float, slab: float) -> None:
        self._site, self._slab = site, slab
        parts = _cut(site, floor, step)
        is_open = _are_in(floor, parts)
        self._keys = np.unique(_keys(shapely.get_coordinates(parts)))
        self._points = np.column_stack((self._keys.real, self._keys.imag)) / 1000
        self._open_parts, self._solid_parts = parts[is_open], parts[~is_open]
        self._open, self._whole = (shapely.coverage_union_all(it) for it in (parts[is_open], parts))
        self._rings = round(min(max(site.room.ceiling_height / step / 1.3, 2), _MOST_RINGS))
        self._layers = _FIRST_RING + self._rings
        self._walls = self._loops(self._open)
        self._vertices = self._heights()

    def body(self) -> Mesh:
        """The floor, the walls, and the outside of the rock."""
        ups = [
            (_GROUND, self._tiles(self._open_parts, _FLOOR)),
            (_OUTSIDE, self._tiles(self._solid_parts, _TOP)),
        ]
        groups = [*ups, (_OUTSIDE, self._tiles(self._whole, _BOTTOM)[:, ::-1])]
        column = np.array((_FLOOR, *range(_FIRST_RING, self._layers), _ROOF, _TOP))
        on_wall, mouths, walls, uvs = set[int](), set[tuple[int, int]](), [], []
        outer = {edge for loop in self._loops(self._whole) for edge in pairwise(loop.tolist())}
        for loop in self._walls:
            edges = list(pairwise(loop.tolist()))
            mouths |= outer.intersection(edges)
            on_wall.update(loop.tolist())
            around = np.append(0, np.linalg.norm(np.diff(self._points[loop], axis=0), axis=1).cumsum())
            steps = np.flatnonzero([it not in outer for it in edges])[:, None, None, None]
            # Two triangles for each edge and band, as the step along the loop and the step up of each corner.
            along, up = np.array((((1, 0, 0), (1, 0, 1)), ((0, 0, 1), (0, 1, 1))))
            layers = column[np.arange(len(column) - 1)[:, None, None] + up]
            walls.append(corners := (loop[steps + along] * self._layers + layers).reshape(-1, 3))
            us = np.broadcast_to(-around[steps + along], (len(steps), *layers.shape)).reshape(-1, 3)
            uvs.append(np.stack((us, self._vertices[corners, 2]), axis=2))
        sides = list[tuple[int, int, int]]()
        for edge in sorted(outer):
            own = [
                [_BOTTOM, _FLOOR]
                if edge in mouths
                else [_BOTTOM, *column]
                if it in on_wall
                else [_BOTTOM, _TOP]
                for it in edge
            ]
            sides += _zipped(
                *(
                    [point * self._layers + it for it in layers]
                    for point, layers in zip(edge, own, strict=True)
                )
            )
        return self._mesh(
            [(_ROCK, np.concatenate(walls)), *groups, (_OUTSIDE, np.array(sides))], np.concatenate(uvs)
        )

    def roof(self) -> Mesh:
        """What closes the cave from above."""
        sides = [
            triangle
            for loop in self._walls
            for edge in pairwise((loop * self._layers).tolist())
            for triangle in _zipped(*([it + _ROOF, it + _TOP] for it in edge))
        ]
        groups = [(_ROCK, self._tiles(self._open_parts, _ROOF)[:, ::-1]), (_ROCK, np.array(sides))]
        return self._mesh([*groups, (_OUTSIDE, self._tiles(self._open, _TOP))], np.empty((0, 3, 2)))

    def _heights(self) -> Floats:
        """Every vertex, whether a face uses it or not."""
        site, points, spots = self._site, self._points, shapely.points(self._points)
        roughness, build, clear = site.spec.caves.roughness, site.spec.build, site.spec.player.clear_height
        solid = shapely.transform(shapely.coverage_union_all(self._solid_parts), lambda it: it / 1000)
        from_wall, ground = shapely.distance(solid.boundary, spots), site.floor_heights(points)
        from_mouths = np.array(
            [shapely.distance(it.line, spots) for it in site.mouths] or [np.full(len(points), np.inf)]
        )
        sills = np.array([it.sill for it in site.mouths] or [0])
        fade = np.clip((from_mouths.min(axis=0) - site.skin) / _BLEND, 0, 1)
        # A tunnel's roof follows its floor, and a cavern's clears its highest.
        under = ground if site.is_tunnel else np.zeros(len(points))
        crown = under + site.room.ceiling_height
        highest = under if site.is_tunnel else max(ground.max(), sills.max())
        spring = np.minimum(highest + clear + 0.15, crown - 0.1)
        widest = np.max(from_wall, initial=0, where=shapely.intersects_xy(self._open, *(points.T * 1000)))
        dome = 1 - np.exp(-from_wall / min(0.4 + 0.3 * float(widest), 2))
        lumps = swell(points, 1.6, site.stream("roof")) * 0.5 + 0.5
        roof = spring + (crown - 0.05 - spring) * (0.25 + 0.75 * dome) * (1 - 0.7 * roughness * lumps)
        jamb = min(clear + 0.1, build.door_height)
        lintel = (
            sills[from_mouths.argmin(axis=0)]
            + jamb
            + (build.door_height - jamb) * np.minimum(from_wall / 0.5, 1)
        )
        bumps = 0.06 * swell(points, 1.3, site.stream("floor")) + 0.3 * np.exp(-from_wall / 0.3)
        vertices = np.empty((len(points), self._layers, 3))
        vertices[:, :, :2] = points[:, None]
        vertices[:, _BOTTOM, 2] = (under if site.is_tunnel else min(ground.min(), 0)) - self._slab
        vertices[:, _FLOOR, 2] = ground + fade * roughness * bumps
        vertices[:, _ROOF, 2] = np.minimum(
            np.maximum(lintel + (roof - lintel) * fade, np.minimum(ground + jamb, roof)), crown - 0.02
        )
        vertices[:, _TOP, 2] = crown + self._slab * build.ceilings
        vertices[:, _FIRST_RING:, 2] = 0
        for loop in self._walls:
            self._bulge(vertices, loop[:-1], fade[loop[:-1]])
        return vertices.reshape(-1, 3).round(4)

    def _bulge(self, vertices: Floats, loop: Indices, fade: Floats) -> None:
        """Sets the rings of one wall, which curve out into the rock and back."""
        site, points, roughness = self._site, self._points[loop], self._site.spec.caves.roughness
        outward = unit(np.roll(points, -1, axis=0) - np.roll(points, 1, axis=0))[:, ::-1] * (1, -1)
        space = shapely.distance(site.claim.boundary, shapely.points(points)) - 0.8 * site.skin
        # A pillar only gets a waist.
        most = np.clip(space, 0, min(_BULGE, 0.2 * np.ptp(points, axis=0).min()))[:, None]
        shares = (np.arange(self._rings) + 1) / (self._rings + 1)
        low, high = vertices[loop, _FLOOR, 2:], vertices[loop, _ROOF, 2:]
        rings = vertices[loop, _FIRST_RING:]
        rings[:, :, 2] = low + (high - low) * shares
        crags, strata = (
            swell(rings.reshape(-1, 3), 0.9, site.stream(it)).reshape(len(loop), -1)
            for it in ("walls", "strata")
        )
        depth = np.minimum(most * np.sin(np.pi * shares) * 0.7 + 0.25 * roughness * crags, most)
        rings[:, :, :2] += outward[:, None] * (depth * fade[:, None])[:, :, None]
        rings[:, :, 2] += 0.35 * roughness * strata * (high - low) / (self._rings + 1)
        vertices[loop, _FIRST_RING:] = rings

    def _loops(self, area: BaseGeometry) -> list[Indices]:
        """The points around an area, with the area on their left and the first repeated at the end."""
        rings = shapely.get_rings(shapely.orient_polygons(shapely.get_parts(area)))
        return [np.searchsorted(self._keys, _keys(shapely.get_coordinates(it))) for it in rings]

    def _tiles(self, areas: Geometries | BaseGeometry, layer: int) -> Indices:
        """Triangles that face up, over some areas and in one layer of vertices."""
        tiles = shapely.orient_polygons(shapely.get_parts(shapely.constrained_delaunay_triangles(areas)))
        corners = np.searchsorted(self._keys, _keys(shapely.get_coordinates(tiles))).reshape(-1, 4)[:, :3]
        return np.asarray(corners * self._layers + layer)

    def _mesh(self, groups: Sequence[tuple[int, Indices]], first_uvs: Floats) -> Mesh:
        """A mesh of triangles by material. The first have these UVs, and the rest follow the axes."""
        triangles = np.concatenate([it for _, it in groups])
        uvs = np.concatenate((first_uvs, world_uvs(self._vertices[triangles[len(first_uvs) :]])))
        used, corners = np.unique(triangles, return_inverse=True)
        slots, numbers = np.unique(
            np.concatenate([np.full(len(it), slot) for slot, it in groups]), return_inverse=True
        )
        return Mesh(
            self._vertices[used].astype(np.float32),
            corners.ravel().astype(np.int32),
            np.arange(0, triangles.size, 3, dtype=np.int32),
            uvs.reshape(-1, 2).astype(np.float32),
            numbers.astype(np.int32),
            tuple(_MATERIALS[it] for it in slots),
        )


def _cut(site: Site, floor: BaseGeometry, step: float) -> Geometries:
    """A cave's claim in millimeters, cut at its walls, at bands inward from them, and where it drops."""
    lines, inset, spacing = [floor.boundary.segmentize(step)], 0.7 * step, step
    while not (band := floor.buffer(-inset, 2).simplify(step / 5)).is_empty:
        lines.append(band.boundary.segmentize(1.3 * spacing))
        inset, spacing = inset + 1.1 * spacing, min(1.1 * spacing, 2 * step)
    kinks = [
        site.placed(shapely.LineString(shapely.box(*beyond(it.box, side, 0)).exterior.coords[:3:2]))
        for it in site.room.slopes
        for side in (it.side, it.side ^ 2)
    ]
    brinks = site.brinks.buffer(_BRINK, 1)
    creases = shapely.union_all([brinks.boundary, shapely.union_all(kinks).difference(brinks)])
    lines += [] if creases.is_empty else [creases.segmentize(1.5 * step).intersection(floor)]
    # A tunnel's outside follows its slopes.
    outline = site.claim.boundary.difference(
        shapely.union_all([it.throat(0.01).buffer(0) for it in site.mouths])
    )
    lines.append(outline.segmentize(1.5 * step) if site.is_tunnel and site.room.slopes else outline)
    noded = shapely.union_all(shapely.transform(np.array(lines), lambda it: np.rint(it * 1000)), grid_size=1)
    parts = shapely.get_parts(shapely.polygonize([noded]))
    return np.asarray(parts[_are_in(site.claim, parts)])


def _are_in(area: BaseGeometry, parts: Geometries) -> NDArray[np.bool_]:
    """Whether each part, in millimeters, lies in an area."""
    return np.asarray(
        shapely.contains_xy(area, *shapely.get_coordinates(shapely.point_on_surface(parts)).T / 1000)
    )


def _keys(coordinates: Floats) -> NDArray[np.complex128]:
    return np.asarray(coordinates[:, 0] + 1j * coordinates[:, 1])


def _zipped(left: Sequence[int], right: Sequence[int]) -> Iterator[tuple[int, int, int]]:
    """The triangles between two columns of vertices, which face whoever sees them on these sides."""
    yield from ((left[0], low, high) for low, high in pairwise(right))
    yield from ((low, right[-1], high) for low, high in pairwise(left))
