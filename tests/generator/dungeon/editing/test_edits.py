"""The edits of the shaping tool, without Blender."""

import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from scripts.benchmark_cases import CASES, example
from scripts.random_edits import KINDS, random_edit
from support.specs import dungeon, lattice_graph, random_dungeon, random_tower
from undercroft.generator import GenerationError, generate, parse
from undercroft.generator.api import kind_of
from undercroft.generator.common.plane import walls
from undercroft.generator.common.steps import finished
from undercroft.generator.dungeon.description import describe_dungeon
from undercroft.generator.dungeon.editing.actions import Action, attempts_for
from undercroft.generator.dungeon.editing.edit import Draft, carry_out
from undercroft.generator.dungeon.editing.pinning import doors_toward
from undercroft.generator.dungeon.editing.reach import rooms_to_rebuild
from undercroft.generator.dungeon.stretching import size_of
from undercroft.generator.dungeon.verify.rooms import faults
from undercroft.generator.scene.mesh import Mesh


def draft_of(data, seed=1):
    return Draft(spec := parse(data), generate(spec, seed))


def edited(draft, kind, *rooms, **values):
    return finished(carry_out(draft, attempts_for(draft, Action(kind, rooms, **values))))


def random_edits(draft, rng, kinds):
    """Each draft with the next, along a run of random edits. Those that are refused are passed over."""
    for kind in kinds:
        if values := random_edit(draft, kind, rng):
            action, room = values.pop("action"), values.pop("room", f"new {rng.random()}")
            try:
                found = edited(draft, action, room, seed=1, **values)
            except GenerationError as error:
                assert "internal" not in [it.code for it in error.diagnostics]
                continue
            yield draft, (draft := found)


def row(*names, **rooms):
    """Squares of 5 cells that stand side by side, from west to east."""
    data = dungeon(list(map(list, pairwise(names))), {"square": {"size": [5, 5]}}, rooms)
    pins = {it: {"pin": {"template": "square", "offset": [5 * n, 0]}} for n, it in enumerate(names)}
    level = generate(parse(data | {"rooms": {it: data["rooms"][it] | pins[it] for it in names}}))
    return Draft(parse(data), level)


def large_tower(seed):
    """Large enough that an edit is mended within its vicinity."""
    rng, pairs = random.Random(seed), lattice_graph(random.Random(seed), 130, 3)
    templates = {
        "plain": {"size": [5, 5], "max_size": [6, 6]},
        "rare": {"size": [4, 6], "max_count": 9, "beside_itself": False},
        "way": {"size": [1, 2], "doors": [{"from": [0, y], "to": [1, y]} for y in (0, 2)]},
    }
    ways = [{"between": it, "corridors": rng.choice([[], [], [], ["way"], "routed"])} for it in pairs]
    rooms = {"r0": {"role": "start"}, "r129": {"floor": 1}}
    return dungeon(ways, templates, rooms, layout={"budget": 5000})


@pytest.mark.parametrize(
    ("make", "seed"),
    [*((it, seed) for it in (random_dungeon, random_tower) for seed in range(5)), (large_tower, 1)],
)
def test_every_edit_leaves_a_valid_level_that_its_spec_keeps(make, seed):
    data = make(seed)
    data["layout"] = {"budget": 2000} | data["layout"]
    made = 0
    for _, after in random_edits(draft_of(data), random.Random(seed), KINDS * 2):
        assert list(faults(after.spec, after.level)) == []
        assert generate(parse(after.spec.to_dict()), keep=after.level) == after.level
        made += 1
    assert made > 4


def test_the_median_edit_of_a_hundred_rooms_moves_few_others():
    draft, rng = draft_of(CASES["loops_100"]), random.Random(3)
    kinds = ("move", "turn", "wall", "door") * 5
    runs = [run for it in kinds for run in random_edits(draft, rng, [it])]
    assert len(runs) > 16
    assert np.median([len(after.moved_since(before)) - 1 for before, after in runs]) <= 3


