"""Exporting from Python, with no Blender."""

import json
import sys
import tomllib

import numpy as np
import pytest

from support.commands import run
from support.gltf import Glb
from support.specs import ROOT
from undercroft.generator import GenerationError, export_level, generate, load, parse
from undercroft.generator.api import kind_of
from undercroft.generator.scene.mesh import Material
from undercroft.generator.scene.meshing.blocks import block, block_mesh
from undercroft.generator.scene.meshing.cutting import cut_off

EXAMPLES = ROOT / "examples"
SCRIPT = """
import sys
from undercroft.generator import export_level, generate, load
from undercroft.blender_addon import cli
spec = load(sys.argv[1])
assert export_level(spec, generate(spec), "python.glb", engine="unity") == []
assert cli.run(["build", sys.argv[1], "-o", "command.glb", "--engine", "unity"]) == 0
assert "bpy" not in sys.modules
"""


@pytest.mark.parametrize("name", ["dressed", "village"])
def test_a_starter_kit_level_is_the_commands_and_loads_no_blender(name, tmp_path):
    done = run(sys.executable, "-c", SCRIPT, str(EXAMPLES / f"{name}.toml"), cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "python.glb").read_bytes() == (tmp_path / "command.glb").read_bytes()
    assert len(Glb(tmp_path / "python.glb").of_kind("piece")) > 100


def test_levels_share_the_starter_kit_at_one_scale_so_that_it_is_measured_once():
    data = load(EXAMPLES / "dressed.toml").to_dict()
    first, again, large = (kind_of(parse(data | {"kit": {"scale": it}})).starter_shapes() for it in (1, 1, 2))
    assert first["wall"] is again["wall"]
    assert large["wall"].bounds == pytest.approx(2 * first["wall"].bounds)


def test_a_level_is_written_as_data_and_as_a_plan(tmp_path):
    level = generate(spec := load(EXAMPLES / "crypt.toml"))
    for name in ("level.JSON", "level.svg"):
        export_level(spec, level, str(tmp_path / name))
    assert json.loads((tmp_path / "level.JSON").read_text("utf-8")) == level.to_dict()
    assert all(
        room.id in (tmp_path / "level.svg").read_text("utf-8") for room in level.rooms if not room.connects
    )


@pytest.mark.parametrize(
    ("name", "options", "code", "words"),
    [
        ("a.fbx", {}, "bad-suffix", ".glb"),
        ("a.glb", {"engine": "Godot 4"}, "bad-value", '"godot"'),
        ("a.glb", {"merge": "all"}, "bad-value", '"chunk"'),
        ("a.glb", {"chunk_size": float("nan")}, "bad-value", "1 to 10,000 m"),
    ],
)
def test_a_bad_option_is_named_and_nothing_is_written(tmp_path, name, options, code, words):
    spec = load(EXAMPLES / "sudoku.toml")
    with pytest.raises(GenerationError, match=words) as caught:
        export_level(spec, generate(spec), tmp_path / name, **options)
    assert ([it.code for it in caught.value.diagnostics], list(tmp_path.iterdir())) == ([code], [])


@pytest.mark.parametrize(
    ("own", "other"), [("crypt", "sudoku"), ("sudoku", "crypt"), ("sudoku", "painted"), ("crypt", "tower")]
)
def test_another_specs_level_is_refused(tmp_path, own, other):
    with pytest.raises(GenerationError, match="not made from this spec"):
        export_level(
            load(EXAMPLES / f"{own}.toml"), generate(load(EXAMPLES / f"{other}.toml")), tmp_path / "a.glb"
        )


def test_a_kit_in_files_needs_blender_for_gltf_alone(tmp_path):
    spec = parse(tomllib.loads((EXAMPLES / "dressed.toml").read_text("utf-8")) | {"kit": {"path": "kit"}})
    export_level(spec, level := generate(spec), tmp_path / "a.svg")
    with pytest.raises(GenerationError) as caught:
        export_level(spec, level, tmp_path / "a.glb")
    assert [it.code for it in caught.value.diagnostics] == ["needs-blender"]


def every_node(nodes):
    return [it for node in nodes for it in (node, *every_node(node.children))]


@pytest.mark.parametrize("name", ["tower", "dressed", "village", "painted"])
def test_keys_are_unique_and_equal_levels_have_equal_hashes(name):
    kind = kind_of(spec := load(EXAMPLES / f"{name}.toml"))
    first, again, other = (every_node(kind.describe(generate(spec, seed))) for seed in (1, 1, 2))

    def hashes(nodes):
        return {it.key: (it.mesh and it.mesh.digest, it.matrix.tolist()) for it in nodes}

    assert len(hashes(first)) == len(first)
    assert hashes(first) == hashes(again) != hashes(other)
    assert {it.key for it in first if it.kind == "room"} == {it.key for it in other if it.kind == "room"}


def test_a_cut_leaves_what_lies_behind_its_plane():
    cube = block_mesh([block((0, 0, 0), (2, 2, 2))], Material("wall"))
    half = cut_off(cube, (1, 1, 0, -1))
    assert sorted(half.face_sizes.tolist()) == [3, 3, 4, 4]
    assert sorted(map(tuple, half.vertices.tolist())) == [
        (x, y, z) for x, y in ((0, 0), (0, 1), (1, 0)) for z in (0, 2)
    ]
    top = half.vertices[half.corners[3:6]]
    assert np.array_equal(half.uvs[3:6], top[:, :2])
    assert len(cut_off(cube, (1, 0, 0, 1)).face_starts) == 0
