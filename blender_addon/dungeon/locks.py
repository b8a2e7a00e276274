"""Locks rooms where they stand. A room that the artist has moved or turned is locked at its new place."""

import math
from collections.abc import Collection

from mathutils import Matrix

from ...generator.common.plane import (
    ROTATIONS,
    transformed,
)
from ...generator.dungeon.editing.moves import Move
from ...generator.dungeon.spec import MAX_FLOOR, Build
from ..sync.edits.survey import Survey
from ..sync.records import Numbers, Record, room_key
from .building.stored_level import StoredDungeon
from .graph.mesh import is_storable
from .graph.model import FORM_NUMBERS, Graph, Pin


def locked_owners(graph: Graph) -> set[Numbers]:
    """The numbers of the rooms and corridors that are locked."""
    rooms: set[Numbers] = {(room.number,) for room in graph.rooms if room.pin}
    return rooms | {connection.numbers for connection in graph.connections if connection.pin}


def lock(graph: Graph, numbers: Collection[int], built: StoredDungeon, survey: Survey) -> int:
    """Pin these rooms with their doors, and their corridors to other locked rooms. Returns how many."""
    placed = built.by_numbers()
    moves = {owner: move_of(survey.records.get(room_key(owner)), built) for owner in placed}
    doors = {frozenset(door.between): door for door in built.level.doors}

    def placement(owner: Numbers, before: Pin | None) -> Pin:
        room = placed[owner]
        moved, kept = moves[owner].of_room(room), before.dressing_seed if before else None
        size = built.sizes.get(room.id)
        template = (FORM_NUMBERS if room.form else built.templates)[room.template]
        seed = built.dressing_seed if kept is None else kept
        return Pin(
            template,
            moved.transform,
            moved.offset,
            seed,
            moved.path,
            (size[0], size[1]) if size else None,
            climbs=room.climbs,
            **built.varied.get(room.id, {}),
        )

    rooms = [room for room in graph.rooms if room.number in numbers and (room.number,) in placed]
    for room in rooms:
        room.pin = placement((room.number,), room.pin)
        if floors := moves[room.number,].floors:
            room.floor = min(max(placed[room.number,].floor + floors, -MAX_FLOOR), MAX_FLOOR)
    for connection in graph.connections:
        ends = [end for end in (connection.a, connection.b) if end in rooms]
        for end in ends:
            beyond = placed.get(connection.numbers) or placed.get((sum(connection.numbers) - end.number,))
            if beyond and (door := doors.get(frozenset((placed[end.number,].id, beyond.id)))):
                start, stop = moves[end.number,].of((door.start, door.end))
                connection.doors[end.number] = start, stop
        if ends and connection.a.pin and connection.b.pin and connection.numbers in placed:
            together = {
                moves[owner] for owner in (connection.numbers, (connection.a.number,), (connection.b.number,))
            }
            connection.pin = placement(connection.numbers, connection.pin) if len(together) == 1 else None
            connection.pin = connection.pin if connection.pin and is_storable(connection.pin) else None
    return len(rooms)


def unlock(graph: Graph, numbers: Collection[int]) -> None:
    """Unlocks these rooms, and the corridors that were locked with them."""
    for room in graph.rooms:
        if room.number in numbers:
            room.pin = None
    graph.drop_stale_pins()


def move_of(record: Record | None, built: StoredDungeon) -> Move:
    """How the artist has moved a room, to the nearest quarter turn, whole cell and floor."""
    if not record or not record.place or not record.is_moved:
        return Move()
    pivot = record.pivot or Matrix()
    now, before = record.place @ pivot, record.placed @ pivot
    turns = round((now.to_euler().z - before.to_euler().z) / (math.pi / 2)) % 4
    ((x, y),) = transformed([(before.translation.x, before.translation.y)], ROTATIONS[turns])
    shift = round((now.translation.x - x) / built.cell), round((now.translation.y - y) / built.cell)
    return Move(
        turns, shift, round((now.translation.z - before.translation.z) / Build(**built.build).floor_height)
    )
