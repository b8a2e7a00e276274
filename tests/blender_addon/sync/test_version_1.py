"""A file of version 1 with props, a door object and chunks, and with edits that version 1 did not notice.

The release saved version_1.blend in Blender 4.2. Hall, Lair and Vault are locked. Hall's crate is painted,
Lair's has a color, Vault has a vertex group and a raised lamp, and Gallery's object is renamed.
"""

import shutil
from pathlib import Path

import bpy
import pytest

from support.gltf import Glb
from support.scenes import activate, of_kind, ops, polygon_mesh, problems
from undercroft.blender_addon.ui import state


@pytest.fixture
def objects(tmp_path):
    bpy.ops.wm.open_mainfile(filepath=shutil.copy(str(Path(__file__).with_name("version_1.blend")), tmp_path))
    return bpy.data.objects


def crate_in(room):
    (crate,) = (it for it in room.children if it["uc_kind"] == "prop")
    return crate


@pytest.mark.parametrize("name", ["Dungeon Graph", "chunks"])
def test_its_levels_are_up_to_date_until_a_source_changes(objects, name):
    assert (problems(objects[name]), state.status_of(objects[name]).is_out_of_date) == ([], False)
    objects["gate"]["heavy"] = objects["grass"]["heavy"] = True
    assert (problems(objects[name]), state.status_of(objects[name]).is_out_of_date) == ([], True)


def test_the_edits_of_locked_rooms_outlast_rerolls_and_nothing_is_doubled(objects):
    count = len(objects)
    lamp_height = crate_in(objects["Vault"]).children[0].location.z
    activate(objects["Dungeon Graph"])
    for step in ("NEXT", "PREVIOUS"):
        ops.generate(step=step)
        assert crate_in(objects["Hall"]).data.color_attributes["Col"].data[0].color[:] == (1, 0, 0, 1)
        assert crate_in(objects["Lair"]).color[:] == (0, 1, 0, 1)
        assert objects["Vault"].vertex_groups.keys() == ["moss"]
        assert [it.location.z for it in crate_in(objects["Vault"]).children] == [lamp_height]
        assert objects["Long Gallery"]["uc_room"] == "Gallery"
        assert state.status_of(objects["Dungeon Graph"]).met == []
    assert (len(objects), objects["Dungeon Graph"].undercroft.version) == (count, 2)


def test_a_setting_on_a_prop_of_an_unlocked_room_is_asked_about(objects):
    crate_in(objects["Market"]).visible_shadow = False
    activate(objects["Dungeon Graph"])
    with pytest.raises(RuntimeError, match='Hand edits to "Market" would'):
        ops.generate(step="NEXT")


def test_an_untouched_prop_of_a_locked_room_still_follows_its_source(objects):
    activate(objects["Dungeon Graph"])
    ops.generate()
    for source in (it for it in objects if it.name.startswith("crate")):
        source.data = polygon_mesh([(0, 0), (1, 0), (0, 1)])
    ops.generate()
    assert [len(crate_in(objects[it]).data.vertices) for it in ("Vault", "Hall")] == [3, 4]


def test_its_chunks_still_export_a_collider_for_each_module(objects, tmp_path):
    activate(objects["chunks"])
    objects["chunks"].undercroft_fill.export.engine = "unreal"
    counts = []
    for _ in range(2):
        ops.export_level(filepath=str(tmp_path / "level.glb"))
        counts.append(len(Glb(tmp_path / "level.glb").of_kind("collider")))
        ops.generate(step="KEEP")
    assert counts[0] == counts[1] >= 16
    assert len(of_kind("chunk")) == 4
