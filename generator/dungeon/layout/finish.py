"""Turns an arrangement into a level: picks the doors and transforms, and names the corridors."""

from dataclasses import replace
from typing import Any

from ...common.plane import Point, Segment, length, placed_ring, transformed
from ...common.seeds import Stream
from ..level import Door, Level, PlacedRoom
from ..spec import ROUTED
from .arrangement import Arrangement, Neighbor, PlacedShape
from .mending.past import Past
from .problem import Edge
from .shapes import Shape, facing
from .stairs import Climb


def level_of(arrangement: Arrangement, seed: int, past: Past | None, attempt: int = 0) -> Level:
    """The level of a complete arrangement, centered on the origin unless it has pins, bounds or a past."""
    finish = _Finish(arrangement, Stream(seed, "finish" + "+" * attempt), past)
    rooms, doors = [finish.room(index) for index in range(len(arrangement.rooms))], list[Door]()
    for edge in arrangement.problem.edges:
        corridor = finish.corridor(edge)
        rooms += [corridor] if corridor else []
        doors += finish.doors(edge, corridor)
    return Level(seed, tuple(rooms), tuple(doors))


def partial_level(arrangement: Arrangement, seed: int, past: Past | None) -> Level:
    """The level of the rooms placed so far, with no doors. While annealing they may overlap."""
    finish = _Finish(arrangement, Stream(seed, "watch"), past)
    corridors = filter(None, map(finish.corridor, (*arrangement.corridors, *arrangement.routes)))
    return Level(seed, (*map(finish.room, arrangement.rooms), *corridors), ())


