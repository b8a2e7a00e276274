"""Whether the roads or rivers of a filled grid are as a constraint asks."""

from itertools import pairwise

import numpy as np

from ...schema.grid_values import WALLS
from ..constraint_spec import ConnectedRule, RouteRule
from ..level import GridLevel
from ..routes import route_columns
from ..spec import GridSpec
from ..topology import Topology
from .fit import Fit
from .seams import Seam, Side, border_of


class Ways:
    """The exits of a level that have some sockets, or all. Cells go by their place in the flattened level."""

    def __init__(
        self, spec: GridSpec, level: GridLevel, fit: Fit, seams: list[Seam], words: tuple[str, ...]
    ) -> None:
        self._spec, self._level, self._seams, self._lattice = spec, level, seams, spec.grid.lattice
        names = spec.sockets_named(words)

        def leads_on(side: Side) -> bool:
            return side.is_exit and (not words or side.is_inner or any(it in names for it, _ in side.sockets))

        sides = [list(map(leads_on, fit.looks.sides(tile))) for tile in level.tiles]
        self._exits = exits = np.array([*sides, [False] * len(self._lattice.sides)])[level.cells.ravel()]
        self._links: list[tuple[int, int]] = []
        for side, facing, cells, others in seams:
            both = exits[cells, side] & exits[others, facing]
            self._links += zip(cells[both].tolist(), others[both].tolist(), strict=True)

    def form_network(self, rule: ConnectedRule) -> bool:
        """Whether they are one network of this size and shape, which reaches all that it must."""
        counts = self._exits.sum(axis=1)
        network = np.flatnonzero(counts).tolist()
        is_path = counts.reshape(self._level.cells.shape) > 0
        if len(network) < rule.min_cells or not all(is_path[end[::-1]] for end in rule.ends):
            return False
        sides = self._lattice.sides if rule.borders or rule.shape != "any" else ()
        leaving = {
            it: self._exits[border_of(self._level, self._seams, n), n].sum() for n, it in enumerate(sides)
        }
        leaving[WALLS] = sum(leaving[it] for it in sides[: self._lattice.walls])
        outlets, unmet = sum(leaving[it] for it in sides), counts.sum() - 2 * len(self._links)
        shapes = {
            "any": True,
            "tree": len(self._links) == len(network) - 1,
            "loop": not unmet and (counts[network] == 2).all(),
            "no_dead_ends": unmet == outlets and (counts[network] > 1).all(),
        }
        return bool(
            shapes[rule.shape] and all(leaving[it] for it in rule.borders) and self._are_joined(network)
        )

    def _are_joined(self, cells: list[int]) -> bool:
        beside: dict[int, list[int]] = {it: [] for it in cells}
        for one, other in self._links:
            beside[one].append(other)
            beside[other].append(one)
        reached = cells[:1]
        for cell in reached:
            reached += beside.pop(cell, ())
        return not beside

    def follow(self, rule: RouteRule) -> bool:
        """Whether each cell along a line is linked to the next."""
        topology, links = Topology(self._spec.grid), set(map(frozenset, self._links))
        places = np.arange(self._level.cells.size).reshape(self._level.cells.shape)[rule.layer]
        runs = [
            [int(places[topology.position(it)[1::-1]]) for it in run]
            for run in route_columns(self._spec, topology, rule)
        ]
        return bool(runs) and all(frozenset(pair) in links for run in runs for pair in pairwise(run))

    def are_no_straighter_than(self, longest: int) -> bool:
        """Whether no more than so many cells in a row have exits on both sides along that row."""
        # Only here, since it takes longer to load than most grids take to solve.
        import networkx as nx

        half = self._lattice.walls // 2
        is_through = self._exits[:, :half] & self._exits[:, half : 2 * half]
        rows: nx.MultiGraph[tuple[int, int]] = nx.MultiGraph()
        for side, facing, cells, others in (it for it in self._seams if it.side < 2 * half):
            both = is_through[cells, side % half] & is_through[others, facing % half]
            pairs = zip(cells[both].tolist(), others[both].tolist(), strict=True)
            rows.add_edges_from(((a, side % half), (b, facing % half)) for a, b in pairs)
        # A row that closes on itself has no end.
        return all(
            len(it) <= longest and rows.subgraph(it).number_of_edges() < len(it)
            for it in nx.connected_components(rows)
        )
