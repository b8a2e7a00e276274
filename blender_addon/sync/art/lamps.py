"""The light data of a level's lamps. Equal lamps share theirs, so one change to it reaches them all."""

from typing import Any

import bpy

from ....generator.scene.nodes import Lamp

_MADE_AS = "undercroft_lamp"
# In meters. It softens shadows as a flame does.
_RADIUS = 0.05


def light_for(lamp: Lamp, unit: float) -> Any:
    """The file's light for a lamp, made if need be. `unit` is the meters in one of Blender's units."""
    word = repr(tuple(lamp))
    for light in bpy.data.lights:
        if light.get(_MADE_AS) == word and not light.library:
            return light
    made: Any = bpy.data.lights.new(f"Lamp {lamp.watts:g} W", "POINT")
    made[_MADE_AS], made.energy, made.color, made.shadow_soft_size = (
        word,
        lamp.watts,
        lamp.color,
        _RADIUS / unit,
    )
    made.use_custom_distance, made.cutoff_distance = True, lamp.reach / unit
    return bpy.data.lights[made.name]
