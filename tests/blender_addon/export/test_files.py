import json

import bpy
import numpy as np
import pytest

from support.scenes import (
    activate,
    add,
    census,
    exported,
    import_data,
    level,
    new_object,
    ops,
    problems,
    wedge_mesh,
)
from support.specs import CRYPT, TOWER, dungeon, pinned, random_dungeon
from undercroft.blender_addon import cli
from undercroft.generator import generate, load, parse
from undercroft.generator.export.gltf.container import unpack

TOUCHING = [{"from": [x, 0], "to": [x + 1, 0]} for x in (1, 2, 3)] + [
    {"from": [0, 1], "to": [0, 4], "width": 1}
]
SKETCH = {name: {"sketch": [x * 0.137, y * 0.29]} for name, x, y in [("a", 1, 1), ("b", 2, 1), ("c", 2, 3)]}
SPECS = [random_dungeon(seed, 8) for seed in range(8)]
SPECS += [
    pinned(data, generate(parse(data)).to_dict(), ["r1"], doors)
    for data, doors in zip(SPECS, (0, 1), strict=False)
]
SPECS += [
    dungeon("a-b b-c", {"t": {"size": [5, 5], "doors": TOUCHING}}, build={"cell_size": 0.7}),
    dungeon("a-b b-c", None, SKETCH, layout={"follow_sketch": True, "solver": "auto"}),
    dungeon(
        "a-b b-c", {"vast": {"size": [200, 90], "tags": ["x, y"], "weight": 0.1}}, {"a": {"tags": "x, y"}}
    ),
]


@pytest.mark.parametrize("data", SPECS)
def test_a_spec_gives_the_same_levels_through_a_blend_file_and_back(tmp_path, data):
    source, blend, out = tmp_path / "spec.json", tmp_path / "spec.blend", tmp_path / "out.json"
    source.write_text(json.dumps(data))
    assert cli.run(["build", str(source), "-o", str(blend)]) == 0
    for seed in (0, 11):
        assert cli.run(["build", str(blend), "-o", str(out), "--seed", str(seed)]) == 0
        assert json.loads(out.read_text()) == generate(parse(data), seed).to_dict()
    ops.export_spec(filepath=str(tmp_path / "again.toml"))
    assert generate(load(tmp_path / "again.toml"), 12) == generate(parse(data), 12)


def test_the_gltf_is_the_same_from_a_spec_and_from_its_blend_file(tmp_path):
    blend, direct, indirect = (str(tmp_path / name) for name in ("crypt.blend", "a.glb", "b.glb"))
    cli.run(["build", str(CRYPT), "-o", blend])
    cli.run(["build", str(CRYPT), "-o", direct, "--seed", "3"])
    cli.run(["build", blend, "-o", indirect, "--seed", "3"])
    assert (tmp_path / "a.glb").read_bytes() == (tmp_path / "b.glb").read_bytes()


def test_building_a_blend_file_keeps_its_hand_edits_and_runs_none_of_its_scripts(tmp_path, capsys):
    add()
    bpy.data.objects["Hall"].location.z = 7
    script = bpy.data.texts.new("trap.py")
    script.write(f"open({str(tmp_path / 'ran')!r}, 'w')")
    script.use_module = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))

    def height(*options):
        assert cli.run(["build", str(tmp_path / "a.blend"), "-o", str(tmp_path / "a.glb"), *options]) == 0
        nodes = unpack((tmp_path / "a.glb").read_bytes())[0]["nodes"]
        return next(node for node in nodes if node["name"] == "Hall")["translation"][1]

    assert height() == 7
    assert height("--seed", "2") == 0
    assert 'warning: Hand edits to "Hall"' in capsys.readouterr().err
    assert not (tmp_path / "ran").exists()


def test_a_blend_file_with_no_dungeon_or_several_is_explained(tmp_path, capsys):
    path = str(tmp_path / "a.blend")
    (tmp_path / "a.blend").write_text("not Blender's")
    assert cli.run(["check", path]) == 2
    bpy.ops.wm.save_as_mainfile(filepath=path)
    assert cli.run(["check", path]) == 2
    add("LINEAR"), add("HUB")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    assert cli.run(["check", path]) == 2
    assert cli.run(["check", path, "--level", "Dungeon.001"]) == 0
    said = capsys.readouterr().err
    for words in ("not supported", "no dungeon", '--level: "Dungeon" and "Dungeon.001"', "9 rooms"):
        assert words in said


def test_a_spec_with_a_faulty_graph_imports_so_that_it_can_be_mended(tmp_path):
    assert [it.code for it in problems(import_data(dungeon("a-b x-y"), tmp_path))] == ["unreachable"]


def test_an_unreadable_spec_adds_nothing(tmp_path):
    before = census()
    with pytest.raises(RuntimeError, match="sqare"):
        import_data(dungeon("a-b", None, {"a": {"templates": "sqare"}}), tmp_path)
    assert census() == before


