"""Which cell lies beside which. Squares, hexagons and mesh faces all become one kind of table."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.lattice import Position
from .spec import Grid, QuadMesh

Numbers = NDArray[np.intp]


class Link(NamedTuple):
    """One way in which cells meet.

    `beyond[cell]` is the cell whose side `facing` meets this `side`, or else the number of cells.
    """

    side: int
    facing: int
    beyond: list[int]


class Topology:
    """The cells of a grid and the links between them.

    Cells are numbered in the order in which a scan decides them. `numbers[z, y, x]` is -1 off the mask.
    """

    def __init__(self, grid: Grid, from_the_rim: bool = False) -> None:
        self.lattice, self.size = grid.lattice, grid.extent
        width, depth, layers = self.size
        present = np.ones((layers, depth, width), bool)
        if grid.mask:
            present &= np.array([[list(row) for row in layer] for layer in grid.mask]) != "."
        across = _faces_across(grid.mesh) if grid.mesh else None
        columns = _breadth_first(across) if across is not None else _by_diagonals(width, depth)
        if from_the_rim:
            columns = _by_rings(width, depth)
        spots = (columns[:, None] + np.arange(layers) * width * depth).ravel()
        spots = spots[present.take(spots)] if grid.mask else spots
        rows, self.count = spots // width, len(spots)
        self._x, self._z = spots - rows * width, rows // depth
        self._y = rows - self._z * depth
        self.numbers = np.full(present.shape, -1)
        self.numbers.ravel()[spots] = np.arange(self.count)
        tables = [*(self._mesh_links(across) if across is not None else ()), *self._grid_links(grid)]
        tables = [it for it in tables if it[2].max() >= 0]
        # The `side` and `facing` of each link, and a row with its `beyond`.
        self.joints = [(side, facing) for side, facing, _ in tables]
        self.beyond = np.array([it[2] for it in tables], np.int32).reshape(-1, self.count)
        self.beyond[self.beyond < 0] = self.count

    @cached_property
    def links(self) -> list[Link]:
        """The ways in which cells meet, with tables that are quick to read one by one."""
        # Through objects, so that all the lists share one integer for each cell.
        shared = np.arange(self.count + 1).astype(object)
        return [
            Link(*joint, shared[row].tolist()) for joint, row in zip(self.joints, self.beyond, strict=True)
        ]

    def position(self, cell: int) -> Position:
        """The x, y and z of a cell."""
        return int(self._x[cell]), int(self._y[cell]), int(self._z[cell])

    @cached_property
    def positions(self) -> Numbers:
        """The x, y and z of every cell."""
        return np.column_stack((self._x, self._y, self._z))

    def cell_at(self, position: Position) -> int | None:
        """The cell at a position within the grid's size, or None if the mask leaves it out."""
        number = int(self.numbers[position[::-1]])
        return number if number >= 0 else None

    def cells_in(self, box: Iterable[range]) -> list[int]:
        """The cells within a range along each of x, y and z, in order."""
        numbers = self.numbers[tuple(slice(it.start, it.stop) for it in box)[::-1]]
        return np.sort(numbers[numbers >= 0]).tolist()  # type: ignore[no-any-return]

    def around(self, cell: int) -> Iterator[tuple[Link, int]]:
        """Yield each neighbor of a cell, after the link that leads to it."""
        return ((link, link.beyond[cell]) for link in self.links if link.beyond[cell] != self.count)

    def rings(self, center: int) -> Iterator[list[int]]:
        """Yield the cells by their distance from one: itself, then those one step away, and so on."""
        seen, ring, tables = {center, self.count}, [center], [row.data for row in self.beyond]
        while ring:
            yield ring
            reached = (beyond[cell] for beyond in tables for cell in ring)
            ring = [cell for cell in dict.fromkeys(reached) if cell not in seen]
            seen.update(ring)

    @cached_property
    def borders(self) -> list[list[int]]:
        """For each side, the cells with nothing beyond it."""
        is_open = np.ones((len(self.lattice.sides), self.count), bool)
        for (side, _), row in zip(self.joints, self.beyond, strict=True):
            is_open[side] &= row == self.count
        return [np.flatnonzero(row).tolist() for row in is_open]

    def _grid_links(self, grid: Grid) -> Iterator[tuple[int, int, Numbers]]:
        lattice, (width, depth, layers) = self.lattice, self.size
        # With a rim around the numbers, the cell beyond each side is a fixed way off in the flattened array.
        rimmed = np.full((layers + 2, depth + 2, width + 2), -1, np.int32)
        rimmed[1:-1, 1:-1, 1:-1] = self.numbers
        for axis in grid.wrap:
            along = rimmed.swapaxes(0, "zyx".index(axis))
            along[0], along[-1] = along[-2], along[1]
        places = ((self._z + 1) * (depth + 2) + self._y + 1) * (width + 2) + self._x + 1
        for side in range(lattice.walls if grid.mesh else 0, len(lattice.sides)):
            dx, dy, dz = lattice.step(side)
            if dz and layers == 1 and "z" not in grid.wrap:
                continue
            beyond = places + ((dz * (depth + 2) + dy) * (width + 2) + dx)
            if lattice.walls == 6:
                rows = self._y + grid.origin[1]
                beyond += (rows + dy) // 2 - rows // 2
            yield side, lattice.opposite(side), rimmed.take(beyond)

    def _mesh_links(self, across: Numbers) -> Iterator[tuple[int, int, Numbers]]:
        for side, facing in product(range(4), repeat=2):
            edges = across[self._x, side]
            meets = (edges >= 0) & (edges % 4 == facing)
            yield side, facing, np.where(meets, self.numbers[self._z, 0, edges // 4], -1)


def _by_diagonals(width: int, depth: int) -> Numbers:
    """Columns from the southwest corner on, to and fro. Row after row would leave streaks across the rows."""
    diagonals = np.arange(width + depth - 1)
    west, east = np.maximum(diagonals - depth + 1, 0), np.minimum(diagonals, width - 1)
    lengths, ways = east - west + 1, np.where(diagonals % 2, 1 - width, width - 1)
    # Along a diagonal the columns lie a fixed way apart, so they add up from the steps between them.
    firsts = diagonals * width + np.where(diagonals % 2, west, east) * (1 - width)
    steps = np.repeat(ways, lengths)
    steps[lengths.cumsum() - lengths] = firsts - np.append(0, (firsts + ways * (lengths - 1))[:-1])
    return np.asarray(steps.cumsum())


def _by_rings(width: int, depth: int) -> Numbers:
    """Columns from the rim inward. A front that ran into a given rim would leave a seam along it."""
    y, x = np.divmod(np.arange(width * depth), width)
    rings = np.minimum.reduce((x, y, width - 1 - x, depth - 1 - y))
    # Each ring begins somewhere else, so that the spots at which they close do not line up.
    turns = np.arctan2(2 * y + 1 - depth, 2 * x + 1 - width) / (2 * np.pi) + 0.382 * rings
    return np.asarray(np.lexsort(((turns % 1).round(6), rings)))


def _faces_across(mesh: QuadMesh) -> Numbers:
    """For each face and side, 4 * face + side of what it meets, or -1. A face's first edge is its -y side."""
    edges = {
        (face[(side + 1) % 4], face[(side + 2) % 4]): 4 * number + side
        for number, face in enumerate(mesh.faces)
        for side in range(4)
    }
    return np.array([edges.get((end, start), -1) for start, end in edges]).reshape(-1, 4)


def _breadth_first(across: Numbers) -> Numbers:
    """Faces in an order that grows from one front, however they are stored."""
    neighbors, seen = (across // 4).tolist(), {-1: None}
    for first in range(len(neighbors)):
        front = [] if first in seen else [first]
        seen[first] = None
        for face in front:
            fresh = dict.fromkeys(it for it in neighbors[face] if it not in seen)
            seen |= fresh
            front += fresh
    return np.array(list(seen)[1:])
