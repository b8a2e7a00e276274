"""The tiled model: rules from the modules' sockets and lists of neighbors."""

import math
from collections import defaultdict
from collections.abc import Collection
from functools import cache, reduce
from operator import or_
from typing import Any

from ..level import Tile
from ..spec import GridSpec, per_side
from ..topology import Topology
from .bits import mask_of
from .rules import Rules, refuse_past_limits
from .variants import BLANK, Forms, Variant

_FIX = "Use fewer modules or turns."


def tiled_rules(spec: GridSpec, topology: Topology) -> Rules:
    """Compile the rules from the modules' sockets and lists of neighbors."""
    lattice = topology.lattice
    least = sum(len(it.cells) or math.prod(it.size) for it in spec.modules.values())
    refuse_past_limits(least, topology.count, "modules", _FIX)
    forms: dict[str, Forms] = {}
    variants: list[Variant] = []
    weights: list[float] = []
    heads = 0
    for name, module in spec.modules.items():
        own = forms[name] = Forms(spec, name)
        count = len(own.transforms) * len(own.cells)
        refuse_past_limits(len(variants) + count, topology.count, "modules", _FIX)
        weights += [module.weight / count] * count
        for transform in own.transforms:
            heads |= 1 << len(variants)
            variants += own.variants(transform)
    fits = _Fits(spec, variants)

    def turned(tile: Tile, transform: int) -> Tile | None:
        for axis in "xy":
            if transform == lattice.mirror_of(axis) and (
                image := spec.mirror_images.get((tile.module, axis))
            ):
                return Tile(image)
        return forms[tile.module].turned(tile, transform)

    start = [(1 << len(variants)) - 1] * topology.count
    for side, cut in enumerate(fits.inner):
        if cut:
            for cell in topology.borders[side]:
                start[cell] &= ~cut
    table = cache(fits.table)
    exits = [0] * len(lattice.sides)
    for number, variant in enumerate(variants):
        for side in variant.exits:
            exits[side] |= 1 << number
    return Rules(
        [variant.tile for variant in variants],
        weights,
        [table(*joint) for joint in topology.joints],
        exits,
        heads,
        start,
        lambda variant, side: table(side, lattice.opposite(side))[variant],
        turned,
        fits.with_sockets,
    )


class _Fits:
    """Works out which variants may touch.

    Two faces fit if their sockets match or either lists the other, unless either excludes the other.
    """

    def __init__(self, spec: GridSpec, variants: list[Variant]) -> None:
        self._spec, self._variants, self._lattice = spec, variants, spec.grid.lattice
        sides = range(len(self._lattice.sides))
        self._numbers: defaultdict[str, list[int]] = defaultdict(list)
        self._with_socket: list[defaultdict[Any, int]] = [defaultdict(int) for _ in sides]
        self._excluding: list[defaultdict[str, int]] = [defaultdict(int) for _ in sides]
        self.inner = [0 for _ in sides]
        for number, variant in enumerate(variants):
            self._numbers[variant.tile.module].append(number)
            for side, face in enumerate(variant.faces if variant.faces.count(BLANK) < len(sides) else ()):
                for socket in face.sockets:
                    self._with_socket[side][socket] |= 1 << number
                    self.inner[side] |= face.inner << number
                for name in face.excluded:
                    self._excluding[side][name] |= 1 << number
        self._masks = {name: mask_of(numbers) for name, numbers in self._numbers.items()}
        self._listed = self._listed_pairs()
        # With no rules at all, only the constraints decide.
        is_free = not any(it.neighbors or it.is_turned for it in spec.modules.values())
        self._free = (1 << len(variants)) - 1 if is_free else 0

    def table(self, side: int, facing: int) -> list[int]:
        """For each variant, the variants whose side `facing` may meet its `side`."""
        sockets, excluding, inner = self._with_socket[facing], self._excluding[facing], self.inner[facing]
        listed = self._listed[side] if facing == self._lattice.opposite(side) else {}
        rows = []
        for variant in self._variants:
            face, name = variant.faces[side], variant.tile.module
            row = 0
            for socket in face.wants:
                row |= sockets.get(socket, 0)
            if not face.inner:
                banned = inner | excluding.get(name, 0)
                for other in face.excluded:
                    banned |= self._masks[other]
                row = (row | listed.get(name, 0) | self._free) & ~banned
            rows.append(row)
        return rows

    def with_sockets(self, side: int, names: Collection[str]) -> int:
        """The variants that have a socket of one of these names on a side, or a joint of their own there."""
        own = (mask for socket, mask in self._with_socket[side].items() if socket[0] in names)
        return reduce(or_, own, self.inner[side])

    def _listed_pairs(self) -> list[dict[str, int]]:
        """The variants that lists of neighbors allow, by side and module."""
        masks, lattice = self._masks, self._lattice
        listed = [dict.fromkeys(masks, 0) for _ in lattice.sides]
        # Many modules have the same list on a side, and it is gone through once for all of them.
        owners: defaultdict[tuple[int, tuple[str, ...]], list[str]] = defaultdict(list)
        for name, module in self._spec.modules.items():
            for side, words in enumerate(per_side(module.neighbors, lattice) if module.neighbors else ()):
                if words:
                    owners[side, words].append(name)
        for (side, words), names in owners.items():
            others = self._spec.named(words)
            for table, keys, beside in (
                (listed[side], names, others),
                (listed[lattice.opposite(side)], others, names),
            ):
                row = reduce(or_, map(masks.__getitem__, beside), 0)
                for name in keys:
                    table[name] |= row
        return listed
