"""Unusual source objects give faithful copies, which no one takes for hand edits."""

import bpy
import pytest

from support.kits import add_posts, instances, road_fill, road_kit
from support.scenes import activate, add, new_object, of_kind, ops, problems, wedge_mesh
from undercroft.blender_addon.sync.edits.fingerprints import SettingsReader, mesh_fingerprint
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


def test_a_light_that_is_linked_to_a_collection():
    graph, lamp = with_prop(bpy.data.lights.new("lamp", "POINT"))
    lamp.light_linking.receiver_collection = bpy.data.collections.new("Lit")
    ops.generate()
    lamp.light_linking.receiver_collection.name = "Bright"
    rerolls_unasked(graph)[0].light_linking.receiver_collection = bpy.data.collections.new("Dim")
    with pytest.raises(RuntimeError, match="Hand edits"):
        ops.generate()


def test_a_chunk_has_the_material_that_a_modifier_sets_and_the_uv_map_for_renders():
    fill = road_fill((2, 2, 1), generate=False)
    fill.undercroft_fill.chunk, moss = 2, bpy.data.materials.new("Moss")
    for piece in fill.undercroft_fill.kit.objects:
        piece.data.uv_layers.new(name="Lightmap")
        (own := piece.data.uv_layers.new(name="UVMap")).active_render = True
        own.uv.foreach_set("vector", [0.25] * 2 * len(own.uv))
        add_posts(piece)
        tree = piece.modifiers["posts"].node_group
        (paint := tree.nodes.new("GeometryNodeSetMaterial")).inputs["Material"].default_value = moss
        tree.links.new(tree.nodes["Group Input"].outputs[0], paint.inputs[0])
        tree.links.new(paint.outputs[0], tree.nodes["Group Output"].inputs[0])
    ops.generate()
    (mesh,) = (it.data for it in of_kind("chunk"))
    (rendered,) = (it for it in mesh.uv_layers if it.active_render)
    assert (mesh.materials[:], {it.vector[:] for it in rendered.uv}) == ([moss], {(0.25, 0.25)})


def test_fingerprints_are_the_same_in_every_blender():
    """Otherwise opening a file in a later one would turn every copy into a hand edit."""
    mesh, lamp = new_object("mesh", wedge_mesh()), new_object("lamp", bpy.data.lights.new("lamp", "POINT"))
    mesh.visible_shadow, mesh.color, mesh.data.edges[0].use_seam = False, (1, 0, 0, 1), True
    mesh.data.normals_split_custom_set([(0.6, 0, 0.8)] * len(mesh.data.loops))
    found = [SettingsReader().fingerprint(it, {}) for it in (mesh, lamp, new_object("empty"))]
    assert [*found, mesh_fingerprint(mesh)] == [3253920026, 3992689787, 223132457, 346943693]


@pytest.mark.parametrize("mode", ["EDIT", "SCULPT", "VERTEX_PAINT", "WEIGHT_PAINT", "TEXTURE_PAINT"])
def test_entering_a_mode_is_no_hand_edit(mode):
    add()
    activate(bpy.data.objects["Hall"])
    bpy.ops.object.mode_set(mode=mode)
    bpy.ops.object.mode_set(mode="OBJECT")
    assert ops.generate(step="NEXT") == {"FINISHED"}
