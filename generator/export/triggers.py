"""Volumes that tell a game which room a player is in."""

from collections.abc import Iterator, Mapping

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ..common.arrays import Floats, moved
from ..common.matrices import scaling, translation
from ..scene.collision.hulls import prism
from ..scene.collision.prisms import convex_parts
from ..scene.nodes import ROOM_KINDS
from ..scene.summary import RoomVolume
from .gltf.tree import UNSEEN, GltfMesh, GltfNode, welded


def add_triggers(
    root: GltfNode, volumes: Mapping[str, RoomVolume], built_at: Mapping[str, Floats], as_boxes: bool
) -> None:
    """Adds convex volumes that fill each room. A box is an empty whose scale is half of its size."""
    rooms = dict(volumes)
    for node in (it for it in root.children if it.kind in ROOM_KINDS and it.extras.get("uc_room") in rooms):
        room = node.extras["uc_room"]
        from_level = np.linalg.inv(built_at.get(room, node.matrix))
        for number, volume in enumerate(_prisms(rooms.pop(room), as_boxes), 1):
            name = f"{node.name}_trigger" + f"_{number}" * (number > 1)
            trigger = node.add(name, "trigger", uc_room=room)
            own = (moved(volume, from_level)).round(4)
            if as_boxes:
                low, high = own.min(axis=(0, 1)), own.max(axis=(0, 1))
                trigger.matrix = node.matrix @ translation(*(low + high) / 2) @ scaling(*(high - low) / 2)
            else:
                trigger.mesh = GltfMesh(name, [welded(own, UNSEEN)])


def _prisms(room: RoomVolume, as_boxes: bool) -> list[Floats]:
    floor = shapely.Polygon(room.outline).difference(
        shapely.union_all(list(map(shapely.Polygon, room.holes)))
    )
    return [
        prism(ring * room.cell_size, bottom, top)
        for area, bottom, top in room.parts or [(floor, room.bottom, room.top)]
        for ring in (_rectangles(area) if as_boxes else convex_parts(area))
    ]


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
