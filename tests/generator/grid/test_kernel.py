"""The compiled kernel changes nothing but the time."""

import os
import random
import sys

import pytest

from support.commands import run
from support.grids import CUBE, KINDS, ROADS, WAYS, grid, random_modules, tiny_spec
from support.specs import ROOT
from undercroft.generator import GenerationError, Search, generate, load, parse
from undercroft.generator.common.lattice import HEX, SQUARE
from undercroft.generator.grid.wfc.kernel import library

SOURCE = ROOT / "generator" / "grid" / "wfc" / "kernel" / "search.c"
TOPOLOGIES = [
    {"size": [9, 7]},
    {"size": [1, 1]},
    {"size": [12, 1], "wrap": ["x", "y"]},
    {"size": [8, 8], "wrap": ["x", "y"]},
    {"size": [4, 5, 3], "wrap": ["z"]},
    {"size": [6, 3], "mask": "xxx.xx\nx.xxxx\nxxxx.x"},
    {"size": [7, 6], "shape": "hex", "wrap": ["y"]},
    {"size": [4, 4, 2], "shape": "hex"},
    {"mesh": CUBE | {"layers": 2}},
]


@pytest.fixture
def both_ways(monkeypatch):
    """Searches with the kernel and without, checks that all comes out the same, and returns that."""
    monkeypatch.delenv("UNDERCROFT_KERNEL", raising=False)
    if not library.kernel():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The kernel was not built")

    def outcome(make_spec, seed, keep):
        try:
            search = Search(make_spec(), seed, keep=keep)
        except GenerationError as error:
            return "refused", error.diagnostics
        try:
            result = "solved", search.run().to_dict()
        except GenerationError as error:
            result = error.outcome, error.diagnostics
        return *result, search.steps, search.warnings, search._run.job.dead_ends()

    def compare(make_spec, seed, keep=None):
        compiled = outcome(make_spec, seed, keep)
        with monkeypatch.context() as patch:
            patch.setenv("UNDERCROFT_KERNEL", "off")
            assert compiled == outcome(make_spec, seed, keep)
        return compiled

    return compare


def tight_modules(draw, lattice, count):
    """So few fit each other that a search meets dead ends."""
    colors = range(max(round(count ** (draw.uniform(1.5, 2.1) / lattice.walls)), 2))
    return {
        f"m{number}": {
            "sockets": {it: f"c{draw.choice(colors)}" for it in lattice.sides[:-2]} | {"+z": "t", "-z": "t"},
            "transforms": "none",
            "weight": draw.choice([0, 0.1, 1, 1, 3.7]),
        }
        for number in range(count)
    }


@pytest.mark.rounds(3, 300)
@pytest.mark.parametrize("order", ["scanline", "entropy"])
def test_every_topology_and_width_of_a_set(both_ways, order, seed):
    draw, outcomes = random.Random(f"{order} {seed}"), []
    for cells in TOPOLOGIES:
        lattice = HEX if "shape" in cells else SQUARE
        count = draw.choice([12, 40, 63, 64, 65, 128, 129, 200])
        for modules in (tight_modules(draw, lattice, count), random_modules(draw, lattice, seed % 2)):
            budget = draw.choice([draw.randint(1, 60), 400, 400])
            data = {"grid": cells | {"order": order, "budget": budget}, "modules": modules}
            outcomes.append(both_ways(lambda data=data: parse(data), seed))
    assert any(it[0] == "solved" for it in outcomes)


def test_the_smaller_tables_that_very_many_variants_get(both_ways, monkeypatch):
    monkeypatch.setattr("undercroft.generator.grid.wfc.kernel.packing._UNION_BYTES", 0)
    data = grid([8, 8], tight_modules(random.Random(1), SQUARE, 131), budget=300)
    assert both_ways(lambda: parse(data), 0)[0] != "refused"


