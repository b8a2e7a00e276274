"""Furniture, lamps and spawners, as they come out in a file."""

from collections import Counter

import numpy as np
import pytest

from support.gltf import Glb
from support.inspection import Inspection, Thing
from support.specs import ROOT, dungeon
from undercroft.generator import GenerationError, check, export_level, generate, load, parse
from undercroft.generator.api import kind_of
from undercroft.generator.dungeon.furnishing.items import Item
from undercroft.generator.dungeon.theme_spec import FURNITURE
from undercroft.generator.export.options import ExportOptions
from undercroft.generator.outputs import write_level

BUILT = {
    "floor": "floor",
    "wall": ["wall", "wall_niche"],
    "doorway": "doorway",
    "corner": "pillar",
    "ceiling": "ceiling",
}
ROOMS = {"a": {"role": "start"}, "b": {"role": "goal"}}
TABLE = ["dining_table", {"piece": "chair", "at": [0, 0.8, 0]}]


def inspected(spec, folder, seed=1):
    """The level's file, and the warnings of its export."""
    spec = parse(spec) if isinstance(spec, dict) else spec
    path = folder / "level.glb"
    warnings = write_level(kind_of(spec), generate(spec, seed), "level", path, ExportOptions(engine="godot"))
    slots = [it for theme in spec.themes.values() for it in theme.entries() if it[0] in FURNITURE]
    names = {name for slot, it in slots for name in spec.pieces_behind(slot, it.piece)}
    return Inspection(path, names | {"chest"}), warnings


def hall(interior, size=(7, 6), theme=None, **tables):
    themes = {"main": BUILT | {"light": "torch", "interior": interior} | (theme or {})}
    tables = {"build": {"ceilings": True}, "themes": themes} | tables
    return dungeon("a-b", {"t": {"size": size}}, ROOMS, **tables)


def named(level, name, room="b"):
    return [it for it in level.things if (it.name, it.room) == (name, room)]


def front_of(thing):
    return thing.node.matrix[[0, 2], 2] * (1, -1)


@pytest.mark.rounds(1, 20)
def test_the_keep_has_all_that_it_must_and_nothing_crosses_floats_or_is_dark(seed, tmp_path):
    # With seed 6, a spawner is drawn between sacks and a crate.
    level, warnings = inspected(spec := load(ROOT / "examples" / "keep.toml"), tmp_path, seed + 6)
    assert (level.faults(), warnings) == ({}, [])
    counts = level.counts()
    for name, room in spec.rooms.items():
        theme = spec.themes.get(room.theme) or next(
            (it for it in spec.themes.values() if room.role in it.roles), None
        )
        for entry in theme.interior if theme else ():
            assert counts[name, spec.pieces_behind("interior", entry.piece)[0]] >= entry.min_count


def test_spawners_in_a_cave_stand_on_the_navigation_mesh_and_clear_of_the_scree(tmp_path):
    rooms = {name: it | {"style": "cave"} for name, it in ROOMS.items()}
    spawns = {"loot": {"count": [6, 6], "place": "wall", "piece": "chest"}, "enemy": {"count": [12, 12]}}
    level, _ = inspected(hall([], (9, 8), spawns=spawns) | {"rooms": rooms}, tmp_path)
    spots = np.array([it.position for it in level.glb.of_kind("spawner")]) + np.array((0, 0, 0.15))
    ways = [(np.cos(it), np.sin(it), 0) for it in np.arange(16) * np.pi / 8]
    assert len(spots) == 18 and (level.stray_spawners(), level.buried()) == ([], [])
    assert not any(level.structure.ray_cast(it, way, 1)[0] for it in spots for way in ways)


def test_the_inspection_notices_each_fault(tmp_path):
    level, _ = inspected(
        hall([{"piece": "crate", "place": "open", "min_count": 1, "max_count": 1}]), tmp_path
    )
    (crate,) = named(level, "crate")
    for shift, fault in (((0.3, 0, 0), "crossing"), ((0, 0, 1.5), "floating"), ((0, 0, -0.4), "buried")):
        level.things = [crate, Thing(crate.node, "crate", crate.triangles + shift)]
        assert fault in level.faults()
    level.lamps = []
    assert level.dark() == ["a", "b"]


def test_a_room_that_cannot_hold_what_it_must_says_so(tmp_path):
    level, warnings = inspected(hall([{"piece": "tomb", "place": "open", "min_count": 30}]), tmp_path)
    count = len(named(level, "tomb"))
    assert 0 < count < 30
    assert {it.code for it in warnings} == {"no-space-inside"}
    assert f'"b" has space for {count} of "tomb", and must have 30.' in [it.message for it in warnings]


