"""Checks a finished dungeon."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import cache

import shapely

from ...common.diagnostics import quote
from ...common.messages import KeyName, Message, Phrase
from ...common.plane import Box, bounds, is_slanted, tidy_ring, transformed, walls
from ..level import Door, Level, PlacedRoom
from ..spec import ROUTED, TRAPDOOR, Connection, Pin, Spec, Template
from ..stretching import is_in_range, outline_at, size_of, template_of
from .corridors import way_faults
from .flow import door_uses, flow_faults
from .heights import collides, height_faults, share_heights


def faults(spec: Spec, level: Level) -> Iterator[str]:
    """Every way in which the level breaks its spec."""
    yield from shape_faults(spec, level)
    if _has_its_rooms(spec, level):
        yield from flow_faults(spec, level)


def _has_its_rooms(spec: Spec, level: Level) -> bool:
    proper = [room.id for room in level.rooms if not room.connects]
    return len({room.id for room in level.rooms}) == len(level.rooms) and sorted(proper) == sorted(spec.rooms)


def shape_faults(spec: Spec, level: Level) -> Iterator[str]:
    """Those of its faults that do not depend on how it is played, which a part of a level has too."""
    rooms = {room.id: room for room in level.rooms}
    if not _has_its_rooms(spec, level):
        yield "the level's rooms are not those of the spec"
        return
    if any(room.template not in spec.templates and not room.form for room in level.rooms):
        yield "a room has an unknown template"
        return
    templates = {room.id: template_of(spec, room) for room in level.rooms if not room.form}
    yield from _template_faults(spec, level, templates)
    yield from _connection_faults(spec, level, rooms)
    uses, are_in_walls = door_uses(spec, level), True
    has_widths = any(it.width for it in spec.connections)
    for door in level.doors:
        width = _asked_width(spec, rooms, door) if has_widths else None
        a, b = door.between
        near = _door_side(rooms[a], templates.get(a), door, uses.get((a, b)), width) if a in rooms else 0
        far = _door_side(rooms[b], templates.get(b), door, uses.get((b, a)), width) if b in rooms else 0
        if near * far != (1 if door.is_trapdoor else -1):
            are_in_walls = False
            yield f"the door between {quote(door.between)} is not where both rooms allow one"
    yield from _spacing_faults(spec, level)
    yield from way_faults(spec, level)
    if are_in_walls:
        yield from height_faults(spec, level)


def _asked_width(spec: Spec, rooms: dict[str, PlacedRoom], door: Door) -> int | None:
    ends = next((own for it in door.between if it in rooms and (own := rooms[it].connects)), door.between)
    return way.width if (way := spec.ways.get(frozenset(ends))) else None


def _breaks(pin: Pin | None, room: PlacedRoom) -> bool:
    return bool(
        pin and (pin.template, pin.transform, pin.offset) != (room.template, room.transform, room.offset)
    )


def _strays(connection: Connection, corridor: PlacedRoom) -> bool:
    if connection.pin and corridor.form == ROUTED:
        return corridor.path not in (connection.pin.path, connection.pin.path[::-1])
    return _breaks(connection.pin, corridor)


def _has_its_size(spec: Spec, room: PlacedRoom, template: Template, pin: Pin | None) -> bool:
    if not room.connects and (own := spec.rooms[room.id].outline):
        return set(template.ring) == set(tidy_ring(own))
    stated = spec.templates[room.template]
    if template is stated and not pin:
        return True
    size = size_of(template.ring)
    if pin and size != (pin.size or size_of(stated.ring)):
        return False
    return template is stated or (
        is_in_range(stated, size) and template.ring == tidy_ring(outline_at(stated, size))
    )


def _template_faults(spec: Spec, level: Level, templates: dict[str, Template]) -> Iterator[str]:
    pins: dict[frozenset[str], Pin] = {frozenset(it.between): it.pin for it in spec.connections if it.pin}
    pins |= {frozenset((name,)): it.pin for name, it in spec.rooms.items() if it.pin}
    templated = [room for room in level.rooms if not room.form]
    for room in templated:
        template = templates[room.id]
        if not _has_its_size(spec, room, template, pins.get(frozenset(room.connects or (room.id,)))):
            yield f"the outline of {quote(room.id)} has a size that it may not have"
        if room.transform not in template.transforms:
            yield f"{quote(room.id)} has a transform that its template does not allow"
            continue
        corners = transformed(template.ring, room.transform, room.offset)
        if list(room.outline) not in (corners, corners[::-1]):
            yield f"the outline of {quote(room.id)} is not that of its template"
        if room.holes or template.holes:
            holes = {frozenset(transformed(it, room.transform, room.offset)) for it in template.hole_rings}
            if set(map(frozenset, room.holes)) != holes:
                yield f"the holes of {quote(room.id)} are not those of its template"
        if not room.connects:
            stated = spec.rooms[room.id]
            if room.floors != range(stated.floor, stated.top + 1):
                yield f"{quote(room.id)} is not on its floors"
            if room.template not in spec.templates_of(stated):
                yield f"{quote(room.id)} has a template that it may not use"
            if _breaks(stated.pin, room):
                yield Message(f"{quote(room.id)} is not where it is ", Phrase.PINNED)
    uses = Counter(room.template for room in templated)
    for name in (name for name, it in spec.templates.items() if uses[name] < it.min_count):
        yield Message(f"{quote(name)} is used fewer than ", KeyName("min_count"), " times")
    for name, count in uses.items():
        if count > (spec.templates[name].max_count or count):
            yield Message(f"{quote(name)} is used more than ", KeyName("max_count"), " times")


def _connection_faults(spec: Spec, level: Level, rooms: dict[str, PlacedRoom]) -> Iterator[str]:
    corridors = {frozenset(room.connects): room for room in level.rooms if room.connects}
    doors = {frozenset(door.between): door for door in level.doors}
    needed, corridor_count = set(), 0
    for connection in spec.connections:
        a, b = ends = connection.between
        beyond = {a: b, b: a}
        forms = (ROUTED,) if spec.is_routed(connection) else spec.stairs_of(connection)
        is_trapdoor = TRAPDOOR in forms
        if not is_trapdoor and (allowed := forms or spec.corridors_of(connection)):
            corridor_count += 1
            corridor = corridors.get(frozenset(ends))
            if (
                not corridor
                or (corridor.form if forms else corridor.template) not in allowed
                or _strays(connection, corridor)
            ):
                yield f"{quote(ends)} lack the corridor that they ask for"
                continue
            beyond = dict.fromkeys(ends, corridor.id)
        for end, other, floor in zip(ends, (b, a), spec.door_floors(connection), strict=True):
            needed.add(pair := frozenset((end, beyond[end])))
            pin, door = spec.rooms[end].pin, doors.get(pair)
            if door and (door.kind, door.is_trapdoor) != (connection.door, is_trapdoor):
                yield f"the door of {quote(end)} to {quote(other)} is of the wrong kind"
            if door and not is_trapdoor and not (door.floor == floor and floor in rooms[beyond[end]].floors):
                yield f"the door of {quote(end)} to {quote(other)} is on the wrong floor"
            if pin and door and other in pin.doors and {door.start, door.end} != set(pin.doors[other]):
                yield Message(
                    f"the door of {quote(end)} to {quote(other)} is not where it is ", Phrase.PINNED
                )
        if rooms[a].template == rooms[b].template and not spec.templates[rooms[a].template].beside_itself:
            yield f"{quote(ends)} share a template that may not be beside itself"
    if needed != doors.keys() or len(doors) != len(level.doors):
        yield "the doors are not one for each end of each connection"
    if len(level.rooms) != len(spec.rooms) + corridor_count:
        yield "the corridors are not one for each connection that has one"


def _door_side(
    room: PlacedRoom, template: Template | None, door: Door, use: str | None, width: int | None
) -> int:
    """Which way the room's wall runs at the door, as 1 or -1; 0 if the room allows no such door."""
    along, across = (1, 0) if door.start[0] == door.end[0] else (0, 1)
    line, low, high = door.start[across], door.start[along], door.end[along]
    if low > high:
        low, high = high, low
    if door.end[across] != line or width not in (None, high - low):
        return 0
    previous = room.outline[-1]
    for corner in room.outline:
        if previous[across] == line == corner[across]:
            first, last = previous[along], corner[along]
            margin = min(low - first, last - high) if first < last else min(low - last, first - high)
            if margin >= 0:
                break
        previous = corner
    else:
        return 0
    if not template:
        return 1 if last > first else -1
    for rule in template.doors:
        if rule.start is None or rule.end is None:
            fits = high - low == (width or rule.width or 1) and margin >= rule.corner_distance
        else:
            a, b = sorted(transformed((rule.start, rule.end), room.transform, room.offset))
            fits = a[across] == line == b[across] and a[along] <= low and high <= b[along]
            fits = fits and high - low == (width or rule.width or b[along] - a[along])
        fits = fits and (door.is_trapdoor or rule.floor in (None, door.floor - room.floor))
        if fits and rule.socket == door.socket and rule.use in ("any", use):
            return 1 if last > first else -1
    return 0


