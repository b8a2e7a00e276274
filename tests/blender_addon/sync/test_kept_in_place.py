"""What is kept stays where the artist put it while the level changes around it."""

import bpy
import numpy as np
import pytest

from support.kits import instances, road_fill
from support.scenes import activate, add, import_data, new_object, of_kind, ops, select, wedge_mesh, world
from undercroft.blender_addon.ui import state


def test_a_locked_room_that_hangs_from_another_room():
    add()
    hall, lair = bpy.data.objects["Hall"], bpy.data.objects["Lair"]
    activate(hall, lair)
    bpy.ops.object.parent_set()
    place = world(hall)
    for _ in range(3):
        ops.generate(step="NEXT", edits="LOCK")
        assert (hall.parent, np.allclose(world(hall), place, atol=1e-3)) == (lair, True)


def test_an_edited_prop_whose_source_gets_a_parent_that_then_changes():
    floor = add().undercroft.templates[0].floor
    crate, lid = (
        new_object("crate", wedge_mesh(), floor, (1, 1, 0)),
        new_object("lid", wedge_mesh(), floor, (1, 1, 1)),
    )
    ops.generate()
    kept = next(it for it in of_kind("prop") if it.data == lid.data)
    kept.location.z += 0.5
    place, kept["loot"] = world(kept), 3
    ops.generate(edits="LOCK")
    lid.parent, lid.location = crate, (0, 0, 1)
    for number in range(2):
        crate["weight"] = number
        ops.generate()
        assert (kept.parent["weight"], np.allclose(world(kept), place, atol=1e-4)) == (number, True)


def test_an_edited_wall_when_a_neighbor_comes_to_share_it(tmp_path):
    theme = {"floor": ["floor"], "wall": ["wall"], "doorway": ["doorway"]}
    data = {
        "templates": {"cell": {"size": [4, 4]}},
        "rooms": {"first": {}, "own": {}},
        "connections": [["first", "own"]],
        "layout": {"corridors": []},
        "themes": {"plain": theme},
    }
    graph = import_data(data, tmp_path)
    # A wall between two rooms belongs to the first, until the other gets a theme of its own.
    walls = [it for it in bpy.data.objects["first"].children if it.name.endswith("_wall")]
    for wall in walls:
        wall.color = 1, 0, 0, 1
    ops.generate(edits="LOCK")
    count = len(of_kind("piece"))
    graph.undercroft.themes.add().name = "goal"
    graph.undercroft.themes["goal"].roles = "goal"
    select(graph, "own").role = "goal"
    ops.generate()
    assert ({it.parent.name for it in walls if it.parent}, len(of_kind("piece"))) == ({"first"}, count)
    assert state.status_of(graph).met == []


def test_a_pins_nudge_tilt_and_scale_when_the_cells_change_size():
    fill = road_fill()
    pin = instances()[1, 1, 0]
    pin.location.z, pin.scale.z, pin.rotation_euler.x = 0.2, 2, 0.1
    ops.generate()
    place = world(pin)
    fill.undercroft_fill.cell_height = 3
    ops.generate()
    assert np.allclose(world(pin), place, atol=1e-4)


def test_what_is_set_aside_stays_where_it_stood_when_its_room_moves():
    graph = add()
    graph.undercroft.ceilings = True
    ops.generate()
    ceiling = of_kind("ceiling")[0]
    ceiling["note"], room = "mine", ceiling.parent
    place, room_place = world(ceiling), world(room)
    graph.undercroft.ceilings = False
    ops.generate(step="NEXT")
    assert ceiling.parent is None and not np.allclose(world(room), room_place)
    assert np.allclose(world(ceiling), place, atol=1e-4)


def test_a_bent_pin_until_its_own_cell_changes():
    fill = road_fill((4, 4, 1), generate=False)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=4, y_subdivisions=4, size=8, location=(4, 4, 0))
    fill.undercroft_fill.volume, fill.undercroft_fill.target = (
        "surface",
        (ground := bpy.context.active_object),
    )
    ops.generate()
    (pin := instances()[0, 0, 0]).data.vertices[0].co.z += 0.3
    for vertex, parent, codes in ((-1, fill, []), (0, None, ["set-aside"])):
        ground.data.vertices[vertex].co.z += 0.2
        ground.data.update()
        ops.generate()
        assert (pin.parent, [it.code for it in state.status_of(fill).met]) == (parent, codes)


@pytest.mark.parametrize("chunk", [0, 2])
def test_a_modules_light_that_was_deleted(chunk):
    fill = road_fill((3, 3, 1), generate=False)
    for piece in fill.undercroft_fill.kit.objects[:]:
        new_object("lamp", bpy.data.lights.new("lamp", "POINT"), piece, collection=fill.undercroft_fill.kit)
    fill.undercroft_fill.chunk = chunk
    ops.generate()

    def lamps():
        return [it for it in fill.children_recursive if it.type == "LIGHT" and it.users_collection]

    activate(lamps()[0])
    bpy.ops.object.delete()
    ops.generate()
    assert len(lamps()) == 8


def test_a_deleted_child_of_a_prop_whose_copy_is_replaced():
    graph = add()
    graph.undercroft.ceilings = True
    table = new_object("table", wedge_mesh(), graph.undercroft.templates[0].floor, (1, 1, 0))
    new_object("candle", None, table)
    ops.generate()
    activate(next(it for it in of_kind("prop") if not it.data))
    bpy.ops.object.delete()
    ops.generate(edits="LOCK")
    count = len(of_kind("prop"))
    table.visible_shadow = graph.undercroft.ceilings = False
    for _ in range(2):
        ops.generate()
        assert len(of_kind("prop")) == count
