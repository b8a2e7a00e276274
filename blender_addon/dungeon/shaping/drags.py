"""What a drag asks for: the edit between the spot where it began and the one under the mouse."""

import math
from typing import NamedTuple

from ....generator.common.plane import NORMALS, Segment, box_ring, length, outward_side, walls
from ....generator.dungeon.editing.actions import Action
from ....generator.dungeon.editing.edit import Draft
from ....generator.dungeon.editing.moves import Move
from ....generator.dungeon.editing.pinning import doors_toward
from ....generator.dungeon.editing.shaping import door_spots
from ....generator.dungeon.stretching import with_wall_moved
from .pointing import Spot
from .preview import Ghosts

LIFTS = ("RAISE", "CEILING")
# In meters.
_GRAIN = 0.25


class Wish(NamedTuple):
    """What the mouse asks for. There is no action while that would change nothing."""

    action: Action | None = None
    ghosts: Ghosts = ()


class Drag:
    """One drag at a `height` in floors. `grip` is the action that it began as, with no amount yet."""

    def __init__(self, draft: Draft, grip: Action, start: Spot, height: float) -> None:
        self._draft, self.grip, self._start, self.height = draft, grip, start, height
        self._rooms = [draft.rooms[it] for it in grip.rooms if it in draft.rooms]
        self._corners = [corner for room in self._rooms for corner in room.outline]

    def wish(self, now: Spot, room_under: str) -> Wish:
        """The edit for a spot under the mouse, which lies in a room or in none."""
        dx, dy = now[0] - self._start[0], now[1] - self._start[1]
        match self.grip.kind:
            case "MOVE":
                return self._moved(0, (round(dx), round(dy)))
            case "TURN":
                xs, ys = zip(*self._corners, strict=True)
                x, y = (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2
                first, last = (math.atan2(it[1] - y, it[0] - x) for it in (self._start, now))
                return self._moved(round((last - first) / (math.pi / 2)) % 4, (0, 0))
            case "WALL":
                return self._wall(dx, dy)
            case "DOOR":
                return self._door(now)
            case "DRAW":
                (west, east), (south, north) = (
                    sorted(map(math.floor, it)) for it in zip(self._start, now, strict=True)
                )
                box = west, south, east + 1, north + 1
                return Wish(self.grip._replace(box=box), [(box_ring(box), self.height)])
        return self._connection(now, room_under)

    def lift(self, meters: float) -> Wish:
        """The edit for a drag so far up, of floors or of ceilings."""
        rise, build = round(meters / _GRAIN) * _GRAIN, self._draft.spec.build
        sizes = build.floor_height, build.wall_height
        heights = (
            it.extent(*sizes)[1] if self.grip.kind == "CEILING" else it.base(sizes[0]) for it in self._rooms
        )
        ghosts = [(it.outline, (z + rise) / sizes[0]) for it, z in zip(self._rooms, heights, strict=True)]
        return Wish(self.grip._replace(rise=rise) if rise else None, ghosts)

    def _moved(self, turns: int, shift: tuple[int, int]) -> Wish:
        move, story = Move.about(self._corners, turns, shift), self._draft.spec.build.floor_height
        action = self.grip._replace(shift=shift, amount=turns) if turns or any(shift) else None
        return Wish(action, [(move.of(it.outline), it.base(story) / story) for it in self._rooms])

    def _wall(self, dx: float, dy: float) -> Wish:
        room, wall = self._rooms[0], self.grip.wall
        out_x, out_y = NORMALS[outward_side(list(walls(room.outline))[wall])]
        cells = round(dx * out_x + dy * out_y)
        ghost = with_wall_moved(room.outline, wall, cells)
        return Wish(self.grip._replace(amount=cells) if cells else None, [(ghost, self.height)])

    def _door(self, now: Spot) -> Wish:
        def distance(door: Segment) -> float:
            return math.dist(now, ((door[0][0] + door[1][0]) / 2, (door[0][1] + door[1][1]) / 2))

        draft, room = self._draft, self._rooms[0]
        old = doors_toward(draft.level)[room.id][self.grip.other]
        socket = next(it.socket for it in draft.level.doors if (it.start, it.end) == old)
        start, end = door = min(
            (old, *door_spots(draft.spec, room, self.grip.other, length(old), socket)), key=distance
        )
        return Wish(self.grip._replace(box=(*start, *end)) if door != old else None, [(door, self.height)])

    def _connection(self, now: Spot, room_under: str) -> Wish:
        line = [(round(x), round(y)) for x, y in (self._start, now)]
        is_other = room_under and room_under != self.grip.rooms[0]
        return Wish(self.grip._replace(other=room_under) if is_other else None, [(line, self.height)])
