"""Time the layout search, a reroll in Blender, and the whole command. Run as: python -m scripts.benchmark"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from undercroft.generator import GenerationError, Search, load

from .benchmark_cases import CASES

_PROCESS_RUNS = 5


def time_layout(path: Path, seeds: int) -> str:
    """Set-up and the final check are included. The longest step is what a window would wait for."""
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
    return f"{_spread(totals)}, longest step {longest_step * 1e3:.0f} ms, solved {solved} of {seeds}"


def time_reroll(path: Path, seeds: int) -> str:
    """The Generate operator, and Blender's evaluation of the new meshes."""
    import bpy

    from undercroft import blender_addon

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    blender_addon.register()
    try:
        operators, totals = getattr(bpy.ops, "undercroft"), []  # noqa: B009
        operators.import_spec(filepath=str(path))
        for _ in range(seeds):
            start = time.perf_counter()
            operators.generate(step="NEXT")
            bpy.context.evaluated_depsgraph_get()
            totals.append(time.perf_counter() - start)
    finally:
        blender_addon.unregister()
    return _spread(totals)


def time_command(path: Path, output: Path) -> str:
    totals, peak = [], 0
    for seed in range(_PROCESS_RUNS):
        command = [str(Path(sys.executable).with_name("undercroft")), "build", str(path), "-o", str(output)]
        start = time.perf_counter()
        process = subprocess.Popen([*command, "--seed", str(seed)], stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            return f"failed on seed {seed}"
        totals.append(time.perf_counter() - start)
        peak = max(peak, usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10))
    return f"{_spread(totals)}, {peak} MB"


def _spread(seconds: list[float]) -> str:
    return f"median {statistics.median(seconds) * 1e3:.0f} ms, worst {max(seconds) * 1e3:.0f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "specs", nargs="*", type=Path, help="spec files to time, in place of the built-in cases"
    )
    parser.add_argument("--seeds", type=int, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        paths = options.specs or [Path(folder, f"{name}.json") for name in CASES]
        for path in () if options.specs else paths:
            path.write_text(json.dumps(CASES[path.stem]))
        # Commands first: a child's peak memory starts from that of this process.
        for path in paths:
            for suffix in ("json", "glb"):
                print(f"{path.stem:22} to {suffix:5} {time_command(path, Path(folder, f'level.{suffix}'))}")
        for label, measure in (("layout", time_layout), ("reroll", time_reroll)):
            for path in paths:
                print(f"{path.stem:22} {label:8} {measure(path, options.seeds)}", flush=True)


if __name__ == "__main__":
    main()
