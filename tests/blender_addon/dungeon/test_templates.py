import math

import bpy
import numpy as np
import pytest
import shapely

from support.meshes import volume
from support.scenes import (
    activate,
    add,
    census,
    exported,
    level,
    new_object,
    of_kind,
    ops,
    placed,
    polygon_mesh,
    problems,
    select,
    select_edges,
    wedge_mesh,
    world,
    world_faces,
)
from undercroft.blender_addon.dungeon import overlay as marks
from undercroft.blender_addon.dungeon.graph import selection
from undercroft.blender_addon.dungeon.snapshot import take_snapshot
from undercroft.blender_addon.ui import state
from undercroft.generator.common.plane import transformed
from undercroft.generator.dungeon.door_rules import stretches_of

ELL = [(0, 0), (7, 0), (7, 4), (4, 4), (4, 9), (0, 9)]


def ell_floor(scale=2.0, shift=(0, 0), **options):
    return new_object(
        "ell", polygon_mesh([(x * scale + shift[0], y * scale + shift[1]) for x, y in ELL]), **options
    )


def as_template(graph, floor):
    activate(floor)
    ops.template_from_selected()
    return graph.undercroft.templates[-1]


def spec_template(graph):
    return take_snapshot(graph).spec.templates[graph.undercroft.templates[-1].name]


def shape(graph):
    ring = np.array(spec_template(graph).ring)
    return list(map(tuple, (ring - ring.min(axis=0)).tolist()))


def use_everywhere(graph, template):
    for other in graph.undercroft.templates:
        other.weight = other.weight if other.is_corridor or other == template else 0


@pytest.mark.parametrize(
    ("preset", "corners"), [("RECTANGLE", 4), ("L", 6), ("T", 8), ("CROSS", 12), ("CORRIDOR", 4), ("BEND", 6)]
)
def test_a_preset_template_is_sound_and_overlaps_no_other_floor(preset, corners):
    graph = add()
    ops.add_template(shape=preset)
    assert problems(graph) == []
    assert len(shape(graph)) == corners
    floors = [
        shapely.MultiPoint(np.concatenate(world_faces(it.floor))).envelope
        for it in graph.undercroft.templates
    ]
    assert not any(floors[-1].intersects(other) for other in floors[:-1])


def test_the_outline_is_read_through_scale_rotation_parents_and_an_odd_origin():
    graph = add()
    parent = new_object("holder", location=(100.3, -7.77, 5))
    parent.scale, parent.rotation_euler.z = (4, 4, 4), math.radians(50)
    floor = ell_floor(scale=1, shift=(-13.37, 0.41), parent=parent, location=(1.23, 4.56, 0))
    floor.scale, floor.rotation_euler.z = (0.5, 0.5, 3), math.radians(-27)
    as_template(graph, floor)
    assert shape(graph) == ELL
    assert problems(graph) == []


@pytest.mark.parametrize("hide", ["hide_viewport", "unlink", "nothing"])
def test_modifiers_count_even_on_a_hidden_floor(hide):
    graph = add()
    floor = new_object("half", polygon_mesh([(0, 0), (6, 0), (6, 8), (0, 8)]))
    floor.modifiers.new("mirror", "MIRROR")
    floor.modifiers.new("slab", "SOLIDIFY").thickness = 0.5
    floor.modifiers.new("bevel", "BEVEL").width = 0.05
    as_template(graph, floor)
    floor.hide_viewport = hide == "hide_viewport"
    if hide == "unlink":
        bpy.context.scene.collection.objects.unlink(floor)
    before = census()
    assert shape(graph) == [(0, 0), (6, 0), (6, 4), (0, 4)]
    assert census() == before


def test_corners_far_off_the_grid_are_snapped_and_pointed_out():
    graph = add()
    as_template(
        graph, new_object("odd", polygon_mesh([(0, 0), (12, 0), (12, 4), (8.6, 4), (8.6, 8), (0.05, 8)]))
    )
    (problem,) = problems(graph)
    assert (problem.code, problem.severity, problem.templates) == ("off-grid", "warning", ("odd",))
    assert shape(graph) == [(0, 0), (6, 0), (6, 2), (4, 2), (4, 4), (0, 4)]
    strays = state.status_of(graph).details["odd"].strays
    assert sorted(round(it.x, 2) for it in strays) == [8.6, 8.6]


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda floor: setattr(floor.rotation_euler, "x", math.pi / 2), "no face that lies flat"),
        (
            lambda floor: setattr(floor.modifiers.new("a", "ARRAY"), "relative_offset_displace", (2, 0, 0)),
            "2 sep",
        ),
        (lambda floor: setattr(floor, "scale", (0.01, 0.01, 1)), "no floor"),
        (lambda floor: bpy.data.objects.remove(floor), "no floor"),
    ],
)
def test_a_bad_floor_is_explained_and_the_level_stays(spoil, words):
    graph = add()
    spoil(as_template(graph, ell_floor()).floor)
    before = level(graph)
    with pytest.raises(RuntimeError, match=words):
        ops.generate(step="NEXT")
    assert problems(graph)[0].templates == ("ell",)
    assert level(graph) == before
    marks.marks_of(graph, selection.shown_selection(bpy.context), state.status_of(graph))


