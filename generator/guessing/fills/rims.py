"""Sorts the rims of flat tiles into sockets, by the heights and colors that are seen there from above."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...common.arrays import Floats, unit
from ...kits.views import hits_at
from ..pieces import SAME_COLOR, Piece, hue_of
from .cells import Cell

_SAMPLES = 30
_MIDDLE, _CENTER = slice(4, -4), slice(12, -12)
# As shares of a cell: how far in a rim is read, which is past a bevel; a step that shows; and the height over
# the ground from which on a thing stands on a tile or hangs over it.
_INSET, _STEP, _LOAD = 0.035, 0.022, 0.1
# The shares of a rim that may differ from another's, and from the rest of a plain one.
_UNLIKE, _UNEVEN = 0.2, 0.1
_PLAIN_NAMES = {"green": "grass", "blue": "water", "white": "snow", "gray": "stone", "brown": "earth"}


@dataclass(eq=False)
class Rim:
    """What is seen along one side of a tile, counterclockwise. Heights are in cells, from the ground."""

    heights: Floats
    colors: Floats

    def differs(self, other: "Rim") -> float:
        """The share of it that finds nothing like it in the other, there or next to it."""
        return max(float(_unlike(a, b).mean()) for a, b in ((self, other), (other, self)))

    def reversed(self) -> "Rim":
        """The rim that meets it."""
        return Rim(self.heights[::-1], self.colors[::-1])

    def part(self, samples: slice) -> "Rim":
        """A plain rim with the usual height and color of some of its samples."""
        height, color = np.median(self.heights[samples]), np.median(self.colors[samples], axis=0)
        return Rim(np.full(_SAMPLES, height), np.tile(color, (_SAMPLES, 1)))

    def is_same_as(self, other: "Rim") -> bool:
        """Whether two rims are of one kind. Road markings do not count, but a narrow path's color does."""
        if self.is_plain or other.is_plain:
            return self.is_plain == other.is_plain and self.differs(other) <= _UNLIKE
        misses = [_unlike(a, b, are_paths=True) for a, b in ((self, other), (other, self))]
        return all(it.mean() <= _UNLIKE and it[_CENTER].mean() < 0.6 for it in misses)

    @cached_property
    def is_marked(self) -> NDArray[np.bool_]:
        """Whether each sample is white paint, which lies between darker ones."""
        is_dark = self.colors.max(axis=1) < 0.45
        is_between = np.maximum.accumulate(is_dark) & np.maximum.accumulate(is_dark[::-1])[::-1]
        return np.asarray(is_between & (self.colors.min(axis=1) > 0.6))

    @cached_property
    def is_plain(self) -> bool:
        """Whether it is the same all along, but for banks or curbs at its ends."""
        is_raised = self.heights > max(float(np.median(self.heights)), 0) + _STEP
        is_curb = np.minimum.accumulate(is_raised) | np.minimum.accumulate(is_raised[::-1])[::-1]
        is_curb &= self.heights < _LOAD
        return bool((_unlike(self, self.part(slice(None))) & ~is_curb)[_MIDDLE].mean() <= _UNEVEN)


def _unlike(one: Rim, other: Rim, are_paths: bool = False) -> NDArray[np.bool_]:
    near = np.clip(np.arange(_SAMPLES) + np.array((-1, 0, 1))[:, None], 0, _SAMPLES - 1)
    is_level = np.abs(one.heights - other.heights[near]) < _STEP
    is_alike = np.linalg.norm(one.colors - other.colors[near], axis=2) < SAME_COLOR
    is_alike |= (one.is_marked | other.is_marked[near]) if are_paths else False
    return np.asarray(~(is_level & is_alike).any(axis=0))


class RimKind(NamedTuple):
    """The rims of one socket. It is "plain", a "band" across plain ground, or a "seam" between two grounds.

    `height` and `hue` are those of its middle, and `width` is a band's share of the rim.
    """

    name: str
    form: str
    height: float
    hue: str
    width: float = 0
    is_ground: bool = False


class Rims(NamedTuple):
    """The socket of each side of each tile, as a kind and a hand, and the height of the ground."""

    sides: dict[Piece, list[tuple[RimKind, str]]]
    ground: float


