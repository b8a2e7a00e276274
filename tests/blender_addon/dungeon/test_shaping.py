"""Shaping a level by hand, and Generate that keeps it."""

import json
import random

import bpy
import numpy as np
import pytest

from scripts.benchmark_cases import CASES
from scripts.random_edits import KINDS, random_edit
from support.scenes import (
    activate,
    add,
    census,
    exported,
    import_data,
    level,
    new_object,
    of_kind,
    ops,
    placed,
    problems,
    rooms,
    select,
    world,
)
from support.specs import TOWER, dungeon
from undercroft.blender_addon.dungeon.graph.mesh import opened
from undercroft.blender_addon.dungeon.shaping.session import Shaping
from undercroft.blender_addon.ui import state, watch
from undercroft.generator import generate, load
from undercroft.generator.common.plane import walls
from undercroft.generator.dungeon.stretching import size_of

pytestmark = pytest.mark.usefixtures("addon")


def scene():
    """Every generated object, with where its corners are."""

    def corners(obj):
        points = np.reshape(
            [it.co for it in obj.data.vertices] if obj.type == "MESH" else [(0, 0, 0)], (-1, 3)
        )
        matrix = np.array(obj.matrix_world)
        return frozenset(map(tuple, ((points @ matrix[:3, :3].T + matrix[:3, 3]).round(2) + 0).tolist()))

    bpy.context.view_layer.update()
    return {
        it.name: (corners(it), it.parent.name)
        for it in bpy.context.scene.objects
        if it.get("uc_kind") and it.parent
    }


def is_current(graph):
    return not problems(graph) and not state.status_of(graph).is_out_of_date


def poses(graph):
    return {it.id: (it.offset, it.transform, it.outline) for it in level(graph).rooms if not it.connects}


def moved(graph, before):
    return {name for name, it in poses(graph).items() if before.get(name, it) != it}


def grow(graph, name):
    """Extrudes a room in the graph."""
    index = [it.number for it in sorted(rooms(graph).values(), key=lambda it: it.number)].index(
        rooms(graph)[name].number
    )
    with opened(graph, write=True) as mesh:
        mesh.edges.new((list(mesh.verts)[index], mesh.verts.new((500, 500, 0))))


@pytest.mark.parametrize("kind", ["LOOPS", "FLOORS", "RECIPE", "dressed", "large"])
def test_random_edits_leave_the_scene_as_a_whole_rebuild_would(kind, tmp_path):
    graph = (
        import_data(CASES["loops_100"], tmp_path)
        if kind == "large"
        else add("HUB" if kind == "dressed" else kind)
    )
    graph.undercroft.budget, graph.undercroft.ceilings = 1500, True
    if kind == "dressed":
        ops.add_starter_kit()
    ops.generate(step="KEEP")
    rng, made = random.Random(2), 0
    for name in KINDS:
        if edit := random_edit(Shaping(graph).draft, name, rng):
            before = scene(), level(graph)
            try:
                ops.edit_rooms(**edit, seed=1)
                made += 1
            except RuntimeError:
                assert (scene(), level(graph)) == before
            assert not state.status_of(graph).met
            problems(graph)
            assert not state.status_of(graph).is_out_of_date
    before = scene(), level(graph)
    ops.generate(step="KEEP")
    assert (scene(), level(graph)) == before
    assert made >= 6
    assert len(graph.undercroft.parts) == len(before[0])


def test_an_edit_touches_no_object_of_a_far_room(tmp_path):
    graph = import_data(CASES["loops_100"], tmp_path)
    touched = set()

    def note(_, depsgraph):
        touched.update(it.id.original.get("uc_room") for it in depsgraph.updates)

    bpy.context.view_layer.update()
    bpy.app.handlers.depsgraph_update_post.append(note)
    try:
        ops.edit_rooms(action="WALL", room="99", wall=0, amount=1)
    finally:
        bpy.app.handlers.depsgraph_update_post.remove(note)
    assert "99" in touched
    assert len(touched) < 15
    assert is_current(graph)


