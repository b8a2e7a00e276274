"""The part of a walk that needs no Blender, and so can be left to the helper process."""

from collections.abc import Mapping, Sequence

from ...generator import Diagnostic
from ...generator.common.arrays import Floats
from ...generator.common.steps import Steps
from ...generator.export.gltf.tree import GltfNode
from ...generator.export.profiles import PROFILES
from ...generator.export.steps import equip_and_walk
from ...generator.scene.summary import LevelSummary


def walk_nodes(
    root: GltfNode,
    uids: Mapping[GltfNode, int],
    summary: LevelSummary,
    engine: str,
    built_at: Mapping[str, Floats],
    with_floors: bool,
) -> Steps[tuple[list[tuple[Diagnostic, Floats | None, list[int]]], int, Sequence[Floats]]]:
    """The blocked ways with the `uids` of their culprits, the number of stops, and the floors."""
    report = yield from equip_and_walk(root, summary, PROFILES[engine], built_at)
    blocked = [
        (warning, spot, [uids[it] for it in culprits if it in uids])
        for warning, spot, culprits in report.blocked
    ]
    return blocked, report.stops, (yield from report.walk.floors()) if report.walk and with_floors else ()
