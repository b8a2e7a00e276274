"""The examples in the docs run, and the docs cover what there is."""

import re
import shlex
import shutil
import sys
import tomllib
from dataclasses import is_dataclass

import pytest

from support.commands import run, undercroft
from support.specs import ROOT
from undercroft.generator import generate, parse
from undercroft.generator.spec import grid_constraints, grid_model, kit_model, model
from undercroft.generator.spec.kinds import keys_of

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [block for page in PAGES for block in pattern.findall(page.read_text("utf-8"))]


@pytest.fixture
def clone(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    return tmp_path


@pytest.mark.parametrize(
    "command", re.findall(r"^(?:uv run )?undercroft (.*)", "".join(blocks("sh")), re.MULTILINE)
)
def test_commands(clone, command):
    arguments = shlex.split(command)
    done = undercroft(*arguments, cwd=clone)
    assert done.returncode == 0, done.stderr
    assert all((clone / arguments[index + 1]).exists() for index, it in enumerate(arguments) if it == "-o")


@pytest.mark.parametrize("code", blocks("python"), ids=lambda _: "")
def test_python(clone, code):
    done = run(sys.executable, "-c", code, cwd=clone)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("text", blocks("toml"), ids=lambda _: "")
def test_specs(text):
    data = tomllib.loads(text)
    if "path" in data.get("kit", {}):
        # The kit of a recipe is not in this repository.
        assert parse(data).kit.path
        return
    assert generate(parse(data)).to_dict()["format"] == 1


@pytest.mark.parametrize(
    ("module", "name"),
    [(model, "spec"), (grid_model, "grids"), (grid_constraints, "grids"), (kit_model, "kits")],
)
def test_every_spec_key_is_documented(module, name):
    page = (ROOT / "docs" / f"{name}.md").read_text("utf-8")
    tables = [
        it
        for it in vars(module).values()
        if isinstance(it, type) and is_dataclass(it) and it.__module__ == module.__name__
    ]
    assert len(tables) > 3
    assert [
        key for table in tables for key in keys_of(table) if not re.search(rf"`\[*{key}[]`.]| {key} =", page)
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
