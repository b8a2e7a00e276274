import copy
import random
from itertools import combinations

import pytest

from support.specs import STRAIGHT, dungeon, random_dungeon, ring
from undercroft.generator import GenerationError, check, generate, parse

SQUARE = {"size": [5, 5]}
SOUTH_ONLY = SQUARE | {"transforms": "none", "doors": [{"from": [1, 0], "to": [2, 0]}]}


def problems(data):
    try:
        return check(parse(data))
    except GenerationError as error:
        return list(error.diagnostics)


def with_hall(**keys):
    return dungeon("a-b", {"hall": keys})


def two_kinds(one, other):
    return dungeon(
        "a-b", {"one": one, "other": other}, {"a": {"templates": "one"}, "b": {"templates": "other"}}
    )


def pins(connections, **offsets):
    rooms = {name: {"pin": {"template": "hall", "offset": offset}} for name, offset in offsets.items()}
    return dungeon(connections, {"hall": SQUARE}, rooms)


CASES = {
    "unknown key": (with_hall(size=[4, 4], wieght=2), "unknown-key", ["templates.hall.wieght", '"weight"']),
    "wrong type": (with_hall(size="big"), "bad-value", ["templates.hall.size", "[8, 6]"]),
    "half a cell": (with_hall(size=[4.5, 4]), "bad-value", ["4.5", "whole number"]),
    "not a number": (with_hall(size=[4, 4], weight=float("nan")), "out-of-range", ["weight"]),
    "huge": (with_hall(size=[4000, 4]), "out-of-range", ["hall", "256"]),
    "bad transform": (with_hall(size=[4, 4], transforms="rot9"), "bad-value", ['"rot90"']),
    "no shape": (with_hall(), "no-outline", ["hall", "size"]),
    "all slanted": (with_hall(outline=[[3, 0], [6, 3], [3, 6], [0, 3]]), "bad-door", ["slanted"]),
    "door on a slant": (
        with_hall(outline=[[0, 0], [4, 0], [0, 4]], doors=[{"from": [1, 3], "to": [2, 2]}]),
        "bad-door",
        ["along x or y"],
    ),
    "hole at the wall": (
        with_hall(size=[5, 5], holes=[[[0, 1], [2, 1], [2, 2]]]),
        "bad-outline",
        ["hole", "[0, 1]"],
    ),
    "flat hole": (with_hall(size=[5, 5], holes=[[[1, 1], [2, 1]]]), "bad-outline", ["hole", "no floor"]),
    "crossed": (
        with_hall(outline=[[0, 0], [4, 0], [4, 6], [8, 6], [8, 3], [0, 3]]),
        "bad-outline",
        ["crosses", "[4, 3]"],
    ),
    "door off wall": (with_hall(**SQUARE, doors={"from": [1, 1], "to": [2, 1]}), "bad-door", ["no wall"]),
    "door too wide": (with_hall(**SQUARE, doors={"width": 4}), "bad-door", ["long enough"]),
    "no rooms": (dungeon([]), "no-rooms", ["Add a room"]),
    "misspelled room": (
        dungeon("gate-vault") | {"connections": [["gate", "valut"]]},
        "unknown-room",
        ['"valut"', 'mean "vault"'],
    ),
    "misspelled template": (
        dungeon("a-b", None, {"a": {"templates": "sqare"}}),
        "unknown-template",
        ["square"],
    ),
    "unknown tag": (dungeon("a-b", None, {"a": {"tags": "big"}}), "unknown-tag", ["rooms.a.tags", "big"]),
    "loop to itself": (dungeon("a-b a-a"), "bad-connection", ["itself"]),
    "connected twice": (dungeon("a-b b-a"), "bad-connection", ["twice"]),
    "island": (dungeon("a-b b-c x-y"), "unreachable", ['"x" and "y"']),
    "not planar": (
        dungeon([list(it) for it in combinations("abcde", 2)]),
        "not-planar",
        ['"a"', '"e"', "cross"],
    ),
    "too few doors": (
        dungeon("a-b b-c", {"end": SOUTH_ONLY, "hall": SQUARE}, {"b": {"templates": "end"}}),
        "too-few-doors",
        ['"b" has 2', '"end"'],
    ),
    "widths differ": (
        two_kinds(SQUARE, SQUARE | {"doors": {"width": 2}}),
        "cannot-connect",
        ["1 wide", "2 wide"],
    ),
    "sockets differ": (two_kinds(SQUARE, SQUARE | {"doors": {"socket": "red"}}), "cannot-connect", ['"red"']),
    "never face": (two_kinds(SOUTH_ONLY, SOUTH_ONLY), "cannot-connect", ["never face", "rotate"]),
    "beside itself": (with_hall(**SQUARE, beside_itself=False), "cannot-connect", ["beside itself"]),
    "short corridor": (
        dungeon(
            "a-b", {"hall": SQUARE, "way": STRAIGHT}, layout={"corridors": "way", "min_room_distance": 3}
        ),
        "cannot-connect",
        ["3 cells apart"],
    ),
    "too few uses": (with_hall(**SQUARE, max_count=1), "too-few-uses", ["max_count allows 1"]),
    "tall doors": (dungeon("a-b", build={"door_height": 4}), "bad-size", ["door_height"]),
    "thick walls": (dungeon("a-b", build={"wall_thickness": 1.5}), "bad-size", ["wall_thickness"]),
    "too many rooms": (dungeon(ring(2001)), "over-limit", ["2,000"]),
    "pins overlap": (pins("a-b b-c", a=[0, 0], c=[2, 2]), "bad-pin", ['"a" and "c"', "overlap"]),
    "pins do not meet": (pins("a-b", a=[0, 0], b=[6, 0]), "bad-pin", ["no door lines up"]),
    "pins too far apart": (pins("a-b b-c", a=[0, 0], c=[40, 0]), "bad-pin", ["35 cells apart", "at most 5"]),
}


