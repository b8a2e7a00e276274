"""The cells in which a player can stand, and the steps between them."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Indices, components, runs
from ..collision.triangles import Hits, hits_from_above, normals_of
from ..plane import NORMALS

# In meters. Godot joins the edges of a navigation mesh on a grid of this size.
CELL = 0.25
_HEADROOM, _UNDERFOOT, _CLIMB = 1.9, 0.2, 0.12
_FLATTEST_WALL = math.cos(math.radians(46))
# In cells.
_SMALLEST_ISLAND, _ANCHOR_REACH = 32, 3
# Triangles whose samples fit in a processor's cache.
_BATCH = 4000


def keys_of(x: Indices, y: Indices, z: Floats) -> NDArray[np.int64]:
    """Numbers that sort by column and then by height, in millimeters."""
    return np.asarray((x * 2**19 + y) * 2**23 + np.rint(z * 1000).astype(np.int64))


@dataclass(frozen=True)
class Footholds:
    """In the order of their keys. `beside[way]` has each one's neighbor that way, or -1."""

    x: Indices
    y: Indices
    z: Floats
    slopes: Floats
    beside: Indices

    def only(self, is_kept: NDArray[np.bool_]) -> "Footholds":
        numbers = np.append(np.where(is_kept, is_kept.cumsum() - 1, -1), -1)
        beside = numbers[self.beside[:, is_kept]]
        return Footholds(self.x[is_kept], self.y[is_kept], self.z[is_kept], self.slopes[is_kept], beside)

    def eroded(self) -> "Footholds":
        """By two cells, but by one where the second would close a way."""
        left = self.only(self._has_blocks().all(axis=0))._without_needless_squeezes()
        for way in range(4):
            ahead, one, back, other = np.roll(left.beside, -way, axis=0)
            has_detour = ((one < 0) | (back[one] >= 0)) & ((other < 0) | (back[other] >= 0))
            left = left.only((ahead >= 0) | (back < 0) | ~has_detour)
        return left

    def _has_blocks(self) -> NDArray[np.bool_]:
        """Toward each corner, whether a cell is in a block of two by two."""
        sides = self.beside
        corners = [sides[(way + 1) % 4][sides[way]] for way in range(4)]
        return np.asarray((sides >= 0) & (np.roll(sides, -1, axis=0) >= 0) & (np.array(corners) >= 0))

    def _without_needless_squeezes(self) -> "Footholds":
        """A way of one cell's width may be too narrow for a body, so it stays only if there is no other."""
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

    def reached_from(self, anchors: Floats) -> "Footholds":
        """If none is near an anchor, all but the smallest islands."""
        ways, ones = np.nonzero(self.beside[:2] >= 0)
        islands = components(len(self.x), ones, self.beside[ways, ones])
        offsets = np.indices((2 * _ANCHOR_REACH + 1,) * 2).reshape(2, 1, -1) - _ANCHOR_REACH
        x, y = np.floor(anchors[:, :2].T / CELL).astype(np.intp)[:, :, None] + offsets
        found = _near(keys_of(self.x, self.y, self.z), keys_of(x, y, anchors[:, 2:]).ravel())
        if (found >= 0).any():
            return self.only(np.isin(islands, islands[found[found >= 0]]))
        return self.only(np.bincount(islands)[islands] >= _SMALLEST_ISLAND)


class _Spans(NamedTuple):
    bottoms: NDArray[np.int64]
    tops: NDArray[np.int64]


