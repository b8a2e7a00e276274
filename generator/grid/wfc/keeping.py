"""Holds a grid to an earlier level or to wishes, as far as the rules allow."""

from collections.abc import Iterable, Iterator, Sequence

from ..level import GridLevel
from .wave import Wave


def earlier_options(wave: Wave, level: GridLevel) -> list[int]:
    """For each cell, the variants that look as it did in a level. A cell that is new has none."""
    size, options = wave.topology.size, [0] * wave.topology.count
    for at, tile in level.placed():
        is_inside = all(it < length for it, length in zip(at, size, strict=True))
        if is_inside and (cell := wave.topology.cell_at(at)) is not None:
            options[cell] = wave.rules.by_tile.get(tile, 0)
    return options


def hold(wave: Wave, earlier: Sequence[int]) -> Iterator[None]:
    """Narrows each cell to what it was, unless that is ruled out. Yields before each.

    The cells that are farthest from any that must change go first, so that the change cannot spread.
    """
    options, topology = wave.options, wave.topology
    order = [cell for cell, held in enumerate(earlier) if not options[cell] & held]
    seen = set(order)
    for cell in order:
        fresh = dict.fromkeys(other for _, other in topology.around(cell) if other not in seen)
        seen.update(fresh)
        order += fresh
    cells = (*(it for it in range(topology.count) if it not in seen), *reversed(order))
    yield from grant(wave, ((it, earlier[it]) for it in cells))


def grant(wave: Wave, wishes: Iterable[tuple[int, int]]) -> Iterator[None]:
    """Narrows each cell in turn to some variants, unless that is ruled out. Yields before each."""
    options = wave.options
    for cell, variants in wishes:
        if 0 != options[cell] & variants != options[cell]:
            yield
            wave.trail.clear()
            if wave.narrow(cell, variants):
                wave.undo(0)
