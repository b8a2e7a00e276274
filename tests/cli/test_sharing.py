"""Several processes export a dressed dungeon just as one does."""

import tomllib
from itertools import pairwise

import pytest

from support.specs import ROOT, dungeon
from undercroft.blender_addon.cli import sharing
from undercroft.generator import generate, parse
from undercroft.generator.api import kind_of
from undercroft.generator.export.options import ExportOptions

THEMES = tomllib.loads((ROOT / "examples" / "dressed.toml").read_text("utf-8"))["themes"]
ROW = [f"room {it}" for it in range(8)]


@pytest.mark.parametrize(
    ("last", "player", "wholes"),
    [("end", {}, 0), ("room 0_anchor", {}, 1), ("end", {"radius": 2}, 0)],
    ids=["plain", "a name is taken", "unwalkable"],
)
def test_three_jobs_give_the_file_and_the_warnings_of_one(monkeypatch, tmp_path, last, player, wholes):
    rooms = {name: {"sketch": [place, 0]} for place, name in enumerate([*ROW, last])}
    ways, tables = list(map(list, pairwise(rooms))), {"themes": THEMES, "layout": {"follow_sketch": True}}
    spec = parse(dungeon(ways, {"square": {"size": [4, 4]}}, rooms, player=player, **tables))
    kind, level, calls = kind_of(spec), generate(spec, 1), []

    def exported(jobs):
        warnings = sharing.write_shared(kind, level, "a", tmp_path / "a.glb", ExportOptions("unreal"), jobs)
        return warnings, (tmp_path / "a.glb").read_bytes()

    alone, whole = exported(1), kind.describe(level)
    monkeypatch.setattr(kind, "describe", lambda level: calls.append(level) or whole)
    monkeypatch.setattr(sharing, "_ROOMS_PER_START", 2)
    assert exported(3) == alone
    assert len(calls) == wholes
    assert any(it.code == "unwalkable" for it in alone[0]) == bool(player)
