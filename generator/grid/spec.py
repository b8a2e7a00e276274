"""Every key of a grid spec, with its default and limits. Constraints are in `constraint_spec`."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeVar

from ..common.diagnostics import KeyPath
from ..common.lattice import HEX, SQUARE, Lattice, Position
from ..kits.module_spec import MODULE, Module
from ..schema.grid_values import (
    MAX_VARIANTS,
    TRANSFORMS,
    WALLS,
    Axes,
    Drawing,
    DrawingKind,
    FileName,
    LegendEntry,
    LegendEntryKind,
    Triple,
    WholeOrWord,
)
from ..schema.shared_keys import Slabs, SpecFile
from ..schema.values import (
    ByName,
    Choice,
    Flag,
    Kind,
    ListOf,
    Name,
    Number,
    Pair,
    Place,
    Schema,
    Table,
    Whole,
    array_of,
    either,
    expected,
    key,
)
from .constraint_spec import EXTENT, MAX_CELLS, Rule, RuleKind, ShareRule
from .fields.spec import MAX_FIELDS, Field
from .scatter_spec import MAX_SCATTERS, Scatter

MAX_WINDOW = 6
MAX_SAMPLE_CELLS = 2**16
MAX_CONSTRAINTS = 1000
MAX_WORLD = 10**6

Value = TypeVar("Value")


class _Quad(Kind):
    """A face of a mesh, as four vertex numbers."""

    _VERTEX = Whole(0, 4 * MAX_CELLS)

    def read(self, raw: object, place: Place) -> tuple[int, ...]:
        if not isinstance(raw, list | tuple) or len(raw) != 4:
            raise expected("a face of four vertex numbers", raw)
        return tuple(self._VERTEX.read(it, place) for it in raw)

    def write(self, value: tuple[int, ...]) -> object:
        return list(value)

    def schema(self) -> Schema:
        return array_of(self._VERTEX, 4, 4)


class _Window(Triple):
    """The size of a sample's window. A single number stands for all three axes."""

    def read(self, raw: object, place: Place) -> tuple[Any, ...]:
        return super().read([raw] * 3 if isinstance(raw, int | float) else raw, place)

    def schema(self) -> Schema:
        return either(self.item.schema(), super().schema())


@dataclass(frozen=True, kw_only=True)
class QuadMesh:
    """A mesh whose faces are the cells of a grid."""

    vertices: tuple[tuple[float, float, float], ...] = key(
        ListOf(Triple(Number(-1e6, 1e6, digits=9), 0), 4 * MAX_CELLS), "Points in meters"
    )
    faces: tuple[tuple[int, ...], ...] = key(
        ListOf(_Quad(), MAX_CELLS), "Four vertex numbers each, counterclockwise seen from above"
    )
    layers: int = key(Whole(1, MAX_CELLS), "Cells stacked on each face", 1)


@dataclass(frozen=True, kw_only=True)
class Grid:
    """The cells to fill, and the settings of the search."""

    size: Position | None = key(EXTENT, "Cells along x, y and z", None)
    shape: str = key(Choice(("square", "hex")), "The shape of a cell", "square")
    wrap: tuple[str, ...] = key(Axes(), "Axes along which the last cell is beside the first", ())
    mask: Drawing | None = key(DrawingKind(), "A dot where there is no cell, and else any letter", None)
    mesh: QuadMesh | None = key(Table(QuadMesh), "Faces to use as cells", None)
    endless: bool = key(Flag(), "It goes on along x and y for ever, and its size is that of a window", False)
    origin: tuple[int, int] = key(
        Pair(Whole(-MAX_WORLD, MAX_WORLD), "[-64, 128]"), "The first cell of an endless grid's window", (0, 0)
    )
    order: str = key(Choice(("scanline", "entropy")), "Which cell is decided next", "scanline")
    budget: int | Literal["unlimited"] | None = key(
        WholeOrWord(1, 10**12, word="unlimited"), "Search steps to take before giving up", None
    )

    @property
    def lattice(self) -> Lattice:
        """The geometry of the grid's cells."""
        return HEX if self.shape == "hex" else SQUARE

    @property
    def extent(self) -> Position:
        """The number of cells along x, y and z. The faces of a mesh count as one row."""
        if self.mesh:
            return len(self.mesh.faces), 1, self.mesh.layers
        return self.size or (size_of(self.mask) if self.mask else (1, 1, 1))


