"""Lights at a strength that an engine shows about as Blender does."""

import math

from .gltf.tree import GltfNode

# In meters.
_RANGES = (2.0, 30.0)
_DIMMEST = 0.05
# Godot and Unity use the number as it is, and expect about 1. Unreal reads candelas and lux.
_MOST_ENERGY, _MOST_CANDELAS, _MOST_LUX = 4.0, 160.0, 10.0


def tame_lights(root: GltfNode, engine: str) -> None:
    for node in root.family():
        if light := node.light:
            node.light = light | _settings(light["type"], light["intensity"], light.get("range"), engine)


def _settings(kind: str, watts: float, reach: float | None, engine: str) -> dict[str, float]:
    if kind == "directional":
        lux, energy = min(watts, _MOST_LUX), min(watts / math.pi, _MOST_ENERGY)
        return {"intensity": round(lux if engine == "unreal" else energy, 4)}
    candelas = watts / (4 * math.pi)
    # Their falloff is gentler than the inverse square, so the range does half of the work.
    intensity = min(candelas, _MOST_CANDELAS) if engine == "unreal" else min(candelas**0.5 / 2, _MOST_ENERGY)
    reach = reach or min(max((candelas / _DIMMEST) ** 0.5, _RANGES[0]), _RANGES[1])
    return {"intensity": round(intensity, 4), "range": round(reach, 3)}
