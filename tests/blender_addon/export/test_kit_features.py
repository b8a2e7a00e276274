"""A kit's clips, levels of detail, occluders and textures in an export."""

import json

import bpy
import numpy as np
import pytest
from mathutils import Quaternion, Vector

from support.gltf import Glb
from support.kits import add_chest, road_fill
from support.scenes import add, import_data, new_object, of_kind, ops, wedge_mesh
from support.specs import dungeon
from undercroft.blender_addon.export.gltf import export_objects
from undercroft.blender_addon.levels.source import level_source_of
from undercroft.generator.export.options import ExportOptions


@pytest.fixture
def export(tmp_path):
    def written(owner, **options):
        warnings = export_objects(level_source_of(owner), ExportOptions(**options), tmp_path / "level.glb")
        return Glb(tmp_path / "level.glb"), [it.message for it in warnings if it.code == "lost-feature"]

    return written


def with_chests(tmp_path, transform="identity", scale=1):
    """A pinned room whose template has a chest."""
    rooms = {"a": {"pin": {"template": "hall", "transform": transform}}}
    graph = import_data(dungeon("a-b", {"hall": {"size": [6, 6], "transforms": "all"}}, rooms), tmp_path)
    chest = new_object("chest", wedge_mesh(), graph.undercroft.templates[0].floor, (3, 3, 0))
    chest.scale = (scale,) * 3
    add_chest(chest)
    ops.generate()
    return graph


@pytest.mark.parametrize(("transform", "scale"), [("identity", 1), ("rot90", 2), ("mirror", 1.5)])
@pytest.mark.parametrize("merge", ["none", "room"])
def test_a_lid_swings_in_the_file_as_it_does_on_the_template(export, tmp_path, transform, scale, merge):
    level, lost = export(with_chests(tmp_path, transform, scale), engine="godot", merge=merge)
    assert not any("animation" in it for it in lost)
    lid = level["a_lid"]
    (clip,) = (it for it in level.document["animations"] if it["name"].startswith("a_"))
    assert clip["name"].endswith("_open") and [clip["name"]] in [
        it.extras.get("uc_animations") for it in level.nodes
    ]
    last = {
        it["target"]["path"]: level.values(clip["samplers"][it["sampler"]]["output"])[-1]
        for it in clip["channels"]
    }
    assert level.values(clip["samplers"][0]["input"])[[0, -1], 0].tolist() == [0, 1]
    turn = np.array(Quaternion(np.roll(last["rotation"], 1)).to_matrix())
    points = level.arrays(lid, "POSITION").reshape(-1, 3) @ turn.T + last["translation"]
    points = (points @ lid.parent.matrix[:3, :3].T + lid.parent.matrix[:3, 3])[:, (0, 2, 1)] * (1, -1, 1)

    # The template's own lid, where it is at rest and when it is open, tells how its copy must move.
    source, corners = bpy.data.objects["lid"], []
    for frame in (1, 25):
        bpy.context.scene.frame_set(frame)
        corners.append(np.array([source.matrix_world @ it.co for it in source.data.vertices]))
    chest = np.array(bpy.data.objects["chest"].matrix_world.translation)
    copy = next(it for it in bpy.data.objects if it.name == "a_chest").matrix_world.translation
    origin = np.array(copy - level_source_of(bpy.context.active_object).root.matrix_world.translation)
    for own, wanted in ((np.concatenate(lid.pieces).reshape(-1, 3), corners[0]), (points, corners[1])):
        reaches = (np.unique(np.linalg.norm(it, axis=1).round(3)) for it in (own - origin, wanted - chest))
        assert next(reaches) == pytest.approx(next(reaches), abs=2e-3)


def test_a_bought_chest_is_loaded_shut_and_still_opens_in_the_export(export, tmp_path):
    lid = add_chest(new_object("chest", wedge_mesh()))
    lid.keyframe_insert("rotation_euler", frame=0)
    lid.keyframe_delete("rotation_euler", frame=1)
    (tmp_path / "kit").mkdir()
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "kit" / "chest.glb"))
    bpy.ops.wm.read_homefile(use_empty=True)
    ops.add_fill(preset="EMPTY")
    fill = bpy.context.active_object
    ops.load_kit(filepath=str(tmp_path / "kit"))
    bpy.context.scene.frame_set(12)
    assert bpy.data.objects["lid"].matrix_world.to_quaternion().angle == pytest.approx(0, abs=1e-4)
    fill.undercroft_fill.size, fill.undercroft_fill.cell_size = (2, 1, 1), 4
    ops.generate()
    clips = export(fill, engine="godot")[0].document["animations"]
    assert [it["name"].rpartition("_")[2] for it in clips] == ["open", "open"]


