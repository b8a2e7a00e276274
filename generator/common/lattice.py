"""The sides of a square or hexagonal cell, and the turns and mirrors that map it onto itself.

Sides are numbered counterclockwise from +x, and then come +z and -z. A transform is numbered by its turns,
plus the number of walls if it mirrors x first. Hexagons have a corner to the north.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Floats

Position = tuple[int, int, int]

TRANSFORM_WORDS = ("none", "rotate", "all")


@dataclass(frozen=True)
class Lattice:
    """The geometry of a square or hexagonal cell.

    `steps` lead through each wall. For hexagons they are axial: the y axis leans to the north-east.
    """

    sides: tuple[str, ...]
    steps: tuple[tuple[int, int], ...]

    @cached_property
    def walls(self) -> int:
        """The number of upright sides."""
        return len(self.steps)

    @cached_property
    def transforms(self) -> tuple[str, ...]:
        """The name of each transform, by its number."""
        turns = [f"rot{360 * turn // self.walls}" for turn in range(1, self.walls)]
        return ("identity", *turns, "mirror", *(f"mirror_{turn}" for turn in turns))

    def opposite(self, side: int) -> int:
        """The side across the cell from this one."""
        return (side + self.walls // 2) % self.walls if side < self.walls else side ^ 1

    def step(self, side: int) -> Position:
        """The offset to the cell beyond a side."""
        return (*self.steps[side], 0) if side < self.walls else (0, 0, 1 if side == self.walls else -1)

    def turned_side(self, side: int, transform: int) -> int:
        """The side at which this one ends up under a transform."""
        if side >= self.walls:
            return side
        return ((self.walls // 2 - side if transform >= self.walls else side) + transform) % self.walls

    def turned_offset(self, offset: Position, transform: int) -> Position:
        """An offset between cells under a transform. For hexagons it is axial."""
        (xx, xy), (yx, yy) = (self.steps[self.turned_side(side, transform)] for side in (0, 1))
        x, y, z = offset
        return x * xx + y * yx, x * xy + y * yy, z

    def axial(self, position: Position) -> Position:
        """Convert grid coordinates, in which odd rows of hexagons lie half a cell east, to axial ones."""
        x, y, z = position
        return (x - y // 2, y, z) if self.walls == 6 else position

    def after(self, outer: int, inner: int) -> int:
        """The one transform that does `inner` and then `outer`."""
        walls = self.walls
        turns = (outer - inner if outer >= walls else outer + inner) % walls
        return turns + walls * ((outer >= walls) != (inner >= walls))

    def mirror_of(self, axis: str) -> int:
        """The transform that reverses x or y."""
        return self.walls + (self.walls // 2 if axis == "y" else 0)

    def named(self, words: Iterable[str]) -> list[int]:
        """The numbers of the transforms that these names, or words such as "rotate", stand for."""
        counts = dict(zip(TRANSFORM_WORDS, (1, self.walls, 2 * self.walls), strict=True))
        groups = (range(counts[word]) if word in counts else [self.transforms.index(word)] for word in words)
        return sorted(set().union(*groups))

    def alike(self, transform: int, symmetry: Iterable[str]) -> int:
        """The first transform with the same effect as this, on a thing that `symmetry` leaves unchanged."""
        same, found = self.named(symmetry), [transform]
        for known in found:
            found += [
                product for product in {self.after(known, other) for other in same} if product not in found
            ]
        return min(found)


SQUARE = Lattice(("+x", "+y", "-x", "-y", "+z", "-z"), ((1, 0), (0, 1), (-1, 0), (0, -1)))
HEX = Lattice(
    ("+x", "+x+y", "-x+y", "-x", "-x-y", "+x-y", "+z", "-z"),
    ((1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)),
)


def ring_of(walls: int, across: float) -> Floats:
    """The corners of a cell around (0, 0), with opposite walls this far apart. Side n starts at corner n."""
    angles = (np.arange(walls) - 0.5) * math.tau / walls
    radius = across / 2 / math.cos(math.pi / walls)
    return np.column_stack((radius * np.cos(angles), radius * np.sin(angles)))
