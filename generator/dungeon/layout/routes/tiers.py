"""The heights at which a routed corridor may run level, and the flights from each to the others."""

from itertools import permutations
from typing import NamedTuple

from ...heights.pitch import run_for
from ..problem import Edge, Problem

MOST_TIERS = 8
# A climb between two rooms may be split into so many flights, with bends between them.
_MOST_FLIGHTS = 3


class Tier(NamedTuple):
    """One height, in meters above a route's first door. A bridge's lies beyond those of both doors.

    `mask` is what a route takes up there. No room may reach into `clear`, so that no bridge leads over one.
    `flights` has the cells of run to each other tier, by its number.
    """

    height: float
    mask: int
    clear: int
    is_bridge: bool
    flights: dict[int, int]


def tiers_of(problem: Problem, edge: Edge) -> tuple[list[Tier], int]:
    """A connection's tiers, of which the first is its first door's, and the number of its last door's."""
    spec, heights = problem.spec, problem.heights
    if not (spec.layout.bridges or edge.rise):
        return [Tier(0, edge.mask, edge.mask, False, {})], 0
    connection, story = spec.connections[edge.index], spec.build.floor_height
    total = run_for(spec, edge.rise, connection.climb)
    last = min(total, _MOST_FLIGHTS)
    runs = [total * it // max(last, 1) for it in range(last + 1)]
    tiers = [
        Tier(
            round(edge.rise * run / max(total, 1), 3),
            edge.mask,
            edge.mask,
            False,
            {number: it - run for number, it in enumerate(runs) if it > run},
        )
        for run in runs
    ]
    low, high = heights.span_of(connection)
    for z in heights.tiers_of(connection):
        masks = heights.mask((z, z + story)), heights.mask((min(low, z), max(high, z + story)))
        tiers.append(Tier(round(z - edge.sills[0], 3), *masks, True, {}))
    for one, other in permutations({0, last, *range(last + 1, len(tiers))}, 2):
        if tiers[one].is_bridge or tiers[other].is_bridge:
            tiers[one].flights[other] = run_for(
                spec, tiers[other].height - tiers[one].height, connection.climb
            )
    return tiers, last
