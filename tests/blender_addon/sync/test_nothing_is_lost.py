import math

import bpy
import numpy as np
import pytest
import shapely

from support.scenes import (
    activate,
    add,
    census,
    exported,
    level,
    new_object,
    ops,
    placed,
    problems,
    rooms,
    select,
    wedge_mesh,
    world,
    world_faces,
)
from undercroft import blender_addon
from undercroft.blender_addon.dungeon.building.generation import begin_dungeon
from undercroft.blender_addon.ui import state, watch
from undercroft.generator.common.steps import finished


def obj(name):
    return bpy.data.objects[name]


def dent(name):
    obj(name).data.vertices[0].co.z -= 0.25
    return np.concatenate(world_faces(obj(name)))


def reopen(folder):
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "saved.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.open_mainfile(filepath=str(folder / "saved.blend"))
    return obj("Dungeon Graph")


def with_statues(graph):
    for template in graph.undercroft.templates[:5]:
        template.transforms = "all"
        new_object(f"statue {template.name}", wedge_mesh(), template.floor, (3, 3, 0))
    ops.generate()


def statue_of(name):
    return next((it for it in obj(name).children if it["uc_kind"] == "prop" and it.users_collection), None)


def test_rerolling_leaks_nothing_and_leaves_other_objects_alone():
    new_object("mine", wedge_mesh())
    graph = add("LOOPS")
    graph.undercroft.ceilings = True
    with_statues(graph)
    before = census()
    for _ in range(6):
        ops.generate(step="REROLL")
    graph.undercroft.seed = 1
    ops.generate()
    assert census() == before


def test_material_edits_last():
    graph = add()
    floor = bpy.data.materials["Floor"]
    floor.name, floor.diffuse_color = "Flagstones", (1, 0, 0, 1)
    graph.undercroft.materials["Trim"].material = trim = bpy.data.materials.new("Brass")
    assert obj("Hall").data.materials[2] == trim
    obj("Hall").data.materials[1] = moss = bpy.data.materials.new("Moss")
    ops.generate(step="NEXT")
    assert obj("Hall").data.materials[:] == [floor, moss, trim]
    assert obj("Gallery").data.materials[:] == [floor, bpy.data.materials["Wall"], trim]


def test_a_rooms_name_modifiers_properties_and_children_follow_it():
    graph = add()
    select(graph, "Hall")
    ops.toggle_template(template="L", alone=True)
    ops.generate()
    hall = obj("Hall")
    hall.name, hall["music"] = "My Hall", "drone"
    hall.modifiers.new("bevel", "BEVEL")
    corner = np.array(placed(graph, "Hall").outline[0]) * 2
    chest = new_object("chest", wedge_mesh(), location=(*corner, 1))
    activate(chest, hall)
    bpy.ops.object.parent_set()
    handedness = set()
    for _ in range(8):
        ops.generate(step="NEXT")
        room = placed(graph, "Hall")
        handedness.add("mirror" in room.transform)
        assert min(math.dist(world(chest)[:2, 3] / 2, it) for it in room.outline) < 1e-3
        assert np.linalg.det(world(chest)) == pytest.approx(1)
    assert handedness == {True, False}
    assert (hall.name, hall["music"], len(hall.modifiers)) == ("My Hall", "drone", 1)


def test_children_of_a_removed_room_stay_where_they_are():
    graph = add()
    chest = new_object("chest", wedge_mesh(), obj("Vault_anchor"), (1, 0, 0))
    before = world(chest)
    ops.edit_graph()
    select(graph, "Vault")
    bpy.ops.mesh.delete(type="VERT")
    ops.generate()
    assert np.allclose(world(chest), before, atol=1e-4)
    assert '"chest"' in state.status_of(graph).problems[0].message


def test_a_duplicate_of_a_room_is_the_artists_own():
    add()
    activate(obj("Hall"))
    bpy.ops.object.duplicate(linked=True)
    copy = bpy.context.active_object
    before = np.concatenate(world_faces(copy))
    ops.generate(step="NEXT")
    assert np.array_equal(np.concatenate(world_faces(copy)), before)


def delete(thing):
    activate(thing)
    bpy.ops.object.delete()


