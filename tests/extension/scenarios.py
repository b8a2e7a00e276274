"""Runs inside Blender: what an artist does, with a check after each step."""

import json
import time
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

import bpy
from bl_ext.user_default.undercroft.blender_addon.dungeon.graph.mesh import read_graph, select_rooms
from bl_ext.user_default.undercroft.blender_addon.fill.modules.panels import UNDERCROFT_PT_kit
from bl_ext.user_default.undercroft.blender_addon.registration import _CLASSES
from bl_ext.user_default.undercroft.blender_addon.ui.generate_operators import UNDERCROFT_OT_generate
from bl_ext.user_default.undercroft.blender_addon.ui.state import status_of
from hands import (
    accept_browser,
    cancel_a_browser_that_offers_no_name,
    click,
    click_at,
    fill_in,
    in_viewport,
    move,
    nudge,
    open_sidebar,
    point_at,
    press,
    region,
    shot,
    until,
    viewport,
    window,
    write,
)
from mathutils import Vector


def graph():
    return bpy.data.objects["Dungeon Graph"]


def rooms():
    return {room.name: room for room in read_graph(graph()).rooms}


def vertex(name):
    return graph().matrix_world @ Vector(rooms()[name].position)


def layout():
    return {obj.name: obj.location[:] for obj in bpy.context.scene.objects if obj.get("uc_kind") == "room"}


def is_searching():
    return any(it.bl_idname == "UNDERCROFT_OT_generate" for it in window().modal_operators)


def generate(*words, across=0.25):
    yield from click("generate", *words, across=across)
    yield from until(lambda: not is_searching())
    yield 0.3


def cancel_shown_search(maker, is_far_enough, picture):
    """The search is held where it is far enough, or on a fast machine it would end before Esc comes."""
    take_slice = UNDERCROFT_OT_generate.take_slice

    def is_held():
        return (shown := status_of(maker).searching) and is_far_enough(shown)

    def held_slice(self, context):
        return "Held" if is_held() else take_slice(self, context)

    with patch.object(UNDERCROFT_OT_generate, "take_slice", held_slice):
        yield from click("generate", "NEXT", across=0.84)
        yield from until(is_held)
        yield from shot(picture)
        assert is_searching()
        yield from press("ESC")
        yield from until(lambda: not is_searching())


def start():
    yield from move(500, 500)
    yield from press("A")
    yield from press("DEL")
    yield from open_sidebar()


def tutorial():
    yield from start()
    yield from click("add_dungeon", "LINEAR")
    assert len(layout()) == 8
    yield from shot("start")

    # A new room, drawn off the Gallery and joined to the Approach.
    yield from click("edit_graph")
    yield from click_at(vertex("Gallery"))
    yield from press("E")
    yield from point_at(vertex("Gallery") + vertex("Approach") - vertex("Crossing"))
    yield from press("LEFTMOUSE")
    yield from fill_in("room_name", "Armory")
    yield from fill_in("role", "secret")
    assert rooms()["Armory"].role == "secret"
    yield from point_at(vertex("Armory"))
    yield from press("Z", ctrl=True)
    assert rooms()["Armory"].role == ""
    yield from press("Z", ctrl=True, shift=True)
    yield from click_at(vertex("Approach"), shift=True)
    yield from press("F")
    yield from click("passage")
    yield from generate()
    assert "Armory" in layout()
    yield from shot("graph")

    # A room that nothing leads to.
    yield from click_at(vertex("Vault"))
    yield from press("D", shift=True)
    yield from point_at(vertex("Vault") + vertex("Entrance") - vertex("Hall"))
    yield from press("LEFTMOUSE")
    yield from until(lambda: status_of(graph()).problems)
    yield from click_at(vertex("Hall"))
    yield from click("show_problem", across=0.3)
    assert [name for name, room in rooms().items() if room.selected] == ["Vault 2"]
    yield from shot("problem")
    yield from click_at(vertex("Entrance"), shift=True)
    yield from press("F")
    yield from until(lambda: not status_of(graph()).problems)

    # Doors on two walls of the first template.
    yield from click("edit_floor")
    floor = bpy.data.objects["Square floor"]
    yield from point_at(floor.matrix_world.translation)
    yield from press("A", alt=True)
    for x, y in ((2.5, 0), (2.5, 5), (0, 1.5), (0, 2.5), (0, 3.5)):
        yield from click_at(floor.matrix_world @ Vector((x, y, 0)), shift=True)
    yield from click("mark_doors")
    yield from until(lambda: [len(it) for it in status_of(graph()).details["Square"].marked] == [3])
    yield from shot("doors")
    yield from point_at(floor.matrix_world.translation)
    yield from press("Z", ctrl=True)
    assert [rule.attribute for rule in graph().undercroft.templates[0].doors] == [""]
    yield from press("Z", ctrl=True, shift=True)
    assert [rule.attribute for rule in graph().undercroft.templates[0].doors] == ["uc_door_1"]
    yield from click("show_dungeon", across=0.76)
    yield from generate()

    # A hand edit, kept by locking its room.
    yield from click_at(bpy.data.objects["Lair"].matrix_world.translation + Vector((1, 2, 0)))
    assert bpy.context.view_layer.objects.active.name == "Lair"
    yield from press("G")
    yield from press("Y")
    yield from press("FOUR", unicode="4")
    yield from press("RET")
    before = layout()
    yield from click("generate", "NEXT", across=0.84)
    yield from shot("edits")
    assert layout() == before
    yield from press("L")
    yield from until(lambda: graph().undercroft.seed == 2)
    assert layout()["Lair"] == before["Lair"]
    assert layout() != before
    yield from shot("locked")

    bpy.ops.wm.save_as_mainfile(filepath=str(Path("level.blend").resolve()))
    graph().undercroft.export.engine = "godot"
    yield from click("export_level")
    yield from accept_browser("export")
    yield from until(Path("Dungeon.glb").exists)


