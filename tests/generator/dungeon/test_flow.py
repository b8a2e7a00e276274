"""Locks, keys, one-way and secret connections, directed doors, and recipes."""

import random
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import networkx as nx
import pytest

from support.specs import STRAIGHT, dungeon
from undercroft.generator import GenerationError, check, generate, parse
from undercroft.generator.common.plane import untransformed
from undercroft.generator.dungeon.blockout.nodes import describe_blockout
from undercroft.generator.dungeon.checks.flow import flow_problems
from undercroft.generator.dungeon.recipes.graphs import with_graph
from undercroft.generator.dungeon.recipes.spec import NUMBERS
from undercroft.generator.dungeon.verify.rooms import faults


def game(text, **keys):
    """From s to g. "a>b" is one-way, "a~b" secret, and "a-b:red" locked."""
    connections = [
        {"between": [it[0], it[2]], "one_way": it[1] == ">", "secret": it[1] == "~", "lock": it[4:]}
        for it in text.split()
    ]
    data = dungeon(connections)
    for name, room in data["rooms"].items():
        room |= {"role": {"s": "start", "g": "goal"}.get(name, ""), "keys": keys.get(name, [])}
    return data


def can_always_be_won(spec):
    """By trying every state of play."""
    start = next(name for name, it in spec.rooms.items() if it.role == "start")
    states, queue = nx.DiGraph(), [(start, frozenset(spec.rooms[start].keys))]
    states.add_node(queue[0])
    for room, keys in queue:
        for it in spec.connections:
            for near, far in (it.between, it.between[::-1])[: 2 - it.one_way]:
                if near == room and spec.rooms[room].role != "goal" and (not it.lock or it.lock in keys):
                    state = (far, keys.union(spec.rooms[far].keys))
                    queue += [] if state in states else [state]
                    states.add_edge((room, keys), state)
    won = [it for it in states if spec.rooms[it[0]].role == "goal"]
    return set(won).union(*(nx.ancestors(states, it) for it in won)) == set(states)


@pytest.mark.parametrize(
    ("data", "code", "words"),
    [
        (game("s-a:red a-g", a="red"), "key-behind-lock", 'The key "red", in "a", lies behind its own lock'),
        (game("s-a:red s-b:blue a-g", a="blue", b="red"), "key-behind-lock", "one another's locks"),
        (game("s-g:red"), "no-key", 'No room holds the key "red"'),
        (game("s-a g>a"), "no-way", 'the goal, "g"'),
        (game("s-g s>a"), "stranded", 'from "s" to "a"'),
        (game("s-k s>a a-g:red", k="red"), "stranded", 'lacks the key "red"'),
        (game("a>g"), "no-start", "no start"),
        (game("s-k s-g:red s-a a-g", k="red"), "lock-bypassed", 'between "s" and "g"'),
        (game("s-g", s="red"), "spare-key", "opens nothing"),
    ],
)
def test_a_flaw_in_the_flow_is_found_before_solving(data, code, words):
    (problem,) = check(parse(data))
    assert (problem.code, problem.severity == "warning") == (code, code in ("lock-bypassed", "spare-key"))
    assert words in problem.message


def test_the_proof_agrees_with_trying_every_state():
    verdicts = Counter()
    for seed in range(600):
        rng, names = random.Random(seed), "sabcdeg"
        pairs = {frozenset((name, rng.choice(names[:index]))) for index, name in enumerate(names) if index}
        pairs |= {frozenset(rng.sample(names, 2)) for _ in range(3)}
        words = [
            rng.choice("--->").join(rng.sample(pair, 2)) + rng.choice(["", "", "", ":x", ":y"])
            for pair in sorted(map(sorted, pairs))
        ]
        spec = parse(game(" ".join(words), **dict(zip(rng.sample(names[:-1], 2), "xy", strict=True))))
        errors = [it for it in flow_problems(spec) if it.severity == "error"]
        # A room or a key that cannot be had is an error too, though the level may be won without it.
        if not errors or errors[0].code == "stranded" or not can_always_be_won(spec):
            verdicts[not errors] += 1
            assert can_always_be_won(spec) == (not errors), words
    assert min(verdicts.values()) > 100


@pytest.mark.parametrize("corridors", [[], "routed"])
def test_the_flow_is_in_the_level_and_its_markers(corridors):
    data = game("a-s a-k g-b:red a-b b>c c-s s~b", k="red") | {"layout": {"corridors": corridors}}
    spec = parse(data)
    level = generate(spec)
    rooms = [it for it in level.rooms if not it.connects]
    assert {it.id: it.depth for it in rooms} == {"s": 0, "a": 1, "b": 1, "c": 1, "k": 2, "g": 2}
    assert {it.id for it in rooms if it.main_path} == set("sabg")
    nodes = {it.name: it for node in describe_blockout(spec, level) for it in (node, *node.children)}
    assert nodes["key_red"].extras["uc_room"] == "k"
    assert (nodes["k"].extras["uc_depth"], nodes["k"].extras["uc_main_path"]) == (2, False)
    for name, key, value in (
        ("b_to_g", "lock", "red"),
        ("b_to_c", "one_way", True),
        ("s_to_b", "secret", True),
    ):
        assert {it.name: it.extras[f"uc_{key}"] for it in nodes.values() if f"uc_{key}" in it.extras} == {
            f"door_{name}": value
        }
    assert {name for name, it in nodes.items() if it.kind == "door_leaf"} == {
        "door_b_to_g_leaf",
        "door_s_to_b_leaf",
    }


