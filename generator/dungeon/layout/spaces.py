"""Configuration spaces as bitboards.

A board is a set of positions for a free shape near a fixed one, held in one integer. Bit
`row * stride + column` puts the free shape at (column - width - reach, row - height - reach) from the fixed
shape, where width and height are the free shape's. Rows are twice as long as any board is wide, so shifting
a board into the frame of a nearby room never carries a bit into the used part of another row.
"""

from collections.abc import Sequence
from functools import cached_property, lru_cache

from ...common.plane import Box, Point
from .shapes import DoorKey, Shape, TemplateShapes, Way, facing

_MOST_CACHED_BITS = 2**31


class Passage:
    """A way from a fixed room to a free one: one of these corridors or, with none, a direct door.

    Stairs and trapdoors join rooms that are `stacked`, which `may_overlap` if their heights do not.
    """

    def __init__(self, corridors: Sequence[TemplateShapes], way: Way, may_overlap: bool = False) -> None:
        self.corridors, self.way, self.may_overlap = list(corridors), way, may_overlap
        self.weights = [template.weight for template in corridors]
        self._direct_ways: dict[DoorKey, list[tuple[DoorKey, Box]]] = {}
        self.stacked = way.is_trapdoor or any(template.climb for template in corridors)

    @cached_property
    def into_corridor(self) -> "Passage":
        """The door from the fixed room to its corridor."""
        return direct(self.way.into_corridor)

    @cached_property
    def exits(self) -> dict[DoorKey, list[tuple[DoorKey, Box]]]:
        """For a door of one room, the doors that the other room needs and how far from it they lie."""
        found: dict[DoorKey, dict[tuple[DoorKey, Box], None]] = {}
        for shape in (shape for template in self.corridors for shape in template.shapes):
            entries, leaves = (
                [
                    (door, met, box)
                    for door, boxes in shape.doors.items()
                    for met in facing(door, way)
                    for box in boxes
                ]
                for way in (self.way.back.out_of_corridor, self.way.out_of_corridor)
            )
            for first, entry, (ax0, ay0, ax1, ay1) in entries:
                for last, leave, (bx0, by0, bx1, by1) in leaves:
                    moves = (bx0 - ax1, by0 - ay1, bx1 - ax0, by1 - ay0)
                    if first[:4] != last[:4] or any(moves):
                        found.setdefault(entry, {})[leave, moves] = None
        return {entry: list(ways) for entry, ways in found.items()}

    def ways_from(self, door: DoorKey) -> Sequence[tuple[DoorKey, Box]]:
        """The doors that the other room may have for this door, each with the offsets at which it may lie."""
        if self.corridors:
            return self.exits.get(door, ())
        if (ways := self._direct_ways.get(door)) is None:
            ways = self._direct_ways[door] = [(met, (0, 0, 0, 0)) for met in facing(door, self.way)]
        return ways


@lru_cache(256)
def direct(way: Way) -> Passage:
    """The passage that is a direct door. Equal ones are shared, since boards are cached by passage."""
    return Passage((), way, way.is_trapdoor)


