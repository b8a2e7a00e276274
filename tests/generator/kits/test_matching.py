"""What may meet what: several sockets, tables of them, hidden faces, shells and overhangs."""

from itertools import pairwise

import numpy as np
import pytest

from support.box_kits import COUNTRY, STONE, shapes_of, stone
from support.grids import grid
from undercroft.generator import check, generate, parse
from undercroft.generator.grid.modules.deriving import derive_modules
from undercroft.generator.scene.collision.hulls import hull
from undercroft.generator.scene.nodes import Bend


def derived(kit, size=(3, 3), **keys):
    return derive_modules(parse({"kit": {"path": ".", **keys}, "grid": {"size": size}}), shapes_of(kit))


def swept(*lines):
    """Lines in x and z, swept along y."""
    quads = [
        [(a, -1, b), (c, -1, d), (c, 1, d), (a, 1, b)] for it in lines for (a, b), (c, d) in pairwise(it)
    ]
    return [(np.array(quads, float)[:, [(0, 1, 2), (0, 2, 3)]].reshape(-1, 3, 3), STONE)]


def may_meet(one, other, **sockets):
    modules = {name: {"sockets": {"sides": it}} for name, it in (("a", one), ("b", other))}
    pins = [{"kind": "pin", "at": [x, 0], "modules": it} for x, it in enumerate("ab")]
    spec = parse({"grid": {"size": [2, 1]}, "modules": modules, "constraints": pins, "sockets": sockets})
    errors = {it.code for it in check(spec) if it.severity == "error"}
    assert errors <= {"clash", "contradiction"}
    return not errors and bool(generate(spec))


def test_faces_meet_if_any_of_their_sockets_do_or_a_table_says_so():
    assert [may_meet(["x", "y"], it) for it in ("y", ["z", "x"], "z")] == [True, True, False]
    assert [may_meet("x>", it, x={"fits": "y"}) for it in ("y<", "y>")] == [True, False]
    assert may_meet("y", "x", x={"fits": "y"})


def test_a_misspelled_socket_or_tag_is_named():
    data = grid(
        [3, 3], {"a": {"sockets": "road", "exits": "sides"}}, {"kind": "connected", "sockets": "raod"}
    )
    data |= {"sockets": {"road": {"fits": "rood"}}, "scatter": {"trees": {"pieces": "tree", "on": "b"}}}
    assert sorted(it.subject[0] for it in check(parse(data))) == ["constraints", "scatter", "sockets"]


def test_a_list_of_sockets_comes_back_out():
    data = parse(grid([1, 1], {"a": {"sockets": {"+x": ["x>", "y"]}}})).to_dict()
    assert data["modules"]["a"]["sockets"] == {"+x": ["x>", "y"]}


def test_ground_that_is_hidden_under_a_curb_does_not_count_but_a_tunnel_does():
    curb = [(-0.2, 0), (-0.1, 0.2), (0.1, 0.2), (0.2, 0)]
    kit = {"on": swept([(-1, 0), (1, 0)], curb), "in": swept([(-1, 0), *curb, (1, 0)])}
    kit["tunnel"] = swept([(-1, 0), (1, 0)], curb, [(0.1, 0), (0.05, 0.1), (-0.05, 0.1), (-0.1, 0)])
    on, inside, tunnel = (derived(kit).spec.modules[it].sockets["+y"] for it in kit)
    assert on == inside != tunnel


def test_tiles_below_their_origin_keep_their_rims():
    sockets = derived({it: COUNTRY[it] for it in ("grass", "river_ew")}).spec.modules["river_ew"].sockets
    assert sockets["+x"] == sockets["-x"] != sockets["+y"]


def test_a_beam_may_overhang_but_a_tile_of_two_cells_may_not():
    kit = {"gantry": COUNTRY["gantry"], "long": stone(((-1, -1, 0), (3, 1, 0.1)))}
    assert [it.severity for it in derived(kit).problems] == ["warning", "error"]
    assert derived(kit, overhang=0.5, skip="l*").problems == []


def test_what_lies_behind_a_shell_is_solid():
    kit = {"floor": swept([(-1, 0.4), (1, 0.4)]), "wall": swept([(-1, 0.4), (0.5, 0.4), (0.5, 2)])}
    modules = derived(kit, (3, 3, 2), hollow=True).spec.modules
    assert [
        str(modules[name].sockets[side]) for name, side in (("floor", "-z"), ("floor", "+z"), ("wall", "+x"))
    ] == ["solid", "air", "solid"]


@pytest.mark.parametrize("layers", [1, 4])
def test_patches_gather_their_share_of_the_cells(layers):
    modules = {"lake": {"weight": 0}, "land": {}}
    level = generate(
        parse(grid([24, 24, layers], modules, {"kind": "patches", "modules": "lake", "share": 0.25}))
    )
    is_lake = np.reshape([it["module"] == "lake" for it in level.to_dict()["cells"]], (layers, 24, 24))
    assert is_lake.mean() == pytest.approx(0.25, abs=0.01)
    assert np.diff(is_lake, axis=2).mean() < 0.15
    assert not (is_lake[1:] & ~is_lake[:-1]).any()


@pytest.mark.parametrize("twist", [0, 0.1, 1])
def test_a_bent_piece_is_cut_often_enough_to_follow_its_face(twist):
    ring = np.array(((1, -1, 0), (1, 1, twist), (-1, 1, 0), (-1, -1, 0)), float)
    bend = Bend((2, 2, 2), np.array((ring, np.add(ring, (0, 0, 2)))))
    step = 2 / (len(bend.seams) // 2 + 1)
    a, b, middle = bend.of(np.array(((-1, -1, 0), (step - 1, step - 1, 0), (step / 2 - 1, step / 2 - 1, 0))))
    assert (np.linalg.norm((a + b) / 2 - middle) <= 0.0101, bool(bend.seams)) == (True, bool(twist))


def test_points_in_one_plane_have_a_hull():
    points = np.array(((0, 0, 0), (2, 0, 0), (2, 1, 0.0002), (0, 1, 0)))
    assert np.ptp(hull(points), axis=(0, 1)) == pytest.approx((2, 1, 0.02), abs=0.002)
