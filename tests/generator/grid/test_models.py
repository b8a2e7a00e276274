from itertools import product

import numpy as np
import png
import pytest

from support.grids import CUBE, ROADS, filled, grid, refusal
from undercroft.generator import GridLevel, check, generate, load, parse
from undercroft.generator.grid.verify.cells import grid_faults
from undercroft.generator.grid.wfc.problem import GridProblem
from undercroft.generator.schema.files import write_file

ISLAND = ["~~~~~~", "~~ss~~", "~sggs~", "~sggs~", "~~ss~~", "~~~~~~"]


def tiles(data):
    return GridProblem(parse(data), 0).rules.tiles


@pytest.mark.parametrize(
    ("module", "shape", "count"),
    [
        (ROADS["grass"], "square", 1),
        (ROADS["straight"], "square", 2),
        (ROADS["bend"] | {"transforms": "all"}, "square", 4),
        (ROADS["straight"], "hex", 3),
        ({"sockets": {"sides": "grass", "+x": "a>"}, "transforms": "all"}, "square", 8),
        ({"sockets": {"sides": "grass", "+x": "a>", "-x": "a<"}, "transforms": "all"}, "square", 4),
        ({"sockets": {"sides": "grass", "+z": "a@0"}}, "square", 4),
        ({"sockets": {"sides": "grass"}, "size": [2, 1]}, "square", 4),
    ],
)
def test_turns_and_mirrors_are_derived_and_duplicates_merged(module, shape, count):
    found = tiles(grid([3, 3], {"it": module, "grass": ROADS["grass"]}, shape=shape))
    assert sum(tile.module == "it" for tile in found) == count


def test_a_lopsided_socket_fits_only_its_flipped_partner():
    def row(west):
        return grid([2, 1], {"a": {"sockets": {"+x": "s>", "-x": west}, "transforms": "none"}})

    assert len(filled(row("s<"))) == 2
    assert "no module at" in str(refusal(row("s>")))


def test_a_turn_on_top_carries_the_rotation_up():
    modules = {"spiral": {"sockets": {"sides": "air", "-z": "s@0", "+z": "s@1"}}}
    cells = filled(
        grid([1, 1, 4], modules, {"kind": "pin", "modules": "spiral", "at": [0, 0], "transform": "rot90"})
    )
    assert [turn for _, turn in cells.values()] == ["rot90", "rot180", "rot270", "identity"]


def test_an_exclusion_holds_from_both_sides():
    modules = {"a": {"sockets": "s", "exclude": {"sides": "a"}}, "b": {"sockets": "s", "weight": 0.01}}
    marked = {at[:2] for at, (name, _) in filled(grid([9, 9], modules)).items() if name == "a"}
    assert len(marked) > 20
    assert not any((x + 1, y) in marked or (x, y + 1) in marked for x, y in marked)


def test_a_module_of_several_cells_is_placed_whole():
    modules = {"air": {"sockets": "s"}, "hall": {"sockets": "s", "size": [3, 2]}}
    cells = generate(parse(grid([9, 9], modules, {"kind": "count", "modules": "hall", "min": 4}))).to_dict()[
        "cells"
    ]
    parts = {tuple(it["at"][:2]): it for it in cells if it["module"] == "hall"}
    heads = [at for at, it in parts.items() if it["part"] == [0, 0, 0]]
    assert len(parts) == 6 * len(heads) >= 24
    for (x, y), (u, v) in product(heads, product(range(3), range(2))):
        offset = complex(u, v) * 1j ** ["identity", "rot90", "rot180", "rot270"].index(
            parts[x, y]["transform"]
        )
        assert parts[x + offset.real, y + offset.imag]["part"] == [u, v, 0]


