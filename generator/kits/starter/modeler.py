"""A small modeler for flat-colored pieces. Lengths are meters."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...common.arrays import Floats, moved
from ...common.matrices import translation
from ...common.palette import module_color
from ...common.seeds import Stream
from ...scene.mesh import Material, Mesh
from ...scene.meshing.faces import faced_mesh
from ..module_spec import Module
from ..shape import Shape

Pair = tuple[float, float]

_PAINTS = {
    "Stone": "#a8a196",
    "Stone Light": "#bcb5a7",
    "Stone Dark": "#948e86",
    "Mortar": "#5f5b58",
    "Trim": "#d3cbb9",
    "Paving": "#8b8d92",
    "Paving Dark": "#7c7f86",
    "Depths": "#1c1b20",
    "Wood": "#9a6a3c",
    "Wood Dark": "#664326",
    "Iron": "#3b3d45",
    "Gold": "#e0b040",
    "Cloth": "#a8322f",
    "Roof": "#b5573a",
    "Slate": "#4d6685",
    "Water": "#4a97b8",
    "Grass": "#7fa04e",
    "Moss": "#8a9a68",
    "Leaves": "#4f7f3f",
    "Leaves Light": "#6a9943",
    "Earth": "#7a5f45",
    "Sand": "#d2b988",
    "Flame": "#ffb040",
}
STONES = ("Stone", "Stone", "Stone Light", "Stone Dark")
PAVING = ("Paving", "Paving", "Paving Dark")

# Stands an outline up: its y becomes z, and its height runs toward -y.
UPRIGHT = np.array([(1.0, 0, 0, 0), (0, 0, -1, 0), (0, 1, 0, 0), (0, 0, 0, 1)])


def turned(degrees: float, x: float = 0, y: float = 0, z: float = 0) -> Floats:
    """The matrix that turns about z and then moves to this point."""
    matrix, angle = translation(x, y, z), math.radians(degrees)
    matrix[:2, :2] = (math.cos(angle), -math.sin(angle)), (math.sin(angle), math.cos(angle))
    return matrix


def arch(half_width: float, bottom: float, spring: float, rise: float, x: float = 0) -> shapely.Polygon:
    """The outline of an opening with upright sides from `bottom` to `spring`, and a curve above them."""
    angles = np.linspace(0, math.pi, 9)
    curve = np.column_stack((x + half_width * np.cos(angles), spring + rise * np.sin(angles)))
    return shapely.Polygon([(x + half_width, bottom), *curve.tolist(), (x - half_width, bottom)]).buffer(0)


class StarterPiece:
    """A piece of the starter kit, built up from simple solids. `settings` are the keys of its module."""

    def __init__(self, name: str, **settings: Any) -> None:
        self.name, self.settings = name, Module(**settings)
        self.random = Stream(0, name)
        self._frame = np.eye(4)
        self._points: list[Floats] = []
        self._faces: list[Sequence[int]] = []
        self._paints: list[str] = []
        self._count = 0

    @contextmanager
    def within(self, frame: Floats) -> Iterator[None]:
        """Place all that is added inside the `with` block by this matrix."""
        outer, self._frame = self._frame, self._frame @ frame
        yield
        self._frame = outer

    def between(self, low: float, high: float) -> float:
        """Draw a number in this range from the piece's own random stream."""
        return self.random.between(low, high)

    def box(self, x: Pair, y: Pair, z: Pair, paint: str, top: str = "", taper: float = 1) -> None:
        """Add a box. `top` is another paint for its top, and `taper` scales that face."""
        ring = np.array([(x[0], y[0]), (x[1], y[0]), (x[1], y[1]), (x[0], y[1])])
        self._loft([(ring, z[0]), (_shrunk(ring, taper), z[1])], paint, top)

    def block(self, half: float, z: Pair, paint: str, top: str = "", taper: float = 1) -> None:
        """Add a square box around the z axis."""
        self.box((-half, half), (-half, half), z, paint, top, taper)

    def lathe(
        self, profile: Sequence[Pair], paint: str, at: Pair = (0, 0), sides: int = 8, top: str = ""
    ) -> None:
        """Add a round solid. `profile` is its radii and heights, from the bottom."""
        angles = (np.arange(sides) + 0.5) * math.tau / sides
        ring = np.column_stack((np.cos(angles), np.sin(angles)))
        self._loft([(ring * radius + at, z) for radius, z in profile], paint, top)

    def prism(self, outline: BaseGeometry, z: Pair, paint: str, top: str = "") -> None:
        """Add an outline, extruded between two heights."""
        for part in shapely.get_parts(shapely.orient_polygons(outline.simplify(1e-6))):
            if part.area < 1e-6:
                continue
            for ring in (part.exterior, *part.interiors):
                points = shapely.get_coordinates(ring)[:-1]
                self._add(_stacked([(points, z[0]), (points, z[1])]), _sides(len(points), 2), paint)
            tiles = shapely.orient_polygons(shapely.get_parts(shapely.constrained_delaunay_triangles(part)))
            points = shapely.get_coordinates(tiles).reshape(-1, 4, 2)[:, :3].reshape(-1, 2)
            faces = np.arange(len(points)).reshape(-1, 3)
            self._add(_stacked([(points, z[0])]), faces[:, ::-1].tolist(), paint)
            self._add(_stacked([(points, z[1])]), faces.tolist(), top or paint)

    def clad(
        self,
        outline: BaseGeometry,
        z: float,
        size: Pair,
        paints: Sequence[str] = STONES,
        relief: float = 0.05,
    ) -> None:
        """Covers a flat outline with stones in a running bond. None quite reaches its edge."""
        (west, south, east, north), (width, depth) = outline.bounds, size
        rows = np.arange(math.floor(south / depth + 1e-6), north / depth - 1e-6)
        x, y = np.meshgrid(np.arange(math.floor(west / width) - 1, east / width), rows)
        x, y, joint = (x + y % 2 / 2).ravel() * width, y.ravel() * depth, 0.014
        stones = shapely.box(x + joint, y + joint, x + width - joint, y + depth - joint)
        stones = shapely.get_parts(shapely.intersection(stones, outline.buffer(-joint, join_style="mitre")))
        stones = stones[(shapely.area(stones) > 0.012) & (shapely.get_num_interior_rings(stones) == 0)]
        is_convex = shapely.area(shapely.convex_hull(stones)) < shapely.area(stones) + 1e-9
        for stone, is_plain in zip(shapely.orient_polygons(stones), is_convex.tolist(), strict=True):
            height, paint = z + relief * self.between(0.5, 1), self.random.pick(paints)
            if is_plain:
                ring = shapely.get_coordinates(stone)[:-1]
                inset = ring - np.sign(ring - ring.mean(axis=0)) * min(
                    relief * 0.6, np.ptp(ring, axis=0).min() / 4
                )
                self._loft([(ring, z), (inset, height)], paint, "", is_open=True)
            else:
                self.prism(stone, (z - 0.01, height), paint)

    def masonry(self, outline: BaseGeometry, half: float, size: Pair, paints: Sequence[str] = STONES) -> None:
        """Add a stone wall along x, with this outline in x and z."""
        with self.within(UPRIGHT):
            self.prism(outline, (-half, half), "Stone Dark")
            self.clad(outline, half, size, paints)
        with self.within(turned(180) @ UPRIGHT):
            self.clad(shapely.transform(outline, lambda it: it * (-1, 1)), half, size, paints)

    def rocks(
        self, count: int, reach: float, z: float, largest: float, paints: Sequence[str] = STONES
    ) -> None:
        """Scatter rocks at this height, up to `reach` from the origin in x and y."""
        for _ in range(count):
            x, y, size = (
                self.between(-reach, reach),
                self.between(-reach, reach),
                largest * self.between(0.5, 1),
            )
            with self.within(turned(self.between(0, 90), x, y)):
                self.box(
                    (-size, size),
                    (-size * 0.7, size * 0.7),
                    (z, z + size),
                    self.random.pick(paints),
                    taper=0.7,
                )

    def mesh(self) -> Mesh:
        """The piece as a mesh with materials and UVs."""
        points, names = np.concatenate(self._points), list(dict.fromkeys(self._paints))
        materials = (
            Material("glow" if it == "Flame" else "paint", it, module_color(it, _PAINTS[it])) for it in names
        )
        return faced_mesh(points, self._faces, [names.index(it) for it in self._paints], tuple(materials))

    def shape(self) -> Shape:
        """The piece as triangles, for measuring."""
        numbers = {name: number for number, name in enumerate(_PAINTS)}
        fans = np.array(
            [
                (face[0], face[index - 1], face[index], numbers[paint])
                for face, paint in zip(self._faces, self._paints, strict=True)
                for index in range(2, len(face))
            ]
        )
        return Shape(
            np.concatenate(self._points)[fans[:, :3]], fans[:, [3, 3, 3]].astype(np.int64), self.settings
        )

    def _loft(
        self, rings: Sequence[tuple[Floats, float]], paint: str, top: str, is_open: bool = False
    ) -> None:
        count, points = len(rings[0][0]), _stacked(rings)
        faces = [*_sides(count, len(rings)), *[range(count - 1, -1, -1)] * (not is_open)]
        self._add(points, [*faces, range(len(points) - count, len(points))], paint)
        self._paints[-1] = top or paint

    def _add(self, points: Floats, faces: Sequence[Sequence[int]], paint: str) -> None:
        self._points.append(moved(points, self._frame))
        self._faces += ([self._count + corner for corner in face] for face in faces)
        self._paints += [paint] * len(faces)
        self._count += len(points)


def _shrunk(ring: Floats, share: float) -> Floats:
    return np.asarray(ring * share + ring.mean(axis=0) * (1 - share))


def _stacked(rings: Sequence[tuple[Floats, float]]) -> Floats:
    return np.array([(x, y, z) for ring, z in rings for x, y in ring.tolist()])


def _sides(count: int, rings: int) -> list[Sequence[int]]:
    return [
        (first + n, first + (n + 1) % count, first + count + (n + 1) % count, first + count + n)
        for first in range(0, count * (rings - 1), count)
        for n in range(count)
    ]
