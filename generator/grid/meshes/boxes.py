"""Draws modules as colored boxes: one mesh for each module, without the faces that another box hides."""

from collections.abc import Collection, Iterator

import numpy as np

from ...common.arrays import Floats, Indices, distinct_rows
from ...common.palette import module_color
from ...scene.mesh import Material
from ...scene.meshing.faces import Faces, meshes_by_owner
from ...scene.nodes import MODULE, Key, Node
from ..cells import corners_of
from ..level import GridLevel
from ..spec import GridSpec

_STEPS_PER_METER = 10_000


def box_nodes(spec: GridSpec, level: GridLevel, names: Collection[str]) -> list[Node]:
    """A node with a mesh of boxes for each of these modules that the level holds."""
    positions, owners = level.cells_of(names := list(names))
    if not len(owners):
        return []
    heights = np.array([spec.module(name).height for name in names])[owners]
    groups = list(_quads(corners_of(spec, positions), heights))
    quads, cells = (np.concatenate(column) for column in zip(*groups, strict=True))
    first, numbers = _welded(points := quads.reshape(-1, 3))
    faces = Faces(numbers.reshape(-1, 4), np.zeros_like(cells), owners[cells], np.zeros(len(cells), bool))
    nodes = [Node(Key("module", label=name), name, extras={MODULE: name}) for name in names]
    materials = [[Material("module", name, module_color(name, spec.module(name).color))] for name in names]
    for index, _, mesh in meshes_by_owner(points[first], faces, nodes, materials):
        nodes[index].content = mesh
    return [node for node in nodes if node.mesh]


def _quads(corners: Floats, heights: Floats) -> Iterator[tuple[Floats, Indices]]:
    """Faces by their corners, each with its cell. Boxes touch where the middles of two faces coincide."""
    (count, _, walls, _), bottoms = corners.shape, corners[:, 0]
    rises = corners[:, 1] - bottoms
    tops = bottoms + rises * heights[:, None, None]
    beyond = _twins(np.concatenate((bottoms, tops)).mean(axis=1)).reshape(2, count)
    for ring, twins, turn in ((bottoms, beyond[0], -1), (tops, beyond[1], 1)):
        cells = np.flatnonzero(twins < 0)
        for quad in [(0, 1, 2, 3)] if walls == 4 else [(0, 1, 2, 3), (3, 4, 5, 0)]:
            yield ring[cells][:, quad[::turn]], cells
    beside = _twins((bottoms + np.roll(bottoms, -1, axis=1)).reshape(-1, 3) / 2)
    hidden = np.where(beside < 0, 0, heights[beside // walls]).reshape(count, walls)
    cells, sides = np.nonzero(hidden < heights[:, None])
    start, end = (cells, sides), (cells, (sides + 1) % walls)
    low = [bottoms[it] + rises[it] * hidden[start][:, None] for it in (start, end)]
    yield np.stack((*low, tops[end], tops[start]), axis=1), cells


def _welded(points: Floats) -> tuple[Indices, Indices]:
    # The odd offset keeps round measures away from the steps.
    return distinct_rows(np.floor(points * _STEPS_PER_METER + 0.4321).astype(np.int64))


def _twins(points: Floats) -> Indices:
    """For each point, the one other point at the same place, or -1."""
    _, numbers = _welded(points)
    own = np.arange(len(points))
    others = np.bincount(numbers, own)[numbers].astype(np.intp) - own
    return np.where(np.bincount(numbers)[numbers] == 2, others, -1)