def contents(nodes):
    """What each room's nodes hold, whatever the order of their faces."""

    def content(node):
        held = node.content
        if isinstance(held, Mesh):
            corners = held.vertices[held.corners].round(3) + 0
            held = frozenset(map(tuple, corners.tolist()))
        return node.key, node.name, node.matrix.round(4).tobytes(), held, str(node.extras)

    found = {}
    for node in nodes:
        found.setdefault(node.key.rooms, Counter()).update(map(content, (node, *node.children)))
    return found


@pytest.mark.parametrize(
    "data",
    [example("dressed"), example("tower"), example("tower") | {"themes": example("dressed")["themes"]}],
    ids=["dressed", "tower", "dressed tower"],
)
def test_building_what_an_edit_reaches_gives_the_same_as_building_all(data):
    draft = draft_of(data | {"layout": data.get("layout", {}) | {"budget": 2000}})
    kit = kind_of(draft.spec).starter_shapes()
    spared, built = 0, contents(describe_dungeon(draft.spec, draft.level, kit))
    for before, after in random_edits(draft, random.Random(5), KINDS):
        reach = rooms_to_rebuild(before.level, after.level, (), bool(after.spec.themes))
        stale = {it.connects or (it.id,) for it in before.level.rooms if it.id in reach}
        built = {owner: it for owner, it in built.items() if owner not in stale}
        spared += len(built)
        built |= contents(describe_dungeon(after.spec, after.level, kit, only=reach))
        assert built == contents(describe_dungeon(after.spec, after.level, kit))
    assert spared > 10


def test_a_room_that_slides_along_its_neighbors_moves_none():
    after = edited(before := row("a", "b", "c"), "MOVE", "b", shift=(0, 1))
    assert (after.moved_since(before), after.rooms["b"].box) == (["b"], (5, 1, 10, 6))
    assert after.level.doors == before.level.doors


def test_rooms_that_move_together_keep_the_door_between_them():
    before = edited(row("a", "b", "c"), "DOOR", "b", other="c", box=(10, 1, 10, 2))
    after = edited(before, "MOVE", "b", "c", shift=(0, 2))
    assert doors_toward(after.level)["b"]["c"] == ((10, 3), (10, 4))
    assert after.moved_since(before) == ["b", "c"]


def test_a_wall_resizes_one_room_and_pushes_the_next():
    before = row("a", "b", "c")
    east = next(n for n, (a, b) in enumerate(walls(before.rooms["b"].outline)) if a[0] == b[0] == 10)
    after = edited(before, "WALL", "b", wall=east, amount=2)
    assert [after.rooms[it].box for it in "abc"] == [(0, 0, 5, 5), (5, 0, 12, 5), (12, 0, 17, 5)]
    assert after.spec.templates == before.spec.templates
    assert edited(after, "WALL", "b", wall=east, amount=-2).spec.rooms["b"].outline is None
    with pytest.raises(GenerationError, match="would meet another"):
        edited(before, "WALL", "b", wall=east, amount=-5)


def test_a_door_on_another_wall_takes_its_neighbor_along():
    after = edited(before := row("a", "b", "c"), "DOOR", "b", other="c", box=(7, 5, 8, 5))
    assert after.moved_since(before) == ["c"]
    assert doors_toward(after.level)["c"]["b"] == ((7, 5), (8, 5))


@pytest.mark.parametrize(("south", "corridors"), [(5, 0), (8, 1)])
def test_a_drawn_room_is_joined_by_a_door_or_by_a_corridor(south, corridors):
    after = edited(before := row("a", "b", "c"), "DRAW", "new", box=(6, south, 9, south + 7))
    assert (after.rooms["new"].box, after.moved_since(before)) == ((6, south, 9, south + 7), [])
    assert list(doors_toward(after.level)["new"]) == ["b"]
    assert sum(bool(it.connects) for it in after.level.rooms) == corridors


def test_a_dungeon_with_no_rectangle_gets_a_template_for_drawn_rooms_alone():
    before = draft_of(dungeon("a-b", {"ell": {"outline": [[0, 0], [6, 0], [6, 3], [3, 3], [3, 6], [0, 6]]}}))
    after = edited(before, "DRAW", "new", box=(20, 0, 24, 6))
    assert [it.template for it in generate(after.spec, 9).rooms if not it.connects] == ["ell", "ell", "Drawn"]


