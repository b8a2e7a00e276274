"""Any window of a grid that has no end, the same whenever and wherever it is asked for.

It begins as one block that is solved with wrapped edges, and so can repeat for ever. Three coats of blocks
are then laid over that. Each block keeps the rim that the coat below gives it and solves its inside anew,
from a seed that its place gives. The coats are staggered, so every cell is inside a block of one of them,
and a block that fails keeps what it had. A window thus depends only on the blocks near it.
"""

import json
from collections import Counter, OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

import numpy as np

from ...common.arrays import Indices
from ...common.diagnostics import Diagnostic, GenerationError
from ...common.messages import Message
from ...common.steps import Steps
from ..checks.endless import endless_problems
from ..checks.spec import grid_problems
from ..level import NO_TILE, GridLevel
from ..spec import GridSpec
from ..topology import Topology
from .constraints import constraint_for
from .constraints.shares import Shares
from .job import GridJob, level_of
from .kernel.wave import new_wave
from .memos import choices_memo
from .solver import Solver

# In cells. Many periods divide a block's side, and hexagons need even offsets.
_SIDE, _OFFSETS = 24, (16, 8, 0)
_STEPS_PER_CELL, _STEPS_AT_ONCE = 6, 64
_MOST_BLOCKS_KEPT = 1024


class World:
    """An endless grid for one seed, with the blocks that were last solved. Raises `GenerationError`."""

    def __init__(self, spec: GridSpec, seed: int, earlier: Sequence[Diagnostic]) -> None:
        self._spec, self._seed, layers = spec, seed, spec.grid.extent[2]
        self._grid = replace(spec.grid, size=(_SIDE + 1, _SIDE + 1, layers), origin=(0, 0), endless=False)
        wrapped = replace(self._grid, size=(_SIDE, _SIDE, layers), wrap=("x", "y", *spec.grid.wrap))
        self.background = GridJob(replace(spec, grid=wrapped), seed, (), None, earlier)
        self._solving: Iterator[int] = self.background.search()
        self._blocks = OrderedDict[tuple[int, int, int], Indices]()
        problem, self._topology = self.background.problem, Topology(self._grid, from_the_rim=True)
        by_layer = [problem.rules.start[it] for it in problem.topology.numbers[:, 0, 0].tolist()]
        self.rules = replace(
            problem.rules, start=[by_layer[it] for it in self._topology.positions[:, 2].tolist()]
        )
        self._blank, self._choices = (
            new_wave(spec, self._topology, self.rules, seed),
            choices_memo(self.rules),
        )
        x, y, _ = self._topology.positions.T
        self._rim = np.flatnonzero((x % _SIDE == 0) | (y % _SIDE == 0))

    def prepare(self) -> Steps[bool]:
        """Solves the block that repeats, and says whether there is one."""
        told = self.background.steps // _STEPS_AT_ONCE
        for _ in self._solving:
            while told < self.background.steps // _STEPS_AT_ONCE:
                told += 1
                yield
        return not self.background.failure()

    def window(
        self, west: int, south: int, width: int, depth: int, coats: int = len(_OFFSETS)
    ) -> Steps[Indices]:
        """The variants of some cells by z, y and x, under so many coats."""
        columns, rows = np.arange(west, west + width), np.arange(south, south + depth)
        if not coats:
            return self.background.variants()[:, rows[:, None] % _SIDE, columns % _SIDE]
        found, offset = np.empty((self._topology.size[2], depth, width), np.intp), _OFFSETS[coats - 1]
        (across, x), (up, y) = np.divmod(columns - offset, _SIDE), np.divmod(rows - offset, _SIDE)
        for row, column in product(np.unique(up).tolist(), np.unique(across).tolist()):
            block = yield from self._block(coats, column * _SIDE + offset, row * _SIDE + offset)
            own_x, own_y = np.flatnonzero(across == column), np.flatnonzero(up == row)[:, None]
            found[:, own_y, own_x] = block[:, y[own_y], x[own_x]]
        return found

    def _block(self, coat: int, west: int, south: int) -> Steps[Indices]:
        if (key := (coat, west, south)) not in self._blocks:
            below = yield from self.window(west, south, _SIDE + 1, _SIDE + 1, coat - 1)
            self._blocks[key] = (yield from self._solved(key, below)).astype(np.int16)
            if len(self._blocks) > _MOST_BLOCKS_KEPT:
                self._blocks.popitem(last=False)
        self._blocks.move_to_end(key)
        return self._blocks[key]

    def _solved(self, key: tuple[int, int, int], below: Indices) -> Steps[Indices]:
        spec, topology = replace(self._spec, grid=replace(self._grid, origin=key[1:])), self._topology
        wave, rim = new_wave(spec, topology, self.rules, self._seed, str(key), self._blank), self._rim
        for cell, variant in zip(
            rim.tolist(), below[tuple(topology.positions[rim].T[::-1])].tolist(), strict=True
        ):
            wave.options[cell] = 1 << variant
        constraints = list(map(constraint_for, spec.constraints))
        constraints += [Shares([it for _, it in self._spec.shares])] if self._spec.shares else []
        if any(map(wave.restrict, constraints)) or wave.settle(range(topology.count)):
            return below
        solver = Solver(wave, constraints, spec.grid.order, self._seed, (), str(key), self._choices)
        steps = islice(solver.steps(), _STEPS_PER_CELL * topology.count)
        while list(islice(steps, _STEPS_AT_ONCE)):
            yield
        return wave.variants()[topology.numbers] if solver.is_solved else below


