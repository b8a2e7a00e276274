"""The search. It takes turns between two methods, for ever longer.

Mending decides cell after cell, and at a dead end clears the area around it and fills that again. That is
fast on large grids, but proves nothing. Backtracking tries everything in turn, so it finds a solution or
proves that there is none.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import reduce
from itertools import chain, count, islice
from operator import or_

from ...common.seeds import Stream
from .constraint import Constraint, Contradiction
from .constraints.shares import Shares
from .keeping import grant, hold
from .kernel.wave import KernelWave
from .memos import Choices, choices_memo, entropy_memo
from .orders import least_first, scanline
from .wave import Conflict, ConflictSite, Setback, Wave

_STEPS_AT_ONCE = 16
_TRIES_PER_CELL = 3
_LEAST_BACKTRACKING_STEPS = 2000
# How often a cleared cell gets back what it held earlier. Always would repeat the dead end.
_LOYALTY = 0.9
_TURNS_WITH_WISHES = 6
# As a share of the cells, and how many areas in a row may bring the shares no nearer.
_NEAR_ENOUGH, _MOST_IDLE_AREAS = 0.015, 150


class Solver:
    """Decides the cells of a wave until the grid is solved or known to be impossible.

    `dead_ends` counts the conflicts at each cell, and `conflict_sites` holds the last with its surroundings.
    Cells stay as they were `earlier`, if that is given, except where the rules or dead ends forbid.
    """

    def __init__(
        self,
        wave: Wave,
        constraints: Sequence[Constraint],
        order: str,
        seed: int,
        earlier: Sequence[int] = (),
        block: str = "",
        choices: Choices | None = None,
    ) -> None:
        self._wave, self._constraints, self._order, self._earlier = wave, constraints, order, earlier
        self._stream = Stream(seed, f"grid{block}")
        self._choices = choices_memo(wave.rules) if choices is None else choices
        self._advisers = [it for it in constraints if type(it)._suggest is not Constraint._suggest]
        self._choosy = [it for it in constraints if type(it)._fallback is not Constraint._fallback]
        self._shares = next((it for it in constraints if isinstance(it, Shares)), None)
        # Later constraints lie over earlier ones, as coats of paint do.
        self._wishes = [own for it in constraints[::-1] if (own := list(it._wishes(wave.cells)))]
        self._wished: dict[int, list[int]] = {}
        for cell, variants in chain(*self._wishes):
            self._wished.setdefault(cell, []).append(variants)
        self._start = wave.copied_options()
        # The kernel can make the choices too, if weights and neighbors are all that bears on them.
        is_plain = order == "scanline" and not (
            earlier or wave.inboxes or self._advisers or self._choosy or self._wishes
        )
        self._scanner = wave if is_plain and isinstance(wave, KernelWave) else None
        self.is_solved = self.is_impossible = False
        self.dead_ends: Counter[int] = Counter()
        self.conflict_sites: dict[int, ConflictSite] = {}

    def steps(self) -> Iterator[None]:
        """Search, and yield before each choice. Ends when the grid is solved or known to be impossible."""
        cells, proofs = self._wave.topology.count, count()
        for turn in count():
            if self._earlier and not turn:
                yield from hold(self._wave, self._earlier)
            # Wishes may be why a search fails, so it is in the end made without them.
            if turn < _TURNS_WITH_WISHES:
                yield from self._grant_wishes()
            yield from self._mend()
            if self.is_solved:
                yield from self._meet_shares()
                return
            self._start_over()
            if self._wishes and turn < _TURNS_WITH_WISHES:
                continue
            with closing(self._backtrack()) as backtracking:
                yield from islice(backtracking, max(cells, _LEAST_BACKTRACKING_STEPS) << next(proofs))
            if self.is_solved or self.is_impossible:
                yield from self._meet_shares()
                return
            self._start_over()

    @property
    def progress(self) -> int:
        """How many cells are decided, judged from at most a hundred."""
        cells = self._wave.topology.count
        asked = range(0, cells, cells // 100 + 1)
        return self._wave.count_decided(asked.step) * cells // len(asked)

    @property
    def steps_at_once(self) -> int:
        """How many steps are worth a turn of the caller's loop."""
        return self._scanner.steps_per_scan if self._scanner else _STEPS_AT_ONCE

    def _start_over(self) -> None:
        wave = self._wave
        wave.reset(list(range(wave.topology.count)), self._start)
        wave.settle(())
        wave.widened.clear()

    def _choose(self, cell: int) -> int:
        held = self._wave.options[cell]
        if self._earlier and held & self._earlier[cell] and self._stream.fraction() < _LOYALTY:
            held &= self._earlier[cell]
        if self._wished or self._choosy:
            held = self._liked(cell, held)
        bits, limits, total = self._choices[held]
        return bits[bisect(limits, self._stream.fraction() * total)]

    def _grant_wishes(self) -> Iterator[None]:
        """Houses that one coat brings get their roads before the next coat, which could wall them in."""
        wave, with_exits = self._wave, reduce(or_, self._wave.rules.exits, 0)
        for coat in self._wishes:
            yield from grant(wave, coat)
            first, variants = coat[0]
            while not variants & ~with_exits and not isinstance(
                advice := self._advice(first), Conflict | None
            ):
                yield
                wave.trail.clear()
                if wave.narrow(*advice):
                    wave.undo(0)
                    if wave.narrow(advice[0], ~advice[1]):
                        wave.undo(0)
                        break

    def _liked(self, cell: int, held: int) -> int:
        if self._stream.fraction() < _LOYALTY:
            for variants in self._wished.get(cell, ()):
                held = held & variants or held
        for constraint in self._choosy:
            held = held & constraint._fallback(self._wave.cells, cell) or held
        return held

    def _meet_shares(self) -> Iterator[None]:
        """Solves small areas of a solved grid again, and keeps each that brings the shares no further off."""
        wave, idle = self._wave, 0
        if not (self.is_solved and (shares := self._shares)):
            return
        misses = shares.misses(wave.cells)
        while max(misses) > _NEAR_ENOUGH and idle < _MOST_IDLE_AREAS:
            yield
            center, radius = self._stream.below(wave.topology.count), 1 + self._stream.below(3)
            rings = [*islice(wave.topology.rings(center), radius + 2), *[list[int]()] * (radius + 2)][
                : radius + 2
            ]
            cells = [it for ring in rings[:-1] for it in ring]
            cells += [twin for it in self._constraints for cell in cells for twin in it._twins_of(cell)]
            before = {it: wave.options[it] for it in cells}
            now = shares.misses(wave.cells) if not self._clear(rings) and self._refill(cells) else None
            idle = 0 if now and sum(now) < sum(misses) else idle + 1
            if now and sum(now) <= sum(misses):
                misses = now
            else:
                wave.reset(cells, before)
                wave.settle(())
            wave.widened.clear()

    def _refill(self, cells: list[int]) -> bool:
        """Decides some cells, and says whether that came off with no more than single steps back."""
        wave = self._wave
        for cell, variants in ((it, own) for it in cells for own in self._wished.get(it, ())):
            if 0 != wave.options[cell] & variants != wave.options[cell]:
                wave.trail.clear()
                if wave.narrow(cell, variants):
                    wave.undo(0)
        for cell in cells:
            while (held := wave.options[cell]) & (held - 1):
                wave.trail.clear()
                if isinstance(advice := self._advice(cell), Conflict):
                    return False
                chosen, choice = advice or (cell, self._choose(cell))
                if wave.narrow(chosen, choice):
                    wave.undo(0)
                    if not wave.options[chosen] & ~choice or wave.narrow(chosen, ~choice):
                        return False
        return True

    def _note(self, conflict: Conflict) -> None:
        self.dead_ends[conflict.cell] += 1
        self.conflict_sites[conflict.cell] = self._wave.conflict_site(conflict)

    def _mend(self) -> Iterator[None]:
        wave = self._wave
        tries: Counter[int] = Counter()
        clearings: Counter[int] = Counter()
        with closing(self._scanner.scan(self._stream) if self._scanner else self._decide()) as deciding:
            for setback in deciding:
                if setback is None:
                    yield
                    continue
                conflict = setback if isinstance(setback, Conflict) else self._take_back(setback, tries)
                while conflict:
                    self._note(conflict)
                    wave.undo(0)
                    if not (area := self._area_around(conflict.cell, clearings)):
                        return
                    conflict = self._clear(area)
                    if conflict:
                        yield
        self.is_solved = True

    def _decide(self) -> Generator[Setback | Conflict | None, None, None]:
        """Decides cell after cell. Yields None before each choice, and whatever goes wrong with it."""
        wave, advisers, entropy = self._wave, self._advisers, entropy_memo(self._wave.rules)
        narrow, forget, choose = wave.narrow, wave.trail.clear, self._choose
        is_scan = self._order == "scanline"
        for cell in scanline(wave) if is_scan else least_first(wave, lambda _, it: entropy[it], self._stream):
            yield None
            forget()
            advice = self._advice(cell) if advisers else None
            if advice and isinstance(advice, Conflict):
                yield advice
                continue
            cell, choice = advice or (cell, choose(cell))
            if conflict := narrow(cell, choice):
                yield Setback(cell, choice, conflict)

    def _take_back(self, setback: Setback, tries: Counter[int]) -> Conflict | None:
        """Undoes a choice, and rules it out unless its cell fails too often. Returns any conflict left."""
        cell, choice, conflict = setback
        self._wave.undo(0)
        tries[cell] += 1
        return self._wave.narrow(cell, ~choice) if tries[cell] % _TRIES_PER_CELL else conflict

    def _advice(self, cell: int) -> tuple[int, int] | Conflict | None:
        for constraint in self._advisers:
            try:
                advice = constraint._suggest(self._wave.cells, cell)
            except Contradiction as contradiction:
                return Conflict(contradiction.cell, constraint, contradiction.reason)
            if advice and 0 != (held := self._wave.options[advice[0]]) & advice[1] != held:
                return advice
        return None

    def _area_around(self, center: int, clearings: Counter[int]) -> list[list[int]]:
        """The area to clear around a conflict, as rings of which the last is the rim.

        It grows where clearing has not helped, and is empty once it would be the whole grid.
        """
        radius = 1 + clearings[center] // 2
        rings = list(islice(self._wave.topology.rings(center), radius + 2))
        for ring in rings[:-1]:
            clearings.update(ring)
        return rings if len(rings) == radius + 2 else []

    def _clear(self, rings: list[list[int]]) -> Conflict | None:
        wave = self._wave
        cells, rim = [cell for ring in rings[:-1] for cell in ring], rings[-1]
        for constraint in self._constraints:
            twins = [twin for cell in cells for twin in constraint._twins_of(cell)]
            cells += twins
            rim += (other for twin in twins for _, other in wave.topology.around(twin))
        wave.reset(cells, self._start)
        return wave.settle(rim)

    def _backtrack(self) -> Generator[None, None, None]:
        wave, dead_ends = self._wave, self.dead_ends
        # Cells with few options and many conflicts go first, which makes a proof short.
        order = least_first(wave, lambda cell, held: held.bit_count() / (1 + dead_ends[cell]), self._stream)
        choices: list[tuple[int, int, int]] = []
        with closing(order):
            for cell in order:
                yield
                choices.append((len(wave.trail), cell, choice := self._choose(cell)))
                conflict = wave.narrow(cell, choice)
                while conflict:
                    self._note(conflict)
                    if not choices:
                        self.is_impossible = True
                        return
                    length, cell, choice = choices.pop()
                    wave.undo(length)
                    conflict = wave.narrow(cell, ~choice)
        self.is_solved = True
