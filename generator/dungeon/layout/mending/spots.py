"""Prices the positions of a room or a corridor by what would have to give way to it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ....common.plane import Box, bounds, placed_box
from ..arrangement import Arrangement, PlacedShape
from ..problem import Edge
from ..shapes import Shape

# What is in the way: a room by its number, or the corridor of a connection.
Item = int | Edge

_CORRIDOR_PRICE, _ROUTE_PRICE, _CROWDING_PRICE, _STRETCHING_PRICE = 2, 1, 1, 1
# The diamond that a route can reach is drawn as stairs of so many steps.
_STEPS_OF_REACH = 4


class Objection(NamedTuple):
    """The positions that something stands against, and what it costs to overrule it. None is too much."""

    board: int
    price: int | None
    item: Item | None = None


class Positions(NamedTuple):
    """The positions of a shape that have one price, in the frame of a placed shape."""

    price: int
    shape: Shape
    frame: PlacedShape
    board: int
    objections: Sequence[Objection]


class Pricing:
    """The prices in one arrangement. They rise with `strain`, or rooms would keep ousting each other."""

    def __init__(self, arrangement: Arrangement) -> None:
        self._arrangement, self._problem, self._spaces = arrangement, arrangement.problem, arrangement.spaces
        self.strain: Counter[Item] = Counter()

    def price_of(self, item: Item | None) -> int | None:
        """What it costs to take something away. A room with more neighbors is harder to place again."""
        if isinstance(item, Edge):
            return None if item.pinned_corridor else _CORRIDOR_PRICE + self.strain[item]
        if item is None or item in self._problem.pins:
            return None
        return 2 + min(len(self._problem.links[item]), 3) + self.strain[item]

    def of_room(
        self,
        room: int,
        shape: Shape,
        frame: PlacedShape,
        board: int,
        around: Sequence[PlacedShape],
        most: float,
    ) -> list[Positions]:
        """A room's positions on a board that cost less than `most`. `around` lie near the frame."""
        return self._sorted(shape, frame, board, self._against_room(room, shape, frame, around), most)

    def of_corridor(self, edge: Edge, shape: Shape, most: float) -> list[Positions]:
        """The same for a corridor between two placed rooms."""
        arrangement = self._arrangement
        ends = [arrangement.neighbor(room, edge, to_corridor=True) for room in (edge.a, edge.b)]
        if not (board := arrangement.connecting(shape, ends)):
            return []
        frame, around = ends[0].placed, arrangement.obstacles(ends, 0, edge.mask)
        objections = (*self._overlaps(shape, frame, around, 0), *self._routes_under(shape, frame, edge.mask))
        return self._sorted(shape, frame, board, objections, most)

    def in_the_way(self, spots: Positions, placed: PlacedShape) -> list[Item]:
        """What must go for a shape to stand on one of these positions."""
        bit = self._spaces.bit(placed.shape, placed.x - spots.frame.x, placed.y - spots.frame.y)
        return [it.item for it in spots.objections if it.board & bit and it.item is not None]

    def _sorted(
        self, shape: Shape, frame: PlacedShape, board: int, objections: Iterable[Objection], most: float
    ) -> list[Positions]:
        if box := self._problem.box:
            board &= self._spaces.window(shape, placed_box(box, "identity", (-frame.x, -frame.y)))
        boards, heard = {0: board}, []
        for objection in objections:
            if not objection.board & board:
                continue
            heard.append(objection)
            for price in sorted(boards, reverse=True):
                if struck := boards[price] & objection.board:
                    boards[price] ^= struck
                    if objection.price is not None and (higher := price + objection.price) < most:
                        boards[higher] = boards.get(higher, 0) | struck
                    else:
                        board ^= struck
            if not board:
                return []
        return [Positions(price, shape, frame, it, heard) for price, it in sorted(boards.items()) if it]

    def _against_room(
        self, room: int, shape: Shape, frame: PlacedShape, around: Sequence[PlacedShape]
    ) -> Iterator[Objection]:
        arrangement, spaces, problem = self._arrangement, self._spaces, self._problem
        joined = []
        for other, edge in problem.all_links[room]:
            if other not in arrangement.rooms:
                continue
            placed, fixed, passage = arrangement.neighbor(other, edge)
            if edge.is_routed:
                most, doors = problem.spec.layout.route_length[1], door_box(placed, fixed)
                fits = self._within(shape, frame, doors, most + most // _STEPS_OF_REACH + 1)
                # The longest route spans so much only if it is straight and its doors are at corners.
                yield Objection(~self._within(shape, frame, doors, most - 2), _STRETCHING_PRICE)
            else:
                joined.append(placed)
                fits = spaces.moved(
                    spaces.contact(fixed, shape, passage), placed.x - frame.x, placed.y - frame.y
                )
            yield Objection(~fits, self.price_of(other), other)
        others = [it for it in around if it not in joined]
        yield from self._overlaps(shape, frame, others, spaces.gap)
        if problem.routed:
            yield from self._routes_under(shape, frame, problem.masks[room])
        if len(problem.links[room]) < len(problem.all_links[room]):
            # Its routes need space to leave by.
            for board, *_ in self._overlaps(shape, frame, others, problem.clearance):
                yield Objection(board, _CROWDING_PRICE)

    def _overlaps(
        self, shape: Shape, frame: PlacedShape, others: Iterable[PlacedShape], gap: int
    ) -> Iterator[Objection]:
        for other in others:
            overlap = self._spaces.overlap(other.shape, shape, 0 if other.room is None else gap)
            if board := self._spaces.moved(overlap, other.x - frame.x, other.y - frame.y):
                item = other.edge if other.room is None else other.room
                yield Objection(board, self.price_of(item), item)

    def _routes_under(self, shape: Shape, frame: PlacedShape, mask: int) -> Iterator[Objection]:
        """A route that is built over is only found again, so this goes by the shape's bounds."""
        reach = self._spaces.width
        for edge, route in self._arrangement.routes.items():
            board = 0
            for box in route.boxes() if not edge.pinned_path and edge.mask & mask else ():
                if box[0] - reach < frame.x < box[2] + reach and box[1] - reach < frame.y < box[3] + reach:
                    board |= self._touching(shape, frame, box, -1, -1)
            if board:
                yield Objection(board, _ROUTE_PRICE)

    def _within(self, shape: Shape, frame: PlacedShape, box: Box, steps: int) -> int:
        """The positions that are about so many steps along x and y from a box, or fewer."""
        board = 0
        for share in range(_STEPS_OF_REACH + 1):
            along_x = steps * share // _STEPS_OF_REACH
            board |= self._touching(shape, frame, box, along_x, steps - along_x)
        return board

    def _touching(self, shape: Shape, frame: PlacedShape, box: Box, gap_x: int, gap_y: int) -> int:
        """The positions at which a shape's bounds are at most these gaps from a box."""
        dx, dy = shape.width + gap_x, shape.height + gap_y
        west, south, east, north = placed_box(box, "identity", (-frame.x, -frame.y))
        return self._spaces.window(shape, (west - dx, south - dy, east + dx, north + dy))


def door_box(placed: PlacedShape, shape: Shape) -> Box:
    """The bounds of the doors that a connection may use on a placed room. `shape` has those doors."""
    ends = [
        end
        for (side, width, *_), boxes in shape.doors.items()
        for x0, y0, x1, y1 in boxes
        for end in ((x0, y0), (x1 + width * (side % 2), y1 + width * (1 - side % 2)))
    ]
    return placed_box(bounds(ends or [(0, 0)]), "identity", (placed.x, placed.y))
