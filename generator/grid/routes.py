"""The cells that a route stands for."""

import math
from itertools import pairwise

import numpy as np

from .cells import spots_of
from .constraint_spec import RouteRule
from .fields.sampling import in_plan
from .spec import GridSpec
from .topology import Topology

# In cell widths: between the spots at which a line is followed, and the furthest that one is from its cell.
_STEP, _REACH = 0.5, 0.9
_MOST_SPOTS = 20_000


def route_columns(spec: GridSpec, topology: Topology, rule: RouteRule) -> list[list[int]]:
    """The runs of neighboring columns along a line, each column by its lowest cell.

    A run ends where the line leaves the grid. It does not double back on its last cells, as a wobble would.
    """
    feet = np.unique(topology.positions[:, :2], axis=0, return_index=True)[1]
    spots = spots_of(spec, topology.positions[feet])
    spot_of, runs = dict(zip(feet.tolist(), spots.tolist(), strict=True)), [list[int]()]
    points, walls = in_plan(spec, rule.points), topology.lattice.walls
    step = max(_STEP, float(np.linalg.norm(np.diff(points, axis=0), axis=1).sum()) / _MOST_SPOTS)
    for start, end in pairwise(points):
        for spot in np.linspace(start, end, math.ceil(math.dist(start, end) / step) + 1):
            gaps = np.linalg.norm(spots - spot, axis=1).round(6)
            if gaps.min() > _REACH and not spec.grid.mesh:
                runs += [[]] if runs[-1] else []
                continue
            goal, run = int(feet[gaps.argmin()]), runs[-1]
            run += [] if run else [goal]
            while run[-1] != goal:
                beside = [it for link, it in topology.around(run[-1]) if link.side < walls and it in spot_of]
                ahead = min(
                    beside, key=lambda it: round(math.dist(spot_of[it], spot_of[goal]), 6), default=run[-1]
                )
                if math.dist(spot_of[ahead], spot_of[goal]) >= math.dist(spot_of[run[-1]], spot_of[goal]):
                    runs.append([goal])
                    break
                _extend(run, ahead, topology)
    return [it for it in runs if len(it) > 1]


def _extend(run: list[int], cell: int, topology: Topology) -> None:
    if cell in run[-2:]:
        del run[len(run) - run[::-1].index(cell) :]
        return
    # Among hexagons, a cell beside the last but one would make a hairpin bend.
    if len(run) > 1 and any(it == cell for _, it in topology.around(run[-2])):
        run.pop()
    run.append(cell)
