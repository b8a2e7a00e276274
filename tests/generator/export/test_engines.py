"""What each profile makes of a blockout."""

import json
import re
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest

from support.gltf import Glb
from support.meshes import depth_in, distance_along, volume
from support.specs import TOWER, dungeon, random_tower
from undercroft.blender_addon import cli
from undercroft.generator import generate, load

ENGINES = ("generic", "godot", "unity", "unreal")
DOWN, UP = (0, 0, -1), np.array((0, 0, 1))
# In glTF's axes, what each engine's importer makes its forward axis.
FORWARD = {"generic": (0, 0, -1), "godot": (0, 0, -1), "unity": (0, 0, 1), "unreal": (1, 0, 0)}


@pytest.fixture
def build(tmp_path):
    def written(spec, *options):
        if isinstance(spec, dict):
            (tmp_path / "spec.json").write_text(json.dumps(spec))
            spec = tmp_path / "spec.json"
        assert cli.run(["build", str(spec), "-o", str(tmp_path / "level.glb"), *options]) == 0
        return Glb(tmp_path / "level.glb")

    return written


@pytest.mark.parametrize("engine", ENGINES)
def test_colliders_hold_a_player_up_and_leave_every_doorway_open(build, engine):
    level = build(TOWER, "--engine", engine)
    solid = level.triangles("collider")
    for node in level.of_kind("anchor", "door", "spawn", "goal"):
        assert distance_along(solid, node.position + np.array((0, 0, 1.9)), DOWN) == pytest.approx(
            1.9, abs=1e-3
        )
    for door in level.of_kind("door"):
        ahead = (door.matrix[:3, :3] @ FORWARD[engine])[[0, 2, 1]] * (1, -1, 1)
        beyond = level.of_kind("trigger") if engine != "unreal" else []
        rooms = {
            it.extras["uc_room"]
            for it in beyond
            if depth_in(it.pieces[0], door.position + UP + ahead / 2)[0] > 0
        }
        assert rooms <= {door.extras["uc_to"]}
        aside = np.cross(ahead, (0, 0, 1))
        assert distance_along(solid, door.position + np.array((0, 0, 1)) - ahead / 2, ahead) > 1
        gap = distance_along(solid, door.position + np.array((0, 0, 1)) + ahead / 100, aside)
        assert gap == pytest.approx(door.extras["uc_width"] / 2, abs=1e-3)


