"""Ranges, special rooms and themes in recipes, the least uses of a template, and keys that are used up."""

import random
from collections import Counter

import networkx as nx
import pytest

from support.specs import dungeon
from undercroft.generator import GenerationError, check, generate, parse
from undercroft.generator.dungeon.checks.flow import flow_problems
from undercroft.generator.dungeon.recipes.graphs import with_graph

HALL = {"hall": {"size": [6, 6]}}
ENDS = {"a": {"role": "start"}, "z": {"role": "goal"}}


def grown(recipe, seeds=40, **tables):
    spec = parse({"recipe": recipe, "templates": HALL, **tables})
    return [with_graph(spec, seed) for seed in range(seeds)]


def can_get_stuck(spec):
    """Plays every move, with nothing left out."""
    start, goal = (
        next(name for name, it in spec.rooms.items() if it.role == role) for role in ("start", "goal")
    )
    moves, todo = nx.DiGraph(), [(start, frozenset([start]), frozenset())]
    moves.add_nodes_from([*todo, "won"])
    for state in todo:
        room, seen, opened = state
        if room == goal:
            moves.add_edge(state, "won")
            continue
        held = Counter(key for it in seen for key in spec.rooms[it].keys)
        held -= Counter(it.lock for it in opened)
        for way in (it for it in spec.connections if room in it.between[: 2 - it.one_way]):
            other = way.between[way.between[0] == room]
            if not way.lock or way in opened or held[way.lock]:
                after = (
                    other,
                    seen | {other} if spec.rooms[other].keys else seen,
                    opened | {way} if way.lock in spec.used_up else opened,
                )
                todo += [] if after in moves else [after]
                moves.add_edge(state, after)
    return len(nx.ancestors(moves, "won")) < len(todo)


def test_each_seed_draws_from_the_ranges():
    specs = grown({"main_path": [5, 8], "locks": [0, 2], "branches": 0, "loops": 0})
    assert {len(it.rooms) for it in specs} == {5, 6, 7, 8}
    assert {sum(bool(way.lock) for way in it.connections) for it in specs} == {0, 1, 2}


def test_numbers_that_do_not_fit_together_are_drawn_again():
    assert all(
        sum(bool(way.lock) for way in it.connections) < 4
        for it in grown({"main_path": [2, 4], "locks": [1, 30]})
    )


def test_special_rooms_are_where_they_belong():
    rooms = {
        "boss": {"place": "before_goal"},
        "shop": {"count": [1, 2]},
        "secret": {"place": "secret"},
        "room": {"place": "main"},
    }
    shops = set()
    for spec in grown({"loops": 2, "shortcuts": 1, "locks": 2, "main_path": 10, "rooms": rooms}):
        graph = nx.Graph(it.between for it in spec.connections)
        shops.add(sum(it.role == "shop" for it in spec.rooms.values()))
        assert (list(graph["goal"]), graph.degree["boss"], graph.degree["shop"]) == (["boss"], 2, 1)
        assert [it.between[1] for it in spec.connections if it.secret] == ["secret"]
        assert (spec.rooms["secret"].keys, spec.rooms["special room"].role) == ((), "room")
        assert list(flow_problems(spec)) == []
    assert shops == {1, 2}


def test_themes_go_by_depth_unless_a_role_has_its_own():
    themes = {"upper": {}, "lower": {}, "hoard": {"roles": "treasure"}}
    for spec in grown({"main_path": 6, "themes": ["upper", "lower"]}, 5, themes=themes):
        path = ["start", *(f"room {it}" for it in range(1, 5)), "goal"]
        assert [spec.rooms[it].theme for it in path] == ["upper"] * 3 + ["lower"] * 3
        assert {it.theme for it in spec.rooms.values() if it.role == "treasure"} == {""}
        assert check(spec) == []


