"""Apply Transforms and Set Origin move nothing that is seen, and so does the next level."""

import math

import bpy
import numpy as np
import pytest

from support.gltf import Glb
from support.kits import instances, loose_ridges, road_fill, tiles
from support.scenes import (
    activate,
    add,
    level,
    new_object,
    of_kind,
    ops,
    placed,
    problems,
    wedge_mesh,
    world,
    world_faces,
)
from undercroft.blender_addon.dungeon.graph.mesh import opened


def apply(**parts):
    bpy.ops.object.transform_apply(**parts, isolate_users=True)


STEPS = {
    "all": apply,
    "location": lambda: apply(location=True, rotation=False, scale=False),
    "rotation": lambda: apply(location=False, rotation=True, scale=False),
    "origin to geometry": lambda: bpy.ops.object.origin_set(type="ORIGIN_GEOMETRY"),
    "origin to cursor": lambda: bpy.ops.object.origin_set(type="ORIGIN_CURSOR"),
}


def seen(*objects):
    """The corners of their meshes, and the places of those that are empties."""
    parts = [
        np.concatenate(world_faces(it)) if it.data else world(it)[None, :3, 3]
        for it in objects
        if not it.data or it.data.polygons
    ]
    return np.concatenate(parts)


def turned_room():
    return next(it for it in of_kind("room") if "rot" in it["uc_transform"])


def triggers(folder):
    ops.export_level(filepath=str(folder / "level.glb"))
    points = Glb(folder / "level.glb").triangles("trigger").reshape(-1, 3)
    return np.unique(points.round(2) + 0, axis=0)


@pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)
def test_a_room_stays_where_it_is_with_all_that_hangs_from_it(step, tmp_path):
    graph = add()
    bpy.data.objects["Dungeon"].location = 13, -5, 2
    room = turned_room()
    family = room, *room.children, new_object("chest", wedge_mesh(), room, (1, 2, 0))
    before, place, volumes = seen(*family), placed(graph, room.name), triggers(tmp_path)
    activate(room)
    step()
    origin = world(room)
    assert np.allclose(triggers(tmp_path), volumes, atol=0.011)
    for _ in range(3):
        ops.generate(step="NEXT", edits="LOCK")
        assert placed(graph, room.name) == place
        assert np.allclose(seen(*family), before, atol=1e-3)
        assert np.allclose(world(room), origin, atol=1e-3)
    assert problems(graph) == []
    ops.unlock_rooms()
    ops.generate(step="NEXT", edits="DISCARD")
    assert np.allclose(seen(family[-1])[0], (world(room) @ (1, 2, 0, 1))[:3], atol=1e-3)
    assert ops.generate(step="NEXT") == {"FINISHED"}


def test_a_room_that_was_edited_moved_and_applied_is_locked_at_its_new_place():
    graph = add()
    vault = bpy.data.objects["Vault"]
    vault.data.vertices[0].co.z -= 1
    vault.location.x += 40
    vault.rotation_euler.z += math.pi / 2
    before = seen(vault, *vault.children)
    activate(vault)
    apply()
    ops.generate(edits="LOCK")
    corners = np.array(placed(graph, "Vault").outline) * 2
    assert np.allclose(seen(vault, *vault.children), before, atol=1e-3)
    assert np.allclose(
        (corners.min(axis=0), corners.max(axis=0)),
        (before.min(axis=0)[:2], before.max(axis=0)[:2]),
        atol=0.16,
    )


def delete_a_vertex(obj):
    """That gives the other vertices new numbers."""
    with opened(obj, write=True) as mesh:
        mesh.verts.remove(next(iter(mesh.verts)))


@pytest.mark.parametrize("shift", [0, 40])
def test_a_remodeled_room_stays_when_its_transform_is_applied(shift):
    graph = add()
    delete_a_vertex(vault := bpy.data.objects["Vault"])
    vault.location.x += shift
    before, (x, y) = seen(vault, *vault.children), placed(graph, "Vault").offset
    activate(vault)
    apply()
    ops.generate(edits="LOCK")
    assert placed(graph, "Vault").offset == (x + shift / 2, y)
    assert np.allclose(seen(vault, *vault.children), before, atol=1e-3)


