"""Each way of breaking a good level must be caught."""

from dataclasses import replace

import pytest

from support.specs import STRAIGHT, dungeon
from undercroft.generator import GenerationError, generate, parse
from undercroft.generator.dungeon.layout.job import LayoutJob
from undercroft.generator.dungeon.level import Door, Level, PlacedRoom
from undercroft.generator.dungeon.verify.rooms import faults

SQUARE = {"size": [4, 4], "transforms": "none"}
LYING = {"size": [2, 1], "doors": [{"from": [0, 0], "to": [0, 1]}, {"from": [2, 0], "to": [2, 1]}]}
TEMPLATES = {"square": SQUARE, "other": SQUARE, "lying": LYING, "unused": STRAIGHT}
DATA = dungeon([["a", "b"], {"between": ["b", "c"], "corridors": ["lying"]}], TEMPLATES)


def box(name, x, y, width=4, depth=4, template="square", **rest):
    outline = ((x, y), (x + width, y), (x + width, y + depth), (x, y + depth))
    return PlacedRoom(name, template, "identity", (x, y), outline, **rest)


ROOMS = (
    box("a", 0, 0),
    box("b", 4, 0),
    box("c", 10, 0),
    box("way", 8, 1, 2, 1, "lying", connects=("b", "c")),
)
DOORS = (
    Door(("a", "b"), (4, 1), (4, 2)),
    Door(("b", "way"), (8, 1), (8, 2)),
    Door(("way", "c"), (10, 1), (10, 2)),
)


def found(data=DATA, rooms=ROOMS, doors=DOORS):
    return " / ".join(faults(parse(data), Level(0, rooms, doors)))


def test_a_good_level_has_no_faults():
    assert found() == ""


@pytest.mark.parametrize(
    ("first_room", "words"),
    [
        (box("z", 0, 0), "not those of the spec"),
        (box("a", 0, 0, template="nothing"), "unknown template"),
        (box("a", 0, 0, template="lying"), "may not use"),
        (box("a", 0, 0, depth=5), "outline"),
        (replace(ROOMS[0], transform="rot90"), "transform"),
        (box("a", 1, 0), "overlap"),
        (box("a", -1, 0), "not where both rooms allow"),
    ],
)
def test_a_wrong_room(first_room, words):
    assert words in found(rooms=(first_room, *ROOMS[1:]))


@pytest.mark.parametrize(
    "change",
    [
        {"start": (4, 0), "end": (4, 1)},
        {"end": (4, 3)},
        {"start": (3, 1), "end": (3, 2)},
        {"end": (5, 2)},
        {"socket": "red"},
    ],
    ids=["in a corner", "too wide", "off the wall", "slanted", "wrong socket"],
)
def test_a_wrong_door(change):
    assert "not where both rooms allow" in found(doors=(replace(DOORS[0], **change), *DOORS[1:]))


@pytest.mark.parametrize("doors", [DOORS[1:], DOORS + DOORS[:1]], ids=["missing", "doubled"])
def test_the_wrong_number_of_doors(doors):
    assert "one for each end" in found(doors=doors)


def test_a_missing_corridor():
    assert "lack the corridor" in found(rooms=ROOMS[:3])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"templates": TEMPLATES | {"square": SQUARE | {"max_count": 2}}}, "max_count"),
        ({"templates": TEMPLATES | {"square": SQUARE | {"beside_itself": False}}}, "beside itself"),
        ({"layout": {"min_room_distance": 3}}, '"b" and "c" are closer than 3'),
        ({"rooms": DATA["rooms"] | {"a": {"pin": {"template": "square", "offset": [0, 1]}}}}, "pinned"),
        (
            {
                "rooms": DATA["rooms"]
                | {"a": {"pin": {"template": "square", "doors": {"b": [[4, 2], [4, 3]]}}}}
            },
            "the door of",
        ),
    ],
)
def test_a_broken_limit(change, words):
    assert words in found(DATA | change)


def test_rooms_exactly_the_least_distance_apart_are_fine():
    assert found(DATA | {"layout": {"min_room_distance": 2}}) == ""


def test_a_faulty_result_is_never_returned(monkeypatch):
    monkeypatch.setattr(LayoutJob, "level", lambda *_: Level(0, ROOMS, DOORS[1:]))
    with pytest.raises(GenerationError, match="failed its final check"):
        generate(parse(DATA))
