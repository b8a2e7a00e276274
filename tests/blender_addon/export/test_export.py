"""What becomes of the artist's own objects in an export."""

import json

import bpy
import numpy as np
import pytest

from support.gltf import Glb
from support.kits import new_collection, road_fill, road_mesh
from support.meshes import distance_along, volume
from support.scenes import activate, add, census, import_data, new_object, ops, wedge_mesh, world, world_faces
from support.specs import dungeon
from undercroft.blender_addon import cli
from undercroft.blender_addon.ui.state import status_of


@pytest.fixture
def export(tmp_path):
    def written(settings, **options):
        for name, value in options.items():
            setattr(settings.export, name, value)
        ops.export_level(filepath=str(tmp_path / "level.glb"))
        return Glb(tmp_path / "level.glb")

    return written


def corners(triangles):
    return set(map(tuple, (np.reshape(triangles, (-1, 3)).round(2) + 0).tolist()))


@pytest.mark.parametrize("engine", ["generic", "godot", "unity", "unreal"])
def test_exporting_leaves_the_scene_as_it_was(export, engine):
    def state():
        objects = [
            (it.name, it.select_get(), world(it).tolist(), it.keys()) for it in bpy.context.scene.objects
        ]
        return census(), bpy.context.active_object, [(*it[:3], list(it[3])) for it in objects]

    graph = add()
    prop = new_object("water_wheel", wedge_mesh(), bpy.data.objects["Hall"])
    prop.modifiers.new("Bevel", "BEVEL")
    activate(graph, prop)
    before = state()
    export(graph.undercroft, engine=engine, merge="room", split=True)
    assert state() == before


def test_a_mirrored_or_stretched_prop_keeps_its_shape_and_has_no_scale(export):
    graph, mesh = add(), wedge_mesh()
    graph.undercroft.root.location = 0, 0, 0
    props = [new_object(f"prop{it}", mesh, bpy.data.objects["Hall"], (it, 1, 0)) for it in range(3)]
    for prop, scale in zip(props, ((-1, 2, 1), (-1, 2, 1), (1, 1, 3)), strict=True):
        prop.scale, prop.rotation_euler = scale, (0, 0, prop.location.x)
    level = export(graph.undercroft)
    assert not any("scale" in it for it in level.document["nodes"])
    assert level["prop0"].mesh == level["prop1"].mesh != level["prop2"].mesh
    for prop in props:
        assert corners(level[prop.name].pieces) == corners(world_faces(prop))
        assert volume(level[prop.name].pieces[0]) > 0


@pytest.mark.parametrize(("engine", "strength"), [("godot", 25.33), ("unity", 25.33), ("unreal", 79.58)])
def test_markers_keep_their_properties_and_lights_their_strength(export, engine, strength):
    graph = add()
    marker = new_object("Goblin", None, bpy.data.objects["Hall"])
    marker["health"], marker["loot"], marker["mood"] = 7, [1.5, 2], {"angry": True}
    new_object("Lamp", bpy.data.lights.new("Lamp", "POINT"), bpy.data.objects["Hall"]).data.energy = 1000
    new_object("Stray", wedge_mesh())
    level = export(graph.undercroft, engine=engine, merge="room")
    wanted = {"uc_kind": "marker", "health": 7, "loot": [1.5, 2], "mood": {"angry": True}}
    extras = level["Goblin"].extras
    assert (json.loads(extras["uc_json"]) if engine == "unity" else extras) == wanted
    (light,) = level.document["extensions"]["KHR_lights_punctual"]["lights"]
    assert light["intensity"] == pytest.approx(strength, abs=0.01)
    assert 5 < light["range"] <= 30
    assert "Stray" not in json.dumps(level.document)


