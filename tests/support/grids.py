"""Grid specs for tests, and a solver that tries every filling."""

import random

import numpy as np

from undercroft.generator import GenerationError, GridLevel, generate, parse
from undercroft.generator.grid.level import NO_TILE, Tile
from undercroft.generator.grid.verify.cells import grid_faults
from undercroft.generator.grid.verify.constraints import ConstraintCheck
from undercroft.generator.grid.verify.fit import Fit
from undercroft.generator.grid.verify.seams import seams_of

ROADS = {
    "grass": {"sockets": {"sides": "grass"}, "weight": 3},
    "straight": {"sockets": {"sides": "grass", "+x": "road", "-x": "road"}, "exits": ["+x", "-x"]},
    "bend": {"sockets": {"sides": "grass", "+x": "road", "+y": "road"}, "exits": ["+x", "+y"]},
    "tee": {"sockets": {"sides": "road", "-y": "grass"}, "exits": ["+x", "+y", "-x"], "weight": 0.3},
    "end": {"sockets": {"sides": "grass", "+x": "road"}, "exits": ["+x"], "weight": 0.1},
}
CUBE = {
    "vertices": [[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)],
    "faces": [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]],
}
KINDS = ("pin", "ban", "border", "layers", "count", "separation", "mirror", "connected", "all_different")
# Each is a kind with further keys.
WAYS = ("tree", "loop", "no_dead_ends", "borders", "straight", "support", "route")

_TINY = [
    {"size": [2, 2]},
    {"size": [3, 2]},
    {"size": [4, 1], "wrap": ["x"]},
    {"size": [2, 2], "wrap": ["x", "y"]},
    {"size": [2, 1, 2]},
    {"size": [3, 2], "mask": "xxx\nx.x"},
    {"size": [2, 2], "shape": "hex"},
    {"size": [1, 2, 2], "shape": "hex"},
    {"mesh": CUBE | {"faces": CUBE["faces"][:3]}},
]


def grid(size, modules, *constraints, **keys):
    return {"grid": {"size": size, **keys}, "modules": modules, "constraints": list(constraints)}


def filled(data, seed=0):
    """By position: the module and its transform."""
    cells = generate(parse(data), seed).to_dict()["cells"]
    return {tuple(it["at"]): (it["module"], it["transform"]) for it in cells}


def refusal(data):
    try:
        generate(parse(data))
    except GenerationError as error:
        return error
    raise AssertionError("The spec was solved")


def random_modules(draw, lattice, with_sockets):
    names, walls = list("abc"), lattice.sides[:-2]
    modules = {name: {"exits": [it for it in lattice.sides if draw.random() < 0.5]} for name in names}
    modules["a"]["exits"] = modules["a"]["exits"] or ["+x"]
    for module in modules.values():
        if with_sockets:
            module["sockets"] = {it: draw.choice(["p", "p", "p", "q>", "q<"]) for it in walls}
            module["sockets"] |= {it: draw.choice(["t", "t", "t@0", "t@1"]) for it in ("+z", "-z")}
            module["transforms"] = draw.choice(["none", ["identity", "rot180"], ["identity", "mirror"]])
            module["size"] = draw.choice([[1, 1]] * 5 + [[2, 1]])
        else:
            module["neighbors"] = {it: [n for n in names if draw.random() < 0.45] for it in lattice.sides}
        if draw.random() < 0.2:
            module["exclude"] = {draw.choice(walls): [draw.choice(names)]}
    return modules


