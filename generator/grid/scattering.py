"""Scatters a kit's props over the tiles of a filled grid, on level ground and clear of each other."""

import math
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from ..common.arrays import Floats, cross, moved, unit
from ..common.lattice import ring_of
from ..common.matrices import translation, turn_about_z
from ..common.noise import even_noise, patch_ranks
from ..common.seeds import Stream
from ..kits.patterns import matching
from ..kits.shape import Kit
from ..kits.views import hits_at, view_of
from ..scene.nodes import Asset, Bend, Instance, Key, Node
from .cells import corners_of
from .description import cell_suffix, pose_of
from .fields.sampling import field_at
from .level import NO_TILE, GridLevel, Tile
from .modules.cells import cells_of
from .scatter_spec import Scatter
from .spec import GridSpec
from .topology import Topology
from .wfc.endless import WindowJob

_TRIES, _SAMPLES = 6, 32
# As shares of a cell: how uneven the ground under a prop may be, and the gap between a prop and the rim.
_UNEVEN, _MARGIN = 0.025, 0.03
# As a share of its diagonal: the circle around a prop that others keep out of.
_RADIUS = 0.42
# The spots under a prop at which the ground is tried, as shares of its size.
_FEET = np.array(((0, 0), (-0.3, -0.3), (0.3, -0.3), (0.3, 0.3), (-0.3, 0.3)))


class _Spot(NamedTuple):
    """Where a prop stands in its cell, from the middle, and the angle by which it is turned."""

    at: Floats
    angle: float


def scattered_pieces(spec: GridSpec, kit: Kit) -> set[str]:
    """The pieces that any rule scatters."""
    return set(matching((it for rule in spec.scatter.values() for it in rule.pieces), kit))


def scatter_nodes(spec: GridSpec, level: GridLevel, kit: Kit, frame: Floats) -> list[Node]:
    """A node for each prop. `frame` is the kit's. Earlier rules get the first pick of the ground."""
    if not spec.scatter:
        return []
    margin = int(spec.grid.endless and any(it.beside for it in spec.scatter.values()))
    if margin:
        # What stands at a window's edge may face what lies beyond it.
        (west, south), (width, depth, layers) = spec.grid.origin, spec.grid.extent
        spec = replace(
            spec, grid=replace(spec.grid, origin=(west - 1, south - 1), size=(width + 2, depth + 2, layers))
        )
        deque((job := WindowJob(spec, level.seed, ())).search(), 0)
        level = job.level()
    scattering = _Scattering(spec, level, kit, frame, margin)
    return [node for name, rule in spec.scatter.items() for node in scattering.nodes(name, rule)]