@pytest.mark.parametrize(("data", "code", "words"), CASES.values(), ids=CASES)
def test_one_fault_gets_one_message_with_its_cause(data, code, words):
    found = problems(data)
    assert [problem.code for problem in found] == [code]
    for word in words:
        assert word in str(found[0])
    with pytest.raises(GenerationError) as caught:
        generate(parse(data))
    assert caught.value.outcome == "invalid"


def test_faults_of_every_stage_are_reported_together():
    templates = {
        "typo": SQUARE | {"wieght": 1},
        "crossed": {"outline": [[0, 0], [4, 0], [0, 4], [4, 4]]},
        "end": SOUTH_ONLY,
        "hall": SQUARE,
    }
    rooms = {name: {"templates": "hall"} for name in "ac"} | {"b": {"templates": "end"}, "lost": {}}
    codes = {problem.code for problem in problems(dungeon("a-b b-c", templates, rooms))}
    assert codes == {"unknown-key", "bad-outline", "unreachable", "too-few-doors"}


def test_a_seed_out_of_range_is_refused():
    with pytest.raises(GenerationError, match="seed"):
        generate(parse(dungeon("a-b")), -1)


def containers(value):
    if isinstance(value, dict | list) and value:
        yield value
        for item in value.values() if isinstance(value, dict) else value:
            yield from containers(item)


@pytest.mark.parametrize("seed", range(5))
def test_a_damaged_spec_gives_a_level_or_messages_and_nothing_else(seed):
    rng, outcomes = random.Random(seed), set()
    junk = [
        None,
        True,
        -1,
        0,
        3,
        2.5,
        10**400,
        float("inf"),
        "",
        "r0",
        "t0",
        "\0",
        [],
        [1],
        [[0, 0]],
        {},
        {"a": 1},
    ]
    for _ in range(150):
        data = copy.deepcopy(random_dungeon(rng.randrange(100), 5))
        data["layout"]["budget"] = 200
        for _ in range(rng.randint(1, 3)):
            holders = list(containers(data))
            holder = rng.choices(holders, [6 if isinstance(it, dict) else 1 for it in holders])[0]
            key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            holder[key] = copy.deepcopy(rng.choice(junk))
        try:
            generate(parse(data))
            outcomes.add("level")
        except GenerationError as error:
            assert all(it.message and it.fix and it.code != "internal" for it in error.diagnostics)
            outcomes.add(error.outcome)
    assert outcomes >= {"level", "invalid"}
