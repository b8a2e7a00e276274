"""Seeded random dungeons that mix every feature, at sizes that their player fits."""

import random
from contextlib import suppress

from support.specs import OCTAGON, dungeon, lattice_graph, pinned
from undercroft.generator import GenerationError, generate, parse
from undercroft.generator.kits.starter.themes import THEMES

PLAYERS = [{}] * 6 + [
    {"radius": 0.34, "height": 1.76, "step": 0.45, "slope": 44.8},
    {"radius": 0.3, "height": 1.5, "step": 0.1, "slope": 30},
    {"radius": 0.8, "height": 3, "step": 0.4},
]


def random_outline(rng):
    w, h = rng.randint(6, 10), rng.randint(5, 9)
    x, y = rng.randint(2, w - 3), rng.randint(2, h - 2)
    return rng.choice(
        [
            {"size": [w, h]},
            {"outline": [[0, 0], [w, 0], [w, y], [x + 1, y], [x + 1, h], [0, h]]},
            OCTAGON,
            {"outline": [[0, 0], [w + 2, 0], [0, h - 1]]},
            {"outline": [[0, 0], [w, 0], [w, y], [x, h], [0, h]]},
            # Two halls with a neck between slants.
            {"outline": [[0, 0], [w, 0], [w, 3], [x + 1, 4], [w, 5], [w, 8], [0, 8], [0, 5], [x, 4], [0, 3]]},
            {"outline": [[0, 0], [5, 0], [5, 4], [9, 4], [9, 9], [4, 9], [4, 6], [3, 5], [0, 5]]},
            {"size": [w + 1, h + 1], "holes": [[[2, 2], [w - 2, 2], [w - 2, h - 1], [2, h - 1]]]},
            {"size": [w, h], "holes": [[[x, y], [x + 1, y], [x + 1, y + 1], [x, y + 1]]]},
            {"size": [9, 9], "holes": [[[4, 1], [7, 4], [4, 7], [1, 4]]]},
        ]
    )


def random_sizes(rng, player, is_dressed):
    """The spec's build and kit, and how many cells wide its doors are."""
    scale = max(player.get("radius", 0.5) / 0.5, player.get("height", 2) / 2)
    cell = rng.choice([2, 2, 2.5, 3] if is_dressed else [1, 1.25, 1.5, 1.6, 1.75, 2, 2, 2.5, 3, 4])
    wall, height = rng.choice([0.1, 0.2, 0.3, 0.3, 0.5]), rng.choice([2.5, 2.8, 3, 3.5, 3.5, 4.5])
    lengths = {
        "cell_size": cell,
        "wall_thickness": wall,
        "wall_height": height,
        "door_height": min(rng.choice([2.1, 2.4, 2.6, 3]), height),
        "floor_thickness": rng.choice([0.1, 0.3, 0.3, 0.6]),
    }
    build = {key: round(it * scale, 3) for key, it in lengths.items()} | {"ceilings": rng.random() < 0.5}
    kit = {"kit": {"scale": build["cell_size"] / 2}, "themes": THEMES} if is_dressed else {}
    return {"build": build, **kit}, 2 if cell - wall < 1.375 or rng.random() < 0.1 else 1


def random_spec(rng):
    player = rng.choice(PLAYERS)
    sizes, width = random_sizes(rng, player, rng.random() < 0.4)
    templates = {
        f"t{index}": (random_outline(rng) if index else {"size": [9, 8]})
        | {"doors": [{"width": width, "corner_distance": rng.choice([0, 1, 1])}], "transforms": "all"}
        for index in range(4)
    }
    names = list(templates)
    ends = [{"from": [0, y], "to": [width, y]} for y in (0, 3)]
    templates["passage"] = {"size": [width, 3], "doors": ends}
    pairs, floors, climbs = (
        lattice_graph(rng, rng.randint(3, 9), rng.randint(0, 1)),
        {"r0": 0},
        rng.random() < 0.6,
    )
    for a, b in pairs:
        floors.setdefault(b, floors.get(a, 0) + rng.choice([0, 0, 0, 1, 1, -1, 2]) * climbs)
    rooms = {name: {"floor": floor, "templates": names} for name, floor in floors.items()}
    rooms["r0"]["role"] = "start"
    rooms[pairs[-1][1]].setdefault("role", "goal")
    rooms[rng.choice(list(rooms))]["floors"] = rng.randint(1, 3) if climbs else 1
    opening = width * sizes["build"]["cell_size"] - sizes["build"]["wall_thickness"]
    winding = "switchback" if opening >= 3.2 * player.get("radius", 0.5) else []
    passages = [None, None, [], ["passage"], "routed"]
    connections = [
        {
            "between": pair,
            "corridors": rng.choice(passages),
            "stairs": rng.choice([[], [], "straight", winding, "shaft"]),
            **rng.choice([{}, {}, {}, {"lock": "gold"}, {"secret": True}]),
        }
        for pair in pairs
    ]
    rooms["r0"]["keys"] = ["gold"] * any("lock" in it for it in connections)
    layout = {
        "corridors": rng.choice(passages),
        "compactness": rng.choice([0, 1]),
        "bounds": rng.choice([None, [60, 50]]),
        "min_room_distance": rng.choice([0, 1]),
        "budget": 3000,
    }
    return dungeon(connections, templates, rooms, layout=layout, player=player, **sizes)


def random_mix(seed):
    """A spec's data, its level, and the options to export it with.

    A spec that has no level is drawn again.
    """
    rng = random.Random(seed)
    while True:
        with suppress(GenerationError):
            data = random_spec(rng) | {"seed": seed}
            level = generate(parse(data))
            if rng.random() < 0.25:
                data = pinned(data, level.to_dict(), ["r0", "r1"], doors=rng.random() < 0.5)
                level = generate(parse(data), seed + 1)
            engine = rng.choice(["generic", "godot", "unity", "unreal"])
            return data, level, {"engine": engine, "merge": rng.choice(["none", "none", "room", "chunk"])}