def test_a_remodeled_module_stays_when_its_transform_is_applied():
    road_fill()
    pin = instances()[4, 3, 0]
    pin.data = pin.data.copy()
    delete_a_vertex(pin)
    before = seen(pin)
    activate(pin)
    apply()
    ops.generate(step="NEXT")
    assert instances()[4, 3, 0] == pin
    assert np.allclose(seen(pin), before, atol=1e-3)


def test_applying_a_dressed_rooms_transform_edits_nothing():
    graph = add()
    ops.add_starter_kit()
    ops.generate()
    room, layout = turned_room(), level(graph)
    before = seen(*room.children)
    activate(room)
    apply()
    ops.generate()
    assert level(graph) == layout
    assert np.allclose(seen(*room.children), before, atol=1e-3)


@pytest.mark.parametrize("is_everything", [False, True], ids=["the root", "everything"])
def test_applying_the_levels_transform_moves_no_room_and_no_marker(is_everything):
    graph = add("FLOORS")
    root, layout = graph.undercroft.root, level(graph)
    root.location, root.rotation_euler.z = (31, 7, 0), 0.4
    objects = root.children_recursive
    before = seen(*objects)
    activate(root, *objects * is_everything)
    apply()
    ops.generate(edits="LOCK" if is_everything else "REFUSE")
    assert level(graph).rooms == layout.rooms
    assert np.allclose(seen(*objects), before, atol=2e-3)


@pytest.mark.parametrize("modifier", [None, "EDGE_SPLIT"])
@pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)
def test_a_module_pins_the_cell_that_it_stands_in(step, modifier):
    fill = road_fill(generate=False)
    for piece in fill.undercroft_fill.kit.objects if modifier else ():
        piece.modifiers.new("modifier", modifier)
    ops.generate()
    cell, tile = next((cell, it) for cell, it in tiles(fill).items() if it[1] != "identity" and cell[0] > 1)
    pin = instances()[cell]
    pin.data = pin.data.copy()
    before = seen(pin)
    activate(pin)
    step()
    for _ in range(2):
        ops.generate(step="NEXT")
        assert (instances()[cell], tiles(fill)[cell], loose_ridges(fill)) == (pin, tile, [])
        assert np.allclose(seen(pin), before, atol=1e-3)


@pytest.mark.parametrize("pins_after", [False, True])
def test_pins_stay_when_the_fills_transform_is_applied(pins_after):
    fill = road_fill()
    fill.location, fill.rotation_euler.z = (30, 4, 0), 0.3
    pin, tile = instances()[2, 2, 0], tiles(fill)[2, 2, 0]
    places = [world(it)[:3, 3] for _, it in sorted(instances().items())]
    for step in [(pin, ops.pin_modules), (fill, apply)][:: -1 if pins_after else 1]:
        activate(step[0])
        step[1]()
    ops.generate(step="NEXT")
    assert (instances()[2, 2, 0], tiles(fill)[2, 2, 0], problems(fill)) == (pin, tile, [])
    assert np.allclose([world(it)[:3, 3] for _, it in sorted(instances().items())], places, atol=1e-3)


def test_a_pin_keeps_its_scale_and_its_parent_when_it_snaps_to_another_cell():
    fill = road_fill()
    pin, group = instances()[0, 0, 0], new_object("group", None, fill, (1, 0, 0))
    pin.parent, pin.location, pin.scale.z = group, (4.2, 3.1, 0), 2
    ops.generate()
    fill.undercroft_fill.size = 7, 5, 1
    ops.generate(step="NEXT")
    assert (instances()[2, 1, 0], pin.parent, pin.scale.z) == (pin, group, pytest.approx(2))
    assert world(pin)[:3, 3] == pytest.approx((5, 3, 0))
