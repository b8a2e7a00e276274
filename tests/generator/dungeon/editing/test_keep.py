"""A level that is kept changes as little as its spec allows, and pins do not make a search harder."""

import copy
import json
import random
import statistics
from dataclasses import replace
from itertools import product

import pytest

from support.specs import HOPELESS, STRAIGHT, dungeon, lattice_graph, pinned, random_dungeon, random_tower
from undercroft.generator import GenerationError, Level, Search, generate, parse
from undercroft.generator.dungeon.editing.edit import unpinned
from undercroft.generator.dungeon.editing.pinning import pinned_whole
from undercroft.generator.dungeon.verify.rooms import faults

MIXED = {
    "square": {"size": [6, 6]},
    "oblong": {"size": [5, 8]},
    "ell": {"outline": [[0, 0], [9, 0], [9, 5], [5, 5], [5, 9], [0, 9]]},
}


def web(count=40, loops=4, **tables):
    return dungeon(lattice_graph(random.Random(count), count, loops), copy.deepcopy(MIXED), **tables)


def poses(level):
    return {it.id: (it.template, it.transform, it.offset) for it in level.rooms if not it.connects}


def moved(before, after):
    old, new = poses(before), poses(after)
    return {name for name in old.keys() & new.keys() if old[name] != new[name]}


def solved(data, seed=1):
    try:
        return generate(parse(data), seed)
    except GenerationError:
        pytest.skip("This random spec has no level to begin with")


def dead_ends(data):
    ends = [end for it in data["connections"] for end in it]
    return [name for name in data["rooms"] if ends.count(name) == 1]


@pytest.mark.parametrize("make", [random_dungeon, random_tower])
@pytest.mark.parametrize("seed", range(25))
def test_an_unchanged_spec_returns_its_level_exactly(make, seed):
    level = solved(make(seed), seed + 3)
    stored = Level.from_dict(json.loads(json.dumps(level.to_dict())))
    assert generate(parse(make(seed)), keep=stored) == level
    assert json.loads(level.to_json()) == level.to_dict()


def changed(data, rng):
    """The spec after one random change of its graph, its templates or its settings."""
    data, names = copy.deepcopy(data), list(data["rooms"])
    template = data["templates"][rng.choice(list(data["templates"]))]
    match rng.randrange(6):
        case 0:
            data["rooms"]["new"] = {"floor": data["rooms"][host := rng.choice(names)].get("floor", 0)}
            data["connections"].append([host, "new"])
        case 1:
            data["connections"].pop()
            ends = {
                end for it in data["connections"] for end in (it["between"] if isinstance(it, dict) else it)
            }
            data["rooms"] = {name: it for name, it in data["rooms"].items() if name in ends}
        case 2:
            template["doors"] = [{"corner_distance": 0}, {"width": 2}]
        case 3:
            template["transforms"] = "none"
        case 4:
            template["max_count"] = 2
        case 5:
            data["layout"] = data["layout"] | {"corridors": "routed"}
    return data


@pytest.mark.parametrize("make", [random_dungeon, random_tower])
@pytest.mark.parametrize("seed", range(30))
def test_a_kept_level_is_valid_and_fails_only_where_a_fresh_search_does(make, seed):
    level, data = solved(make(seed), seed), changed(make(seed), random.Random(seed))
    data["layout"] = data["layout"] | {"budget": 3000}
    try:
        kept = generate(spec := parse(data), keep=level)
    except GenerationError:
        with pytest.raises(GenerationError):
            generate(parse(data), seed)
    else:
        assert list(faults(spec, kept)) == []
        assert generate(spec, keep=kept) == kept


@pytest.mark.parametrize("corridors", [[], ["straight"], "routed"], ids=str)
def test_a_new_room_and_a_removed_one_move_no_other_and_no_door(corridors):
    data = web(layout={"corridors": corridors})
    data["templates"] |= {"straight": STRAIGHT} if corridors == ["straight"] else {}
    level, leaf = solved(data), dead_ends(data)[0]
    grown = data | {
        "rooms": data["rooms"] | {"new": {}},
        "connections": [*data["connections"], [leaf, "new"]],
    }
    larger = generate(parse(grown), keep=level)
    assert set(level.rooms) < set(larger.rooms)
    assert set(level.doors) < set(larger.doors)
    assert generate(parse(data), keep=larger) == level