@pytest.mark.parametrize("engine", ENGINES)
def test_the_spawn_faces_its_door_along_the_engines_forward_axis(build, engine):
    level = build(dungeon("a-b", None, {"a": {"role": "start"}}), "--engine", engine)
    spawn, door = (it.matrix for it in (level["spawn"], *level.of_kind("door")))
    way = door[:3, 3] - spawn[:3, 3]
    assert spawn[:3, :3] @ FORWARD[engine] == pytest.approx(way / np.linalg.norm(way), abs=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_unreal_gets_convex_pieces_named_after_their_mesh(build, seed):
    level = build(random_tower(seed), "--engine", "unreal")
    meshes = level.document["meshes"]
    for node in level.of_kind("collider"):
        for hull in node.pieces if node.name.startswith("UCX_") else ():
            assert depth_in(hull, hull).min() > -3e-3 and volume(hull) > 0
            assert re.fullmatch(rf"UCX_{re.escape(node.parent.name)}_\d\d+", node.name)
            assert meshes[node.mesh]["name"].startswith(f"UCX_{meshes[node.parent.mesh]['name']}_")
    hosts = {it.parent.name for it in level.nodes if it.name.startswith("UCX_")}
    assert hosts == {it.name for it in level.nodes if it.pieces and not it.name.startswith("UCX_")}


@pytest.mark.parametrize("engine", ENGINES)
def test_each_anchor_lies_in_a_trigger_of_its_own_room_alone(build, engine):
    level = build(TOWER, "--engine", engine)

    def holds(trigger, point):
        if trigger.pieces:
            return depth_in(trigger.pieces[0], point)[0] > -1e-3
        return np.abs(np.linalg.solve(trigger.matrix, (point[0], point[2], -point[1], 1))).max() < 1.001

    for anchor in level.of_kind("anchor"):
        waist = anchor.position + np.array((0, 0, 1))
        rooms = {it.extras["uc_room"] for it in level.of_kind("trigger") if holds(it, waist)}
        assert rooms == {anchor.extras["uc_room"]}


def test_the_markers_and_the_graph_are_the_levels(build):
    level, data = build(TOWER), generate(load(TOWER)).to_dict()
    markers = {it.name: it.extras["uc_room"] for it in level.of_kind("spawn", "goal", "key")}
    assert markers == {"spawn": "gate", "goal": "crown", "key_gold": "cellar"}
    graph = json.loads(level.nodes[0].extras["uc_graph"])
    assert [it["id"] for it in graph["rooms"]] == [it["id"] for it in data["rooms"]]
    assert {"between": ["landing", "crown"], "floor": 2, "lock": "gold"} in graph["doors"]


@pytest.mark.parametrize("seed", range(6))
def test_the_navigation_mesh_is_one_piece_that_lies_on_the_floor_and_reaches_each_room(build, seed):
    data = random_tower(seed)
    for connection in data["connections"]:
        connection["stairs"] = [] if connection["stairs"] == "shaft" else connection["stairs"]
    level = build(
        data | {"layout": data["layout"] | {"stairs": ["straight", "switchback"]}}, "--engine", "godot"
    )
    (mesh,), solid, joints = level["navigation-navmesh"].pieces, level.triangles("collider"), nx.Graph()
    for number, corners in enumerate(mesh.round(3).tolist()):
        joints.add_edges_from(
            (number, frozenset(map(tuple, (corners[it - 1], corners[it])))) for it in range(3)
        )
    assert nx.is_connected(joints)
    for middle in mesh.mean(axis=1)[::7]:
        assert distance_along(solid, middle + np.array((0, 0, 1)), DOWN) == pytest.approx(1, abs=0.2)
    for room in level.of_kind("room"):
        assert distance_along(mesh, level[f"{room.name}_anchor"].position + np.array((0, 0, 1)), DOWN) < 1.2


@pytest.mark.parametrize("engine", ENGINES)
def test_names_that_an_importer_would_obey_are_changed_and_kept(build, engine):
    names = ["water_wheel", "Stone_Col_02", "x-noimp", "a$rigid", "UCX_b", "c/d.e", "c_d_e", "Hall", "hall"]
    rooms = {"Hall": {"role": "x-alpha"}}
    level = build(dungeon(list(map(list, pairwise(names))), None, rooms), "--engine", engine)
    assert sorted(it.extras.get("uc_name", it.name) for it in level.of_kind("room")) == sorted(names)
    assert len({it.name.casefold() for it in level.nodes}) == len(level.nodes)
    hint = re.compile(r"^UCX_|[-_](wheel|col|noimp|alpha)[\d_]*$|\$rigid", re.IGNORECASE)
    own = [it for it in level.nodes if it.kind != "collider"]
    meshes = [level.document["meshes"][it.mesh]["name"] for it in own if it.pieces]
    materials = [it["name"] for it in level.document["materials"]]
    assert list(filter(hint.search, (*(it.name for it in own), *meshes, *materials))) == []


@pytest.mark.parametrize("engine", ["godot", "unreal"])
@pytest.mark.parametrize("options", ["--merge room", "--merge chunk", "--split", "--merge chunk --split"])
def test_merging_and_splitting_keep_every_face_and_marker_in_place(build, tmp_path, engine, options):
    def markers(files):
        found = (it for file in files for it in file.of_kind("door", "spawn", "key"))
        return {it.name: it.position.round(3).tolist() for it in found}

    def moments(files):
        """Of the area of what is seen, and of what collides."""
        solids = [it for file in files for it in file.nodes if re.search("^UCX_|-colonly$", it.name)]
        for pieces in ([it.triangles() for it in files], [piece for it in solids for piece in it.pieces]):
            a, b, c = np.concatenate(pieces).swapaxes(0, 1)
            yield from np.linalg.norm(np.cross(b - a, c - a), axis=1) @ (a + b + c)

    plain = [build(TOWER, "--engine", engine)]
    level = build(TOWER, "--engine", engine, "--chunk-size", "16", *options.split())
    files = [level, *(Glb(tmp_path / it.extras["uc_file"]) for it in level.nodes if "uc_file" in it.extras)]
    assert markers(files) == markers(plain)
    assert list(moments(files)) == pytest.approx(list(moments(plain)), rel=1e-4)
    assert len(files) > 4 if "split" in options else not level.of_kind("upper_floor", "stairs")


def test_unitys_copy_of_the_extras_names_the_parts(build):
    room = build(dungeon("a-b"), "--engine", "unity", "--split")["a"]
    assert json.loads(room.extras["uc_json"])["uc_file"] == "level_parts/a.glb"


def test_parts_stay_in_their_folder_and_a_new_export_removes_only_its_own(build, tmp_path):
    build(dungeon([["../up", "CON"], ["CON", "gone"]]), "--split")
    (tmp_path / "level_parts" / "mine.glb").write_text("mine")
    build(dungeon([["../up", "CON"]]), "--split")
    files = sorted(it.relative_to(tmp_path).as_posix() for it in tmp_path.rglob("*.glb"))
    assert files == ["level.glb", *(f"level_parts/{it}.glb" for it in ("CON_", "___up", "mine"))]
