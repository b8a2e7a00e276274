"""Simple collision geometry for any mesh, in meters with z up."""

from functools import lru_cache

import numpy as np
import shapely

from ...common.arrays import Floats, Indices
from ...common.steps import Steps, remembered
from .carving import carved
from .hulls import prism
from .openings import clear_of_opening
from .prisms import convex_parts, convex_shells, layered
from .ramps import ramps_over, smoothed
from .triangles import areas_along_normals, with_area

# More loose parts than this are detail, not shape.
_MOST_SHELLS = 4
# In meters.
_MOST_LIP = 0.12
# A batch meets the same kit for every seed.
_MOST_REMEMBERED = 256
_simplified: dict[bytes, tuple[list[Floats], bool]] = {}


def exact_pieces(triangles: Floats, joints: Indices | None) -> Steps[list[Floats]]:
    """Convex pieces of a mesh whose every part counts. Only what cannot be cut exactly is approximated."""
    return (
        convex_shells(triangles, joints)
        or layered(with_area(triangles))
        or (yield from simple_pieces(triangles))[0]
    )


def simple_pieces(triangles: Floats) -> Steps[tuple[list[Floats], bool]]:
    """Convex pieces with ramps and without the fine detail, and whether they follow the mesh closely."""
    content = with_area(triangles).astype(np.float32).tobytes()
    return remembered(_simplified, content, _simple_pieces(content), _MOST_REMEMBERED)


def slab(triangles: Floats) -> list[Floats]:
    """Convex pieces for a floor tile.

    Their top is at the origin's height if it nearly is, since a lip can stop a player.
    """
    areas, heights = areas_along_normals(triangles)[:, 2].clip(0), triangles[:, :, 2].mean(axis=1)
    order = heights.argsort()
    top = float(heights[order[np.searchsorted(areas[order].cumsum(), areas.sum() / 2)]])
    top = 0 if abs(top) < _MOST_LIP else top
    outline = shapely.MultiPoint(np.unique(triangles[:, :, :2].reshape(-1, 2).round(3), axis=0)).convex_hull
    bottom = min(float(triangles[:, :, 2].min()), top - _MOST_LIP)
    return [prism(ring, bottom, top) for ring in convex_parts(outline)] if outline.area else []


def ramps(triangles: Floats) -> list[Floats]:
    """A convex ramp over each flight of steps in a mesh."""
    return _ramps(with_area(triangles).astype(np.float32).tobytes())


def _simple_pieces(content: bytes) -> Steps[tuple[list[Floats], bool]]:
    if not len(triangles := _triangles(content)):
        return [], True
    shells = convex_shells(triangles, None) if len(triangles) <= 20 * _MOST_SHELLS else None
    slopes = _ramps(content)
    if shells and len(shells) <= _MOST_SHELLS:
        return shells + slopes, True
    yield
    pieces, is_close = yield from carved(smoothed(triangles, slopes), slopes)
    return clear_of_opening(pieces, triangles) + slopes, is_close


@lru_cache(_MOST_REMEMBERED)
def _ramps(content: bytes) -> list[Floats]:
    return ramps_over(_triangles(content)) if content else []


def _triangles(content: bytes) -> Floats:
    return np.frombuffer(content, np.float32).reshape(-1, 3, 3).astype(float)
