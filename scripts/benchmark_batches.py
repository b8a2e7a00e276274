"""Time batches and a large export. Run as: python -m scripts.benchmark_batches. Needs `ps`."""

import argparse
import json
import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .benchmark import add_on, spread
from .benchmark_cases import EXAMPLES, example

_COMMAND = str(Path(sys.executable).with_name("undercroft"))
_EXPORTS = 3


def time_batch(spec: Path, seeds: int, folder: Path) -> str:
    """Times a batch, and notes the memory of its three processes after each quarter of the time."""
    command = [_COMMAND, "batch", str(spec), "--seeds", f"1-{seeds}", "--jobs", "2", "-o", str(folder)]
    start, samples = time.perf_counter(), []
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as batch:
        while batch.poll() is None:
            table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="], text=True)
            rows = [list(map(int, it.split())) for it in table.splitlines()]
            if len(own := [size for *ids, size in rows if batch.pid in ids and size]) == 3:
                samples.append(sum(own) >> 10)
            time.sleep(0.25)
    memory = ", ".join(str(samples[it * (len(samples) - 1) // 4]) for it in (1, 2, 3, 4) if samples)
    return f"{time.perf_counter() - start:.1f} s, exit status {batch.returncode}, {memory} MB"


def time_exports(spec: Path, output: Path) -> None:
    """Times the export of a fill that stands in the scene as an object for each module."""
    with add_on() as bpy:
        bpy.ops.undercroft.import_spec(filepath=str(spec))
        fill = bpy.context.active_object.undercroft_fill
        bpy.ops.undercroft.generate()
        count = sum("uc_cell" in it for it in bpy.data.objects)
        for engine in ("generic", "godot", "unity", "unreal"):
            fill.export.engine, fill.export.merge, totals = engine, "chunk", []
            for _ in range(_EXPORTS):
                start = time.perf_counter()
                bpy.ops.undercroft.export_level(filepath=str(output))
                totals.append(time.perf_counter() - start)
            figures = f"{spread(totals)}, {output.stat().st_size >> 20} MB"
            print(f"{count:,} modules, merged, for {engine}: {figures}")


def main() -> None:
    """Runs the batches and the exports, and prints their figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=float, default=1, help="of the full number of seeds and modules")
    share = parser.parse_args().share
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for stem, full in (("crypt", 100), ("crypt", 1000), ("dressed", 100)):
            seeds = math.ceil(full * share)
            figures = time_batch(EXAMPLES / f"{stem}.toml", seeds, folder / f"{stem}{full}")
            print(f"{seeds:,} seeds of {stem}: {figures}", flush=True)
        side = max(round(142 * share**0.5), 16)
        (folder / "village.json").write_text(json.dumps(example("village", side, side)))
        time_exports(folder / "village.json", folder / "village.glb")


if __name__ == "__main__":
    main()
