"""The graph that a spec's rooms and connections stand for, and that of a dungeon's recipe."""

import math
import statistics
import zlib
from collections.abc import Iterable, Mapping

from bpy.types import Object

from ....generator import Level, Spec
from ....generator.common.plane import bounds
from ....generator.dungeon import spec as dungeon_spec
from ....generator.dungeon.spec import ROUTED
from ..properties import Dungeon, dungeon_of
from .mesh import draw_graph, read_graph, stored_texts
from .model import FORM_NUMBERS, Connection, Graph, Pin, Room

Spots = dict[str, tuple[float, float]]

# In cells.
_CONNECTION_LENGTH = 9


def graph_from(spec: Spec, level: Level | None, dungeon: Dungeon) -> Graph:
    """The graph of a spec's rooms and connections. The dungeon must already have the spec's templates."""
    numbers, spots = {it.name: it.number for it in dungeon.templates}, _spots(spec, level)

    def listed(names: Iterable[str] | None) -> frozenset[int] | None:
        return None if names is None else frozenset(numbers[name] for name in names)

    def placement(pin: dungeon_spec.Pin | None, known: Mapping[str, int]) -> Pin | None:
        if not pin or pin.template not in known:
            return None
        return Pin(
            known[pin.template], pin.transform, pin.offset, pin.dressing_seed, getattr(pin, "path", ())
        )

    rooms = {}
    for number, (name, it) in enumerate(spec.rooms.items(), 1):
        pin = placement(it.pin, numbers)
        room = rooms[name] = Room(
            (*spots[name], 0), number, name, it.role, listed(it.templates), it.tags, pin
        )
        room.floor, room.floors, room.keys = it.floor, it.floors, it.keys
    connections = []
    for stated in spec.connections:
        a, b = stated.between
        is_routed = ROUTED in (stated.corridors or ())
        pin = placement(stated.pin, numbers if spec.corridors_of(stated) else FORM_NUMBERS)
        connection = Connection(rooms[a], rooms[b], None if is_routed else listed(stated.corridors), pin)
        connection.is_routed, connection.stairs, connection.lock, connection.is_secret = (
            is_routed,
            stated.stairs,
            stated.lock,
            stated.secret,
        )
        connection.source = rooms[a] if stated.one_way else None
        for end, other in ((a, b), (b, a)):
            if (held := spec.rooms[end].pin) and other in held.doors:
                connection.doors[rooms[end].number] = held.doors[other]
        connections.append(connection)
    return Graph(list(rooms.values()), connections)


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
    return f"{zlib.crc32(repr(stored_texts(graph)).encode()):08x}"


def _spots(spec: Spec, level: Level | None) -> Spots:
    """Where to draw each room, in meters: as sketched, or as in the level, or else on a circle."""
    spots: Spots = {name: room.sketch for name, room in spec.rooms.items() if room.sketch}
    if len(spots) < len(spec.rooms) and level:
        _, south, _, north = bounds([corner for room in level.rooms for corner in room.outline])
        # Each floor north of the one below, so that no room hides another.
        pitch = north - south + _CONNECTION_LENGTH // 2
        boxes = {
            room.id: (bounds(room.outline), room.floor * pitch) for room in level.rooms if not room.connects
        }
        spots = {name: (box[0] + box[2], box[1] + box[3] + 2 * shift) for name, (box, shift) in boxes.items()}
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
