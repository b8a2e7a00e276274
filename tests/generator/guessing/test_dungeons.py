"""Guessing a dungeon for a kit, and dressing it with pieces that are aligned, stacked and combined."""

from functools import reduce

import numpy as np
import pytest
import shapely

from support.box_kits import CASTLE, COUNTRY, KEEP_OF_BLOCKS, STONE, nameless, shapes_of, stone
from support.dressing import placements
from support.meshes import distance_along
from support.specs import dungeon
from undercroft.generator import GenerationError, generate, parse
from undercroft.generator.common.matrices import turn_about_z
from undercroft.generator.dungeon.anchor import origin_of
from undercroft.generator.dungeon.description import describe_dungeon
from undercroft.generator.dungeon.dressing.themes import theme_problems
from undercroft.generator.guessing.kits import guess_for
from undercroft.generator.scene.collision.triangles import split

KIT = shapes_of(CASTLE)
THEME = {"align": True, "floor": "floor", "wall": "wall", "doorway": "arch"}
BUILD = {"wall_height": 3.7, "door_height": 3}


def cut(triangles, plane):
    *normal, offset = np.divide(plane, np.linalg.norm(plane[:3]))
    axes = np.linalg.svd([normal])[2]
    axes[0] = normal
    return split(triangles @ axes.T, 0, -offset)[0] @ axes


def built(theme, kit=KIT, rooms=None, template=None, **build):
    """The placements of a pinned room `a` and its neighbors, with their triangles in the level's frame."""
    templates = {"t": (template or {"size": [6, 6]}) | {"doors": {"width": 2}}}
    rooms = rooms or {"a": {}, "b": {}}
    rooms["a"] |= {"pin": {"template": "t"}}
    spec = parse(
        dungeon("a-b", templates, rooms, themes={"main": theme}, build=BUILD | build, kit={"path": "."})
    )
    assert [it.message for it in theme_problems(spec, kit)] == []
    level, found = generate(spec), []
    for room, pieces in placements(spec, level, kit).items():
        (own,) = (it for it in level.rooms if it.id == room)
        origin = (*np.multiply(origin_of(spec, own), 2), 0)
        for it in pieces if room == "a" else ():
            found.append((it, reduce(cut, it.cuts, kit[it.piece].moved(it.matrix).triangles) + origin))
    return level, found


def of_slot(found, *slots):
    return [triangles for it, triangles in found if it.spot.slot in slots]


def test_walls_that_are_blocks_are_pressed_thin_and_stacked_without_their_battlements():
    guess = guess_for("dungeon", kit := shapes_of(KEEP_OF_BLOCKS))
    theme, build = guess.data({})["themes"]["main"], guess.data({})["build"]
    assert (theme["wall"], theme["doorway"]) == (["wall"], [{"piece": "wall_opening", "turn": 1}])
    assert (build["cell_size"], build["wall_thickness"]) == (2, 0.5)
    assert guess.verdicts["dirt"] == "unused: fills a cell"
    walls = of_slot(built(theme, kit, wall_height=5.7)[1], "wall")
    assert {round(np.ptp(it[:, :, :2], axis=(0, 1)).min(), 3) for it in walls} == {0.5}
    (bottom, joint), (above, top) = sorted(
        {(it[..., 2].min().round(2), it[..., 2].max().round(2)) for it in walls}
    )
    assert (bottom, joint, top) == pytest.approx((0, above, 6), abs=0.15)
    assert joint == above


@pytest.mark.parametrize("has_names", [True, False])
def test_pieces_are_sorted_by_their_shapes(has_names):
    kit, names = (CASTLE, {it: it for it in CASTLE}) if has_names else nameless(CASTLE)
    guess = guess_for("dungeon", shapes_of(kit))
    uses = {name: guess.verdicts[it].partition(":")[0] for name, it in names.items()}
    assert {
        it: uses[it] for it in ("floor", "floor_small", "wall", "wall_half", "arch", "column", "stairs")
    } == {
        **dict.fromkeys(("floor", "floor_small"), "floor"),
        **dict.fromkeys(("wall", "wall_half"), "wall"),
        "arch": "doorway",
        "column": "corner",
        "stairs": "stairs",
    }
    assert (uses["fence"], uses["crate"], uses["coin"]) == ("railing", "prop", "prop")
    assert {uses["wall_barred"], uses["floor_foundation"]} <= {"unused", "prop"}
    data = guess.data({})
    assert data["themes"]["main"]["stairs"] == [{"piece": names["stairs"], "turn": 3}]
    assert (data["build"]["cell_size"], data["build"]["wall_height"] + data["build"]["floor_thickness"]) == (
        2,
        4,
    )


