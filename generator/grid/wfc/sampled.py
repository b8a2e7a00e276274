"""The two models that learn from a sample: which cells touch, or which windows overlap."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ...common.diagnostics import refusal
from ...common.lattice import SQUARE
from ..level import Tile
from ..modules.cells import cells_of
from ..samples import Example, View
from ..spec import GridSpec
from ..topology import Topology
from .bits import mask_of
from .rules import Rules, refuse_past_limits

# Along z, y and x, as in a sample's array.
Shape = tuple[int, ...]

_FIX = "Use a smaller window, less symmetry or a plainer sample."


class Pattern(NamedTuple):
    """The contents of a window of the sample, in a form that can be hashed."""

    shape: Shape
    content: bytes

    @property
    def cells(self) -> NDArray[np.int16]:
        """The contents as an array, by z, y and x."""
        return np.frombuffer(self.content, np.int16).reshape(self.shape)


class Census:
    """How often each window of this shape is in the sample, and whether on the ground or above it."""

    def __init__(self, example: Example, shape: Shape) -> None:
        self.counts: Counter[Pattern] = Counter()
        self.grounded: set[Pattern] = set()
        self.aloft: set[Pattern] = set()
        for view in example.views:
            for height, layer in enumerate(np.moveaxis(windows_of(view, shape), example.up, 0)):
                for row in layer:
                    found = [Pattern(shape, window.tobytes()) for window in row]
                    self.counts.update(found)
                    (self.aloft if height else self.grounded).update(found)
                    refuse_past_limits(len(self.counts), 1, "sample", _FIX)


def windows_of(view: View, shape: Shape) -> NDArray[np.int16]:
    """Every window of this shape in a view, by the z, y and x of its lowest corner."""
    margins = [(0, length - 1 if wraps else 0) for length, wraps in zip(shape, view.wraps, strict=True)]
    cells = np.pad(view.cells, margins, "wrap")
    if any(np.less(cells.shape, shape)):
        return np.empty((0, 0, 0, *shape), np.int16)
    return sliding_window_view(cells, shape)


def sampled_rules(spec: GridSpec, example: Example, topology: Topology) -> Rules:
    """Learn the rules from a sample. A variant is a window, and shows the cell at its lowest corner."""
    is_adjacent = example.sample.model == "adjacent"
    census = Census(example, (1, 1, 1) if is_adjacent else window_shape(example))
    if not census.counts:
        message = "The window is larger than the sample."
        raise refusal(message, "Shrink the window.", "bad-sample", ("sample", "window"))
    weights = _with_offcuts(spec, census, topology)
    patterns = list(weights)
    numbers = {pattern: number for number, pattern in enumerate(patterns)}
    looks = [example.looks[pattern.cells.item(0)] for pattern in patterns]
    tables = [
        _touching(example, numbers, side) if is_adjacent else _agreeing(patterns, side) for side in range(6)
    ]
    exits = {
        (name, transform): [
            SQUARE.turned_side(side, transform) for side in cells_of(spec.module(name), SQUARE)[0].exits
        ]
        for name, transform in example.looks
    }

    def turned(tile: Tile, transform: int) -> Tile:
        return _tile(example.turned((tile.module, SQUARE.transforms.index(tile.transform)), transform))

    return Rules(
        [_tile(look) for look in looks],
        [
            weights[pattern] * spec.module(name).weight
            for pattern, (name, _) in zip(patterns, looks, strict=True)
        ],
        [tables[side] for side, _ in topology.joints],
        [mask_of(number for number, look in enumerate(looks) if side in exits[look]) for side in range(6)],
        (1 << len(patterns)) - 1,
        _start(spec, example, census, numbers, topology),
        lambda variant, side: tables[side][variant],
        turned,
    )


def window_shape(example: Example) -> Shape:
    """The size of the window along z, y and x. In a flat sample it is one layer high."""
    x, y, z = example.sample.window
    return z if len(example.views[0].cells) > 1 else 1, y, x


def _tile(look: tuple[str, int]) -> Tile:
    return Tile(look[0], SQUARE.transforms[look[1]])


def _with_offcuts(spec: GridSpec, census: Census, topology: Topology) -> Counter[Pattern]:
    """The weight of each window, and of each far end of one.

    Near a far border no whole window fits, and a cell holds the far end of one.
    """
    weights = census.counts.copy()
    for pattern, count in census.counts.items():
        cuts = [
            range(1 if axis in spec.grid.wrap else n) for axis, n in zip("zyx", pattern.shape, strict=True)
        ]
        for z, y, x in product(*cuts):
            if x or y or z:
                rest = pattern.cells[z:, y:, x:]
                weights[Pattern(rest.shape, rest.tobytes())] += count
        refuse_past_limits(len(weights), topology.count, "sample", _FIX)
    return weights


def _axis_of(side: int) -> tuple[int, bool]:
    """The axis of a side in a sample's array, and whether the side looks up that axis."""
    step = SQUARE.step(side)[::-1]
    return next((axis, along > 0) for axis, along in enumerate(step) if along)


def _touching(example: Example, numbers: dict[Pattern, int], side: int) -> list[int]:
    axis, is_forward = _axis_of(side)
    variant_of = {pattern.cells.item(0): number for pattern, number in numbers.items()}
    if len(example.views[0].cells) == 1 and axis == 0:
        return [(1 << len(numbers)) - 1] * len(numbers)
    rows = [0] * len(numbers)
    for view in example.views:
        pairs = windows_of(view, tuple(1 + (it == axis) for it in range(3))).reshape(-1, 2)
        for own, other in np.unique(pairs if is_forward else pairs[:, ::-1], axis=0).tolist():
            rows[variant_of[own]] |= 1 << variant_of[other]
    return rows


def _agreeing(patterns: list[Pattern], side: int) -> list[int]:
    """For each window, those that may lie beyond this side, since they agree where they overlap."""
    axis, is_forward = _axis_of(side)
    whole = patterns[0].shape[axis]

    def ends(cut: slice) -> Iterator[tuple[Shape, bytes]]:
        for pattern in patterns:
            part = pattern.cells[(slice(None),) * axis + (cut,)]
            yield part.shape, part.tobytes()

    own, other = ends(slice(1, None)), ends(slice(whole - 1))
    groups: defaultdict[tuple[Shape, bytes], int] = defaultdict(int)
    for number, end in enumerate(other if is_forward else own):
        groups[end] |= 1 << number
    return [groups.get(end, 0) for end in (own if is_forward else other)]


def _start(
    spec: GridSpec, example: Example, census: Census, numbers: dict[Pattern, int], topology: Topology
) -> list[int]:
    whole = next(iter(numbers)).shape
    by_shape: defaultdict[Shape, int] = defaultdict(int)
    for pattern, number in numbers.items():
        by_shape[pattern.shape] |= 1 << number
    lengths = zip("zyx", topology.size[::-1], whole, strict=True)
    room = [
        [n if axis in spec.grid.wrap else min(n, size - at) for at in range(size)]
        for axis, size, n in lengths
    ]
    grounded, aloft = (
        mask_of(numbers[pattern] for pattern in seen) | ~by_shape[whole] if example.sample.ground else -1
        for seen in (census.grounded, census.aloft)
    )
    start = [0] * topology.count
    for at, cell in np.ndenumerate(topology.numbers):
        if cell >= 0:
            fitting = by_shape[room[0][at[0]], room[1][at[1]], room[2][at[2]]]
            start[cell] = fitting & (aloft if at[example.up] else grounded)
    return start
