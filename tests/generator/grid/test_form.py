"""Shares, fields and networks, which give a fill its large form."""

import json
from collections import Counter
from itertools import groupby

import networkx as nx
import numpy as np
import png
import pytest

from support.commands import undercroft
from support.grids import ROADS, filled, grid
from support.specs import ROOT
from undercroft.generator import GenerationError, Search, check, generate, load, parse
from undercroft.generator.api import kind_of
from undercroft.generator.grid.meshes.ball import ball_of_quads
from undercroft.generator.grid.verify.cells import grid_faults

ISLAND = {"kit": {"collection": "Island"}}
LAND_AND_SEA = {"land": {}, "sea": {}}
CROSSING = ROADS | {
    "stream": {"sockets": {"sides": "grass", "+x": "river", "-x": "river"}, "exits": ["+x", "-x"]},
    "meander": {"sockets": {"sides": "grass", "+x": "river", "+y": "river"}, "exits": ["+x", "+y"]},
    "bridge": {"sockets": {"sides": "road", "+x": "river", "-x": "river"}, "exits": "sides"},
}
_STEPS = [(1, 0), (0, 1), (-1, 0), (0, -1)]
_EXITS = {"straight": (0, 2), "bend": (0, 1), "tee": (0, 1, 2), "end": (0,), "grass": ()}


def where(cells, *modules):
    return np.array([at for at, (name, _) in cells.items() if name in modules]).reshape(-1, 3)


