"""The walls, doorways and pillars of rooms that are not plain.

Two rooms may share a wall over only part of its height. So each edge remembers the heights at which it has a
wall already, and a room builds the bands that are left.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ...common.arrays import Floats
from ...common.matrices import translation
from ...common.plane import Point, Segment, is_slanted, length, lies_on, outward_side
from ..blockout.stairs import railings
from ..heights.platforms import cell_shares
from ..heights.relief import front_in, has_railings
from ..level import Door
from .doorways import doorway_placements
from .fitting import FittedPiece, drawn
from .rooms import Placement, RoomPlan, Spot
from .structure import arms_of, free_wall, unit_edges
from .walls import band_placements, in_room, place_along, wall_placements

Band = tuple[float, float]

# In meters.
_THINNEST_BAND, _UNDER_A_SILL = 0.004, 0.03
# As shares of a wall's thickness: how far it runs on at a square corner with no pillar, and at a slanted one.
_PAST_A_CORNER, _PAST_A_SLANT = 0.49, 0.21


class UnevenWalls:
    """The walls of all floors, for some `plans` that are not plain among the `plain` ones."""

    def __init__(self, plans: Sequence[RoomPlan], plain: Sequence[RoomPlan], doors: Sequence[Door]) -> None:
        self._plans = sorted(plans, key=lambda it: (bool(it.room.connects), not it.theme.roles))
        # By the two ends of an edge, or by a corner alone. Heights are the level's.
        self._built = defaultdict[frozenset[Point], list[Band]](list)
        for plan in plain:
            band = _base(plan) - max(plan.site.sink, _UNDER_A_SILL), _base(plan) + plan.wall_top
            for wall in plan.walls:
                self._built[frozenset(wall[:1])].append(band)
                for edge in () if is_slanted(wall) else unit_edges(*wall):
                    self._built[frozenset(edge)].append(band)
        with_plain = {it.room.id for it in plain}
        self._doors = [it for it in doors if not it.is_trapdoor and with_plain.isdisjoint(it.between)]

    def placements(self) -> Iterator[tuple[RoomPlan, Placement]]:
        """Each piece, with the room that it belongs to."""
        by_floor = {(it.room.id, it.floor): it for it in self._plans}
        rank = {plan: index for index, plan in enumerate(self._plans)}
        for door in self._doors:
            if sides := [by_floor[it, door.floor] for it in door.between if (it, door.floor) in by_floor]:
                plan = min(sides, key=rank.__getitem__)
                yield from ((plan, it) for it in self._doorway(plan, door, sides))
        for plan in self._plans:
            yield from ((plan, it) for it in (*self._walls(plan), *self._pillars(plan)))
            edges = [(it, 0.0) for it in railings(plan.room, plan.floor)]
            edges += plan.relief.railings() if has_railings(plan.spec, plan.room) and not plan.rise else ()
            for edge, height in edges:
                yield from free_wall(plan, edge, is_railing=True, height=height)

    def _doorway(self, plan: RoomPlan, door: Door, sides: Sequence[RoomPlan]) -> Iterator[Placement]:
        span, build = (door.start, door.end), plan.spec.build
        wall = next(it for it in plan.walls if lies_on(span, it))
        start, end = plan.local(sorted(span, reverse=wall[0] > wall[1]))
        sill = door.sill(build.floor_height)
        tops = [_base(it) + it.ceiling_of(front_in(it.room, door)[:2]) for it in sides]
        top = sill + (door.height if door.height and not door.secret else plan.wall_top)
        if door.height or door.secret:
            # With nothing in it, a higher opening would show what is over the lower ceiling.
            top = min(*tops, top)
        for edge in unit_edges(*span):
            self._built[frozenset(edge)].append((sill - max(plan.site.sink, _UNDER_A_SILL), top))
        if door.height and not door.secret:
            return
        place, stream = (
            translation(0, 0, sill - _base(plan)) @ place_along(plan, start, end),
            plan.stream(start, end),
        )
        spot = plan.spot("secret" if door.secret else "doorway", *start, *end)
        if door.secret:
            found = wall_placements(plan, place, length(span), stream, spot)
        else:
            found = doorway_placements(plan, door, place, length(span), stream, spot)
        # It must not come up through a floor above.
        most = (top if door.secret else max(tops) + build.floor_thickness) - sill
        is_cut = plan.wall_top > most + _THINNEST_BAND and (plan.site.has_stories or door.secret)
        cuts = in_room(place, [(0, 0, 1, -most)]) if is_cut else ()
        yield from (it._replace(cuts=(*it.cuts, *cuts)) for it in found)

    def _walls(self, plan: RoomPlan) -> Iterator[Placement]:
        runs_on = {} if _pillars_of(plan) else _overruns(plan)
        for wall in plan.walls:
            start, end = plan.local(wall)
            count = round(math.dist(start, end))
            edges = [None] * count if is_slanted(wall) else unit_edges(*wall)
            for index, edge in enumerate(edges):
                first, last = (
                    np.add(wall[0], np.subtract(wall[1], wall[0]) * it / count) for it in (index, index + 1)
                )
                band = _band_by(
                    plan, [first, (first + last) / 2, last] if edge is None else [(first + last) / 2]
                )
                before, after = (
                    runs_on.get(wall[0], 0) * (index == 0),
                    runs_on.get(wall[1], 0) * (index == count - 1),
                )
                size = math.dist(start, end)
                place = place_along(plan, start, end, (index + 0.5) / count + (after - before) / 2 / size)
                at = (
                    (*start, *end, index)
                    if edge is None
                    else tuple(it for end in plan.local(edge) for it in end)
                )
                # Where walls overlap, tops of one height would flicker.
                lowered = 0.003 * bool(before)
                for number, own in enumerate(
                    [band] if edge is None else self._claimed(plan, frozenset(edge), band)
                ):
                    spot = (
                        plan.spot("wall", *at) if own[0] == band[0] else plan.spot("wall band", *at, number)
                    )
                    cells = size / count + before + after
                    yield from band_placements(
                        plan, place, cells, (own[0], own[1] - lowered), spot, (), own[0] > band[0]
                    )

    def _pillars(self, plan: RoomPlan) -> Iterator[Placement]:
        doors = (it for it in plan.site.doors[plan.room.id] if it.height and it.floor == plan.floor)
        corners = [*(it[0] for it in plan.walls), *(end for it in doors for end in (it.start, it.end))]
        for corner in dict.fromkeys(corners) if _pillars_of(plan) else ():
            ((x, y),) = plan.local([corner])
            for number, band in enumerate(self._claimed(plan, frozenset([corner]), _band_by(plan, [corner]))):
                yield from pillar_placements(
                    plan, (x, y), band, plan.spot("corner", x, y, *[number][:number])
                )

    def _claimed(self, plan: RoomPlan, key: frozenset[Point], band: Band) -> list[Band]:
        """The parts of a band, above a plan's floor, that have no wall yet. They have one from now on."""
        base, (low, high), free = _base(plan), band, []
        for bottom, top in sorted(self._built[key]):
            free.append((low, min(bottom - base, high)))
            low = max(low, top - base)
        self._built[key].append((base + band[0], base + high))
        return [it for it in (*free, (low, high)) if it[1] - it[0] > _THINNEST_BAND]


