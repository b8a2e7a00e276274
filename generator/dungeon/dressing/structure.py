"""Walls and doorways on the edges of cells, and corner pieces where walls meet."""

import math
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import shapely

from ...common.matrices import scaling
from ...common.plane import NORMALS, Point, Segment, is_slanted, length
from ..blockout.stairs import railings
from ..level import Door
from ..spec import RAILING_HEIGHT
from .doorways import doorway_placements
from .fitting import FittedPiece, drawn
from .rooms import Course, Placement, RoomPlan
from .walls import railing_placements, wall_placements

# As a share of a cell: a corner piece that reaches this far along a wall is a part of that wall.
_ARM = 0.4


@dataclass(eq=False)
class _Span:
    """One wall piece or doorway, with its room on the left. `trims` are meters to take off at each end."""

    plan: RoomPlan
    ends: tuple[Point, Point]
    door: Door | None = None
    trims: dict[Point, float] = field(default_factory=dict)

    def side_from(self, corner: Point) -> int:
        """The direction in which it runs from one of its ends."""
        x, y = self.ends[self.ends[0] == corner]
        return NORMALS.index(((x > corner[0]) - (x < corner[0]), (y > corner[1]) - (y < corner[1])))


class Walls:
    """The walls of one floor.

    A wall between two rooms is built once: by a room before a corridor, and by a role's theme first.
    One that an artist has edited stays with its room.
    """

    def __init__(self, plans: Sequence[RoomPlan], doors: Sequence[Door]) -> None:
        self._plans = plans
        self._slanted = [(plan, wall) for plan in plans for wall in plan.walls if is_slanted(wall)]
        spans: dict[frozenset[Point], _Span] = {}
        for plan in sorted(plans, key=lambda it: (bool(it.room.connects), not it.theme.roles)):
            for edge in (edge for wall in plan.walls if not is_slanted(wall) for edge in unit_edges(*wall)):
                if frozenset(edge) not in spans or plan.has_edited_wall(edge):
                    spans[frozenset(edge)] = _Span(plan, edge)
        for door in doors:
            edges = [frozenset(it) for it in unit_edges(door.start, door.end)]
            if opened := [spans.pop(it) for it in edges if it in spans]:
                ends = (door.start, door.end) if opened[0].ends[0] == door.start else (door.end, door.start)
                spans[frozenset(ends)] = _Span(opened[0].plan, ends, door)
        self._spans = list(spans.values())

    def placements(self, names: Container[str]) -> Iterator[tuple[RoomPlan, Placement]]:
        """Each wall, doorway and corner piece of these rooms, with the room that it belongs to."""
        # A corner of another room still trims their walls.
        yield from (it for it in self._joints() if it[0].room.id in names)
        for span in (it for it in self._spans if it.plan.room.id in names):
            yield from _wall(span)

    def _joints(self) -> Iterator[tuple[RoomPlan, Placement]]:
        """The corners, slanted walls and railings. It trims the spans to fit them."""
        meeting: defaultdict[Point, dict[int, _Span]] = defaultdict(dict)
        for span in self._spans:
            for end in span.ends:
                meeting[end][span.side_from(end)] = span
        overlaps: dict[Point, float] = {}
        slanted_ends = {end: plan for plan, wall in self._slanted for end in wall}
        for corner, plan in slanted_ends.items():
            pillars = {
                index: 0 for index, it in enumerate(plan.pieces["corner"]) if not arms_of(it, plan.cell)
            }
            if pillars:
                yield from _corner_piece(plan, corner, pillars, {})
            else:
                # Both walls run on as far as a miter of 45 degrees would, which closes the joint.
                overlaps[corner] = 0.21 * min(float(it.size[1]) for it in plan.pieces["wall"])
                for span in meeting.get(corner, {}).values():
                    span.trims[corner] = -overlaps[corner]
        for plan, wall in self._slanted:
            yield from free_wall(plan, wall, max(overlaps.get(it, 0) for it in wall))
        for plan in self._plans:
            for edge in railings(plan.room, plan.floor):
                yield from free_wall(plan, edge, is_railing=True)
        for corner, around in meeting.items():
            if corner not in slanted_ends and set(around) not in ({0, 2}, {1, 3}):
                yield from _corner(corner, around)


def unit_edges(start: Point, end: Point) -> list[tuple[Point, Point]]:
    """The edges of cells along a wall that follows x or y."""
    (x, y), count = start, length((start, end))
    dx, dy = (end[0] - x) // count, (end[1] - y) // count
    return [((x + n * dx, y + n * dy), (x + (n + 1) * dx, y + (n + 1) * dy)) for n in range(count)]


def arms_of(piece: FittedPiece, cell: float) -> dict[int, float]:
    """By side, how far it reaches."""
    (west, south, _), (east, north, _) = (piece.bounds + piece.entry.offset).tolist()
    return {side: reach for side, reach in enumerate((east, north, -west, -south)) if reach >= _ARM * cell}


