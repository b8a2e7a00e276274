"""Sockets from an artist's meshes, the artist's changes to them, and kits in files."""

import math

import bpy
import bmesh
import numpy as np
import pytest

from support.kits import ROADS, loose_ridges, new_collection, road_fill, road_kit, show, tiles
from support.scenes import activate, census, import_data, new_object, of_kind, ops, problems
from undercroft.blender_addon.fill.panels import constraint_title
from undercroft.blender_addon.fill.snapshot import take_fill_snapshot


def sockets(fill):
    return {name: [str(it.socket) for it in faces] for name, faces in take_fill_snapshot(fill).faces.items()}


def subdivided(obj):
    shape = bmesh.new()
    shape.from_mesh(obj.data)
    bmesh.ops.subdivide_edges(shape, edges=shape.edges, cuts=2, use_grid_fill=True)
    shape.to_mesh(obj.data)
    shape.free()


def with_modifier(obj):
    for vertex in obj.data.vertices:
        vertex.co.x -= 0.5
    displace = obj.modifiers.new("back", "DISPLACE")
    displace.direction, displace.mid_level, displace.strength = "X", 0, 0.5


def unapplied(obj):
    obj.scale, obj.rotation_euler.z = (2, -0.5, 3), math.radians(30)
    bpy.context.view_layer.update()
    obj.data.transform(obj.matrix_world.to_3x3().inverted().to_4x4())
    obj.data.flip_normals()


def under_an_empty(obj):
    name, obj.name = obj.name, "inner"
    holder = new_object(name, location=obj.location, collection=obj.users_collection[0])
    holder.scale, obj.scale, obj.parent, obj.location = (2, 2, 2), (0.5, 0.5, 0.5), holder, (0, 0, 0)


def nudged(obj):
    for vertex in obj.data.vertices:
        vertex.co += type(vertex.co)((0.0006, -0.0006, 0.0006))


def hidden(obj):
    with_modifier(obj)
    obj.hide_viewport = True


@pytest.mark.parametrize("change", [subdivided, with_modifier, unapplied, under_an_empty, nudged, hidden])
def test_sockets_go_by_the_shape_alone(change):
    fill = road_fill(generate=False)
    before = sockets(fill)
    assert len({it for row in before.values() for it in row}) == 2
    change(bpy.data.objects["straight"])
    assert sockets(fill) == before
    assert problems(fill) == []


def test_the_report_names_a_near_miss_and_lays_out_what_fits():
    fill = road_fill(generate=False)
    for vertex in (it for it in bpy.data.objects["end"].data.vertices if it.co.z > 0.4):
        vertex.co.z += 0.003
    messages = [it.message for it in problems(fill)]
    assert '+x of "end" differs by 3 mm from +x of "bend".' in messages
    fill.undercroft_fill.tolerance = 0.004
    assert problems(fill) == []
    before = census()
    show("end")
    ops.show_fits()
    (root,) = of_kind("sample")
    # Beside the ridge: a straight, two bends, three forks and an end, each with a copy of the end.
    assert sum(it.name.startswith("+x ") for it in root.children) == 2 * 7
    assert take_fill_snapshot(fill).pins == []
    ops.clear_fits()
    assert census() == before


def test_a_weight_and_a_forbidden_pair_are_obeyed():
    fill = road_fill((12, 12, 1))
    show("fork").weight = 0
    show("grass")
    ops.forbid_pair(others="grass")
    ops.generate()
    held = {cell: module for cell, (module, _) in tiles(fill).items()}
    grass = {cell for cell, module in held.items() if module == "grass"}
    assert "fork" not in held.values()
    assert len(grass) > 5
    assert not any({(x + 1, y, 0), (x, y + 1, 0)} & grass for x, y, _ in grass)
    ops.forbid_pair(others="grass", sides=set())
    assert take_fill_snapshot(fill).spec.modules["grass"].exclude == {}


def test_a_pair_with_a_piece_that_is_gone_is_a_warning():
    fill = road_fill(generate=False)
    show("end")
    ops.forbid_pair(others="fork")
    bpy.data.objects["fork"].name = "tee"
    ops.generate()
    assert [it.message for it in problems(fill)] == [
        '"end" is forbidden to touch "fork", which the kit does not have.'
    ]


@pytest.mark.parametrize("kind", ["pin", "ban", "count", "layers", "separation"])
def test_a_constraint_without_modules_is_named_by_its_number_in_the_list(kind):
    fill = road_fill(generate=False).undercroft_fill
    ops.add_constraint(kind="mirror")
    ops.add_constraint(kind=kind)
    fill.constraints[0].enabled = False
    label = "Only" if kind == "pin" else kind.title()
    assert [constraint_title(fill, it) for it in fill.constraints] == ["Mirror", f"1. {label}"]
    with pytest.raises(RuntimeError, match="Constraint 1, Modules: No module is named"):
        ops.generate()
    fill.active_constraint = 0
    ops.show_problem()
    assert fill.active_constraint == 1