def rims_of(tiles: Mapping[Piece, Floats], cell: Cell) -> Rims:
    """Reads the rims of some tiles, each of which is given with its middle."""
    starts, ends = cell.ring, np.roll(cell.ring, -1, axis=0)
    along = np.linspace(0.07, 0.93, _SAMPLES)[:, None] + 1.3e-4
    inward = unit(ends - starts)[:, ::-1] * (-1, 1) * _INSET * cell.width
    points = (starts[:, None] + (ends - starts)[:, None] * along + inward[:, None]).reshape(-1, 2)
    hits = {it: hits_at(it.triangles, points + middle) for it, middle in tiles.items()}
    ground = float(np.median(np.concatenate([own[2][_best(own[0], own[2])] for own in hits.values()])))
    book, sides = _Book(), {}
    for tile, (spots, triangles, heights) in hits.items():
        heights = (heights - ground) / cell.width
        is_ground = (heights < _LOAD) & (tile.areas[triangles, 2] > 0)
        seen = _best(spots, heights + 1e3 * is_ground)
        all_heights, colors = np.full(len(points), -1e3), np.zeros((len(points), 3))
        all_heights[spots[seen]] = heights[seen]
        colors[spots[seen]] = tile.colors_at(triangles[seen], points[spots[seen]] + tiles[tile])
        rims = map(Rim, all_heights.reshape(-1, _SAMPLES), colors.reshape(-1, _SAMPLES, 3))
        sides[tile] = list(map(book.socket_of, rims))
    kinds = _in_context(sides)
    # A straight must be able to follow itself, so what looked like a hand at both its ends is none.
    straight = {
        near[0]
        for own in sides.values()
        for near, far in zip(own, own[len(own) // 2 :], strict=False)
        if near == far and near[0].form == "band"
    }
    handed = {it for it, kind in kinds.items() if kind.form != "plain"} - straight
    sockets = {tile: [(kinds[it], hand * (it in handed)) for it, hand in own] for tile, own in sides.items()}
    return Rims(sockets, ground)


def _in_context(sides: Mapping[Piece, Sequence[tuple[RimKind, str]]]) -> dict[RimKind, RimKind]:
    """What each kind of rim turns out to be on its tiles, with its name."""
    rings = [[kind for kind, _ in own] for own in sides.values()]
    counts = Counter(kind for ring in rings for kind in ring)
    whole = {ring[0] for ring in rings if len(set(ring)) == 1}
    plains = [it for it in counts if it.form == "plain"]
    ground = max(
        plains,
        key=lambda it: (abs(it.height) < _LOAD, it in whole, sum(it in ring for ring in rings)),
        default=None,
    )
    found = {ground: ground._replace(name=_PLAIN_NAMES[ground.hue], is_ground=True)} if ground else {}
    for kind in (it for it in counts if ground and it != ground and abs(it.height) < _LOAD):
        leads_nowhere = all(
            ring.count(kind) == 1 and set(ring) == {kind, ground} for ring in rings if kind in ring
        )
        # A doorstep, or a barrier along a whole side, stands on the ground.
        if leads_nowhere or (kind.form == "plain" and kind.height > _STEP and kind not in whole):
            found[kind] = next(iter(found.values()))
    grounds = set(found)
    for kind in (it for it, _ in counts.most_common() if it not in grounds):
        own = [ring for ring in rings if kind in ring]
        beside = {
            b
            for ring in own
            for pair in zip(ring, [*ring[1:], ring[0]], strict=True)
            for a, b in (pair, pair[::-1])
            if a == kind
        }
        # A path as wide as its tile begins right beside the ground, where a lake would have a shore.
        is_path = (
            kind.form == "plain" and bool(grounds & beside) and any(ring.count(kind) > 1 for ring in own)
        )
        form = "band" if is_path and (kind not in whole or len(own) > 2) else kind.form
        paths = "river" if kind.hue == "blue" and kind.height < -_STEP else "road"
        word = {
            "plain": _PLAIN_NAMES[kind.hue],
            "band": paths,
            "seam": "shore" if kind.hue == "blue" else "edge",
        }[form]
        taken = {it.name for it in found.values()}
        name = next(it for number in count(1) if (it := word + f"_{number}" * (number > 1)) not in taken)
        found[kind] = kind._replace(name=name, form=form, width=kind.width or 1)
    return found


def _best(spots: NDArray[np.intp], scores: Floats) -> NDArray[np.intp]:
    """The hit of each spot that has the highest score."""
    order = np.lexsort((-scores, spots))
    return np.asarray(order[np.diff(spots[order], prepend=-1) != 0])


class _Book:
    """The sockets found so far, each with the first rim that showed it."""

    def __init__(self) -> None:
        self._known: list[tuple[Rim, RimKind, str]] = []

    def socket_of(self, rim: Rim) -> tuple[RimKind, str]:
        """The kind and the hand of a rim, which may be new."""
        rim = rim.part(_MIDDLE) if rim.is_plain else rim
        if alike := [it for it in self._known if rim.is_same_as(it[0])]:
            return min(alike, key=lambda it: rim.differs(it[0]))[1:]
        kind = self._new_kind(rim)
        if rim.differs(rim.reversed()) <= _UNLIKE and kind.form != "seam":
            self._known.append((rim, kind, ""))
        else:
            self._known += [(rim.reversed(), kind, "<"), (rim, kind, ">")]
        return self._known[-1][1:]

    def _new_kind(self, rim: Rim) -> RimKind:
        middle = rim.part(_CENTER)
        first, last = rim.part(slice(2)), rim.part(slice(-2, None))
        form = "plain" if rim.is_plain else "seam" if first.differs(last) else "band"
        hue, height = hue_of(middle.colors[0]), float(middle.heights[0])
        if form == "seam":
            hue = "blue" if "blue" in (hue_of(first.colors[0]), hue_of(last.colors[0])) else hue
            height = float(rim.heights[np.abs(rim.heights).argmax()])
        return RimKind(
            str(len(self._known)), form, height, hue, float(_unlike(rim, first).mean()) * (form == "band")
        )
