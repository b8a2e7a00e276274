"""Heights, caves, bridges and kinds of door in the add-on."""

import tomllib

import bpy
import networkx as nx
import pytest

from support.heights import bridged, random_heights
from support.scenes import (
    activate,
    add,
    census,
    import_data,
    level,
    of_kind,
    ops,
    placed,
    problems,
    rooms,
    select,
    world,
)
from support.specs import ROOT, STRAIGHT, dungeon
from undercroft.blender_addon.dungeon.graph.mesh import opened
from undercroft.blender_addon.dungeon.snapshot import take_snapshot
from undercroft.generator import generate, load, parse

pytestmark = pytest.mark.usefixtures("addon")

KEEP = tomllib.loads((ROOT / "examples" / "keep.toml").read_text("utf-8"))


def heights(graph):
    return {it.id: (it.elevation, it.ceiling_height) for it in level(graph).rooms if not it.connects}


def test_the_keep_is_the_same_level_in_blender_and_after_exporting_its_spec(tmp_path):
    graph = import_data(KEEP, tmp_path)
    ops.generate()
    assert level(graph) == generate(parse(KEEP))
    assert problems(graph) == []
    assert world(bpy.data.objects["Arena_anchor"])[2, 3] == pytest.approx(-1.5)
    ops.edit_rooms(action="RAISE", room="Grotto", rise=-1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "keep.blend"))
    ops.export_spec(filepath=str(tmp_path / "again.toml"), pins_level=True)
    assert generate(load(tmp_path / "again.toml"), 9).rooms == level(graph).rooms


@pytest.mark.parametrize("seed", [1, 2, 5])
def test_any_mix_of_heights_survives_the_scene(seed, tmp_path):
    data, expected = random_heights(seed, is_dressed=False)
    graph = import_data(data, tmp_path)
    ops.generate()
    assert level(graph).rooms == expected.rooms


def test_the_panels_set_heights_and_doors():
    graph = add()
    selected = select(graph, "Gallery")
    selected.elevation, selected.ceiling_height, selected.style = -1, 6, "cave"
    selected = select(graph, "Entrance", "Hall")
    selected.door = "gate"
    ops.generate(step="KEEP")
    assert (heights(graph)["Gallery"], placed(graph, "Gallery").style) == ((-1, 6), "cave")
    assert [it["uc_door"] for it in of_kind("door") if "uc_door" in it] == ["gate", "gate"]
    select(graph, "Gallery").has_own_heights = False
    assert (rooms(graph)["Gallery"].elevation, rooms(graph)["Gallery"].ceiling_height) == (None, None)


def test_a_room_keeps_its_theme_when_that_is_renamed():
    graph = add()
    ops.add_starter_kit()
    select(graph, "Gallery").theme = "Store"
    graph.undercroft.themes["Store"].name = "Cellar"
    assert take_snapshot(graph).spec.rooms["Gallery"].theme == "Cellar"


def test_raising_a_room_moves_no_other_and_routes_a_corridor_that_is_too_short(tmp_path):
    data = dungeon("a-b b-c", {"hall": {"size": [6, 6]}, "short": STRAIGHT}, layout={"corridors": "short"})
    graph = import_data(data, tmp_path)
    before = {it: placed(graph, it).outline for it in "abc"}
    ops.edit_rooms(action="RAISE", room="c", rise=1.5)
    ops.edit_rooms(action="CEILING", room="c", rise=2)
    assert {it: placed(graph, it).outline for it in "abc"} == before
    assert (heights(graph)["c"], placed(graph, "b-c").template) == ((1.5, 5.5), "short")
    ops.edit_rooms(action="RAISE", room="c", rise=4)
    assert (heights(graph)["c"], placed(graph, "b-c").template) == ((5.5, 5.5), "routed")
    with pytest.raises(RuntimeError, match="the player needs 2 m"):
        ops.edit_rooms(action="CEILING", room="c", rise=-4)
    shaped, before = level(graph), census()
    ops.generate(step="KEEP")
    assert (level(graph), census(), problems(graph)) == (shaped, before, [])


def test_a_locked_room_keeps_the_heights_that_its_seed_gave_it():
    graph = add()
    graph.undercroft.height_variation = 2
    ops.generate(step="KEEP")
    before = heights(graph)
    name = max(before, key=lambda it: abs(before[it][0]))
    select(graph, name)
    ops.lock_rooms()
    ops.generate(step="NEXT")
    assert heights(graph)[name] == before[name] != (0, 0)
    assert heights(graph) != before


def test_cells_that_are_moved_in_a_floor_mesh_become_a_pit(tmp_path):
    graph = import_data(dungeon("a-b", {"hall": {"size": [7, 7]}}), tmp_path)
    with opened(graph.undercroft.templates[0].floor, write=True) as mesh:
        import bmesh

        cells = [it for it in mesh.faces if all(2 < own < 5 for own in it.calc_center_median()[:2])]
        extruded = bmesh.ops.extrude_face_region(mesh, geom=cells)["geom"]
        bmesh.ops.translate(
            mesh, verts=[it for it in extruded if isinstance(it, bmesh.types.BMVert)], vec=(0, 0, -0.5)
        )
        bmesh.ops.delete(mesh, geom=cells, context="FACES")
    activate(graph)
    ops.generate()
    room = placed(graph, "a")
    assert {it.height for it in room.terraces} == {-1}
    assert [it[2:4] for it in room.slopes] == [(-1, 0)]
    assert problems(graph) == []


def test_a_floor_that_slopes_is_warned_of(tmp_path):
    graph = import_data(dungeon("a-b", {"hall": {"size": [7, 7]}}), tmp_path)
    for vertex in graph.undercroft.templates[0].floor.data.vertices:
        vertex.co.z = 0.4 * (vertex.co.x > 5.5)
    assert [it.code for it in take_snapshot(graph).problems] == ["floor-height"]


def test_bridges_are_one_click_from_a_graph_that_crosses(tmp_path):
    graph = import_data(bridged(nx.complete_graph(5)) | {"layout": {}}, tmp_path)
    assert [it.code for it in problems(graph)] == ["not-planar"]
    ops.route_corridors(bridges=True)
    ops.generate()
    bridges = {it.id: it for it in level(graph).rooms if it.climbs}
    select(graph, *rooms(graph))
    ops.lock_rooms()
    ops.generate(step="NEXT")
    assert bridges == {it.id: it for it in level(graph).rooms if it.climbs} != {}


def test_platforms_keep_their_heights_when_the_cells_change_size(tmp_path):
    balcony = {
        "size": [9, 9],
        "ceiling_height": 7,
        "platforms": {"up": {"outline": [[0, 0], [9, 0], [9, 2], [0, 2]], "height": 2.5}},
    }
    graph = import_data(dungeon("a-b", {"hall": balcony}), tmp_path)
    graph.undercroft.cell_size = 3
    ops.generate()
    assert {it.height for room in level(graph).rooms for it in room.terraces} == {2.5}
