"""Damaged input gets diagnostics or a level: never another exception, and never a hang."""

import json
import random
import tomllib
from itertools import islice

import pytest

from support.foreign import EDGAR_MAP, EDGAR_SET, TILE_SET
from support.grids import KINDS, tiny_spec
from support.mutants import mutant_data, mutant_text
from support.specs import ROOT, pinned, random_dungeon, random_tower
from undercroft.generator import GenerationError, Search, check, export_level, generate, load, parse
from undercroft.generator.api import kind_of
from undercroft.generator.export.options import ENGINES
from undercroft.generator.importers.edgar_yaml import read_edgar_map
from undercroft.generator.importers.tileset_xml import read_tileset
from undercroft.generator.schema.files import write_file
from undercroft.generator.spec_reading import json_schema

pytestmark = pytest.mark.timeout(120)

SCHEMA = json_schema()
TEXTS = [it.read_text("utf-8") for it in sorted((ROOT / "examples").glob("*.toml")) if it.stem != "ruins"]
RECIPE = {"recipe": {"main_path": 5, "floors": 2}, "templates": {"hall": {"size": [6, 5]}}}
CASES, STEPS = 20, 400


def parent(rng):
    number = rng.randrange(1000)
    small = random_dungeon(number, 5)
    return rng.choice(
        [
            lambda: tomllib.loads(rng.choice(TEXTS)),
            lambda: random_tower(number),
            lambda: pinned(small, generate(parse(small)).to_dict(), ["r0", "r1"], doors=True),
            lambda: tiny_spec(rng.choice(KINDS), number).to_dict(),
            lambda: RECIPE,
        ]
    )()


def carry_through(read, folder, rng):
    try:
        spec = read()
        write_file(spec, again := folder / f"again.{rng.choice(['toml', 'json'])}")
        assert load(again) == spec
        is_valid = all(it.severity == "warning" for it in check(spec))
        search = Search(spec)
        assert is_valid
        if sum(1 for _ in islice(search, STEPS)) < STEPS:
            level = search.run()
            export_level(spec, level, folder / "level.svg")
            kind_of(spec).measures(level)
            if rng.random() < 0.5:
                export_level(
                    spec, level, folder / "a.glb", engine=rng.choice(ENGINES), lightmap=rng.random() < 0.2
                )
    except GenerationError as error:
        assert error.diagnostics
        assert all(it.message and it.fix and it.code != "internal" for it in error.diagnostics)
        assert str(error).encode(errors="backslashreplace")


@pytest.mark.rounds(8, 1000)
def test_spec_data(tmp_path, seed):
    for rng in (random.Random(f"{seed} {it}") for it in range(CASES)):
        (tmp_path / "spec.json").write_text(json.dumps(mutant_data(parent(rng), SCHEMA, rng)))
        carry_through(lambda: load(tmp_path / "spec.json"), tmp_path, rng)


@pytest.mark.rounds(3, 250)
@pytest.mark.parametrize("name", ["spec.toml", "map.yml", "Rooms/set.yml", "tiles.xml"])
def test_text(tmp_path, name, seed):
    readers = {
        "spec.toml": lambda: load(tmp_path / name),
        "tiles.xml": lambda: read_tileset(tmp_path / name, None, tmp_path),
    }
    (tmp_path / "Rooms").mkdir()
    for rng in (random.Random(f"{seed} {it}") for it in range(CASES)):
        files = {
            "spec.toml": rng.choice(TEXTS),
            "map.yml": EDGAR_MAP,
            "Rooms/set.yml": EDGAR_SET,
            "tiles.xml": TILE_SET,
        }
        for file, text in files.items():
            (tmp_path / file).write_bytes(mutant_text(text, rng) if file == name else text.encode())
        carry_through(readers.get(name, lambda: read_edgar_map(tmp_path / "map.yml")), tmp_path, rng)
