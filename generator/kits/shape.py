"""A piece of a kit as triangles, and what can be measured on it."""

import hashlib
import math
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import Floats, moved
from ..common.diagnostics import Diagnostic, KeyPath, nearest, quote
from ..common.lattice import Lattice
from ..common.matrices import transform_matrix
from ..scene.collision.triangles import normals_of
from .module_spec import Module
from .patterns import is_pattern, matching
from .views import Coat, hits_at

_HASH = np.array([0x1B873593C2B2AE35, 0x27D4EB2F165667C5, 0x165667B19E3779F9], np.int64)


@dataclass(frozen=True, eq=False)
class Shape:
    """The triangles of a piece, in meters from its origin.

    Corners that look different have different `paints`. `settings` are what the artist has set on the piece.
    """

    triangles: Floats
    paints: NDArray[np.int64]
    settings: Module = field(default_factory=Module)
    # The triangles that would be a door's leaf, if the piece were a doorway.
    leaves: tuple[range, ...] = ()
    # Read only where a kit is to be understood or pictured: the triangles of each object, and their colors.
    objects: tuple[range, ...] = ()
    coat: Coat | None = None
    # The artist has given it a light of its own.
    has_lamp: bool = False

    @cached_property
    def bounds(self) -> Floats:
        """The lowest and the highest corner."""
        points = self.triangles.reshape(-1, 3)
        return np.array([(it.min(), it.max()) for it in points.T]).T if len(points) else np.zeros((2, 3))

    def as_met_before(self) -> "Shape":
        """An equal shape that is in use, or else this one. Measures of a shape are kept by its identity."""
        content = hashlib.sha256(self.triangles.tobytes() + self.paints.tobytes()).digest()
        key = content, repr(self.settings), self.settings.stated, self.leaves, self.has_lamp
        return self if self.coat else _shapes_in_use.setdefault(key, self)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, tuple(getattr(self, it.name) for it in fields(self))

    def without_leaves(self) -> Floats:
        """The triangles that would stand in a player's way, if the piece were a doorway."""
        return np.delete(self.triangles, [number for leaf in self.leaves for number in leaf], axis=0)

    def moved(self, matrix: Floats) -> "Shape":
        """The shape transformed by a matrix."""
        return replace(
            self,
            triangles=(moved(self.triangles.reshape(-1, 3), matrix)).reshape(-1, 3, 3),
        )

    def symmetries(self, lattice: Lattice, center: Floats, tolerance: float) -> tuple[str, ...]:
        """The transforms that take every corner to one that looks the same."""
        points, paints = self.triangles.reshape(-1, 3) - center, self.paints.ravel()
        _, distinct = np.unique(_keys(points, paints, tolerance / 8, 0), return_index=True)
        points, paints = points[distinct], paints[distinct]
        # Two points this close share a box in at least one of four staggered grids.
        known = [np.sort(_keys(points, paints, tolerance, shift)) for shift in range(4)]

        def holds(transform: int, stride: int) -> bool:
            images, looks = (
                points[::stride] @ transform_matrix(lattice, transform)[:3, :3].T,
                paints[::stride],
            )
            is_lone = np.ones(len(images), bool)
            for shift, keys in enumerate(known):
                wanted = _keys(images[is_lone], looks[is_lone], tolerance, shift)
                is_lone[is_lone] = keys[np.searchsorted(keys, wanted) % max(len(keys), 1)] != wanted
            return not is_lone.any()

        # A few points rule out most transforms.
        strides = 1 + len(points) // 32, 1
        numbered = enumerate(lattice.transforms)
        return tuple(
            name
            for number, name in numbered
            if not number or all(holds(number, stride) for stride in strides)
        )

    def floor_height(self, headroom: float) -> float:
        """The height of the lowest surface over the origin on which there is room to stand."""
        # Slightly off center, where edges seldom run.
        _, numbers, heights = hits_at(self.triangles, np.array([(0.0013, 0.0007)]))
        faces_down = normals_of(self.triangles[numbers])[:, 2] < 0
        hits = sorted(zip(heights.round(4).tolist(), faces_down.tolist(), strict=True))
        for (height, is_underside), (above, _) in zip(hits, [*hits[1:], (math.inf, True)], strict=False):
            if not is_underside and above - height >= headroom:
                return float(height)
        return 0.0


Kit = Mapping[str, Shape]
_shapes_in_use: WeakValueDictionary[Hashable, Shape] = WeakValueDictionary()


def _unpickled(*values: Any) -> Shape:
    return Shape(*values).as_met_before()


def _keys(points: Floats, paints: NDArray[np.int64], tolerance: float, shift: int) -> NDArray[np.int64]:
    return np.asarray(np.floor(points / (4 * tolerance) + shift / 4).astype(np.int64) @ _HASH + paints)


def unknown_pieces(names: Iterable[str], kit: Iterable[str], subject: KeyPath) -> Iterator[Diagnostic]:
    """Report the names that are no piece of the kit."""
    for name in (it for it in names if it not in kit):
        close = nearest(name, kit)
        fix = (
            f"Did you mean {quote(close)}?"
            if close
            else "Name an object of the kit, or a file without its suffix."
        )
        yield Diagnostic("unknown-piece", subject, f"The kit has no piece {quote(name)}.", fix)


def unmatched(patterns: Iterable[str], kit: Iterable[str], subject: KeyPath) -> Iterator[Diagnostic]:
    """Report the names that are no piece of the kit, and warn of patterns that fit none."""
    kit = list(kit)
    for word in (it for it in patterns if not matching([it], kit)):
        if is_pattern(word):
            message, fix = (
                f"No piece of the kit fits {quote(word)}.",
                "A * stands for any text, and a ? for one letter.",
            )
            yield Diagnostic("unknown-piece", subject, message, fix, severity="warning")
        else:
            yield from unknown_pieces([word], kit, subject)
