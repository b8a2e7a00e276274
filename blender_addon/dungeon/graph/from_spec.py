"""The graph that a spec's rooms and connections stand for, and that of a dungeon's recipe."""

import math
import statistics
import zlib
from collections.abc import Iterable, Mapping

import numpy as np
from bpy.types import Object

from ....generator import Level, Spec
from ....generator.dungeon import spec as dungeon_spec
from ....generator.dungeon.spec import ROUTED
from ..properties import Dungeon, dungeon_of
from .mesh import draw_graph, read_graph, stored_texts
from .model import CONNECTION_LOOKS, FORM_NUMBERS, ROOM_HEIGHTS, Connection, Graph, Pin, Room

Spots = dict[str, tuple[float, float]]

# In cells.
_CONNECTION_LENGTH = 9
_TEXTS_OF_VERSION_1 = 8
# A larger graph is read from close by in any case.
_MOST_SPREAD, _SPREADING_ROUNDS = 200, 30


def graph_from(spec: Spec, level: Level | None, dungeon: Dungeon) -> Graph:
    """The graph of a spec's rooms and connections. The dungeon must already have the spec's templates."""
    numbers, spots, rooms = template_numbers(dungeon), _spots(spec, level), {}
    for number, (name, stated) in enumerate(spec.rooms.items(), 1):
        rooms[name] = Room((*spots[name], 0), number, name)
        copy_room(stated, rooms[name], numbers)
        rooms[name].theme = dungeon.number_of_theme(stated.theme)
    connections = [Connection(rooms[it.between[0]], rooms[it.between[1]]) for it in spec.connections]
    for way, connection in zip(spec.connections, connections, strict=True):
        copy_connection(way, connection, numbers)
        copy_pins(spec, way, connection, numbers)
        connection.theme = dungeon.number_of_theme(way.theme)
    return Graph(list(rooms.values()), connections)


def template_numbers(dungeon: Dungeon) -> dict[str, int]:
    """The number of each of a dungeon's templates, by its name."""
    return {it.name: it.number for it in dungeon.templates}


def copy_room(stated: dungeon_spec.Room, room: Room, numbers: Mapping[str, int]) -> None:
    """Gives a room of the graph all that a spec says about it."""
    room.role, room.templates, room.tags = stated.role, _listed(stated.templates, numbers), stated.tags
    room.floor, room.floors, room.keys = stated.floor, stated.floors, stated.keys
    copy_shaping(stated, room, numbers)


def copy_shaping(stated: dungeon_spec.Room, room: Room, numbers: Mapping[str, int]) -> None:
    """Gives a room of the graph the pin, outline, heights and dressing that a spec says it has."""
    room.pin, room.outline = _placement(stated.pin, numbers), stated.outline
    vars(room).update({key: getattr(stated, key) for key in ("dressing_variant", *ROOM_HEIGHTS)})


def copy_connection(
    stated: dungeon_spec.Connection, connection: Connection, numbers: Mapping[str, int]
) -> None:
    """Gives a new connection of the graph all that a spec says about it, but for its pins."""
    connection.is_routed = ROUTED in (stated.corridors or ())
    connection.corridors = None if connection.is_routed else _listed(stated.corridors, numbers)
    connection.stairs, connection.lock, connection.is_secret = stated.stairs, stated.lock, stated.secret
    connection.source = connection.a if stated.one_way else None
    vars(connection).update({key: getattr(stated, key) for key in CONNECTION_LOOKS})


def copy_pins(
    spec: Spec, stated: dungeon_spec.Connection, connection: Connection, numbers: Mapping[str, int]
) -> None:
    """Gives a connection of the graph the pins of its corridor and of its two doors."""
    connection.pin = _placement(stated.pin, numbers if spec.corridors_of(stated) else FORM_NUMBERS)
    connection.doors = {
        end.number: held.doors[other.name]
        for end, other in (connection.ends, connection.ends[::-1])
        if (held := spec.rooms[end.name].pin) and other.name in held.doors
    }