class Spaces:
    """Builds boards on demand and keeps them. `gap` is the least distance between rooms with no door."""

    def __init__(self, longest_side: int, longest_corridor: int, gap: int) -> None:
        self.gap = gap
        self.reach = max(longest_corridor, gap)
        self.width = 2 * (longest_side + self.reach) + 1
        self.stride = 2 * self.width
        self._row = (1 << self.width) - 1
        # The first bit of every row. Any block of positions is the difference of two shifts of it.
        self._column, rows = 1, 1
        while rows < self.width:
            self._column, rows = self._column | self._column << rows * self.stride, 2 * rows
        self._column >>= (rows - self.width) * self.stride
        self._contacts: dict[tuple[Shape, Shape, Passage], int] = {}
        self._overlaps: dict[tuple[Shape, Shape, int], int] = {}
        self._cached_bits = 0

    def contact(self, fixed: Shape, free: Shape, passage: Passage) -> int:
        """The positions at which `free` connects to `fixed` and keeps clear of it.

        A corridor may yet fail to fit there.
        """
        board = self._contacts.get((fixed, free, passage))
        if board is not None:
            return board
        board, stride, box = 0, self.stride, self._box
        origin = (free.height + self.reach) * stride + free.width + self.reach
        for door, fixed_boxes in fixed.doors.items():
            for other_door, (mx0, my0, mx1, my1) in passage.ways_from(door):
                for bx0, by0, bx1, by1 in free.doors.get(other_door, ()):
                    for ax0, ay0, ax1, ay1 in fixed_boxes:
                        x, y = ax0 + mx0 - bx1, ay0 + my0 - by1
                        block = box(ax1 + mx1 - bx0 - x + 1, ay1 + my1 - by0 - y + 1)
                        board |= block << (origin + y * stride + x)
        if not passage.may_overlap:
            board ^= board & self.overlap(fixed, free, self.gap if passage.corridors else 0)
        self._contacts[fixed, free, passage] = self._kept(board)
        return board

    def overlap(self, fixed: Shape, free: Shape, gap: int) -> int:
        """The positions at which `free` shares area with `fixed` grown by `gap`."""
        board = self._overlaps.get((fixed, free, gap))
        if board is not None:
            return board
        board, stride, grow = 0, self.stride, 2 * gap - 1
        origin = (free.height + self.reach + 1 - gap) * stride + free.width + self.reach + 1 - gap
        for ax0, ay0, ax1, ay1 in fixed.boxes:
            for bx0, by0, bx1, by1 in free.boxes:
                block = self._box(ax1 - ax0 + bx1 - bx0 + grow, ay1 - ay0 + by1 - by0 + grow)
                board |= block << (origin + (ay0 - by1) * stride + ax0 - bx1)
        self._overlaps[fixed, free, gap] = self._kept(board)
        return board

    def moved(self, board: int, dx: int, dy: int) -> int:
        """A board of a room that lies (dx, dy) away, in this room's frame. Only good for masking."""
        if not -self.width < dx < self.width or not -self.width < dy < self.width:
            return 0
        shift = dy * self.stride + dx
        return board << shift if shift >= 0 else board >> -shift

    def bit(self, free: Shape, dx: int, dy: int) -> int:
        """The board of the one position (dx, dy) from the fixed shape; empty if that is out of reach."""
        column, row = dx + free.width + self.reach, dy + free.height + self.reach
        return 1 << (row * self.stride + column) if 0 <= column < self.width > row >= 0 else 0

    def window(self, free: Shape, box: Box) -> int:
        """The positions in reach at which `free` lies within a box in the fixed shape's frame."""
        west, south = max(box[0] + free.width + self.reach, 0), max(box[1] + free.height + self.reach, 0)
        east, north = (min(it + self.reach + 1, self.width) for it in box[2:])
        return (
            self._box(east - west, north - south) << (south * self.stride + west)
            if west < east and south < north
            else 0
        )

    def nearest(self, board: int, free: Shape, dx: int, dy: int) -> Point:
        """The position on a non-empty board that is closest to (dx, dy)."""
        stride, mask = self.stride, self._row
        aim_x, aim_y = dx + free.width + self.reach, dy + free.height + self.reach
        top = (board.bit_length() - 1) // stride
        split, start = min(max(aim_x, 0), self.width), min(max(aim_y, 0), top)
        before_split = (1 << split) - 1
        best, best_x, best_y = 1 << 62, 0, 0
        for rows in (range(start, top + 1), range(start - 1, -1, -1)):
            for y in rows:
                rise = (y - aim_y) ** 2
                if rise >= best:
                    break
                if row := board >> (y * stride) & mask:
                    if left := row & before_split:
                        x = left.bit_length() - 1
                        if (distance := rise + (x - aim_x) ** 2) < best:
                            best, best_x, best_y = distance, x, y
                    if right := row >> split:
                        x = split + (right & -right).bit_length() - 1
                        if (distance := rise + (x - aim_x) ** 2) < best:
                            best, best_x, best_y = distance, x, y
        return best_x - free.width - self.reach, best_y - free.height - self.reach

    def sample(self, board: int, free: Shape, fraction: float) -> Point:
        """The position that lies `fraction` of the way through a non-empty board's positions."""
        skip, index = int(fraction * board.bit_count()), 0
        while (half := board.bit_length() >> 1) > 0:
            low = board & ((1 << half) - 1)
            if skip < (count := low.bit_count()):
                board = low
            else:
                board, skip, index = board >> half, skip - count, index + half
        row, column = divmod(index, self.stride)
        return column - free.width - self.reach, row - free.height - self.reach

    def _box(self, columns: int, rows: int) -> int:
        column = self._column >> (self.width - rows) * self.stride
        return (column << columns) - column

    def _kept(self, board: int) -> int:
        self._cached_bits += board.bit_length()
        if self._cached_bits > _MOST_CACHED_BITS:
            self._cached_bits = 0
            for cache in (self._contacts, self._overlaps):
                cache.clear()
        return board
