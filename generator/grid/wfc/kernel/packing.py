"""Sets of variants and rules, as the flat arrays that the kernel reads."""

from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ...topology import Topology
from ..constraint import Options
from ..rules import Rules

# A row for each set.
Sets = NDArray[np.uint64]

_UNION_BYTES = 64 * 2**20
# The memo is best kept within a processor's cache.
_MEMO_BYTES, _SLOTS_PER_VARIANT, _LEAST_SLOTS = 4 * 2**20, 64, 1024


def packed(sets: list[int], words: int) -> Sets:
    """Sets of variants as rows of 64-bit words."""
    if sets and sets.count(sets[0]) == len(sets):
        return np.tile(np.frombuffer(sets[0].to_bytes(8 * words, "little"), np.uint64), (len(sets), 1))
    if words == 1:
        return np.fromiter(sets, np.uint64, len(sets)).reshape(-1, 1)
    rows = {it: it.to_bytes(8 * words, "little") for it in set(sets)}
    return np.frombuffer(bytearray().join(map(rows.__getitem__, sets)), np.uint64).reshape(-1, words)


def as_options(sets: Sets) -> Options:
    """A view of rows of words, through which each is read and written as one integer."""
    return cast(Options, sets.data.cast("B").cast("Q")) if sets.shape[1] == 1 else _WideOptions(sets)


class _WideOptions:
    """Sets of over 64 variants."""

    def __init__(self, sets: Sets) -> None:
        self._bytes, self._size = sets.data.cast("B"), 8 * sets.shape[1]

    def __getitem__(self, cell: int) -> int:
        start = cell * self._size
        return int.from_bytes(self._bytes[start : start + self._size], "little")

    def __setitem__(self, cell: int, variants: int) -> None:
        start = cell * self._size
        self._bytes[start : start + self._size] = variants.to_bytes(self._size, "little")


def packed_rules(rules: Rules, topology: Topology) -> dict[str, NDArray[Any]]:
    """The arrays of the kernel's state that are the same for every search of a grid, by their fields."""
    words, links = words_for(rules), len(topology.joints)
    slot_words = (links + 1) * words
    slots = max(min(_SLOTS_PER_VARIANT * len(rules.tiles), _MEMO_BYTES // 8 // slot_words), _LEAST_SLOTS)
    return {
        "beyond": np.ascontiguousarray(topology.beyond.T, np.int32),
        "unions": _unions(rules, words),
        "chances": np.array(rules.chances, np.float64),
        "memo": np.zeros((slots, slot_words), np.uint64),
    }


def _unions(rules: Rules, words: int) -> Sets:
    """By the place and the value of each digit of a set: the variants that it allows beyond each link."""
    variants, size = len(rules.tiles), len(rules.allowed) * words
    # Digits of four bits take four times the memory of the rules alone, and those of two take twice as much.
    bits = 4 if 4 * variants * size * 8 <= _UNION_BYTES else 2
    rows = np.zeros((-(-variants // bits) * bits, size), np.uint64)
    for link, table in enumerate(rules.allowed):
        rows[:variants, link * words : (link + 1) * words] = packed(table, words)
    unions = np.zeros((len(rows) // bits, 1 << bits, size), np.uint64)
    for bit in range(bits):
        unions[:, 1 << bit : 2 << bit] = unions[:, : 1 << bit] | rows[bit::bits, None]
    return unions


def words_for(rules: Rules) -> int:
    """How many words a set of these variants takes."""
    return max((len(rules.tiles) + 63) // 64, 1)
