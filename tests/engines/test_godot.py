"""The Godot profile in real Godots: a body follows the navigation mesh from the spawn to the goal."""

import json
import math
import re
import shutil
import textwrap
import tomllib
from pathlib import Path

import bpy
import networkx as nx
import pytest

from support.commands import run, undercroft
from support.gltf import Glb
from support.kits import add_chest
from support.scenes import import_data, new_object, ops, wedge_mesh
from support.specs import ROOT, TOWER, dungeon
from undercroft.generator import export_level, generate, parse
from undercroft.generator.kits.starter.themes import THEMES

SCRIPT = ROOT / "blender_addon" / "engine_scripts" / "godot" / "undercroft_import.gd"
# Godot would take each for an order.
NAMES = ["water_wheel", "Stone_Col_02", "x-noimp", "a$rigid", "b-navmesh"]

needs_godot_4 = pytest.mark.skipif(not shutil.which("godot"), reason="godot, version 4, is not on the PATH")
in_both_godots = pytest.mark.parametrize("version", [3, pytest.param(4, marks=needs_godot_4)])


@pytest.fixture(params=["blockout", "dressed", "merged"])
def project(request, tmp_path):
    data = tomllib.loads(TOWER.read_text()) | {"themes": THEMES if request.param != "blockout" else {}}
    text = json.dumps(data)
    for old, new in zip(("kitchen", "cellar", "belfry", "archive", "barracks"), NAMES, strict=True):
        text = text.replace(f'"{old}"', f'"{new}"')
    (tmp_path / "tower.json").write_text(text)
    merge = "room" if request.param == "merged" else "none"
    undercroft(
        "build",
        "tower.json",
        "-o",
        "level.glb",
        "--engine",
        "godot",
        "--merge",
        merge,
        cwd=tmp_path,
        check=True,
    )
    return tmp_path


def report_of(project, script, *command):
    shutil.copy(Path(__file__).with_name(script), project)
    done = run(*command, "--fixed-fps", 60, "-s", script, cwd=project, timeout=200)
    assert "SCRIPT ERROR" not in done.stderr
    return json.loads(done.stdout.partition("REPORT ")[2].splitlines()[0])


def played(project, script, *command):
    report = report_of(project, script, *command)
    assert report["left"] < 0.3
    assert report["climbed"] > 7
    classes = {
        it for name, it in report["classes"].items() if name.startswith(tuple(NAMES)) and name.endswith("_uc")
    }
    assert classes <= {"MeshInstance", "Spatial", "MeshInstance3D", "Node3D"}
    assert "x-noimp_uc" in report["classes"]
    return report


def import_into_godot_3(godot, project):
    if not (project / "project.godot").exists():
        (project / "project.godot").write_text("config_version=4\n")
    # The one way to import and then quit. That there is no such preset does not matter.
    run(godot, "--export-pack", "none", "none.pck", cwd=project)


def import_into_godot_4(project):
    if not (project / "project.godot").exists():
        defaults = f'[importer_defaults]\nscene={{"import_script/path": "res://{SCRIPT.name}"}}\n'
        (project / "project.godot").write_text(f"config_version=5\n{defaults}")
        shutil.copy(SCRIPT, project)
    done = run("godot", "--headless", "--import", cwd=project, check=True, timeout=400)
    assert "SCRIPT ERROR" not in done.stderr


def imported(program, project, version):
    """Imports a project's level, and returns the command that runs that Godot."""
    if version == 4:
        import_into_godot_4(project)
        return "godot", "--headless"
    import_into_godot_3(godot := program("godot3-server"), project)
    return (godot,)


def test_godot_3(program, project):
    report = played(project, "play3.gd", *imported(program, project, 3))
    assert report["classes"]["navigation"] == "NavigationMeshInstance"


@in_both_godots
def test_a_ball_rolls_down_a_tiled_hall_without_a_hop(program, tmp_path, version):
    data = {
        "rooms": {"a": {"role": "goal", "pin": {"template": "hall"}}},
        "templates": {"hall": {"size": [14, 3]}},
        "themes": {"plain": {"floor": "floor", "wall": "wall", "corner": "pillar"}},
    }
    export_level(spec := parse(data), generate(spec), tmp_path / "level.glb", engine="godot")
    report = report_of(tmp_path, f"roll{version}.gd", *imported(program, tmp_path, version))
    assert report["left"] < 0
    assert report["hop"] < 0.001


@in_both_godots
def test_a_player_is_stopped_by_the_keeps_lock_and_fetches_its_key_to_reach_the_goal(
    program, tmp_path, version
):
    undercroft("build", ROOT / "examples" / "keep.toml", "--play", tmp_path, "--godot", version, check=True)
    level, ways = Glb(tmp_path / "level.glb"), nx.DiGraph()
    for door in json.loads(level.nodes[0].extras["uc_graph"])["doors"]:
        ways.add_edges_from([door["between"], door["between"][::-1]][: 2 - door.get("one_way", False)])
    (start, key, goal) = (level.of_kind(it)[0].extras["uc_room"] for it in ("spawn", "key", "goal"))
    (lock,) = (it.extras for it in level.of_kind("door") if "uc_lock" in it.extras)
    anchors = {it.extras["uc_room"]: it.name for it in level.of_kind("anchor")}
    to_the_lock = [*nx.shortest_path(ways, start, lock["uc_from"]), lock["uc_to"]]
    rooms = [*to_the_lock, *nx.shortest_path(ways, lock["uc_from"], key), *nx.shortest_path(ways, key, goal)]
    (tmp_path / "route.json").write_text(json.dumps([anchors[it] for it in rooms]))
    (tmp_path / "polygons.json").write_text(level["navigation-navmesh"].extras["uc_polygons"])
    seen = report_of(tmp_path, f"bot{version}.gd", *imported(program, tmp_path, version))
    missed = [(room, it["keys"]) for room, it in zip(rooms, seen, strict=True) if it["left"] > 0.5]
    assert missed == [(lock["uc_to"], [])]
    assert [it["has_won"] for it in (seen[len(to_the_lock)], seen[-1])] == [False, True]
    assert seen[-1]["keys"] == [lock["uc_lock"]]


