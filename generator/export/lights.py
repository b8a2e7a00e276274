"""Lights at a strength that an engine shows about as Blender does."""

import math

from .gltf.tree import GltfNode

# In meters.
_RANGES = (2.0, 30.0)
_DIMMEST = 0.05
# Godot and Unity use the number as it is, and expect about 1. Unreal reads candelas and lux.
_MOST_ENERGY, _MOST_CANDELAS, _MOST_LUX = 4.0, 160.0, 10.0


def tame_lights(root: GltfNode, is_physical: bool) -> None:
    """Converts each light's watts: to candelas or lux if `is_physical`, and else to a bare number."""
    for node in root.family():
        if light := node.light:
            node.light = light | _settings(light["type"], light["intensity"], light.get("range"), is_physical)


def _settings(kind: str, watts: float, reach: float | None, is_physical: bool) -> dict[str, float]:
    if kind == "directional":
        lux, energy = min(watts, _MOST_LUX), min(watts / math.pi, _MOST_ENERGY)
        return {"intensity": round(lux if is_physical else energy, 4)}
    candelas = watts / (4 * math.pi)
    # Their falloff is gentler than the inverse square, so the range does half of the work.
    intensity = min(candelas, _MOST_CANDELAS) if is_physical else min(candelas**0.5 / 2, _MOST_ENERGY)
    reach = reach or min(max((candelas / _DIMMEST) ** 0.5, _RANGES[0]), _RANGES[1])
    return {"intensity": round(intensity, 4), "range": round(reach, 3)}
