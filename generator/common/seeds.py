"""Named random streams that give the same numbers on every machine and Python version."""

import random
from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import TypeVar

from .arrays import Indices

Item = TypeVar("Item")


class Stream:
    """A sequence of random numbers that a seed and a name determine.

    It is built on `Random.random` alone, the only method whose sequence Python promises to keep.
    """

    def __init__(self, seed: int, name: str) -> None:
        self.source = random.Random(f"{seed}/{name}")
        self.fraction = self.source.random

    def below(self, limit: int) -> int:
        """Draw a whole number from 0 up to, but not including, the limit."""
        return int(self.fraction() * limit)

    def around_zero(self, radius: int) -> int:
        """Draw a whole number from `-radius` to `radius`."""
        return int(self.fraction() * (2 * radius + 1)) - radius

    def between(self, low: float, high: float) -> float:
        """Draw any number in this range."""
        return low + (high - low) * self.fraction()

    def within(self, span: tuple[int, int]) -> int:
        """Draw a whole number from the least to the most. Nothing is drawn if those are the same."""
        return span[0] if span[0] == span[1] else span[0] + self.below(span[1] - span[0] + 1)

    def rounded(self, number: float) -> int:
        """Draw one of the two nearest whole numbers, so that their mean is the number."""
        return int(number + self.fraction())

    def pick(self, items: Sequence[Item]) -> Item:
        """Draw one of the items."""
        return items[int(self.fraction() * len(items))]

    def shuffled(self, items: Sequence[Item]) -> Iterator[Item]:
        """Yield the items in random order. A number is drawn only when an item is asked for."""
        left = list(items)
        while left:
            yield left.pop(int(self.fraction() * len(left)))

    def pick_by_weight(self, items: Sequence[Item], weights: Sequence[int]) -> Item:
        """Draw one of the items, in proportion to its positive weight."""
        sums = list(accumulate(weights))
        return items[bisect(sums, int(self.fraction() * sums[-1]))]

    def by_weight(self, items: Sequence[Item], weights: Sequence[int]) -> Iterator[Item]:
        """Yield every item once, each drawn in proportion to its positive weight among those left."""
        left, shares, total = list(items), list(weights), sum(weights)
        while left:
            index = bisect(list(accumulate(shares)), int(self.fraction() * total))
            total -= shares.pop(index)
            yield left.pop(index)

    def indices_by_weight(self, weights: Indices) -> Iterator[int]:
        """Yield every index of an array of weights once, in the order that `by_weight` would, but sooner."""
        sums = weights.cumsum()
        for _ in weights:
            index = int(sums.searchsorted(int(self.fraction() * int(sums[-1])), "right"))
            sums[index:] -= weights[index]
            yield index

    def present(self, odds: Sequence[tuple[float, str]]) -> list[bool]:
        """Draw whether each thing is there, given its chance and any word that it shares with its rivals.

        Rivals take one draw. Their chances are weights, and leave room for none if they add up to under 1.
        """
        tickets, found = dict[str, float](), []
        for chance, word in odds:
            if word and word not in tickets:
                tickets[word] = self.fraction() * max(sum(it for it, own in odds if own == word), 1)
            ticket = tickets[word] if word else self.fraction() if chance < 1 else 0
            tickets[word] = ticket - chance
            found.append(0 <= ticket < chance)
        return found
