"""Describes a filled grid as nodes."""

from collections.abc import Collection, Iterator

import numpy as np

from ..common.arrays import Floats, Indices
from ..common.matrices import transform_matrix, translation
from ..scene.nodes import Node, Placement, make_names_unique
from .cells import centers_of, corners_of, part_centers
from .level import GridLevel
from .meshes.boxes import box_nodes
from .meshes.walled import walled_nodes
from .spec import GridSpec

# In cells. A walled blockout gets an anchor in each square of this side, unless modules ask for their own.
_ANCHOR_SPACING = 16


def pose_of(spec: GridSpec, name: str, transform: str, frame: Floats) -> Floats:
    """From a piece's origin to the middle of the bottom of its first cell, turned."""
    turn = transform_matrix(spec.grid.lattice, spec.grid.lattice.transforms.index(transform))
    return np.asarray(turn @ translation(*-part_centers(spec, spec.module(name))[0]) @ frame)


def grid_placements(
    spec: GridSpec, level: GridLevel, pieces: Collection[str], frame: Floats
) -> Iterator[Placement]:
    """`frame` is the kit's. On a mesh a matrix leads to the middle of a square cell, which is then bent."""
    for number, (name, transform, part) in enumerate(level.tiles):
        module = spec.module(name)
        if name in pieces and part in (None, module.parts[0].at) and not spec.is_empty(name):
            pose = pose_of(spec, name, transform, frame)
            positions = np.argwhere(level.cells == number)[:, ::-1]
            for at, center in zip(positions.tolist(), centers_of(spec, positions).tolist(), strict=True):
                yield Placement(name, pose if spec.grid.mesh else translation(*center) @ pose, tuple(at))


def describe_grid(spec: GridSpec, level: GridLevel, pieces: Collection[str] = ()) -> list[Node]:
    """The anchors, and the meshes of the modules that are not `pieces` of a kit."""
    names = list(dict.fromkeys(tile.module for tile in level.tiles))
    floors = [name for name in names if spec.module(name).floor]
    if floors:
        nodes = walled_nodes(spec, level)
    else:
        nodes = box_nodes(
            spec, level, [name for name in names if not spec.is_empty(name) and name not in pieces]
        )
    anchored = [name for name in names if spec.module(name).anchor]
    positions, owners = level.cells_of(anchored or floors)
    if not anchored:
        positions, owners = (it[_spread_out(positions)] for it in (positions, owners))
    parts = [level.tiles[it] for it in level.cells[tuple(positions.T[::-1])].tolist()]
    is_first = np.array([it.part in (None, spec.module(it.module).parts[0].at) for it in parts], bool)
    positions, owners = positions[is_first], owners[is_first]
    for at, owner, (bottom, top) in zip(
        positions.tolist(), owners.tolist(), corners_of(spec, positions).mean(axis=2), strict=True
    ):
        name = (anchored or floors)[owner]
        height = 0 if floors or spec.is_empty(name) else spec.module(name).height
        x, y, z = (bottom + (top - bottom) * height).tolist()
        room = "_".join(map(str, (name, *at)))
        nodes.append(Node(f"{room}_anchor", "anchor", (), (x, y, z), extras={"uc_room": room}))
    make_names_unique(nodes)
    return nodes


def _spread_out(positions: Indices) -> Indices:
    """Which cell is nearest to the middle of each square."""
    squares, offsets = np.divmod(positions[:, :2], _ANCHOR_SPACING)
    order = np.argsort(np.abs(offsets - _ANCHOR_SPACING // 2).sum(axis=1), kind="stable")
    return np.asarray(order[np.unique(squares[order], axis=0, return_index=True)[1]])
