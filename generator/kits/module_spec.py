"""The keys of a module. A kit's piece may carry them, and a grid spec may override them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product
from typing import Any

from ..common.lattice import Position
from ..schema.grid_values import (
    MODULES,
    SIDE,
    TRANSFORM,
    TRANSFORMS,
    BySide,
    FileName,
    HexColor,
    Socket,
    SocketKind,
    Triple,
)
from ..schema.shared_keys import Vector
from ..schema.values import ByName, Flag, ListOf, Name, Number, Place, Table, Whole, key, keys_of

MAX_MODULE_SIDE = 8
_SOCKETS = BySide(SocketKind())
_EXITS = ListOf(SIDE, 16)


class _ModuleKind(Table):
    """A module's table, which remembers the keys that were stated, even at their defaults."""

    def read(self, raw: object, place: Place) -> Any:
        module = super().read(raw, place)
        assert isinstance(raw, Mapping)
        given = {str(name).casefold() for name, value in raw.items() if value is not None}
        return replace(module, stated=frozenset(given & set(keys_of(Module))))

    def write(self, value: "Module") -> dict[str, object]:
        keys = {name: it for name, it in keys_of(Module).items() if name in value.stated}
        held = {name: getattr(value, it.attribute) for name, it in keys.items()}
        return super().write(value) | {
            name: keys[name].kind.write(it) for name, it in held.items() if it is not None
        }


@dataclass(frozen=True, kw_only=True)
class Part:
    """One cell of a module that lists its cells."""

    at: Position = key(Triple(Whole(-MAX_MODULE_SIDE, MAX_MODULE_SIDE), 0), "Where the cell is in the module")
    sockets: Mapping[str, Socket] = key(_SOCKETS, "Sockets that differ from the module's", {})
    exits: tuple[str, ...] | None = key(_EXITS, "Sides by which a path leaves this cell", None)


@dataclass(frozen=True, kw_only=True)
class Module:
    """What a cell of a grid can hold, with the rules for its neighbors."""

    weight: float = key(Number(0, 1e6), "How often the module is chosen, relative to the others", 1.0)
    share: float | None = key(
        Number(0, 1), "The share of the cells that it gets, where the rules allow", None
    )
    neighbors: Mapping[str, tuple[str, ...]] = key(BySide(MODULES), "What may stand on each side", {})
    sockets: Mapping[str, Socket] = key(_SOCKETS, "The profile of each side", {})
    exclude: Mapping[str, tuple[str, ...]] = key(BySide(MODULES), "What may not stand on each side", {})
    transforms: tuple[str, ...] = key(TRANSFORMS, "How a module with sockets may be turned", ("rotate",))
    symmetry: tuple[str, ...] | None = key(TRANSFORMS, "Transforms that leave it looking the same", None)
    mirrors: Mapping[str, str] = key(ByName(Name(), 2), "Its mirror image along x and along y", {})
    size: Position = key(Triple(Whole(1, MAX_MODULE_SIDE), 1), "Cells that the module spans", (1, 1, 1))
    cells: tuple[Part, ...] = key(ListOf(Table(Part), MAX_MODULE_SIDE**3), "Its cells one by one", ())
    offset: Vector = key(Triple(Number(-1000, 1000), 0), "Meters to move its piece by", (0.0, 0.0, 0.0))
    exits: tuple[str, ...] = key(_EXITS, "Sides that a path leaves by", ())
    tags: tuple[str, ...] = key(ListOf(Name(), 16), "Words that stand for it in lists of modules", ())
    empty: bool | None = key(Flag(), "Nothing is built for it", None)
    floor: bool = key(Flag(), "It is a floor of the walled blockout, with exits on all its walls", False)
    anchor: bool = key(Flag(), "It gets an anchor where it is placed", False)
    color: str | None = key(HexColor(), "The color of its box and of its cell in the plan", None)
    height: float = key(Number(0.01, 1), "The share of the cell's height that its box fills", 1.0)
    image: str | None = key(FileName(), "A PNG file that shows it in the plan", None)
    image_transform: str = key(TRANSFORM, "How that image is turned and mirrored", "identity")
    # The keys that the spec gives, which win over what is set on a kit's piece.
    stated: frozenset[str] = field(default=frozenset(), compare=False)

    @property
    def parts(self) -> tuple[Part, ...]:
        """The module's cells. The first is the one that counts as the module."""
        return self.cells or _block_of(self.size)

    @property
    def is_turned(self) -> bool:
        """Whether turned and mirrored variants are derived from the module."""
        return not self.neighbors and bool(self.sockets or any(part.sockets for part in self.cells))


@cache
def _block_of(size: Position) -> tuple[Part, ...]:
    return tuple(Part(at=(x, y, z)) for x, y, z in product(*map(range, size)))


MODULE = _ModuleKind(Module)