def test_a_group_keeps_its_arrangement_and_draws_its_optional_members(tmp_path):
    seats = [{"piece": it, "at": [0, -1, 0], "one_of": "seat"} for it in ("stool", "barrel")]
    groups = {"set": [*TABLE, *seats, {"piece": "crate", "at": [1.6, 0, 0], "chance": 0.5}]}
    level, _ = inspected(
        hall([{"piece": "set", "place": "open", "pattern": "rows"}], (14, 14), groups=groups), tmp_path
    )
    counts = Counter(it.name for it in level.things)
    assert counts["dining_table"] == counts["chair"] == counts["stool"] + counts["barrel"] > 20
    assert min(counts["stool"], counts["barrel"], counts["crate"]) > 0 and counts["crate"] < counts["chair"]
    for table in named(level, "dining_table"):
        behind = table.node.position[:2] - 0.8 * front_of(table)
        assert min(np.linalg.norm(it.node.position[:2] - behind) for it in named(level, "chair")) < 0.01
    assert level.faults() == {}


def test_the_focus_faces_the_entrance_and_rows_face_the_focus(tmp_path):
    pews = {"piece": "pew", "place": "open", "pattern": "rows", "gap": 0.5}
    level, _ = inspected(hall([{"piece": "altar", "place": "focus"}, pews], (8, 8)), tmp_path)
    (altar,), (door,) = named(level, "altar"), level.glb.of_kind("door")
    assert front_of(altar) @ (door.position - altar.node.position)[:2] > 12
    assert len(named(level, "pew")) > 12
    assert {round(front_of(it) @ front_of(altar), 3) for it in named(level, "pew")} == {-1}


def test_a_run_stands_side_by_side(tmp_path):
    run = {"piece": "crate", "place": "wall", "pattern": "run", "gap": 0.2, "max_count": 8}
    level, _ = inspected(hall([run], theme={"wall": "wall"}), tmp_path)
    spots = np.array([it.node.position for it in named(level, "crate")])
    gaps = np.sort(np.linalg.norm(spots[:, None] - spots, axis=2), axis=1)[:, 1]
    assert (len(spots), np.median(gaps)) == (8, pytest.approx(0.72 + 0.2, abs=0.06))


def test_small_things_stand_on_tables_and_pendants_hang_from_the_ceiling(tmp_path):
    places = {"dining_table": "open", "mug": "top", "chandelier": "ceiling"}
    data = hall([{"piece": name, "place": it, "min_count": 1} for name, it in places.items()])
    level, warnings = inspected(
        data
        | {
            "build": {"ceilings": True, "wall_height": 5},
            "rooms": {it: {"ceiling_height": 5.5} for it in "ab"},
        },
        tmp_path,
    )
    assert (level.faults(), warnings) == ({}, [])
    assert {round(it.box[0, 2], 1) for it in named(level, "mug")} == {0.8}
    assert min(it.box[1, 2] for it in named(level, "chandelier")) > 5.1


def test_nothing_hangs_before_a_niche(tmp_path):
    data = hall([{"piece": "shield", "place": "wall"}], theme={"clutter": 0.95})
    level, _ = inspected(data, tmp_path)
    niches = np.array([it.position[:2] for it in level.glb.nodes if it.name.endswith("wall_niche")])
    hung = np.array([it.node.position[:2] for it in level.things if it.name == "shield"])
    assert min(len(niches), len(hung)) > 8
    assert np.linalg.norm(hung[:, None] - niches, axis=2).min() > 0.55


def test_density_follows_the_area_and_not_the_cells(tmp_path):
    def count(cell, side):
        themes = {"main": {"interior": ["crate", {"piece": "barrel", "place": "wall"}], "clutter": 0.6}}
        data = dungeon("a-b", {"t": {"size": [side, side]}}, ROOMS, build={"cell_size": cell}, themes=themes)
        return len(inspected(data, tmp_path)[0].things)

    assert count(2, 10) == pytest.approx(count(4, 5), rel=0.15)
    assert count(2, 10) > 1.5 * count(2, 5)


@pytest.mark.parametrize(
    "keys", [{"build": {"lights": True}}, {"themes": {"main": BUILT | {"light": "torch"}}}]
)
def test_rooms_corridors_and_stairs_are_lit(keys, tmp_path):
    rooms = {"a": {}, "b": {}, "c": {"floor": 1}}
    level, _ = inspected(
        dungeon("a-b b-c", {"t": {"size": [14, 14]}}, rooms, layout={"corridors": "routed"}, **keys), tmp_path
    )
    assert (len(level.glb.of_kind("anchor")), level.dark()) == (5, [])


def test_spawners_follow_their_rules_and_carry_their_properties(tmp_path):
    variants = {"rat": {}, "ogre": {"cost": 3, "properties": {"health": 90}}}
    spawns = {
        "enemy": {"budget": [0, 12], "path": "main", "variants": variants, "properties": {"clan": "<orc>"}},
        "loot": {"count": [2, 2], "path": "side", "piece": "chest", "place": "wall"},
        "guide": {"roles": "start"},
        "trap": {"depth": [2, 2]},
    }
    rooms = {"a": {"role": "start"}, "d": {"role": "goal"}}
    themes = {"main": BUILT | {"light": "torch", "interior": ["crates", "barrels"], "clutter": 0.95}}
    data = dungeon("a-b b-c c-d b-e", {"t": {"size": [5, 5]}}, rooms, spawns=spawns, themes=themes)
    level, warnings = inspected(data, tmp_path)
    assert (level.faults(), warnings) == ({}, [])
    spent, markers = Counter(), [it.extras for it in level.glb.of_kind("spawner")]
    for it in markers:
        spent[it["uc_spawn"], it["uc_room"]] += 3 if it.get("uc_variant") == "ogre" else 1
    assert spent == {
        **{("enemy", room): 4 * depth for depth, room in enumerate("bcd", 1)},
        ("loot", "e"): 2,
        ("guide", "a"): 1,
        ("trap", "c"): 1,
        ("trap", "e"): 1,
    }
    assert {(it["clan"], it.get("health")) for it in markers if "clan" in it} == {
        ("<orc>", None),
        ("<orc>", 90),
    }
    spec = parse(data)
    assert "<title>2 loot in e</title>" in kind_of(spec).plan_svg(generate(spec, 1), "level")


