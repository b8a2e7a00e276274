"""The lines along which a mesh meets a face of its cell.

Segments have the solid on their left. What lies flat in a face of the cell only closes the mesh, and leaves
no line, so that a closed mesh has the profile of an open one.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import shapely

from ..common.arrays import Floats, runs, unit

_NOISE = 1e-5
_MOST_UNMERGED = 24
_SAMPLE_SPACING = 0.04
_MOST_PAIRS_AT_ONCE = 500_000


class CellFace(NamedTuple):
    """One face of a cell.

    `axes` are its x and y and its outward normal. `border` runs counterclockwise around `center`.
    """

    center: Floats
    axes: Floats
    border: Floats


class SocketProfile(NamedTuple):
    """The lines along which a mesh meets a face. With no segments the face is wholly solid or wholly open."""

    segments: Floats
    is_solid: bool


def cut(triangles: Floats, face: CellFace, tolerance: float) -> tuple[Floats, float]:
    """Cut triangles with a face's plane.

    Returns the segments in a fixed order, and how far the mesh stops short of the plane.
    """
    depths = (face.center @ face.axes[2] - triangles.reshape(-1, 3) @ face.axes[2]).reshape(-1, 3)
    gap, inside = float(depths.min(initial=np.inf)), depths > tolerance
    crossing = (inside[:, 0] != inside[:, 1]) | (inside[:, 0] != inside[:, 2])
    if not crossing.any():
        return np.empty((0, 2, 2)), gap
    flat = (triangles[crossing] - face.center) @ face.axes[:2].T
    depths, inside = depths[crossing], inside[crossing]
    depths[np.abs(depths) <= tolerance] = 0
    # Each triangle leaves the cell by one edge and comes back by another.
    ends, rows = [], np.arange(len(flat))
    for is_edge in (inside & ~np.roll(inside, -1, axis=1), ~inside & np.roll(inside, -1, axis=1)):
        a, b = (rows, is_edge.argmax(axis=1)), (rows, (is_edge.argmax(axis=1) + 1) % 3)
        ends.append(flat[a] + (flat[b] - flat[a]) * (depths[a] / (depths[a] - depths[b]))[:, None])
    segments = np.stack(ends[:: -1 if np.linalg.det(face.axes) > 0 else 1], axis=1)
    # Rounded, so that most faces which are alike are also equal, and need no comparing.
    segments = _without_points(segments).round(5) + 0
    return segments[np.lexsort(segments.reshape(-1, 4).T)], gap


def profile_of(segments: Floats, face: CellFace, tolerance: float) -> SocketProfile:
    """Make a face's profile from the segments of a `cut`."""
    if not len(segments):
        return SocketProfile(segments, False)
    segments, is_closed = _within(segments, face.border, tolerance)
    return SocketProfile(_merged(_without_seams(segments)), is_closed)


def _without_points(segments: Floats) -> Floats:
    return np.asarray(segments[np.abs(segments[:, 1] - segments[:, 0]).max(axis=1, initial=0) > _NOISE])


def _within(segments: Floats, border: Floats, tolerance: float) -> tuple[Floats, bool]:
    """Clip segments to the border, and drop those that run along it as a cap does.

    Also returns whether there were any such.
    """
    edges = list(zip(border, unit(np.roll(border, -1, axis=0) - border), strict=True))
    for start, along in edges:
        beyond = (segments - start) @ (along[1], -along[0])
        kept = (beyond.min(axis=1) < -tolerance) | (beyond.max(axis=1) <= tolerance)
        segments, beyond = segments[kept], beyond[kept]
        for end in (0, 1):
            if (out := beyond[:, end] > tolerance).any():
                share = beyond[out, end] / (beyond[out, end] - beyond[out, 1 - end])
                segments[out, end] += (segments[out, 1 - end] - segments[out, end]) * share[:, None]
    segments = _without_points(segments)
    steps, is_cap = unit(segments[:, 1] - segments[:, 0]), np.zeros(len(segments), bool)
    for start, along in edges:
        is_on = (np.abs((segments - start) @ (along[1], -along[0])) <= tolerance).all(axis=1)
        is_cap |= is_on & (steps @ along > 0.7)
    return segments[~is_cap], bool(is_cap.any())


