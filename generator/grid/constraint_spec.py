"""The keys of each kind of constraint in a grid spec."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..common.diagnostics import listed
from ..common.lattice import Position
from ..schema.grid_values import MAX_VARIANTS, MODULES, SIDE, TRANSFORM, WALLS, Drawing, DrawingKind, Triple
from ..schema.values import (
    Choice,
    Flag,
    Kind,
    ListOf,
    Name,
    Number,
    Place,
    Rejected,
    Schema,
    Table,
    Whole,
    either,
    expected,
    key,
)
from .fields.spec import POINTS, Point

MAX_CELLS = 2**20
MAX_SEPARATION = 64
SHAPES = ("any", "tree", "loop", "no_dead_ends")

EXTENT = Triple(Whole(1, MAX_CELLS), 1)
_COORDINATE = Whole(-MAX_CELLS, MAX_CELLS)
_CELL = Triple(_COORDINATE, 0)
_SOCKETS = ListOf(Name(), 256)
_ABOUT_SOCKETS = "Only the exits with these sockets count. A module stands for the sockets of its exits"


@dataclass(frozen=True, kw_only=True)
class Rule:
    """A constraint as the spec states it. A negative coordinate counts from the far end, which is -1."""


@dataclass(frozen=True, kw_only=True)
class RegionRule(Rule):
    """A constraint on some modules in one cell or in a box of cells."""

    modules: tuple[str, ...] = key(MODULES, "Names or tags of modules", ())
    at: Position | None = key(_CELL, "The one cell that this is about", None)
    start: Position = key(_CELL, "One corner of the box of cells", (0, 0, 0), "from")
    end: Position = key(Triple(_COORDINATE, -1), "The opposite corner, which is included", (-1, -1, -1), "to")

    def box(self, size: Position) -> tuple[range, ...]:
        """The region's range along each axis, in a grid of this size."""
        ends = zip(self.at or self.start, self.at or self.end, size, strict=True)
        return tuple(range(min(a % n, b % n), max(a % n, b % n) + 1) for a, b, n in ends)


@dataclass(frozen=True, kw_only=True)
class PinRule(RegionRule):
    """Allows only some modules in a region."""

    transform: str | None = key(TRANSFORM, "How the module is turned and mirrored", None)
    drawing: Drawing | None = key(DrawingKind(), "A letter for each pinned cell and a dot for the rest", None)


@dataclass(frozen=True, kw_only=True)
class BanRule(RegionRule):
    """Keeps some modules out of a region."""


@dataclass(frozen=True, kw_only=True)
class CountRule(RegionRule):
    """Keeps the number of some modules in a region within limits."""

    min: int = key(Whole(0, MAX_CELLS), "Fewest times that the modules appear", 0)
    max: int = key(Whole(0, MAX_CELLS), "Most times that the modules appear", MAX_CELLS)


@dataclass(frozen=True, kw_only=True)
class BorderRule(Rule):
    """Limits what stands at the edges of the grid."""

    sides: tuple[str, ...] = key(ListOf(SIDE, 16), "Which borders", (WALLS,))
    modules: tuple[str, ...] = key(MODULES, "The cells at the border hold one of these", ())
    outside: tuple[str, ...] = key(MODULES, "The cells at the border fit one of these beyond it", ())


@dataclass(frozen=True, kw_only=True)
class LayersRule(Rule):
    """Keeps some modules to a range of layers."""

    modules: tuple[str, ...] = key(MODULES, "Names or tags of modules")
    min: int = key(_COORDINATE, "Lowest layer for the modules", 0)
    max: int = key(_COORDINATE, "Highest layer for the modules", -1)


@dataclass(frozen=True, kw_only=True)
class SeparationRule(Rule):
    """Keeps some modules apart."""

    modules: tuple[str, ...] = key(MODULES, "Names or tags of modules")
    others: tuple[str, ...] = key(MODULES, "What they keep away from, if not from each other", ())
    distance: int = key(Whole(1, MAX_SEPARATION), "Fewest steps from cell to cell between two of them")


@dataclass(frozen=True, kw_only=True)
class MirrorRule(Rule):
    """Makes one half of the grid the mirror image of the other."""

    axis: str = key(Choice(("x", "y")), "The axis that the mirror reverses", "x")


@dataclass(frozen=True, kw_only=True)
class ConnectedRule(Rule):
    """Joins all cells with exits into one network."""

    ends: tuple[Position, ...] = key(ListOf(_CELL, 1000), "Cells that the network must reach", ())
    min_cells: int = key(Whole(1, MAX_CELLS), "Fewest cells in the network", 1)
    sockets: tuple[str, ...] = key(_SOCKETS, _ABOUT_SOCKETS, ())
    shape: str = key(Choice(SHAPES), "Whether it is a tree, one closed loop, or has no dead end", SHAPES[0])
    borders: tuple[str, ...] = key(ListOf(SIDE, 16), "It leaves the grid by each of these sides", ())
    minimal: bool = key(Flag(), "Lay only the ways that something else asks for", False)


