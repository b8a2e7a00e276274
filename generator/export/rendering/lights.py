"""Lights at the strength at which an engine shows them as Blender does."""

import math

from ..gltf.tree import GltfNode

# In meters.
_RANGES = (2.0, 30.0)
_DIMMEST = 0.05


def convert_lights(root: GltfNode, is_physical: bool) -> None:
    """Converts each light's watts: to candelas or lux if `is_physical`, and else to an energy.

    An energy of 1 shows a white face as white, from a meter away. That is π candelas.
    """
    for node in root.family():
        if light := dict(node.light or {}):
            # glTF has no word for it, so the engine scripts read this.
            node.extras["uc_shadows"] = light.pop("shadows", True)
            if light["type"] != "directional":
                light["intensity"] /= 4 * math.pi
                reach = min(max((light["intensity"] / _DIMMEST) ** 0.5, _RANGES[0]), _RANGES[1])
                light["range"] = round(light.get("range") or reach, 3)
            light["intensity"] = round(light["intensity"] / (1 if is_physical else math.pi), 4)
            node.light = light
