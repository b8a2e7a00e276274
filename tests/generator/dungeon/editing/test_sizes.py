"""Templates with a range of sizes, and rooms with outlines of their own."""

import pytest

from support.specs import OCTAGON, dungeon, ring
from undercroft.generator import GenerationError, check, generate, parse
from undercroft.generator.common.plane import is_slanted, walls
from undercroft.generator.dungeon.editing.pinning import pinned_whole
from undercroft.generator.dungeon.stretching import outline_at, size_of, stretched, with_wall_moved
from undercroft.generator.dungeon.verify.rooms import faults

ELL = [[0, 0], [6, 0], [6, 3], [3, 3], [3, 6], [0, 6]]
CHAIN = [[f"r{it}", f"r{it + 1}"] for it in range(30)]


def template(**keys):
    return parse(dungeon("a-b", {"own": keys})).templates["own"]


@pytest.mark.parametrize("solver", ["auto", "anneal"])
def test_one_template_gives_rooms_of_many_sizes_within_its_range(solver):
    hall = {"size": [4, 5], "max_size": [8, 7], "transforms": "none"}
    level = generate(parse(dungeon(CHAIN, {"hall": hall}, layout={"solver": solver})))
    sizes = {size_of(it.outline) for it in level.rooms}
    assert len(sizes) > 5
    assert sizes <= {(width, depth) for width in range(4, 9) for depth in range(5, 8)}


def test_an_ell_grows_in_proportion_and_an_octagon_keeps_its_slants():
    assert outline_at(template(outline=ELL), (12, 8)) == ((0, 0), (12, 0), (12, 4), (6, 4), (6, 8), (0, 8))
    slants = filter(is_slanted, walls(outline_at(template(**OCTAGON), (11, 8))))
    assert [size_of(it) for it in slants] == [(2, 2)] * 4


def test_a_wall_of_an_octagon_takes_its_slants_along():
    own = template(**OCTAGON).ring
    east = next(index for index, (a, b) in enumerate(walls(own)) if a[0] == b[0] == 7)
    assert set(with_wall_moved(own, east, 3)) == {(x + 3 * (x >= 5), y) for x, y in own}


def test_doors_and_holes_follow_their_walls():
    doors = [
        {"from": [3, 0], "to": [4, 0]},
        {"from": [7, 5], "to": [7, 6]},
        {"from": [1, 7], "to": [6, 7], "width": 2},
    ]
    own = template(size=[7, 7], doors=doors, holes=[[[3, 3], [4, 3], [4, 4], [3, 4]]])
    larger = stretched(own, [(0, 0), (11, 0), (11, 9), (0, 9)])
    assert [(it.start, it.end) for it in larger.doors] == [
        ((5, 0), (6, 0)),
        ((11, 7), (11, 8)),
        ((1, 9), (10, 9)),
    ]
    assert larger.hole_rings == (((5, 4), (6, 4), (6, 5), (5, 5)),)


def test_the_sizes_of_a_template_share_its_limits_and_its_weight():
    ranged = {"size": [4, 4], "max_size": [8, 8]}
    for limit in ({"max_count": 3}, {"beside_itself": False}, {}):
        spec = parse(dungeon(CHAIN, {"ranged": ranged | limit, "plain": {"size": [5, 5]}}))
        counts = [sum(it.template == "ranged" for it in generate(spec, seed).rooms) for seed in range(6)]
        assert 0 < sum(counts) / 6 <= (3 if "max_count" in limit else 20)


def test_a_corridor_may_have_a_range_and_be_pinned_in_it():
    ends = [{"from": [0, 0], "to": [1, 0]}, {"from": [0, 1], "to": [1, 1]}]
    templates = {"hall": {"size": [5, 5]}, "way": {"size": [1, 1], "max_size": [1, 5], "doors": ends}}
    level = generate(spec := parse(dungeon(ring(8), templates, layout={"corridors": "way"})))
    assert len({max(size_of(it.outline)) for it in level.rooms if it.connects}) > 1
    assert generate(parse(pinned_whole(spec, level).to_dict())) == level


def test_a_room_with_an_outline_has_it_for_every_seed():
    own = [[0, 0], [9, 0], [9, 3], [3, 3], [3, 5], [0, 5]]
    spec = parse(dungeon("a-b", {"ell": {"outline": ELL}, "box": {"size": [4, 4]}}, {"a": {"outline": own}}))
    for seed in range(5):
        room = generate(spec, seed).rooms[0]
        assert (room.template, sorted(size_of(room.outline))) == ("ell", [5, 9])


def test_the_verifier_notices_a_size_that_is_not_allowed():
    level = generate(
        parse(
            dungeon(
                "a-b",
                {"hall": {"size": [4, 4], "max_size": [9, 9]}},
                {"a": {"outline": [[0, 0], [9, 0], [9, 9], [0, 9]]}},
            )
        )
    )
    narrower = parse(dungeon("a-b", {"hall": {"size": [4, 4], "max_size": [8, 9]}}))
    assert 'the outline of "a" has a size that it may not have' in list(faults(narrower, level))


@pytest.mark.parametrize(
    ("hall", "room", "words"),
    [
        ({"size": [5, 5], "max_size": [4, 9]}, {}, "less than its size of 5 by 5"),
        ({"size": [5, 5], "max_size": [6, 6], "blockout": False}, {}, "meshes of its own"),
        ({"size": [5, 5]}, {"outline": ELL}, "do not run as those of any of its templates"),
        ({"size": [5, 5]}, {"outline": [[0, 0], [4, 0]]}, "encloses no floor"),
        ({"size": [5, 5]}, {"outline": [[0, 0], [2, 0], [2, 2], [0, 2]]}, "the most doors that fit"),
        (
            {"size": [5, 5], "max_size": [6, 6]},
            {"pin": {"template": "hall", "stretched_to": [7, 5]}},
            "at a size",
        ),
        (
            {"size": [7, 7], "holes": [[2, 2], [5, 2], [5, 5], [2, 5]]},
            {"outline": [[0, 0], [4, 0], [4, 7], [0, 7]]},
            "too near to a courtyard",
        ),
    ],
)
def test_a_size_that_cannot_be_is_named(hall, room, words):
    spec = parse(dungeon("a-b", {"hall": hall}, {"a": room}))
    assert any(words in it.message for it in check(spec) if it.severity == "error")
    with pytest.raises(GenerationError, match=words):
        generate(spec)
