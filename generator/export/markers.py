"""What a game looks for in a level: where to start and end, and the graph."""

import json
import math
from typing import Any

import numpy as np

from ..common.arrays import Floats
from ..common.matrices import translation
from ..dungeon.level import Level
from ..grid.level import GridLevel
from ..scene.nodes import KIND, ROOM_KINDS
from .gltf.tree import GltfNode

_ROOM_KEYS = (
    "id",
    "kind",
    "template",
    "form",
    "role",
    "floor",
    "floors",
    "depth",
    "main_path",
    "keys",
    "connects",
)
_DOOR_KEYS = ("between", "floor", "lock", "one_way", "secret", "socket")


def add_markers(root: GltfNode, level: Level | GridLevel) -> None:
    nodes = root.family()
    for node in nodes[1:]:
        is_bare = not (node.model or node.children or "uc_module" in node.extras)
        if node.light or (is_bare and node.kind in ("", "prop", "piece", "floor")):
            node.extras[KIND] = "light" if node.light else "marker"
    anchors = [(parent, it) for parent in nodes for it in parent.children if it.kind == "anchor"]
    roles = {it.id: it.role.casefold() for it in level.rooms} if isinstance(level, Level) else {}
    kinds = {it.kind for it in nodes}
    for kind, role in (("spawn", "start"), ("goal", "goal")):
        found = [it for it in anchors if roles.get(it[1].extras.get("uc_room", "")) == role]
        found = found or anchors[:1] * (kind == "spawn")
        # The artist's own takes its place.
        for parent, anchor in () if kind in kinds else found:
            room = anchor.extras.get("uc_room", "")
            doors = [it for it in root.children if room in (it.extras.get("uc_from"), it.extras.get("uc_to"))]
            parent.add(kind, kind, uc_room=room).matrix = _facing(anchor.matrix[:3, 3], doors)
    if isinstance(level, Level):
        root.extras["uc_graph"] = json.dumps(_graph(level), ensure_ascii=False, separators=(",", ":"))


def hang_leaves(root: GltfNode) -> None:
    """A leaf in a kit's doorway goes under its door, where a game looks for it, in place of a lock's slab."""
    doors = [it for it in root.children if it.kind == "door"]
    spots = np.array([it.matrix[:3, 3] for it in doors])
    for room in (it for it in root.children if it.kind in ROOM_KINDS and doors):
        for parent in room.family():
            for leaf in [it for it in parent.children if it.kind == "door_leaf" != parent.kind]:
                door = doors[int(np.linalg.norm(spots - leaf.matrix[:3, 3], axis=1).argmin())]
                parent.children.remove(leaf)
                door.children = [*(it for it in door.children if it.name != f"{door.name}_leaf"), leaf]


def _facing(spot: Floats, doors: list[GltfNode]) -> Floats:
    """Its y points at the first of the doors."""
    matrix = translation(*spot)
    for x, y, _ in (it.matrix[:3, 3] - spot for it in doors[:1]):
        angle = math.atan2(-x, y)
        matrix[:2, :2] = (math.cos(angle), -math.sin(angle)), (math.sin(angle), math.cos(angle))
    return matrix


def _graph(level: Level) -> dict[str, list[dict[str, Any]]]:
    """With no coordinates, which an engine would not convert."""
    data = level.to_dict()
    return {
        table: [{key: it[key] for key in keys if key in it} for it in data[table]]
        for table, keys in (("rooms", _ROOM_KEYS), ("doors", _DOOR_KEYS))
    }


def copy_extras_as_text(root: GltfNode) -> None:
    """Unity's own JSON reader can only fill fields that it knows."""
    for node in root.family():
        if node.kind not in ("", "piece", "floor", "collider") or node.has_own_properties:
            node.extras = node.extras | {
                "uc_json": json.dumps(node.extras, ensure_ascii=False, sort_keys=True)
            }