def pillar_placements(plan: RoomPlan, at: Point, band: Band, spot: Spot) -> Iterator[Placement]:
    """A stack of pillars at a local corner, between two heights. A stump is left out."""
    if not (pillars := _pillars_of(plan)):
        return
    piece, (bottom, top) = drawn(pillars, plan.stream("corner", *at)), band
    count = round((top - bottom) / piece.top + 0.15)
    for number in range(count):
        height = (top - bottom) / count
        place = plan.place(*at, -plan.turns, bottom + number * height) @ np.diag(
            (1, 1, 1.002 * height / piece.top, 1)
        )
        yield Placement(
            piece.entry.piece, piece.at(place), spot._replace(at=(*spot.at, *[0, number] * bool(number)))
        )


def _pillars_of(plan: RoomPlan) -> list[FittedPiece]:
    return [it for it in plan.pieces["corner"] if not arms_of(it, plan.cell)]


def _base(plan: RoomPlan) -> float:
    return plan.room.base(plan.spec.build.floor_height) + plan.rise


def _band_by(plan: RoomPlan, spots: Sequence[Point | Floats]) -> Band:
    """From the lowest floor to the highest ceiling of the room's cells that touch some spots of the level."""
    room, cells = plan.room, set[Point]().union(*(plan.cells_at(x, y) for x, y in spots))
    cells &= cell_shares(room.outline, room.holes).keys()
    bottom = 0 if plan.rise else min(map(plan.relief.floor_of, cells), default=0)
    if plan.floor < room.floors[-1]:
        return bottom - plan.site.sink, (room.story or plan.spec.build.floor_height) - plan.site.sink
    return bottom - plan.site.sink, max(map(plan.ceiling_of, cells), default=plan.ceiling_of(room.outline[0]))


def _overruns(plan: RoomPlan) -> Mapping[Point, float]:
    """How many cells the walls run on past each corner that juts into the room, which closes its joint."""
    thickness = min(float(it.size[1]) for it in plan.pieces["wall"]) / plan.cell
    leaving: dict[Point, Segment] = {it[0]: it for it in plan.walls}
    found = {}
    for wall in plan.walls:
        if is_slanted(wall) or is_slanted(after := leaving[wall[1]]):
            found[wall[1]] = _PAST_A_SLANT * thickness
        elif (outward_side(after) - outward_side(wall)) % 4 == 3:
            found[wall[1]] = _PAST_A_CORNER * thickness
    return found
