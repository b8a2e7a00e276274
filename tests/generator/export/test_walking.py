"""The walk finds what blocks a way, names it and measures it, on scenes of plain boxes."""

import math
import re

import numpy as np
import pytest

from support.meshes import boxes
from undercroft.generator.common.matrices import translation
from undercroft.generator.common.steps import finished
from undercroft.generator.export.gltf.tree import GltfMesh, GltfNode, welded
from undercroft.generator.export.walking import walk_level
from undercroft.generator.scene.collision.hulls import hull
from undercroft.generator.schema.player import Player

GROUND = boxes(((-4, -8, -1), (4, 8, 0)))
NEAR_HALF = boxes(((-4, -8, -1), (4, 0, 0)))


def walked(solids, degrees=0, end=(0, 6, 0), player=None, ladder=None, shift=0.0):
    """The walk from (0, -6, 0) to `end`, with the whole scene turned and shifted."""
    turn, angle = np.eye(4), math.radians(degrees)
    turn[:2, :2] = (math.cos(angle), -math.sin(angle)), (math.sin(angle), math.cos(angle))
    root = GltfNode("level", translation(shift, shift, 0) @ turn, {})
    for name, triangles in solids.items():
        root.add(name, "prop").solid = GltfMesh(name, [welded(triangles, None)])
    if ladder is not None:
        root.add("ladder", "ladder", GltfMesh("ladder", [welded(ladder, None)]))
    for room, spot in (("here", (0, -6, 0)), ("there", end)):
        root.add(room, "anchor", uc_room=room).matrix = root.matrix @ translation(*spot)
    return finished(walk_level(root, player or Player()))


def told(*arguments, **options):
    return [it.message.partition("): ")[2] for it in walked(*arguments, **options).warnings]


def gate(width, height=3):
    posts = {
        "left": boxes(((-4, 0, 0), (-width / 2, 0.3, 4))),
        "right": boxes(((width / 2, 0, 0), (5, 0.3, 4))),
    }
    return {"ground": GROUND, **posts, "lintel": boxes(((-2, 0, height), (2, 0.3, 4)))}


def ramp(degrees, rise=2):
    run = rise / math.tan(math.radians(degrees))
    wedge = hull(np.array([(x, y, z) for x in (-4, 4) for y, z in ((-run, 0), (0, 0), (0, rise))], float))
    return {"ground": GROUND, "ramp": wedge, "deck": boxes(((-4, 0, 0), (4, 8, rise)))}


def far_half(gap=0.0, height=0.0):
    return {"ground": NEAR_HALF, "far": boxes(((-4, gap, -3), (4, 8, height)))}


@pytest.mark.parametrize("degrees", [0, 90, 180, 33])
@pytest.mark.parametrize(
    ("solids", "height", "words"),
    [
        (gate(0.8), 0, 'the way between "left" and "right" is 0.8 m wide; the player needs 1 m.'),
        (
            gate(1.1),
            0,
            'the way between "left" and "right" is 1.1 m wide; the player needs 1 m, and room to spare.',
        ),
        (gate(2, 1.6), 0, 'the way under "lintel" is 1.6 m high; the player needs 2 m.'),
        (gate(0), 0, "closes the way."),
        (far_half(height=0.4), 0.4, '"far" rises 0.4 m; the player steps 0.25 m.'),
        (far_half(height=-1), -1, 'the floor drops 1 m to "far"; the player steps 0.25 m.'),
        (far_half(gap=0.6), 0, 'the floor has a gap of 0.6 m after "ground".'),
        (ramp(55), 2, '"ramp" slopes by 55°; the player needs less than 45°.'),
    ],
    ids=["narrow", "barely", "low", "closed", "step", "drop", "gap", "slope"],
)
def test_a_hindrance_is_named_and_measured(solids, height, words, degrees):
    (message,) = told(solids, degrees, end=(0, 6, height))
    number = r"\d+\.?\d*"
    assert re.sub(number, "#", message).endswith(re.sub(number, "#", words))
    found, meant = (list(map(float, re.findall(number, it))) for it in (message, words))
    assert found == pytest.approx(meant, abs=0.025 if degrees % 90 or "gap" in words else 0)