@dataclass(frozen=True, kw_only=True)
class SocketRules:
    """What a socket fits besides itself, and its symmetry if it is one for tops and bottoms."""

    fits: tuple[str, ...] = key(ListOf(Name(), 256), "Names of other sockets that it fits", ())
    symmetry: tuple[str, ...] = key(TRANSFORMS, "Transforms that leave a top or bottom profile the same", ())


@dataclass(frozen=True, kw_only=True)
class Sample:
    """An example from which the rules are learned."""

    drawing: Drawing | None = key(DrawingKind(), "The example, with one letter for each cell", None)
    image: tuple[str, ...] = key(ListOf(FileName(), 64), "The example as a PNG file for each layer", ())
    model: str = key(Choice(("overlapping", "adjacent")), "What is learned from it", "overlapping")
    window: Position = key(_Window(Whole(1, MAX_WINDOW), 1), "Size of the patches to copy", (3, 3, 3))
    symmetry: int = key(Whole(1, 8), "How many of its turns and mirror images count as examples", 1)
    wrap: tuple[str, ...] = key(Axes(), "Axes along which the example repeats", ("x", "y"))
    ground: bool = key(Flag(), "What lies at its bottom lies at the bottom of the result", False)


@dataclass(frozen=True, kw_only=True)
class GridBuild(Slabs):
    """The sizes of what is built for a grid."""

    cell_depth: float | None = key(Number(0.1, 100), "Side of an oblong cell along y, in meters", None)
    cell_height: float | None = key(Number(0.1, 100), "Height of a layer, in meters", None)

    @property
    def layer_height(self) -> float:
        """The height of a layer in meters, which is the cell size unless it is stated."""
        return self.cell_height or self.cell_size

    @property
    def cell_box(self) -> tuple[float, float, float]:
        """The size of a cell along x, y and z, in meters."""
        return self.cell_size, self.cell_depth or self.cell_size, self.layer_height

    @property
    def is_oblong(self) -> bool:
        """Whether cells differ in width and depth, so that a module cannot take a quarter turn."""
        return self.cell_depth not in (None, self.cell_size)


