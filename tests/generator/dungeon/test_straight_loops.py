"""A loop that can only run along one axis is refused before any search, and no other loop is."""

import pytest

from undercroft.generator import check, generate, parse

ENDS = [{"from": [0, 0], "to": [0, 1]}, {"from": [2, 0], "to": [2, 1]}]
MIDDLES = [
    {"from": a, "to": b} for a, b in (([0, 1], [0, 2]), ([3, 1], [3, 2]), ([1, 0], [2, 0]), ([1, 3], [2, 3]))
]


def ring(room, corridor):
    templates = {
        "room": {"size": [3, 3], "doors": MIDDLES} | room,
        "pipe": {"size": [2, 1], "doors": ENDS} | corridor,
    }
    connections = [["a", "b"], ["b", "c"], ["c", "d"], ["d", "a"]]
    rooms = {name: {} for name in "abcd"}
    return parse(
        {
            "templates": templates,
            "rooms": rooms,
            "connections": connections,
            "layout": {"corridors": ["pipe"]},
        }
    )


@pytest.mark.parametrize(("transforms", "axis"), [("none", "x"), (["rot90"], "y")])
def test_corridors_that_cannot_turn_are_named(transforms, axis):
    (problem,) = check(ring({}, {"transforms": transforms}))
    assert (problem.code, sorted(problem.rooms), problem.templates) == (
        "cannot-connect",
        list("abcd"),
        ("pipe",),
    )
    assert problem.message.endswith(f"can only run along {axis}.")
    assert problem.fix.startswith('Let "pipe" turn')


@pytest.mark.parametrize(
    ("room", "corridor"),
    [({}, {}), ({"size": [3, 9], "doors": [{"corner_distance": 0}]}, {"transforms": "none"})],
    ids=["corridors turn", "two doors fit in one wall"],
)
def test_a_loop_that_can_close_is_laid_out(room, corridor):
    assert len(generate(ring(room, corridor)).rooms) == 8
