"""The brush, curves, terrain and endless windows of a fill in the scene."""

import json
import tomllib

import bpy
import numpy as np
import pytest

from support.scenes import activate, import_data, new_object, of_kind, ops, problems, world
from support.specs import ROOT
from undercroft.blender_addon.fill.building.stored_level import load_fill
from undercroft.blender_addon.levels.source import level_source_of
from undercroft.generator import generate, load, parse
from undercroft.generator.common.steps import finished

DRY = [{"kind": "zone", "modules": ["sea", "coast"], "field": "none", "only": True}]
COUNTRY = {"kit": {"collection": "Island"}, "grid": {"size": [20, 20]}}


def cells(fill):
    return dict(load_fill(fill).level.placed())


def imported(data, folder):
    import_data(data, folder)
    return bpy.context.active_object


def dry_country(folder):
    return imported(
        COUNTRY | {"constraints": DRY, "fields": {"none": {"kind": "values", "values": ["0"]}}}, folder
    )


def test_the_island_comes_back_from_the_panels(tmp_path):
    fill = imported(data := tomllib.loads((ROOT / "examples" / "island.toml").read_text("utf-8")), tmp_path)
    stated, spec = level_source_of(fill).stated_spec()[0], parse(data)
    assert (stated.fields, stated.constraints, problems(fill)) == (spec.fields, spec.constraints, [])
    ops.generate(step="NEXT")
    assert load_fill(fill).level == generate(spec, 2)


def test_a_stroke_changes_the_cells_under_it_and_outlasts_a_reroll(tmp_path):
    before = cells(fill := dry_country(tmp_path))
    fill.undercroft_fill.brush_modules, painted = "sea", [(x, 10, 0) for x in range(6, 12)]
    ops.paint_fill(stroke=json.dumps([[6, 10.5], [12, 10.5]]))
    after = cells(fill)
    assert {after[it].module for it in painted} == {"sea"}
    assert all(abs(y - 10) <= 4 and 1 <= x <= 16 for x, y, z in after if after[x, y, z] != before[x, y, z])
    assert not finished(level_source_of(fill).inspect()).is_out_of_date
    ops.generate(step="NEXT")
    assert {cells(fill)[it].module for it in painted} == {"sea"}
    fill.undercroft_fill.brush_modules, fill.undercroft_fill.brush_radius = "wood", 4
    ops.paint_fill(stroke=json.dumps([[6, 10.5], [12, 10.5]]))
    assert {cells(fill)[it].module for it in painted} == {"wood"}
    assert "sea" not in {it.module for it in cells(fill).values()}


def test_a_stroke_that_fails_leaves_nothing_behind(tmp_path):
    before = cells(fill := dry_country(tmp_path))
    fill.undercroft_fill.brush_modules = "lava"
    with pytest.raises(RuntimeError, match='no module "lava"'):
        ops.paint_fill(stroke="[[5, 5]]")
    assert (cells(fill), len(fill.undercroft_fill.fields), len(fill.undercroft_fill.constraints)) == (
        before,
        1,
        1,
    )


@pytest.mark.parametrize("kind", ["POLY", "BEZIER", "NURBS"])
def test_a_curve_lays_a_river_and_moves_it(kind, tmp_path):
    fill, curve = dry_country(tmp_path), bpy.data.curves.new("course", "CURVE")
    spline = curve.splines.new(kind)
    (knots := spline.bezier_points if kind == "BEZIER" else spline.points).add(2)
    for knot, x in zip(knots, (-2, 20, 42), strict=True):
        knot.co[:3] = x, 0, 0
        if kind == "BEZIER":
            knot.handle_left = knot.handle_right = knot.co
    ops.add_constraint(kind="route")
    route = fill.undercroft_fill.constraints[1]
    route.curve, route.sockets = new_object("course", curve, location=fill.location), "river"
    for row in (4, 15):
        route.curve.location.y = fill.location.y + 2 * row + 1
        activate(fill)
        ops.generate()
        assert {cells(fill)[x, row, 0].module for x in range(1, 19)} <= {"river", "footbridge"}


def test_a_terrain_mesh_sets_the_ground(tmp_path):
    fill = imported({"grid": {"size": [4, 2, 5]}, "modules": {"rock": {}, "air": {}}}, tmp_path)
    slope = bpy.data.meshes.new("slope")
    slope.from_pydata([(0, 0, 1), (8, 0, 9), (8, 4, 9), (0, 4, 1)], [], [(0, 1, 2, 3)])
    ops.add_field()
    ops.add_constraint(kind="ground")
    settings = fill.undercroft_fill
    settings.fields[0].kind, settings.constraints[0].field = "terrain", "field"
    settings.fields[0].source = new_object("slope", slope, location=fill.location)
    activate(fill)
    ops.generate()
    assert [sum(cells(fill)[x, 0, z].module == "rock" for z in range(5)) for x in range(4)] == [1, 2, 3, 4]


def test_an_endless_fill_shows_the_window_that_a_spec_gives(tmp_path):
    fill = imported(tomllib.loads((ROOT / "examples" / "world.toml").read_text("utf-8")), tmp_path)
    fill.undercroft_fill.size, fill.undercroft_fill.window_origin = (6, 5, 1), (-3, 40)
    ops.generate()
    ops.export_spec(filepath=str(tmp_path / "window.toml"))
    (own := tmp_path / "own.toml").write_text(
        (ROOT / "examples" / "world.toml")
        .read_text("utf-8")
        .replace("size = [32, 32]", "size = [6, 5], origin = [-3, 40]")
    )
    assert load_fill(fill).level == generate(load(own))
    spots = np.array([world(it)[:2, 3] for it in of_kind("piece")]) - fill.location[:2]
    assert (spots.min(axis=0).tolist(), len(spots), problems(fill)) == ([-5, 81], 30, [])
    assert load(tmp_path / "window.toml").grid.origin == (-3, 40)
