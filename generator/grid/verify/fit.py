"""Whether two tiles may touch, by their modules' rules or by the sample."""

from functools import cache

import numpy as np

from ...common.lattice import SQUARE
from ..level import Tile
from ..samples import Example
from ..spec import GridSpec, per_side
from .seams import Looks, is_mirrored


class Fit:
    """Judges pairs of tiles by the rules of one spec."""

    def __init__(self, spec: GridSpec) -> None:
        self.looks, self.example = Looks(spec), Example(spec) if spec.sample else None
        self._spec, self._lattice = spec, spec.grid.lattice
        self._is_free = not any(it.neighbors or it.is_turned for it in spec.modules.values())
        self._lists, self._shown = cache(self._lists_of), cache(self._shown_along)
        self._named = cache(lambda words: set(spec.named(words or ())))

    def allows(self, tile: Tile, side: int, other: Tile, facing: int) -> bool:
        """Whether this `side` of a tile may meet the side `facing` of another."""
        if self.example:
            return self._is_shown(tile, side, other)
        looks = self.looks
        near, far = looks.sides(tile)[side], looks.sides(other)[facing]
        if near.is_inner or far.is_inner:
            poses = looks.pose(tile.transform), looks.pose(other.transform)
            agree = (
                poses[0] == poses[1]
                if side >= self._lattice.walls
                else len(set(map(is_mirrored, poses))) == 1
            )
            continues = looks.cell(tile).inner.get(near.own) == other.part and tile.module == other.module
            return agree and continues and far.own == self._lattice.opposite(near.own)
        listed, excluded = self._lists(tile.module)[near.own]
        listed_back, excluded_back = self._lists(other.module)[far.own]
        if other.module in excluded or tile.module in excluded_back:
            return False
        is_listed = other.module in listed or tile.module in listed_back
        if is_listed and facing == self._lattice.opposite(side):
            return True
        return self._is_free or bool(near.sockets & far.mates or far.sockets & near.mates)

    def _lists_of(self, name: str) -> list[tuple[set[str], set[str]]]:
        """By side, the modules that one lists there and those that it excludes."""
        module, lattice = self._spec.modules[name], self._lattice
        listed, excluded = per_side(module.neighbors, lattice), per_side(module.exclude, lattice)
        return list(zip(map(self._named, listed), map(self._named, excluded), strict=True))

    def _is_shown(self, tile: Tile, side: int, other: Tile) -> bool:
        assert self.example
        name = SQUARE.sides[side]
        if name[1] == "z" and len(self.example.views[0].cells) == 1:
            return True
        pair = [(it.module, SQUARE.transforms.index(it.transform)) for it in (tile, other)]
        return tuple(pair[:: 1 if name[0] == "+" else -1]) in self._shown("zyx".index(name[1]))

    def _shown_along(self, axis: int) -> set[tuple[tuple[str, int], ...]]:
        assert self.example
        found = set()
        for cells, wraps in self.example.views:
            pairs = np.moveaxis(np.stack((cells, np.roll(cells, -1, axis)), 3), axis, 0)
            found |= set(map(tuple, pairs[: None if wraps[axis] else -1].reshape(-1, 2).tolist()))
        return {tuple(self.example.looks[number] for number in pair) for pair in found}
