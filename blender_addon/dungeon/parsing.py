"""Parses a dungeon's spec data. Rooms and connections that are as they were last time are not read again."""

from dataclasses import replace
from typing import Any

from ...generator import GenerationError, Spec
from ...generator.api import parse_dungeon
from ...generator.dungeon.spec import MAX_ROOMS, Connection, Room

# By a room's name or a connection's two: the data that was last read, and what it gave.
_rooms: dict[str, tuple[Any, Room]] = {}
_connections: dict[tuple[str, ...], tuple[Any, Connection]] = {}


def parsed(data: dict[str, Any]) -> Spec:
    """The same as `parse_dungeon`, and much quicker after a small edit of a large graph."""
    rooms, connections = data.get("rooms"), {tuple(it["between"]): it for it in data.get("connections", ())}
    if not rooms or len(rooms) > MAX_ROOMS or len(connections) > 3 * MAX_ROOMS:
        return parse_dungeon(data)
    new_rooms = {name: it for name, it in rooms.items() if _rooms.get(name, (None,))[0] != it}
    new_ways = {ends: it for ends, it in connections.items() if _connections.get(ends, (None,))[0] != it}
    try:
        part = parse_dungeon(data | {"rooms": new_rooms, "connections": list(new_ways.values())})
    except GenerationError:
        return parse_dungeon(data)
    # Reading may change how a name is encoded.
    if list(part.rooms) != list(new_rooms):
        return parse_dungeon(data)
    for known, stated, new, read in (
        (_rooms, rooms, new_rooms, part.rooms.values()),
        (_connections, connections, new_ways, part.connections),
    ):
        _remember(known, stated, dict(zip(new, zip(new.values(), read, strict=True), strict=True)))
    ways = tuple(_connections[it][1] for it in connections)
    return replace(part, rooms={it: _rooms[it][1] for it in rooms}, connections=ways)


def _remember(known: dict[Any, Any], stated: dict[Any, Any], new: dict[Any, Any]) -> None:
    for key in known.keys() - stated.keys():
        del known[key]
    known.update(new)
