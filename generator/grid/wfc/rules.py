"""What every model compiles to."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from ...common.diagnostics import refusal
from ...schema.grid_values import MAX_VARIANTS
from ..level import Tile

# A domain takes a bit for each variant.
MAX_CELLS_TIMES_VARIANTS = 2 * 10**9
# A module of weight 0 is chosen only where nothing else fits.
_LEAST_WEIGHT = 1e-12


@dataclass(frozen=True)
class Rules:
    """The variants of a grid, with their weights and which may stand beside which.

    Lists are by variant, except where noted. Several variants may show the same tile.
    """

    tiles: list[Tile]
    weights: list[float]
    # By link of the topology: the variants that may stand beyond it.
    allowed: list[list[int]]
    # By side: the variants that a path leaves by it.
    exits: list[int]
    # The variants that count as one use of their module.
    heads: int
    # By cell: the variants that the model itself allows there.
    start: list[int]
    # The variants that may stand beyond a side of this one, on a regular grid.
    beside: Callable[[int, int], int]
    # The tile that looks like this one under a transform, if there is one.
    turned: Callable[[Tile, int], Tile | None]
    # The variants that have one of some sockets on a side.
    with_sockets: Callable[[int, Collection[str]], int] = lambda _side, _names: 0

    @cached_property
    def everything(self) -> int:
        """The set of all variants."""
        return (1 << len(self.tiles)) - 1

    @cached_property
    def chances(self) -> list[float]:
        """The weight of each variant, raised just above 0 where it is 0."""
        return [max(weight, _LEAST_WEIGHT) for weight in self.weights]

    @cached_property
    def by_tile(self) -> dict[Tile, int]:
        """The variants that show each tile."""
        masks: defaultdict[Tile, int] = defaultdict(int)
        for variant, tile in enumerate(self.tiles):
            masks[tile] |= 1 << variant
        return dict(masks)

    @cached_property
    def by_module(self) -> dict[str, int]:
        """The variants of each module."""
        masks: defaultdict[str, int] = defaultdict(int)
        for tile, mask in self.by_tile.items():
            masks[tile.module] |= mask
        return dict(masks)

    def of_modules(self, names: Iterable[str]) -> int:
        """The set of all variants of these modules."""
        return sum(self.by_module.get(name, 0) for name in set(names))

    def modules_in(self, mask: int) -> list[str]:
        """The modules that have a variant in this set."""
        return [name for name, own in self.by_module.items() if own & mask]


def refuse_past_limits(variants: int, cells: int, section: str, fix: str) -> None:
    """Raise `GenerationError` if there are too many variants, alone or for this many cells."""
    if variants > MAX_VARIANTS:
        message = f"There are over {MAX_VARIANTS:,} variants."
    elif variants * cells > MAX_CELLS_TIMES_VARIANTS:
        message = f"{cells:,} cells times {variants:,} variants is over {MAX_CELLS_TIMES_VARIANTS:,}."
        fix += " Or shrink the grid."
    else:
        return
    raise refusal(message, fix, "over-limit", (section,))
