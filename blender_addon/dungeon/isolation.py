"""Shows one floor of a level alone. Exports still have every floor."""

from collections.abc import Iterator
from typing import Any

import bpy
from bpy.types import Object

from ..common.hierarchy import children_by_parent

# Marks what was hidden here, so that what the artist hid stays hidden.
_HIDDEN = "undercroft_isolated"


def isolate(root: Object, floor: int | None) -> None:
    """Hides all but one floor of a level, or with no floor shows them all.

    A tall room or a stairwell is shown up to that floor.
    """
    children, view_layer = children_by_parent(), bpy.context.view_layer
    present = set(view_layer.objects) if view_layer else set()

    def verdicts(obj: Object, is_shown: bool) -> Iterator[tuple[Object, bool]]:
        is_shown = is_shown and (floor is None or obj.get("uc_floor", floor) <= floor)
        yield obj, is_shown
        for child in children.get(obj, ()):
            yield from verdicts(child, is_shown)

    for top in children.get(root, ()):
        lowest: Any = top.get("uc_floor")
        reaches = floor is None or lowest is None or floor < lowest + top.get("uc_floors", 1)
        for obj, is_shown in (it for it in verdicts(top, reaches) if it[0] in present):
            if is_shown and obj.pop(_HIDDEN, False):
                obj.hide_set(False)
            elif not is_shown and not obj.hide_get():
                obj[_HIDDEN] = True
                obj.hide_set(True)
