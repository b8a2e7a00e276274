"""Each cell's remaining variants, kept consistent with its neighbors and with the constraints."""

from collections.abc import Collection, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from ...common.arrays import Indices
from ..level import NO_TILE
from ..spec import GridSpec
from ..topology import Topology
from .constraint import Cells, Constraint, Contradiction, Options
from .memos import Supports, supports_memo
from .rules import Rules


class Conflict(NamedTuple):
    """A cell that has no option left. `constraint` is None if the cell's neighbors left it nothing."""

    cell: int
    constraint: Constraint | None = None
    reason: str = ""


class ConflictSite(NamedTuple):
    """A conflict with the last options of its cell, and of the cell beyond each link."""

    conflict: Conflict
    held: int
    around: list[int]


class Setback(NamedTuple):
    """A choice of variants for a cell, and the conflict that it led to."""

    cell: int
    choice: int
    conflict: Conflict


class Wave:
    """The variants that each cell may still hold.

    Methods that narrow return the conflict that they met, if any. After one, only `undo` is of use. The
    blocks of an endless grid have their own random numbers, and share memos with a wave that they are `like`.
    """

    def __init__(
        self,
        spec: GridSpec,
        topology: Topology,
        rules: Rules,
        seed: int,
        block: str = "",
        like: "Wave | None" = None,
    ) -> None:
        self.topology, self.rules = topology, rules
        # The last entry stands for no cell. It is empty, so nothing ever narrows it.
        self.options = self._set_up(like)
        self.cells = Cells(spec, topology, rules, self.options, seed, block)
        # Runs of cells in the order in which they changed, each with what those cells held before.
        self.trail: list[tuple[list[int], list[int]]] = []
        # Each list is told of every change, and is emptied by its reader.
        self.inboxes: list[list[int]] = []
        self.widened: list[int] = []
        self._watching: list[tuple[Constraint, list[int]]] = []

    def _set_up(self, like: "Wave | None") -> Options:
        """Prepares for propagation, and returns the first options."""
        self._supports: Supports = like._supports if like else supports_memo(self.rules, self.topology.links)
        self._is_queued = [False] * self.topology.count
        self._listed = [*self.rules.start, 0]
        return self._listed

    def copied_options(self) -> Options:
        """The options as they are now."""
        return self._listed.copy()

    def possible(self, but: Collection[int] = ()) -> int:
        """The variants that any cell may still hold, leaving out some cells."""
        held = (it for cell, it in enumerate(self._listed) if cell not in but) if but else self._listed
        return reduce(or_, set(held))

    def variants(self) -> Indices:
        """The variant of each cell, or `NO_TILE` where that is not decided."""
        numbers = {it: it.bit_length() - 1 if it.bit_count() == 1 else NO_TILE for it in set(self._listed)}
        return np.fromiter(map(numbers.__getitem__, self._listed), np.intp, self.topology.count)

    def count_decided(self, stride: int) -> int:
        """How many are decided of the cells that lie so far apart."""
        return sum(not held & (held - 1) for held in self._listed[: self.topology.count : stride])

    def restrict(self, constraint: Constraint) -> Conflict | None:
        """Start a constraint. `settle` must follow."""
        self.cells._changed, self.cells._before = [], []
        try:
            constraint.start(self.cells)
        except Contradiction as contradiction:
            return Conflict(contradiction.cell, constraint, contradiction.reason)
        if type(constraint).update is not Constraint.update:
            self.inboxes.append(inbox := list(range(self.topology.count)))
            self._watching.append((constraint, inbox))
        return None

    def settle(self, cells: Sequence[int]) -> Conflict | None:
        """Draw the consequences of what these cells hold."""
        return self._spread(cells, [], []) or self._consult()

    def narrow(self, cell: int, variants: int) -> Conflict | None:
        """Keep only these variants in a cell, and draw the consequences. It must have some of them."""
        before = self.options[cell]
        self.options[cell] = before & variants
        conflict = self._spread([cell], [cell], [before])
        return conflict or (self._consult() if self._watching else None)

    def conflict_site(self, conflict: Conflict) -> ConflictSite:
        """Record a conflict with the options around it, before they are undone."""
        around = [self.options[it] for it in self.topology.beyond[:, conflict.cell].tolist()]
        return ConflictSite(conflict, self.options[conflict.cell], around)

    def undo(self, length: int) -> None:
        """Take back every change since the trail was this long."""
        options = self.options
        while len(self.trail) > length:
            changed, before = self.trail.pop()
            for cell, held in zip(reversed(changed), reversed(before), strict=True):
                options[cell] = held
            self._announce_widened(changed)

    def reset(self, cells: list[int], start: Options) -> None:
        """Give cells their first options back, for good. `settle` must follow, from the cells around them."""
        self.trail.clear()
        for cell in cells:
            self.options[cell] = start[cell]
        self._announce_widened(cells)

    def _announce_widened(self, cells: list[int]) -> None:
        for inbox in (self.widened, *self.inboxes):
            inbox += cells

    def _record(self, changed: list[int], before: list[int]) -> None:
        self.trail.append((changed, before))

    def _spread(self, cells: Sequence[int], changed: list[int], before: list[int]) -> Conflict | None:
        """Narrow the neighbors of these cells, and theirs in turn. This is the search's inner loop."""
        options, supports, is_queued = self._listed, self._supports, self._is_queued
        self.trail.append((changed, before))
        queue = [*cells]
        for cell in queue:
            is_queued[cell] = False
            for beyond, allowed in supports[options[cell]]:
                held = options[other := beyond[cell]]
                if (left := held & allowed) != held:
                    if not left:
                        for waiting in queue:
                            is_queued[waiting] = False
                        return Conflict(other)
                    options[other] = left
                    changed.append(other)
                    before.append(held)
                    if not is_queued[other]:
                        is_queued[other] = True
                        queue.append(other)
        for inbox in self.inboxes:
            inbox += changed
        return None

    def _consult(self) -> Conflict | None:
        """Let the constraints narrow in turn, until none has anything new to look at."""
        cells, is_quiet = self.cells, False
        while not is_quiet:
            is_quiet = True
            for constraint, inbox in self._watching:
                if not inbox:
                    continue
                news = list(dict.fromkeys(inbox))
                cells._changed, cells._before = [], []
                changed, before = cells._changed, cells._before
                try:
                    constraint.update(cells, news)
                except Contradiction as contradiction:
                    # The inbox stays full, since the constraint may not have read all of it.
                    self._record(changed, before)
                    return Conflict(contradiction.cell, constraint, contradiction.reason)
                inbox.clear()
                if changed:
                    is_quiet = False
                    if conflict := self._spread(changed, changed, before):
                        return conflict
        return None
