"""The kinds and widths of doors, and themes that are asked for by name."""

import numpy as np
import pytest

from support.heights import escaping_rays, walk_warnings
from support.specs import dungeon
from undercroft.generator import check, generate, parse
from undercroft.generator.common.plane import length
from undercroft.generator.dungeon.kind import DungeonKind
from undercroft.generator.scene.nodes import Instance

THEME = {
    "floor": "floor",
    "wall": "wall",
    "doorway": "doorway",
    "corner": "pillar",
    "ceiling": "ceiling",
    "door": "door_wooden",
    "gate": "portcullis",
    "locked": "door_locked",
}


def with_door(themes=None, rooms=None, **way):
    ends = {"a": {"role": "start", "keys": way.get("lock")}, "b": {"role": "goal"}}
    rooms = {name: it | (rooms or {}).get(name, {}) for name, it in ends.items()}
    spec = parse(
        dungeon(
            [{"between": ["a", "b"], **way}],
            {"hall": {"size": [7, 7]}},
            rooms,
            themes=themes,
            build={"ceilings": True},
        )
    )
    level = generate(spec)
    return spec, level, [it for top in DungeonKind(spec).describe(level) for it in (top, *top.children)]


def pieces(nodes, *names):
    return [it for it in nodes if isinstance(it.content, Instance) and it.content.asset.name in names]


@pytest.mark.parametrize(
    ("kind", "parts", "height"),
    [("open", [], 3.5), ("arch", ["frame"], 2.6), ("door", ["door_leaf"], 2.6), ("gate", ["door_leaf"], 2.6)],
)
def test_a_blockout_has_each_kind_of_door(kind, parts, height):
    spec, level, nodes = with_door(door=kind, width=2)
    (marker,) = [it for it in nodes if it.kind == "door"]
    assert [marker.extras[it] for it in ("uc_door", "uc_width", "uc_height")] == [kind, 3.7, height]
    assert [it.kind for it in marker.children] == parts
    assert walk_warnings(spec, level) == escaping_rays(spec, level) == []


@pytest.mark.parametrize("corridors", [[], "routed"])
def test_a_width_counts_for_its_own_connection_alone(corridors):
    ways = [{"between": ["a", "b"], "width": 3}, ["b", "c"], {"between": ["b", "d"], "width": 2}]
    level = generate(parse(dungeon(ways, {"hall": {"size": [7, 7]}}, layout={"corridors": corridors})))
    each = 2 if corridors else 1
    assert [length((it.start, it.end)) for it in level.doors] == [3] * each + [1] * each + [2] * each


@pytest.mark.parametrize(
    ("way", "leaves"),
    [
        ({}, []),
        ({"door": "arch"}, []),
        ({"door": "door"}, ["door_wooden"]),
        ({"door": "gate"}, ["portcullis"]),
        ({"door": "gate", "lock": "red"}, ["door_locked"]),
    ],
)
def test_a_theme_has_pieces_for_each_kind_and_for_locks(way, leaves):
    _, _, nodes = with_door({"main": THEME}, **way)
    found = pieces(nodes, "door_wooden", "portcullis", "door_locked")
    assert [(it.content.asset.name, it.content.exported_as) for it in found] == [
        (it, "door_leaf") for it in leaves
    ]
    assert not any(it.kind == "door_leaf" for it in nodes)


def test_an_open_way_has_no_doorway():
    spec, level, nodes = with_door({"main": THEME}, {"b": {"ceiling_height": 6}}, door="open", width=2)
    assert pieces(nodes, "doorway") == []
    assert walk_warnings(spec, level) == escaping_rays(spec, level) == []


@pytest.mark.parametrize("width", [2, 3, 5])
def test_a_wide_opening_is_assembled_and_not_stretched(width):
    spec, level, nodes = with_door({"main": THEME}, door="door", width=width)
    stretches = {
        name: [np.linalg.norm(it.matrix[:3, 0]) for it in pieces(nodes, name)]
        for name in ("doorway", "door_wooden")
    }
    assert len(stretches["doorway"]) > 2
    assert stretches["doorway"] == pytest.approx([1] * len(stretches["doorway"]))
    assert sum(stretches["door_wooden"]) * 1.58 == pytest.approx(2 * width - 0.42, abs=0.06)
    assert all(0.8 < it < 1.25 for it in stretches["door_wooden"])
    assert walk_warnings(spec, level, "unreal") == escaping_rays(spec, level) == []


def test_a_room_and_a_corridor_name_their_themes():
    themes = {
        "boards": {"floor": "floor_boards"},
        "main": THEME,
        "halls": {"roles": "goal", "floor": "floor_marble"},
    }
    spec, _, nodes = with_door(themes, {"b": {"theme": "boards"}}, corridors="routed", theme="halls")
    assert check(spec) == []
    floors = {
        (it.key.rooms, it.content.asset.name) for it in pieces(nodes, "floor", "floor_boards", "floor_marble")
    }
    assert floors == {(("a",), "floor"), (("b",), "floor_boards"), (("a", "b"), "floor_marble")}