def tiny_spec(kind, seed):
    """With a constraint of this kind, and sometimes another."""
    draw = random.Random(f"{kind} {seed}")
    cells = draw.choice([it for it in _TINY if "mesh" not in it or kind != "mirror"])
    # A module that turns makes brute force slow.
    if kind in ("loop", "no_dead_ends"):
        cells = draw.choice([it for it in _TINY if it.get("size") != [3, 2]])
    cells = {"size": draw.choice([[2, 1, 2], [3, 1, 2], [1, 1, 3]])} if kind == "support" else cells
    bare = parse({"grid": cells}).grid

    def constraint(kind):
        some = draw.sample("abc", draw.randint(1, 2))
        spot = [draw.randrange(bare.extent[0]), -1, draw.randrange(bare.extent[2])]
        options = {
            "pin": {"modules": some, "at": spot},
            "ban": {"modules": some, "from": spot},
            "border": {"sides": [draw.choice(["+x", "-x", "+z"])], draw.choice(["modules", "outside"]): some},
            "layers": {"modules": some[:1], "min": -1},
            "count": {
                "modules": some,
                "min": (least := draw.randint(0, 3)),
                "max": least + draw.randint(0, 1),
            },
            "separation": {"modules": some[:1], "others": some[1:], "distance": draw.randint(2, 3)},
            "mirror": {"axis": "x" if "shape" in cells else draw.choice("xy")},
            "connected": {"min_cells": draw.randint(1, 4), "ends": [spot] * draw.randint(0, 1)},
            "all_different": {"block": draw.choice([[2, 1], [1, 2], [3, 1]])},
        }
        options |= {
            it: {"kind": "connected", "shape": it, "min_cells": draw.randint(1, 3)}
            for it in WAYS[:3]
            if it == kind
        }
        if kind in WAYS[3:]:
            options |= {
                "borders": {
                    "kind": "connected",
                    "borders": draw.sample(["+x", "-x", "sides"], draw.randint(1, 2)),
                },
                "straight": {"longest": 1},
                "support": {"modules": some, "on": draw.sample("abc", 1), "reach": draw.randint(0, 1)},
                "route": {"points": [[0.5, 0.5], [1.5, draw.choice([0.5, 1.5])]]},
            }
        return {"kind": kind, **options[kind]}

    kinds = [kind, *draw.sample([it for it in KINDS if it != "mirror"], draw.randint(0, 1))]
    modules = random_modules(draw, bare.lattice, with_sockets=draw.random() < 0.5)
    if kind in ("loop", "no_dead_ends") and draw.random() < 0.6:
        modules["a"] = {"sockets": {"sides": "p", "+z": "t", "-z": "t"}, "exits": bare.lattice.sides[:2]}
    grid_keys = cells | {"budget": "unlimited", "order": draw.choice(["scanline", "entropy"])}
    return parse({"grid": grid_keys, "modules": modules, "constraints": list(map(constraint, kinds))})


def has_solution(spec):
    """By the verifier alone."""
    lattice, fit = spec.grid.lattice, Fit(spec)
    tiles = tuple(
        Tile(name, lattice.transforms[turn], part.at if len(module.parts) > 1 else None)
        for name, module in spec.modules.items()
        for turn in lattice.named(module.transforms if module.is_turned else ["none"])
        for part in module.parts
    )
    cells = np.zeros(spec.grid.extent[::-1], np.intp)
    if spec.grid.mask:
        cells[0][np.array([list(row) for row in spec.grid.mask[0]]) == "."] = NO_TILE
    level, flat = GridLevel(0, tiles, cells), cells.ravel()
    check = ConstraintCheck(spec, level, fit, seams := seams_of(spec.grid, level))
    pairs = [
        (a, seam.side, b, seam.facing)
        for seam in seams
        for a, b in zip(seam.cells.ravel().tolist(), seam.others.ravel().tolist(), strict=True)
    ]

    def extends(open_cells):
        if not open_cells:
            # The whole verifier is slow to set up, so it only confirms.
            return all(map(check.holds, spec.constraints)) and next(grid_faults(spec, level), None) is None
        due = [it for it in pairs if max(it[0], it[2]) == open_cells[0]]
        for flat[open_cells[0]] in range(len(tiles)):
            fits = all(fit.allows(tiles[flat[a]], s, tiles[flat[b]], f) for a, s, b, f in due)
            if fits and extends(open_cells[1:]):
                return True
        return False

    return extends(np.flatnonzero(flat != NO_TILE).tolist())
