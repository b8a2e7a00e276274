"""Keeps the graph in a mesh: a vertex for each room and an edge for each connection.

Their data is in string attributes, which Blender's mesh tools copy whole and never blend, and which the
undo of Edit Mode covers.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import bpy  # Outside Blender, bmesh exists only once bpy is loaded.

# isort: split
import bmesh

from ....generator.common.plane import Point
from ...common.names import joined_tags, split_tags
from ..properties import dungeon_of
from .model import CONNECTION_LOOKS, ROOM_HEIGHTS, Connection, Graph, Pin, Room

# Of one string attribute.
MOST_BYTES = 255
# A list of templates is a bit mask in hexadecimal, which must fit in one.
MOST_TEMPLATE_NUMBERS = 1000
_PIN_VALUES_OF_VERSION_1 = 5

_ROOM_LAYERS = (
    "uc_number",
    "uc_name",
    "uc_role",
    "uc_templates",
    "uc_tags",
    "uc_pin",
    "uc_floors",
    "uc_keys",
    "uc_outline",
    "uc_dressing",
    "uc_heights",
)
_CONNECTION_LAYERS = ("uc_corridors", "uc_corridor_pin", "uc_doors", "uc_way", "uc_lock")


@contextmanager
def opened(obj: bpy.types.Object, write: bool = False) -> Iterator[Any]:
    """Open the object's mesh as a BMesh, in any mode. With `write`, changes are stored afterward."""
    mesh: Any = obj.data
    if mesh.is_editmode:
        yield bmesh.from_edit_mesh(mesh)
        if write:
            bmesh.update_edit_mesh(mesh)
        return
    copy = bmesh.new()
    try:
        copy.from_mesh(mesh)
        yield copy
        if write:
            copy.to_mesh(mesh)
            mesh.update()
    finally:
        copy.free()


def read_graph(obj: bpy.types.Object) -> Graph:
    """Read the graph from an object's mesh, with a number and a name for each new room."""
    with opened(obj) as mesh:
        rooms = {it: _room(it, *texts) for it, texts in _texts(mesh.verts, _ROOM_LAYERS)}
        connections = [_connection(it, rooms, *texts) for it, texts in _texts(mesh.edges, _CONNECTION_LAYERS)]
        graph = Graph(list(rooms.values()), connections)
    graph.settle(dungeon_of(obj).last_room_number)
    return graph


def write_graph(obj: bpy.types.Object, graph: Graph) -> None:
    """Store the data of a graph that was read from this mesh. Its shape and selection stay as they are."""
    with opened(obj, write=True) as mesh:
        rooms, connections = stored_texts(graph)
        _store(mesh.verts, _ROOM_LAYERS, rooms)
        _store(mesh.edges, _CONNECTION_LAYERS, connections)


def stored_texts(graph: Graph) -> tuple[list[tuple[str, ...]], list[tuple[str, ...]]]:
    """The texts of the string attributes, for each room and for each connection."""
    return list(map(_room_texts, graph.rooms)), list(map(_connection_texts, graph.connections))


def is_storable(pin: Pin) -> bool:
    """Whether a pin fits in a string attribute. A routed corridor may have too many bends."""
    return len(_placement_text(pin)) <= MOST_BYTES


def is_outline_storable(outline: Sequence[Point] | None) -> bool:
    """Whether a room's own outline fits in a string attribute. It may have too many corners."""
    return len(_outline_text(outline)) <= MOST_BYTES


def reshape_graph(
    obj: bpy.types.Object, graph: Graph, rooms: Sequence[Room], connections: Sequence[Connection]
) -> None:
    """Gives a graph and the mesh that it was read from these rooms and connections, the new ones last."""
    kept = {*rooms, *connections}
    if not kept.issuperset((*graph.rooms, *graph.connections)):
        with opened(obj, write=True) as mesh:
            for elements, items in ((mesh.edges, graph.connections), (mesh.verts, graph.rooms)):
                for element in [it for it, own in zip(elements, items, strict=True) if own not in kept]:
                    elements.remove(element)
    # Apart from the removing, since a BMesh would put a new element into the gap of an old one.
    with opened(obj, write=True) as mesh:
        vertices = dict(zip(rooms, mesh.verts, strict=False))
        for room in rooms[len(vertices) :]:
            vertices[room] = mesh.verts.new(room.position)
            room.position = tuple(vertices[room].co)
        for connection in connections[len(mesh.edges) :]:
            mesh.edges.new((vertices[connection.a], vertices[connection.b]))
    graph.rooms, graph.connections = list(rooms), list(connections)


def draw_graph(obj: bpy.types.Object, graph: Graph) -> None:
    """Replace all that the mesh holds with this graph."""
    with opened(obj, write=True) as mesh:
        mesh.clear()
        vertices = {room: mesh.verts.new(room.position) for room in graph.rooms}
        for room, vertex in vertices.items():
            room.position = tuple(vertex.co)
        for connection in graph.connections:
            mesh.edges.new((vertices[connection.a], vertices[connection.b]))
    write_graph(obj, graph)


def select_rooms(obj: bpy.types.Object, chosen: list[bool]) -> None:
    """Select the vertices that are true in `chosen`, and the edges between them."""
    with opened(obj, write=True) as mesh:
        mesh.select_history.clear()
        for element in (*mesh.faces, *mesh.edges):
            element.select = False
        for vertex, is_chosen in zip(mesh.verts, chosen, strict=True):
            vertex.select = is_chosen
        mesh.select_flush(True)


