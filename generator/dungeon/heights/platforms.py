"""The height of each cell of a template, which its platforms and pits give."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import shapely

from ...common.plane import Point, bounds, box_ring, cells_of
from ..spec import MAX_TEMPLATES, Platform, Template

Ring = tuple[Point, ...]


def corners_of(outline: Sequence[Point]) -> Ring:
    """All the corners of a platform's outline, which may name just two opposite ones."""
    return box_ring(bounds(outline)) if len(outline) == 2 else tuple(outline)


def platforms_by_cell(template: Template) -> dict[Point, str]:
    """The platform that each cell belongs to, for the cells that have one."""
    return _by_cell(template.ring, tuple(template.platforms.items())) if template.platforms else {}


def heights_by_cell(template: Template) -> dict[Point, float]:
    """The height of each cell that does not lie at the room's own, in meters."""
    owners = platforms_by_cell(template).items()
    return {cell: height for cell, name in owners if (height := round(template.platforms[name].height, 3))}


@lru_cache(MAX_TEMPLATES)
def cell_shares(ring: Ring, holes: tuple[Ring, ...] = ()) -> dict[Point, float]:
    """How much of each cell is floor, for those that have any. A slanted wall leaves a part."""
    cells = cells_of(bounds(ring))
    x, y = np.transpose(cells)
    shares = shapely.area(shapely.intersection(shapely.Polygon(ring, holes), shapely.box(x, y, x + 1, y + 1)))
    return {cell: share for cell, share in zip(cells, shares.round(6).tolist(), strict=True) if share}


@lru_cache(MAX_TEMPLATES)
def _by_cell(ring: Ring, platforms: tuple[tuple[str, Platform], ...]) -> dict[Point, str]:
    cells, owners = list(cell_shares(ring)), dict[Point, str]()
    middles = np.transpose(cells) + 0.5
    for name, platform in platforms:
        rings = (it for it in map(corners_of, platform.outline) if len(it) > 2)
        area = shapely.union_all([shapely.make_valid(shapely.Polygon(it)) for it in rings])
        owners |= {cells[it]: name for it in np.flatnonzero(shapely.contains_xy(area, *middles))}
    return owners
