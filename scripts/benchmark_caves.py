"""Time the meshing of single caves. Run as: python -m scripts.benchmark_caves"""

import argparse
import statistics
import time

from undercroft.generator import Level, Spec, generate, parse
from undercroft.generator.dungeon.description import describe_dungeon

_SIDES = (5, 8, 12, 20, 40)


def time_cave(side: int, count: int) -> str:
    """Meshes so many square caves, each with two doors and a roof."""
    times, triangles = [], []
    for seed in range(count):
        rooms = {"in": {}, f"cave {seed}": {"style": "cave"}, "out": {}}
        names = list(rooms)
        data = {"templates": {"hall": {"size": [side, side]}}, "rooms": rooms, "build": {"ceilings": True}}
        level = generate(spec := parse(data | {"connections": [names[:2], names[1:]]}), seed)
        assert isinstance(spec, Spec)
        assert isinstance(level, Level)
        start = time.perf_counter()
        cave, *_ = describe_dungeon(spec, level, {}, only=names[1:2])
        times.append((time.perf_counter() - start) * 1e3)
        meshes = (it.mesh for it in (cave, *cave.children) if it.mesh and it.kind != "collider")
        triangles.append(sum(len(it.face_starts) for it in meshes))
    return f"{statistics.median(times):.0f} ({max(times):.0f}) ms, up to {max(triangles):,} triangles"


def main() -> None:
    """Prints the figures for each size."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--caves", type=int, default=20)
    count = parser.parse_args().caves
    for side in _SIDES:
        print(f"{side} by {side} cells: {time_cave(side, count)}", flush=True)


if __name__ == "__main__":
    main()
