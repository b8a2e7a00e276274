"""Windows of a grid that has no end."""

import json
from collections import Counter

import numpy as np
import pytest

from support.commands import undercroft
from support.gltf import Glb
from support.grids import ROADS
from support.specs import ROOT
from undercroft.generator import GridLevel, check, generate, parse
from undercroft.generator.api import kind_of

LAKES = {
    "kit": {"collection": "Island"},
    "constraints": [{"kind": "zone", "modules": "sea", "field": "lakes", "only": True}],
    "fields": {"lakes": {"size": 9, "range": [0.7, 0.7]}},
}
WORLDS = {
    "roads": ({"modules": ROADS}, {}),
    "lakes": (LAKES, {}),
    "hexagons": ({"kit": {"collection": "Hex Meadow"}}, {"shape": "hex"}),
    "sample": ({"sample": {"drawing": ["wwww", "wbbb", "wbrb", "wbbb"], "window": 2}}, {}),
    "large modules": ({"modules": {"a": {"sockets": "s"}, "hall": {"sockets": "s", "size": [3, 2]}}}, {}),
    "layers": ({"modules": {"rock": {}, "air": {}}, "constraints": [{"kind": "support"}]}, {"layers": 3}),
}


def spec_of(name, origin, size, **more):
    data, keys = WORLDS[name]
    cells = {
        "endless": True,
        "origin": origin,
        "size": [*size, keys.get("layers", 1)],
        "shape": keys.get("shape"),
    }
    return parse(data | {"grid": cells} | more)


def window(name, origin, size, seed=3):
    return {tuple(it.pop("at")): it for it in generate(spec_of(name, origin, size), seed).to_dict()["cells"]}


@pytest.mark.parametrize("name", WORLDS)
def test_windows_agree_where_they_overlap(name):
    one, other = window(name, [-21, -9], [40, 30]), window(name, [7, 4], [19, 33])
    shared = one.keys() & other.keys()
    assert {it[:2] for it in shared} == {(x, y) for x in range(7, 19) for y in range(4, 21)}
    assert [it for it in shared if one[it] != other[it]] == []
    assert window(name, [7, 4], [19, 33], seed=4) != other


def test_the_world_does_not_repeat_and_shows_no_seams():
    cells = window("roads", [999_000, -999_000], [96, 96])
    is_grass = np.reshape([it["module"] == "grass" for it in cells.values()], (96, 96))
    unrelated = (is_grass[:, 37:] == is_grass[:, :-37]).mean()
    assert (is_grass[:, 24:] == is_grass[:, :-24]).mean() == pytest.approx(unrelated, abs=0.03)
    assert np.ptp(is_grass.reshape(-1, 24).mean(axis=0)) < 0.2


def test_props_agree_between_windows():
    def props(origin, size):
        rule = {
            "pieces": "rocks",
            "on": "meadow",
            "beside": "wood",
            "place": "middle",
            "chance": 0.8,
            "clump": 3,
        }
        spec = spec_of("hexagons", origin, size, scatter={"rocks": rule})
        nodes = kind_of(spec).describe(generate(spec, 1))
        return {
            it.name: it.matrix.round(6).tolist()
            for it in nodes
            if it.kind == "prop" and 3 <= min(it.key.at[:2]) <= max(it.key.at[:2]) < 12
        }

    assert props([3, 3], [9, 9]) == props([0, -2], [20, 20]) != {}


def test_a_window_comes_back_from_its_data():
    level = generate(spec_of("roads", [-5, 7], [4, 3]))
    assert (GridLevel.from_dict(level.to_dict()), level.to_dict()["cells"][0]["at"]) == (level, [-5, 7, 0])


@pytest.mark.parametrize(
    "rule",
    [
        {"kind": "connected"},
        {"kind": "count", "modules": "end", "max": 3},
        {"kind": "border", "outside": "grass"},
        {"kind": "pin", "modules": "end", "at": [1, 1]},
        {"kind": "mirror"},
        {"kind": "straight"},
    ],
)
def test_a_constraint_that_cannot_hold_is_refused_by_name(rule):
    (problem,) = check(spec_of("roads", [0, 0], [8, 8], constraints=[rule]))
    assert f"({rule['kind']}) cannot hold in an endless grid" in problem.message


def test_other_processes_write_chunks_that_fit_a_region(tmp_path):
    spec = ROOT / "examples" / "world.toml"
    assert (
        undercroft(
            "build", spec, "--region=-8,-3,7,4", "-o", tmp_path / "whole.json", "-o", tmp_path / "whole.glb"
        ).returncode
        == 0
    )
    assert (
        undercroft(
            "build", spec, "--region=-8,-3,7,4", "--chunks", "8", "-o", tmp_path / "part.json"
        ).returncode
        == 0
    )
    parts = {it.stem: json.loads(it.read_text())["cells"] for it in tmp_path.glob("part*")}
    assert parts.keys() == {f"part_{x}_{y}" for x in (-8, 0) for y in (-8, 0)}
    whole = json.loads((tmp_path / "whole.json").read_text())["cells"]
    assert Counter(map(str, whole)) == Counter(
        str(it) for own in parts.values() for it in own if -3 <= it["at"][1] <= 4
    )
    piece = Glb(tmp_path / "whole.glb")[f"{whole[0]['module']}_-8_-3_0"]
    assert piece.position.tolist() == [-15, -5, 0]
    refused = undercroft(
        "build", ROOT / "examples" / "hex.toml", "--region=0,0,3,3", "-o", tmp_path / "no.json"
    )
    assert (refused.returncode, "Only an endless grid" in refused.stderr) == (2, True)
