"""Whatever an artist changes on a generated object is kept or asked about, in a dungeon and in a fill."""

import bpy
import pytest

from support.edits import EDITS
from support.kits import instances, road_fill
from support.scenes import activate, add, new_object, of_kind, ops, problems, wedge_mesh
from support.specs import ROOT
from undercroft.blender_addon.ui import state


def painted(obj):
    """Gives a source the layers that an edit may then change without adding one."""
    obj.data.color_attributes.new("Col", "FLOAT_COLOR", "POINT")
    obj.data.uv_layers.new(name="UVMap")
    obj.data.materials.append(bpy.data.materials.new("Stone"))
    obj.vertex_groups.new(name="moss")
    return obj


def dungeon_with_props(modifier):
    graph = add()
    for template in graph.undercroft.templates[:5]:
        crate = painted(new_object("crate", wedge_mesh(), template.floor, (3, 3, 0)))
        crate.modifiers.new("modifier", modifier)
    ops.generate()
    return graph


def fill_with(modifier=None, chunk=0):
    fill = road_fill((7, 6, 1), generate=False)
    fill.undercroft_fill.chunk = chunk
    for piece in fill.undercroft_fill.kit.objects if modifier else ():
        painted(piece).modifiers.new("modifier", modifier)
    ops.generate()
    return fill


def edit_each(objects):
    """Makes each edit on another of the objects, and returns those by the edits' names."""
    edited = dict(zip(EDITS, objects[: len(EDITS)], strict=True))
    for number, (name, obj) in enumerate(edited.items()):
        # Copies of a baked piece share their mesh, and an edit to that would reach them all.
        obj.data = obj.data.copy() if EDITS[name].needs_mesh else obj.data
        EDITS[name].make(obj, number)
    return edited


def holders():
    return {name: it[0] for number, name in enumerate(EDITS) if (it := EDITS[name].holders(number))}


def reroll_keeping_edits():
    """Returns whether the add-on had to ask."""
    try:
        ops.generate(step="NEXT")
    except RuntimeError as refusal:
        assert "Hand edits" in str(refusal)
        ops.generate(step="NEXT", edits="LOCK")
        return True
    return False


def codes_met(owner):
    return [it.code for it in state.status_of(owner).met]


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_to_a_room_is_kept_or_asked_about(name):
    graph = add()
    EDITS[name].make(hall := bpy.data.objects["Hall"], 1)
    reroll_keeping_edits()
    assert (EDITS[name].holders(1), hall.parent) == ([hall], graph.undercroft.root)


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_to_a_prop_is_asked_about_and_then_kept_or_discarded(name):
    graph = dungeon_with_props("BEVEL")
    prop, count = of_kind("prop")[0], len(of_kind("prop"))
    room, prop.data = prop.parent, prop.data.copy()
    EDITS[name].make(prop, 1)
    assert reroll_keeping_edits()
    assert (EDITS[name].holders(1), prop.parent) == ([prop], room)
    activate(room)
    ops.unlock_rooms()
    ops.generate(step="PREVIOUS", edits="DISCARD")
    assert (EDITS[name].holders(1), len(of_kind("prop")), problems(graph)) == ([], count, [])


@pytest.mark.parametrize("modifier", [None, "TRIANGULATE"])
def test_an_edited_module_is_a_pin_until_it_is_unpinned(modifier):
    fill = fill_with(modifier)
    edited = edit_each(list(instances().values()))
    for _ in range(2):
        ops.generate(step="NEXT")
        assert holders() == edited
    pins = state.status_of(fill).details.pins
    # What is not rendered is no part of the level, and is named in a warning.
    assert sorted(pins) == sorted(tuple(it["uc_cell"]) for it in edited.values() if not it.hide_render)
    assert codes_met(fill) == ["stray"]
    activate(*edited.values())
    ops.unpin_modules()
    ops.generate()
    assert (holders(), len(fill.children), len(of_kind("piece"))) == ({}, 42, 42)


def test_an_edited_chunk_stays_until_its_cells_change_and_is_then_set_aside():
    fill = fill_with(chunk=1)
    edited = edit_each(of_kind("chunk"))
    ops.generate()
    assert (holders(), {it.parent for it in edited.values()}) == (edited, {fill})
    fill.undercroft_fill.chunk = 4
    ops.generate()
    assert (holders(), {it.parent for it in edited.values()}) == (edited, {None})
    assert (codes_met(fill), len(fill.children)) == (["set-aside"], 4)


def test_work_on_a_ceiling_is_set_aside_when_the_level_has_none():
    ops.import_spec(filepath=str(ROOT / "examples" / "crypt.toml"))
    graph = bpy.context.active_object
    graph.undercroft.ceilings = True
    ops.generate()
    edited = edit_each(of_kind("ceiling"))
    graph.undercroft.ceilings = False
    ops.generate(edits="LOCK")
    assert (holders(), {it.parent for it in edited.values()}) == (edited, {None})
    assert (set(of_kind("ceiling")), codes_met(graph)) == (set(edited.values()), ["set-aside"])
