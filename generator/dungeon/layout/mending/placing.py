"""Puts one room or corridor on its cheapest position, and takes away whatever is in the way."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ....common.seeds import Stream
from ..arrangement import Arrangement, PlacedShape
from ..problem import Edge
from ..shapes import Shape
from .past import Past
from .spots import Item, Positions, Pricing, door_box

# In the unit of `Pricing`: for leaving home at all, for each span that it is left by, for turning, and for
# taking another template.
_LEAVING, _PER_SPAN, _TURNING, _RESHAPING = 3, 1.0, 2, 5
_STRAIN_PER_MOVE = 3
_POSITIONS_FOR_CORRIDORS, _MOST_TEMPLATES = 8, 12

Pose = tuple[Shape, int, int]


class _Offer(NamedTuple):
    """One position, with all that counts against it."""

    score: float
    placed: PlacedShape
    spots: Positions


class Placer:
    """The moves of one attempt at mending. With more `whim` they stray from the cheapest.

    If it `follows`, a room that must oust others aims to move as its neighbor has, so that a branch moves as
    one. Otherwise each aims for home, and the branch is pulled like a chain.
    """

    def __init__(
        self, arrangement: Arrangement, past: Past, stream: Stream, whim: float, follows: bool
    ) -> None:
        self._arrangement, self._problem, self._past = arrangement, arrangement.problem, past
        self._stream, self._whim, self._follows = stream, whim, follows
        self.pricing = Pricing(arrangement)
        self._barred: defaultdict[int, list[Pose]] = defaultdict(list)

    def oust(self, item: Item) -> None:
        """Takes a room or a corridor away."""
        if isinstance(item, Edge):
            self._arrangement.take_corridor(item)
        elif item in self._arrangement.rooms:
            self._arrangement.take(item)

    def bar(self, room: int) -> None:
        """Takes a room away, and does not let it back to that place."""
        placed = self._arrangement.take(room)
        self._barred[room].append((placed.shape, placed.x, placed.y))

    def is_barred(self, room: int) -> bool:
        """Whether a room has been barred from any place."""
        return room in self._barred

    def place_room(self, room: int) -> list[Item] | None:
        """Places a room. Returns what it ousted, or None if pins and limits leave it no position."""
        arrangement, offers = self._arrangement, self._offers(room)
        if not offers:
            return None
        self.pricing.strain[room] += _STRAIN_PER_MOVE
        if any(edge.passage.corridors for _, edge in self._problem.links[room]):
            before = arrangement.saved()
            for offer in self._variations(offers):
                ousted = self._accept(offer)
                if all(map(self.fit_corridor, arrangement.lacking_corridors(room))):
                    return ousted
                arrangement.restore(before)
        return self._accept(offers[0])

    def fit_corridor(self, edge: Edge) -> bool:
        """Joins two placed rooms without ousting anything, by their old corridor if that fits."""
        arrangement, home = self._arrangement, self._past.corridor_homes.get(edge)
        if home and arrangement.takes_corridor(edge, home):
            arrangement.put_corridor(edge, home)
            return True
        return arrangement.fit_corridor(edge, self._stream, home.shape.template if home else None)

    def place_corridor(self, edge: Edge) -> list[Item] | None:
        """Places a corridor. Returns what it ousted, or None if none can join the rooms where they are."""
        if self.fit_corridor(edge):
            return []
        arrangement, best = self._arrangement, None
        for template in filter(arrangement.has_spare, self._stream.shuffled(edge.passage.corridors)):
            for shape in template.shapes:
                best = next(
                    iter(self.pricing.of_corridor(edge, shape, best.price if best else math.inf)), best
                )
        if not best:
            return None
        dx, dy = arrangement.spaces.sample(best.board, best.shape, self._stream.fraction())
        placed = PlacedShape(best.shape, best.frame.x + dx, best.frame.y + dy)
        for item in (ousted := self.pricing.in_the_way(best, placed)):
            self.oust(item)
        arrangement.put_corridor(edge, placed)
        self.pricing.strain[edge] += _STRAIN_PER_MOVE
        return ousted

    def _accept(self, offer: _Offer) -> list[Item]:
        for item in (ousted := self.pricing.in_the_way(offer.spots, offer.placed)):
            self.oust(item)
        self._arrangement.put(offer.placed)
        return ousted

    def _variations(self, offers: list[_Offer]) -> Iterator[_Offer]:
        """The best offers, each followed by another position of its price."""
        spaces = self._arrangement.spaces
        for offer in offers[: _POSITIONS_FOR_CORRIDORS // 2]:
            yield offer
            _, shape, frame, board, _ = offer.spots
            dx, dy = spaces.sample(board, shape, self._stream.fraction())
            yield offer._replace(placed=PlacedShape(shape, frame.x + dx, frame.y + dy, offer.placed.room))

    def _offers(self, room: int) -> list[_Offer]:
        """The room's best positions, in order."""
        arrangement, problem, spaces = self._arrangement, self._problem, self._arrangement.spaces
        neighbors, home, aim = arrangement.neighbors(room), self._past.homes.get(room), self._aim(room)
        # Every position joins a pinned neighbor, if there is one, so its frame has them all.
        neighbors = [it for it in neighbors if it.placed.room in problem.pins][:1] or neighbors
        margin, mask = problem.longest_side + 2 * spaces.reach, problem.masks[room]
        arounds = [arrangement.near(it.placed, margin, mask) for it in neighbors]
        offers, best = list[_Offer](), math.inf
        for penalty, shape in self._shapes(room, home):
            if penalty >= best:
                break
            if neighbors:
                frames = [(it.placed, spaces.contact(it.shape, shape, it.passage)) for it in neighbors]
            else:
                frame = PlacedShape(shape, *_corner(aim, shape), room)
                box = -shape.width, -shape.height, 2 * shape.width, 2 * shape.height
                frames, arounds = (
                    [(frame, spaces.window(shape, box))],
                    [arrangement.near(frame, margin, mask)],
                )
            for (frame, board), around in zip(frames, arounds, strict=True):
                for own, x, y in self._barred.get(room, ()):
                    board &= ~spaces.bit(shape, x - frame.x, y - frame.y) if own is shape else -1
                for spots in self.pricing.of_room(room, shape, frame, board, around, best - penalty + 2)[:3]:
                    offers.append(offer := self._offer(room, spots, aim, penalty))
                    best = min(best, offer.score)
        return sorted(offers, key=lambda it: it.score)

    def _offer(self, room: int, spots: Positions, aim: tuple[float, float], penalty: float) -> _Offer:
        price, shape, frame, board, _ = spots
        spaces, home = self._arrangement.spaces, self._past.homes.get(room)
        if home and home.shape is shape and board & spaces.bit(shape, home.x - frame.x, home.y - frame.y):
            return _Offer(price + self._noise(), home, spots)
        x, y = _corner(aim, shape)
        leader = None if frame.room in (None, room) else self._past.homes.get(frame.room)
        if self._follows and price and leader:
            x, y = x + frame.x - leader.x, y + frame.y - leader.y
        dx, dy = spaces.nearest(board, shape, x - frame.x, y - frame.y)
        placed = PlacedShape(shape, frame.x + dx, frame.y + dy, room)
        miss = math.sqrt((placed.x - x) ** 2 + (placed.y - y) ** 2) / shape.template.span
        return _Offer(
            price + max(penalty, _LEAVING * bool(home)) + _PER_SPAN * miss + self._noise(), placed, spots
        )

    def _noise(self) -> float:
        return self._whim * self._stream.fraction()

    def _shapes(self, room: int, home: PlacedShape | None) -> Iterator[tuple[float, Shape]]:
        """The shapes that the room may take, each with the least that counts against it, in order."""
        arrangement, problem, own = self._arrangement, self._problem, home and home.shape.template
        if home and own and arrangement.allows(room, own):
            yield 0, home.shape
            yield from ((_LEAVING + _TURNING, it) for it in own.shapes if it is not home.shape)
        others = self._stream.by_weight(problem.choices[room], problem.weights[room])
        allowed = (it for it in others if it is not own and arrangement.allows(room, it))
        for number, template in zip(range(_MOST_TEMPLATES), allowed, strict=False):
            # A new room takes the template that it drew first, unless that ousts something.
            penalty = _LEAVING + _RESHAPING if home else _RESHAPING * bool(number)
            yield from ((penalty, it) for it in self._stream.shuffled(template.shapes))

    def _aim(self, room: int) -> tuple[float, float]:
        """Where the room was, or some spot among its neighbors if it is new or that has not worked."""
        rooms, span = self._arrangement.rooms, self._problem.choices[room][0].span
        stray = 0.3 * len(self._barred.get(room, ()))
        home = self._past.homes.get(room)
        center = home.center if home else self._past.center(room)
        if center and not (stray and self._stream.fraction() < 0.5):
            x, y = center
        else:
            ends = (self._arrangement.neighbor(*it) for it in self._problem.all_links[room] if it[0] in rooms)
            boxes = [door_box(placed, shape) for placed, shape, _ in ends] or [(0, 0, 0, 0)]
            x, y = (sum(it[axis] + it[axis + 2] for it in boxes) / (2 * len(boxes)) for axis in (0, 1))
            stray = 1.5 / len(boxes)
        reach = int(min(stray, 2) * span)
        return x + self._stream.around_zero(reach), y + self._stream.around_zero(reach)


def _corner(center: tuple[float, float], shape: Shape) -> tuple[int, int]:
    return round(center[0] - shape.width / 2), round(center[1] - shape.height / 2)