def test_the_verifier_finds_a_wrong_flow():
    spec = parse(game("s-k s-a:red a>g", k="red"))
    level = generate(spec)
    for change, fault in (
        ({"doors": [replace(it, lock="") for it in level.doors]}, "not those of the spec"),
        ({"doors": [replace(it, between=it.between[::-1]) for it in level.doors]}, "not those of the spec"),
        ({"rooms": [replace(it, keys=()) for it in level.rooms]}, "locked away"),
        ({"rooms": [replace(it, depth=1) for it in level.rooms]}, "wrong depth"),
        ({"rooms": [replace(it, main_path=False) for it in level.rooms]}, "main path"),
    ):
        assert any(fault in it for it in faults(spec, replace(level, **change)))


@pytest.mark.parametrize("solver", ["auto", "anneal"])
@pytest.mark.parametrize("corridors", [[], "short", "routed"])
def test_a_room_is_entered_by_its_entrance_and_left_by_its_exit(corridors, solver):
    doors = [{"from": [2, 0], "to": [3, 0], "use": "entrance"}, {"from": [5, 2], "to": [5, 3], "use": "exit"}]
    data = game("g-b a-b a-s") | {"layout": {"corridors": corridors, "solver": solver}}
    data["templates"] = {"t": {"size": [5, 5], "doors": doors, "transforms": "all"}, "short": STRAIGHT}
    for room in data["rooms"].values():
        room["templates"] = "t"
    data["rooms"]["g"]["floor"] = 1
    level = generate(parse(data))
    depths = {it.id: it.depth for it in level.rooms}
    used = Counter()
    for room in (it for it in level.rooms if not it.connects):
        for door in (it for it in level.doors if room.id in it.between):
            is_way_in = min(depths[it] for it in door.between) < room.depth
            used[is_way_in, min(untransformed((door.start, door.end), room.transform, room.offset))] += 1
    assert used == {(True, (2, 0)): 3, (False, (5, 2)): 3}
    data["templates"]["t"]["doors"] = [doors[0], doors[1] | {"use": "entrance"}]
    assert "the most exits" in check(parse(data))[0].message


RECIPES = [
    {},
    {"main_path": 2, "branches": 0, "loops": 0},
    {"main_path": 14, "branches": 5, "loops": 3, "shortcuts": 2, "locks": 3, "floors": 2},
    {"main_path": 9, "branches": 1, "loops": 2, "locks": 4, "floors": 4},
]


def with_recipe(recipe):
    return parse({"recipe": recipe, "templates": {"a": {"size": [6, 6]}, "b": {"size": [5, 8]}}})


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_recipe_gives_what_it_asks_for_and_can_always_be_won(recipe):
    spec, shapes = with_recipe(recipe), set()
    asked = SimpleNamespace(**{key: getattr(spec.recipe, key)[0] for key in NUMBERS})
    for seed in range(25):
        grown = with_graph(spec, seed)
        graph = nx.Graph(it.between for it in grown.connections)
        assert can_always_be_won(grown)
        assert list(flow_problems(grown)) == []
        assert graph.number_of_edges() - len(graph) + 1 == asked.loops + asked.shortcuts
        assert sum(it.one_way for it in grown.connections) == asked.shortcuts
        assert sum(bool(it.lock) for it in grown.connections) == asked.locks
        assert sum(it.role == "treasure" for it in grown.rooms.values()) == asked.branches
        shapes.add(tuple(sorted(nx.closeness_centrality(graph).values())))
        if seed < 5:
            level = generate(spec, seed)
            assert sum(it.main_path and not it.connects for it in level.rooms) == asked.main_path
            assert len(level.floors) == asked.floors
    assert len(shapes) > 15 or asked.main_path == 2


def test_a_recipes_rooms_take_the_templates_tagged_with_their_role():
    templates = {"plain": {"size": [6, 6]}, "throne": {"size": [9, 9], "tags": "goal", "weight": 0}}
    level = generate(parse({"recipe": {}, "templates": templates}))
    assert [it.role for it in level.rooms if it.template == "throne"] == ["goal"]


@pytest.mark.parametrize(
    ("recipe", "words"),
    [
        ({"main_path": 3, "locks": 3}, "main path of 4"),
        ({"main_path": 3, "shortcuts": 5}, "so many shortcuts"),
    ],
)
def test_an_impossible_recipe_is_refused(recipe, words):
    assert words in check(with_recipe(recipe))[0].message
    with pytest.raises(GenerationError, match=words):
        generate(with_recipe(recipe))
