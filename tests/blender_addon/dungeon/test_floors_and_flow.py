"""Floors, routed corridors, locks and recipes, as an artist uses them."""

import tomllib

import bpy
import numpy as np
import pytest
import shapely

from support.scenes import (
    activate,
    add,
    exported,
    import_data,
    level,
    of_kind,
    ops,
    placed,
    problems,
    rooms,
    select,
    world_faces,
)
from support.specs import OCTAGON, TOWER, dungeon, random_tower
from undercroft.blender_addon.dungeon.graph.mesh import read_graph
from undercroft.blender_addon.dungeon.graph.selection import shown_selection
from undercroft.blender_addon.dungeon.overlay import marks_of
from undercroft.blender_addon.dungeon.snapshot import take_snapshot
from undercroft.blender_addon.ui import state
from undercroft.generator import generate, load, parse
from undercroft.generator.kits.starter.themes import THEMES


def link(graph, *names):
    return next(it for it in read_graph(graph).connections if {it.a.name, it.b.name} == set(names))


@pytest.mark.parametrize("data", [tomllib.loads(TOWER.read_text()), *map(random_tower, range(3))])
def test_a_spec_gives_the_same_levels_in_blender(data, tmp_path):
    graph = import_data(data, tmp_path)
    assert problems(graph) == []
    ops.generate(step="NEXT")
    assert level(graph) == generate(parse(data), data.get("seed", 0) + 1)


def test_the_panel_sets_floors_stairs_locks_and_keys():
    graph = add()
    select(graph, "Approach", "Lair").floor = 1
    select(graph, "Crossing", "Approach").stairs = {"shaft"}
    select(graph, "Approach", "Lair").lock = "red"
    assert [it.code for it in problems(graph)] == ["no-key"]
    select(graph, "Vault").held_keys = "red"
    select(graph, "Gallery", "Market").secret = True
    select(graph, "Entrance", "Hall").passage = "ROUTED"
    select(graph, "Entrance", "Hall").one_way = True
    ops.reverse_connections()
    assert [it.code for it in problems(graph)] == ["no-way"]
    ops.reverse_connections()
    ops.generate()
    assert {it.form for it in level(graph).rooms} == {"", "shaft", "routed"}
    assert bpy.data.objects["Lair"].location.z == pytest.approx(3.8)
    assert [it["uc_key"] for it in of_kind("key")] == ["red"]
    assert len(of_kind("door_leaf")) == 2
    assert bpy.data.objects["door_Entrance_to_Hall"]["uc_one_way"]
    labels = {it.text for it in marks_of(graph, shown_selection(bpy.context), state.status_of(graph)).labels}
    assert {"floor 1", "key: red", "needs red"} <= labels
    select(graph, "Approach", "Lair").lock = ""
    ops.generate()
    assert len(of_kind("door_leaf")) == 1
    assert not any("uc_lock" in it for it in of_kind("door"))


@pytest.mark.parametrize("is_reversed", [False, True])
def test_subdividing_a_one_way_connection_keeps_its_direction(is_reversed):
    graph = add()
    select(graph, "Entrance", "Hall").one_way = True
    if is_reversed:
        ops.reverse_connections()
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.subdivide()
    way = ["Entrance", list(rooms(graph))[-1], "Hall"][:: -1 if is_reversed else 1]
    assert [link(graph, *way[index : index + 2]).source.name for index in (0, 1)] == way[:2]


def test_isolating_a_floor_hides_the_others_and_exports_them_all(tmp_path):
    graph = add("FLOORS")
    whole = len(exported(tmp_path)["nodes"])
    bpy.data.objects["Market"].hide_set(True)
    graph.undercroft.shown_floor, graph.undercroft.isolate_floor = 1, True
    assert len(exported(tmp_path)["nodes"]) == whole
    ops.generate(step="NEXT")
    assert {it.name for it in of_kind("room") if it.visible_get()} == {"Watch", "Gallery", "Archive", "Vault"}
    assert {it["uc_floor"] for it in of_kind("upper_floor") if it.visible_get()} == {1}
    graph.undercroft.isolate_floor = False
    assert [it.name for it in of_kind("room") if not it.visible_get()] == ["Market"]


def test_a_level_with_stairs_has_a_collider_for_all_that_is_solid(tmp_path):
    add("FLOORS")
    nodes = exported(tmp_path)["nodes"]
    for node in (it for it in nodes if "mesh" in it and it["extras"]["uc_kind"] != "collider"):
        twins = [it for it in node.get("children", ()) if nodes[it]["name"] == f"{node['name']}_solid"]
        assert len(twins) == (node["extras"]["uc_kind"] not in ("stairs", "trigger"))


@pytest.mark.parametrize(
    ("names", "form"), [(("Entrance", "Hall"), "routed"), (("Entrance", "Watch"), "stairs")]
)
def test_a_locked_route_or_stairwell_stays_with_its_hand_edits(names, form):
    graph = add("FLOORS")
    graph.undercroft.route_corridors = True
    ops.generate()
    name = "-".join(names)
    before, mesh = placed(graph, name), bpy.data.objects[name].data
    mesh.vertices[0].co.z -= 0.5
    for _ in range(2):
        ops.generate(step="NEXT", edits="LOCK")
        assert (placed(graph, name), bpy.data.objects[name].data) == (before, mesh)
    assert bool(before.flights) == (form == "stairs")


