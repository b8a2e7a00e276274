"""`build --keep`, with good and bad files."""

import json

import pytest

from support.specs import CRYPT, ROOT
from undercroft.blender_addon import cli

HEX = ROOT / "examples" / "hex.toml"


def built(spec, output, *flags):
    assert cli.run(["build", str(spec), "-o", str(output), *map(str, flags)]) == 0
    return json.loads(output.read_text())


@pytest.mark.parametrize("spec", [CRYPT, HEX])
def test_a_level_is_kept_with_its_seed_from_a_file_as_an_editor_saves_it(spec, tmp_path):
    level = built(spec, file := tmp_path / "level.json", "--seed", 31)
    file.write_text(json.dumps(level, indent=4), "utf-8-sig", newline="\r\n")
    assert built(spec, file, "--keep", file) == level


def test_a_level_is_kept_in_a_blend_file_too(tmp_path):
    level = built(CRYPT, file := tmp_path / "level.json", "--seed", 31)
    assert cli.run(["build", str(CRYPT), "-o", str(tmp_path / "a.blend")]) == 0
    assert built(tmp_path / "a.blend", tmp_path / "again.json", "--keep", file) == level


def spoiled(level, **keys):
    return json.dumps(level | {"rooms": [level["rooms"][0] | keys, *level["rooms"][1:]]})


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda level: "", "This is no level"),
        (lambda level: "[1]", "no table of keys"),
        (lambda level: json.dumps(level | {"rooms": [None]}), "This is no level"),
        (lambda level: json.dumps(level | {"seed": -4}), "seed is negative"),
        (lambda level: json.dumps({"format": 1, "seed": 1}), "lacks 'rooms'"),
        (lambda level: json.dumps(level | {"format": 9}), "Update Undercroft"),
        (lambda level: spoiled(level, offset=["a", 2]), "where a whole number belongs"),
        (lambda level: spoiled(level, transform="upside down"), "is not whole"),
        (lambda level: spoiled(level, outline=[]), "is not whole"),
        (lambda level: json.dumps(level | {"size": [9999, 9999, 99], "cells": []}), "do not form a grid"),
        (lambda level: json.dumps(level | {"size": [1, 1, 1], "cells": []}), "not one of rooms"),
    ],
)
def test_a_bad_level_is_refused_with_its_cause(spoil, words, tmp_path, capsys):
    (file := tmp_path / "level.json").write_text(spoil(built(CRYPT, file)))
    assert cli.run(["build", str(CRYPT), "--keep", str(file), "-o", str(tmp_path / "next.json")]) == 2
    assert words in capsys.readouterr().err
    assert not (tmp_path / "next.json").exists()
