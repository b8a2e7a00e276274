"""Caverns and tunnels."""

import numpy as np
import pytest
import shapely

from support.heights import escaping_rays, hilly, walk_warnings
from support.meshes import area_vector, faces_of, unmatched_edges, volume
from support.specs import dungeon
from undercroft.generator import check, generate, parse
from undercroft.generator.dungeon.kind import DungeonKind
from undercroft.generator.kits.starter.themes import THEMES


def caves(size=(9, 8), offset=(0, 0), **tables):
    rooms = {
        "a": {
            "style": "cave",
            "pin": {
                "template": "hall",
                "offset": list(offset),
                "doors": {"b": [[offset[0] + 2, offset[1]], [offset[0] + 3, offset[1]]]},
            },
        }
    }
    layout = {"corridors": "routed", "route_length": [6, 30]}
    return (
        dungeon("a-b", {"hall": {"size": list(size)}}, rooms, layout=layout, build={"ceilings": True})
        | tables
    )


def described(data, seed=0):
    spec = parse(data)
    return {it.name: it for it in DungeonKind(spec).describe(generate(spec, seed))}


def triangles(node):
    return sum(len(it.mesh.face_starts) for it in (node, *node.children) if it.mesh and it.kind != "collider")


@pytest.mark.parametrize(("seed", "corridors"), [(1, "routed"), (104, []), (114, [])])
def test_caves_at_any_heights_are_closed_and_can_be_walked(seed, corridors):
    level = generate(spec := parse(hilly(seed, corridors)))
    nodes = [it for it in DungeonKind(spec).describe(level) if "uc_style" in it.extras]
    assert nodes
    for node in nodes:
        for kinds in (("room", "corridor"), ("ceiling",), ("collider",)):
            assert unmatched_edges(faces := faces_of([node], kinds)) == []
            assert volume(faces) > 0
    assert walk_warnings(spec, level) == escaping_rays(spec, level, 40) == []


@pytest.mark.parametrize("engine", ["godot", "unreal"])
def test_a_cave_meets_a_dressed_room_with_no_gap(engine):
    level = generate(spec := parse(caves(themes=THEMES)))
    assert [it.style for it in level.rooms] == ["cave", "", "cave"]
    assert walk_warnings(spec, level, engine) == escaping_rays(spec, level) == []


@pytest.mark.parametrize("neighbor", [{"style": "cave"}, {"ceiling_height": 2.6}])
def test_a_tall_kits_doorway_does_not_open_over_a_lower_ceiling(neighbor):
    build = {"cell_size": 3, "wall_height": 2.8, "door_height": 2.5, "ceilings": True}
    tables = {"themes": THEMES, "kit": {"scale": 1.5}, "build": build}
    level = generate(
        spec := parse(dungeon("a-b", {"t": {"size": [4, 4]}}, {"a": neighbor, "b": {}}, **tables))
    )
    assert walk_warnings(spec, level) == escaping_rays(spec, level, 3000) == []


def test_a_cavern_stays_in_its_footprint_and_has_pillars_and_a_simple_collider():
    cave = described(caves())["a"]
    corners = np.concatenate(faces_of([cave]))
    assert (corners[:, :2].min(axis=0).tolist(), corners[:, :2].max(axis=0).tolist()) == ([0, 0], [18, 16])
    ground = [it[:, :2] for it in faces_of([cave]) if area_vector(it)[2] > 0 and abs(it[:, 2]).max() < 0.4]
    floor = shapely.union_all(shapely.polygons(ground), grid_size=1e-3)
    assert floor.interiors
    assert 0.4 < floor.area / (18 * 16) < 0.85
    assert cave.extras["uc_collision"] == "none"
    assert len(faces_of([cave], ("collider",))) < triangles(cave) / 4


def test_a_tunnel_winds():
    level = generate(spec := parse(caves()))
    tunnel = next(it for it in DungeonKind(spec).describe(level) if it.kind == "corridor")
    ground = [
        it[:, :2] / 2 for it in faces_of([tunnel]) if area_vector(it)[2] > 0 and abs(it[:, 2]).max() < 0.4
    ]
    outside = shapely.union_all(shapely.polygons(ground)).difference(shapely.Polygon(level.rooms[-1].outline))
    assert outside.area > 0.3


def test_no_face_has_its_uvs_squeezed():
    mesh = described(caves())["a"].mesh
    points, uvs = mesh.vertices[mesh.corners].reshape(-1, 3, 3), mesh.uvs.reshape(-1, 3, 2)
    areas = np.linalg.norm([area_vector(it) for it in points], axis=1)
    (ax, ay), (bx, by) = (uvs[:, 1] - uvs[:, 0]).T, (uvs[:, 2] - uvs[:, 0]).T
    shares = np.abs(ax * by - ay * bx) / 2 / areas
    assert areas[(shares > 0.5) & (shares < 2)].sum() > 0.98 * areas.sum()


@pytest.mark.parametrize("budget", [500, 2000, 6000])
def test_a_cave_keeps_to_its_budget(budget):
    assert budget / 4 < triangles(described(caves((20, 20), caves={"triangles": budget}))["a"]) <= budget


def test_resolution_and_roughness_are_settings():
    usual = described(caves())["a"]
    assert triangles(described(caves(caves={"resolution": 2}))["a"]) < triangles(usual) / 2

    def bumps(cave):
        return np.std(
            [
                it[:, 2].mean()
                for it in faces_of([cave])
                if area_vector(it)[2] > 0 and abs(it[:, 2]).max() < 0.4
            ]
        )

    assert bumps(described(caves(caves={"roughness": 0}))["a"]) < 1e-6 < bumps(usual)


def test_a_cave_looks_the_same_for_every_seed_and_wherever_it_lies():
    here, there = described(caves())["a"], described(caves(offset=(40, -7)), 3)["a"]
    assert here.mesh.digest == there.mesh.digest


def test_a_cave_that_cannot_be_built_is_named():
    data = dungeon("a-b", None, {"a": {"style": "cave", "floors": 2}, "b": {"floor": 1}})
    assert [it.code for it in check(parse(data))] == ["no-cave"]