def test_the_offered_fix_routes_the_corridors(tmp_path):
    south = {"size": [5, 5], "transforms": "none", "doors": [{"from": [2, 0], "to": [3, 0]}]}
    graph = import_data(dungeon([{"between": ["a", "b"], "corridors": []}], {"south": south}), tmp_path)
    assert [it.code for it in problems(graph)] == ["cannot-connect"]
    ops.route_corridors()
    ops.generate()
    assert placed(graph, "a-b").form == "routed"


@pytest.mark.parametrize("turn", [0, 0.4])
def test_a_floor_with_slanted_walls_and_a_hole_is_read_however_it_is_turned(turn, tmp_path):
    outline = [[3, 0], [6, 0], [9, 3], [9, 6], [6, 9], [3, 9], [0, 6], [0, 3]]
    data = dungeon("a-b", {"t": {"outline": outline, "holes": [[[3, 3], [6, 3], [6, 5]]]}})
    graph = import_data(data, tmp_path)
    graph.undercroft.templates[0].floor.rotation_euler.z = turn
    read, stated = take_snapshot(graph).spec.templates["t"], parse(data).templates["t"]
    assert (read.ring, read.hole_rings) == (stated.ring, stated.hole_rings)


def test_floor_pieces_end_at_slanted_walls(tmp_path):
    graph = import_data(
        dungeon("a-b", {"t": OCTAGON | {"transforms": ["mirror_rot90"]}}, themes=THEMES), tmp_path
    )
    tiles = [it for it in of_kind("piece", "floor") if it.parent.name == "a" and "floor" in it.name]
    corners = [face[:, :2] for it in tiles for face in world_faces(it)]
    covered = shapely.multipoints(np.concatenate(corners)).convex_hull
    assert (
        covered.symmetric_difference(shapely.Polygon(np.multiply(placed(graph, "a").outline, 2))).area < 0.05
    )


def test_a_recipe_draws_a_graph_for_each_seed_until_it_is_made_editable(tmp_path):
    graph, shapes = add("RECIPE"), set()
    for _ in range(3):
        ops.generate(step="NEXT")
        assert list(rooms(graph)) == [it.id for it in level(graph).rooms if not it.connects]
        shapes.add(frozenset(it.between for it in level(graph).doors))
    assert len(shapes) == 3
    ops.export_spec(filepath=str(tmp_path / "spec.toml"))
    assert load(tmp_path / "spec.toml").recipe
    assert generate(load(tmp_path / "spec.toml")) == (before := level(graph))
    ops.keep_graph()
    ops.generate()
    assert level(graph) == before
    names = list(rooms(graph))
    ops.generate(step="NEXT")
    assert list(rooms(graph)) == names


@pytest.mark.parametrize("edit", ["name", "vertex", "mesh"])
def test_a_new_seed_never_draws_over_an_edit_to_a_recipes_level(edit):
    graph = add("RECIPE")
    if edit == "name":
        select(graph, "goal").room_name = "Throne"
    elif edit == "vertex":
        graph.data.vertices[0].co.x += 1
    else:
        bpy.data.objects["goal"].data.vertices[0].co.z -= 1
    before = {name: it.position for name, it in rooms(graph).items()}
    activate(graph)
    ops.generate(step="NEXT", edits="LOCK")
    assert {name: it.position for name, it in rooms(graph).items()} == before


def test_an_edgar_map_is_imported(tmp_path):
    (tmp_path / "map.yml").write_text(
        "roomsRange: {from: 0, to: 2}\npassages: [[0, 1], [1, 2]]\ndefaultRoomShapes: [{setName: custom}]\n"
        "customRoomDescriptionsSet:\n  roomDescriptions:\n    box:\n"
        "      shape: [[0,0], [0,4], [4,4], [4,0]]\n"
        "      doorMode: !SimpleMode {doorLength: 1, cornerDistance: 1}\n"
    )
    ops.import_edgar(filepath=str(tmp_path / "map.yml"))
    assert sorted(it.name for it in of_kind("room")) == ["0", "1", "2"]


def test_an_edited_upper_floor_or_flight_warns_when_it_no_longer_fits(tmp_path):
    data = dungeon("a-b", {"t": {"size": [7, 7]}}, {"a": {"floors": 2}, "b": {"floor": 1}})
    graph = import_data(data, tmp_path)
    for name in ("a_upper_floor_1", "a_stairs"):
        bpy.data.objects[name].data.vertices[0].co.z -= 0.1
    ops.generate(step="NEXT", edits="LOCK")
    assert problems(graph) == []
    graph.undercroft.wall_height = 3.4
    ops.generate()
    assert [it.code for it in problems(graph)] == ["stale-mesh"]
    graph.undercroft.wall_height = 3.5
    select(graph, "b").floor = 0
    ops.generate()
    assert any("its doorways" in it.message for it in problems(graph))


def test_a_room_that_is_lifted_and_locked_moves_to_that_floor():
    graph = add()
    bpy.data.objects["Vault"].location.z += 3.5
    ops.generate(edits="LOCK")
    assert (rooms(graph)["Vault"].floor, bool(placed(graph, "Crossing-Vault").flights)) == (1, True)
    assert bpy.data.objects["Vault"].location.z == pytest.approx(3.8)


def test_a_key_that_moves_to_another_room_keeps_its_name():
    graph = add()
    for holder, other in (("Vault", "Hall"), ("Hall", "Vault")):
        select(graph, holder).held_keys = "red"
        select(graph, other).held_keys = ""
        ops.generate()
        assert [(it.name, it.parent.name) for it in of_kind("key")] == [("key_red", holder)]