def _spacing_faults(spec: Spec, level: Level) -> Iterator[str]:
    rooms, gap = level.rooms, spec.layout.min_room_distance
    boxes = [bounds(room.outline) for room in rooms]
    if (box := spec.layout.box) and not all(_is_within(it, box) for it in boxes):
        yield "the level is not within its bounds"
    joined = {frozenset(door.between) for door in level.doors} if gap else set()
    floor_of = cache(lambda room: shapely.polygons(rooms[room].outline))
    for i, j, bounds_apart in _pairs_nearer_than(gap, boxes):
        a, b = rooms[i], rooms[j]
        must_keep_off = gap and not a.connects and not b.connects and frozenset((a.id, b.id)) not in joined
        if not ((bounds_apart < 0 or must_keep_off) and share_heights(spec, a, b)):
            continue
        if bounds_apart < 0 and shapely.relate_pattern(floor_of(i), floor_of(j), "2********"):
            yield from [f"{quote(a.id)} and {quote(b.id)} overlap"] * collides(spec, a, b)
        elif must_keep_off:
            # Half a cell less than the gap, so that rooms exactly that far apart do not touch.
            # A miter on a slanted corner would reach too far.
            is_square = not any(map(is_slanted, walls(a.outline)))
            surround = floor_of(i).buffer(gap - 0.5, join_style="mitre" if is_square else "round")
            if surround.intersects(floor_of(j)):
                yield f"{quote(a.id)} and {quote(b.id)} are closer than {gap}"


def _is_within(box: Box, limits: Box) -> bool:
    return limits[0] <= box[0] and limits[1] <= box[1] and box[2] <= limits[2] and box[3] <= limits[3]


def _pairs_nearer_than(gap: int, boxes: list[Box]) -> list[tuple[int, int, int]]:
    """The pairs of boxes that are less far apart, each with its distance. That of an overlap is below 0."""
    from_west = sorted((*box, index) for index, box in enumerate(boxes))
    wests, pairs = [it[0] for it in from_west], []
    for place, (_, south, east, north, one) in enumerate(from_west, 1):
        for x0, y0, _, y1, other in from_west[place : bisect_left(wests, east + gap)]:
            if y0 - north < gap and south - y1 < gap:
                pairs.append((min(one, other), max(one, other), max(x0 - east, y0 - north, south - y1)))
    return sorted(pairs)
