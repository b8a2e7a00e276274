"""Where the cells of a filled grid meet, and what each shows there."""

import re
from collections.abc import Hashable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..level import NO_TILE, GridLevel, Tile
from ..modules.cells import ModuleCell, cells_of
from ..spec import Grid, GridSpec, per_side

Numbers = NDArray[np.intp]
# A transform, as the side of the grid at which each wall of the module ends up.
Pose = tuple[int, ...]


class Seam(NamedTuple):
    """Cells, by their place in the flattened level, whose `side` meets the side `facing` of the `others`."""

    side: int
    facing: int
    cells: Numbers
    others: Numbers


def seams_of(grid: Grid, level: GridLevel) -> list[Seam]:
    """Find each meeting of two cells, once."""
    numbers, walls = np.arange(level.cells.size).reshape(level.cells.shape), grid.lattice.walls
    places = np.where(level.cells == NO_TILE, -1, numbers)

    def shifted(table: Numbers, axis: str, by: int) -> Numbers:
        moved = np.roll(table, -by, "zyx".index(axis))
        if axis not in grid.wrap:
            np.moveaxis(moved, "zyx".index(axis), 0)[-1 if by > 0 else 0] = -1
        return moved

    found = [(walls, walls + 1, places, shifted(places, "z", 1))]
    if grid.mesh:
        found += _mesh_seams(grid.mesh.faces, places[:, 0])
    else:
        found.append((0, walls // 2, places, shifted(places, "x", 1)))
        north, is_odd = (
            shifted(places, "y", 1),
            ((np.arange(places.shape[1]) + grid.origin[1]) % 2 == 1)[:, None],
        )
        if walls == 4:
            found.append((1, 3, places, north))
        else:
            found.append((1, 4, places, np.where(is_odd, shifted(north, "x", 1), north)))
            found.append((2, 5, places, np.where(is_odd, north, shifted(north, "x", -1))))
    return [
        Seam(a, b, here[both], there[both])
        for a, b, here, there in found
        if (both := (here >= 0) & (there >= 0)).any()
    ]


def _mesh_seams(
    faces: Iterable[tuple[int, ...]], places: Numbers
) -> Iterator[tuple[int, int, Numbers, Numbers]]:
    at_edge: dict[frozenset[int], list[tuple[int, int]]] = {}
    for number, (a, b, c, d) in enumerate(faces):
        for side, edge in enumerate(((b, c), (c, d), (d, a), (a, b))):
            at_edge.setdefault(frozenset(edge), []).append((side, number))
    pairs: dict[tuple[int, int], list[tuple[int, int]]] = {}
    for (side, face), (facing, other) in (it for it in at_edge.values() if len(it) == 2):
        pairs.setdefault((side, facing), []).append((face, other))
    for (side, facing), both in pairs.items():
        yield side, facing, places[:, [it[0] for it in both]], places[:, [it[1] for it in both]]


class Side(NamedTuple):
    """One side of a placed tile. `own` is its number in the module."""

    own: int
    sockets: frozenset[tuple[str, Hashable]]
    mates: frozenset[tuple[str, Hashable]]
    is_exit: bool
    is_inner: bool


@cache
def _bare_side(own: int, is_exit: bool, is_inner: bool) -> Side:
    return Side(own, frozenset(), frozenset(), is_exit, is_inner)


class Looks:
    """Works out placed tiles from the spec, by angles."""

    def __init__(self, spec: GridSpec) -> None:
        self._spec, self._lattice = spec, spec.grid.lattice
        self.poses = cache(self._poses)
        self.pose, self.sides, self.cell = cache(self._pose), cache(self._sides), cache(self._cell)

    def _pose(self, transform: str) -> Pose:
        step = 360 // self._lattice.walls
        turn = int(re.sub(r"\D", "", transform) or 0)
        angles = (180 - it if "mirror" in transform else it for it in range(0, 360, step))
        return tuple((angle + turn) % 360 // step for angle in angles)

    def _poses(self, words: tuple[str, ...]) -> set[Pose]:
        """The poses that these names of transforms, or words such as "rotate", stand for."""
        return {self.pose(self._lattice.transforms[it]) for it in self._lattice.named(words)}

    def alike(self, pose: Pose, symmetry: Iterable[str]) -> frozenset[Pose]:
        """The poses that look the same as this one, for a thing with this symmetry."""
        found, same = {pose}, self.poses(tuple(symmetry))
        while more := {combined(known, other) for known in found for other in same} - found:
            found |= more
        return frozenset(found)

    def _cell(self, tile: Tile) -> ModuleCell:
        cells = cells_of(self._spec.module(tile.module), self._lattice)
        return next(it for it in cells if it.at == tile.part) if tile.part else cells[0]

    def _sides(self, tile: Tile, after: str = "identity") -> list[Side]:
        """A tile's sides by side of the grid, once it is turned further by `after`."""
        cell, walls = self.cell(tile), self._lattice.walls
        pose = self.pose(tile.transform)
        pose = pose if after == "identity" else combined(self.pose(after), pose)
        found = []
        for own in (*map(pose.index, range(walls)), walls, walls + 1):
            if not (stated := cell.sockets[own]):
                found.append(_bare_side(own, own in cell.exits, own in cell.inner))
                continue
            sockets: set[tuple[str, Hashable]] = set()
            mates: set[tuple[str, Hashable]] = set()
            for it in stated.each:
                hand, is_wall = -it.hand if is_mirrored(pose) else it.hand, own < walls
                sockets.add((it.name, hand if is_wall else self._profile(it.name, it.turn, pose)))
                for name in self._spec.sockets_fitting(it.name):
                    mates.add((name, -hand if is_wall else self._profile(name, it.turn, pose)))
            found.append(
                Side(own, frozenset(sockets), frozenset(mates), own in cell.exits, own in cell.inner)
            )
        return found

    def _profile(self, name: str, turn: int | str | None, pose: Pose) -> Hashable:
        if turn is None:
            return None
        own = self.pose(turn if isinstance(turn, str) else f"rot{turn * 360 // self._lattice.walls}")
        return self.alike(combined(pose, own), it.symmetry if (it := self._spec.sockets.get(name)) else ())

    def same(self, tile: Tile, other: Tile, after: str) -> bool:
        """Whether `tile` looks as `other` would after this transform."""
        spec, module = self._spec, self._spec.module(tile.module)
        symmetry = module.symmetry
        if spec.sample and not symmetry:
            is_directed = any(it.transform and it.module == tile.module for it in spec.legend.values())
            symmetry = ("none",) if is_directed else ("all",)
        turned = combined(self.pose(after), self.pose(other.transform))
        if tile.module != other.module or (
            symmetry and turned not in self.alike(self.pose(tile.transform), symmetry)
        ):
            return False
        excluded = [set(spec.named(it or ())) for it in per_side(module.exclude, self._lattice)]
        return bool(spec.sample) or all(
            a[1:] == b[1:] and (a.is_inner or excluded[a.own] == excluded[b.own])
            for a, b in zip(self.sides(tile), self.sides(other, after), strict=True)
        )


def combined(outer: Pose, inner: Pose) -> Pose:
    """The one pose that does `inner` and then `outer`."""
    return tuple(outer[side] for side in inner)


def is_mirrored(pose: Pose) -> bool:
    """Whether a pose reverses the order of the walls."""
    return (pose[1] - pose[0]) % len(pose) != 1


def tile_pairs(level: GridLevel, seam: Seam) -> Iterator[tuple[Tile, Tile]]:
    """Yield each different pair of tiles that meets at a seam."""
    flat, count = level.cells.ravel(), len(level.tiles)
    codes = (flat[seam.cells] * count + flat[seam.others]).ravel()
    # Counting is faster than sorting, unless there are far more possible pairs than cells.
    for code in (
        np.flatnonzero(np.bincount(codes)) if count**2 < 8 * len(codes) else np.unique(codes)
    ).tolist():
        yield level.tiles[code // count], level.tiles[code % count]


def border_of(level: GridLevel, seams: list[Seam], side: int) -> Numbers:
    """The cells with nothing beyond this side."""
    is_open = level.cells.ravel() != NO_TILE
    for seam in seams:
        is_open[seam.cells if seam.side == side else []] = False
        is_open[seam.others if seam.facing == side else []] = False
    return np.flatnonzero(is_open)
