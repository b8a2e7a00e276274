"""Time what the walk adds to an export. Run as: python -m scripts.benchmark_walk"""

import argparse
import json
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

from undercroft.generator.common.steps import Steps
from undercroft.generator.export import steps, walking

from .benchmark import add_on
from .benchmark_cases import CASES, GRID_CASES, LARGE_CASES, example

_CASES = {
    "crypt": example("crypt"),
    "tower": example("tower"),
    "dressed": example("dressed"),
    "painted": example("painted"),
    "ruins_20x20x8": GRID_CASES["ruins_20x20x8"],
    "loops_100": CASES["loops_100"],
    "loops_1000": LARGE_CASES["loops_1000"],
}


def time_walk(export: Callable[[], object], runs: int) -> str:
    """Times the walk within the first export and within later ones, which reuse the kit's colliders."""
    walks, totals = [], []

    def timed_walk(*arguments: Any) -> Steps[walking.WalkReport]:
        start = time.perf_counter()
        report = yield from walking.walk_level(*arguments)
        walks.append(time.perf_counter() - start)
        return report

    with patch.object(steps, "walk_level", timed_walk):
        for _ in range(1 + runs):
            start = time.perf_counter()
            export()
            totals.append(time.perf_counter() - start)
    first = _added(walks[0], totals[0])
    return f"first {first}; later {_added(statistics.median(walks[1:]), statistics.median(totals[1:]))}"


def _added(walk: float, total: float) -> str:
    return f"{walk * 1e3:.0f} ms on {(total - walk) * 1e3:.0f} ms, {walk / (total - walk):.0%}"


def main() -> None:
    """Exports each case from the scene, and prints the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(_CASES), help=f"any of {', '.join(_CASES)}")
    parser.add_argument("--runs", type=int, default=5, help="of the later exports")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path, output = Path(folder, "spec.json"), Path(folder, "level.glb")
        for name in options.cases:
            path.write_text(json.dumps(_CASES[name]))
            with add_on() as bpy:
                bpy.ops.undercroft.import_spec(filepath=str(path))
                bpy.ops.undercroft.generate()
                export = partial(bpy.ops.undercroft.export_level, filepath=str(output))
                print(f"{name:14} {time_walk(export, options.runs)}", flush=True)


if __name__ == "__main__":
    main()
