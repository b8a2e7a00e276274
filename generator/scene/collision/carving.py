"""Cuts any mesh into convex pieces, along its large faces, until no piece holds clear air."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...common.arrays import Floats
from ...common.steps import Steps
from .hulls import box, hull
from .ramps import ramp_normal
from .triangles import areas_along_normals, normals_of, split
from .voxels import FINEST, Voxels

# In meters. Stones and moldings that stand out less than the relief are left out.
_RELIEF, _THINNEST, _CHAMFER = 0.07, 0.05, 0.08
_DEBRIS = (0.5, 0.5, 0.22)
# In square meters. A floor is cut off from what stands on it, so that no hull raises its rim.
_LEAST_FLOOR = 1.0
_MOST_CUTS, _MOST_FACES_TRIED, _EVEN_CUTS = 96, 12, 7
# In voxels.
_AIR_ALLOWED = 16


class _Cut(NamedTuple):
    """A plane across an axis at which a mesh may be cut.

    `way` is where the face in this plane looks, or 0 if there is none. `area` is that face's.
    """

    axis: int
    at: float
    way: float
    area: float


class _Fragment(NamedTuple):
    """Some of a mesh's triangles, with their hull or else the cut that they need first.

    `fault` says how much clear air the hull holds.
    """

    fault: float
    triangles: Floats
    piece: Floats | None
    cut: _Cut | None = None


def carved(triangles: Floats, ramps: list[Floats]) -> Steps[tuple[list[Floats], bool]]:
    """Split a mesh into convex pieces. Returns the pieces, and whether they follow it closely."""
    voxels = Voxels(triangles)
    yield
    fragments = [
        fragment for strip in _beside_and_along(triangles, ramps) for fragment in _fragments(strip, voxels)
    ]
    for _ in range(_MOST_CUTS):
        yield
        worst = max(range(len(fragments)), key=lambda it: fragments[it].fault, default=None)
        if worst is None or fragments[worst].fault <= _AIR_ALLOWED:
            return [it.piece for it in fragments if it.piece is not None], voxels.size < 1.5 * FINEST
        _, own, _, cut = fragments.pop(worst)
        cut = cut or _best_cut(own, voxels)
        for way, half in zip((-1, 1), split(own, cut.axis, cut.at), strict=True):
            fragments += _fragments(_without_relief(half, cut, voxels) if way == cut.way else half, voxels)
    return [_piece(it.triangles) for it in fragments], False


def _beside_and_along(triangles: Floats, ramps: list[Floats]) -> list[Floats]:
    """Split a mesh along the sides of its ramps, so that no hull reaches from one handrail to the other."""
    strips = [triangles]
    for ramp in ramps:
        axis = int(np.abs(ramp_normal(ramp)[:2]).argmin())
        for at in (ramp[:, :, axis].min() + _RELIEF, ramp[:, :, axis].max() - _RELIEF):
            if triangles[:, :, axis].min() + 2 * _RELIEF < at < triangles[:, :, axis].max() - 2 * _RELIEF:
                strips = [half for strip in strips for half in split(strip, axis, at)]
    return strips


def _fragments(triangles: Floats, voxels: Voxels) -> Iterator[_Fragment]:
    """Yield the triangles as one fragment, or as none for a sliver or debris that a player steps over."""
    if not len(triangles):
        return
    low, high = triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))
    if np.sort(high - low)[1] < 0.01 or (high - low < _DEBRIS).all():
        return
    if floor := _floor(triangles, low, high, voxels):
        yield _Fragment(math.inf, triangles, None, floor)
        return
    piece = _piece(triangles)
    # A thin bar across a doorway holds little air, and could pass between the middles of voxels.
    normals, skin = normals_of(piece), 0.4 * voxels.size
    beyond = voxels.air_in(low - skin, high + skin) @ normals.T - (normals * piece[:, 0]).sum(axis=1)
    is_bar = np.sort(high - low)[1] < 3 * voxels.size
    yield _Fragment(int((beyond < skin).all(axis=1).sum()) * (4 if is_bar else 1), triangles, piece)


def _piece(triangles: Floats) -> Floats:
    points, areas = triangles.reshape(-1, 3), areas_along_normals(triangles)
    sizes = np.linalg.norm(areas, axis=1)
    normal = areas[largest := sizes.round(6).argmax()] / sizes[largest]
    if (lack := _THINNEST - np.ptp(points @ normal)) > 0:
        points = np.concatenate((points, points - normal * lack))
    low, high = points.min(axis=0), points.max(axis=0)
    is_high = high - points < _CHAMFER
    is_low = points - low < _CHAMFER
    if all(np.where(corner, is_high, is_low).all(axis=1).any() for corner in np.ndindex(2, 2, 2)):
        return box(low, high)
    return hull(points)


def _faces(low: Floats, high: Floats, voxels: Voxels, among: NDArray[np.bool_] | bool = True) -> list[_Cut]:
    """The open faces within a box that are not its sides, largest first."""
    is_within = ((low <= voxels.spots) & (voxels.spots <= high)).all(axis=1) & among
    axes, ways = voxels.axes[is_within], voxels.ways[is_within]
    levels = voxels.spots[is_within][np.arange(len(axes)), axes]
    inner = np.flatnonzero((low[axes] + 0.01 < levels) & (levels < high[axes] - 0.01))
    keys = (np.rint(levels * 1000) * 8 + axes * 2 + (ways > 0))[inner]
    _, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
    order = np.argsort(-counts, kind="stable")[:_MOST_FACES_TRIED]
    return [
        _Cut(int(axes[it]), float(levels[it]), float(ways[it]), count * voxels.size**2)
        for it, count in zip(inner[firsts[order]], counts[order].tolist(), strict=True)
    ]


def _floor(triangles: Floats, low: Floats, high: Floats, voxels: Voxels) -> _Cut | None:
    if (high - low)[:2].prod() < _LEAST_FLOOR:
        return None
    areas, heights = areas_along_normals(triangles)[:, 2].clip(0), triangles[:, :, 2].mean(axis=1)
    for face in _faces(low, high, voxels, voxels.is_roomy):
        rises = heights - face.at
        paved = areas[(rises > 1e-3) & (rises < _RELIEF)].sum()
        if face.area > _LEAST_FLOOR / 5 and areas[np.abs(rises) < 1e-3].sum() - paved >= _LEAST_FLOOR:
            return face
    return None


def _best_cut(triangles: Floats, voxels: Voxels) -> _Cut:
    """The cut that leaves the least air in the boxes of the halves. Large faces and long sides win a tie."""
    lows, highs = triangles.min(axis=1), triangles.max(axis=1)
    low, high = lows.min(axis=0), highs.max(axis=0)
    cuts = _faces(low, high, voxels) + [
        _Cut(axis, at, 0, 0)
        for axis in range(3)
        for at in np.linspace(low[axis], high[axis], _EVEN_CUTS + 2)[1:-1].tolist()
        if high[axis] - low[axis] > 2 * voxels.size
    ]
    axes, levels, _, areas = (np.array(it) for it in zip(*cuts, strict=True))
    scores = -2 * areas / voxels.size**2 - np.minimum(levels - low[axes], high[axes] - levels) / voxels.size
    for axis in np.unique(axes).tolist():
        at = levels[axes == axis]
        for sign, starts in ((1, lows), (-1, highs)):
            order = np.argsort(sign * starts[:, axis], kind="stable")
            last = np.searchsorted(sign * starts[order, axis], sign * at - _RELIEF).clip(1) - 1
            box_lows = np.minimum.accumulate(lows[order])[last]
            box_highs = np.maximum.accumulate(highs[order])[last]
            cut_off = (box_highs if sign > 0 else box_lows)[:, axis]
            cut_off[:] = sign * np.minimum(sign * cut_off, sign * at)
            scores[axes == axis] += voxels.air_counts(box_lows, box_highs)
    return cuts[int(scores.round(6).argmin())]


def _without_relief(triangles: Floats, face: _Cut, voxels: Voxels) -> Floats:
    heights = np.abs(triangles[:, :, face.axis] - face.at).max(axis=1)
    is_sparse = face.axis == 2 and areas_along_normals(triangles)[:, 2].clip(0).sum() < face.area / 8
    is_low = heights < (_DEBRIS[2] if is_sparse and (heights < _DEBRIS[2]).all() else _RELIEF)
    behind = triangles.mean(axis=1)
    behind[:, face.axis] = face.at - face.way * 1.5 * voxels.size
    return np.asarray(triangles[~(is_low & voxels.is_solid(behind))])
