"""Structure pieces and interiors on random dungeons, judged by their triangles."""

from collections import Counter

import numpy as np
import pytest
import shapely

from support.dressing import placements
from support.specs import dungeon, random_dungeon
from undercroft.generator import Spec, check, generate, parse
from undercroft.generator.dungeon.dressing.rooms import RoomPlan, Site
from undercroft.generator.kits.starter import starter_shapes
from undercroft.generator.kits.starter.themes import THEMES

KIT = starter_shapes(Spec())
PLAYER_RADIUS = 0.4
ON_CELLS = [
    {"piece": "torch", "place": "wall", "weight": 4, "spacing": 3},
    *({"piece": it, "place": "corner", "weight": 3} for it in ("barrels", "crates")),
    *({"piece": it, "place": "open", "spacing": 2} for it in ("column", "tomb")),
    {"piece": "pit", "place": "pit", "weight": 0.4, "max_count": 2},
    "rubble",
]


def dressed(seed, **theme):
    data = random_dungeon(seed, 7) | {"themes": {"all": THEMES["Crypt"] | theme}, "dressing_seed": seed}
    spec = parse(data)
    level = generate(spec)
    return spec, level, placements(spec, level, KIT)


def footprint(placement):
    points = KIT[placement.piece].moved(placement.matrix).triangles.reshape(-1, 3)
    return shapely.multipoints(points[:, :2]).convex_hull


def in_level(plan, shape):
    """From the frame of a room's node to the level's meters."""
    turn = np.linalg.matrix_power(np.array([[0, 1], [-1, 0]]), plan.turns)
    return shapely.transform(
        shape, lambda it: (it + np.multiply(plan.anchor, 2)) @ turn + np.multiply(plan.room.offset, 2)
    )


@pytest.mark.parametrize("corner", [[], "pillar"])
@pytest.mark.parametrize("seed", range(4))
def test_walls_leave_no_gap_and_none_is_doubled(seed, corner):
    spec, level, pieces = dressed(seed, corner=corner, interior=[])
    shapes = {"floor": [], "wall": [], "doorway": [], "corner": []}
    for room in level.rooms:
        for placement in pieces[room.id]:
            shapes[placement.spot[0]].append(
                in_level(RoomPlan(Site(spec, level, level.rooms, KIT, ()), room, 0), footprint(placement))
            )
    outlines = [shapely.Polygon(np.multiply(room.outline, 2)) for room in level.rooms]
    doors = shapely.multilinestrings([np.multiply((it.start, it.end), 2) for it in level.doors])
    lines = shapely.union_all([it.exterior for it in outlines])
    built = shapely.union_all(shapes["wall"] + shapes["doorway"] + shapes["corner"])
    assert lines.difference(built.buffer(1e-3)).is_empty
    assert len(shapes["wall"]) == round((lines.length - doors.length) / 2)
    assert len(shapes["doorway"]) == len(level.doors)
    assert len(shapes["floor"]) == sum(it.area for it in outlines) / 4
    assert shapely.union_all(outlines).difference(shapely.union_all(shapes["floor"]).buffer(1e-3)).is_empty


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_a_crowded_room_never_blocks_the_way(seed, symmetric):
    spec, level, pieces = dressed(seed, clutter=0.95, symmetric=symmetric, by_cells=True, interior=ON_CELLS)
    placed = Counter()
    for room in (it for it in level.rooms if not it.connects):
        plan, items = (
            RoomPlan(Site(spec, level, level.rooms, KIT, ()), room, 0),
            [it for it in pieces[room.id] if it.spot[0] == "interior"],
        )
        placed.update(it.piece for it in items)
        solid = [in_level(plan, footprint(it)) for it in items if it.piece not in ("rubble", "torch")]
        floor = shapely.Polygon(np.multiply(room.outline, 2)).buffer(-0.25)
        free = shapely.get_parts(floor.difference(shapely.union_all(solid)).buffer(-PLAYER_RADIUS))
        (home,) = (it for it in free if it.intersects(in_level(plan, shapely.Point(0, 0))))
        for door in (it for it in level.doors if room.id in it.between):
            assert home.distance(shapely.Point(np.add(door.start, door.end))) < 0.26 + PLAYER_RADIUS
    assert placed["torch"] > 0
    assert placed["barrels"] + placed["crates"] > 0


@pytest.mark.parametrize(
    ("themes", "message"),
    [
        ({"a": {"floor": "flor", "wall": "wall"}}, 'no piece "flor"'),
        ({"a": {"wall": "wall"}}, "take the place of the whole blockout"),
        ({"a": {}, "b": {}}, "both dress the level"),
        ({"a": {"floor": "tomb", "wall": "wall"}}, "a floor must span a cell of 2 m"),
    ],
)
def test_a_bad_theme_is_explained(themes, message):
    assert any(message in it.message for it in check(parse(dungeon("a-b", themes=themes))))
