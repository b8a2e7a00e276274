"""Convex pieces for detailed meshes."""

import numpy as np
import pytest

from support.meshes import boxes, depth_in, distance_along
from undercroft.generator.common.arrays import moved
from undercroft.generator.common.steps import finished
from undercroft.generator.kits.starter import starter_pieces
from undercroft.generator.scene.collision import simple_pieces
from undercroft.generator.scene.collision.triangles import split
from undercroft.generator.scene.navigation import navigation_triangles
from undercroft.generator.scene.navigation.footholds import Footholds
from undercroft.generator.scene.navigation.tiling import tiled
from undercroft.generator.scene.walking.solids import Body
from undercroft.generator.schema.player import Player


def simplified(triangles):
    return finished(simple_pieces(triangles))


@pytest.mark.parametrize("seed", range(5))
def test_a_wall_of_bricks_keeps_its_doorway_and_loses_its_joints(seed):
    rng = np.random.default_rng(seed)
    left, width = rng.choice([0.8, 1.2]), rng.choice([1.2, 1.6, 2.0])
    spots = [(x, z) for x in np.arange(0, 3.9, 0.4) for z in np.arange(0, 3.9, 0.4)]
    bricks = [
        ((x, -0.3 - rng.random() / 30, z), (x + 0.39, 0.3 + rng.random() / 30, z + 0.39))
        for x, z in spots
        if z > 2.7 or not left - 0.1 < x < left + width - 0.1
    ]
    pieces, _ = simplified(boxes(*bricks))
    solid = np.concatenate(pieces)
    assert len(solid) < len(bricks) * 12 / 5
    assert all(depth_in(it, it).min() > -2e-3 for it in pieces)
    for x, z in spots:
        is_open = z < 2.7 and left - 0.1 < x < left + width - 0.1
        assert (distance_along(solid, (x + 0.2, -1, z + 0.2), (0, 1, 0)) > 2) == is_open


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize(("count", "riser", "tread"), [(8, 0.2, 0.3), (5, 0.35, 0.5), (14, 0.15, 0.25)])
def test_steps_get_a_ramp(turns, count, riser, tread):
    turn = np.linalg.matrix_power(np.array(((0, 1, 0), (-1, 0, 0), (0, 0, 1))), turns)
    steps = boxes(*(((0, n * tread, 0), (2, (n + 1) * tread, (n + 1) * riser)) for n in range(count)))
    solid = np.concatenate(simplified(steps @ turn)[0])
    along = np.arange(-tread / 2, (count - 0.5) * tread, 0.02)
    heights = [9 - distance_along(solid, (1, y, 9) @ turn, (0, 0, -1)) for y in along]
    assert np.abs(np.diff(heights)).max() < 0.06
    assert heights[-1] == pytest.approx(count * riser, abs=0.02)


def test_no_piece_joins_two_posts_across_the_way_between_them():
    floor = ((-2, -2, -1), (2, 2, 0))
    posts = [((x, y, 0), (x + 0.25, y + 0.06, 0.55)) for x in (-1.2, 0.95) for y in (-2, 0, 1.94)]
    assert distance_along(np.concatenate(simplified(boxes(floor, *posts))[0]), (0, -3, 0.3), (0, 1, 0)) > 6


@pytest.mark.parametrize("has_way_around", [False, True])
def test_the_navigation_mesh_takes_a_tight_gap_only_if_it_must(has_way_around):
    far = 8 if has_way_around else 12
    solid = boxes(((0, 0, -1), (12, 12, 0)), ((0, 5, 0), (3.05, 6, 3)), ((4.05, 5, 0), (far, 6, 3)))
    mesh = navigation_triangles(
        [Body(it, np.eye(4)[None]) for it in np.split(solid, 3)], np.array([(2.0, 2, 0)]), Player()
    )
    assert distance_along(mesh, (2, 9, 1), (0, 0, -1)) == pytest.approx(1)
    assert (distance_along(mesh, (3.6, 5.5, 1), (0, 0, -1)) > 2) == has_way_around


def test_copies_of_a_body_give_the_navigation_mesh_of_separate_bodies():
    places = np.tile(np.eye(4), (6, 1, 1))
    places[:, :3, 3] = (-7, -7, 0), (-2, 3.25, 0), (4, -6, 0), (4.125, 2, 0), (-8, 5, 2.5), (1, -2, 0)
    places[-1, :2, :2] = (0, -1), (1, 0)
    ground, crate = boxes(((-9, -9, -1), (9, 9, 0))), boxes(((0.05, 0.05, 0), (3.1, 1.6, 1)))
    floor, still, nowhere = Body(ground, np.eye(4)[None]), np.eye(4)[None], np.empty((0, 3))
    shared = navigation_triangles([floor, Body(crate, places)], nowhere, Player())
    apart = navigation_triangles(
        [floor, *(Body(moved(crate, it), still) for it in places)], nowhere, Player()
    )
    np.testing.assert_allclose(shared, apart, atol=1e-9)
    assert distance_along(shared, (-0.6, 4.1, 0.5), (0, 0, -1)) == np.inf
    assert distance_along(shared, (-0.6, 6.1, 0.5), (0, 0, -1)) == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("radius", "height", "is_open"), [(0.25, 1.2, True), (0.25, 1.6, False), (1, 1.2, False)]
)
def test_the_navigation_mesh_is_for_the_player(radius, height, is_open):
    solid = boxes(
        ((0, 0, -1), (12, 12, 0)), ((0, 5, 0), (3, 6, 3)), ((4, 5, 0), (12, 6, 3)), ((3, 5, 1.5), (4, 6, 3))
    )
    bodies, player = (
        [Body(it, np.eye(4)[None]) for it in np.split(solid, 4)],
        Player(radius=radius, height=height),
    )
    mesh = navigation_triangles(bodies, np.array([(2.0, 2, 0)]), player)
    assert (distance_along(mesh, (6, 9, 1), (0, 0, -1)) < 2) == is_open


@pytest.mark.parametrize("seam", [2.4, 2.6])
@pytest.mark.parametrize("scale", [0.95, 1.25])
def test_no_piece_stands_in_the_opening_of_an_arch_whose_top_is_cut_off(scale, seam):
    arch = next(it for it in starter_pieces("Dungeon") if it.name == "doorway").shape().triangles
    cut = split(arch * (scale, scale, seam / 2.6), 2, seam)[0]
    solid = np.concatenate(simplified(cut)[0])
    for x, z in np.ndindex(27, 24):
        spot = ((x - 13) * 0.045 * scale, -1, 0.3 + z * 0.1)
        if distance_along(cut, np.add(spot, (0, 0, 0.1)), (0, 1, 0)) > 2 and spot[2] < seam - 0.2:
            assert distance_along(solid, spot, (0, 1, 0)) > 2


def test_a_floor_with_a_slit_from_its_rim_is_tiled_whole():
    x, y = np.indices((12, 12)).reshape(2, -1)
    ways = ((1, 0), (0, 1), (-1, 0), (0, -1))
    beside = np.array([(x + dx) * 12 + y + dy for dx, dy in ways])
    beside[np.array([x == 11, y == 11, x == 0, y == 0])] = -1
    beside[0, (x == 5) & (y < 2)] = beside[2, (x == 6) & (y < 2)] = -1
    a, b, c = tiled(Footholds(x, y, np.zeros(144), np.zeros((144, 2)), beside)).transpose(1, 0, 2)
    assert np.cross(b - a, c - a)[:, 2].sum() / 2 == pytest.approx(9)
