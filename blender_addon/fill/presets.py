"""Ready-made fills of the starter kit, as spec data."""

from typing import Any

from bpy.types import Collection, Object
from mathutils import Vector

from ...generator import GridSpec, parse
from ...generator.grid.meshes.ball import ball_of_quads
from .from_spec import add_fill

# Its radius in meters, and the faces along an edge of the cube that it is made from.
_PLANET = 8, 6
_COUNTRY = [{"kind": "count", "modules": "cottage", "min": 3}, {"kind": "connected", "min_cells": 20}]
_FILLS: dict[str, dict[str, Any]] = {
    "RUINS": {
        "kit": {"collection": "Ruins"},
        "build": {"cell_size": 4, "cell_height": 4.8},
        "grid": {"size": [12, 12, 5]},
        "constraints": [
            {"kind": "border", "sides": "-z", "modules": "ground"},
            {"kind": "border", "sides": ["sides", "+z"], "outside": ["air", "grass"]},
            {"kind": "connected"},
            {"kind": "count", "modules": "landmark", "from": [0, 0, 2], "min": 2},
        ],
    },
    "MEADOW": {"kit": {"collection": "Meadow"}, "grid": {"size": [14, 14]}, "constraints": _COUNTRY},
    "PLANET": {"kit": {"collection": "Meadow"}, "constraints": _COUNTRY},
    "HEX": {
        "kit": {"collection": "Hex Meadow"},
        "grid": {"size": [14, 14], "shape": "hex"},
        "constraints": _COUNTRY,
    },
}


def add_preset_fill(name: str, parent: Collection, corner: Vector) -> Object:
    """Adds a ready-made fill, with no level yet."""
    data = _FILLS[name] | ({"grid": {"mesh": ball_of_quads(*_PLANET)}} if name == "PLANET" else {})
    spec = parse({"seed": 1, **data})
    assert isinstance(spec, GridSpec)
    return add_fill(spec, name.title(), parent, corner)
