"""Elevations, ceilings, platforms, ledges and stairs, from the spec to what is built."""

import math
from dataclasses import replace

import pytest

from support.heights import LONG, escaping_rays, hilly, random_heights, walk_warnings
from support.meshes import faces_of, unmatched_edges, volume
from support.specs import ROOT, STRAIGHT, dungeon
from undercroft.generator import GenerationError, Level, check, generate, load, parse
from undercroft.generator.dungeon.editing.pinning import pinned_whole
from undercroft.generator.dungeon.kind import DungeonKind
from undercroft.generator.dungeon.verify.rooms import faults
from undercroft.generator.kits.starter.themes import THEMES

HALL = {"hall": {"size": [7, 7]}}
ENDS = {"a": {"role": "start"}, "c": {"role": "goal"}}


def built(data, seed=0):
    spec = parse(data)
    level = generate(spec, seed)
    return spec, level, {it.id: it for it in level.rooms}


def nodes_by_name(spec, level):
    return {it.name: (it, top) for top in DungeonKind(spec).describe(level) for it in (top, *top.children)}


def errors(data):
    return [(it.code, it.message) for it in check(parse(data)) if it.severity == "error"]


def pair(rise, **way):
    return dungeon(
        [{"between": ["a", "b"], **way}],
        HALL | {"long": LONG, "short": STRAIGHT},
        {"a": {"templates": "hall"}, "b": {"templates": "hall", "elevation": rise}},
        build={"ceilings": True},
    )


@pytest.mark.parametrize("corridors", [[], "routed", ["long"]])
@pytest.mark.parametrize("rise", [0.1, -1.3, 4])
def test_any_connection_climbs_to_the_elevation(corridors, rise):
    spec, level, rooms = built(pair(rise, corridors=corridors))
    anchor, room = nodes_by_name(spec, level)["b_anchor"]
    assert (room.matrix @ anchor.matrix)[2, 3] == pytest.approx(rise)
    holders = [it for it in level.rooms if it.slopes]
    assert sum(it.top - it.bottom for room in holders for it in room.slopes) == pytest.approx(
        abs(rise), abs=2e-3
    )
    assert all(bool(it.connects) == bool(corridors) for it in holders)
    assert rooms["a"].elevation == 0
    assert walk_warnings(spec, level) == escaping_rays(spec, level) == []


@pytest.mark.parametrize(("climb", "most"), [("ramp", 20), ("steps", 34)])
def test_a_connection_chooses_between_a_ramp_and_steps(climb, most):
    _, _, rooms = built(pair(2, corridors="routed", climb=climb))
    for box, side, bottom, top, is_ramp in rooms["a-b"].slopes:
        assert is_ramp == (climb == "ramp")
        assert math.degrees(math.atan2(top - bottom, 2 * (box[2 + side % 2] - box[side % 2]))) <= most
    assert rooms["a-b"].slopes


def test_steps_suit_a_player_who_climbs_badly():
    spec, level, _ = built(pair(2, corridors="routed") | {"player": {"slope": 15, "step": 0.1}})
    assert walk_warnings(spec, level) == []


def test_only_corridors_that_can_climb_are_used():
    assert {built(pair(3, corridors=["short", "long"]), it)[2]["a-b"].template for it in range(6)} == {"long"}


def test_a_low_ceiling_sends_the_steps_into_the_higher_room():
    data = pair(1.5, corridors=[])
    data["rooms"]["a"]["ceiling_height"] = 2.8
    _, _, rooms = built(data)
    assert (rooms["a"].ceiling_height, rooms["a"].slopes) == (2.8, ())
    assert [it[2:4] for it in rooms["b"].slopes] == [(-1.5, 0)]


def test_a_ceiling_is_where_its_room_or_its_template_says():
    templates = {"hall": {"size": [5, 5], "ceiling_height": 6, "elevation": -1}}
    spec, level, _ = built(
        dungeon("a-b", templates, {"b": {"ceiling_height": 4.25}}, build={"ceilings": True})
    )
    nodes = nodes_by_name(spec, level)
    assert [nodes[it][0].matrix[2, 3] for it in "ab"] == [-1, -1]
    assert [nodes[f"{it}_ceiling"][0].mesh.vertices[:, 2].min() for it in "ab"] == [6, 4.25]


