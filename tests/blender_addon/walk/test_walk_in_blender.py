"""Walking a level in the scene, with the artist's props and edits."""

import bpy
import pytest

from support.gltf import Glb
from support.scenes import (
    activate,
    add,
    box_mesh,
    census,
    import_data,
    level,
    new_object,
    of_kind,
    ops,
    world,
)
from support.specs import dungeon
from undercroft.blender_addon.levels.source import level_source_of
from undercroft.blender_addon.ui import state

HALLS = dungeon("a-b b-c", {"hall": {"size": [6, 6]}}, {"a": {"role": "start", "keys": ["gold"]}})


def generated(data, folder):
    graph = import_data(data, folder)
    ops.generate()
    return graph


def walk(graph):
    ops.walk()
    return [it.warning.message for it in state.status_of(graph).walked.blocked]


def crate_in(door, size=(3, 1, 1)):
    return new_object("crate", box_mesh(size), door, (0, -0.7, 0))


def test_a_walk_changes_nothing_and_shows_the_floor(tmp_path):
    graph, before = generated(HALLS, tmp_path), census()
    assert (walk(graph), census()) == ([], before)
    reached, cut_off = state.status_of(graph).walked.floors
    assert (len(reached) > 3, len(cut_off)) == (True, 0)


def test_a_prop_in_a_door_is_named_and_a_click_selects_it(tmp_path, capfd):
    graph = generated(HALLS, tmp_path)
    crate = crate_in(bpy.data.objects["door_a_to_b"])
    (message,) = walk(graph)
    assert ('door from "a" to "b"' in message, '"crate" rises 1 m' in message) == (True, True)
    assert len(state.status_of(graph).walked.floors[1])
    ops.show_blocked_way(index=0)
    assert bpy.context.selected_objects == [crate]
    capfd.readouterr()
    ops.export_level(filepath=str(tmp_path / "level.glb"))
    assert message in capfd.readouterr().out


def test_a_prop_that_does_not_collide_blocks_nothing(tmp_path):
    graph = generated(HALLS, tmp_path)
    crate_in(bpy.data.objects["door_a_to_b"])["uc_collision"] = "none"
    assert walk(graph) == []


def test_a_key_that_is_moved_out_of_reach_is_named(tmp_path):
    graph = generated(HALLS, tmp_path)
    (key,) = of_kind("key")
    key.location.z = 5
    (message,) = walk(graph)
    assert 'key "gold"' in message


def test_a_result_goes_stale_when_the_level_changes_and_not_on_a_click(tmp_path):
    graph = generated(HALLS, tmp_path)
    crate = crate_in(bpy.data.objects["door_a_to_b"])
    world(crate)
    walk(graph)
    ops.show_blocked_way(index=0)
    world(crate)
    assert not state.status_of(graph).walked.is_stale
    crate.location.y -= 3
    world(crate)
    assert state.status_of(graph).walked.is_stale


@pytest.mark.parametrize(("setting", "value"), [("location", (0, 0, 1)), ("scale", (-0.3, -0.3, 0))])
def test_a_room_that_leaves_its_doors_behind_is_named(tmp_path, setting, value):
    graph = generated(HALLS, tmp_path)
    room = bpy.data.objects["c"]
    setattr(room, setting, [old + change for old, change in zip(getattr(room, setting), value, strict=True)])
    ops.generate(edits="LOCK")
    assert [it.rooms for it in state.status_of(graph).met if it.code == "parted-room"] == [("c",)]
    (message,) = walk(graph)
    assert 'door from "b" to "c"' in message


def test_the_player_in_the_panel_is_the_specs(tmp_path):
    graph = generated(HALLS | {"player": {"radius": 0.9}}, tmp_path)
    assert len(walk(graph)) == 2
    graph.undercroft.player.radius = 0.4
    assert walk(graph) == []
    assert level_source_of(graph).stated_spec()[0].to_dict()["player"] == {"radius": 0.4}


@pytest.mark.parametrize("seed", range(4))
def test_doors_and_anchors_avoid_the_props_of_a_template(tmp_path, seed):
    graph = import_data(HALLS | {"seed": seed}, tmp_path)
    floor = graph.undercroft.templates[0].floor
    # The floor is in cells. Shelves line two walls, and a table stands in the middle.
    for size, spot in (((6, 0.8, 1), (3, 0.4, 0)), ((0.8, 6, 1), (0.4, 3, 0)), ((1, 1, 0.4), (3, 3, 0))):
        new_object("furniture", box_mesh(size), floor, spot)
    ops.generate()
    assert walk(graph) == []


def test_a_new_prop_keeps_the_layout_unless_it_blocks_a_door(tmp_path):
    graph = generated(HALLS, tmp_path)
    floor, before = graph.undercroft.templates[0].floor, level(graph)
    new_object("rug", box_mesh((6, 6, 0.02)), floor, (3, 3, 0))
    ops.generate()
    assert level(graph) == before
    door, hall = bpy.data.objects["door_a_to_b"], bpy.data.objects["a"]
    x, y, _ = hall.matrix_world.inverted() @ door.matrix_world.translation
    new_object("crate", box_mesh((1.5, 1.5, 1)), floor, (3 + x / 2, 3 + y / 2, 0))
    ops.generate()
    assert (level(graph) != before, walk(graph)) == (True, [])


def test_a_fill_is_walked_between_its_anchors():
    ops.add_fill(preset="MEADOW")
    fill = bpy.context.active_object
    assert (walk(fill), state.status_of(fill).walked.stops) == ([], 0)
    for kind, spot in (("spawn", (1, 1, 0)), ("goal", (1, 1, 30))):
        new_object(kind, None, fill, spot)["uc_kind"] = kind
    activate(fill)
    assert any("goal" in it for it in walk(fill))


def test_a_ladder_stays_a_node_of_its_own_in_a_merged_level(tmp_path):
    generated(dungeon([{"between": ["a", "b"], "stairs": "shaft"}], rooms={"b": {"floor": 1}}), tmp_path)
    bpy.context.active_object.undercroft.export.merge = "room"
    ops.export_level(filepath=str(tmp_path / "level.glb"))
    assert len(Glb(tmp_path / "level.glb").triangles("ladder"))


def test_without_a_level_there_is_nothing_to_walk():
    add()
    for obj in of_kind("level"):
        bpy.data.objects.remove(obj)
    with pytest.raises(RuntimeError, match="Generate a level first"):
        ops.walk()
