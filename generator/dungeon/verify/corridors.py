"""Checks what the solver made without a template: routed corridors, stairs and galleries."""

import math
from collections.abc import Iterator
from itertools import pairwise

import shapely
from shapely.geometry.base import BaseGeometry

from ...common.diagnostics import quote
from ...common.plane import bounds, is_slanted, length
from ..level import Door, Flight, Level, PlacedRoom
from ..spec import ROUTED, Spec

_STEEPEST = math.tan(math.radians(35))


def way_faults(spec: Spec, level: Level) -> Iterator[str]:
    """Find every fault of a level's routed corridors, stairs and galleries."""
    rooms = [room for room in level.rooms if room.form or room.openings]
    doors = level.doors_by_room() if rooms else {}
    for room in rooms:
        if room.form == ROUTED:
            found = _route_faults(spec, room, doors[room.id])
        elif room.form or spec.templates[room.template].blockout:
            found = _climb_faults(spec, room, doors[room.id])
        else:
            continue
        yield from (f"{quote(room.id)} {fault}" for fault in found)


def _route_faults(spec: Spec, room: PlacedRoom, doors: list[Door]) -> Iterator[str]:
    kinds = {(length((it.start, it.end)), it.socket) for it in doors}
    legs = list(pairwise(room.path[:1] + room.path))
    if len(kinds) != 1 or not legs or any(map(is_slanted, legs)):
        yield "does not run along the grid between two doors of one kind"
        return
    ((width, _),) = kinds
    boxes = [shapely.box(x0, y0, x1 + width, y1 + width) for x0, y0, x1, y1 in map(bounds, legs)]
    if not shapely.union_all(boxes).equals(shapely.Polygon(room.outline)):
        yield "is not as wide as its doors along its path"
    least, most = spec.layout.route_length
    if not least <= sum(map(length, legs)) + width <= most:
        yield "is not within the limits of length"


def _climb_faults(spec: Spec, room: PlacedRoom, doors: list[Door]) -> Iterator[str]:
    """Walks from the lowest floor up each flight in turn, and wants to pass every door on the way."""
    whole = shapely.Polygon(room.outline, room.holes)

    def standing_room(height: float, at: BaseGeometry | None) -> BaseGeometry:
        """The piece of floor at this height that has `at` on its edge. It may be empty."""
        decks = [shapely.box(*it.box) for it in room.flights if it.bottom == it.top == height]
        if height in room.floors:
            steps = [it.box for it in room.flights if it.bottom == height]
            gaps = [shapely.box(*it) for it in (*room.openings_on(int(height)), *steps)]
            decks = list(shapely.get_parts(whole.difference(shapely.union_all(gaps))))
        return next((it for it in decks if at is None or it.covers(at)), shapely.Polygon())

    def unreached(height: float, deck: BaseGeometry) -> bool:
        return any(
            it.floor == height and not deck.covers(shapely.LineString((it.start, it.end))) for it in doors
        )

    # A ledge and a trapdoor need no gallery.
    doors = [it for it in doors if not it.is_trapdoor and not (it.drop and it.between[1] == room.id)]
    flights = [it for it in room.flights if it.top > it.bottom]
    story = room.story or spec.build.floor_height
    height: float = room.floor
    deck = standing_room(height, _ends(flights[0], room)[0] if flights else None)
    for flight in flights:
        foot, head = _ends(flight, room)
        run = flight.box[2 + flight.side % 2] - flight.box[flight.side % 2]
        if flight.bottom != height or not deck.covers(foot) or unreached(height, deck):
            yield f"has stairs or a door that cannot be reached on floor {height:g}"
        if room.form != "shaft" and (flight.top - height) * story > _STEEPEST * run * spec.build.cell_size:
            yield "has stairs that are too steep"
        for floor in range(math.floor(flight.bottom) + 1, math.ceil(flight.top) + 1):
            if not shapely.union_all([shapely.box(*it) for it in room.openings_on(floor)]).covers(
                shapely.box(*flight.box)
            ):
                yield f"has no headroom under floor {floor}"
        is_winding_on = room.form == "spiral" and flight.top not in room.floors
        height, deck = flight.top, head if is_winding_on else standing_room(flight.top, head)
    if unreached(height, deck) or any(it.floor > height for it in doors):
        yield f"has a door that cannot be reached on floor {height:g} or above"


def _ends(flight: Flight, room: PlacedRoom) -> tuple[shapely.LineString, shapely.LineString]:
    """The edges at which it is stepped onto and off. A ladder is left at the edge where it is begun."""
    x0, y0, x1, y1 = flight.box
    edges = [((x1, y0), (x1, y1)), ((x0, y1), (x1, y1)), ((x0, y0), (x0, y1)), ((x0, y0), (x1, y0))]
    foot = flight.side if room.form == "shaft" else flight.side ^ 2
    if room.form == "spiral":
        walls = shapely.LinearRing(room.outline)
        foot = next(
            it for it in range(4) if it != flight.side and not walls.covers(shapely.LineString(edges[it]))
        )
    return shapely.LineString(edges[foot]), shapely.LineString(edges[flight.side])