@pytest.mark.parametrize("degrees", [0, 90, 22, 45])
@pytest.mark.parametrize("shift", [0, 0.04, 0.09])
@pytest.mark.parametrize(
    ("solids", "height"),
    [
        (gate(1.5, 2.1), 0),
        (far_half(height=0.25), 0.25),
        (far_half(gap=0.05), 0),
        (ramp(40), 2),
        (
            {
                "ground": GROUND,
                "stairs": boxes(*(((-4, n * 0.3, 0), (4, 8, n * 0.2 + 0.2)) for n in range(10))),
            },
            2,
        ),
    ],
    ids=["gate", "step", "crack", "ramp", "stairs"],
)
def test_what_a_player_can_pass_gives_no_warning(solids, height, degrees, shift):
    assert told(solids, degrees, end=(0, 6, height), shift=shift) == []


@pytest.mark.parametrize("degrees", [0, 90])
@pytest.mark.parametrize("shift", np.linspace(0, 0.125, 7).tolist())
def test_the_verdict_on_a_width_does_not_depend_on_where_it_stands(degrees, shift):
    for width, is_blocked in ((1.24, True), (1.3, False)):
        bridge = {"bridge": boxes(((-width / 2, 0, -1), (width / 2, 3, 0))), **far_half(gap=3)}
        assert bool(told(gate(width), degrees, shift=shift)) == is_blocked
        assert bool(told(bridge, degrees, shift=shift)) == is_blocked


@pytest.mark.parametrize(
    ("solids", "height", "player"),
    [
        (gate(0.8), 0, Player(radius=0.25)),
        (gate(2, 1.6), 0, Player(height=1.5)),
        (far_half(height=0.4), 0.4, Player(step=0.45)),
        (ramp(55), 2, Player(slope=60)),
    ],
)
def test_another_player_passes(solids, height, player):
    assert told(solids, end=(0, 6, height), player=player) == []


@pytest.mark.parametrize("degrees", [0, 90])
def test_a_player_who_takes_no_steps_still_walks_up_a_ramp(degrees):
    assert told(ramp(30), degrees, end=(0, 6, 2), player=Player(step=0)) == []
    assert told(far_half(height=0.05), degrees, end=(0, 6, 0.05), player=Player(step=0)) != []


def test_a_ladder_joins_the_floors_at_its_side_and_no_others():
    deck = {"ground": GROUND, "deck": boxes(((-4, 0, 0), (4, 8, 3)))}
    assert told(deck, end=(0, 6, 3), ladder=boxes(((-0.3, -0.1, 0), (0.3, 0, 4)))) == []
    assert told(deck, end=(0, 6, 3), ladder=boxes(((-0.3, -3, 0), (0.3, -2.9, 4)))) != []
    assert told(deck, end=(0, 6, 3), ladder=boxes(((-0.3, -0.1, 0), (0.3, 0, 1.5)))) != []


def test_a_floor_overhead_is_not_the_one_below():
    assert told({"ground": GROUND, "roof": boxes(((-4, -8, 2.5), (4, 8, 2.8)))}, end=(0, -6, 2.8)) != []


@pytest.mark.parametrize(("y", "room"), [(6, "there"), (-6, "here")])
def test_an_anchor_under_a_prop_names_the_prop(y, room):
    (blocked,) = walked({"ground": GROUND, "well": boxes(((-1, y - 1, 0), (1, y + 1, 0.9)))}).blocked
    assert (blocked.warning.rooms, [it.name for it in blocked.culprits]) == ((room,), ["well"])


def test_a_level_with_no_floor_says_so():
    assert told({}) == ["it has no floor to stand on."]


def test_a_level_too_large_to_walk_is_refused_at_once():
    assert [it.code for it in walked({"ground": GROUND}, end=(0, 1e7, 0)).warnings] == ["over-limit"]


def test_the_floors_for_the_overlay_are_those_reached_and_cut_off():
    reached, cut_off = finished(walked(gate(0.8)).walk.floors())
    assert reached[:, :, 1].max() < 0 < cut_off[:, :, 1].min()
    sides = reached[:, 2, :2] - reached[:, 0, :2]
    assert sides.prod(axis=1).sum() == pytest.approx(6.75**2, rel=0.06)
