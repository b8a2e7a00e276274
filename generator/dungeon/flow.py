"""How a player moves through the graph: each room's depth, the main path, and which way connections lead."""

from collections.abc import Mapping, Sequence
from heapq import heappop, heappush

from .spec import Connection, Room


class Flow:
    """The ways out of each room, each room's depth, and the main path.

    The start and the goal are the first rooms with those roles. Locks are taken to be open.
    """

    def __init__(self, rooms: Mapping[str, Room], connections: Sequence[Connection]) -> None:
        self.start, self.goal = (
            next((name for name, room in rooms.items() if room.role.casefold() == role), None)
            for role in ("start", "goal")
        )
        self._order = {name: index for index, name in enumerate(rooms)}
        self.ways: dict[str, list[tuple[str, Connection]]] = {name: [] for name in rooms}
        for connection in connections:
            a, b = connection.between
            self.ways[a].append((b, connection))
            if not connection.one_way:
                self.ways[b].append((a, connection))
        self.depths: dict[str, int] = {}
        self.main_path: list[str] = []
        if self.start:
            self._measure(self.start)
        if self.start and self.goal in self.depths:
            self._trace(self.start)

    def direction(self, connection: Connection) -> tuple[str, str]:
        """A connection's rooms in the order that a player first meets them, or else as they are written."""
        a, b = connection.between
        is_backward = self.depths.get(b, len(self._order)) < self.depths.get(a, len(self._order))
        return (b, a) if is_backward and not connection.one_way else (a, b)

    def _measure(self, start: str) -> None:
        self.depths[start], queue = 0, [start]
        for room in queue:
            for other, _ in self.ways[room]:
                if other not in self.depths:
                    self.depths[other] = self.depths[room] + 1
                    queue.append(other)

    def _trace(self, start: str) -> None:
        """Find the main path: the way with the fewest secrets, and of those the shortest."""
        before: dict[str, str] = {}
        queue = [(0, 0, 0, 0, start, "")]
        while self.goal not in before:
            secrets, steps, _, _, room, previous = heappop(queue)
            if room not in before:
                before[room] = previous
                for other, way in self.ways[room]:
                    rank = (secrets + way.secret, steps + 1, self._order[other], self._order[room])
                    heappush(queue, (*rank, other, room))
        room = self.goal or ""
        while room:
            self.main_path.append(room)
            room = before[room]
        self.main_path.reverse()
