import random
from collections import Counter
from itertools import islice

import pytest

from support.grids import KINDS, ROADS, WAYS, filled, grid, has_solution, random_modules, refusal, tiny_spec
from support.specs import ROOT
from undercroft.generator import Constraint, GenerationError, GridLevel, Search, generate, load, parse
from undercroft.generator.common.lattice import HEX, SQUARE
from undercroft.generator.grid.topology import Topology
from undercroft.generator.grid.wfc.bits import numbers_in
from undercroft.generator.grid.wfc.problem import GridProblem
from undercroft.generator.grid.wfc.tiled import tiled_rules
from undercroft.generator.grid.wfc.wave import Wave


def by_support_counters(wave, options):
    """The textbook AC-4. None if a cell is left with nothing."""
    count, links = wave.topology.count, list(zip(wave.topology.links, wave.rules.allowed, strict=True))
    domains, variants = [set(numbers_in(it)) for it in options[:count]], range(len(wave.rules.tiles))
    supports = {
        (cell, index, other): sum(table[own] >> other & 1 for own in domains[cell])
        for index, (link, table) in enumerate(links)
        for cell in range(count)
        if link.beyond[cell] != count
        for other in variants
    }
    doomed = [(links[index][0].beyond[cell], it) for (cell, index, it), left in supports.items() if not left]
    for cell, variant in doomed:
        if variant in domains[cell]:
            domains[cell].remove(variant)
            for index, (link, table) in enumerate(links):
                for other in numbers_in(table[variant]) if link.beyond[cell] != count else ():
                    supports[cell, index, other] -= 1
                    if not supports[cell, index, other]:
                        doomed.append((link.beyond[cell], other))
    return [sum(1 << it for it in domain) for domain in domains] if all(domains) else None


def test_propagation_reaches_the_fixed_point_of_support_counters_and_undo_restores_each_state():
    outcomes = Counter()
    for seed in range(150):
        draw = random.Random(seed)
        shape, lattice = draw.choice([("square", SQUARE), ("hex", HEX)])
        modules = random_modules(draw, lattice, with_sockets=seed % 2)
        spec = parse(grid([4, 4, draw.randint(1, 2)], modules, shape=shape, wrap=draw.choice([[], ["x"]])))
        topology = Topology(spec.grid)
        wave = Wave(spec, topology, tiled_rules(spec, topology), 0)
        expected, history = by_support_counters(wave, wave.options), []
        conflict = wave.settle(range(topology.count))
        while not conflict:
            assert wave.options[:-1] == expected
            if not (undecided := [cell for cell, it in enumerate(wave.options) if it.bit_count() > 1]):
                break
            history.append((len(wave.trail), wave.options.copy()))
            cell = draw.choice(undecided)
            expected[cell] = 1 << draw.choice(list(numbers_in(wave.options[cell])))
            conflict = wave.narrow(cell, expected[cell])
            expected = by_support_counters(wave, expected)
        assert bool(conflict) == (expected is None)
        outcomes[bool(conflict), bool(history)] += 1
        for length, options in reversed(history):
            wave.undo(length)
            assert wave.options == options
    assert outcomes[False, True] > 30
    assert outcomes[True, True] > 3


@pytest.mark.parametrize("kind", [*KINDS, *WAYS])
def test_solvability_agrees_with_brute_force(kind):
    outcomes = Counter()
    for seed in range(80):
        spec = tiny_spec(kind, seed)
        try:
            is_solved = bool(generate(spec, seed))
        except GenerationError as error:
            assert error.diagnostics[-1].code in ("impossible", "clash", "contradiction"), seed
            is_solved = False
        assert is_solved == has_solution(spec), seed
        outcomes[is_solved] += 1
    assert min(outcomes[True], outcomes[False]) >= 5


