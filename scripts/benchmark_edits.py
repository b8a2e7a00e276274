"""Measure how much single edits move, and how long they take. Run as: python -m scripts.benchmark_edits"""

import argparse
import json
import random
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from undercroft.generator import GenerationError, generate
from undercroft.generator.dungeon.editing.actions import Action, attempts_for
from undercroft.generator.dungeon.editing.edit import Draft

from .benchmark import add_on
from .benchmark_cases import CASES, LARGE_CASES, example
from .random_edits import KINDS, random_edit

_DRESSING = {key: example("dressed")[key] for key in ("themes",)}
_CASES = {
    "loops_100": CASES["loops_100"],
    "dressed_100": CASES["loops_100"] | _DRESSING,
    "loops_1000": LARGE_CASES["loops_1000"],
    "dressed_1000": LARGE_CASES["loops_1000"] | _DRESSING,
}


def measure_edits(bpy: Any, count: int) -> str:
    """Makes random edits of each kind in turn. Each finds the level that the last one left, with no lock."""
    from undercroft.blender_addon.dungeon.graph.mesh import read_graph, write_graph
    from undercroft.blender_addon.dungeon.locks import unlock
    from undercroft.blender_addon.dungeon.shaping.session import Shaping

    obj, rng = bpy.context.active_object, random.Random(1)
    moves, times, refusals = defaultdict[str, list[int]](list), list[float](), Counter[str]()
    for number in range(count):
        before, kind = Shaping(obj).draft, KINDS[number % len(KINDS)]
        if not (edit := random_edit(before, kind, rng)):
            continue
        start = time.perf_counter()
        try:
            # It returns once Blender has evaluated the scene.
            bpy.ops.undercroft.edit_rooms(**edit, seed=number + 1)
        except RuntimeError:
            refusals["refused" if _is_hopeless(before, edit, number + 1) else "FAILED"] += 1
            continue
        times.append(time.perf_counter() - start)
        moves[kind].append(len(set(Shaping(obj).draft.moved_since(before)) - {edit.get("room")}))
        unlock(graph := read_graph(obj), {it.number for it in graph.rooms})
        write_graph(obj, graph)
        bpy.context.view_layer.update()
    kinds = ", ".join(f"{kind} {_spread(own)}" for kind, own in moves.items())
    moved, took = _spread([it for own in moves.values() for it in own]), _spread([it * 1e3 for it in times])
    return f"{len(times)} made, {dict(refusals)}; other rooms moved {moved}; ms {took}\n  {kinds}"


def _is_hopeless(draft: Draft, edit: dict[str, Any], seed: int) -> bool:
    """Whether a fresh search of the edited spec fails too."""
    keys = {key: it for key, it in edit.items() if key not in ("action", "room")}
    try:
        attempt = attempts_for(draft, Action(edit["action"], [edit.get("room", "new")], seed=seed, **keys))[
            -1
        ]
        generate(attempt.narrower or attempt.spec, draft.level.seed if attempt.seed is None else attempt.seed)
    except GenerationError:
        return True
    return False


def _spread(values: list[Any]) -> str:
    """The median, the ninth decile and the most."""
    return f"{statistics.median(values):.0f}/{sorted(values)[len(values) * 9 // 10]:.0f}/{max(values):.0f}"


def main() -> None:
    """Imports each case, edits it, and prints the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(_CASES)[:3], help=f"any of {', '.join(_CASES)}")
    parser.add_argument("--edits", type=int, default=200)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in options.cases:
            (path := Path(folder, "spec.json")).write_text(json.dumps(_CASES[name]))
            with add_on() as bpy:
                bpy.ops.undercroft.import_spec(filepath=str(path))
                bpy.ops.undercroft.generate(step="KEEP")
                figures = measure_edits(bpy, options.edits)
                print(f"{name}, {len(bpy.data.objects):,} objects: {figures}", flush=True)


if __name__ == "__main__":
    main()
