"""The modules and constraints of a terrain of blocks, in which no top is buried and nothing floats."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...common.arrays import Floats, unit
from ...kits.views import hits_at
from ..guess import Data, lean
from ..pieces import SAME_COLOR, Piece, color_gap, hue_of, is_near
from .cells import Cell, base_of
from .props import Ground
from .tiling import Tiling

_SIZE = (16, 16, 5)
# A side that is whole may face anything. One that is rounded or cut off faces only air.
_WHOLE, _OPEN, _AIR = "whole", "open>", ["whole", "open<"]


class _Block(NamedTuple):
    """A block, with whether each side of it is whole. A `cap` has a top of its own color, such as grass."""

    piece: Piece
    whole: list[bool]
    is_cap: bool


def is_block(piece: Piece, cell: Cell) -> bool:
    """Whether a tile is a solid with a level top, at least a third as high as it is wide."""
    view = piece.above
    is_level = np.abs(view.heights[view.is_seen] - piece.high[2]) < 0.03 * cell.width
    return bool(
        is_level.mean() > 0.55 and piece.size[2] > 0.33 * cell.width and piece.front.is_seen.mean() > 0.75
    )


def terrain_tiling(
    pieces: Sequence[Piece], middles: Mapping[Piece, Floats], usual: Floats, cell: Cell
) -> Tiling:
    """The rules for a kit whose tiles are blocks. `middles` has those that cover a cell."""
    full = [it for it in middles if is_block(it, cell)]
    layer, bottom = np.median([(it.size[2], it.low[2]) for it in full], axis=0).tolist()
    blocks, verdicts = [], {}
    for piece in sorted(pieces, key=lambda it: not is_near(it.size[2], layer)):
        middle, (low, high) = middles.get(piece, usual), base_of(piece)
        is_wide = (piece.size[:2] > 0.5 * cell.box).all() and piece.size[2] < 1.3 * layer
        if not (is_wide and (is_block(piece, cell) or piece in middles)):
            continue
        verdicts[piece.name] = "spare tile"
        stands = ((high - low) > 0.9 * cell.box).all() and (piece.size[:2] < 1.5 * cell.box).all()
        if stands and cell.cover_of(piece, middle) > 0.9 and piece.size[2] > 0.4 * layer:
            is_low = piece.triangles[:, :, 2].min(axis=1) < piece.low[2] + 0.1 * layer
            is_cap = color_gap(piece.top_color, piece.face_colors[is_low].mean(axis=0)) > 1.5 * SAME_COLOR
            block = _Block(piece, _whole_sides(piece, middle, cell), is_cap)
            blocks += [block] if any(block.whole) and (is_cap or is_near(piece.size[2], layer)) else []
    cubes = [it for it in blocks if all(it.whole)] or [_Block(full[0], [True] * cell.lattice.walls, False)]
    lowland = min(
        (it for it in cubes if it.is_cap), key=lambda it: hue_of(it.piece.top_color) != "green", default=None
    )
    filler = next((it for it in cubes if not it.is_cap), cubes[0])
    peak = next(
        (
            it
            for it in cubes
            if lowland and it.is_cap and hue_of(it.piece.top_color) == "white" and it is not lowland
        ),
        None,
    )
    bare = not lowland or filler is lowland
    modules: dict[str, Data] = {
        "air": {"weight": 1000, "sockets": {"sides": _AIR, "+z": "air", "-z": ["air", "top"]}},
        filler.piece.name: {
            "weight": 0.01,
            "tags": ["land", "ground"] if bare else ["land"],
            "sockets": {"sides": _WHOLE, "+z": ["solid", "top"] if bare else "solid", "-z": "solid"},
        },
    }
    verdicts[filler.piece.name] = "tile: filler"
    for tag, cap in (("ground", lowland), ("peak", peak)):
        forms: dict[int, _Block] = {}
        for block in (it for it in (cap, *blocks) if cap and it and it.is_cap and it is not filler):
            if cap and color_gap(block.piece.top_color, cap.piece.top_color) < SAME_COLOR:
                forms.setdefault(sum(block.whole), block)
        for block in forms.values():
            names = cell.lattice.sides
            sides = {"sides": _WHOLE} | {names[n]: _OPEN for n, it in enumerate(block.whole) if not it}
            sockets = sides | {"+z": "top", "-z": "solid"}
            modules[block.piece.name] = lean(
                {"weight": 1 if all(block.whole) else 8, "tags": ["land", tag], "sockets": sockets}
            )
            verdicts[block.piece.name] = f"tile: {tag}"
    constraints: list[Data] = [
        {"kind": "layers", "modules": "air", "min": 1},
        {"kind": "border", "sides": "+z", "outside": "air"},
        {"kind": "patches", "modules": "land", "share": 0.42, "size": 9},
    ]
    if peak:
        constraints += [
            {"kind": "layers", "modules": "ground", "max": -3},
            {"kind": "layers", "modules": "peak", "min": -2},
        ]
    lifts = {it.name: bottom - float(it.low[2]) for it in pieces if it.name in modules}
    return Tiling(
        _SIZE,
        modules,
        constraints,
        verdicts,
        Ground("ground", peak="peak" * bool(peak)),
        bottom,
        {},
        cell.width,
        layer,
        lifts=lifts,
    )


def _whole_sides(piece: Piece, middle: Floats, cell: Cell) -> list[bool]:
    """Whether the foot of a block runs along all of each side."""
    starts, ends = cell.ring, np.roll(cell.ring, -1, axis=0)
    inward = unit(ends - starts)[:, ::-1] * (-1, 1) * 0.03 * cell.width
    points = (
        starts[:, None] + (ends - starts)[:, None] * np.linspace(0.035, 0.965, 7)[:, None] + inward[:, None]
    )
    is_low = piece.triangles[:, :, 2].max(axis=1) < piece.low[2] + 0.1 * piece.size[2]
    # A block that is open below is judged by its top.
    triangles = piece.triangles[is_low] if is_low.any() else piece.triangles
    is_hit = np.zeros(points.shape[:2], bool)
    is_hit.flat[hits_at(triangles, points.reshape(-1, 2) + middle + 1.3e-4)[0]] = True
    whole: list[bool] = is_hit.all(axis=1).tolist()
    return whole
