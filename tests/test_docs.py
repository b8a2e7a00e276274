"""The examples in the docs run, and the docs cover what there is."""

import json
import re
import shlex
import shutil
import sys
import tomllib
from dataclasses import is_dataclass

import pytest

from support.box_kits import CASTLE, save_kit
from support.commands import run, undercroft
from support.foreign import EDGAR_MAP, EDGAR_SET, TILE_SET
from support.specs import ROOT
from undercroft.generator import GridLevel, Level, generate, parse
from undercroft.generator.dungeon import spec as dungeon_spec
from undercroft.generator.dungeon import theme_spec
from undercroft.generator.dungeon.furnishing import spawn_spec
from undercroft.generator.dungeon.recipes import spec as recipe_spec
from undercroft.generator.grid import constraint_spec
from undercroft.generator.grid import spec as grid_spec
from undercroft.generator.grid.fields import spec as field_spec
from undercroft.generator.kits import module_spec
from undercroft.generator.schema import shared_keys
from undercroft.generator.schema.values import keys_of

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]

# A small picture takes the same way as a large one.
SMALL_PICTURES = (
    "from undercroft.blender_addon.export.pictures import preview, views; "
    "preview._WIDTH, preview._HEIGHT = views._ALONE = views._ON_A_SHEET = 160, 110; "
)


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [block for page in PAGES for block in pattern.findall(page.read_text("utf-8"))]


@pytest.fixture
def clone(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for name, text in {
        "Maps/castle.yml": EDGAR_MAP,
        "Rooms/halls.yml": EDGAR_SET,
        "Pipes.xml": TILE_SET,
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.mark.slow
@pytest.mark.parametrize(
    "command", re.findall(r"^(?:uv run )?undercroft (.*)", "".join(blocks("sh")), re.MULTILINE)
)
def test_commands(clone, command):
    arguments = shlex.split(command)
    if arguments[0] == "kit":
        save_kit(CASTLE, clone / arguments[1])
    if "--keep" in arguments:
        undercroft("build", arguments[1], "-o", arguments[arguments.index("--keep") + 1], cwd=clone)
    is_drawn = any(it.endswith(".png") for it in arguments)
    done = undercroft(*arguments, cwd=clone, before=SMALL_PICTURES * is_drawn)
    assert done.returncode == 0, done.stderr
    for output in (clone / arguments[index + 1] for index, it in enumerate(arguments) if it == "-o"):
        assert output.with_stem(f"{output.stem}_0_0" if "--chunks" in arguments else output.stem).exists()


@pytest.mark.parametrize("code", blocks("python"), ids=lambda _: "")
def test_python(clone, code):
    done = run(sys.executable, "-c", code, cwd=clone)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("text", blocks("toml"), ids=lambda _: "")
def test_specs(text):
    assert generate(parse(tomllib.loads(text))).to_dict()["format"] == 1


@pytest.mark.parametrize(
    ("module", "pages"),
    [
        (dungeon_spec, "spec"),
        (shared_keys, "spec kits"),
        (module_spec, "grids"),
        (grid_spec, "grids"),
        (constraint_spec, "grids landscapes"),
        (field_spec, "landscapes"),
        (theme_spec, "kits furnishing"),
        (spawn_spec, "furnishing"),
        (recipe_spec, "spec"),
    ],
)
def test_every_spec_key_is_documented(module, pages):
    page = "".join((ROOT / "docs" / f"{name}.md").read_text("utf-8") for name in pages.split())
    tables = [
        it
        for it in vars(module).values()
        if isinstance(it, type) and is_dataclass(it) and it.__module__ == module.__name__
    ]
    assert tables
    assert [
        key for table in tables for key in keys_of(table) if not re.search(rf"`\[*{key}[]`.]| {key} =", page)
    ] == []


@pytest.mark.parametrize("text", blocks("json"), ids=lambda _: "")
def test_levels(text):
    data = json.loads(text)
    assert (GridLevel if "cells" in data else Level).from_dict(data).to_dict() == data


@pytest.mark.slow
@pytest.mark.parametrize(
    "words",
    [
        "benchmark examples/sudoku.toml --seeds 1 --runs 1",
        "benchmark_batches --share 0.003",
        "benchmark_caves --caves 1",
        "benchmark_walk crypt --runs 1",
    ],
)
def test_the_benchmarks_in_a_small_form(words):
    done = run(sys.executable, "-m", *f"scripts.{words}".split(), cwd=ROOT, timeout=300)
    assert (done.returncode, "failed" in done.stdout, "status 1" in done.stdout) == (0, False, False), (
        done.stderr
    )


def test_every_code_of_a_problem_is_in_the_troubleshooting_page():
    page = (ROOT / "docs" / "troubleshooting.md").read_text("utf-8")
    files = (it for name in ("generator", "blender_addon") for it in (ROOT / name).rglob("*.py"))
    source = "".join(it.read_text("utf-8") for it in files if not it.stem.startswith("plan"))
    codes = set(re.findall(r'"([a-z]+(?:-[a-z]+)+)"', source))
    assert len(codes) > 40
    assert [it for it in codes if f"`{it}`" not in page] == []


def test_every_picture_is_made_by_the_script():
    script = (ROOT / "scripts" / "make_pictures.sh").read_text()
    assert [it.name for it in (ROOT / "docs" / "images").iterdir() if it.stem not in script] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
