"""Plans and measures of a grid whose spec names a kit, and so does not state its modules."""

import json
from xml.etree import ElementTree

import pytest

from support.specs import ROOT
from undercroft.blender_addon import cli
from undercroft.generator import GenerationError, generate, load, parse
from undercroft.generator.api import kind_of
from undercroft.generator.grid.plan import grid_svg

RUINS = ROOT / "examples" / "ruins.toml"
SVG = "{http://www.w3.org/2000/svg}"
EAST_AND_WEST = "M0 0L0.500 -0.000M0 0L-0.500 -0.000"
LANE = {
    "grid": {"size": [3, 1]},
    "kit": {"collection": "Meadow"},
    "constraints": [{"kind": "pin", "modules": "lane", "transform": "identity"}],
}


def exits_drawn(svg):
    """The lines of each tile's symbol, by its title. The cells of a larger module share a title."""
    drawn = {}
    for symbol in ElementTree.fromstring(svg).find(f"{SVG}defs"):
        lines = "".join(path.get("d") for path in symbol.iter(f"{SVG}path"))
        drawn.setdefault(symbol.findtext(f"{SVG}title"), []).append(lines)
    return drawn


def test_the_plan_shows_the_exits_that_the_kit_gives_a_module():
    spec = parse(LANE)
    assert exits_drawn(kind_of(spec).plan_svg(generate(spec), "lane")) == {"lane (identity)": [EAST_AND_WEST]}


def test_the_measures_follow_the_exits_that_the_kit_gives_a_module():
    spec = parse(LANE)
    area, length, dead_ends = kind_of(spec).measures(generate(spec))
    assert (area, length, dead_ends) == (pytest.approx(12), 4, 2)


def test_the_command_draws_modules_of_several_cells(tmp_path):
    assert cli.run(["build", str(RUINS), "-o", str(tmp_path / "ruins.svg")]) == 0
    drawn, spec = (tmp_path / "ruins.svg").read_text("utf-8"), load(RUINS)
    level = generate(spec)
    assert any(tile.part for _, tile in level.placed())
    assert drawn == grid_svg(kind_of(spec).resolved(), level, "ruins")


def test_a_batch_of_level_data_measures_modules_of_several_cells(tmp_path):
    assert cli.run(["batch", str(RUINS), "--seeds", "3", "--format", "json", "-o", str(tmp_path)]) == 0
    (reported,) = json.loads((tmp_path / "report.json").read_text("utf-8"))["levels"]
    spec = load(RUINS)
    assert reported["main_path_length"] == kind_of(spec).measures(generate(spec, 3))[1] > 0


def test_a_kit_in_files_is_refused_until_its_modules_are_derived():
    with pytest.raises(GenerationError) as caught:
        kind_of(parse(LANE | {"kit": {"path": "kit.blend"}})).plan_svg(generate(parse(LANE)), "lane")
    assert [problem.code for problem in caught.value.diagnostics] == ["needs-blender"]
