"""A navigation mesh from collision triangles, by way of a grid, as Recast makes one (Mononen, 2009)."""

from ..arrays import Floats, Indices
from .footholds import footholds_on
from .tiling import tiled


def navigation_triangles(triangles: Floats, bodies: Indices, anchors: Floats) -> Floats:
    """`bodies` tells whose each triangle is. What cannot be reached from an anchor is left out."""
    return tiled(footholds_on(triangles, bodies).eroded().reached_from(anchors))