def test_a_key_gets_its_piece(tmp_path):
    data = hall([], theme={"key": "key"}) | {"connections": [{"between": ["a", "b"], "lock": "red"}]}
    level, _ = inspected(data | {"rooms": ROOMS | {"a": {"role": "start", "keys": "red"}}}, tmp_path)
    assert [it.parent.name for it in level.glb.of_kind("piece") if it.name.endswith("_key")] == ["key_red"]


def test_keys_leave_no_hull_in_the_air_for_unreal(tmp_path):
    rooms = ROOMS | {"a": {"role": "start", "keys": ["red", "blue"], "elevation": 1}}
    spec = parse(hall([], theme={"key": "key"}) | {"rooms": rooms})
    export_level(spec, generate(spec), tmp_path / "level.glb", engine="unreal")
    hulls = [it for it in Glb(tmp_path / "level.glb").of_kind("collider") if it.name.startswith("UCX_key_")]
    assert len(hulls) == 2
    for hull in hulls:
        assert hull.pieces[0][:, :, 2] == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (hall([{"piece": "crate", "min_count": 3, "max_count": 2}]), "must be there 3 times"),
        (hall(["set"], groups={"set": ["tabel"]}), 'no piece "tabel"'),
        (hall([{"piece": "mug", "place": "top"}], theme={"by_cells": True}), "goes on whole cells"),
        (hall([], spawns={"x": {"piece": "orc"}}), 'no piece "orc"'),
        (hall([], spawns={"x": {"count": [3, 1]}}), "runs downward"),
        (hall([], spawns={"x": {"properties": {"uc_kind": "door"}}}), 'cannot be called "uc_kind"'),
    ],
)
def test_what_cannot_be_met_is_refused(data, words):
    with pytest.raises(GenerationError, match=words):
        generate(parse(data))


def test_a_group_may_have_the_name_of_its_piece():
    assert check(parse(hall(["dining_table"], groups={"dining_table": TABLE}))) == []


def test_a_few_pews_stand_in_a_block_before_the_focus(tmp_path):
    stools = {"piece": "stool", "place": "open", "pattern": "rows", "gap": 0.5, "max_count": 12}
    level, _ = inspected(hall([{"piece": "altar", "place": "focus"}, stools], (10, 10)), tmp_path)
    (altar,) = named(level, "altar")
    ahead = [front_of(altar) @ (it.node.position - altar.node.position)[:2] for it in named(level, "stool")]
    assert (len(ahead), len(set(np.round(ahead, 1)))) == (12, 3)
    assert min(ahead) > 1


@pytest.mark.parametrize("aligns", [False, True])
def test_a_flat_piece_that_is_modeled_at_its_height_hangs_there(aligns):
    spec = parse(hall([{"piece": "banner", "place": "wall"}]))
    kit = kind_of(spec).starter_shapes()
    item = Item(spec, kit, spec.themes["main"].interior[0], aligns)
    assert (item.is_hung, item.bottom) == (True, pytest.approx(kit["banner"].bounds[0, 2]))


@pytest.mark.parametrize(
    ("tables", "words"),
    [
        ({"spawns": {"foe": {"roles": ["gaol"]}}}, 'No room has the role "gaol". Did you mean "goal"?'),
        ({"spawns": {"foe": {"tags": ["damp"]}}}, 'No room has the tag "damp"'),
        ({"spawns": {"foe": {"depth": [5, 9]}}}, "No room is more than 1 deep"),
        ({"spawns": {"foe": {"budget": [0, 3], "variants": {"ogre": {"cost": 4}}}}}, "buys nothing"),
        ({"themes": {"end": {"roles": ["goall"]}}}, 'Did you mean "goal"?'),
        ({"themes": {"other": {"roles": ["store"]}}, "spawns": {"foe": {"roles": ["Goal", "corridor"]}}}, ""),
    ],
)
def test_a_rule_that_no_room_gets_is_named(tables, words):
    found = [f"{it.code} {it.message} {it.fix}" for it in check(parse(dungeon("a-b", None, ROOMS, **tables)))]
    assert [it.startswith("no-effect") and words in it for it in found] == [True] * bool(words)


def test_a_misspelled_group_is_suggested():
    (problem,) = check(parse(hall([{"piece": "laid_tabel"}], groups={"laid_table": TABLE})))
    assert problem.fix == 'Did you mean "laid_table"?'
