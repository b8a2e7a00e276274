"""Describes a filled grid as nodes."""

import numpy as np

from ..grid_level import GridLevel
from ..scene import Node, make_names_unique
from ..spec.grid_model import GridSpec
from .boxes import box_nodes
from .cells import corners_of
from .meshes import Indices
from .walled import walled_nodes

# In cells. A walled blockout gets an anchor in each square of this side, unless modules ask for their own.
_ANCHOR_SPACING = 16


def describe_grid(spec: GridSpec, level: GridLevel) -> list[Node]:
    names = list(dict.fromkeys(tile.module for tile in level.tiles))
    floors = [name for name in names if spec.module(name).floor]
    if floors:
        nodes = walled_nodes(spec, level)
    else:
        nodes = box_nodes(spec, level, [name for name in names if not spec.is_empty(name)])
    anchored = [name for name in names if spec.module(name).anchor]
    positions, owners = level.cells_of(anchored or floors)
    if not anchored:
        positions, owners = (it[_spread_out(positions)] for it in (positions, owners))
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