def test_godot_and_unity_get_each_level_of_detail_with_its_distances(export, tmp_path):
    graph = with_chests(tmp_path)
    for engine in ("godot", "unity"):
        level, lost = export(graph, engine=engine)
        full, simple = level["a_chest"], level["a_chest_LOD1"]
        ranges = [[it.extras[f"uc_lod{key}"] for key in ("", "_begin", "_end")] for it in (full, simple)]
        assert (ranges, lost) == ([[0, 0, 15], [1, 15, 0]], [])
        assert np.ptp(simple.pieces[0].reshape(-1, 3), axis=0).max() < 1e-3
        assert [it for it in level.nodes if it.parent is simple] == []


@pytest.mark.parametrize("options", [{"engine": "unreal"}, {"engine": "godot", "merge": "room"}])
def test_otherwise_only_the_full_mesh_is_kept_and_a_warning_says_so(export, tmp_path, options):
    level, (lost,) = export(with_chests(tmp_path), **options)
    assert "levels of detail" in lost
    assert not level.of_kind("lod")


def test_a_kits_occluder_is_neither_seen_nor_solid(export, tmp_path):
    graph = with_chests(tmp_path)
    level = export(graph, engine="godot")[0]
    middles, chest = level.godot_occluder().mean(axis=1), level["a_chest"].position
    assert (np.linalg.norm(middles - chest, axis=1) < 0.6).sum() >= 12
    assert [it.name for it in level.nodes if "occ" in it.name] == ["occluders", "occluder-occonly"]
    assert "occ" not in json.dumps(export(graph, engine="unity")[0].document)


def test_a_webp_texture_becomes_a_png(export, tmp_path):
    image = bpy.data.images.new("moss", 8, 8)
    image.filepath_raw, image.file_format = str(tmp_path / "moss.webp"), "WEBP"
    image.save()
    material = bpy.data.materials.new("Moss")
    material.use_nodes = True
    (texture := material.node_tree.nodes.new("ShaderNodeTexImage")).image = bpy.data.images.load(
        image.filepath_raw
    )
    material.node_tree.links.new(texture.outputs[0], material.node_tree.nodes["Principled BSDF"].inputs[0])
    fill = road_fill(generate=False)
    for piece in fill.undercroft_fill.kit.objects:
        piece.data.uv_layers.new()
        piece.data.materials.append(material)
    ops.generate()
    level = export(fill, engine="unity")[0]
    assert [it["mimeType"] for it in level.document["images"]] == ["image/png"]
    assert "webp" not in json.dumps(level.document).replace("moss.webp", "")
    assert all("uc_json" in it.extras for it in level.of_kind("piece"))


def test_a_cameras_marker_faces_where_it_looks_and_a_lamp_says_whether_it_casts_shadows(export):
    graph = add()
    room = of_kind("room")[0]
    camera = new_object("Eye", bpy.data.cameras.new("Eye"), room)
    camera.rotation_euler = 1.2, 0, 0.7
    new_object("Glow", bpy.data.lights.new("Glow", "POINT"), room).data.use_shadow = False
    bpy.context.view_layer.update()
    level = export(graph, engine="godot")[0]
    x, y, z = camera.matrix_world.to_3x3() @ Vector((0, 0, -1))
    assert -level["Eye"].matrix[:3, 2] == pytest.approx((x, z, -y), abs=1e-4)
    assert level["Glow"].extras["uc_shadows"] is False


def test_the_button_writes_a_playtest(tmp_path):
    add()
    ops.write_playtest(directory=str(tmp_path))
    assert Glb(tmp_path / "level.glb").nodes[0].extras["uc_engine"] == "godot"
    assert "CharacterBody3D" in (tmp_path / "player.gd").read_text()
    assert '"uc_kind": "spawn"' in (tmp_path / "level_data.gd").read_text()