@pytest.mark.parametrize(("size", "scale"), [(1, None), (1 / 4, 3), (100, 0.01)])
def test_a_kit_is_scaled_only_if_the_player_needs_it(size, scale):
    assert guess_for("dungeon", shapes_of(CASTLE, size)).kit.get("scale") == scale


def test_a_kit_with_no_use_is_refused_and_furniture_alone_furnishes_a_blockout():
    with pytest.raises(GenerationError, match="use it for a fill"):
        guess_for("dungeon", shapes_of({"coin": CASTLE["coin"]}))
    guess = guess_for("dungeon", shapes_of({"house": COUNTRY["house"]}))
    assert "only furnishes" in guess.warnings[0].message
    assert "floor" not in guess.data({})["themes"]["main"]


def furnished(turn):
    """The guess for a kit whose seats were modeled with their backs so many quarter turns from +y."""

    def seat(half_width):
        return stone(
            ((-half_width, -0.3, 0), (half_width, 0.3, 0.5)),
            ((-half_width, 0.2, 0.5), (half_width, 0.3, 1.1)),
        )

    seats = shapes_of({"chair": seat(0.3), "throne": seat(0.4), "pew": seat(0.5)})
    seats = {name: it.moved(turn_about_z(turn * np.pi / 2)) for name, it in seats.items()}
    table = shapes_of({"table": stone(((-1, -0.5, 0), (1, 0.5, 0.8)))})
    return guess_for("dungeon", KIT | table | seats).data({})


@pytest.mark.parametrize("turn", range(4))
def test_seats_face_away_from_their_backrests_however_they_were_modeled(turn):
    data = furnished(turn)
    _, *chairs = data["groups"]["table with seats"]
    assert len(chairs) == 4
    for chair in chairs:
        back_along_y = np.cos(np.radians(90 * turn + chair.get("angle", 0)))
        assert back_along_y * np.sign(chair["at"][1]) > 0.95
    turns = {it["piece"]: it.get("turn", 0) for it in data["themes"]["goal"]["interior"]}
    assert turns["throne"] == turns["pew"] == -turn % 4


def test_names_with_quotes_and_signs_come_back_from_the_text():
    name = 'wall "é" \\ # [1]'
    guess = guess_for("dungeon", shapes_of({name: CASTLE["wall"], "floor": CASTLE["floor"]}))
    assert guess.data({"path": "a\\b"})["themes"]["main"]["wall"] == [name]


def test_floors_are_level_and_walls_stand_on_them_in_courses():
    _, found = built(THEME | {"upper_wall": "wall_half"})
    assert {round(it[:, :, 2].max(), 6) for it in of_slot(found, "floor")} == {0}
    spans = {
        (it.piece, *np.round([own[:, :, 2].min(), own[:, :, 2].max()], 1))
        for it, own in found
        if it.spot.slot == "wall"
    }
    assert spans == {("wall", 0, 2), ("wall_half", 2, 4)}


def test_without_align_a_theme_goes_by_origins_as_before():
    _, found = built(THEME | {"align": False})
    assert {tuple(np.round([it[:, :, 2].min(), it[:, :, 2].max()], 2)) for it in of_slot(found, "wall")} == {
        (-1, 1)
    }


def test_half_size_pieces_combine_and_are_not_stretched():
    _, found = built(THEME | {"floor": "floor_small", "wall": "wall_half"})
    tiles = [shapely.multipoints(it[:, :, :2].reshape(-1, 2)).envelope for it in of_slot(found, "floor")]
    assert (len(tiles), shapely.union_all(tiles).area) == (144, pytest.approx(144))
    assert all(0.85 < np.ptp(it[:, :, :2], axis=(0, 1)).max() < 1.15 for it in of_slot(found, "wall"))


def test_the_wall_around_an_arch_is_closed_and_the_arch_is_open():
    level, found = built(THEME)
    triangles, (door,) = np.concatenate(of_slot(found, "wall", "doorway", "lintel")), level.to_dict()["doors"]
    start, end = np.multiply((door["from"], door["to"]), 2)
    across = np.append((end - start)[::-1] / 4, 0)
    for share in np.linspace(0.01, 0.99, 23):
        for z in np.linspace(0.05, 3.95, 17):
            is_open = (
                distance_along(triangles, np.append(start + (end - start) * share, z) - across, across) > 2
            )
            assert is_open == (0.2 < share < 0.8 and z < 2.99), (share, z)


