"""Pins that hold rooms, doors and corridors where a level has them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ...common.plane import Point, Segment, untransformed
from ..level import Level, PlacedRoom
from ..spec import CorridorPin, Room, RoomPin, Spec
from ..stretching import size_of


def pinned_size(spec: Spec, room: PlacedRoom) -> Point | None:
    """The size that a pin must name for a room, which is one out of its template's range."""
    if room.form or ((own := spec.rooms.get(room.id)) and own.outline):
        return None
    size = size_of(untransformed(room.outline, room.transform, room.offset))
    return None if size == size_of(spec.templates[room.template].ring) else size


def pin_of(spec: Spec, room: PlacedRoom, doors: Mapping[str, Segment] = {}) -> RoomPin:
    """The pin that holds a room and these of its doors. It keeps the dressing of any earlier pin."""
    before = spec.rooms[room.id].pin
    return RoomPin(
        template=room.template,
        transform=room.transform,
        offset=room.offset,
        size=pinned_size(spec, room),
        doors=doors,
        dressing_seed=before.dressing_seed if before else None,
        **varied_heights(spec, room),
    )


def varied_heights(spec: Spec, room: PlacedRoom) -> dict[str, Any]:
    """The keys that a pin needs, to hold the heights that a seed gave a room."""
    stated, template = spec.rooms.get(room.id, Room()), spec.templates[room.template]
    if not spec.layout.height_variation and not (
        stated.pin and (stated.pin.elevation or stated.pin.ceiling_height)
    ):
        return {}
    has_elevation = stated.elevation is not None or template.elevation is not None
    has_ceiling = (
        stated.ceiling_height or template.ceiling_height or room.ceiling_height == spec.build.wall_height
    )
    return {
        "elevation": None if has_elevation else room.elevation or None,
        "ceiling_height": None if has_ceiling or room.openings else room.ceiling_height or None,
    }


def holds_pins(spec: Spec, level: Level) -> bool:
    """Whether each room of a level that the spec pins is where its pin says."""
    pins = ((it, own.pin) for it in level.rooms if (own := spec.rooms.get(it.id)))
    return all(not pin or (pin.transform, pin.offset) == (it.transform, it.offset) for it, pin in pins)


def doors_toward(level: Level) -> dict[str, dict[str, Segment]]:
    """Each room's doors, by the room that they lead to."""
    corridors = {it.id: it.connects for it in level.rooms if it.connects}
    found: dict[str, dict[str, Segment]] = {it.id: {} for it in level.rooms if not it.connects}
    for door in level.doors:
        for own, beyond in (it for it in (door.between, door.between[::-1]) if it[0] in found):
            other = next(it for it in corridors.get(beyond, (beyond,)) if it != own)
            found[own][other] = door.start, door.end
    return found


def pinned_whole(spec: Spec, level: Level) -> Spec:
    """The spec with every room, door and corridor pinned as this level of it has them."""
    doors, placed = doors_toward(level), {frozenset(it.connects or (it.id,)): it for it in level.rooms}
    rooms = {
        name: replace(it, pin=pin_of(spec, placed[frozenset((name,))], doors[name]))
        for name, it in spec.rooms.items()
    }
    connections = []
    for connection in spec.connections:
        if own := placed.get(frozenset(connection.between)):
            pin = CorridorPin(
                template=own.template,
                transform=own.transform,
                offset=own.offset,
                size=pinned_size(spec, own),
                path=own.path,
                climbs=own.climbs,
                dressing_seed=connection.pin.dressing_seed if connection.pin else None,
            )
            connection = replace(connection, pin=pin)
        connections.append(connection)
    return replace(spec, rooms=rooms, connections=tuple(connections), seed=level.seed)
