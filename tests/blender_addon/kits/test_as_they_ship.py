"""Kits as people download them: their files, the `kit` command, and the same from the panels."""

import json
import tomllib

import bpy
import numpy as np
import png
import pytest
import shapely

from support.box_kits import CASTLE, COUNTRY, new_piece, save_kit, save_scene, shapes_of
from support.commands import undercroft
from support.gltf import Glb
from support.kits import tiles
from support.scenes import (
    activate,
    add,
    census,
    import_data,
    new_object,
    of_kind,
    ops,
    problems,
    world,
)
from undercroft.blender_addon.kits import thumbnails
from undercroft.blender_addon.kits.loading import kit_warnings
from undercroft.blender_addon.kits.pieces import pieces_in, read_pieces, store_module_settings
from undercroft.generator.kits.module_spec import Module

FEW = {it: CASTLE[it] for it in ("floor", "wall", "crate")}


def loaded(folder, **kit):
    """The kit that a fill gets from these keys."""
    return import_data({"kit": kit, "grid": {"size": [1, 1]}}, folder).undercroft_fill.kit


def from_kit(folder, use):
    ops.level_from_kit(filepath=str(folder), use=use)
    return bpy.context.active_object


def slots_of(theme):
    return {(it.group or it.piece).name: it.slot for it in theme.pieces}


@pytest.mark.parametrize("suffix", [".glb", ".fbx", ".obj", ".blend"])
def test_each_format_gives_the_same_shapes_and_colors(tmp_path, suffix):
    save_kit(FEW, tmp_path / "kit" / "models", suffix)
    shapes = read_pieces(pieces_in(loaded(tmp_path, path="kit")), 1, with_coats=True).shapes
    for name, wanted in shapes_of(FEW).items():
        assert shapes[name].bounds == pytest.approx(wanted.bounds, abs=1e-4)
        assert shapes[name].coat.tints[0, 0] == pytest.approx(wanted.coat.tints[0, 0], abs=0.01)


def test_a_second_kit_is_added_at_its_own_scale_beside_the_first(tmp_path):
    save_kit(FEW, tmp_path / "walls")
    save_kit({"table": CASTLE["crate"], "crate": CASTLE["coin"]}, tmp_path / "furniture")
    dungeon = add().undercroft
    ops.load_kit(filepath=str(tmp_path / "walls"))
    first = pieces_in(dungeon.kit)
    ops.load_kit(filepath=str(tmp_path / "furniture"), scale=2, adds=True)
    both = pieces_in(dungeon.kit)
    assert (len(both), first.items() <= both.items()) == (5, True)
    assert read_pieces(both, 1).shapes["table"].bounds[1] == pytest.approx((0.8, 0.8, 1.6))
    assert both["table"].location.x < min(it.location.x for it in first.values())
    ops.add_theme()
    assert {"floor", "wall", "table"} <= slots_of(dungeon.themes[0]).keys()
    with pytest.raises(RuntimeError, match=r"Save the \.blend file first"):
        ops.export_spec(filepath=str(tmp_path / "level.toml"))


@pytest.mark.parametrize("cell_size", [1.5, 5])
def test_the_graph_the_templates_and_the_kit_stay_clear_of_a_level_whose_cells_change(tmp_path, cell_size):
    def box_around(objects):
        points = np.array([it.matrix_world @ vertex.co for it in objects for vertex in it.data.vertices])
        return shapely.box(*points.min(axis=0)[:2], *points.max(axis=0)[:2])

    save_kit(FEW, tmp_path)
    dungeon = (graph := add()).undercroft
    ops.load_kit(filepath=str(tmp_path))
    dungeon.cell_size = cell_size
    ops.generate()
    bpy.context.view_layer.update()
    parts = of_kind("room"), [graph], [it.floor for it in dungeon.templates], dungeon.kit.objects
    boxes = list(map(box_around, parts))
    assert shapely.union_all(boxes).area == pytest.approx(sum(it.area for it in boxes))


def test_only_an_edited_piece_has_a_new_shape_to_measure():
    pieces = {name: new_piece(name, piece) for name, piece in FEW.items()}
    before = read_pieces(pieces, 1).shapes
    pieces["crate"].scale.z = 2
    store_module_settings(pieces["floor"], Module(weight=3))
    after = read_pieces(pieces, 1).shapes
    assert after["wall"] is before["wall"]
    assert after["crate"].bounds[1, 2] == pytest.approx(2 * before["crate"].bounds[1, 2])
    assert after["floor"].settings.weight == 3


