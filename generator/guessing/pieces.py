"""A piece of an unknown kit, with what is seen of it. Its shape decides what it is; its name only hints."""

import colorsys
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..common.arrays import Floats, Indices
from ..kits.hints import hints, words_in
from ..kits.measures import foot_of, usual_height
from ..kits.shape import Kit, Shape
from ..kits.views import FROM_THE_FRONT, View, corner_weights, view_of
from ..scene.collision.triangles import areas_along_normals

_SAMPLES = 40
# Colors in sRGB that are no further apart than this look like one material.
SAME_COLOR = 0.14
_GRAY = 0.7


class Piece:
    """A piece with faces, in the kit's own units."""

    def __init__(self, name: str, shape: Shape, folder: str = "") -> None:
        self.name, self.shape, self.triangles, self.folder = name, shape, shape.triangles, folder
        self.low, self.high = shape.bounds
        self.size = self.high - self.low
        self.words = words_in(name)

    def hints(self, words: str) -> bool:
        """Whether its name has any of these words, which stand between spaces, or a plural of one."""
        return hints(self.name, words)

    @cached_property
    def above(self) -> View:
        """What is seen of it from above."""
        return view_of(self.triangles, _SAMPLES)

    @cached_property
    def top(self) -> float:
        """The height of most of what is seen from above."""
        return usual_height(self.above)

    @cached_property
    def along_x(self) -> Floats:
        """Its triangles, turned so that its longer side runs along x."""
        return (
            self.triangles if self.size[0] >= self.size[1] else self.triangles[:, :, (1, 0, 2)] * (-1, 1, 1)
        )

    @cached_property
    def front(self) -> View:
        """What is seen of its longer side."""
        return view_of(self.along_x @ FROM_THE_FRONT.T, _SAMPLES)

    @cached_property
    def areas(self) -> Floats:
        """Each triangle's normal, with its area for a length."""
        return areas_along_normals(self.triangles)

    @cached_property
    def color(self) -> Floats:
        """The mean color of its surface, but for its underside."""
        weights = np.linalg.norm(self.areas, axis=1) * (self.areas[:, 2] >= 0) + 1e-12
        return np.asarray(np.average(self.face_colors, axis=0, weights=weights))

    @cached_property
    def face_colors(self) -> Floats:
        """The color in the middle of each triangle."""
        count = len(self.triangles)
        return self._colors(np.arange(count), np.full((count, 3), 1 / 3))

    @cached_property
    def top_color(self) -> Floats:
        """The color of most of what is seen from above."""
        view = self.above
        if not view.is_seen.any():
            return self.color
        return np.asarray(
            np.median(self.colors_at(view.triangles[view.is_seen], view.points()[view.is_seen]), axis=0)
        )

    @cached_property
    def is_boxy(self) -> bool:
        """Whether much of it is walls at right angles, as a house has and a tree or a hill has not."""
        sizes = np.linalg.norm(self.areas, axis=1)
        is_upright = np.abs(self.areas[:, 2]) < 0.1 * sizes
        return bool(sizes[is_upright].sum() > 0.35 * sizes[self.areas[:, 2] > -0.9 * sizes].sum())

    def without_footing(self) -> "Piece":
        """The part of it that is seen when it stands on a floor."""
        if (foot := foot_of(self.shape.bounds)) == self.low[2]:
            return self
        triangles = np.maximum(self.triangles, (-np.inf, -np.inf, foot))
        return Piece(self.name, replace(self.shape, triangles=triangles), self.folder)

    def colors_at(self, triangles: Indices, points: Floats) -> Floats:
        """The color of each of these triangles over a point."""
        return self._colors(
            triangles, np.nan_to_num(corner_weights(self.triangles[triangles], points), nan=1 / 3)
        )

    def _colors(self, triangles: Indices, weights: Floats) -> Floats:
        coat = self.shape.coat
        return coat.colors(triangles, weights) if coat else np.full((len(triangles), 3), _GRAY)


def pieces_of(kit: Kit, folders: Mapping[str, str] = {}) -> tuple[list[Piece], dict[str, str]]:
    """The pieces that a level could use, the plainest names first, and the verdict on each of the rest."""
    pieces, verdicts = [], {}
    for name in sorted(kit, key=lambda it: (len(it), it)):
        piece = Piece(name, kit[name], folders.get(name, ""))
        if not len(piece.triangles) or not piece.size.any():
            verdicts[name] = "unused: no faces"
        elif piece.hints("collider collision ucx ubx col"):
            verdicts[name] = "unused: collider"
        elif piece.hints("character player enemy npc"):
            verdicts[name] = "unused: character"
        else:
            pieces.append(piece)
    return pieces, verdicts


def color_gap(one: Floats, other: Floats) -> float:
    """How far apart two colors are."""
    return float(np.linalg.norm(one - other))


def hue_of(color: Floats) -> str:
    """A color as "green", "blue", "white", "gray" or "brown", which stands for all the warm ones."""
    hue, saturation, value = colorsys.rgb_to_hsv(*color.tolist())
    if saturation < 0.3:
        return "white" if value > 0.85 else "gray"
    return "green" if 0.16 < hue < 0.48 else "blue" if 0.48 <= hue < 0.7 else "brown"


def is_near(one: float, other: float, share: float = 0.06) -> bool:
    """Whether two lengths differ by no more than this share of the second."""
    return bool(abs(one - other) <= share * other)


def tidy(value: float) -> float:
    """A measured length as its author meant it: with the fewest digits that keep it within 0.7%."""
    return next(
        (it for digits in (1, 2, 3) if is_near(it := float(f"{value:.{digits}g}"), value, 0.007)),
        float(value),
    )


def round_scale(least: float) -> float:
    """The next round factor from this one up."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(
        tidy(it * power) for it in (1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10) if it * power >= least - 1e-9
    )


def in_families(pieces: Iterable[Piece]) -> list[list[Piece]]:
    """Pieces by the first word that sets their names apart, so that ten banners count as one thing."""
    pieces, families = list(pieces), dict[str, list[Piece]]()
    counts = Counter(word for it in pieces for word in set(it.words))
    for piece in pieces:
        own = (it for it in piece.words if counts[it] <= 0.7 * len(pieces))
        families.setdefault(next(own, piece.name), []).append(piece)
    return list(families.values())


def scale_for(least: float, length: float, longest: float) -> float:
    """A kit's own scale, or else the `least`. A length too great for meters is in smaller units."""
    own = next((it for it in (1, 0.01) if length * it <= longest), 0.001)
    return own if own >= least else round_scale(least)
