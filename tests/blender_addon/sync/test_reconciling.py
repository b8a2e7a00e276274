"""A new level touches only what differs, and follows its sources."""

from contextlib import contextmanager

import bpy
import numpy as np
import pytest

from support.gltf import Glb
from support.kits import add_posts, instances, loose_ridges, new_collection, road_fill, tiles
from support.scenes import (
    activate,
    add,
    census,
    new_object,
    of_kind,
    ops,
    problems,
    wedge_mesh,
    world,
    world_faces,
)
from undercroft.blender_addon.ui import checking, state, watch


def dressed():
    graph = add()
    ops.add_starter_kit()
    ops.generate()
    return graph


def furnished():
    graph = add()
    graph.undercroft.ceilings, graph.undercroft.door = True, new_object("gate", wedge_mesh())
    for template in graph.undercroft.templates[:5]:
        template.transforms = "all"
        statue = new_object("statue", wedge_mesh(), template.floor, (3, 3, 0))
        statue.modifiers.new("bevel", "BEVEL")
        new_object("lamp", bpy.data.lights.new("lamp", "POINT"), statue, (0, 0, 1))
    ops.generate()
    return graph


def preset_fill(name, chunk=0):
    ops.add_fill(preset=name)
    bpy.context.active_object.undercroft_fill.chunk = chunk
    ops.generate()
    return bpy.context.active_object


def bent_fill():
    fill = road_fill((3, 3, 1), generate=False)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=3, y_subdivisions=3, size=6)
    fill.undercroft_fill.volume, fill.undercroft_fill.target = "surface", bpy.context.active_object
    fill.undercroft_fill.target.data.vertices[5].co.z = 0.5
    ops.generate()
    return fill


LEVELS = {
    "blockout": lambda: add("FLOORS"),
    "furnished": furnished,
    "dressed": dressed,
    "fill": lambda: preset_fill("MEADOW"),
    "chunks": lambda: preset_fill("HEX", 4),
    "bent": bent_fill,
}


@contextmanager
def updates():
    """Collects the names of the generated objects and their meshes that Blender evaluates again."""
    bpy.context.view_layer.update()
    generated = [it for it in bpy.data.objects if it.get("uc_kind")]
    watched, found = {*generated, *(it.data for it in generated)}, []

    def note(_, depsgraph):
        found.extend(it.id.name for it in depsgraph.updates if it.id.original in watched)

    bpy.app.handlers.depsgraph_update_post.append(note)
    try:
        yield found
        bpy.context.view_layer.update()
    finally:
        bpy.app.handlers.depsgraph_update_post.remove(note)


def identities():
    return {(it.session_uid, it.name) for it in (*bpy.data.objects, *bpy.data.meshes)}


@pytest.mark.parametrize("make", LEVELS.values(), ids=LEVELS)
def test_an_equal_level_changes_no_object_and_no_mesh(make, tmp_path):
    name = make().name
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))
    activate(bpy.data.objects[name])
    before = identities()
    with updates() as touched:
        ops.generate()
    assert (touched, identities()) == ([], before)
    with updates() as touched:
        ops.generate(step="NEXT")
    assert touched


@pytest.mark.parametrize("make", LEVELS.values(), ids=LEVELS)
def test_a_level_that_is_reached_by_rerolls_is_that_of_a_fresh_build(make, tmp_path):
    make()
    before = census()
    ops.export_level(filepath=str(tmp_path / "fresh.glb"))
    for step in ("NEXT", "NEXT", "PREVIOUS", "PREVIOUS"):
        ops.generate(step=step)
    ops.export_level(filepath=str(tmp_path / "again.glb"))
    fresh, again = Glb(tmp_path / "fresh.glb"), Glb(tmp_path / "again.glb")
    assert [(it.name, it.extras) for it in again.nodes] == [(it.name, it.extras) for it in fresh.nodes]
    assert np.allclose(again.triangles(), fresh.triangles(), atol=1e-4)
    assert {key: len(it) for key, it in census().items() if key != "materials"} == {
        key: len(it) for key, it in before.items() if key != "materials"
    }


def test_a_reroll_of_a_fill_reuses_every_object():
    fill = road_fill()
    before, old_tiles = instances(), tiles(fill)
    ops.generate(step="NEXT")
    assert (instances(), loose_ridges(fill)) == (before, [])
    assert tiles(fill) != old_tiles
    assert all(obj.name == f"{tiles(fill)[x, y, z][0]}_{x}_{y}_{z}" for (x, y, z), obj in before.items())


