"""Cuts one floor of a dungeon into regions of floor, wall and doorway.

Walls are centered on the outlines. A room owns the half inside its outline, and the half outside wherever
no other room lies.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from ...common.plane import Box, Point, bounds, is_slanted, walls
from ...scene.meshing.regions import (
    DOORWAY,
    FLOOR,
    OPEN,
    PIT,
    UNROOFED,
    WALL,
    WELL,
    Geometries,
    Regions,
    first_holder,
    grown,
)
from ..level import Door, PlacedRoom

Outline = Sequence[Point]
# In cells. A larger hole is a courtyard.
_WIDEST_PILLAR = 2


class FloorPlan(NamedTuple):
    """One floor of a level. There is no slab in the `openings`, and no ceiling in the `skylights`.

    The `others` are the outlines of rooms that are built on their own, and that its walls keep out of.
    """

    rooms: Sequence[PlacedRoom]
    has_blockout: Sequence[bool]
    doors: Sequence[Door]
    openings: Sequence[Box]
    skylights: Sequence[Box]
    others: Sequence[Outline] = ()


def cut_plan(plan: FloorPlan, kept: Mapping[int, Sequence[Outline]], cell: int, half_wall: int) -> Regions:
    """Cut one floor into regions, each with its kind and the room that owns it.

    `kept` gives, for a room whose mesh stays, the outlines around it (its own too) when that was built.
    """
    rooms, has_blockout, doors = plan[:3]
    outlines = [room.outline for room in rooms]
    floors = outline_polygons(outlines, cell)
    walkable, solid = floors.copy(), np.flatnonzero(has_blockout)
    for index, room in ((index, room) for index, room in enumerate(rooms) if room.holes):
        holes = outline_polygons(room.holes, cell)
        is_court = [not is_pillar(it) for it in room.holes]
        walkable[index] = floors[index].difference(shapely.union_all(holes))
        floors[index] = floors[index].difference(shapely.union_all(holes[is_court]))
    inners, outers = grown(walkable, -half_wall), grown(floors[solid], half_wall)
    openings, skylights = (
        shapely.get_parts(
            shapely.union_all([shapely.box(*np.multiply(box, cell)) for box in boxes]).simplify(0)
        )
        for boxes in plan[3:5]
    )
    doorways = np.array([doorway_box(door, cell, half_wall) for door in doors], object)
    claims = [_claim(outlines[room], around, cell, half_wall) for room, around in kept.items()]
    territories = np.array([territory for territory, _ in claims], object)
    outer_lines = shapely.difference(shapely.union_all(shapely.boundary(outers)), shapely.union_all(floors))
    lines = shapely.boundary(
        np.concatenate((floors, inners[solid], doorways, territories, openings, skylights))
    )
    if plan.others:
        others = shapely.union_all(outline_polygons(plan.others, cell))
        lines = np.array([*lines, others.boundary.intersection(shapely.union_all(outers))])
    skin = shapely.union_all([lines for _, lines in claims])
    # Slanted walls cross between the millimeters.
    rings = (*outlines, *(it for room in rooms for it in room.holes), *plan.others)
    is_square = not any(is_slanted(wall) for ring in rings for wall in walls(ring))
    noded = shapely.union_all([*lines, outer_lines, skin], grid_size=None if is_square else 1)
    polygons = shapely.orient_polygons(shapely.get_parts(shapely.polygonize([noded])))
    spots = shapely.point_on_surface(polygons)

    inside, beside = first_holder(floors, spots), first_holder(outers, spots)
    owners = np.where(inside >= 0, inside, np.append(solid, -1)[beside])
    kinds = np.full(len(polygons), WALL)
    kinds[first_holder(doorways, spots) >= 0] = DOORWAY
    is_floor = first_holder(inners, spots) >= 0
    is_pit, is_lit = (first_holder(it, spots[is_floor]) >= 0 for it in (openings, skylights))
    kinds[is_floor] = np.array([FLOOR, PIT, UNROOFED, WELL])[is_pit + 2 * is_lit]
    kinds[~np.append(has_blockout, False)[owners]] = OPEN
    if plan.others:
        kinds[(inside < 0) & shapely.contains(others, spots)] = OPEN
    return Regions(polygons, kinds, owners, first_holder(territories, spots) >= 0, skin)


def is_pillar(hole: Outline) -> bool:
    """Whether a hole is small enough to be solid, and not a courtyard."""
    west, south, east, north = bounds(hole)
    return max(east - west, north - south) <= _WIDEST_PILLAR


def outline_polygons(outlines: Sequence[Outline], cell: int) -> Geometries:
    """Outlines as polygons, in millimeters for a cell of so many."""
    corners = np.concatenate([np.array(outline, np.float64) for outline in outlines]) * cell
    owners = np.repeat(np.arange(len(outlines)), [len(outline) for outline in outlines])
    return np.asarray(shapely.polygons(shapely.linearrings(corners, indices=owners)))


def doorway_box(door: Door, cell: int, half_wall: int) -> shapely.Polygon:
    """The box that a door cuts through its wall.

    It stops half a wall short of the door's ends, so that a crossing wall stays whole.
    """
    (x0, y0), (x1, y1) = sorted((door.start, door.end))
    dx, dy = (-half_wall, half_wall) if x0 == x1 else (half_wall, -half_wall)
    return shapely.box(x0 * cell + dx, y0 * cell + dy, x1 * cell - dx, y1 * cell - dy)


def _claim(
    own: Outline, around: Sequence[Outline], cell: int, half_wall: int
) -> tuple[shapely.Geometry, shapely.Geometry]:
    """The area that a room's mesh filled among these outlines, and the lines of its outer faces."""
    index = [set(outline) for outline in around].index(set(own))
    floors = outline_polygons(around, cell)
    outers = grown(floors, half_wall)
    outer_half = outers[index].difference(shapely.union_all([*floors, *outers[:index]]))
    skin = outer_half.boundary.intersection(shapely.union_all(outers).boundary) if outer_half else outer_half
    return floors[index].union(outer_half), shapely.MultiLineString(_lines_in(skin))


def _lines_in(geometry: shapely.Geometry) -> list[shapely.LineString]:
    return [part for part in shapely.get_parts(geometry) if isinstance(part, shapely.LineString)]