def footholds_on(triangles: Floats, bodies: Indices) -> Footholds:
    normals, hits = normals_of(triangles), hits_from_above(triangles, CELL)
    ups, keys = normals[hits.triangle, 2], keys_of(*hits[:3])
    steep = np.flatnonzero(np.abs(normals[:, 2]) < _FLATTEST_WALL)
    walls = (_walls(triangles[it], normals[it]) for it in np.array_split(steep, len(steep) // _BATCH + 1))
    spans = _filled(hits, keys, ups, bodies), *walls
    bottoms, tops = (np.concatenate(it) for it in zip(*spans, strict=True))
    order = np.argsort(bottoms, kind="stable")
    own = np.flatnonzero(ups > _FLATTEST_WALL)
    own = own[np.argsort(keys[own], kind="stable")]
    own = own[np.diff(keys[own], append=2**62) > _UNDERFOOT * 1000]
    last_below_head = np.searchsorted(bottoms[order], keys[own] + round(_HEADROOM * 1000)) - 1
    own = own[np.maximum.accumulate(tops[order])[last_below_head] <= keys[own] + round(_UNDERFOOT * 1000)]
    slopes = -normals[hits.triangle[own], :2] / ups[own, None] * CELL
    x, y, z = (it[own] for it in hits[:3])
    return Footholds(x, y, z, slopes, _steps(x, y, z, slopes))


def _filled(hits: Hits, keys: NDArray[np.int64], ups: Floats, bodies: Indices) -> _Spans:
    """Each hit, up to the next of its body if that is solid in between."""
    columns, owners = keys_of(hits.x, hits.y, np.zeros(1)), bodies[hits.triangle]
    order = np.lexsort((keys, owners))
    is_last = (np.diff(columns[order], append=2**62) != 0) | (np.diff(owners[order], append=-1) != 0)
    entered = -np.sign(ups[order]).astype(np.intp)
    depths, is_first = entered.cumsum(), np.roll(is_last, 1)
    depths -= (depths - entered)[is_first][is_first.cumsum() - 1]
    return _Spans(keys[order], np.where((depths > 0) & ~is_last, np.roll(keys[order], -1), keys[order]))


def _walls(triangles: Floats, normals: Floats) -> _Spans:
    """Upright faces can pass between the middles of cells, so they are followed along the ground."""
    along = np.einsum("ncj,nj->nc", triangles[:, :, :2], normals[:, 1::-1] * (-1, 1))
    order = along.argsort(axis=1)
    along = np.take_along_axis(along, order, axis=1)
    corners = np.take_along_axis(triangles, order[:, :, None], axis=1) - normals[:, None] * (1e-3, 1e-3, 0)
    lengths = np.maximum(along[:, 2] - along[:, 0], 1e-9)
    counts = np.ceil(lengths / CELL * 1.5).astype(np.intp) + 1
    owners, steps = runs(counts)
    shares = np.clip(steps / (counts - 1)[owners], 1e-4, 1 - 1e-4)
    bends = ((along[:, 1] - along[:, 0]) / lengths)[owners]
    first, middle, last = corners[owners].swapaxes(0, 1)
    on_base = first + (last - first) * shares[:, None]
    toward_tip = np.where(shares < bends, shares / bends.clip(1e-9), (1 - shares) / (1 - bends).clip(1e-9))
    heights = (
        on_base[:, 2],
        on_base[:, 2] + toward_tip * (middle - first - (last - first) * bends[:, None])[:, 2],
    )
    x, y = np.floor(on_base[:, :2].T / CELL).astype(np.intp)
    return _Spans(keys_of(x, y, np.minimum(*heights)), keys_of(x, y, np.maximum(*heights)))


def _steps(x: Indices, y: Indices, z: Floats, slopes: Floats) -> Indices:
    keys, beside = keys_of(x, y, z), np.full((4, len(x)), -1)
    for way, (dx, dy) in enumerate(NORMALS[:2]):
        others = _near(keys, keys_of(x + dx, y + dy, z))
        # The gaps between the two faces, at each one's middle. They differ in sign where the faces meet.
        here, there = z[others] - slopes[others, way] - z, z[others] - slopes[:, way] - z
        is_smooth = (here * there <= 0) | (np.minimum(np.abs(here), np.abs(there)) < _CLIMB)
        ones = np.flatnonzero((others >= 0) & is_smooth)
        beside[way, ones], beside[way + 2, others[ones]] = others[ones], ones
    return beside


def _near(keys: NDArray[np.int64], wanted: NDArray[np.int64]) -> Indices:
    """The foothold in the same column at about that height, or -1."""
    reach = round(_HEADROOM * 1000 / 3)
    found = np.searchsorted(keys, wanted - reach)
    return np.where(np.append(keys, 2**62)[found] < wanted + reach, found, -1)
