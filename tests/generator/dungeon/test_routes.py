"""Routed corridors, and graphs that are large or crowded."""

import random
from dataclasses import replace
from itertools import pairwise

import networkx as nx
import pytest

from support.rules import assert_sound, cells_of
from support.specs import STRAIGHT, dungeon, lattice_graph, pinned
from undercroft.generator import GenerationError, Search, check, generate, parse
from undercroft.generator.dungeon.layout.guide.graph import SLACK, Graph
from undercroft.generator.dungeon.layout.guide.stress import distances_of
from undercroft.generator.dungeon.layout.problem import Problem
from undercroft.generator.dungeon.verify.rooms import faults

GRAPHS = {
    "triangle": nx.complete_graph(3),
    "tetrahedron": nx.complete_graph(4),
    "octahedron": nx.octahedral_graph(),
    "icosahedron": nx.icosahedral_graph(),
    "wheel": nx.wheel_graph(9),
    "bush": nx.balanced_tree(3, 3),
    "nested triangles": nx.cartesian_product(nx.cycle_graph(3), nx.path_graph(5)),
}


def routed(graph, templates=None, **layout):
    pairs = [[f"r{a}", f"r{b}"] for a, b in nx.convert_node_labels_to_integers(graph).edges]
    return dungeon(pairs, templates, layout={"corridors": "routed", **layout})


@pytest.mark.parametrize("name", GRAPHS)
def test_any_planar_graph_is_routed(name):
    data = routed(GRAPHS[name])
    assert_sound(data, generate(parse(data)).to_dict())


@pytest.mark.parametrize("width", [1, 2, 3])
def test_a_corridor_has_its_doors_width_keeps_its_limits_and_seldom_bends(width):
    data = routed(
        nx.cycle_graph(5), {"hall": {"size": [8, 8], "doors": [{"width": width}]}}, route_length=[5, 16]
    )
    corridors = [it for seed in range(3) for it in generate(parse(data), seed).rooms if it.connects]
    for corridor in corridors:
        length = width + sum(abs(a[0] - b[0]) + abs(a[1] - b[1]) for a, b in pairwise(corridor.path))
        assert 5 <= length <= 16
        assert len(cells_of(corridor.outline)) == length * width
    assert sum(len(it.path) - 2 for it in corridors) <= len(corridors)


def test_a_corridor_goes_around_to_a_door_that_faces_away():
    south = {"size": [5, 5], "transforms": "none", "doors": [{"from": [0, 0], "to": [5, 0], "width": 1}]}
    data = dungeon("a-b b-c c-a", {"south": south})
    assert 'corridors = "routed"' in check(parse(data))[0].fix
    data["layout"] = {"corridors": "routed"}
    assert_sound(data, generate(parse(data)).to_dict())


def test_routing_is_offered_when_template_corridors_fail():
    data = routed(
        nx.wheel_graph(8), {"hall": {"size": [5, 5]}, "short": STRAIGHT}, corridors="short", budget=500
    )
    with pytest.raises(GenerationError, match='set corridors = "routed"'):
        generate(parse(data))


def test_a_pinned_route_stays_while_the_rest_rerolls():
    data = routed(nx.cycle_graph(6))
    level = generate(parse(data)).to_dict()
    (corridor,) = (it for it in level["rooms"] if it.get("connects") == ["r0", "r1"])
    data = pinned(data, level, ["r0", "r1"], doors=True)
    data["connections"][0] = {
        "between": ["r0", "r1"],
        "pin": {"template": "routed", "path": corridor["path"]},
    }
    for seed in range(1, 4):
        assert corridor in generate(parse(data), seed).to_dict()["rooms"]
    data["connections"][0]["pin"]["path"] = [[500, 0], [500, 5]]
    assert [it.code for it in check(parse(data))] == ["bad-pin"]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (dungeon("a-b", layout={"corridors": ["routed", "square"]}), "either routed or"),
        (dungeon("a-b", layout={"corridors": "rooted"}), 'Did you mean "routed"'),
        (dungeon("a-b", layout={"route_length": [9, 4]}), "at least 9 and at most 4"),
        (dungeon("a-b", {"routed": {"size": [4, 4]}}), "Rename"),
    ],
)
def test_bad_routing_is_explained(data, words):
    assert any(words in str(it) for it in check(parse(data)))


def test_the_verifier_finds_a_bad_route():
    data = routed(nx.path_graph(2), route_length=[4, 20])
    level = generate(parse(data))
    assert "limits of length" in next(faults(parse(routed(nx.path_graph(2), route_length=[1, 3])), level))
    broken = replace(level, rooms=(*level.rooms[:2], replace(level.rooms[2], path=level.rooms[2].path[:1])))
    assert "not as wide" in next(faults(parse(data), broken))


def test_the_guide_has_the_true_distances_of_a_graph_with_loops():
    problem = Problem(parse(dungeon(lattice_graph(random.Random(0), 60, 12))))
    graph, steps = Graph(problem, [10] * 60, 0), nx.Graph((it.a, it.b) for it in problem.edges)
    with pytest.raises(StopIteration) as done:
        next(distances_of(graph))
    expected = nx.floyd_warshall_numpy(steps, range(60)) * round(graph.typical * SLACK)
    assert (done.value.value == expected).all()


def test_hundreds_of_l_shaped_rooms_with_loops_are_placed_in_few_steps():
    ell = {"outline": [[0, 0], [9, 0], [9, 5], [5, 5], [5, 9], [0, 9]], "transforms": "all"}
    data = dungeon(lattice_graph(random.Random(5), 300, 30), {"ell": ell, "square": {"size": [7, 7]}})
    search = Search(parse(data))
    assert len(search.run().rooms) == 300
    assert search.steps < search.budget / 10


@pytest.mark.parametrize("limits", [[20, 30], [10, 15], [3, 4]])
def test_a_narrow_range_of_lengths_is_met(limits):
    assert len(generate(parse(routed(nx.cycle_graph(3), route_length=limits, budget=3000))).doors) == 6


def test_limits_that_no_corridor_can_keep_are_refused():
    data = routed(nx.path_graph(2), route_length=[1, 4])
    far = {name: {"pin": {"template": "square", "offset": [x, 0]}} for name, x in (("r0", 0), ("r1", 10))}
    assert "route_length" in check(parse(data | {"rooms": far}))[0].message
    data["layout"]["min_room_distance"] = 6
    assert "at most 4 cells" in check(parse(data))[0].message