def _corner(corner: Point, around: dict[int, _Span]) -> Iterator[tuple[RoomPlan, Placement]]:
    """A piece whose arms are just these walls, or else a pillar. With neither, they make a butt joint."""
    plan = next(iter(around.values())).plan
    solid = {side for side, span in around.items() if not span.door}
    arms = [arms_of(piece, plan.cell) for piece in plan.pieces["corner"]]
    turns = {
        index: turn
        for index, sides in enumerate(arms)
        for turn in range(4)
        if {(side + turn) % 4 for side in sides} == solid == set(around)
    } or {index: 0 for index, sides in enumerate(arms) if not sides}
    if turns:
        yield from _corner_piece(plan, corner, turns, around)
        return
    half = min(float(it.size[1]) for span in around.values() for it in span.plan.pieces["wall"]) / 2
    through = 1 if {1, 3} <= set(around) else 0
    for side, span in around.items():
        if side % 2 != through:
            span.trims[corner] = half
        elif (side + 2) % 4 not in around:
            span.trims[corner] = -half


def _corner_piece(
    plan: RoomPlan, corner: Point, turns: dict[int, int], around: dict[int, _Span]
) -> Iterator[tuple[RoomPlan, Placement]]:
    """`turns` has the pieces to draw from, by their number. The walls around give way to its arms."""
    ((x, y),) = plan.local([corner])
    piece = drawn([plan.pieces["corner"][it] for it in turns], plan.stream("corner", x, y))
    turn = next(turn for index, turn in turns.items() if plan.pieces["corner"][index] is piece)
    for side, reach in arms_of(piece, plan.cell).items():
        around[(side + turn) % 4].trims[corner] = reach
    # A pillar stands as far above the walls as it was made to, unless it would come up through a floor.
    is_covered = shapely.intersects_xy(plan.site.footprint(plan.floor + 1), *corner)
    courses = [Course(0, piece.top * plan.stretch(piece if is_covered else plan.pieces["wall"][0]))]
    if plan.is_stacked:
        bottom = plan.courses[0].bottom
        count = max(round((plan.wall_top - bottom) / piece.top), 1)
        height = (plan.wall_top - bottom) / count
        height = height if is_covered or count > 1 else max(height, piece.top)
        courses = [Course(bottom + number * height, height) for number in range(count)]
    for number, (bottom, height) in enumerate(courses):
        # A pillar overlaps its walls, and tops of one height would flicker.
        height *= 1 if arms_of(piece, plan.cell) else 1.001
        place = plan.place(x, y, turn - plan.turns, bottom) @ scaling(1, 1, height / piece.top)
        yield (
            plan,
            Placement(piece.entry.piece, piece.at(place), plan.spot("corner", x, y, *[number][:number])),
        )


def free_wall(
    plan: RoomPlan, wall: Segment, overlap: float = 0, is_railing: bool = False, height: float = 0
) -> Iterator[tuple[RoomPlan, Placement]]:
    """In equal parts, each about a cell long. With no piece for it, a railing is a low wall."""
    start, end = plan.local(wall)
    size, stream = math.dist(start, end), plan.stream(start, end)
    count, (dx, dy) = round(size), np.subtract(start, end) / size
    turn = np.eye(4)
    turn[:2, :2] = (dx, -dy), (dy, dx)
    each = (size + 2 * overlap / plan.cell) / count
    for index in range(count):
        back = (index + 0.5) * each - overlap / plan.cell
        place, spot = (
            plan.place(start[0] - dx * back, start[1] - dy * back, height=height) @ turn,
            plan.spot("wall", *start, *end, index),
        )
        if not is_railing:
            # Where walls overlap, tops of one height would flicker.
            found = wall_placements(plan, place, each, stream, spot, lowered=0.997 if overlap else 1)
        elif plan.pieces["railing"]:
            found = railing_placements(plan, place, each, stream, spot._replace(slot="railing"))
        else:
            piece = drawn(plan.pieces["wall"], stream)
            low = scaling(each * piece.repeats(plan.cell)[0], 0.5, min(RAILING_HEIGHT / piece.top, 1))
            found = iter([Placement(piece.entry.piece, piece.at(place @ low), spot)])
        yield from ((plan, it) for it in found)


def _wall(span: _Span) -> Iterator[tuple[RoomPlan, Placement]]:
    """A wall or a doorway, in what the corners leave of its span."""
    plan, door, cells = span.plan, span.door, length(span.ends)
    first, last = (span.trims.get(end, 0) / plan.cell for end in span.ends)
    if (left := cells - first - last) < 0.01:
        return
    start, end = plan.local(span.ends)
    x, y = (a + (b - a) * (cells + first - last) / (2 * cells) for a, b in zip(start, end, strict=True))
    # The front of a piece is its -y side, and faces the room.
    place, stream = plan.place(x, y, span.side_from(span.ends[1]) - plan.turns), plan.stream(start, end)
    spot = plan.spot("wall" if not door else "secret" if door.secret else "doorway", *start, *end)
    if door and not door.secret:
        found = doorway_placements(plan, door, place, left, stream, spot)
    else:
        found = wall_placements(plan, place, left, stream, spot)
    yield from ((plan, it) for it in found)
