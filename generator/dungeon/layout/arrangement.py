"""A partial layout, and the positions at which one more room or corridor can join it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...common.plane import Box, cells_of, placed_box
from ...common.seeds import Stream
from ..spec import Template
from .problem import Edge, Problem
from .routes.route import Route, doorsteps, pinned_route
from .shapes import Shape, TemplateShapes
from .spaces import Passage


@dataclass(eq=False, slots=True)
class PlacedShape:
    """A shape whose bounds start at (x, y). `room` is None for a corridor.

    Once it is put down, `mask` has the slices of height that it takes up, and a corridor has its `edge`.
    """

    shape: Shape
    x: int
    y: int
    room: int | None = None
    mask: int = 0
    edge: Edge | None = None

    @property
    def center(self) -> tuple[float, float]:
        """The middle of its bounds."""
        return self.x + self.shape.width / 2, self.y + self.shape.height / 2


class Neighbor(NamedTuple):
    """A placed room to connect to. `shape` has the doors of it that this connection may use."""

    placed: PlacedShape
    shape: Shape
    passage: Passage


class Saved(NamedTuple):
    """What an arrangement held at one time."""

    rooms: dict[int, PlacedShape]
    corridors: dict[Edge, PlacedShape]
    routes: dict[Edge, Route]


class Arrangement:
    """The rooms, corridors and routes that are placed so far.

    It starts with the pinned rooms. The solvers see to it that placed shapes do not overlap.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.spaces = problem.spaces
        self.rooms: dict[int, PlacedShape] = {}
        self.corridors: dict[Edge, PlacedShape] = {}
        self.routes: dict[Edge, Route] = {}
        self.uses: Counter[TemplateShapes] = Counter()
        self._bucket_size = problem.longest_side + problem.spaces.reach
        self._buckets: dict[tuple[int, int], list[PlacedShape]] = {}
        # Uses of a limited template that are kept for rooms with no other choice.
        self._reserved = Counter(filter(None, problem.needed))
        for room, pin in problem.pins.items():
            self.put(PlacedShape(*pin, room))
        for edge in problem.edges:
            if edge.pinned_corridor:
                self.put_corridor(edge, PlacedShape(*edge.pinned_corridor))
            elif route := pinned_route(edge, problem):
                self.routes[edge] = route
                block = TemplateShapes("", Template(size=(1, 1))).shapes[0]
                for box, mask in route.parts(edge, problem):
                    for x, y in cells_of(box):
                        self._index(PlacedShape(block, x, y, None, mask), 1)

    def put(self, placed: PlacedShape) -> None:
        """Add a room."""
        assert placed.room is not None
        self.rooms[placed.room], placed.mask = placed, self.problem.masks[placed.room]
        self._index(placed, 1)

    def put_corridor(self, edge: Edge, placed: PlacedShape) -> None:
        """Add the corridor of a connection."""
        self.corridors[edge], placed.mask, placed.edge = placed, edge.mask, edge
        self._index(placed, 1)

    def take(self, room: int) -> PlacedShape:
        """Remove a room with its corridors."""
        for _, edge in self.problem.links[room]:
            self.take_corridor(edge)
        placed = self.rooms.pop(room)
        self._index(placed, -1)
        return placed

    def take_corridor(self, edge: Edge) -> None:
        """Remove the corridor of a connection, if it has one."""
        if placed := self.corridors.pop(edge, None):
            self._index(placed, -1)

    def saved(self) -> Saved:
        """A copy of what it holds."""
        return Saved(self.rooms.copy(), self.corridors.copy(), self.routes.copy())

    def restore(self, saved: Saved) -> None:
        """Goes back to what it held."""
        for now, then in ((self.rooms, saved.rooms), (self.corridors, saved.corridors)):
            before, after = set(now.values()), set(then.values())
            # In order, since that of a bucket decides what is drawn from it.
            for own, others, change in ((now, after, -1), (then, before, 1)):
                for placed in [it for it in own.values() if it not in others]:
                    self._index(placed, change)
        self.rooms, self.corridors, self.routes = (
            saved.rooms.copy(),
            saved.corridors.copy(),
            saved.routes.copy(),
        )

    def has_spare(self, template: TemplateShapes) -> bool:
        """Whether a template's `max_count` leaves a use that no other room depends on."""
        family = template.family
        return family.max_count is None or self.uses[family] + self._reserved[family] < family.max_count

    def allows(self, room: int, template: TemplateShapes) -> bool:
        """Whether the template's limits let this unplaced room use it."""
        needed, family = self.problem.needed, template.family
        if not needed[room] and not self.has_spare(template):
            return False
        return template.beside_itself or not any(
            (self.rooms[other].shape.template.family if other in self.rooms else needed[other]) is family
            for other in self.problem.neighbors[room]
        )

    def holders_of_spent_templates(self, room: int) -> list[int]:
        """The rooms that have used up a template which this room or its corridors could take."""
        problem = self.problem
        corridors = (template for _, edge in problem.links[room] for template in edge.passage.corridors)
        if not (
            spent := {it.family for it in (*problem.choices[room], *corridors) if not self.has_spare(it)}
        ):
            return []
        holders = [other for other, placed in self.rooms.items() if placed.shape.template.family in spent]
        return holders + [edge.b for edge, it in self.corridors.items() if it.shape.template.family in spent]

    def takes_room(self, placed: PlacedShape) -> bool:
        """Whether an unplaced room may stand there. Its corridors may yet fail to fit."""
        assert placed.room is not None
        neighbors, mask = self.neighbors(placed.room), self.problem.masks[placed.room]
        return self.allows(placed.room, placed.shape.template) and self._takes(placed, neighbors, mask)

    def takes_corridor(self, edge: Edge, placed: PlacedShape) -> bool:
        """Whether a corridor there would join the two placed rooms of a connection."""
        ends = [self.neighbor(room, edge, to_corridor=True) for room in (edge.a, edge.b)]
        return self.has_spare(placed.shape.template) and self._takes(placed, ends, edge.mask)

    def takes_route(self, edge: Edge, route: Route) -> bool:
        """Whether a route leads between the doors of its two placed rooms, and through no shape."""
        (least, most), box = self.problem.spec.layout.route_length, self.problem.box
        for end, at, door in zip((edge.a, edge.b), (route.path[0], route.path[-1]), route.doors, strict=True):
            placed, shape, passage = self.neighbor(end, edge)
            steps = doorsteps(shape, (placed.x, placed.y), (route.width, route.socket), passage.way)
            if not any(it.at == at and it.door == door for it in steps):
                return False
        if not route.can_climb(edge, self.problem):
            return False
        for leg, mask in route.parts(edge, self.problem):
            if box and not (box[0] <= leg[0] and box[1] <= leg[1] and leg[2] <= box[2] and leg[3] <= box[3]):
                return False
            for other in self._within(leg, mask):
                x0, y0, x1, y1 = placed_box(leg, "identity", (-other.x, -other.y))
                if any(x0 < it[2] and it[0] < x1 and y0 < it[3] and it[1] < y1 for it in other.shape.boxes):
                    return False
        return least <= route.length <= most

    def lacks_corridor(self, edge: Edge) -> bool:
        """Whether a connection's rooms are placed, and the corridor that it needs is not."""
        is_due = edge.passage.corridors and edge.a in self.rooms and edge.b in self.rooms
        return bool(is_due) and edge not in self.corridors

    def lacking_corridors(self, room: int) -> list[Edge]:
        """The connections of a room that lack their corridors."""
        return [edge for _, edge in self.problem.links[room] if self.lacks_corridor(edge)]

    def neighbor(self, room: int, edge: Edge, to_corridor: bool = False) -> Neighbor:
        """A placed room as the other end of this connection sees it, or as its corridor does."""
        placed, passage = self.rooms[room], edge.passages[room]
        return Neighbor(
            placed,
            edge.pinned_doors.get(room, placed.shape),
            passage.into_corridor if to_corridor else passage,
        )

    def neighbors(self, room: int) -> list[Neighbor]:
        """The placed rooms that a room must connect to, other than by a routed corridor."""
        links = self.problem.links[room]
        return [self.neighbor(other, edge) for other, edge in links if other in self.rooms]

    def near(self, placed: PlacedShape, margin: int, mask: int) -> list[PlacedShape]:
        """The other placed shapes on these floors whose bounds come within `margin` of this one's."""
        east, north = placed.x + placed.shape.width + margin, placed.y + placed.shape.height + margin
        return self._within((placed.x - margin, placed.y - margin, east, north), mask, placed)

    def _within(self, box: Box, mask: int, but: PlacedShape | None = None) -> list[PlacedShape]:
        size, buckets, longest = self._bucket_size, self._buckets, self.problem.longest_side
        west, south, east, north = box
        rows = range((south - longest) // size, north // size + 1)
        return [
            other
            for column in range((west - longest) // size, east // size + 1)
            for row in rows
            for other in buckets.get((column, row), ())
            if west - other.shape.width < other.x < east
            and south - other.shape.height < other.y < north
            and other.mask & mask
            and other is not but
        ]

    def obstacles(self, neighbors: Sequence[Neighbor], longest: int, mask: int) -> list[PlacedShape]:
        """The placed shapes that could be in the way of a shape of this size beside these neighbors."""
        found = self.near(neighbors[0].placed, longest + self.spaces.reach + self.spaces.gap, mask)
        connected = [neighbor.placed for neighbor in neighbors]
        return found if len(neighbors) == 1 else [placed for placed in found if placed not in connected]

    def connecting(self, shape: Shape, neighbors: Sequence[Neighbor]) -> int:
        """The board of positions that connect to every neighbor, in the frame of the first."""
        spaces, (first, first_shape, passage) = self.spaces, neighbors[0]
        for other, other_shape, _ in neighbors[1:]:
            # Most shapes are ruled out by their bounds, which saves building their boards.
            apart_x = max(other.x - first.x - first_shape.width, first.x - other.x - other_shape.width)
            apart_y = max(other.y - first.y - first_shape.height, first.y - other.y - other_shape.height)
            if apart_x > shape.width + 2 * spaces.reach or apart_y > shape.height + 2 * spaces.reach:
                return 0
        board = spaces.contact(first_shape, shape, passage)
        for other, other_shape, passage in neighbors[1:]:
            if board:
                contact = spaces.contact(other_shape, shape, passage)
                board &= spaces.moved(contact, other.x - first.x, other.y - first.y)
        return board

    def clear_of(
        self, board: int, shape: Shape, frame: PlacedShape, obstacles: Iterable[PlacedShape], gap: int
    ) -> int:
        """The positions of `board`, relative to `frame`, that are in bounds and on no obstacle."""
        spaces, margin = self.spaces, self.spaces.reach + gap
        if box := self.problem.box:
            board &= spaces.window(shape, placed_box(box, "identity", (-frame.x, -frame.y)))
        west, south = frame.x - shape.width - margin, frame.y - shape.height - margin
        east = frame.x + frame.shape.width + shape.width + margin
        north = frame.y + frame.shape.height + shape.height + margin
        for other in obstacles:
            if not board:
                break
            fixed = other.shape
            if west - fixed.width < other.x < east and south - fixed.height < other.y < north:
                overlap = spaces.overlap(fixed, shape, 0 if other.room is None else gap)
                board ^= board & spaces.moved(overlap, other.x - frame.x, other.y - frame.y)
        return board

    def fit_corridor(self, edge: Edge, stream: Stream, favorite: TemplateShapes | None = None) -> bool:
        """Join the edge's two placed rooms with one of its corridors, if one fits."""
        neighbors = [self.neighbor(room, edge, to_corridor=True) for room in (edge.a, edge.b)]
        frame, obstacles = neighbors[0].placed, None
        for template in _corridor_order(edge.passage, stream, favorite):
            if not self.has_spare(template):
                continue
            for shape in stream.shuffled(template.shapes):
                if board := self.connecting(shape, neighbors):
                    if obstacles is None:
                        obstacles = self.obstacles(neighbors, 0, edge.mask)
                    if board := self.clear_of(board, shape, frame, obstacles, 0):
                        dx, dy = self.spaces.sample(board, shape, stream.fraction())
                        self.put_corridor(edge, PlacedShape(shape, frame.x + dx, frame.y + dy))
                        return True
        return False

    def fit_corridors(self, room: int, stream: Stream, favorite: TemplateShapes | None = None) -> bool:
        """Fit every corridor that is still missing between a placed room and its placed neighbors."""
        return all(self.fit_corridor(edge, stream, favorite) for edge in self.lacking_corridors(room))

    def _takes(self, placed: PlacedShape, neighbors: Sequence[Neighbor], mask: int) -> bool:
        spaces, shape, gap = self.spaces, placed.shape, 0 if placed.room is None else self.spaces.gap
        for other, fixed, passage in neighbors:
            if not spaces.contact(fixed, shape, passage) & spaces.bit(
                shape, placed.x - other.x, placed.y - other.y
            ):
                return False
        joined = [it.placed for it in neighbors]
        obstacles = [it for it in self.near(placed, gap, mask) if it not in joined]
        return bool(self.clear_of(spaces.bit(shape, 0, 0), shape, placed, obstacles, gap))

    def _index(self, placed: PlacedShape, change: int) -> None:
        bucket = self._buckets.setdefault((placed.x // self._bucket_size, placed.y // self._bucket_size), [])
        if change > 0:
            bucket.append(placed)
        else:
            bucket.remove(placed)
        family = placed.shape.template.family
        self.uses[family] += change
        if placed.room is not None and self.problem.needed[placed.room]:
            self._reserved[family] -= change


def _corridor_order(
    passage: Passage, stream: Stream, favorite: TemplateShapes | None
) -> Iterator[TemplateShapes]:
    if favorite:
        yield favorite
    yield from (
        template
        for template in stream.by_weight(passage.corridors, passage.weights)
        if template is not favorite
    )