def test_masks_hexagons_and_meshes_have_the_right_neighbors():
    def degrees(keys):
        topology = GridProblem(parse({"grid": keys, "modules": {"a": {}}}), 0).topology
        return sorted(len(list(topology.around(cell))) for cell in range(topology.count))

    assert degrees({"mask": ".x.\nxxx\n.x."}) == [1, 1, 1, 1, 4]
    assert degrees({"mask": ".xx\nxxx\n.xx", "shape": "hex"}) == [3] * 6 + [6]
    assert degrees({"size": [4, 4, 2], "shape": "hex", "wrap": ["x", "y"]}) == [7] * 32
    assert degrees({"mesh": CUBE | {"layers": 2}}) == [5] * 12


def test_a_road_runs_around_a_cube():
    modules = {name: ROADS[name] for name in ("grass", "straight")}
    cells = filled({"grid": {"mesh": CUBE}, "modules": modules, "constraints": [{"kind": "connected"}]})
    grass = [at[0] for at, (name, _) in cells.items() if name == "grass"]
    assert grass in ([0, 1], [2, 3], [4, 5])


def windows(rows, size):
    cells = np.array([list(row) for row in rows])
    return {it.tobytes() for it in np.lib.stride_tricks.sliding_window_view(cells, size).reshape(-1, *size)}


def rows_of(cells, width, depth, layer=0):
    return ["".join(cells[x, y, layer][0] for x in range(width)) for y in reversed(range(depth))]


@pytest.mark.parametrize("wrap", [[], ["x", "y"]])
def test_every_window_of_the_result_is_in_the_sample(wrap):
    cells = filled({"grid": {"size": [20, 15], "wrap": wrap}, "sample": {"drawing": ISLAND}})
    rows = rows_of(cells, 20, 15)
    rows = [row * 2 for row in rows * 2] if wrap else rows
    assert windows(rows, (3, 3)) <= windows([row * 2 for row in ISLAND * 2], (3, 3))
    assert "g" in "".join(rows)


@pytest.mark.parametrize(("symmetry", "count"), [(1, 7), (2, 9), (8, 13)])
def test_symmetry_adds_the_turned_and_mirrored_windows(symmetry, count):
    # Three cells of a corner: four single cells, four sides and four corners of a window, and the blank.
    sample = {"drawing": ["....", ".x..", ".xx.", "...."], "window": 2, "symmetry": symmetry}
    found = tiles({"grid": {"size": [4, 4], "wrap": ["x", "y"]}, "sample": sample})
    views = [np.array([list(row) for row in sample["drawing"]])]
    views += [views[0][:, ::-1]] * (symmetry > 1)
    views = [np.rot90(it, turn) for it in views for turn in range(4 if symmetry == 8 else 1)]
    assert len(found) == len(set().union(*(windows(np.tile(it, (2, 2)), (2, 2)) for it in views))) >= count


def test_a_sample_in_layers_stands_on_its_ground():
    layers = ["ggg\nggg\nggg", "aaa\nata\naaa", "aaa\nala\naaa", "aaa\naaa\naaa", "aaa\naaa\naaa"]
    sample = {"drawing": "\n\n".join(layers), "window": 2, "ground": True}
    cells = filled({"grid": {"size": [10, 10, 6]}, "sample": sample})
    columns = {"".join(cells[x, y, z][0] for z in range(6)) for x in range(10) for y in range(10)}
    assert columns == {"gaaaaa", "gtlaaa"}


def test_the_adjacent_model_learns_pairs_and_weights():
    spec = {"grid": {"size": [30, 30]}, "sample": {"drawing": ISLAND, "model": "adjacent"}}
    rows = rows_of(filled(spec), 30, 30)
    for size in ((1, 2), (2, 1)):
        assert windows(rows, size) <= windows(ISLAND, size)
    assert "g" in "".join(rows)
    rules = GridProblem(parse(spec), 0).rules
    assert dict(zip((it.module for it in rules.tiles), rules.weights, strict=True)) == {
        "~": 24,
        "s": 8,
        "g": 4,
    }


