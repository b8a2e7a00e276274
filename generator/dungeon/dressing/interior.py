"""Places what takes whole cells by Wave Function Collapse. Doors, anchor and open floor stay joined."""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import compress, product
from typing import NamedTuple

import shapely

from ...common.arrays import Floats, moved
from ...common.diagnostics import GenerationError
from ...common.lattice import SQUARE
from ...common.matrices import scaling, translation
from ...common.plane import NORMALS, Point, bounds, transformed
from ...grid import constraint_spec as rules
from ...grid.kind import GridKind
from ...grid.level import GridLevel
from ...grid.spec import Grid, GridSpec
from ...kits.module_spec import Module
from ...scene.nodes import Plane
from ...schema.grid_values import WALLS, LegendEntry, Socket
from ...schema.player import Player
from ..theme_spec import InteriorPiece
from .fitting import fitted
from .lanes import footprint_of, leaving_lanes
from .rooms import Placement, RoomPlan
from .themes import has_structure

_CLEAR = "clear"
_OPEN = Socket("floor")
_BACKS = {"wall": ("+y",), "corner": ("+y", "+x")}
# By the number of walls at a piece's back. Only one of four turns fits there, and corners fill first.
_PULL = (0.5, 4, 16)


class _Furniture(NamedTuple):
    """An interior piece as a module. `matrix` sets it in its cells, from the middle of the first."""

    item: InteriorPiece
    matrix: Floats
    size: tuple[int, int, int]
    is_passable: bool


def fill_cells(plan: RoomPlan) -> tuple[list[Placement], set[Point]]:
    """Fills a room's cells. Returns its pieces, and the cells whose floor a pit takes the place of."""
    # On an upper floor, a pit would hang into the room below.
    may_dig = has_structure(plan.spec) and not plan.is_overhead
    items = [it for it in plan.theme.on_cells if it.place != "pit" or may_dig]
    pieces = {str(index): _measured(item, plan) for index, item in enumerate(items)}
    if not (pieces and plan.theme.clutter and plan.cells):
        return [], set()
    if not (level := _solved(plan, pieces)):
        return [], set()
    (west, south, _, _), placed = bounds(plan.cells), list[tuple[Placement, set[Point]]]()
    for (x, y, _), (name, transform, part) in level.placed():
        if (piece := pieces.get(name)) and part in (None, (0, 0, 0)):
            x, y = x + west, y + south
            place = plan.place(x + 0.5, y + 0.5, SQUARE.transforms.index(transform))
            matrix = _under_the_next_floor(plan, piece.item, place @ piece.matrix)
            cells = transformed(list(product(range(piece.size[0]), range(piece.size[1]))), transform, (x, y))
            placement = Placement(
                piece.item.piece, matrix, plan.spot("interior", x, y), _roots(plan, piece.item, matrix)
            )
            placed.append((placement, set(cells if piece.item.place == "pit" else ())))
    # Cells that join up may still be too narrow for the player, where they are small or walls are thick.
    footprints = [
        shapely.union_all(
            [footprint_of(plan, it.piece, it.matrix), *(shapely.box(x, y, x + 1, y + 1) for x, y in pit)]
        )
        for it, pit in placed
    ]
    kept = list(compress(placed, leaving_lanes(plan, footprints))) if placed else []
    return [it for it, _ in kept], {cell for _, pit in kept for cell in pit}


def _under_the_next_floor(plan: RoomPlan, item: InteriorPiece, matrix: Floats) -> Floats:
    """A piece that would come up through a floor is made lower. A tall room's well has more height."""
    corners = moved(plan.kit[item.piece].bounds, matrix)
    top, height = float(corners[:, 2].max()), plan.clear_height(corners[:, :2])
    return scaling(1, 1, height / top) @ matrix if top > height else matrix


def _roots(plan: RoomPlan, item: InteriorPiece, matrix: Floats) -> tuple[Plane, ...]:
    """The cut for a piece that would hang into the room below."""
    floor = float(plan.place(0, 0)[2, 3] - plan.site.sink)
    hangs = plan.is_overhead and moved(plan.kit[item.piece].bounds, matrix)[:, 2].min() < floor - 0.05
    return ((0, 0, -1, floor),) if hangs else ()


def _measured(item: InteriorPiece, plan: RoomPlan) -> _Furniture:
    fit, cell, backs = (
        fitted(item, "interior", plan.kit, plan.theme.align and item.place != "pit"),
        plan.cell,
        _BACKS.get(item.place, ()),
    )
    wall = min(
        (float(it.bounds[0, 1]) for it in plan.pieces["wall"]),
        key=abs,
        default=plan.spec.build.wall_thickness / 2,
    )
    if item.place == "corner" and plan.theme.align:
        pillars = (it.size[:2].max() / 2 for it in plan.pieces["corner"] if it.size[:2].max() < 0.7 * cell)
        wall = max([abs(wall), *(0.85 * float(it) for it in pillars)])
    size, shift = [], []
    for axis, extent, offset in zip(("+x", "+y"), fit.size.tolist(), item.offset, strict=False):
        taken = extent + (abs(wall) - offset if axis in backs else 2 * abs(offset))
        size.append(cells := min(max(math.ceil(taken / cell - 0.02), 1), 8))
        shift.append(
            (cells - 0.5) * cell - abs(wall) - extent / 2 if axis in backs else (cells - 1) * cell / 2
        )
    matrix = fit.at(translation(shift[0], shift[1], 0))
    triangles = plan.kit[item.piece].moved(matrix).triangles
    is_passable = item.place != "pit" and not _blocks(triangles, backs, size == [1, 1], plan.spec.player)
    return _Furniture(item, matrix, (size[0], size[1], 1), is_passable)


