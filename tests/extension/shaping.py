"""Runs inside Blender: an artist shapes a level with the viewport's tool, with a check after each step."""

import bpy
from bl_ext.user_default.undercroft.blender_addon.dungeon.building.stored_level import load_dungeon
from bl_ext.user_default.undercroft.blender_addon.dungeon.shaping.gizmos import handles_of
from bl_ext.user_default.undercroft.blender_addon.dungeon.shaping.pointing import view_of
from bl_ext.user_default.undercroft.blender_addon.ui.state import status_of
from hands import (
    button,
    click,
    click_at,
    in_viewport,
    nudge,
    point_at,
    press,
    shot,
    until,
    viewport,
    window,
)
from mathutils import Euler, Vector
from scenarios import generate, graph, rooms, start


def placed():
    return {it.id: it for it in load_dungeon(graph()).level.rooms}


def at(x, y):
    return view_of(graph()).at(x, y, 0)


def inside(name):
    """A spot of a room that is clear of its handles."""
    x, y = placed()[name].outline[0]
    (ax, ay), (bx, by) = placed()[name].outline[1], placed()[name].outline[-1]
    return at(x, y) + ((at(ax, ay) - at(x, y)).normalized() + (at(bx, by) - at(x, y)).normalized()) * 1.6


def handles(action):
    view = view_of(graph())
    return [it for it in handles_of(view, view.selected_rooms(bpy.context)) if it.action == action]


def notes():
    preview = status_of(graph()).preview
    return " ".join(it.text for it in preview.labels) if preview else ""


def hold_and_drag(end, picture=None):
    """Drags from where the mouse is, and keeps the button down."""
    yield 0.2
    yield from nudge(1, 0)
    yield from button("PRESS")
    yield from nudge(8, 8)
    yield from nudge(8, 8)
    yield from point_at(end)
    yield 0.2
    yield from until(lambda: "Searching" not in notes())
    if picture:
        yield from shot(picture)


def let_go():
    yield from button("RELEASE")
    yield from until(lambda: not window().modal_operators)
    yield 0.3


def drag(begin, end, picture=None):
    yield from point_at(begin)
    yield from hold_and_drag(end, picture)
    yield from let_go()


def changed(before):
    return {
        name
        for name, it in placed().items()
        if not it.connects and it.outline != before.get(name, it).outline
    }


def look_at(name, distance):
    view = viewport().spaces.active.region_3d
    view.view_location, view.view_distance = (
        bpy.data.objects[name].location + Vector((distance / 9, 0, 0)),
        distance,
    )
    yield 0.3


def take_up_the_tool(preset):
    yield from start()
    yield from click("add_dungeon", preset)
    yield from click("shape_rooms", across=0.3)


def blockout():
    yield from take_up_the_tool("LINEAR")
    yield from look_at("Approach", 110)
    yield from click_at(inside("Lair"))
    assert [it.name for it in bpy.context.selected_objects] == ["Lair"]
    yield from shot("handles")

    # By its floor, and one step of undo.
    before = placed()
    yield from drag(inside("Lair"), inside("Lair") + at(4, 5) - at(0, 0), "dragging")
    assert placed()["Lair"].offset == (before["Lair"].offset[0] + 4, before["Lair"].offset[1] + 5)
    assert len(changed(before)) <= 4
    yield from press("Z", ctrl=True)
    assert (placed(), rooms()["Lair"].pin) == (before, None)

    # By its handle, and canceled.
    yield from point_at(grip := handles("MOVE")[0].at)
    yield from hold_and_drag(grip + Vector((6, 0, 0)))
    assert status_of(graph()).preview.lines
    yield from press("ESC")
    yield from let_go()
    assert (placed(), status_of(graph()).preview) == (before, None)

    grip = handles("TURN")[0].at
    yield from drag(grip, grip + Vector((0, 12, 0)), "turning")
    assert placed()["Lair"].transform != before["Lair"].transform
    before = placed()
    yield from point_at(handles("TURN")[0].at)
    yield 0.2
    yield from nudge(1, 0)
    yield from press("LEFTMOUSE")
    yield from until(lambda: placed()["Lair"].transform != before["Lair"].transform)

    wall = max(handles("WALL"), key=lambda it: (it.at - bpy.data.objects["Approach"].location).length)
    before, grip = placed(), wall.at + wall.toward.normalized() * 1.3
    yield from drag(grip, grip + wall.toward * 3, "resizing")
    assert changed(before) == {"Lair"}
    assert rooms()["Lair"].outline

    before = load_dungeon(graph()).level.doors
    yield from drag(handles("DOOR")[0].at, handles("WALL")[wall.wall - 1].at, "sliding")
    assert load_dungeon(graph()).level.doors != before

    # Into a locked room.
    yield from click_at(inside("Gallery"))
    with in_viewport():
        bpy.ops.undercroft.lock_rooms("EXEC_DEFAULT", True)
    before = placed()
    yield from drag(inside("Lair"), inside("Gallery"), "refused")
    assert "overlap" in notes()
    assert placed() == before
    yield from drawing()


