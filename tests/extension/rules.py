"""Runs inside Blender: painting a fill, and the panels of groups, spawners and recipes."""

import bpy
from hands import button, click, fill_in, in_viewport, move, point_at, press, shot, until
from mathutils import Vector
from scenarios import graph, pages, set_panels, start


def painting():
    def woods():
        return {
            tuple(it["uc_cell"][:2])
            for it in bpy.data.objects
            if it.get("uc_module") == "wood" and "uc_cell" in it
        }

    set_panels(opened=("fields", "constraints"), closed=("kit", "pins"))
    yield from start()
    with in_viewport():
        bpy.ops.undercroft.add_fill("EXEC_DEFAULT", True, preset="MEADOW")
    corner, before, row = bpy.context.active_object.location.copy(), woods(), {(x, 6) for x in range(4, 10)}
    yield from fill_in("brush_modules", "wood")
    yield from click("brush_fill")
    yield from point_at(corner + Vector((7, 13, 0.3)))
    yield from button("PRESS")
    for x in range(9, 22, 2):
        yield from point_at(corner + Vector((x, 13, 0.3)))
    yield from shot("painting")
    yield from button("RELEASE")
    yield from until(lambda: woods() >= row)
    yield from press("ESC")
    yield from move(500, 500)
    yield from press("Z", ctrl=True)
    assert woods() == before
    for kind in ("share", "zone", "ground", "route", "straight", "support"):
        bpy.ops.undercroft.add_constraint(kind=kind)
        yield 0.2
    bpy.ops.undercroft.add_field()
    for kind in ("noise", "gradient", "distance", "image", "terrain"):
        bpy.context.active_object.undercroft_fill.fields[0].kind = kind
        yield 0.2


def furnishing():
    set_panels(opened=("spawns", "dressing"), closed=("templates",))
    yield from start()
    yield from click("add_dungeon", "RECIPE")
    yield from click("add_special_room")
    yield from click("add_spawn(", across=0.82)
    dungeon = graph().undercroft
    with in_viewport():
        bpy.ops.undercroft.add_spawn_variant()
        bpy.ops.undercroft.add_starter_kit()
        bpy.ops.undercroft.generate()
    assert any(it.get("uc_kind") == "spawner" and it["uc_room"] == "boss" for it in bpy.data.objects)
    for name in ("dining_table", "chair"):
        dungeon.kit.objects[name].select_set(True)
    with in_viewport():
        bpy.ops.undercroft.add_group()
    yield from pages("group", 4)
