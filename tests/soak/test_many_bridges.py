"""Graphs that need many bridges are built."""

import pytest

from support.heights import tangle
from undercroft.generator import generate, parse


@pytest.mark.rounds(2, 200)
def test_a_random_graph_of_up_to_four_doors_a_room_is_built(seed):
    data = tangle(seed + 100)
    assert len(generate(parse(data)).rooms) == len(data["rooms"]) + len(data["connections"])
