"""Walls, arches, towers, stairs and bridges for cells 4 m wide and 4.8 m high.

One walks at `_DECK` above a cell's bottom, which leaves room for a bridge's arch. Only the cores of the
pieces touch the cell's faces, so their sockets do not depend on single stones.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...common.lattice import SQUARE
from ..module_spec import Part
from .meadow import tree
from .modeler import PAVING, STONES, UPRIGHT, StarterPiece, arch, turned

_HEIGHT, _DECK, _SPRING = 4.8, 1.4, 0.1
# Half widths.
_TOWER, _WAY, _LANE, _WALL = 1.6, 1.2, 0.95, 0.3
_WALL_TOP, _PARAPET, _RISER = 4.4, 0.55, 0.2
_BRICK = (0.8, 0.4)
_OLD = (*STONES, *STONES, "Moss")
# Sides with exits, and weights as a top and as a gate. Each exit calls for a further tower, so few must win.
_LAYOUTS = {
    "end": ((0,), 3, 0.5),
    "straight": ((0, 2), 1, 0.4),
    "bend": ((0, 1), 1.5, 0.5),
    "tee": ((0, 1, 2), 0.6, 0.2),
}
_SPAN = {"tags": ("span",), "exclude": {"+x": ("span",), "-x": ("span",)}}


def pieces() -> Iterator[StarterPiece]:
    """Build the pieces of the Ruins set."""
    yield from _open_ground()
    yield from _walls()
    yield from _towers()
    yield from _bridges()
    yield from _stairs()


def _exits(sides: Sequence[int]) -> tuple[str, ...]:
    return tuple(SQUARE.sides[it] for it in sides)


def _ground(
    name: str, weight: float, sides: Sequence[int] = (), cells: int = 1, **settings: Any
) -> StarterPiece:
    piece = StarterPiece(name, weight=weight, exits=_exits(sides), **{"tags": ("ground",), **settings})
    piece.box((-2, 4 * cells - 2), (-2, 2), (0, _DECK - 0.25), "Earth")
    piece.box((-2, 4 * cells - 2), (-2, 2), (_DECK - 0.25, _DECK), "Grass")
    return piece


def _open_ground() -> Iterator[StarterPiece]:
    yield _ground("grass", 24, range(4))
    yield (stones := _ground("grass_stones", 8, range(4)))
    stones.rocks(7, 1.6, _DECK, 0.2, _OLD)
    yield (court := _ground("court", 1, range(4), anchor=True, tags=("ground", "landmark")))
    court.clad(shapely.Point(0, 0).buffer(1.85, quad_segs=3), _DECK, (0.8, 0.6), ("Trim", "Stone Light"))
    yield (columns := _ground("columns", 1.5, range(4)))
    columns.clad(shapely.box(-1.9, -1.9, 1.9, 1.9), _DECK, (1, 1), ("Stone Light", "Stone", "Moss"))
    for turn, tall in enumerate((2.9, 0.9, 2.1, 1.4)):
        with columns.within(turned(90 * turn) @ turned(0, 1.4, 1.4, _DECK)):
            columns.block(0.4, (0, 0.3), "Stone Light")
            columns.lathe([(0.33, 0.3), (0.28, tall)], "Trim")
    yield (grove := _ground("grove", 8))
    for x, y, size in ((-0.5, -0.4, 3.3), (0.95, 0.9, 2.3)):
        tree(grove, x, y, _DECK, size)


def _wall_arm(piece: StarterPiece, side: int, start: float, tops: Sequence[float] = ()) -> None:
    """Add a wall from `start` to the cell's face, which it meets at full height."""
    cuts = np.linspace(start, 2, len(tops) + 2).tolist()
    steps = [
        shapely.box(a, _DECK, b, top) for a, b, top in zip(cuts, cuts[1:], (*tops, _WALL_TOP), strict=False)
    ]
    with piece.within(turned(90 * side)):
        piece.masonry(shapely.union_all(steps), _WALL, _BRICK, _OLD)


