"""A quarter turn and a shift on the grid, and what they make of a placed room."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from ...common.plane import (
    ROTATIONS,
    TRANSFORMS,
    Point,
    Segment,
    bounds,
    is_mirrored,
    quarter_turns,
    transformed,
)
from ..level import PlacedRoom


class Move(NamedTuple):
    """Quarter turns about the level's origin, then a shift in cells and in floors."""

    turns: int = 0
    shift: Point = (0, 0)
    floors: int = 0

    @classmethod
    def about(cls, points: Iterable[Point], turns: int, shift: Point) -> "Move":
        """The move that turns these points about their middle, to the nearest cell, and then shifts them."""
        box = bounds(list(points))
        turned = bounds(cls(turns % 4).of((box[:2], box[2:])))
        dx, dy = (int((box[it] + box[it + 2] - turned[it] - turned[it + 2]) / 2) for it in (0, 1))
        return cls(turns % 4, (dx + shift[0], dy + shift[1]))

    def of(self, points: Iterable[Point]) -> list[Point]:
        """Where it takes these points."""
        return transformed(list(points), ROTATIONS[self.turns], self.shift)

    def of_door(self, door: Segment) -> Segment:
        """Where it takes a door."""
        start, end = sorted(self.of(door))
        return start, end

    def of_room(self, room: PlacedRoom) -> PlacedRoom:
        """A room or a corridor with its outline and its pose moved. Its holes and steps are left behind."""
        outline = tuple(self.of(room.outline))
        if room.path:
            # The path has low corners, which a turn takes to other corners.
            width = room.path_width
            squares = (bounds(self.of(((x, y), (x + width, y + width)))) for x, y in room.path)
            return replace(room, outline=outline, path=tuple(it[:2] for it in squares))
        turns = (quarter_turns(room.transform) + self.turns) % 4
        transform = TRANSFORMS[4 * is_mirrored(room.transform) + turns]
        return replace(room, outline=outline, transform=transform, offset=self.of([room.offset])[0])
