"""A scene in centimeters gives the same level, in meters, as one in meters."""

import tomllib

import bpy
import numpy as np
import pytest

from support.gltf import Glb
from support.kits import instances, road_fill
from support.scenes import activate, add, box_mesh, import_data, new_object, of_kind, ops, problems, world
from support.specs import CRYPT, ROOT
from undercroft.blender_addon.levels.source import level_source_of
from undercroft.blender_addon.ui import state


def start_over(unit):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.unit_settings.scale_length = unit


def furnished_dungeon(unit, folder):
    graph = import_data(tomllib.loads(CRYPT.read_text()), folder)
    graph.undercroft.door = new_object("gate", box_mesh(np.divide((1.6, 0.1, 2.4), unit)))
    floor = graph.undercroft.templates[0].floor
    new_object("urn", box_mesh((0.2, 0.2, 0.4)), floor, (0.5, 0.5, 0))
    ops.generate()
    lamp = new_object("lamp", bpy.data.lights.new("lamp", "POINT"))
    lamp.data.use_custom_distance, lamp.data.cutoff_distance = True, 9 / unit
    room = of_kind("room")[0]
    for obj in (lamp, new_object("enemy"), new_object("chest", box_mesh(np.divide((1, 0.5, 0.5), unit)))):
        obj.location = world(room)[:3, 3] + np.divide((2, 2, 0), unit)
        activate(obj, room)
        bpy.ops.object.parent_set(keep_transform=True)
    return graph


def dressed_dungeon(unit, folder):
    ops.import_spec(filepath=str(ROOT / "examples" / "dressed.toml"))
    ops.generate()
    return bpy.context.active_object


def pinned_fill(unit, folder):
    fill = road_fill((3, 3, 1), generate=False)
    for piece in fill.undercroft_fill.kit.objects:
        piece.data.transform(np.diag((*[1 / unit] * 3, 1)).tolist())
    fill.undercroft_fill.cell_size = 5
    ops.measure_cell()
    ops.generate()
    activate(instances()[1, 1, 0])
    ops.pin_modules()
    ops.generate(step="NEXT")
    return fill


@pytest.mark.parametrize("make", [furnished_dungeon, dressed_dungeon, pinned_fill])
def test_the_export_and_the_size_in_the_scene_are_right(tmp_path, make):
    results = []
    for unit in (1, 0.01):
        start_over(unit)
        activate(owner := make(unit, tmp_path))
        assert [
            it.message for it in problems(owner) if it.code == "unit-scale" or it.severity == "error"
        ] == []
        assert not state.status_of(owner).is_out_of_date
        ops.export_level(filepath=str(tmp_path / "level.glb"))
        level, root = Glb(tmp_path / "level.glb"), level_source_of(owner).root
        spots = np.array([world(it)[:3, 3] - world(root)[:3, 3] for it in root.children])
        lights = level.document.get("extensions", {}).get("KHR_lights_punctual", {}).get("lights", ())
        results.append(
            (
                np.sort(level.triangles().reshape(-1, 3), axis=0),
                [it.matrix for it in level.of_kind("marker", "anchor", "door")],
                np.sort(spots, axis=0) * unit,
                [it["range"] for it in lights],
            )
        )
    for in_meters, in_centimeters in zip(*results, strict=True):
        np.testing.assert_allclose(in_centimeters, in_meters, atol=2e-3)


def test_the_panel_shows_lengths_in_the_scenes_units():
    start_over(0.01)
    dungeon = add().undercroft
    assert dungeon.cell_size_in_units == pytest.approx(200)
    dungeon.player.height_in_units = 180
    assert dungeon.player.height == pytest.approx(1.8)


def test_a_unit_scale_that_changes_later_is_named_and_changes_nothing():
    graph = add()
    ops.generate()
    bpy.context.scene.unit_settings.scale_length = 0.01
    assert [it.code for it in problems(graph)] == ["unit-scale"]
    assert not state.status_of(graph).is_out_of_date
