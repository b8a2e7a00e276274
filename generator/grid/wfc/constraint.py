"""The base of all constraints. The built-in ones also reach past `Cells`, for speed."""

from collections.abc import Iterable, Sequence
from typing import NoReturn, Protocol

from ...common.diagnostics import quote, refusal
from ...common.lattice import Position
from ...common.seeds import Stream
from ..spec import GridSpec
from ..topology import Topology
from .rules import Rules


class Contradiction(Exception):
    """The cell has no option left. `reason` is empty if that says it all."""

    def __init__(self, cell: int, reason: str = "") -> None:
        self.cell, self.reason = cell, reason


class Options(Protocol):
    """The variants that each cell may hold, by its number."""

    def __getitem__(self, cell: int, /) -> int: ...
    def __setitem__(self, cell: int, variants: int, /) -> None: ...


class Cells:
    """The grid as a constraint sees it. Cells are numbered from 0. A set of variants is an integer's bits."""

    def __init__(
        self, spec: GridSpec, topology: Topology, rules: Rules, options: Options, seed: int, block: str = ""
    ) -> None:
        self._spec, self._topology, self._rules, self._options = spec, topology, rules, options
        self._seed, self._stream = seed, Stream(seed, f"constraints{block}")
        self._changed: list[int] = []
        self._before: list[int] = []

    def __len__(self) -> int:
        return self._topology.count

    def options(self, cell: int) -> int:
        """The variants that the cell may still hold."""
        return self._options[cell]

    def variants(self, *modules: str) -> int:
        """Every variant of the modules with these names or tags."""
        names = self._spec.named(modules)
        for name in (it for it in names if it not in self._rules.by_module and it not in self._spec.modules):
            message = f"A constraint asks for the module {quote(name)}, and there is none."
            raise refusal(message, "Correct the name.", "unknown-module")
        return self._rules.of_modules(names)

    def _solids(self) -> int:
        """Every variant that is not empty."""
        return self._rules.of_modules(it for it in self._rules.by_module if not self._spec.is_empty(it))

    def position(self, cell: int) -> Position:
        """The x, y and z of a cell."""
        return self._topology.position(cell)

    def at(self, x: int, y: int, z: int = 0) -> int | None:
        """The cell at a position, or None if the grid has none there."""
        is_inside = all(0 <= it < length for it, length in zip((x, y, z), self._topology.size, strict=True))
        return self._topology.cell_at((x, y, z)) if is_inside else None

    def neighbors(self, cell: int) -> dict[str, int]:
        """The cells beside a cell, by the name of the side."""
        return {self._topology.lattice.sides[link.side]: other for link, other in self._topology.around(cell)}

    def keep(self, cell: int, variants: int) -> None:
        """Rule out every other variant for the cell. `keep(cell, ~variants)` rules these out."""
        before = self._options[cell]
        if (after := before & variants) != before:
            if not after:
                raise Contradiction(cell)
            self._options[cell] = after
            self._changed.append(cell)
            self._before.append(before)

    def fail(self, cell: int, reason: str) -> NoReturn:
        """Say that the constraint can no longer be met. The search mends the grid around this cell."""
        raise Contradiction(cell, reason)


class Constraint:
    """A condition on a grid. It may rule out only what no solution from the present options could hold."""

    def start(self, cells: Cells) -> None:
        """Prepare for the search, once. What this rules out stays ruled out."""

    def update(self, cells: Cells, changed: Sequence[int]) -> None:
        """Rule out what the changed cells make impossible.

        It is called with every cell at first, and then with those whose options shrank or came back. It must
        fail, or rule something out, if every cell has one option and the condition does not hold.
        """

    def _suggest(self, cells: Cells, cell: int) -> tuple[int, int] | None:
        """A cell and the variants to try there, in place of deciding `cell`. It rules nothing out."""
        return None

    def _fallback(self, cells: Cells, cell: int) -> int:
        """The variants to choose among for a cell, if it has any of them. It rules nothing out."""
        return -1

    def _wishes(self, cells: Cells) -> Iterable[tuple[int, int]]:
        """Cells, each with the variants that it should hold if the rules allow. The dearest come first."""
        return ()

    def _twins_of(self, cell: int) -> Sequence[int]:
        """The cells that would at once force this one back, if it were cleared without them."""
        return ()