def test_a_dead_end_that_is_moved_by_a_cell_takes_few_rooms_along():
    data = web(100, 10)
    level, others = solved(data), []
    for leaf, (dx, dy) in product(dead_ends(data)[:6], ((1, 0), (0, 1), (-1, 0), (0, -1))):
        edited = pinned(data, level.to_dict(), [leaf])
        x, y = edited["rooms"][leaf]["pin"]["offset"]
        edited["rooms"][leaf]["pin"]["offset"] = [x + dx, y + dy]
        changes = moved(level, generate(parse(edited), keep=level))
        assert leaf in changes
        others.append(len(changes) - 1)
    assert statistics.median(others) <= 3
    assert statistics.quantiles(others, n=10)[-1] <= 10


def test_a_branch_on_rigid_doors_moves_as_one():
    doors = [{"from": [0, 1], "to": [0, 2]}, {"from": [3, 1], "to": [3, 2]}]
    data = dungeon("a-b b-c c-d d-e e-f", {"car": {"size": [3, 3], "doors": doors, "transforms": "none"}})
    level = solved(data)
    edited = pinned(data, level.to_dict(), ["a"])
    edited["rooms"]["a"]["pin"]["offset"][1] += 1
    kept = generate(parse(edited), keep=level)
    assert [it.offset for it in kept.rooms] == [(x, y + 1) for x, y in (it.offset for it in level.rooms)]


def test_an_edited_template_leaves_the_far_rooms_alone():
    data = web()
    data["templates"]["rare"], leaf = {"size": [7, 7], "weight": 0}, dead_ends(data)[0]
    data["rooms"][leaf] = {"templates": ["rare"]}
    level = solved(data)
    data["templates"]["rare"]["size"] = [9, 8]
    assert len(moved(level, generate(parse(data), keep=level)) - {leaf}) <= 2


def test_a_renamed_template_is_known_by_its_outline():
    data = web()
    level = solved(data)
    data["templates"]["hall"] = data["templates"].pop("ell")
    assert [it.outline for it in generate(parse(data), keep=level).rooms] == [
        it.outline for it in level.rooms
    ]


def test_the_seed_is_the_kept_levels_unless_one_is_given():
    level = generate(spec := parse(web(10, 0)), 77)
    assert generate(spec, keep=level).seed == 77
    assert generate(spec, 5, keep=level) == replace(level, seed=5)


def test_a_level_of_other_rooms_gives_the_fresh_one():
    stranger = generate(parse(dungeon("x-y")), 4)
    search = Search(spec := parse(web(10, 1)), keep=stranger)
    assert search.run() == generate(spec, 4)
    assert [it.code for it in search.warnings] == ["nothing-kept"]


@pytest.mark.parametrize("seed", range(20))
def test_routes_of_two_floors_that_become_one_do_not_cross(seed):
    data = dungeon(lattice_graph(random.Random(seed), 14, 2), layout={"corridors": "routed"})
    upstairs = {name: {"floor": int(name[1:]) // 7} for name in data["rooms"]}
    kept = generate(spec := parse(data), keep=generate(parse(data | {"rooms": upstairs}), seed))
    assert list(faults(spec, kept)) == []


def test_a_hopeless_change_is_explained_within_the_budget():
    path = HOPELESS | {"connections": HOPELESS["connections"][:-1]}
    search = Search(parse(HOPELESS | {"layout": {"budget": 500}}), keep=generate(parse(path)))
    with pytest.raises(GenerationError, match="failing to close the loop"):
        search.run()
    assert search.steps == search.budget


def test_a_grids_level_cannot_be_kept_for_a_dungeon():
    grid = generate(parse({"grid": {"size": [2, 2]}, "modules": {"field": {}}}))
    with pytest.raises(GenerationError, match="not one of rooms"):
        generate(parse(dungeon("a-b")), keep=grid)


@pytest.mark.parametrize("make", [random_dungeon, random_tower])
@pytest.mark.parametrize("seed", range(12))
def test_a_level_that_is_pinned_whole_comes_out_for_any_seed(make, seed):
    level = solved(make(seed), seed)
    spec = parse(pinned_whole(parse(make(seed)), level).to_dict())
    assert generate(spec, 999) == replace(level, seed=999)


@pytest.mark.parametrize("free", [1, 5, 12, 23])
@pytest.mark.parametrize("seed", range(4))
def test_rooms_among_pins_and_short_routes_are_placed(free, seed):
    layout = {"corridors": "routed", "route_length": [1, 8], "compactness": 0.4}
    data = dungeon(lattice_graph(random.Random(seed), 25, 4), {"a": {"size": [3, 3]}, "b": {"size": [5, 3]}})
    level = generate(spec := parse(data | {"layout": layout}), seed)
    loose = random.Random(seed).sample(list(spec.rooms), free)
    assert moved(level, generate(unpinned(pinned_whole(spec, level), loose), 50)) <= set(loose)
