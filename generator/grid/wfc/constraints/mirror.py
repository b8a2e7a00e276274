"""Makes one half of the grid the mirror image of the other."""

from collections.abc import Sequence

from ...constraint_spec import MirrorRule
from ..constraint import Cells, Constraint
from ..memos import Memo


class Mirror(Constraint):
    """Keeps each cell's options the mirror image of its twin's."""

    def __init__(self, rule: MirrorRule) -> None:
        self._axis = rule.axis

    def start(self, cells: Cells) -> None:
        topology, rules = cells._topology, cells._rules
        (width, depth, _), transform = topology.size, topology.lattice.mirror_of(self._axis)
        # The odd rows of hexagons stand out to the east, and their last cells have no image.
        shift = topology.lattice.walls == 6
        self._twins = [
            cells.at(width - 1 - x - shift * (y % 2), y, z)
            if self._axis == "x"
            else cells.at(x, depth - 1 - y, z)
            for x, y, z in map(cells.position, range(len(cells)))
        ]
        images = {tile: rules.turned(tile, transform) for tile in rules.by_tile}
        pairs = [
            (own, rules.by_tile.get(image, 0))
            for tile, own in rules.by_tile.items()
            if (image := images[tile])
        ]
        self._images = Memo(lambda held: sum({image for own, image in pairs if own & held}), 200 + len(pairs))
        symmetric = sum(own for own, image in pairs if own == image)
        for cell, twin in enumerate(self._twins):
            if twin == cell:
                cells.keep(cell, symmetric)

    def update(self, cells: Cells, changed: Sequence[int]) -> None:
        for cell in changed:
            if (twin := self._twins[cell]) is not None:
                cells.keep(twin, self._images[cells._options[cell]])
                cells.keep(cell, self._images[cells._options[twin]])

    def _twins_of(self, cell: int) -> Sequence[int]:
        return () if (twin := self._twins[cell]) is None else (twin,)