@pytest.mark.parametrize("aligns", [True, False])
def test_stairs_reach_their_floor_by_their_treads_and_a_gallery_gets_the_railing(aligns):
    theme = THEME | {"align": aligns, "stairs": {"piece": "stairs", "turn": 3}, "railing": "fence"}
    _, found = built(theme, rooms={"a": {"floors": 2}, "b": {"floor": 1}}, template={"size": [9, 9]})
    top = max(of_slot(found, "stairs"), key=lambda it: it[:, :, 2].max())
    heights = np.unique(top[:, :, 2].round(3))
    assert (heights[-2], heights[-1] > 4.5) == (4, True)
    assert {it.piece for it, _ in found if it.spot.slot == "railing"} == {"fence"}


def test_no_tile_pokes_through_a_slanted_wall_at_an_inner_corner():
    outline = [[0, 0], [9, 0], [9, 8], [7, 8], [4, 2], [3, 8], [0, 8]]
    _, found = built(THEME, template={"outline": outline})
    floor = shapely.union_all(
        [shapely.multipoints(it[:, :, :2].reshape(-1, 2)).convex_hull for it in of_slot(found, "floor")]
    )
    assert floor.symmetric_difference(shapely.Polygon(np.multiply(outline, 2))).area < 1e-3


def test_nothing_of_an_upper_floor_hangs_into_the_room_below():
    grate, root = stone(((-1, -1, -1), (1, 1, 0))), [((-0.3, -0.3, -0.9), (0.3, 0.3, 1), STONE)]
    kit = shapes_of(CASTLE | {"slab": stone(((-1, -1, -0.2), (1, 1, 0))), "grate": grate, "root": root})
    theme = {"floor": ["slab", "grate"], "wall": "column_wall", "interior": "root", "by_cells": True}
    kit |= shapes_of({"column_wall": stone(((-1, -0.2, 0), (1, 0.2, 4)))})
    _, upper = built(theme, kit, {"a": {"floor": 1}, "b": {}})
    _, lower = built(theme, kit, {"a": {}, "b": {"floor": 1}})
    assert of_slot(upper, "interior")
    assert [min(it[:, :, 2].min() for _, it in own) for own in (upper, lower)] == pytest.approx([-0.2, -1])


def test_furniture_is_cut_off_under_an_upper_floor():
    kit = shapes_of({"root": [((-0.3, -0.3, -0.9), (0.3, 0.3, 1), STONE)]})
    spec = parse(
        dungeon("a-b", None, {"a": {"floor": 1}}, themes={"t": {"interior": "root"}}, kit={"path": "."})
    )
    cuts = {
        room.name: {it.content.cuts for it in room.children if it.kind == "piece"}
        for room in describe_dungeon(spec, generate(spec), kit)[:2]
    }
    assert cuts == {"a": {((0, 0, -1, -0.01),)}, "b": {()}}


def test_one_sided_walls_and_floors_get_their_other_sides():
    def sheet(*corners):
        return [(np.array(corners, float)[[(0, 1, 2), (0, 2, 3)],], STONE)]

    floor, wall = (
        sheet((-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)),
        sheet((-1, 0, 0), (1, 0, 0), (1, 0, 4), (-1, 0, 4)),
    )
    _, found = built(THEME, shapes_of(CASTLE | {"floor": floor, "wall": wall}), {"a": {"floor": 1}, "b": {}})
    assert len(of_slot(found, "underside")) == len(of_slot(found, "floor")) == 36
    normals = [np.cross(it[0, 1] - it[0, 0], it[0, 2] - it[0, 0]) for it in of_slot(found, "wall")]
    assert np.allclose(np.add(normals[::2], normals[1::2]), 0)


@pytest.mark.parametrize("side", [1, -1])
def test_a_wall_with_a_blank_back_is_turned_to_show_its_bricks_and_corridors_are_no_furniture(side):
    depths = [sorted((-0.2 * side, (0.22 + 0.02 * step) * side)) for step in range(8)]
    bricks = stone(*(((n / 4 - 1, low, -1), (n / 4 - 0.75, high, 1)) for n, (low, high) in enumerate(depths)))
    corridor = stone(((-1, -1, 0), (-0.8, 1, 2)), ((0.8, -1, 0), (1, 1, 2)), ((-1, -1, 0), (1, 1, 0.1)))
    kit = {"floor": CASTLE["floor"], "wall": bricks, "corridor": corridor}
    guess = guess_for("dungeon", shapes_of(kit))
    (wall,) = parse(guess.data({"path": "."})).themes["main"].wall
    assert (wall.turn, guess.verdicts["corridor"]) == (1 + side, "unused: part of a building")
