"""Checks a level's heights: that they are the spec's, and that steps or ramps join them all."""

import math
from collections.abc import Iterator, Sequence

import networkx as nx
import shapely

from ...common.diagnostics import quote
from ...common.plane import NORMALS, Point, beyond, bounds, cells_of, side_of
from ..level import Door, Level, PlacedRoom
from ..spec import CAVE, Spec

_STEEPEST = 35
# In meters.
_TOLERANCE = 3e-3


def height_faults(spec: Spec, level: Level) -> Iterator[str]:
    """Find every fault of a level's heights."""
    if not spec.states_heights and all(it.is_plain for it in level.rooms):
        yield from (
            f"{quote(it.between)} have no ledge" for it in spec.connections if it.ledge and not _drops(level)
        )
        return
    doors = level.doors_by_room()
    for room in level.rooms:
        found = (*_stated_faults(spec, room), *_walking_faults(spec, room, doors[room.id]))
        yield from (f"{quote(room.id)} {it}" for it in found)
    if _drops(level) != sum(it.ledge for it in spec.connections):
        yield "the ledges are not those of the spec"


def collides(spec: Spec, one: PlacedRoom, other: PlacedRoom) -> bool:
    """Whether two rooms take up the same heights anywhere that one lies over the other."""
    if not share_heights(spec, one, other):
        return False
    if not (one.climbs or other.climbs):
        return True
    shared = shapely.Polygon(one.outline).intersection(shapely.Polygon(other.outline))
    west, south, east, north = map(round, shared.bounds)
    cells = (
        it
        for it in cells_of((west, south, east, north))
        if shared.contains(shapely.Point(it[0] + 0.5, it[1] + 0.5))
    )
    return any(_overlap(spec, _span_at(spec, one, it), _span_at(spec, other, it)) for it in cells)


def share_heights(spec: Spec, one: PlacedRoom, other: PlacedRoom) -> bool:
    """Whether two rooms would collide if they were in one place."""
    if one.is_plain and other.is_plain:
        return max(one.floor, other.floor) < min(one.floors.stop, other.floors.stop)
    sizes = spec.build.floor_height, spec.build.wall_height
    return _overlap(spec, one.extent(*sizes), other.extent(*sizes))


def _overlap(spec: Spec, one: Sequence[float], other: Sequence[float]) -> bool:
    return max(one[0], other[0]) < min(one[1], other[1]) + spec.build.floor_thickness - _TOLERANCE


def _span_at(spec: Spec, room: PlacedRoom, cell: Point) -> tuple[float, float]:
    if not room.climbs:
        return room.extent(spec.build.floor_height, spec.build.wall_height)
    low = high = next((it.height for it in room.terraces if cell in cells_of(it.box)), 0)
    low, high = next((it[2:4] for it in room.slopes if cell in cells_of(it.box)), (low, high))
    base = room.base(spec.build.floor_height)
    return base + low, base + high + room.ceiling_height


def _drops(level: Level) -> int:
    return sum(it.drop > 0 for it in level.doors)


def _stated_faults(spec: Spec, room: PlacedRoom) -> Iterator[str]:
    if room.connects:
        if room.climbs and not spec.layout.bridges:
            yield "is a bridge, and the spec allows none"
        return
    stated, template, varied = (
        spec.rooms[room.id],
        spec.templates[room.template],
        spec.layout.height_variation,
    )
    given = (stated.elevation, template.elevation, stated.pin and stated.pin.elevation)
    elevation = next((it for it in given if it is not None), None)
    if abs(room.elevation - (elevation or 0)) > _TOLERANCE + (varied if elevation is None else 0):
        yield "is not at its elevation"
    _, high = room.extent(spec.build.floor_height, spec.build.wall_height)
    ceiling = stated.ceiling_height or template.ceiling_height or (stated.pin and stated.pin.ceiling_height)
    if ceiling and abs(high - room.base(spec.build.floor_height) - ceiling) > _TOLERANCE:
        yield "does not have its ceiling's height"
    if (room.style == CAVE) != ((stated.style or template.style) == CAVE and template.blockout):
        yield "does not have its style"
    if room.is_plain and (room.elevation or room.terraces or room.slopes):
        yield "has heights, and no ceiling for them"


def _walking_faults(spec: Spec, room: PlacedRoom, doors: Sequence[Door]) -> Iterator[str]:
    """Walks the room's lowest floor cell by cell, from each door to the others."""
    story, build = spec.build.floor_height, spec.build
    base, fronts = room.base(story), []
    heights = {cell: it.height for it in room.terraces for cell in cells_of(it.box)}
    top = room.extent(story, build.wall_height)[1]
    for door in doors:
        span = (door.start, door.end)
        front = cells_of(beyond(bounds(span), side_of(room.outline, span) ^ 2, 1))
        sill = door.sill(story) - base - room.rise_to(door.floor, story) * (not door.is_trapdoor)
        is_below = (door.drop and not room.connects and door.between[1] == room.id) or (
            door.is_trapdoor and door.floor > room.floor
        )
        if (
            not door.is_trapdoor
            and door.sill(story) + min(build.door_height, build.wall_height) > top + _TOLERANCE
        ):
            yield "has a door that reaches above its ceiling"
        if door.floor > room.floor and not door.is_trapdoor:
            yield from ["has a door that misses its gallery"] * (abs(sill) > _TOLERANCE and not is_below)
            continue
        ends = [own for it in room.slopes if front[0] in cells_of(it.box) for own in it[2:4]]
        if not is_below and not any(
            all(abs(sill - heights.get(it, own)) < _TOLERANCE for it in front) for own in ends or [0]
        ):
            yield "has a door that misses its floor"
        fronts.append(front[0])
    if not (room.terraces or room.slopes):
        return
    area = shapely.Polygon(room.outline, room.holes)
    cells = {
        it for it in cells_of(room.box) if area.intersection(shapely.box(*it, it[0] + 1, it[1] + 1)).area
    }
    level = cells.difference(*(cells_of(it.box) for it in room.slopes))
    ways: nx.Graph[Point] = nx.Graph()
    ways.add_nodes_from(cells)
    for x, y in level:
        near = ((x + dx, y + dy) for dx, dy in NORMALS)
        ways.add_edges_from(
            ((x, y), it) for it in near if it in level and heights.get(it, 0) == heights.get((x, y), 0)
        )
    for box, side, bottom, high, _ in room.slopes:
        run = (box[2 + side % 2] - box[side % 2]) * build.cell
        if high - bottom > run * math.tan(math.radians(min(_STEEPEST, spec.player.steepest))) + _TOLERANCE:
            yield "has steps that are too steep"
        if not cells.issuperset(own := cells_of(box)):
            yield "has steps in a wall"
        ends_met = (
            cell
            for way, z in ((side, high), (side ^ 2, bottom))
            for cell in cells_of(beyond(box, way, 1))
            if cell in level and abs(heights.get(cell, 0) - z) < _TOLERANCE
        )
        nx.add_star(ways, [*own, *ends_met])
    # One flight may lead straight on to the next.
    for one, other in (
        (a, b)
        for a in room.slopes
        for b in room.slopes
        if beyond(a.box, a.side, 0) == beyond(b.box, b.side ^ 2, 0)
    ):
        ways.add_edges_from([(one.box[:2], other.box[:2])] * (abs(one.top - other.bottom) < _TOLERANCE))
    is_cut = room.connects or spec.templates[room.template].blockout
    if is_cut and fronts and not nx.node_connected_component(ways, fronts[0]).issuperset(fronts):
        yield "has doors that no steps join"
