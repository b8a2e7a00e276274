"""Whether a filled grid meets a constraint."""

from collections.abc import Callable, Iterable
from itertools import product

import numpy as np
from numpy.typing import NDArray

from .. import constraint_spec as rules
from ..level import NO_TILE, GridLevel, Tile
from ..spec import GridSpec, sides_named
from .fit import Fit
from .seams import Seam, border_of
from .ways import Ways

Flags = NDArray[np.bool_]


class ConstraintCheck:
    """Tests constraints against one filled grid."""

    def __init__(self, spec: GridSpec, level: GridLevel, fit: Fit, seams: list[Seam]) -> None:
        self._spec, self._level, self._fit, self._seams = spec, level, fit, seams
        self._cells, self._lattice = level.cells, spec.grid.lattice

    def holds(self, rule: rules.Rule) -> bool:
        """Whether the grid meets a constraint."""
        match rule:
            case rules.PinRule():
                return self._pin(rule)
            case rules.BanRule():
                return not self._of(rule.modules)[self._box(rule)].any()
            case rules.CountRule():
                return bool(rule.min <= self._heads(rule.modules)[self._box(rule)].sum() <= rule.max)
            case rules.BorderRule():
                return all(self._border(rule, side) for side in sides_named(rule.sides, self._lattice))
            case rules.LayersRule():
                layers, count = np.nonzero(self._of(rule.modules))[0], len(self._cells)
                return bool(((rule.min % count <= layers) & (layers <= rule.max % count)).all())
            case rules.SeparationRule():
                return self._separation(rule)
            case rules.MirrorRule():
                return self._mirror(rule.axis)
            case rules.ConnectedRule():
                return self._ways(rule.sockets).form_network(rule)
            case rules.RouteRule():
                return self._ways(rule.sockets).follow(rule)
            case rules.StraightRule():
                return self._ways(rule.sockets).are_no_straighter_than(rule.longest)
            case rules.SupportRule():
                return self._support(rule)
            case rules.PatchesRule() | rules.ShareRule() | rules.ZoneRule() | rules.GroundRule():
                # It is a wish, which every other rule may overrule.
                return True
        assert isinstance(rule, rules.AllDifferentRule)
        return self._all_different(rule)

    def _where(self, test: Callable[[Tile], bool]) -> Flags:
        return np.array([*map(test, self._level.tiles), False])[self._cells]

    def _of(self, words: Iterable[str]) -> Flags:
        names = set(self._spec.named(words))
        return self._where(lambda tile: tile.module in names)

    def _heads(self, words: Iterable[str]) -> Flags:
        return self._of(words) & self._where(
            lambda it: it.part in (None, self._spec.module(it.module).parts[0].at)
        )

    def _box(self, rule: rules.RegionRule) -> tuple[slice, ...]:
        return tuple(slice(it.start, it.stop) for it in reversed(rule.box(self._spec.grid.extent)))

    def _tiles(self, numbers: NDArray[np.intp]) -> list[Tile]:
        return [self._level.tiles[it] for it in np.unique(numbers).tolist() if it != NO_TILE]

    def _pin(self, rule: rules.PinRule) -> bool:
        def fits(tile: Tile, words: Iterable[str], transform: str | None) -> bool:
            parts = self._spec.module(tile.module).parts
            first = Tile(tile.module, part=parts[0].at if tile.part else None)
            return tile.module in self._spec.named(words) and (
                not transform or self._fit.looks.same(tile, first, transform)
            )

        box = self._box(rule)
        if not rule.drawing:
            return all(fits(tile, rule.modules, rule.transform) for tile in self._tiles(self._cells[box]))
        drawn = np.array([[list(row) for row in layer] for layer in rule.drawing])
        under = self._cells[
            tuple(slice(it.start, it.start + n) for it, n in zip(box, drawn.shape, strict=True))
        ]
        entries = {symbol: self._spec.legend_entry(symbol) for symbol in set(drawn.ravel().tolist()) - {"."}}
        return all(
            fits(tile, [module], transform)
            for symbol, (module, transform) in entries.items()
            for tile in self._tiles(under[drawn == symbol])
        )

    def _border(self, rule: rules.BorderRule, side: int) -> bool:
        spec, lattice = self._spec, self._lattice
        tiles = self._tiles(self._cells.ravel()[border_of(self._level, self._seams, side)])
        beyond = []
        for name in spec.named(rule.outside):
            module = spec.module(name)
            turns = lattice.named(
                ["all"] if spec.sample else module.transforms if module.is_turned else ["none"]
            )
            parts = [it.at for it in module.parts] if len(module.parts) > 1 else [None]
            beyond += [Tile(name, lattice.transforms[turn], part) for turn in turns for part in parts]
        return all(
            (not rule.modules or tile.module in spec.named(rule.modules))
            and (
                not beyond
                or any(self._fit.allows(tile, side, other, lattice.opposite(side)) for other in beyond)
            )
            for tile in tiles
        )

    def _adjacency(self, seams: Iterable[Seam]) -> dict[int, list[int]]:
        beside: dict[int, list[int]] = {}
        for seam in seams:
            for cell, other in zip(seam.cells.tolist(), seam.others.tolist(), strict=True):
                beside.setdefault(cell, []).append(other)
                beside.setdefault(other, []).append(cell)
        return beside

    def _separation(self, rule: rules.SeparationRule) -> bool:
        beside = self._adjacency(self._seams)
        others = set(np.flatnonzero(self._heads(rule.others or rule.modules)).tolist())
        return all(
            others.isdisjoint(_within(beside, cell, rule.distance - 1) - {cell})
            for cell in np.flatnonzero(self._heads(rule.modules)).tolist()
        )

    def _mirror(self, axis: str) -> bool:
        images = np.flip(self._cells, "zyx".index(axis)).copy()
        if axis == "x" and self._lattice.walls == 6:
            images[:, 1::2, :-1], images[:, 1::2, -1] = images[:, 1::2, 1:].copy(), NO_TILE
        transform, tiles = "mirror" if axis == "x" else "mirror_rot180", self._level.tiles
        return all(
            tiles[b].module == named
            if (named := self._spec.mirror_images.get((tiles[a].module, axis)))
            else self._fit.looks.same(tiles[b], tiles[a], transform)
            for a, b in set(zip(self._cells.ravel().tolist(), images.ravel().tolist(), strict=True))
            if NO_TILE not in (a, b)
        )

    def _ways(self, sockets: tuple[str, ...]) -> Ways:
        return Ways(self._spec, self._level, self._fit, self._seams, sockets)

    def _support(self, rule: rules.SupportRule) -> bool:
        solid = self._where(lambda it: not self._spec.is_empty(it.module))
        borne, bearing = (self._of(it) if it else solid for it in (rule.modules, rule.on))
        held = np.concatenate((np.ones_like(solid[:1]), bearing[:-1])).ravel()
        level_seams = [it for it in self._seams if it.side < self._lattice.walls]
        for _ in range(rule.reach):
            lenders, held = held & solid.ravel(), held.copy()
            for _, _, cells, others in level_seams:
                held[cells[lenders[others]]] = held[others[lenders[cells]]] = True
        return bool(held[borne.ravel()].all())

    def _all_different(self, rule: rules.AllDifferentRule) -> bool:
        if rule.block:
            spans = zip(rule.block[::-1], self._cells.shape, strict=True)
            boxes = product(*([slice(at, at + n) for at in range(0, size, n)] for n, size in spans))
            groups = [self._cells[box].ravel().tolist() for box in boxes]
        else:
            places = {tuple(np.mod(it[::-1], self._cells.shape).tolist()) for it in rule.cells}
            groups = [[self._cells[it] for it in places]]
        names = (
            [self._level.tiles[number].module for number in group if number != NO_TILE] for group in groups
        )
        return all(len(set(it)) == len(it) for it in names)


def _within(beside: dict[int, list[int]], start: int, steps: int) -> set[int]:
    reached, front = {start}, {start}
    while front and (steps := steps - 1) >= 0:
        front = {other for cell in front for other in beside.get(cell, ())} - reached
        reached |= front
    return reached
