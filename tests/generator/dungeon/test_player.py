"""Layouts, stairs and dressing mind the spec's player, and `check` names what cannot fit."""

import math

import numpy as np
import pytest

from support.gltf import Glb
from support.meshes import distance_along
from support.specs import dungeon, pinned
from undercroft.generator import check, export_level, generate, parse

PLAIN = {"floor": "floor", "wall": "wall", "doorway": "doorway"}
NECKED = [[0, 0], [7, 0], [7, 3], [4, 4], [7, 5], [7, 7], [0, 7], [0, 5], [3, 4], [0, 3]]


def blocked(data, folder, seed=0):
    spec = parse(data)
    return [it.message for it in export_level(spec, generate(spec, seed), folder / "level.glb")]


def tight(data):
    return [it.message for it in check(parse(data)) if it.code == "too-tight"]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(
    "template",
    [
        {"outline": [[0, 0], [12, 0], [0, 4]]},
        {"outline": [[0, 0], [9, 0], [3, 2], [3, 8], [0, 8]], "doors": [{"corner_distance": 0}]},
        {"outline": NECKED},
    ],
    ids=["wedge", "spike", "neck"],
)
def test_no_door_opens_where_the_player_does_not_fit(tmp_path, template, seed):
    data = dungeon("a-b b-c", {"t": template}, build={"cell_size": 1.7})
    assert blocked(data, tmp_path, seed) == []


def test_of_two_widths_of_door_the_one_that_fits_is_used():
    data = dungeon("a-b b-c c-d", {"t": {"size": [8, 8], "doors": [{"width": 1}, {"width": 2}]}})
    for player, widths in (({}, {2}), ({"radius": 0.2}, {1, 2})):
        spec = parse(data | {"build": {"cell_size": 1}, "player": player})
        doors = [it for seed in range(8) for it in generate(spec, seed).to_dict()["doors"]]
        assert {round(math.dist(it["from"], it["to"])) for it in doors} == widths


@pytest.mark.parametrize(
    ("more", "words", "smaller"),
    [
        (
            {"build": {"cell_size": 1, "wall_thickness": 0.2}},
            "0.8 m wide; the player needs 1 m",
            {"radius": 0.25},
        ),
        ({"build": {"door_height": 1.8}}, "1.8 m high; the player needs 2 m", {"height": 1.6}),
        ({"themes": {"t": PLAIN}, "player": {"height": 2.4}}, 'The opening of "doorway" is', {"height": 2}),
    ],
)
def test_what_cannot_fit_is_named_before_the_search_and_after_it(tmp_path, more, words, smaller):
    data = dungeon("a-b b-c") | more
    assert [words in it for it in tight(data)] == [True]
    assert [it.partition(", near")[0][-10:] for it in blocked(data, tmp_path)] == ['"a" to "b"', '"b" to "c"']
    assert tight(data | {"player": smaller}) == blocked(data | {"player": smaller}, tmp_path) == []


def test_a_part_of_a_template_behind_a_neck_is_named():
    (message,) = tight(dungeon("a-b", {"t": {"outline": NECKED}}, build={"cell_size": 1.7}))
    assert '"t" around [4, 6] lies behind a neck' in message


def test_a_walled_grid_with_cells_too_small_is_named():
    data = {"grid": {"size": [3, 3]}, "modules": {"hall": {"floor": True, "sockets": {"sides": "a"}}}}
    assert (len(tight(data | {"build": {"cell_size": 1}})), tight(data)) == (1, [])


def test_a_spec_that_has_only_tight_layouts_still_gets_one(tmp_path):
    data = dungeon(
        "a-b", {"t": {"size": [8, 8], "doors": [{"width": 1}, {"width": 2}]}}, build={"cell_size": 1}
    )
    levels = (generate(parse(data | {"player": {"radius": 0.2}}), seed).to_dict() for seed in range(20))
    level = next(it for it in levels if math.dist(it["doors"][0]["from"], it["doors"][0]["to"]) == 1)
    (message,) = blocked(pinned(data, level, "ab", doors=True), tmp_path)
    assert "0.7 m wide" in message


