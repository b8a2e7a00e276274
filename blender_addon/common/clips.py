"""The clips in which an object moves as a whole, as a door's leaf or a chest's lid does."""

from collections.abc import Iterator
from typing import Any

from bpy.types import Object

# On a copy of an object that has clips: that object's name. The copy itself stands still.
ANIMATED_SOURCE = "undercroft_animated_source"
MOVING_PATHS = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")


def curves_by_action(obj: Object) -> dict[Any, list[Any]]:
    """The curves that an object's action has for it, and those of each action in its NLA tracks."""
    data: Any = obj.animation_data
    users = [data, *(strip for track in data.nla_tracks for strip in track.strips)] if data else []
    return {it.action: list(_curves_of(it)) for it in users if it.action}


def has_clips(obj: Object) -> bool:
    """Whether any action moves an object as a whole."""
    return any(it.data_path in MOVING_PATHS for curves in curves_by_action(obj).values() for it in curves)


def _curves_of(user: Any) -> Iterator[Any]:
    """Since Blender 4.4, one action has a slot for each object that it moves."""
    if not hasattr(user, "action_slot"):
        yield from user.action.fcurves
    elif user.action_slot:
        bags = (it.channelbag(user.action_slot) for layer in user.action.layers for it in layer.strips)
        yield from (curve for bag in bags if bag for curve in bag.fcurves)
