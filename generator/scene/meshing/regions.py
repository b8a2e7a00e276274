"""A plan as regions of floor, wall and doorway that share every vertex along their borders."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

Geometries = NDArray[Any]

# A pit has no slab, an unroofed region no ceiling, and a well neither.
OPEN, FLOOR, WALL, DOORWAY, PIT, UNROOFED, WELL = KINDS = range(7)


@dataclass(frozen=True)
class Regions:
    """The polygons of a plan, each with its kind and its owner.

    `built` marks the regions that a kept mesh already fills, and `skin` the outer faces it already has.
    """

    polygons: Geometries
    kinds: NDArray[np.intp]
    owners: NDArray[np.intp]
    built: NDArray[np.bool_]
    skin: shapely.Geometry


def grown(polygons: Geometries, distance: int) -> Geometries:
    """Offset polygons outward, with sharp corners and whole coordinates."""
    return shapely.transform(shapely.buffer(polygons, distance, join_style="mitre"), np.rint)


def first_holder(polygons: Geometries, spots: Geometries) -> NDArray[np.intp]:
    """For each spot, the least index of a polygon that holds it, or -1."""
    holders = np.full(len(spots), len(polygons))
    polygon, spot = shapely.STRtree(spots).query(polygons, "contains")
    np.minimum.at(holders, spot, polygon)
    return np.where(holders < len(polygons), holders, -1)
