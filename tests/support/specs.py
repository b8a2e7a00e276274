"""Specs for tests: small ones written out, and seeded random ones."""

import random
from pathlib import Path

ROOT = Path(__file__).parents[2]
CRYPT = ROOT / "examples" / "crypt.toml"
TOWER = ROOT / "examples" / "tower.toml"

OCTAGON = {"outline": [[2, 0], [5, 0], [7, 2], [7, 5], [5, 7], [2, 7], [0, 5], [0, 2]]}
STRAIGHT = {"size": [1, 2], "doors": [{"from": [0, 0], "to": [1, 0]}, {"from": [0, 2], "to": [1, 2]}]}
BEND = {
    "outline": [[0, 0], [1, 0], [1, 1], [2, 1], [2, 2], [0, 2]],
    "doors": [{"from": [0, 0], "to": [1, 0]}, {"from": [2, 1], "to": [2, 2]}],
}


def dungeon(connections, templates=None, rooms=None, **tables):
    """A spec whose rooms are those named in `connections`, a string such as "a-b b-c" or a list."""
    if isinstance(connections, str):
        connections = [pair.split("-") for pair in connections.split()]
    ends = [end for it in connections for end in (it["between"] if isinstance(it, dict) else it)]
    return {
        "format": 1,
        "templates": templates or {"square": {"size": [5, 5]}, "oblong": {"size": [4, 7]}},
        "rooms": {name: {} for name in ends} | (rooms or {}),
        "connections": connections,
        **tables,
    }


def ring(count):
    return [[f"r{index}", f"r{(index + 1) % count}"] for index in range(count)]


# Squares with a door in the middle of each wall cannot form a loop of five.
_MIDDLES = [([1, 0], [2, 0]), ([1, 3], [2, 3]), ([0, 1], [0, 2]), ([3, 1], [3, 2])]
HOPELESS = dungeon(
    ring(5), {"square": {"size": [3, 3], "doors": [{"from": a, "to": b} for a, b in _MIDDLES]}}
)


def lattice_graph(rng, count, loops):
    """A random tree on grid points, with some extra edges: always planar, and roomy enough to lay out."""
    names, edges = {(0, 0): "r0"}, []
    while len(names) < count:
        x, y = start = rng.choice(list(names)[-6:] if rng.random() < 0.8 else list(names))
        spot = rng.choice([(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)])
        if spot not in names:
            names[spot] = f"r{len(names)}"
            edges.append([names[start], names[spot]])
    spare = [
        [name, names[other]]
        for (x, y), name in names.items()
        for other in ((x + 1, y), (x, y + 1))
        if other in names and [name, names[other]] not in edges and [names[other], name] not in edges
    ]
    return edges + rng.sample(spare, min(loops, len(spare)))


def random_template(rng):
    w, h = rng.randint(5, 10), rng.randint(5, 10)
    x, y = rng.randint(3, w - 2), rng.randint(3, h - 2)
    outline = rng.choice(
        [
            [[0, 0], [w, 0], [w, h], [0, h]],
            [[0, 0], [w, 0], [w, y], [x, y], [x, h], [0, h]],
            [[0, 0], [w, 0], [w, y], [w - 1, y], [w - 1, h], [1, h], [1, y], [0, y]],
            [[0, 0], [w, 0], [w, h], [x, h], [x, y], [x - 1, y], [x - 1, h], [0, h]],
        ]
    )
    doors = [{"width": 1, "corner_distance": rng.randint(0, 1)}]
    doors += rng.sample(
        [
            {"width": 2},
            {"from": [0, 1], "to": [0, 3], "socket": "red"},
            {"from": [0, 0], "to": [w, 0], "width": 3},
        ],
        rng.randint(0, 2),
    )
    dx, dy = rng.randint(-20, 20), rng.randint(-20, 20)
    for point in (*outline, *(door[end] for door in doors if "from" in door for end in ("from", "to"))):
        point[:] = point[0] + dx, point[1] + dy
    return {
        "outline": outline[:: rng.choice([1, -1])],
        "doors": doors,
        "transforms": rng.choice(["none", "rotate", "all", ["mirror", "rot90"]]),
        "weight": rng.choice([0.5, 1, 3]),
    }


def random_dungeon(seed, most_rooms=16):
    """Uses every layout feature but pins, in some mix."""
    rng = random.Random(seed)
    templates = {f"t{index}": random_template(rng) for index in range(rng.randint(3, 5))}
    templates["t1"]["max_count"] = rng.randint(1, 4)
    templates["t2"]["beside_itself"] = False
    corridors = rng.choice([[], ["straight"], ["straight", "bend"]])
    templates |= {name: {"straight": STRAIGHT, "bend": BEND}[name] for name in corridors}
    connections = [
        {"between": pair, "corridors": []} if rng.random() < 0.25 else pair
        for pair in lattice_graph(rng, rng.randint(2, most_rooms), rng.randint(0, 2))
    ]
    layout = {
        "corridors": corridors,
        "min_room_distance": rng.choice([0, 0, 1, 2] if corridors else [0, 0, 1]),
    }
    return dungeon(connections, templates, layout=layout)


def random_tower(seed):
    """Floors, a tall room, odd shapes, directed doors and every kind of passage, in some mix."""
    rng = random.Random(seed)
    templates = {
        "plain": {"size": [6, 6], "doors": [{"use": "entrance"}, {"use": "exit"}] if seed % 3 else [{}]},
        "octagon": OCTAGON,
        "wedge": {"outline": [[0, 0], [8, 0], [8, 3], [3, 7], [0, 7]], "transforms": "all"},
        "court": {
            "size": [9, 7],
            "holes": [[[2, 2], [5, 2], [5, 5], [2, 5]], [[6, 3], [7, 3], [7, 4], [6, 4]]],
        },
        "short": STRAIGHT,
    }
    pairs, floors = lattice_graph(rng, rng.randint(4, 11), rng.randint(0, 1)), {"r0": rng.randint(-1, 0)}
    for a, b in pairs:
        floors.setdefault(b, floors.get(a, 0) + rng.choice([0, 0, 0, 1, 1, -1, 2]))
    rooms = {name: {"floor": floor, "templates": list(templates)[:4]} for name, floor in floors.items()}
    rooms["r0"]["role"] = "start"
    rooms[rng.choice(list(rooms))]["floors"] = rng.randint(1, 3)
    passages = [None, None, [], ["short"], "routed"]
    connections = [
        {
            "between": pair,
            "corridors": rng.choice(passages),
            "stairs": rng.choice([[], [], "straight", "shaft"]),
        }
        for pair in pairs
    ]
    layout = {
        "corridors": rng.choice(passages),
        "compactness": rng.choice([0, 1]),
        "bounds": rng.choice([None, [70, 50]]),
        "min_room_distance": rng.choice([0, 1]),
    }
    return dungeon(connections, templates, rooms, layout=layout, build={"ceilings": seed % 2 == 0})


def pinned(data, level, names, doors=False):
    """The spec with these rooms pinned where the level has them."""
    rooms = {room["id"]: room for room in level["rooms"]}
    pins = {name: {key: rooms[name][key] for key in ("template", "transform", "offset")} for name in names}
    for door in level["doors"] if doors else ():
        for near, far in (door["between"], door["between"][::-1]):
            if near in pins:
                other = next(it for it in rooms[far].get("connects", [far]) if it != near)
                pins[near].setdefault("doors", {})[other] = [door["from"], door["to"]]
    return data | {
        "rooms": {it: room | ({"pin": pins[it]} if it in pins else {}) for it, room in data["rooms"].items()}
    }
