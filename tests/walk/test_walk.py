"""Exported levels pass the Khronos validator, and Recast agrees with the walk."""

import json
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from support.commands import undercroft
from support.heights import escaping_rays, hilly, random_heights
from support.mixes import random_mix
from support.specs import CRYPT, ROOT, TOWER, dungeon, random_dungeon
from undercroft.generator import export_level, generate, load, parse
from undercroft.generator.kits.starter.themes import THEMES


@pytest.fixture(scope="module")
def recast(program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("walk")
    for name in ("package.json", "walk.mjs"):
        shutil.copy(Path(__file__).with_name(name), folder)
    subprocess.run([program("npm"), "install", "--silent", "--no-audit"], cwd=folder, check=True)

    def report_on(path, player=None):
        command = [program("node"), "walk.mjs", path, json.dumps(player or {})]
        return json.loads(subprocess.check_output(command, cwd=folder))

    return report_on


@pytest.fixture
def walk(recast, tmp_path):
    def build_and_walk(spec, *options):
        if isinstance(spec, dict):
            (tmp_path / "spec.json").write_text(json.dumps(spec))
            spec = tmp_path / "spec.json"
        built = undercroft("build", spec, "-o", tmp_path / "level.glb", "--strict", *options)
        report = recast(tmp_path / "level.glb")
        assert built.returncode == bool(report["unreachable"]), built.stderr
        return report, len(generate(load(spec)).to_dict().get("rooms", ()))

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


@pytest.mark.parametrize(("seed", "engine"), [(1, "godot"), (2, "unreal")])
@pytest.mark.parametrize("name", ["tower", "dressed", pytest.param("ruins", marks=pytest.mark.soak)])
def test_engine_profiles_can_be_walked(walk, name, seed, engine):
    report, _ = walk(ROOT / "examples" / f"{name}.toml", "--seed", seed, "--engine", engine)
    assert (report["faults"], report["unreachable"]) == ([], [])
    assert report["anchors"] >= 7


def test_the_walk_is_stopped_by_a_low_door(walk):
    assert walk(dungeon("a-b", build={"door_height": 1.5}))[0]["unreachable"] == ["b"]


@pytest.mark.rounds(6, 500)
def test_no_random_mix_passes_the_walk_and_fails_recast(recast, tmp_path, seed):
    data, level, options = random_mix(seed)
    warnings = export_level(parse(data), level, tmp_path / "level.glb", **options)
    compare(warnings, recast(tmp_path / "level.glb", data["player"]))


def compare(warnings, report):
    assert report["faults"] == []
    assert warnings or report["unreachable"] == []
    if warnings:
        pytest.xfail(f"{'Blocked' if report['unreachable'] else 'False alarm'}: {warnings[0].message}")


@pytest.mark.rounds(1, 20)
def test_the_keep_can_be_walked(walk, seed):
    report, rooms = walk(ROOT / "examples" / "keep.toml", "--seed", seed + 1)
    assert (report["faults"], report["unreachable"]) == ([], [])
    assert report["anchors"] == rooms


@pytest.mark.rounds(2, 200)
def test_hills_and_caves_can_be_walked_and_no_ray_escapes(recast, tmp_path, seed):
    level = generate(spec := parse(hilly(seed, [] if seed % 4 == 3 else "routed")))
    assert export_level(spec, level, tmp_path / "level.glb") == []
    assert recast(tmp_path / "level.glb") == {"faults": [], "anchors": len(level.rooms), "unreachable": []}
    assert escaping_rays(spec, level, 60) == []


@pytest.mark.rounds(2, 100)
def test_no_mix_of_heights_passes_the_walk_and_fails_recast(recast, tmp_path, seed):
    data, level = random_heights(seed)
    engine = ("generic", "godot", "unity", "unreal")[seed % 4]
    warnings = export_level(parse(data), level, tmp_path / "level.glb", engine=engine)
    compare(warnings, recast(tmp_path / "level.glb", data["player"]))
    assert escaping_rays(parse(data), level, 60) == []