@pytest.mark.parametrize("merged", [False, True])
@pytest.mark.parametrize("name", ["UCX_grass_01", "shape-colonly", "grass collider"])
def test_a_modules_own_collider_takes_the_place_of_the_made_one(export, name, merged):
    fill = road_fill((1, 1, 1), generate=False)
    for obj in [it for it in fill.undercroft_fill.kit.objects if it.name != "grass"]:
        bpy.data.objects.remove(obj)
    own = new_object(name, wedge_mesh(), bpy.data.objects["grass"], collection=fill.undercroft_fill.kit)
    own.hide_render, fill.undercroft_fill.chunk = True, 4 * merged
    activate(fill)
    ops.generate()
    level = export(fill.undercroft_fill, engine="godot")
    assert (len(level.triangles()), len(level.triangles("collider"))) == (12, 4)


def test_a_property_chooses_the_collider(export):
    graph = add()
    for way in ("none", "Mesh"):
        new_object(way, road_mesh(way, "enws"), bpy.data.objects["Hall"])["uc_collision"] = way
    level = export(graph.undercroft)
    assert corners(level["Mesh_solid"].pieces) == corners(level["Mesh"].pieces)
    assert [it for it in level.nodes if it.parent is level["none"]] == []


def test_what_shows_in_a_render_is_what_is_exported(export):
    graph = add()
    hall, cutters, lantern = bpy.data.objects["Hall"], new_collection("Cutters"), new_collection("Lantern")
    cutters.hide_render = lantern.hide_render = True
    new_object("cutter", wedge_mesh(), hall, collection=cutters)
    morphed = new_object("morphed", wedge_mesh(), hall)
    morphed.shape_key_add()
    key = morphed.shape_key_add()
    key.data[3].co.z, key.value = 3, 1
    body = new_object("body", wedge_mesh(), None, (0, 0, 1), lantern)
    new_object("UCX_body", road_mesh("slab", ""), body, collection=lantern)
    new_object("flame", bpy.data.lights.new("flame", "POINT"), body, (0, 0, 1), lantern)
    instance = new_object("lantern", None, hall, (0, 0, 0.5))
    instance.instance_type, instance.instance_collection = "COLLECTION", lantern
    (scatter := new_object("scatter", road_mesh("points", ""), hall)).instance_type = "VERTS"
    new_object("pebble", wedge_mesh(), scatter)
    level = export(graph.undercroft)
    assert "cutter" not in json.dumps(level.document)
    assert np.max(level["morphed"].pieces, axis=(0, 1, 2))[2] == pytest.approx(3)
    assert (level["flame"].kind, level["flame"].position[2]) == ("light", pytest.approx(2.5))
    assert len(level["body_solid"].pieces[0]) == 12
    # The points' own box, and a pebble on each of its corners.
    assert sum(map(len, level["scatter"].pieces)) == 12 + 8 * len(wedge_mesh().loop_triangles)


def test_properties_and_names_that_are_harmless_stay(export):
    graph = add()
    cart = new_object("cart", wedge_mesh(), bpy.data.objects["Hall"])
    cart["cycles_to_open"], cart.data["surface"] = 3, "wood"
    cart.data.uv_layers.new(), cart.data.shade_flat()
    cart.data.materials.append(bpy.data.materials.new("cart_wheel"))
    level = export(graph.undercroft)
    assert level["cart"].extras == {"cycles_to_open": 3}
    assert level.document["meshes"][level["cart"].mesh]["extras"] == {"surface": "wood"}
    assert "cart_wheel" in [it["name"] for it in level.document["materials"]]


def test_a_fill_that_is_merged_in_blender_stays_so_when_split(export, tmp_path):
    fill = road_fill(generate=False)
    fill.undercroft_fill.chunk = 3
    ops.generate()
    (chunk,) = export(fill.undercroft_fill, split=True).of_kind("chunk")
    assert [it.kind for it in Glb(tmp_path / chunk.extras["uc_file"]).nodes] == ["part", "chunk", "collider"]


