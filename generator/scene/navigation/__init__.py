"""A navigation mesh from collision triangles, by way of a grid, as Recast makes one (Mononen, 2009)."""

from collections.abc import Sequence

from ...common.arrays import Floats
from .footholds import footholds_on
from .sampling import Body
from .tiling import tiled


def navigation_triangles(bodies: Sequence[Body], anchors: Floats) -> Floats:
    """Make a navigation mesh over collision bodies. What no anchor can reach is left out."""
    return tiled(footholds_on(bodies).eroded().reached_from(anchors))