@pytest.mark.parametrize("order", ["scanline", "entropy"])
def test_frequencies_follow_weights_however_many_turns_a_module_has(order):
    sockets = {"sides": "any"}
    modules = {
        "rare": {"weight": 1, "sockets": sockets},
        "turning": {"weight": 3, "sockets": sockets, "symmetry": "none"},
        "common": {"weight": 6, "sockets": sockets},
        "never": {"weight": 0, "sockets": sockets},
    }
    counts = Counter(filled(grid([100, 100], modules, order=order)).values())
    turns = {("turning", it): 750 for it in SQUARE.transforms[:4]}
    assert counts == pytest.approx(
        turns | {("rare", "identity"): 1000, ("common", "identity"): 6000}, rel=0.1
    )


def test_the_hard_sudoku_has_its_known_solution_for_any_seed():
    known = [
        "812753649",
        "943682175",
        "675491283",
        "154237896",
        "369845721",
        "287169534",
        "521974368",
        "438526917",
        "796318452",
    ]
    for seed in range(3):
        cells = generate(load(ROOT / "examples" / "sudoku.toml"), seed).to_dict()["cells"]
        assert [it["module"] for it in cells] == list("".join(reversed(known)))


def queens_without_room(size, **keys):
    """One more module to place than there are rows that may hold one."""
    rows = [{"kind": "count", "modules": "a", "max": 1, "from": [0, y], "to": [-1, y]} for y in range(size)]
    return grid(
        [size, size], {"a": {}, "b": {}}, *rows, {"kind": "count", "modules": "a", "min": size + 1}, **keys
    )


def test_an_unlimited_search_proves_that_there_is_no_solution():
    error = refusal(queens_without_room(4, budget="unlimited"))
    assert error.outcome == "impossible"
    assert "for any seed" in str(error)


def test_a_spent_budget_names_the_cell_its_neighbors_and_the_constraint():
    search = Search(parse(queens_without_room(9, budget=500)))
    with pytest.raises(GenerationError) as caught:
        search.run()
    assert (caught.value.outcome, search.steps) == ("exhausted", 500)
    assert all(words in str(caught.value) for words in ("at [", "(count)", "Beside it: ", "grid.budget"))


def test_watching_changes_nothing_and_seeds_differ():
    spec = parse(grid([16, 16], ROADS, {"kind": "connected", "min_cells": 60}))
    search = Search(spec, 3)
    sizes = [len(search.partial().to_dict()["cells"]) for _ in islice(search, 12)]
    assert sizes[0] < sizes[-1] < 256
    assert search.run() == generate(spec, 3) != generate(spec, 4)
    assert GridLevel.from_dict(search.run().to_dict()) == search.run()


def test_paths_climb_stairs_between_required_ends():
    air = {"sides": "open", "+z": "open", "-z": "open"}
    modules = {
        "air": {"sockets": air, "weight": 10},
        "floor": {"sockets": air, "exits": ["sides"]},
        "stair": {
            "sockets": air,
            "weight": 0.01,
            "cells": [{"at": [0, 0, 0], "exits": ["-x", "+z"]}, {"at": [0, 0, 1], "exits": ["-z", "+x"]}],
        },
    }
    for seed in range(5):
        cells = filled(
            grid([8, 8, 4], modules, {"kind": "connected", "ends": [[0, 0, 0], [-1, -1, -1]]}), seed
        )
        assert {at[2] for at, (name, _) in cells.items() if name == "stair"} == {0, 1, 2, 3}


class NoTwoInARow(Constraint):
    def update(self, cells, changed):
        marked = cells.variants("a")
        for cell in changed:
            if cells.options(cell) == marked:
                x, y, _ = cells.position(cell)
                for other in (it for it in range(6) if it != x):
                    cells.keep(cells.at(other, y), ~marked)


def test_a_constraint_of_the_users_own_works_with_the_built_in_ones():
    data = grid([6, 6], {"a": {}, "b": {}}, {"kind": "count", "modules": "a", "min": 6})
    cells = generate(parse(data), constraints=[NoTwoInARow()]).to_dict()["cells"]
    assert [it["at"][1] for it in cells if it["module"] == "a"] == list(range(6))
    data["constraints"].append({"kind": "pin", "modules": "a", "to": [1, 0]})
    with pytest.raises(GenerationError, match="NoTwoInARow"):
        GridProblem(parse(data), 0, [NoTwoInARow()])
