"""The rules that were guessed for a kit's tiles."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...common.lattice import Position
from ..guess import Data
from .props import Ground


class Tiling(NamedTuple):
    """Modules and constraints as spec data, for a grid of this `size`. Lengths are in the kit's own units."""

    size: Position
    modules: Mapping[str, Data]
    constraints: Sequence[Data]
    verdicts: Mapping[str, str]
    tags: Ground
    # The height in a piece at which its cell begins.
    bottom: float
    sockets: Mapping[str, Data] = {}
    # The width of the narrowest way, which the player must fit.
    narrowest: float = 0
    layer: float = 0
    # The keys of the kit, if its pieces were modeled to match and their sockets are read from the meshes.
    matching: Data | None = None
    # How far to raise the pieces whose bottoms lie elsewhere.
    lifts: Mapping[str, float] = {}
