"""Turns an arrangement into a level: picks the doors and transforms, and names the corridors."""

from ..level import Door, Level, PlacedRoom
from ..plane import Point, is_mirrored, transformed
from ..seeds import Stream
from .arrangement import Arrangement, Piece
from .problem import Edge, Problem
from .shapes import Shape, facing


def level_of(arrangement: Arrangement, seed: int) -> Level:
    """A complete arrangement, centered on the origin unless a room is pinned."""
    problem, stream = arrangement.problem, Stream(seed, "finish")
    shift = (0, 0) if problem.pins else _centering(arrangement)
    rooms = [
        _placed(arrangement.rooms[index], name, stream, shift, room.role)
        for index, (name, room) in enumerate(problem.spec.rooms.items())
    ]
    doors, taken = [], set(problem.names)
    for edge in problem.edges:
        stops = [_end(arrangement, edge, edge.a), _end(arrangement, edge, edge.b)]
        if corridor := arrangement.corridors.get(edge):
            name = _corridor_name(problem, edge, taken)
            rooms.append(_placed(corridor, name, stream, shift, "", (stops[0][0], stops[1][0])))
            stops.insert(1, (name, corridor, corridor.shape))
        doors += [_door(stops[index], stops[index + 1], stream, shift) for index in range(len(stops) - 1)]
    return Level(seed, tuple(rooms), tuple(doors))


def partial_level(arrangement: Arrangement, seed: int) -> Level:
    """The rooms placed so far, with no doors. While annealing they may overlap."""
    problem, stream = arrangement.problem, Stream(seed, "watch")
    shift = (0, 0) if problem.pins or not arrangement.rooms else _centering(arrangement)
    names, taken = problem.names, set(problem.names)
    rooms = [
        _placed(piece, names[room], stream, shift, problem.spec.rooms[names[room]].role)
        for room, piece in arrangement.rooms.items()
    ]
    rooms += [
        _placed(
            piece, _corridor_name(problem, edge, taken), stream, shift, "", (names[edge.a], names[edge.b])
        )
        for edge, piece in arrangement.corridors.items()
    ]
    return Level(seed, tuple(rooms), ())


def _centering(arrangement: Arrangement) -> Point:
    pieces = arrangement.rooms.values()
    west, east = min(it.x for it in pieces), max(it.x + it.shape.width for it in pieces)
    south, north = min(it.y for it in pieces), max(it.y + it.shape.height for it in pieces)
    return -((west + east) // 2), -((south + north) // 2)


def _corridor_name(problem: Problem, edge: Edge, taken: set[str]) -> str:
    name = f"{problem.names[edge.a]}-{problem.names[edge.b]}"
    while name in taken:
        name += "+"
    taken.add(name)
    return name


def _placed(
    piece: Piece, name: str, stream: Stream, shift: Point, role: str, connects: tuple[str, str] | None = None
) -> PlacedRoom:
    mold = piece.shape.mold
    transform, (x, y) = stream.pick(piece.shape.poses)
    offset = (piece.x + x + shift[0], piece.y + y + shift[1])
    outline = transformed(mold.template.ring, transform, offset)
    if is_mirrored(transform):
        outline.reverse()
    return PlacedRoom(name, mold.name, transform, offset, tuple(outline), role, connects)


def _end(arrangement: Arrangement, edge: Edge, room: int) -> tuple[str, Piece, Shape]:
    piece, shape, _ = arrangement.tie(room, edge, edge.passage)
    return arrangement.problem.names[room], piece, shape


def _door(
    one: tuple[str, Piece, Shape], other: tuple[str, Piece, Shape], stream: Stream, shift: Point
) -> Door:
    """A door in the middle of one of the stretches that both sides allow."""
    (name_a, a, shape_a), (name_b, b, shape_b) = one, other
    options = []
    for door, boxes in shape_a.doors.items():
        for bx0, by0, bx1, by1 in shape_b.doors.get(facing(door), ()):
            for ax0, ay0, ax1, ay1 in boxes:
                x0, x1 = max(a.x + ax0, b.x + bx0), min(a.x + ax1, b.x + bx1)
                if x0 <= x1:
                    y0, y1 = max(a.y + ay0, b.y + by0), min(a.y + ay1, b.y + by1)
                    if y0 <= y1:
                        options.append((door, (x0 + x1) // 2 + shift[0], (y0 + y1) // 2 + shift[1]))
    (side, width, socket), x, y = stream.pick(options)
    return Door((name_a, name_b), (x, y), (x + width, y) if side % 2 else (x, y + width), socket)
