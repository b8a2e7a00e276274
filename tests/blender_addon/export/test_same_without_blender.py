"""A starter-kit level is the same whether it goes through Blender's objects or straight to glTF."""

import tomllib

import numpy as np
import pytest

from support.gltf import Glb
from support.scenes import import_data, ops
from support.specs import ROOT
from undercroft.generator import export_level, generate, parse
from undercroft.generator.grid.meshes.ball import ball_of_quads

DRESSED = tomllib.loads((ROOT / "examples" / "dressed.toml").read_text("utf-8"))
OCTAGON = [[2, 0], [5, 0], [7, 2], [7, 5], [5, 7], [2, 7], [0, 5], [0, 2]]
SPECS = {
    "slanted walls": {
        "templates": {"octagon": {"outline": OCTAGON}},
        "rooms": {"gate": {}, "hall": {}},
        "connections": [{"between": ["gate", "hall"], "secret": True}],
        "build": {"ceilings": True},
        "themes": DRESSED["themes"],
    },
    "mirrored": {
        "kit": {"collection": "Meadow", "scale": 2},
        "build": {"cell_size": 4},
        "grid": {"size": [7, 7]},
    },
    "bent": {"kit": {"collection": "Meadow"}, "grid": {"mesh": ball_of_quads(3, 2)}},
}


def summary(node):
    """The area and the middle of its faces, and the volume that they span, which a wrong winding changes."""
    a, b, c = np.concatenate([np.empty((0, 3, 3)), *node.pieces]).transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    areas = np.linalg.norm(normals, axis=1)
    middle = areas @ (a + b + c) / 3 / max(areas.sum(), 1e-9)
    return areas.sum() / 2, *middle, (normals * (a - middle)).sum() / 6


@pytest.mark.parametrize("data", SPECS.values(), ids=SPECS)
def test_both_ways_give_the_same_nodes_and_surfaces(data, tmp_path):
    export_level(spec := parse(data), generate(spec), tmp_path / "spec.glb")
    import_data(data, tmp_path)
    ops.export_level(filepath=str(tmp_path / "scene.glb"))
    direct, through = (
        [it for it in Glb(tmp_path / name).nodes if it.kind != "collider"]
        for name in ("spec.glb", "scene.glb")
    )
    assert [(it.name, it.extras) for it in direct] == [(it.name, it.extras) for it in through]
    assert np.allclose(list(map(summary, direct)), list(map(summary, through)), atol=0.02, rtol=0.02)