@pytest.mark.parametrize(
    ("lower", "upper", "may_stack"),
    [
        ({}, {"elevation": 3.8}, True),
        ({}, {"elevation": 3.7}, False),
        ({"ceiling_height": 6}, {"floor": 1}, False),
        ({"ceiling_height": 6}, {"floor": 1, "elevation": 2.5}, True),
        ({}, {"floor": 1, "elevation": -0.1}, False),
    ],
)
def test_rooms_collide_by_their_real_extents(lower, upper, may_stack):
    pin = {"pin": {"template": "hall"}}
    data = dungeon("a-b b-c", HALL, {"a": lower | pin, "c": upper | pin}, layout={"corridors": "routed"})
    assert [code for code, _ in errors(data)] == ([] if may_stack else ["bad-pin"])


def test_each_seed_varies_the_heights_and_a_kept_or_pinned_level_holds_them():
    data = dungeon("a-b b-c c-d d-a", None, {"a": {"elevation": 0.5}}, layout={"height_variation": 2})
    spec = parse(data)
    levels = [generate(spec, it) for it in range(6)]
    assert len({tuple(it.elevation for it in level.rooms) for level in levels}) == 6
    assert len({it.ceiling_height for level in levels for it in level.rooms}) > 3
    assert all(
        level.rooms[0].elevation == 0.5 and max(abs(it.elevation) for it in level.rooms) <= 2
        for level in levels
    )
    assert generate(spec, 99, keep=levels[0]).rooms == levels[0].rooms
    assert generate(parse(pinned_whole(spec, levels[0]).to_dict()), 99).rooms == levels[0].rooms


def test_a_recipe_varies_its_heights():
    data = {"recipe": {"floors": 2}, "templates": HALL, "layout": {"height_variation": 1.5}}
    spec, level, _ = built(data)
    assert len({it.elevation for it in level.rooms}) > 3
    assert walk_warnings(spec, level) == []


ARENA = {
    "size": [9, 9],
    "weight": 0,
    "platforms": {
        "balcony": {"outline": [[0, 7], [9, 9]], "height": 2},
        "pit": {"outline": [[3, 1], [6, 4]], "height": -1},
    },
    "doors": [{}, {"platform": "balcony"}],
}


@pytest.mark.parametrize("themes", [{}, THEMES], ids=["blockout", "dressed"])
def test_a_door_takes_the_platform_nearest_to_the_room_beyond(themes):
    rooms = {"a": {"elevation": 2}, "b": {"templates": "arena"}}
    spec, level, placed = built(
        dungeon("a-b b-c", HALL | {"arena": ARENA}, rooms, build={"ceilings": True}, themes=themes)
    )
    assert [it.elevation for it in level.doors] == [2, 0]
    assert sorted(it[2:4] for it in placed["b"].slopes) == [(-1, 0), (0, 2)]
    assert {it.height for it in placed["b"].terraces} == {-1, 2}
    assert any("railing" in name or "balustrade" in name for name in nodes_by_name(spec, level))
    assert walk_warnings(spec, level) == escaping_rays(spec, level) == []


def test_a_balcony_stays_as_deep_when_its_room_grows():
    rooms = {
        "b": {
            "templates": "arena",
            "outline": [[0, 0], [9, 0], [9, 13], [0, 13]],
            "pin": {"template": "arena"},
        }
    }
    _, _, placed = built(dungeon("a-b", HALL | {"arena": ARENA}, rooms))
    assert [it.box for it in placed["b"].terraces if it.height == 2] == [(0, 11, 9, 13)]


def test_a_door_rule_names_its_floor():
    doors = [{"from": [3, 0], "to": [4, 0], "floor": 0}, {"from": [3, 7], "to": [4, 7], "floor": 1}]
    templates = HALL | {"tall": {"size": [7, 7], "weight": 0, "doors": doors}}
    rooms = {"b": {"floors": 2, "templates": "tall", "pin": {"template": "tall"}}, "c": {"floor": 1}}
    for seed in range(4):
        _, level, _ = built(dungeon("a-b b-c", templates, rooms), seed)
        assert [(it.floor, it.start) for it in level.doors] == [(0, (3, 0)), (1, (3, 7))]


