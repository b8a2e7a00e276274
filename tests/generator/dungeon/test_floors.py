"""Floors, stairs, tall rooms, odd shapes and bounds."""

import json
import math
import random
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
import shapely

from support.dressing import placements
from support.meshes import area_vector, doubled_faces, faces_of, unmatched_edges
from support.specs import OCTAGON, TOWER, dungeon, lattice_graph, random_tower
from undercroft.generator import GenerationError, Level, Spec, check, generate, load, parse
from undercroft.generator.api import kind_of
from undercroft.generator.common.plane import bounds, length
from undercroft.generator.dungeon.blockout.nodes import describe_blockout
from undercroft.generator.dungeon.blockout.stairs import railings
from undercroft.generator.dungeon.verify.rooms import faults
from undercroft.generator.kits.starter import starter_shapes
from undercroft.generator.kits.starter.themes import THEMES


def two_floors(rise=1, **keys):
    return dungeon([{"between": ["a", "b"], **keys}], rooms={"b": {"floor": rise}})


def extent(level):
    west, south, east, north = bounds([corner for room in level.rooms for corner in room.outline])
    return east - west, north - south


@pytest.mark.parametrize("seed", range(24))
def test_random_towers_are_sound_and_closed_on_every_floor(seed):
    spec = parse(data := random_tower(seed))
    level = generate(spec, seed)
    assert Level.from_dict(json.loads(json.dumps(level.to_dict()))) == level
    assert parse(spec.to_dict()) == spec
    for a, b in combinations(level.rooms, 2):
        shared = shapely.Polygon(a.outline).intersection(shapely.Polygon(b.outline)).area
        assert shared == 0 or set(a.floors).isdisjoint(b.floors)
    assert nx.is_connected(nx.Graph(door.between for door in level.doors))
    assert {it.id: it.floor for it in level.rooms if not it.connects} == {
        name: it["floor"] for name, it in data["rooms"].items()
    }
    nodes = describe_blockout(spec, level)
    assert unmatched_edges(faces_of(nodes, ("room", "corridor", "upper_floor"))) == []
    assert doubled_faces(faces_of(nodes[:1], ("room",))) == []
    ElementTree.fromstring(kind_of(spec).plan_svg(level, "tower"))


@pytest.mark.parametrize("solver", ["auto", "anneal"])
def test_a_graph_need_be_planar_only_floor_by_floor(solver):
    pairs = [[a, b] for a in "abc" for b in "xyz"]
    data = dungeon(pairs, {"hall": {"size": [9, 9]}}, layout={"solver": solver})
    assert [it.code for it in check(parse(data))] == ["not-planar"]
    data["rooms"] |= {"a": {"floor": 1}, "b": {"floor": -1}}
    data["layout"]["stairs"] = ["straight", "switchback", "shaft"]
    assert sum(bool(it.flights) for it in generate(parse(data)).rooms) == 6


def test_the_tower_has_rooms_over_rooms_and_a_loop_through_two_stairwells():
    level = generate(load(TOWER))
    rooms = {it.id: it for it in level.rooms}
    loops = nx.cycle_basis(nx.Graph(door.between for door in level.doors))
    assert level.floors == [0, 1, 2]
    assert any(sum(bool(rooms[it].form) for it in loop) == 2 for loop in loops)
    assert any(
        shapely.Polygon(a.outline).overlaps(shapely.Polygon(b.outline))
        for a, b in combinations(level.rooms, 2)
    )


@pytest.mark.parametrize("build", [{}, {"cell_size": 1.5, "wall_height": 6}, {"cell_size": 4}])
@pytest.mark.parametrize("rise", [1, -2])
@pytest.mark.parametrize("form", ["straight", "switchback"])
def test_steps_and_ramps_suit_every_engine(form, rise, build):
    spec = parse(two_floors(rise, stairs=form) | {"build": build})
    nodes = describe_blockout(spec, generate(spec))
    low, high = sorted((0, rise * spec.build.floor_height))
    tops = {
        kind: [it for it in faces_of(nodes, (kind,)) if area_vector(it)[2] > 1e-6]
        for kind in ("stairs", "collider")
    }
    heights = np.unique(np.round([low, *(it[0, 2] for it in tops["stairs"])], 3))
    assert (heights[0], heights[-1]) == pytest.approx((low, high), abs=1e-3)
    assert np.diff(heights).max() <= 0.201
    normals = np.array([area_vector(it) for it in tops["collider"]])
    assert (normals[:, 2] / np.linalg.norm(normals, axis=1)).min() >= math.cos(math.radians(35))
    ends = np.concatenate(tops["collider"])[:, 2]
    assert (ends.min(), ends.max()) == pytest.approx((low, high), abs=1e-4)


