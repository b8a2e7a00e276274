"""Time a brush stroke, and the writing of an endless world. Run as: python -m scripts.benchmark_fills"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from undercroft import blender_addon
from undercroft.blender_addon.cli import exit_at_once
from undercroft.generator import generate, load, parse

_WORLD = Path(__file__).parent.parent / "examples" / "world.toml"


def time_strokes(chunk: int) -> str:
    """Paints ten lakes of about 50 cells into a fill of 64 by 64."""
    # Only here, since a child process's peak memory counts that of its parent.
    import bpy
    from mathutils import Vector

    from undercroft.blender_addon.fill.properties import fill_of
    from undercroft.blender_addon.levels.source import add_level_source

    bpy.ops.wm.read_homefile(use_empty=True)
    spec = parse(load(_WORLD).to_dict() | {"grid": {"size": [64, 64]}})
    context: Any = bpy.context
    operators: Any = bpy.ops
    context.view_layer.objects.active = obj = add_level_source(
        spec, generate(spec), "Fill", context.scene.collection, Vector()
    ).obj
    fill_of(obj).chunk, fill_of(obj).brush_modules, times = chunk, "sea", []
    operators.undercroft.generate(step="KEEP")
    for x in range(5, 55, 5):
        start = time.perf_counter()
        operators.undercroft.paint_fill(stroke=json.dumps([[x, x], [x + 9, x - 3]]))
        times.append((time.perf_counter() - start) * 1e3)
    return f"{statistics.median(times):.0f} ({max(times):.0f}) ms"


def time_world(side: int) -> str:
    """Writes a world as the data of chunks of 64 by 64 cells, in a process of its own."""
    with tempfile.TemporaryDirectory() as folder:
        flags = f"--region=0,0,{side - 1},{side - 1}", "--chunks", "64", "-o", f"{folder}/chunk.json"
        start = time.perf_counter()
        process = subprocess.Popen(
            [Path(sys.executable).with_name("undercroft"), "build", _WORLD, *flags], stderr=subprocess.DEVNULL
        )
        usage = os.wait4(process.pid, 0)[2]
        count, seconds = len(list(Path(folder).iterdir())), time.perf_counter() - start
    return f"{count} files in {seconds:.0f} s, {usage.ru_maxrss / 1024:.0f} MB"


def main() -> None:
    """Prints the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sides", type=int, nargs="*", default=[256, 1024])
    for side in parser.parse_args().sides:
        print(f"A world of {side} by {side} cells: {time_world(side)}", flush=True)
    blender_addon.register()
    for chunk in (0, 8):
        print(f"A stroke with Merge Chunks at {chunk}: {time_strokes(chunk)}", flush=True)


if __name__ == "__main__":
    main()
    exit_at_once(0)
