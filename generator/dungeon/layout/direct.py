"""Direct placement: each room goes to a legal position near its place in a guide, so nothing ever overlaps.

At a dead end the rooms around it are ripped up, more of them each time; after too many, all starts over.
"""

import math
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count, islice
from typing import NamedTuple

from ...common.seeds import Stream
from .arrangement import Arrangement, Neighbor, PlacedShape
from .chains import core_of, tight_loops_first
from .guide import Guide
from .guide.graph import FEW_ROOMS
from .problem import Problem
from .routes.router import Router
from .shapes import Shape, TemplateShapes
from .solver import Solver

# Dead ends allowed in the first attempt, besides some for each room; later attempts get more.
_PATIENCE = 30
# A part this small that a rip-up cuts loose is cheaper to place again than to reconnect.
_LOOSE_ROOMS = 8
# A large graph is given up only when it stops growing by this many rooms.
_PROGRESS, _MOST_PATIENCE = 3, 700
# A loop of fewer rooms leaves them little play.
_TIGHT_LOOP = 13
_TEMPLATES_PER_STEP = 8
_SETBACKS_KEPT = 8
_MOST_RELIEVED = 3
# For each attempt so far. A new guide is far cheaper than getting past a crossing, but may always have one.
_PATIENCE_AT_A_CROSSING = 10
_GRACE_AWAY_FROM_A_CROSSING = 140


@dataclass(frozen=True, kw_only=True)
class _Tuning:
    """The parameters in which the search differs between small graphs and large ones."""

    # Without pins, order the rooms by the size of their loops, and not chain by chain.
    places_tight_loops_first: bool
    # Forget the dead ends so far whenever the layout has grown.
    forgives_on_progress: bool
    # Pull each aim back toward the guide, even where nothing but the graph leads the layout.
    always_returns_to_guide: bool
    # How far a room's aim strays for each of its failures, and at most, in spans of the room.
    stray_per_failure: float
    most_stray: float
    # How many templates compete for the best spot.
    templates_at_once: int
    # A spot is near enough if its squared miss is within the room's squared span divided by this.
    nearness: int
    # After more failures than this, no spot is near enough, and all are compared.
    failures_before_comparing: float
    # When spots are compared, a room's area counts against it.
    prefers_small_rooms: bool
    # At how many of the compared spots to check that no neighbor is shut out. At 0 that is never checked.
    spots_looked_ahead: int
    # How much wider than one connection a rip-up can grow.
    most_rip_up_growth: int
    # After so many dead ends with no progress, the guide is changed to make space around them.
    dead_ends_per_relief: float
    # Start over soon if the guide has a crossing, and sooner still if the dead ends lie near it.
    gives_up_at_crossings: bool


# A small graph is cheap to start over, so it can afford variety.
_SMALL_GRAPH = _Tuning(
    places_tight_loops_first=False,
    forgives_on_progress=False,
    always_returns_to_guide=False,
    stray_per_failure=0.15,
    most_stray=1.5,
    templates_at_once=1,
    nearness=3,
    failures_before_comparing=math.inf,
    prefers_small_rooms=False,
    spots_looked_ahead=0,
    most_rip_up_growth=6,
    dead_ends_per_relief=math.inf,
    gives_up_at_crossings=False,
)
# In a large graph, keeping to the guide matters more than which template a room gets.
_LARGE_GRAPH = _Tuning(
    places_tight_loops_first=True,
    forgives_on_progress=True,
    always_returns_to_guide=True,
    stray_per_failure=0.06,
    most_stray=0.9,
    templates_at_once=_TEMPLATES_PER_STEP,
    nearness=12,
    failures_before_comparing=1,
    prefers_small_rooms=True,
    spots_looked_ahead=6,
    most_rip_up_growth=4,
    dead_ends_per_relief=50,
    gives_up_at_crossings=True,
)


class _Spot(NamedTuple):
    """A shape's legal position, (dx, dy) on its board, and the square of how far that misses the aim."""

    miss: float
    shape: Shape
    board: int
    dx: int
    dy: int


