"""Takes back the data-blocks that unfinished work has added, and none that the artist added meanwhile."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np

from ..common.evaluation import array_of

_KINDS_OF_DATA = (
    "objects",
    "collections",
    "meshes",
    "materials",
    "images",
    "node_groups",
    "actions",
    "lights",
    "cameras",
    "armatures",
    "curves",
)

# The session_uids that Blender gave out between two slices of work.
_not_ours: list[range] = []


def watermark() -> int:
    """A number that is above the session_uid of every data-block, and not above that of any later one."""
    uids = (array_of(getattr(bpy.data, kind), "session_uid", np.int32) for kind in _KINDS_OF_DATA)
    return 1 + max(int(it.max(initial=0)) for it in uids)


def spare_added_since(mark: int) -> None:
    """Keeps `remove_added_since` from the data-blocks that have come since a watermark."""
    if others := range(mark, watermark()):
        _not_ours.append(others)


def remove_added_since(mark: int, only_unused: bool = False) -> None:
    """Removes the data-blocks that have come since a watermark."""
    added = (it for kind in _KINDS_OF_DATA for it in getattr(bpy.data, kind) if it.session_uid >= mark)
    ours = {it for it in added if not any(it.session_uid in others for others in _not_ours)}
    while doomed := [it for it in ours if not (only_unused and it.users)]:
        ours.difference_update(doomed)
        bpy.data.batch_remove(doomed)


@contextmanager
def undone(only_on_failure: bool = False) -> Iterator[int]:
    """Removes all that the block adds to the file. Gives the watermark from before it."""
    mark, is_kept = watermark(), False
    try:
        yield mark
        is_kept = only_on_failure
    finally:
        if not is_kept:
            remove_added_since(mark)
