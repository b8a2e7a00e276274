"""Volumes, pins, regions and what a fill leaves in the scene."""

import json
import math

import bpy
import numpy as np
import pytest

from support.commands import undercroft
from support.kits import instances, loose_ridges, new_collection, ridge_ends, road_fill, show, tiles
from support.scenes import (
    activate,
    census,
    exported,
    new_object,
    of_kind,
    ops,
    problems,
    visible_meshes,
    wedge_mesh,
    world,
)
from support.specs import ROOT
from undercroft.blender_addon.fill.building.stored_level import load_fill
from undercroft.blender_addon.ui import checking, state
from undercroft.generator import generate, load


def test_modules_are_linked_instances_that_join():
    fill = road_fill()
    assert len(instances()) == 30
    assert {it.data for it in instances().values()} <= {it.data for it in fill.undercroft_fill.kit.objects}
    assert loose_ridges(fill) == []
    before = tiles(fill)
    ops.generate(step="REROLL")
    assert tiles(fill) != before
    assert (len(instances()), loose_ridges(fill), len(bpy.data.meshes)) == (30, [], 5)


def test_mirrored_modules_join_too():
    fill = road_fill(generate=False)
    for vertex in (it for it in bpy.data.objects["bend"].data.vertices if max(map(abs, it.co[:2])) < 0.3):
        vertex.co.z += 0.1 * (vertex.co.x == 0)
    show("bend").transforms = "all"
    ops.generate()
    assert any("mirror" in transform for _, transform in tiles(fill).values())
    assert loose_ridges(fill) == []


def test_chunks_hold_the_same_level_and_follow_the_kit():
    fill = road_fill()
    ends = ridge_ends(fill)
    fill.undercroft_fill.chunk = 4
    ops.generate()
    assert (len(of_kind("chunk")), instances(), ridge_ends(fill)) == (4, {}, ends)
    for piece in fill.undercroft_fill.kit.objects:
        for vertex in (it for it in piece.data.vertices if it.co.z > 0.4):
            vertex.co.z = 0.9
        piece.data.update()
    checking.refresh(fill, may_rebuild=True)
    assert max(it.dimensions.z for it in of_kind("chunk") if world(it).any()) == pytest.approx(0.9)


@pytest.mark.parametrize("linked", [True, False])
def test_a_module_placed_by_hand_is_a_pin(linked):
    fill = road_fill()
    activate(bpy.data.objects["fork"])
    bpy.ops.object.duplicate(linked=linked)
    pin = bpy.context.active_object
    pin.location, pin.rotation_euler.z = (5.3, 2.8, 0.1), math.radians(85)
    for _ in range(3):
        ops.generate(step="REROLL")
        assert tiles(fill)[2, 1, 0] == ("fork", "rot90")
        assert (instances()[2, 1, 0], len(instances()), loose_ridges(fill)) == (pin, 30, [])
    assert len(fill.undercroft_fill.kit.objects) == 5


def test_place_module_pins_the_cell_at_the_cursor():
    fill = road_fill()
    show("end")
    bpy.context.scene.cursor.location = 7.2, 7.1, 0
    ops.place_module()
    ops.generate(step="REROLL")
    assert (tiles(fill)[3, 3, 0], len(instances()), loose_ridges(fill)) == (("end", "identity"), 30, [])


def test_pinned_and_touched_modules_outlast_rerolls_until_unpinned():
    fill = road_fill()
    pinned, turned, holder = (instances()[it] for it in ((0, 0, 0), (3, 2, 0), (5, 4, 0)))
    activate(pinned)
    ops.pin_modules()
    turned.rotation_euler.z += math.pi
    prop = new_object("prop", wedge_mesh(), holder)
    places = [world(it) for it in (pinned, turned, prop)]
    for _ in range(3):
        ops.generate(step="REROLL")
        assert np.allclose([world(it) for it in (pinned, turned, prop)], places, atol=1e-5)
        assert (len(instances()), loose_ridges(fill)) == (30, [])
    activate(pinned, turned)
    ops.unpin_modules()
    seen = set()
    for _ in range(12):
        ops.generate(step="NEXT")
        seen.add(tiles(fill)[3, 2, 0])
        assert (len(instances()), loose_ridges(fill)) == (30, [])
    assert len(seen) > 1


def test_only_the_selected_region_is_solved_again():
    fill = road_fill((8, 8, 1))
    before, objects, changed = tiles(fill), instances(), set()
    region = {(x, y, 0) for x in range(2, 6) for y in range(1, 5)}
    for _ in range(3):
        activate(*(instances()[it] for it in region))
        ops.solve_region()
        changed |= {cell for cell, tile in tiles(fill).items() if tile != before[cell]}
    assert set() < changed <= region
    assert all(instances()[cell] == obj for cell, obj in objects.items() if cell not in region)
    assert loose_ridges(fill) == problems(fill) == []
    assert not state.status_of(fill).is_out_of_date
    patched = tiles(fill)
    ops.generate()
    assert tiles(fill) == patched


