"""Where a mesh is solid, and where it leaves clear air, on a grid."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...common.arrays import Floats, Indices
from .triangles import edge_points, hits_from_above, normals_of

# In meters.
FINEST, _FOOTHOLD = 0.1, 0.3
_MOST_VOXELS, _MOST_ACROSS = 2_000_000, 1000
_MARGIN = 2


class Voxels:
    """A mesh as a grid of solid cells and clear air.

    `spots` sample the open faces that lie across an axis, with that axis and the way each faces.
    """

    def __init__(self, triangles: Floats) -> None:
        low, high = triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))
        extent = high - low + 2 * _MARGIN * FINEST
        self.size = round(
            max(FINEST, (extent.prod() / _MOST_VOXELS) ** (1 / 3), extent.max() / _MOST_ACROSS), 3
        )
        # Not a whole number of voxels, so that round measures fall inside one.
        self._corner = low - (_MARGIN + 0.37) * self.size
        self._solid = np.zeros(self._cells(high) + _MARGIN + 1, bool)
        self._solid[*self._cells(edge_points(triangles, self.size / 2)).T] = True
        normals, votes, found = normals_of(triangles), [], []
        for axis in range(3):
            order = np.roll(range(3), 2 - axis)
            x, y, z, numbers = hits_from_above((triangles - self._corner)[:, :, order], self.size)
            spots = np.column_stack(((x + 0.5) * self.size, (y + 0.5) * self.size, z))[:, order.argsort()]
            cells, facing = self._cells(spots := spots + self._corner), normals[numbers, axis]
            self._solid[*cells.T] = True
            crossings = np.zeros(self._solid.shape, np.int16)
            np.add.at(crossings, tuple(cells.T), np.sign(facing).astype(np.int16))
            before = crossings.cumsum(axis, dtype=np.int16)
            votes += [before < 0, before.take([-1], axis) - before > 0]
            found.append(np.column_stack((spots, np.full(len(spots), axis), facing))[np.abs(facing) > 0.999])
        # Kits leave out faces that nobody sees, so not every side need agree that a voxel is inside.
        self._solid |= votes[-1] & (np.sum(votes, axis=0, dtype=np.int8) >= 4)
        samples = np.concatenate(found)
        axes, ways = samples[:, 3].astype(np.intp), np.sign(samples[:, 4])
        is_open = ~self.is_solid(samples[:, :3] + np.eye(3)[axes] * ways[:, None] * 1.5 * self.size)
        self.spots, self.axes, self.ways = samples[is_open, :3], axes[is_open], ways[is_open]
        # Air just above a surface counts as clear, since a collider there would trip a player.
        near = [np.roll(self._solid, *it) for it in ((1, 0), (-1, 0), (1, 1), (-1, 1), (-1, 2))]
        self._air = ~np.logical_or.reduce([self._solid, *near])
        self._sums = np.pad(self._air, (1, 0)).cumsum(0, dtype=np.int32).cumsum(1).cumsum(2)

    @cached_property
    def is_roomy(self) -> NDArray[np.bool_]:
        """For each spot, whether it is on a floor that is wide enough to stand on."""
        is_floor = (self.axes == 2) & (self.ways > 0)
        steps = np.array((1, 2 * _MOST_ACROSS, 4 * _MOST_ACROSS**2))
        keys, reach = self._cells(self.spots) @ steps, max(round(_FOOTHOLD / self.size), 1)
        around = (np.isin(keys + it * reach, keys[is_floor]) for it in (*steps[:2], *-steps[:2]))
        return np.asarray(np.logical_and.reduce([is_floor, *around]))

    def is_solid(self, points: Floats) -> NDArray[np.bool_]:
        """Whether each point lies in a solid voxel."""
        return np.asarray(self._solid[*self._cells(points).T])

    def air_in(self, low: Floats, high: Floats) -> Floats:
        """The middles of the voxels of clear air in a box."""
        start, stop = self._range(low, high)
        cells = np.argwhere(self._air[*map(slice, start, stop)]) + start
        return np.asarray((cells + 0.5) * self.size + self._corner)

    def air_counts(self, lows: Floats, highs: Floats) -> Indices:
        """The number of voxels of clear air in each box."""
        ends = np.array(self._range(lows, highs))
        terms = (
            (-1) ** (a + b + c + 1) * self._sums[ends[a, :, 0], ends[b, :, 1], ends[c, :, 2]]
            for a, b, c in np.ndindex(2, 2, 2)
        )
        return np.asarray(sum(terms))

    def _range(self, low: Floats, high: Floats) -> tuple[Indices, Indices]:
        start, stop = (self._cells(it + self.size / 2) for it in (low, high))
        return start, np.maximum(start, stop)

    def _cells(self, points: Floats) -> Indices:
        return np.asarray(np.floor((points - self._corner) / self.size), np.intp)