def test_the_export_holds_the_level_alone_under_its_own_names(tmp_path):
    long_name = "é" * 90
    new_object("a", wedge_mesh())
    graph = import_data(dungeon([["a", long_name]]), tmp_path)
    graph.undercroft.root.location = (50, 0, 0)
    new_object("chest", wedge_mesh(), bpy.data.objects["a.001"])
    before = census()
    document = exported(tmp_path)
    names = {"spec", "chest", "a", long_name, "a_anchor", f"{long_name}_anchor", f"door_a_to_{long_name}"}
    names |= {
        "spawn",
        "chest_solid",
        *(f"{it}_{part}" for it in ("a", long_name) for part in ("solid", "trigger")),
    }
    assert sorted(node["name"] for node in document["nodes"]) == sorted(names)
    assert "translation" not in document["nodes"][document["scenes"][0]["nodes"][0]]
    assert "undercroft" not in json.dumps(document)
    assert census() == before
    assert list(bpy.context.view_layer.objects.selected) == [graph]


def test_a_room_that_is_disabled_in_viewports_is_exported_where_it_belongs(tmp_path):
    add()
    lair = bpy.data.objects["Lair"]
    lair.hide_viewport = True
    ops.generate(step="NEXT")
    x, _, z = next(it for it in exported(tmp_path)["nodes"] if it["name"] == "Lair")["translation"]
    assert (x, -z, lair.hide_viewport) == (*lair.location[:2], True)


def test_every_format_exports_and_a_missing_suffix_is_added(tmp_path):
    graph = add()
    for file_format in ("GLTF", "SVG", "JSON"):
        ops.export_level(filepath=str(tmp_path / "v1.5"), file_format=file_format)
    assert json.loads((tmp_path / "v1.5.json").read_text()) == level(graph).to_dict()
    assert ">Lair<" in (tmp_path / "v1.5.svg").read_text()
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "v1.5.gltf"))
    assert bpy.data.objects["Lair"].data.polygons


@pytest.mark.slow
def test_the_picture_shows_the_whole_level_lit_and_without_ceilings(tmp_path):
    rooms = {"a": {"role": "start"}}
    import_data(dungeon("a-b", None, rooms, build={"ceilings": True}), tmp_path)
    ops.export_level(filepath=str(tmp_path / "view.png"))
    image = bpy.data.images.load(str(tmp_path / "view.png"))
    pixels = np.array(image.pixels[:]).reshape(image.size[1], image.size[0], 4)[:, :, :3]
    is_level = np.abs(pixels - pixels[0, 0]).max(axis=2) > 0.1
    assert not is_level[[0, -1]].any()
    assert not is_level[:, [0, -1]].any()
    assert max(is_level.any(axis=0).mean(), is_level.any(axis=1).mean()) > 0.8
    assert (pixels[:, :, 1] > pixels[:, :, 0] + 0.2).mean() > 0.05


def test_a_dungeon_imported_without_a_level_gets_its_first_one_beside_it(tmp_path):
    bpy.context.scene.cursor.location = (300, 40, 0)
    graph = import_data(dungeon("a-b b-c", layout={"budget": 1}), tmp_path)
    assert not ops.export_level.poll()
    graph.undercroft.budget = 0
    ops.generate()
    assert graph.undercroft.root.location[:] == (300, 40, 0)
    assert ops.export_level.poll()


def test_a_blockout_written_without_blender_agrees_with_blenders_exporter(tmp_path):
    def contents(path):
        document, binary = unpack(path.read_bytes())

        def array(index, kind, width):
            accessor = document["accessors"][index]
            start = document["bufferViews"][accessor["bufferView"]]["byteOffset"]
            return np.frombuffer(binary, kind, accessor["count"] * width, start).reshape(-1, width)

        found = {}
        for node in (it for it in document["nodes"] if it["name"] in bpy.data.objects):
            if node["extras"]["uc_kind"] in ("level", "collider"):
                continue
            figures = [
                *node.get("translation", (0, 0, 0)),
                *np.outer(*[node.get("rotation", (0, 0, 0, 1))] * 2).ravel(),
            ]
            primitives = document["meshes"][node["mesh"]]["primitives"] if "mesh" in node else ()
            for primitive in primitives:
                triangles = array(primitive["indices"], np.uint16, 1).reshape(-1, 3)
                corners = array(primitive["attributes"]["POSITION"], np.float32, 3)[triangles]
                areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
                surface = document["materials"][primitive["material"]]["pbrMetallicRoughness"]
                figures += (len(areas), *surface["baseColorFactor"], "baseColorTexture" in surface)
                # Means by area, which do not depend on how a quad is split.
                for name, index in sorted(primitive["attributes"].items()):
                    values = array(index, np.float32, 2 if name == "TEXCOORD_0" else 3)[triangles].mean(
                        axis=1
                    )
                    figures += list(np.average(values, 0, np.linalg.norm(areas, axis=1)))
                figures += list(areas.sum(axis=0) / 100)
            children = {document["nodes"][it]["name"] for it in node.get("children", ())}
            extras = {key: it for key, it in node["extras"].items() if key != "uc_name"}
            found[node["name"]] = (extras, children.intersection(bpy.data.objects.keys()), figures)
        return found

    cli.run(["build", str(TOWER), "-o", str(tmp_path / "own.glb")])
    ops.import_spec(filepath=str(TOWER))
    activate(*bpy.context.active_object.undercroft.root.children_recursive)
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "level.glb"), use_selection=True, export_extras=True)
    own, blenders = contents(tmp_path / "own.glb"), contents(tmp_path / "level.glb")
    assert len(own) > 50
    assert own == {name: (*it[:2], pytest.approx(it[2], abs=2e-3)) for name, it in blenders.items()}