def test_edits_survive_saving_other_edits_and_a_reroll(tmp_path):
    graph = add("LOOPS")
    ops.edit_rooms(action="MOVE", room="Lair", shift=(2, 1))
    ops.edit_rooms(action="WALL", room="Lair", wall=0, amount=2)
    lair, name = poses(graph)["Lair"], graph.name
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    activate(graph := bpy.data.objects[name])
    assert is_current(graph)
    ops.edit_rooms(action="TURN", room="Entrance", amount=1)
    ops.generate(step="NEXT")
    assert poses(graph)["Lair"] == lair
    select(graph, "Lair")
    ops.unlock_rooms()
    ops.generate(step="NEXT")
    assert sorted(size_of(placed(graph, "Lair").outline)) == sorted(size_of(lair[2]))


def test_the_graph_follows_a_drawn_connected_and_deleted_room():
    graph = add()
    before, east = set(rooms(graph)), max(it.box[2] for it in level(graph).rooms)
    ops.edit_rooms(action="DRAW", box=(east + 2, 0, east + 8, 5))
    (new,) = set(rooms(graph)) - before
    assert bpy.context.active_object.name == new
    assert len({it.position for it in rooms(graph).values()}) == len(before) + 1
    assert (len(graph.data.vertices), len(graph.data.edges)) == (9, 8)
    joined = {end for it in Shaping(graph).draft.spec.connections if new in it.between for end in it.between}
    other = min(before - joined, key=lambda it: -placed(graph, it).box[2])
    ops.edit_rooms(action="CONNECT", other=other)
    assert len(graph.data.edges) == 9
    activate(bpy.data.objects[f"door_{new}_to_{other}"])
    ops.edit_rooms(action="DELETE")
    assert len(graph.data.edges) == 8
    activate(bpy.data.objects[new])
    ops.edit_rooms(action="DELETE")
    assert set(rooms(graph)) == before == {it.name for it in of_kind("room")}
    assert is_current(graph)


def test_an_edit_that_cannot_be_built_says_why_and_changes_nothing():
    graph = add()
    select(graph, "Hall")
    ops.lock_rooms()
    before = census(), scene(), graph.undercroft.built, repr(rooms(graph))
    (x0, y0, *_), (x1, y1, *_) = placed(graph, "Hall").box, placed(graph, "Lair").box
    with pytest.raises(RuntimeError, match="locked so that they, or their corridors or stairs, overlap"):
        ops.edit_rooms(action="MOVE", room="Lair", shift=(x0 - x1, y0 - y1))
    assert (census(), scene(), graph.undercroft.built, repr(rooms(graph))) == before


def test_hand_edits_go_along_with_a_dragged_room():
    graph = add()
    ops.add_starter_kit()
    ops.generate()
    room = bpy.data.objects["Lair"]
    painted, gone = [it for it in room.children if it.get("uc_kind") == "floor"][:2]
    painted.location.z += 0.5
    place, count = world(painted), len(room.children)
    bpy.data.objects.remove(gone)
    ops.edit_rooms(action="MOVE", room="Lair", shift=(1, 0))
    assert world(painted)[:3, 3] == pytest.approx(place[:3, 3] + (2, 0, 0))
    assert len([it for it in room.children if it.get("uc_kind") == "floor"]) < count
    assert not rooms(graph)["Lair"].pin.yields
    assert [it.code for it in state.status_of(graph).met] == ["hand-edits"]


def test_a_sculpted_room_is_not_rebuilt_by_an_edit_beside_it():
    graph = add()
    bpy.data.objects["Approach"].data.vertices[0].co.z -= 3
    before = poses(graph)
    with pytest.raises(RuntimeError, match='Hand edits to "Approach" must stay'):
        ops.edit_rooms(action="MOVE", room="Lair", shift=(9, 9))
    ops.edit_rooms(action="SHAPE", room="Lair", seed=3)
    assert moved(graph, before) == {"Lair"}
    assert min(it.co.z for it in bpy.data.objects["Approach"].data.vertices) <= -3
    assert bpy.data.objects["Approach"].parent == graph.undercroft.root


