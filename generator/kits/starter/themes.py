"""Themes for the starter kit's Dungeon set, as spec data."""

from typing import Any

Data = dict[str, Any]


def _item(piece: str, place: str, weight: float = 1, **keys: Any) -> Data:
    return {"piece": piece, "place": place, "weight": weight, **keys}


_TORCH, _BANNER = _item("torch", "wall", 4, spacing=3), _item("banner", "wall", 3, spacing=2)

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
        "interior": [
            _TORCH,
            _item("barrels", "corner", 3),
            _item("crates", "corner", 3),
            _item("rubble", "anywhere", 0.7, spacing=3),
            _item("column", "open", 1, spacing=2),
            _item("tomb", "open", 0.7, spacing=3),
            _item("pit", "pit", 0.4, max_count=2),
        ],
    },
    "Hall": {
        "roles": ["goal", "hub"],
        "floor": "floor_marble",
        "wall": "wall",
        "symmetric": True,
        "interior": [
            _TORCH,
            _BANNER,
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
            _TORCH,
            _item("chest", "wall", 3, max_count=2),
            _item("shelf", "wall", 3),
            _item("barrels", "corner", 2),
            _item("table", "open", 1, max_count=1),
        ],
    },
}
