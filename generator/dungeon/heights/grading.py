"""Gives a level that is laid out its heights: sills, ceilings, and the steps in its rooms and corridors."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from ...common.plane import (
    TRANSFORMS,
    Box,
    beyond,
    bounds,
    cells_of,
    placed_box,
    side_of,
    transformed,
    turned_side,
    untransformed,
)
from ..level import Door, Level, PlacedRoom
from ..spec import CAVE, ROUTED, Connection, Spec, Template
from ..stretching import template_of
from .corridors import Grade, climbs_along, grade_of, route_strips, template_strips
from .pitch import least_ceiling
from .platforms import cell_shares, heights_by_cell
from .rooms import Entry, RoomSteps
from .sills import Heights, stated_ceiling, usual_ceiling

_INVERSES = {
    one: other
    for one in TRANSFORMS
    for other in TRANSFORMS
    if transformed(transformed([(1, 2)], one), other) == [(1, 2)]
}


class Cramped(Exception):
    """These `rooms`, or the corridors between them, have no space for their steps."""

    def __init__(self, rooms: list[str]) -> None:
        super().__init__(rooms)
        self.rooms = rooms


def needs_grading(spec: Spec) -> bool:
    """Whether any room or corridor may be other than a plain box."""
    return bool(
        spec.states_heights
        or spec.layout.bridges
        or any(it.style == CAVE for it in spec.rooms.values())
        or any(it.style == CAVE for it in spec.templates.values())
        or any(
            it.ledge or it.door == "open" or it.style == CAVE or spec.has_trapdoor(it)
            for it in spec.connections
        )
    )


def graded(spec: Spec, level: Level, heights: Heights, lane: int) -> Level:
    """The level with its heights. Steps in rooms are `lane` cells wide. Raises `Cramped`."""
    return _Grading(spec, level, heights, lane).level() if needs_grading(spec) else level


class _Grading:
    """The heights of one level, worked out door by door."""

    def __init__(self, spec: Spec, level: Level, heights: Heights, lane: int) -> None:
        self._spec, self._level, self._heights, self._lane = spec, level, heights, lane
        self._story, self._doors = spec.build.floor_height, level.doors_by_room()
        self._rooms = {
            it.id: it if it.connects else replace(it, elevation=heights.elevations[it.id])
            for it in level.rooms
        }
        self._planners: dict[object, RoomSteps] = {}
        self._grades: dict[str, Grade] = {}
        # In meters. A door between two heights has none until its steps are found.
        self._sills: dict[Door, float] = {}
        self._drops: dict[Door, float] = {}
        self._cramped: list[str] = []

    def level(self) -> Level:
        """The graded level."""
        between = [door for door in self._level.doors if not self._settle(door)]
        for room in (it for it in self._rooms.values() if not it.connects):
            self._cramped += [room.id] * (not self._plan(room.id))
        for door in sorted(
            between, key=lambda it: -abs(self._z(it, it.between[0]) - self._z(it, it.between[1]))
        ):
            self._bridge(door)
        rooms = {name: self._room(it) for name, it in self._rooms.items() if not it.connects}
        rooms |= {name: self._corridor(it, rooms) for name, it in self._rooms.items() if it.connects}
        if self._cramped:
            raise Cramped(list(dict.fromkeys(self._cramped)))
        level = replace(self._level, rooms=tuple(rooms[it.id] for it in self._level.rooms))
        crossed = level.overlapping() if any(it.climbs for it in level.rooms) else ()
        rooms = {name: self._marked(it, name in crossed) for name, it in rooms.items()}
        doors = tuple(self._door(it, rooms) for it in level.doors)
        return replace(level, rooms=tuple(rooms[it.id] for it in level.rooms), doors=doors)

    def _way(self, door: Door) -> Connection:
        first, second = (self._rooms[it].connects for it in door.between)
        return self._spec.ways[frozenset(first or second or door.between)]

    def _z(self, door: Door, name: str) -> float:
        """The height of a room's floor before one of its doors."""
        way = self._way(door)
        return self._heights.ends(way)[way.between.index(name)].z

    def _settle(self, door: Door) -> bool:
        """Notes a door's sill, unless it needs steps in a room."""
        way = self._way(door)
        first, last = self._heights.ends(way)
        own = [self._z(door, it) for it in door.between if it in way.between]
        is_drop = way.ledge and way.between[1] in door.between
        if is_drop:
            self._drops[door] = round(first.z - last.z, 3)
        if door.is_trapdoor or (is_drop and first.floor == last.floor):
            self._sills[door] = max(first.z, last.z)
        elif abs(own[0] - own[-1]) < 1e-3:
            self._sills[door] = own[0]
        return door in self._sills

    def _bridge(self, door: Door) -> None:
        """Puts the steps to a door in its lower room, or else in its higher one, or else some in each."""
        low, high = sorted(door.between, key=lambda it: self._z(door, it))
        bottom, top, room = self._z(door, low), self._z(door, high), self._rooms[low]
        ceiling = stated_ceiling(self._spec.rooms[low], self._spec.templates[room.template])
        most = min(room.base(self._story) + ceiling - least_ceiling(self._spec), top) if ceiling else top
        before = self._grades.copy()
        for sill in dict.fromkeys(
            (top, bottom, (bottom + top) / 2, most, (3 * bottom + top) / 4, (bottom + 3 * top) / 4)
        ):
            self._sills[door] = sill
            if sill <= max(most, bottom) + 1e-6 and self._plan(low) and self._plan(high):
                return
            self._grades = before.copy()
        self._cramped += door.between
        del self._sills[door]

    def _plan(self, name: str) -> bool:
        """Finds a room's steps, for the sills that are known. Returns whether they fit."""
        room, template = self._rooms[name], self._spec.templates[self._rooms[name].template]
        entries = list(self._entries(room))
        fronts = [set(cells_of(beyond(it.span, it.side ^ 2, self._lane))) for it in entries]
        for (door, front), (other, beside) in combinations(zip(self._doors[name], fronts, strict=True), 2):
            if (door.is_trapdoor or other.is_trapdoor) and front & beside:
                return False
        if not template.platforms and all(it.sill is None and not it.is_hole for it in entries):
            self._grades.pop(name, None)
            return True
        if not template.blockout:
            return all(it.sill is None for it in entries)
        if any(
            it.sill is not None and own.floor != room.floor
            for it, own in zip(entries, self._doors[name], strict=True)
        ):
            return False
        template, back = template_of(self._spec, room), _INVERSES[room.transform]
        stairs = tuple(_in_template(it.box, room) for it in room.flights[:1])
        if (key := (room.template, (template.ring, stairs))) not in self._planners:
            self._planners[key] = RoomSteps(self._spec, template, self._lane, stairs)
        own = (
            it
            for it, door in zip(entries, self._doors[name], strict=True)
            if door.floor == room.floor or door.is_trapdoor
        )
        local = sorted(
            (it._replace(span=_in_template(it.span, room), side=turned_side(it.side, back)) for it in own),
            key=lambda it: it[:2],
        )
        if not (found := self._planners[key].grade(local)):
            return False
        self._grades[name] = (
            tuple(it._replace(box=placed_box(it.box, room.transform, room.offset)) for it in found[0]),
            tuple(
                it._replace(
                    box=placed_box(it.box, room.transform, room.offset),
                    side=turned_side(it.side, room.transform),
                )
                for it in found[1]
            ),
        )
        return True

    def _entries(self, room: PlacedRoom) -> Iterator[Entry]:
        base = room.base(self._story)
        for door in self._doors[room.id]:
            span, own = (door.start, door.end), self._z(door, room.id)
            sill = self._sills.get(door, own)
            has_steps = abs(sill - own) > 1e-3 and door not in self._drops and not door.is_trapdoor
            yield Entry(
                bounds(span),
                side_of(room.outline, span),
                round(sill - base, 3) if has_steps else None,
                self._way(door).climb,
                door.is_trapdoor and door.floor == room.floor,
            )

    def _room(self, room: PlacedRoom) -> PlacedRoom:
        spec, stated, template = self._spec, self._spec.rooms[room.id], self._spec.templates[room.template]
        terraces, slopes = self._grades.get(room.id, ((), ()))
        base = room.base(self._story)
        sills = (self._sills.get(it, base) - base for it in self._doors[room.id] if not it.is_trapdoor)
        highest = max([0, *sills, *heights_by_cell(template).values()])
        usual = usual_ceiling(spec, len(room.floors), highest)
        ceiling = stated_ceiling(stated, template) or usual
        is_cave = (stated.style or template.style) == CAVE and template.blockout
        return replace(
            room,
            ceiling_height=0 if ceiling == usual_ceiling(spec, len(room.floors), 0) else ceiling,
            style=CAVE if is_cave else "",
            terraces=terraces,
            slopes=slopes,
        )

    def _corridor(self, room: PlacedRoom, rooms: dict[str, PlacedRoom]) -> PlacedRoom:
        assert room.connects
        spec, way = self._spec, self._spec.ways[frozenset(room.connects)]
        doors = sorted(
            self._doors[room.id],
            key=lambda it: room.connects is not None and room.connects[0] not in it.between,
        )
        start, end = (self._sills[it] for it in doors)
        if room.flights:
            story = round(abs(end - start) / (len(room.floors) - 1), 6)
            elevation = round(min(start, end) - room.floor * self._story, 3)
            return replace(room, elevation=elevation, story=0 if abs(story - self._story) < 1e-4 else story)
        template = Template() if room.form else spec.templates[room.template]
        is_cave = (
            way.style == CAVE
            if way.style
            else CAVE in (template.style, *(rooms[it].style for it in way.between))
        )
        room = replace(
            room,
            elevation=round(start - room.floor * self._story, 3),
            ceiling_height=template.ceiling_height or 0,
            style=CAVE if is_cave and template.blockout else "",
        )
        if not room.climbs and abs(end - start) < 1e-3:
            return room
        shares = cell_shares(room.outline, room.holes)
        inner, outer = (
            [
                cells_of(
                    beyond(bounds((it.start, it.end)), side_of(room.outline, (it.start, it.end)) ^ flip, 1)
                )
                for it in doors
            ]
            for flip in (2, 0)
        )
        strips = (
            route_strips(room.path, room.path_width)
            if room.form == ROUTED
            else template_strips(shares, *outer)
        )
        climb = way.climb or ("rock" if room.style else "")
        if not (climbs := room.climbs or climbs_along(spec, strips, end - start, climb, room.form == ROUTED)):
            self._cramped += way.between
            return room
        terraces, slopes = grade_of(spec, shares, inner[0], strips, climbs, way.climb)
        return replace(room, terraces=terraces, slopes=slopes)

    def _marked(self, room: PlacedRoom, is_crossed: bool) -> PlacedRoom:
        """The room with the height of its ceiling, unless it is plain."""
        has_odd_door = any(
            it.is_trapdoor or it.kind == "open" or abs(self._sills[it] - it.floor * self._story) > 1e-3
            for it in self._doors[room.id]
        )
        is_odd = room.elevation or room.story or room.style or room.terraces or room.slopes or has_odd_door
        if room.ceiling_height or not (is_odd or (is_crossed and room.form == ROUTED)):
            return room
        top = room.rise_to(room.floors[-1], self._story) + self._spec.build.wall_height
        return replace(room, ceiling_height=round(top, 3))

    def _door(self, door: Door, rooms: dict[str, PlacedRoom]) -> Door:
        sill, height = self._sills[door], 0.0
        if door.kind == "open" and not door.is_trapdoor and not any(rooms[it].style for it in door.between):
            height = min(self._ceiling_at(door, rooms[it]) for it in door.between) - sill
        elevation = round(sill - door.floor * self._story, 3) + 0.0
        # A ledge leads from its first room to its second.
        is_backward = door in self._drops and door.between[0] == self._way(door).between[1]
        between, drop = door.between[::-1] if is_backward else door.between, self._drops.get(door, 0)
        return replace(door, between=between, elevation=elevation, height=round(height, 3), drop=drop)

    def _ceiling_at(self, door: Door, room: PlacedRoom) -> float:
        """The height up to which a room is open behind one of its doors."""
        if room.connects and not room.flights:
            return self._sills[door] + room.ceiling_height
        if door.floor < room.floors[-1] and room.flights:
            slab = room.rise_to(door.floor + 1, self._story) - self._spec.build.floor_thickness
            return max(room.base(self._story) + slab, self._sills[door] + self._spec.build.door_height)
        return room.base(self._story) + room.ceiling_height


def _in_template(box: Box, room: PlacedRoom) -> Box:
    return bounds(untransformed((box[:2], box[2:]), room.transform, room.offset))
