"""What the rules let stand beside a module."""

import numpy as np

from ...common.arrays import Floats
from ...common.matrices import transform_matrix
from ..cells import part_centers, step_to
from ..level import Tile
from ..spec import Grid, GridSpec
from ..wfc.bits import numbers_in
from ..wfc.problem import rules_alone
from .cells import cells_of


def fitting(spec: GridSpec, name: str) -> dict[str, list[tuple[str, str, Floats]]]:
    """List what may stand beside each face of a module.

    Each entry is a module, its transform, and the meters from this module's first cell to that one's.
    """
    lattice, module = spec.grid.lattice, spec.module(name)
    rules, found = (
        rules_alone(spec, Grid(size=(3, 3, min(spec.grid.extent[2], 3)), shape=spec.grid.shape)),
        {},
    )
    cells = cells_of(module, lattice)
    for cell in cells:
        own = rules.by_tile.get(Tile(name, part=cell.at if len(cells) > 1 else None), 0)
        for side in range(len(lattice.sides) if spec.grid.extent[2] > 1 else lattice.walls):
            if side in cell.inner:
                continue
            beside = {
                rules.tiles[neighbor]: None
                for variant in numbers_in(own)
                for neighbor in numbers_in(rules.beside(variant, side))
            }
            step = _step(spec, side) + _from_first(spec, name, cell.at)
            found[lattice.sides[side] + (f" at {list(cell.at)}" if len(cells) > 1 else "")] = [
                (
                    other,
                    turn,
                    step
                    - transform_matrix(lattice, lattice.transforms.index(turn))[:3, :3]
                    @ _from_first(spec, other, part),
                )
                for other, turn, part in beside
            ]
    return found


def _step(spec: GridSpec, side: int) -> Floats:
    x, y, z = spec.grid.lattice.step(side)
    return np.asarray(step_to(spec, np.array([(x + y // 2 if spec.grid.shape == "hex" else x, y, z)]))[0])


def _from_first(spec: GridSpec, name: str, at: tuple[int, int, int] | None) -> Floats:
    module = spec.module(name)
    centers = part_centers(spec, module)
    return np.asarray(centers[[it.at for it in module.parts].index(at) if at else 0] - centers[0])