def searching():
    yield from start()
    yield from move(500, 500)
    yield from press("A", shift=True)
    yield from write("Dungeon Loops")
    yield from press("RET")
    yield from until(layout)

    # One step of undo, in Object Mode and in Edit Mode.
    for _ in ("OBJECT", "EDIT"):
        before = layout()
        yield from generate("REROLL", across=0.7)
        after = layout()
        assert after != before
        yield from move(500, 500)
        yield from press("Z", ctrl=True)
        assert layout() == before
        yield from press("Z", ctrl=True, shift=True)
        assert layout() == after
        if graph().mode != "EDIT":
            yield from click("edit_graph")

    with in_viewport():
        bpy.ops.undercroft.export_level(filepath="edit_mode.glb")
    assert graph().mode == "EDIT"
    yield from click("live_update", across=0.2)
    yield from click_at(vertex("Lair"))
    yield from press("E")
    yield from point_at(vertex("Lair") + vertex("Gallery") - vertex("Crossing"))
    yield from press("LEFTMOUSE")
    yield from until(lambda: "Room 12" in layout())
    yield from press("Z", ctrl=True)
    yield from until(lambda: "Room 12" not in layout())
    yield from click("live_update", across=0.2)

    yield from click("show_search", across=0.7)
    before = layout(), graph().undercroft.seed, graph().undercroft.built
    yield from cancel_shown_search(graph(), lambda shown: len(shown.rooms) > 2, "placing")
    assert (layout(), graph().undercroft.seed, graph().undercroft.built) == before
    assert status_of(graph()).searching is None

    # Squares with a door in the middle of each wall cannot form a loop of odd length.
    middles = [([1, 0], [2, 0]), ([1, 3], [2, 3]), ([0, 1], [0, 2]), ([3, 1], [3, 2])]
    spec = {
        "layout": {"budget": 10**9},
        "templates": {"square": {"size": [3, 3], "doors": [{"from": a, "to": b} for a, b in middles]}},
        "rooms": {f"r{index}": {} for index in range(15)},
        "connections": [[f"r{index}", f"r{(index + 1) % 15}"] for index in range(15)],
    }
    Path("odd.json").write_text(json.dumps(spec))
    with in_viewport():
        bpy.ops.undercroft.import_spec(filepath="odd.json")
    objects = bpy.data.objects.keys()
    yield from click("generate", across=0.25)
    turns = [time.perf_counter()]
    while len(turns) < 60:
        yield 0.001
        turns.append(time.perf_counter())
    print(f"Longest wait for the window: {max(b - a for a, b in pairwise(turns)) * 1000:.0f} ms")
    assert is_searching()
    yield from press("ESC")
    yield from until(lambda: not is_searching())
    assert bpy.data.objects.keys() == objects
    bpy.data.objects["odd Graph"].undercroft.show_search = True
    yield from click("generate", across=0.25)
    yield 1
    yield from shot("search")
    yield from press("ESC")


