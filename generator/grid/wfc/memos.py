"""What follows from a set of variants, worked out once for each set that the search meets."""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import accumulate
from operator import getitem, or_
from typing import Generic, TypeVar

from ..topology import Link
from .bits import numbers_in
from .rules import Rules

Value = TypeVar("Value")

# Roughly, for each memo.
_MOST_BYTES = 64 * 2**20


class Memo(dict[int, Value], Generic[Value]):
    """A dictionary that works out the values that it lacks, and starts afresh when it is full.

    Looking up a known value is as fast as in a plain dictionary.
    """

    def __init__(self, work_out: Callable[[int], Value], bytes_each: int) -> None:
        self._work_out, self._limit = work_out, max(_MOST_BYTES // bytes_each, 16)

    def __missing__(self, options: int) -> Value:
        if len(self) >= self._limit:
            self.clear()
        value = self[options] = self._work_out(options)
        return value


Supports = Memo[list[tuple[list[int], int]]]
Choices = Memo[tuple[list[int], list[float], float]]


def supports_memo(rules: Rules, links: Sequence[Link]) -> Supports:
    """A memo of what a set of variants allows beside it.

    It gives each link's `beyond` with the variants allowed there, for the links that rule anything out.
    """
    width, everything = len(rules.tiles), rules.everything
    shifts = [(link.beyond, index * width) for index, link in enumerate(links)]
    # A variant's rows for all links lie side by side in one integer, so that one OR serves them all.
    rows = [0] * width
    for table, (_, shift) in zip(rules.allowed, shifts, strict=True):
        for variant, row in enumerate(table):
            rows[variant] |= row << shift
    union_of = _union_of(rows)

    def work_out(options: int) -> list[tuple[list[int], int]]:
        union = union_of(options)
        return [
            (beyond, row) for beyond, shift in shifts if (row := union >> shift & everything) != everything
        ]

    return Memo(work_out, (len(links) + 1) * (100 + width // 8))


def beside_memo(table: list[int]) -> Memo[int]:
    """A memo of the variants that a set of variants allows beyond one link."""
    return Memo(_union_of(table), 16 * (100 + len(table) // 4))


def _union_of(rows: list[int]) -> Callable[[int], int]:
    """Joins the rows of a set of variants, eight variants at a time."""
    length = (len(rows) + 7) // 8
    size = length * (100 + max(rows).bit_length() // 8)

    def byte_memo(first: int) -> Memo[int]:
        return Memo(lambda byte: reduce(or_, (rows[first + it] for it in numbers_in(byte)), 0), size)

    by_byte = [byte_memo(first) for first in range(0, len(rows), 8)]
    return lambda held: reduce(or_, filter(None, map(getitem, by_byte, held.to_bytes(length, "little"))), 0)


def choices_memo(rules: Rules) -> Choices:
    """A memo for drawing one of a set of variants by weight.

    It gives each variant's bit, the running sum of their weights without the last, and the whole sum.
    """
    bits, chances = [1 << variant for variant in range(len(rules.tiles))], rules.chances

    def work_out(options: int) -> tuple[list[int], list[float], float]:
        variants = list(numbers_in(options))
        *limits, total = accumulate(map(chances.__getitem__, variants))
        return list(map(bits.__getitem__, variants)), limits, total

    return Memo(work_out, 300 + 10 * len(bits))


def entropy_memo(rules: Rules) -> Memo[int]:
    """A memo of the entropy of a set of variants.

    It is in millionths, so that a last digit of the logarithm that differs between machines decides nothing.
    """
    chances = rules.chances
    terms = [chance * math.log(chance) for chance in chances]

    def work_out(options: int) -> int:
        variants = list(numbers_in(options))
        total = math.fsum(map(chances.__getitem__, variants))
        return round((math.log(total) - math.fsum(map(terms.__getitem__, variants)) / total) * 1e6)

    return Memo(work_out, 150 + len(chances) // 8)
