"""The lines along which a mesh meets a face of its cell.

Segments have the solid on their left. What lies flat in a face of the cell only closes the mesh, and leaves
no line, so that a closed mesh has the profile of an open one.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import shapely

from ..common.arrays import Floats, runs, unit
from ..scene.collision.triangles import normals_of
from .views import hits_at

_NOISE = 1e-5
_MOST_UNMERGED, _MOST_SIFTED = 24, 400
_SAMPLE_SPACING = 0.04
# As a share of a face. A smaller outline in the middle of a shell's face is a peg or a mark, and no shape.
_PEG = 0.15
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
    return SocketProfile(_without_hidden(_merged(_without_seams(segments))), is_closed)


def shell_profile(triangles: Floats, segments: Floats, face: CellFace, tolerance: float) -> SocketProfile:
    """The same for an open shell. A face with no line is solid if it lies behind the shell."""
    for _ in range(2):
        # Lines along the border only close the shell, whichever way they run.
        segments = _within(segments, face.border, tolerance)[0][:, ::-1]
    own = profile_of(segments, face, tolerance).segments
    if len(own) and (np.abs(own).max(axis=(0, 1)) > _PEG * face.border.max(axis=0)).any():
        return SocketProfile(own, False)
    spots = np.vstack((face.border * 0.6, [(0, 0)])) + 1.3e-4
    points, votes = face.center + spots @ face.axes[:2] - face.axes[2] * 3 * tolerance, 0
    for axes in (np.roll(np.eye(3), it, axis=0) * way for it in range(3) for way in (1, -1)):
        turned, starts = triangles @ axes.T, points @ axes.T
        ones, numbers, heights = hits_at(turned, starts[:, :2])
        facing = np.sign(normals_of(triangles[numbers]) @ axes[2])
        for index, start in enumerate(starts):
            if len(ahead := np.flatnonzero((ones == index) & (heights > start[2]))):
                votes += facing[ahead[heights[ahead].argmin()]]
    return SocketProfile(own[:0], votes > 0)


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


def _without_hidden(segments: Floats) -> Floats:
    """Drop what lies inside another part of the mesh, such as the ground under a curb.

    From there, the first line in the way that a line faces is seen from behind.
    """
    if not 1 < len(segments) <= _MOST_SIFTED:
        return segments
    along, kept = unit(segments[:, 1] - segments[:, 0]), []
    for (start, _), way, length in zip(segments, along, _lengths(segments), strict=True):
        # x runs along this line, and y out of its solid.
        x, y = np.moveaxis((segments - start) @ np.array((way, (way[1], -way[0]))).T, 2, 0)
        is_over = (y.max(axis=1) > _NOISE) & (x.max(axis=1) > _NOISE) & (x.min(axis=1) < length - _NOISE)
        is_over &= np.ptp(x, axis=1) > _NOISE
        x, y = x[is_over], y[is_over]
        if not (x[:, 1] > x[:, 0]).any():
            kept.append(np.array([(start, start + way * length)]))
            continue
        slopes = np.diff(y)[:, 0] / np.diff(x)[:, 0]
        crossings = (x[:, 0] - y[:, 0] / np.where(slopes, slopes, np.inf))[y.min(axis=1) < 0]
        cuts = np.unique(np.concatenate((x.ravel(), crossings, (0, length))).clip(0, length))
        middles = (cuts[:-1, None] + cuts[1:, None]) / 2
        heights = y[:, 0] + (middles - x[:, 0]) * slopes
        heights[(middles < x.min(axis=1)) | (middles > x.max(axis=1)) | (heights <= _NOISE)] = np.inf
        is_hidden = np.isfinite(heights.min(axis=1)) & (x[:, 1] > x[:, 0])[heights.argmin(axis=1)]
        kept.append(start + np.column_stack((cuts[:-1], cuts[1:]))[~is_hidden, :, None] * way)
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