def kits():
    def modules():
        return {it.name: it["uc_transform"] for it in bpy.data.objects if "uc_cell" in it}

    set_panels(opened=("modules",), closed=("pins",))
    yield from start()
    yield from move(500, 500)
    yield from press("A", shift=True)
    yield from write("Fill Hex Meadow")
    yield from press("RET")
    yield from until(modules)
    before = modules()
    yield from open_sidebar()
    yield from click_at(bpy.data.objects["footbridge"].matrix_world.translation + Vector((0.3, 0.5, 0.2)))
    yield from fill_in("weight", "40")
    assert '"weight": 40' in bpy.data.objects["footbridge"]["undercroft_module"]
    yield from move(500, 500)
    yield from press("Z", ctrl=True)
    assert '"weight": 40' not in bpy.data.objects["footbridge"]["undercroft_module"]
    view = viewport().spaces.active.region_3d
    view.view_location, view.view_distance = bpy.data.objects["footbridge"].location + Vector((2, 0, 0)), 16
    yield from shot("sockets")

    # Makes room for the Generate panel.
    UNDERCROFT_PT_kit.poll = classmethod(lambda cls, context: False)
    set_panels()
    with in_viewport():
        bpy.ops.undercroft.show_dungeon("EXEC_DEFAULT", True)
    yield from click("generate", "REROLL", across=0.7)
    yield from until(lambda: modules() != before and not is_searching())
    yield from move(500, 500)
    yield from press("Z", ctrl=True)
    assert modules() == before

    fill = bpy.data.objects["Hex"]
    yield from click("show_search", across=0.7)
    yield from cancel_shown_search(fill, lambda shown: len(list(shown.placed())) > 10, "filling")
    assert modules() == before

    for name, x in (("river", 9), ("lane", 11)):
        pin = bpy.data.objects.new("pin", bpy.data.objects[name].data)
        pin.location = x, 8, 0
        fill.users_collection[0].objects.link(pin)
    yield from until(lambda: any(it.cells for it in status_of(fill).problems))
    yield from shot("contradiction")


def set_panels(opened=(), closed=()):
    for panel in (it for it in _CLASSES if "_PT_" in it.__name__):
        bpy.utils.unregister_class(panel)
    for panel in (it for it in _CLASSES if "_PT_" in it.__name__):
        name = panel.__name__.removeprefix("UNDERCROFT_PT_")
        if opened == "all" or name in (*opened, *closed):
            panel.bl_options = {"DEFAULT_CLOSED"} if name in closed else set()
        bpy.utils.register_class(panel)


def floors():
    yield from start()
    yield from click("add_dungeon", "FLOORS")
    with in_viewport():
        bpy.ops.undercroft.edit_graph()
    for names, key, value in (
        (["Vault"], "held_keys", "red"),
        (["Approach", "Lair"], "lock", "red"),
        (["Entrance", "Watch"], "one_way", True),
    ):
        select_rooms(graph(), [it.name in names for it in read_graph(graph()).rooms])
        setattr(graph().data.undercroft, key, value)
    graph().undercroft.shown_floor = 1
    yield from click("isolate_floor", across=0.2)
    with in_viewport():
        bpy.ops.undercroft.generate()
    assert [bpy.data.objects[it].visible_get() for it in ("Hall", "Vault", "Lair")] == [False, True, False]
    assert bpy.data.objects["door_Approach_to_Lair"]["uc_lock"] == "red"
    yield from shot("floors")

    with in_viewport():
        bpy.ops.undercroft.add_dungeon(preset="RECIPE")
        bpy.ops.undercroft.generate(step="NEXT")
    yield from shot("recipe")
    yield from click("keep_graph")
    assert not bpy.context.active_object.undercroft.recipe_graph


def engines():
    set_panels(opened=("statistics",), closed=("graph", "templates"))
    yield from start()
    with in_viewport():
        bpy.ops.undercroft.add_dungeon(preset="LOOPS")
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("level.blend").resolve()))
    graph().undercroft.export.engine = "godot"
    with in_viewport():
        bpy.ops.undercroft.copy_engine_scripts("INVOKE_DEFAULT", directory=f"{Path.cwd()}/")
    yield from accept_browser("scripts")
    yield from until(Path("undercroft_import.gd").exists)
    yield from click("try_seeds", across=0.3)
    yield from until(lambda: not window().modal_operators)
    assert status_of(graph()).figures["Search"][0][1] == "50 of 50 (100%)"
    yield from shot("statistics")


