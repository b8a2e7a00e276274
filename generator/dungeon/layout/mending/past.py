"""An earlier level, in the terms of today's problem."""

from collections.abc import Iterator, Sequence

from ....common.plane import Segment, bounds, placed_ring, transformed, untransformed
from ...level import Door, Level, PlacedRoom
from ...spec import ROUTED
from ...stretching import is_in_range, size_of
from ..arrangement import PlacedShape
from ..problem import Edge, Problem
from ..routes.route import Route
from ..shapes import TemplateShapes


class Past:
    """Where the rooms, corridors and doors of a problem were. Rooms are known by their names.

    A room's `home` is its old place, with the shape that its template has today. It has none if it is new
    or may no longer use that template. `changed` are those whose homes differ from their old outlines.
    """

    def __init__(self, problem: Problem, level: Level) -> None:
        self._problem = problem
        by_ends = {frozenset(it.connects or (it.id,)): it for it in level.rooms}
        self._doors = {frozenset(it.between): it for it in level.doors}
        self.rooms = {
            n: it for n, name in enumerate(problem.names) if (it := by_ends.get(frozenset((name,))))
        }
        self.homes = {
            n: home for n, it in self.rooms.items() if (home := self._home(it, problem.choices[n], n))
        }
        self.changed = {n for n, it in self.homes.items() if not _is_as_it_was(it, self.rooms[n])}
        self.corridors: dict[Edge, PlacedRoom] = {}
        self.corridor_homes: dict[Edge, PlacedShape] = {}
        self.routes: dict[Edge, Route] = {}
        for edge in problem.edges:
            if edge.is_routed or edge.passage.corridors:
                self._note_corridor(
                    edge, by_ends.get(frozenset((problem.names[edge.a], problem.names[edge.b])))
                )

    def center(self, room: int) -> tuple[float, float] | None:
        """The middle of where a room was."""
        if room not in self.rooms:
            return None
        west, south, east, north = bounds(self.rooms[room].outline)
        return (west + east) / 2, (south + north) / 2

    def earlier(self, placed: PlacedShape) -> PlacedRoom | None:
        """What a placed room or corridor was in the earlier level."""
        if placed.room is not None:
            return self.rooms.get(placed.room)
        return self.corridors.get(placed.edge) if placed.edge else None

    def doors(self, edge: Edge, own: PlacedShape, beyond: PlacedShape) -> Iterator[tuple[Segment, str]]:
        """A room's earlier door with its socket, and then that door moved as either side has."""
        assert own.room is not None
        if not (door := self._door(edge, own.room)):
            return
        yield (door.start, door.end), door.socket
        for now in (own, beyond):
            if now.room is not None and (home := self.homes.get(now.room)):
                start, stop = transformed(
                    (door.start, door.end), "identity", (now.x - home.x, now.y - home.y)
                )
                yield (start, stop), door.socket

    def _door(self, edge: Edge, end: int) -> Door | None:
        names, corridor = self._problem.names, self.corridors.get(edge)
        return self._doors.get(
            frozenset((names[end], corridor.id if corridor else names[edge.a + edge.b - end]))
        )

    def _note_corridor(self, edge: Edge, old: PlacedRoom | None) -> None:
        if not old:
            return
        self.corridors[edge] = old
        if not edge.is_routed:
            if home := self._home(old, edge.passage.corridors, None):
                self.corridor_homes[edge] = home
            return
        first, last = self._door(edge, edge.a), self._door(edge, edge.b)
        if old.form == ROUTED and old.path and first and last:
            is_reversed = old.connects and old.connects[0] != self._problem.names[edge.a]
            doors = (first.start, first.end), (last.start, last.end)
            route = Route(old.path, old.path_width, first.socket, doors, old.climbs)
            self.routes[edge] = route.backward()._replace(doors=doors) if is_reversed else route

    def _home(
        self, old: PlacedRoom, choices: Sequence[TemplateShapes], room: int | None
    ) -> PlacedShape | None:
        namesakes = [it for it in choices if it.name == old.template]
        if len(namesakes) > 1 and not old.form:
            size = size_of(untransformed(old.outline, old.transform, old.offset))
            if is_in_range(namesakes[0].family.stated, size):
                namesakes = [self._problem.template_at(old.template, size)]
        # A template that was renamed is known by its outline.
        for template in (*namesakes, *choices):
            home = _posed(template, old, room)
            if home and (len(namesakes) == 1 or _is_as_it_was(home, old)):
                return home
        return _posed(namesakes[0], old, room) if namesakes else None


def _posed(template: TemplateShapes, old: PlacedRoom, room: int | None) -> PlacedShape | None:
    for shape in template.shapes:
        for transform, (x, y) in shape.poses:
            if transform == old.transform:
                return PlacedShape(shape, old.offset[0] - x, old.offset[1] - y, room)
    return None


def _is_as_it_was(home: PlacedShape, old: PlacedRoom) -> bool:
    return placed_ring(home.shape.template.stated.ring, old.transform, old.offset) == old.outline