def test_changing_the_cell_size_keeps_the_preset_floors_on_the_grid():
    graph = add()
    before = level(graph)
    graph.undercroft.cell_size = 3.3
    ops.generate()
    assert problems(graph) == []
    assert (level(graph).rooms, level(graph).cell_size) == (before.rooms, 3.3)


def test_selected_edges_become_the_only_doors_and_the_overlay_shows_them():
    graph = add()
    ops.add_template(shape="RECTANGLE", width=6, depth=4)
    floor = graph.undercroft.templates[-1].floor
    ops.edit_floor()
    select_edges(floor, lambda x, y: (y == 0 and 1 <= x <= 4) or (x == 3 and y >= 2))
    ops.mark_doors()
    select_edges(floor, lambda x, y: x == 6 and 1 <= y <= 3)
    ops.mark_doors(width=2, socket="grand")
    assert [it[1:5] for it in stretches_of(spec_template(graph))] == [
        (2, "grand", (6, 1), (6, 3)),
        (1, "", (1, 0), (4, 0)),
    ]
    for other in graph.undercroft.templates[:-1]:
        other.floor.hide_set(True)
    problems(graph)
    drawn = marks.marks_of(graph, selection.shown_selection(bpy.context), state.status_of(graph))
    bars = sorted(round((line.end - line.start).length, 1) for line in drawn.lines if line.width == 3.5)
    assert bars == [1.6, 1.6, 1.6, 3.6]


def test_renaming_and_removing_templates_keeps_the_rooms_choices():
    graph = add()
    select(graph, "Lair")
    ops.toggle_template(template="Cross", alone=True)
    graph.undercroft.templates["Cross"].name = "Square"
    ops.remove_template()
    ops.generate()
    assert placed(graph, "Lair").template == "Square 2"
    graph.undercroft.active_template = graph.undercroft.templates.find("Square 2")
    ops.remove_template()
    assert problems(graph) == []
    assert "Cross floor" in bpy.context.scene.objects


def furnished_collection():
    collection = bpy.data.collections.new("Chapel")
    floor = ell_floor(collection=collection, location=(40, 200, 3))
    floor.name = "Chapel Floor"
    altar = new_object("altar", wedge_mesh(), location=(51, 203, 3), collection=collection)
    altar.rotation_euler.z, altar["loot"] = 0.4, "gold"
    altar.data.normals_split_custom_set([(0.6, 0, 0.8)] * 12)
    new_object("candle", bpy.data.lights.new("candle", "POINT"), altar, (0.5, 0, 1), collection)
    new_object("spawn", location=(42, 215, 3), collection=collection)
    return collection


def in_level(room, points):
    """Where points of the chapel belong, given in the world of its collection."""
    local = (np.asarray(points) - (40, 200, 3)) / (2, 2, 1)
    plan = transformed(local[:, :2].tolist(), room.transform, room.offset)
    return np.column_stack((np.array(plan) * 2, local[:, 2]))


@pytest.mark.parametrize("linked", [False, True])
def test_props_come_along_and_mirrored_ones_have_correct_normals(tmp_path, linked):
    collection = furnished_collection()
    bpy.context.scene.collection.children.link(collection)
    corners = np.concatenate(world_faces(bpy.data.objects["altar"]))
    spots = [world(bpy.data.objects[name])[:3, 3] for name in ("candle", "spawn")]
    normal = world(bpy.data.objects["altar"])[:3, :3] @ (0.6, 0, 0.8)
    if linked:
        bpy.data.libraries.write(str(tmp_path / "kit.blend"), {collection})
        bpy.ops.wm.read_homefile(use_empty=True)
        with bpy.data.libraries.load(str(tmp_path / "kit.blend"), link=True) as (_, wanted):
            wanted.collections = ["Chapel"]
    graph = add()
    ops.template_from_collection(collection="Chapel")
    template = graph.undercroft.templates["Chapel"]
    template.transforms = "all"
    use_everywhere(graph, template)
    ops.generate()
    chapels = [room for room in level(graph).rooms if not room.connects]
    assert {"mirror" in room.transform for room in chapels} == {True, False}
    for room in chapels:
        altar, *others = (bpy.data.objects[f"{room.id}_{name}"] for name in ("altar", "candle", "spawn"))
        faces = world_faces(altar)
        assert sorted(np.concatenate(faces).round(3).tolist()) == sorted(
            in_level(room, corners).round(3).tolist()
        )
        assert np.allclose([world(it)[:3, 3] for it in others], in_level(room, spots), atol=1e-3)
        assert np.linalg.det(world(altar)) > 0
        assert volume(faces) == pytest.approx(1 / 16, abs=1e-3)
        expected = np.diff(in_level(room, [(0, 0, 0), normal]), axis=0)[0]
        for corner in altar.data.corner_normals:
            assert np.allclose(world(altar)[:3, :3] @ corner.vector, expected, atol=0.01)
    assert len({bpy.data.objects[f"{room.id}_altar"].data for room in chapels}) == 2
    nodes = exported(tmp_path)["nodes"]
    assert sum(node.get("extras", {}).get("loot") == "gold" for node in nodes) == len(chapels)
    assert sum("extensions" in node for node in nodes) == len(chapels)
    counts = {kind: len(names) for kind, names in census().items()}
    ops.generate()
    assert {kind: len(names) for kind, names in census().items()} == counts


