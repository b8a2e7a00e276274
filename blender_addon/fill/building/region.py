"""The cells that a selection stands for."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object
from numpy.typing import NDArray

from ....generator import GridLevel
from ....generator.common.arrays import moved
from ....generator.common.diagnostics import refusal
from ....generator.grid.cells import corners_of
from ....generator.grid.topology import Topology
from ....generator.scene.nodes import CELL, KIND
from ...common.hierarchy import lineage
from ..snapshot import FillSnapshot


def selected_cells(
    fill: Object, selected: Sequence[Object], margin: int, snapshot: FillSnapshot, level: GridLevel
) -> NDArray[np.bool_]:
    """For each cell, whether the selection covers it.

    A module stands for its column of cells, since air cannot be selected. Any other object stands for
    its box.
    """
    spec, chosen = snapshot.valid_spec(), np.zeros(level.cells.shape, bool)
    pins = {it.obj: it.cell for it in snapshot.pins}
    middles = corners_of(spec, np.indices(chosen.shape).reshape(3, -1).T[:, ::-1]).mean(axis=(1, 2))
    for obj in (it for it in selected if it != fill):
        if module := next(
            (it for it in lineage(obj) if it in pins or (it.get(CELL) and it.parent == fill)), None
        ):
            x, y, _ = pins.get(module) or module[CELL]
            chosen[:, y : y + 1, x : x + 1] = True
            continue
        to_box = np.array(obj.matrix_world.inverted_safe() @ fill.matrix_world @ snapshot.corner)
        box = np.array(obj.bound_box) if obj.data else np.outer((-1, 1), (obj.empty_display_size,) * 3)
        if obj.get(KIND) == "chunk":
            # Its middles lie above a flat module.
            box[:, 2] += np.sign(box[:, 2] - box[:, 2].mean() + 1e-9) * spec.build.layer_height / 2
        points = moved(middles, to_box)
        chosen |= (
            ((points >= box.min(axis=0)) & (points <= box.max(axis=0))).all(axis=1).reshape(chosen.shape)
        )
    if not chosen.any():
        fix = "Select modules of the level, or an object whose box covers some."
        raise refusal("The selection covers no cell.", fix)
    topology = Topology(spec.grid)
    cells = set(topology.numbers[chosen].tolist()) - {-1}
    for _ in range(margin):
        cells |= {other for cell in cells for _, other in topology.around(cell)}
    return np.isin(topology.numbers, list(cells))