@needs_godot_4
def test_godot_4_with_the_import_script(project):
    import_into_godot_4(project)
    report = played(project, "play4.gd", "godot", "--headless")
    assert [report["entered"][it] for it in (0, -2, -1)] == ["gate", "landing", "crown"]
    assert (report["classes"]["spawn"], report["classes"]["gate_trigger"]) == ("Marker3D", "Area3D")
    assert report["metadata"]["door_landing_to_crown"]["uc_lock"] == "gold"
    assert len(report["metadata"]["tower"]["uc_graph"]["rooms"]) == 16


@needs_godot_4
def test_the_snippets_in_the_docs_load_a_split_level(tmp_path):
    undercroft("build", TOWER, "-o", tmp_path / "level.glb", "--engine", "godot", "--split", check=True)
    import_into_godot_4(tmp_path)
    snippets = re.findall(
        r"```gdscript\n(.*?)```", (ROOT / "docs" / "engines.md").read_text("utf-8"), re.DOTALL
    )
    body = textwrap.indent("".join(snippets), "\t")
    (tmp_path / "game.gd").write_text(f"extends Node3D\nfunc _ready():\n\tvar player = self\n{body}")
    play = Path(__file__).with_name("play4.gd").read_text()
    play = play.replace(
        "\tframes += 1\n", '\tframes += 1\n\tif frames == 1: root.add_child(load("res://game.gd").new())\n'
    )
    (tmp_path / "play.gd").write_text(play)
    said = run("godot", "--headless", "--fixed-fps", 60, "-s", "play.gd", cwd=tmp_path).stdout
    assert "Entered crown" in said


def inspected_in_godot_4(project):
    import_into_godot_4(project)
    return report_of(project, "inspect4.gd", "godot", "--headless")


@needs_godot_4
def test_godot_4_has_the_clips_lods_lamps_occluders_links_and_shared_textures(addon, tmp_path):
    rooms = {"a": {"role": "start"}, "b": {}, "c": {"role": "goal", "floor": 1}}
    ways = [["a", "b"], {"between": ["b", "c"], "stairs": "trapdoor"}]
    graph = import_data(dungeon(ways, {"hall": {"size": [6, 6]}}, rooms), tmp_path)
    floor, settings = graph.undercroft.templates[0].floor, graph.undercroft.export
    add_chest(chest := new_object("chest", wedge_mesh(), floor, (1, 1, 0)))
    chest.data.materials.append(paint := bpy.data.materials.new("paint"))
    paint.use_nodes = True
    (picture := paint.node_tree.nodes.new("ShaderNodeTexImage")).image = bpy.data.images.new("paint", 8, 8)
    paint.node_tree.links.new(picture.outputs[0], paint.node_tree.nodes["Principled BSDF"].inputs[0])
    chest.data.uv_layers.new()
    new_object("lamp", bpy.data.lights.new("lamp", "POINT"), floor, (2, 2, 1)).data.energy = 400
    settings.engine, settings.lightmap, settings.textures = "godot", True, "textures"
    ops.generate()
    ops.export_level(filepath=str(tmp_path / "level.glb"))

    report = inspected_in_godot_4(tmp_path)
    nodes, classes = report["nodes"], {it["class"] for it in report["nodes"].values()}
    assert "NavigationLink3D" in classes
    east = Glb(tmp_path / "level.glb").triangles("room")[:, :, 0].max()
    assert nodes["OccluderInstance3D"]["east"] == pytest.approx(east, abs=0.01)
    assert report["left"] < 0.5
    assert report["looks_along_the_way"] > 0.7
    assert list(nodes["AnimationPlayer"]["turns"].values()) == pytest.approx([90] * 3, abs=0.5)
    full, simple = nodes["a_chest"], nodes["a_chest_LOD1"]
    assert full["visibility_range_end"] == simple["visibility_range_begin"] == 15
    assert simple["size"] == pytest.approx(0.4, abs=0.01)
    assert full["texture"].startswith("res://textures/")
    assert nodes["a"]["has_uv2"] and nodes["a"]["lightmap_size"] > 60
    lamp = [nodes["a_lamp"][it] for it in ("light_energy", "omni_attenuation", "shadow_enabled")]
    assert lamp == pytest.approx([400 / (4 * math.pi**2), 2, True], rel=0.01)


@needs_godot_4
def test_godot_4_finds_the_way_through_200_furnished_rooms(tmp_path):
    data = {
        "recipe": {"main_path": 200, "branches": 0, "loops": 0},
        "templates": {"hall": {"size": [8, 7]}, "cell": {"size": [6, 5]}},
        "layout": {"corridors": "routed"},
        "themes": THEMES,
    }
    export_level(spec := parse(data), generate(spec), tmp_path / "level.glb", engine="godot")
    assert inspected_in_godot_4(tmp_path)["left"] < 0.5