def _blocks(triangles: Floats, backs: tuple[str, ...], is_one_cell: bool, player: Player) -> bool:
    """Whether anything stands in the lanes that cross the cell's middle. None leads into a wall."""
    low, high, half_lane = triangles.min(axis=1), triangles.max(axis=1), player.clear_width / 2
    in_the_way = (high[:, 2] > player.step) & (low[:, 2] < player.clear_height)
    if is_one_cell:
        in_lane = (high[:, :2] > -half_lane) & (low[:, :2] < half_lane)
        is_behind = (low[:, :2] >= half_lane) & ("+x" in backs, "+y" in backs)
        in_the_way &= (in_lane & ~is_behind[:, ::-1]).any(axis=1)
    return bool(in_the_way.any())


def _solved(plan: RoomPlan, pieces: dict[str, _Furniture]) -> GridLevel | None:
    """The room as a filled grid. None leaves it bare, if its pieces' sockets allow nothing else."""
    west, south, east, north = bounds(plan.cells)
    spots = [
        (x0 + (x1 - x0) * share, y0 + (y1 - y0) * share)
        for (x0, y0), (x1, y1) in plan.doors
        for share in _middles(x1 - x0 + y1 - y0)
    ]
    inside, kept = set(plan.cells), set().union(*(plan.cells_at(*it) for it in (*spots, plan.anchor)))
    # A piece takes any cell that is not to be furnished for a wall, so none stands by stairs or a slant.
    odd = plan.shares.keys() - inside
    kept |= {(x + dx, y + dy) for x, y in odd for dx, dy in NORMALS}

    def drawing(cells: set[Point]) -> tuple[tuple[str, ...]]:
        rows = range(south, north + 1)
        return (tuple("".join(".c"[(x, y) in cells] for x in range(west, east + 1)) for y in rows),)

    constraints = [rules.PinRule(drawing=drawing(kept)), rules.ConnectedRule(), *_constraints(pieces)]
    mirrors = [
        axis
        for axis, image in (
            ("x", {(west + east - x, y) for x, y in inside}),
            ("y", {(x, south + north - y) for x, y in inside}),
        )
        if plan.theme.symmetric and image == inside
    ]
    # Across the shorter side, so that the axis runs down a hall.
    mirrored = [rules.MirrorRule(axis=mirrors[-1 if east - west > north - south else 0])] if mirrors else []
    grid = Grid(mask=drawing(inside), budget=200 + 20 * len(inside))
    required = [
        rules.CountRule(modules=(name,), min=it.item.min_count)
        for name, it in pieces.items()
        if it.item.min_count
    ]
    for more in dict.fromkeys(((*required, *mirrored), tuple(required), ())):
        spec = GridSpec(
            grid=grid,
            modules=_modules(plan, pieces),
            legend={"c": LegendEntry(_CLEAR)},
            constraints=(*constraints, *more),
        )
        with suppress(GenerationError):
            return GridKind(spec).start(plan.stream("interior").below(2**31)).finish()
    return None


def _middles(cells: int) -> list[float]:
    return [(step + 0.5) / cells for step in range(cells)]


def _modules(plan: RoomPlan, pieces: dict[str, _Furniture]) -> dict[str, Module]:
    clutter, solid = plan.theme.clutter, tuple(name for name, it in pieces.items() if not it.is_passable)
    modules = {_CLEAR: Module(weight=(1 - clutter) / clutter, sockets={WALLS: _OPEN}, exits=(WALLS,))}
    # What is placed by its footprint afterward still takes its share.
    items = [
        *(it.item for it in pieces.values()),
        *(it for it in plan.theme.interior if it not in plan.theme.on_cells),
    ]
    for name, (item, _, size, is_passable) in pieces.items():
        backs = _BACKS.get(item.place, ())
        rivals = sum(it.weight for it in items if _BACKS.get(it.place, ()) == backs)
        modules[name] = Module(
            weight=item.weight / rivals * _PULL[len(backs)] * size[0] * size[1],
            sockets={WALLS: _OPEN, **item.sockets},
            # A back can touch no cell, so it lies at the room's edge. Nothing solid stands before a shelf.
            exclude=dict.fromkeys(backs, (_CLEAR, *pieces))
            | ({"-y": solid} if item.place == "wall" and not is_passable else {}),
            exits=(WALLS,) if is_passable else (),
            size=size,
            # To the mirror constraint a piece is its own mirror image, so that no mesh need be mirrored.
            symmetry=(_own_mirror(item),),
        )
    return modules


def _own_mirror(item: InteriorPiece) -> str:
    north, east, south, west = (
        item.sockets.get(it, item.sockets.get(WALLS, _OPEN)).name for it in ("+y", "+x", "-y", "-x")
    )
    is_diagonal = item.place == "corner" or (east != west and (north, south) == (east, west))
    return "mirror_rot270" if is_diagonal else "mirror"


def _constraints(pieces: dict[str, _Furniture]) -> Iterator[rules.Rule]:
    at_walls = [
        name for name, it in pieces.items() if it.item.place not in ("open", "pit") and not it.item.sockets
    ]
    yield rules.BorderRule(
        modules=(_CLEAR, *at_walls, *(name for name, it in pieces.items() if it.item.place in _BACKS))
    )
    for name, (item, *_) in pieces.items():
        if item.spacing > 1:
            yield rules.SeparationRule(modules=(name,), distance=item.spacing)
        if item.max_count:
            yield rules.CountRule(modules=(name,), max=item.max_count)
