"""Ready-made fills of the starter kit, as spec data."""

from typing import Any

from ...generator import GridSpec, parse

_COUNTRY = [{"kind": "count", "modules": "cottage", "min": 3}, {"kind": "connected", "min_cells": 20}]
_FILLS: dict[str, dict[str, Any]] = {
    "RUINS": {
        "kit": {"collection": "Ruins"},
        "build": {"cell_size": 4, "cell_height": 4.8},
        "grid": {"size": [12, 12, 5]},
        "modules": {"air": {"weight": 20}},
        "constraints": [
            {"kind": "border", "sides": "-z", "modules": "ground"},
            {"kind": "border", "sides": ["sides", "+z"], "outside": ["air", "grass"]},
            {"kind": "connected"},
            {"kind": "count", "modules": "landmark", "from": [0, 0, 2], "min": 2},
        ],
    },
    "MEADOW": {"kit": {"collection": "Meadow"}, "grid": {"size": [14, 14]}, "constraints": _COUNTRY},
    "HEX": {
        "kit": {"collection": "Hex Meadow"},
        "grid": {"size": [14, 14], "shape": "hex"},
        "constraints": _COUNTRY,
    },
}


def preset_fill(name: str) -> GridSpec:
    spec = parse({"seed": 1, **_FILLS[name]})
    assert isinstance(spec, GridSpec)
    return spec
