"""The cells in which a player can stand, and the steps between them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...common.arrays import Floats, Indices, components
from ...common.plane import NORMALS
from ...schema.player import Player
from ..walking.solids import Body
from .sampling import CELL, keys_of, samples_of

# In meters. What rises less over a floor is a part of it, whatever the player can step.
_ROUGHNESS = 0.02
# In cells.
_SMALLEST_ISLAND, _ANCHOR_REACH = 32, 3


@dataclass(frozen=True)
class Footholds:
    """The cells in which a player can stand, in the order of their keys.

    `beside[way]` has each one's neighbor that way, or -1.
    """

    x: Indices
    y: Indices
    z: Floats
    slopes: Floats
    beside: Indices

    def only(self, is_kept: NDArray[np.bool_]) -> "Footholds":
        """The footholds that are marked, numbered anew."""
        if is_kept.all():
            return self
        kept, numbers = np.flatnonzero(is_kept), np.full(len(is_kept) + 1, -1)
        numbers[kept] = np.arange(len(kept))
        beside = numbers[self.beside.take(kept, axis=1)]
        return Footholds(self.x[kept], self.y[kept], self.z[kept], self.slopes.take(kept, axis=0), beside)

    def eroded(self, radius: float) -> "Footholds":
        """The footholds less a margin of this width. Its last cell stays where it would close a way."""
        left, cells = self, round(radius / CELL)
        for _ in range(cells - 1):
            left = left.only(left._has_blocks().all(axis=0))
        left = left._without_needless_squeezes()
        for way in range(4 if cells else 0):
            ahead, one, back, other = np.roll(left.beside, -way, axis=0)
            has_detour = ((one < 0) | (back[one] >= 0)) & ((other < 0) | (back[other] >= 0))
            left = left.only((ahead >= 0) | (back < 0) | ~has_detour)
        return left._without_spurs()

    def _without_spurs(self) -> "Footholds":
        """Drop each dead end of one cell's width."""
        is_kept = np.append(np.ones(len(self.x), bool), False)
        tips = np.flatnonzero(is_kept[self.beside].sum(axis=0) == 1)
        while len(tips):
            is_kept[tips], near = False, np.unique(self.beside[:, tips])
            tips = near[is_kept[near] & (is_kept[self.beside[:, near]].sum(axis=0) == 1)]
        return self.only(is_kept[:-1])

    def _has_blocks(self) -> NDArray[np.bool_]:
        """Toward each corner, whether a cell is in a block of two by two."""
        sides = self.beside
        corners = [sides[(way + 1) % 4][sides[way]] for way in range(4)]
        return np.asarray((sides >= 0) & (np.roll(sides, -1, axis=0) >= 0) & (np.array(corners) >= 0))

    def _without_needless_squeezes(self) -> "Footholds":
        """Drop each way of one cell's width unless there is no other, since a body may not fit."""
        # Only here, to keep it out of every command's start-up time.
        from networkx.utils import UnionFind

        is_kept = self._has_blocks().any(axis=0)
        ways, ones = np.nonzero(self.beside >= 0)
        others = self.beside[ways, ones]
        is_alike = is_kept[ones] == is_kept[others]
        labels = components(len(self.x), ones[is_alike], others[is_alike])
        is_mouth = ~is_alike & is_kept[others]
        ends = defaultdict(set)
        for squeeze, area in zip(
            labels[ones[is_mouth]].tolist(), labels[others[is_mouth]].tolist(), strict=True
        ):
            ends[squeeze].add(area)
        sizes, needed = np.bincount(labels), []
        areas: Any = UnionFind()
        for squeeze in sorted(ends, key=lambda it: (sizes[it], it)):
            if len({areas[it] for it in ends[squeeze]}) > 1:
                areas.union(*ends[squeeze])
                needed.append(squeeze)
        return self.only(is_kept | np.isin(labels, needed))

    def reached_from(self, anchors: Floats, player: Player) -> "Footholds":
        """The footholds that an anchor can reach. If none is near an anchor, all but the smallest islands."""
        ways, ones = np.nonzero(self.beside[:2] >= 0)
        islands = components(len(self.x), ones, self.beside[ways, ones])
        offsets = np.indices((2 * _ANCHOR_REACH + 1,) * 2).reshape(2, 1, -1) - _ANCHOR_REACH
        x, y = np.floor(anchors[:, :2].T / CELL).astype(np.intp)[:, :, None] + offsets
        found = _near(keys_of(self.x, self.y, self.z), keys_of(x, y, anchors[:, 2:]).ravel(), player)
        if (found >= 0).any():
            return self.only(np.isin(islands, islands[found[found >= 0]]))
        return self.only(np.bincount(islands)[islands] >= _SMALLEST_ISLAND)


def footholds_on(bodies: Sequence[Body], player: Player) -> Footholds:
    """Find the floors of these bodies that have enough headroom."""
    floors, spans = samples_of(bodies, player.slope)
    underfoot = round(max(player.step, _ROUGHNESS) * 1000)
    order, keys = np.argsort(spans.bottoms, kind="stable"), keys_of(floors.x, floors.y, floors.z)
    own = np.argsort(keys, kind="stable")
    own = own[np.diff(keys[own], append=2**62) > underfoot]
    last_below_head = np.searchsorted(spans.bottoms[order], keys[own] + round(player.height * 1000)) - 1
    highest = np.maximum.accumulate(spans.tops[order])[last_below_head]
    own = own[highest <= keys[own] + underfoot]
    x, y, z, slopes = (it[own] for it in floors)
    return Footholds(x, y, z, slopes, _steps(x, y, z, slopes, player))


def _steps(x: Indices, y: Indices, z: Floats, slopes: Floats, player: Player) -> Indices:
    keys, beside = keys_of(x, y, z), np.full((4, len(x)), -1)
    for way, (dx, dy) in enumerate(NORMALS[:2]):
        others = _near(keys, keys_of(x + dx, y + dy, z), player)
        # The gaps between the two faces, at each one's middle. They differ in sign where the faces meet.
        here, there = z[others] - slopes[others, way] - z, z[others] - slopes[:, way] - z
        is_smooth = (here * there <= 0) | (
            np.minimum(np.abs(here), np.abs(there)) <= max(player.step, _ROUGHNESS)
        )
        ones = np.flatnonzero((others >= 0) & is_smooth)
        beside[way, ones], beside[way + 2, others[ones]] = others[ones], ones
    return beside


def _near(keys: NDArray[np.int64], wanted: NDArray[np.int64], player: Player) -> Indices:
    """The foothold in the same column at about that height, or -1."""
    reach = round(max(player.height / 3, player.step + CELL) * 1000)
    found = np.searchsorted(keys, wanted - reach)
    return np.where(np.append(keys, 2**62)[found] < wanted + reach, found, -1)
