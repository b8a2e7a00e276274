"""Themes for the starter kit's Dungeon set, as spec data."""

from typing import Any

Data = dict[str, Any]


def _item(piece: str, place: str, weight: float = 1, **keys: Any) -> Data:
    return {"piece": piece, "place": place, "weight": weight, **keys}


_SMALL_THINGS = [_item(it, "top") for it in ("candles", "mug", "bottle", "books")]

THEMES: Data = {
    "Crypt": {
        "floor": [{"piece": "floor", "weight": 6}, "floor_cobbled", "floor_mossy"],
        "wall": [{"piece": "wall", "weight": 6}, "wall_mossy", "wall_niche"],
        "doorway": ["doorway", "doorway_wide"],
        "door": "door_wooden",
        "gate": "portcullis",
        "locked": "door_locked",
        "railing": "balustrade",
        "corner": "pillar",
        "ceiling": "ceiling",
        "stairs": "stairs",
        "light": "torch",
        "key": "key",
        "interior": [
            _item("barrels", "corner", 3),
            _item("crates", "corner", 3),
            _item("barrel", "wall"),
            _item("crate", "wall"),
            _item("shackles", "wall"),
            _item("rubble", "anywhere", 0.7, spacing=3),
            _item("bones", "anywhere", 0.5, spacing=3),
            _item("column", "open", 1, spacing=2),
            _item("tomb", "open", 0.7, spacing=3),
            _item("pit", "pit", 0.4, max_count=2),
            *_SMALL_THINGS[:1],
        ],
    },
    "Hall": {
        "roles": ["goal", "hub"],
        "floor": "floor_marble",
        "wall": "wall",
        "symmetric": True,
        "light": ["torch", "chandelier"],
        "interior": [
            _item("throne", "focus"),
            _item("banner", "wall", 3),
            _item("shield", "wall"),
            _item("statue", "corner", 6),
            _item("column", "open", 2, spacing=3),
            _item("brazier", "open", 1, spacing=4),
        ],
    },
    "Store": {
        "roles": ["shop", "treasure", "secret"],
        "floor": "floor_boards",
        "clutter": 0.7,
        "interior": [
            _item("chest", "focus"),
            _item("shelf", "wall", 3),
            _item("ledge", "wall"),
            _item("sacks", "wall"),
            _item("barrels", "corner", 2),
            _item("dining_table", "open", 1, max_count=1),
            *_SMALL_THINGS,
        ],
    },
}