def test_a_connection_across_a_room_is_routed_around_it():
    after = edited(before := row("a", "b", "c"), "CONNECT", "a", other="c")
    assert (after.moved_since(before), after.rooms["a-c"].form) == ([], "routed")
    assert edited(after, "DISCONNECT", "c", other="a").level == before.level
    with pytest.raises(GenerationError, match="Nothing connects"):
        edited(before, "DISCONNECT", "a", other="b")


def test_deleting_a_room_on_the_way_joins_its_neighbors_and_keeps_its_lock():
    rooms = {"a": {"role": "start", "keys": ["red"]}, "c": {"role": "goal"}}
    before = draft_of(dungeon([{"between": ["a", "b"], "lock": "red"}, ["b", "c"]], None, rooms))
    after = edited(before, "DELETE", "b")
    assert after.moved_since(before) == []
    assert [(it.between, it.lock) for it in after.spec.connections] == [(("a", "c"), "red")]


def test_deleting_a_room_keeps_the_direction_of_its_way_and_loses_no_lock():
    rooms = {"a": {"role": "start", "keys": ["red", "blue"]}, "c": {"role": "goal"}}
    after = edited(
        draft_of(dungeon([["b", "a"], {"between": ["b", "c"], "one_way": True}], None, rooms)), "DELETE", "b"
    )
    assert [(it.between, it.one_way) for it in after.spec.connections] == [(("a", "c"), True)]
    locks = [{"between": ["a", "b"], "lock": "red"}, {"between": ["b", "c"], "lock": "blue"}]
    with pytest.raises(GenerationError, match='the keys "blue" and "red"'):
        edited(draft_of(dungeon(locks, None, rooms)), "DELETE", "b")


@pytest.mark.parametrize(
    ("kind", "room", "values", "words"),
    [
        ("DISCONNECT", "a", {"other": "c"}, "are not connected"),
        ("CONNECT", "a", {"other": "b"}, "connected already"),
        ("DRAW", "new", {"box": (0, 7, 1, 8)}, "too small for a door"),
        ("MOVE", "nowhere", {"shift": (1, 0)}, 'no room "nowhere"'),
        ("WALL", "a", {"wall": 9, "amount": 1}, "no such wall"),
        ("DOOR", "a", {"other": "b", "box": (2, 2, 2, 3)}, "allows none"),
    ],
)
def test_nonsense_is_refused_with_its_cause(kind, room, values, words):
    with pytest.raises(GenerationError, match=words):
        edited(row("a", "b", "c"), kind, room, **values)


def test_an_edit_stays_through_later_ones_unless_its_neighbor_needs_the_place():
    first = edited(row("a", "b", "c", "d"), "MOVE", "a", shift=(0, 1))
    assert edited(first, "MOVE", "d", shift=(0, 4)).rooms["a"] == first.rooms["a"]
    pulled = edited(first, "MOVE", "b", shift=(0, -6))
    assert pulled.spec.rooms["a"].pin.offset == pulled.rooms["a"].offset != first.rooms["a"].offset
    with pytest.raises(GenerationError, match="no door lines up"):
        edited(Draft(first.spec, first.level), "MOVE", "b", shift=(0, -6))


@pytest.mark.parametrize("seed", range(4))
def test_a_reroll_changes_just_what_it_names(seed):
    before = draft_of(dungeon("a-b b-c b-d"))
    shape, place = (edited(before, it, "c", seed=seed) for it in ("SHAPE", "PLACE"))
    assert shape.rooms["c"].template != before.rooms["c"].template
    assert place.moved_since(before) == ["c"]
    assert sorted(size_of(place.rooms["c"].outline)) == sorted(size_of(before.rooms["c"].outline))
    assert shape.spec == place.spec == before.spec


def test_new_dressing_for_one_room_leaves_the_other_interiors():
    before = draft_of(example("dressed"))
    name, kit = before.level.rooms[1].id, kind_of(before.spec).starter_shapes()
    after = edited(before, "DRESSING", name, seed=1)
    old, new = (contents(describe_dungeon(it.spec, it.level, kit)) for it in (before, after))
    assert after.level == before.level
    assert [owner for owner in old if old[owner] != new[owner]] == [(name,)]
