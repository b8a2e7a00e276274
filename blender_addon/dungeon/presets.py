"""Ready-made templates and dungeons, as spec data."""

from itertools import pairwise
from typing import Any

from ...generator import Spec
from ...generator.api import parse_dungeon
from ...generator.common.plane import box_ring
from ...generator.dungeon.spec import Template

Data = dict[str, Any]

CORRIDOR_SHAPES = ("CORRIDOR", "BEND")

# Each room as (x, y), with its role and floor if it has them, and the ways through them.
_DUNGEONS: dict[str, tuple[Data, list[list[str]]]] = {
    "LINEAR": (
        {
            "Entrance": (0, 0, "start"),
            "Hall": (1, 0),
            "Gallery": (2, 0),
            "Market": (2, -1, "shop"),
            "Crossing": (2, 1),
            "Vault": (1, 1, "treasure"),
            "Approach": (3, 1),
            "Lair": (4, 1, "goal"),
        },
        [
            ["Entrance", "Hall", "Gallery", "Crossing", "Approach", "Lair"],
            ["Gallery", "Market"],
            ["Crossing", "Vault"],
        ],
    ),
    "HUB": (
        {
            "Entrance": (0, -1, "start"),
            "Hub": (0, 0, "hub"),
            "West Wing": (-1, 0),
            "Market": (-2, 0, "shop"),
            "Cellar": (-1, -1, "secret"),
            "East Wing": (1, 0),
            "Vault": (2, 0, "treasure"),
            "Approach": (0, 1),
            "Lair": (1, 1, "goal"),
        },
        [
            ["Entrance", "Hub", "Approach", "Lair"],
            ["Hub", "West Wing", "Market"],
            ["West Wing", "Cellar"],
            ["Hub", "East Wing", "Vault"],
        ],
    ),
    "LOOPS": (
        {
            "Entrance": (-1, 0, "start"),
            "Hall": (0, 0),
            "Crossing": (1, 0, "hub"),
            "Gallery": (1, 1),
            "Cloister": (0, 1),
            "Market": (-1, 1, "shop"),
            "Approach": (2, 0),
            "Catacomb": (2, -1),
            "Well": (1, -1),
            "Vault": (0, -1, "treasure"),
            "Lair": (3, 0, "goal"),
        },
        [
            ["Entrance", "Hall", "Crossing", "Approach", "Lair"],
            ["Crossing", "Gallery", "Cloister", "Hall"],
            ["Approach", "Catacomb", "Well", "Crossing"],
            ["Cloister", "Market"],
            ["Well", "Vault"],
        ],
    ),
    "FLOORS": (
        {
            "Entrance": (0, 0, "start"),
            "Hall": (1, 0, "hub"),
            "Market": (1, -1, "shop"),
            "Barracks": (2, 0),
            "Watch": (0, 2, "", 1),
            "Gallery": (1, 2, "", 1),
            "Archive": (2, 2, "", 1),
            "Vault": (2, 3, "treasure", 1),
            "Approach": (1, 4, "", 2),
            "Lair": (0, 4, "goal", 2),
        },
        [
            ["Entrance", "Hall", "Barracks", "Archive", "Gallery", "Watch", "Entrance"],
            ["Gallery", "Approach", "Lair"],
            ["Hall", "Market"],
            ["Archive", "Vault"],
        ],
    ),
    "RECIPE": ({}, []),
}


def preset_template(shape: str, width: int, depth: int) -> Template:
    """A ready-made template of this shape and size in cells."""
    return parse_dungeon({"templates": {shape: _template_data(shape, width, depth)}}).templates[shape]


def preset_dungeon(name: str) -> Spec:
    """The spec of a ready-made dungeon."""
    rooms, ways = _DUNGEONS[name]
    templates = {
        "Square": _template_data("RECTANGLE", 5, 5),
        "Rectangle": _template_data("RECTANGLE", 7, 5),
        "L": _template_data("L", 7, 7),
        "T": _template_data("T", 9, 7),
        "Cross": _template_data("CROSS", 9, 9),
        "Short": _template_data("CORRIDOR", 1, 2),
        "Long": _template_data("CORRIDOR", 1, 4),
        "Bend": _template_data("BEND", 3, 3) | {"weight": 0.5},
    }
    return parse_dungeon(
        {
            "seed": 1,
            "layout": {"corridors": ["Short", "Long", "Bend"], "follow_sketch": True},
            "templates": templates,
            "rooms": {
                room: {"sketch": it[:2], **dict(zip(("role", "floor"), it[2:], strict=False))}
                for room, it in rooms.items()
            },
            "connections": [pair for way in ways for pair in pairwise(way)],
            "recipe": None if rooms else {},
        }
    )


def _template_data(shape: str, w: int, d: int) -> Data:
    """A template `w` cells wide and `d` deep. One with an inner corner is at least 3 by 3."""
    if shape == "RECTANGLE":
        return {"size": (w, d)}
    if shape == "CORRIDOR":
        return {"size": (w, d), "doors": [{"from": (0, y), "to": (w, y)} for y in (0, d)]}
    w, d = max(w, 3), max(d, 3)
    if shape == "BEND":
        doors = [{"from": (0, 0), "to": (1, 0)}, {"from": (w, d - 1), "to": (w, d)}]
        outline = [(0, 0), (1, 0), (1, d - 1), (w, d - 1), (w, d), (0, d)]
        return {"outline": outline, "doors": doors, "transforms": "all"}
    if shape == "OCTAGON":
        cut = (min(w, d) + 1) // 4
        east_half = [(w - cut, 0), (w, cut), (w, d - cut), (w - cut, d)]
        outline = [*east_half, *((w - east, north) for east, north in reversed(east_half))]
        return {"outline": outline, "doors": [{"corner_distance": int(min(w, d) > 4)}]}
    if shape == "COURTYARD":
        rim = 2 if min(w, d) > 4 else 1
        return {"size": (w, d), "holes": [box_ring((rim, rim, w - rim, d - rim))]}
    if shape == "L":
        x, y = w // 2 + 1, d // 2 + 1
        return {"outline": [(0, 0), (w, 0), (w, y), (x, y), (x, d), (0, d)], "transforms": "all"}
    x, y = max(w // 4, 1), max(d // 4, 1)
    if shape == "T":
        east_half = [(w - x, 0), (w - x, d // 2), (w, d // 2), (w, d)]
    else:
        east_half = [(w - x, 0), (w - x, y), (w, y), (w, d - y), (w - x, d - y), (w - x, d)]
    return {"outline": [*east_half, *((w - east, north) for east, north in reversed(east_half))]}
