"""Time the search, a reroll in Blender, and the whole command. Run as: python -m scripts.benchmark"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from undercroft.generator import GenerationError, Search, generate, load, parse

from .benchmark_cases import CASES, DRESSED_300, GRID_CASES, LARGE_CASES, planar_graph

_PROCESS_RUNS = 5


def time_search(path: Path, seeds: int) -> str:
    """Times searches, with set-up and the final check. The longest step is what a window would wait for."""
    totals, longest_step, solved = [], 0.0, 0
    for seed in range(seeds):
        spec, start = load(path), time.perf_counter()
        search, before = Search(spec, seed), time.perf_counter()
        for _ in search:
            now = time.perf_counter()
            longest_step, before = max(longest_step, now - before), now
        try:
            solved += bool(search.run())
        except GenerationError as error:
            print(error, file=sys.stderr)
        totals.append(time.perf_counter() - start)
    return f"{spread(totals)}, longest step {longest_step * 1e3:.0f} ms, solved {solved} of {seeds}"


def time_reroll(path: Path, seeds: int) -> str:
    """Times the Generate operator, and how much of that is Blender's evaluation of the scene after it."""
    totals, evaluations, stamps = [], [], list[float]()

    def stamp(*_: object) -> None:
        stamps.append(time.perf_counter())

    with add_on() as bpy:
        operators, handlers = bpy.ops.undercroft, bpy.app.handlers
        operators.import_spec(filepath=str(path))
        handlers.depsgraph_update_pre.append(stamp)
        for _ in range(seeds):
            start = time.perf_counter()
            operators.generate(step="NEXT")
            end = time.perf_counter()
            totals.append(end - start)
            # An equal level leaves Blender nothing to evaluate.
            evaluations.append(end - stamps[-1] if stamps and stamps[-1] > start else 0)
        handlers.depsgraph_update_pre.remove(stamp)
    return f"{spread(totals)}, of which Blender's evaluation {statistics.median(evaluations) * 1e3:.0f} ms"


def time_routing(graphs: int = 200) -> str:
    """Times the layout of random planar graphs with routed corridors."""
    totals, solved = [], 0
    for seed in range(graphs):
        spec, start = parse(planar_graph(seed)), time.perf_counter()
        try:
            solved += bool(generate(spec, seed))
        except GenerationError as error:
            print(f"graph {seed}: {error}", file=sys.stderr)
        totals.append(time.perf_counter() - start)
    return f"{spread(totals)}, solved {solved} of {graphs}"


def time_sockets(modules: int = 100, cuts: int = 32) -> str:
    """Times the way from meshes to rules. Each is a bumpy sheet whose four rims have one of six profiles."""
    import numpy as np

    totals, draw = [], np.random.default_rng(0)
    x, y = (it.ravel() for it in np.mgrid[-1 : 1 : (cuts + 1) * 1j, -1 : 1 : (cuts + 1) * 1j])
    first = np.arange(len(x)).reshape(cuts + 1, -1)[:-1, :-1].ravel()
    faces = (first[:, None] + (0, cuts + 1, cuts + 2, 1)).tolist()
    for _ in range(_PROCESS_RUNS):
        with add_on() as bpy:
            from undercroft.blender_addon.fill.snapshot import take_fill_snapshot

            bpy.ops.undercroft.add_fill(preset="EMPTY")
            fill = bpy.context.active_object
            kit = fill.undercroft_fill.kit = bpy.data.collections.new("Kit")
            bpy.context.scene.collection.children.link(kit)
            for number in range(modules):
                z = 0.5 + 0.1 * draw.random(len(x)) * (1 - x**2) * (1 - y**2)
                for waves, (out, along) in zip(
                    draw.integers(1, 7, 4), ((x, y), (y, -x), (-x, -y), (-y, x)), strict=True
                ):
                    z += 0.05 * (1 + out) * np.sin(waves * np.pi * (along + 1) / 2)
                mesh = bpy.data.meshes.new(f"sheet {number}")
                mesh.from_pydata(np.column_stack((x, y, z)).tolist(), [], faces)
                kit.objects.link(bpy.data.objects.new(mesh.name, mesh))
            start = time.perf_counter()
            take_fill_snapshot(fill).valid_spec()
            totals.append(time.perf_counter() - start)
    return f"{modules} modules of {2 * len(faces)} triangles: {spread(totals)}"


@contextmanager
def add_on() -> Iterator[Any]:
    """Gives `bpy`, with an empty file."""
    import bpy

    from undercroft import blender_addon

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    blender_addon.register()
    try:
        yield bpy
    finally:
        blender_addon.unregister()


def time_command(path: Path, output: Path, runs: int) -> str:
    """Times the whole `build` process, and notes its peak memory."""
    totals, peak = [], 0
    for seed in range(runs):
        command = [str(Path(sys.executable).with_name("undercroft")), "build", str(path), "-o", str(output)]
        start = time.perf_counter()
        process = subprocess.Popen([*command, "--seed", str(seed)], stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            return f"failed on seed {seed}"
        totals.append(time.perf_counter() - start)
        peak = max(peak, usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10))
    return f"{spread(totals)}, {peak} MB"


def spread(seconds: list[float]) -> str:
    """The median and the worst of these times, as text."""
    return f"median {statistics.median(seconds) * 1e3:.0f} ms, worst {max(seconds) * 1e3:.0f} ms"


def main() -> None:
    """Runs the cases that the arguments pick, and prints their figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "specs", nargs="*", type=Path, help="spec files to time, in place of the built-in cases"
    )
    parser.add_argument("--grids", action="store_true", help="time the built-in grids, not the dungeons")
    parser.add_argument("--large", action="store_true", help="time hundreds of rooms, and routed corridors")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--runs", type=int, default=_PROCESS_RUNS, help="of each command")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        cases = GRID_CASES if options.grids else LARGE_CASES if options.large else CASES
        paths = options.specs or [Path(folder, f"{name}.json") for name in cases]
        for path in () if options.specs else paths:
            path.write_text(json.dumps(cases[path.stem]))
        # Commands first: a child's peak memory starts from that of this process.
        for path in paths:
            for suffix in ("json", "glb"):
                figures = time_command(path, Path(folder, f"level.{suffix}"), options.runs)
                print(f"{path.stem:22} to {suffix:5} {figures}")
        if options.large:
            (dressed := Path(folder, "dressed_300.json")).write_text(json.dumps(DRESSED_300))
            print(
                f"{dressed.stem:22} to glb   {time_command(dressed, Path(folder, 'level.glb'), options.runs)}"
            )
        for label, measure in (("search", time_search), ("reroll", time_reroll)):
            for path in paths:
                print(f"{path.stem:22} {label:8} {measure(path, options.seeds)}", flush=True)
    if options.large:
        print(f"routed graphs: {time_routing()}")
    if options.grids:
        print(f"sockets of {time_sockets()}")


if __name__ == "__main__":
    main()
