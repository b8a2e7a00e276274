"""Edits that add or remove rooms and connections. Each raises `GenerationError` for nonsense."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import shapely

from ...common.diagnostics import listed, quote, refusal
from ...common.plane import Box, bounds, box_ring, length
from ..door_rules import door_capacity, stretches_of
from ..level import PlacedRoom
from ..spec import CAVE, ROUTED, Connection, DoorRule, Room, RoomPin, Spec, Template
from ..stretching import size_of, stretched, template_of
from .edit import Attempt, Draft, with_rooms
from .shaping import refuse_doorless

# What a dungeon with no rectangle among its templates gets, for the rooms that are drawn.
_DRAWN = "Drawn"


def draw_room(draft: Draft, name: str, box: Box, floor: int) -> list[Attempt]:
    """Adds a rectangular room, and connects it to the nearest."""
    box = bounds((box[:2], box[2:]))
    area, ring = shapely.box(*box), box_ring((0, 0, box[2] - box[0], box[3] - box[1]))
    if not area.area:
        raise refusal("The room has no floor yet.", "Drag it wider.", "bad-outline")
    beside = _nearest(draft, box, floor)
    spec, template = _with_rectangle(draft, beside, ring)
    refuse_doorless(spec.templates[template], ring)
    pin = RoomPin(template=template, offset=box[:2], transform="identity")
    is_listed = template in spec.templates_of(Room()) and spec.templates[template].weight
    room = Room(
        floor=floor,
        elevation=(beside.floor == floor and beside.elevation) or None,
        templates=None if is_listed else (template,),
        outline=None if ring == spec.templates[template].ring else ring,
        pin=pin,
        sketch=_sketch_beside(draft, beside, box),
    )
    gap = area.distance(shapely.Polygon(beside.outline))
    return _joined(
        draft, with_rooms(spec, {name: room}), [Connection(between=(beside.id, name))], gap, [name]
    )


def connect(draft: Draft, first: str, second: str) -> list[Attempt]:
    """Connects two rooms, by whichever kind of way lets all rooms stay."""
    if any({first, second} == set(it.between) for it in draft.spec.connections):
        raise refusal(
            f"{listed((first, second))} are connected already.", "Pick another room.", "bad-connection"
        )
    gap = shapely.Polygon(draft.rooms[first].outline).distance(shapely.Polygon(draft.rooms[second].outline))
    return _joined(draft, draft.spec, [Connection(between=(first, second))], gap)


def disconnect(draft: Draft, first: str, second: str) -> list[Attempt]:
    """Removes the connection between two rooms."""
    if not any({first, second} == set(it.between) for it in draft.spec.connections):
        raise refusal(f"{listed((first, second))} are not connected.", "Pick another room.", "bad-connection")
    return [Attempt(_without(draft.spec, (), {first, second}))]


def delete_rooms(draft: Draft, names: Collection[str]) -> list[Attempt]:
    """Removes some rooms. If the dungeon would fall apart, their neighbors are connected in their place."""
    import networkx as nx

    spec = _without(draft.spec, names, set())
    parts: Any = nx.utils.UnionFind()
    for connection in spec.connections:
        parts.union(*connection.between)
    lost = [it for it in draft.spec.connections if len(set(it.between).intersection(names)) == 1]
    ends = [(next(end for end in it.between if end not in names), it) for it in lost]
    bridges = []
    # The shallowest first, so that a lock still stands before what it guarded.
    ends.sort(key=lambda it: draft.rooms[it[0]].depth or 0)
    for end, connection in ends[1:]:
        if parts[end] != parts[(hub := ends[0][0])]:
            parts.union(end, hub)
            bridges.append(_bridge(hub, ends[0][1], end, connection))
    return _joined(draft, spec, bridges, None) if bridges else [Attempt(spec)]


def _bridge(first: str, way_in: Connection, last: str, way_out: Connection) -> Connection:
    """The one connection that stands for the way from a room through deleted ones to another."""
    if len(locks := {way_in.lock, way_out.lock} - {""}) > 1:
        message = f"The way from {quote(first)} to {quote(last)} would need the keys {listed(sorted(locks))}."
        raise refusal(
            message, "One connection takes one key, so first take one of the locks off.", "bad-connection"
        )
    ways = (way_in, way_in.between[0] == first), (way_out, way_out.between[1] == last)
    directions = {is_forward for way, is_forward in ways if way.one_way}
    return Connection(
        between=(last, first) if directions == {False} else (first, last),
        one_way=len(directions) == 1,
        lock="".join(locks),
        secret=way_in.secret or way_out.secret,
        stairs=way_in.stairs or way_out.stairs,
        door=way_in.door or way_out.door,
    )


def _without(spec: Spec, names: Collection[str], pair: set[str]) -> Spec:
    """The spec without these rooms, the connection of this pair, and the pinned doors of either."""
    rooms = {name: it for name, it in spec.rooms.items() if name not in names}
    for name, room in rooms.items():
        if room.pin:
            doors = {
                other: it for other, it in room.pin.doors.items() if other in rooms and {name, other} != pair
            }
            rooms[name] = (
                replace(room, pin=replace(room.pin, doors=doors)) if doors != room.pin.doors else room
            )
    kept = (it for it in spec.connections if rooms.keys() >= set(it.between) != pair)
    return replace(spec, rooms=rooms, connections=tuple(kept))


def _joined(
    draft: Draft, spec: Spec, new: list[Connection], gap: float | None, shaped: Collection[str] = ()
) -> list[Attempt]:
    """Attempts to add connections across a gap: first those that move no room, and last a route that may."""

    def attempt(corridors: tuple[str, ...] | None, moves: bool) -> Attempt:
        added = (replace(it, corridors=None if corridors == usual else corridors) for it in new)
        is_still = None if moves else lambda found: not found.moved_since(draft)
        return Attempt(replace(spec, connections=(*spec.connections, *added)), shaped, good_enough=is_still)

    usual, routed = spec.layout.corridors, (ROUTED,)
    longest = max((max(size_of(spec.templates[it].ring)) for it in usual if it != ROUTED), default=0)
    fitting = [()] if gap == 0 else [usual] if gap and gap <= longest else []
    gentle = [attempt(it, moves=False) for it in (*fitting, *[routed] * (usual != routed))]
    return [*gentle, *(attempt(it, moves=True) for it in dict.fromkeys((usual, routed)))]


def _nearest(draft: Draft, box: Box, floor: int) -> PlacedRoom:
    """The room that is nearest to a box, among those on its floor that have a door to spare."""

    def box_gap(room: PlacedRoom) -> tuple[bool, int]:
        west, south, east, north = room.box
        gap = max(west - box[2], box[0] - east, 0) + max(south - box[3], box[1] - north, 0)
        return floor not in room.floors, gap

    def rank(room: PlacedRoom) -> tuple[bool, bool, float, float]:
        own, area = shapely.Polygon(room.outline), shapely.box(*box)
        doors = sum(room.id in it.between for it in draft.level.doors)
        is_full = doors >= door_capacity(stretches_of(template_of(draft.spec, room)))
        return floor not in room.floors, is_full, own.distance(area), -own.intersection(area).length

    return min(sorted((it for it in draft.level.rooms if not it.connects), key=box_gap)[:8], key=rank)


def _with_rectangle(draft: Draft, beside: PlacedRoom, ring: Sequence[tuple[int, int]]) -> tuple[Spec, str]:
    """The plainest template that can be stretched to a rectangle and meet a room's doors. It may be new."""
    spec, own = draft.spec, stretches_of(draft.spec.templates[beside.template])
    kinds, corridors = {(it.width, it.socket) for it in own}, {*spec.layout.corridors}
    corridors.update(name for it in spec.connections for name in it.corridors or ())
    for name, template in sorted(spec.templates.items(), key=lambda it: -it[1].weight):
        is_plain = not (
            template.holes or template.obstacles or template.max_count or template.tags or template.platforms
        )
        is_plain = is_plain and template.style != CAVE
        is_free = template.blockout and template.beside_itself and "identity" in template.transforms
        rules = [it for it in template.doors if it.start is None and (it.width or 1, it.socket) in kinds]
        if is_plain and is_free and rules and name not in corridors and stretched(template, ring):
            return spec, name
    name = next(it for n in range(len(spec.templates) + 1) if (it := _DRAWN + "+" * n) not in spec.templates)
    doors = tuple(DoorRule(width=width, socket=socket, corner_distance=0) for width, socket in sorted(kinds))
    side = 2 + max(width for width, _ in kinds)
    template = Template(size=(side, side), weight=0, doors=doors)
    return replace(spec, templates={**spec.templates, name: template}), name


def _sketch_beside(draft: Draft, beside: PlacedRoom, box: Box) -> tuple[float, float] | None:
    """A place in the sketch, about one connection away from a room's, in the direction of the box."""
    spec = draft.spec
    if not (start := spec.rooms[beside.id].sketch):
        return None
    sketches = [it.sketch for it in spec.rooms.values() if it.sketch]
    gaps = sorted(filter(None, (shapely.Point(start).distance(shapely.Point(it)) for it in sketches)))
    own = beside.box
    heading = complex(*(box[it] + box[it + 2] - own[it] - own[it + 2] for it in (0, 1))) or 1
    step = heading / abs(heading) * (gaps[0] if gaps else 2 * spec.build.cell * length((box[:2], box[2:])))
    # Of the directions around that one, the first that is clear of the other rooms.
    spots = [complex(*start) + step * 1j ** (it / 2) * 0.8 for it in (0, 1, -1, 2, -2, 3, -3, 4)]
    spot = max(spots, key=lambda it: min(abs(step) * 0.6, *(abs(it - complex(*other)) for other in sketches)))
    return spot.real, spot.imag
