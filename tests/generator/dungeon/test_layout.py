import json
import math
import os
import subprocess
import sys
from collections import Counter

import networkx as nx
import numpy as np
import pytest
import shapely

from support.rules import assert_sound
from support.specs import BEND, CRYPT, STRAIGHT, dungeon, pinned, random_dungeon, ring
from undercroft.generator import GenerationError, Level, Search, generate, load, parse
from undercroft.generator.common.plane import TRANSFORMS
from undercroft.generator.dungeon.layout.chains import chains_of, loops_of
from undercroft.generator.dungeon.layout.guide.hinges import Hinges
from undercroft.generator.dungeon.layout.guide.segments import crossing_lines, spots_near_lines

SOLVERS = ["auto", "anneal"]


def solved(data, seed=0, solver="auto"):
    data = data | {"layout": data.get("layout", {}) | {"solver": solver}}
    level = generate(parse(data), seed).to_dict()
    assert_sound(data, level)
    return level


def by_id(level):
    return {room["id"]: room for room in level["rooms"]}


def path(count):
    return ring(count)[:-1]


@pytest.mark.parametrize(
    ("solver", "seed"), [("auto", n) for n in range(80)] + [("anneal", n) for n in range(20)]
)
def test_random_dungeons_are_sound_and_keep_template_limits(solver, seed):
    data = random_dungeon(seed, 16 if solver == "auto" else 9)
    rooms = by_id(solved(data, seed, solver))
    assert sum(room["template"] == "t1" for room in rooms.values()) <= data["templates"]["t1"]["max_count"]
    for connection in data["connections"]:
        ends = connection["between"] if isinstance(connection, dict) else connection
        assert {rooms[end]["template"] for end in ends} != {"t2"}


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("doors", [False, True])
def test_pinned_rooms_stay_while_the_rest_rerolls(seed, doors):
    data = random_dungeon(seed, 10)
    first = solved(data, seed)
    names = list(data["rooms"])[::4]
    second = solved(pinned(data, first, names, doors), seed + 1)
    for name in names:
        assert by_id(second)[name] == by_id(first)[name]

    def openings(level):
        return sorted((it["from"], it["to"]) for it in level["doors"] if set(it["between"]) & set(names))

    assert not doors or openings(second) == openings(first)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("count", [3, 4, 7, 10])
def test_loops_close(solver, count):
    assert len(solved(dungeon(ring(count)), count, solver)["doors"]) == count


@pytest.mark.parametrize("solver", SOLVERS)
def test_one_room_is_a_level(solver):
    level = generate(parse(dungeon([], rooms={"only": {}}, layout={"solver": solver})))
    assert [room.id for room in level.rooms] == ["only"]


@pytest.mark.parametrize("solver", SOLVERS)
def test_templates_appear_in_proportion_to_their_weights(solver):
    # The symmetric, small template has the fewest shapes and positions, which must not count against it.
    templates = {
        "small": {"size": [4, 4], "weight": 6},
        "large": {"size": [9, 7], "weight": 1},
        "ell": {
            "outline": [[0, 0], [7, 0], [7, 4], [4, 4], [4, 8], [0, 8]],
            "weight": 3,
            "transforms": "all",
        },
    }
    spec = parse(dungeon(path(10), templates, layout={"solver": solver}))
    uses = Counter(room.template for seed in range(150) for room in generate(spec, seed).rooms)
    for name, template in templates.items():
        assert uses[name] / uses.total() == pytest.approx(template["weight"] / 10, abs=0.04)


def test_corridors_appear_in_proportion_to_their_weights():
    templates = {"room": {"size": [5, 5]}, "straight": STRAIGHT | {"weight": 3}, "bend": BEND}
    spec = parse(dungeon(path(8), templates, layout={"corridors": ["straight", "bend"]}))
    uses = Counter(it.template for seed in range(150) for it in generate(spec, seed).rooms if it.connects)
    assert uses["straight"] / uses.total() == pytest.approx(0.75, abs=0.05)


def test_a_template_with_no_weight_is_kept_for_rooms_that_ask_for_it():
    templates = {"plain": {"size": [5, 5]}, "boss": {"size": [6, 6], "weight": 0}}
    spec = parse(dungeon(path(6), templates, {"r5": {"templates": ["boss"]}}))
    for seed in range(10):
        assert [room.id for room in generate(spec, seed).rooms if room.template == "boss"] == ["r5"]


