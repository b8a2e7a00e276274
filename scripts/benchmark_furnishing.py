"""Time the furnishing of rooms. Run as: python -m scripts.benchmark_furnishing SPEC"""

import argparse
import statistics
import time
from collections.abc import Container
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from undercroft.blender_addon.cli import exit_at_once
from undercroft.generator import Level, Spec, generate, load
from undercroft.generator.api import kind_of
from undercroft.generator.common.garbage import without_garbage_collection
from undercroft.generator.dungeon.blockout.nodes import describe_blockout
from undercroft.generator.dungeon.caves.meshes import Cave
from undercroft.generator.dungeon.dressing.dress import dress
from undercroft.generator.dungeon.dressing.rooms import Site
from undercroft.generator.dungeon.furnishing.furnish import Furnishing
from undercroft.generator.dungeon.recipes.graphs import with_graph
from undercroft.generator.kits.shape import Kit


def kit_of(spec: Spec, stack: ExitStack) -> Kit:
    """The shapes of a spec's pieces, which only Blender reads from files."""
    if not (spec.kit and spec.kit.paths):
        return kind_of(spec).starter_shapes()
    from undercroft.blender_addon.cli.headless import Blender
    from undercroft.blender_addon.dungeon.snapshot import take_snapshot

    return take_snapshot(Blender(stack).new_source(spec, None, "Benchmark").obj).pieces.shapes


@without_garbage_collection()
def time_furnishing(spec: Spec, level: Level, kit: Kit, only: Container[str] | None) -> float:
    """The milliseconds that it takes for some rooms whose walls and floors are there."""
    caves = dict[str, Cave]()
    nodes = describe_blockout(spec, level, {}, False, False, only, False, caves)
    site = Site(spec, level, level.around(only), kit, ())
    structure, rooms = (
        dress(site, level, (), only),
        [it for it in level.rooms if only is None or it.id in only],
    )
    start = time.perf_counter()
    furnishing = Furnishing(site, level, structure, caves, ())
    for room, node in zip(rooms, nodes, strict=False):
        furnishing.add_to(node, room)
    return (time.perf_counter() - start) * 1e3


def main() -> None:
    """Prints the figures for a spec."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec", type=Path)
    parser.add_argument("--seeds", type=int, default=10)
    options, wholes, singles = parser.parse_args(), list[float](), list[float]()
    stated = load(options.spec)
    assert isinstance(stated, Spec)
    with ExitStack() as stack:
        kit = kit_of(stated, stack)
    for seed in range(1, options.seeds + 1):
        level = generate(stated, seed)
        assert isinstance(level, Level)
        wholes.append(time_furnishing(spec := with_graph(stated, seed), level, kit, None))
        again = replace(spec, dressing_seed=seed)
        singles += (time_furnishing(again, level, kit, {it.id}) for it in level.rooms if not it.connects)
    print(
        f"{len(spec.rooms)} rooms and their corridors: {wholes[0]:.0f} ms at first, with the kit to measure"
    )
    print(f"Then: {statistics.median(wholes[1:]):.0f} ({max(wholes[1:]):.0f}) ms")
    print(f"One room again: {statistics.median(singles):.0f} ({max(singles):.0f}) ms", flush=True)


if __name__ == "__main__":
    main()
    exit_at_once(0)