@pytest.mark.parametrize("form", ["straight", "switchback"])
def test_stairs_are_as_gentle_as_the_player_needs(tmp_path, form):
    data = dungeon([{"between": ["a", "b"], "stairs": form}], rooms={"b": {"floor": 1}})
    assert blocked(data | {"player": {"slope": 20, "step": 0.1}}, tmp_path) == []
    treads = np.unique(Glb(tmp_path / "level.glb").triangles("stairs")[:, :, 2].round(3))
    assert np.diff(treads[treads >= 0]).max() < 0.101


def test_a_gallery_is_as_wide_as_the_player_needs(tmp_path):
    rooms = {"a": {"floors": 2}, "b": {"floor": 1}}
    data = dungeon("a-b", {"t": {"size": [14, 12], "doors": [{"width": 2}]}}, rooms, player={"radius": 1})
    assert blocked(data, tmp_path) == []


def test_a_doorway_piece_in_a_low_story_keeps_its_height(tmp_path):
    build = {"wall_height": 2.6, "door_height": 2.5}
    assert (
        blocked(dungeon("a-b b-c", rooms={"c": {"floor": 1}}, build=build, themes={"t": PLAIN}), tmp_path)
        == []
    )
    level = Glb(tmp_path / "level.glb")
    for door in level.of_kind("door"):
        sill = door.position + np.array((0.003, 0.002, 0.1))
        assert distance_along(level.triangles(), sill, (0, 0, 1)) + 0.1 == pytest.approx(2.5, abs=0.13)
        # Nothing comes up through the floor above, and the cut top is closed.
        assert 0 < distance_along(level.triangles("piece"), np.add(sill, (0, 0, 2.79)), (0, 0, -1)) < 0.3


def test_a_doorway_piece_between_crossing_walls_keeps_its_width(tmp_path):
    cubby = {"size": [1, 1], "doors": [{"corner_distance": 0}]}
    data = dungeon("a-b", {"t": cubby}, themes={"t": PLAIN}, player={"radius": 0.55})
    assert blocked(data, tmp_path) == []


@pytest.mark.parametrize("seed", range(4))
def test_furniture_in_small_cells_leaves_lanes_for_the_player(tmp_path, seed):
    theme = {"interior": ["crates", "barrels", "column"], "clutter": 0.6}
    data = dungeon("a-b b-c", {"t": {"size": [10, 9], "doors": [{"width": 2}]}}, themes={"t": theme})
    assert blocked(data | {"build": {"cell_size": 1}, "kit": {"scale": 0.5}}, tmp_path, seed) == []
    assert len(Glb(tmp_path / "level.glb").of_kind("piece")) > 12


def test_many_blocked_ways_are_summed_up(tmp_path):
    data = dungeon([[f"r{it}", f"r{it + 1}"] for it in range(12)], build={"door_height": 1})
    *named, rest = blocked(data, tmp_path)
    assert (len(named), "8 more of its rooms, doors and keys" in rest) == (8, True)


@pytest.mark.parametrize(("cell", "is_tight"), [(1.8, True), (1.9, False)])
def test_a_narrow_switchback_is_avoided_or_else_named(cell, is_tight):
    def climb(stairs):
        connections = [{"between": ["a", "b"], "stairs": stairs}]
        return parse(dungeon(connections, None, {"a": {}, "b": {"floor": 1}}, build={"cell_size": cell}))

    forms = {it.get("form") for seed in range(20) for it in generate(climb([]), seed).to_dict()["rooms"]}
    assert ("switchback" in forms, check(climb([]))) == (not is_tight, [])
    assert [it.code for it in check(climb("switchback"))] == ["too-tight"] * is_tight


@pytest.mark.parametrize("cell_size", [1, 2])
def test_a_spiral_for_a_slim_player_is_no_steeper_than_other_stairs(cell_size):
    rooms = {"a": {}, "b": {"floor": 1, "elevation": 1}}
    data = dungeon([{"between": ["a", "b"], "stairs": "spiral"}], None, rooms)
    spec = parse(data | {"player": {"radius": 0.05}, "build": {"cell_size": cell_size, "wall_height": 3.2}})
    (spiral,) = (it for it in generate(spec).rooms if it.form == "spiral")
    x0, _, x1, _ = spiral.flights[0].box
    assert math.degrees(math.atan2(spiral.story / 3, (x1 - x0) * cell_size)) < 35
