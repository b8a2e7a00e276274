"""What a game needs of a level besides its looks: colliders, navigation, occluders, UVs and textures."""

import json
import time
import tomllib
from collections import Counter
from itertools import pairwise
from urllib.parse import unquote

import networkx as nx
import numpy as np
import pytest
import shapely
import xatlas

from support.gltf import Glb
from support.meshes import distance_along
from support.specs import ROOT, TOWER, dungeon
from undercroft.blender_addon import cli
from undercroft.generator import export_level, generate, parse
from undercroft.generator.kits.starter.themes import THEMES

PLAIN = {"plain": {"floor": "floor", "wall": "wall", "doorway": "doorway"}}
UP = np.array((0, 0, 1))


@pytest.fixture
def export(tmp_path):
    def written(data, name="level.glb", **options):
        export_level(spec := parse(data), generate(spec), tmp_path / name, **options)
        return Glb(tmp_path / name)

    return written


def normals_of(triangles):
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) / 2


def test_a_dressed_room_has_one_collider_with_no_face_buried_in_its_floor_or_walls(export):
    level = export(dungeon("a-b", {"hall": {"size": [6, 4]}}, themes=PLAIN))
    assert sorted(it.parent.name for it in level.of_kind("collider")) == ["a", "b"]
    solid = level.triangles("collider")
    floor = solid[(np.abs(solid[:, :, 2]) < 1e-4).all(axis=1) & (normals_of(solid)[:, 2] > 0)]
    area = shapely.union_all(shapely.polygons(floor[:, :, :2]))
    assert normals_of(floor)[:, 2].sum() == pytest.approx(area.area) == 2 * 12 * 8
    sides = solid[(np.abs(solid[:, :, 2].max(axis=1)) < 0.02) & (np.abs(normals_of(solid)[:, 2]) < 1e-6)]
    assert len(sides)
    assert not shapely.contains_xy(area.buffer(-0.01), *sides.mean(axis=1)[:, :2].T).any()
    # Under the edge of each floor, the other goes on.
    aprons = solid[(solid[:, :, 2].min(axis=1).round(3) == -0.02) & (normals_of(solid)[:, 2] > 0)]
    assert len(aprons) == 4 and area.buffer(0.02).contains(shapely.polygons(aprons[:, :, :2])).all()
    walls = Counter(frozenset(map(tuple, it)) for it in solid.round(3).tolist())
    assert max(walls.values()) == 1


@pytest.mark.parametrize("split", [False, True])
def test_unreal_gets_each_hull_once_in_a_file(export, tmp_path, split):
    export(dungeon("a-b b-c", themes=THEMES), engine="unreal", split=split)
    for file in tmp_path.rglob("*.glb"):
        nodes = Glb(file).document["nodes"]
        hulls = Counter(it["mesh"] for it in nodes if it["name"].startswith("UCX_"))
        assert set(hulls.values()) <= {1}
        shown = {it["mesh"] for it in nodes if "mesh" in it} - set(hulls)
        assert {
            it["mesh"] for it in nodes if any(nodes[n].get("mesh") in hulls for n in it.get("children", ()))
        } == shown


def test_godots_polygons_are_few_and_convex_and_join_up_as_the_triangles_do(export):
    level = export(data := tomllib.loads((ROOT / "examples" / "dressed.toml").read_text()), engine="godot")
    node = level["navigation-navmesh"]
    mesh, joints = json.loads(node.extras["uc_polygons"]), nx.Graph()
    points = np.reshape(mesh["vertices"], (-1, 3))[:, (0, 2)] * (1, -1)
    polygons = [shapely.Polygon(points[it]) for it in mesh["polygons"]]
    # Only nooks are left out.
    assert 0.97 < sum(it.area for it in polygons) / normals_of(node.pieces[0])[:, 2].sum() < 1
    stands = shapely.points([it.position[:2] for it in level.of_kind("anchor", "spawner")])
    whole = shapely.union_all(shapely.polygons(node.pieces[0][:, :, :2]))
    assert shapely.distance(shapely.union_all(polygons), stands) == pytest.approx(
        whole.distance(stands), abs=2e-3
    )
    assert all(it.convex_hull.area - it.area < 1e-3 and not it.exterior.is_ccw for it in polygons)
    for number, ring in enumerate(mesh["polygons"]):
        joints.add_edges_from((number, frozenset(it)) for it in pairwise((*ring, ring[0])))
    assert nx.is_connected(joints)
    # Godot's search stops after 4,096, which must be enough for 200 rooms.
    assert len(polygons) < 4096 / 200 * len(data["rooms"])


@pytest.mark.parametrize(
    ("way", "is_one_way"),
    [
        ({"stairs": "shaft"}, False),
        ({"stairs": "trapdoor"}, False),
        ({"stairs": "trapdoor", "ledge": True}, True),
    ],
)
def test_a_link_leads_up_a_ladder_or_down_a_ledge(export, way, is_one_way):
    level = export(
        dungeon(
            [{"between": ["a", "b"], **way}],
            None,
            {"a": {"floor": 1, "role": "start"}, "b": {"role": "goal"}},
        ),
        engine="godot",
    )
    (link,), (mesh,) = level.of_kind("link"), level["navigation-navmesh"].pieces
    x, y, z = link.extras["uc_end"]
    assert link.extras["uc_one_way"] == is_one_way
    assert y == pytest.approx(-3.8 if is_one_way else 3.8, abs=0.05)
    for end in (link.position, link.position + np.array((x, -z, y))):
        near = mesh[np.abs(mesh[:, :, 2].mean(axis=1) - end[2]) < 0.1]
        assert shapely.union_all(shapely.polygons(near[:, :, :2])).distance(shapely.Point(end[:2])) < 0.01


