"""Edits that move a room, a wall, a door or a ceiling. Each raises `GenerationError` for nonsense."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import shapely

from ...common.diagnostics import quote, refusal
from ...common.plane import (
    NORMALS,
    Point,
    Segment,
    is_slanted,
    length,
    lies_on,
    outward_side,
    tidy_ring,
    transformed,
    untransformed,
    walls,
)
from ..clearance import passable_stretches
from ..door_rules import stretches_of
from ..level import PlacedRoom
from ..spec import MAX_HEIGHT, ROUTED, Room, Spec, Template
from ..stretching import matched, stretched, template_of, with_wall_moved
from .edit import Attempt, Draft, with_free_corridors, with_rooms
from .moves import Move
from .pinning import pin_of


def move_rooms(draft: Draft, names: Collection[str], shift: Point, turns: int = 0) -> list[Attempt]:
    """Shifts some rooms by whole cells, and turns them about their middle. Pinned doors go along."""
    spec, rooms = draft.spec, {}
    move = Move.about((corner for it in names for corner in draft.rooms[it].outline), turns, shift)
    for name in names:
        placed, before = move.of_room(draft.rooms[name]), spec.rooms[name]
        if placed.transform not in spec.templates[placed.template].transforms:
            message = f"{quote(name)} has the template {quote(placed.template)}, which may not turn that way."
            raise refusal(message, "Allow the template more turns.", "bad-pin")
        doors = {other: move.of_door(it) for other, it in _pinned_doors(spec, name).items()}
        rooms[name] = replace(before, pin=pin_of(spec, placed, doors))
    spec = with_free_corridors(with_rooms(spec, rooms), lambda it: not rooms.keys().isdisjoint(it.between))
    # What lies between two of them moves with them.
    inner = {it.id for it in draft.level.rooms if it.connects and rooms.keys() >= set(it.connects)}
    placed_rooms = tuple(move.of_room(it) if it.id in inner else it for it in draft.level.rooms)
    level_doors = list(draft.level.doors)
    for index, door in enumerate(level_doors if len(rooms) > 1 else ()):
        if all(it in inner or it in rooms for it in door.between):
            start, end = move.of_door((door.start, door.end))
            level_doors[index] = replace(door, start=start, end=end)
    return [Attempt(spec, names, replace(draft.level, rooms=placed_rooms, doors=tuple(level_doors)))]


def move_wall(draft: Draft, name: str, wall: int, cells: int) -> list[Attempt]:
    """Moves one wall of a room outward. Walls are numbered as they follow in the level's outline."""
    spec, placed = draft.spec, draft.rooms[name]
    template, own = spec.templates[placed.template], list(walls(placed.outline))
    if wall >= len(own) or is_slanted(own[wall]):
        raise refusal(f"{quote(name)} has no such wall along x or y.", "Pick another wall.")
    outline = with_wall_moved(placed.outline, wall, cells)
    ring = tuple(untransformed(outline, placed.transform, placed.offset))
    if matched(placed.outline, outline) != outline:
        raise refusal(f"That wall of {quote(name)} would meet another.", "Move it less far.", "bad-outline")
    refuse_doorless(template, ring)
    if template.obstacles:
        lost = shapely.Polygon(template_of(spec, placed).ring).difference(
            shapely.make_valid(shapely.Polygon(ring))
        )
        if lost.intersection(template.obstacles).area:
            message = f"That wall would cut through the props of {quote(placed.template)}."
            raise refusal(message, "Move it less far.", "bad-outline")
    dx, dy = NORMALS[outward_side(own[wall])]
    along, doors = Move(0, (dx * cells, dy * cells)), {}
    for other, door in _pinned_doors(spec, name).items():
        door = along.of_door(door) if lies_on(door, own[wall]) else door
        if door in door_spots(spec, replace(placed, outline=outline), other, length(door)):
            doors[other] = door
    room = replace(
        spec.rooms[name],
        outline=None if tidy_ring(ring) == template.ring else tidy_ring(ring),
        pin=replace(pin_of(spec, placed, doors), size=None),
    )
    return [
        Attempt(with_free_corridors(with_rooms(spec, {name: room}), lambda it: name in it.between), [name])
    ]