def test_a_pack_in_three_formats_is_loaded_once_and_its_spare_parts_are_named(tmp_path):
    for suffix in (".glb", ".fbx", ".obj"):
        save_kit(
            FEW | ({"lid": CASTLE["coin"]} if suffix == ".obj" else {}), tmp_path / "kit" / suffix[1:], suffix
        )
    kit = loaded(tmp_path, path="kit")
    assert (sorted(pieces_in(kit)), len(kit.all_objects)) == (sorted(FEW), 3)
    assert [it.message for it in kit_warnings(kit)] == ['The kit does without "lid".']


def test_patterns_pick_by_name_and_folder_among_several_folders(tmp_path):
    save_kit(FEW, tmp_path / "one" / "old")
    save_kit(FEW, tmp_path / "one" / "new")
    save_kit({"coin": CASTLE["coin"], "torch": CASTLE["torch"]}, tmp_path / "two")
    kit = loaded(tmp_path, path=["one", "two"], only=["new/*", "T*", "old/wall"], skip="cr?te")
    assert sorted(pieces_in(kit)) == ["floor", "old/wall", "torch", "wall"]


def test_a_spec_of_the_first_release_gets_no_modules_from_subfolders(tmp_path):
    save_kit({"floor": CASTLE["floor"]}, tmp_path / "kit")
    save_kit({"crate": CASTLE["crate"]}, tmp_path / "kit" / "props")
    kit = loaded(tmp_path, path="kit")
    assert (list(pieces_in(kit)), '"crate"' in kit_warnings(kit)[0].message) == (["floor"], True)
    assert list(pieces_in(loaded(tmp_path, path="kit", only="*"))) == ["crate", "floor"]


@pytest.mark.parametrize("suffix", [".glb", ".fbx", ".obj", ".blend"])
def test_a_file_that_cannot_be_read_is_named_and_the_rest_load(tmp_path, suffix):
    (save_kit(FEW, tmp_path / "kit") / f"torn{suffix}").write_bytes(b"glTF\x02\0\0\0")
    kit = loaded(tmp_path, path="kit", only="*")
    (warning,) = kit_warnings(kit)
    assert (sorted(pieces_in(kit)), f"torn{suffix}" in warning.message) == (sorted(FEW), True)


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_one_file_holds_many_pieces_in_nested_groups(tmp_path, suffix):
    inner = new_object("Inner", None, outer := new_object("Outer"), (0, 9, 0))
    for number, (name, piece) in enumerate(FEW.items()):
        obj = new_piece(name, piece)
        obj.parent, obj.location.x = inner if number else outer, 5 * number
    cart = new_object("cart", None, outer, (0, -9, 0))
    new_piece("body", CASTLE["crate"]).parent = new_piece("wheel", CASTLE["coin"]).parent = cart
    save_scene(tmp_path / f"all{suffix}")
    shapes = read_pieces(pieces_in(loaded(tmp_path, path=f"all{suffix}", skip="Inner/crate")), 1).shapes
    assert sorted(shapes) == ["cart", "floor", "wall"]
    assert shapes["wall"].bounds == pytest.approx(shapes_of(FEW)["wall"].bounds, abs=1e-4)


@pytest.mark.parametrize(("kit", "use", "scale"), [(CASTLE, "dungeon", 0.25), (COUNTRY, "fill", 1)])
def test_two_commands_make_a_level_of_a_folder(tmp_path, kit, use, scale):
    save_kit(kit, tmp_path / "my kit" / "FBX", ".fbx", scale)
    command = "kit", "my kit", "--for", use, "-o", "specs/level.toml"
    undercroft(*command, *(["-o", "sheet.png"] if use == "fill" else []), cwd=tmp_path, check=True)
    text = (spec := tmp_path / "specs" / "level.toml").read_text()
    assert (tomllib.loads(text)["kit"]["path"], text[0], len(text.splitlines()) < 70) == (
        "../my kit",
        "#",
        True,
    )
    done = undercroft("build", spec, "-o", tmp_path / "level.glb", "--strict")
    assert (done.returncode, "warning" in done.stderr) == (0, False), done.stderr
    names = json.dumps([it.get("name") for it in Glb(tmp_path / "level.glb").document["nodes"]])
    assert all(it in names for it in (("arch", "stairs") if use == "dungeon" else ("road_ew", "house")))
    if use == "fill":
        assert len({bytes(it) for it in png.Reader(filename=tmp_path / "sheet.png").read()[2]}) > 100
    else:
        spec.write_text(text + "# Mine\n")
        undercroft(*command, cwd=tmp_path, check=True)
        assert spec.with_name("level.old.toml").read_text() == text + "# Mine\n"


