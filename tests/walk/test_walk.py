"""Exported levels pass the Khronos validator, and an agent can walk to every room."""

import json
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from support.commands import undercroft
from support.specs import CRYPT, ROOT, TOWER, dungeon, random_dungeon
from undercroft.generator import generate, load
from undercroft.generator.gltf.container import unpack
from undercroft.generator.starter.themes import THEMES


@pytest.fixture(scope="module")
def walk(program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("walk")
    for name in ("package.json", "walk.mjs"):
        shutil.copy(Path(__file__).with_name(name), folder)
    subprocess.run([program("npm"), "install", "--silent", "--no-audit"], cwd=folder, check=True)

    def build_and_walk(spec, *options):
        if isinstance(spec, dict):
            (folder / "spec.json").write_text(json.dumps(spec))
            spec = folder / "spec.json"
        assert undercroft("build", spec, "-o", folder / "level.glb", *options).returncode == 0
        report = subprocess.check_output([program("node"), "walk.mjs", "level.glb"], cwd=folder)
        return json.loads(report), len(generate(load(spec)).to_dict().get("rooms", ()))

    build_and_walk.written = folder / "level.glb"
    return build_and_walk


@pytest.mark.parametrize(
    "spec",
    [
        CRYPT,
        random_dungeon(3) | {"build": {"ceilings": True}},
        random_dungeon(5) | {"build": {"wall_thickness": 0.5}},
        TOWER,
        tomllib.loads(TOWER.read_text()) | {"seed": 1, "themes": THEMES, "build": {"ceilings": True}},
    ],
    ids=["crypt", "ceilings", "thick walls", "tower", "dressed tower"],
)
def test_every_room_can_be_reached(walk, spec):
    report, rooms = walk(spec)
    assert report == {"faults": [], "anchors": rooms, "unreachable": []}


def test_a_painted_dungeon_can_be_walked(walk):
    assert walk(ROOT / "examples" / "painted.toml")[0] == {"faults": [], "anchors": 9, "unreachable": []}


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("name", ["dressed", "ruins"])
def test_levels_made_of_kits_can_be_walked(walk, name, seed):
    report, _ = walk(ROOT / "examples" / f"{name}.toml", "--seed", seed)
    assert (report["faults"], report["unreachable"]) == ([], [])
    assert report["anchors"] >= 7


def test_the_walk_is_stopped_by_a_low_door(walk):
    assert walk(dungeon("a-b", build={"door_height": 1.5}))[0]["unreachable"] == ["b"]


def test_a_large_blockout_is_written_without_blender_and_can_be_walked(walk):
    pairs = [[f"{x} {y}", f"{x + 1} {y}"] for x in range(14) for y in range(14)]
    pairs += [[f"0 {y}", f"0 {y + 1}"] for y in range(13)]
    rooms = {
        f"{x} {y}": {"pin": {"template": "cell", "offset": [3 * x, 3 * y]}}
        for x in range(15)
        for y in range(14)
    }
    report, count = walk(dungeon(pairs, {"cell": {"size": [3, 3]}}, rooms))
    assert report == {"faults": [], "anchors": count, "unreachable": []}
    assert unpack(walk.written.read_bytes())[0]["asset"]["generator"] == "Undercroft"
