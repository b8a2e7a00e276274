"""Named random streams that give the same numbers on every machine and Python version."""

import random
from collections.abc import Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")


class Stream:
    """Built on `Random.random` alone, the only method whose sequence Python promises to keep."""

    def __init__(self, seed: int, name: str) -> None:
        self.fraction = random.Random(f"{seed}/{name}").random

    def below(self, limit: int) -> int:
        return int(self.fraction() * limit)

    def around_zero(self, radius: int) -> int:
        return int(self.fraction() * (2 * radius + 1)) - radius

    def pick(self, items: Sequence[Item]) -> Item:
        return items[int(self.fraction() * len(items))]

    def shuffled(self, items: Sequence[Item]) -> Iterator[Item]:
        left = list(items)
        while left:
            yield left.pop(int(self.fraction() * len(left)))

    def by_weight(self, items: Sequence[Item], weights: Sequence[int]) -> Iterator[Item]:
        """Every item once, each drawn in proportion to its positive weight among those left."""
        left, shares, total = list(items), list(weights), sum(weights)
        while left:
            ticket, index = int(self.fraction() * total), 0
            while ticket >= shares[index]:
                ticket -= shares[index]
                index += 1
            total -= shares.pop(index)
            yield left.pop(index)