def test_a_face_can_be_overridden_and_given_back():
    fill = road_fill(generate=False)
    before = sockets(fill)
    show("end")
    ops.set_socket(side="-x", socket="gate>")
    assert sockets(fill) == before | {"end": [*before["end"][:2], "gate>", before["end"][3]]}
    assert any('"end"' in it.message for it in problems(fill))
    ops.set_socket(side="-x", socket="")
    assert sockets(fill) == before


def test_marked_sides_give_one_network():
    fill = road_fill((9, 9, 1), generate=False)
    for name, sides in ROADS.items():
        show(name)
        for side in sides:
            ops.toggle_exit(side={"e": "+x", "n": "+y", "w": "-x"}[side])
    ops.add_constraint(kind="connected")
    fill.undercroft_fill.constraints[0].min_cells = 30
    ops.generate()
    assert sum(module != "grass" for module, _ in tiles(fill).values()) >= 30
    assert loose_ridges(fill) == []


def test_a_module_larger_than_its_cell_is_named_until_it_is_given_a_size():
    fill = road_fill(generate=False)
    for vertex in bpy.data.objects["straight"].data.vertices:
        vertex.co.x = 2 * vertex.co.x + 1
    with pytest.raises(RuntimeError, match=r'"straight" is 4 x 2 x 0\.5 m, and stands 2 m out'):
        ops.generate()
    show("straight").size = (2, 1, 1)
    ops.toggle_exit(side="+x", cell=(1, 0, 0))
    ops.generate()
    assert [(it.at, it.side) for it in take_fill_snapshot(fill).faces["straight"] if it.is_exit] == [
        ((1, 0, 0), "+x")
    ]
    assert loose_ridges(fill) == []


def test_an_empty_collection_is_named():
    road_fill(generate=False).undercroft_fill.kit = new_collection("Nothing")
    with pytest.raises(RuntimeError, match='"Nothing" holds no piece'):
        ops.generate()


def saved_as_blend(folder):
    bpy.data.libraries.write(str(folder / "kit.blend"), {road_kit()})
    return {"path": "kit.blend", "collection": "Roads"}


def saved_as_gltf(folder):
    (folder / "roads").mkdir()
    for obj in road_kit().objects:
        obj.location = 0, 0, 0
        activate(obj)
        bpy.ops.export_scene.gltf(filepath=str(folder / "roads" / f"{obj.name}.glb"), use_selection=True)
    return {"path": "roads"}


@pytest.mark.parametrize("save", [saved_as_blend, saved_as_gltf])
def test_a_kit_in_files_gives_the_same_level_as_in_the_scene(save, tmp_path):
    wanted = tiles(road_fill())
    bpy.ops.wm.read_homefile(use_empty=True)
    kit = save(tmp_path)
    bpy.ops.wm.read_homefile(use_empty=True)
    assert tiles(import_data({"format": 1, "kit": kit, "grid": {"size": [6, 5]}}, tmp_path)) == wanted
    bpy.ops.wm.read_homefile(use_empty=True)
    ops.add_fill(preset="EMPTY")
    fill = bpy.context.active_object
    fill.undercroft_fill.size, fill.undercroft_fill.cell_size = (6, 5, 1), 7
    ops.load_kit(filepath=str(tmp_path / kit["path"]))
    ops.measure_cell()
    ops.generate()
    assert tiles(fill) == wanted
    assert np.isclose(fill.undercroft_fill.cell_size, 2)


@pytest.mark.parametrize(
    ("kit", "message"),
    [
        ({"path": "gone.blend"}, r"There is no .*gone\.blend"),
        ({"path": "kit.blend", "collection": "Rods"}, 'no collection "Rods"'),
        ({"path": "kit.blend", "skip": "bent"}, 'no piece "bent"'),
        ({"path": "broken"}, r"cut\.glb"),
        ({"path": "empty"}, "holds no kit"),
    ],
)
def test_a_bad_kit_is_named_and_leaves_nothing_behind(kit, message, tmp_path):
    saved_as_blend(tmp_path)
    (tmp_path / "broken").mkdir()
    (tmp_path / "empty").mkdir()
    (tmp_path / "broken" / "cut.glb").write_bytes(b"glTF\x02\0\0\0")
    before = census()
    with pytest.raises(RuntimeError, match=message):
        import_data({"format": 1, "kit": kit, "grid": {"size": [3, 3]}}, tmp_path)
    assert census() == before
