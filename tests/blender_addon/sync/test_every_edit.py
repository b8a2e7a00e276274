"""Whatever an artist changes on a generated object is kept or asked about, in a dungeon and in a fill."""

import bpy
import pytest

from support.edits import EDITS
from support.kits import instances, road_fill, show
from support.scenes import activate, add, new_object, of_kind, ops, wedge_mesh
from undercroft.blender_addon.ui import state


def painted(obj):
    """Gives a source the layers that an edit may then change without adding one."""
    obj.data.color_attributes.new("Col", "FLOAT_COLOR", "POINT")
    obj.data.uv_layers.new(name="UVMap")
    obj.data.materials.append(bpy.data.materials.new("Stone"))
    obj.vertex_groups.new(name="moss")
    return obj


def dungeon_with_props(modifier=None):
    graph = add()
    for template in graph.undercroft.templates[:5]:
        crate = painted(new_object("crate", wedge_mesh(), template.floor, (3, 3, 0)))
        if modifier:
            crate.modifiers.new("modifier", modifier)
    ops.generate()
    return graph


def room():
    return add(), bpy.data.objects["Hall"]


def linked_prop():
    return dungeon_with_props(), of_kind("prop")[0]


def baked_prop():
    return dungeon_with_props("BEVEL"), of_kind("prop")[0]


def module():
    return road_fill((3, 3, 1)), instances()[1, 1, 0]


def baked_module():
    fill = road_fill((3, 3, 1), generate=False)
    for piece in fill.undercroft_fill.kit.objects:
        painted(piece).modifiers.new("modifier", "TRIANGULATE")
    ops.generate()
    return fill, instances()[1, 1, 0]


def chunk():
    fill = road_fill((3, 3, 1), generate=False)
    fill.undercroft_fill.chunk = 2
    ops.generate()
    return fill, of_kind("chunk")[0]


def reroll_keeping_edits(owner):
    """Returns whether the add-on had to ask."""
    activate(owner)
    try:
        ops.generate(step="NEXT")
    except RuntimeError as refusal:
        assert "Hand edits" in str(refusal)
        ops.generate(step="NEXT", edits="LOCK")
        return True
    return False


@pytest.mark.parametrize("name", EDITS)
@pytest.mark.parametrize("make", [room, linked_prop, baked_prop, module, baked_module])
def test_an_edit_stays_in_the_level_through_rerolls(make, name):
    owner, obj = make()
    parent = obj.parent
    EDITS[name].make(obj, 1)
    for _ in range(2):
        reroll_keeping_edits(owner)
        assert obj in EDITS[name].holders(1)
        assert obj.parent == parent


@pytest.mark.parametrize("name", EDITS)
def test_an_edited_chunk_stays_until_its_cells_change_and_is_then_set_aside(name):
    fill, obj = chunk()
    EDITS[name].make(obj, 1)
    activate(fill)
    ops.generate()
    assert (EDITS[name].holders(1), obj.parent) == ([obj], fill)
    show("grass").weight = 0
    ops.generate(step="NEXT")
    assert (EDITS[name].holders(1), obj.parent) == ([obj], None)
    assert [it.code for it in state.status_of(fill).met if obj.name in it.message] == ["set-aside"]
    assert len(fill.children) == 4


@pytest.mark.parametrize("name", EDITS)
def test_work_on_a_ceiling_is_set_aside_when_the_level_has_none(name):
    graph = add()
    graph.undercroft.ceilings = True
    ops.generate()
    EDITS[name].make(obj := bpy.data.objects["Hall_ceiling"], 1)
    graph.undercroft.ceilings = False
    reroll_keeping_edits(graph)
    assert (EDITS[name].holders(1), obj.parent, of_kind("ceiling")) == ([obj], None, [obj])
    assert [it.code for it in state.status_of(graph).met if obj.name in it.message] == ["set-aside"]


@pytest.mark.parametrize("name", EDITS)
def test_discarding_an_edit_gives_back_a_level_that_asks_nothing(name):
    graph, obj = baked_prop()
    count = len(of_kind("prop"))
    EDITS[name].make(obj, 1)
    activate(graph)
    ops.generate(edits="DISCARD")
    assert (EDITS[name].holders(1), len(of_kind("prop"))) == ([], count)
    assert not reroll_keeping_edits(graph)


@pytest.mark.parametrize("name", EDITS)
def test_an_unpinned_module_is_replaced_whatever_was_done_to_it(name):
    fill, obj = module()
    EDITS[name].make(obj, 1)
    ops.generate()
    activate(obj)
    ops.unpin_modules()
    ops.generate()
    assert (EDITS[name].holders(1), len(fill.children), len(of_kind("piece"))) == ([], 9, 9)
