"""Named random streams that give the same numbers on every machine and Python version."""

import random
from collections.abc import Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")


class Stream:
    """A sequence of random numbers that a seed and a name determine.

    It is built on `Random.random` alone, the only method whose sequence Python promises to keep.
    """

    def __init__(self, seed: int, name: str) -> None:
        self.fraction = random.Random(f"{seed}/{name}").random

    def below(self, limit: int) -> int:
        """Draw a whole number from 0 up to, but not including, the limit."""
        return int(self.fraction() * limit)

    def around_zero(self, radius: int) -> int:
        """Draw a whole number from `-radius` to `radius`."""
        return int(self.fraction() * (2 * radius + 1)) - radius

    def pick(self, items: Sequence[Item]) -> Item:
        """Draw one of the items."""
        return items[int(self.fraction() * len(items))]

    def shuffled(self, items: Sequence[Item]) -> Iterator[Item]:
        """Yield the items in random order. A number is drawn only when an item is asked for."""
        left = list(items)
        while left:
            yield left.pop(int(self.fraction() * len(left)))

    def by_weight(self, items: Sequence[Item], weights: Sequence[int]) -> Iterator[Item]:
        """Yield every item once, each drawn in proportion to its positive weight among those left."""
        left, shares, total = list(items), list(weights), sum(weights)
        while left:
            ticket, index = int(self.fraction() * total), 0
            while ticket >= shares[index]:
                ticket -= shares[index]
                index += 1
            total -= shares.pop(index)
            yield left.pop(index)
