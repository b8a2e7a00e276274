"""How high each room and each door lies, and the span of heights that each takes up. All in meters."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from typing import NamedTuple

from ...common.plane import beyond, bounds, cells_of, lies_on, outward_side, untransformed, walls
from ..door_rules import door_capacity, stretches_of
from ..spec import Connection, Room, Spec, Template
from ..stretching import outline_at, stretched
from .pitch import usual_headroom
from .platforms import heights_by_cell

Span = tuple[float, float]

# How many stories above or below its rooms a corridor may go, to cross others.
_TIERS = (1, -1, 2)


class End(NamedTuple):
    """Where a connection meets a room: the floor's number, the platform's height, and the height in all."""

    floor: int
    platform: float
    z: float


def templates_for(spec: Spec, room: Room) -> list[Template]:
    """The templates that a room may get."""
    names = (room.pin.template,) if room.pin else spec.templates_of(room)
    return [spec.templates[it] for it in names if it in spec.templates]


def stated_elevation(room: Room, template: Template) -> float | None:
    """A room's elevation, if it, its template or its pin gives one."""
    given = room.elevation, template.elevation, room.pin.elevation if room.pin else None
    return next((round(it, 3) for it in given if it is not None), None)


def stated_ceiling(room: Room, template: Template) -> float | None:
    """The same for the height of its ceiling."""
    given = room.ceiling_height or template.ceiling_height or (room.pin and room.pin.ceiling_height)
    return round(given, 3) if given else None


def door_heights(template: Template) -> dict[float, int]:
    """How many doors fit at each height of a template's lowest floor."""
    stretches = [it for it in stretches_of(template) if it.floor < 1]
    heights = sorted({it.height for it in stretches})
    return {height: door_capacity([it for it in stretches if it.height == height]) for height in heights}