def move_door(draft: Draft, name: str, other: str, door: Segment) -> list[Attempt]:
    """Puts a room's door to another room on a stretch of its walls."""
    spec, beyond = draft.spec, draft.spec.rooms[other]
    pin = pin_of(spec, draft.rooms[name], _pinned_doors(spec, name) | {other: door})
    rooms = {name: replace(spec.rooms[name], pin=pin)}
    if beyond.pin and not any(set(it.connects or ()) == {name, other} for it in draft.level.rooms):
        # The two rooms share this door.
        doors = {key: it for key, it in beyond.pin.doors.items() if key != name}
        rooms[other] = replace(beyond, pin=replace(beyond.pin, doors=doors))
    spec = with_free_corridors(with_rooms(spec, rooms), lambda it: set(it.between) == {name, other})
    return [Attempt(spec, [name])]


def refuse_doorless(template: Template, outline: Sequence[Point]) -> None:
    """Refuses an outline that leaves a template no place for any door."""
    if (own := stretched(template, outline)) and not stretches_of(own):
        raise refusal("The room would be too small for a door.", "Make it larger.", "too-few-doors")


def raise_rooms(draft: Draft, names: Collection[str], meters: float) -> list[Attempt]:
    """Lifts or sinks some rooms. A connection that cannot climb so far gets a routed corridor."""
    heights = {it: _within_limits(draft.rooms[it].elevation + meters) for it in names}
    spec = _held(draft, {name: replace(draft.spec.rooms[name], elevation=it) for name, it in heights.items()})
    spec = with_free_corridors(spec, lambda it: not heights.keys().isdisjoint(it.between))
    strained = [it for it in spec.connections if len(heights.keys() & it.between) == 1]
    strained = [it for it in strained if not (spec.is_routed(it) or spec.stairs_of(it) or it.ledge)]
    specs = [spec]
    for ways in ([it for it in strained if spec.corridors_of(it)], strained):
        routed = (replace(it, corridors=(ROUTED,)) if it in ways else it for it in spec.connections)
        specs += [] if (own := replace(spec, connections=tuple(routed))) == specs[-1] else [own]
    return [Attempt(it, names) for it in specs]


def raise_ceilings(draft: Draft, names: Collection[str], meters: float) -> list[Attempt]:
    """Lifts or lowers the ceilings of some rooms."""
    build, rooms = draft.spec.build, {}
    for name in names:
        placed = draft.rooms[name]
        now = placed.extent(build.floor_height, build.wall_height)[1] - placed.base(build.floor_height)
        rooms[name] = replace(draft.spec.rooms[name], ceiling_height=max(_within_limits(now + meters), 0.1))
    return [Attempt(_held(draft, rooms), names)]


def _within_limits(height: float) -> float:
    if abs(height) > MAX_HEIGHT:
        raise refusal(
            f"A height may be at most {MAX_HEIGHT} m.", "Put the room on another floor.", "over-limit"
        )
    return round(height, 3) + 0.0


def _held(draft: Draft, rooms: dict[str, Room]) -> Spec:
    """The spec with these rooms, each pinned where it stands."""
    spec = with_rooms(draft.spec, rooms)
    pins = {it: pin_of(spec, draft.rooms[it], _pinned_doors(spec, it)) for it in rooms}
    return with_rooms(spec, {name: replace(it, pin=pins[name]) for name, it in rooms.items()})


def door_spots(
    spec: Spec, room: PlacedRoom, other: str, width: int, socket: str | None = None
) -> Iterator[Segment]:
    """Every place at which a room may have its door to another, of this width and of this socket or any."""
    template, asked = template_of(spec, room), spec.ways[frozenset((room.id, other))].width or 0
    for stretch in passable_stretches(spec, template, asked) or stretches_of(template, asked):
        if stretch.width != width or socket not in (None, stretch.socket):
            continue
        (x, y), (dx, dy) = stretch.low, (0, 1) if stretch.side % 2 == 0 else (1, 0)
        for step in range(length((stretch.low, stretch.high)) - width + 1):
            ends = [(x + dx * it, y + dy * it) for it in (step, step + width)]
            start, end = sorted(transformed(ends, room.transform, room.offset))
            yield start, end


def _pinned_doors(spec: Spec, name: str) -> dict[str, Segment]:
    pin = spec.rooms[name].pin
    return {other: (min(it), max(it)) for other, it in pin.doors.items()} if pin else {}