@dataclass(frozen=True, kw_only=True)
class GridSpec(SpecFile):
    """A grid to fill with modules. Get one from `load` or `parse`; its attributes are private."""

    grid: Grid = key(Table(Grid), "The cells to fill")
    build: GridBuild = key(Table(GridBuild), "Sizes of what is built", GridBuild())
    modules: Mapping[str, Module] = key(ByName(MODULE, MAX_VARIANTS), "What a cell can hold", {})
    sockets: Mapping[str, SocketRules] = key(
        ByName(Table(SocketRules), MAX_VARIANTS), "What sockets fit, and their symmetries", {}
    )
    legend: Mapping[str, LegendEntry] = key(
        ByName(LegendEntryKind(), MAX_VARIANTS), "What letters and colors mean", {}
    )
    sample: Sample | None = key(Table(Sample), "An example to learn the rules from", None)
    constraints: tuple[Rule, ...] = key(ListOf(RuleKind(), MAX_CONSTRAINTS), "What else must hold", ())
    scatter: Mapping[str, Scatter] = key(ByName(Table(Scatter), MAX_SCATTERS), "Props on the tiles", {})
    fields: Mapping[str, Field] = key(ByName(Table(Field), MAX_FIELDS), "Numbers that vary over the grid", {})
    # No key: what was last solved of an endless grid. The copies of a spec for other windows share it.
    worlds: dict[str, Any] = field(default_factory=dict, compare=False, repr=False)

    @cached_property
    def shares(self) -> list[tuple[KeyPath, ShareRule]]:
        """Each share that a module or a constraint asks for, after its key."""
        stated = ((name, it.share) for name, it in self.modules.items() if it.share is not None)
        own: list[tuple[KeyPath, ShareRule]] = [
            (("modules", name, "share"), ShareRule(modules=(name,), share=it)) for name, it in stated
        ]
        return own + [
            (("constraints", n), it) for n, it in enumerate(self.constraints) if isinstance(it, ShareRule)
        ]

    def sockets_named(self, words: Iterable[str]) -> set[str]:
        """The sockets that some words stand for. One that no socket has means those of a module's exits."""
        found = set[str]()
        for word in words:
            found |= {word} if word in self.socket_names else self.exit_sockets(self.named([word]))
        return found

    def exit_sockets(self, names: Iterable[str]) -> set[str]:
        """The sockets that the exits of these modules have."""
        found, lattice = set[str](), self.grid.lattice
        for module, part in ((it, part) for it in map(self.module, names) for part in it.parts):
            sockets = per_side({**module.sockets, **part.sockets}, lattice)
            exits = sides_named(module.exits if part.exits is None else part.exits, lattice)
            exits = [*range(lattice.walls)] if module.floor and not exits else exits
            found.update(it.name for side in exits if (own := sockets[side]) for it in own.each)
        return found

    @cached_property
    def socket_names(self) -> set[str]:
        """The names of all its modules' sockets."""
        tables = (
            own for it in self.modules.values() for own in (it.sockets, *(part.sockets for part in it.cells))
        )
        return {it.name for table in tables for socket in table.values() for it in socket.each}

    def module(self, name: str) -> Module:
        """The module of this name, or a plain one, since a sample may hold modules that are not stated."""
        return self.modules.get(name, _PLAIN)

    def named(self, words: Iterable[str]) -> list[str]:
        """The modules that these names and tags stand for."""
        meanings = self._meanings
        return [name for word in words for name in meanings.get(word, (word,))] if meanings else list(words)

    def sockets_fitting(self, name: str) -> set[str]:
        """The names of the sockets that one fits. A pair may be stated from either side."""
        return {name, *(b for pair in self._socket_pairs for a, b in (pair, pair[::-1]) if a == name)}

    def legend_entry(self, symbol: str) -> LegendEntry:
        """What a letter or a color stands for. One that is not in the legend is a module's name."""
        return self._legend.get(_symbol(symbol), LegendEntry(symbol))

    def is_empty(self, name: str) -> bool:
        """Whether nothing is built for a module. Unless that is stated, names such as "air" say so."""
        stated = self.module(name).empty
        return bool(re.fullmatch(r"(?i)(empty|air)([ _.-]?r?\d+)?", name)) if stated is None else stated

    @cached_property
    def mirror_images(self) -> dict[tuple[str, str], str]:
        """The mirror image of a module, by its name and the axis. A pair may be stated from either side."""
        stated = [(name, *entry) for name, module in self.modules.items() for entry in module.mirrors.items()]
        return {(b, axis): a for a, axis, b in stated} | {(a, axis): b for a, axis, b in stated}

    @cached_property
    def _socket_pairs(self) -> list[tuple[str, str]]:
        return [(name, other) for name, it in self.sockets.items() for other in it.fits]

    @cached_property
    def _legend(self) -> dict[str, LegendEntry]:
        return {_symbol(symbol): entry for symbol, entry in self.legend.items()}

    @cached_property
    def _meanings(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name, module in self.modules.items():
            for tag in module.tags:
                found.setdefault(tag, [tag] if tag in self.modules else []).append(name)
        return found


_PLAIN = Module()


def _symbol(text: str) -> str:
    """A legend's symbol as it is looked up. Case counts in a letter, but not in a color."""
    return text if len(text) == 1 else text.lower()


def size_of(drawing: Drawing) -> Position:
    """The number of a drawing's cells along x, y and z."""
    return len(drawing[0][0]), len(drawing[0]), len(drawing)


def per_side(table: Mapping[str, Value], lattice: Lattice) -> list[Value | None]:
    """A table's value for each side, by number. That of "sides" goes to each wall that is not named."""
    if (rest := table.get(WALLS)) is None:
        return list(map(table.get, lattice.sides))
    return [
        table.get(name, rest if side < lattice.walls else None) for side, name in enumerate(lattice.sides)
    ]


def sides_named(names: Iterable[str], lattice: Lattice) -> list[int]:
    """The numbers of the sides with these names, where "sides" stands for every wall."""
    return [side for side, it in enumerate(per_side(dict.fromkeys(names, True), lattice)) if it]
