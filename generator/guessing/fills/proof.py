"""Tries the guessed rules on a few seeds, and drops the constraints that a kit's tiles cannot meet."""

from itertools import combinations

from ...api import generate, parse
from ...common.diagnostics import GenerationError
from ..guess import Data
from .cells import Cell
from .tiling import Tiling

_SEEDS, _STEPS_PER_CELL, _MOST_DROPPED = (1, 2, 3), 12, 2


def proven(tiling: Tiling, grid: Data, cell: Cell) -> Tiling:
    """The tiling with as many of its constraints as leave it solvable."""
    x, y, z = tiling.size
    data = {
        "grid": grid | {"budget": _STEPS_PER_CELL * x * y * z},
        "modules": tiling.modules,
        "sockets": tiling.sockets,
    }
    # Any oblong cell forbids quarter turns.
    data["build"] = {"cell_depth": 3} if cell.depth != cell.width else {}
    stated = list(tiling.constraints)
    # The later ones matter less.
    for dropped in (it for count in range(_MOST_DROPPED + 1) for it in combinations(stated[::-1], count)):
        if _is_solvable(data | {"constraints": (kept := [it for it in stated if it not in dropped])}):
            return tiling._replace(constraints=kept)
    return tiling._replace(constraints=[])


def _is_solvable(data: Data) -> bool:
    try:
        return all(generate(parse(data), it) for it in _SEEDS)
    except GenerationError:
        return False