def drawing():
    east = max(placed().values(), key=lambda it: it.box[2])
    yield from look_at(east.id, 110)
    x, y = east.box[2:]
    before = set(rooms())
    yield from drag(at(x + 2.5, y - 4.5), at(x + 7.5, y + 1.5), "drawing")
    (new,) = set(rooms()) - before
    assert placed()[new].box == (x + 2, y - 5, x + 8, y + 2)

    joined = {end for it in placed().values() if new in (it.connects or ()) for end in it.connects}
    other = max(before - joined, key=lambda it: placed()[it].box[2])
    edges = len(graph().data.edges)
    yield from drag(handles("CONNECT")[0].at, inside(other), "connecting")
    assert len(graph().data.edges) == edges + 1
    (corridor,) = (it for it in placed().values() if set(it.connects or ()) == {new, other})
    yield from click_at(bpy.data.objects[corridor.id].location)
    yield from press("X")
    assert len(graph().data.edges) == edges
    yield from button("PRESS", "LEFT_CTRL", ctrl=True)
    yield from drag(inside(new), inside(other))
    yield from button("RELEASE", "LEFT_CTRL")
    assert len(graph().data.edges) == edges + 1
    yield from press("X")
    assert set(rooms()) == before


def dressed():
    yield from take_up_the_tool("LINEAR")
    graph().undercroft.ceilings = True
    with in_viewport():
        bpy.ops.undercroft.add_starter_kit("INVOKE_DEFAULT", True)
    yield from until(lambda: not window().modal_operators)
    yield from look_at("Lair", 70)
    yield from click_at(inside("Lair"))
    assert [it.name for it in bpy.context.selected_objects] == ["Lair"]
    before = placed()
    yield from press("G")
    yield from point_at(inside("Lair") + at(0, 2) - at(0, 0))
    yield from shot("dressed")
    yield from press("LEFTMOUSE")
    yield from until(lambda: "Lair" in changed(before))

    pieces = sorted(it.name for it in bpy.data.objects["Lair"].children)
    with in_viewport():
        bpy.ops.undercroft.edit_rooms("INVOKE_DEFAULT", True, action="DRESSING")
    yield from until(lambda: sorted(it.name for it in bpy.data.objects["Lair"].children) != pieces)
    yield from shot("shaped")

    view = viewport().spaces.active.region_3d
    outside = view.view_location.copy()
    yield from click("walk_in", across=0.6)
    yield from shot("spawn")
    eye = view.view_matrix.inverted().translation
    assert (eye.xy - bpy.data.objects["Entrance_anchor"].matrix_world.translation.xy).length < 0.3
    assert 1.5 < eye.z < 1.9
    assert graph().undercroft.show_ceilings
    yield from button("PRESS", key="W")
    yield from until(lambda: (view.view_matrix.inverted().translation - eye).length > 0.5)
    yield from button("RELEASE", key="W")
    yield from press("ESC")
    yield from until(lambda: view.view_location == outside and not graph().undercroft.show_ceilings)


def heights():
    yield from take_up_the_tool("LINEAR")
    viewport().spaces.active.region_3d.view_rotation = Euler((0.95, 0, 0.4)).to_quaternion()
    yield from look_at("Approach", 80)
    yield from click_at(inside("Approach"))
    before, grip = placed(), handles("RAISE")[0].at
    yield from point_at(grip)
    yield from hold_and_drag(grip + Vector((0, 0, 1.5)), "raising")
    assert "Elevation 1.5 m" in notes()
    yield from let_go()
    assert (placed()["Approach"].elevation, changed(before)) == (1.5, set())
    assert any(it.slopes for it in placed().values())

    grip = handles("CEILING")[0].at
    yield from drag(grip, grip + Vector((0, 0, 3)))
    assert placed()["Approach"].ceiling_height == 6.5
    yield from press("Z", ctrl=True)
    assert (placed()["Approach"].ceiling_height, rooms()["Approach"].elevation) == (3.5, 1.5)

    # A raised room is picked and dragged where it is seen.
    yield from click_at(inside("Lair"))
    with in_viewport():
        graph().data.undercroft.style = "cave"
    yield from generate()
    grip, offset = inside("Approach") + Vector((0, 0, 1.5)), placed()["Approach"].offset
    yield from drag(grip, grip + at(0, 3) - at(0, 0))
    yield from shot("raised")
    assert placed()["Lair"].style == "cave"
    assert placed()["Approach"].offset == (offset[0], offset[1] + 3)
