"""What an export cannot keep is named, and the rest is kept."""

import bpy
import pytest

from support.gltf import Glb
from support.kits import add_posts, road_fill
from support.scenes import activate, add, new_object, of_kind, ops, wedge_mesh
from undercroft.blender_addon.export.gltf import export_objects
from undercroft.blender_addon.levels.source import level_source_of
from undercroft.blender_addon.sync.art.materials import node_tree_of
from undercroft.generator.export.options import ExportOptions


def warnings_of(owner, folder):
    return [
        it.message for it in export_objects(level_source_of(owner), ExportOptions(), folder / "level.glb")
    ]


@pytest.mark.parametrize("chunk", [0, 2])
def test_what_geometry_nodes_instance_on_a_piece_is_kept(chunk, tmp_path):
    fill = road_fill((2, 2, 1))
    warnings_of(fill, tmp_path)
    bare, fill.undercroft_fill.chunk = len(Glb(tmp_path / "level.glb").triangles()), chunk
    for piece in fill.undercroft_fill.kit.objects:
        add_posts(piece)
    groups = len(bpy.data.node_groups)
    ops.generate()
    assert warnings_of(fill, tmp_path) == []
    # Two posts of twelve triangles on each of four modules.
    assert (len(Glb(tmp_path / "level.glb").triangles()), len(bpy.data.node_groups)) == (bare + 96, groups)


def test_what_geometry_nodes_instance_on_a_prop_is_kept():
    add_posts(new_object("fence", wedge_mesh(), add().undercroft.templates[0].floor, (1, 1, 0)))
    ops.generate()
    assert {len(it.data.polygons) for it in of_kind("prop")} == {4 + 2 * 6}


@pytest.mark.parametrize(
    ("kind", "content", "is_linked", "words"),
    [
        ("Noise", None, True, '"Slate" loses its "Noise Texture"'),
        ("Noise", None, False, None),
        ("Image", None, True, "which is missing"),
        ("Image", b"no picture", True, "which cannot be read"),
    ],
)
def test_a_texture_that_gltf_cannot_hold_is_named(tmp_path, kind, content, is_linked, words):
    graph = add()
    bpy.data.objects["Hall"].data.materials[0] = slate = bpy.data.materials.new("Slate")
    tree = node_tree_of(slate)
    texture = tree.nodes.new(f"ShaderNodeTex{kind}")
    if kind == "Image":
        texture.image = bpy.data.images.new("slate", 1, 1)
        if content:
            (tmp_path / "slate.png").write_bytes(content)
        texture.image.source, texture.image.filepath = "FILE", str(tmp_path / "slate.png")
    if is_linked:
        tree.links.new(texture.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
    assert [words in it for it in warnings_of(graph, tmp_path)] == ([True] if words else [])


def test_a_script_that_exports_an_outdated_level_is_warned(tmp_path, capfd):
    add().undercroft.wall_height = 5
    ops.export_level(filepath=str(tmp_path / "level.glb"))
    assert "out of date" in capfd.readouterr().out


def test_a_rigged_piece_gains_no_sphere(tmp_path):
    bpy.ops.object.armature_add()
    rig, lid = bpy.context.active_object, new_object("lid", wedge_mesh())
    activate(lid, rig)
    bpy.ops.object.parent_set(type="ARMATURE_NAME")
    lid.vertex_groups[0].add(range(4), 1, "REPLACE")
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "chest.glb"))
    graph = add()
    ops.load_kit(filepath=str(tmp_path))
    assert [len(it.data.polygons) for it in graph.undercroft.kit.all_objects if it.type == "MESH"] == [4]
