"""The outline, on the grid, of a floor that an artist modeled."""

import math
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from ..common.plane import Box, Point, tidy_ring
from ..schema.values import Rejected
from .checks.templates import holes_fault
from .heights.modeled import modeled_heights
from .spec import MAX_HOLES, MAX_TEMPLATE_SIDE, Template
from .stretching import size_of

Floats = NDArray[np.float64]

# In cells. A corner within this of the grid is snapped without comment.
OFF_GRID = 0.1
_CRACK = 0.02
_SAME_HEADING = math.radians(0.5)


class Footprint(NamedTuple):
    """A floor mesh's outline, snapped to the grid, and how well it fit.

    `ring` and `holes` are in cells, in a frame turned by `yaw` about `origin`. The rest is in the mesh's
    meters. `platforms` has the boxes of cells at each other height than the origin's.
    """

    ring: tuple[Point, ...]
    yaw: float
    origin: tuple[float, float, float]
    strays: tuple[tuple[float, float], ...]
    worst_miss: float
    holes: tuple[tuple[Point, ...], ...]
    has_unusable_holes: bool
    platforms: dict[float, list[Box]]
    # Some cell is not level, and was taken at its lowest.
    is_uneven: bool


def footprint_of(triangles: Floats, cell: float) -> Footprint:
    """Find the outline of a floor, seen from above. Raises `Rejected`.

    Its origin is the grid point nearest to (0, 0).
    """
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    flat = np.abs(normals[:, 2]) > 0.5 * np.linalg.norm(normals, axis=1) + 1e-10
    area = shapely.union_all(shapely.polygons(triangles[flat, :, :2] / cell), grid_size=1e-4)
    area = area.buffer(_CRACK, join_style="mitre").buffer(-_CRACK, join_style="mitre").simplify(_CRACK)
    if area.is_empty:
        raise Rejected("The mesh has no face that lies flat.", "Fill the floor with faces, and lay it flat.")
    if not isinstance(area, shapely.Polygon):
        message = f"The floor is in {shapely.get_num_geometries(area)} separate pieces."
        raise Rejected(message, "Join them along an edge, or delete all but one.")
    outline = _corners(area.exterior)
    # An octagon's slanted walls may be its longest, so a heading that fits the grid comes first.
    frames = [_frame(outline, it) for it in _headings(np.roll(outline, -1, axis=0) - outline)]
    yaw, turn, origin, misses = next((it for it in frames if it[3].max() < _CRACK), frames[0])
    ring, *found = (
        tidy_ring(list(map(tuple, snap(_corners(it) @ turn - origin).tolist())))
        for it in (area.exterior, *area.interiors[:MAX_HOLES])
    )
    holes: tuple[tuple[Point, ...], ...] = ()
    if len(ring) > 2 and shapely.Polygon(ring).is_valid:
        for hole in sorted(found):
            if not holes_fault(Template(outline=ring, holes=(*holes, hole))):
                holes += (hole,)
    x, y = (turn @ origin * cell).tolist()
    on_grid = np.dstack((triangles[flat, :, :2] / cell @ turn - origin, triangles[flat, :, 2]))
    usual = _walking_height(triangles[flat, :, 2].mean(axis=1), normals[flat, 2])
    is_whole = len(ring) > 2 and shapely.Polygon(ring).is_valid and max(size_of(ring)) <= MAX_TEMPLATE_SIDE
    height, platforms, is_uneven = (
        modeled_heights(on_grid, ring, holes, usual) if is_whole else (usual, {}, False)
    )
    return Footprint(
        ring,
        yaw,
        (x, y, height),
        tuple(map(tuple, (outline[misses > OFF_GRID] * cell).tolist())),
        float(misses.max() * cell),
        holes,
        len(holes) < len(area.interiors),
        platforms,
        is_uneven,
    )


def snap(cells: Floats) -> NDArray[np.int64]:
    """Round to whole cells. Halves all round one way, whatever noise single precision has added."""
    return np.asarray(np.floor(cells + 0.501), np.int64)


def _corners(ring: shapely.LinearRing) -> Floats:
    """The points at which a ring bends.

    Simplifying may keep a point in the middle of a wall, which on a slant would snap to a kink.
    """
    points = shapely.get_coordinates(ring)[:-1]
    chords = shapely.linestrings(np.stack((np.roll(points, 1, axis=0), np.roll(points, -1, axis=0)), axis=1))
    is_corner = shapely.distance(shapely.points(points), chords) > _CRACK / 2
    return np.asarray(points[is_corner] if is_corner.sum() > 2 else points)


def _frame(corners: Floats, yaw: float) -> tuple[float, Floats, Floats, Floats]:
    """The heading, its matrix, the grid's origin, and how far each corner is off that grid."""
    turn = np.array([[math.cos(yaw), -math.sin(yaw)], [math.sin(yaw), math.cos(yaw)]])
    turned = corners @ turn
    origin = np.array([_grid_phase(column) for column in turned.T])
    return yaw, turn, origin, np.abs(turned - origin - snap(turned - origin)).max(axis=1)


def _headings(sides: Floats) -> list[float]:
    """Turns within 45 degrees, by how much wall each brings onto the axes."""
    lengths = np.hypot(*sides.T)
    angles = np.arctan2(sides[:, 1], sides[:, 0])

    def from_axes(angle: Floats) -> Floats:
        return (angle + math.pi / 4) % (math.pi / 2) - math.pi / 4

    candidates = np.append(0, from_axes(angles[np.argsort(-lengths)[:32]]))
    misfits = np.abs(from_axes(angles - candidates[:, None]))
    # Of headings that suit the same walls, the one that suits them best.
    merits = ((misfits < _SAME_HEADING) * (1 - misfits)) @ lengths
    ranked = candidates[np.argsort(-merits, kind="stable")]
    _, firsts = np.unique(np.rint(ranked / _SAME_HEADING), return_index=True)
    return [float(it) for it in ranked[np.sort(firsts)[:6]]]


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
