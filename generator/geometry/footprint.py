"""The outline, on the grid, of a floor that an artist modeled."""

import math
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from ..plane import Point, tidy_ring
from ..spec.kinds import Rejected

Floats = NDArray[np.float64]

# In cells. A corner within this of the grid is snapped without comment.
OFF_GRID = 0.1
_CRACK = 0.02
_SAME_HEADING = math.radians(0.5)


class Footprint(NamedTuple):
    """`ring` is in cells, in a frame turned by `yaw` about `origin`. The rest is in the mesh's meters."""

    ring: tuple[Point, ...]
    yaw: float
    origin: tuple[float, float, float]
    strays: tuple[tuple[float, float], ...]
    worst_miss: float
    has_holes: bool


def footprint_of(triangles: Floats, cell: float) -> Footprint:
    """The floor seen from above. Its origin is the grid point nearest to (0, 0). Raises `Rejected`."""
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    flat = np.abs(normals[:, 2]) > 0.5 * np.linalg.norm(normals, axis=1) + 1e-10
    area = shapely.union_all(shapely.polygons(triangles[flat, :, :2] / cell), grid_size=1e-4)
    area = area.buffer(_CRACK, join_style="mitre").buffer(-_CRACK, join_style="mitre").simplify(_CRACK)
    if area.is_empty:
        raise Rejected("The mesh has no face that lies flat.", "Fill the floor with faces, and lay it flat.")
    if not isinstance(area, shapely.Polygon):
        message = f"The floor is in {shapely.get_num_geometries(area)} separate pieces."
        raise Rejected(message, "Join them along an edge, or delete all but one.")
    outline = shapely.get_coordinates(area.exterior)
    yaw = _heading(np.diff(outline, axis=0))
    turn = np.array([[math.cos(yaw), -math.sin(yaw)], [math.sin(yaw), math.cos(yaw)]])
    corners = outline[:-1] @ turn
    origin = np.array([_grid_phase(column) for column in corners.T])
    snapped = snap(corners - origin)
    misses = np.abs(corners - origin - snapped).max(axis=1)
    x, y = (turn @ origin * cell).tolist()
    return Footprint(
        tidy_ring(list(map(tuple, snapped.tolist()))),
        yaw,
        (x, y, _walking_height(triangles[flat, :, 2].mean(axis=1), normals[flat, 2])),
        tuple(map(tuple, (outline[:-1][misses > OFF_GRID] * cell).tolist())),
        float(misses.max() * cell),
        bool(area.interiors),
    )


def snap(cells: Floats) -> NDArray[np.int64]:
    """Halves all round one way, whatever noise single precision has added."""
    return np.asarray(np.floor(cells + 0.501), np.int64)


def _heading(sides: Floats) -> float:
    """The turn, within 45 degrees, that brings the most wall onto the axes."""
    lengths = np.hypot(*sides.T)
    angles = np.arctan2(sides[:, 1], sides[:, 0])

    def from_axes(angle: Floats) -> Floats:
        return (angle + math.pi / 4) % (math.pi / 2) - math.pi / 4

    candidates = np.append(0, from_axes(angles[np.argsort(-lengths)[:32]]))
    misfits = np.abs(from_axes(angles - candidates[:, None]))
    # Of headings that suit the same walls, the one that suits them best.
    merits = ((misfits < _SAME_HEADING) * (1 - misfits)) @ lengths
    return float(candidates[merits.argmax()])


def _grid_phase(coordinates: Floats) -> float:
    """Where, within half a cell of 0, a grid line must run to suit the most corners."""
    offsets = coordinates - np.unique(coordinates)[:256, None]
    misses = offsets - snap(offsets)
    best = int((np.abs(misses) <= OFF_GRID).sum(axis=1).argmax())
    phase = coordinates[0] - offsets[best, 0] + np.median(misses[best])
    return float(phase - snap(phase))


def _walking_height(heights: Floats, areas: Floats) -> float:
    """The lowest large surface that faces up: the top of a slab, and not the roof."""
    areas = np.maximum(areas, 0) if areas.max() > 0 else -areas
    levels, level_of = np.unique(heights.round(3), return_inverse=True)
    totals = np.bincount(level_of, areas)
    return float(levels[np.argmax(totals >= totals.max() / 2)])
