import math
from xml.etree import ElementTree

import pytest

from support.grids import CUBE, ROADS, grid
from support.meshes import area_vector, doubled_faces, faces_of, unmatched_edges, volume
from support.specs import ROOT
from undercroft.generator import generate, load, parse
from undercroft.generator.api import kind_of
from undercroft.generator.grid.description import describe_grid

BOXES = {"empty": {}, "stone": {}, "brick": {}}


def built(spec, seed=0):
    level = generate(spec, seed)
    return [it["module"] for it in level.to_dict()["cells"]], describe_grid(spec, level)


@pytest.mark.parametrize(("shape", "cell_volume"), [("square", 8), ("hex", 4 * math.sqrt(3))])
def test_boxes_form_a_closed_skin_with_no_hidden_face(shape, cell_volume):
    names, nodes = built(parse(grid([5, 4, 3], BOXES, shape=shape, wrap=["x"])))
    faces = faces_of(nodes, ["module"])
    assert sorted(node.name for node in nodes) == ["brick", "stone"]
    assert volume(faces) == pytest.approx(cell_volume * (len(names) - names.count("empty")), rel=1e-5)
    assert unmatched_edges(faces) == doubled_faces(faces) == []


def test_low_boxes_carry_their_anchors():
    names, nodes = built(parse(grid([4, 4], {"wall": {}, "slab": {"height": 0.25, "anchor": True}})))
    assert volume(faces_of(nodes, ["module"])) == pytest.approx(
        8 * names.count("wall") + 2 * names.count("slab")
    )
    assert [node.matrix[2, 3] for node in nodes if node.kind == "anchor"] == [0.5] * names.count("slab")


def test_boxes_on_a_mesh_form_a_shell_around_it():
    spec = parse({"grid": {"mesh": CUBE}, "build": {"cell_height": math.sqrt(3)}, "modules": {"a": {}}})
    faces = faces_of(built(spec)[1], ["module"])
    assert (len(faces), volume(faces)) == (12, pytest.approx(4**3 - 2**3, rel=1e-4))


@pytest.mark.parametrize("shape", ["square", "hex"])
def test_a_walled_blockout_is_closed_whatever_the_floors_shape(shape):
    modules = {"rock": {}, "room": {"floor": True}, "hall": {"floor": True}}
    for seed in range(5):
        nodes = built(parse(grid([9, 9], modules, shape=shape) | {"build": {"ceilings": True}}), seed)[1]
        faces = faces_of(nodes, ["module"])
        assert unmatched_edges(faces) == doubled_faces(faces) == []
        assert volume(faces) > 0
        assert [node.kind for node in nodes] == ["module"] * 3 + ["ceiling", "anchor"]


def test_the_painted_example_has_floor_wherever_its_cells_are():
    names, nodes = built(load(ROOT / "examples" / "painted.toml"))
    floors = faces_of([node for node in nodes if node.name != "walls"], ["module"])
    area = sum(max(area_vector(face)[2], 0) for face in floors)
    assert 0.88 < area / (4 * (len(names) - names.count("rock"))) < 1


def test_the_plan_has_every_cell_and_keeps_names_as_text():
    spec = parse(grid([6, 5, 2], {"<b>&": {}, "air": {}}))
    svg = ElementTree.fromstring(kind_of(spec).plan_svg(generate(spec), "a"))
    assert len(svg.findall(".//{*}use")) == 60
    assert {"<b>&", "Layer 1"} <= {it.text for it in svg.findall(".//{*}text")}


def test_the_plan_draws_exits_as_they_are_turned():
    spec = parse(grid([1, 1], ROADS, {"kind": "pin", "modules": "end", "transform": "rot90"}))
    assert 'd="M0 0L0.000 -0.500"' in kind_of(spec).plan_svg(generate(spec), "a")