class _Scattering:
    """The props of one level. A tile's own depend on its cell and the seed, and not on far tiles."""

    def __init__(self, spec: GridSpec, level: GridLevel, kit: Kit, frame: Floats, margin: int) -> None:
        self._spec, self._level, self._kit, self._frame = spec, level, kit, frame
        self._topology, self._lattice = Topology(spec.grid), spec.grid.lattice
        self._positions = positions = self._topology.positions
        is_inside = (positions[:, :2] >= margin) & (
            positions[:, :2] < np.subtract(spec.grid.extent[:2], margin)
        )
        self._cells: list[int] = np.flatnonzero(is_inside.all(axis=1)).tolist()
        self._corners = corners_of(spec, self._positions)
        ring = ring_of(self._lattice.walls, 1) * spec.build.cell_box[:2]
        # The middle of each wall.
        self._walls = (ring + np.roll(ring, -1, axis=0)) / 2
        self._taken = defaultdict[int, list[tuple[Floats, float]]](list)
        self._ground = cache(self._ground_of)

    def nodes(self, name: str, rule: Scatter) -> Iterator[Node]:
        """The props of one rule."""
        spec, seed = self._spec, self._level.seed
        pieces = [it for it in matching(rule.pieces, sorted(self._kit)) if len(self._kit[it].triangles)]
        on, beside = set(spec.named(rule.on)) & set(self._kit), set(spec.named(rule.beside))
        middles = self._corners[:, 0].mean(axis=1) / spec.build.cell_size
        noise = even_noise if spec.grid.endless else patch_ranks
        ranks = noise(middles, rule.clump, Stream(seed, f"scatter/{name}")) if rule.clump else None
        chances = rule.chance * (
            field_at(spec, rule.field, seed, self._positions) if rule.field else np.ones(len(middles))
        )
        for cell in self._cells if pieces else ():
            tile = self._tile(cell)
            if not (tile and tile.module in on and self._is_uncovered(cell)):
                continue
            x, y, z = self._topology.position(cell)
            at = x + spec.grid.origin[0], y + spec.grid.origin[1], z
            stream, sides = Stream(seed, f"scatter/{name}/{at}"), self._sides_toward(cell, beside)
            if (stream.fraction() if ranks is None else ranks[cell]) >= chances[cell] or (
                beside and not sides
            ):
                continue
            for number in range(1 + stream.below(rule.count)):
                piece = stream.pick(pieces)
                if (matrix := self._placed(cell, tile, piece, rule.place, sides, stream)) is not None:
                    suffix, key = f"{cell_suffix(at)}_{number + 1}", Key("prop", label=name, at=(*at, number))
                    yield Node(key, piece + suffix, matrix, Instance(Asset("piece", piece), "", suffix))

    def _tile(self, cell: int) -> Tile | None:
        number = self._level.cells[tuple(self._positions[cell, ::-1])]
        return None if number == NO_TILE else self._level.tiles[number]

    def _is_uncovered(self, cell: int) -> bool:
        above = (
            self._tile(it) for link, it in self._topology.around(cell) if link.side == self._lattice.walls
        )
        return all(not it or self._spec.is_empty(it.module) for it in above)

    def _sides_toward(self, cell: int, modules: set[str]) -> list[int]:
        around = ((link.side, self._tile(it)) for link, it in self._topology.around(cell))
        return [side for side, it in around if side < self._lattice.walls and it and it.module in modules]

    def _ground_of(self, tile: Tile) -> tuple[Floats, float]:
        """A tile's triangles as they stand in its cell, and the commonest height of their top."""
        spec = self._spec
        pose = pose_of(spec, tile.module, tile.transform, self._frame, tile.part)
        triangles = moved(self._kit[tile.module].triangles, pose)
        view = view_of(triangles, _SAMPLES) if len(triangles) else None
        if not view or not view.is_seen.any():
            return triangles, math.inf
        step = _UNEVEN * spec.build.cell_size
        steps, counts = np.unique(np.rint(view.heights[view.is_seen] / step), return_counts=True)
        return triangles, float(steps[counts.argmax()]) * step

    def _exits(self, tile: Tile) -> list[int]:
        lattice, cells = self._lattice, cells_of(self._spec.module(tile.module), self._lattice)
        own = next(it for it in cells if tile.part in (None, it.at)).exits
        turn = lattice.transforms.index(tile.transform)
        return sorted(lattice.turned_side(it, turn) for it in own if it < lattice.walls)

    def _placed(
        self, cell: int, tile: Tile, piece: str, place: str, faced: list[int], stream: Stream
    ) -> Floats | None:
        """The matrix of a prop on a free and level spot, if a few tries find one."""
        low, high = self._kit[piece].bounds
        size, (triangles, usual) = (high - low)[:2], self._ground(tile)
        # A vehicle's length runs along y.
        is_across = place == "path" and size[0] > size[1]
        size, radius = size[::-1] if is_across else size, _RADIUS * float(np.linalg.norm(size))
        for _ in range(1 if place == "middle" else _TRIES):
            spot = self._spot(place, size, faced, self._exits(tile), stream)
            if not spot or any(math.dist(spot.at, at) < radius + other for at, other in self._taken[cell]):
                continue
            feet = spot.at + (_FEET * size) @ turn_about_z(spot.angle)[:2, :2].T
            # Off the round numbers, where edges run.
            ones, _, heights = hits_at(triangles, feet + 1.3e-4)
            np.maximum.at(tops := np.full(len(feet), -np.inf), ones, heights)
            uneven = _UNEVEN * self._spec.build.cell_size
            if np.abs(tops - usual).max() <= 2.5 * uneven and np.ptp(tops) <= 2 * uneven:
                self._taken[cell].append((spot.at, radius))
                stance = turn_about_z(spot.angle + is_across * math.pi / 2)
                base = translation(*-np.append((low + high)[:2] / 2, low[2]))
                return np.asarray(self._frame_at(cell, np.array((*spot.at, tops.min()))) @ stance @ base)
        return None

    def _spot(
        self, place: str, size: Floats, faced: list[int], exits: list[int], stream: Stream
    ) -> _Spot | None:
        walls, margin = self._walls, _MARGIN * self._spec.build.cell_size
        closed = [it for it in range(len(walls)) if it not in exits]
        if not (
            sides := exits if place == "path" else faced or (closed if place == "rim" else range(len(walls)))
        ):
            return None
        wall = walls[stream.pick(sides)]
        out, reach = unit(wall), float(np.linalg.norm(wall))
        left, facing = np.array((-out[1], out[0])), math.atan2(out[1], out[0]) + math.pi / 2
        if place == "middle":
            return _Spot(np.zeros(2), facing)
        if place == "path":
            # It keeps to the right, on its way out of the tile or into it.
            way, along = stream.pick((1, -1)), max(reach - size[1] / 2 - margin, 0)
            return _Spot(out * along - left * way * size[0] * 0.6, facing + (way < 0) * math.pi)
        if place == "rim":
            # Its longer side runs along the rim, and it faces the tile, or else what it is beside.
            at = out * (reach - size[1] / 2 - margin) + left * (stream.fraction() - 0.5) * reach
            return _Spot(at, facing + (not faced) * math.pi)
        room = np.linalg.norm(walls, axis=1) - float(np.linalg.norm(size)) / 2
        at = (np.array((stream.fraction(), stream.fraction())) * 2 - 1) * max(room.max(), 0)
        is_inside = (unit(walls) @ at <= np.maximum(room, 0)).all()
        return _Spot(at, facing if faced else stream.fraction() * math.tau) if is_inside else None

    def _frame_at(self, cell: int, point: Floats) -> Floats:
        """The frame at a point of a cell. On a mesh it leans with the cell, and keeps its size."""
        if not self._spec.grid.mesh:
            return translation(*self._corners[cell, 0].mean(axis=0) + point)
        origin, *ends = Bend(self._spec.build.cell_box, self._corners[cell]).of(
            point + np.eye(4, 3, -1) / 100
        )
        up = unit(cross(ends[0] - origin, ends[1] - origin))
        matrix, east = translation(*origin), unit(ends[0] - origin)
        matrix[:3, :3] = np.column_stack((east, cross(up, east), up))
        return matrix
