"""A name is public because docs/public-names.txt lists it, and that list agrees with the product."""

import json
import tomllib
from pathlib import Path

import bpy
import pytest

from support import surface
from support.codes import codes_in, product_codes
from support.gltf import Glb
from support.kits import add_chest
from support.scenes import activate, import_data, new_object, ops, select, wedge_mesh
from support.specs import ROOT, TOWER, dungeon
from support.surface import PUBLIC_LIST, public_names
from undercroft.blender_addon import cli
from undercroft.blender_addon.dungeon.properties import Dungeon

SECTIONS = ("code ", "command ", "extra ", "operator ", "python ", "setting ", "spec.")


def listed(section):
    names = {name for name in public_names() if name.startswith(section)}
    assert names
    return names


def test_the_list_is_sorted_and_has_only_lines_that_are_checked():
    lines = PUBLIC_LIST.read_text("utf-8").splitlines()
    assert lines == sorted(set(lines))
    assert [line for line in lines if not line.startswith(SECTIONS)] == []


@pytest.mark.parametrize(
    "folder", sorted(Path(__file__).parent.glob("[0-9]*")), ids=lambda folder: folder.name
)
def test_every_released_name_is_still_listed(folder):
    assert set((folder / "public.txt").read_text("utf-8").splitlines()) - public_names() == set()


@pytest.mark.parametrize(
    ("section", "find"),
    [
        ("python ", surface.python_names),
        ("operator ", surface.operator_names),
        ("setting ", surface.setting_names),
        ("command ", surface.flags),
        ("spec.", surface.spec_keys),
        ("code ", product_codes),
    ],
)
def test_every_listed_name_exists(addon, section, find):
    assert listed(section) - find() == set()


@pytest.mark.parametrize(
    "find", [surface.exported_by_the_package, surface.flags, surface.spec_keys, product_codes]
)
def test_what_a_program_cannot_help_seeing_is_listed(find):
    assert find() - public_names() == set()


def test_a_tooltip_does_not_make_a_setting_public(addon):
    Dungeon.mood = bpy.props.StringProperty(name="Mood", description="How the dungeon feels")
    try:
        assert "setting Object.undercroft.mood" in surface.setting_names() - public_names()
    finally:
        del Dungeon.mood


def test_every_listed_code_is_in_the_troubleshooting_page():
    page = (ROOT / "docs" / "troubleshooting.md").read_text("utf-8")
    assert {name for name in listed("code ") if f"`{name.split()[1]}`" not in page} == set()


def built_by_the_command(folder, spec, *flags):
    """The nodes of the level, with those of its parts if it is split."""
    folder.mkdir()
    (folder / "spec.json").write_text(json.dumps(spec))
    assert cli.run(["build", str(folder / "spec.json"), "-o", str(folder / "level.glb"), *flags]) == 0
    return [node for file in folder.rglob("*.glb") for node in Glb(file).nodes]


def built_by_an_artist(folder):
    """The nodes of a dungeon that has an artist's objects, and a locked room that was edited."""
    doors = [{"from": [2, 0], "to": [3, 0], "socket": "red"}, {"from": [2, 5], "to": [3, 5], "socket": "red"}]
    graph = import_data(dungeon("a-b b-c", {"hall": {"size": [5, 5], "doors": doors}}), folder)
    settings = graph.undercroft
    settings.door, settings.blocker = new_object("leaf", wedge_mesh()), new_object("rubble", wedge_mesh())
    floor = settings.templates[0].floor
    new_object("water_wheel", wedge_mesh(), floor)["uc_collision"] = "none"
    new_object("loot", None, floor)
    new_object("lamp", bpy.data.lights.new("lamp", "POINT"), floor)
    add_chest(new_object("chest", wedge_mesh(), floor, (1, 1, 0)))
    settings.export.engine, settings.export.lightmap = "godot", True
    ops.generate()
    bpy.data.objects["b"].data.vertices[0].co.z -= 1
    select(graph, "b")
    ops.lock_rooms()
    # The neighbors move away, and leave the edited room without the outer half of its walls.
    select(graph, "a", "b", "c").passage = "ROUTED"
    settings.shortest_route = 4
    ops.generate()
    activate(graph)
    ops.export_level(filepath=str(folder / "artist.glb"))
    return Glb(folder / "artist.glb").nodes


def test_the_listed_extras_and_kinds_are_those_that_are_exported(addon, tmp_path):
    nodes = built_by_an_artist(tmp_path)
    tower = tomllib.loads(TOWER.read_text("utf-8")) | {"build": {"ceilings": True}}
    shaft = dungeon([{"between": ["a", "b"], "stairs": "shaft"}], None, {"b": {"floor": 1}})
    dressed = dungeon("a-b", themes={"plain": {"floor": "floor", "wall": "wall"}})
    boxes = {"grid": {"size": [2, 2]}, "modules": {"field": {}}}
    meadow = {"grid": {"size": [2, 2]}, "kit": {"collection": "Meadow"}}
    nodes += built_by_the_command(tmp_path / "tower", tower, "--engine", "unity", "--split")
    nodes += built_by_the_command(tmp_path / "merged", boxes, "--merge", "chunk")
    ways = [
        {"between": ["a", "b"], "stairs": "trapdoor", "ledge": True},
        {"between": ["b", "c"], "door": "arch"},
    ]
    rooms = {
        "a": {"role": "start", "floor": 1, "elevation": 1, "supports": True},
        "c": {"role": "goal", "style": "cave"},
    }
    heights = dungeon(ways, None, rooms, build={"ceilings": True})
    nodes += built_by_the_command(tmp_path / "heights", heights)
    keyed = {"a": {"role": "start", "keys": "iron"}, "b": {"role": "goal"}}
    spawns = {"enemy": {"variants": {"orc": {}}}}
    peopled = dungeon([{"between": ["a", "b"], "lock": "iron"}], None, keyed, spawns=spawns, used_up="iron")
    nodes += built_by_the_command(tmp_path / "peopled", peopled | {"build": {"lights": True}})
    nodes += built_by_the_command(tmp_path / "shaft", shaft, "--engine", "godot")
    for name, spec in {"dressed": dressed, "boxes": boxes, "meadow": meadow}.items():
        nodes += built_by_the_command(tmp_path / name, spec)
    assert surface.extras(nodes) == listed("extra ")


def test_codes_are_found_in_calls_and_nowhere_else():
    library = """
class Diagnostic:
    code: str
def refusal(message, code="by-default"):
    return Diagnostic(code)
"""
    user = """
SHARED = "in-a-constant"
def _warning(message, code):
    return Diagnostic(code=code)
def check(fault, is_low):
    print("not-a-code")  # Diagnostic("in-a-comment")
    code, message = "low" if is_low else "high", "not-a-code"
    yield Diagnostic(code), Diagnostic(fault.code), Diagnostic(SHARED)
    yield refusal("a"), _warning("a", "wrapped")
"""
    found = codes_in({"library.py": library, "user.py": user})
    assert found == {f"code {code}" for code in ("by-default", "in-a-constant", "low", "high", "wrapped")}


@pytest.mark.parametrize("arguments", ["f'no-{role}'", "*fault", "fault[0]", "**fault", "unknown"])
def test_a_code_that_cannot_be_read_is_not_passed_over(arguments):
    with pytest.raises(AssertionError, match=r"user\.py:3"):
        codes_in({"user.py": f"class Diagnostic:\n    code: str\nDiagnostic({arguments})"})