def test_a_shaft_has_a_ladder_and_no_ramp():
    spec = parse(two_floors(2, stairs="shaft"))
    kinds = [it.kind for it in describe_blockout(spec, generate(spec))[2].children]
    assert kinds == ["anchor", "upper_floor", "upper_floor", "ladder"]


def test_a_tall_room_gets_a_gallery_only_up_to_its_highest_door():
    data = dungeon("a-b a-c", {"hall": {"size": [7, 7]}}, {"a": {"floors": 4}, "c": {"floor": 2}})
    level = generate(parse(data))
    assert [(it.bottom, it.top) for it in level.rooms[0].flights] == [(0, 1), (1, 2)]
    assert [it.floor for it in level.doors] == [0, 2]
    # Around a well of 5 by 5 cells, but for where one steps on and off the stairs.
    assert [sum(map(length, railings(level.rooms[0], it))) for it in range(4)] == [0, 18, 19, 0]
    data["templates"]["hall"]["size"] = [4, 4]
    (problem,) = check(parse(data))
    assert (problem.code, problem.rooms) == ("no-space", ("a",))
    assert "5 by 3" in problem.fix


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda room: replace(room, openings=((),)), "no headroom"),
        (lambda room: replace(room, flights=()), "cannot be reached"),
        (
            lambda room: replace(room, flights=(room.flights[0]._replace(side=room.flights[0].side ^ 2),)),
            "cannot be reached",
        ),
        (lambda room: replace(room, floor=3), "wrong floor"),
        (lambda room: replace(room, form="shaft"), "lack the corridor"),
    ],
)
def test_the_verifier_finds_bad_stairs(change, fault):
    spec = parse(two_floors(stairs="straight"))
    level = generate(spec)
    broken = replace(level, rooms=(*level.rooms[:2], change(level.rooms[2])))
    assert any(fault in it for it in faults(spec, broken))


def test_the_verifier_finds_steep_stairs_missing_holes_and_rooms_out_of_bounds():
    data = two_floors(stairs="straight")
    level = generate(parse(data))
    holed = {name: it | {"holes": [[[1, 1], [2, 1], [2, 2]]]} for name, it in data["templates"].items()}
    for change, fault in (
        ({"build": {"wall_height": 9}}, "too steep"),
        ({"templates": holed}, "holes"),
        ({"layout": {"bounds": [4, 4]}}, "bounds"),
    ):
        assert any(fault in it for it in faults(parse(data | change), level))


def test_a_pillar_is_solid_and_a_courtyard_is_open():
    holes = [[[2, 2], [3, 2], [3, 3], [2, 3]], [[5, 2], [8, 2], [8, 5], [5, 5]]]
    spec = parse(
        {"templates": {"t": {"size": [10, 7], "holes": holes}}, "rooms": {"a": {"pin": {"template": "t"}}}}
    )
    faces = [it for it in faces_of(describe_blockout(spec, generate(spec))) if area_vector(it)[2] > 0]

    def tops(x, y):
        return {
            round(it[0, 2], 2)
            for it in faces
            if shapely.intersects_xy(shapely.Polygon(it[:, :2]), x * 2, y * 2)
        }

    assert (tops(2.5, 2.5), tops(6.5, 3.5), tops(1, 1)) == ({3.5}, set(), {0})


@pytest.mark.parametrize("layout", [{"solver": "auto"}, {"solver": "anneal"}, {"corridors": "routed"}])
@pytest.mark.parametrize("size", [[20, 64], [36, 36]])
def test_the_level_stays_within_its_bounds(size, layout):
    spec = parse(dungeon(lattice_graph(random.Random(1), 14, 1), layout=layout | {"bounds": size}))
    for seed in range(3):
        corners = np.array([corner for room in generate(spec, seed).rooms for corner in room.outline])
        assert (np.abs(corners) <= np.divide(size, 2)).all()


@pytest.mark.parametrize(("size", "words"), [([3, 30], "No template"), ([6, 8], "need 75 cells")])
def test_bounds_that_cannot_hold_the_rooms_are_refused(size, words):
    with pytest.raises(GenerationError, match=words) as caught:
        generate(parse(dungeon("a-b b-c", layout={"bounds": size})))
    assert caught.value.outcome == "invalid"