class DirectSolver(Solver):
    """Places the rooms one by one at legal positions, and rips some up at a dead end."""

    stream_name = "direct"

    def __init__(self, problem: Problem, loops: Sequence[tuple[int, ...]], stream: Stream) -> None:
        super().__init__(problem, loops, stream)
        self._core = core_of(problem.neighbors, problem.pins)
        self._tuning = _LARGE_GRAPH if len(problem.names) > FEW_ROOMS else _SMALL_GRAPH
        self._loop_sizes = [_TIGHT_LOOP] * len(problem.names)
        for loop in loops:
            for room in loop:
                self._loop_sizes[room] = min(self._loop_sizes[room], len(loop))
        self._order = [room for chain in self.chains for room in chain.rooms]
        if self._tuning.places_tight_loops_first and not problem.pins:
            self._order = tight_loops_first(problem.neighbors, self._order[0], self._loop_sizes, self._core)
        self._rank = {room: rank for rank, room in enumerate(self._order)}
        self._longest = [max(it.longest_side for it in templates) for templates in problem.choices]
        self._favorites: list[TemplateShapes] = []
        self._guide: list[list[float]] = []
        self._failures: Counter[int] = Counter()
        self._frontier: list[tuple[int, int]] = []
        self._wander = 0.0
        # Where its first attempts got stuck.
        self.setbacks: list[Arrangement] = []

    def steps(self) -> Iterator[None]:
        for attempt in count():
            self.setbacks += [self.arrangement] * (0 < attempt <= _SETBACKS_KEPT)
            is_placed = self._start_over() and (yield from self._attempt(attempt))
            if is_placed and (yield from Router(self.arrangement, self.dead_ends).run()):
                return
            yield

    def _attempt(self, attempt: int) -> Generator[None, None, bool]:
        problem, size, layout = self.problem, len(self.problem.names), self.problem.spec.layout
        self._favorites = [
            self.stream.pick_by_weight(templates, weights)
            for templates, weights in zip(problem.choices, problem.weights, strict=True)
        ]
        # A sketch may be impossible, as when its connections cross, so some later attempts do without it.
        follow_sketch = layout.follow_sketch and (attempt < 8 or attempt % 2 == 0)
        spans = [template.span for template in self._favorites]
        guide = Guide(problem, spans, self.stream, attempt)
        yield from guide.draw(self.loops, follow_sketch)
        self._guide = guide.centers()
        is_led = follow_sketch or problem.routed or problem.box or layout.compactness
        # In a large graph, side branches that stray from the guide would run into each other.
        self._wander = 0.1 if is_led else min(1.0, FEW_ROOMS / size) ** 2 / (1 + attempt % 3)
        self._failures.clear()
        self._frontier.clear()
        for room in problem.pins:
            self._enqueue(problem.neighbors[room])
        patience, record, stalled = (_PATIENCE + min(size, _MOST_PATIENCE)) * (2 + attempt) // 2, 0, 0
        tangled = guide.tangled_rooms() if self._tuning.gives_up_at_crossings else set[int]()
        recent: Counter[int] = Counter()
        while (placed := len(self.arrangement.rooms)) < size:
            if self._tuning.forgives_on_progress and placed > record + _PROGRESS:
                record, stalled = placed, 0
                self._failures.clear()
                recent.clear()
            room = self._next_room()
            if (yield from self._place(room)):
                self._enqueue(problem.neighbors[room])
            else:
                self.dead_ends[room] += 1
                if (stalled := stalled + 1) > patience:
                    return False
                self._rip_up(room)
                recent[room] += 1
                if recent.total() >= self._tuning.dead_ends_per_relief:
                    stuck = [it for it, _ in recent.most_common(_MOST_RELIEVED)]
                    grace = 0 if stuck[0] in tangled else _GRACE_AWAY_FROM_A_CROSSING
                    if tangled and stalled > _PATIENCE_AT_A_CROSSING * attempt + grace:
                        return False
                    moved = yield from guide.relieve(stuck)
                    self._guide = guide.centers()
                    self._take_with_loose_parts(moved)
                    self._failures.clear()
                    recent.clear()
            yield
        return True

    def _placed_neighbors(self, room: int) -> list[int]:
        """The placed rooms that limit this one's position. A routed corridor sets no limit."""
        placed = self.arrangement.rooms
        return [other for other, _ in self.problem.links[room] if other in placed]

    def _enqueue(self, rooms: Iterable[int]) -> None:
        for room in rooms:
            if room not in self.arrangement.rooms:
                neighbor_count = len(self._placed_neighbors(room))
                if neighbor_count or self.problem.routed:
                    heappush(self._frontier, (-neighbor_count, self._rank[room]))

    def _next_room(self) -> int:
        """The room with the most placed neighbors, so that a loop is closed as soon as it can be."""
        while self._frontier:
            priority, rank = heappop(self._frontier)
            room = self._order[rank]
            if room not in self.arrangement.rooms and len(self._placed_neighbors(room)) == -priority:
                return room
        return next(room for room in self._order if room not in self.arrangement.rooms)

    def _aim(self, room: int) -> tuple[float, float]:
        """The room's place in the guide, moved as far as the rooms around it have strayed from theirs."""
        rooms, links, centers = self.arrangement.rooms, self.problem.links, self._guide
        around = self._placed_neighbors(room)
        if room in self._core:
            around += [
                far for near, _ in links[room] if near not in rooms for far in self._placed_neighbors(near)
            ]
        dx = dy = 0.0
        for other in around:
            placed = rooms[other]
            dx += (placed.x + placed.shape.width / 2 - centers[other][0]) / len(around)
            dy += (placed.y + placed.shape.height / 2 - centers[other][1]) / len(around)
        span = self._favorites[room].span
        if (dx or dy) and (self._tuning.always_returns_to_guide or self._wander <= 0.1):
            # Some of the way back, or a long loop would never close. Much at once would squash a tight one.
            is_free = len(links[room]) <= 2 and self._loop_sizes[room] == _TIGHT_LOOP
            kept = 1 - min(0.5, span * (0.4 if is_free else 0.12) / math.sqrt(dx * dx + dy * dy))
            dx, dy = dx * kept, dy * kept
        stray = self._wander * (0.3 if room in self._core else 1.0)
        stray += min(self._tuning.most_stray, self._tuning.stray_per_failure * self._failures[room])
        x, y = centers[room]
        return x + dx + self.stream.around_zero(int(stray * span)), y + dy + self.stream.around_zero(
            int(stray * span)
        )

    def _templates(self, room: int) -> Iterator[TemplateShapes]:
        """The allowed templates by weight. The guide's comes first, until it has been ripped up."""
        first = None if self._failures[room] else self._favorites[room]
        if first and self.arrangement.allows(room, first):
            yield first
        for template in self.stream.by_weight(self.problem.choices[room], self.problem.weights[room]):
            if template is not first and self.arrangement.allows(room, template):
                yield template

    def _place(self, room: int) -> Generator[None, None, bool]:
        arrangement, stream = self.arrangement, self.stream
        aim, neighbors = self._aim(room), arrangement.neighbors(room)
        if not neighbors:
            return any(
                self._place_freely(room, shape, aim)
                for template in self._templates(room)
                for shape in stream.shuffled(template.shapes)
            )
        obstacles = arrangement.obstacles(neighbors, self._longest[room], self.problem.masks[room])
        options: list[tuple[list[Neighbor], TemplateShapes | None]] = [(neighbors, None)]
        if len(neighbors) == 1 and len((passage := neighbors[0].passage).corridors) > 1:
            # Draw the corridor first, or the one that reaches the most positions would win.
            corridor = stream.pick_by_weight(passage.corridors, passage.weights)
            through = self.problem.passage([corridor], passage.way, passage.may_overlap)
            options.insert(0, ([neighbors[0]._replace(passage=through)], corridor))
        templates, tried = self._templates(room), 0
        while batch := list(islice(templates, self._tuning.templates_at_once)):
            for option, favorite in options:
                if self._place_best(
                    room, self._spots(batch, aim, option, obstacles), option[0].placed, favorite
                ):
                    return True
            if (tried := tried + len(batch)) % _TEMPLATES_PER_STEP == 0:
                yield
        return False

    def _place_freely(self, room: int, shape: Shape, aim: tuple[float, float]) -> bool:
        arrangement, problem, spaces = self.arrangement, self.problem, self.problem.spaces
        frame = PlacedShape(shape, *_corner(aim, shape), room)
        if box := problem.box:
            frame.x = min(max(frame.x, box[0]), box[2] - shape.width)
            frame.y = min(max(frame.y, box[1]), box[3] - shape.height)
        obstacles = arrangement.near(frame, self._longest[room] + problem.clearance, problem.masks[room])
        board = spaces.window(shape, (-shape.width, -shape.height, 2 * shape.width, 2 * shape.height))
        if board := arrangement.clear_of(board, shape, frame, obstacles, problem.clearance):
            dx, dy = spaces.nearest(board, shape, 0, 0)
            arrangement.put(PlacedShape(shape, frame.x + dx, frame.y + dy, room))
        return bool(board)

    def _spots(
        self,
        templates: list[TemplateShapes],
        aim: tuple[float, float],
        neighbors: list[Neighbor],
        obstacles: list[PlacedShape],
    ) -> Iterator[_Spot]:
        arrangement, spaces, frame = self.arrangement, self.problem.spaces, neighbors[0].placed
        for shape in (shape for template in templates for shape in self.stream.shuffled(template.shapes)):
            board = arrangement.connecting(shape, neighbors)
            if board and (board := arrangement.clear_of(board, shape, frame, obstacles, spaces.gap)):
                x, y = _corner(aim, shape)
                dx, dy = spaces.nearest(board, shape, x - frame.x, y - frame.y)
                yield _Spot((frame.x + dx - x) ** 2 + (frame.y + dy - y) ** 2, shape, board, dx, dy)

    def _place_best(
        self, room: int, spots: Iterable[_Spot], frame: PlacedShape, corridor: TemplateShapes | None
    ) -> bool:
        """Put the room on the first spot that is near enough, or else on the nearest."""
        tuning, others = self._tuning, []
        is_tight = self._failures[room] > tuning.failures_before_comparing
        looks_ahead = tuning.spots_looked_ahead > 0
        for spot in spots:
            template = spot.shape.template
            if not is_tight and spot.miss <= template.span * template.span / tuning.nearness:
                if self._settle(room, frame, corridor, spot, looks_ahead):
                    return True
                if not looks_ahead:
                    continue
            if tuning.prefers_small_rooms:
                spot = spot._replace(miss=spot.miss + template.area * self.stream.fraction())
            others.append(spot)
        others.sort(key=lambda spot: spot.miss)
        wary = others[: tuning.spots_looked_ahead]
        return any(self._settle(room, frame, corridor, it, looks_ahead=True) for it in wary) or any(
            self._settle(room, frame, corridor, it, looks_ahead=False) for it in others
        )

    def _settle(
        self, room: int, frame: PlacedShape, corridor: TemplateShapes | None, spot: _Spot, looks_ahead: bool
    ) -> bool:
        """Put the room on the spot or, if a corridor will not fit there, elsewhere on the spot's board."""
        arrangement, spaces, (_, shape, board, dx, dy) = self.arrangement, self.problem.spaces, spot
        for _ in range(1 if looks_ahead else 3):
            arrangement.put(PlacedShape(shape, frame.x + dx, frame.y + dy, room))
            if arrangement.fit_corridors(room, self.stream, corridor) and not (
                looks_ahead and any(self._is_shut_out(other) for other, _ in self.problem.links[room])
            ):
                return True
            arrangement.take(room)
            if looks_ahead or not (board := board ^ spaces.bit(shape, dx, dy)):
                break
            dx, dy = spaces.sample(board, shape, self.stream.fraction())
        return False

    def _is_shut_out(self, room: int) -> bool:
        """Whether an unplaced room is to close a loop, and has no position left."""
        if room in self.arrangement.rooms or len(neighbors := self.arrangement.neighbors(room)) < 2:
            return False
        obstacles = self.arrangement.obstacles(neighbors, self._longest[room], self.problem.masks[room])
        return not any(
            self._spots(self.problem.choices[room][:_TEMPLATES_PER_STEP], (0, 0), neighbors, obstacles)
        )

    def _rip_up(self, room: int) -> None:
        arrangement, problem = self.arrangement, self.problem
        self._failures[room] += 1
        failures, neighbors = self._failures[room], self._placed_neighbors(room)
        if len(neighbors) > 1 and failures % 3:
            doomed = [self.stream.pick(neighbors)]
        else:
            doomed = self._within(
                room, 1 + self.stream.below(1 + min(failures // 3, self._tuning.most_rip_up_growth))
            )
            if neighbors and failures % 2 == 0:
                crowd = arrangement.near(
                    arrangement.rooms[self.stream.pick(neighbors)],
                    problem.spaces.reach + 2,
                    problem.masks[room],
                )
                doomed += [placed.room for placed in crowd if placed.room is not None]
        if holders := arrangement.holders_of_spent_templates(room):
            doomed.append(self.stream.pick(holders))
        self._take_with_loose_parts(doomed)
        self._enqueue((room,))

    def _take_with_loose_parts(self, rooms: Iterable[int]) -> None:
        problem, taken = self.problem, self._take(rooms)
        for cut in (other for gone in list(taken) for other in problem.neighbors[gone]):
            taken += self._take(self._loose_part(cut))
        self._enqueue((*taken, *(other for gone in taken for other in problem.neighbors[gone])))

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


def _corner(center: tuple[float, float], shape: Shape) -> tuple[int, int]:
    return round(center[0] - shape.width / 2), round(center[1] - shape.height / 2)
