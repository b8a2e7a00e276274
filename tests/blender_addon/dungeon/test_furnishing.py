"""Groups, set pieces, spawn rules and recipes from the panels, and pictures from the player's eye."""

import tomllib
from collections import Counter
from dataclasses import replace

import bpy
import numpy as np
import pytest

from support.gltf import Glb
from support.scenes import (
    activate,
    add,
    box_mesh,
    import_data,
    level,
    new_object,
    of_kind,
    ops,
    problems,
    world,
)
from support.specs import ROOT, dungeon
from undercroft.blender_addon import cli
from undercroft.generator import generate, load, parse
from undercroft.generator.api import kind_of
from undercroft.generator.export.options import ExportOptions
from undercroft.generator.outputs import write_level

KEEP = tomllib.loads((ROOT / "examples" / "keep.toml").read_text("utf-8"))
FURNISHED = {key: KEEP[key] for key in ("themes", "groups", "spawns")}
ROOMS = {"a": {"role": "start"}, "b": {"theme": "mess"}, "c": {"role": "goal"}}
PLAIN = {"floor": "floor", "wall": "wall", "light": "torch"}


def with_keeps_themes():
    themes = {name: KEEP["themes"][name] for name in ("keep", "mess", "throne")}
    return dungeon("a-b b-c", {"t": {"size": [7, 7]}}, ROOMS, **FURNISHED | {"themes": themes})


def counted(room=None):
    return Counter(it.data.name for it in of_kind("piece") if it.data and room in (None, it.parent.name))


def test_a_spec_is_furnished_alike_in_blender_and_comes_back_whole(tmp_path):
    import_data(data := with_keeps_themes(), tmp_path)
    ops.export_level(filepath=str(tmp_path / "scene.glb"))
    ops.export_spec(filepath=str(tmp_path / "back.json"))
    spec, back = parse(data), load(tmp_path / "back.json")
    write_level(kind_of(spec), generate(spec), "level", tmp_path / "spec.glb", ExportOptions())
    ours, theirs = (
        {it.name: it.position for it in Glb(tmp_path / name).of_kind("piece", "spawner", "light")}
        for name in ("scene.glb", "spec.glb")
    )
    assert ours.keys() == theirs.keys()
    assert [it for it in ours if np.abs(ours[it] - theirs[it]).max() > 0.02] == []
    assert (back.themes, back.spawns) == (spec.themes, spec.spawns)
    turned = {
        name: tuple(replace(it, angle=it.angle % 360) for it in own) for name, own in back.groups.items()
    }
    assert turned == {
        name: tuple(replace(it, angle=it.angle % 360) for it in spec.groups[name]) for name in turned
    }
    assert len(turned) == 3


def test_arranged_copies_become_a_group_and_a_change_to_it_shows(tmp_path):
    graph = import_data(dungeon("a-b", {"t": {"size": [7, 7]}}, themes={"main": PLAIN}), tmp_path)
    kit, pieces = graph.undercroft.kit, len(graph.undercroft.kit.objects)
    table, chair = (
        new_object(f"my {name}", kit.objects[name].data, location=(80, y, 5), collection=kit)
        for name, y in (("dining_table", 0), ("chair", 0.9))
    )
    activate(graph, table, chair)
    ops.add_group()
    entry = graph.undercroft.themes[0].pieces[-1]
    entry.min_count = entry.max_count = 1
    ops.generate()
    assert (counted()["dining_table"], counted()["chair"], len(kit.objects)) == (2, 2, pieces)
    assert {round(world(it)[2, 3], 1) for it in of_kind("piece") if it.data.name == "chair"} == {0}
    activate(graph, chair)
    ops.set_chance(chance=0)
    new_object("teapot", box_mesh(0.2), collection=entry.group)
    ops.generate()
    assert counted()["chair"] == 0
    assert [it.message for it in problems(graph)] == [
        '"teapot" is no copy of a piece of the kit, so "Group" does without it.'
    ]


def test_a_theme_fills_in_around_props_only_where_the_template_asks(tmp_path):
    themes = {"main": PLAIN | {"interior": ["crate"], "clutter": 0.95}}
    graph = import_data(dungeon("a-b", {"t": {"size": [8, 8]}}, themes=themes), tmp_path)
    template = graph.undercroft.templates[0]
    new_object("dais", box_mesh(2.5), template.floor, (2.25, 2.25, 0))
    ops.generate()
    assert (counted()["crate"], counted()["torch"]) == (0, 0)
    template.furnish, before = True, level(graph)
    ops.generate()
    assert (level(graph), counted()["crate"] > 20, counted()["torch"] > 4) == (before, True, True)
    for prop in of_kind("prop"):
        corners = np.array(prop.bound_box) @ world(prop)[:3, :3].T + world(prop)[:3, 3]
        spots = np.array([world(it)[:2, 3] for it in of_kind("piece") if it.data.name == "crate"])
        assert (
            not ((spots > corners.min(axis=0)[:2] - 0.3) & (spots < corners.max(axis=0)[:2] + 0.3))
            .all(axis=1)
            .any()
        )