def test_dead_ends_and_spent_budgets(both_ways):
    outcomes = set()
    for seed in range(24):
        draw = random.Random(seed)
        modules = tight_modules(draw, SQUARE, draw.choice([20, 90]))
        data = grid([12, 12], modules, budget=draw.choice([100, 1500]))
        kind, *_, dead_ends = both_ways(lambda data=data: parse(data), seed)
        outcomes.add((kind, bool(dead_ends)))
    assert outcomes >= {("solved", True), ("exhausted", True)}


@pytest.mark.parametrize("pairs", [1, 40])
def test_a_proof_that_there_is_no_solution(both_ways, pairs):
    # Each module wants its partner beside it, which no ring of five allows.
    modules = {f"m{it}": {"neighbors": {"+x": [f"m{it ^ 1}"]}} for it in range(2 * pairs)}
    assert both_ways(lambda: parse(grid([5, 1], modules, wrap=["x"])), 0)[0] == "impossible"


@pytest.mark.rounds(1, 100)
@pytest.mark.parametrize("kind", [*KINDS, *WAYS])
def test_every_constraint(both_ways, kind, seed):
    outcomes = [both_ways(lambda it=it: tiny_spec(kind, 12 * seed + it), it) for it in range(12)]
    assert any(it[0] != "refused" for it in outcomes) or seed


@pytest.mark.rounds(1, 20)
@pytest.mark.parametrize("name", ["island", "painted", "planet", "ruins", "sudoku", "village"])
def test_the_examples(both_ways, name, seed):
    assert both_ways(lambda: load(ROOT / "examples" / f"{name}.toml"), seed)[0] == "solved"


@pytest.mark.parametrize("share", [{}, {"share": 0.6}])
def test_an_endless_grid(both_ways, share):
    modules = ROADS | {"grass": ROADS["grass"] | share}
    assert both_ways(lambda: parse(grid([9, 9], modules, endless=True, origin=[-3, 4])), 2)[0] == "solved"


def test_a_kept_level(both_ways):
    level = generate(parse(grid([12, 12], ROADS)), 1)
    data = grid([14, 12], ROADS, {"kind": "pin", "modules": ["tee"], "from": [4, 4], "to": [6, 5]})
    assert both_ways(lambda: parse(data), 1, level)[0] == "solved"


def test_a_library_that_cannot_be_loaded_leaves_the_work_to_python(monkeypatch, tmp_path):
    monkeypatch.delenv("UNDERCROFT_KERNEL", raising=False)
    expected = generate(parse(grid([6, 6], ROADS)), 1)
    (tmp_path / "compiled.so").write_text("for another system")
    monkeypatch.setattr(library, "_FOLDER", tmp_path)
    assert "no compiled kernel" in library.kernel_status()
    assert generate(parse(grid([6, 6], ROADS)), 1) == expected


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="The sanitizers are preloaded as on Linux")
def test_the_sanitizers_find_nothing(program, tmp_path):
    compiler, flags = program("gcc"), ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    strict = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-O1", "-g", "-shared", "-fPIC"]
    run(compiler, *flags, *strict, SOURCE, "-o", tmp_path / "compiled.so", check=True)
    runtime = run(compiler, "-print-file-name=libasan.so", check=True).stdout.strip()
    code = f"""
import pathlib, sys, pytest
from undercroft.generator.grid.wfc.kernel import library
library._FOLDER = pathlib.Path({str(tmp_path)!r})
assert library.kernel()
sys.exit(pytest.main(["-n0", "-qs", "-pno:cacheprovider", "-mnot slow", "-knot examples", {__file__!r}]))
"""
    # Python does not free everything at its exit, and its own allocator would hide an overrun.
    settings = {"LD_PRELOAD": runtime, "ASAN_OPTIONS": "detect_leaks=0", "PYTHONMALLOC": "malloc"}
    done = run(sys.executable, "-c", code, env=os.environ | settings, cwd=ROOT, timeout=500)
    assert done.returncode == 0, done.stdout + done.stderr
