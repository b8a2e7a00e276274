"""Whatever the seed, a level is valid and a closed blockout is closed."""

import json
import random
from functools import cache

import numpy as np
import pytest

from support.gltf import Glb
from support.meshes import distance_along
from support.specs import ROOT, random_dungeon, random_tower
from undercroft.generator import GenerationError, export_level, generate, load, parse
from undercroft.generator.api import kind_of

EXAMPLES = sorted((ROOT / "examples").glob("*.toml"))


@cache
def example(path):
    spec = load(path)
    return kind_of(spec).resolved()


def level_of(spec, seed):
    """The verifier has passed it. A random spec may have no level, which must then be said."""
    try:
        return generate(spec, seed)
    except GenerationError as error:
        assert error.diagnostics[-1].code != "internal"
        pytest.skip(f"no level: {error.outcome}")


@pytest.mark.rounds(2, 600)
@pytest.mark.parametrize("path", EXAMPLES, ids=lambda it: it.stem)
def test_an_example_has_a_level_for_every_seed(path, seed):
    level = generate(example(path), 1000 + seed)
    assert type(level).from_dict(json.loads(json.dumps(level.to_dict()))).to_dict() == level.to_dict()


@pytest.mark.rounds(10, 2500)
@pytest.mark.parametrize("make", [random_dungeon, random_tower])
def test_a_random_spec_gives_a_valid_level_with_finite_meshes(make, seed):
    spec = parse(make(1000 + seed))
    nodes = kind_of(spec).describe(level_of(spec, seed))
    assert all(np.isfinite(it.mesh.vertices).all() for it in nodes if it.mesh)


@pytest.mark.rounds(4, 200)
@pytest.mark.parametrize("make", [random_dungeon, random_tower])
def test_no_ray_leaves_a_closed_blockout(tmp_path, make, seed):
    rng = random.Random(seed)
    build = {
        "ceilings": True,
        "cell_size": rng.choice([2, 2.5, 3]),
        "wall_thickness": rng.choice([0.1, 0.3, 0.5]),
    }
    spec = parse(make(seed) | {"build": build})
    export_level(spec, level_of(spec, seed), tmp_path / "a.glb")
    level, ways = Glb(tmp_path / "a.glb"), np.random.default_rng(seed)
    spots = [it.position + np.array((0.013, 0.007, 1.7)) for it in level.of_kind("anchor", "door")]
    for triangles in (level.triangles(), level.triangles("collider")):
        rays = ((spot, ways.normal(size=3)) for spot in spots for _ in range(400 // len(spots) + 1))
        assert [ray for ray in rays if distance_along(triangles, *ray) == np.inf] == []