@pytest.mark.parametrize(
    ("allowed", "expected"),
    [("none", TRANSFORMS[:1]), ("rotate", TRANSFORMS[:4]), ("all", TRANSFORMS), (["mirror"], ["mirror"])],
)
def test_every_allowed_transform_appears_and_no_other(allowed, expected):
    spec = parse(dungeon(path(6), {"square": {"size": [5, 5], "transforms": allowed}}))
    assert {room.transform for seed in range(20) for room in generate(spec, seed).rooms} == set(expected)


def test_a_placed_point_is_the_transformed_point_plus_the_offset():
    pin = {"template": "hall", "transform": "mirror_rot90", "offset": [3, 4]}
    data = dungeon([], {"hall": {"size": [8, 6], "transforms": "all"}}, {"a": {"pin": pin}})
    assert sorted(generate(parse(data)).rooms[0].outline) == [(-3, -4), (-3, 4), (3, -4), (3, 4)]


def test_doors_meet_only_their_own_socket():
    doors = [
        {"from": [1, 0], "to": [2, 0], "socket": "red"},
        {"from": [1, 4], "to": [2, 4], "socket": "blue"},
    ]
    templates = {
        "both": {"size": [4, 4], "doors": doors},
        "red": {"size": [4, 4], "doors": {"socket": "red"}},
    }
    rooms = {"a": {"templates": ["red"]}, "b": {"templates": ["both"]}, "c": {"templates": ["both"]}}
    for seed in range(5):
        level = solved(dungeon("a-b b-c", templates, rooms), seed)
        assert [door["socket"] for door in level["doors"]] == ["red", "blue"]


def test_a_door_uses_the_whole_of_its_stretch():
    stretch = {"size": [8, 4], "doors": {"from": [2, 0], "to": [7, 0], "width": 2}}
    templates = {"fixed": stretch, "free": {"size": [4, 4], "doors": {"width": 2}}}
    spec = parse(dungeon("a-b", templates, {"a": {"pin": {"template": "fixed"}}, "b": {"templates": "free"}}))
    assert {generate(spec, seed).doors[0].start for seed in range(60)} == {(x, 0) for x in (2, 3, 4, 5)}


def test_seeds_change_the_shape_of_the_level_not_just_its_heading():
    spec = load(CRYPT)

    def distances(seed):
        places = {room.id: room.offset for room in generate(spec, seed).rooms}
        return [math.dist(places["gate"], places[name]) for name in spec.rooms]

    shapes = [distances(seed) for seed in range(12)]
    for index, shape in enumerate(shapes):
        for other in shapes[:index]:
            assert max(abs(a - b) for a, b in zip(shape, other, strict=True)) > 5


def test_following_the_sketch_keeps_each_connections_direction():
    spots = {"a": [0, 0], "b": [3, 0], "c": [3, 2], "d": [3, 9], "e": [1, 9], "f": [3, -1]}
    rooms = {name: {"sketch": spot} for name, spot in spots.items()}
    data = dungeon("a-b b-c c-d d-e b-f", None, rooms, layout={"follow_sketch": True})
    for seed in range(10):
        placed = by_id(solved(data, seed))
        centers = {name: sum(complex(*it) for it in room["outline"]) / 4 for name, room in placed.items()}
        for a, b in data["connections"]:
            turn = (centers[b] - centers[a]) / (complex(*spots[b]) - complex(*spots[a]))
            assert abs(turn.imag) < turn.real


@pytest.mark.parametrize("solver", SOLVERS)
def test_watching_a_search_does_not_change_its_result(solver):
    spec = parse(dungeon(ring(6), layout={"solver": solver}))
    search = Search(spec, 3)
    sizes = [(placed, len(search.partial().rooms)) for placed in search]
    assert all(placed == shown for placed, shown in sizes)
    assert any(0 < shown < 6 for _, shown in sizes)
    assert search.run() == generate(spec, 3)


def test_the_order_of_connections_does_not_change_the_level():
    data = dungeon(ring(7))
    turned = data | {"connections": [pair[::-1] for pair in data["connections"][::-1]]}
    assert solved(turned, 4) == solved(data, 4)