@pytest.mark.parametrize("themes", [{}, PLAIN])
def test_occluders_hide_only_what_a_wall_hides(export, themes):
    level = export(dungeon("a-b b-c", themes=themes), engine="godot")
    occluders, seen, hits = level.godot_occluder(), level.triangles(), 0
    assert np.abs(level.triangles("occluder")).max() < 1e-3
    rays = [
        (it.position + 1.5 * UP, (np.cos(turn), np.sin(turn), 0))
        for it in level.of_kind("anchor")
        for turn in range(40)
    ]
    for eye, way in rays:
        assert distance_along(seen, eye, way) <= distance_along(occluders, eye, way) + 1e-3
        hits += distance_along(occluders, eye, way) < 100
    assert hits > 0.8 * len(rays)


@pytest.mark.parametrize("merge", ["none", "room"])
def test_lightmap_uvs_do_not_overlap_and_their_texels_are_even(export, merge):
    data = dungeon("a-b", themes=THEMES)
    level, plain = export(data, merge=merge, lightmap=True), export(data, "plain.glb", merge=merge)
    assert level.triangles() == pytest.approx(plain.triangles())
    for node in {
        it.mesh: it for it in level.nodes if it.pieces and it.kind in ("room", "piece", "floor")
    }.values():
        uvs = level.arrays(node, "TEXCOORD_1").astype(float)
        islands = shapely.polygons(uvs)
        assert 0 <= uvs.min() <= uvs.max() <= 1
        assert shapely.union_all(islands).area == pytest.approx(shapely.area(islands).sum(), rel=1e-3)
        areas = np.linalg.norm(normals_of(np.concatenate(node.pieces)), axis=1)
        texels = (
            np.sqrt(shapely.area(islands)[areas > 0.5] / areas[areas > 0.5]) * node.extras["uc_lightmap_size"]
        )
        assert texels == pytest.approx(5, rel=0.25)


def test_no_atlas_is_freed_while_its_threads_are_going_to_sleep(export, monkeypatch):
    rests = []

    class Watched(xatlas.Atlas):
        def generate(self, **options):
            super().generate(**options)
            self.done = time.monotonic()

        def __del__(self):
            rests.append(time.monotonic() - self.done)

    monkeypatch.setattr(xatlas, "Atlas", Watched)
    export(dungeon("a-b b-c"), lightmap=True)
    assert len(rests) == 3 and min(rests) > 0.05


def images_of(file):
    return [(file.parent / unquote(it["uri"])).resolve() for it in Glb(file).document.get("images", ())]


def test_the_parts_of_a_level_share_one_folder_of_textures(export, tmp_path):
    export(dungeon("a-b"), "levels/level.glb", split=True, textures="../my art")
    (image,) = (tmp_path / "my art").iterdir()
    assert image.read_bytes().startswith(b"\x89PNG")
    assert [images_of(it) for it in (tmp_path / "levels" / "level_parts").iterdir()] == [[image]] * 2


def test_a_batch_shares_its_textures_and_makes_a_lost_one_again(tmp_path):
    batch = ["batch", str(TOWER), "--seeds", "1-2", "-o", str(tmp_path), "--textures"]
    assert cli.run([*batch, "../art"]) == 2
    for _ in range(2):
        assert cli.run([*batch, "art/shared"]) == 0
        (image,) = (tmp_path / "art" / "shared").iterdir()
        assert [images_of(it) for it in tmp_path.glob("*.glb")] == [[image]] * 2
        image.unlink()


def test_a_playtest_keeps_a_changed_script_and_leaves_another_project_alone(tmp_path, capsys):
    play, own = ["build", str(TOWER), "--play"], tmp_path / "own"
    assert cli.run([*play, str(own)]) == 0
    first = (own / "level.glb").read_bytes()
    (own / "player.gd").write_text("mine")
    assert cli.run([*play, str(own), "--seed", "99"]) == 0
    assert ((own / "player.gd").read_text(), (own / "level.glb").read_bytes() == first) == ("mine", False)
    assert '"player.gd"' in capsys.readouterr().err
    assert cli.run([*play, str(own), "--godot", "3"]) == 2
    (tmp_path / "project.godot").write_text("mine")
    assert cli.run([*play, str(tmp_path)]) == 2
    assert sorted(it.name for it in tmp_path.iterdir()) == ["own", "project.godot"]


def test_every_script_for_a_game_is_under_a_permissive_license():
    files = [
        it for it in (ROOT / "blender_addon" / "engine_scripts").rglob("*") if it.suffix in (".gd", ".cs")
    ]
    assert files
    assert [it.name for it in files if "0BSD" not in it.read_text().splitlines()[0]] == []