def _walls() -> Iterator[StarterPiece]:
    whole = shapely.box(-2, _DECK, 2, _WALL_TOP)
    breach = shapely.union_all(
        [shapely.box(-1.2, 3.6, 1.6, 5), shapely.box(-0.8, 2.8, 0.8, 5), shapely.box(-0.4, 2.4, 0.4, 5)]
    )
    windows = shapely.union_all([arch(0.45, 2.4, 3.4, 0.45, x) for x in (-0.9, 0.9)])
    for name, weight, hole, sides in (
        ("wall_breached", 1.5, breach, ()),
        ("wall_windows", 1.5, windows, ()),
        ("wall_arch", 2, arch(1.1, 0, 3.3, 0.75), (1, 3)),
    ):
        yield (wall := _ground(name, weight, sides))
        wall.masonry(whole.difference(hole), _WALL, _BRICK, _OLD)
    yield (corner := _ground("wall_corner", 0.6))
    corner.block(0.5, (_DECK, _WALL_TOP + 0.15), "Stone Light")
    corner.block(0.6, (_WALL_TOP + 0.15, _WALL_TOP + 0.3), "Trim")
    for side in (0, 1):
        _wall_arm(corner, side, 0.5)
    yield (end := _ground("wall_end", 0.3))
    _wall_arm(end, 0, -1.2, (2.0, 2.8, 3.6))
    end.rocks(6, 1.3, _DECK, 0.35, _OLD)


def _shaft(piece: StarterPiece, bottom: float, top: float, gates: Sequence[int] = ()) -> None:
    """Add a tower's body. It is solid, or hollow between the deck and a vault if it has gates."""
    vault = _HEIGHT - 0.4
    for low, high in [(bottom, _DECK), (vault, top)] if gates else [(bottom, top)]:
        if low < high:
            piece.block(_TOWER, (low, high), "Mortar", "Stone Dark")
    for side in range(4):
        opening = arch(0.92, _DECK, 3.45, 0.75) if side in gates else arch(0.25, 2.4, 3.4, 0.25)
        face = shapely.box(-_TOWER, bottom, _TOWER, top).difference(opening)
        with piece.within(turned(90 * side + 90) @ UPRIGHT):
            piece.clad(face, _TOWER, _BRICK, _OLD)
            if gates:
                core = shapely.box(-_TOWER, _DECK, _TOWER - 0.3, vault).difference(opening)
                piece.prism(core, (_TOWER - 0.3, _TOWER), "Stone Dark")
            elif top > 4:
                piece.prism(opening, (_TOWER, _TOWER + 0.01), "Depths")


def _landing(piece: StarterPiece, start: float, end: float, z: float = 0) -> None:
    """A level stretch of walkway along x."""
    piece.box((start, end), (-_WAY, _WAY), (z + _SPRING, z + _DECK), "Stone", "Paving")
    for y in (-_WAY, _LANE):
        piece.box((start, end), (y, y + _WAY - _LANE), (z + _DECK, z + _DECK + _PARAPET), "Stone", "Trim")


def _towers() -> Iterator[StarterPiece]:
    for name, weight, arms in (
        ("tower_foot", 0.6, ()),
        ("tower_foot_wall", 1, (0, 2)),
        ("tower_foot_corner", 1.5, (0, 1)),
    ):
        gates = () if arms else range(4)
        yield (foot := _ground(name, weight, gates))
        _shaft(foot, _DECK, _HEIGHT, gates)
        for side in arms:
            _wall_arm(foot, side, _TOWER)
    yield (shaft := StarterPiece("tower", weight=2))
    _shaft(shaft, 0, _HEIGHT)
    for name, (sides, as_top, as_gate) in _LAYOUTS.items():
        top = StarterPiece(
            f"top_{name}",
            weight=as_top,
            exits=_exits(sides),
            anchor=name == "end",
            tags=("landmark",) * (name == "end"),
        )
        _platform(top, sides)
        gate = StarterPiece(f"gate_{name}", weight=as_gate, exits=_exits(sides))
        _shaft(gate, 0, _HEIGHT, sides)
        for piece in (top, gate):
            for side in sides:
                with piece.within(turned(90 * side)):
                    _landing(piece, 1.8 if piece is top else _TOWER, 2)
            yield piece
    yield (roof := StarterPiece("tower_roof", weight=2))
    roof.block(_TOWER, (0, 0.4), "Stone Light")
    roof.block(1.9, (0.4, 1.0), "Roof", taper=0.62)
    roof.block(1.9 * 0.62, (1.0, 3.6), "Roof", taper=0.03)
    roof.lathe([(0.04, 3.5), (0.14, 3.8), (0.01, 4.2)], "Gold", sides=4)
    yield (stump := StarterPiece("tower_stump", weight=1.5))
    stump.block(_TOWER, (0, 0.2), "Stone Dark", "Moss")
    stump.rocks(5, 0.8, 0.2, 0.3, _OLD)
    for side, tops in enumerate(((2.4, 2.0, 1.2), (0.8, 0.4, 0.4), (0.4, 0.8, 1.2), (1.6, 2.4, 2.8))):
        steps = [
            shapely.box(x, 0.2, end, top)
            for x, end, top in zip((-1.6, -0.8, 0.4), (-0.8, 0.4, 1.2), tops, strict=True)
        ]
        with stump.within(turned(90 * side) @ turned(0, 0, 0.2 - _TOWER)):
            stump.masonry(shapely.union_all(steps), 0.2, _BRICK, _OLD)