def walking():
    set_panels(closed=("graph", "templates", "generate"))
    yield from start()
    with in_viewport():
        bpy.ops.undercroft.add_dungeon(preset="LINEAR")
        bpy.ops.undercroft.add_starter_kit("INVOKE_DEFAULT")
    yield from until(lambda: not window().modal_operators)
    door = next(it for it in bpy.data.objects if it.get("uc_from") == "Gallery")
    bpy.ops.mesh.primitive_cylinder_add(radius=0.5, depth=1.2, location=(0.4, -0.8, 0.6))
    barrel = bpy.context.active_object
    barrel.name, barrel.parent = "keg", door
    barrel.select_set(False)
    yield from click("undercroft.walk")
    yield from until(lambda: status_of(graph()).walked and not window().modal_operators)
    (blocked,) = status_of(graph()).walked.blocked
    assert '"keg"' in blocked.warning.message
    yield from shot("walked")
    yield from click("show_blocked_way")
    assert barrel.select_get()
    yield from shot("walk")
    barrel.location.y -= 3
    yield from until(lambda: status_of(graph()).walked.is_stale)
    yield from click("undercroft.walk")
    yield from until(lambda: not status_of(graph()).walked.blocked)


def own_kit():
    def slots():
        return {(it.piece.name, it.slot) for it in dungeon().themes[0].pieces}

    def dungeon():
        return bpy.data.objects["castle Graph"].undercroft

    set_panels(opened=("dressing",), closed=("graph", "templates", "generate", "export"))
    yield from start()
    yield from move(500, 500)
    yield from cancel_a_browser_that_offers_no_name()
    with in_viewport():
        bpy.ops.undercroft.level_from_kit("INVOKE_DEFAULT", use="dungeon", filepath=f"{Path.cwd()}/castle/")
    yield from accept_browser("browser")
    yield from until(lambda: any(it.get("uc_kind") == "piece" for it in bpy.data.objects))
    yield from until(lambda: not window().modal_operators)
    yield from open_sidebar()

    before = slots()
    # A menu has no Python of its own to be found by.
    yield from click("show_theme_piece", across=0.39)
    yield from nudge(-50, 0)
    yield from press("LEFTMOUSE")
    yield from shot("thumbnails")
    yield from press("C")
    ((name, slot),) = before - slots()
    assert (slot, slots() - before) == ("floor", {(name, "corner")})
    yield from move(500, 500)
    yield from press("Z", ctrl=True)
    assert slots() == before

    set_panels(opened=("scatter",), closed=("kit", "pins", "constraints"))
    with in_viewport():
        bpy.ops.undercroft.level_from_kit("INVOKE_DEFAULT", use="fill", filepath=f"{Path.cwd()}/country/")
    yield from accept_browser("browser")
    yield from until(lambda: any(it.get("uc_kind") == "prop" for it in bpy.data.objects))
    yield from shot("props")


def panels():
    """Every panel is opened and drawn."""
    yield from start()
    yield from shot("welcome")
    yield from click("add_dungeon", "HUB")
    yield from click_at(bpy.data.objects["Hub"].matrix_world.translation + Vector((1, 2, 0)))
    yield from click("any_template", across=0.3)
    yield from click("toggle_template", "Square", across=0.2)
    assert len(rooms()["Hub"].templates) == 4
    set_panels(opened="all")
    with in_viewport():
        graph().data.undercroft.style = "cave"
    template = graph().undercroft.templates[0]
    template.transforms, template.tags, template.blockout = "chosen", "small", False
    yield from pages("panels", 3)
    with in_viewport():
        bpy.ops.undercroft.add_starter_kit("INVOKE_DEFAULT")
    yield from pages("dressing", 3)
    with in_viewport():
        bpy.ops.undercroft.add_fill(preset="RUINS")
        bpy.context.active_object.undercroft_fill.picked = bpy.data.objects["stair"]
    yield from pages("fill", 3)
    for kind in ("count", "layers", "separation", "mirror", "pin", "ban", "all_different", "connected"):
        bpy.ops.undercroft.add_constraint(kind=kind)
        yield 0.3


def pages(name, count):
    sidebar = region("UI")
    yield from move(sidebar.x + 12, 500)
    for _ in range(5):
        yield from press("PAGE_UP")
    for page in range(count):
        yield from shot(f"{name}{page}")
        yield from press("PAGE_DOWN")
