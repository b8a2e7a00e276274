"""Shares the dressing of a large dungeon among several processes."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from typing import Any

from ...generator import Level, Spec
from ...generator.common.garbage import without_garbage_collection
from ...generator.common.plane import bounds
from ...generator.common.steps import finished
from ...generator.dungeon.blockout.nodes import doors_of
from ...generator.dungeon.description import describe_dungeon
from ...generator.dungeon.kind import DungeonKind
from ...generator.kits.shape import Kit
from ...generator.level_kind import LevelKind
from ...generator.scene.nodes import Node
from ..work.errands import Errand
from ..work.helper import Helper

# Starting a process and fetching its result take about as long as dressing this many rooms.
_ROOMS_PER_START = 25


@without_garbage_collection()
def described(kind: LevelKind[Any, Any], level: Any, jobs: int) -> list[Node]:
    """A level's description, which is the same for any number of jobs. Raises `GenerationError`."""
    if not (isinstance(kind, DungeonKind) and kind.spec.themes):
        return kind.describe(level)
    shares = _shares_of(level, jobs)
    if len(shares) == 1:
        return kind.describe(level)
    kit = kind.starter_shapes()
    errands = [Errand(_describe_share, (kind.spec, level, kit, it)) for it in shares[1:]]
    with ExitStack() as stack:
        waiting = [stack.enter_context(closing(Helper())).carry_out(it) for it in errands]
        for steps in waiting:
            # The first step hands the errand over.
            next(steps, None)
        parts = [_describe_share(kind.spec, level, kit, shares[0])]
        for steps, errand in zip(waiting, errands, strict=True):
            finished(steps)
            parts.append(errand.result())
    return kind.describe(level) if _share_a_name(parts) else _in_order(level, shares, parts)


def _shares_of(level: Level, most: int) -> list[set[str]]:
    """Strips across the level, so that few rooms lie at the edge of one. The first has a head start."""
    count = max(min(most, len(level.rooms) // _ROOMS_PER_START - 1), 1)
    west, south, east, north = bounds([corner for room in level.rooms for corner in room.outline])
    names = [it.id for it in sorted(level.rooms, key=lambda it: it.box[east - west < north - south])]
    each = (len(names) - _ROOMS_PER_START) // count
    first = len(names) - each * (count - 1)
    return [set(names[:first]), *(set(names[first + it * each :][:each]) for it in range(count - 1))]


def _describe_share(spec: Spec, level: Level, kit: Kit, rooms: set[str]) -> list[Node]:
    return describe_dungeon(spec, level, kit, only=rooms)


def _share_a_name(parts: Sequence[list[Node]]) -> bool:
    """Names are made unique within a description, so such parts are not those of the whole."""
    names = [{it.name for node in part for it in (node, *node.children)} for part in parts]
    return len(set[str]().union(*names)) < sum(map(len, names))


def _in_order(level: Level, shares: Sequence[set[str]], parts: Sequence[list[Node]]) -> list[Node]:
    nodes: dict[object, Node] = {}
    for share, part in zip(shares, parts, strict=True):
        owners = (*(it for it in level.rooms if it.id in share), *doors_of(level, share))
        nodes.update(zip(owners, part, strict=True))
    return [nodes[it] for it in (*level.rooms, *level.doors)]
