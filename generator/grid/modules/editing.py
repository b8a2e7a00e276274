"""Changes to one face of a module, as an artist makes them."""

from dataclasses import replace

from ...common.lattice import Lattice, Position
from ...kits.module_spec import Module
from ...schema.grid_values import WALLS, Socket
from ..spec import per_side, sides_named
from .cells import cells_of


def stated_socket(module: Module, lattice: Lattice, at: Position, side: str) -> Socket | None:
    """The socket that a module states for one face, if it states one."""
    cells = (it for it in cells_of(module, lattice) if it.at == at)
    return next((it.sockets[lattice.sides.index(side)] for it in cells), None)


def with_socket(module: Module, lattice: Lattice, at: Position, side: str, socket: Socket | None) -> Module:
    """The module with this socket on one face. With None, the face gets its socket from its shape again."""
    parts = []
    for part, cell in zip(module.parts, cells_of(module, lattice), strict=True):
        sockets = dict(zip(lattice.sides, cell.sockets, strict=True)) | (
            {side: socket} if cell.at == at else {}
        )
        parts.append(replace(part, sockets={key: it for key, it in sockets.items() if it}))
    if _is_plain(module):
        return replace(module, sockets=parts[0].sockets)
    return replace(module, sockets={}, size=(1, 1, 1), cells=tuple(parts))


def with_exit(module: Module, lattice: Lattice, at: Position, side: str, is_exit: bool) -> Module:
    """The module with an exit added to one face, or taken from it."""
    parts, number, cells = [], lattice.sides.index(side), cells_of(module, lattice)
    has_exits = any(it.exits for it in cells)
    for part, cell in zip(module.parts, cells, strict=True):
        # The first exit of a module opens the ways between its cells.
        exits = set(cell.exits if has_exits else cell.inner)
        if cell.at == at:
            exits = exits | {number} if is_exit else exits - {number}
        parts.append(replace(part, exits=tuple(lattice.sides[it] for it in sorted(exits))))
    if _is_plain(module):
        return replace(module, exits=parts[0].exits or ())
    return replace(module, exits=(), size=(1, 1, 1), cells=tuple(parts))


def exclusions(module: Module, lattice: Lattice) -> dict[str, list[str]]:
    """The sides on which each name or tag is forbidden. All the walls count as one side."""
    found: dict[str, list[str]] = {}
    for side, words in zip(lattice.sides, per_side(module.exclude, lattice), strict=True):
        for word in words or ():
            found.setdefault(word, []).append(side)
    walls = list(lattice.sides[: lattice.walls])
    return {
        word: [WALLS, *sides[lattice.walls :]] if sides[: lattice.walls] == walls else sides
        for word, sides in found.items()
    }


def with_exclusion(module: Module, lattice: Lattice, word: str, sides: set[str]) -> Module:
    """The module with a name or tag forbidden on these sides and on no other."""
    chosen, table = sides_named(sides, lattice), {}
    for side, words in enumerate(per_side(module.exclude, lattice)):
        if kept := (*(it for it in words or () if it != word), *[word] * (side in chosen)):
            table[lattice.sides[side]] = kept
    return replace(module, exclude=table)


def _is_plain(module: Module) -> bool:
    return len(module.parts) == 1 and not module.cells
