"""Sockets and symmetries from bare triangles."""

from itertools import pairwise

import numpy as np
import pytest

from undercroft.generator import parse
from undercroft.generator.grid.modules.deriving import derive_modules
from undercroft.generator.kits.shape import Shape

SPEC = parse({"kit": {}, "grid": {"size": [4, 4]}})


def strip(profile):
    """An open sheet along x, with this profile of y and z."""
    quads = [[(-1, *a), (1, *a), (1, *b), (-1, *b)] for a, b in pairwise(profile)]
    triangles = np.array(
        [[quad[it] for it in corners] for quad in quads for corners in ((0, 1, 2), (0, 2, 3))]
    )
    return Shape(triangles.astype(float), np.zeros((len(triangles), 3), np.int64))


def ridge(height, at=0):
    return strip([(-1, 0.5), (at, height), (1, 0.5)])


def derived(**kit):
    result = derive_modules(SPEC, kit)
    return {name: {it.side: it.socket for it in faces} for name, faces in result.faces.items()}, result


@pytest.mark.parametrize("height", [1.0, 1.0005, 1.001, 1.002, 1.005, 1.05])
def test_values_either_side_of_any_rounding_step_match(height):
    faces, result = derived(low=ridge(height - 0.0004), high=ridge(height + 0.0004))
    assert faces["low"] == faces["high"]
    assert result.problems == []


def test_profiles_that_differ_get_sockets_of_their_own():
    faces, result = derived(low=ridge(1), high=ridge(1.2))
    assert faces["low"]["+x"] != faces["high"]["+x"]
    assert faces["low"]["+y"] == faces["high"]["+y"]
    assert result.problems == []


def test_a_lopsided_profile_meets_its_mirror_image():
    faces, _ = derived(bank=ridge(1, at=0.4))
    east, west = faces["bank"]["+x"], faces["bank"]["-x"]
    assert (east.name, east.hand * west.hand) == (west.name, -1)


def test_symmetries_are_detected():
    _, result = derived(flat=strip([(-1, 0.5), (1, 0.5)]), ridge=ridge(1), bank=ridge(1, at=0.4))
    assert {name: len(it.symmetry) for name, it in result.spec.modules.items()} == {
        "flat": 8,
        "ridge": 4,
        "bank": 2,
    }


def test_a_mesh_that_stops_just_short_is_reported():
    short = ridge(1).moved(np.diag((0.995, 1, 1, 1)))
    assert '"short" stops 5 mm short of +x' in derived(short=short)[1].problems[0].message