def test_resizing_leaves_what_hangs_from_a_room_where_it_is():
    graph = add()
    ops.add_starter_kit()
    ops.generate()
    tile = next(it for it in bpy.data.objects["Lair"].children if it.get("uc_kind") == "floor")
    tile.location.z += 0.2
    lamp = new_object("lamp", None, bpy.data.objects["Lair"], (1, 1, 1))
    before, far = (world(tile), world(lamp)), max(it.box[2] for it in level(graph).rooms)
    east = next(n for n, (a, b) in enumerate(walls(placed(graph, "Lair").outline)) if a[0] == b[0] == far)
    ops.edit_rooms(action="WALL", room="Lair", wall=east, amount=3)
    assert np.allclose((world(tile), world(lamp)), before, atol=1e-5)
    assert world(bpy.data.objects["Lair_anchor"])[0, 3] == pytest.approx(sum(placed(graph, "Lair").box[::2]))


def move_by_hand(graph):
    bpy.data.objects["Lair"].location.y += 2


def move_and_lock(graph):
    move_by_hand(graph)
    select(graph, "Lair")
    ops.lock_rooms()


def sculpt(graph):
    bpy.data.objects["Lair"].data.vertices[0].co.z -= 1


@pytest.mark.parametrize(
    ("change", "action", "words"),
    [
        (move_by_hand, "WALL", "moved without this tool"),
        (move_and_lock, "WALL", "out of date"),
        (lambda graph: setattr(graph.undercroft, "seed", 77), "WALL", "out of date"),
        (lambda graph: ops.remove_template(), "WALL", "out of date"),
        (sculpt, "SHAPE", "would replace the hand edits"),
    ],
)
def test_an_edit_that_would_undo_other_work_is_refused(change, action, words):
    change(graph := add())
    before = scene(), graph.undercroft.built, graph.undercroft.seed
    with pytest.raises(RuntimeError, match=words):
        ops.edit_rooms(action=action, room="Lair", wall=1, amount=1)
    assert (scene(), graph.undercroft.built, graph.undercroft.seed) == before


def test_an_artists_object_does_not_select_the_room_that_it_hangs_from():
    add()
    activate(new_object("lamp", None, bpy.data.objects["Lair"]))
    with pytest.raises(RuntimeError, match="No room is selected"):
        ops.edit_rooms(action="DELETE")


def test_a_shaped_room_can_take_another_template():
    graph = add()
    ops.edit_rooms(action="WALL", room="Lair", wall=1, amount=1)
    select(graph, "Lair")
    ops.toggle_template(template="L", alone=True)
    with pytest.raises(RuntimeError, match="Reset Size"):
        ops.generate(step="KEEP")
    ops.reset_room_sizes()
    ops.generate(step="KEEP")
    assert placed(graph, "Lair").template == "L"


def test_the_ceilings_stay_in_their_collection_wherever_that_is_and_a_duplicate_has_its_own():
    graph = add()
    graph.undercroft.ceilings = True
    ops.generate()
    own = graph.undercroft.ceilings_home
    graph.undercroft.home.children.unlink(own)
    bpy.context.scene.collection.children.link(own)
    ops.generate(step="NEXT")
    assert (graph.undercroft.ceilings_home, own.name in graph.undercroft.home.children) == (own, False)
    activate(graph)
    bpy.ops.object.duplicate()
    ops.generate()
    assert len(own.objects) * 2 == len(of_kind("ceiling"))


def test_generate_keeps_the_level_through_a_new_room_and_new_names_and_the_old_step_does_not():
    graph = add("LOOPS")
    before = poses(graph)
    grow(graph, "Lair")
    select(graph, "Hall").room_name = "Foyer"
    graph.undercroft.templates[0].name = "Renamed"
    ops.generate(step="KEEP")
    assert len(poses(graph)) == len(before) + 1
    assert moved(graph, before | {"Foyer": before["Hall"]}) == set()
    ops.generate(step="SAME")
    assert level(graph) == generate(Shaping(graph).draft.spec)


