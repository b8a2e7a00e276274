import bpy
import pytest

from support.scenes import activate, add, level, ops, placed, problems, rooms, select
from undercroft.blender_addon.dungeon import overlay as marks
from undercroft.blender_addon.dungeon.graph import selection
from undercroft.blender_addon.dungeon.graph.mesh import read_graph
from undercroft.blender_addon.ui import state


def editing(*names, preset="LINEAR"):
    graph = add(preset)
    ops.edit_graph()
    select(graph, *names)
    return graph


def neighbors(graph, name):
    ends = [{link.a.name, link.b.name} for link in read_graph(graph).connections]
    return {other for pair in ends if name in pair for other in pair} - {name}


@pytest.mark.parametrize("preset", ["LINEAR", "HUB", "LOOPS"])
def test_a_preset_comes_generated_and_rerolls(preset):
    graph = add(preset)
    assert problems(graph) == []
    assert not state.status_of(graph).is_out_of_date
    assert all(bpy.data.objects[name].data.polygons for name in rooms(graph))
    levels = {level(graph).rooms for _ in range(5) if ops.generate(step="NEXT")}
    assert len(levels) == 5


def test_extruding_adds_a_plain_connected_room_and_the_original_keeps_its_data():
    graph = editing("Vault")
    bpy.ops.mesh.extrude_vertices_move(TRANSFORM_OT_translate={"value": (-8, 0, 0)})
    found = rooms(graph)
    assert (found["Vault"].role, found["Room 9"].role) == ("treasure", "")
    assert neighbors(graph, "Room 9") == {"Vault"}
    ops.generate()
    assert placed(graph, "Room 9")


def test_a_duplicate_keeps_the_data_under_a_new_name_but_is_no_second_start():
    graph = editing("Vault")
    graph.data.undercroft.tags = "small, damp"
    select(graph, "Vault", "Entrance")
    bpy.ops.mesh.duplicate_move(TRANSFORM_OT_translate={"value": (0, 20, 0)})
    found = rooms(graph)
    assert (found["Vault 2"].role, found["Vault 2"].tags) == ("treasure", ("small", "damp"))
    assert [name for name, room in found.items() if room.role == "start"] == ["Entrance"]
    assert neighbors(graph, "Vault") == {"Crossing"}


def test_subdividing_puts_a_room_between_and_both_halves_keep_the_passage():
    graph = editing("Market")
    bpy.ops.mesh.delete(type="VERT")  # Leaves a hole in the mesh's memory, which the new vertex takes.
    select(graph, "Approach", "Lair").passage = "DIRECT"
    bpy.ops.mesh.subdivide()
    assert neighbors(graph, "Room 9") == {"Approach", "Lair"}
    assert rooms(graph)["Lair"].role == "goal"
    assert [it.corridors for it in read_graph(graph).connections if "Room 9" in (it.a.name, it.b.name)] == [
        set()
    ] * 2


def test_fill_merge_and_delete_change_the_graph_and_leave_other_rooms_alone():
    graph = editing("Hall", "Vault")
    before = {name: (room.number, room.role) for name, room in rooms(graph).items()}
    bpy.ops.mesh.edge_face_add()
    assert "Vault" in neighbors(graph, "Hall")
    select(graph, "Crossing", "Approach")
    bpy.ops.mesh.merge(type="CENTER")
    select(graph, "Market")
    bpy.ops.mesh.delete(type="VERT")
    ops.edit_graph()
    after = {name: (room.number, room.role) for name, room in rooms(graph).items()}
    assert len(after) == 6
    assert after.items() <= before.items()
    ops.generate()
    assert "Market" not in bpy.data.objects


def test_the_panel_edits_several_rooms_at_once():
    graph = editing("Hall", "Gallery")
    shown = graph.data.undercroft
    assert shown.room_name == ""
    shown.role, shown.any_template = "shop", False
    ops.toggle_template(template="Cross", alone=True)
    ops.toggle_template(template="T")
    ops.toggle_template(template="Cross")
    shown.room_name = "Market"
    assert (shown.role, shown.any_template) == ("shop", False)
    ops.generate()
    assert {(it.role, it.template) for it in (placed(graph, "Market 2"), placed(graph, "Market 3"))} == {
        ("shop", "T")
    }


def test_connections_can_be_doors_or_chosen_corridors():
    graph = editing("Entrance", "Hall")
    graph.data.undercroft.passage = "DIRECT"
    select(graph, "Approach", "Lair").passage = "CORRIDOR"
    ops.toggle_template(template="Bend", on_connections=True, alone=True)
    assert select(graph, *rooms(graph)).passage == "MIXED"
    ops.generate()
    assert ("Entrance", "Hall") in [door.between for door in level(graph).doors]
    assert placed(graph, "Approach-Lair").template == "Bend"


def test_corridor_templates_never_become_rooms_when_corridors_are_off():
    graph = add()
    graph.undercroft.use_corridors = False
    for _ in range(5):
        ops.generate(step="NEXT")
        assert {room.template for room in level(graph).rooms} <= {"Square", "Rectangle", "L", "T", "Cross"}


def test_giving_another_room_the_start_role_moves_the_start_and_the_main_path():
    graph = editing("Market")
    graph.data.undercroft.role = "start"
    assert rooms(graph)["Entrance"].role == ""
    assert len(read_graph(graph).main_path) == 4


def test_clicking_a_room_in_the_level_selects_it_for_the_panel():
    graph = add()
    activate(bpy.data.objects["Vault"])
    graph.data.undercroft.room_name = "Tom's <vault> " + "é" * 200
    ops.generate()
    name = list(rooms(graph))[5]
    assert name.startswith("Tom's <vault> éé")
    assert bpy.context.active_object["uc_room"] == name


def test_the_room_list_selects_a_room():
    graph = editing()
    bpy.context.window_manager.undercroft.listed_room = 3
    assert [name for name, room in rooms(graph).items() if room.selected] == ["Market"]
    assert bpy.context.window_manager.undercroft.listed_room == 3


def test_a_problem_is_listed_marked_and_selects_its_room():
    graph = editing("Gallery", "Market")
    bpy.ops.mesh.delete(type="EDGE_FACE")
    with pytest.raises(RuntimeError, match='Nothing connects "Market"'):
        ops.generate()
    ops.show_problem(index=0)
    assert [name for name, room in rooms(graph).items() if room.selected] == ["Market"]
    drawn = marks.marks_of(graph, selection.shown_selection(bpy.context), state.status_of(graph))
    assert {label.text for label in drawn.labels if label.color == marks.ERROR} == {"Market"}


def test_the_level_follows_the_graph_as_it_is_seen():
    graph = add()
    graph.rotation_euler.z = 3.14159
    ops.generate()
    assert placed(graph, "Lair").offset[0] < placed(graph, "Entrance").offset[0] - 15