def test_a_contradiction_names_its_cell_and_leaves_the_level():
    fill = road_fill()
    for name, x in (("straight", 5), ("grass", 7)):
        new_object(name, bpy.data.objects[name].data, location=(x, 3, 0))
    before = census()
    with pytest.raises(RuntimeError):
        ops.generate()
    assert {cell for it in problems(fill) for cell in it.cells} & {(2, 1, 0), (3, 1, 0)}
    assert census() == before


def test_the_inside_of_a_closed_mesh():
    fill = road_fill(generate=False)
    bpy.ops.mesh.primitive_torus_add(major_radius=8, minor_radius=3, location=(40, 0, 1))
    ring = bpy.context.active_object
    ring.scale.z = 0.4
    fill.undercroft_fill.volume, fill.undercroft_fill.target = "inside", ring
    ops.generate()
    radii = sorted(math.dist(world(it)[:2, 3], (40, 0)) for it in instances().values())
    inside = [it for x in range(-11, 12, 2) for y in range(-11, 12, 2) if 5 < (it := math.hypot(x, y)) < 11]
    assert radii == pytest.approx(sorted(inside))


def test_modules_are_bent_over_a_mesh_without_gaps():
    ops.add_fill(preset="PLANET")
    fill = bpy.context.active_object
    corners = np.array([it.co for it in fill.undercroft_fill.target.data.vertices])
    for (face, _, _), obj in instances().items():
        points = np.array([it.co for it in obj.data.vertices]) + world(obj)[:3, 3]
        for corner in corners[list(fill.undercroft_fill.target.data.polygons[face].vertices)]:
            assert np.linalg.norm(points - corner, axis=1).min() < 1e-3
    assert len(instances()) == 6 * 6 * 6


@pytest.mark.parametrize("rules", ["adjacent", "overlapping"])
def test_rules_are_learned_from_an_example(rules):
    fill, example = road_fill((10, 10, 1), generate=False), new_collection("Example")
    ring = {(1, 1): 0, (2, 1): 90, (2, 2): 180, (1, 2): 270}
    for x, y in np.ndindex(5, 5):
        source = bpy.data.objects["bend" if (x, y) in ring else "grass"]
        copy = new_object("copy", source.data, location=(50.4 + 2 * x, 2 * y - 7.7, 3), collection=example)
        copy.rotation_euler.z = math.radians(ring.get((x, y), 0))
    fill.undercroft_fill.rules, fill.undercroft_fill.example = rules, example
    ops.generate()
    assert {module for module, _ in tiles(fill).values()} == {"grass", "bend"}
    assert (len(instances()), loose_ridges(fill)) == (100, [])


@pytest.mark.parametrize("name", ["ruins", "hex", "planet", "village", "painted", "sudoku"])
def test_an_imported_spec_gives_the_generators_level_and_comes_back_out(name, tmp_path):
    spec = ROOT / "examples" / f"{name}.toml"
    ops.import_spec(filepath=str(spec))
    fill, wanted = bpy.context.active_object, generate(load(spec))
    ops.generate()
    assert load_fill(fill).level == wanted
    ops.export_spec(filepath=str(tmp_path / "again.toml"))
    assert generate(load(tmp_path / "again.toml")) == wanted
    ops.export_level(filepath=str(tmp_path / "level.json"))
    assert json.loads((tmp_path / "level.json").read_text()) == wanted.to_dict()


def test_a_saved_fill_and_its_spec_build_on_the_command_line(tmp_path):
    fill = road_fill()
    show("grass").weight = 9
    new_object("end", bpy.data.objects["end"].data, location=(5, 3, 0))
    ops.generate()
    with pytest.raises(RuntimeError, match=r"Save the \.blend file first"):
        ops.export_spec(filepath=str(tmp_path / "roads.toml"))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "roads.blend"))
    ops.export_spec(filepath=str(tmp_path / "roads.toml"))
    for source in ("roads.blend", "roads.toml"):
        assert undercroft("build", tmp_path / source, "-o", tmp_path / "level.json").returncode == 0
        assert json.loads((tmp_path / "level.json").read_text()) == load_fill(fill).level.to_dict()


def test_the_gltf_shares_meshes_and_holds_no_kit(tmp_path):
    fill = road_fill()
    show("grass").weight = 2
    data = exported(tmp_path)
    assert len(visible_meshes(data)) == 30
    assert len(set(visible_meshes(data))) == len({module for module, _ in tiles(fill).values()})
    assert "undercroft_" not in json.dumps(data)