class _Finish:
    """Turns the placed shapes of an arrangement into the rooms and doors of a level."""

    def __init__(self, arrangement: Arrangement, stream: Stream, past: Past | None) -> None:
        self._arrangement, self._problem, self._stream = arrangement, arrangement.problem, stream
        self._past = past
        is_fixed = past or self._problem.pins or self._problem.box or not arrangement.rooms
        self._shift = (0, 0) if is_fixed else _centering(arrangement)
        self._taken = set(self._problem.names)
        self._main_path = {name: index for index, name in enumerate(self._problem.flow.main_path)}

    def room(self, index: int) -> PlacedRoom:
        """The level's room for a placed room, with one of the transforms that give its shape."""
        problem, placed = self._problem, self._arrangement.rooms[index]
        name, room = problem.names[index], problem.rooms[index]
        climb = problem.climb(index, placed.shape.template) if room.floors > 1 else None
        depth, is_main = problem.flow.depths.get(name), name in self._main_path
        return self._placed(
            placed, name, room.floor, climb, role=room.role, keys=room.keys, depth=depth, main_path=is_main
        )

    def corridor(self, edge: Edge) -> PlacedRoom | None:
        """The level's corridor for a connection, if it has one. It is as deep as the room that it leaves."""
        placed, route = self._arrangement.corridors.get(edge), self._arrangement.routes.get(edge)
        if not placed and not route:
            return None
        problem, floor = self._problem, min(edge.floors.values())
        ends = a, b = problem.names[edge.a], problem.names[edge.b]
        name = f"{a}-{b}"
        while name in self._taken:
            name += "+"
        self._taken.add(name)
        more: dict[str, Any] = {
            "connects": ends,
            "depth": problem.flow.depths.get(problem.flow.direction(problem.spec.connections[edge.index])[0]),
            "main_path": abs(self._main_path.get(a, -9) - self._main_path.get(b, -9)) == 1,
        }
        if placed:
            template = placed.shape.template
            return self._placed(
                placed, name, floor, template.climb, form=template.name if template.climb else "", **more
            )
        assert route
        outline, path = (
            placed_ring(it, "identity", self._shift) for it in (route.outline() or (), route.path)
        )
        return PlacedRoom(
            name,
            ROUTED,
            "identity",
            (0, 0),
            outline,
            floor=floor,
            form=ROUTED,
            path=path,
            climbs=route.climbs,
            **more,
        )

    def doors(self, edge: Edge, corridor: PlacedRoom | None) -> list[Door]:
        """Choose the doors of a connection.

        A lock, a secret and one way only are all on the door that a player meets first.
        """
        arrangement, names, doors = self._arrangement, self._problem.names, []
        connection = self._problem.spec.connections[edge.index]
        first = self._problem.flow.direction(connection)[0]
        for end in (edge.a, edge.b) if corridor else (edge.a,):
            neighbor, other = arrangement.neighbor(end, edge, bool(corridor)), edge.a + edge.b - end
            if route := arrangement.routes.get(edge):
                span, socket = route.doors[end == edge.b], route.socket
            elif placed := arrangement.corridors.get(edge):
                span, socket = self._shared_door(edge, neighbor, placed, placed.shape)
            else:
                span, socket = self._shared_door(edge, neighbor, *arrangement.neighbor(other, edge)[:2])
            pair = (names[end], corridor.id if corridor else names[other])
            start, stop = transformed(span, "identity", self._shift)
            is_trapdoor = edge.passage.way.is_trapdoor
            floor = max(edge.floors.values()) if is_trapdoor else edge.floors[end]
            pair_in_order = pair if end == edge.a else pair[::-1]
            door = Door(
                pair_in_order, start, stop, socket, floor, kind=connection.door, is_trapdoor=is_trapdoor
            )
            if first in pair and (connection.lock or connection.one_way or connection.secret):
                between = pair if first == pair[0] else pair[::-1]
                door = replace(
                    door,
                    between=between,
                    lock=connection.lock,
                    one_way=connection.one_way,
                    secret=connection.secret,
                )
            doors.append(door)
        return doors

    def _placed(
        self, placed: PlacedShape, name: str, floor: int, climb: Climb | None, **more: Any
    ) -> PlacedRoom:
        template = placed.shape.template
        old = self._past and self._past.earlier(placed)
        kept = [it for it in placed.shape.poses if old and it[0] == old.transform]
        transform, (x, y) = self._stream.pick(kept or placed.shape.poses)
        offset = (placed.x + x + self._shift[0], placed.y + y + self._shift[1])
        outline, *holes = (
            placed_ring(it, transform, offset) for it in (template.stated.ring, *template.stated.hole_rings)
        )
        more |= climb.placed(transform, offset, floor)._asdict() if climb else {}
        return PlacedRoom(
            name, template.name, transform, offset, outline, floor=floor, holes=tuple(holes), **more
        )

    def _shared_door(
        self, edge: Edge, neighbor: Neighbor, b: PlacedShape, shape_b: Shape
    ) -> tuple[Segment, str]:
        """A door and its socket: the earlier one if both sides allow it, or one in a stretch's middle."""
        a, options = neighbor.placed, []
        for door, boxes in neighbor.shape.doors.items():
            for met in facing(door, neighbor.passage.way):
                for bx0, by0, bx1, by1 in shape_b.doors.get(met, ()):
                    for ax0, ay0, ax1, ay1 in boxes:
                        x0, x1 = max(a.x + ax0, b.x + bx0), min(a.x + ax1, b.x + bx1)
                        if x0 <= x1:
                            y0, y1 = max(a.y + ay0, b.y + by0), min(a.y + ay1, b.y + by1)
                            if y0 <= y1:
                                options.append((door, x0, y0, x1, y1))
        for span, socket in self._past.doors(edge, a, b) if self._past else ():
            (x, y), kind = min(span), (span[0][1] == span[1][1], length(span), socket)
            for (side, width, own, *_), x0, y0, x1, y1 in options:
                if (side % 2, width, own) == kind and x0 <= x <= x1 and y0 <= y <= y1:
                    return span, socket
        (side, width, socket, *_), x0, y0, x1, y1 = self._stream.pick(options)
        x, y = (x0 + x1) // 2, (y0 + y1) // 2
        return ((x, y), (x + width, y) if side % 2 else (x, y + width)), socket


def _centering(arrangement: Arrangement) -> Point:
    placed_shapes = arrangement.rooms.values()
    west, east = min(it.x for it in placed_shapes), max(it.x + it.shape.width for it in placed_shapes)
    south, north = min(it.y for it in placed_shapes), max(it.y + it.shape.height for it in placed_shapes)
    return -((west + east) // 2), -((south + north) // 2)