def test_live_update_keeps_the_level():
    graph = add("LOOPS")
    before, graph.undercroft.live_update = poses(graph), True
    grow(graph, "Lair")
    state.status_of(graph).needs_check = True
    while watch.tick():
        pass
    assert (len(poses(graph)), moved(graph, before)) == (len(before) + 1, set())


@pytest.mark.parametrize(("key", "value"), [("seed", 9), ("compactness", 1), ("follow_sketch", True)])
def test_generate_starts_over_for_a_setting_that_only_steers(key, value):
    graph = add("LOOPS")
    before = poses(graph)
    setattr(graph.undercroft, key, value if getattr(graph.undercroft, key) != value else False)
    ops.generate(step="KEEP")
    assert len(moved(graph, before)) > 5


def test_export_spec_pins_the_level_as_it_stands(tmp_path, capfd):
    graph = add("FLOORS")
    graph.undercroft.templates[0].max_size = (9, 9)
    ops.generate()
    ops.edit_rooms(action="WALL", room="Hall", wall=1, amount=1)
    ops.export_spec(filepath=str(tmp_path / "loose.toml"))
    assert "Pin the Level" in capfd.readouterr().out
    ops.export_spec(filepath=str(tmp_path / "pinned.toml"), pins_level=True)
    again = generate(load(tmp_path / "pinned.toml"), 123)
    assert (again.rooms, again.doors) == (level(graph).rooms, level(graph).doors)
    ops.import_spec(filepath=str(tmp_path / "pinned.toml"))
    assert level(bpy.context.active_object) == level(graph)


def test_a_locked_room_keeps_the_size_that_it_drew(tmp_path):
    graph = import_data(dungeon("a-b b-c c-d", {"hall": {"size": [4, 4], "max_size": [12, 12]}}), tmp_path)
    before = poses(graph)
    select(graph, "a", "b")
    ops.lock_rooms()
    ops.generate(step="NEXT")
    assert moved(graph, before) == {"c", "d"}


def test_ceilings_are_hidden_until_asked_for_and_are_exported_either_way(tmp_path):
    graph = add()
    graph.undercroft.ceilings = True
    for dress in (lambda: None, ops.add_starter_kit):
        dress()
        ops.generate()
        assert of_kind("ceiling") and not any(it.visible_get() for it in of_kind("ceiling"))
        assert "ceiling" in json.dumps(exported(tmp_path)["nodes"])
    graph.undercroft.show_ceilings = True
    ops.generate(step="NEXT")
    assert all(it.visible_get() and it.display_type != "WIRE" for it in of_kind("ceiling"))


def modules():
    return {
        tuple(it["uc_cell"]): (it["uc_module"], it["uc_transform"])
        for it in of_kind("piece")
        if "uc_cell" in it
    }


def test_a_fill_keeps_its_cells_through_a_larger_volume_and_can_be_pinned(tmp_path):
    ops.add_fill(preset="MEADOW")
    fill, before = bpy.context.active_object.undercroft_fill, modules()
    fill.size[0] += 3
    ops.generate(step="KEEP")
    after = modules()
    assert len(after) > len(before)
    assert sum(after[at] != it for at, it in before.items()) < 0.15 * len(before)
    ops.export_spec(filepath=str(tmp_path / "pinned.json"), pins_level=True)
    assert {at: tile[:2] for at, tile in generate(load(tmp_path / "pinned.json"), 5).placed()} == after


def test_an_imported_graph_has_space_between_its_rooms_and_above_the_templates():
    ops.import_spec(filepath=str(TOWER))
    graph = bpy.context.active_object
    spots = np.array([it.position for it in rooms(graph).values()]) + world(graph)[:3, 3]
    gaps = np.linalg.norm(spots[:, None] - spots, axis=2) + 1e9 * np.eye(len(spots))
    extent = np.ptp(spots, axis=0).max()
    assert gaps.min() > extent / 12
    assert spots[:, 1].min() - world(graph.undercroft.shelf)[1, 3] > extent / 10
