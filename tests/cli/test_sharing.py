"""Several processes dress a dungeon just as one does."""

import tomllib
from itertools import pairwise

import numpy as np
import pytest

from support.specs import ROOT, dungeon
from undercroft.blender_addon.cli import sharing
from undercroft.generator import generate, parse
from undercroft.generator.api import kind_of

THEMES = tomllib.loads((ROOT / "examples" / "dressed.toml").read_text("utf-8"))["themes"]
ROW = [f"r{it}" for it in range(9)]


def flat(nodes):
    return [
        (it.key, it.name, np.round(it.matrix, 9).tolist(), it.extras, it.warnings, flat(it.children))
        for it in nodes
    ]


@pytest.mark.parametrize(
    ("names", "wholes"), [(ROW, 0), ([*ROW[:-1], "r0_anchor"], 1)], ids=["apart", "a name is taken"]
)
def test_three_jobs_give_the_description_of_one(monkeypatch, names, wholes):
    rooms = {name: {"sketch": [place, 0]} for place, name in enumerate(names)}
    ways = [list(it) for it in pairwise(names)]
    spec = parse(
        dungeon(ways, {"square": {"size": [4, 4]}}, rooms, themes=THEMES, layout={"follow_sketch": True})
    )
    kind, level = kind_of(spec), generate(spec, 1)
    whole, calls = kind.describe(level), []
    monkeypatch.setattr(kind, "describe", lambda level: calls.append(level) or whole)
    monkeypatch.setattr(sharing, "_ROOMS_PER_START", 2)
    assert flat(sharing.described(kind, level, 3)) == flat(whole)
    assert len(calls) == wholes
