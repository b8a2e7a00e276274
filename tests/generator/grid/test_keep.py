"""A grid that is kept changes only where it must."""

from dataclasses import replace

import pytest

from scripts.benchmark_cases import example
from support.grids import KINDS, ROADS, grid, tiny_spec
from undercroft.generator import GenerationError, generate, parse
from undercroft.generator.api import kind_of
from undercroft.generator.grid.pinning import pinned_whole

EXAMPLES = {"hex": (14, 12), "ruins": (8, 8, 4), "painted": (24, 20), "village": (), "planet": ()}


def changed_cells(before, after):
    old = dict(before.placed())
    return [at for at, tile in after.placed() if old.get(at, tile) != tile]


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_unchanged_spec_returns_its_level_and_so_does_one_that_is_pinned_whole(name):
    level = generate(spec := parse(example(name, *EXAMPLES[name])), 4)
    assert generate(spec, keep=level) == level
    pinned = parse(pinned_whole(spec, kind_of(spec).resolved(), level).to_dict())
    assert generate(pinned, 8) == replace(level, seed=8)


@pytest.mark.parametrize("kind", KINDS)
def test_keeping_finds_a_level_wherever_there_is_one(kind):
    found = 0
    for seed in range(12):
        spec = tiny_spec(kind, seed)
        try:
            level, fresh = generate(replace(spec, constraints=())), generate(spec)
        except GenerationError:
            continue
        # The search verifies what it returns.
        assert generate(spec, keep=level).cells.shape == fresh.cells.shape
        assert generate(spec, keep=fresh) == fresh
        found += 1
    assert found


@pytest.mark.parametrize("seed", range(6))
def test_a_pin_changes_only_the_cells_around_it(seed):
    level = generate(parse(grid([30, 30], ROADS)), seed)
    other = next(it for it in ROADS if it != dict(level.placed())[15, 15, 0].module)
    after = generate(
        parse(grid([30, 30], ROADS, {"kind": "pin", "at": [15, 15], "modules": other})), keep=level
    )
    assert 0 < len(cells := changed_cells(level, after)) <= 12
    assert max(abs(x - 15) + abs(y - 15) for x, y, _ in cells) <= 5


@pytest.mark.parametrize(("name", "size"), [("hex", (18, 14)), ("hex", (11, 12)), ("ruins", (11, 8, 4))])
def test_another_volume_keeps_most_of_the_cells_that_it_shares(name, size):
    level = generate(parse(example(name, *EXAMPLES[name])), 2)
    spec = parse(example(name, *size))
    assert len(changed_cells(level, generate(spec, keep=level))) < 0.3 * len(
        changed_cells(level, generate(spec, 3))
    )
