"""Takes generated objects out of the scene without harm to what the artist has hung on them."""

from collections.abc import Collection, Iterable

from bpy.types import ID, Object

from ...generator import Diagnostic
from ...generator.common.diagnostics import listed
from ..common.evaluation import remove_blocks
from ..common.hierarchy import children_by_parent, lineage, rehang


def remove_objects(objects: Iterable[Object], root: Object | None) -> list[Object]:
    """Removes objects, and leaves their other children where they stand.

    Returns the children that nothing but the root was left to hold. Those are taken out of the level.
    """
    if not (doomed := dict.fromkeys(objects)):
        return []
    children, homeless = children_by_parent(), []
    for child in (child for obj in doomed for child in children.get(obj, ()) if child not in doomed):
        holder = next((it for it in lineage(child.parent) if it not in doomed), root)
        rehang(child, None if holder == root else holder)
        if holder == root:
            homeless.append(child)
    remove_blocks(list(doomed))
    return homeless


def remove_unused(data: Collection[ID]) -> None:
    """Removes those of these data-blocks that nothing uses."""
    remove_blocks([it for it in dict.fromkeys(data) if not it.users])


def set_aside_warning(objects: list[Object], fix: str) -> list[Diagnostic]:
    """A warning that names the objects that were taken out of the level, if any were."""
    message = f"The new level has no place for {listed([obj.name for obj in objects])}, "
    message += "now outside the level and not exported."
    return [Diagnostic("set-aside", (), message, fix, severity="warning")] if objects else []