def test_props_have_chances_and_rivals(tmp_path):
    graph = import_data(
        dungeon([[f"r{it}", f"r{it + 1}"] for it in range(19)], {"t": {"size": [8, 8]}}), tmp_path
    )
    floor = graph.undercroft.templates[0].floor
    well, statue, coin = (
        new_object(it, box_mesh(0.2), floor, (3, 3, 0)) for it in ("well", "statue", "coin")
    )
    new_object("shine", box_mesh(0.1), coin)
    for objects, keys in (((well, statue), {"one_of": "middle"}), ((coin,), {"chance": 0.5, "one_of": ""})):
        activate(graph, *objects)
        ops.set_chance(**keys)
    ops.generate()
    counts = Counter(it.name.rpartition("_")[2] for it in of_kind("prop"))
    assert counts["well"] + counts["statue"] == 20
    assert (
        min(counts["well"], counts["statue"], counts["coin"]) > 3 and counts["shine"] == counts["coin"] < 17
    )


def test_spawn_rules_and_plain_lights_leave_the_layout_alone(tmp_path):
    before = level(graph := add())
    ops.add_spawn()
    rule, graph.undercroft.lights = graph.undercroft.spawns[0], True
    rule.count, rule.properties = (2, 2), 'hp = 10, clan = "orc, red"'
    ops.generate()
    rooms = [it for it in before.rooms if not it.connects]
    assert level(graph) == before
    assert [(it["hp"], it["clan"]) for it in of_kind("spawner")] == [(10, "orc, red")] * (2 * len(rooms) - 2)
    assert {it["uc_room"] for it in of_kind("light")} == {it.id for it in before.rooms}
    ops.export_level(filepath=str(tmp_path / "plan.svg"))
    assert f"{2 * len(rooms) - 2} enemy" in (tmp_path / "plan.svg").read_text("utf-8")
    rule.properties = "hp: 10"
    with pytest.raises(RuntimeError, match='properties of "enemy" cannot be read'):
        ops.generate()


def test_what_a_room_has_no_space_for_stays_in_the_panel(tmp_path):
    themes = {"main": PLAIN | {"interior": [{"piece": "tomb", "min_count": 50}]}}
    graph = import_data(dungeon("a-b", themes=themes), tmp_path)
    assert [(it.code, it.rooms) for it in problems(graph)] == [("no-space-inside", (it,)) for it in "ab"]


def test_a_recipe_has_ranges_special_rooms_and_small_keys_that_outlast_it(tmp_path):
    graph = add("RECIPE")
    recipe = graph.undercroft.recipe
    recipe.most_main_path, recipe.small_keys = recipe.main_path + 3, 2
    ops.add_special_room()
    ops.generate()
    ops.export_spec(filepath=str(tmp_path / "recipe.toml"))
    assert "boss" in {it.role for it in level(graph).rooms}
    assert generate(load(tmp_path / "recipe.toml")) == level(graph)
    ops.keep_graph()
    ops.export_spec(filepath=str(tmp_path / "kept.toml"))
    assert load(tmp_path / "kept.toml").used_up == ("small",)


def brightness(path):
    image = bpy.data.images.load(str(path))
    return tuple(image.size), np.array(image.pixels).reshape(-1, 4)[:, :3].mean()


@pytest.mark.slow
def test_rooms_are_seen_by_their_own_lights(tmp_path, capfd, monkeypatch):
    # A small picture takes the same way as a large one.
    monkeypatch.setattr("undercroft.blender_addon.export.pictures.views._ALONE", (320, 180))
    monkeypatch.setattr("undercroft.blender_addon.export.pictures.views._ON_A_SHEET", (240, 135))
    (spec := tmp_path / "two.toml").write_text(
        'connections = [["a", "b"]]\nrooms = { a = {}, b = {} }\ntemplates.t.size = [3, 3]\n'
        'build.ceilings = true\nthemes.main.light = { piece = "torch", watts = 300 }\n'
    )
    command = ["build", str(spec), "-o", str(picture := tmp_path / "view.png")]
    assert cli.run([*command, "--views"]) == 0
    size, bright = brightness(picture)
    assert cli.run([*command, "--view", "B", "--set", "themes.main.light.watts=5"]) == 0
    assert (size, brightness(picture)[0]) == ((480, 135), (320, 180))
    assert bright > 2 * brightness(picture)[1] > 0.01
    assert cli.run([*command, "--view", "cellar"]) == 2
    assert 'no room "cellar"' in capfd.readouterr().err
