"""Dressing a dungeon from the panel."""

import bpy
import numpy as np
import pytest

from support.scenes import (
    activate,
    add,
    exported,
    level,
    of_kind,
    ops,
    problems,
    select,
    visible_meshes,
    world,
)
from support.specs import ROOT
from undercroft.generator import load


def pieces(room=None):
    chosen = (it for it in of_kind("piece", "floor") if room in (None, it.parent.name))
    return sorted((it.data.name, *(world(it).round(3) + 0).ravel().tolist()) for it in chosen)


@pytest.fixture
def graph():
    graph = add()
    ops.add_starter_kit()
    ops.generate()
    return graph


def test_the_starter_kit_takes_the_place_of_the_blockout_and_gives_it_back(tmp_path):
    graph = add()
    layout, plain = level(graph), exported(tmp_path)
    ops.add_starter_kit()
    ops.generate()
    kit = {it.data for it in graph.undercroft.kit.objects}
    assert level(graph) == layout
    assert {it.data for it in of_kind("piece", "floor")} <= kit
    assert all(not (it.data and it.data.polygons) for it in of_kind("room"))
    assert len(set(visible_meshes(exported(tmp_path)))) <= len(kit)
    assert problems(graph) == []
    for _ in range(3):
        ops.remove_theme()
    ops.generate()
    assert exported(tmp_path) == plain


def test_rerolling_the_dressing_leaves_the_layout_and_locked_rooms(graph):
    layout, name = level(graph), level(graph).rooms[1].id
    select(graph, name)
    ops.lock_rooms()
    before, kept = pieces(), pieces(name)
    ops.generate(step="DRESSING")
    assert (level(graph), pieces(name)) == (layout, kept)
    assert kept
    assert pieces() != before


def test_a_moved_piece_is_a_hand_edit(graph):
    piece = of_kind("piece", "floor")[0]
    piece.location.z += 1
    place = world(piece)
    with pytest.raises(RuntimeError, match="Hand edits"):
        ops.generate(step="DRESSING")
    ops.generate(step="REROLL", edits="LOCK")
    assert np.allclose(world(piece), place)


def test_the_first_theme_is_guessed_from_the_kit(graph):
    dungeon = graph.undercroft
    dungeon.themes.clear()
    ops.add_theme()
    slots = {it.piece.name: it.slot for it in dungeon.themes[0].pieces if it.piece}
    assert [slots[it] for it in ("floor", "wall", "doorway", "pillar", "torch")] == [
        "floor",
        "wall",
        "doorway",
        "corner",
        "light",
    ]
    ops.add_theme()
    dungeon.themes[1].roles = "start"
    activate(bpy.data.objects["floor_boards"])
    ops.add_theme_pieces()
    ops.generate()
    start = next(it.id for it in level(graph).rooms if it.role == "start")
    assert {name for name, *_ in pieces(start) if name.startswith("floor")} == {"floor_boards"}


def test_a_kit_of_another_size_is_named(graph):
    graph.undercroft.cell_size = 3
    assert any("a floor must span a cell of 3 m" in it.message for it in problems(graph))


def test_a_kit_that_is_loaded_again_takes_over(graph, tmp_path):
    count, old = len(pieces()), graph.undercroft.kit
    bpy.data.libraries.write(str(tmp_path / "kit.blend"), {old})
    ops.load_kit(filepath=str(tmp_path / "kit.blend"))
    ops.generate()
    assert (len(pieces()), problems(graph)) == (count, [])
    assert {it.data for it in of_kind("piece", "floor")}.isdisjoint(it.data for it in old.objects)


def test_ceilings_with_no_piece_are_a_warning(graph):
    theme = graph.undercroft.themes[0]
    theme.pieces.remove([it.slot for it in theme.pieces].index("ceiling"))
    graph.undercroft.ceilings = True
    assert [it.code for it in problems(graph)] == ["no-ceiling"]


def test_a_dressed_spec_comes_back_out(tmp_path):
    ops.import_spec(filepath=str(ROOT / "examples" / "dressed.toml"))
    before = pieces()
    ops.export_spec(filepath=str(tmp_path / "again.toml"))
    assert load(tmp_path / "again.toml").themes == load(ROOT / "examples" / "dressed.toml").themes
    bpy.ops.wm.read_homefile(use_empty=True)
    ops.import_spec(filepath=str(tmp_path / "again.toml"))
    assert pieces() == before
