"""Inside Blender: simulated mouse and keys. Each helper is a generator whose `yield` lets Blender act."""

import os
import shutil
import sys
import time
import traceback
from pathlib import Path

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d

_mouse = [400, 500]
# Where each button was last, which is tried first.
_found = {}


def play(scenario):
    def steps():
        yield from press("ESC")  # The splash screen.
        yield from scenario()
        print("SCENARIO FINISHED")

    def tick(remaining=steps()):  # noqa: B008
        try:
            return next(remaining) or 0.05
        except Exception as stop:
            if not isinstance(stop, StopIteration):
                traceback.print_exc()
                shutil.copy("Xvfb_screen0", "failure.xwd")
            sys.stdout.flush()
            os._exit(0)

    bpy.context.preferences.system.viewport_aa = "OFF"
    bpy.context.preferences.view.smooth_view = 0
    bpy.context.preferences.view.show_tooltips = False
    bpy.app.timers.register(tick, first_interval=1, persistent=True)


def window():
    return bpy.context.window_manager.windows[0]


def viewport():
    return next(area for area in window().screen.areas if area.type == "VIEW_3D")


def region(kind):
    return next(it for it in viewport().regions if it.type == kind)


def in_viewport(kind="WINDOW"):
    return bpy.context.temp_override(window=window(), area=viewport(), region=region(kind))


def shot(name):
    yield 0.7
    yield
    # Blender's own screenshot is black on a virtual screen.
    shutil.copy("Xvfb_screen0", f"{name}.xwd")


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        yield


def move(x, y):
    _mouse[:] = round(x), round(y)
    window().event_simulate("MOUSEMOVE", "NOTHING", x=_mouse[0], y=_mouse[1])
    yield 0.001


def nudge(dx, dy):
    yield from move(_mouse[0] + dx, _mouse[1] + dy)
    yield 0.15


def press(key, target=None, **options):
    for value in ("PRESS", "RELEASE"):
        extra = (
            options if value == "PRESS" else {name: it for name, it in options.items() if name != "unicode"}
        )
        (target or window()).event_simulate(key, value, x=_mouse[0], y=_mouse[1], **extra)
        yield
    if options.get("ctrl"):
        # The window keeps the modifiers of the last key.
        yield from button("RELEASE", "LEFT_CTRL")


def button(value, key="LEFTMOUSE", **modifiers):
    """Presses a button and holds it, or releases it."""
    window().event_simulate(key, value, x=_mouse[0], y=_mouse[1], **modifiers)
    yield 0.1


def write(text):
    for letter in text:
        window().event_simulate("A", "PRESS", unicode=letter, x=_mouse[0], y=_mouse[1])
        window().event_simulate("A", "RELEASE", x=_mouse[0], y=_mouse[1])
    yield 0.2


def point_at(location):
    area = region("WINDOW")
    x, y = location_3d_to_region_2d(area, viewport().spaces.active.region_3d, location)
    yield from move(area.x + x, area.y + y)


def click_at(location, **modifiers):
    yield from point_at(location)
    yield from press("LEFTMOUSE", **modifiers)


def _hovered():
    """The Python for the button under the mouse: an operator's call, or a property's name."""
    with in_viewport("UI"):
        if bpy.ops.ui.copy_python_command_button.poll():
            bpy.ops.ui.copy_python_command_button()
            return bpy.context.window_manager.clipboard
        return bpy.context.property[1] if bpy.context.property else ""


def click(*words, across=0.4):
    """Click a button of the sidebar, which is scrolled to for that if need be."""
    if (yield from _clicked(words, across)):
        return
    yield from _scroll(bpy.ops.view2d.scroll_down)
    assert (yield from _clicked(words, across)), f"The sidebar has no button for {words}"
    yield from _scroll(bpy.ops.view2d.scroll_up)


def _clicked(words, across):
    """Look for a button by running the mouse down the sidebar."""
    sidebar = region("UI")
    yield 0.3
    for y in (*_found.get(words, ()), *range(sidebar.y + sidebar.height - 30, sidebar.y, -15)):
        yield from move(sidebar.x + sidebar.width * across, y)
        if all(word in _hovered() for word in words):
            # Blender may have been a move behind.
            for shift in (-3, 5, 12):
                yield from move(_mouse[0], y + shift)
                yield 0.15
                if all(word in _hovered() for word in words):
                    _found[words] = [y]
                    yield from press("LEFTMOUSE")
                    yield 0.2
                    return True
    return False


def _scroll(step):
    with in_viewport("UI"):
        for _ in range(8):
            step()
    yield 0.3


def fill_in(name, text):
    yield from click(name, across=0.6)
    yield from write(text)
    yield from press("RET")


def open_sidebar():
    viewport().spaces.active.show_region_ui = True
    yield 0.5
    yield
    region("UI").active_panel_category = "Undercroft"
    region("UI").tag_redraw()
    yield 0.3


def _browser():
    yield from until(lambda: len(bpy.context.window_manager.windows) == 2)
    browser = bpy.context.window_manager.windows[1]
    return {"window": browser, "area": browser.screen.areas[0]}


def _close(browser, operator, waits=True):
    with bpy.context.temp_override(**browser):
        operator()
    yield from until(lambda: len(bpy.context.window_manager.windows) == 1)
    yield from until(lambda: not (waits and window().modal_operators))


def accept_browser(picture, waits=True):
    browser = yield from _browser()
    yield from shot(picture)
    yield from _close(browser, bpy.ops.file.execute, waits)


def cancel_a_browser_that_offers_no_name():
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("saved.blend").resolve()))
    with in_viewport():
        bpy.ops.undercroft.level_from_kit("INVOKE_DEFAULT")
    browser = yield from _browser()
    yield 0.5
    assert browser["area"].spaces.active.params.filename == ""
    yield from _close(browser, bpy.ops.file.cancel)