EDITS = {
    "vertex": lambda: dent("Hall"),
    "uv": lambda: setattr(obj("Hall").data.uv_layers[0].uv[0], "vector", (9, 9)),
    "face material": lambda: setattr(obj("Hall").data.polygons[0], "material_index", 1),
    "paint": lambda: obj("Hall").data.color_attributes.new("dirt", "BYTE_COLOR", "POINT"),
    "moved": lambda: setattr(obj("Hall").location, "z", 1),
    "anchor moved": lambda: setattr(obj("Hall_anchor").location, "x", 1),
    "prop moved": lambda: setattr(statue_of("Hall").location, "z", 1),
    "prop modifier": lambda: statue_of("Hall").modifiers.new("bevel", "BEVEL"),
    "prop deleted": lambda: delete(statue_of("Hall")),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_a_hand_edit_is_never_discarded_unasked(edit):
    graph = add()
    with_statues(graph)
    edit()
    before = level(graph)
    with pytest.raises(RuntimeError, match='Hand edits to "Hall" would be lost'):
        ops.generate(step="NEXT")
    assert (level(graph), graph.undercroft.seed) == (before, 1)
    ops.generate(step="NEXT", edits="DISCARD")
    assert ops.generate(step="NEXT") == {"FINISHED"}


def test_looking_selecting_and_saving_are_not_hand_edits(tmp_path):
    with_statues(add())
    activate(obj("Hall"))
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.object.mode_set(mode="OBJECT")
    obj("Lair").hide_set(True)
    obj("Dungeon").location.x = 30
    exported(tmp_path)
    graph = reopen(tmp_path)
    problems(graph)
    assert not state.status_of(graph).is_out_of_date
    assert ops.generate(step="NEXT") == {"FINISHED"}


@pytest.mark.parametrize("name", ["Crossing", "Gallery-Crossing"])
def test_a_locked_room_keeps_its_hand_edits_through_rerolls_and_reopening(tmp_path, name):
    graph = add()
    edited, before, others = dent(name), placed(graph, name), set()
    doors = [door for door in level(graph).doors if name in door.between]
    ops.generate(step="NEXT", edits="LOCK")
    graph = reopen(tmp_path)
    for _ in range(4):
        ops.generate(step="NEXT")
        assert placed(graph, name) == before
        assert [door for door in level(graph).doors if name in door.between] == doors
        assert np.allclose(np.concatenate(world_faces(obj(name))), edited, atol=1e-4)
        others.add(placed(graph, "Lair"))
    assert len(others) == 4
    assert state.status_of(graph).problems == []
    activate(obj(name))
    ops.unlock_rooms()
    with pytest.raises(RuntimeError, match="Hand edits"):
        ops.generate()


def test_a_locked_rooms_moved_and_deleted_props_stay_so():
    graph = add()
    with_statues(graph)
    statue_of("Hall").location.z = 1.5
    delete(statue_of("Lair"))
    activate(obj("Hall"), obj("Lair"))
    ops.lock_rooms()
    for _ in range(2):
        ops.generate(step="NEXT")
        assert statue_of("Hall").location.z == 1.5
        assert statue_of("Lair") is None


def test_a_moved_room_is_locked_at_its_new_place_on_the_grid():
    graph = add()
    vault = obj("Vault")
    vault.location.x += 40.3
    vault.rotation_euler.z += math.radians(80)
    target = vault.location.copy()
    dent("Vault")
    ops.generate(edits="LOCK")
    assert (vault.location - target).length < 1.5
    floor = shapely.Polygon(np.array(placed(graph, "Vault").outline) * 2)
    built = shapely.union_all([shapely.MultiPoint(face).convex_hull for face in world_faces(vault)])
    assert built.buffer(0.01).contains(floor)
    assert floor.buffer(0.16, join_style="mitre").contains(built)
    assert state.status_of(graph).problems == []


def test_impossible_locks_are_explained():
    add()
    obj("Lair").location.x += 400
    activate(obj("Lair"), obj("Entrance"))
    ops.lock_rooms()
    with pytest.raises(RuntimeError, match=r'"Entrance" and "Lair" are locked \d+ cells apart'):
        ops.generate()


def test_a_kept_mesh_that_lacks_a_new_doorway_is_pointed_out():
    graph = add()
    dent("Vault")
    ops.edit_graph()
    select(graph, "Vault")
    bpy.ops.mesh.extrude_vertices_move(TRANSFORM_OT_translate={"value": (-8, 0, 0)})
    ops.generate(edits="LOCK")
    (warning,) = state.status_of(graph).problems
    assert (warning.rooms, "doorways" in warning.message) == (("Vault",), True)


def test_an_edited_room_that_left_the_graph_is_set_aside():
    graph = add()
    edited = dent("Vault")
    ops.edit_graph()
    select(graph, "Vault")
    bpy.ops.mesh.delete(type="VERT")
    ops.generate(edits="LOCK")
    assert obj("Vault").parent is None
    assert np.allclose(np.concatenate(world_faces(obj("Vault"))), edited, atol=1e-4)


@pytest.mark.parametrize("doomed", ["Hall", "Dungeon", "everything"])
def test_what_was_deleted_of_the_level_is_built_again(doomed):
    add()
    before = census()
    activate(*(bpy.data.collections["Dungeon Level"].objects if doomed == "everything" else [obj(doomed)]))
    bpy.ops.object.delete()
    ops.generate()
    assert census() == before
    assert sorted(bpy.context.scene.objects.keys()) == before["objects"]


def test_a_search_that_is_dropped_leaves_the_scene_as_it_was():
    graph = add("LOOPS")
    dent("Hall")
    before = census(), level(graph)
    finished(begin_dungeon(graph, 99, "LOCK").solve())
    assert (census(), level(graph), graph.undercroft.seed, rooms(graph)["Hall"].pin) == (*before, 1, None)


def test_one_generation_is_one_undo_step():
    first = level(add())
    bpy.ops.ed.undo_push()
    before = np.concatenate(world_faces(obj("Hall")))
    ops.generate("EXEC_DEFAULT", True, step="NEXT")
    second = level(obj("Dungeon Graph"))
    bpy.ops.ed.undo()
    assert (level(obj("Dungeon Graph")), obj("Dungeon Graph").undercroft.seed) == (first, 1)
    assert np.array_equal(np.concatenate(world_faces(obj("Hall"))), before)
    bpy.ops.ed.redo()
    assert level(obj("Dungeon Graph")) == second != first
    ops.generate(step="PREVIOUS")
    assert level(obj("Dungeon Graph")) == first


def test_everything_can_be_renamed():
    graph = add()
    for index, block in enumerate([*bpy.data.objects, *bpy.data.collections, *bpy.data.materials]):
        block.name = f"x{index}"
    before = census()
    ops.generate(step="NEXT")
    assert level(graph).seed == 2
    assert census() | {"meshes": []} == before | {"meshes": []}


def test_two_dungeons_and_a_duplicated_graph_each_have_their_own_level():
    first, second = add("LINEAR"), add("HUB")
    activate(first)
    bpy.ops.object.duplicate()
    third = bpy.context.active_object
    third.location.y += 300
    before = level(first), level(second), np.concatenate(world_faces(obj("Hall")))
    ops.generate(step="NEXT")
    assert (level(first), level(second), level(third).seed) == (*before[:2], 2)
    assert np.array_equal(np.concatenate(world_faces(obj("Hall"))), before[2])
    assert len({round(it.undercroft.root.location.y) for it in (first, second, third)}) == 3
    activate(obj("Hub"))
    ops.generate(step="NEXT")
    assert (level(first).seed, level(second).seed) == (1, 2)


def test_a_file_saved_while_the_addon_is_off_loses_nothing(tmp_path):
    before = level(add())
    blender_addon.unregister()
    try:
        reopen(tmp_path)
        assert obj("Hall").data.polygons
        assert obj("Hall").data.materials[0].name == "Floor"
        graph = reopen(tmp_path)
    finally:
        blender_addon.register()
    ops.generate()
    assert level(graph) == before


def test_a_dungeon_from_a_newer_release_is_left_alone():
    add().undercroft.version += 1
    with pytest.raises(RuntimeError, match="newer Undercroft"):
        ops.generate()


def settle():
    """What Blender's timer does in a window."""
    bpy.context.view_layer.update()
    while watch.tick():
        pass


def test_live_update_follows_edits_but_waits_for_hand_edits_and_ignores_locks():
    graph = add()
    graph.undercroft.live_update = True
    graph.undercroft.seed = 5
    settle()
    before = level(graph)
    assert before.seed == 5
    activate(obj("Hall"))
    ops.lock_rooms()
    settle()
    assert level(graph) == before
    dent("Lair")
    graph.undercroft.seed = 6
    graph.update_tag()
    settle()
    assert level(graph) == before
    assert [it.code for it in state.status_of(graph).problems] == ["hand-edits"]