@pytest.mark.parametrize("corridors", [[], "routed"])
def test_compactness_draws_the_rooms_together(corridors):
    def area(compactness):
        layout = {"compactness": compactness, "corridors": corridors}
        spec = parse(dungeon(lattice_graph(random.Random(2), 24, 1), layout=layout))
        return np.mean([math.prod(extent(generate(spec, seed))) for seed in range(4)])

    assert area(1) < 0.7 * area(0)


def test_the_plan_has_a_panel_for_each_floor_and_marks_the_flow():
    spec = load(TOWER)
    marks = list(ElementTree.fromstring(kind_of(spec).plan_svg(generate(spec), "tower")).iter())
    assert [it.text for it in marks if it.get("class") == "floor"] == ["Floor 0", "Floor 1", "Floor 2"]
    assert {"flight", "up", "opening", "hole", "key", "one-way"} <= {it.get("class") for it in marks}


def test_dressing_covers_every_floor_and_leaves_the_stairs_open():
    kit = starter_shapes(Spec())
    data = two_floors(stairs="switchback") | {"themes": THEMES, "templates": {"t": OCTAGON}}
    spec = parse(data)
    pieces = placements(spec, generate(spec), kit)
    spots = [it.spot for it in pieces["a-b"]]
    assert [sum(it[0] == slot for it in spots) for slot in ("floor", "landing", "stairs")] == [8 + 2, 2, 2]
    assert sum(it.spot[0] == "doorway" for own in pieces.values() for it in own) == 2
    tiles = [it for it in pieces["a"] if it.spot[0] == "floor"]
    assert (len(tiles), sum(bool(it.cuts) for it in tiles)) == (45, 8)
    walls = [
        kit[it.piece].moved(it.matrix).triangles.reshape(-1, 3) for it in pieces["a"] if it.spot[0] == "wall"
    ]
    assert all(np.ptp(it[:, 2]) == pytest.approx(3.79, abs=0.01) for it in walls)
    built = shapely.union_all([shapely.multipoints(it[:, :2]).convex_hull for it in walls]).buffer(0.01)
    outline = shapely.LinearRing(np.multiply(OCTAGON["outline"], 2) - 7)
    assert outline.difference(built).length == pytest.approx(2, abs=0.05)


@pytest.mark.parametrize(("rise", "floors", "tops"), [(1, 1, {1.99}), (1, 3, {1.99, None}), (0, 1, {None})])
def test_furniture_does_not_come_up_through_a_floor(rise, floors, tops):
    kit, theme = (
        starter_shapes(Spec()),
        THEMES["Crypt"] | {"interior": ["column"], "clutter": 0.6, "by_cells": True},
    )
    data = dungeon(
        "a-b",
        {"t": {"size": [9, 9]}},
        {"a": {"floors": floors}, "b": {"floor": rise}},
        build={"wall_height": 1.7, "door_height": 1.5},
        themes={"all": theme},
    )
    spec, own = parse(data), kit["column"].bounds[1, 2]
    columns = [it for it in placements(spec, generate(spec), kit)["a"] if it.spot[0] == "interior"]
    found = {round(kit["column"].moved(it.matrix).bounds[1, 2], 3) for it in columns}
    assert found == {it or round(own, 3) for it in tops}
    assert own > 2


def test_a_gallery_and_its_stairs_are_wide_enough_with_small_cells():
    templates = {"hall": {"size": [14, 8], "doors": [{"width": 2}], "transforms": "none"}}
    data = dungeon("a-b", templates, {"a": {"floors": 3}, "b": {"floor": 2}}, build={"cell_size": 1})
    hall = generate(parse(data)).rooms[0]
    well = shapely.union_all([shapely.box(*it) for it in hall.openings_on(2)])
    assert well.distance(shapely.LinearRing(hall.outline)) == 2
    assert [shapely.box(*it.box).area for it in hall.flights] == [2 * 6] * 2


def test_stairs_on_one_floor_get_a_warning():
    assert [(it.code, it.severity) for it in check(parse(two_floors(0, stairs="shaft")))] == [
        ("idle-stairs", "warning")
    ]


def test_a_lone_hole_needs_no_second_pair_of_brackets_and_is_capped_when_dressed():
    hole = [[2, 2], [3, 2], [3, 3], [2, 3]]
    lone, listed = (
        parse(dungeon("a-b", {"t": {"size": [5, 5], "holes": it}}, themes=THEMES)) for it in (hole, [hole])
    )
    assert lone == listed
    assert (
        sum(it.spot[0] == "cap" for it in placements(lone, generate(lone), starter_shapes(Spec()))["a"]) == 1
    )