def _lengths(segments: Floats) -> Floats:
    return np.asarray(np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1))


def _without_seams(segments: Floats) -> Floats:
    """Drop the lines along which two solids touch. They run against each other, and so cancel."""
    along = unit(segments[:, 1] - segments[:, 0])
    offsets = along[:, 0] * segments[:, 0, 1] - along[:, 1] * segments[:, 0, 0]
    lines: defaultdict[tuple[int, ...], list[int]] = defaultdict(list)
    for index, line in enumerate(np.rint(np.column_stack((along, offsets)) * 2997).astype(int).tolist()):
        lines[tuple(line)].append(index)
    kept = [segments[:0]]
    for key, own in lines.items():
        if not (against := lines.get(tuple(-it for it in key))):
            kept.append(segments[own])
            continue
        origin, direction = segments[own[0], 0], along[own[0]]
        spans, blocked = ((segments[it] - origin) @ direction for it in (own, against))
        cuts = np.unique(np.concatenate((spans, blocked)))
        middles = (cuts[:-1, None] + cuts[1:, None]) / 2
        is_shown = ((spans[:, 0] < middles) & (middles < spans[:, 1])).any(axis=1)
        is_shown &= ~((blocked[:, 1] < middles) & (middles < blocked[:, 0])).any(axis=1)
        kept.append(origin + np.column_stack((cuts[:-1], cuts[1:]))[is_shown, :, None] * direction)
    return _without_points(np.concatenate(kept))


def _merged(segments: Floats) -> Floats:
    """Fewer segments along the same lines, which only saves time."""
    if len(segments) <= _MOST_UNMERGED:
        return segments
    lines = shapely.line_merge(shapely.multilinestrings(segments.round(6)), directed=True)
    parts = shapely.get_parts(shapely.simplify(lines, _NOISE))
    points, owners = shapely.get_coordinates(parts, return_index=True)
    return np.asarray(np.stack((points[:-1], points[1:]), axis=1)[owners[:-1] == owners[1:]])


def posed(segments: Floats, matrix: Floats) -> Floats:
    """Turn or mirror segments, and keep the solid on their left."""
    return np.asarray((segments @ matrix.T)[:, :: 1 if np.linalg.det(matrix) > 0 else -1])


def distances(points: Floats, segments: Floats) -> Floats:
    """The distance from each point to each segment."""
    (x, y), (dx, dy) = segments[:, 0].T, (segments[:, 1] - segments[:, 0]).T
    x, y = points[:, :1] - x, points[:, 1:] - y
    shares = np.clip((x * dx + y * dy) / (dx * dx + dy * dy), 0, 1)
    return np.asarray(np.hypot(x - shares * dx, y - shares * dy))


def difference(one: Floats, other: Floats, size: float) -> float:
    """The farthest that either profile strays from a line of the other that faces the same way."""
    worst = 0.0
    for own, far in ((one, other), (other, one)):
        counts = np.ceil(_lengths(own) / (size * _SAMPLE_SPACING)).astype(int) + 1
        owners, numbers = runs(counts)
        shares = numbers / (counts[owners] - 1)
        steps, far_along = own[:, 1] - own[:, 0], unit(far[:, 1] - far[:, 0])
        points = own[owners, 0] + steps[owners] * shares[:, None]
        for rows in np.array_split(np.arange(len(points)), 1 + len(points) * len(far) // _MOST_PAIRS_AT_ONCE):
            agree = unit(steps)[owners[rows]] @ far_along.T > -0.2
            worst = max(
                worst, np.where(agree, distances(points[rows], far), np.inf).min(axis=1).max(initial=0)
            )
    return float(worst)