@pytest.mark.parametrize(
    ("recipe", "words"),
    [
        ({"main_path": 3, "rooms": {"boss": {"place": "main", "count": 2}}}, "main path of 4"),
        ({"themes": "deep"}, 'no theme "deep"'),
        ({"rooms": {"Goal": {}}}, "gives by itself"),
        ({"main_path": 3, "branches": 0, "loops": 0, "small_keys": 4}, "so many small keys"),
    ],
)
def test_a_recipe_that_cannot_be_met_is_refused(recipe, words):
    with pytest.raises(GenerationError, match=words):
        grown(recipe)


def test_small_keys_can_be_spent_in_any_order():
    for spec in grown({"main_path": 9, "branches": 4, "shortcuts": [0, 1], "small_keys": 3}, 25):
        assert sum(it.lock == "small" for it in spec.connections) == 3
        assert sum("small" in it.keys for it in spec.rooms.values()) == 3
        assert (spec.used_up, can_get_stuck(spec), list(flow_problems(spec))) == (("small",), False, [])


def test_a_key_that_can_be_wasted_is_named():
    ways = [{"between": ["a", it], "lock": "iron"} for it in ("closet", "z")]
    data = dungeon(ways, HALL, ENDS | {"a": {"role": "start", "keys": "iron"}})
    assert check(parse(data)) == []
    (problem,) = check(parse(data | {"used_up": "iron"}))
    assert (
        problem.message
        == 'A player who spends the key "iron" between "a" and "closet" cannot reach the goal.'
    )
    data["rooms"]["closet"] = {"keys": "iron"}
    assert check(parse(data | {"used_up": "iron"})) == []


def test_the_proof_agrees_with_playing_every_move():
    verdicts = Counter()
    for rng in map(random.Random, range(1500)):
        names = ["a", "b", "c", "d", "e", "z"]
        pairs = {tuple(sorted((it, rng.choice(names[:n])))) for n, it in enumerate(names) if n}
        pairs |= {tuple(sorted(rng.sample(names, 2))) for _ in range(rng.randrange(3))}
        ways = [
            {
                "between": rng.sample(it, 2),
                "lock": rng.choice(["", "", "", "iron", "iron", "gold"]),
                "one_way": rng.random() < 0.15,
            }
            for it in sorted(pairs)
        ]
        rooms = {
            it: ENDS.get(it, {}) | {"keys": ["iron"] * (rng.random() < 0.4) + ["gold"] * (rng.random() < 0.3)}
            for it in names
        }
        spec = parse(dungeon(ways, HALL, rooms, used_up="iron"))
        errors = [it for it in flow_problems(spec) if it.severity == "error"]
        is_about_winning = all(it.code == "stranded" or it.subject == ("used_up",) for it in errors)
        if is_about_winning:
            assert bool(errors) == can_get_stuck(spec)
            verdicts[bool(errors)] += 1
    assert min(verdicts[True], verdicts[False]) > 40


def test_a_template_gets_its_least_uses():
    templates = HALL | {"vault": {"size": [5, 5], "weight": 0, "min_count": 2}}
    spec = parse({"recipe": {}, "templates": templates})
    vaults = [
        frozenset(it.id for it in generate(spec, seed).rooms if it.template == "vault") for seed in range(8)
    ]
    assert set(map(len, vaults)) == {2}
    assert len(set(vaults)) > 3


def test_a_kept_level_keeps_the_rooms_that_meet_a_least_count():
    spec = parse(dungeon("a-b b-c c-d d-e", HALL | {"vault": {"size": [5, 5], "weight": 0, "min_count": 2}}))
    level = generate(spec, 1)
    assert all(generate(spec, seed, keep=level).rooms == level.rooms for seed in range(2, 6))


@pytest.mark.parametrize(
    ("keys", "code"), [({"min_count": 3}, "too-few-uses"), ({"min_count": 2, "max_count": 1}, "bad-value")]
)
def test_a_least_count_that_cannot_be_met_is_refused(keys, code):
    assert [it.code for it in check(parse(dungeon("a-b", HALL | {"vault": {"size": [5, 5], **keys}})))] == [
        code
    ]
