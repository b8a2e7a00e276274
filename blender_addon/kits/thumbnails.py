"""Icons of a kit's pieces for the panels. They are drawn a few at a time, once a panel asks."""

from typing import Any

import bpy
import bpy.utils.previews
import numpy as np
from bpy.types import Object

from ...generator.kits.thumbnails import thumbnail_of
from ..ui import state
from .pieces import read_pieces

_SIDE, _AT_ONCE, _MOST_KEPT = 96, 12, 4000

_icons: list[Any] = []
# The keys that are wanted, by the session_uid of their pieces.
_wanted: dict[int, str] = {}


def icon_of(piece: Object) -> int:
    """The number of a piece's icon, or 0 while it has none."""
    key = _key(piece)
    if key in _icons[0]:
        return int(_icons[0][key].icon_id)
    _wanted[piece.session_uid] = key
    if not bpy.app.timers.is_registered(draw_wanted):
        bpy.app.timers.register(draw_wanted)
    return 0


def _key(piece: Object) -> str:
    """Changes with most edits, and is quick to work out."""
    looks = [it.material and it.material.session_uid for it in piece.material_slots]
    vertices = len(piece.data.vertices) if isinstance(piece.data, bpy.types.Mesh) else 0
    return repr((piece.session_uid, vertices, looks, [round(it, 3) for it in piece.dimensions[:]]))


def draw_wanted() -> float | None:
    """Draws some of the icons that were asked for. As a timer, it comes again while any are left."""
    keys = {uid: _wanted.pop(uid) for uid in list(_wanted)[:_AT_ONCE]}
    pieces = {keys[it.session_uid]: it for it in bpy.data.objects if it.session_uid in keys}
    if len(_icons[0]) > _MOST_KEPT:
        _icons[0].clear()
    for key, shape in read_pieces(pieces, 1, with_coats=True).shapes.items():
        preview = _icons[0].get(key) or _icons[0].new(key)
        preview.image_size = _SIDE, _SIDE
        preview.image_pixels_float.foreach_set(thumbnail_of(shape, _SIDE).astype(np.float32).ravel())
    state.redraw()
    return 0.01 if _wanted else None


def register() -> None:
    _icons.append(bpy.utils.previews.new())


def unregister() -> None:
    if bpy.app.timers.is_registered(draw_wanted):
        bpy.app.timers.unregister(draw_wanted)
    _wanted.clear()
    bpy.utils.previews.remove(_icons.pop())
