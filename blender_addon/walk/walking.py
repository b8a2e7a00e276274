"""Walks a level as it stands in the scene, with the colliders that an export would give it."""

from bpy.types import Object

from ...generator.common.steps import Steps
from ...generator.export.gltf.tree import GltfNode
from ...generator.export.profiles import PROFILES
from ...generator.export.steps import equip_and_walk
from ...generator.export.walking import WalkReport
from ..export.nodes import LevelReader
from ..levels.source import LevelSource
from ..levels.status import Blocked, Walked


def walk_objects(source: LevelSource, engine: str) -> Steps[tuple[WalkReport, dict[GltfNode, Object]]]:
    """What the walk finds, and the object behind each node that has one."""
    assert source.root
    summary, built_at = source.summary()
    yield
    reader = LevelReader(source.root, source.unit)
    root = yield from reader.read(with_looks=False)
    return (yield from equip_and_walk(root, summary, PROFILES[engine], built_at)), reader.objects


def walk_for_viewport(source: LevelSource) -> Steps[Walked]:
    """The same, as the panel and the overlay show it."""
    report, objects = yield from walk_objects(source, source.settings.export.engine)
    blocked = [
        Blocked(warning, spot, [objects[it].session_uid for it in culprits if it in objects])
        for warning, spot, culprits in report.blocked
    ]
    floors = (yield from report.walk.floors()) if report.walk else ()
    return Walked(blocked, report.stops, floors, {it.session_uid for it in objects.values()})