class WindowJob:
    """The search for one window of an endless grid. Raises `GenerationError` for a bad spec."""

    def __init__(self, spec: GridSpec, seed: int, earlier: Sequence[Diagnostic]) -> None:
        self._spec, self._seed = spec, seed
        if problems := [*grid_problems(spec.grid), *endless_problems(spec)]:
            raise GenerationError(replace(it, file=spec.file) for it in (*earlier, *problems))
        anywhere = replace(spec.grid, size=(1, 1, spec.grid.extent[2]), origin=(0, 0))
        name = json.dumps(replace(spec, seed=seed, grid=anywhere).to_dict())
        if name not in spec.worlds or any(it.severity == "error" for it in earlier):
            spec.worlds.clear()
            spec.worlds[name] = World(spec, seed, earlier)
        self._world: World = spec.worlds[name]
        self._variants: Indices = np.full(spec.grid.extent[::-1], NO_TILE)
        # A zone may well lie beyond the block that repeats.
        beyond = [replace(it, file=spec.file) for it in self._world.background.problem.empty_zones]
        self.warnings = [
            it for it in self._world.background.warnings if it.code != "share-missed" and it not in beyond
        ]
        width, depth, layers = spec.grid.extent
        cells = (width + 4 * _SIDE) * (depth + 4 * _SIDE) * layers * len(_OFFSETS)
        self.steps, self.budget = 0, self._world.background.budget + cells * _STEPS_PER_CELL

    def search(self) -> Iterator[int]:
        """Solves the blocks under the window, and yields how many of its cells are known."""
        for _ in self._steps():
            self.steps = min(self.steps + _STEPS_AT_ONCE, self.budget)
            yield self._known

    def _steps(self) -> Steps[None]:
        (west, south), (width, depth, layers), self._known = self._spec.grid.origin, self._spec.grid.extent, 0
        if (yield from self._world.prepare()):
            for row in range(0, depth, _SIDE):
                rows = min(_SIDE, depth - row)
                self._variants[:, row : row + rows] = yield from self._world.window(
                    west, south + row, width, rows
                )
                self._known += width * rows * layers

    def level(self) -> GridLevel:
        """The rows of the window that are known so far."""
        return level_of(self._spec, self._seed, self._world.rules, self._variants)

    def failure(self) -> Diagnostic | None:
        """Why there is no block that can repeat, if there is none."""
        reason = self._world.background.failure()
        note = f"An endless grid needs a block of {_SIDE} by {_SIDE} cells that can repeat. "
        return reason and replace(reason, message=Message(note, reason.message), cells=())

    def dead_ends(self) -> Counter[str]:
        """None are counted, since a block that fails does no harm."""
        return Counter()
