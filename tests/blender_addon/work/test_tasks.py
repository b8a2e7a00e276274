"""Operators as an artist starts them: in slices, with the helper process, and stopped at any step."""

import os
from itertools import count

import bpy
import pytest

from support.box_kits import CASTLE, COUNTRY, save_kit
from support.scenes import add, census, new_object, of_kind, ops
from support.specs import ROOT
from undercroft.blender_addon.levels.properties import level_settings_of
from undercroft.blender_addon.ui.sliced import WorkingOperator
from undercroft.blender_addon.work import tasks
from undercroft.blender_addon.work.errands import errand
from undercroft.generator import GenerationError

EXAMPLES = ROOT / "examples"


@pytest.fixture
def as_artist(monkeypatch):
    """Calls an operator as a task, a step to a slice. `meanwhile` is called after each, and may stop it."""
    monkeypatch.setattr(tasks, "SLICE", 0)
    monkeypatch.setattr(tasks, "_SLICE_PER_EVALUATION", 0)

    def call(operator, meanwhile=lambda task, step: None, uses_helper=False, **properties):
        def execute(self, context):
            task = tasks.Task(self._refusing(context), is_modal=True, uses_helper=uses_helper)
            steps = count()
            while task.is_running and not task.advance():
                meanwhile(task, next(steps))
            return task.result or {"CANCELLED"}

        with monkeypatch.context() as patch:
            patch.setattr(WorkingOperator, "execute", execute)
            return operator(**properties)

    return call


def scene():
    bpy.context.view_layer.update()
    objects = {
        it.name: (it.matrix_world.copy(), it.data and it.data.name, it.parent and it.parent.name)
        for it in bpy.data.objects
    }
    return census(), objects, [(it.undercroft.seed, it.undercroft_fill.seed) for it in bpy.data.objects]


def stop_ever_later(as_artist, operator, unchanged=scene, **properties):
    """Stops an operator at later and later steps until it ends by itself. Returns how often it stopped."""
    before, stops = unchanged(), 0

    def stop(task, step):
        if step == 2**stops - 1:
            task.stop()
        # The steps on the way to that one need no slice each.
        tasks.SLICE = 0 if step < 100 else 0.005

    while as_artist(operator, stop, **properties) != {"FINISHED"}:
        assert unchanged() == before, f"stopped in slice {2**stops}"
        stops, tasks.SLICE = stops + 1, 0
    tasks.SLICE = 0
    return stops


@pytest.mark.parametrize("name", ["hex", "tower"])
def test_esc_at_any_step_of_an_import_or_a_reroll_leaves_the_scene_as_it_was(as_artist, name):
    assert stop_ever_later(as_artist, ops.import_spec, filepath=str(EXAMPLES / f"{name}.toml")) > 3
    settings = level_settings_of(bpy.context.active_object)
    seed = settings.seed
    assert stop_ever_later(as_artist, ops.generate, step="NEXT") > 3
    assert settings.seed == seed + 1


@pytest.mark.parametrize(("kit", "use"), [(CASTLE, "dungeon"), (COUNTRY, "fill")])
def test_esc_while_a_kit_is_read_adds_nothing(as_artist, tmp_path, kit, use):
    save_kit(kit, tmp_path / "kit")
    add()
    assert stop_ever_later(as_artist, ops.load_kit, filepath=str(tmp_path / "kit")) > 3
    assert stop_ever_later(as_artist, ops.level_from_kit, use=use, filepath=str(tmp_path / "kit")) > 3


def test_esc_during_an_export_leaves_the_older_file_and_no_draft(as_artist, tmp_path):
    add()
    (path := tmp_path / "level.glb").write_bytes(b"older")

    def files():
        return scene(), {it.name: it.read_bytes() for it in tmp_path.iterdir()}

    assert stop_ever_later(as_artist, ops.export_level, files, filepath=str(path)) > 3
    assert path.read_bytes().startswith(b"glTF")


def test_what_someone_else_adds_between_slices_outlasts_esc(as_artist):
    def add_then_stop(task, step):
        if step == 3:
            new_object("mine")
        elif len(bpy.data.objects) > 5:
            task.stop()

    assert as_artist(ops.import_spec, add_then_stop, filepath=str(EXAMPLES / "dressed.toml")) == {"CANCELLED"}
    assert bpy.data.objects.keys() == ["mine"]


def test_a_reroll_stops_if_its_level_is_edited_from_another_window(as_artist):
    graph = add()
    room, seed = of_kind("room")[0], graph.undercroft.seed

    def edit(task, step):
        if step == 4:
            room.location.x = 100
            bpy.context.view_layer.update()

    assert as_artist(ops.generate, edit, step="NEXT") == {"CANCELLED"}
    assert (room.location.x, graph.undercroft.seed) == (100, seed)


@pytest.mark.parametrize("name", ["dressed", "village"])
def test_the_helper_gives_the_same_file_as_a_script(as_artist, monkeypatch, tmp_path, name):
    monkeypatch.setattr(tasks, "SLICE", 0.02)
    for stem, call in (
        ("script", lambda operator, **properties: operator(**properties)),
        ("artist", lambda operator, **properties: as_artist(operator, uses_helper=True, **properties)),
    ):
        bpy.ops.wm.read_homefile(use_empty=True)
        call(ops.import_spec, filepath=str(EXAMPLES / f"{name}.toml"))
        call(ops.generate, step="NEXT")
        call(ops.export_level, filepath=str(tmp_path / f"{stem}.glb"))
    assert (tmp_path / "artist.glb").read_bytes() == (tmp_path / "script.glb").read_bytes()


def done_by_helper(function, *arguments):
    task = tasks.Task(errand("Testing", function, *arguments), is_modal=True, uses_helper=True)
    while not task.advance():
        pass
    return task.result


def test_a_helper_that_dies_is_reported_and_replaced():
    first = done_by_helper(os.getpid)
    assert done_by_helper(os.getpid) == first != os.getpid()
    with pytest.raises(GenerationError, match="ended with status 7"):
        done_by_helper(os._exit, 7)
    assert done_by_helper(os.getpid) not in (first, os.getpid())
