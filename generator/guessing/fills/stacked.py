"""The constraints for a kit of parts that were modeled to meet exactly, on all sides of a cell."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...api import parse
from ...common.arrays import Floats
from ...common.diagnostics import GenerationError
from ...grid.modules.deriving import derive_modules
from ...grid.spec import GridSpec
from ...grid.wfc.problem import GridProblem
from ...kits.measures import shows_side
from ...kits.sockets import AIR
from ..guess import Data
from ..pieces import Piece, tidy
from .cells import Cell
from .props import Ground
from .tiling import Tiling

_SIZE = (14, 14, 5)
# As shares of a cell: how near to a face a part ends, how far it may stand out, and how well two match.
_TOUCH, _OVERHANG, _TOLERANCE = 0.004, 0.25, 0.01


def parts_of(pieces: Sequence[Piece], middle: Floats, cell: Cell) -> list[Piece]:
    """The pieces that stay within one cell, and reach a side of it."""
    reaches = {
        it: np.abs(np.array((it.low, it.high))[:, :2] - middle).max(axis=0) / cell.box - 0.5 for it in pieces
    }
    return [it for it, own in reaches.items() if -_TOUCH < own.max() < _OVERHANG]


def layer_of(parts: Sequence[Piece], cell: Cell) -> tuple[float, float] | None:
    """The heights at which a cell begins and ends, if many parts are cut off at both."""
    ends = [
        Counter(round(float(it[2]) / cell.width, 2) for it in own)
        for own in ((it.low for it in parts), (it.high for it in parts))
    ]
    many = [[height for height, count in it.items() if count >= max(0.2 * len(parts), 2)] for it in ends]
    if not all(many) or (top := max(many[1], key=ends[1].__getitem__)) - (bottom := min(many[0])) < 0.45:
        return None
    return bottom * cell.width, tidy((top - bottom) * cell.width)


def stacked_tiling(parts: Sequence[Piece], usual: Floats, bottom: float, layer: float, cell: Cell) -> Tiling:
    """The rules for such parts. Those that could never be placed, or only in mid-air, are left out."""
    covering = [it for it in parts if cell.cover_of(it, usual) > 0.97]
    is_hollow = 2 * sum(not shows_side(it.triangles) for it in covering) > len(covering)
    flat = [it.name for it in covering if it.size[2] < 0.15 * layer][:1]
    # What is inside a building, or under the ground, is never seen.
    inside = {"inside": {"empty": True, "sockets": "solid", "weight": 0.5}} if is_hollow else {}
    modules: dict[str, Data] = {"air": {"weight": 10}, **inside, **{it: {"weight": 30} for it in flat}}
    constraints: list[Data] = [{"kind": "border", "sides": ["sides", "+z"], "outside": ["air", *flat]}]
    constraints += [{"kind": "border", "sides": "-z", "outside": "inside"}] * is_hollow
    constraints += [{"kind": "patches", "modules": "inside", "share": 0.09, "size": 4}] * is_hollow
    keys = {"tolerance": tidy(_TOLERANCE * cell.width), "hollow": is_hollow}
    origin = (0.5, 0.5, 0) - np.divide((*usual, bottom), (cell.width, cell.depth, layer))
    data = {
        "kit": keys | {"origin": origin.clip(-1, 2).tolist(), "overhang": 1000},
        "build": {"cell_size": cell.width, "cell_depth": cell.depth, "cell_height": layer},
        "grid": {"size": _SIZE, "shape": "hex" if cell.lattice.walls == 6 else "square"},
    }
    placed = _placeable(parts, data | {"modules": modules, "constraints": constraints})
    verdicts = {it.name: "tile" if it.name in placed else "unused: fits nowhere" for it in parts}
    return Tiling(_SIZE, modules, constraints, verdicts, Ground(""), bottom, {}, cell.width, layer, keys)


def _placeable(parts: Sequence[Piece], data: Data) -> set[str]:
    """The parts that some cell can hold, and that lean on something."""
    names = {it.name for it in parts}
    try:
        spec = parse(data)
        assert isinstance(spec, GridSpec)
        spec = derive_modules(spec, {it.name: it.shape for it in parts}).spec
        loose = {
            it
            for it in names
            if sum(own != AIR for side, own in spec.modules[it].sockets.items() if side != "+z") < 2
        }
        loose = {it for it in loose if spec.modules[it].sockets["-z"] == AIR} - data["modules"].keys()
        problem = GridProblem(
            replace(spec, modules={name: it for name, it in spec.modules.items() if name not in loose}), 0
        )
    except GenerationError:
        # Building the level will say what is wrong.
        return names
    return set(problem.rules.modules_in(problem.wave.possible()))