def test_a_collection_instance_is_a_template_and_instances_in_it_are_expanded():
    graph, collection, crates = add(), furnished_collection(), bpy.data.collections.new("Crates")
    new_object("crate", wedge_mesh(), location=(6, 5, 0), collection=crates).modifiers.new("two", "ARRAY")
    crates.instance_offset = (5, 5, 0)
    for name, source, home in (("stack", crates, collection), ("asset", collection, None)):
        instance = new_object(name, location=(44, 204, 3), collection=home)
        instance.instance_type, instance.instance_collection = "COLLECTION", source
    use_everywhere(graph, as_template(graph, instance))
    ops.generate()
    crate = bpy.data.objects["Lair_crate"]
    assert np.allclose(world(crate)[:3, 3], in_level(placed(graph, "Lair"), [(45, 204, 3)])[0], atol=1e-3)
    assert len(crate.data.polygons) == 8


def four_doors(graph):
    ops.add_template(shape="RECTANGLE", width=5, depth=5)
    template = graph.undercroft.templates[-1]
    ops.edit_floor()
    select_edges(template.floor, lambda x, y: (x in (0, 5) and y in (2, 3)) or (y in (0, 5) and x in (2, 3)))
    ops.mark_doors()
    ops.edit_floor()
    use_everywhere(graph, template)
    return template


def test_an_own_mesh_replaces_the_blockout_and_unused_doorways_are_plugged():
    graph = add()
    four_doors(graph).blockout = False
    ops.generate()
    lair = bpy.data.objects["Lair"]
    assert not lair.data.polygons
    (floor,) = (it for it in lair.children if it["uc_kind"] == "prop")
    outline = shapely.Polygon(np.array(placed(graph, "Lair").outline) * 2)
    assert (
        shapely.MultiPoint(np.concatenate(world_faces(floor))).envelope.symmetric_difference(outline).area
        < 0.01
    )
    plugs = [it for it in lair.children if it["uc_kind"] == "blocker"]
    assert len(plugs) == 3
    for plug in plugs:
        assert volume(world_faces(plug)) == pytest.approx(2 * 0.15 * 3.5, abs=0.01)
        assert outline.buffer(0.01).contains(shapely.MultiPoint(np.concatenate(world_faces(plug))))


def test_used_doorways_get_the_door_and_unused_ones_the_blocker():
    graph = add()
    template = four_doors(graph)
    template.transforms = "all"
    graph.undercroft.door = new_object("door", wedge_mesh(), location=(50, 60, 70))
    graph.undercroft.blocker = new_object("rubble", wedge_mesh(), location=(9, 9, 9))
    template.doors[0].door = new_object("gate", wedge_mesh())
    select(graph, "Entrance")
    ops.toggle_template(template="Square", alone=True)
    ops.generate()
    leaves, blockers = of_kind("door_leaf"), of_kind("blocker")
    thresholds = sorted((a.start[0] + a.end[0], a.start[1] + a.end[1]) for a in level(graph).doors)
    assert sorted(tuple(world(it)[:2, 3].round(3)) for it in leaves) == thresholds
    assert [it.name for it in leaves if it.data == graph.undercroft.door.data] == [
        "door_Entrance_to_Hall_door"
    ]
    assert len(blockers) == 7 * 4 - (len(leaves) - 1)
    for blocker in blockers:
        outward = world(blocker)[:3, 3] - world(blocker.parent)[:3, 3]
        assert np.allclose(world(blocker)[:3, 1] * 5, outward, atol=1e-3)
        assert tuple(world(blocker)[:2, 3].round(3)) not in thresholds


def test_a_deleted_floor_gets_a_warning():
    graph = add()
    activate(graph.undercroft.templates[0].floor)
    bpy.ops.object.delete()
    assert "was deleted" in problems(graph)[0].message