@pytest.mark.parametrize("themes", [{}, THEMES], ids=["blockout", "dressed"])
@pytest.mark.parametrize("stairs", ["straight", "switchback", "shaft", "spiral", "trapdoor"])
def test_stairs_join_floors_at_any_elevation(stairs, themes):
    rooms = {"a": {"elevation": -0.4}, "b": {"floor": 1, "elevation": 0.9}}
    spec, level, placed = built(
        dungeon(
            [{"between": ["a", "b"], "stairs": stairs}], HALL, rooms, build={"ceilings": True}, themes=themes
        )
    )
    assert [it.story for it in level.rooms if it.connects] == ([] if stairs == "trapdoor" else [5.1])
    assert bool(level.overlapping() >= {"a", "b"}) or stairs != "trapdoor"
    assert placed["b"].base(3.8) == pytest.approx(4.7)
    assert walk_warnings(spec, level) == escaping_rays(spec, level) == []


@pytest.mark.parametrize("corridors", [[], "routed"])
def test_a_ledge_is_walked_down_and_never_up(corridors):
    ways = [{"between": ["a", "b"], "ledge": True, "corridors": corridors}, ["b", "c"]]
    spec, level, placed = built(
        dungeon(ways, HALL, ENDS | {"a": {"role": "start", "elevation": 2}}, build={"ceilings": True})
    )
    assert [(it.between[1], it.drop, it.elevation) for it in level.doors if it.drop] == [("b", 2, 2)]
    assert not any(it.slopes for it in level.rooms)
    assert placed["b"].ceiling_height > 2 + 2.6
    assert walk_warnings(spec, level) == escaping_rays(spec, level) == []
    from_below = [replace(it, role="start" * (it.id == "c")) for it in level.rooms]
    assert walk_warnings(spec, replace(level, rooms=tuple(from_below)))


def test_what_blocks_the_way_to_a_ledge_is_blamed_and_not_the_wall_under_it():
    ways = [{"between": ["top", "a"], "ledge": True}, ["a", "b"], ["b", "top"]]
    rooms = {"a": {"role": "start"}, "b": {"elevation": 1}, "top": {"elevation": 2, "role": "goal"}}
    spec, level, _ = built(dungeon(ways, HALL, rooms, layout={"corridors": "routed"}))
    sunk = tuple(replace(it, elevation=0.3) if it.id == "b" else it for it in level.rooms)
    assert '"b"' in walk_warnings(spec, replace(level, rooms=sunk))[0]


@pytest.mark.parametrize("seed", [53, 90])
def test_neither_steps_nor_rock_cut_an_anchor_off_in_a_room_with_a_neck(seed):
    data, level = random_heights(seed)
    assert walk_warnings(parse(data), level) == []


def test_an_open_secret_door_shows_nothing_over_a_lower_ceiling():
    data, level = random_heights(46)
    assert any(it.secret for it in level.doors)
    assert escaping_rays(parse(data), level, 60) == []


def test_supports_reach_the_ground_and_enter_no_room():
    rooms = {"b": {"elevation": 5, "supports": True}}
    spec, level, _ = built(dungeon("a-b", HALL, rooms, layout={"corridors": "routed"}))
    supports, room = nodes_by_name(spec, level)["b_support"]
    heights = supports.mesh.vertices[:, 2] + room.matrix[2, 3]
    assert (heights.min(), heights.max()) == pytest.approx((-0.3, 4.85))
    assert walk_warnings(spec, level) == []


@pytest.mark.parametrize(
    ("data", "code", "words"),
    [
        (pair(3, corridors=["short"]), "too-steep", '"short" can climb 2.47 m'),
        (
            pair(9, corridors="routed") | {"layout": {"route_length": [1, 6]}},
            "too-steep",
            "6 cells climbs 5.33 m",
        ),
        (pair(30, corridors=[]), "too-steep", "space for steps of 16 m"),
        (dungeon("a-b", HALL, {"a": {"ceiling_height": 1.9}}), "low-ceiling", "the player needs 2 m"),
        (dungeon("a-b", HALL, {"a": {"ceiling_height": 2.4}}), "low-ceiling", "doors are 2.6 m"),
        (dungeon("a-b", {"arena": ARENA | {"ceiling_height": 4}}), "low-ceiling", "over its floor at 2 m"),
        (
            dungeon("a-b", HALL, {"a": {"elevation": 3}, "b": {"floor": 1, "elevation": -2}}),
            "too-steep",
            "-1.2 m",
        ),
        (dungeon([{"between": ["a", "c"], "ledge": True}], HALL, ENDS), "bad-ledge", "does not lead down"),
        (
            dungeon(
                [["a", "c"], {"between": ["a", "b"], "ledge": True}], HALL, ENDS | {"b": {"elevation": -2}}
            ),
            "stranded",
            '"a" to "b"',
        ),
        (
            dungeon("a-b", {"hall": {"size": [5, 5], "doors": {"platform": "dias"}}}),
            "bad-door",
            "no platform",
        ),
        (dungeon("a-b", HALL, {"a": {"theme": "gold"}}), "unknown-theme", '"gold"'),
        (pair(0, width=9), "too-few-doors", "9 cells wide"),
    ],
)
def test_bad_heights_are_named_before_the_search(data, code, words):
    assert any(own == code and words in message for own, message in errors(data)), errors(data)


