"""What a release stored or promised still holds. The numbered folders are never changed, only added to."""

import json
import shutil
from pathlib import Path

import bpy
import pytest

from support.gltf import Glb
from support.kits import tiles
from support.scenes import activate, level, ops, problems, rooms, world
from undercroft.blender_addon import cli
from undercroft.blender_addon.fill.building.stored_level import load_fill
from undercroft.generator import GridLevel, Level, check, generate, load

pytestmark = pytest.mark.parametrize(
    "folder", sorted(Path(__file__).parent.glob("[0-9]*")), ids=lambda it: it.name
)


def stored(path):
    return json.loads(path.read_text("utf-8"))


def holds(now, then):
    """A later release may add keys."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], it) for key, it in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def names_of(folder, suffix):
    names = sorted(it.name.removesuffix(suffix) for it in folder.glob(f"*{suffix}"))
    assert {"dungeon", "grid"} <= set(names)
    return names


def test_a_spec_is_read_whole_and_gives_a_level(folder):
    for name in names_of(folder, ".spec.json"):
        spec = load(folder / f"{name}.toml")
        assert holds(json.loads(json.dumps(spec.to_dict())), stored(folder / f"{name}.spec.json"))
        assert check(spec) == []
        assert generate(spec).to_dict()["seed"] == spec.to_dict()["seed"]


def test_a_level_is_read_whole(folder):
    for name in names_of(folder, ".level.json"):
        data = stored(folder / f"{name}.level.json")
        assert holds((Level if "rooms" in data else GridLevel).from_dict(data).to_dict(), data)


def test_a_blend_file_exports_the_levels_that_it_was_saved_with(folder, tmp_path):
    for name in names_of(folder, ".saved.json"):
        outputs = ["-o", str(tmp_path / "a.json"), "-o", str(tmp_path / f"{name}.glb")]
        assert cli.run(["build", str(folder / "work.blend"), "--level", name, *outputs]) == 0
        assert holds(stored(tmp_path / "a.json"), stored(folder / f"{name}.saved.json"))
    exported = Glb(tmp_path / "dungeon.glb")
    assert (exported["Goblin"].extras["health"], exported["Goblin"].parent.name) == (7, "gate")
    assert exported.triangles("room")[:, :, 2].min() == -7


def test_work_goes_on_in_a_blend_file_with_its_locks_edits_and_pins(addon, folder, tmp_path):
    bpy.ops.wm.open_mainfile(filepath=shutil.copy(str(folder / "work.blend"), tmp_path))
    graph, fill, gate = (bpy.data.objects[it] for it in ("dungeon Graph", "grid", "gate"))
    before, place = (level(graph), load_fill(fill).level), world(gate).tolist()
    assert (rooms(graph)["cellar"].keys, graph.undercroft.export.engine) == (("gold",), "godot")
    for maker in (graph, fill):
        activate(maker)
        assert problems(maker) == []
        ops.generate(step="NEXT")
    assert level(graph).rooms != before[0].rooms
    assert load_fill(fill).level != before[1]
    assert (world(gate).tolist(), gate.data.vertices[0].co.z) == (place, -7)
    assert tiles(fill)[2, 1, 0] == ("fork", "rot90")
