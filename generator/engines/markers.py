"""What a game looks for in a level: where to start and end, the rooms' volumes, and the graph."""

import json
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ..collision.hulls import prism
from ..collision.prisms import convex_parts
from ..geometry.cells import translation
from ..geometry.meshes import Floats
from ..gltf.tree import Entry, Item, Model, welded
from ..grid_level import GridLevel
from ..level import Level, PlacedRoom
from ..scene import KIND
from ..spec.model import Build

UNSEEN = Entry(
    "materials",
    {"name": "Unseen", "alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0]}},
)
ROOM_KINDS = ("room", "corridor")

_ROOM_KEYS = ("id", "kind", "role", "floor", "floors", "depth", "main_path", "keys", "connects")
_DOOR_KEYS = ("between", "floor", "lock", "one_way", "secret")


def add_markers(root: Item, level: Level | GridLevel) -> None:
    items = root.family()
    for item in items[1:]:
        is_bare = not (item.model or item.children or "uc_module" in item.extras)
        if item.light or (is_bare and item.kind in ("", "prop", "piece")):
            item.extras[KIND] = "light" if item.light else "marker"
    anchors = [(parent, it) for parent in items for it in parent.children if it.kind == "anchor"]
    roles = {it.id: it.role.casefold() for it in level.rooms} if isinstance(level, Level) else {}
    kinds = {it.kind for it in items}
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


def _facing(spot: Floats, doors: list[Item]) -> Floats:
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


def add_triggers(
    root: Item, level: Level, build: Build, places: Mapping[str, Floats], as_boxes: bool
) -> None:
    """Convex volumes that fill each room. A box is an empty whose scale is half of its size."""
    rooms = {it.id: it for it in level.rooms}
    for item in (it for it in root.children if it.kind in ROOM_KINDS and it.extras.get("uc_room") in rooms):
        room = rooms.pop(item.extras["uc_room"])
        from_level = np.linalg.inv(places.get(room.id, item.matrix))
        for number, volume in enumerate(_volumes(room, build, as_boxes), 1):
            name = f"{item.name}_trigger" + f"_{number}" * (number > 1)
            trigger = item.add(name, "trigger", uc_room=room.id)
            own = (volume @ from_level[:3, :3].T + from_level[:3, 3]).round(4)
            if as_boxes:
                low, high = own.min(axis=(0, 1)), own.max(axis=(0, 1))
                trigger.matrix = (
                    item.matrix @ translation(*(low + high) / 2) @ np.diag((*(high - low) / 2, 1))
                )
            else:
                trigger.model = Model(name, [welded(own, UNSEEN)])


def _volumes(room: PlacedRoom, build: Build, as_boxes: bool) -> list[Floats]:
    floor = shapely.Polygon(room.outline).difference(
        shapely.union_all(list(map(shapely.Polygon, room.holes)))
    )
    bottom, top = room.floor * build.storey, room.floors[-1] * build.storey + build.wall_height
    rings = _rectangles(floor) if as_boxes else convex_parts(floor)
    return [prism(ring * round(build.cell_size, 3), bottom, top) for ring in rings]


def _rectangles(floor: BaseGeometry) -> Iterator[Floats]:
    """Rows of cells, joined while they are alike. A slanted wall becomes steps."""
    west, south, east, north = map(int, floor.bounds)
    begun: dict[tuple[float, float], int] = {}
    for y in range(south, north + 1):
        row = shapely.get_parts(floor.intersection(shapely.LineString([(west, y + 0.5), (east, y + 0.5)])))
        spans = [(it.bounds[0], it.bounds[2]) for it in row if it.length]
        for left, right in [it for it in begun if it not in spans]:
            first = begun.pop((left, right))
            yield np.array(((left, first), (right, first), (right, y), (left, y)))
        begun = dict.fromkeys(spans, y) | begun
