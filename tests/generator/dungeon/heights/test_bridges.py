"""Routed corridors that cross above and below each other."""

from dataclasses import replace

import networkx as nx
import pytest

from support.heights import bridged, escaping_rays, tangle, walk_warnings
from undercroft.generator import check, generate, parse
from undercroft.generator.dungeon.editing.pinning import pinned_whole
from undercroft.generator.dungeon.kind import DungeonKind
from undercroft.generator.dungeon.verify.rooms import faults
from undercroft.generator.kits.starter.themes import THEMES

K5, K33 = nx.complete_graph(5), nx.complete_bipartite_graph(3, 3)


@pytest.mark.parametrize(
    "data",
    [
        bridged(K5),
        bridged(K33) | {"themes": THEMES},
        bridged(nx.petersen_graph()),
        bridged(K5) | {"layout": {"corridors": "routed", "bridges": True, "height_variation": 1.5}},
        bridged(K5) | {"rooms": {f"r{it}": {"style": "cave"} for it in K5}},
    ],
    ids=["K5", "K3,3 dressed", "Petersen", "K5 at heights", "K5 of caves"],
)
def test_a_graph_that_is_not_planar_is_built_and_walked(data):
    level = generate(spec := parse(data))
    assert any(it.climbs for it in level.rooms)
    assert level.overlapping() <= {it.id for it in level.rooms if it.connects}
    assert 'class="bridge"' in DungeonKind(spec).plan_svg(level, "")
    assert walk_warnings(spec, level) == escaping_rays(spec, level, 40) == []


@pytest.mark.parametrize("seed", range(4))
def test_a_level_with_bridges_is_kept_and_pinned_exactly(seed):
    level = generate(spec := parse(tangle(seed)))
    assert generate(spec, 99, keep=level).rooms == level.rooms
    assert generate(parse(pinned_whole(spec, level).to_dict()), 99).rooms == level.rooms


def test_bridges_are_offered_when_a_graph_is_refused():
    def fixes(**layout):
        return [(it.code, it.fix.partition(".")[0]) for it in check(parse(bridged(K5) | {"layout": layout}))]

    start = "To let them pass over each other, set"
    assert fixes(corridors="routed") == [("not-planar", f"{start} bridges = true under [layout]")]
    assert fixes(bridges=True) == [("not-planar", f'{start} corridors = "routed"')]


def test_the_verifier_finds_a_bridge_that_is_too_low():
    level = generate(spec := parse(bridged(K5)))

    def halved(room):
        terraces = tuple(it._replace(height=it.height / 2) for it in room.terraces)
        return replace(
            room,
            terraces=terraces,
            slopes=tuple(it._replace(bottom=it.bottom / 2, top=it.top / 2) for it in room.slopes),
        )

    assert any("overlap" in it for it in faults(spec, replace(level, rooms=tuple(map(halved, level.rooms)))))