@dataclass(frozen=True, kw_only=True)
class RouteRule(Rule):
    """Lays a road or a river along a line."""

    points: tuple[Point, ...] = key(POINTS, "The points of the line, in cell widths from the grid's corner")
    layer: int = key(_COORDINATE, "The layer that it lies on", 0)
    sockets: tuple[str, ...] = key(_SOCKETS, _ABOUT_SOCKETS, ())


@dataclass(frozen=True, kw_only=True)
class StraightRule(Rule):
    """Limits how far a way runs straight on."""

    longest: int = key(Whole(1, 64), "Most cells in a row that a way passes straight through", 4)
    sockets: tuple[str, ...] = key(_SOCKETS, _ABOUT_SOCKETS, ())


@dataclass(frozen=True, kw_only=True)
class SupportRule(Rule):
    """Lets nothing float."""

    modules: tuple[str, ...] = key(MODULES, "What needs support; else all that is not empty", ())
    on: tuple[str, ...] = key(MODULES, "What it may stand on; else all that is not empty", ())
    reach: int = key(Whole(0, 8), "Cells by which it may hang out from what stands on something", 0)


@dataclass(frozen=True, kw_only=True)
class ShareRule(Rule):
    """Gives some modules a share of the cells, as far as all other rules allow."""

    modules: tuple[str, ...] = key(MODULES, "Names or tags of modules")
    share: float = key(Number(0, 1), "The share of the cells that they get", 0.2)


@dataclass(frozen=True, kw_only=True)
class ZoneRule(Rule):
    """Puts some modules where a field is high, as far as all other rules allow."""

    modules: tuple[str, ...] = key(MODULES, "Names or tags of modules")
    field: str = key(Name(), "The field whose number is the chance that a cell holds them")
    chance: float = key(Number(0, 1), "What that number is multiplied by", 1.0)
    only: bool = key(Flag(), "Keep them out of the other cells", False)


@dataclass(frozen=True, kw_only=True)
class GroundRule(Rule):
    """Fills each column up to the height of a field, as far as all other rules allow."""

    field: str = key(Name(), "The field that gives the height of the ground")
    modules: tuple[str, ...] = key(MODULES, "What the ground is made of; else all that is not empty", ())
    min: int = key(_COORDINATE, "The top layer of the ground where the field is 0", 0)
    max: int = key(_COORDINATE, "The same where it is 1", -1)


@dataclass(frozen=True, kw_only=True)
class PatchesRule(Rule):
    """Gathers some modules in patches, as far as all other rules allow."""

    modules: tuple[str, ...] = key(MODULES, "Names or tags of modules")
    share: float = key(Number(0, 1), "The share of the cells that the patches take", 0.2)
    size: int = key(Whole(1, 256), "About how many cells across a patch is", 6)


@dataclass(frozen=True, kw_only=True)
class AllDifferentRule(Rule):
    """Lets no module repeat within a group of cells."""

    block: Position | None = key(EXTENT, "Cuts the grid into blocks, in which no module repeats", None)
    cells: tuple[Position, ...] = key(ListOf(_CELL, MAX_VARIANTS), "Cells in which no module repeats", ())


RULES: dict[str, type[Rule]] = {
    "pin": PinRule,
    "ban": BanRule,
    "border": BorderRule,
    "layers": LayersRule,
    "count": CountRule,
    "separation": SeparationRule,
    "mirror": MirrorRule,
    "connected": ConnectedRule,
    "all_different": AllDifferentRule,
    "patches": PatchesRule,
    "share": ShareRule,
    "zone": ZoneRule,
    "ground": GroundRule,
    "route": RouteRule,
    "straight": StraightRule,
    "support": SupportRule,
}
KIND_OF = {rule: kind for kind, rule in RULES.items()}


class RuleKind(Kind):
    """A table whose key `kind` says which constraint it states."""

    def read(self, raw: object, place: Place) -> Any:
        if not isinstance(raw, Mapping):
            raise expected("a table of keys", raw)
        name = next((name for name in raw if str(name).casefold() == "kind"), None)
        if name is None:
            raise Rejected("The constraint has no kind.", f"Add one of {listed(list(RULES))}.", "missing-key")
        kind = (place / "kind").read(Choice(tuple(RULES)), raw[name])
        return kind and Table(RULES[kind]).read({it: raw[it] for it in raw if it != name}, place)

    def write(self, value: Rule) -> object:
        return {"kind": KIND_OF[type(value)], **Table(type(value)).write(value)}

    def schema(self) -> Schema:
        tables = {kind: Table(rule).schema() for kind, rule in RULES.items()}
        for kind, table in tables.items():
            table["properties"]["kind"] = {"const": kind}
            table["required"].append("kind")
        return either(*tables.values())