def roads_of(cells):
    """The links between cells of `ROADS`, and from them to the cells beyond the grid."""
    graph = nx.Graph()
    for (x, y, _), (name, turn) in cells.items():
        for dx, dy in (_STEPS[(it + int(turn.partition("rot")[2] or 0) // 90) % 4] for it in _EXITS[name]):
            graph.add_edge((x, y), (x + dx, y + dy))
    return graph


def zoned(field, size=(20, 10), **keys):
    zone = {"kind": "zone", "modules": "sea", "field": "f", "only": True, **keys}
    return grid(size, LAND_AND_SEA, zone) | {"fields": {"f": field}}


@pytest.mark.parametrize(
    "shares", [{"sea": 0.5}, {"cottage": 0.25, "wood": 0.3}, {"meadow": 0.02, "river": 0.2}]
)
def test_shares_are_met_whatever_the_weights(shares):
    data = ISLAND | {
        "grid": {"size": [24, 24]},
        "modules": {name: {"share": it} for name, it in shares.items()},
    }
    for seed in range(3):
        counts = Counter(name for name, _ in filled(data, seed).values())
        assert {name: counts[name] / 24**2 for name in shares} == pytest.approx(shares, abs=0.05)


def test_a_tag_has_a_share_on_a_mesh_beside_a_network():
    ways = {name: it | {"tags": ["way"] * (name != "grass")} for name, it in ROADS.items()}
    rules = [{"kind": "connected"}, {"kind": "share", "modules": "way", "share": 0.35}]
    cells = filled({"grid": {"mesh": ball_of_quads(8, 6)}, "modules": ways, "constraints": rules})
    assert 1 - len(where(cells, "grass")) / len(cells) == pytest.approx(0.35, abs=0.05)


def test_a_share_that_the_rules_do_not_allow_is_reported():
    rule = {"kind": "separation", "modules": "sea", "distance": 2}
    search = Search(parse(grid([10, 10], {"land": {}, "sea": {"share": 0.9}}, rule)))
    got = sum(it["module"] == "sea" for it in search.run().to_dict()["cells"])
    assert 35 < got <= 50
    assert [it.message for it in search.warnings] == [f'"sea" got {got}% of the cells, and not 90%.']


def test_a_gradient_is_the_chance_of_a_zone():
    sea = where(filled(zoned({"kind": "gradient", "points": [[0, 0], [40, 0]]}, (40, 40))), "sea")
    assert np.bincount(sea[:, 0] // 10) / 400 == pytest.approx([0.125, 0.375, 0.625, 0.875], abs=0.07)


@pytest.mark.parametrize(
    ("field", "is_sea"),
    [
        (
            {"kind": "distance", "points": [[0, 5], [20, 5]], "radius": 2, "range": [0.01, 0.01]},
            lambda x, y: 3 <= y < 7,
        ),
        ({"kind": "values", "values": ["9.", "09"]}, lambda x, y: (x < 10) == (y >= 5)),
        ({"kind": "values", "values": [[0.3, 0.6]], "range": [0.5, 0.4]}, lambda x, y: x < 10),
    ],
)
def test_a_zone_follows_its_field(field, is_sea):
    assert all((name == "sea") == is_sea(x, y) for (x, y, _), (name, _) in filled(zoned(field)).items())


def test_a_heightmap_sets_the_ground_and_nothing_floats(tmp_path):
    with (tmp_path / "hills.png").open("wb") as stream:
        png.Writer(3, 2, greyscale=True, bitdepth=16).write(stream, [[0, 32768, 65535], [0, 0, 16384]])
    data = grid([3, 2, 5], {"rock": {}, "air": {}}, {"kind": "ground", "field": "f"}, {"kind": "support"})
    rock = where(
        filled(data | {"fields": {"f": {"kind": "image", "image": str(tmp_path / "hills.png")}}}), "rock"
    )
    heights = Counter(map(tuple, rock[:, :2].tolist()))
    assert [[heights[x, y] for x in range(3)] for y in (1, 0)] == [[1, 3, 5], [1, 1, 2]]


@pytest.mark.parametrize("reach", [0, 1])
def test_support_allows_an_overhang_within_its_reach(reach):
    rock = set(
        map(
            tuple,
            where(
                filled(
                    grid([8, 8, 4], {"rock": {"weight": 3}, "air": {}}, {"kind": "support", "reach": reach})
                ),
                "rock",
            ).tolist(),
        )
    )
    hanging = [(x, y, z) for x, y, z in rock if z and (x, y, z - 1) not in rock]
    assert bool(hanging) == bool(reach)
    assert all(
        any({(x + a, y + b, z), (x + a, y + b, z - 1)} <= rock for a, b in _STEPS) for x, y, z in hanging
    )


def test_props_follow_a_field():
    scatter = {"rocks": {"pieces": "rocks", "on": "meadow", "chance": 1, "field": "east", "place": "middle"}}
    fields = {"east": {"kind": "values", "values": ["09"]}}
    kit = {
        "kit": {"collection": "Meadow", "only": ["meadow", "rocks"]},
        "constraints": [{"kind": "pin", "modules": "meadow"}],
    }
    spec = parse(kit | {"grid": {"size": [6, 4]}, "scatter": scatter, "fields": fields})
    assert sorted({it.key.at[0] for it in kind_of(spec).describe(generate(spec)) if it.kind == "prop"}) == [
        3,
        4,
        5,
    ]


@pytest.mark.parametrize("minimal", [False, True])
@pytest.mark.parametrize("shape", ["tree", "loop", "no_dead_ends"])
def test_a_network_has_its_shape(shape, minimal):
    rule = {"kind": "connected", "shape": shape, "min_cells": 50, "minimal": minimal}
    for seed in range(5):
        graph = roads_of(filled(grid([16, 16], ROADS, rule, {"kind": "border", "outside": "grass"}), seed))
        degrees = {it for _, it in graph.degree}
        assert (nx.is_connected(graph), len(graph) >= 50, nx.is_tree(graph)) == (True, True, shape == "tree")
        assert degrees == {2} if shape == "loop" else (1 in degrees) == (shape == "tree")


def test_a_river_and_a_road_cross_at_a_bridge_and_each_stays_whole():
    river = {"kind": "connected", "sockets": "stream", "borders": ["-x", "+x"], "minimal": True}
    road = {"kind": "connected", "sockets": "road", "borders": ["-y", "+y"], "minimal": True}
    for seed in range(5):
        cells = filled(grid([14, 14], CROSSING, river, road), seed)
        water, ways = (
            where(cells, "stream", "meander", "bridge"),
            where(cells, "straight", "bend", "tee", "bridge"),
        )
        assert (set(water[:, 0]), set(ways[:, 1])) == (set(range(14)),) * 2
        assert len(where(cells, "bridge")) % 2 == 1
        assert len(where(cells, "grass")) > 140


def test_a_route_lays_a_road_along_its_line():
    route = {"kind": "route", "points": [[-3, 1.5], [6.5, 1.5], [6.5, 7.5]]}
    graph = roads_of(filled(grid([10, 10], ROADS, route, {"kind": "connected", "minimal": True})))
    assert nx.is_path(graph, [*((x, 1) for x in range(7)), *((6, y) for y in range(2, 8))])
    assert len(graph) < 22


@pytest.mark.parametrize("cells", [{"size": [10, 10], "shape": "hex"}, {"mesh": ball_of_quads(8, 6)}])
def test_routes_and_loops_work_on_hexagons_and_meshes(cells):
    kit = {"kit": {"collection": "Hex Meadow" if "shape" in cells else "Meadow"}, "grid": cells}
    line = [[1, 1], [8, 2], [8, 7]] if "shape" in cells else [[4, 0, 0], [3, 0, 3], [0, 0, 4]]
    for rule in ({"kind": "route", "points": line}, {"kind": "connected", "shape": "loop", "min_cells": 16}):
        assert (
            len(where(filled(kit | {"constraints": [rule]}), "lane", "lane_bend", "lane_fork", "footbridge"))
            > 7
        )


def test_straight_runs_are_limited():
    def longest(*rules):
        cells = filled(grid([20, 20], ROADS | {"straight": ROADS["straight"] | {"weight": 30}}, *rules))
        is_straight = np.array([[cells[x, y, 0][0] == "straight" for x in range(20)] for y in range(20)])
        is_along_x = np.array([[cells[x, y, 0][1] == "identity" for x in range(20)] for y in range(20)])
        rows = (*(is_straight & is_along_x), *(is_straight & ~is_along_x).T)
        return max(len(list(run)) for row in rows for is_run, run in groupby(row) if is_run)

    assert longest({"kind": "straight", "longest": 3}) == 3 < longest()


@pytest.mark.parametrize(
    "rule",
    [
        *({"kind": "connected", "shape": it} for it in ("tree", "loop", "no_dead_ends")),
        {"kind": "connected", "borders": "+x"},
        {"kind": "straight", "longest": 1},
        {"kind": "route", "points": [[0.5, 0.5], [0.5, 9.5]]},
    ],
    ids=str,
)
def test_the_verifier_notices_a_level_that_breaks_a_rule(rule):
    plain = grid(
        [12, 12],
        ROADS | {"end": ROADS["end"] | {"weight": 1}},
        {"kind": "connected", "min_cells": 90},
        {"kind": "border", "outside": "grass"},
    )
    level = generate(parse(plain), 1)
    assert list(grid_faults(parse(plain | {"constraints": [rule]}), level)) == [
        "constraints[0] does not hold"
    ]


def test_the_default_order_leaves_no_grain():
    sample = {"drawing": ["wwww", "wbbb", "wbrb", "wbbb"], "window": 2, "symmetry": 8}
    equal = np.zeros(2)
    for seed in range(4):
        level = generate(parse({"grid": {"size": [48, 48]}, "sample": sample}), seed)
        names = np.array([it.module for it in level.tiles])[level.cells[0]]
        equal += (names[1:] == names[:-1]).sum(), (names[:, 1:] == names[:, :-1]).sum()
    assert equal[0] / equal[1] == pytest.approx(1, abs=0.1)


def test_the_island_has_a_coast_one_river_and_a_town():
    spec = load(ROOT / "examples" / "island.toml")
    for seed in range(1, 21):
        cells = {tuple(it["at"]): (it["module"], "") for it in generate(spec, seed).to_dict()["cells"]}
        counts = Counter(name for name, _ in cells.values())
        assert np.abs(where(cells, "sea") - where(cells, "mouth")).sum(axis=1).min() <= 2
        assert (counts["mouth"], counts["pond"], counts["cottage"] > 8, 200 < counts["sea"] < 420) == (
            1,
            1,
            True,
            True,
        )


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (grid([4, 4], {"a": {"share": 0.7}, "b": {"share": 0.5}}), 'shares of "a" and "b" add up to 1.2'),
        (zoned({"kind": "image", "image": "gone.png"}), 'Cannot read "gone.png"'),
        (zoned({"kind": "gradient", "points": [[1, 1]]}), "needs two different points"),
        (zoned({"image": "a.png"}), 'kind "noise" has no image'),
        (zoned({"kind": "values", "values": ["12", "3"]}), "differ in length"),
        (zoned({}) | {"fields": {}}, 'no field "f"'),
        (
            grid([4, 4], ROADS, {"kind": "connected", "sockets": "grass"}),
            "No exit has a socket",
        ),
        (
            grid(
                [4, 4],
                {it: ROADS[it] for it in ("grass", "end", "tee")},
                {"kind": "connected", "shape": "loop"},
            ),
            "two exits",
        ),
        (
            grid(
                [4, 4], ROADS, {"kind": "connected", "borders": "+x"}, {"kind": "border", "outside": "grass"}
            ),
            "leave the grid",
        ),
        (grid([4, 4], ROADS, {"kind": "route", "points": [[9, 9], [20, 9]]}), "does not cross the grid"),
    ],
)
def test_what_cannot_be_met_is_named_before_the_search(data, words):
    assert any(words in it.message for it in check(parse(data)) if it.severity == "error")


def test_a_spec_extends_another_in_its_folder(tmp_path):
    (tmp_path / "kit.toml").write_text(
        'grid.size = [3, 3]\nmodules = { a = { weight = 2, tags = "x" }, b = {} }'
    )
    (own := tmp_path / "own.toml").write_text('extends = "kit.toml"\nmodules.a.weight = 5')
    assert load(own) == parse(grid([3, 3], {"a": {"weight": 5, "tags": "x"}, "b": {}}))
    for name, words in (
        ("own.toml", "extends another itself"),
        ("../kit.toml", "in its own folder"),
        ("no.toml", "no.toml"),
    ):
        own.write_text(f'extends = "{name}"')
        with pytest.raises(GenerationError, match=words):
            load(own)


def test_an_output_does_not_replace_the_spec_that_is_extended(tmp_path):
    (base := tmp_path / "kit.json").write_text(text := json.dumps(grid([3, 3], LAND_AND_SEA)))
    (tmp_path / "own.toml").write_text('extends = "kit.json"')
    assert (undercroft("build", tmp_path / "own.toml", "-o", base).returncode, base.read_text()) == (2, text)


@pytest.mark.parametrize(
    ("modules", "rule", "code", "words"),
    [
        (LAND_AND_SEA, {"kind": "ground", "field": "far"}, "no-effect", "No module is empty"),
        (LAND_AND_SEA, {"kind": "support"}, "no-effect", "No module is empty"),
        (LAND_AND_SEA, {"kind": "zone", "field": "far", "modules": "sea"}, "no-effect", "0 in every cell"),
        (ROADS, {"kind": "straight", "longest": 2, "sockets": "grass"}, "bad-value", "No exit has a socket"),
    ],
)
def test_a_constraint_that_would_change_nothing_is_named(modules, rule, code, words):
    fields = {"far": {"kind": "distance", "points": [[90, 90]], "radius": 3}}
    (problem,) = check(parse(grid([6, 6], modules, rule) | {"fields": fields}))
    assert (problem.code, words in problem.message) == (code, True)


def test_shares_that_leave_cells_to_no_module_are_blamed():
    search = Search(parse(grid([8, 8], {"land": {"share": 0.2}, "sea": {"share": 0.2}})))
    search.run()
    assert {it.fix.partition(",")[0] for it in search.warnings} == {"The shares add up to 0.4"}
