"""Unusual source objects give faithful copies, which no one takes for hand edits."""

import bpy
import pytest

from support.kits import instances, road_fill, road_kit
from support.scenes import activate, add, new_object, of_kind, ops, problems, wedge_mesh
from undercroft.blender_addon.ui import state


def with_prop(data=None):
    graph = add()
    return graph, new_object("prop", data or wedge_mesh(), graph.undercroft.templates[0].floor, (1, 1, 0))


def rerolls_unasked(graph):
    activate(graph)
    return [ops.generate(step=it) for it in ("SAME", "NEXT", "PREVIOUS")] == [{"FINISHED"}] * 3 and of_kind(
        "prop"
    )


def test_a_rigid_body():
    graph, prop = with_prop()
    activate(prop)
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    assert all(it.rigid_body for it in rerolls_unasked(graph))
    of_kind("prop")[0].rigid_body.friction = 0.1
    with pytest.raises(RuntimeError, match="Hand edits"):
        ops.generate()


def test_a_kit_that_is_a_library_override(tmp_path):
    bpy.data.libraries.write(str(tmp_path / "kit.blend"), {road_kit()})
    fill = road_fill(generate=False)
    with bpy.data.libraries.load(str(tmp_path / "kit.blend"), link=True) as (_, wanted):
        wanted.collections = ["Roads"]
    fill.undercroft_fill.kit = wanted.collections[0].override_hierarchy_create(
        bpy.context.scene, bpy.context.view_layer
    )
    ops.generate()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))
    problems(fill := bpy.data.objects["Fill"])
    assert (len(instances()), state.status_of(fill).details.pins) == (30, [])


def test_text_keeps_its_settings_and_its_objects_material():
    graph, sign = with_prop(bpy.data.curves.new("sign", "FONT"))
    sign.data.body, sign.visible_shadow = "Exit", False
    sign.data.materials.append(None)
    sign.material_slots[0].link = "OBJECT"
    sign.material_slots[0].material = gold = bpy.data.materials.new("Brass")
    assert {(it.visible_shadow, it.material_slots[0].material) for it in rerolls_unasked(graph)} == {
        (False, gold)
    }


def test_a_property_that_points_to_a_material():
    graph, prop = with_prop()
    prop["broken look"] = bpy.data.materials.new("Splinters")
    ops.generate()
    prop["broken look"].name = "Shards"
    rerolls_unasked(graph)[0]["broken look"] = bpy.data.materials.new("Dust")
    with pytest.raises(RuntimeError, match="Hand edits"):
        ops.generate()


@pytest.mark.parametrize("mode", ["EDIT", "SCULPT", "VERTEX_PAINT", "WEIGHT_PAINT", "TEXTURE_PAINT"])
def test_entering_a_mode_is_no_hand_edit(mode):
    add()
    activate(bpy.data.objects["Hall"])
    bpy.ops.object.mode_set(mode=mode)
    bpy.ops.object.mode_set(mode="OBJECT")
    assert ops.generate(step="NEXT") == {"FINISHED"}
