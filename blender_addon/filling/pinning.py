"""Hands modules of a level to the artist, which pins them, and takes them back."""

from collections.abc import Sequence

from bpy.types import Object

from ..authoring.dungeons import lineage
from ..authoring.sources import children_by_parent
from ..building.objects import KIND, local_matrix
from ..building.parts import Part, key_of, store_parts
from .snapshot import take_fill_snapshot, untouched_parts


def pin(fill: Object, selected: Sequence[Object]) -> int:
    """Returns how many modules it pinned."""
    parts, chosen = untouched_parts(fill).values(), set(selected)
    cells = {it.owner for it in parts if it.kind == "piece" and it.obj in chosen}
    store_parts(fill, [it for it in parts if it.kind != "piece" or it.owner not in cells])
    return len(cells)


def unpin(fill: Object, selected: Sequence[Object]) -> int:
    """Returns how many modules the next level may replace. What the artist hung on one is not the fill's."""
    snapshot, children = take_fill_snapshot(fill), children_by_parent()
    chosen = {it for obj in selected for it in lineage(obj)}
    pins, parts = (
        [it for it in snapshot.pins if it.obj in chosen and it.obj.parent == fill],
        [*snapshot.parts.values()],
    )
    for placed in pins:
        family = [placed.obj]
        for number, obj in enumerate(family):
            family += (it for it in children.get(obj, ()) if it.get(KIND))
            shared = obj.data if obj.data and obj.data.users > 1 else None
            parts.append(
                Part(
                    key_of("unpinned", placed.cell, placed.obj.name, number),
                    "unpinned",
                    placed.cell,
                    obj,
                    local_matrix(obj),
                    shared,
                )
            )
    store_parts(fill, parts)
    return len(pins)
