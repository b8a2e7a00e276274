"""Describes a level as nodes: one for each room with its mesh and anchor, and a marker for each door."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import shapely
from numpy.typing import NDArray

from ..level import Door, Level, PlacedRoom
from ..palette import CORRIDOR
from ..plane import NORMALS, length, lies_on, outward_side, quarter_turns, transformed, walls
from ..scene import Mesh, Node, NodeKind, make_names_unique
from ..spec.model import Spec
from .anchor import open_spot
from .meshes import Faces, meshes_by_owner
from .regions import Outline, cut_plan
from .solid import skin_of, surface_materials


def cell_meters(spec: Spec) -> float:
    """The cell size as it is built, to the millimeter."""
    return round(spec.build.cell_size, 3)


def surroundings(level: Level, room: PlacedRoom) -> list[Outline]:
    """What `describe` must be told in order to build other levels around this room's present mesh."""
    floor = shapely.Polygon(room.outline)
    return [other.outline for other in level.rooms if floor.intersects(shapely.Polygon(other.outline))]


def describe(
    spec: Spec, level: Level, kept: Mapping[str, Sequence[Outline]] | None = None, with_meshes: bool = True
) -> list[Node]:
    """The level's nodes. A room in `kept` has a mesh already, and gets only the infill that this lacks."""
    kept, cell, rooms = kept or {}, cell_meters(spec), level.rooms
    spots = {name: open_spot(spec.templates[name].ring) for name in {room.template for room in rooms}}
    nodes = [_room_node(room, spots[room.template], cell) for room in rooms]
    has_blockout = [spec.templates[room.template].blockout for room in rooms]
    if with_meshes and any(has_blockout):
        regions = cut_plan(
            [room.outline for room in rooms],
            has_blockout,
            level.doors,
            {index: kept[room.id] for index, room in enumerate(rooms) if room.id in kept},
            round(cell * 1000),
            round(spec.build.wall_thickness * 500),
        )
        skin = skin_of(regions, spec.build)
        for index, mesh in _meshes(skin.vertices, skin.body, rooms, nodes):
            if rooms[index].id in kept:
                nodes[index].children.append(_part(nodes[index], "infill", mesh))
            else:
                nodes[index].mesh = mesh
        if skin.ceilings:
            ceilings = skin.ceilings._replace(built=np.zeros_like(skin.ceilings.built))
            for index, mesh in _meshes(skin.vertices, ceilings, rooms, nodes):
                nodes[index].children.append(_part(nodes[index], "ceiling", mesh))
    by_id = {room.id: room for room in rooms}
    nodes += [_door_node(spec, door, by_id) for door in level.doors]
    make_names_unique(nodes)
    return nodes


def _room_node(room: PlacedRoom, spot: tuple[float, float], cell: float) -> Node:
    ((x, y),) = transformed([spot], room.transform, room.offset)
    node = Node(
        room.id,
        room.kind,
        room.connects or (room.id,),
        (x * cell, y * cell, 0),
        quarter_turns(room.transform),
    )
    node.extras = {"uc_room": room.id, "uc_template": room.template, "uc_transform": room.transform}
    if room.role:
        node.extras["uc_role"] = room.role
    node.children.append(_part(node, "anchor"))
    return node


def _part(room: Node, kind: NodeKind, mesh: Mesh | None = None) -> Node:
    return Node(f"{room.name}_{kind}", kind, room.rooms, mesh=mesh, extras={"uc_room": room.name})


def _door_node(spec: Spec, door: Door, rooms: Mapping[str, PlacedRoom]) -> Node:
    """On the threshold, with +y pointing out of the room that the door is named for."""
    room, beyond = sorted((rooms[name] for name in door.between), key=lambda room: room.kind == "corridor")
    target = next(name for name in beyond.connects or (beyond.id,) if name != room.id)
    span, cell = (door.start, door.end), cell_meters(spec)
    side = next(outward_side(wall) for wall in walls(room.outline) if lies_on(span, wall))
    position = ((door.start[0] + door.end[0]) / 2 * cell, (door.start[1] + door.end[1]) / 2 * cell, 0)
    extras: dict[str, str | float] = {
        "uc_from": room.id,
        "uc_to": beyond.id,
        "uc_width": round(length(span) * cell - spec.build.wall_thickness, 3),
        "uc_height": spec.build.door_height,
    }
    if door.socket:
        extras["uc_socket"] = door.socket
    name = f"door_{room.id}_to_{target}"
    return Node(name, "door", (room.id, target), position, (side - 1) % len(NORMALS), extras=extras)


def _meshes(
    vertices: NDArray[np.float64], faces: Faces, rooms: Sequence[PlacedRoom], nodes: Sequence[Node]
) -> Iterator[tuple[int, Mesh]]:
    materials = [surface_materials(CORRIDOR if room.connects else room.role.casefold()) for room in rooms]
    return meshes_by_owner(vertices, faces, nodes, materials)
