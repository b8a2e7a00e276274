"""Walks a level as it stands in the scene, with the colliders that an export would give it."""

from ..export.nodes import LevelReader
from ..levels.source import LevelSource
from ..levels.status import Blocked, Walked
from ..work.errands import Work, errand
from .errand import walk_nodes


def walk_objects(source: LevelSource, engine: str, with_floors: bool = False) -> Work[Walked]:
    """What the walk finds, as the panel and the overlay show it."""
    assert source.root
    yield "Reading the level"
    summary, built_at = yield from source.summary()
    reader = LevelReader(source.root, source.unit)
    root = yield from reader.read(with_looks=False)
    uids = {node: obj.session_uid for node, obj in reader.objects.items()}
    blocked, stops, floors = yield from errand(
        "Walking the level", walk_nodes, root, uids, summary, engine, built_at, with_floors
    )
    return Walked([Blocked(*it) for it in blocked], stops, floors, set(uids.values()))
