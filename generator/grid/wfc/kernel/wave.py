"""A wave whose options lie in flat arrays, on which the kernel works."""

import ctypes
from collections.abc import Collection, Generator, Sequence
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....common.arrays import Indices
from ....common.seeds import Stream
from ...spec import GridSpec
from ...topology import Topology
from ..constraint import Options
from ..rules import Rules
from ..wave import Conflict, Setback, Wave
from .library import State, kernel
from .packing import as_options, packed, packed_rules, words_for

_NO_CONFLICT = -1
# A scan pauses after so many steps, and sooner on a small grid, so that it can still be watched.
_MOST_STEPS, _LEAST_STEPS, _LEAST_PAUSES = 256, 16, 24
# Steps take longer the more words a set has.
_MOST_STEPS_TIMES_WORDS = 2048


def new_wave(
    spec: GridSpec, topology: Topology, rules: Rules, seed: int, block: str = "", like: Wave | None = None
) -> Wave:
    """A wave that uses the kernel, if there is one. The arguments are those of `Wave`."""
    wave_type = type(like) if like else KernelWave if kernel() else Wave
    return wave_type(spec, topology, rules, seed, block, like)


class KernelWave(Wave):
    """A wave that leaves propagation, and scans that no constraint takes part in, to the kernel.

    Its `trail` has earlier options only for the cells that Python changed. The kernel has the others.
    """

    def _set_up(self, like: Wave | None) -> Options:
        library, cells, words = kernel(), self.topology.count, words_for(self.rules)
        assert library
        self._kernel, self._state = (
            library,
            State(cells, len(self.topology.joints), words),
        )
        self._packed_rules: dict[str, NDArray[Any]] = (
            like._packed_rules if isinstance(like, KernelWave) else packed_rules(self.rules, self.topology)
        )
        self._arrays: dict[str, NDArray[Any]] = {}
        self._hand_over(
            **self._packed_rules,
            options=np.vstack((packed(self.rules.start, words), np.zeros(words, np.uint64))),
            is_queued=np.zeros(cells, np.uint8),
            last_narrowing=np.zeros(cells, np.int64),
            running_sums=np.zeros(len(self.rules.tiles)),
        )
        self._state.memo_slots, self._pointer = len(self._packed_rules["memo"]), ctypes.pointer(self._state)
        self._state.digit_bits = self._packed_rules["unions"].shape[1].bit_length() - 1
        self._size_queue(cells)
        self._size_trail(cells)
        # For each run of the trail, how long the kernel's own was before it.
        self._marks: list[int] = []
        return as_options(self._arrays["options"])

    def copied_options(self) -> Options:
        return as_options(self._arrays["options"].copy())

    def possible(self, but: Collection[int] = ()) -> int:
        sets = np.delete(self._arrays["options"], list(but), 0) if but else self._arrays["options"]
        return int.from_bytes(np.bitwise_or.reduce(sets).tobytes(), "little")

    def variants(self) -> Indices:
        found = np.empty(self.topology.count, np.int64)
        self._kernel.list_variants(self._pointer, found.ctypes.data)
        return found

    def count_decided(self, stride: int) -> int:
        return int(self._kernel.count_decided(self._pointer, stride))

    def undo(self, length: int) -> None:
        options = self.options
        while len(self.trail) > length:
            changed, before = self.trail.pop()
            self._kernel.undo(self._pointer, self._marks.pop())
            for index in reversed(range(len(before))):
                options[changed[index]] = before[index]
            self._announce_widened(changed)

    @property
    def steps_per_scan(self) -> int:
        """How many choices the kernel makes between two pauses of a scan."""
        most = min(_MOST_STEPS, _MOST_STEPS_TIMES_WORDS // int(self._state.words))
        return max(min(most, self.topology.count // _LEAST_PAUSES), _LEAST_STEPS)

    def scan(self, stream: Stream) -> Generator[Setback | None, None, None]:
        """Decides the cells in order. Yields None for each choice, and a setback after one that fails.

        The caller must mend the wave before it goes on, and must not draw from the stream meanwhile.
        """
        state, most_steps, (version, twister, spare) = (
            self._state,
            self.steps_per_scan,
            stream.source.getstate(),
        )
        self._hand_over(twister=np.array(twister, np.uint32))
        state.front = 0
        try:
            self.trail.clear()
            while steps := self._kernel.scan(self._pointer, most_steps):
                yield from repeat(None, steps)
                if state.conflict != _NO_CONFLICT:
                    self.trail[:], self._marks = [(self._trail_cells[: state.trail_length].tolist(), [])], [0]
                    yield Setback(state.front, 1 << state.choice, Conflict(state.conflict))
                    state.front = min(self.widened, default=state.front)
                    self.widened.clear()
                    self.trail.clear()
        finally:
            stream.source.setstate((version, tuple(self._arrays["twister"].tolist()), spare))

    def _record(self, changed: list[int], before: list[int]) -> None:
        if not self.trail:
            self._state.trail_length = 0
            self._marks.clear()
        self.trail.append((changed, before))
        self._marks.append(self._state.trail_length)

    def _spread(self, cells: Sequence[int], changed: list[int], before: list[int]) -> Conflict | None:
        state, count = self._state, self.topology.count
        self._record(changed, before)
        if (start := self._marks[-1]) + count > len(self._trail_cells):
            self._size_trail(2 * start + count)
        if len(cells) == 1:
            self._queue[0] = cells[0]
        else:
            if len(cells) + count >= len(self._queue):
                self._size_queue(len(cells))
            self._arrays["queue"][: len(cells)] = np.arange(count) if cells == range(count) else cells
        conflict = self._kernel.spread(self._pointer, len(cells))
        changed += self._trail_cells[start : state.trail_length].tolist()
        if conflict != _NO_CONFLICT:
            return Conflict(conflict)
        for inbox in self.inboxes:
            inbox += changed
        return None

    def _hand_over(self, **arrays: NDArray[Any]) -> None:
        """Points the kernel at these arrays, and keeps them alive."""
        self._arrays |= arrays
        for field, array in arrays.items():
            setattr(self._state, field, array.ctypes.data)

    def _size_queue(self, first_cells: int) -> None:
        self._state.queue_size = size = first_cells + self.topology.count + 1
        self._hand_over(queue=np.empty(size, np.int32))
        self._queue = self._arrays["queue"].data

    def _size_trail(self, entries: int) -> None:
        arrays: dict[str, NDArray[Any]] = {
            "trail_cells": np.empty(entries, np.int32),
            "trail_options": np.empty((entries, self._state.words), np.uint64),
        }
        if used := self._state.trail_length:
            for field, array in arrays.items():
                array[:used] = self._arrays[field][:used]
        self._hand_over(**arrays)
        self._trail_cells = arrays["trail_cells"].data
