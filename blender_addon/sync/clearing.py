"""Takes old parts out of the scene without harm to what the artist has hung on them."""

from collections.abc import Collection, Iterable, Mapping

import bpy
from bpy.types import Object

from ...generator import Diagnostic
from ...generator.common.diagnostics import listed
from ..common.hierarchy import lineage, rehang
from .parts import Part


def remove_parts(
    parts: Iterable[Part], root: Object, children: Mapping[Object, list[Object]]
) -> tuple[list[Object], list[bpy.types.ID]]:
    """Returns the artist's objects that were left without a room, and data that may now be unused."""
    doomed = {part.obj: part for part in parts if part.obj}
    homeless = []
    for child in (
        it for obj in doomed for it in children.get(obj, ()) if it not in doomed and it.parent == obj
    ):
        holder = next(it for it in lineage(child.parent) if it not in doomed)
        rehang(child, None if holder == root else holder)
        if holder == root:
            homeless.append(child)
    data: list[bpy.types.ID] = [obj.data for obj, part in doomed.items() if obj.data and not part.shared_data]
    bpy.data.batch_remove(list(doomed))
    return homeless, data


def set_aside_warning(objects: list[Object], fix: str) -> list[Diagnostic]:
    message = f"The new level has no place for {listed([obj.name for obj in objects])}, "
    message += "now outside the level and not exported."
    return [Diagnostic("set-aside", (), message, fix, severity="warning")] if objects else []


def remove_unused(data: Collection[bpy.types.ID]) -> None:
    bpy.data.batch_remove([it for it in dict.fromkeys(data) if not it.users])