def test_the_level_does_not_depend_on_the_hash_seed():
    code = "import json, sys; from undercroft.generator import *; "
    code += "print(json.dumps(generate(load(sys.argv[1]), 5).to_dict()))"
    for hash_seed in ("1", "2"):
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        printed = subprocess.check_output([sys.executable, "-c", code, CRYPT], env=environment)
        assert json.loads(printed) == generate(load(CRYPT), 5).to_dict()


def test_a_level_survives_json_and_a_newer_one_is_refused():
    level = generate(load(CRYPT))
    assert Level.from_dict(json.loads(json.dumps(level.to_dict()))) == level
    with pytest.raises(GenerationError, match="format 2"):
        Level.from_dict(level.to_dict() | {"format": 2})


def test_chains_take_the_smallest_face_first_and_dead_ends_last():
    # A square 0-1-2-3 with a triangle 0-1-4 on one side and a tail 2-5-6.
    neighbors = [[1, 3, 4], [0, 2, 4], [1, 3, 5], [0, 2], [0, 1], [2, 6], [5]]
    chains = chains_of(neighbors, loops_of(neighbors))
    assert [sorted(chain.rooms) for chain in chains] == [[0, 1, 4], [2, 3], [5, 6]]


@pytest.mark.parametrize("solver", SOLVERS)
def test_giving_up_on_a_loop_names_it_and_what_to_relax(solver):
    # Squares with a door in the middle of each wall form only loops of even length.
    middles = [([1, 0], [2, 0]), ([1, 3], [2, 3]), ([0, 1], [0, 2]), ([3, 1], [3, 2])]
    square = {"size": [3, 3], "doors": [{"from": a, "to": b} for a, b in middles]}
    data = dungeon([*ring(5), ["r0", "tail"]], {"square": square}, layout={"solver": solver, "budget": 3000})
    with pytest.raises(GenerationError) as caught:
        generate(parse(data))
    (problem,) = caught.value.diagnostics
    assert caught.value.outcome == "exhausted"
    assert sorted(problem.rooms) == [f"r{index}" for index in range(5)]
    assert "loop" in problem.message
    assert 'allow doors in more places on "square"' in problem.fix


def test_giving_up_on_a_crowded_room_names_it():
    templates = {"tiny": {"size": [4, 4]}, "huge": {"size": [30, 30]}}
    rooms = {"hub": {"templates": "tiny"}} | {f"leaf{n}": {"templates": "huge"} for n in range(6)}
    data = dungeon([["hub", f"leaf{n}"] for n in range(6)], templates, rooms, layout={"budget": 2000})
    with pytest.raises(GenerationError, match='give "hub" a larger template'):
        generate(parse(data))


def test_a_tiny_budget_is_named_as_the_cause():
    with pytest.raises(GenerationError, match=r"Raise layout\.budget"):
        generate(parse(dungeon(path(9), layout={"budget": 3})))


def test_the_guides_geometry_agrees_with_shapely():
    draw = np.random.default_rng(0)
    starts = draw.integers(0, 40, (150, 1, 2))
    ends = np.concatenate((starts, starts + draw.integers(1, 9, (150, 1, 2)) * (1, -1) + (0, 4)), axis=1)
    lines, geometries = ends @ (1, 1j), shapely.linestrings(ends)
    tree = shapely.STRtree(geometries)

    def pairs(found):
        return set(zip(*found, strict=True))

    assert pairs(crossing_lines(lines, lines)) == pairs(tree.query(geometries, "crosses")) != set()
    near = tree.query(shapely.points(ends[:, 0]), "dwithin", 2.345)
    assert pairs(spots_near_lines(lines[:, 0], lines, 2.345)) == pairs(near)


def test_hinges_find_what_hangs_from_one_room_and_from_two():
    # A square 0-1-2-3 with the dead end 4 at room 3, and a long way on from rooms 0 and 1.
    graph = nx.Graph([(0, 1), (1, 2), (2, 3), (3, 0), (3, 4)])
    nx.add_path(graph, [0, *range(5, 90), 1])
    by_distance = [list(nx.single_source_shortest_path_length(graph, it)) for it in range(90)]
    hinges = Hinges([list(graph[it]) for it in range(90)], np.array(by_distance).T)
    found = {(frozenset(it.rooms), frozenset(it[1:])) for it in hinges.around(2)}
    assert {(frozenset({4}), frozenset({3, None})), (frozenset({2, 3, 4}), frozenset({0, 1}))} <= found
