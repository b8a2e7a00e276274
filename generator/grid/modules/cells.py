"""A module cell by cell, as it is drawn: each side's socket, the exits, and where its cells meet."""

from typing import NamedTuple

from ...common.lattice import Lattice, Position
from ...kits.module_spec import Module
from ...schema.grid_values import Socket
from ..spec import per_side, sides_named


class ModuleCell(NamedTuple):
    """One cell of a module, with its sockets and exits by side.

    `inner` maps each side that lies within the module to the `at` of the cell beyond it.
    """

    at: Position
    sockets: list[Socket | None]
    exits: list[int]
    inner: dict[int, Position]


def cells_of(module: Module, lattice: Lattice) -> list[ModuleCell]:
    """The cells of a module as it is drawn, in the order of its parts."""
    shared = per_side(module.sockets, lattice)
    exits = list(range(lattice.walls)) if module.floor else []
    exits = sides_named(module.exits, lattice) if module.exits else exits
    if len(module.parts) == 1 and not module.cells:
        return [ModuleCell((0, 0, 0), shared, exits, {})]
    places = {lattice.axial(part.at): part.at for part in module.parts}
    found = []
    for part in module.parts:
        x, y, z = lattice.axial(part.at)
        beyond = ((x + dx, y + dy, z + dz) for dx, dy, dz in map(lattice.step, range(len(lattice.sides))))
        inner = {side: places[place] for side, place in enumerate(beyond) if place in places}
        own = per_side(part.sockets, lattice)
        sockets = [None if side in inner else own[side] or it for side, it in enumerate(shared)]
        through = sorted({*exits, *inner}) if exits else []
        own_exits = through if part.exits is None else sides_named(part.exits, lattice)
        found.append(ModuleCell(part.at, sockets, own_exits, inner))
    return found