class Heights:
    """The heights of a spec in which each room's templates agree on its elevation and its doors' heights.

    A span runs from the lowest floor to the lowest that another floor could lie over it.
    """

    def __init__(self, spec: Spec) -> None:
        self._spec, self._story = spec, spec.build.floor_height
        self._templates: dict[str, list[Template]] = {}
        self._platforms: dict[tuple[str, str], float] = {}
        self.elevations = dict.fromkeys(spec.rooms, 0.0)
        if spec.states_heights:
            self._templates = {name: templates_for(spec, it) for name, it in spec.rooms.items()}
            for name, own in self._templates.items():
                self.elevations[name] = (own and stated_elevation(spec.rooms[name], own[0])) or 0.0
            self._choose_platforms()
        self.spans = self._room_spans()
        spans = set(self.spans.values())
        for connection in spec.connections if spec.states_heights or spec.layout.bridges else ():
            spans.add(self.span_of(connection))
            spans.update((it, it + self._story) for it in self.tiers_of(connection))
        self._borders = sorted({round(it * 1000) for span in spans for it in span})
        self._masks: dict[Span, int] = {}

    def mask(self, span: Span) -> int:
        """A bit for each slice of height that a span reaches into. Spans overlap if their masks do."""
        if span not in self._masks:
            # A millimeter less at each end, for rounding.
            low = bisect_right(self._borders, round(span[0] * 1000) + 1)
            high = bisect_left(self._borders, round(span[1] * 1000) - 1)
            self._masks[span] = (2 << max(low, high)) - (1 << low)
        return self._masks[span]

    def ends(self, connection: Connection) -> tuple[End, End]:
        """Where a connection meets its first room, and its second."""
        (a, b), (floor_a, floor_b) = connection.between, self._spec.door_floors(connection)
        return self._end(a, b, floor_a), self._end(b, a, floor_b)

    def sills(self, connection: Connection) -> Span:
        """The heights at which a connection's corridor begins and ends. One to a ledge stays level."""
        if not self._templates:
            low, high = self._spec.door_floors(connection)
            return low * self._story, high * self._story
        first, last = self.ends(connection)
        return first.z, first.z if connection.ledge and first.floor == last.floor else last.z

    def span_of(self, connection: Connection) -> Span:
        """What a connection's corridor or stairs take up."""
        spec, sills = self._spec, self.sills(connection)
        if not self._templates:
            return min(sills), max(sills) + self._story
        names = spec.corridors_of(connection)
        ceilings = [spec.templates[it].ceiling_height or 0 for it in names if it in spec.templates]
        return min(sills), max(sills) + max([spec.build.wall_height, *ceilings]) + spec.build.floor_thickness

    def tiers_of(self, connection: Connection) -> list[float]:
        """The heights at which a routed corridor may pass over or under others."""
        if not (self._spec.layout.bridges and self._spec.is_routed(connection)):
            return []
        sills = self.sills(connection)
        return [(max(sills) if it > 0 else min(sills)) + it * self._story for it in _TIERS]

    def _end(self, name: str, other: str, floor: int) -> End:
        platform = self._platforms.get((name, other), 0.0)
        return End(floor, platform, floor * self._story + self.elevations[name] + platform)

    def _choose_platforms(self) -> None:
        """Each door takes the height that is nearest to the room beyond, while there is space for it."""
        spec, waiting = self._spec, defaultdict[str, list[tuple[str, float]]](list)
        for connection in spec.connections:
            (a, b), floors = connection.between, spec.door_floors(connection)
            for name, other, own, far in ((a, b, *floors), (b, a, *floors[::-1])):
                if own == spec.rooms[name].floor and any(it.platforms for it in self._templates[name]):
                    rise = (far - own) * self._story + self.elevations[other] - self.elevations[name]
                    waiting[name].append((other, 0 if connection.ledge and name == b else rise))
        for name, wishes in waiting.items():
            offers = list(map(door_heights, self._templates[name]))
            left = {height: max(it.get(height, 0) for it in offers) for height in offers[0]} or {0.0: 0}
            for other, rise in sorted(wishes, key=lambda it: (min(abs(it[1] - own) for own in left), it[0])):
                height = self._pinned_platform(name, other)
                if height is None:
                    height = min(left, key=lambda it: (left[it] <= 0, round(abs(it - rise), 3), abs(it)))
                self._platforms[name, other], left[height] = height, left.get(height, 0) - 1

    def _pinned_platform(self, name: str, other: str) -> float | None:
        room, template = self._spec.rooms[name], self._templates[name][0]
        if not (room.pin and other in room.pin.doors):
            return None
        if outline := room.outline or (room.pin.size and outline_at(template, room.pin.size)):
            template = stretched(template, outline) or template
        start, end = untransformed(room.pin.doors[other], room.pin.transform, room.pin.offset)
        for wall in (it for it in walls(template.ring) if start != end and lies_on((start, end), it)):
            front = cells_of(beyond(bounds((start, end)), outward_side(wall) ^ 2, 1))
            return heights_by_cell(template).get(front[0], 0.0)
        return None

    def _room_spans(self) -> dict[str, Span]:
        spec, build = self._spec, self._spec.build
        if not spec.states_heights:
            return {
                name: (it.floor * self._story, (it.top + 1) * self._story) for name, it in spec.rooms.items()
            }
        sills = defaultdict[str, list[float]](list)
        for connection in spec.connections:
            (a, b), (first, last) = connection.between, self.ends(connection)
            is_direct = not (spec.is_routed(connection) or spec.corridors_of(connection))
            if first.floor == last.floor and (is_direct or connection.ledge):
                # Either room may come to hold the steps.
                sills[b].append(first.z)
                sills[a] += [last.z] * (not connection.ledge)
        spans = {}
        for name, room in spec.rooms.items():
            base, templates = room.floor * self._story + self.elevations[name], self._templates[name]
            heights = [0, *(it - base for it in sills[name])]
            heights += (it.height for template in templates for it in template.platforms.values())
            usual = usual_ceiling(spec, room.floors, max(heights))
            ceiling = max((stated_ceiling(room, it) or usual for it in templates), default=usual)
            spans[name] = base + min(heights), base + ceiling + build.floor_thickness
        return spans


def usual_ceiling(spec: Spec, floors: int, highest: float) -> float:
    """The height of a room's ceiling where nobody has stated it, over its highest floor or sill."""
    usual = (floors - 1) * spec.build.floor_height + spec.build.wall_height
    return round(max(usual, highest + usual_headroom(spec)), 3)