def test_a_pit_that_no_steps_fit_is_warned_of():
    pit = {"hall": {"size": [5, 5], "platforms": {"well": {"outline": [[2, 2], [3, 3]], "height": -6}}}}
    spec = parse(dungeon("a-b", pit))
    assert [(it.code, it.severity) for it in check(spec)] == [("too-tight", "warning")]
    assert walk_warnings(spec, generate(spec)) == []


def test_steps_that_fit_nowhere_are_named():
    rooms = {"b": {"elevation": 5}, "c": {"elevation": -5}, "d": {"elevation": 5}, "e": {"elevation": -5}}
    with pytest.raises(GenerationError, match="no space for the steps"):
        generate(parse(dungeon("a-b a-c a-d a-e", {"cell": {"size": [3, 3]}}, rooms)))


@pytest.mark.parametrize("corridors", ["routed", []])
@pytest.mark.parametrize("seed", range(3))
def test_loops_close_and_rooms_are_closed(seed, corridors):
    spec, level, _ = built(hilly(seed, corridors, caves=0))
    assert Level.from_dict(level.to_dict()) == level
    assert generate(spec, 7, keep=level).rooms == level.rooms
    for node in DungeonKind(spec).describe(level):
        for kinds in (("room", "corridor"), ("ceiling",)) if node.mesh else ():
            assert unmatched_edges(faces := faces_of([node], kinds)) == []
            assert volume(faces) > 0


@pytest.mark.parametrize("seed", [1, 2, 3, 5])
def test_every_feature_mixes_with_every_other(seed):
    data, level = random_heights(seed, is_dressed=False)
    assert walk_warnings(parse(data), level) == escaping_rays(parse(data), level, 30) == []


def test_the_verifier_finds_broken_heights():
    spec, level, rooms = built(pair(2, corridors="routed"))
    (slope,), (first, last) = rooms["a-b"].slopes, level.doors

    def broken(**changes):
        return " ".join(faults(spec, replace(level, **changes)))

    def with_room(name, **changes):
        return broken(rooms=tuple(replace(it, **changes) if it.id == name else it for it in level.rooms))

    assert broken() == ""
    assert "not at its elevation" in with_room("b", elevation=1)
    assert "no steps join" in with_room("a-b", slopes=(slope._replace(top=slope.top - 0.5),))
    assert "too steep" in with_room("a-b", slopes=(slope._replace(top=slope.top + 9),))
    assert "above its ceiling" in with_room("b", ceiling_height=2)
    assert "misses its floor" in broken(doors=(first, replace(last, elevation=1.5)))


def test_the_plan_shows_heights():
    spec = load(ROOT / "examples" / "keep.toml")
    plan = DungeonKind(spec).plan_svg(generate(spec), "keep")
    for mark in ('class="platform"', 'class="cave"', ">-1.5 m<", ">+2.5<", "a drop of 2.5 m", "gate"):
        assert mark in plan


def test_a_flat_level_has_no_new_key():
    data = generate(parse(dungeon("a-b b-c", layout={"corridors": "routed"}))).to_dict()
    keys = {key for table in ("rooms", "doors") for row in data[table] for key in row}
    assert not keys & {"elevation", "ceiling_height", "terraces", "slopes", "height", "drop"}


def test_a_template_with_a_platform_and_no_outline_is_named():
    templates = {
        "good": {"size": [4, 4]},
        "bad": {"platforms": {"dais": {"outline": [[1, 1], [2, 2]], "height": 1}}},
    }
    with pytest.raises(GenerationError) as caught:
        generate(parse({"templates": templates, "rooms": {"a": {"templates": ["good"]}}}))
    assert [it.code for it in caught.value.diagnostics] == ["no-outline"]
