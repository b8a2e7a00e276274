"""The search that mends. Each loose room takes its cheapest position, and what it ousts is loose in turn.

That is a chain of ejections, with the rising prices of Morris's breakout method (1993). Several short
attempts are made from the same start, and the one that changes the least wins.
"""

import math
from collections import Counter
from collections.abc import Generator, Iterator
from itertools import count

from ....common.plane import Point, cells_of
from ....common.seeds import Stream
from ..arrangement import Arrangement
from ..problem import Edge, Problem
from ..routes.router import Router
from .past import Past
from .placing import Placer
from .spots import Item

# Moves in the first attempts, besides some for each loose room. They double after every few attempts.
_FIRST_MOVES, _MOVES_PER_ROOM, _ATTEMPTS_PER_DOUBLING = 16, 4, 4
# Moves that go into looking for a smaller change: for each room that was moved, and at most.
_MOVES_TO_BETTER, _MOST_MOVES_TO_BETTER = 12, 400
# What each change to a room counts as. An artist minds another shape more than a shift.
_MOVED, _TURNED, _RESHAPED = 2, 3, 5


class Mender:
    """Finds a layout that is close to an earlier one. `dead_ends` counts the failures at each room."""

    def __init__(self, problem: Problem, past: Past, stream: Stream) -> None:
        self._problem, self._past, self._stream = problem, past, stream
        self.arrangement = Arrangement(problem)
        self.dead_ends: Counter[int] = Counter()
        self._moves = 0
        # The rooms that this attempt has placed, in order.
        self._touched: dict[int, None] = {}

    def steps(self) -> Iterator[None]:
        """Search, and yield after each move. Ends only when the arrangement is complete."""
        arrangement, loose = self.arrangement, self._put_back()
        start, best, least, last_move = arrangement.saved(), None, math.inf, None
        # These have to move, so an attempt that moves no other cannot be bettered.
        unavoidable = _MOVED * sum(it in self._past.rooms and it not in self._past.homes for it in loose)
        for attempt in count():
            limit = (_FIRST_MOVES + _MOVES_PER_ROOM * len(loose)) << min(attempt // _ATTEMPTS_PER_DOUBLING, 6)
            placer = Placer(arrangement, self._past, self._stream, min(attempt, 4), follows=attempt % 3 == 2)
            limit = min(limit, last_move - self._moves) if last_move else limit
            if (yield from self._attempt(placer, loose, limit, least)) and (change := self._change()) < least:
                best, least = arrangement.saved(), change
                last_move = self._moves + min(
                    _MOVES_TO_BETTER * (change - unavoidable) // _MOVED, _MOST_MOVES_TO_BETTER
                )
            if best and last_move is not None and self._moves >= last_move:
                arrangement.restore(best)
                return
            arrangement.restore(start)
            self._moves += 1
            yield

    def _put_back(self) -> list[Item]:
        """Puts back all that still fits where it was. Returns the rooms and corridors that are loose."""
        arrangement, past, problem = self.arrangement, self._past, self._problem
        for room in sorted(past.homes.keys() - problem.pins.keys(), key=lambda it: (it in past.changed, it)):
            if arrangement.takes_room(past.homes[room]):
                arrangement.put(past.homes[room])
        loose: list[Item] = [it for it in range(len(problem.names)) if it not in arrangement.rooms]
        for edge in filter(arrangement.lacks_corridor, problem.edges):
            if (home := past.corridor_homes.get(edge)) and arrangement.takes_corridor(edge, home):
                arrangement.put_corridor(edge, home)
            else:
                loose.append(edge)
        # Routes that were at different heights may be at one now.
        taken = dict[Point, int]()
        for edge, route in (it for it in past.routes.items() if not it[0].pinned_path):
            if not route.can_climb(edge, problem):
                continue
            cells = {cell: mask for box, mask in route.parts(edge, problem) for cell in cells_of(box)}
            if not any(taken.get(cell, 0) & mask for cell, mask in cells.items()):
                arrangement.routes[edge] = route
                taken |= {cell: taken.get(cell, 0) | mask for cell, mask in cells.items()}
        return loose

    def _attempt(
        self, placer: Placer, start: list[Item], limit: int, least: float
    ) -> Generator[None, None, bool]:
        loose, self._touched = dict.fromkeys(self._stream.shuffled(start)), {}
        for _ in range(limit):
            item = self._next(loose)
            if item is None:
                self._go_home(placer)
                if not (failed := (yield from self._route())):
                    return True
                ousted = self._make_way(placer, failed)
            else:
                del loose[item]
                ousted = self._place(placer, item)
            if ousted is None or self._change() > least + _MOVED:
                return False
            loose.update(dict.fromkeys(ousted))
            self._moves += 1
            yield
        return False

    def _next(self, loose: dict[Item, None]) -> Item | None:
        """A corridor, or else the room with the most placed neighbors."""
        rooms, neighbors = self.arrangement.rooms, self._problem.neighbors
        for edge in [it for it in loose if isinstance(it, Edge)]:
            if self.arrangement.lacks_corridor(edge):
                return edge
            del loose[edge]
        waiting = (it for it in loose if isinstance(it, int))
        return max(waiting, key=lambda it: sum(other in rooms for other in neighbors[it]), default=None)

    def _place(self, placer: Placer, item: Item) -> list[Item] | None:
        """Returns what is loose as a result, or None at a dead end."""
        if isinstance(item, Edge):
            ousted = placer.place_corridor(item)
            return self._make_way(placer, item) if ousted is None else ousted
        self._touched[item] = None
        if (ousted := placer.place_room(item)) is not None:
            return [*ousted, *self.arrangement.lacking_corridors(item)]
        self.dead_ends[item] += 1
        # A template's limits may be what shuts it out.
        rivals = [*self._problem.neighbors[item], *self.arrangement.holders_of_spent_templates(item)]
        rivals = [it for it in rivals if it in self.arrangement.rooms and it not in self._problem.pins]
        if not rivals:
            return None
        placer.bar(rival := self._stream.pick(rivals))
        return [item, rival]

    def _make_way(self, placer: Placer, edge: Edge) -> list[Item] | None:
        """Loosens one of the rooms that no corridor could join, or else one that lies around them."""
        arrangement, problem, ends = self.arrangement, self._problem, (edge.a, edge.b)
        self.dead_ends.update(ends)
        rooms = [it for it in ends if it not in problem.pins]
        rooms = [it for it in rooms if it in self._touched] * 2 + rooms
        if not rooms or (edge.is_routed and self._stream.fraction() < 0.25):
            margin = problem.spaces.reach + 2
            crowd = (
                it.room for end in ends for it in arrangement.near(arrangement.rooms[end], margin, edge.mask)
            )
            rooms += [it for it in crowd if it is not None and it not in problem.pins]
        if not rooms:
            return None
        placer.bar(room := self._stream.pick(rooms))
        return [room, edge]

    def _route(self) -> Generator[None, None, Edge | None]:
        """Keeps the routes that still hold, and finds the others. Returns a connection that found none."""
        arrangement = self.arrangement
        if not self._problem.routed:
            return None
        for edge, route in [it for it in arrangement.routes.items() if not it[0].pinned_path]:
            if not arrangement.takes_route(edge, route):
                del arrangement.routes[edge]
        if len(arrangement.routes) == len(self._problem.routed):
            return None
        router = Router(arrangement, Counter())
        yield from router.run()
        return router.failed

    def _go_home(self, placer: Placer) -> None:
        """A room may have left for one that has since moved on."""
        arrangement, homes = self.arrangement, self._past.homes
        for room in reversed(self._touched):
            if room in homes and arrangement.rooms[room] is not homes[room] and not placer.is_barred(room):
                before = arrangement.saved()
                arrangement.take(room)
                if arrangement.takes_room(homes[room]):
                    arrangement.put(homes[room])
                    if all(map(placer.fit_corridor, arrangement.lacking_corridors(room))):
                        continue
                arrangement.restore(before)

    def _change(self) -> int:
        """How much this attempt has changed the rooms that had a place."""
        rooms, past, total = self.arrangement.rooms, self._past, 0
        for room in (it for it in self._touched if it in past.rooms and it in rooms):
            now, home = rooms[room], past.homes.get(room)
            if not home or now.shape is home.shape:
                total += _MOVED * (now is not home)
            else:
                total += _TURNED if now.shape.template is home.shape.template else _RESHAPED
        return total
