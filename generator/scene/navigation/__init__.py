"""A navigation mesh from collision triangles, by way of a grid, as Recast makes one (Mononen, 2009)."""

from collections.abc import Sequence

from ...common.arrays import Floats
from ...schema.player import Player
from ..walking.solids import Body
from .footholds import footholds_on
from .tiling import tiled


def navigation_triangles(bodies: Sequence[Body], anchors: Floats, player: Player) -> Floats:
    """Make a navigation mesh over collision bodies. What no anchor can reach is left out."""
    return tiled(footholds_on(bodies, player).eroded(player.radius).reached_from(anchors, player))