def _platform(piece: StarterPiece, sides: Sequence[int]) -> None:
    _shaft(piece, 0, 0.8)
    piece.block(_TOWER, (0.8, 1.1), "Stone Light", taper=1.8 / _TOWER)
    piece.block(1.8, (1.1, _DECK), "Stone Light", "Mortar")
    piece.clad(shapely.box(-1.8, -1.8, 1.8, 1.8), _DECK, (0.9, 0.6), PAVING, relief=0.03)
    for side in range(4):
        with piece.within(turned(90 * side)):
            piece.box((1.2, 1.85), (1.2, 1.85), (_DECK, _DECK + 1.1), "Stone Light", "Trim")
            if side not in sides:
                piece.box((1.5, 1.8), (-1.2, 1.2), (_DECK, _DECK + _PARAPET), "Stone", "Trim")
                piece.box((1.5, 1.8), (-0.4, 0.4), (_DECK + _PARAPET, _DECK + 1), "Stone Light", "Trim")


def _flanks(piece: StarterPiece, outline: BaseGeometry) -> None:
    for y in (-1, 1):
        with piece.within(turned(0, 0, y * (_WAY + _LANE) / 2)):
            piece.masonry(outline, (_WAY - _LANE) / 2, _BRICK, _OLD)


def _bridges() -> Iterator[StarterPiece]:
    for cells, name in ((1, "bridge"), (2, "bridge_long")):
        end = 4 * cells - 2
        parts = [Part(at=(n, 0, 0), exits=("+x", "-x")) for n in range(cells)]
        yield (bridge := StarterPiece(name, weight=4, cells=tuple(parts), **_SPAN))
        span = arch(2 * cells - 0.2, 0, _SPRING, 1.0, 2 * cells - 2)
        with bridge.within(UPRIGHT):
            bridge.prism(shapely.box(-2, _SPRING, end, _DECK).difference(span), (-_LANE, _LANE), "Mortar")
        _flanks(bridge, shapely.box(-2, _SPRING, end, _DECK + _PARAPET).difference(span))
        bridge.clad(shapely.box(-2, -_LANE, end, _LANE), _DECK, (0.8, _LANE), PAVING, relief=0.03)


def _stairs() -> Iterator[StarterPiece]:
    parts = (
        Part(at=(0, 0, 0), exits=("-x", "+x")),
        Part(at=(1, 0, 0), exits=("-x", "+z")),
        Part(at=(1, 0, 1), exits=("-z", "+x")),
        Part(at=(0, 0, 1), exits=()),
    )
    grounded = _ground("stair", 1.2, cells=2, tags=("ground", "span"), exclude={"+x": ("span",)})
    grounded.settings = replace(grounded.settings, cells=parts)
    flying = StarterPiece("stair_flying", weight=3, cells=parts, **_SPAN)
    start, end, count = -1.6, 5.6, round(_HEIGHT / _RISER)
    tread = (end - start) / count
    steps = [(start + (n + back) * tread, _DECK + (n + 1) * _RISER) for n in range(count) for back in (0, 1)]
    rail = [
        (start, _DECK + _PARAPET),
        (start + 0.1, _DECK + _PARAPET + 0.2),
        (end - 0.3, _DECK + _HEIGHT + _PARAPET),
        (end, _DECK + _HEIGHT + _PARAPET),
    ]
    bow = [
        (start + (end - start) * it, _SPRING + _HEIGHT * (1.55 * it - 0.55 * it * it))
        for it in np.linspace(1, 0, 9).tolist()
    ]
    for piece, underside in ((grounded, [(end, _DECK), (start, _DECK)]), (flying, bow)):
        hole = arch(1.2, 0, 2.8, 1.2, 3.6) if piece is grounded else shapely.Polygon()
        with piece.within(UPRIGHT):
            piece.prism(
                shapely.Polygon([*steps, *underside]).difference(hole), (-_LANE, _LANE), "Paving Dark"
            )
        for x, z in steps[::2]:
            piece.box(
                (x - 0.02, x + tread - 0.06),
                (-_LANE, _LANE),
                (z - 0.04, z + 0.02),
                piece.random.pick(("Trim", "Stone Light")),
            )
        _flanks(piece, shapely.Polygon([*rail, *underside]).difference(hole))
        _landing(piece, end, 6, _HEIGHT)
    _landing(flying, -2, start)
    yield from (grounded, flying)
