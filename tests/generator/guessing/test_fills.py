"""Guessing a fill for a kit, judged by what is seen of the level that comes of it."""

from collections import Counter

import networkx as nx
import numpy as np
import pytest

from support.box_kits import BLOCKS, CASTLE, COUNTRY, GRASS, HEXAGONS, TAR, WATER, field, nameless, shapes_of
from undercroft.generator import GenerationError, generate, parse
from undercroft.generator.common.matrices import turn_about_z
from undercroft.generator.grid.cells import kit_frame
from undercroft.generator.grid.description import describe_grid
from undercroft.generator.grid.modules.deriving import derive_modules
from undercroft.generator.grid.scattering import scatter_nodes
from undercroft.generator.guessing.kits import guess_for
from undercroft.generator.kits.views import hits_at


class Filled:
    def __init__(self, kit, seed=1):
        self.guess = guess_for("fill", shapes_of(kit))
        self.data = self.guess.data(self.guess.source(["."]))
        stated, turn = parse(self.data), turn_about_z(np.radians(self.data["kit"].get("turn", 0)))
        self.kit = {
            name: it.moved(turn) for name, it in shapes_of(kit, self.data["kit"].get("scale", 1)).items()
        }
        derived = derive_modules(stated, self.kit)
        assert derived.problems == []
        self.level = generate(derived.spec, seed)
        self.tiles = describe_grid(derived.spec, self.level, self.kit, kit_frame(stated))
        self.props = scatter_nodes(derived.spec, self.level, self.kit, kit_frame(stated))
        self.cell = stated.build.cell_size

    def shape_of(self, node):
        return self.kit[node.content.asset.name].moved(node.matrix)

    def seen_at(self, points, below=np.inf):
        """The height and the color of the tiles at some points."""
        shapes = list(map(self.shape_of, self.tiles))
        ones, found, heights = hits_at(np.concatenate([it.triangles for it in shapes]), points + 1.7e-3)
        tints = np.concatenate([it.coat.tints[:, 0] for it in shapes])
        seen = {
            ones[it]: (heights[it], tuple(tints[found[it]]))
            for it in heights.argsort()
            if heights[it] < below
        }
        return [seen.get(it) for it in range(len(points))]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_no_path_runs_into_a_plain_tile_and_each_kind_is_one_network(seed):
    filled = Filled(nameless(COUNTRY)[0], seed)
    side, networks = filled.data["grid"]["size"][0], {TAR: nx.Graph(), WATER: nx.Graph()}
    seams = [
        (at, np.add(at, it))
        for at in np.ndindex(side, side)
        for it in ((1, 0), (0, 1))
        if max(np.add(at, it)) < side
    ]
    spots = (
        np.array([np.add(a, 0.5) + (b - a) * share for a, b in seams for share in (0.45, 0.55)]) * filled.cell
    )
    colors = [it[1] for it in filled.seen_at(spots, below=0.2 * filled.cell)]
    assert colors[::2] == colors[1::2]
    for (a, b), color in zip(seams, colors[::2], strict=True):
        networks.get(color, nx.Graph()).add_edge(a, tuple(b))
    assert [nx.is_connected(it) and len(it) >= side for it in networks.values()] == [True, True]
    uses = Counter(filled.guess.verdicts[tile.module] for _, tile in filled.level.placed())
    assert uses["tile: ground"] > side * side / 2
    assert uses["tile: road straight"] > uses["tile: road junction"] > 0


def test_props_stand_on_the_tiles_that_suit_them_and_clear_of_each_other():
    filled = Filled(COUNTRY)
    assert {"house", "tree", "car"}.isdisjoint(filled.data["modules"])
    boxes = np.array([filled.shape_of(it).bounds for it in filled.props])
    names = [it.content.asset.name for it in filled.props]
    ground = filled.seen_at(boxes.mean(axis=1)[:, :2], below=0.2 * filled.cell)
    assert {(name, color) for name, (_, color) in zip(names, ground, strict=True)} == {
        ("house", GRASS),
        ("tree", GRASS),
        ("car", TAR),
    }
    assert np.allclose(boxes[:, 0, 2], [height for height, _ in ground])
    middles = boxes.mean(axis=1)
    assert all(((low < middles) & (middles < high))[:, :2].all(axis=1).sum() == 1 for low, high in boxes)


def test_an_overhanging_tile_is_a_landmark_and_the_player_sets_the_scale():
    filled = Filled(COUNTRY)
    assert [tile.module for _, tile in filled.level.placed()].count("gantry") == 1
    assert filled.kit["car"].bounds[1, 2] >= 1.2


def test_hexagons_are_found_and_turned():
    filled = Filled(HEXAGONS)
    assert (filled.data["grid"]["shape"], filled.data["kit"]["turn"]) == ("hex", 30)
    assert sorted(len(it.get("exits", ())) for it in filled.data["modules"].values()) == [0, 1, 2, 2, 3]
    inland = np.random.default_rng(0).uniform(1, 11, (300, 2)) * filled.cell
    assert None not in filled.seen_at(inland)


def test_oblong_tiles_fill_oblong_cells():
    kit = {it or "grass": field(it, depth=1.5) for it in ("", "ew", "ns", "en", "nw", "e", "n")}
    filled = Filled(kit)
    build = filled.data["build"]
    assert build["cell_depth"] == filled.level.to_dict()["cell_depth"] == 1.5 * build["cell_size"]
    assert {tile.transform for _, tile in filled.level.placed()} == {"identity", "rot180"}
    assert None not in filled.seen_at(
        np.random.default_rng(0).uniform(0.01, 13.9, (300, 2)) * (1, 1.5) * filled.cell
    )


@pytest.mark.parametrize("seed", [1, 2])
def test_blocks_give_hills_with_nothing_buried_or_floating(seed):
    kit, names = nameless(BLOCKS)
    filled = Filled(kit, seed)
    assert filled.cell == filled.data["kit"]["scale"]
    columns = {}
    for (x, y, _), tile in filled.level.placed():
        columns.setdefault((x, y), []).append(tile.module)
    heights = {at: 5 - it.count("air") for at, it in columns.items()}
    for at, column in columns.items():
        cap = names["drift" if heights[at] > 3 else "turf"]
        assert column == [names["dirt"]] * (heights[at] - 1) + [cap] + ["air"] * (5 - heights[at])
    steps = [abs(it - heights[x + 1, y]) for (x, y), it in heights.items() if (x + 1, y) in heights]
    assert (len(set(heights.values())) > 3, np.mean(steps) < 0.6) == (True, True)
    assert filled.props


def test_a_kit_with_no_tile_is_refused():
    with pytest.raises(GenerationError, match="no tile"):
        guess_for("fill", shapes_of({"wall": CASTLE["wall"]}))
