"""Inside Blender: does what `benchmark_window` asks, and prints how long the window stood still."""

import json
import os
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from operator import attrgetter
from pathlib import Path
from typing import Any

import bpy
import numpy as np

operators: Any = bpy.ops
_SETTLING_SECONDS = 1.5


def _windows() -> Any:
    return bpy.data.window_managers[0].windows


def _in_viewport() -> Any:
    area = next(it for it in _windows()[0].screen.areas if it.type == "VIEW_3D")
    region = next(it for it in area.regions if it.type == "WINDOW")
    return bpy.context.temp_override(window=_windows()[0], area=area, region=region)


def _timed(title: str, start: Callable[[], object]) -> Iterator[float]:
    """Starts an operator, and notes each turn that the window gives until all is quiet again."""
    began, turns = time.perf_counter(), [(time.perf_counter(), time.thread_time())]
    start()
    busy_until = time.perf_counter()
    while time.perf_counter() < busy_until + _SETTLING_SECONDS:
        yield 0.001
        turns.append((time.perf_counter(), time.thread_time()))
        if _windows()[0].modal_operators:
            busy_until = time.perf_counter()
    waits, busy = np.diff(turns, axis=0).T * 1000
    figures = busy_until - began, waits.max(), busy.max(), int((busy > 100).sum()), len(busy)
    print("STALLS", json.dumps([title, *figures]), flush=True)


def _pressed(title: str, operator: Any, **properties: Any) -> Iterator[float]:
    def press() -> None:
        with _in_viewport():
            operator("INVOKE_DEFAULT", True, **properties)

    return _timed(title, press)


def _browsed(title: str, operator: Any, path: str) -> Iterator[float]:
    def accept() -> None:
        with bpy.context.temp_override(window=(browser := _windows()[1]), area=browser.screen.areas[0]):
            operators.file.execute()

    with _in_viewport():
        operator("INVOKE_DEFAULT", filepath=str(Path(path).resolve()))
    yield 2
    yield from _timed(title, accept)


def _steps() -> Iterator[float]:
    with _in_viewport():
        regions: Any = bpy.context.area and bpy.context.area.regions
        next(it for it in regions if it.type == "UI").active_panel_category = "Undercroft"
    yield from _browsed("Import Spec", operators.undercroft.import_spec, "case.json")
    yield from _pressed("Reroll", operators.undercroft.generate, step="NEXT")
    yield from _pressed("Walk", operators.undercroft.walk)
    yield from _browsed("Export Level", operators.undercroft.export_level, "case.glb")
    for fill in (it for it in map(attrgetter("undercroft_fill"), bpy.data.objects) if it.kit):
        fill.chunk = 8
        yield from _pressed("Merging chunks", operators.undercroft.generate)
        yield from _pressed("Reroll in chunks", operators.undercroft.generate, step="NEXT")
        break


def _take(steps: Iterator[float] = _steps()) -> float:  # noqa: B008
    try:
        return next(steps)
    except Exception as end:
        if not isinstance(end, StopIteration):
            traceback.print_exc()
        sys.stdout.flush()
        os._exit(0)


if __name__ == "__main__":
    # Without a graphics card, drawing a level would take longer than all that is measured here.
    with _in_viewport():
        view: Any = bpy.context.space_data
        view.show_object_viewport_mesh = view.overlay.show_floor = False
        view.show_region_ui = True
    bpy.app.timers.register(_take, first_interval=2, persistent=True)