def test_the_command_names_a_folder_with_no_kit(tmp_path):
    done = undercroft("kit", tmp_path, "--for", "fill", "-o", tmp_path / "level.toml")
    assert (done.returncode, "holds no kit" in done.stderr, list(tmp_path.iterdir())) == (2, True, [])


def test_a_wrong_guess_is_corrected_in_one_step(tmp_path):
    graph = from_kit(save_kit(CASTLE, tmp_path / "kit") / "wall.glb", "dungeon")
    theme = graph.undercroft.themes[0]
    assert (len(bpy.data.collections["kit Kit"].all_objects), problems(graph)) == (len(CASTLE), [])
    ops.use_piece(piece="wall_barred", slot="upper_wall")
    ops.use_piece(piece="crate", slot="unused")
    ops.use_piece(piece="stairs", slot="interior")
    ops.use_piece(piece="stairs", slot="stairs")
    assert (slots_of(theme)["wall_barred"], "crate" in slots_of(theme)) == ("upper_wall", False)
    assert [it.turn for it in theme.pieces if it.slot == "stairs"] == [3]
    ops.generate()
    assert any("wall_barred" in it.name for it in of_kind("piece"))


def test_more_themes_and_copies_get_roles_of_their_own():
    graph = add()
    ops.add_starter_kit()
    graph.undercroft.themes.clear()
    for operator in (ops.add_theme, ops.duplicate_theme, ops.add_theme, *[ops.duplicate_theme] * 6):
        operator()
    themes = graph.undercroft.themes
    assert (len({it.roles for it in themes}), len({it.name for it in themes})) == (9, 9)
    assert slots_of(themes[1]) == slots_of(themes[0])
    assert ops.generate() == {"FINISHED"}


def test_themes_that_are_saved_beside_the_kit_serve_another_file(tmp_path):
    graph = from_kit(folder := save_kit(CASTLE, tmp_path / "kit"), "dungeon")
    ops.use_piece(piece="wall_barred", slot="upper_wall")
    saved = [(it.name, slots_of(it)) for it in graph.undercroft.themes]
    ops.save_themes()
    bpy.ops.wm.read_homefile(use_empty=True)
    graph = add()
    ops.load_kit(filepath=str(folder))
    ops.add_theme()
    assert [(it.name, slots_of(it)) for it in graph.undercroft.themes] == saved
    (tmp_path / "other.toml").write_text("seed = 1")
    with pytest.raises(RuntimeError, match="holds no theme"):
        ops.load_themes(filepath=str(tmp_path / "other.toml"))


def test_a_thumbnail_shows_its_piece_and_leaves_nothing_behind():
    crate, before = new_piece("crate", CASTLE["crate"]), census()
    thumbnails.icon_of(crate)
    assert (thumbnails.draw_wanted(), census()) == (None, before)
    (preview,) = thumbnails._icons[0].values()
    red, green, blue, alpha = preview.image_pixels_float[(48 * 96 + 48) * 4 :][:4]
    assert (red > green > blue, alpha, preview.image_pixels_float[3]) == (True, 1, 0)


def test_props_follow_their_rules_and_a_moved_one_is_not_lost(tmp_path):
    fill = from_kit(save_kit(COUNTRY, tmp_path / "kit"), "fill")
    rules, before = fill.undercroft_fill.scatter, tiles(fill)
    house = next(it for it in of_kind("prop") if it.name.startswith("house"))
    house.location.z += 1
    place = world(house)
    rules["vehicles"].chance = 0
    ops.generate()
    assert tiles(fill) == before
    assert not any(it.name.startswith("car") for it in of_kind("prop"))
    activate(fill)
    ops.generate(step="NEXT")
    assert world(house) == pytest.approx(place)
    ops.export_spec(filepath=str(tmp_path / "again.toml"))
    wanted = tiles(fill), sorted(it.name for it in of_kind("prop") if it.parent == fill)
    bpy.ops.wm.read_homefile(use_empty=True)
    ops.import_spec(filepath=str(tmp_path / "again.toml"))
    assert (tiles(bpy.context.active_object), len(of_kind("prop"))) == (wanted[0], len(wanted[1]))
