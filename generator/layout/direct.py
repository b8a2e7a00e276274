"""Direct placement: each room goes to a legal position near its place in a guide, so nothing ever overlaps.

At a dead end the rooms around it are ripped up, more of them each time; after too many, all starts over.
"""

from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import count

from ..seeds import Stream
from . import guide
from .arrangement import Piece, Tie
from .chains import Chain, core_of
from .problem import Problem
from .shapes import Mold, Shape
from .solver import Solver

# Dead ends allowed in the first attempt, besides some for each room; later attempts get more.
_PATIENCE = 30
# A part this small that a rip-up cuts loose is cheaper to place again than to reconnect.
_LOOSE_ROOMS = 12
# Above this many rooms, side branches stray less from the guide, since they would run into each other.
_ROOMY_GRAPH = 40


class DirectSolver(Solver):
    stream_name = "direct"

    def __init__(self, problem: Problem, chains: Sequence[Chain], stream: Stream) -> None:
        super().__init__(problem, chains, stream)
        self._order = [room for chain in chains for room in chain.rooms]
        self._rank = {room: rank for rank, room in enumerate(self._order)}
        self._core = core_of(problem.neighbors, problem.pins)
        self._longest = [
            max(max(mold.shapes[0].width, mold.shapes[0].height) for mold in molds)
            for molds in problem.choices
        ]
        self._favorites: list[Mold] = []
        self._guide: list[list[float]] = []
        self._failures: Counter[int] = Counter()
        self._frontier: list[tuple[int, int]] = []
        self._wander = 0.0

    def steps(self) -> Iterator[None]:
        for attempt in count():
            if self._start_over() and (yield from self._attempt(attempt)):
                return
            yield

    def _attempt(self, attempt: int) -> Generator[None, None, bool]:
        problem, size = self.problem, len(self.problem.names)
        self._favorites = [
            next(self.stream.by_weight(molds, weights))
            for molds, weights in zip(problem.choices, problem.weights, strict=True)
        ]
        follow_sketch = problem.spec.layout.follow_sketch
        # A sketch may be impossible, as when its connections cross, so some later attempts do without it.
        follow_sketch &= attempt < 8 or attempt % 2 == 0
        spans = [mold.span for mold in self._favorites]
        self._guide = yield from guide.draw(problem, spans, self.stream, follow_sketch)
        self._wander = 0.1 if follow_sketch else min(1.0, _ROOMY_GRAPH / size) / (1 + attempt % 3)
        self._failures.clear()
        self._frontier.clear()
        for room in problem.pins:
            self._enqueue(problem.neighbors[room])
        patience = (_PATIENCE + size) * (2 + attempt) // 2
        while len(self.arrangement.rooms) < size:
            room = self._next_room()
            if (yield from self._place(room)):
                self._enqueue(problem.neighbors[room])
            else:
                self.dead_ends[room] += 1
                if (patience := patience - 1) < 0:
                    return False
                self._rip_up(room)
            yield
        return True

    def _placed_neighbors(self, room: int) -> list[int]:
        placed = self.arrangement.rooms
        return [other for other in self.problem.neighbors[room] if other in placed]

    def _enqueue(self, rooms: Iterable[int]) -> None:
        for room in rooms:
            if room not in self.arrangement.rooms and (ties := len(self._placed_neighbors(room))):
                heappush(self._frontier, (-ties, self._rank[room]))

    def _next_room(self) -> int:
        """The room with the most placed neighbors, so that a loop is closed as soon as it can be."""
        while self._frontier:
            ties, rank = heappop(self._frontier)
            room = self._order[rank]
            if room not in self.arrangement.rooms and len(self._placed_neighbors(room)) == -ties:
                return room
        return self._order[0]

    def _aim(self, room: int) -> tuple[float, float]:
        """The room's place in the guide, moved as far as the rooms around it have strayed from theirs."""
        placed, neighbors, centers = self.arrangement.rooms, self.problem.neighbors, self._guide
        around = self._placed_neighbors(room)
        if room in self._core:
            around += [
                far
                for near in neighbors[room]
                if near not in placed
                for far in neighbors[near]
                if far in placed
            ]
        x, y = centers[room]
        for other in around:
            piece = placed[other]
            x += (piece.x + piece.shape.width / 2 - centers[other][0]) / len(around)
            y += (piece.y + piece.shape.height / 2 - centers[other][1]) / len(around)
        stray = self._wander * (0.3 if room in self._core else 1.0) + min(1.5, 0.15 * self._failures[room])
        radius = int(stray * self._favorites[room].span)
        return x + self.stream.around_zero(radius), y + self.stream.around_zero(radius)

    def _molds(self, room: int) -> Iterator[Mold]:
        """The allowed templates by weight. The guide's comes first, until it has been ripped up."""
        first = None if self._failures[room] else self._favorites[room]
        if first and self.arrangement.allows(room, first):
            yield first
        for mold in self.stream.by_weight(self.problem.choices[room], self.problem.weights[room]):
            if mold is not first and self.arrangement.allows(room, mold):
                yield mold

    def _place(self, room: int) -> Generator[None, None, bool]:
        arrangement, stream = self.arrangement, self.stream
        aim, ties = self._aim(room), arrangement.ties(room)
        if not ties:
            for mold in self._molds(room):
                shape = stream.pick(mold.shapes)
                arrangement.put(Piece(shape, *_corner(aim, shape), room))
                return True
            return False
        obstacles = arrangement.obstacles(ties, self._longest[room])
        options: list[tuple[list[Tie], Mold | None]] = [(ties, None)]
        if len(ties) == 1 and len((passage := ties[0].passage).corridors) > 1:
            # Draw the corridor first, or the one that reaches the most positions would win.
            corridor = next(stream.by_weight(passage.corridors, passage.weights))
            options.insert(0, ([ties[0]._replace(passage=self.problem.passage(corridor))], corridor))
        for tried, mold in enumerate(self._molds(room), 1):
            for option, favorite in options:
                if self._place_mold(room, mold, aim, option, obstacles, favorite):
                    return True
            if tried % 8 == 0:
                yield
        return False

    def _place_mold(
        self,
        room: int,
        mold: Mold,
        aim: tuple[float, float],
        ties: list[Tie],
        obstacles: list[Piece],
        corridor: Mold | None,
    ) -> bool:
        arrangement, spaces, frame = self.arrangement, self.problem.spaces, ties[0].piece
        near_enough = mold.span * mold.span / 3
        spots: list[tuple[int, Shape, int, int, int]] = []
        for shape in self.stream.shuffled(mold.shapes):
            board = arrangement.connecting(shape, ties)
            if board and (board := arrangement.clear_of(board, shape, frame, obstacles, spaces.gap)):
                x, y = _corner(aim, shape)
                dx, dy = spaces.nearest(board, shape, x - frame.x, y - frame.y)
                miss = (frame.x + dx - x) ** 2 + (frame.y + dy - y) ** 2
                spots.append((miss, shape, board, dx, dy))
                if miss <= near_enough and self._settle(room, frame, corridor, *spots.pop()[1:]):
                    return True
        spots.sort(key=lambda spot: spot[0])
        return any(self._settle(room, frame, corridor, *spot[1:]) for spot in spots)

    def _settle(
        self, room: int, frame: Piece, corridor: Mold | None, shape: Shape, board: int, dx: int, dy: int
    ) -> bool:
        """Put the room at (dx, dy) or, if a corridor will not fit there, at another position on the board."""
        spaces = self.problem.spaces
        for _ in range(3):
            self.arrangement.put(Piece(shape, frame.x + dx, frame.y + dy, room))
            if self.arrangement.fit_corridors(room, self.stream, corridor):
                return True
            self.arrangement.take(room)
            if not (board := board ^ spaces.bit(shape, dx, dy)):
                break
            dx, dy = spaces.sample(board, shape, self.stream.fraction())
        return False

    def _rip_up(self, room: int) -> None:
        arrangement, problem = self.arrangement, self.problem
        self._failures[room] += 1
        failures, tied = self._failures[room], self._placed_neighbors(room)
        if len(tied) > 1 and failures % 3:
            doomed = [self.stream.pick(tied)]
        else:
            doomed = self._within(room, 1 + self.stream.below(1 + min(failures // 3, 6)))
            if tied and failures % 2 == 0:
                crowd = arrangement.near(arrangement.rooms[self.stream.pick(tied)], problem.spaces.reach + 2)
                doomed += [piece.room for piece in crowd if piece.room is not None]
        doomed += self._holder_of_limited_template(room)
        taken = self._take(doomed)
        for cut in (other for gone in list(taken) for other in problem.neighbors[gone]):
            taken += self._take(self._loose_part(cut))
        self._enqueue((room, *taken, *(other for gone in taken for other in problem.neighbors[gone])))

    def _take(self, rooms: Iterable[int]) -> list[int]:
        taken = []
        for room in rooms:
            if room in self.arrangement.rooms and room not in self.problem.pins:
                self.arrangement.take(room)
                self._failures[room] += 1
                taken.append(room)
        return taken

    def _within(self, room: int, steps: int) -> list[int]:
        """The placed rooms up to this many connections away."""
        found, ring = {room: None}, [room]
        for _ in range(steps):
            ring = [other for near in ring for other in self._placed_neighbors(near) if other not in found]
            found.update(dict.fromkeys(ring))
        return list(found)

    def _loose_part(self, room: int) -> list[int]:
        """The placed rooms joined to this one, if they are few, unpinned and not all that is placed."""
        if room not in self.arrangement.rooms:
            return []
        part = [room]
        for member in part:
            if len(part) > _LOOSE_ROOMS or member in self.problem.pins:
                return []
            part += [other for other in self._placed_neighbors(member) if other not in part]
        return part if 2 * len(part) <= len(self.arrangement.rooms) else []

    def _holder_of_limited_template(self, room: int) -> list[int]:
        """A room that has used up a template which this room or its corridors could take."""
        arrangement, problem = self.arrangement, self.problem
        corridors = (mold for _, edge in problem.links[room] for mold in edge.passage.corridors)
        spent = [mold for mold in (*problem.choices[room], *corridors) if not arrangement.has_spare(mold)]
        if not spent:
            return []
        holders = [other for other, piece in arrangement.rooms.items() if piece.shape.mold in spent]
        holders += [edge.b for edge, piece in arrangement.corridors.items() if piece.shape.mold in spent]
        return [self.stream.pick(holders)] if holders else []


def _corner(center: tuple[float, float], shape: Shape) -> tuple[int, int]:
    return round(center[0] - shape.width / 2), round(center[1] - shape.height / 2)
