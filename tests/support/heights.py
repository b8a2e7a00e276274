"""Seeded random dungeons with heights, caves and bridges, and rays that look for gaps in them."""

import random

import networkx as nx
import numpy as np

from support.mixes import random_spec
from support.specs import BEND, OCTAGON, STRAIGHT, dungeon, lattice_graph
from undercroft.generator import GenerationError, generate, parse
from undercroft.generator.dungeon.kind import DungeonKind
from undercroft.generator.export.gltf.from_scene import gltf_tree
from undercroft.generator.outputs import walk_described

SHAPES = {
    "square": {"size": [5, 5]},
    "oblong": {"size": [5, 8]},
    "hall": {"size": [9, 8]},
    "ell": {"outline": [[0, 0], [8, 0], [8, 4], [4, 4], [4, 8], [0, 8]], "transforms": "all"},
    "octagon": OCTAGON,
}
LONG = {"size": [1, 5], "doors": [{"from": [0, 0], "to": [1, 0]}, {"from": [0, 5], "to": [1, 5]}]}
CORRIDORS = {"straight": STRAIGHT, "bend": BEND, "long": LONG}


def hilly(seed, corridors="routed", caves=1 / 3, most=2):
    """A looped graph whose rooms each have an elevation within so many meters. Some are caves."""
    rng = random.Random(seed)
    pairs = lattice_graph(rng, rng.randint(6, 20), rng.randint(1, 3))
    rooms = {
        name: {
            "elevation": round(rng.uniform(-most, most), 2),
            "style": "cave" if rng.random() < caves else None,
        }
        for name in dict.fromkeys(end for pair in pairs for end in pair)
    }
    templates = SHAPES | ({} if corridors == "routed" else {it: CORRIDORS[it] for it in corridors})
    return dungeon(
        pairs, templates, rooms, layout={"corridors": corridors}, build={"ceilings": True}, seed=seed
    )


def bridged(graph, seed=0):
    pairs = [[f"r{a}", f"r{b}"] for a, b in graph.edges]
    return dungeon(
        pairs, SHAPES, layout={"corridors": "routed", "bridges": True}, build={"ceilings": True}, seed=seed
    )


def tangle(seed):
    """A connected graph of up to 30 rooms. Each has up to four connections; in half the graphs most do."""
    rng = random.Random(seed)
    count, graph = rng.randint(5, 30), nx.empty_graph(1)
    for room in range(1, count):
        graph.add_edge(room, rng.choice([it for it in graph if graph.degree[it] < 4]))
    for _ in range(rng.choice([count, 20 * count])):
        a, b = rng.sample(range(count), 2)
        if max(graph.degree[a], graph.degree[b]) < 4:
            graph.add_edge(a, b)
    return bridged(graph, seed)


def _platforms(rng):
    x, y = rng.randint(1, 3), rng.randint(1, 3)
    return rng.choice(
        [
            {"dais": {"outline": [[x, y], [x + 3, y + 3]], "height": rng.choice([0.3, 0.6, 1.2])}},
            {"pit": {"outline": [[x, y], [x + 5, y + 4]], "height": rng.choice([-0.5, -1.5])}},
            {"chasm": {"outline": [[0, 3], [11, 7]], "height": -1}},
            {"dais": {"outline": [[0, 8], [11, 10]], "height": 2}},
        ]
    )


def random_heights(seed, is_dressed=None):
    """A spec's data that mixes every feature of heights with all others, and its level.

    A spec that is refused, or that has no layout, is drawn again.
    """
    rng = random.Random(seed)
    while True:
        data = random_spec(rng) | {"seed": seed}
        if is_dressed not in (None, "themes" in data):
            continue
        data["build"]["ceilings"] = True
        scale, width = data["build"]["wall_height"] / 3.5, data["templates"]["passage"]["size"][0]
        data["layout"] |= {
            "bridges": rng.random() < 0.3,
            "height_variation": rng.choice([0, 0, 1.5]),
            "bounds": None,
        }
        hall = data["templates"]["t0"]
        hall |= {
            "size": [11, 10],
            "platforms": _platforms(rng),
            "climb": rng.choice(["steps", "steps", "ramp"]),
        }
        if hall["platforms"].get("dais", {}).get("height") == 2:
            hall["doors"] = [*hall["doors"], {"platform": "dais", "width": width}]
        for room in data["rooms"].values():
            room["elevation"] = rng.choice([None, None, 0.3, -0.5, 1.1, -1.4])
            room["ceiling_height"] = (
                rng.choice([None, None, None, round(6.5 * scale + 1, 2)])
                if room.get("floors", 1) == 1
                else None
            )
            room |= {"style": rng.choice([None, None, None, "cave"]), "supports": rng.random() < 0.2}
        for way in data["connections"]:
            way["door"] = rng.choice([None, None, "open", "arch", "door", "gate"])
            way["climb"] = rng.choice([None, None, None, "steps", "ramp"])
            way["stairs"] = rng.choice([way["stairs"], way["stairs"], "spiral", "trapdoor"])
            if way["corridors"] in ([], "routed") and rng.random() < 0.3:
                way["width"] = width + 1
        try:
            return data, generate(parse(data))
        except GenerationError as error:
            assert all(it.code != "internal" for it in error.diagnostics), (seed, str(error))


def walk_warnings(spec, level, engine="generic"):
    return [it.message for it in walk_described(DungeonKind(spec), level, engine)]


def escaping_rays(spec, level, count=150):
    """The starts and ways of rays that leave a level, from over each anchor and each door's sill."""
    import bpy  # noqa: F401  mathutils exists only once bpy is loaded.
    from mathutils.bvhtree import BVHTree

    kind = DungeonKind(spec)
    nodes = gltf_tree("", kind.describe(level), kind.starter_meshes() if spec.themes else {}).family()
    seen = (it for it in nodes if it.mesh and it.kind not in ("collider", "door_leaf"))
    triangles = np.concatenate([it.mesh.triangles() @ it.matrix[:3, :3].T + it.matrix[:3, 3] for it in seen])
    corners = triangles.reshape(-1, 3)
    tree = BVHTree.FromPolygons(
        corners.tolist(), np.arange(len(corners)).reshape(-1, 3).tolist(), epsilon=1e-5
    )
    rng, escaped = np.random.default_rng(0), []
    for node in (it for it in nodes if it.kind in ("anchor", "door")):
        start = (node.matrix[:3, 3] + (0.013, 0.017, 1.5)).tolist()
        for way in rng.normal(size=(count, 3)).tolist():
            if tree.ray_cast(start, way)[0] is None:
                escaped.append((node.name, start, way))
    return escaped