def test_a_reroll_of_a_dressed_dungeon_makes_only_the_objects_that_it_lacks():
    dressed()
    before = set(of_kind("piece", "floor", "stairs"))
    ops.generate(step="NEXT")
    after = set(of_kind("piece", "floor", "stairs"))
    assert len(before & after) > 0.9 * min(len(before), len(after))


def test_bent_modules_follow_the_cell_size():
    fill = bent_fill()
    fill.undercroft_fill.cell_height = 2
    ops.generate()
    fill.undercroft_fill.cell_size = 2.5
    ops.generate()
    assert instances()[8, 0, 0].dimensions.x == pytest.approx(1.6, abs=0.01)


def test_only_the_changed_room_gets_a_new_mesh():
    graph = add()
    meshes = {it: it.data.session_uid for it in of_kind("room", "corridor")}
    bpy.data.objects["Hall"].data.vertices[0].co.z -= 1
    ops.generate(edits="DISCARD")
    assert [it.name for it, uid in meshes.items() if it.data.session_uid != uid] == ["Hall"]
    assert problems(graph) == []


def test_a_large_fill_names_its_objects_by_cell_and_exports_their_full_names(tmp_path):
    fill = road_fill((34, 30, 1))
    ops.generate(step="NEXT")
    ops.export_level(filepath=str(tmp_path / "level.glb"))
    assert instances()[3, 4, 0].name == "cell_3_4_0"
    assert {it.name for it in Glb(tmp_path / "level.glb").of_kind("piece")} == {
        f"{module}_{x}_{y}_{z}" for (x, y, z), (module, _) in tiles(fill).items()
    }
    (hero := instances()[3, 4, 0]).name = "Hero"
    fill.undercroft_fill.size = 5, 5, 1
    ops.generate()
    assert (instances()[3, 4, 0], hero.name) == (hero, "Hero")
    assert instances()[0, 0, 0].name == f"{tiles(fill)[0, 0, 0][0]}_0_0_0"


def set_input(obj, name, value):
    if hasattr(modifier := obj.modifiers["posts"], "properties"):
        getattr(modifier.properties.inputs, name).value = value
    else:
        modifier[name] = value


SOURCE_CHANGES = {
    "node input": lambda obj, name: set_input(obj, name, 5),
    "node": lambda obj, _: setattr(
        bpy.data.node_groups["posts"].nodes["Cube"].inputs["Size"], "default_value", (0.1, 0.1, 0.5)
    ),
    "vertex": lambda obj, _: setattr(obj.data.vertices[0].co, "z", 0.001),
    "paint": lambda obj, _: setattr(obj.data.color_attributes["Col"].data[0], "color", (1, 0, 0, 1)),
    "weights": lambda obj, _: obj.vertex_groups.new().add([0], 0.5, "ADD"),
    "material": lambda obj, _: obj.data.materials.append(bpy.data.materials.new("Moss")),
    "modifier": lambda obj, _: obj.modifiers.new("weld", "WELD"),
    "setting": lambda obj, _: setattr(obj, "visible_shadow", False),
    "property": lambda obj, _: obj.__setitem__("breakable", True),
    "render uv map": lambda obj, _: setattr(obj.data.uv_layers["B"], "active_render", True),
    "child": lambda obj, _: new_object("marker", None, obj),
}


def dungeon_and_prop():
    graph = add()
    return graph, new_object("crate", wedge_mesh(), graph.undercroft.templates[0].floor, (3, 3, 0))


def fill_and_piece():
    return road_fill(generate=False), bpy.data.objects["grass"]


@pytest.mark.parametrize("change", SOURCE_CHANGES.values(), ids=SOURCE_CHANGES)
@pytest.mark.parametrize("make", [dungeon_and_prop, fill_and_piece])
def test_a_change_to_a_source_marks_the_level_out_of_date(make, change):
    owner, source = make()
    source.data.color_attributes.new("Col", "FLOAT_COLOR", "POINT")
    source.data.uv_layers.new(name="A")
    source.data.uv_layers.new(name="B")
    name = add_posts(source)
    ops.generate()
    checking.refresh(owner)
    assert not state.status_of(owner).is_out_of_date
    change(source, name)
    source.update_tag()
    bpy.context.view_layer.update()
    assert state.status_of(owner).needs_check
    checking.refresh(owner)
    assert state.status_of(owner).is_out_of_date
    ops.generate()
    checking.refresh(owner)
    assert not state.status_of(owner).is_out_of_date