def _texts(elements: Any, names: tuple[str, ...]) -> Iterator[tuple[Any, list[str]]]:
    layers = [elements.layers.string.get(name) for name in names]
    return ((it, [it[layer].decode() if layer else "" for layer in layers]) for it in elements)


def _store(elements: Any, names: tuple[str, ...], rows: list[tuple[str, ...]]) -> None:
    for name in set(names).difference(elements.layers.string.keys()):
        elements.layers.string.new(name)
    layers = [elements.layers.string[name] for name in names]
    for element, texts in zip(elements, rows, strict=True):
        for layer, text in zip(layers, texts, strict=True):
            element[layer] = text.encode()


def _room(
    vertex: Any,
    identity: str,
    name: str,
    role: str,
    templates: str,
    tags: str,
    pin: str,
    floors: str,
    keys: str,
    outline: str,
    variant: str,
    heights: str,
) -> Room:
    number, *home = json.loads(identity or "[0]")
    data = (number, name, role, _numbers(templates), split_tags(tags) if tags else (), _placement(pin))
    room = Room(tuple(vertex.co), *data, vertex.select, tuple(home), keys=split_tags(keys) if keys else ())
    room.floor, room.floors = json.loads(floors) if floors else (0, 1)
    room.outline = tuple((x, y) for x, y in json.loads(outline)) if outline else None
    room.dressing_variant = int(variant or 0)
    if heights:
        vars(room).update(_stated(json.loads(heights), ROOM_HEIGHTS))
    return room


def _room_texts(room: Room) -> tuple[str, ...]:
    identity, pin = json.dumps([room.number, *room.position]), _placement_text(room.pin)
    floors = "" if (room.floor, room.floors) == (0, 1) else json.dumps([room.floor, room.floors])
    tags, keys = joined_tags(room.tags), joined_tags(room.keys)
    heights = _stated(vars(room), ROOM_HEIGHTS)
    own = (
        _outline_text(room.outline),
        str(room.dressing_variant or ""),
        json.dumps(heights) if heights else "",
    )
    return identity, room.name, room.role, _mask(room.templates), tags, pin, floors, keys, *own


def _connection(
    edge: Any, rooms: Mapping[Any, Room], corridors: str, pin: str, doors: str, way: str, lock: str
) -> Connection:
    a, b = (rooms[vertex] for vertex in edge.verts)
    ends = {
        number: (tuple(start), tuple(end)) for number, (start, end) in (json.loads(doors) if doors else ())
    }
    connection, more = (
        Connection(a, b, _numbers(corridors), _placement(pin), ends, edge.select, lock=lock),
        json.loads(way) if way else {},
    )
    connection.is_routed, connection.is_secret, connection.stairs = (
        "routed" in more,
        "secret" in more,
        tuple(more.get("stairs", ())),
    )
    if more:
        vars(connection).update(_stated(more, CONNECTION_LOOKS))
    if "one_way" in more:
        # Subdividing leaves an edge between a room and its copy, or between two copies.
        first, last = more["one_way"]
        connection.source = min(
            (a, b), key=lambda it: (it.number == last, it.is_home * (-1 if it.number == first else 1))
        )
    return connection


def _connection_texts(connection: Connection) -> tuple[str, ...]:
    doors = json.dumps(list(connection.doors.items())) if connection.doors else ""
    one_way = [it.number for it in connection.ends] if connection.source else ()
    more = {
        "routed": connection.is_routed,
        "secret": connection.is_secret,
        "stairs": connection.stairs,
        "one_way": one_way,
    } | _stated(vars(connection), CONNECTION_LOOKS)
    way = json.dumps({key: it for key, it in more.items() if it}) if any(more.values()) else ""
    return _mask(connection.corridors), _placement_text(connection.pin), doors, way, connection.lock


def _stated(values: Mapping[str, Any], keys: Sequence[str]) -> dict[str, Any]:
    """Those of these values and the theme that are set. An elevation of 0 is."""
    return {
        key: it for key in (*keys, "theme") if (it := values.get(key)) or (key == "elevation" and it == 0)
    }


def _placement(text: str) -> Pin | None:
    if not text:
        return None
    pin = Pin(*json.loads(text))
    size = pin.size and (pin.size[0], pin.size[1])
    return pin._replace(
        offset=(pin.offset[0], pin.offset[1]),
        size=size,
        path=tuple((x, y) for x, y in pin.path),
        climbs=tuple((start, stop, rise) for start, stop, rise in pin.climbs),
    )


def _placement_text(pin: Pin | None) -> str:
    if not pin:
        return ""
    count = max(number for number, it in enumerate(pin, 1) if it or number == _PIN_VALUES_OF_VERSION_1)
    return json.dumps(pin[:count], separators=(",", ":"))


def _outline_text(outline: Sequence[Point] | None) -> str:
    return json.dumps(outline, separators=(",", ":")) if outline else ""


def _numbers(mask: str) -> frozenset[int] | None:
    if not mask:
        return None
    bits = int(mask, 16)
    return frozenset(number for number in range(bits.bit_length()) if bits >> number & 1)


def _mask(numbers: frozenset[int] | None) -> str:
    return "" if numbers is None else f"{sum(1 << number for number in numbers):x}"
