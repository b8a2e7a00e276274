"""All cells with exits form one network.

The cells that may still be path are kept in one component. Only where a link was lost can it have split, so
the search for a split starts there, and ends as soon as the loose ends have found each other.
"""

from collections import deque
from collections.abc import Sequence

from ...constraint_spec import ConnectedRule
from ..constraint import Cells, Constraint
from .paths import Paths
from .routing import Router
from .shapes import Outlets, Shape


class Connected(Constraint):
    """Keeps all cells with exits in one network, and suggests routes that join them."""

    def __init__(self, rule: ConnectedRule) -> None:
        self._rule = rule

    def start(self, cells: Cells) -> None:
        self._paths = Paths(cells, self._rule.sockets)
        if not self._paths.with_exits:
            cells.fail(0, "no module has an exit with those sockets")
        self._router = Router(self._paths, self._rule)
        self._shape = None if self._rule.shape == "any" else Shape(self._paths, self._rule.shape)
        self._outlets = Outlets(self._paths, self._rule)
        self._possible = self._certain = 0
        # Since the cells were last seen connected: those that lost a link, and those that came back.
        self._suspects: dict[int, None] = {}
        self._fresh: set[int] = set()
        for end in map(cells._topology.cell_at, self._rule.ends):
            assert end is not None
            cells.keep(end, self._paths.with_exits)

    def update(self, cells: Cells, changed: Sequence[int]) -> None:
        for cell in changed:
            self._take_in(cell)
        least = self._rule.min_cells
        if self._possible < least:
            cells.fail(changed[0], f"only {self._possible:,} cells can be path, of the {least:,} needed")
        if self._rule.borders:
            self._outlets.update()
        if self._shape:
            self._shape.update(changed)
        if self._certain and self._suspects:
            if islands := self._islands():
                self._keep_one_component(cells, islands)
            else:
                self._suspects.clear()
                self._fresh.clear()

    def _suggest(self, cells: Cells, cell: int) -> tuple[int, int] | None:
        outlet = self._outlets.suggestion() if self._rule.borders else None
        return outlet or self._router.next_step(self._rule.min_cells - self._certain)

    def _fallback(self, cells: Cells, cell: int) -> int:
        return self._paths.leaving_only_by(self._paths.exits[cell].must) if self._rule.minimal else -1

    def _take_in(self, cell: int) -> None:
        paths = self._paths
        before, now = paths.exits[cell], paths.exits_of[paths.cells._options[cell]]
        if before is now:
            return
        if lost := before.may & ~now.may:
            for side, facing, beyond in paths.links:
                if lost & side and paths.exits[beyond[cell]].may & facing:
                    self._suspects[cell] = self._suspects[beyond[cell]] = None
        if now.may and not before.may:
            self._suspects[cell] = None
            self._fresh.add(cell)
        if self._shape and self._rule.shape == "tree" and (gained := now.must & ~before.must):
            self._shape.unproven |= {
                (cell, to[cell], side): None for side, _, to in paths.links if gained & side
            }
        if before.must != now.must or before.is_path != now.is_path or before.is_loose != now.is_loose:
            has_lost = bool(before.must & ~now.must) or before.is_path > now.is_path
            self._router.changed[cell] = has_lost or self._router.changed.get(cell, False)
        paths.exits[cell] = now
        self._possible += bool(now.may) - bool(before.may)
        self._certain += now.is_path - before.is_path

    def _islands(self) -> list[list[int]]:
        """Every component but one, if there are several. Floods grow in turn and merge when they meet."""
        exits, links, fresh = self._paths.exits, self._paths.links, self._fresh
        flood_of = {cell: _Flood(cell, cell not in fresh) for cell in self._suspects if exits[cell].may}
        turns, growing, islands = deque(flood_of.values()), len(flood_of), []
        while turns:
            flood = turns.popleft()
            if not flood.front:
                continue
            if growing == 1 and flood.is_on_mainland:
                break
            is_waiting, may = False, exits[here := flood.front.popleft()].may
            for side, facing, beyond in links:
                if not (may & side and exits[cell := beyond[here]].may & facing):
                    continue
                if (met := flood_of.get(cell)) is None:
                    flood_of[cell] = flood
                    flood.cells.append(cell)
                    flood.front.append(cell)
                    flood.is_on_mainland = flood.is_on_mainland or cell not in fresh
                elif met is not flood:
                    # The smaller one is renamed, or the work would be quadratic.
                    if len(met.cells) > len(flood.cells):
                        flood, met, is_waiting = met, flood, True
                    for renamed in met.cells:
                        flood_of[renamed] = flood
                    flood.absorb(met)
                    growing -= 1
            if not flood.front:
                growing -= 1
                islands.append(flood.cells)
            elif not is_waiting:
                turns.append(flood)
        if sum(map(len, islands)) == self._possible:
            islands.remove(max(islands, key=len))
        return islands

    def _keep_one_component(self, cells: Cells, islands: list[list[int]]) -> None:
        exits, no_path = self._paths.exits, ~self._paths.with_exits
        needed = [cell for island in islands for cell in island if exits[cell].is_path]
        outcasts = [cell for island in islands for cell in island]
        if needed:
            home = set(next(island for island in islands if needed[0] in island))
            if sum(cell in home for cell in needed) < self._certain or len(home) < self._rule.min_cells:
                cells.fail(needed[0], "the path there is cut off from the rest")
            outcasts = [cell for cell in range(len(cells)) if exits[cell].may and cell not in home]
        for cell in outcasts:
            cells.keep(cell, no_path)


class _Flood:
    """A flood fill over the cells that may be path.

    It `is_on_mainland` once it holds a cell of the component that was last known to be whole.
    """

    __slots__ = ("cells", "front", "is_on_mainland")

    def __init__(self, cell: int, is_on_mainland: bool) -> None:
        self.cells, self.front, self.is_on_mainland = [cell], deque([cell]), is_on_mainland

    def absorb(self, other: "_Flood") -> None:
        """Take over the cells and the front of another flood."""
        self.cells += other.cells
        self.front += other.front
        self.is_on_mainland |= other.is_on_mainland
        other.front.clear()