# Blender runs timers after it has handled a key, and before it evaluates what the key has changed.
@pytest.mark.parametrize("is_evaluated_at_once", [True, False])
def test_copies_follow_a_source_that_another_object_shapes(is_evaluated_at_once):
    graph, crate = dungeon_and_prop()
    array = crate.modifiers.new("array", "ARRAY")
    array.use_relative_offset, array.use_object_offset = False, True
    array.offset_object = new_object("offset", None, crate.parent, (3, 3, 1))
    ops.generate()
    graph.undercroft.live_update = True
    while watch.tick():
        pass
    array.offset_object.location.z += 1
    if is_evaluated_at_once:
        bpy.context.view_layer.update()
    while watch.tick():
        pass
    assert {
        round(np.concatenate(world_faces(prop))[:, 2].max(), 3) for prop in of_kind("prop") if prop.data
    } == {2.75 * round(world(crate)[2, 2])}


def test_renaming_a_material_or_a_source_is_no_hand_edit_and_doubles_no_kept_copy():
    graph = furnished()
    for statue in (it for it in bpy.data.objects if it.name.startswith("statue")):
        statue.data.materials.append(bpy.data.materials.get("Marble") or bpy.data.materials.new("Marble"))
    ops.generate()
    bpy.data.materials["Marble"].name = "Granite"
    ops.generate()
    count, kept = len(of_kind("prop")), next(it for it in of_kind("prop") if it.type == "MESH")
    kept.location.z += 1
    for source in [it for it in bpy.data.objects if it.name.startswith(("statue", "lamp"))]:
        source.name = "idol"
    ops.generate(edits="LOCK")
    assert (len(of_kind("prop")), kept.location.z, problems(graph)) == (count, 1, [])
    assert [it.type for it in kept.children] == ["LIGHT"]


@pytest.mark.parametrize("is_instanced", [True, False])
def test_a_level_whose_collection_is_unlinked_keeps_its_locked_edits(is_instanced, tmp_path):
    graph = add()
    (mesh := bpy.data.objects["Hall"].data).vertices[0].co.z = -7
    ops.generate(edits="LOCK")
    level = graph.undercroft.collection
    if is_instanced:
        instance = new_object("instance")
        instance.instance_type, instance.instance_collection = "COLLECTION", level
    graph.users_collection[0].children.unlink(level)
    ops.generate(step="NEXT")
    ops.export_level(filepath=str(tmp_path / "level.glb"))
    assert (bpy.data.objects["Hall"].data, "Hall" in bpy.context.scene.objects) == (mesh, not is_instanced)
    assert Glb(tmp_path / "level.glb").triangles("room")[:, :, 2].min() == -7


@pytest.mark.parametrize("make", [furnished, road_fill])
def test_moving_the_whole_level_to_another_collection_is_no_hand_edit(make):
    owner, elsewhere = make(), new_collection("Elsewhere")
    for obj in (it for it in bpy.data.objects if it.get("uc_kind")):
        obj.users_collection[0].objects.unlink(obj)
        elsewhere.objects.link(obj)
    for _ in range(3):
        ops.generate(step="NEXT")
        assert {it.users_collection for it in bpy.data.objects if it.get("uc_kind")} == {(elsewhere,)}
    assert problems(owner) == []
    assert not getattr(state.status_of(owner).details, "pins", [])


def test_a_fill_whose_modules_were_all_changed_says_why_it_stays():
    fill = road_fill()
    for obj in instances().values():
        obj.visible_shadow = False
    before = tiles(fill)
    ops.generate(step="NEXT")
    assert (tiles(fill), [it.code for it in state.status_of(fill).met]) == (before, ["all-pinned"])
    activate(*instances().values())
    ops.unpin_modules()
    ops.generate(step="NEXT")
    assert tiles(fill) != before


def test_a_material_on_a_surface_waits_while_the_room_lacks_that_surface():
    add()
    hall = bpy.data.objects["Hall"]
    hall.data.materials[1] = moss = bpy.data.materials.new("Moss")
    ops.add_starter_kit()
    ops.generate()
    assert not hall.data.polygons
    for _ in range(3):
        ops.remove_theme()
    ops.generate()
    assert hall.data.materials[:] == [bpy.data.materials["Floor"], moss, bpy.data.materials["Trim"]]
