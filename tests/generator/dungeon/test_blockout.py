import numpy as np
import pytest
import shapely

from support.meshes import area_vector, doubled_faces, faces_of, unmatched_edges, volume
from support.specs import CRYPT, dungeon, pinned, random_dungeon
from undercroft.generator import generate, load, parse
from undercroft.generator.dungeon.blockout.nodes import describe_blockout, surroundings

BUILD = {"cell_size": 2, "wall_height": 3, "wall_thickness": 0.4, "door_height": 2, "floor_thickness": 0.5}


def described(data, seed=0):
    spec = parse(data)
    return describe_blockout(spec, generate(spec, seed))


def side_by_side(**build):
    """Two rooms of 6 by 6 m with one door."""
    rooms = {name: {"pin": {"template": "t", "offset": [x, 0]}} for name, x in (("a", 0), ("b", 3))}
    rooms["a"]["role"] = "start"
    return dungeon("a-b", {"t": {"size": [3, 3]}}, rooms, build=BUILD | build)


@pytest.mark.parametrize("seed", range(25))
def test_the_whole_level_is_one_closed_skin(seed):
    build = {"cell_size": [1, 2, 2.5][seed % 3], "wall_thickness": [0.5, 0.25][seed % 2]}
    build["door_height"] = 3.5 if seed % 5 == 0 else 2.5
    faces = faces_of(described(random_dungeon(seed, 10) | {"build": build}, seed))
    assert unmatched_edges(faces) == []
    assert doubled_faces(faces) == []
    assert min(np.linalg.norm(area_vector(face)) for face in faces) > 1e-4
    assert volume(faces) > 0


def test_a_shared_wall_is_built_once_with_a_doorway_and_lintel():
    footprint, inside = 12.4 * 6.4, 2 * 5.6 * 5.6
    doorway = 1.6 * 0.4 * 2
    expected = footprint * 0.5 + (footprint - inside) * 3 - doorway
    assert volume(faces_of(described(side_by_side()))) == pytest.approx(expected)


def test_ceilings_are_separate_and_cover_every_floor():
    nodes = described(side_by_side(ceilings=True))
    undersides = [face for face in faces_of(nodes, ["ceiling"]) if area_vector(face)[2] < 0]
    assert {float(z) for face in undersides for z in face[:, 2]} == {3}
    assert -sum(area_vector(face)[2] for face in undersides) == pytest.approx(2 * 5.6 * 5.6)
    assert faces_of(described(side_by_side()), ["ceiling"]) == []


def test_one_unit_of_uv_is_one_meter_and_none_is_mirrored():
    spec = load(CRYPT)
    for node in describe_blockout(spec, generate(spec))[:6]:
        for face, uvs in zip(
            faces_of([node]), np.split(node.mesh.uvs, node.mesh.face_starts[1:]), strict=True
        ):
            flat = np.column_stack((uvs.astype(float), np.zeros(len(uvs))))
            assert area_vector(flat)[2] == pytest.approx(np.linalg.norm(area_vector(face)), abs=1e-3)


def test_materials_are_named_by_surface_and_tinted_by_role():
    start, plain = (node.mesh.materials for node in described(side_by_side())[:2])
    assert [it.name for it in start] == ["Floor start", "Wall start", "Trim"]
    assert [it.name for it in plain] == ["Floor", "Wall", "Trim"]
    assert start[0].color != plain[0].color


def test_each_room_has_its_origin_on_open_floor_and_an_anchor():
    spec = load(CRYPT)
    level = generate(spec)
    for room, node in zip(level.rooms, describe_blockout(spec, level), strict=False):
        floor = shapely.Polygon(np.array(room.outline) * 2).buffer(-0.99)
        assert node.name == room.id
        assert floor.contains(shapely.Point(node.matrix[:2, 3]))
        assert [(it.kind, it.extras["uc_room"]) for it in node.children] == [("anchor", room.id)]


def test_names_are_the_same_for_every_seed():
    spec = load(CRYPT)
    assert (
        len({tuple(it.name for it in describe_blockout(spec, generate(spec, seed))) for seed in range(3)})
        == 1
    )


def test_a_door_marker_stands_on_the_threshold_facing_the_next_room():
    door = described(side_by_side())[2]
    assert (door.name, door.matrix[:3].tolist()) == (
        "door_a_to_b",
        [[0, 1, 0, 6], [-1, 0, 0, 3], [0, 0, 1, 0]],
    )
    assert door.extras == {"uc_from": "a", "uc_to": "b", "uc_width": 1.6, "uc_height": 2, "uc_floor": 0}


def test_a_room_named_like_a_part_keeps_its_name():
    nodes = described(dungeon("a-a_anchor"))
    names = [it.name for node in nodes for it in (node, *node.children)]
    assert len(set(names)) == len(names)
    assert nodes[1].name == "a_anchor"


def test_a_template_without_blockout_gets_no_mesh_and_its_neighbor_is_closed():
    data = side_by_side()
    data["templates"]["own"] = {"size": [3, 3], "blockout": False}
    data["rooms"]["b"]["pin"]["template"] = "own"
    nodes = described(data)
    assert nodes[1].mesh is None
    assert unmatched_edges(faces_of(nodes)) == []


@pytest.mark.parametrize("seed", range(12))
def test_a_kept_mesh_and_the_level_rerolled_around_it_fill_each_place_once(seed):
    data = random_dungeon(seed, 8)
    first = generate(parse(data), seed)
    old = describe_blockout(parse(data), first)[1]
    spec = parse(pinned(data, first.to_dict(), [old.name], doors=True))
    second = generate(spec, seed + 1)
    nodes = describe_blockout(spec, second, {old.name: surroundings(first, first.rooms[1])})
    assert nodes[1].mesh is None
    nodes[1].content = old.mesh

    def tops(faces):
        return [shapely.Polygon(face[:, :2].round(3)) for face in faces if (face[:, 2] == 3.5).all()]

    mixed, fresh = tops(faces_of(nodes)), tops(faces_of(describe_blockout(spec, second)))
    assert shapely.area(mixed).sum() == pytest.approx(shapely.union_all(mixed).area)
    assert shapely.union_all(mixed).symmetric_difference(shapely.union_all(fresh)).area < 1e-6
