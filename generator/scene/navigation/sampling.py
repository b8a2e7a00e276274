"""What stands in each column of a grid: floors, and the spans of height that are filled."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...common.arrays import Floats, Indices, distinct_rows, moved, runs
from ..collision.triangles import Hits, hits_from_above, normals_of
from ..walking.solids import Body

# In meters. Godot joins the edges of a navigation mesh on a grid of this size.
CELL = 0.25
# Triangles whose samples fit in a processor's cache.
_BATCH = 4000

_Keys = NDArray[np.int64]
# Bottoms, tops and whose they are.
_OwnedSpans = tuple[_Keys, _Keys, Indices]


class Floors(NamedTuple):
    """Samples of the surfaces that are flat enough to walk on, each with its cell, height and slopes."""

    x: Indices
    y: Indices
    z: Floats
    slopes: Floats


class Spans(NamedTuple):
    """The stretches of height that are filled, as keys of their two ends."""

    bottoms: _Keys
    tops: _Keys


def keys_of(x: Indices, y: Indices, z: Floats) -> _Keys:
    """Numbers that sort by column and then by height, in millimeters."""
    return np.asarray((x * 2**19 + y) * 2**23 + np.rint(z * 1000).astype(np.int64))


def samples_of(bodies: Sequence[Body], slope: float) -> tuple[Floors, Spans]:
    """Sample the floors and the filled spans of bodies in each column. A floor is at most `slope` steep.

    Copies that differ by whole cells, as most in a level do, are sampled once and then shifted.
    """
    flattest_wall = math.cos(math.radians(slope)) - 1e-6
    triangles, owners, originals, shifts = _originals(bodies)
    normals, hits = normals_of(triangles), hits_from_above(triangles, CELL)
    ups = normals[hits.triangle, 2]
    steep = np.flatnonzero(np.abs(normals[:, 2]) < flattest_wall)
    batches = np.array_split(steep, len(steep) // _BATCH + 1)
    found = _filled(hits, ups, owners), *(_walls(triangles[it], normals[it], owners[it]) for it in batches)
    bottoms, tops, span_owners = (np.concatenate(it) for it in zip(*found, strict=True))
    samples, copies = _repeated(span_owners, originals)
    offsets = keys_of(shifts[:, 0], shifts[:, 1], np.zeros(1))[copies]
    spans = Spans(bottoms[samples] + offsets, tops[samples] + offsets)

    is_floor = ups > flattest_wall
    x, y, z, faces = (it[is_floor] for it in hits)
    slopes = -normals[faces, :2] / normals[faces, 2:] * CELL
    samples, copies = _repeated(owners[faces], originals)
    dx, dy = shifts[copies].T
    return Floors(x[samples] + dx, y[samples] + dy, z[samples], slopes[samples]), spans


def _originals(bodies: Sequence[Body]) -> tuple[Floats, Indices, Indices, Indices]:
    """Pick the copies to sample.

    Returns their triangles, whose each triangle is, each copy's original, and how many cells it is from that.
    """
    meshes, originals, shifts = list[Floats](), [], []
    for triangles, places in bodies:
        micrometers = np.rint(places[:, :3] * 1e6).astype(np.int64)
        cells, micrometers[:, :2, 3] = np.divmod(micrometers[:, :2, 3], round(CELL * 1e6))
        firsts, numbers = distinct_rows(micrometers.reshape(-1, 12))
        originals.append(numbers + len(meshes))
        shifts.append(cells - cells[firsts[numbers]])
        meshes += (moved(triangles, it) for it in places[firsts])
    owners = np.repeat(np.arange(len(meshes)), list(map(len, meshes)))
    return np.concatenate(meshes), owners, np.concatenate(originals), np.concatenate(shifts)


def _repeated(owners: Indices, originals: Indices) -> tuple[Indices, Indices]:
    """Pairs of a sample and a copy of the sample's owner."""
    counts = np.bincount(owners, minlength=originals.max() + 1)
    copies, steps = runs(counts[originals])
    return np.argsort(owners, kind="stable")[(counts.cumsum() - counts)[originals][copies] + steps], copies


def _filled(hits: Hits, ups: Floats, bodies: Indices) -> _OwnedSpans:
    """A span for each hit, up to the next hit of its body if that is solid in between."""
    keys, columns = keys_of(hits.x, hits.y, hits.z), keys_of(hits.x, hits.y, np.zeros(1))
    owners = bodies[hits.triangle]
    order = np.lexsort((keys, owners))
    is_last = (np.diff(columns[order], append=2**62) != 0) | (np.diff(owners[order], append=-1) != 0)
    entered = -np.sign(ups[order]).astype(np.intp)
    depths, is_first = entered.cumsum(), np.roll(is_last, 1)
    depths -= (depths - entered)[is_first][is_first.cumsum() - 1]
    tops = np.where((depths > 0) & ~is_last, np.roll(keys[order], -1), keys[order])
    return keys[order], tops, owners[order]


def _walls(triangles: Floats, normals: Floats, bodies: Indices) -> _OwnedSpans:
    """The spans of steep faces.

    Upright faces can pass between the middles of cells, so they are followed along the ground.
    """
    along = np.einsum("ncj,nj->nc", triangles[:, :, :2], normals[:, 1::-1] * (-1, 1))
    order = along.argsort(axis=1)
    along = np.take_along_axis(along, order, axis=1)
    corners = np.take_along_axis(triangles, order[:, :, None], axis=1) - normals[:, None] * (1e-3, 1e-3, 0)
    lengths = np.maximum(along[:, 2] - along[:, 0], 1e-9)
    counts = np.ceil(lengths / CELL * 1.5).astype(np.intp) + 1
    owners, steps = runs(counts)
    shares = np.clip(steps / (counts - 1)[owners], 1e-4, 1 - 1e-4)
    bends = ((along[:, 1] - along[:, 0]) / lengths)[owners]
    first, middle, last = corners[owners].swapaxes(0, 1)
    on_base = first + (last - first) * shares[:, None]
    toward_tip = np.where(shares < bends, shares / bends.clip(1e-9), (1 - shares) / (1 - bends).clip(1e-9))
    heights = (
        on_base[:, 2],
        on_base[:, 2] + toward_tip * (middle - first - (last - first) * bends[:, None])[:, 2],
    )
    x, y = np.floor(on_base[:, :2].T / CELL).astype(np.intp)
    return keys_of(x, y, np.minimum(*heights)), keys_of(x, y, np.maximum(*heights)), bodies[owners]
