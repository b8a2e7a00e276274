"""Shares the export of a large dressed dungeon among several processes."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from ...generator import Diagnostic, Level, Spec
from ...generator.common.garbage import without_garbage_collection
from ...generator.common.plane import bounds
from ...generator.dungeon.blockout.nodes import doors_of
from ...generator.dungeon.description import describe_dungeon
from ...generator.dungeon.kind import DungeonKind
from ...generator.export.options import ExportOptions
from ...generator.kits.shape import Kit
from ...generator.level_kind import LevelKind
from ...generator.outputs import write_described, write_level
from ...generator.scene.nodes import Node
from ..work.helper import Helper

# Starting a process and fetching its result take about as long as dressing this many rooms.
_ROOMS_PER_START = 25


@without_garbage_collection()
def write_shared(
    kind: LevelKind[Any, Any], level: Any, title: str, path: Path, options: ExportOptions, jobs: int
) -> list[Diagnostic]:
    """Writes glTF, and returns warnings. Both are the same for any number of jobs. Raises `OSError`."""
    shares = _shares_of(level, jobs) if isinstance(kind, DungeonKind) and kind.spec.themes else []
    if len(shares) < 2:
        return write_level(kind, level, title, path, options)
    with ExitStack() as stack:
        helpers, kit = [stack.enter_context(closing(Helper())) for _ in shares[1:]], kind.starter_shapes()
        others = [
            helper.delegate(_describe_share, kind.spec, level, kit, share)
            for helper, share in zip(helpers, shares[1:], strict=True)
        ]
        parts = [_describe_share(kind.spec, level, kit, shares[0]), *(wait() for wait in others)]
        nodes = kind.describe(level) if _share_a_name(parts) else _in_order(level, shares, parts)
        return write_described(kind, level, nodes, title, path, options, helpers[0].delegate)


def _shares_of(level: Level, most: int) -> list[set[str]]:
    """The rooms for each process, as strips across the level so that few lie at an edge.

    The first is the largest, since its process is already running.
    """
    count = max(min(most, len(level.rooms) // _ROOMS_PER_START - 1), 1)
    west, south, east, north = bounds([corner for room in level.rooms for corner in room.outline])
    names = [it.id for it in sorted(level.rooms, key=lambda it: it.box[east - west < north - south])]
    each = (len(names) - _ROOMS_PER_START) // count
    first = len(names) - each * (count - 1)
    return [set(names[:first]), *(set(names[first + it * each :][:each]) for it in range(count - 1))]


def _describe_share(spec: Spec, level: Level, kit: Kit, rooms: set[str]) -> list[Node]:
    return describe_dungeon(spec, level, kit, only=rooms)


def _share_a_name(parts: Sequence[list[Node]]) -> bool:
    """Whether two parts have a node of one name, which a description of the whole would have changed."""
    names = [{it.name for node in part for it in (node, *node.children)} for part in parts]
    return len(set[str]().union(*names)) < sum(map(len, names))


def _in_order(level: Level, shares: Sequence[set[str]], parts: Sequence[list[Node]]) -> list[Node]:
    nodes: dict[object, Node] = {}
    for share, part in zip(shares, parts, strict=True):
        owners = (*(it for it in level.rooms if it.id in share), *doors_of(level, share))
        nodes.update(zip(owners, part, strict=True))
    return [nodes[it] for it in (*level.rooms, *level.doors)]
