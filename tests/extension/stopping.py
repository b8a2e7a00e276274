"""Esc in a real window, where the work cannot simply be dropped."""

import tempfile
from pathlib import Path
from unittest.mock import patch

import bpy
from bl_ext.user_default.undercroft.blender_addon.ui.generate_operators import UNDERCROFT_OT_generate
from bl_ext.user_default.undercroft.blender_addon.work import tasks
from hands import accept_browser, click, in_viewport, move, press, until, window
from scenarios import graph, layout, start


def late_and_rendering():
    def is_working():
        return bool(window().modal_operators)

    def copies():
        return list(Path.cwd().glob("undercroft-*/scene.blend"))

    tempfile.tempdir = str(Path.cwd())
    yield from start()
    with in_viewport():
        bpy.ops.undercroft.add_dungeon("EXEC_DEFAULT", True, preset="LOOPS")
    before, take_slice, held = (layout(), graph().undercroft.seed), UNDERCROFT_OT_generate.take_slice, []

    def held_once_committed(self, context):
        if held == [True]:
            return "Held"
        progress = take_slice(self, context)
        held.extend([True] * (not held and layout() != before[0]))
        return progress

    with (
        patch.object(UNDERCROFT_OT_generate, "take_slice", held_once_committed),
        patch.object(tasks, "SLICE", 0.001),
    ):
        yield from click("generate", "NEXT", across=0.84)
        yield from until(lambda: held)
        yield from press("ESC")
        assert is_working() and layout() != before[0]
        held.append(False)
        yield from until(lambda: not is_working())
    yield from until(lambda: (layout(), graph().undercroft.seed) == before, 5)

    for name, view in (("stopped", "ROOMS"), ("level", "LEVEL")):
        with in_viewport():
            path = str(Path(f"{name}.png").resolve())
            bpy.ops.undercroft.export_level("INVOKE_DEFAULT", filepath=path, file_format="PNG", view=view)
        yield from accept_browser(name, waits=False)
        if name == "stopped":
            yield from until(copies)
            yield from move(500, 500)
            yield from press("ESC")
        yield from until(lambda: not is_working())
        assert not copies()
