"""The keys of a rule that scatters props over a filled grid."""

from dataclasses import dataclass

from ..schema.grid_values import MODULES
from ..schema.shared_keys import MAX_PIECES
from ..schema.values import Choice, ListOf, Name, Number, Whole, key

MAX_SCATTERS = 64
SPOTS = ("anywhere", "middle", "path", "rim")


@dataclass(frozen=True, kw_only=True)
class Scatter:
    """Some pieces of the kit that are no modules, and the tiles that they stand on."""

    pieces: tuple[str, ...] = key(ListOf(Name(), MAX_PIECES), "Names of pieces, or patterns such as tree_*")
    on: tuple[str, ...] = key(MODULES, "Names or tags of the modules that they stand on")
    beside: tuple[str, ...] = key(MODULES, "Modules of which one must be next door, which they then face", ())
    place: str = key(Choice(SPOTS), "Where on a tile they stand", "anywhere")
    chance: float = key(Number(0, 1), "The share of those tiles that get any", 0.3)
    field: str = key(Name(may_be_empty=True), "A field whose number multiplies that chance", "")
    count: int = key(Whole(1, 32), "The most on one tile", 1)
    clump: int = key(Whole(0, 256), "Cells across the patches in which they gather. 0 spreads them evenly", 0)
