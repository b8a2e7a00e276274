"""Pins while the fill, its kit or its volume changes."""

import bpy
import numpy as np
import pytest

from support.kits import instances, loose_ridges, road_fill, show, tiles
from support.scenes import activate, exported, new_object, of_kind, ops, problems, visible_meshes, world


def pinned(cell):
    activate(obj := instances()[cell])
    ops.pin_modules()
    return obj


def modules_exported(folder):
    return len(visible_meshes(exported(folder)))


def test_a_disabled_pin_stays_after_reopening(tmp_path):
    fill = road_fill()
    obj, tile = pinned((2, 2, 0)), tiles(fill)[2, 2, 0]
    obj.hide_viewport, name, place = True, obj.name, obj.location[:]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))
    ops.generate(step="REROLL")
    assert (bpy.data.objects[name].location[:], tiles(bpy.data.objects["Fill"])[2, 2, 0]) == (place, tile)


def test_applying_the_fills_transform_pins_nothing():
    fill = road_fill()
    fill.location.x = 30
    activate(fill)
    bpy.ops.object.transform_apply()
    ops.generate()
    assert (len(of_kind("piece")), loose_ridges(fill)) == (30, [])
    assert max(world(it)[0, 3] for it in of_kind("piece")) == pytest.approx(41)


def test_a_pin_outside_the_volume_is_named_and_can_be_unpinned(tmp_path):
    fill = road_fill()
    obj = pinned((5, 4, 0))
    fill.undercroft_fill.size = 2, 2, 1
    ops.generate()
    assert [it.code for it in problems(fill) if obj.name in it.message] == ["stray"]
    ops.unpin_modules()
    ops.generate()
    assert (modules_exported(tmp_path), problems(fill)) == (4, [])


def test_a_pin_follows_a_new_cell_size():
    fill = road_fill()
    obj = pinned((1, 1, 0))
    fill.undercroft_fill.cell_size = 2.1
    for piece in fill.undercroft_fill.kit.objects:
        piece.scale = 1.05, 1.05, 1.05
    ops.generate()
    assert np.allclose((*obj.location, *obj.scale), (3.15, 3.15, 0, 1.05, 1.05, 1.05))


def test_pins_on_a_mesh_go_by_where_they_stand(tmp_path):
    fill = road_fill((4, 4, 1), generate=False)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=4, y_subdivisions=4, size=8, location=(4, 4, 0))
    fill.undercroft_fill.volume, fill.undercroft_fill.target = "surface", bpy.context.active_object
    ops.generate()
    by_place = {tuple(world(it)[:2, 3].round().tolist()): cell for cell, it in instances().items()}
    module = tiles(fill)[by_place[1, 1]][0]
    activate(instances()[by_place[1, 1]])
    bpy.ops.object.duplicate()
    bpy.context.active_object.location.x += 4
    show("fork")
    bpy.context.scene.cursor.location = 5, 5, 0
    ops.place_module()
    ops.generate(step="REROLL")
    assert [tiles(fill)[by_place[it]][0] for it in ((5, 1), (5, 5))] == [module, "fork"]
    assert (modules_exported(tmp_path), loose_ridges(fill)) == (16, [])


def test_a_pin_keeps_its_cell_when_the_kit_is_loaded_again_at_another_scale(tmp_path):
    fill = road_fill()
    obj, tile = pinned((4, 3, 0)), tiles(fill)[4, 3, 0]
    bpy.data.libraries.write(str(tmp_path / "kit.blend"), {fill.undercroft_fill.kit})
    ops.load_kit(filepath=str(tmp_path / "kit.blend"), scale=2)
    ops.measure_cell()
    for _ in range(2):
        ops.generate(step="NEXT")
        assert (instances()[4, 3, 0], tiles(fill)[4, 3, 0]) == (obj, tile)
        assert (*obj.location, obj.dimensions.x) == pytest.approx((18, 14, 0, 4))
        assert (
            obj.data
            == next(it for it in fill.undercroft_fill.kit.objects if it.name.startswith(tile[0])).data
        )


def test_a_copy_that_hovers_and_cells_that_are_too_large_get_a_warning():
    fill = road_fill()
    new_object("grass.001", bpy.data.objects["grass"].data, location=(3, 3, 3.4))
    activate(fill)
    fill.undercroft_fill.cell_size = 3
    assert {"stray", "too-small"} <= {it.code for it in problems(fill)}


def test_what_is_generated_from_a_selected_module_is_not_selected():
    fill = road_fill(generate=False)
    activate(*fill.undercroft_fill.kit.objects)
    ops.generate()
    assert set(bpy.context.selected_objects) == set(fill.undercroft_fill.kit.objects)