def test_a_copy_of_the_project_exports_again_into_its_own_folder(export, tmp_path):
    graph = add()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    export(graph.undercroft)
    assert graph.undercroft.export_path == "//level.glb"


def test_a_trigger_follows_a_room_that_was_moved(export, tmp_path):
    graph = import_data(dungeon("a-b"), tmp_path)
    before = np.array(export(graph.undercroft)["a_trigger"].pieces)
    bpy.data.objects["a"].location.x += 30
    assert corners(export(graph.undercroft)["a_trigger"].pieces) == corners(before + np.array((30, 0, 0)))


def test_engine_scripts_are_copied_but_never_over_an_edited_one(tmp_path):
    add().undercroft.export.engine = "unity"
    for _ in range(2):
        ops.copy_engine_scripts(directory=str(tmp_path))
    (script := tmp_path / "Editor" / "UndercroftPrefabs.cs").write_text(
        edited := script.read_text() + "// Mine"
    )
    with pytest.raises(RuntimeError, match="differs"):
        ops.copy_engine_scripts(directory=str(tmp_path))
    assert script.read_text() == edited


@pytest.mark.parametrize("make", [add, road_fill])
def test_trying_seeds_changes_nothing(make):
    maker = make()
    before = census()
    ops.try_seeds()
    assert status_of(maker).figures["Search"][0] == ("Solved", "50 of 50 (100%)")
    assert census() == before


def test_set_changes_a_blend_file_as_it_does_a_spec(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.json").write_text(json.dumps(dungeon("a-b b-c")))
    cli.run(["build", "a.json", "-o", "a.blend"])
    changes = ["--set", "build.ceilings=true", "--set", "templates.square.weight=0"]
    for source in ("json", "blend"):
        assert cli.run(["build", f"a.{source}", "-o", f"{source}.glb", *changes]) == 0
    assert (tmp_path / "json.glb").read_bytes() == (tmp_path / "blend.glb").read_bytes()
    assert {it.extras["uc_template"] for it in Glb(tmp_path / "blend.glb").of_kind("room")} == {"oblong"}
    assert cli.run(["check", "a.blend", "--set", "rooms.a.role=boss"]) == 2
    assert "cannot change this" in capsys.readouterr().err


def test_a_kits_floors_are_flush_and_its_leaves_hang_from_their_doors(export, tmp_path):
    graph = import_data(
        dungeon(
            [{"between": ["a", "b"], "lock": "red"}],
            None,
            {"a": {"role": "start", "keys": "red"}, "b": {"role": "goal"}},
        ),
        tmp_path,
    )
    ops.add_starter_kit()
    for piece in (it for it in graph.undercroft.kit.objects if it.name.startswith("floor")):
        for vertex in piece.data.vertices:
            vertex.co.z += 0.05
    leaf = new_object(
        "oak", road_mesh("oak", ""), bpy.data.objects["doorway"], (0, 0, 0), graph.undercroft.kit
    )
    leaf.scale = 0.6, 0.05, 10
    pieces = graph.undercroft.themes[0].pieces
    pieces.remove([it.slot for it in pieces].index("locked"))
    ops.generate()
    level = export(graph.undercroft)
    solid = np.concatenate([it.pieces[0] for it in level.of_kind("collider") if it.parent.kind == "room"])
    spots = [it.position + np.array((0, 0, 0.5)) for it in level.of_kind("anchor")]
    assert {round(distance_along(solid, it, (0, 0, -1)), 4) for it in spots} == {0.5}
    assert [(it.parent.extras["uc_lock"], it.name[-3:]) for it in level.of_kind("door_leaf")] == [
        ("red", "oak")
    ]


def test_a_first_theme_for_a_kit_of_another_size_is_refused():
    graph = add()
    ops.add_starter_kit()
    graph.undercroft.themes.clear()
    graph.undercroft.cell_size = 4
    with pytest.raises(RuntimeError, match="made for cells of 2 m"):
        ops.add_theme()
