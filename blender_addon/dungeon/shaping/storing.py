"""Writes an edited spec back into the dungeon's graph."""

from bpy.types import Object
from mathutils import Vector

from ....generator import Spec
from ....generator.dungeon.editing.edit import Draft
from ....generator.dungeon.spec import ROUTED
from ...levels.properties import unit_of
from ..graph.from_spec import copy_connection, copy_pins, copy_room, copy_shaping, template_numbers
from ..graph.mesh import reshape_graph
from ..graph.model import Connection, Room
from ..properties import dungeon_of
from ..snapshot import DungeonSnapshot, take_snapshot, with_edited_graph
from ..templates.editing import add_spec_template


def store_edit(obj: Object, snapshot: DungeonSnapshot, before: Spec, found: Draft) -> DungeonSnapshot:
    """Gives the graph what an edit has changed in its spec. Returns the dungeon as it is then."""
    dungeon, spec, graph = dungeon_of(obj), found.spec, snapshot.graph
    for name in spec.templates.keys() - before.templates.keys():
        add_spec_template(obj, name, spec.templates[name])
    numbers = template_numbers(dungeon)
    rooms = {it.name: it for it in graph.rooms if it.name in spec.rooms}
    for name, stated in spec.rooms.items():
        if name not in rooms:
            number = max(dungeon.last_room_number, *(it.number for it in graph.rooms)) + 1
            rooms[name] = Room(_position_of(obj, stated.sketch or (0, 0)), number, name)
            copy_room(stated, rooms[name], numbers)
        elif stated is not before.rooms[name]:
            copy_shaping(stated, rooms[name], numbers)
        if pin := rooms[name].pin:
            rooms[name].pin = pin._replace(yields=name in found.yielding)
    ways = {frozenset(it.between): it for it in spec.connections}
    connections = {
        pair: it for it in graph.connections if (pair := frozenset((it.a.name, it.b.name))) in ways
    }
    held = {name for own in (before, spec) for name, it in own.rooms.items() if it.pin}
    for pair, way in ways.items():
        if pair not in connections:
            connections[pair] = Connection(rooms[way.between[0]], rooms[way.between[1]])
            copy_connection(way, connections[pair], numbers)
        elif way.corridors == (ROUTED,):
            connections[pair].is_routed, connections[pair].corridors = True, None
        if not held.isdisjoint(pair):
            copy_pins(spec, way, connections[pair], numbers)
    reshape_graph(obj, graph, list(rooms.values()), list(connections.values()))
    if spec.templates.keys() == before.templates.keys():
        return with_edited_graph(obj, snapshot)
    return take_snapshot(obj, graph, found.level.seed, as_drawn=True)


def _position_of(obj: Object, sketch: tuple[float, float]) -> tuple[float, float, float]:
    spot = (obj.matrix_world.to_3x3() * unit_of(obj)).inverted_safe() @ Vector((*sketch, 0))
    return spot.x, spot.y, 0