@pytest.mark.parametrize("kind", ["RGB", "RGBA;16", "palette"])
def test_an_image_gives_the_same_level_as_its_drawing(tmp_path, kind):
    colors = {"~": (0, 0, 255), "s": (255, 255, 0), "g": (0, 128, 0)}
    rows = ["~~~~~~", *ISLAND[2:], "~s~~~~"]
    with (tmp_path / "a b.png").open("wb") as stream:
        if kind == "palette":
            png.Writer(6, 6, palette=list(colors.values())).write(
                stream, [map("~sg".index, it) for it in rows]
            )
        else:
            scale, alpha = (1, ()) if kind == "RGB" else (257, (255,))
            pixels = [[scale * n for it in row for n in (*colors[it], *alpha)] for row in rows]
            png.from_array(pixels, kind).write(stream)
    legend = {"#" + bytes(color).hex().upper(): letter for letter, color in colors.items()}
    data = {"grid": {"size": [12, 12]}, "sample": {"image": "a b.png"}, "legend": legend}
    write_file(parse(data), tmp_path / "spec.toml")
    assert generate(load(tmp_path / "spec.toml")) == generate(parse(data | {"sample": {"drawing": rows}}))


@pytest.mark.parametrize(
    "data",
    [
        grid([6, 6], ROADS),
        grid([5, 5, 2], {"air": {"sockets": "s"}, "hall": {"sockets": "s", "size": [2, 2]}}),
        {"grid": {"size": [8, 8]}, "sample": {"drawing": ISLAND}},
    ],
)
def test_the_verifier_finds_a_hole_or_a_changed_cell(data):
    spec = parse(data)
    level = generate(spec, 1)
    assert not list(grid_faults(spec, level))
    for number in {-1, *range(len(level.tiles))} - {level.cells[0, 2, 2]}:
        cells = level.cells.copy()
        cells[0, 2, 2] = number
        assert list(grid_faults(spec, GridLevel(1, level.tiles, cells)))


def test_faces_with_no_partner_and_modules_that_cannot_be_placed_are_named():
    stray = {"sockets": {"sides": "grass", "+x": "river>"}}
    said = "\n".join(map(str, check(parse(grid([4, 4], ROADS | {"ford": stray}, wrap=["x", "y"])))))
    assert 'Nothing fits "ford" on +x (socket "river>")' in said
    assert '"ford" can never be placed' in said
    assert check(parse(grid([4, 4], ROADS))) == []


def test_pins_that_clash_are_both_named():
    pins = [("grass", [0, 0]), ("tee", [1, 1]), ("grass", [3, 3]), ("grass", [1, 2])]
    rules = [{"kind": "pin", "modules": name, "at": at, "transform": "identity"} for name, at in pins]
    error = refusal(grid([4, 4], ROADS, *rules))
    assert error.outcome == "invalid"
    assert "Constraints[3] (pin) clashes with constraints[1] (pin)" in str(error)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (grid([2000, 2000], ROADS), "4,000,000 cells"),
        (grid([9, 9], {str(n): {"sockets": "s", "size": [8, 8, 7]} for n in range(30)}), "10,000 variants"),
        (grid([1000, 1000], {str(n): {} for n in range(3000)}), "cells times"),
        (grid([4, 4], {"a": {"neighbors": {"+x": ["aa"]}}}), 'Did you mean "a"'),
        (grid([4, 4], ROADS, {"kind": "pin", "modules": "tee", "at": [4, 0]}), "outside the grid"),
        (grid([4, 4], ROADS, {"kind": "conected"}), 'Did you mean "connected"'),
        (grid([4, 4], {"a": {}}, {"kind": "connected"}), "No module has exits"),
        (grid([4, 4], ROADS, shape="hex"), 'no side "+y"'),
        ({"modules": ROADS}, "grid: The key is missing"),
        ({"grid": {"size": [4, 4]}, "sample": {"image": "none.png"}}, 'Cannot read "none.png"'),
        ({"grid": {"size": [4, 4]}, "sample": {"drawing": "ab\nc"}}, "sample.drawing"),
    ],
)
def test_bad_input_is_refused_with_its_cause(data, words):
    error = refusal(data)
    assert (error.outcome, words in str(error)) == ("invalid", True), error