def _listed(names: Iterable[str] | None, numbers: Mapping[str, int]) -> frozenset[int] | None:
    return None if names is None else frozenset(numbers[name] for name in names)


def _placement(pin: dungeon_spec.Pin | None, numbers: Mapping[str, int]) -> Pin | None:
    if not pin or pin.template not in numbers:
        return None
    own = {
        key: getattr(pin, key)
        for key in ("path", "elevation", "ceiling_height", "climbs")
        if hasattr(pin, key)
    }
    return Pin(numbers[pin.template], pin.transform, pin.offset, pin.dressing_seed, size=pin.size, **own)


def follows_recipe(obj: Object, graph: Graph) -> bool:
    """Whether the graph is still as its recipe drew it.

    Any edit to a recipe's graph makes it the artist's own, so a new seed cannot draw over one.
    """
    return bool(drawn := dungeon_of(obj).recipe_graph) and drawn == _checksum(graph)


def draw_recipe_graph(obj: Object, graph: Graph) -> None:
    """Draw a recipe's graph into the mesh, and remember that it is unedited."""
    draw_graph(obj, graph)
    dungeon_of(obj).recipe_graph = _checksum(read_graph(obj))


def _checksum(graph: Graph) -> str:
    rooms, connections = stored_texts(graph)
    # Files of version 1 hold this sum, so the texts that they lack count only where they are set.
    rooms = [it if any(it[_TEXTS_OF_VERSION_1:]) else it[:_TEXTS_OF_VERSION_1] for it in rooms]
    return f"{zlib.crc32(repr((rooms, connections)).encode()):08x}"


def _spots(spec: Spec, level: Level | None) -> Spots:
    """Where to draw each room, in meters: as sketched, or as in the level, or else on a circle."""
    spots: Spots = {name: room.sketch for name, room in spec.rooms.items() if room.sketch}
    if len(spots) < len(spec.rooms) and level:
        spots = _spread(_as_in(level))
    elif len(spots) < len(spec.rooms):
        step = math.tau / len(spec.rooms)
        spots = {
            name: (math.cos(index * step), math.sin(index * step)) for index, name in enumerate(spec.rooms)
        }
    lengths = [math.dist(*(spots[end] for end in it.between)) for it in spec.connections]
    typical = statistics.median([it for it in lengths if it > 1e-30] or [1])
    # A power of two loses no digit, so the sketch guides the layout exactly as it did.
    scale = 2.0 ** round(math.log2(_CONNECTION_LENGTH * spec.build.cell_size / typical))
    return {name: (x * scale, y * scale) for name, (x, y) in spots.items()}


def _as_in(level: Level) -> Spots:
    """Twice the middle of each room, with each floor north of the one below so that no room hides another."""
    rooms, spots, top = [it for it in level.rooms if not it.connects], Spots(), 0
    for floor in sorted({it.floor for it in rooms}):
        own = {it.id: it.box for it in rooms if it.floor == floor}
        shift = top - min(box[1] + box[3] for box in own.values())
        spots |= {name: (box[0] + box[2], box[1] + box[3] + shift) for name, box in own.items()}
        top = round(max(y for _, y in spots.values())) + 2 * _CONNECTION_LENGTH
    return spots


def _spread(spots: Spots) -> Spots:
    """Pushes apart the spots that are too close for their names to be read in a view of the whole graph."""
    if len(spots) > _MOST_SPREAD:
        return spots
    points = np.array(list(spots.values()), float)
    least = 0.75 * math.sqrt(np.prod(np.ptp(points, axis=0) + 1) / len(points))
    for _ in range(_SPREADING_ROUNDS):
        apart = points[:, None] - points
        distances = np.linalg.norm(apart, axis=2, keepdims=True) + 1e-9
        points += (apart / distances * np.maximum(least - distances, 0)).sum(axis=1) / 4
    return {name: (x, y) for name, (x, y) in zip(spots, points.round().tolist(), strict=True)}
